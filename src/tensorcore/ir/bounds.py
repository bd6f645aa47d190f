"""Decides, before a launch, whether every load and store stays inside its buffer."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import NamedTuple

from tensorcore.ir.arguments import Bindings
from tensorcore.ir.dtypes import limits
from tensorcore.ir.graph import pieces_of, walk
from tensorcore.ir.node import UOp, number_in
from tensorcore.ir.numerics import decode
from tensorcore.ir.ops import Op


class _Interval(NamedTuple):
    """Bounds on an integer in all its lanes.

    It is `tight` if the integer is sure to reach both, and `unreached` if every lane needs the index of an empty
    loop. One such lane is not enough: the passes may split the others off and compute them before the loop.
    """

    low: int
    high: int
    tight: bool = False
    unreached: bool = False


def _exactly(number: int) -> _Interval:
    return _Interval(number, number, tight=True)


# Operations that take their extremes where their operands do (for FLOORDIV, given a positive divisor).
_MONOTONE: dict[Op, Callable[[int, int], int]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.FLOORDIV: operator.floordiv,
    Op.MIN: min,
    Op.MAX: max,
}
_REARRANGING = {Op.VECTORIZE, Op.CAT, Op.GEP, Op.UNROLL, Op.CONTRACT, Op.WHERE}
_UNDERSTOOD = {*_MONOTONE, *_REARRANGING, Op.RANGE, Op.MOD, Op.AND, Op.NEG, Op.CAST}


def _is_understood(node: UOp) -> bool:
    return node.op in _UNDERSTOOD and node.dtype.kind in "iu" and node.src[-1].dtype.kind != "f"


def _interval(node: UOp, operands: list[_Interval]) -> _Interval | None:
    a, b = operands[0], operands[-1]
    if node.op in _REARRANGING:
        parts = operands[1:] if node.op is Op.WHERE else operands
        return _Interval(min(part.low for part in parts), max(part.high for part in parts))
    if a.unreached or b.unreached:
        return _Interval(0, 0, unreached=True)
    match node.op:
        case Op.RANGE:
            return _Interval(0, max(a.high - 1, 0), a.low == a.high, a.high <= 0)
        case Op.CAST:
            return a
        case Op.NEG:
            return _Interval(-a.high, -a.low, a.tight)
        case Op.MOD:
            return _Interval(0, b.high - 1) if b.low > 0 else None
        case Op.AND:
            highs = [part.high for part in operands if part.low >= 0]
            return _Interval(0, min(highs)) if highs else None
        case Op.FLOORDIV if b.low <= 0:
            return None
    corners = [_MONOTONE[node.op](x, y) for x in a[:2] for y in b[:2]]
    return _Interval(min(corners), max(corners), a.tight and b.tight and not node.src[0].free & node.src[1].free)


class BoundsCheck:
    """Interval arithmetic over the indices of one device's kernel."""

    def __init__(self, kernel: UOp) -> None:
        nodes = walk([kernel])
        self.loops = [node for node in nodes if node.op is Op.RANGE]
        self.accesses = [
            (piece, len(node.src) == 3)
            for node in nodes
            if node.op in (Op.LOAD, Op.STORE)
            for piece in pieces_of(node.src[0])
        ]
        indices = [index for piece, _ in self.accesses for index in piece.src[1:]]
        integers = walk([*self.loops, *indices], _is_understood)
        self.constants = {node: _exactly(number_in(node)) for node in integers if node.op is Op.CONST}
        self.variables = [node for node in integers if node.op is not Op.CONST]

    def _intervals(self, bindings: Bindings) -> dict[UOp, _Interval]:
        intervals = dict(self.constants)
        for node in self.variables:
            found = None
            if node.op is Op.SIZE:
                found = _exactly(bindings.arrays[node.src[0]].shape[node.arg])
            elif node.op is Op.SCALAR:
                found = _exactly(decode(bindings.bits[node], node.dtype))
            elif _is_understood(node):
                found = _interval(node, [intervals[source] for source in node.src])
            # What might wrap round could be anything.
            low, high = limits(node.dtype)
            intervals[node] = found if found and low <= found.low and found.high <= high else _Interval(low, high)
        return intervals

    def is_safe(self, bindings: Bindings) -> bool:
        """True if no access can leave its buffer, and False if one might. Raises IndexError if one must."""
        intervals = self._intervals(bindings)
        every_loop_runs = all(intervals[loop.src[0]].low > 0 for loop in self.loops)
        safe = True
        for piece, gated in self.accesses:
            buffer, *indices = piece.src
            if any(intervals[index].unreached for index in indices):
                continue
            for axis, (index, size) in enumerate(zip(indices, bindings.arrays[buffer].shape, strict=True)):
                low, high, tight, _ = intervals[index]
                high += piece.dtype.width - 1 if axis == len(indices) - 1 else 0
                if low < 0 or high >= size:
                    if tight and every_loop_runs and not gated:
                        raise bindings.out_of_bounds(buffer, f"index {low if low < 0 else high} along axis {axis}")
                    safe = False
        return safe
