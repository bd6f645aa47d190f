"""Logarithms."""

from __future__ import annotations

import math
from fractions import Fraction

from tensorcore.ir.dtypes import int32
from tensorcore.ir.functions import coefficients
from tensorcore.ir.functions.coefficients import LN2, LN10
from tensorcore.ir.functions.exponentials import exp
from tensorcore.ir.functions.floats import (
    bits_of,
    format_of,
    is_outside,
    is_single,
    polynomial,
    series,
    split,
    with_sign_of,
)
from tensorcore.ir.functions.pairs import Pair, add_product, ordered_sum, two_product
from tensorcore.ir.node import UOp, rarely
from tensorcore.ir.numerics import encode

# Below this, a square does not overflow. From it on, 1 is nothing beside the value.
LARGE = {32: 2.0**60, 64: 2.0**500}


def reduce(x: UOp) -> tuple[UOp, UOp]:
    """The whole k, and the m within a factor of sqrt(2) of 1, with ``x = 2**k * m``. `x` is positive and normal."""
    form, least = format_of(x), encode(math.sqrt(0.5), x.dtype)
    moved = bits_of(x) - least if is_single(x) else bits_of(x) + (encode(1.0, x.dtype) - least)
    m = ((moved & (1 << form.fraction_bits) - 1) + least).bitcast(x.dtype)
    if is_single(x):
        return (moved.cast(int32) >> form.fraction_bits).cast(x.dtype), m
    # The exponent field becomes the low bits of a float, because AVX2 cannot convert vectors of int64.
    shifted = (moved >> form.fraction_bits | encode(form.shifter, x.dtype)).bitcast(x.dtype)
    return shifted - (form.shifter + form.bias), m


def reduce_any(x: UOp) -> tuple[UOp, UOp]:
    """As `reduce`, for a subnormal `x` too."""
    form = format_of(x)
    is_subnormal = x < form.least_normal
    k, m = reduce(is_subnormal.where(x * 2.0**form.fraction_bits, x))
    return is_subnormal.where(k - form.fraction_bits, k), m


def _short_and_rest(exact: Fraction, like: UOp) -> tuple[float, float]:
    """A fraction in two parts. The first has so few bits that its product with any exponent is exact."""
    scale = 2 ** (format_of(like).fraction_bits - format_of(like).bias.bit_length())
    short = Fraction(round(exact * scale), scale)
    return float(short), float(exact - short)


def _near_one(f: UOp) -> UOp:
    """``log(1 + f)``."""
    if not is_single(f):
        return _pair_near_one(f).rounded
    s = f / (f + 2)
    z = s * s
    # It is 2 atanh(s), and 2 s is f - s f: so the leading term is exact.
    return s.fma(z.fma(polynomial(z, coefficients.LOG), -f), f)


def _residual(f: UOp, s: UOp) -> UOp:
    """`s` is ``f / (f + 2)``, rounded. This over ``1 + s`` is what ``2 atanh(s)`` lacks of ``log(1 + f)``."""
    return (-s).fma(f, f - (s + s))


def _pair_near_one(f: UOp) -> Pair:
    s = f / (f + 2)
    z = s * s
    return Pair(s + s, (z * s).fma(polynomial(z, coefficients.LOG), _residual(f, s) * (z + (1 - s))))


def _natural(k: UOp, f: UOp, f_low: UOp | None = None) -> UOp:
    """``log(2**k * (1 + f + f_low))``. float32 leaves `f_low` out."""
    ln2, ln2_low = split(LN2, f.dtype)
    if is_single(f):
        return k.fma(ln2, _near_one(f))
    high, low = _pair_near_one(f)
    if f_low is not None:
        low = f_low.fma(1 - high, low)
    total = k.fma(ln2, high)
    return total + (k.fma(ln2_low, k.fma(ln2, -total) + high) + low)


def log_of_pair(x: Pair, doublings: UOp | None = None) -> UOp:
    """``log(2**doublings * x)``, where `x` and its reciprocal are normal."""
    k, m = reduce(x.high)
    scale = (bits_of(m) - bits_of(x.high) + encode(1.0, m.dtype)).bitcast(m.dtype)
    return _natural(k if doublings is None else k + doublings, *add_product(m - 1, x.low, scale))


def distant_log(x: UOp, doublings: UOp, unit: UOp, unit_low: UOp) -> UOp:
    k, m = reduce_any(x)
    return (k + doublings).fma(unit, (k + doublings).fma(unit_low, _near_one(m - 1) * (unit * float(1 / LN2))))


def extreme_log(x: UOp, doublings: UOp, unit: UOp, unit_low: UOp) -> UOp:
    """Most often `x` is zero or NaN."""
    limit = x.eq(0).where(-math.inf, (x < 0).where(math.nan, x))
    return rarely((x > 0) & (x < math.inf), limit, distant_log, x, doublings, unit, unit_low)


def or_extreme_log(is_extreme: UOp, ordinary: UOp, x: UOp, unit: Fraction = LN2, doublings: int = 0) -> UOp:
    """Where `is_extreme`, it is ``unit * log2(2**doublings * x)``, for any `x` that is far from 1."""
    return rarely(is_extreme, ordinary, extreme_log, x, doublings, *split(unit, x.dtype))


def _with_extremes(x: UOp, ordinary: UOp, unit: Fraction) -> UOp:
    return or_extreme_log(is_outside(x, format_of(x).least_normal, math.inf), ordinary, x, unit)


def log(x: UOp) -> UOp:
    k, m = reduce(x)
    return _with_extremes(x, _natural(k, m - 1), LN2)


def _in_base(base: UOp, f: UOp, factor: Fraction) -> Pair:
    """``base + factor * log(1 + f)``, in float64."""
    high, low = _pair_near_one(f)
    factor_high, factor_low = split(factor, f.dtype)
    total, error = add_product(base, high, factor_high)
    return Pair(total, low.fma(factor_high, high.fma(factor_low, error)))


def log2(x: UOp) -> UOp:
    k, m = reduce(x)
    ordinary = _near_one(m - 1).fma(float(1 / LN2), k) if is_single(x) else _in_base(k, m - 1, 1 / LN2).rounded
    return _with_extremes(x, ordinary, Fraction(1))


def log10(x: UOp) -> UOp:
    k, m = reduce(x)
    unit, unit_low = _short_and_rest(LN2 / LN10, x)
    if is_single(x):
        ordinary = k.fma(unit, _near_one(m - 1).fma(float(1 / LN10), k * unit_low))
    else:
        high, low = _in_base(k * unit, m - 1, 1 / LN10)
        ordinary = high + k.fma(unit_low, low)
    return _with_extremes(x, ordinary, LN2 / LN10)


def one_plus(x: UOp) -> Pair:
    """For `x` above -1. The error is lost only where 1 is nothing beside `x`."""
    total = x + 1
    return Pair(total, x - (total - 1))


def log1p(x: UOp) -> UOp:
    total = one_plus(x)
    is_extreme = is_outside(total.high, format_of(x).least_normal, LARGE[x.dtype.bits])
    return or_extreme_log(is_extreme, with_sign_of(log_of_pair(total), x), total.high)


def logaddexp(a: UOp, b: UOp) -> UOp:
    # Equal infinities have no difference.
    ratio = exp(a.eq(b).where(0, -abs(a - b)))
    return (a > b).where(a, b) + log_of_pair(one_plus(ratio))


def _twice_atanh(f: UOp, divisor: UOp) -> Pair:
    """Of ``f / divisor``, where the divisor is ``f + 2``, rounded."""
    s = f / divisor
    z, z_low = two_product(s, s)
    cube, cube_low = two_product(z, s)
    residual = _residual(f, s)
    curve = z - cube
    if is_single(s):
        high, low = add_product(s + s, cube, polynomial(z, coefficients.FINE_LOG))
        return Pair(high, residual.fma((1 - s) + curve, low))
    third, third_low = split(Fraction(2, 3), s.dtype)
    fifth, *later = coefficients.LOG_TAIL[64]
    tail, tail_low = add_product(fifth, z, series(z, later))
    factor, factor_low = add_product(third, z, tail)
    high, low = add_product(s + s, cube, factor)
    low = residual.fma((1 - s) + curve.fma(z, curve), z_low.fma(s, cube_low).fma(factor, low))
    return Pair(high, cube.fma(z_low.fma(tail, z.fma(tail_low, third_low)) + factor_low, low))


def long_log(k: UOp, m: UOp) -> Pair:
    """``log(2**k * m)`` with 13 spare bits in float64 and 6 in float32, since a power magnifies its error."""
    high, low = _twice_atanh(m - 1, m + 1)
    ln2, ln2_low = _short_and_rest(LN2, m)
    total, error = ordered_sum(k * ln2, high)
    return Pair(total, k.fma(ln2_low, error) + low)
