"""Arithmetic on shapes and strides, for memory that the host cannot touch."""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np

from tensorcore.backends.protocol import Operand
from tensorcore.spec.dtypes import Array, Shape

# Proving that two interleaved arrays do not overlap can take exponential time. Past this effort, they count as if so.
_OVERLAP_EFFORT = 1000
# Any address will do for an array that is never read, but NumPy treats 0 specially.
_ORIGIN = 1 << 62


def _describe(x: Operand, offset: int, itemsize: int) -> Array:
    data = _ORIGIN + offset, False
    interface = {"version": 3, "data": data, "shape": x.shape, "strides": x.strides, "typestr": f"|V{itemsize}"}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def phantom(x: Operand) -> Array:
    """An array with the layout of `x` and elements of no bytes, of which NumPy can make views and raise its errors."""
    return _describe(x, 0, 0)


def offset_of(view: Array) -> int:
    """How many bytes a view of a phantom starts from that phantom."""
    return int(view.__array_interface__["data"][0]) - _ORIGIN if view.size else 0


def dense(shape: Shape, itemsize: int, order: Sequence[int] | None = None) -> Shape:
    """The strides of an array without gaps. `order` lists the axes from the outermost in memory."""
    strides, step = [0] * len(shape), itemsize
    for axis in reversed(range(len(shape)) if order is None else order):
        strides[axis] = step
        step *= max(shape[axis], 1)
    return tuple(strides)


def is_dense(x: Operand, order: Sequence[int] | None = None) -> bool:
    wanted = dense(x.shape, x.dtype.itemsize, order)
    return 0 in x.shape or all(n == 1 or a == b for n, a, b in zip(x.shape, x.strides, wanted, strict=True))


def axis_order(x: Operand, order: str = "K") -> Shape:
    """The axes from the outermost in memory, for one of NumPy's orders: "C", "F", "A" or "K"."""
    np.empty(0).copy(order)  # type: ignore[arg-type]  # NumPy checks the letter.
    letter = (order or "C").upper()
    axes = tuple(range(len(x.shape)))
    if letter == "C" or (letter != "F" and is_dense(x)):
        return axes
    if letter == "F" or is_dense(x, axes[::-1]):
        return axes[::-1]
    return axes if letter == "A" else tuple(sorted(axes, key=lambda axis: -abs(x.strides[axis])))


def reshaped(x: Operand, shape: Shape) -> Shape | None:
    """The strides under which `x` has `shape`, or None if that takes a copy."""
    if is_dense(x):
        return dense(shape, x.dtype.itemsize)
    # Neighbouring axes merge into runs of evenly spaced elements, and each new axis must lie within one run.
    runs: list[tuple[int, int]] = []
    for extent, stride in zip(x.shape, x.strides, strict=True):
        if extent > 1:
            merges = runs and runs[-1][1] == extent * stride
            runs.append((runs.pop()[0] * extent if merges else extent, stride))
    strides = []
    left, step = runs.pop()
    for extent in reversed(shape):
        if left == 1 and extent > 1:
            left, step = runs.pop()
        if left % extent:
            return None
        strides.append(step)
        left, step = left // extent, step * extent
    return tuple(reversed(strides))


def arrays_overlap(a: Array, b: Array) -> bool:
    """Whether they may share a byte."""
    return np.may_share_memory(a, b, _OVERLAP_EFFORT)  # type: ignore[arg-type]


def overlap(a: Operand, b: Operand, distance: int) -> bool:
    """Whether they may share a byte, if `b` starts `distance` bytes after `a`."""
    return arrays_overlap(_describe(a, 0, a.dtype.itemsize), _describe(b, distance, b.dtype.itemsize))
