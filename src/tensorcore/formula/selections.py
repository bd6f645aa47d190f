"""Records a reduction of only some values, or with one more: what `where` and `initial` ask for."""

from __future__ import annotations

import functools
import math

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.formula.recorder import Recorder
from tensorcore.spec.dtypes import DType, UnsupportedError, accumulator_of, is_inexact, kind_of, real_part_of
from tensorcore.spec.promotion import BOOL, FLOAT64, arithmetic_type, resolve_reduction
from tensorcore.spec.reductions import REDUCTIONS, SHIFTED_PROD, Finish, Identity, Reduction
from tensorcore.spec.refusals import bad_value

_SUM = REDUCTIONS["sum"]


def identity_of(recorder: Recorder, identity: Identity, dtype: DType) -> int:
    low: complex
    high: complex
    if is_inexact(dtype):
        high = complex(math.inf, math.inf) if kind_of(dtype) == "c" else math.inf
        low = -high
    else:
        low, high = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    numbers = {Identity.ONE: 1, Identity.LOWEST: low, Identity.HIGHEST: high, Identity.ALL_BITS: -1 if low else high}
    return recorder.constant(numbers.get(identity, 0), dtype)


def size_along(recorder: Recorder, x: int, axes: tuple[int, ...]) -> int:
    """How many values of `x` meet in each result, as a Python number."""
    lengths = (recorder.extent(x, axis) for axis in axes)
    return functools.reduce(functools.partial(recorder.python, "multiply"), lengths, recorder.literal(1))


def count_of(recorder: Recorder, mask: int, x: int, axes: tuple[int, ...], keepdims: bool) -> int:
    """How many values of `x` the mask selects for each result. Only the mask's own elements are read."""
    ndim, own = (len(recorder.nodes[position].shape) for position in (x, mask))
    mask = recorder.expand(mask, ndim, tuple(range(ndim - own, ndim)))
    counted = recorder.python("clamp", size_along(recorder, mask, axes), recorder.literal(1), recorder.literal(2**63))
    repeats = recorder.python("floor_divide", size_along(recorder, x, axes), counted)
    return recorder.call("multiply", recorder.reduce(_SUM, mask, axes, None, keepdims), repeats)


def divided(recorder: Recorder, total: int, count: int) -> int:
    """As the last step of a mean: in float64, and each part of a complex value by itself."""
    dtype, divisor = recorder.nodes[total].dtype, recorder.cast(count, FLOAT64)
    wide = recorder.cast(total, np.promote_types(dtype, FLOAT64))
    is_real = real_part_of(dtype) == dtype
    return recorder.cast(recorder.call("divide" if is_real else "divide_parts", wide, divisor), dtype)


def checked_mask(recorder: Recorder, operation: str, mask: int, x: int) -> int:
    mask = recorder.as_array(mask)
    given, values = recorder.nodes[mask], recorder.nodes[x]
    if given.dtype != BOOL:
        raise UnsupportedError(f"{operation}: where must be bool, not {given.dtype}; use a comparison")
    if len(given.shape) > len(values.shape):
        raise bad_value(f"{operation}: where has {len(given.shape)} axes, but the values have {len(values.shape)}")
    return mask


def check_has_initial(row: Reduction, initial: int | None) -> None:
    """For a call with a mask."""
    if row.needs_values and initial is None:
        raise bad_value(f"{row.name}: with where, there may be no values to choose from; pass initial too")


def _times_initial(recorder: Recorder, total: int, shifted: int, initial: int) -> int:
    """``total * initial``, also where `total` has left the range and `initial` brings it back."""
    call, dtype = recorder.call, recorder.nodes[total].dtype
    form = np.finfo(dtype)
    size, pull, one = call("absolute", total), call("absolute", initial), recorder.literal(1.0)
    falls = call("logical_and", call("isinf", size), call("less", pull, one))
    rises = call("logical_and", call("less", size, recorder.literal(float(form.tiny))), call("greater", pull, one))
    is_ordinary = call("logical_and", call("isfinite", shifted), shifted)
    half_shift = 2.0 ** (form.maxexp // 4 * 3)
    back = call("where", falls, recorder.constant(half_shift, dtype), recorder.constant(1 / half_shift, dtype))
    rescued = call("multiply", call("multiply", shifted, call("multiply", initial, back)), back)
    is_rescued = call("logical_and", is_ordinary, call("logical_or", falls, rises))
    return call("where", is_rescued, rescued, call("multiply", total, initial))


def reduce_some(
    recorder: Recorder,
    x: int,
    initial: int | None,
    mask: int | None,
    *,
    row: Reduction,
    axes: tuple[int, ...],
    dtype: DTypeLike | None,
    keepdims: bool,
) -> int:
    """A value that is left out counts as the identity, so the others keep their places in the order."""
    x = recorder.as_array(x)
    compute = arithmetic_type(row.name, resolve_reduction(row, recorder.nodes[x].dtype, dtype)[0])
    working = accumulator_of(compute)
    values = x if mask is None and working == compute else recorder.cast(x, compute)
    if mask is not None:
        check_has_initial(row, initial)
        mask, values = checked_mask(recorder, row.name, mask, x), recorder.cast(values, working)
        values = recorder.call("where", mask, values, identity_of(recorder, row.identity, working))
    is_mean = row.finish is Finish.DIVIDE_BY_COUNT and mask is not None
    total = recorder.reduce(_SUM if is_mean else row, values, axes, working if row.takes_dtype else None, keepdims)
    if is_mean and mask is not None:
        total = divided(recorder, total, count_of(recorder, mask, x, axes, keepdims))
    if initial is not None:
        if recorder.nodes[initial].shape:
            raise bad_value(f"{row.name}: initial must be a scalar")
        initial = recorder.cast(initial, compute)
        if row.is_scaled(compute):
            shifted = recorder.reduce(SHIFTED_PROD, values, axes, working, keepdims)
            total = _times_initial(recorder, total, shifted, recorder.cast(initial, working))
        else:
            total = recorder.call(row.step, total, initial)
    return recorder.cast(total, compute)
