"""Exponentials, and the error function."""

from __future__ import annotations

from typing import NamedTuple

from tensorcore.ir.functions import coefficients
from tensorcore.ir.functions.coefficients import LN2
from tensorcore.ir.functions.floats import (
    at_least,
    at_most,
    bits_of,
    format_of,
    horner,
    is_single,
    polynomial,
    power_of_two,
    split,
    with_sign_of,
)
from tensorcore.ir.functions.pairs import Pair, add_product, ordered_sum, two_product
from tensorcore.ir.node import UOp, rarely

# Beyond this, exp is 0 or infinite; clamping there keeps both halves of its power of two normal.
EXP_LIMIT = {32: 105.0, 64: 750.0}
# Within this, the power of two of exp(x), and that of exp(-x) / 2, are normal.
NORMAL_LIMIT = {32: 85.0, 64: 705.0}
# The arguments whose exponential is a subnormal float64 lie within this reach of the middle's negative.
_SUBNORMAL_MIDDLE, _SUBNORMAL_REACH = 727, 19
# From this on, erf rounds to 1.
_ERF_LIMIT = {32: 4.0, 64: 6.0}


class Reduced(NamedTuple):
    """An exponential as ``2**k * exp(r + low)``, with ``|r| <= ln(2) / 2``. In float32, `low` may be left out."""

    exponent: UOp  # Its low bits are k, plus the offset that was asked for.
    r: UOp
    low: UOp | None

    def tail(self) -> UOp:
        """``exp(r + low) - 1 - r``."""
        if self.low is None:
            return self.r * self.r * polynomial(self.r, coefficients.EXP)
        rounded = self.r + self.low
        return (rounded * rounded).fma(polynomial(rounded, coefficients.EXP), self.low)

    def mantissa(self) -> Pair:
        """``exp(r + low)``. In float64 the first three terms keep their errors."""
        linear, error = ordered_sum(1, self.r)
        if self.low is None or is_single(self.r):
            return Pair(linear, error + self.tail())
        high, square_error = add_product(linear, self.r * 0.5, self.r)
        rounded = self.r + self.low
        low = self.low.fma(linear, error + square_error)
        return Pair(high, (rounded * rounded * rounded).fma(polynomial(rounded, coefficients.EXP_TAIL), low))


def reduce(x: UOp, offset: int, correction: UOp | None = None) -> Reduced:
    """Of ``exp(x + correction)``."""
    shifter = format_of(x).shifter + offset
    shifted = x.fma(float(1 / LN2), shifter)
    k = shifted - shifter
    high, low = split(LN2, x.dtype)
    r = k.fma(-high, x)  # This is exact.
    if is_single(x) and correction is None:
        return Reduced(bits_of(shifted), k.fma(-low, r), None)
    return Reduced(bits_of(shifted), r, k * -low if correction is None else k.fma(-low, correction))


def _in_two_factors(exponent: UOp, like: UOp) -> tuple[UOp, UOp]:
    """A power of two whose offset is twice the bias. Scaling in two steps lets a result be subnormal or overflow."""
    half = exponent >> 1
    return power_of_two(half, like), power_of_two(exponent - half, like)


def _restore(reduced: Reduced) -> UOp:
    """A subnormal result is rounded twice."""
    exponent, r, low = reduced
    first, second = _in_two_factors(exponent, r)
    if low is None:
        return (r * r).fma(polynomial(r, coefficients.EXP), r).fma(first, first) * second
    return reduced.mantissa().rounded * first * second


def scaled(x: Pair, exponent: UOp) -> UOp:
    """A positive `x` times a power of two whose offset is twice the bias, rounded once."""
    least_normal = format_of(x.high).least_normal
    first, second = _in_two_factors(exponent, x.high)
    normal = x.rounded * first * second
    # In units of the least normal value, a subnormal one has the last place of 1.
    unit = power_of_two(exponent - 1, x.high)
    high, low = ordered_sum(1, x.high * unit)
    return (normal < least_normal).where(((high + x.low.fma(unit, low)) - 1) * least_normal, normal)


def _reduce_any(x: UOp, doublings: int = 0, correction: UOp | None = None) -> Reduced:
    limit = EXP_LIMIT[x.dtype.bits]
    return reduce(at_least(at_most(x, limit), -limit), 2 * format_of(x).bias + doublings, correction)


def half_exp(x: UOp) -> UOp:
    return _restore(_reduce_any(x, doublings=-1))


def extreme_exp(x: UOp, correction: UOp) -> UOp:
    """``exp(x + correction)``, which may be subnormal."""
    reduced = _reduce_any(x, 0, correction)
    return scaled(reduced.mantissa(), reduced.exponent)


def normal_exp(x: UOp, correction: UOp) -> UOp:
    """``exp(x + correction)``, within `NORMAL_LIMIT`."""
    reduced = reduce(x, 0, correction)
    return (bits_of(reduced.mantissa().rounded) + (reduced.exponent << format_of(x).fraction_bits)).bitcast(x.dtype)


def exp(x: UOp) -> UOp:
    ordinary = _restore(_reduce_any(x))
    is_subnormal = abs(x + _SUBNORMAL_MIDDLE) < _SUBNORMAL_REACH
    return ordinary if is_single(x) else rarely(is_subnormal, ordinary, extreme_exp, x, 0)


def _reduce_binary(x: UOp) -> Reduced:
    limit, form = EXP_LIMIT[x.dtype.bits] / float(LN2), format_of(x)
    x = at_least(at_most(x, limit), -limit)
    shifter = form.shifter + 2 * form.bias
    shifted = x + shifter
    fraction = x - (shifted - shifter)
    high, low = split(LN2, x.dtype)
    r, error = two_product(fraction, high)
    return Reduced(bits_of(shifted), r, None if is_single(x) else fraction.fma(low, error))


def extreme_exp2(x: UOp) -> UOp:
    reduced = _reduce_binary(x)
    return scaled(reduced.mantissa(), reduced.exponent)


def exp2(x: UOp) -> UOp:
    ordinary = _restore(_reduce_binary(x))
    is_subnormal = abs(x + float(_SUBNORMAL_MIDDLE / LN2)) < float(_SUBNORMAL_REACH / LN2)
    return ordinary if is_single(x) else rarely(is_subnormal, ordinary, extreme_exp2, x)


def normal_expm1(x: UOp, doublings: int = 0) -> UOp:
    """``2**doublings * expm1(x)``, within `NORMAL_LIMIT`."""
    reduced = reduce(x, format_of(x).bias + doublings)
    scale = power_of_two(reduced.exponent, x)
    if is_single(x):  # Near -1 a second rounding would let it fall.
        r = reduced.r
        return scale.fma((r * r).fma(polynomial(r, coefficients.EXP), r), scale - 2.0**doublings)
    high, low = add_product(scale - 2.0**doublings, scale, reduced.r)
    return high + scale.fma(reduced.tail(), low)


def expm1(x: UOp) -> UOp:
    limit = NORMAL_LIMIT[x.dtype.bits]
    return rarely(x > limit, with_sign_of(normal_expm1(at_least(x, -limit)), x), exp, x)


def erf(x: UOp) -> UOp:
    magnitude = at_most(abs(x), _ERF_LIMIT[x.dtype.bits])
    near = magnitude.fma(polynomial(magnitude * magnitude, coefficients.ERF_NEAR), magnitude)
    # The terms of this one are large and cancel, which Horner's rule bears best.
    logarithm = horner(magnitude - 1, coefficients.ERF_FAR[x.dtype.bits])
    reduced = reduce(logarithm, format_of(x).bias)
    scale = power_of_two(reduced.exponent, x)
    far = 1 - (reduced.r + reduced.tail()).fma(scale, scale)
    return with_sign_of((magnitude < 1).where(near, far), x)
