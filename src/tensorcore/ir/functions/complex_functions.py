"""Functions of complex values, with the branch cuts and the special values of C99.

A power is repeated multiplication for a whole exponent within ±100, `sqrt` for 0.5, and otherwise ``exp(b * log(a))``.
"""

from __future__ import annotations

import math

from tensorcore.ir.dtypes import int32
from tensorcore.ir.functions import exact
from tensorcore.ir.functions.complex_numbers import Complex, choose, divide, multiply
from tensorcore.ir.functions.floats import rough_reciprocal
from tensorcore.ir.functions.logarithms import log_of_pair, reduce
from tensorcore.ir.functions.pairs import Pair, ordered_sum, two_product
from tensorcore.ir.functions.roots import by_size, safe_scale
from tensorcore.ir.node import UOp, constant, function
from tensorcore.spec.elementwise import MOST_LITERAL_EXPONENT

# The largest whole number whose exponential is finite, and that exponential.
_LARGEST_EXP = {32: (88, 1.6516362549940018e38), 64: (709, 8.218407461554972e307)}


def _number(re: float, im: float, like: UOp) -> Complex:
    return Complex(constant(re, like.dtype), constant(im, like.dtype))


def _is_zero(z: Complex) -> UOp:
    return z.re.eq(0) & z.im.eq(0)


def _on_the_side_of(magnitude: UOp, im: UOp) -> UOp:
    """With the sign of `im`, unless that is NaN: CPUs give their NaNs different signs, and it must not spread."""
    return exact.copysign(magnitude, exact.isnan(im).where(0, im))


def conjugate(z: Complex) -> Complex:
    return Complex(z.re, -z.im)


def isnan(z: Complex) -> UOp:
    return exact.isnan(z.re) | exact.isnan(z.im)


def isinf(z: Complex) -> UOp:
    return exact.isinf(z.re) | exact.isinf(z.im)


def isfinite(z: Complex) -> UOp:
    return exact.isfinite(z.re) & exact.isfinite(z.im)


def sign(z: Complex) -> Complex:
    """``z / |z|``. One infinite part gives its own direction."""
    length = function("hypot", *z)
    endless = Complex(*(exact.isinf(part).where(exact.sign(part), 0) for part in z))
    divisor = length.eq(0).where(1, length)
    result = choose(length.eq(math.inf) & isinf(z), endless, Complex(z.re / divisor, z.im / divisor))
    result = choose(exact.isinf(z.re) & exact.isinf(z.im), _number(math.nan, math.nan, length), result)
    return choose(length.eq(0), _number(0, 0, length), result)


def reciprocal(z: Complex) -> Complex:
    flat = abs(z.im) <= abs(z.re)
    large, small = flat.where(z.re, z.im), flat.where(z.im, z.re)
    ratio = small / large
    divisor = large + small * ratio
    return Complex(flat.where(1, ratio) / divisor, -flat.where(ratio, 1) / divisor)


def sqrt(z: Complex) -> Complex:
    scale = safe_scale(by_size(*z)[0])
    x, y = abs(z.re) * scale, z.im * scale
    large = ((x + x.fma(x, y * y).sqrt()) * 0.5).sqrt() * rough_reciprocal(scale).sqrt()
    large = exact.isinf(z.re).where(math.inf, large)
    small = abs(z.im) / large.eq(0).where(1, large + large)
    root = choose(z.re < 0, Complex(small, large), Complex(large, small))
    root = choose(exact.isinf(z.im), _number(math.inf, math.inf, x), root)
    return Complex(root.re, _on_the_side_of(root.im, z.im))


def exp(z: Complex) -> Complex:
    # A part may be finite where the length is not. So up to two factors are taken out of that, and put back last.
    step, factor = _LARGEST_EXP[z.re.dtype.bits]
    x, direction = z.re, Complex(function("cos", z.im), function("sin", z.im))
    for _ in range(2):
        is_large = x > step
        x = is_large.where(x - step, x)
        direction = choose(is_large, Complex(direction.re * factor, direction.im * factor), direction)
    length = function("exp", x)
    result = Complex(length * direction.re, z.im.eq(0).where(z.im, length * direction.im))
    # Without an angle, only a length of zero or of infinity says anything.
    limit = choose(x < 0, Complex(length, _on_the_side_of(length, z.im)), Complex(length, result.im))
    return choose(exact.isinf(x) & ~exact.isfinite(z.im), limit, result)


def log(z: Complex) -> Complex:
    large, small = by_size(*z)
    scale = safe_scale(large)
    # The squares keep their errors, since near the unit circle only the last bits of their sum count.
    first, second = (two_product(part * scale, part * scale) for part in (large, small))
    total, error = ordered_sum(first.high, second.high)
    square = Pair(total, error + (first.low + second.low))
    ordinary = log_of_pair(square, doublings=reduce(scale)[0] * -2) * 0.5
    re = isinf(z).where(math.inf, _is_zero(z).where(-math.inf, ordinary))
    return Complex(re, function("arctan2", z.im, z.re))


def _whole_power(z: Complex, n: UOp) -> Complex:
    """By the very products that a literal exponent is recorded as."""
    count, result = abs(n).cast(int32), z
    for bit in reversed(range(MOST_LITERAL_EXPONENT.bit_length() - 1)):
        squared = multiply(result, result)
        stepped = choose((count & 1 << bit).ne(0), multiply(squared, z), squared)
        result = choose(count >= 2 << bit, stepped, result)
    return choose(n < 0, divide(_number(1, 0, n), result), result)


def power(a: Complex, b: Complex) -> Complex:
    result = exp(multiply(b, log(a)))
    result = choose(_is_zero(a), _number(0, 0, a.re), result)
    result = choose(b.im.eq(0) & b.re.eq(0.5), sqrt(a), result)
    is_whole = b.im.eq(0) & b.re.floor().eq(b.re) & (abs(b.re) <= MOST_LITERAL_EXPONENT)
    result = choose(is_whole, _whole_power(a, b.re), result)
    result = choose(_is_zero(a) & ~(b.re > 0), _number(math.nan, math.nan, a.re), result)
    return choose(_is_zero(b), _number(1, 0, a.re), result)
