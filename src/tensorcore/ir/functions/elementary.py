"""Exponentials, logarithms and the functions that are made of them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tensorcore.ir.dtypes import DType, int32, signed_like
from tensorcore.ir.functions import coefficients
from tensorcore.ir.node import UOp, constant
from tensorcore.ir.numerics import decode, encode


class _Format(NamedTuple):
    fraction_bits: int
    bias: int
    # Beyond this, exp is 0 or infinite; clamping there keeps both halves of its power of two normal.
    exp_limit: float
    # From these on, tanh and erf round to 1.
    tanh_limit: float
    erf_limit: float


FORMATS = {32: _Format(23, 127, 105.0, 10.0, 4.0), 64: _Format(52, 1023, 750.0, 20.0, 6.0)}
_LN2 = Fraction("0.69314718055994530941723212145817656807550013436")


def _split(exact: Fraction, dtype: DType) -> tuple[float, float]:
    """The nearest `dtype` to `exact`, and what that leaves out."""
    high: float = decode(encode(float(exact), dtype), dtype)
    return high, float(exact - Fraction(high))


def _polynomial(x: UOp, table: Mapping[int, Sequence[float]]) -> UOp:
    *lower, highest = table[x.dtype.bits]
    result = constant(highest, x.dtype)
    for coefficient in reversed(lower):
        result = result.fma(x, coefficient)
    return result


def _bits(x: UOp) -> UOp:
    return x.bitcast(signed_like(x.dtype))


def _at_most(x: UOp, limit: float) -> UOp:
    # Cheaper than `minimum`, which must also order zeros. NaN fails the comparison and so passes through.
    return (x > limit).where(limit, x)


def with_sign_of(magnitude: UOp, x: UOp) -> UOp:
    """`magnitude`, whose sign bit is clear, with the sign of `x`."""
    return (_bits(magnitude) | (_bits(x) & -(1 << x.dtype.bits - 1))).bitcast(x.dtype)


def two_sum(a: UOp, b: UOp) -> tuple[UOp, UOp]:
    """The rounded sum and its exact error."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def two_product(a: UOp, b: UOp) -> tuple[UOp, UOp]:
    product = a * b
    return product, a.fma(b, -product)


def _power_of_two(exponent: UOp, dtype: DType) -> UOp:
    form = FORMATS[dtype.bits]
    return ((exponent + form.bias) << form.fraction_bits).bitcast(dtype)


def _reduce_exponential(x: UOp, correction: UOp | None = None) -> tuple[UOp, UOp]:
    """The integer k and the small q with ``exp(x + correction) = 2**k * (1 + q)``."""
    # Adding this leaves no bits for a fraction, so the sum's low bits are the nearest integer.
    shifter = 1.5 * 2.0 ** FORMATS[x.dtype.bits].fraction_bits
    shifted = x.fma(float(1 / _LN2), shifter)
    whole = shifted - shifter
    high, low = _split(_LN2, x.dtype)
    r = whole.fma(-low, whole.fma(-high, x))
    if correction is not None:
        r = r + correction
    return _bits(shifted) - encode(shifter, x.dtype), (r * r).fma(_polynomial(r, coefficients.EXP), r)


def exp(x: UOp, correction: UOp | None = None) -> UOp:
    limit = FORMATS[x.dtype.bits].exp_limit
    x = _at_most(x, limit)
    k, q = _reduce_exponential((x < -limit).where(-limit, x), correction)
    # Scaling in two steps lets the result be subnormal or overflow, with one rounding.
    half = k >> 1
    return (q + 1) * _power_of_two(half, x.dtype) * _power_of_two(k - half, x.dtype)


def tanh(x: UOp) -> UOp:
    magnitude = _at_most(abs(x), FORMATS[x.dtype.bits].tanh_limit)
    k, q = _reduce_exponential(magnitude + magnitude)
    scale = _power_of_two(k, x.dtype)
    # exp(2|x|) - 1, formed without the cancellation that would ruin small results.
    grown = scale.fma(q, scale - 1)
    return with_sign_of(grown / (grown + 2), x)


def erf(x: UOp) -> UOp:
    magnitude = _at_most(abs(x), FORMATS[x.dtype.bits].erf_limit)
    near = magnitude.fma(_polynomial(magnitude * magnitude, coefficients.ERF_NEAR), magnitude)
    k, q = _reduce_exponential(_polynomial(magnitude - 1, coefficients.ERF_FAR))
    far = 1 - (q + 1) * _power_of_two(k, x.dtype)
    return with_sign_of((magnitude < 1).where(near, far), x)


def _reduce_logarithm(x: UOp) -> tuple[UOp, UOp]:
    """The whole k and the f with ``x = 2**k * (1 + f)`` and 1 + f within a factor of sqrt(2) of 1."""
    form = FORMATS[x.dtype.bits]
    subnormal = x < 2.0 ** (1 - form.bias)
    bits = _bits(subnormal.where(x * 2.0**form.fraction_bits, x))
    exponent = (bits - encode(math.sqrt(0.5), x.dtype)) >> form.fraction_bits
    f = (bits - (exponent << form.fraction_bits)).bitcast(x.dtype) - 1
    # Through int32, because AVX2 cannot convert vectors of int64.
    k = exponent.cast(int32).cast(x.dtype)
    return subnormal.where(k - form.fraction_bits, k), f


def _with_logarithm_limits(x: UOp, ordinary: UOp) -> UOp:
    unusual = x.eq(0).where(-math.inf, (x < 0).where(math.nan, x))
    return ((x > 0) & (x < math.inf)).where(ordinary, unusual)


def log(x: UOp, correction: UOp | None = None) -> UOp:
    k, f = _reduce_logarithm(x)
    s = f / (f + 2)
    z = s * s
    # log(1 + f) is 2 atanh(s), and 2 s is f - s f: so the leading term is exact.
    near_one = s.fma(z.fma(_polynomial(z, coefficients.LOG), -f), f)
    if correction is not None:
        near_one = near_one + correction
    high, low = _split(_LN2, x.dtype)
    return _with_logarithm_limits(x, k.fma(high, k.fma(low, near_one)))


def log1p(x: UOp) -> UOp:
    rounded = x + 1
    return rounded.eq(1).where(x, log(rounded, (x - (rounded - 1)) / rounded))


def cbrt(x: UOp) -> UOp:
    k, f = _reduce_logarithm(abs(x))
    shifter = 1.5 * 2.0 ** FORMATS[x.dtype.bits].fraction_bits
    shifted = k.fma(1 / 3, shifter)
    spare = (shifted - shifter).fma(-3, k)  # -1, 0 or 1: the powers of two that stay under the root.
    m = (f + 1) * spare.fma(spare.fma(0.25, 0.75), 1)

    def series(e: UOp) -> UOp:
        """``(1 - e) ** (-1 / 3) - 1``, to the third order."""
        return e * e.fma(e.fma(14 / 81, 2 / 9), 1 / 3)

    # The inverse of the root needs no division. This guess has 8 bits, and one step makes them 29.
    guess = (series(-f) + 1) * spare.fma(spare.fma(0.0268, -0.2331), 1)
    inverse = guess.fma(series((guess * guess).fma(-guess * m, 1)), guess)
    slope = inverse * inverse
    root = m * slope
    square, square_low = two_product(root, root)
    root = (-root).fma(square_low, (-root).fma(square, m)).fma(slope * (1 / 3), root)
    scaled = root * _power_of_two(_bits(shifted) - encode(shifter, x.dtype), x.dtype)
    return ((abs(x) > 0) & (abs(x) < math.inf)).where(with_sign_of(scaled, x), x)


def long_logarithm(x: UOp) -> tuple[UOp, UOp]:
    """log(x) as a sum of two float64s, good to about 64 bits: a power magnifies its error up to 745 times."""
    k, f = _reduce_logarithm(x)
    divisor = f + 2
    s = f / divisor
    s_low = (-s).fma(f - (divisor - 2), (-s).fma(divisor, f)) / divisor
    z, z_low = two_product(s, s)
    cube, cube_low = two_product(z, s)
    third, third_low = (constant(part, x.dtype) for part in _split(Fraction(2, 3), x.dtype))
    term, term_low = two_product(cube, third)
    term_low = z_low.fma(s, cube_low).fma(third, cube.fma(third_low, term_low))
    # The derivative of 2 atanh(s) carries s_low into all the terms at once.
    rest = (cube * z).fma(_polynomial(z, coefficients.LOG_TAIL), term_low + (s_low + s_low) / (1 - z))
    ln2, ln2_low = _split(_LN2, x.dtype)
    whole, whole_low = two_product(k, constant(ln2, x.dtype))
    series, series_low = two_sum(s + s, term)
    total, total_low = two_sum(whole, series)
    high, low = two_sum(total, (k.fma(ln2_low, whole_low) + total_low) + (series_low + rest))
    return _with_logarithm_limits(x, high), low
