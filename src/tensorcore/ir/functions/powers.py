"""Powers."""

from __future__ import annotations

import math

from tensorcore.ir.dtypes import float32, float64
from tensorcore.ir.functions import coefficients, logarithms
from tensorcore.ir.functions.exponentials import EXP_LIMIT, scaled_exp
from tensorcore.ir.functions.floats import (
    at_least,
    at_most,
    bits_of,
    format_of,
    is_outside,
    is_single,
    polynomial,
    power_of_two,
    with_sign_of,
)
from tensorcore.ir.functions.pairs import two_product
from tensorcore.ir.node import UOp, constant, number_in, rarely

# 2 to this power is far beyond float32, and well within float64.
_SINGLE_LIMIT = 200


def square(x: UOp) -> UOp:
    return x * x


def cube(x: UOp) -> UOp:
    return square(x) * x


def fourth_power(x: UOp) -> UOp:
    return square(square(x))


def reciprocal(x: UOp) -> UOp:
    if x.dtype.kind == "f":
        return 1 / x
    return abs(x).eq(1).where(x, 0)


def inverse_square(x: UOp) -> UOp:
    return square(reciprocal(x))


def _single_power(x: UOp, y: UOp) -> UOp:
    """In float64, where short polynomials are enough and no float32 is subnormal."""
    k, m = logarithms.reduce(x.cast(float64))
    s = (m - 1) / (m + 1)
    product = y.cast(float64) * s.fma(polynomial(s * s, coefficients.SHORT_LOG2), k)
    product = at_least(at_most(product, _SINGLE_LIMIT), -_SINGLE_LIMIT)
    form = format_of(product)
    shifted = product + (form.shifter + form.bias)
    r = product - (shifted - (form.shifter + form.bias))
    scale = power_of_two(bits_of(shifted), r)
    return (r * scale).fma(polynomial(r, coefficients.SHORT_EXP2), scale).cast(float32)


def _double_power(x: UOp, y: UOp) -> UOp:
    high, low = logarithms.long_log(x)
    product, error = two_product(y, high)
    return scaled_exp(product, correction=(abs(product) < EXP_LIMIT[64]).where(y.fma(low, error), 0))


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


def unusual_power(x: UOp, y: UOp, ordinary: UOp) -> UOp:
    """The special cases of C's pow. `ordinary` is ``|x| ** y``, if both are finite and `x` is not zero."""
    limit = (abs(x) > 1).ne(y < 0).where(math.inf, constant(0, x.dtype))
    result = (x.eq(0) | abs(x).eq(math.inf) | abs(y).eq(math.inf)).where(limit, ordinary)
    result = (x.ne(x) | y.ne(y)).where(math.nan, result)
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


def power(x: UOp, y: UOp) -> UOp:
    """``x ** y``, which wraps for integers."""
    if x.dtype.kind != "f":
        return x**y
    ordinary = (_single_power if is_single(x) else _double_power)(abs(x), y)
    # The whole numbers from -2 to 4, and a half, have short cuts.
    has_short_cut = (y.floor().eq(y) & (abs(y - 1) <= 3)) | y.eq(0.5)
    # This is `x` where `y` is finite, and NaN elsewhere.
    is_extreme = is_outside(y.fma(0, x), format_of(x).least_normal, math.inf)
    return rarely(is_extreme | has_short_cut, ordinary, unusual_power, x, y, ordinary)
