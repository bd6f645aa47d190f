"""Elements of every type as IR, with the casts and the arithmetic of the native kernels, bit for bit.

The IR has only real types of up to 64 bits, so an element is a tuple of parts: real and imaginary for a complex
number, low and high for a 128-bit integer, and otherwise just itself.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TypeAlias

from tensorcore import ir
from tensorcore.dtypes import DType, is_128_bit, kind_of, name_of
from tensorcore.ir import complex_numbers
from tensorcore.ir.complex_numbers import Complex
from tensorcore.ir.node import UOp

Parts: TypeAlias = tuple[UOp, ...]


def part_types(dtype: DType) -> tuple[ir.DType, ...]:
    if is_128_bit(dtype):
        return (ir.uint64,) * 2
    return (ir.DType(f"float{4 * dtype.itemsize}"),) * 2 if dtype.kind == "c" else (ir.DType(name_of(dtype)),)


def choose(condition: UOp, a: Parts, b: Parts) -> Parts:
    return tuple(map(condition.where, a, b))


def convert(x: Parts, source: DType, target: DType) -> Parts:
    """Any cast. A float saturates an integer type, and a complex number gives its real part."""
    if source == target or (is_128_bit(source) and is_128_bit(target)):
        return x
    if is_128_bit(source) or (is_128_bit(target) and kind_of(source) in "fc"):
        raise TypeError(f"{name_of(source)} cannot be cast to {name_of(target)}")
    part, first = part_types(target)[0], x[0]
    if is_128_bit(target):
        high = first.cast(ir.int64) >> 63 if source.kind == "i" else ir.const(0, part)
        return first.cast(part), high.cast(part)
    if target.kind == "c":
        return first.cast(part), x[1].cast(part) if source.kind == "c" else ir.const(0, part)
    if target.kind == "b" and source.kind == "c":
        return (first.ne(0) | x[1].ne(0),)
    return (first.cast(part),)


def _wide_sum(a: Parts, b: Parts) -> Parts:
    low = a[0] + b[0]
    return low, a[1] + b[1] + (low < a[0]).cast(ir.uint64)


def _wide_product(a: Parts, b: Parts) -> Parts:
    (p, q), (r, s) = ((x[0] & 0xFFFFFFFF, x[0] >> 32) for x in (a, b))
    first = q * r + (p * r >> 32)
    second = p * s + (first & 0xFFFFFFFF)
    return a[0] * b[0], q * s + (first >> 32) + (second >> 32) + a[0] * b[1] + a[1] * b[0]


def _wide_less(a: Parts, b: Parts, dtype: DType) -> UOp:
    high = ir.int64 if kind_of(dtype) == "i" else ir.uint64
    return (a[1].cast(high) < b[1].cast(high)) | (a[1].eq(b[1]) & (a[0] < b[0]))


_BY_PARTS: dict[str, Callable[..., UOp]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "maximum": UOp.maximum,
    "minimum": UOp.minimum,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}


def apply(op: str, dtype: DType, *operands: Parts) -> Parts:
    """An elementwise operation or a bitwise one, on elements of `dtype`."""
    if dtype.kind == "c":
        result = complex_numbers.OPERATIONS[op](*(Complex(*x) for x in operands))
        assert isinstance(result, Complex)
        return result
    if is_128_bit(dtype) and op in ("add", "multiply"):
        return (_wide_sum if op == "add" else _wide_product)(*operands)
    if is_128_bit(dtype) and op in ("maximum", "minimum"):
        a, b = operands
        return choose(_wide_less(a, b, dtype), *((b, a) if op == "maximum" else (a, b)))
    return tuple(map(_BY_PARTS[op], *operands))
