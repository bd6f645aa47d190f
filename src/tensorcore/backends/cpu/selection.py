"""`topk` of an array on the CPU."""

from __future__ import annotations

import numpy as np

from tensorcore._kernels import Engine
from tensorcore.spec.dtypes import Array


def _select_wide(engine: Engine, x: Array, k: int, axis: int, largest: bool) -> tuple[Array, Array]:
    """128-bit integers are put in the order of their low words, and then selected by their high ones."""
    _, order = select(engine, x["low"], x.shape[axis], axis, largest)
    _, chosen = select(engine, np.take_along_axis(x["high"], order, axis), k, axis, largest)
    indices = np.take_along_axis(order, chosen, axis)
    return np.take_along_axis(x, indices, axis), indices


def select(engine: Engine, x: Array, k: int, axis: int, largest: bool) -> tuple[Array, Array]:
    return _select_wide(engine, x, k, axis, largest) if x.itemsize == 16 else engine.topk(x, k, axis, largest)
