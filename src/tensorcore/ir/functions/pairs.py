"""Results together with their rounding errors: a value, and a far smaller one to add to it."""

from __future__ import annotations

from typing import NamedTuple

from tensorcore.ir.node import Operand, UOp


class Pair(NamedTuple):
    high: UOp
    low: UOp

    @property
    def rounded(self) -> UOp:
        return self.high + self.low


def two_sum(a: UOp, b: UOp) -> Pair:
    total = a + b
    from_b = total - a
    return Pair(total, (a - (total - from_b)) + (b - from_b))


def ordered_sum(a: Operand, b: UOp) -> Pair:
    """As `two_sum` in half the steps, where `a` is the larger or else has no bits below the last place of `b`."""
    total = a + b
    return Pair(total, (a - total) + b)


def two_product(a: UOp, b: Operand) -> Pair:
    product = a * b
    return Pair(product, a.fma(b, -product))


def add_product(base: Operand, a: UOp, b: Operand) -> Pair:
    """``base + a * b``, where `base` is 0 or the larger term."""
    total = a.fma(b, base)
    return Pair(total, a.fma(b, base - total))


def add(a: Pair, b: Pair) -> Pair:
    total, error = two_sum(a.high, b.high)
    return two_sum(total, error + (a.low + b.low))


def multiply(a: Pair, b: Pair) -> Pair:
    product, error = two_product(a.high, b.high)
    return ordered_sum(product, a.high.fma(b.low, a.low.fma(b.high, error)))
