"""Turns an index of a sharded array into an index for each of its pieces."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from tensorcore.spec.dtypes import Shape

# Pieces in their new order, each by its number and with its own index.
_Indices: TypeAlias = list[tuple[int, tuple[Any, ...]]]


def _plain(part: Any) -> Any:
    if part is None or part is Ellipsis or isinstance(part, slice):
        return part
    array = np.asarray(part) if np.size(part) else np.asarray(part, np.intp)
    if array.dtype.kind == "b" and array.ndim != 1:
        raise TypeError("a bool index of a ShardedTensor must be a vector that picks columns; gather it with .read()")
    return operator.index(array) if array.dtype.kind in "iu" and not array.ndim else array


def _spelled_out(index: Any, shape: Shape) -> list[Any]:
    """A part for each axis, with any new axes among them, and one Ellipsis that stands for none."""
    parts = [_plain(part) for part in (index if isinstance(index, tuple) else (index,))]
    ellipses = [place for place, part in enumerate(parts) if part is Ellipsis]
    omitted = len(shape) - sum(part is not None and part is not Ellipsis for part in parts)
    if omitted < 0 or len(ellipses) > 1:
        raise IndexError(f"the index {index!r} does not fit a ShardedTensor of shape {shape}")
    if not ellipses:
        return [*parts, *[slice(None)] * omitted, ...]
    # It stays, though empty, because NumPy takes it to part the arrays on either side.
    return [*parts[: ellipses[0]], *[slice(None)] * omitted, *parts[ellipses[0] :]]


def _within(rows: range, start: int, stop: int) -> slice:
    """Those of `rows` that lie from `start` up to `stop`, counted from `start`."""
    entry, beyond = (start, stop) if rows.step > 0 else (stop - 1, start - 1)
    own = rows[len(range(rows.start, entry, rows.step)) : len(range(rows.start, beyond, rows.step))]
    if not own:
        return slice(0, 0)
    return slice(own.start - start, own.stop - start if own.stop >= start else None, own.step)


def select(
    index: Any, shape: Shape, axis: int | None, bounds: Sequence[tuple[int, int]]
) -> tuple[_Indices, int | None]:
    """The indices, and the axis along which the pieces then join. `bounds` has their starts and stops along `axis`."""
    parts = _spelled_out(index, shape)
    if axis is None:
        return [(0, tuple(parts))], None
    place = [place for place, part in enumerate(parts) if part is not None and part is not Ellipsis][axis]

    def with_rows(rows: Any) -> tuple[Any, ...]:
        return (*parts[:place], rows, *parts[place + 1 :])

    def shape_for(count: int) -> Shape:
        phantom = np.empty((*shape[:axis], count, *shape[axis + 1 :]), np.dtype([]))
        return tuple(phantom[with_rows(slice(None))].shape)

    chosen = parts[place]
    if isinstance(chosen, slice):
        rows = range(shape[axis])[chosen]
        indices = [(number, with_rows(_within(rows, *own))) for number, own in enumerate(bounds)]
        new_axis = next(i for i, (a, b) in enumerate(zip(shape_for(0), shape_for(1), strict=True)) if a != b)
        return (indices if rows.step > 0 else indices[::-1]), new_axis
    if not isinstance(chosen, int):
        if chosen.dtype.kind not in "biu":
            raise IndexError(f"an index must be made of integers, slices, None and ..., not {chosen.dtype} values")
        raise TypeError(f"axis {axis} of this ShardedTensor is cut, so it takes an integer or a slice, but no array")
    if not -shape[axis] <= chosen < shape[axis]:
        raise IndexError(f"index {chosen} is out of bounds for axis {axis} with size {shape[axis]}")
    row = chosen % shape[axis]
    return [(i, with_rows(row - start)) for i, (start, stop) in enumerate(bounds) if start <= row < stop], None
