"""The sine, the cosine and the tangent."""

from __future__ import annotations

from tensorcore.ir.dtypes import float32, float64
from tensorcore.ir.functions import coefficients
from tensorcore.ir.functions.angles import HUGE, Angle, reduce, reduce_huge, reduce_roughly
from tensorcore.ir.functions.floats import bits_of, format_of, is_single, polynomial, times_sign_of
from tensorcore.ir.functions.pairs import Pair, add_product, ordered_sum, two_product
from tensorcore.ir.node import Operand, UOp, constant, rarely

UNREDUCED = 0.78  # A little under an eighth of a turn.


def _sine_and_cosine(r: UOp, low: UOp) -> tuple[Pair, Pair]:
    z = r * r
    near, error = add_product(1, r * -0.5, r)
    sine = Pair(r, (z * r).fma(polynomial(z, coefficients.SIN), low * near))
    cosine = Pair(near, (z * z).fma(polynomial(z, coefficients.COS), (-r).fma(low, error)))
    return sine, cosine


def _quadrant(shifted: UOp, quarters: Operand) -> tuple[UOp, UOp]:
    """Whether it takes the cosine of the rest, and an integer whose top bit is the sign."""
    n = bits_of(shifted if not isinstance(quarters, UOp) and quarters == 0 else shifted + quarters)
    return (n & 1).ne(0), n << n.dtype.bits - 2


def sine_of(angle: Angle, quarters: Operand) -> UOp:
    """In float64. Both series are ``first + first * z * (factor + tail)``, and the second term keeps its errors."""
    shifted, r, low = angle
    is_cosine, sign = _quadrant(shifted, quarters)
    z, z_low = two_product(r, r)
    first, slope = is_cosine.where(1, r), is_cosine.where(-r, 1)
    factor = is_cosine.where(-1 / 2, constant(-1 / 6, r.dtype))
    tail = is_cosine.where(z * polynomial(z, coefficients.COS), polynomial(z, coefficients.SIN_TAIL))
    second, second_low = two_product(first, z)
    high, error = add_product(first, second, factor)
    # The derivative of each series has the other's factor.
    moved = (low * slope).fma(z.fma(-2 / 3 - factor, 1), error)
    return times_sign_of(high + second.fma(tail, first.fma(z_low, second_low).fma(factor, moved)), sign)


def huge_sine(x: UOp, quarters: UOp) -> UOp:
    if is_single(x):
        return _sine(x.cast(float64), quarters.cast(float64)).cast(float32)
    return sine_of(reduce_huge(x), quarters)


def _sine(x: UOp, quarters: Operand) -> UOp:
    """``sin(x + quarters * pi / 2)``, where `x` is not negative."""
    if is_single(x):
        shifted, r = reduce_roughly(x)
        z = r * r
        sine = (z * r).fma(polynomial(z, coefficients.SIN), r)
        cosine = z.fma(z.fma(polynomial(z, coefficients.COS), -0.5), 1)
        is_cosine, sign = _quadrant(shifted, quarters)
        ordinary = times_sign_of(is_cosine.where(cosine, sine), sign)
    else:
        ordinary = sine_of(reduce(x), quarters)
    return rarely(x > HUGE[x.dtype.bits], ordinary, huge_sine, x, quarters)


def sin(x: UOp) -> UOp:
    return times_sign_of(_sine(abs(x), 0), x)


def cos(x: UOp) -> UOp:
    return _sine(abs(x), 1)


def of_small_angle(name: str, x: UOp) -> UOp:
    """`sin` or `cos` of a float64 under `UNREDUCED`, which has the same bits without its reduction."""
    angle = Angle(constant(format_of(x).shifter, x.dtype), abs(x), constant(0, x.dtype))
    return times_sign_of(sine_of(angle, 0), x) if name == "sin" else sine_of(angle, 1)


def _tangent_of(angle: Angle) -> UOp:
    shifted, r, low = angle
    is_odd = (bits_of(shifted) & 1).ne(0)
    if is_single(r):
        z = r * r
        near = r + (z * r).fma(polynomial(z, coefficients.TAN), z.fma(low, low))
        return is_odd.where(-1, near) / is_odd.where(near, 1)
    sine, cosine = (ordered_sum(*parts) for parts in _sine_and_cosine(r, low))
    top, top_low = map(is_odd.where, cosine, sine)
    bottom, bottom_low = map(is_odd.where, sine, cosine)
    inverse = 1 / bottom
    q = top * inverse
    residual = (-q).fma(bottom_low, (-q).fma(bottom, top) + top_low)
    return times_sign_of(residual.fma(inverse, q), bits_of(shifted) << r.dtype.bits - 1)


def huge_tangent(x: UOp) -> UOp:
    return _tangent(x.cast(float64)).cast(float32) if is_single(x) else _tangent_of(reduce_huge(x))


def _tangent(x: UOp) -> UOp:
    return rarely(x > HUGE[x.dtype.bits], _tangent_of(reduce(x)), huge_tangent, x)


def tan(x: UOp) -> UOp:
    return times_sign_of(_tangent(abs(x)), x)
