"""Puts a graph in execution order, with each value in the outermost loop that can compute it."""

from __future__ import annotations

from typing import NamedTuple

from tensorcore.ir.dtypes import void
from tensorcore.ir.graph import closed_by, leaves_of, walk
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Axis, Op


class Block(NamedTuple):
    """The body of a kernel, function or loop.

    All `values` come before all `effects`, so an iteration loads before it stores. Each REDUCE, END or CONTRACT
    among them has its own block in `bodies`.
    """

    values: list[UOp]
    effects: list[UOp]
    bodies: dict[UOp, Block]


def effects_in(root: UOp) -> list[UOp]:
    """The stores and loops of `root` in order, with its groups opened."""
    return leaves_of(root, Op.GROUP) if root.dtype == void else []


def schedule(root: UOp) -> Block:
    """The block that computes the value, or has the effect, `root`."""
    return _block(root, None, frozenset())


def _block(root: UOp, outside: frozenset[UOp | Axis] | None, inside: frozenset[UOp | Axis]) -> Block:
    def is_new(node: UOp) -> bool:
        return outside is None or node.dtype == void or not node.free <= outside

    values = [
        node
        for node in walk([root], is_new)
        if node.free <= inside and is_new(node) and node.dtype != void and node.op not in (Op.RANGE, Op.ACCUMULATOR)
    ]
    block = Block(values, effects_in(root), {})
    for node in (*block.values, *block.effects):
        if node.op in (Op.REDUCE, Op.END, Op.CONTRACT):
            variables = closed_by(node)
            # A loop may reuse a range that is already open, which hides the outer one and all that depends on it.
            kept = {other for other in inside - variables if isinstance(other, tuple) or not other.free & variables}
            block.bodies[node] = _block(node.src[-1], frozenset(kept), variables | kept)
    return block
