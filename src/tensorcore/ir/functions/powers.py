"""Powers."""

from __future__ import annotations

import math

from tensorcore.ir.functions import logarithms
from tensorcore.ir.functions.exponentials import EXP_LIMIT, NORMAL_LIMIT, normal_exp, scaled_exp
from tensorcore.ir.functions.floats import format_of, is_outside, is_single, with_sign_of
from tensorcore.ir.functions.pairs import Pair, ordered_sum, two_product
from tensorcore.ir.node import UOp, constant, number_in, rarely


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


def _times_log(y: UOp, k: UOp, m: UOp) -> Pair:
    high, low = logarithms.long_log(k, m)
    if not is_single(m):  # There `low` holds whole terms of the series.
        high, low = ordered_sum(high, low)
    product, error = two_product(y, high)
    return Pair(product, y.fma(low, error))


def extreme_power(x: UOp, y: UOp) -> UOp:
    """Where `x` or the result may be subnormal, or the result overflow."""
    high, low = _times_log(y, *logarithms.reduce_any(x))
    return scaled_exp(high, correction=(abs(high) < EXP_LIMIT[x.dtype.bits]).where(low, 0))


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


def unusual_power(x: UOp, y: UOp, logarithm: UOp, ordinary: UOp) -> UOp:
    """The special cases of C's pow. `ordinary` is ``|x| ** y``, if `x` is normal and that `logarithm` moderate."""
    is_extreme = (abs(x) < format_of(x).least_normal) | (abs(logarithm) > NORMAL_LIMIT[x.dtype.bits])
    ordinary = rarely(is_extreme & x.ne(0), ordinary, extreme_power, abs(x), y)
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
    logarithm = _times_log(y, *logarithms.reduce(abs(x)))
    ordinary = normal_exp(*logarithm)
    # The whole numbers from -2 to 4, and a half, have short cuts.
    has_short_cut = (y.floor().eq(y) & (abs(y - 1) <= 3)) | y.eq(0.5)
    is_extreme = is_outside(x, format_of(x).least_normal, math.inf)
    is_extreme |= ~(abs(logarithm.high) <= NORMAL_LIMIT[x.dtype.bits])
    return rarely(is_extreme | has_short_cut, ordinary, unusual_power, x, y, logarithm.high, ordinary)
