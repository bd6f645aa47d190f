"""Records any row of the table of reductions. This defines the statistics, as a few plain reductions each.

- `mean` divides the sum by the count in float64, and then rounds.
- `var` takes the mean, sums the rounded squares of ``x - mean``, and divides by ``count - ddof`` in float64. `std` is
  its square root.
- `linalg.norm`, in norms.py, is the square root of the sum of the rounded squares. As in NumPy, the squares may
  overflow, there and in `std`.
- `cov`, in ops/covariance.py, subtracts each variable's mean, takes the `matmul` of that table with its transpose, and
  multiplies by ``1 / (count - ddof)``.

A skipped NaN, like a value that `where` leaves out, is replaced by the identity, so the others keep their places in the
order. `initial` joins last, and can bring a `prod` back into range.

The CPU has kernels with the same bits for those that backends/cpu/reducers.py names.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.formula.graph import Node
from tensorcore.formula.recorder import Recorder
from tensorcore.formula.selections import Selection, divided
from tensorcore.spec.dtypes import DType, UnsupportedError, accumulator_of, is_inexact, kind_of
from tensorcore.spec.promotion import BOOL, FLOAT64, arithmetic_type, check_cast, resolve_reduction
from tensorcore.spec.reductions import REDUCTIONS, SHIFTED_PROD, Finish, Reduction, Taken
from tensorcore.spec.refusals import bad_value

_SUM, _MEAN, _ANY = (REDUCTIONS[name] for name in ("sum", "mean", "any"))


def _is_number(recorder: Recorder, x: int) -> int:
    return recorder.call("equal", x, x)


def _squared_size(recorder: Recorder, x: int) -> int:
    return recorder.call("squared_size" if kind_of(recorder.nodes[x].dtype) == "c" else "square", x)


def _scalar(recorder: Recorder, row: Reduction, name: str, position: int, dtype: DType) -> int:
    if recorder.nodes[position].shape:
        raise bad_value(f"{row.name}: {name} must be a scalar")
    return recorder.cast(position, dtype)


def _beside(recorder: Recorder, row: Reduction, name: str, position: int, x: int) -> Node:
    """An argument, as an array that must broadcast to the values `x`."""
    given, values = recorder.nodes[recorder.as_array(position)], recorder.nodes[x]
    if len(given.shape) > len(values.shape):
        raise bad_value(f"{row.name}: {name} has {len(given.shape)} axes, but the values have {len(values.shape)}")
    return given


def _variance(chosen: Selection, row: Reduction, x: int, mean: int | None, ddof: int | None, keepdims: bool) -> int:
    recorder = chosen.recorder
    if mean is None:
        centre = chosen.reduce(_MEAN, x, keepdims=True)
    else:
        check_cast(row.name, "mean", _beside(recorder, row, "mean", mean, x).dtype, recorder.nodes[x].dtype)
        centre = recorder.cast(mean, recorder.nodes[x].dtype)
    total = chosen.reduce(_SUM, _squared_size(recorder, recorder.call("subtract", x, centre)), keepdims)
    freedom, zero = recorder.cast(chosen.count(x, keepdims), FLOAT64), recorder.constant(0, FLOAT64)
    if ddof is not None:
        freedom = recorder.call("subtract", freedom, _scalar(recorder, row, "ddof", ddof, FLOAT64))
    # As in NumPy, too few values give NaN if NaN is skipped, and otherwise whatever dividing by 0 does.
    too_few = recorder.constant(math.nan, FLOAT64) if row.skips_nan else zero
    freedom = recorder.call("where", recorder.call("less_equal", freedom, zero), too_few, freedom)
    return divided(recorder, total, freedom)


def _extreme_number(chosen: Selection, row: Reduction, x: int, initial: int | None, keepdims: bool) -> int:
    recorder, dtype = chosen.recorder, chosen.recorder.nodes[x].dtype
    assert chosen.mask is not None
    extreme = chosen.reduce(REDUCTIONS[row.kernels_of], x, keepdims)
    if initial is None:
        initial = recorder.constant(complex(math.nan, math.nan) if kind_of(dtype) == "c" else math.nan, dtype)
    else:
        joined = recorder.call(row.step, extreme, initial)
        extreme = recorder.call("where", _is_number(recorder, initial), joined, extreme)
    return recorder.call("where", recorder.reduce(_ANY, chosen.mask, chosen.axes, None, keepdims), extreme, initial)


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


def record(
    recorder: Recorder,
    x: int,
    initial: int | None = None,
    mask: int | None = None,
    mean: int | None = None,
    ddof: int | None = None,
    *,
    row: Reduction,
    axes: tuple[int, ...],
    dtype: DTypeLike | None,
    keepdims: bool,
) -> int:
    """Half precision is computed in float32 throughout, and rounded once."""
    x = recorder.as_array(x)
    source = recorder.nodes[x].dtype
    compute, result = resolve_reduction(row, source, dtype)
    if row.skips_nan and not is_inexact(source):
        row = REDUCTIONS[row.name.removeprefix("nan")]
    if not row.is_statistic and initial is None and mask is None:
        return recorder.reduce(row, x, axes, dtype, keepdims)

    working = accumulator_of(arithmetic_type(row.name, compute))
    # A value that goes straight to a reducer is left for that to widen.
    if row.is_statistic or mask is not None:
        x = recorder.cast(recorder.cast(x, compute), working)
    elif working != compute:
        x = recorder.cast(x, compute)
    if mask is not None:
        if row.needs_values and initial is None:
            raise bad_value(f"{row.name}: with where, there may be no values to choose from; pass initial too")
        if (given := _beside(recorder, row, "where", mask, x).dtype) != BOOL:
            raise UnsupportedError(f"{row.name}: where must be bool, not {given}; use a comparison")
        mask = recorder.as_array(mask)
    if row.skips_nan:
        numbers = _is_number(recorder, x)
        mask = numbers if mask is None else recorder.call("bitwise_and", numbers, mask)
    if initial is not None:
        initial = recorder.cast(_scalar(recorder, row, "initial", initial, compute), working)
    chosen, plain = Selection(recorder, axes, mask), row
    if row.is_statistic:
        plain = _MEAN if row.finish is Finish.DIVIDE_BY_COUNT else REDUCTIONS[row.kernels_of]

    if row.takes_ddof:
        total = _variance(chosen, row, x, mean, ddof, keepdims)
    elif row.taken is not Taken.VALUE:
        sizes = recorder.call("absolute", x) if row.taken is Taken.SIZE else _squared_size(recorder, x)
        total = chosen.reduce(plain, sizes, keepdims)
    elif row.skips_nan and row.needs_values:
        total = _extreme_number(chosen, row, x, initial, keepdims)
    else:
        total = chosen.reduce(plain, x, keepdims, working if row.takes_dtype else None)
        if initial is not None and row.is_scaled(compute):
            total = _times_initial(recorder, total, chosen.reduce(SHIFTED_PROD, x, keepdims, working), initial)
        elif initial is not None:
            total = recorder.call(row.step, total, initial)
    total = recorder.call("sqrt", total) if row.takes_root else total
    return recorder.cast(total, result)
