"""Checks a call of a reduction or a statistic, and has `reduce`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.cpu.program import program_of
from tensorcore.backends.cpu.reducers import reducer_for
from tensorcore.backends.protocol import Axes, Backend, Operand, Reduce
from tensorcore.backends.routing import backend_for
from tensorcore.formula import statistics
from tensorcore.formula.recorder import Recorder
from tensorcore.ops import coercion, recorded
from tensorcore.ops.operation import Function, operation, target_for
from tensorcore.spec.dtypes import Array, Shape, UnsupportedError, element_type, is_number, is_storage_only, kind_of
from tensorcore.spec.promotion import resolve_reduction
from tensorcore.spec.reductions import REDUCTIONS, Finish, Reduction, State
from tensorcore.spec.refusals import bad_type, bad_value
from tensorcore.spec.targets import broadcasts_to, check_out

_FOLDS = {row.name: row for row in REDUCTIONS.values() if row.is_plain_fold}
_types = functools.lru_cache(resolve_reduction)


def row_named(name: str, op: Any) -> Reduction:
    """That of the public function `name`. `reduce` has the one that `op` names."""
    if name != "reduce":
        return REDUCTIONS[name]
    if not isinstance(op, str) or op not in _FOLDS:
        raise bad_value(f"reduce: there is no reduction {op!r}; choose from {', '.join(_FOLDS)}")
    return _FOLDS[op]


def _index_of(name: str, axis: Any, ndim: int) -> int:
    if type(axis) is bool or not hasattr(axis, "__index__"):
        raise bad_type(f"{name}: an axis must be an integer, not {type(axis).__name__}")
    return np.lib.array_utils.normalize_axis_index(axis, ndim, name)


def axes_of(row: Reduction, axis: Any, ndim: int) -> tuple[int, ...]:
    """The axes that the argument `axis` names, in ascending order."""
    if axis is None:
        return tuple(range(ndim))
    if not isinstance(axis, tuple) or row.state is State.POSITION:
        # NumPy lets a scalar pass for a vector here, except in a mean.
        return (_index_of(row.name, axis, ndim or row.finish is not Finish.DIVIDE_BY_COUNT),)[:ndim]
    axes = sorted({_index_of(row.name, given, ndim) for given in axis})
    if len(axes) < len(axis):
        raise bad_value(f"{row.name}: axis {axis} names an axis twice")
    return tuple(axes)


def _values_of_list(name: str, x: Any, dtype: DTypeLike) -> Array:
    """A list has no dtype of its own, so an empty one suits any `dtype`, and one of integers an unsigned one too."""
    values = coercion.to_array(name, x)
    if not values.size:
        return np.empty(values.shape, np.bool_)
    is_natural = values.dtype.kind == "i" and values.min() >= 0
    return values.astype(np.uint64) if is_natural and kind_of(element_type(name, dtype)) == "u" else values


def _broadcasting(name: str, parameter: str, given: Any, shape: Shape) -> Operand:
    """An argument that goes with each of the values, which have this shape."""
    x = coercion.to_operand(name, given)
    if not broadcasts_to(x.shape, shape):
        raise bad_value(f"{name}: {parameter} has shape {x.shape}, which does not broadcast to the values' {shape}")
    return x


def _ddof_of(name: str, ddof: Any, correction: Any) -> float:
    """The two arguments mean the same."""
    if correction is not None and ddof != 0:
        raise bad_value(f"{name}: ddof and correction mean the same; pass only one of them")
    given = coercion.to_array(name, ddof if correction is None else correction)
    if given.size != 1 or kind_of(given.dtype) == "c":
        fault = bad_type if given.size == 1 else bad_value
        raise fault(f"{name}: ddof must be one real number, not {given!r}")
    return float(given.item())


def _only_initial(recorder: Recorder, x: int, initial: int, *, axes: tuple[int, ...], keepdims: bool) -> int:
    """The largest or the smallest of no values and `initial`."""
    dtype = recorder.nodes[x].dtype
    zeros = recorder.reduce(REDUCTIONS["sum"], x, axes, dtype, keepdims)
    return recorder.call("where", recorder.literal(True), recorder.cast(initial, dtype), zeros)


def _options(row: Reduction, axes: tuple[int, ...], dtype: DTypeLike | None, keepdims: bool) -> dict[str, Any]:
    """Those of `statistics.record`."""
    return {"row": row, "axes": axes, "dtype": dtype, "keepdims": keepdims}


def apply(
    row: Reduction,
    x: Any,
    axis: Any,
    out: Any,
    keepdims: Any,
    backend: str | Backend | None,
    dtype: DTypeLike | None = None,
    initial: Any = None,
    where: Any = True,
    ddof: Any = 0,
    mean: Any = None,
    correction: Any = None,
) -> Any:
    name, target, keepdims = row.name, target_for(row.name, out), bool(keepdims)
    if dtype is not None and isinstance(x, list | tuple | range):
        x = _values_of_list(name, x, dtype)
    x = coercion.to_operand(name, x)
    if where is None:
        raise UnsupportedError(f"{name}: where must be bool, not None; leave it out, or pass True")
    ddof = _ddof_of(name, ddof, correction) if row.takes_ddof else 0
    axes = axes_of(row, axis, x.ndim)
    compute, result = _types(row, x.dtype, None if dtype is None else np.dtype(dtype))
    has_none = row.needs_values and any(x.shape[i] == 0 for i in axes)
    if has_none and initial is None:
        raise bad_value(f"{name}: there are no values to choose from: shape {x.shape} is empty along axes {axes}")
    shape = tuple([1 if i in axes else extent for i, extent in enumerate(x.shape) if keepdims or i not in axes])
    is_count = dtype is initial is None and x.dtype.kind == "b" and compute.kind in "iu"
    check_out(name, target, result, shape, is_natural=is_count or row.state is State.POSITION)

    if initial is mean is None and where is True:
        chosen = backend_for(name, backend, x, target)
        request = Reduce(row, (x,), x.shape, axes, compute, result, shape)
        total = chosen._statistic(request, ddof, target) if row.is_statistic else chosen._reduce(request, target)
        if total is not None:
            return total
    mask = None if where is True else _broadcasting(name, "where", where, x.shape)
    if mean is not None and not is_number(mean):
        mean = _broadcasting(name, "mean", mean, x.shape)
    if kind_of(compute) in "iu" and isinstance(initial, float | np.floating):
        initial = int(initial)  # One that does not fit is then refused.
    if initial is not None:
        initial = coercion.to_value(name, initial)
    x, mask, mean = recorded.in_memory_order(axes, x, mask, mean)
    if has_none:
        return recorded.run(name, _only_initial, (x, initial), target, backend, axes=axes, keepdims=keepdims)
    options = _options(row, axes, None if dtype is None else compute, keepdims)
    return recorded.run(name, statistics.record, (x, initial, mask, mean, ddof or None), target, backend, **options)


def _plan(
    name: str,
    dtype: DTypeLike | None,
    x: Array,
    axis: Axes,
    keepdims: bool,
    op: Any,
    initial: Any,
    where: Any,
    ddof: Any,
) -> _kernels.Reducer | _kernels.Program | None:
    row = row_named(name, op)
    axes, (compute, result) = axes_of(row, axis, x.ndim), resolve_reduction(row, x.dtype, dtype)
    mask = where if isinstance(where, np.ndarray) else None
    if is_storage_only(result) or (kind_of(compute) in "iu" and isinstance(initial, float | np.floating)):
        return None
    if initial is mask is None and (reducer := reducer_for(row, x.dtype, compute, axes, result)):
        return reducer
    if initial is not None and type(initial) not in (int, float, complex):
        initial = np.asarray(initial)
    arguments = (x, initial, mask, None, float(ddof) if ddof else None)
    options = _options(row, axes, None if dtype is None else compute, keepdims)
    return program_of(
        recorded.schedule_for(row.name, statistics.record, arguments, **options), _kernels.instruction_set()
    )


def reduction(name: str) -> Callable[[Function], Function]:
    """A decorator for the public function of that name."""
    gives_positions = name != "reduce" and REDUCTIONS[name].state is State.POSITION
    return operation(_kernels.ReductionOperation, functools.partial(_plan, name), gives_positions=gives_positions)


@reduction("reduce")
def reduce(
    x: Any,
    op: str,
    axis: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    backend: str | Backend | None = None,
) -> Any:
    """Reduce with the operation that `op` names.

    `op` is "sum", "prod", "max" or "min", or for integers and bool "and", "or" or "xor". The other parameters are
    those of `sum`.

    Examples
    --------
    >>> tc.reduce(np.uint8([1, 3, 7]), "xor")
    np.uint8(5)
    """
    return apply(row_named("reduce", op), x, axis, out, keepdims, backend, dtype, initial, where)
