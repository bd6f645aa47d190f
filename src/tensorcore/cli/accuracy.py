"""Measures a result's error against a reference of higher precision."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorcore.spec.dtypes import Array


def _widened(x: Array) -> Array:
    wide = np.longdouble if np.finfo(x.dtype).bits == 64 else np.float64
    return x.astype(np.result_type(wide, x.dtype))


def error_meter(reference: Callable[..., Any], inputs: Sequence[Array]) -> Callable[[Any], float]:
    """A function that gives a result's largest error, relative to the size of its terms, in units of its epsilon.

    `reference` is NumPy's form of the work, with no subtraction in it. It runs on wider copies of the inputs.
    """
    wide = [_widened(x) for x in inputs]
    exact = reference(*wide)
    size = abs(reference(*map(abs, wide)))

    def measure(result: Any) -> float:
        limits = np.finfo(result.dtype)
        return float(np.max(abs(result - exact) / np.maximum(size, limits.tiny)) / limits.eps)

    return measure
