"""Cuts an index space into boxes, in C order."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from tensorcore.spec.dtypes import Array, Shape

Box: TypeAlias = tuple[slice, ...]


def whole(shape: Shape) -> Box:
    return tuple(slice(0, extent) for extent in shape)


def extents(box: Box) -> Shape:
    return tuple(part.stop - part.start for part in box)


def view_of(x: Array, box: Box) -> Array:
    """An array even where `x` has no axes."""
    return x[box] if box else x


def along(axis: int, start: int, stop: int) -> Box:
    """The index of ``start:stop`` on one axis."""
    return (*[slice(None)] * axis, slice(start, stop))


def blocks(shape: Shape, most: int) -> Iterator[Box]:
    """Boxes that cover `shape`, of at most `most` elements each, but at least one."""
    most = max(most, 1)
    if 0 in shape:
        return
    if math.prod(shape) <= most:
        yield whole(shape)
        return
    axis = next(i for i in range(len(shape)) if math.prod(shape[i + 1 :]) <= most)
    step = most // math.prod(shape[axis + 1 :])
    inner = whole(shape[axis + 1 :])
    for outer in np.ndindex(shape[:axis]):
        for start in range(0, shape[axis], step):
            yield (*(slice(i, i + 1) for i in outer), slice(start, min(start + step, shape[axis])), *inner)


def boxes_between(shape: Shape, start: int, stop: int) -> Iterator[Box]:
    """The few boxes that hold the elements whose flat index is from `start` up to `stop`."""
    if not shape:
        yield ()
        return
    row = math.prod(shape[1:])
    while start < stop:
        first, offset = divmod(start, row)
        rows = 0 if offset else (stop - start) // row
        if rows:
            yield (slice(first, first + rows), *whole(shape[1:]))
            start += rows * row
        else:
            length = min(row - offset, stop - start)
            for inner in boxes_between(shape[1:], offset, offset + length):
                yield (slice(first, first + 1), *inner)
            start += length
