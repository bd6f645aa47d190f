"""The rounded elementwise functions."""

from collections.abc import Iterator

import numpy as np

import tensorcore as tc
from tensorcore.cli.samples import draw
from tensorcore.spec.dtypes import Array


def results() -> Iterator[tuple[Array, bool]]:
    for dtype in map(np.dtype, ("float32", "float64")):
        for name in ("exp", "log", "log1p", "tanh"):
            x = abs(draw(dtype, (1001,), name))
            result = getattr(tc, name)(x)
            yield result, np.allclose(result, getattr(np, name)(x), rtol=8 * np.finfo(dtype).eps, atol=0)
