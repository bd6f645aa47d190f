"""Cube roots, and the root of a sum of squares."""

from __future__ import annotations

import math

from tensorcore.ir.functions import coefficients, logarithms
from tensorcore.ir.functions.floats import (
    bits_of,
    format_of,
    is_outside,
    is_single,
    polynomial,
    rough_reciprocal,
    series,
    with_sign_of,
)
from tensorcore.ir.functions.pairs import two_product
from tensorcore.ir.node import UOp, constant, rarely

# A value beyond 2 to the first of these powers, or its reciprocal, is scaled by the second before it is squared.
_SQUARE_LIMITS = {32: (40, 90), 64: (400, 700)}
# The binomial series of ((1 - e) ** (-1 / 3) - 1) / e, as far as the guess at a cube root leaves it to matter.
_CBRT_SERIES = {32: (1 / 3, 2 / 9), 64: (1 / 3, 2 / 9, 14 / 81)}
# The cube of this makes every subnormal value normal.
_SUBNORMAL_SCALE = 2.0**18


def safe_scale(x: UOp) -> UOp:
    """An even power of two that brings `x` to where its square, and that square's error, are normal."""
    limit, step = (2.0**power for power in _SQUARE_LIMITS[x.dtype.bits])
    return (x > limit).where(1 / step, (x < 1 / limit).where(step, constant(1, x.dtype)))


def by_size(a: UOp, b: UOp) -> tuple[UOp, UOp]:
    """The larger magnitude and the smaller. A NaN is one of them."""
    a, b = abs(a), abs(b)
    return (a > b).where(a, b), (a > b).where(b, a)


def hypot(a: UOp, b: UOp) -> UOp:
    large, small = by_size(a, b)
    scale = safe_scale(large)
    x, y = large * scale, small * scale
    length = x.fma(x, y * y).sqrt() * rough_reciprocal(scale)
    return (large.eq(math.inf) | small.eq(math.inf)).where(math.inf, length)


def _normal_cbrt(x: UOp) -> UOp:
    k, m = logarithms.reduce(x)
    form = format_of(x)
    shifted = k.fma(1 / 3, form.shifter)
    spare = (shifted - form.shifter).fma(-3, k)  # -1, 0 or 1: the powers of two that stay under the root.
    doublings = bits_of(shifted) << form.fraction_bits
    cube = (bits_of(x) - doublings - (doublings + doublings)).bitcast(x.dtype)
    guess = polynomial(m, coefficients.CBRT) * series(spare, coefficients.CBRT_OF_SPARE)
    square, square_low = two_product(guess, guess)
    residual = (-guess).fma(square, cube)
    shortfall = (residual if is_single(x) else (-guess).fma(square_low, residual)) / cube
    root = (guess * shortfall).fma(polynomial(shortfall, _CBRT_SERIES), guess)
    return (bits_of(root) + doublings).bitcast(x.dtype)


def extreme_cbrt(x: UOp) -> UOp:
    scaled = _normal_cbrt(x * _SUBNORMAL_SCALE**3) * (1 / _SUBNORMAL_SCALE)
    return ((x > 0) & (x < math.inf)).where(scaled, x)


def cbrt(x: UOp) -> UOp:
    is_extreme = is_outside(abs(x), format_of(x).least_normal, math.inf)
    return with_sign_of(rarely(is_extreme, _normal_cbrt(abs(x)), extreme_cbrt, abs(x)), x)
