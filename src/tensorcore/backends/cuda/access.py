"""How a rendered kernel reaches its operands: the loops over a domain, and each operand's loads and stores.

A kernel is compiled for a number of axes and a kind of access to each operand. Extents and strides are its arguments.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

import numpy as np

import tensorcore.ir as ir
from tensorcore.backends.cuda.launches import scalar_argument
from tensorcore.backends.cuda.values import Parts, part_types
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Operand
from tensorcore.ir.node import UOp, elementwise
from tensorcore.ir.numerics import storage
from tensorcore.ir.ops import Op
from tensorcore.ir.passes.lanes import join, pick
from tensorcore.spec.dtypes import DType, Shape, element_type

if TYPE_CHECKING:
    from tensorcore.backends.cuda.array import GpuArray

WIDEST_ACCESS = 16  # Bytes.
THREADS = 256  # In a block.
MOST_BLOCKS = 2**31 - 1  # CUDA's limit. A kernel that has more work goes round again.


class Axis(NamedTuple):
    extent: int
    strides: Shape  # Of each operand, in bytes.


def axes_of(operands: Sequence[Operand], shape: Shape) -> list[Axis]:
    """The axes of `shape`, to which the operands broadcast."""
    strides = [
        (0,) * (len(shape) - len(x.shape)) + tuple(0 if n == 1 else s for n, s in zip(x.shape, x.strides, strict=True))
        for x in operands
    ]
    return [Axis(extent, tuple(own[axis] for own in strides)) for axis, extent in enumerate(shape)]


def coalesce(axes: Iterable[Axis], operands: int) -> list[Axis]:
    """As few axes as visit the same elements in the same order, but at least one."""
    joined: list[Axis] = []
    for extent, strides in axes:
        if joined and joined[-1].strides == tuple(extent * stride for stride in strides):
            joined[-1] = Axis(joined[-1].extent * extent, strides)
        elif extent != 1:
            joined.append(Axis(extent, strides))
    return joined or [Axis(1, (0,) * operands)]


class Kind(enum.Enum):
    """How the lanes of a vector lie in an operand."""

    VALUE = enum.auto()  # It is a scalar on the host, and comes among the arguments.
    REPEATED = enum.auto()  # They are one element.
    ADJACENT = enum.auto()  # They are neighbours, aligned for a wide access.
    STRIDED = enum.auto()  # Anyhow.


class Access(NamedTuple):
    dtype: DType
    kind: Kind


def is_on_gpu(x: Operand) -> TypeGuard[GpuArray]:
    """Any other operand of a kernel is a scalar on the host."""
    return isinstance(x, DeviceArray)


def access_of(x: Operand, number: int, axes: Sequence[Axis], along: int, width: int) -> Access:
    """For operand `number` of `axes`, and vectors of `width` that start at its multiples on the axis `along`."""
    if not is_on_gpu(x):
        return Access(element_type("cuda", x.dtype), Kind.VALUE)
    others = [axis.strides[number] for axis in axes]
    stride = others.pop(along)
    alignment = min(WIDEST_ACCESS, width * x.dtype.itemsize)
    if stride == x.dtype.itemsize and not any(step % alignment for step in (x.pointer, *others)):
        return Access(x.dtype, Kind.ADJACENT)
    return Access(x.dtype, Kind.STRIDED if stride else Kind.REPEATED)


def widest_vector(operands: Sequence[Operand], axis: Axis) -> int:
    """The lanes that fill a wide access to the largest of the elements that are neighbours along `axis`."""
    sizes = [stride for x, stride in zip(operands, axis.strides, strict=False) if stride == x.dtype.itemsize]
    return WIDEST_ACCESS // max(sizes, default=WIDEST_ACCESS)


def arguments_of(x: Operand, number: int, axes: Sequence[Axis]) -> list[Any]:
    """What the sources of the operand's Port take."""
    dtype = element_type("cuda", x.dtype)
    types = part_types(dtype)
    if is_on_gpu(x):
        return [x, *(np.int64(axis.strides[number] // storage(types[0]).itemsize) for axis in axes)]
    return [scalar_argument(x, dtype, part, len(types)) for part in range(len(types))]


def position_of(index: UOp, extents: Sequence[UOp]) -> list[UOp]:
    """The place on each axis of the element with this index in C order. The first extent is not needed."""
    position, rest = [], index.cast(ir.uint64)
    for extent in extents[:0:-1]:
        outer = elementwise(Op.QUOTIENT, rest, extent.cast(ir.uint64))
        position.append((rest - outer * extent.cast(ir.uint64)).cast(ir.int64))
        rest = outer
    return [rest.cast(ir.int64) if position else index, *position[::-1]]


class Port:
    """An operand in the IR: a flat buffer of parts that starts at element 0, so that an offset may be negative."""

    def __init__(self, name: str, access: Access, rank: int, along: int) -> None:
        self.dtype, self.kind, self.along = access.dtype, access.kind, along
        types = part_types(self.dtype)
        self.parts = len(types)
        if self.kind is Kind.VALUE:
            self.sources = [ir.scalar(f"{name}_part{number}", part) for number, part in enumerate(types)]
        else:
            strides = (ir.scalar(f"{name}_stride{axis}", ir.int64) for axis in range(rank))
            self.sources = [ir.buffer(name, types[0]), *strides]

    def _pointers(self, position: Sequence[UOp], width: int) -> list[UOp]:
        buffer, *strides = self.sources
        if self.kind is not Kind.STRIDED:
            strides[self.along] = ir.const(self.parts if self.kind is Kind.ADJACENT else 0, ir.int64)
        first, *others = (place * stride for place, stride in zip(position, strides, strict=False))
        offset = sum(others, first)
        if self.kind is not Kind.STRIDED:
            return [buffer.index(offset, width=self.parts * (width if self.kind is Kind.ADJACENT else 1))]
        offsets = (offset + lane * strides[self.along] if lane else offset for lane in range(width))
        return [buffer.index(at, width=self.parts) for at in offsets]

    def load(self, position: Sequence[UOp], width: int) -> Parts:
        """The `width` elements from `position` on, or one if they are all the same. Missing places count as 0."""
        if self.kind is Kind.VALUE:
            return tuple(self.sources)
        loaded = join([pointer.load() for pointer in self._pointers(position, width)])
        return tuple(pick(loaded, range(part, loaded.dtype.width, self.parts)) for part in range(self.parts))

    def store(self, position: Sequence[UOp], width: int, value: Parts) -> UOp:
        """A store of more than one element needs them to be adjacent."""
        (pointer,) = self._pointers(position, width)
        parts = join([spread(part, width) for part in value])
        return pointer.store(pick(parts, [lane + part * width for lane in range(width) for part in range(self.parts)]))


def spread(x: UOp, width: int) -> UOp:
    return x if x.dtype.width == width else x.broadcast(width)


def aligned_buffers(ports: Iterable[Port]) -> set[UOp]:
    return {port.sources[0] for port in ports if port.kind is Kind.ADJACENT}
