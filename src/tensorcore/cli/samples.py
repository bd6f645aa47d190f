"""Inputs that are the same on every machine and in every release."""

import hashlib
import math
from typing import Any

import numpy as np

from tensorcore.spec.dtypes import Array


def draw(dtype: np.dtype[Any], shape: tuple[int, ...], label: str) -> Array:
    """Floats in [-1, 1), or any integers. They come from a hash, since NumPy's generators may change."""
    count = math.prod(shape) * (2 if dtype.kind == "c" else 1)
    words = np.frombuffer(hashlib.shake_128(label.encode()).digest(8 * count), "<i8")
    if dtype.kind in "fc":
        values: Array = (words >> 11) * 2.0**-52
        return (values.view(np.complex128) if dtype.kind == "c" else values).astype(dtype).reshape(shape)
    return (words % 16 == 0 if dtype.kind == "b" else words.astype(dtype)).reshape(shape)
