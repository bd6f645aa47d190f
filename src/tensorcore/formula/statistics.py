"""Records any row of the table of reductions. This defines the statistics, as a few plain reductions each.

The CPU has kernels with the same bits for those that backends/cpu/reducers.py names.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from numpy.typing import DTypeLike

from tensorcore.formula import selections
from tensorcore.formula.recorder import Recorder
from tensorcore.spec.dtypes import DType, accumulator_of, is_inexact, kind_of
from tensorcore.spec.promotion import FLOAT64, check_cast, resolve_reduction
from tensorcore.spec.reductions import REDUCTIONS, Finish, Identity, Reduction, Taken
from tensorcore.spec.refusals import bad_value

_SUM, _MEAN, _ANY = (REDUCTIONS[name] for name in ("sum", "mean", "any"))


@dataclass(frozen=True)
class _Selection:
    """Which values meet in each result: those along `axes` for which `mask`, if there is one, is true."""

    recorder: Recorder
    axes: tuple[int, ...]
    mask: int | None

    def reduce(self, row: Reduction, x: int, keepdims: bool) -> int:
        recorder = self.recorder
        if self.mask is not None and row is _MEAN:
            return selections.divided(recorder, self.reduce(_SUM, x, keepdims), self.count(x, keepdims))
        if self.mask is not None:
            x = recorder.call("where", self.mask, x, _identity(recorder, row.identity, x))
        return recorder.reduce(row, x, self.axes, None, keepdims)

    def count(self, x: int, keepdims: bool) -> int:
        if self.mask is None:
            return selections.size_along(self.recorder, x, self.axes)
        return selections.count_of(self.recorder, self.mask, x, self.axes, keepdims)


def _identity(recorder: Recorder, identity: Identity, like: int) -> int:
    return selections.identity_of(recorder, identity, recorder.nodes[like].dtype)


def _is_number(recorder: Recorder, x: int) -> int:
    return recorder.call("equal", x, x)


def _squared_size(recorder: Recorder, x: int) -> int:
    return recorder.call("squared_size" if kind_of(recorder.nodes[x].dtype) == "c" else "square", x)


def _scalar(recorder: Recorder, row: Reduction, name: str, position: int, dtype: DType) -> int:
    if recorder.nodes[position].shape:
        raise bad_value(f"{row.name}: {name} must be a scalar")
    return recorder.cast(position, dtype)


def _given_mean(recorder: Recorder, row: Reduction, mean: int, x: int) -> int:
    given, values = recorder.nodes[recorder.as_array(mean)], recorder.nodes[x]
    if len(given.shape) > len(values.shape):
        raise bad_value(f"{row.name}: mean has {len(given.shape)} axes, but the values have {len(values.shape)}")
    check_cast(row.name, "mean", given.dtype, values.dtype)
    return recorder.cast(mean, values.dtype)


def _variance(chosen: _Selection, row: Reduction, x: int, mean: int | None, ddof: int | None, keepdims: bool) -> int:
    recorder = chosen.recorder
    centre = chosen.reduce(_MEAN, x, keepdims=True) if mean is None else _given_mean(recorder, row, mean, x)
    total = chosen.reduce(_SUM, _squared_size(recorder, recorder.call("subtract", x, centre)), keepdims)
    freedom, zero = recorder.cast(chosen.count(x, keepdims), FLOAT64), recorder.constant(0, FLOAT64)
    if ddof is not None:
        freedom = recorder.call("subtract", freedom, _scalar(recorder, row, "ddof", ddof, FLOAT64))
    # As in NumPy, too few values give NaN if NaN is skipped, and otherwise whatever dividing by 0 does.
    too_few = recorder.constant(math.nan, FLOAT64) if row.skips_nan else zero
    freedom = recorder.call("where", recorder.call("less_equal", freedom, zero), too_few, freedom)
    return selections.divided(recorder, total, freedom)


def _extreme_number(chosen: _Selection, row: Reduction, x: int, initial: int | None, keepdims: bool) -> int:
    recorder, dtype = chosen.recorder, chosen.recorder.nodes[x].dtype
    assert chosen.mask is not None
    extreme = chosen.reduce(REDUCTIONS[row.kernels_of], x, keepdims)
    if initial is None:
        initial = recorder.constant(complex(math.nan, math.nan) if kind_of(dtype) == "c" else math.nan, dtype)
    else:
        joined = recorder.call(row.step, extreme, initial)
        extreme = recorder.call("where", _is_number(recorder, initial), joined, extreme)
    return recorder.call("where", recorder.reduce(_ANY, chosen.mask, chosen.axes, None, keepdims), extreme, initial)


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
    if not row.is_statistic:
        if initial is None and mask is None:
            return recorder.reduce(row, x, axes, dtype, keepdims)
        return selections.reduce_some(recorder, x, initial, mask, row=row, axes=axes, dtype=dtype, keepdims=keepdims)

    x = recorder.cast(recorder.cast(x, compute), accumulator_of(compute))
    if mask is not None:
        selections.check_has_initial(row, initial)
        mask = selections.checked_mask(recorder, row.name, mask, x)
    if row.skips_nan:
        numbers = _is_number(recorder, x)
        mask = numbers if mask is None else recorder.call("bitwise_and", numbers, mask)
    if initial is not None:
        initial = recorder.cast(_scalar(recorder, row, "initial", initial, compute), accumulator_of(compute))
    chosen = _Selection(recorder, axes, mask)
    plain = _MEAN if row.finish is Finish.DIVIDE_BY_COUNT else REDUCTIONS[row.kernels_of]

    if row.takes_ddof:
        total = _variance(chosen, row, x, mean, ddof, keepdims)
    elif row.taken is not Taken.VALUE:
        sizes = recorder.call("absolute", x) if row.taken is Taken.SIZE else _squared_size(recorder, x)
        total = chosen.reduce(plain, sizes, keepdims)
    elif row.needs_values:
        total = _extreme_number(chosen, row, x, initial, keepdims)
    else:
        total = chosen.reduce(plain, x, keepdims)
        total = total if initial is None else recorder.call(row.step, total, initial)
    total = recorder.call("sqrt", total) if row.takes_root else total
    return recorder.cast(total, result)
