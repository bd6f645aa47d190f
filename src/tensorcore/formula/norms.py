"""Records the norms of vectors and matrices that are reductions."""

from __future__ import annotations

import math
import numbers
import operator
from typing import Any

import numpy as np

from tensorcore.formula import statistics
from tensorcore.formula.recorder import Recorder
from tensorcore.spec.dtypes import UnsupportedError, accumulator_of
from tensorcore.spec.promotion import resolve_reduction
from tensorcore.spec.reductions import NORMS, REDUCTIONS
from tensorcore.spec.refusals import bad_type, bad_value

# The orders of matrices that need their singular values.
SPECTRAL = (2, -2, "nuc")
FROBENIUS = (None, "fro", "f")


def _index_of(axis: Any, ndim: int) -> int:
    try:
        index = operator.index(axis)
    except TypeError:
        raise bad_type(f"norm: an axis must be an integer, not {type(axis).__name__}") from None
    if not -ndim <= index < ndim:
        raise np.exceptions.AxisError(index, ndim, "norm")
    return index % ndim


def checked(order: Any, axis: Any, ndim: int) -> tuple[float | str | None, tuple[int, ...]]:
    """The arguments `ord` and `axis`, with the axes in the order given: a matrix's rows, then its columns."""
    axes = tuple(range(ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if len(axes) not in (1, 2) and not (order is None and axis is None):
        raise bad_value(f"norm: needs the one axis of vectors or the two of matrices, but has {len(axes)}; pass axis")
    axes = tuple(_index_of(axis, ndim) for axis in axes)
    if len(set(axes)) < len(axes):
        raise bad_value(f"norm: axis {axis} names an axis twice")
    if isinstance(order, np.ndarray) and not order.ndim:
        order = order[()]
    if isinstance(order, numbers.Real):
        order = float(order)
    elif order is not None and not isinstance(order, str):
        fault = bad_type if len(axes) == 1 else bad_value
        raise fault(f"norm: ord must be a real number, a name or None, not {type(order).__name__}")
    if len(axes) == 1 and isinstance(order, str):
        raise bad_value(f"norm: vectors have no order {order!r}; pass a number")
    if len(axes) == 2 and order not in (*FROBENIUS, *SPECTRAL, 1, -1, math.inf, -math.inf):
        raise bad_value(f"norm: matrices have no order {order!r}; choose from 'fro', 'nuc', ±1, ±2 and ±inf")
    return order, axes


def _of_powers(recorder: Recorder, x: int, order: float, axes: tuple[int, ...], keepdims: bool) -> int:
    compute, result = resolve_reduction(NORMS[2], recorder.nodes[x].dtype, None)
    if order == 0:
        count = recorder.reduce(
            REDUCTIONS["sum"], recorder.call("not_equal", x, recorder.literal(0)), axes, None, keepdims
        )
        return recorder.cast(count, result)
    sizes = recorder.call("absolute", recorder.cast(x, accumulator_of(compute)))
    powers = recorder.call("power", sizes, recorder.literal(order))
    total = recorder.reduce(REDUCTIONS["sum"], powers, axes, None, keepdims)
    return recorder.cast(recorder.call("power", total, recorder.literal(1 / order)), result)


def _of_lines(recorder: Recorder, x: int, order: float, axes: tuple[int, ...], keepdims: bool) -> int:
    """The largest or the smallest sum of sizes, among a matrix's columns or its rows."""
    summed, compared = axes if abs(order) == 1 else axes[::-1]
    sums = statistics.record(recorder, x, row=NORMS[1], axes=(summed,), dtype=None, keepdims=keepdims)
    if compared > summed and not keepdims:
        compared -= 1
    return recorder.reduce(REDUCTIONS["max" if order > 0 else "min"], sums, (compared,), None, keepdims)


def record(recorder: Recorder, x: int, *, order: float | str | None, axes: tuple[int, ...], keepdims: bool) -> int:
    """`order` and `axes` have been `checked`."""
    x = recorder.as_array(x)
    if len(axes) == 2 and order in SPECTRAL:
        raise UnsupportedError(
            f"norm: order {order!r} of a matrix needs its singular values, which only an eager call on the CPU finds; "
            "move a tensor there with .to('cpu')"
        )
    if order is None or isinstance(order, str):
        return statistics.record(recorder, x, row=NORMS[2], axes=tuple(sorted(axes)), dtype=None, keepdims=keepdims)
    if len(axes) == 2:
        return _of_lines(recorder, x, order, axes, keepdims)
    if order in NORMS:
        return statistics.record(recorder, x, row=NORMS[order], axes=axes, dtype=None, keepdims=keepdims)
    return _of_powers(recorder, x, order, axes, keepdims)
