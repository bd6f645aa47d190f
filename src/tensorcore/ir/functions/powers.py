"""Powers."""

from __future__ import annotations

import math

from tensorcore.ir.dtypes import float32, float64
from tensorcore.ir.functions.elementary import FORMATS, exp, log, long_logarithm, two_product, with_sign_of
from tensorcore.ir.node import UOp, constant, number_in


def square(x: UOp) -> UOp:
    return x * x


def cube(x: UOp) -> UOp:
    return square(x) * x


def fourth_power(x: UOp) -> UOp:
    return square(square(x))


def reciprocal(x: UOp) -> UOp:
    return 1 / x


def inverse_square(x: UOp) -> UOp:
    return square(reciprocal(x))


def _power_of_magnitude(x: UOp, y: UOp) -> UOp:
    if x.dtype.bits == 32:
        return exp(y.cast(float64) * log(x.cast(float64))).cast(float32)
    high, low = long_logarithm(x)
    product, error = two_product(y, high)
    return exp(product, (abs(product) < FORMATS[64].exp_limit).where(y.fma(low, error), 0))


def integer_power(base: UOp, exponent: UOp) -> UOp:
    known = number_in(exponent)
    one = constant(1, base.dtype)
    result, square = one, base
    for bit in range(base.dtype.bits - (base.dtype.kind == "i")):
        if known is None:
            result = result * ((exponent & 1 << bit).ne(0)).where(square, one)
        elif known >> bit & 1:
            result = square if result is one else result * square
        square = square * square
    if base.dtype.kind == "u" or (known is not None and known >= 0):
        return result
    return ((exponent < 0) & abs(base).ne(1)).where(0, result)


def power(x: UOp, y: UOp) -> UOp:
    """``x ** y``: wrapping for integers, and with the special cases of C's pow for floats."""
    if x.dtype.kind != "f":
        return x**y
    result = _power_of_magnitude(abs(x), y)
    whole = y.floor().eq(y)
    odd = whole & (y * 0.5).floor().ne(y * 0.5)
    result = odd.where(with_sign_of(result, x), result)
    result = ((x < 0) & (x > -math.inf) & ~whole).where(math.nan, result)
    # A Python number for an exponent takes a short cut to these, and an exponent that is not known must agree with it.
    for exponent, short_cut in ((1, x), (2, square(x)), (3, cube(x)), (4, fourth_power(x))):
        result = y.eq(exponent).where(short_cut, result)
    result = y.eq(-1).where(reciprocal(x), y.eq(-2).where(inverse_square(x), result))
    result = (y.eq(0.5) & (x > 0)).where(x.sqrt(), result)
    return (y.eq(0) | x.eq(1) | (x.eq(-1) & abs(y).eq(math.inf))).where(1, result)
