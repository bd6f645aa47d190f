"""The types of IR nodes: scalars, vectors of them, pointers to either, and void for effects."""

from __future__ import annotations

import functools
import operator
from typing import NamedTuple

from tensorcore.errors import IRError
from tensorcore.spec.dtypes import ELEMENT_TYPES

# Each element's kind, in NumPy's letters, and the bits that it occupies in memory. Pairs are left to the IR's users.
ELEMENTS = {row.name: (row.kind, row.bits) for row in ELEMENT_TYPES.values() if not row.parts} | {"void": ("V", 0)}
_HALVES = frozenset(row.name for row in ELEMENT_TYPES.values() if row.accumulator)


class DType(NamedTuple):
    """The type of a node: `width` lanes of the element `name`, or the addresses of that many.

    Examples
    --------
    >>> from tensorcore import ir
    >>> ir.float32.vec(4), ir.float32.vec(4).ptr(), ir.float32.vec(4).scalar
    (float32x4, ptr<float32x4>, float32)
    """

    name: str
    width: int = 1
    is_pointer: bool = False

    @property
    def kind(self) -> str:
        """``"b"``, ``"i"``, ``"u"`` or ``"f"`` as in NumPy, and ``"V"`` for void."""
        return ELEMENTS[self.name][0]

    @property
    def bits(self) -> int:
        """The size of one element in memory."""
        return ELEMENTS[self.name][1]

    @property
    def scalar(self) -> DType:
        """The type of one element."""
        return DType(self.name)

    def vec(self, width: int) -> DType:
        """The type of `width` elements; ``vec(1)`` is the scalar."""
        if operator.index(width) < 1:
            raise IRError(f"vec: a vector has at least one lane, not {width}")
        return DType(self.name, int(width))

    def ptr(self) -> DType:
        """The type of a pointer that loads and stores this type."""
        return DType(self.name, self.width, True)

    def __repr__(self) -> str:
        value = self.name if self.width == 1 else f"{self.name}x{self.width}"
        return f"ptr<{value}>" if self.is_pointer else value


void = DType("void")
bool_ = DType("bool")
int8, int16, int32, int64 = (DType(f"int{bits}") for bits in (8, 16, 32, 64))
uint8, uint16, uint32, uint64 = (DType(f"uint{bits}") for bits in (8, 16, 32, 64))
float16, float32, float64 = (DType(f"float{bits}") for bits in (16, 32, 64))
bfloat16 = DType("bfloat16")


def is_value(dtype: object) -> bool:
    """Whether `dtype` is a scalar or vector type."""
    return isinstance(dtype, DType) and not dtype.is_pointer and dtype.name != "void" and dtype.name in ELEMENTS


def is_half(dtype: DType) -> bool:
    return dtype.name in _HALVES


def signed_like(dtype: DType) -> DType:
    """The signed integer type with the same size and width."""
    return DType(f"int{dtype.bits}", dtype.width)


def unsigned_like(dtype: DType) -> DType:
    """The unsigned integer type with the same size and width."""
    return DType(f"uint{dtype.bits}", dtype.width)


@functools.cache
def limits(dtype: DType) -> tuple[int, int]:
    """The least and the greatest value of a bool or integer type."""
    if dtype.kind == "i":
        return -(1 << dtype.bits - 1), (1 << dtype.bits - 1) - 1
    return 0, 1 if dtype.kind == "b" else (1 << dtype.bits) - 1
