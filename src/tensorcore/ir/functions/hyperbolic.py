"""The hyperbolic functions and their inverses."""

from __future__ import annotations

import math

from tensorcore.ir.functions import coefficients
from tensorcore.ir.functions.exponentials import NORMAL_LIMIT, half_exp, normal_expm1, reduce
from tensorcore.ir.functions.floats import (
    at_most,
    format_of,
    is_outside,
    is_single,
    power_of_two,
    rough_reciprocal,
    series,
    with_sign_of,
)
from tensorcore.ir.functions.logarithms import LARGE, log_of_pair, one_plus, or_extreme_log
from tensorcore.ir.functions.pairs import Pair, add_product, ordered_sum, two_product
from tensorcore.ir.node import UOp, constant, rarely

# From this on, tanh rounds to 1.
_TANH_LIMIT = {32: 10.0, 64: 20.0}


def _mean_of_exponentials(x: UOp, *, is_difference: bool) -> UOp:
    """Half of ``exp(x) ± exp(-x)``, as ``a cosh(r) + b sinh(r)``. Those are the even and the odd terms of exp(r)."""
    exponent, r, low = reduce(x, format_of(x).bias - 1)
    up = power_of_two(exponent, x)
    down = rough_reciprocal(up, 0.25)
    a, b = (up - down, up + down) if is_difference else (up + down, up - down)
    rounded = r if low is None else r + low
    z, terms = rounded * rounded, coefficients.EXP[x.dtype.bits]
    even, odd = series(z, terms[::2]), series(z, terms[1::2])
    curve = (b * rounded).fma(odd, a * even)
    high, error = add_product(a, b, r)
    ordinary = a + b.fma(r, z * curve) if low is None else high + z.fma(curve, b.fma(low, error))
    return rarely(x > NORMAL_LIMIT[x.dtype.bits], ordinary, half_exp, x)


def sinh(x: UOp) -> UOp:
    return with_sign_of(_mean_of_exponentials(abs(x), is_difference=True), x)


def cosh(x: UOp) -> UOp:
    return _mean_of_exponentials(abs(x), is_difference=False)


def tanh(x: UOp) -> UOp:
    magnitude = at_most(abs(x), _TANH_LIMIT[x.dtype.bits])
    grown = normal_expm1(magnitude + magnitude, doublings=-1)
    # Where it levels off, it is 1 less a quotient that falls steeply, so no rounding can make it turn back.
    is_level = grown >= 1
    q = is_level.where(1, grown) / (grown + 1)
    # One step of Newton's method on ``(1 - q) * grown = q`` takes out the errors of the sum and the quotient.
    near = (-q).fma(grown, grown - q).fma(1 - q, q)
    return with_sign_of(is_level.where(1 - q, near), x)


def arcsinh(x: UOp) -> UOp:
    a = abs(x)
    square, square_low = add_product(1, a, a)
    root = square.sqrt()
    total, error = ordered_sum(root, a)
    residual = (-root).fma(root, square) + square_low
    ordinary = log_of_pair(Pair(total, residual.fma(rough_reciprocal(root, 0.5), error)))
    return with_sign_of(or_extreme_log(a > LARGE[x.dtype.bits], ordinary, a, doublings=1), x)


def arccosh(x: UOp) -> UOp:
    square, square_low = two_product(x, x)
    root = x.fma(x, -1).sqrt()
    total, error = ordered_sum(x, root)
    residual = (-root).fma(root, square - 1) + square_low
    ordinary = log_of_pair(Pair(total, residual.fma(rough_reciprocal(root, 0.5), error)))
    # Taking 1 away changes no large value, and makes those that have no answer negative.
    return or_extreme_log(is_outside(x, 1, LARGE[x.dtype.bits]), ordinary, x - 1, doublings=1)


def arctanh(x: UOp) -> UOp:
    a = abs(x)
    divisor, divisor_low = ordered_sum(1, -a)
    ratio = (a + a) / divisor
    total, error = one_plus(ratio)
    if not is_single(x):
        residual = (-ratio).fma(divisor_low, (-ratio).fma(divisor, a + a))
        error = residual.fma(rough_reciprocal(divisor), error)
    limit = a.eq(1).where(math.inf, constant(math.nan, x.dtype))
    return with_sign_of((a < 1).where(log_of_pair(Pair(total, error)) * 0.5, limit), x)
