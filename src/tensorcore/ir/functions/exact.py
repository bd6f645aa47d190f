"""Signs, tests, rounding to whole numbers, and bit counts: all that is exact but takes more than one node."""

from __future__ import annotations

import math

from tensorcore.ir.dtypes import float32, is_half, signed_like, uint8
from tensorcore.ir.functions.floats import bits_of, format_of, with_sign_of
from tensorcore.ir.node import UOp, constant


def sign(x: UOp) -> UOp:
    if x.dtype.kind == "u":
        return x.minimum(1)
    if x.dtype.kind == "i":
        return x.minimum(1).maximum(-1)
    # The magnitude is left for a zero or a NaN.
    return (abs(x) > 0).where(copysign(constant(1, x.dtype), x), abs(x))


def copysign(a: UOp, b: UOp) -> UOp:
    return with_sign_of(abs(a), b)


def signbit(x: UOp) -> UOp:
    return x.bitcast(signed_like(x.dtype)) < 0


def isnan(x: UOp) -> UOp:
    return x.ne(x)


def isinf(x: UOp) -> UOp:
    return abs(x).eq(math.inf) if x.dtype.kind == "f" else x.ne(x)


def isfinite(x: UOp) -> UOp:
    return abs(x) < math.inf if x.dtype.kind == "f" else x.eq(x)


def floor(x: UOp) -> UOp:
    return x.floor() if x.dtype.kind == "f" else x


def ceil(x: UOp) -> UOp:
    return -(-x).floor() if x.dtype.kind == "f" else x


def trunc(x: UOp) -> UOp:
    return with_sign_of(abs(x).floor(), x) if x.dtype.kind == "f" else x


def rint(x: UOp) -> UOp:
    if is_half(x.dtype):
        return rint(x.cast(float32)).cast(x.dtype)
    # From here on every float is whole, so a sum with it is rounded.
    whole = 2.0 ** format_of(x).fraction_bits
    return with_sign_of((abs(x) < whole).where(abs(x) + whole - whole, x), x)


def clip(x: UOp, low: UOp, high: UOp) -> UOp:
    if x.dtype.kind != "f":
        return x.maximum(low).minimum(high)
    # Each choice keeps its second value if either is NaN, which is what a CPU's own maximum and minimum do.
    raised = (x < low).where(low, x)
    clipped = (high < raised).where(high, raised)
    return (low.ne(low) | high.ne(high)).where(math.nan, clipped)


def bitwise_count(x: UOp) -> UOp:
    """Neighbouring counts are added in fields of 2, 4 and 8 bits."""
    size = x.dtype.bits
    ones = (1 << size) // 255
    n = bits_of(abs(x))
    n = n - (n >> 1 & 0x55 * ones)
    n = (n & 0x33 * ones) + (n >> 2 & 0x33 * ones)
    n = n + (n >> 4) & 0x0F * ones
    # The top byte of this product is the sum of all the bytes.
    return n if size == 8 else (n * ones >> size - 8).cast(uint8)


def fmax(a: UOp, b: UOp) -> UOp:
    return a.ne(a).where(b, b.ne(b).where(a, a.maximum(b)))


def fmin(a: UOp, b: UOp) -> UOp:
    return a.ne(a).where(b, b.ne(b).where(a, a.minimum(b)))
