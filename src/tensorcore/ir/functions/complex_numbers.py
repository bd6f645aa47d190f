"""Complex arithmetic in the IR, which has only real types."""

from __future__ import annotations

import math
from typing import NamedTuple

from tensorcore.ir.dtypes import signed_like
from tensorcore.ir.node import UOp


class Complex(NamedTuple):
    re: UOp
    im: UOp


def choose(condition: UOp, a: Complex, b: Complex) -> Complex:
    return Complex(condition.where(a.re, b.re), condition.where(a.im, b.im))


def multiply(a: Complex, b: Complex) -> Complex:
    return Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)


def square(a: Complex) -> Complex:
    return multiply(a, a)


def squared_size(a: Complex) -> UOp:
    return a.re * a.re + a.im * a.im


def divide(a: Complex, b: Complex) -> Complex:
    """Smith's method."""
    flat = abs(b.re) >= abs(b.im)
    large, small = flat.where(b.re, b.im), flat.where(b.im, b.re)
    ratio = small / large
    scale = 1 / (large + small * ratio)
    top = choose(
        flat, Complex(a.re + a.im * ratio, a.im + -a.re * ratio), Complex(a.re * ratio + a.im, a.im * ratio + -a.re)
    )
    by_zero = (abs(b.re) + abs(b.im)).eq(0)
    top, scale = choose(by_zero, a, top), by_zero.where(math.inf, scale)
    return Complex(top.re * scale, top.im * scale)


def divide_parts(a: Complex, b: Complex) -> Complex:
    """By a real number. `divide` would round its reciprocal first."""
    return Complex(a.re / b.re, a.im / b.re)


def absolute(a: Complex) -> UOp:
    re, im = abs(a.re), abs(a.im)
    large, small = re.maximum(im), re.minimum(im)
    ratio = small / large.eq(0).where(1, large)  # Scaling keeps the squares from overflowing.
    ordinary = large * ratio.fma(ratio, 1).sqrt()
    return (re.eq(math.inf) | im.eq(math.inf)).where(math.inf, ordinary)


def equal(a: Complex, b: Complex) -> UOp:
    return a.re.eq(b.re) & a.im.eq(b.im)


def less(a: Complex, b: Complex) -> UOp:
    """Real parts first. As in NumPy, a NaN anywhere makes it false."""
    return ((a.re < b.re) & a.im.eq(a.im) & b.im.eq(b.im)) | (a.re.eq(b.re) & (a.im < b.im))


def not_equal(a: Complex, b: Complex) -> UOp:
    return ~equal(a, b)


def less_equal(a: Complex, b: Complex) -> UOp:
    return less(a, b) | equal(a, b)


def greater(a: Complex, b: Complex) -> UOp:
    return less(b, a)


def greater_equal(a: Complex, b: Complex) -> UOp:
    return less_equal(b, a)


def _extreme(a: Complex, b: Complex, a_wins: UOp) -> Complex:
    nan = a.re.ne(a.re) | a.im.ne(a.im) | b.re.ne(b.re) | b.im.ne(b.im)
    return Complex(*(nan.where(math.nan, part) for part in choose(a_wins, a, b)))


def _precedes(a: Complex, b: Complex) -> UOp:
    """Among equal numbers, the signs of their zeros decide."""
    p, q = (Complex(*(part.bitcast(signed_like(part.dtype)) for part in z)) for z in (a, b))
    return less(a, b) | (equal(a, b) & less(p, q))


def minimum(a: Complex, b: Complex) -> Complex:
    return _extreme(a, b, _precedes(a, b))


def maximum(a: Complex, b: Complex) -> Complex:
    return _extreme(a, b, _precedes(b, a))


def clip(x: Complex, low: Complex, high: Complex) -> Complex:
    return minimum(maximum(x, low), high)
