"""The operations that are one node of the IR."""

import operator

from tensorcore.ir.node import UOp

add, subtract, multiply, divide = operator.add, operator.sub, operator.mul, operator.truediv
negative, absolute, sqrt = operator.neg, operator.abs, UOp.sqrt
maximum, minimum, where = UOp.maximum, UOp.minimum, UOp.where
bitwise_and, bitwise_or, bitwise_xor, invert = operator.and_, operator.or_, operator.xor, operator.invert
left_shift, right_shift = operator.lshift, operator.rshift


def positive(x: UOp) -> UOp:
    return x
