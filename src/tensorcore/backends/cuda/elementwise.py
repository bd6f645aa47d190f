"""Elementwise kernels. Each thread takes one vector of neighbours along the result's fastest axis."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import tensorcore.ir as ir
from tensorcore.backends.cuda import access
from tensorcore.backends.cuda.access import THREADS, Access, Kind, Port, position_of
from tensorcore.backends.cuda.computation import Computation, computation_of, to_kernel, unchanged
from tensorcore.backends.cuda.launches import Explanation
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.backends.cuda.values import convert
from tensorcore.backends.protocol import Operand
from tensorcore.formula.terms import Formula
from tensorcore.ir.cuda.renderer import render
from tensorcore.ir.node import UOp

if TYPE_CHECKING:
    from tensorcore.backends.cuda.array import GpuArray

_MOST_KERNELS = 512
_SECTOR = 32  # The fewest bytes that a GPU reads from memory.


class Variant(NamedTuple):
    """All that decides a kernel's code."""

    computation: Computation
    accesses: tuple[Access, ...]  # The inputs, then the outputs.
    rank: int
    width: int
    height: int  # Neighbouring threads take the same columns of this many rows.


def _walk(outer: Sequence[UOp], steps: UOp, height: int, number: int) -> tuple[list[UOp], list[UOp], UOp]:
    """The ranges that visit each of the steps of each row; and the row and the step that they are at."""
    if height == 1:
        index = ir.range(math.prod(outer, start=steps), number, parallel=True)
        *row, step = position_of(index, [*outer, steps])
        return [index], row, step
    *stack, rows = outer
    shift = height.bit_length() - 1
    bands = rows + (height - 1) >> shift
    index = ir.range(math.prod(stack, start=bands * steps) << shift, number, parallel=True)
    *matrix, band, step = position_of(index >> shift, [*stack, bands, steps])
    down = band * height + (index & height - 1)
    # The last band may reach beyond the last row, so this loop runs once or not at all.
    guard = ir.range((down < rows).cast(ir.int64), number + 2)
    return [index, guard], [*matrix, down + guard], step


def _graph_of(variant: Variant) -> tuple[UOp, set[UOp]]:
    """The kernel's IR, and its aligned buffers."""
    computation, accesses, rank, width, height = variant
    count = len(computation.inputs)
    names = [f"in{i}" if i < count else f"out{i - count}" for i in range(len(accesses))]
    ports = [Port(name, how, rank, -1) for name, how in zip(names, accesses, strict=True)]
    *outer, last = extents = [ir.scalar(f"extent{axis}", ir.int64) for axis in range(rank)]

    def loop(number: int, first: UOp | None, steps: UOp, lanes: int) -> UOp:
        """In every row, `steps` vectors of `lanes` from the column `first` on."""
        loops, row, step = _walk(outer, steps, height, number)
        position = [*row, step * lanes if first is None else first + step]
        results = zip(ports[count:], computation.at(ports[:count], position, lanes), computation.outputs, strict=True)
        stores = (port.store(position, lanes, convert(value, dtype, port.dtype)) for port, value, dtype in results)
        return ir.group(stores).end(*loops)

    loops = [loop(0, None, last >> width.bit_length() - 1, width)]
    if width > 1:
        loops.append(loop(1, last & -width, last & width - 1, 1))
    kernel = ir.kernel([*extents, *(source for port in ports for source in port.sources)], ir.group(loops))
    return kernel, access.aligned_buffers(ports)


def _explain(variant: Variant) -> Explanation:
    graph, aligned = _graph_of(variant)
    return Explanation("elementwise", [graph], render(graph, "map", aligned=aligned))


@functools.lru_cache(maxsize=_MOST_KERNELS)
def _kernel_of(variant: Variant) -> Kernel:
    return to_kernel("map", _explain(variant).source)


def _band(operands: Sequence[Operand], axes: list[access.Axis]) -> tuple[list[access.Axis], int]:
    """The axes with a transposed operand's fastest next to last, and how many rows fill one of its sectors."""
    for number, x in enumerate(operands):
        size = x.dtype.itemsize
        height = min(_SECTOR // size, 16)  # That leaves a warp two vectors, and so a whole sector, of each row.
        for place, axis in enumerate(axes[:-1]):
            if abs(axis.strides[number]) == size and axis.extent >= height and abs(axes[-1].strides[number]) >= _SECTOR:
                return [*axes[:place], *axes[place + 1 : -1], axis, axes[-1]], height
    return axes, 1


def _choose_variant(
    computation: Computation, inputs: Sequence[Operand], outs: Sequence[GpuArray]
) -> tuple[Variant, list[access.Axis]]:
    operands, count = [*inputs, *outs], len(inputs)
    in_memory_order = sorted(access.axes_of(operands, outs[0].shape), key=lambda axis: -abs(axis.strides[count]))
    axes, height = _band(operands, access.coalesce(in_memory_order, len(operands)))
    width = min(access.widest_vector(operands, axes[-1]), computation.most_lanes)
    # Stores that are neither wide nor coalesced would write each sector piece by piece.
    if any(access.access_of(x, i, axes, -1, width).kind is not Kind.ADJACENT for i, x in enumerate(outs, count)):
        width = 1
    accesses = tuple(access.access_of(x, i, axes, -1, width) for i, x in enumerate(operands))
    return Variant(computation, accesses, len(axes), width, height), axes


def evaluate(computation: Computation, inputs: Sequence[Operand], outs: Sequence[GpuArray]) -> None:
    """Fill `outs`, which have one shape. An input is a GpuArray that broadcasts to it, or a 0-d NumPy array.

    An output may be the very same elements as an input, but may not overlap one in any other way.
    """
    if 0 in outs[0].shape:
        return
    variant, axes = _choose_variant(computation, inputs, outs)
    arguments: list[Any] = [np.int64(axis.extent) for axis in axes]
    for number, x in enumerate((*inputs, *outs)):
        arguments += access.arguments_of(x, number, axes)
    rows = math.prod(axis.extent for axis in axes[:-1])
    blocks = -(-rows * max(divmod(axes[-1].extent, variant.width)) // THREADS)
    explain = functools.partial(_explain, variant)
    outs[0].device.launch(_kernel_of(variant), min(blocks, access.MOST_BLOCKS), THREADS, arguments, explain=explain)


def run_map(formula: Formula, inputs: Sequence[Operand], outs: Sequence[GpuArray]) -> None:
    evaluate(computation_of(formula), inputs, outs)


def assign(out: GpuArray, source: Operand) -> None:
    """``out[...] = source``, which broadcasts and casts."""
    evaluate(unchanged(out.dtype), [source], [out])
