"""What each elementwise operation means, in NumPy.

A value is a 1-D array with one item per lane. bfloat16 is held as its bits, so that ml_dtypes is not needed.
"""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from tensorcore.ir.dtypes import DType, bfloat16, float32, float64, is_half, limits
from tensorcore.ir.ops import COMPARISONS, Op
from tensorcore.spec.dtypes import Array


def storage(dtype: DType) -> np.dtype[Any]:
    return np.dtype("uint16" if dtype.name == "bfloat16" else dtype.name)


def from_bits(bits: int, dtype: DType) -> Array:
    return np.array([bits], f"u{dtype.bits // 8}").view(storage(dtype))


def to_bits(value: Array) -> int:
    return int(value.view(f"u{value.itemsize}")[0])


@functools.lru_cache(maxsize=1024)
def _encode_float(spelling: str, name: str) -> int:
    # Keyed by the spelling, because as floats -0.0 equals 0.0 and NaN equals nothing.
    with np.errstate(all="ignore"):
        return to_bits(cast(np.array([float.fromhex(spelling)]), float64, DType(name)))


def encode(number: object, dtype: DType) -> int:
    """The bits of `number` as a `dtype`. Floats round; anything else that does not fit is an error."""
    if isinstance(number, np.generic | np.ndarray) and number.ndim == 0:
        number = number.item()
    if dtype.kind == "f" and isinstance(number, numbers.Real):
        return _encode_float(float(number).hex(), dtype.name)
    if not isinstance(number, int):
        raise TypeError(f"{number!r} is not {'a real number' if dtype.kind == 'f' else 'an integer'}")
    low, high = limits(dtype)
    if not low <= number <= high:
        raise OverflowError(f"{number} is outside {low} to {high}")
    return number % (1 << dtype.bits)


def decode(bits: int, dtype: DType) -> Any:
    """The Python number with these bits."""
    if dtype.kind in "iu":
        return bits - (1 << dtype.bits) if dtype.kind == "i" and bits >> dtype.bits - 1 else bits
    return _widen(from_bits(bits, dtype), dtype).item()


def _widen(value: Array, dtype: DType) -> Array:
    if dtype.name == "bfloat16":
        return (value.astype(np.uint32) << 16).view(np.float32)
    return value.astype(np.float32) if dtype.name == "float16" else value


def cast(value: Array, source: DType, target: DType) -> Array:
    if source.name == target.name:
        return value
    value = _widen(value, source)
    if target.name == "bfloat16":
        # A float32 that is rounded to odd leaves the one rounding to the next step. Adding just under half a unit,
        # plus the last bit, rounds to even.
        lanes = (_round_to_odd(Fraction(x), np.float32) if x and math.isfinite(x) else x for x in value.tolist())
        single = np.array(list(lanes), np.float32)
        bits = single.view(np.uint32)
        return np.where(np.isnan(single), 0x7FC0, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
    if source.kind == "f" and target.kind in "iu":
        low, high = limits(target)
        return np.array([0 if math.isnan(x) else int(min(max(x, low), high)) for x in value.tolist()], target.name)
    return value.astype(target.name)


def _round_to_odd(exact: Fraction, dtype: type[np.floating[Any]]) -> Any:
    """`exact`, or its neighbour with an odd last bit. Rounding that to a narrower type rounds `exact` only once."""
    near = dtype(float(exact))
    if not np.isfinite(near) or Fraction(float(near)) == exact or to_bits(np.array([near])) & 1:
        return near
    return np.nextafter(near, dtype(math.inf if exact > float(near) else -math.inf))


def _fma_lane(a: float, b: float, c: float, dtype: DType) -> Any:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    if dtype.bits < 64:
        return _round_to_odd(exact, np.float32 if dtype.name == bfloat16.name else np.float64)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def fma(a: Array, b: Array, c: Array, dtype: DType) -> Array:
    if dtype.kind != "f":
        return np.asarray(a * b + c)
    lanes = zip(*(_widen(operand, dtype).tolist() for operand in (a, b, c)), strict=True)
    return cast(np.array([_fma_lane(x, y, z, dtype) for x, y, z in lanes], np.float64), float64, dtype)


def _minimum(a: Array, b: Array) -> Array:
    return np.where((a != a) | (a < b) | ((a == b) & np.signbit(a)), a, b)


def _maximum(a: Array, b: Array) -> Array:
    return np.where((a != a) | (a > b) | ((a == b) & np.signbit(b)), a, b)


def _integer_power(base: Array, exponent: Array) -> Array:
    # NumPy refuses negative exponents, but a kernel cannot raise: they give the true power, truncated.
    reciprocal = np.where(np.abs(base) == 1, base ** (exponent & 1), 0)
    return np.where(exponent < 0, reciprocal, base ** np.maximum(exponent, 0))


_MEANINGS: dict[Op, Callable[..., Any]] = {
    Op.ADD: np.add,
    Op.SUB: np.subtract,
    Op.MUL: np.multiply,
    Op.DIV: np.divide,
    Op.FLOORDIV: np.floor_divide,
    Op.MOD: np.remainder,
    Op.POW: _integer_power,
    Op.QUOTIENT: lambda a, b: (a - np.fmod(a, b)) // b,
    Op.REMAINDER: np.fmod,
    Op.NEG: np.negative,
    Op.ABS: np.abs,
    Op.SQRT: np.sqrt,
    Op.FLOOR: np.floor,
    Op.MIN: _minimum,
    Op.MAX: _maximum,
    Op.AND: np.bitwise_and,
    Op.OR: np.bitwise_or,
    Op.XOR: np.bitwise_xor,
    Op.NOT: np.invert,
    Op.SHL: np.left_shift,
    Op.SHR: np.right_shift,
    Op.LT: np.less,
    Op.LE: np.less_equal,
    Op.EQ: np.equal,
    Op.NE: np.not_equal,
}


def apply(op: Op, source: DType, target: DType, operands: Sequence[Array]) -> Array:
    """`op` on operands of type `source`. A FUNCTION means what its body builds instead."""
    with np.errstate(all="ignore"):
        if op is Op.WHERE:
            return np.where(operands[0], operands[1], operands[2])
        if op is Op.BITCAST:
            return operands[0].view(storage(target))
        if op is Op.CAST:
            return cast(operands[0], source, target)
        if op is Op.FMA:
            return fma(operands[0], operands[1], operands[2], source)
        result: Array = _MEANINGS[op](*(_widen(operand, source) for operand in operands))
        return cast(result, float32, target) if is_half(source) and op not in COMPARISONS else result
