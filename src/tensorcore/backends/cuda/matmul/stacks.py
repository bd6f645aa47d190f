"""Views and copies of stacks of matrices: arrays whose last two axes are rows and columns."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.elementwise import assign
from tensorcore.spec.dtypes import DType


def transposed(x: GpuArray) -> GpuArray:
    return x.transpose((*range(x.ndim - 2), x.ndim - 1, x.ndim - 2))


def cut(x: GpuArray, axis: int, start: int, stop: int) -> GpuArray:
    shape = list(x.shape)
    shape[axis] = stop - start
    return x.view(tuple(shape), x.strides, start * x.strides[axis])


def steps(x: GpuArray) -> list[int]:
    """The strides, with 0 for an axis of one element, whose stride may be anything."""
    return [stride if extent > 1 else 0 for extent, stride in zip(x.shape, x.strides, strict=True)]


def _without_repeats(x: GpuArray, axes: int) -> GpuArray:
    """`x` with one element along those of its first `axes` axes that are broadcast."""
    kept = (1 if axis < axes and x.strides[axis] == 0 else extent for axis, extent in enumerate(x.shape))
    return x.view(tuple(kept), x.strides)


def cast(x: GpuArray, dtype: DType) -> GpuArray:
    """`x` itself if it has this dtype. What is broadcast is copied once."""
    return x if x.dtype == dtype else _without_repeats(x, x.ndim).copy("K", dtype).broadcast_to(x.shape)


def packed(x: GpuArray, dtype: DType, alignment: int) -> GpuArray:
    """A copy whose rows, or columns if `x` lies that way, are contiguous and aligned to `alignment` bytes."""
    down, across = (abs(step) or math.inf for step in steps(x)[-2:])
    if down < across:
        return transposed(packed(transposed(x), dtype, alignment))
    source = _without_repeats(x, x.ndim - 2)
    unit = alignment // dtype.itemsize
    padded = x.device.empty((*source.shape[:-1], -(-x.shape[-1] // unit) * unit), dtype)
    copy = padded.view(source.shape, padded.strides)
    assign(copy, source)
    return copy.broadcast_to(x.shape)


def _joined(x: GpuArray, outer: int, inner: int) -> GpuArray:
    shape, strides = list(x.shape), list(x.strides)
    strides[inner] = strides[inner if shape[inner] > 1 else outer]
    shape[inner] *= shape[outer]
    del shape[outer], strides[outer]
    return x.view(tuple(shape), tuple(strides))


def _can_join(x: GpuArray, outer: int, inner: int) -> bool:
    return 1 in (x.shape[outer], x.shape[inner]) or x.strides[outer] == x.shape[inner] * x.strides[inner]


def simplified(a: GpuArray, b: GpuArray, *results: GpuArray) -> list[GpuArray]:
    """The same product with fewer stack axes. All the arrays have one stack shape."""
    arrays = [a, b, *results]
    for axis in reversed(range(a.ndim - 3)):
        if all(_can_join(x, axis, axis + 1) for x in arrays):
            arrays = [_joined(x, axis, axis + 1) for x in arrays]
    a, b, *rest = arrays
    # A stack times one matrix is one tall product, which fills tiles better and reads `b` less often.
    if b.ndim > 2 and steps(b)[-3] == 0 and all(_can_join(x, -3, -2) for x in (a, *rest)):
        return [_joined(a, -3, -2), _joined(cut(b, -3, 0, 1), -3, -2), *(_joined(x, -3, -2) for x in rest)]
    return arrays


def batches(arrays: Sequence[GpuArray], axes: int) -> Iterator[list[GpuArray]]:
    """Views that have exactly `axes` stack axes, the longest ones, and together cover arrays of one stack shape."""
    missing = max(0, axes + 2 - arrays[0].ndim)
    arrays = [x.view((1,) * missing + x.shape, (0,) * missing + x.strides) for x in arrays]
    stack = arrays[0].shape[:-2]
    by_length = sorted(range(len(stack)), key=stack.__getitem__)
    looped, kept = by_length[:-axes], [*sorted(by_length[-axes:]), -2, -1]
    for index in np.ndindex(*(stack[axis] for axis in looped)):
        yield [
            x.view(
                tuple(x.shape[axis] for axis in kept),
                tuple(x.strides[axis] for axis in kept),
                sum(i * x.strides[axis] for i, axis in zip(index, looped, strict=True)),
            )
            for x in arrays
        ]
