"""Records a plain reduction of only those values that a mask selects."""

from __future__ import annotations

import functools
import math

import numpy as np

from tensorcore.formula.recorder import Recorder
from tensorcore.spec.dtypes import DType, is_inexact, kind_of, real_part_of
from tensorcore.spec.promotion import BOOL, FLOAT64
from tensorcore.spec.reductions import REDUCTIONS, Finish, Identity, Reduction

_SUM = REDUCTIONS["sum"]


def _identity_of(recorder: Recorder, identity: Identity, dtype: DType) -> int:
    low: complex
    high: complex
    if is_inexact(dtype):
        high = complex(math.inf, math.inf) if kind_of(dtype) == "c" else math.inf
        low = -high
    else:
        low, high = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    numbers = {Identity.ONE: 1, Identity.LOWEST: low, Identity.HIGHEST: high, Identity.ALL_BITS: -1 if low else high}
    return recorder.constant(numbers.get(identity, 0), dtype)


def _size_along(recorder: Recorder, x: int, axes: tuple[int, ...]) -> int:
    """How many values of `x` meet in each result, as a Python number."""
    lengths = (recorder.extent(x, axis) for axis in axes)
    return functools.reduce(functools.partial(recorder.python, "multiply"), lengths, recorder.literal(1))


def divided(recorder: Recorder, total: int, count: int) -> int:
    """As the last step of a mean: in float64, and each part of a complex value by itself."""
    dtype, divisor = recorder.nodes[total].dtype, recorder.cast(count, FLOAT64)
    wide = recorder.cast(total, np.promote_types(dtype, FLOAT64))
    is_real = real_part_of(dtype) == dtype
    return recorder.cast(recorder.call("divide" if is_real else "divide_parts", wide, divisor), dtype)


class Selection:
    """Which values meet in each result: those along `axes` for which `mask`, if there is one, is true."""

    def __init__(self, recorder: Recorder, axes: tuple[int, ...], mask: int | None) -> None:
        self.recorder, self.axes, self.mask = recorder, axes, mask

    def reduce(self, row: Reduction, x: int, keepdims: bool, dtype: DType | None = None) -> int:
        """A value that is left out counts as the identity, so the others keep their places in the order."""
        recorder = self.recorder
        if self.mask is not None and row.finish is Finish.DIVIDE_BY_COUNT:
            return divided(recorder, self.reduce(_SUM, x, keepdims, dtype), self.count(x, keepdims))
        if self.mask is not None:
            x = recorder.call("where", self.mask, x, _identity_of(recorder, row.identity, recorder.nodes[x].dtype))
        return recorder.reduce(row, x, self.axes, dtype, keepdims)

    def count(self, x: int, keepdims: bool) -> int:
        """How many values of `x` are selected for each result. Only the mask's own elements are read."""
        recorder, axes = self.recorder, self.axes
        if self.mask is None:
            return _size_along(recorder, x, axes)
        ndim, own = (len(recorder.nodes[position].shape) for position in (x, self.mask))
        mask = recorder.expand(self.mask, ndim, tuple(range(ndim - own, ndim)))
        size = recorder.python("clamp", _size_along(recorder, mask, axes), recorder.literal(1), recorder.literal(2**63))
        repeats = recorder.python("floor_divide", _size_along(recorder, x, axes), size)
        return recorder.call("multiply", recorder.reduce(_SUM, mask, axes, None, keepdims), repeats)
