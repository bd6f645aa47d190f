"""The inverses of the sine, the cosine and the tangent. Each is some eighths of a turn, and a small angle."""

from __future__ import annotations

import math

from tensorcore.ir.dtypes import signed_like
from tensorcore.ir.functions import coefficients
from tensorcore.ir.functions.coefficients import PI
from tensorcore.ir.functions.floats import (
    at_most,
    format_of,
    is_outside,
    is_single,
    polynomial,
    rough_reciprocal,
    split,
    times_sign_of,
    with_sign_of,
)
from tensorcore.ir.functions.pairs import Pair, ordered_sum
from tensorcore.ir.node import UOp, constant, rarely

# Within this factor of 1, two values have a sum and a reciprocal that are normal.
_ORDINARY = {32: 2.0**100, 64: 2.0**900}


def _plus_eighths(eighths: UOp, angle: Pair) -> UOp:
    """``eighths * pi / 4 + angle``."""
    high, low = split(PI / 4, eighths.dtype)
    total = eighths.fma(high, angle.high)
    return total + (eighths.fma(low, eighths.fma(high, -total) + angle.high) + angle.low)


def _nearer_angle(a: UOp, is_steep: UOp) -> Pair:
    """``arcsin(a)``, or where `a` is above a half, ``arccos(a)``. That is ``2 arcsin(sqrt((1 - a) / 2))``."""
    z = is_steep.where(a.fma(-0.5, 0.5), a * a)
    square = a.fma(-2, 2)
    root = square.sqrt()
    first = is_steep.where(root, a)
    if is_single(a):
        return Pair(first, first * z * polynomial(z, coefficients.ARCSIN))
    root_low = is_steep.where((-root).fma(root, square) * rough_reciprocal(root, 0.5), 0)
    return Pair(first, (first * z).fma(polynomial(z, coefficients.ARCSIN), root_low))


def arcsin(x: UOp) -> UOp:
    is_steep = abs(x) > 0.5
    angle = _nearer_angle(abs(x), is_steep)
    steep = _plus_eighths(constant(2, x.dtype), Pair(-angle.high, -angle.low))
    return with_sign_of(is_steep.where(steep, angle.rounded), x)


def arccos(x: UOp) -> UOp:
    is_steep = abs(x) > 0.5
    sign = is_steep.where(x, -x)
    high, low = (times_sign_of(part, sign) for part in _nearer_angle(abs(x), is_steep))
    eighths = is_steep.where((x < 0).where(4, constant(0, x.dtype)), 2)
    return _plus_eighths(eighths, Pair(high, low))


def _angle_of(height: UOp, width: UOp, x: UOp | None = None) -> UOp:
    """Of the point (width, height) in the first quadrant; or of its mirror image, where `x` has its sign bit set."""
    is_steep, is_flat = height > width + width, width >= height + height
    # Turning the point back by one or two eighths leaves a slope of at most a half. The difference is exact.
    top = is_steep.where(-width, is_flat.where(height, height - width))
    bottom = is_steep.where(height, is_flat.where(width, height + width))
    eighths = is_steep.where(2, is_flat.where(0, constant(1, height.dtype)))
    if x is not None:
        top, eighths = times_sign_of(top, x), (x.bitcast(signed_like(x.dtype)) < 0).where(4 - eighths, eighths)
    t = top / bottom
    z = t * t
    if is_single(t):
        high, low = split(PI / 4, t.dtype)
        return eighths.fma(high, t + (z * t).fma(polynomial(z, coefficients.ARCTAN), eighths * low))
    # The two are within a factor of 2, so either may go first.
    bottom_low = (is_steep | is_flat).where(0, ordered_sum(width, height).low)
    t_low = (-t).fma(bottom_low, (-t).fma(bottom, top)) * rough_reciprocal(bottom)
    t_low = (-z).fma(t_low, t_low)
    return _plus_eighths(eighths, Pair(t, (z * t).fma(polynomial(z, coefficients.ARCTAN), t_low)))


def arctan(x: UOp) -> UOp:
    return with_sign_of(_angle_of(at_most(abs(x), _ORDINARY[x.dtype.bits]), constant(1, x.dtype)), x)


def extreme_angle(height: UOp, x: UOp) -> UOp:
    """It has the angle of a point of ordinary size."""
    width, factor = abs(x), 2.0 ** (format_of(x).bias // 2)
    scale = (height + width > 1).where(1 / factor, constant(factor, x.dtype))
    is_endless = height.eq(math.inf) | width.eq(math.inf)
    up, along = (is_endless.where(side.eq(math.inf).cast(x.dtype), side * scale) for side in (height, width))
    angle = _angle_of(up, (up + along).eq(0).where(1, along), x)
    return (height.ne(height) | x.ne(x)).where(math.nan, angle)


def arctan2(y: UOp, x: UOp) -> UOp:
    height, width, limit = abs(y), abs(x), _ORDINARY[x.dtype.bits]
    is_extreme = is_outside(height + width, 1 / limit, limit)
    ordinary = _angle_of(height, is_extreme.where(1, width), x)
    return with_sign_of(rarely(is_extreme, ordinary, extreme_angle, height, x), y)
