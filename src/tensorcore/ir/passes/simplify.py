"""Folds constants and drops operations that do nothing. No floating-point identity is used: few hold for -0 and NaN."""

from __future__ import annotations

from collections.abc import Callable

from tensorcore.ir import numerics
from tensorcore.ir.build import group
from tensorcore.ir.graph import buffers_of, rewrite
from tensorcore.ir.node import UOp, number_in
from tensorcore.ir.ops import ELEMENTWISE, Op
from tensorcore.ir.passes.lanes import join, pick

# The right operand that leaves an integer unchanged.
_NEUTRAL = {Op.ADD: 0, Op.SUB: 0, Op.OR: 0, Op.XOR: 0, Op.SHL: 0, Op.SHR: 0, Op.MUL: 1, Op.FLOORDIV: 1, Op.POW: 1}
_COMMUTATIVE = {Op.ADD, Op.OR, Op.XOR, Op.MUL}


def _fold_constants(node: UOp) -> UOp:
    operands = [numerics.from_bits(source.arg, source.dtype) for source in node.src]
    result = numerics.apply(node.op, node.src[0].dtype, node.dtype, operands)
    return UOp(Op.CONST, node.dtype, (), numerics.to_bits(result))


def _integer_identity(node: UOp) -> UOp | None:
    if node.dtype.kind == "f":
        return None
    for value, other in (node.src, node.src[::-1]) if node.op in _COMMUTATIVE else (node.src,):
        number = number_in(other)
        if number == _NEUTRAL[node.op]:
            return value
        if number == 0 and node.op is Op.MUL:
            return other
    return None


def _known_condition(node: UOp) -> UOp | None:
    holds = number_in(node.src[0])
    return None if holds is None else node.src[1 if holds else 2]


def _known_load_gate(node: UOp) -> UOp | None:
    holds = number_in(node.src[1]) if len(node.src) > 1 else None
    return None if holds is None else node.src[0].load() if holds else node.src[2]


def _known_store_gate(node: UOp) -> UOp | None:
    holds = number_in(node.src[2]) if len(node.src) > 2 else None
    return None if holds is None else node.src[0].store(node.src[1]) if holds else group([])


def _contract_of_unroll(node: UOp) -> UOp | None:
    source = node.src[0]
    if source.op is Op.UNROLL and source.arg == node.arg and source.src[0].free.isdisjoint(node.arg):
        return source.src[0]
    return None


_RULES: dict[Op, Callable[[UOp], UOp | None]] = {
    **dict.fromkeys(_NEUTRAL, _integer_identity),
    Op.WHERE: _known_condition,
    Op.LOAD: _known_load_gate,
    Op.STORE: _known_store_gate,
    Op.CONTRACT: _contract_of_unroll,
    Op.GEP: lambda node: pick(node.src[0], node.arg),
    Op.CAT: lambda node: join(node.src),
    Op.GROUP: lambda node: node.src[0] if len(node.src) == 1 else None,
    Op.MSELECT: lambda node: buffers_of(node)[0],
}


def _simplify_node(node: UOp) -> UOp | None:
    if node.op in ELEMENTWISE and node.op is not Op.FUNCTION and all(source.op is Op.CONST for source in node.src):
        return _fold_constants(node)
    return _RULES[node.op](node) if node.op in _RULES else None


def simplify(kernel: UOp) -> UOp:
    return rewrite(kernel, _simplify_node)
