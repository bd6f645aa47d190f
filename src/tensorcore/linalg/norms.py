"""The norms of vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tensorcore import _kernels
from tensorcore.backends.cpu.program import program_of
from tensorcore.backends.cpu.reducers import reducer_for
from tensorcore.backends.protocol import Axes, Backend
from tensorcore.formula import norms
from tensorcore.linalg.spectra import svdvals
from tensorcore.ops import coercion, recorded, reductions
from tensorcore.ops.generated import functions
from tensorcore.ops.operation import operation, target_for
from tensorcore.spec.dtypes import Array
from tensorcore.spec.promotion import resolve_reduction
from tensorcore.spec.reductions import NORMS, Reduction
from tensorcore.spec.refusals import bad_value

_OF_SINGULAR_VALUES: dict[Any, Any] = {2: functions.max, -2: functions.min, "nuc": functions.sum}


def _row_for(order: Any, axes: tuple[int, ...]) -> Reduction | None:
    """That of a norm which is one reduction."""
    return NORMS[2] if order in norms.FROBENIUS else NORMS.get(order) if len(axes) == 1 else None


def _plan(
    dtype: None, x: Array, axis: Axes, keepdims: bool, ord: Any, *_: Any
) -> _kernels.Reducer | _kernels.Program | None:
    order, axes = norms.checked(ord, axis, x.ndim)
    if len(axes) == 2 and order in norms.SPECTRAL:
        return None
    compute, result = resolve_reduction(NORMS[2], x.dtype, None)
    if (row := _row_for(order, axes)) and (reducer := reducer_for(row, x.dtype, compute, axes, result)):
        return reducer
    schedule = recorded.schedule_for("norm", norms.record, (x,), order=order, axes=axes, keepdims=keepdims)
    return program_of(schedule, _kernels.instruction_set())


@operation(_kernels.ReductionOperation, _plan, "ord")
def norm(
    x: Any,
    ord: float | str | None = None,
    axis: Axes = None,
    keepdims: bool = False,
    *,
    out: Any = None,
    backend: str | Backend | None = None,
) -> Any:
    """The norm of vectors or of matrices. Integers give float64.

    Parameters
    ----------
    x : array_like
    ord : number, "fro" or "nuc", optional
        By default, the square root of the sum of the squared sizes. For vectors, ``sum(abs(x) ** ord) ** (1 / ord)``;
        0 counts the values that are not zero, and ±inf gives the largest or the smallest size. For matrices, 1 is the
        largest sum of sizes in a column, inf that in a row, and 2 the largest singular value; their negatives give
        the smallest, and "nuc" the sum of the singular values.
    axis : int or pair of ints, optional
        That of the vectors, or those of the matrices' rows and columns. By default, all.
    keepdims : bool
        Keep those axes, with length one.
    out : array, optional
    backend : str or backend, optional

    Examples
    --------
    >>> tc.linalg.norm([[3, 4], [5, 12]], axis=1)
    array([ 5., 13.])
    """
    x = coercion.to_operand("norm", x)
    order, axes = norms.checked(ord, axis, x.ndim)
    if order not in norms.FROBENIUS and any(x.shape[axis] == 0 for axis in axes):
        order = _order_for_empty(order, [x.shape[axis] for axis in axes])
    if row := _row_for(order, axes):
        return reductions.apply(row, x, axes, out, keepdims, backend)
    if len(axes) == 2 and order in norms.SPECTRAL and isinstance(x, np.ndarray):
        values = np.moveaxis(svdvals(np.moveaxis(x, axes, (-2, -1)))[..., None], (-2, -1), axes)
        return _OF_SINGULAR_VALUES[order](values, axes, out=out, keepdims=keepdims, backend=backend)
    return recorded.run(
        "norm", norms.record, (x,), target_for("norm", out), backend, order=order, axes=axes, keepdims=bool(keepdims)
    )


def _order_for_empty(order: Any, lengths: list[int]) -> Any:
    """One that gives the same answer without choosing among no values. The largest of none is 0."""
    if len(lengths) == 1 and abs(order) != math.inf:
        return order
    if order == "nuc" or order > 0:
        return None
    if order == -2 or lengths[-1 if order == -1 else 0] == 0:
        raise bad_value(f"norm: there are no values to choose the smallest from: the axes have lengths {lengths}")
    return order
