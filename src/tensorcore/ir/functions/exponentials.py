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
from tensorcore.ir.functions.pairs import add_product, ordered_sum, two_product
from tensorcore.ir.node import UOp, rarely

# Beyond this, exp is 0 or infinite; clamping there keeps both halves of its power of two normal.
EXP_LIMIT = {32: 105.0, 64: 750.0}
# Within this, the power of two of exp(x), and that of exp(-x) / 2, are normal.
NORMAL_LIMIT = {32: 85.0, 64: 705.0}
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

    def mantissa(self) -> UOp:
        """``exp(r + low)``."""
        high, low = ordered_sum(1, self.r)
        return high + (low + self.tail())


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


def _restore(reduced: Reduced) -> UOp:
    """Its offset is twice the bias. Scaling in two steps lets the result be subnormal or overflow."""
    exponent, r, low = reduced
    half = exponent >> 1
    first, second = power_of_two(half, r), power_of_two(exponent - half, r)
    if low is None:
        return (r * r).fma(polynomial(r, coefficients.EXP), r).fma(first, first) * second
    return reduced.mantissa() * first * second


def scaled_exp(x: UOp, doublings: int = 0, correction: UOp | None = None) -> UOp:
    """``2**doublings * exp(x + correction)``."""
    limit = EXP_LIMIT[x.dtype.bits]
    return _restore(reduce(at_least(at_most(x, limit), -limit), 2 * format_of(x).bias + doublings, correction))


def normal_exp(x: UOp, correction: UOp) -> UOp:
    """``exp(x + correction)``, within `NORMAL_LIMIT`."""
    reduced = reduce(x, 0, correction)
    return (bits_of(reduced.mantissa()) + (reduced.exponent << format_of(x).fraction_bits)).bitcast(x.dtype)


def exp(x: UOp) -> UOp:
    return scaled_exp(x)


def exp2(x: UOp) -> UOp:
    limit, form = EXP_LIMIT[x.dtype.bits] / float(LN2), format_of(x)
    x = at_least(at_most(x, limit), -limit)
    shifter = form.shifter + 2 * form.bias
    shifted = x + shifter
    fraction = x - (shifted - shifter)
    high, low = split(LN2, x.dtype)
    r, error = two_product(fraction, high)
    return _restore(Reduced(bits_of(shifted), r, None if is_single(x) else fraction.fma(low, error)))


def normal_expm1(x: UOp, doublings: int = 0) -> UOp:
    """``2**doublings * expm1(x)``, within `NORMAL_LIMIT`."""
    reduced = reduce(x, format_of(x).bias + doublings)
    scale = power_of_two(reduced.exponent, x)
    high, low = add_product(scale - 2.0**doublings, scale, reduced.r)
    return scale.fma(reduced.tail(), high) if is_single(x) else high + scale.fma(reduced.tail(), low)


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
