"""What the binding needs to run a reduction, and `reduce`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.cpu.program import program_of
from tensorcore.backends.protocol import Axes, Backend, Operand, Reduce
from tensorcore.backends.routing import backend_for
from tensorcore.formula import statistics
from tensorcore.formula.recorder import Recorder
from tensorcore.ops import coercion, recorded
from tensorcore.ops.elementwise import Function
from tensorcore.spec.dtypes import Array, DType, Shape, element_type, is_number, kind_of
from tensorcore.spec.reductions import REDUCTIONS, Reduction


def values_of_list(name: str, x: Any, dtype: DTypeLike) -> Array:
    """A list has no dtype of its own, so an empty one suits any `dtype`, and one of integers an unsigned one too."""
    values = coercion.to_array(name, x)
    if not values.size:
        return np.empty(values.shape, np.bool_)
    is_natural = values.dtype.kind == "i" and values.min() >= 0
    return values.astype(np.uint64) if is_natural and kind_of(element_type(name, dtype)) == "u" else values


def request_for(
    row: Reduction, x: Operand, axes: tuple[int, ...], compute: DType, dtype: DType, shape: Shape
) -> Reduce:
    return Reduce(row, (x,), x.shape, axes, compute, dtype, shape)


def reduce_elsewhere(request: Reduce, out: Operand | None, backend: str | Backend | None) -> Operand:
    return backend_for(request.row.name, backend, *request.operands, out)._reduce(request, out)


def _broadcasting(name: str, parameter: str, given: Any, shape: Shape) -> Operand:
    """An argument that goes with each of the values, which have this shape."""
    x = coercion.to_operand(name, given)
    if x.ndim > len(shape) or any(n not in (1, m) for n, m in zip(x.shape[::-1], shape[::-1], strict=False)):
        raise ValueError(f"{name}: {parameter} has shape {x.shape}, which does not broadcast to the values' {shape}")
    return x


def ddof_of(name: str, ddof: Any, correction: Any) -> float:
    """The two arguments mean the same."""
    if correction is not None and ddof != 0:
        raise ValueError(f"{name}: ddof and correction mean the same; pass only one of them")
    given = coercion.to_array(name, ddof if correction is None else correction)
    if given.size != 1 or kind_of(given.dtype) == "c":
        raise (TypeError if given.size == 1 else ValueError)(f"{name}: ddof must be one real number, not {given!r}")
    return float(given.item())


def _only_initial(recorder: Recorder, x: int, initial: int, *, axes: tuple[int, ...], keepdims: bool) -> int:
    """The largest or the smallest of no values and `initial`."""
    dtype = recorder.nodes[x].dtype
    zeros = recorder.reduce(REDUCTIONS["sum"], x, axes, dtype, keepdims)
    return recorder.call("where", recorder.literal(True), recorder.cast(initial, dtype), zeros)


def run_recorded(
    request: Reduce, extras: tuple[Any, ...], dtype: DType | None, out: Operand | None, backend: str | Backend | None
) -> Operand:
    """`extras` are the arguments initial, where, mean and ddof, with None for those that change nothing."""
    row, (x,), domain, axes, _, _, shape, _ = request
    initial, mask, mean, ddof = extras
    if mask is not None:
        mask = _broadcasting(row.name, "where", mask, domain)
    if mean is not None and not is_number(mean):
        mean = _broadcasting(row.name, "mean", mean, domain)
    if initial is not None and not is_number(initial):
        initial = coercion.to_operand(row.name, initial)
    x, mask, mean = recorded.in_memory_order(axes, x, mask, mean)
    options: dict[str, Any] = {"axes": axes, "keepdims": len(shape) == len(domain)}
    if row.needs_values and any(domain[axis] == 0 for axis in axes):
        return recorded.run(row.name, _only_initial, (x, initial), out, backend, **options)
    arguments = (x, initial, mask, mean, ddof)
    return recorded.run(row.name, statistics.record, arguments, out, backend, row=row, dtype=dtype, **options)


def program_for(
    row: Reduction, arguments: Sequence[Any], axes: Shape, dtype: DType | None, keepdims: bool, instruction_set: str
) -> _kernels.Program:
    """What `run_recorded` would run, for the binding to keep."""
    options: dict[str, Any] = {"row": row, "axes": axes, "dtype": dtype, "keepdims": keepdims}
    return program_of(recorded.schedule_for(row.name, statistics.record, arguments, **options), instruction_set)


def _running(rows: Iterable[Reduction], function: Function) -> Function:
    operation = _kernels.ReductionOperation(function, coercion, {row.name: row for row in rows}, sys.modules[__name__])
    return cast(Function, functools.update_wrapper(operation, function))


def reduction(function: Function) -> Function:
    """The reduction that has the name of `function`, with its signature and its docstring."""
    return _running([REDUCTIONS[function.__name__]], function)


@functools.partial(_running, [row for row in REDUCTIONS.values() if row.is_plain_fold])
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
