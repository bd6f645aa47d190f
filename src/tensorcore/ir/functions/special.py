"""What the C library has and NumPy lacks. These are built for one float64 at a time, for `src/native/abi/`.

So here `rarely` is a plain branch, and also parts cases that are all common.
"""

from __future__ import annotations

import math
from fractions import Fraction

from tensorcore.ir.functions import coefficients, exact
from tensorcore.ir.functions.angles import Angle
from tensorcore.ir.functions.coefficients import LOG_OF_ROOT_TWO_PI, LOG_PI, PI
from tensorcore.ir.functions.exponentials import EXP_LIMIT, erf, extreme_exp
from tensorcore.ir.functions.floats import (
    at_most,
    format_of,
    horner,
    is_outside,
    polynomial,
    series,
    split,
    times_sign_of,
)
from tensorcore.ir.functions.logarithms import LARGE, long_log, reduce_any
from tensorcore.ir.functions.pairs import Pair, add, add_product, multiply, ordered_sum, two_product, two_sum
from tensorcore.ir.functions.trigonometric import sine_of
from tensorcore.ir.node import UOp, constant, rarely

# From these on, erfc rounds to 0, and the gamma function overflows.
_ERFC_LIMIT, _GAMMA_LIMIT = 27.3, 200.0
# Stirling's series serves from here on.
_STIRLING_START = 10
# Nearer to 0 than this, the gamma function is 1 / x.
_TINY = 2.0**-60


def erfc_near(x: UOp) -> UOp:
    return 1 - erf(x)


def erfc_far(x: UOp) -> UOp:
    bounded = at_most(x, _ERFC_LIMIT)
    square, square_low = two_product(bounded, bounded)
    t = (bounded - 4) / (bounded + 4)
    # This takes out the errors of the sum and the difference.
    t += (-t).fma(bounded, (t + 1).fma(-4, bounded)) / (bounded + 4)
    factor = (1 + horner(t, coefficients.ERFC[64])) / bounded.fma(2, 1)
    return extreme_exp(-square, -square_low) * factor


def erfc(x: UOp) -> UOp:
    return rarely(x >= 0.5, rarely(x < 0.5, x, erfc_near, x), erfc_far, x)


def _pair(exact_value: Fraction | int, like: UOp) -> Pair:
    return Pair(*(constant(part, like.dtype) for part in split(Fraction(exact_value), like.dtype)))


def _minus_log(x: Pair) -> Pair:
    high, low = long_log(*reduce_any(x.high))
    return Pair(-high, -low - x.low / x.high)


def _stirling(y: Pair) -> Pair:
    """``log(gamma(y))``, as ``(y - 1/2) (log(y) - 1) + log(2 pi) / 2 - 1/2`` and a series in ``1 / y``."""
    log, inverse = long_log(*reduce_any(y.high)), 1 / y.high
    leading = multiply(two_sum(y.high, constant(-0.5, inverse.dtype)), add(log, _pair(-1, inverse)))
    high, low = add(leading, _pair(LOG_OF_ROOT_TWO_PI - Fraction(1, 2), inverse))
    low = y.low.fma(inverse.fma(-0.5, log.rounded), low)
    return ordered_sum(high, inverse.fma(polynomial(inverse * inverse, coefficients.STIRLING), low))


def _positive_log_gamma(x: Pair) -> Pair:
    """A small argument is raised by ten, which multiplies the function by ``x (x + 1) ... (x + 9)``."""
    outer = product = multiply(x, add(x, _pair(9, x.high)))
    for step in range(1, 5):
        product = multiply(product, add(outer, _pair(step * (9 - step), x.high)))
    is_small = x.high < _STIRLING_START
    raised = Pair(*map(is_small.where, add(x, _pair(_STIRLING_START, x.high)), x))
    return add(_stirling(raised), Pair(*(is_small.where(part, 0) for part in _minus_log(product))))


def _sine_of_half_turns(x: UOp) -> UOp:
    """``sin(pi * x)``, where `x` is not negative."""
    shifter, rest = format_of(x).shifter, (x * 0.5).floor().fma(-2, x)
    shifted = rest.fma(2, shifter)
    angle = multiply(Pair((shifted - shifter).fma(-0.5, rest), constant(0, x.dtype)), _pair(PI, x))
    return sine_of(Angle(shifted, *angle), 0)


def _log_gamma(x: UOp, size: UOp) -> Pair:
    """Of the function's magnitude. Below 0 that is ``pi / (sin(pi x) gamma(1 - x))``."""
    is_reflected, zero = x < -_TINY, constant(0, x.dtype)
    direct = _positive_log_gamma(two_sum(size, is_reflected.cast(x.dtype)))
    over_sine = add(_pair(LOG_PI, x), _minus_log(Pair(abs(_sine_of_half_turns(abs(x))), zero)))
    return Pair(*map(is_reflected.where, add(over_sine, Pair(-direct.high, -direct.low)), direct))


def _is_pole(x: UOp) -> UOp:
    return (x <= 0) & x.floor().eq(x)


def lgamma_large(x: UOp) -> UOp:
    return _stirling(Pair(x, constant(0, x.dtype))).high


def lgamma_small(x: UOp) -> UOp:
    """Whole steps lead from `x` to within a half of 2, and each changes the function by a logarithm."""
    nearest = (x + 0.5).floor()
    product = x - 1
    for step in range(2, _STIRLING_START - 1):
        product *= (nearest >= step + 2).where(x - step, 1)
    # Below a half it is x (x + 1).
    factor, factor_low = add_product(x, x, (nearest < 1).where(x, 0))
    log = _minus_log(Pair((nearest < 2).where(factor, product), factor_low))
    steps = Pair(*(part * (nearest < 2).where(1, nearest.eq(2).where(0, constant(-1, x.dtype))) for part in log))
    t = x - nearest
    first, *later = coefficients.LOG_GAMMA[64]
    slope, slope_low = add_product(first, t, series(t, later))
    high, low = two_product(t, slope)
    return add(steps, Pair(high, t.fma(slope_low, low))).high + 0


def lgamma_elsewhere(x: UOp) -> UOp:
    result = _log_gamma(x, abs(x)).rounded
    return exact.isnan(x).where(x, (_is_pole(x) | exact.isnan(result)).where(math.inf, result))


def lgamma(x: UOp) -> UOp:
    is_small, is_large = ~is_outside(x, _TINY, _STIRLING_START), ~is_outside(x, _STIRLING_START, LARGE[64])
    result = rarely(is_large, rarely(is_small, x, lgamma_small, x), lgamma_large, x)
    return rarely(~(is_small | is_large), result, lgamma_elsewhere, x)


def tgamma(x: UOp) -> UOp:
    high, low = _log_gamma(x, at_most(abs(x), _GAMMA_LIMIT))
    size = extreme_exp(high, (abs(high) < EXP_LIMIT[64]).where(low, 0))
    result = (x < 0).where(times_sign_of(size, -_sine_of_half_turns(-x)), size)
    return x.eq(0).where(1 / x, (_is_pole(x) | exact.isnan(x)).where(math.nan, result))
