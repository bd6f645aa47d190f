"""``//`` and ``%``. No CPU divides vectors of integers, so they are multiplied by a floating reciprocal.

What depends on the divisor alone is most of the cost, and is computed once when that is a scalar.
"""

from __future__ import annotations

from tensorcore.ir.dtypes import float32, float64, int32, uint64
from tensorcore.ir.functions.floats import bits_of, format_of, is_single
from tensorcore.ir.node import UOp, elementwise, number_in, rarely
from tensorcore.ir.numerics import encode
from tensorcore.ir.ops import Op

# A 64-bit quotient is found in two steps, of which the first leaves out this many bits.
_LOW_BITS = 14
# This outweighs the four roundings in an estimate, which is then never too large.
_UNDERESTIMATE = 1 - 2.0**-50


def _short_quotient(a: UOp, b: UOp) -> UOp:
    """Up to 32 bits. ``a / b + 0.5 / |b|`` has the same floor, and is further from a whole number than its error."""
    y = b.cast(float64) if b.dtype.bits == 32 else b.cast(int32).cast(float32)
    inverse = y.eq(0).where(0, 1 / y)
    # Rounding to nearest gives the floor of what is a half larger.
    offset = abs(inverse).fma(0.5, -0.5)
    if a.dtype.name == "uint32":
        # Only signed lanes convert in one step, so these move down by half their range.
        x, offset = (a ^ 1 << 31).cast(int32).cast(float64), inverse.fma(2.0**31, offset)
    else:
        x = a.cast(int32).cast(y.dtype)
    return bits_of(x.fma(inverse, offset) + format_of(x).shifter).cast(a.dtype)


def _unsigned_quotient(a: UOp, b: UOp) -> UOp:
    inverse = _UNDERESTIMATE / b.cast(float64)
    shifter = format_of(inverse).shifter
    # The shift drops the bits that belong to the shifter.
    first = bits_of(a.cast(float64).fma(inverse * 2.0**-_LOW_BITS, -0.5) + shifter) << _LOW_BITS
    rest = a - first * b
    second = bits_of(rest.cast(float64).fma(inverse, -0.5) + shifter) - encode(shifter, float64)
    quotient = first + second
    return (rest - second * b >= b).where(quotient + 1, quotient)


def _long_quotient(a: UOp, b: UOp) -> UOp:
    if a.dtype.kind == "u":
        return b.eq(0).where(0, _unsigned_quotient(a, b))
    # A negative quotient is ``~((|a| - 1) // |b|)``. This is all ones for one, and zero otherwise.
    flip = a.eq(0).where(0, (a ^ b) >> 63)
    quotient = _unsigned_quotient((abs(a) + flip).cast(uint64), abs(b).cast(uint64))
    return b.eq(0).where(0, quotient.cast(a.dtype) ^ flip)


def _is_left_to_the_ir(a: UOp, b: UOp) -> bool:
    """A compiler does better with a constant, if the CPU can multiply such lanes or it is a power of two."""
    known = number_in(b)
    return a.dtype.kind == "f" or (known is not None and (a.dtype.bits < 64 or (known > 0 and known.bit_count() == 1)))


def floor_divide(a: UOp, b: UOp) -> UOp:
    if _is_left_to_the_ir(a, b):
        return a // b
    return _long_quotient(a, b) if a.dtype.bits == 64 else _short_quotient(a, b)


def remainder(a: UOp, b: UOp) -> UOp:
    return a % b if _is_left_to_the_ir(a, b) else b.eq(0).where(0, a - floor_divide(a, b) * b)


def any_fmod(a: UOp, b: UOp) -> UOp:
    if is_single(a):
        return fmod_of_magnitudes(a.cast(float64), b.cast(float64)).cast(float32)
    return elementwise(Op.REMAINDER, a, b)


def fmod_of_magnitudes(a: UOp, b: UOp) -> UOp:
    """While the quotient's whole part fits a float, it is right or one too large, and either leaves an exact rest."""
    quotient = (a / b).floor()
    rest = (-quotient).fma(b, a)
    is_hard = (quotient >= 2.0 ** format_of(a).fraction_bits) | rest.ne(rest)
    return rarely(is_hard, (rest < 0).where(rest + b, rest), any_fmod, a, b)
