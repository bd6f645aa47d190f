"""What machine code knows of a value. Its *kind* is all that is fixed when the code is made."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tensorcore.accelerator.source import calls
from tensorcore.accelerator.source.reading import is_plain_array
from tensorcore.ir import dtypes
from tensorcore.ir.llvm.instructions import Value
from tensorcore.ir.operations import part_type
from tensorcore.spec.dtypes import DType, row_of

MOST_AXES = 8
_SAMPLED_ITEMS, _MOST_ITEM_KINDS = 32, 3


@dataclass(frozen=True)
class ArrayKind:
    scalar: type
    ndim: int


@dataclass(frozen=True)
class SequenceKind:
    """A list or a tuple. Its items are checked as they are read."""

    cls: type
    items: tuple[Kind, ...]


# For a number or a range it is the class. None is that of a variable which the code may not read.
Kind: TypeAlias = type | ArrayKind | SequenceKind | None
Parts: TypeAlias = tuple[Value, ...]  # A complex number has two.


def kind_of(x: Any, depth: int = 0) -> Kind:
    if type(type(x)) is not type:  # To compare its class could run the program's code.
        return None
    if type(x) in calls.NUMBERS or type(x) is range:
        return type(x)
    if type(x) in (list, tuple) and depth < 3:
        sample = x[:: 1 + len(x) // _SAMPLED_ITEMS] + x[-1:]
        items = tuple(kind for kind in dict.fromkeys(kind_of(item, depth + 1) for item in sample) if kind is not None)
        return SequenceKind(type(x), items[:_MOST_ITEM_KINDS] if all(k in calls.NUMBERS for k in items) else items[:1])
    return ArrayKind(x.dtype.type, x.ndim) if is_plain_array(x) and x.ndim <= MOST_AXES else None


def part_types(dtype: DType) -> list[dtypes.DType]:
    return [part_type(row_of(dtype))] * (2 if dtype.kind == "c" else 1)


class Number(NamedTuple):
    """It is of one of its `kinds`, as its `tag` says if there are several. Kinds of one dtype share their `parts`."""

    kinds: tuple[type, ...]
    parts: dict[DType, Parts]
    tag: Value | None = None
    known: Any = None  # The value of a literal.

    @classmethod
    def of(cls, kind: type, parts: Sequence[Value]) -> Number:
        return cls((kind,), {np.dtype(kind): tuple(parts)})

    @property
    def dtype(self) -> DType:
        """For one whose kinds all have the same."""
        (dtype,) = self.parts
        return dtype

    @property
    def is_index(self) -> bool:
        return all(dtype.kind in "iu" for dtype in self.parts)


@dataclass
class Array:
    """A view of the ndarray at `owner`. Its `serial` is 0 for that very object, and None until a variable has it."""

    dtype: DType
    data: Value
    owner: Value
    serial: Value | None
    is_writable: Value
    shape: list[Value]
    strides: list[Value]

    @property
    def kind(self) -> ArrayKind:
        return ArrayKind(self.dtype.type, len(self.shape))

    def view(self, data: Value, shape: list[Value], strides: list[Value], dtype: DType | None = None) -> Array:
        return Array(self.dtype if dtype is None else dtype, data, self.owner, None, self.is_writable, shape, strides)


class Formula(NamedTuple):
    """A new array that has yet to be computed. `element` writes the code for one, given a way to load from `leaves`."""

    dtype: DType
    shape: list[Value]
    leaves: tuple[Array, ...]
    element: Callable[[Callable[[Array], Parts]], Parts]
    is_vectorised: bool = True


class Range(NamedTuple):
    start: Value
    step: Value
    length: Value


class Listing(NamedTuple):
    """A list or a tuple of the program's."""

    kind: SequenceKind
    address: Value


class Iteration(NamedTuple):
    """As a `Cursor` describes it."""

    pattern: Any
    leaves: list[Any]


def kinds_of(value: Any) -> tuple[Kind, ...] | None:
    """None if no variable can hold it."""
    if type(value) is Number:
        return value.kinds
    return (value.kind,) if type(value) in (Array, Listing) else (range,) if type(value) is Range else None
