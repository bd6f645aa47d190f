"""Powers."""

from __future__ import annotations

import math
from fractions import Fraction

from tensorcore.ir.dtypes import float32, float64
from tensorcore.ir.functions import logarithms
from tensorcore.ir.functions.exponentials import EXP_LIMIT, NORMAL_LIMIT, extreme_exp, normal_exp, scaled
from tensorcore.ir.functions.floats import (
    at_least,
    at_most,
    bits_of,
    format_of,
    is_outside,
    is_single,
    sign_bit,
    split,
    with_sign_of,
)
from tensorcore.ir.functions.pairs import Pair, multiply, two_product
from tensorcore.ir.node import UOp, constant, number_in, rarely
from tensorcore.spec.elementwise import MOST_WHOLE_EXPONENT

# Within this factor of 1, a power and its rounding error are normal.
_MODERATE = {32: 2.0**96, 64: 2.0**960}
# The whole powers of this base are the values of their literals.
LITERAL_BASE = 10
# Beyond this exponent, a power of ten is 0 or infinite in float64.
_MOST_TENS = 325


def square(x: UOp) -> UOp:
    return x * x


def reciprocal(x: UOp) -> UOp:
    if x.dtype.kind == "f":
        return 1 / x
    return abs(x).eq(1).where(x, 0)


def _times(a: Pair, x: UOp) -> Pair:
    product, error = two_product(a.high, x)
    return Pair(product, a.low.fma(x, error))


def _squared(a: Pair) -> Pair:
    product, error = two_product(a.high, a.high)
    return Pair(product, a.low.fma(a.high + a.high, error))


def _inverted(a: Pair) -> Pair:
    inverse = 1 / a.high
    return Pair(inverse, inverse * (-inverse).fma(a.low, (-inverse).fma(a.high, 1)))


def _count(n: UOp) -> UOp:
    """Its low bits are the size of a whole `n`."""
    return bits_of(abs(n) + format_of(n).shifter)


def _known_product(x: UOp, count: int) -> Pair:
    if count == 2:
        return two_product(x, x)
    return _times(_known_product(x, count - 1), x) if count % 2 else _squared(_known_product(x, count // 2))


def _product(x: UOp, n: UOp) -> Pair:
    """``x ** |n|``. An `n` that is not known adds only steps that are exact, so the bits are the same."""
    if (known := number_in(n)) is not None and abs(known) > 1:
        return _known_product(x, int(abs(known)))
    bits = reversed(range(MOST_WHOLE_EXPONENT.bit_length()))
    first, second, *others = [(_count(n) & 1 << bit).ne(0).where(x, 1) for bit in bits]
    product = _times(two_product(first, first), second)
    for factor in others:
        product = _times(_squared(product), factor)
    return product


def _inverted_if_negative(product: Pair, n: UOp) -> Pair:
    if (known := number_in(n)) is not None:
        return _inverted(product) if known < 0 else product
    # A division by zero would raise its flag even where the quotient is not wanted.
    inverse = _inverted(Pair((n < 0).where(product.high, 1), product.low))
    return Pair(*map((n < 0).where, inverse, product))


def _exponent_field(k: UOp) -> UOp:
    """A whole float of any size, as `scaled` takes it."""
    form = format_of(k)
    limit = form.bias + form.fraction_bits + 10  # What it scales may be up to 2**8.
    return bits_of(at_least(at_most(k, limit), -limit) + (form.shifter + 2 * form.bias))


def extreme_whole_power(x: UOp, n: UOp) -> UOp:
    """As `whole_power`, for any `x` that is not negative."""
    k, m = logarithms.reduce_any(x)
    power = _inverted_if_negative(_product(m, n), n)
    return ((x > 0) & (x < math.inf)).where(scaled(power, _exponent_field(k * n)), (n < 0).where(1 / x, x))


def whole_power(x: UOp, n: UOp) -> UOp:
    """For an `n` of a size from 1 to `MOST_WHOLE_EXPONENT`. It rounds once, where plain products would at each step."""
    size, limit, known = abs(x), _MODERATE[x.dtype.bits], number_in(n)
    product = _product(size, n)
    is_extreme = is_outside(product.high, 1 / limit, limit)
    if known is None:
        is_extreme &= x.ne(0) | (n < 0)
    elif known > 0:  # Zeros are common, and need no help.
        is_extreme &= x.ne(0)
    result = rarely(is_extreme, _inverted_if_negative(product, n).rounded, extreme_whole_power, size, n)
    if known is None:
        return (bits_of(result) | sign_bit(x) & _count(n) << x.dtype.bits - 1).bitcast(result.dtype)
    return with_sign_of(result, x) if known % 2 else result


def cube(x: UOp) -> UOp:
    return whole_power(x, constant(3, x.dtype)) if x.dtype.kind == "f" else square(x) * x


def fourth_power(x: UOp) -> UOp:
    return whole_power(x, constant(4, x.dtype)) if x.dtype.kind == "f" else square(square(x))


def inverse_square(x: UOp) -> UOp:
    return whole_power(x, constant(-2, x.dtype))


def power_of_ten(n: UOp) -> UOp:
    """For a whole `n`, the value of its literal. That takes 100 good bits, and 1e23 lies exactly between two floats."""
    if is_single(n):
        return power_of_ten(n.cast(float64)).cast(float32)
    n = at_least(at_most(n, _MOST_TENS), -_MOST_TENS)
    count, zero = _count(n), constant(0, n.dtype)
    # It is 1.25 ** n * 8 ** n, and the first of those is never near the ends of the range.
    product = Pair(zero + 1, zero)
    for bit in range(_MOST_TENS.bit_length()):
        up, down = (split(Fraction(5, 4) ** (sign << bit), n.dtype) for sign in (1, -1))
        factor = Pair(*((n < 0).where(below, constant(above, n.dtype)) for below, above in zip(down, up, strict=True)))
        product = Pair(*map((count & 1 << bit).ne(0).where, multiply(product, factor), product))
    return scaled(product, _exponent_field(n * 3))


def _times_log(y: UOp, k: UOp, m: UOp) -> Pair:
    high, low = logarithms.long_log(k, m)
    product, error = two_product(y, high)
    return Pair(product, y.fma(low, error))


def extreme_power(x: UOp, y: UOp) -> UOp:
    """Where `x` or the result may be subnormal, or the result overflow."""
    high, low = _times_log(y, *logarithms.reduce_any(x))
    return extreme_exp(high, (abs(high) < EXP_LIMIT[x.dtype.bits]).where(low, 0))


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


def _has_short_cut(y: UOp) -> UOp:
    return (y.floor().eq(y) & (abs(y) <= MOST_WHOLE_EXPONENT)) | y.eq(0.5)


def short_cut(x: UOp, y: UOp, otherwise: UOp) -> UOp:
    """A Python number for an exponent takes one of these, and an exponent that is not known must agree with it."""
    result = y.eq(0.5).where((x > 0).where(x.sqrt(), otherwise), whole_power(x, y))
    for exponent, power in {1: x, 2: square(x), -1: reciprocal(x)}.items():
        result = y.eq(exponent).where(power, result)
    return result


def unusual_power(x: UOp, y: UOp, logarithm: UOp, ordinary: UOp) -> UOp:
    """The special cases of C's pow. `ordinary` is ``|x| ** y``, if `x` is normal and that `logarithm` moderate."""
    is_extreme = (abs(x) < format_of(x).least_normal) | (abs(logarithm) > NORMAL_LIMIT[x.dtype.bits])
    ordinary = rarely(is_extreme & x.ne(0), ordinary, extreme_power, abs(x), y)
    limit = (abs(x) > 1).ne(y < 0).where(math.inf, constant(0, x.dtype))
    result = (x.eq(0) | abs(x).eq(math.inf) | abs(y).eq(math.inf)).where(limit, ordinary)
    result = (x.ne(x) | y.ne(y)).where(math.nan, result)
    whole = y.floor().eq(y)
    result = rarely(abs(x).eq(LITERAL_BASE) & whole, result, power_of_ten, y)
    odd = whole & (y * 0.5).floor().ne(y * 0.5)
    result = odd.where(with_sign_of(result, x), result)
    result = ((x < 0) & (x > -math.inf) & ~whole).where(math.nan, result)
    result = rarely(_has_short_cut(y), result, short_cut, x, y, result)
    return (y.eq(0) | x.eq(1) | (x.eq(-1) & abs(y).eq(math.inf))).where(1, result)


def power(x: UOp, y: UOp) -> UOp:
    """``x ** y``, which wraps for integers."""
    if x.dtype.kind != "f":
        return x**y
    logarithm = _times_log(y, *logarithms.reduce(abs(x)))
    ordinary = normal_exp(*logarithm)
    is_special = _has_short_cut(y) | (x.eq(LITERAL_BASE) & y.floor().eq(y))
    is_extreme = is_outside(x, format_of(x).least_normal, math.inf)
    is_extreme |= ~(abs(logarithm.high) <= NORMAL_LIMIT[x.dtype.bits])
    return rarely(is_extreme | is_special, ordinary, unusual_power, x, y, logarithm.high, ordinary)
