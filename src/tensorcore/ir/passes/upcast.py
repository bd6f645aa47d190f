"""Turns each upcast range into a loop over whole vectors, written with UNROLL and CONTRACT, and a scalar remainder."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from tensorcore.ir.build import const, fold, group
from tensorcore.ir.dtypes import int64, is_value
from tensorcore.ir.graph import bind, rewrite, substitute, walk
from tensorcore.ir.node import UOp, number_in
from tensorcore.ir.ops import Axis, Loop, Op


class _Split:
    """A range as `vectors`, each iteration of which covers the lanes of `axis`, followed by `remainder`."""

    def __init__(self, loop: UOp, axis: Axis) -> None:
        width = axis[1]
        extent = loop.src[0].maximum(0)
        count = extent // width
        if (known := number_in(loop.src[0])) is None:
            whole, rest = count, extent % width
        else:
            whole, rest = (const(part, int64) for part in divmod(max(known, 0), width))
        self.axis = axis
        self.vectors = UOp(Op.RANGE, int64, (whole,), loop.arg._replace(upcast=1))
        self.remainder = UOp(Op.RANGE, int64, (rest,), Loop(loop.arg.axis))
        self.first_lane = self.vectors * width
        self.every_lane = self.first_lane + UOp(Op.UNROLL, int64, (const(range(width), int64),), (axis,))
        self.left_over = whole * width + self.remainder

    def contract(self, node: UOp, loop: UOp) -> UOp:
        dtype = node.dtype.vec(self.axis[1]) if is_value(node.dtype) else node.dtype
        return UOp(Op.CONTRACT, dtype, (bind(node, loop, self.every_lane),), (self.axis,))


def _may_run(loop: UOp) -> bool:
    return bool(number_in(loop.src[0]) != 0)


def _upcast_effect(node: UOp, split: _Split) -> UOp:
    loop, body = node.src
    parts = [split.contract(body, loop).end(split.vectors)] if _may_run(split.vectors) else []
    if _may_run(split.remainder):
        parts.append(bind(body, loop, split.left_over).end(split.remainder))
    return group(parts)


def _upcast_reduction(node: UOp, split: _Split) -> UOp:
    """The terms are computed in lanes but still combined one by one, because the order defines the bits."""
    accumulator, following = node.src
    loop, result = accumulator.src
    known = node.free | {loop}

    def varies(part: UOp) -> bool:
        return loop in part.free

    def is_term(part: UOp) -> bool:
        return varies(part) and part.free <= known and is_value(part.dtype) and part.dtype.width == 1

    def whole_vector(running: UOp) -> UOp:
        parts = walk([following], lambda part: accumulator in part.free)
        terms = {part: split.contract(part, loop) for part in parts if is_term(part)}
        for lane in range(split.axis[1]):
            values = {term: vector.gep(lane) for term, vector in terms.items()}
            running = substitute(following, {**values, loop: split.first_lane + lane, accumulator: running}, varies)
        return running

    def left_over(running: UOp) -> UOp:
        return substitute(following, {loop: split.left_over, accumulator: running}, varies)

    if _may_run(split.vectors):
        result = fold(split.vectors, result, whole_vector)
    return fold(split.remainder, result, left_over) if _may_run(split.remainder) else result


_UPCASTS: dict[Op, Callable[[UOp, _Split], UOp]] = {Op.END: _upcast_effect, Op.REDUCE: _upcast_reduction}


def upcast_loops(kernel: UOp) -> UOp:
    # Authors' axes are not negative. Inner loops come first and so sort last, which makes them the fastest lanes.
    numbers = itertools.count(-1, -1)

    def upcast(node: UOp) -> UOp | None:
        if node.op not in _UPCASTS:
            return None
        loop = node.src[0] if node.op is Op.END else node.src[0].src[0]
        if loop.arg.upcast == 1:
            return None
        return _UPCASTS[node.op](node, _Split(loop, (next(numbers), loop.arg.upcast)))

    return rewrite(kernel, upcast)
