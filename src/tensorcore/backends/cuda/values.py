"""Elements of every type as tuples of IR nodes.

The IR has only real types of up to 64 bits, so an element is a tuple of parts: real and imaginary for a complex
number, low and high for a 128-bit integer, and otherwise just itself.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import tensorcore.ir as ir
from tensorcore.ir import operations
from tensorcore.ir.functions.complex_numbers import Complex
from tensorcore.ir.node import UOp
from tensorcore.ir.operations import Value, parts_of
from tensorcore.spec.dtypes import DType, is_inexact, is_storage_only, kind_of, name_of, row_of
from tensorcore.spec.operations import OPERATIONS

Parts: TypeAlias = tuple[UOp, ...]


def part_types(dtype: DType) -> tuple[ir.DType, ...]:
    return tuple(map(ir.DType, row_of(dtype).parts or [name_of(dtype)]))


def joined(x: Parts) -> Value:
    """An element of any type but a 128-bit integer, as the operations take it."""
    return Complex(*x) if x[1:] else x[0]


def choose(condition: UOp, a: Parts, b: Parts) -> Parts:
    return tuple(map(condition.where, a, b))


def convert(x: Parts, source: DType, target: DType) -> Parts:
    """Any cast. A float saturates an integer type, and a complex number gives its real part."""
    if source == target or (is_storage_only(source) and is_storage_only(target)):
        return x
    if is_storage_only(source) or (is_storage_only(target) and is_inexact(source)):
        raise TypeError(f"{name_of(source)} cannot be cast to {name_of(target)}")
    if is_storage_only(target):
        high = x[0].cast(ir.int64) >> 63 if source.kind == "i" else ir.const(0, ir.uint64)
        return x[0].cast(ir.uint64), high.cast(ir.uint64)
    return parts_of(operations.cast(joined(x), row_of(target)))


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


# The steps of reductions that do not treat the halves of a 128-bit integer alike.
_WIDE: dict[str, Callable[[Parts, Parts, DType], Parts]] = {
    "add": lambda a, b, _: _wide_sum(a, b),
    "multiply": lambda a, b, _: _wide_product(a, b),
    "maximum": lambda a, b, dtype: choose(_wide_less(a, b, dtype), b, a),
    "minimum": lambda a, b, dtype: choose(_wide_less(a, b, dtype), a, b),
}


def apply(op: str, dtype: DType, a: Parts, b: Parts) -> Parts:
    """The step of a reduction, on elements of `dtype`."""
    if not is_storage_only(dtype):
        return parts_of(operations.apply(OPERATIONS[op], [joined(a), joined(b)]))
    if op in _WIDE:
        return _WIDE[op](a, b, dtype)
    return tuple(operations.apply(OPERATIONS[op], halves) for halves in zip(a, b, strict=True))
