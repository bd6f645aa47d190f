"""The parts of a float32 or a float64, and the polynomials that are evaluated in them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tensorcore.ir.dtypes import DType, unsigned_like
from tensorcore.ir.node import UOp, constant
from tensorcore.ir.numerics import decode, encode

# Up to this many terms, a polynomial is quickest by Horner's rule. Timed on a Zen 4.
_MOST_IN_ONE_CHAIN = 6


class Format(NamedTuple):
    fraction_bits: int
    bias: int

    @property
    def least_normal(self) -> float:
        return 2.0 ** (1 - self.bias)

    @property
    def shifter(self) -> float:
        """Adding this leaves no bits for a fraction, so the sum's low bits are the nearest integer."""
        return 1.5 * 2.0**self.fraction_bits


def format_of(x: UOp) -> Format:
    return {32: Format(23, 127), 64: Format(52, 1023)}[x.dtype.bits]


def is_single(x: UOp) -> bool:
    return x.dtype.bits == 32


def bits_of(x: UOp) -> UOp:
    return x.bitcast(unsigned_like(x.dtype))


def sign_bit(x: UOp) -> UOp:
    return bits_of(x) & 1 << x.dtype.bits - 1


def with_sign_of(magnitude: UOp, x: UOp) -> UOp:
    """`magnitude` with its sign bit set if that of `x` is."""
    return (bits_of(magnitude) | sign_bit(x)).bitcast(x.dtype.vec(max(x.dtype.width, magnitude.dtype.width)))


def times_sign_of(value: UOp, x: UOp) -> UOp:
    """`value`, negated where the top bit of `x` is set. `x` may be an integer of the same size."""
    return (bits_of(value) ^ sign_bit(x)).bitcast(value.dtype)


def at_most(x: UOp, limit: float) -> UOp:
    # Cheaper than `minimum`, which must also order zeros. NaN fails the comparison and so passes through.
    return (x > limit).where(limit, x)


def at_least(x: UOp, limit: float) -> UOp:
    return (x < limit).where(limit, x)


def is_outside(x: UOp, low: float, beyond: float) -> UOp:
    """``not low <= x < beyond``, for limits that are positive, in one comparison."""
    start, stop = encode(low, x.dtype), encode(beyond, x.dtype)
    return bits_of(x) - start >= stop - start


def power_of_two(biased: UOp, like: UOp) -> UOp:
    """The float whose exponent field is the low bits of `biased`."""
    return (biased << format_of(like).fraction_bits).bitcast(like.dtype)


def rough_reciprocal(x: UOp, numerator: float = 1.0) -> UOp:
    """``numerator / x`` within 13%, and exact at powers of two, which `numerator` is too. `x` is positive."""
    return (encode(numerator, x.dtype) + encode(1.0, x.dtype) - bits_of(x)).bitcast(x.dtype)


def split(exact: Fraction, dtype: DType, count: int = 2) -> list[float]:
    """The nearest `dtype` to `exact`, then the nearest to what that leaves out, and so on."""
    parts: list[float] = []
    for _ in range(count):
        parts.append(decode(encode(float(exact - sum(map(Fraction, parts))), dtype), dtype))
    return parts


def horner(x: UOp, coefficients: Sequence[float]) -> UOp:
    *lower, highest = coefficients
    result = constant(highest, x.dtype)
    for coefficient in reversed(lower):
        result = result.fma(x, coefficient)
    return result


def series(x: UOp, coefficients: Sequence[float]) -> UOp:
    """A long one is split into its odd and even terms, whose steps overlap.

    The constant term joins last, so that only one rounding counts in full.
    """
    if len(coefficients) <= _MOST_IN_ONE_CHAIN:
        return horner(x, coefficients)
    odd, even = horner(x * x, coefficients[1::2]), horner(x * x, coefficients[2::2])
    return even.fma(x, odd).fma(x, coefficients[0])


def polynomial(x: UOp, table: Mapping[int, Sequence[float]]) -> UOp:
    return series(x, table[x.dtype.bits])
