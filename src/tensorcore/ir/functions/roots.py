"""Cube roots, and the root of a sum of squares."""

from __future__ import annotations

import math

from tensorcore.ir.functions import logarithms
from tensorcore.ir.functions.floats import bits_of, format_of, power_of_two, rough_reciprocal, with_sign_of
from tensorcore.ir.functions.pairs import two_product
from tensorcore.ir.node import UOp, constant

# A value beyond 2 to the first of these powers, or its reciprocal, is scaled by the second before it is squared.
_SQUARE_LIMITS = {32: (40, 90), 64: (400, 700)}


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


def cbrt(x: UOp) -> UOp:
    k, m = logarithms.reduce_any(abs(x))
    f, form = m - 1, format_of(x)
    shifter = form.shifter + form.bias
    shifted = k.fma(1 / 3, shifter)
    spare = (shifted - shifter).fma(-3, k)  # -1, 0 or 1: the powers of two that stay under the root.
    m = m * spare.fma(spare.fma(0.25, 0.75), 1)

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
    scaled = root * power_of_two(bits_of(shifted), x)
    return ((abs(x) > 0) & (abs(x) < math.inf)).where(with_sign_of(scaled, x), x)
