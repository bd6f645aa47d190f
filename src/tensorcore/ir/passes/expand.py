"""Removes UNROLL and CONTRACT by making every node that varies along unrolled axes into a wider vector.

The new vector holds the node's value at each iteration of its axes, with the lowest-numbered axis slowest.
"""

from __future__ import annotations

import itertools
import math

from tensorcore.ir.build import fold, ptrcat
from tensorcore.ir.dtypes import int64, void
from tensorcore.ir.graph import bind, pieces_of, rewrite, unrolled_axes, walk, with_sources
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Axes, Axis, Op
from tensorcore.ir.passes.lanes import join, pick

Position = dict[Axis, int]


def _positions(axes: Axes) -> list[Position]:
    return [dict(zip(axes, at, strict=True)) for at in itertools.product(*(range(size) for _, size in axes))]


def _iteration(axes: Axes, position: Position) -> int:
    number = 0
    for axis in axes:
        number = number * axis[1] + position[axis]
    return number


def _widen_accumulator(node: UOp) -> UOp | None:
    """Give an accumulator every axis along which its reduction varies, since each iteration needs its own."""
    if node.op is not Op.REDUCE:
        return None
    accumulator, following = node.src
    missing = tuple(axis for axis in unrolled_axes(node) if axis not in accumulator.free)
    if not missing:
        return None
    loop, initial = accumulator.src
    copies = join([initial] * math.prod(size for _, size in missing))
    initial = UOp(Op.UNROLL, initial.dtype, (copies,), missing)
    return fold(loop, initial, lambda running: bind(following, accumulator, running))


class _Expansion:
    def __init__(self) -> None:
        self.wide: dict[UOp, UOp] = {}
        self.axes: dict[UOp, Axes] = {}

    def lanes(self, node: UOp, position: Position) -> range:
        """Where the wide form of `node` keeps its value at `position`."""
        start = _iteration(self.axes[node], position) * node.dtype.width
        return range(start, start + node.dtype.width)

    def at(self, node: UOp, positions: list[Position]) -> UOp:
        return pick(self.wide[node], [lane for position in positions for lane in self.lanes(node, position)])

    def over(self, node: UOp, axes: Axes) -> UOp:
        return self.wide[node] if self.axes[node] == axes else self.at(node, _positions(axes))

    def index_at(self, index: UOp, position: Position) -> UOp:
        """An index as scalar arithmetic rather than a lane of a vector, so that neighbours can be recognised."""

        def is_linear(node: UOp) -> bool:
            return node.op in (Op.ADD, Op.SUB, Op.MUL, Op.NEG) and bool(self.axes[node])

        scalars: dict[UOp, UOp] = {}
        for node in walk([index], is_linear):
            if is_linear(node):
                scalars[node] = UOp(node.op, int64, tuple(scalars[source] for source in node.src))
            else:
                scalars[node] = self.at(node, [position])
        return scalars[index]

    def pointer_over(self, pointer: UOp, axes: Axes) -> UOp:
        return ptrcat(
            with_sources(piece, (piece.src[0], *(self.index_at(index, position) for index in piece.src[1:])))
            for position in _positions(axes)
            for piece in pieces_of(pointer)
        )

    def expand(self, node: UOp, axes: Axes) -> UOp:
        positions = _positions(axes)
        match node.op:
            case Op.CONTRACT if node.dtype == void:
                return self.wide[node.src[0]]
            case Op.CONTRACT:
                return self.at(node.src[0], [outer | inner for outer in positions for inner in _positions(node.arg)])
            case Op.UNROLL:
                width, source = node.dtype.width, node.src[0]
                starts = [self.lanes(source, at)[_iteration(node.arg, at) * width] for at in positions]
                return pick(self.wide[source], [start + lane for start in starts for lane in range(width)])
            case Op.GEP:
                source = node.src[0]
                return pick(self.wide[source], [self.lanes(source, at)[lane] for at in positions for lane in node.arg])
            case Op.VECTORIZE | Op.CAT:
                parts = list(dict.fromkeys(node.src))
                widths = (self.wide[part].dtype.width for part in parts)
                start = dict(zip(parts, itertools.accumulate(widths, initial=0), strict=False))
                lanes = [start[part] + lane for at in positions for part in node.src for lane in self.lanes(part, at)]
                return pick(join([self.wide[part] for part in parts]), lanes)
            case Op.WMMA:
                return join([with_sources(node, tuple(self.at(tile, [at]) for tile in node.src)) for at in positions])
            case Op.GROUP | Op.END:
                return with_sources(node, tuple(self.wide[source] for source in node.src))
            case Op.INDEX | Op.PTRCAT:
                # A load or store may vary along more axes than its pointer, and so expands the pointer itself.
                return node
            case Op.LOAD | Op.STORE:
                sources = (self.pointer_over(node.src[0], axes), *(self.over(part, axes) for part in node.src[1:]))
            case Op.ACCUMULATOR:
                sources = tuple(self.wide[source] for source in node.src)
            case _:
                sources = tuple([self.over(source, axes) for source in node.src])
        dtype = void if node.dtype == void else node.dtype.vec(node.dtype.width * len(positions))
        return UOp(node.op, dtype, sources, node.arg if node.op in (Op.FUNCTION, Op.RARE) else None)


def expand_unrolled(kernel: UOp) -> UOp:
    nodes = walk([kernel])
    if any(node.op is Op.REDUCE for node in nodes):
        # Widening an outer accumulator can widen the reductions inside it.
        while (widened := rewrite(kernel, _widen_accumulator)) is not kernel:
            kernel = widened
        nodes = walk([kernel])
    expansion = _Expansion()
    for node in nodes:
        axes = expansion.axes[node] = unrolled_axes(node)
        if axes or node.op in (Op.CONTRACT, Op.UNROLL):
            expansion.wide[node] = expansion.expand(node, axes)
        else:
            expansion.wide[node] = with_sources(node, tuple([expansion.wide[source] for source in node.src]))
    return expansion.wide[kernel]
