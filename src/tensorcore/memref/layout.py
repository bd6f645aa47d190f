"""Checks that a dtype, sizes and strides make a descriptor that stays within its memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, DType

INT64_MAX = 2**63 - 1
# NumPy's limit, beyond which a descriptor could have no view.
MAX_RANK = 64


def native_element_type(operation: str, dtype: DTypeLike) -> DType:
    """`dtype`, if compiled code can read it as it is."""
    native = dtypes.element_type(operation, dtype)
    if native != np.dtype(dtype):
        raise ValueError(
            f"{operation}: dtype {np.dtype(dtype)} is not in native byte order; "
            "convert the values with x.astype(x.dtype.newbyteorder('='))"
        )
    return native


def integer(operation: str, name: str, value: SupportsIndex) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{operation}: {name} must be an integer, not {value!r}") from None


def integers(operation: str, name: str, values: Iterable[SupportsIndex]) -> tuple[int, ...]:
    try:
        return tuple(operator.index(value) for value in values)
    except TypeError:
        raise TypeError(f"{operation}: {name} must be a sequence of integers, not {values!r}") from None


def dense_strides(sizes: tuple[int, ...]) -> tuple[int, ...]:
    """Row-major strides, in elements."""
    return tuple(math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


def element_strides(operation: str, array: Array) -> tuple[int, ...]:
    """The array's strides, in elements."""
    # Any stride describes an axis along which no step is ever taken.
    steps = [stride for stride, size in zip(array.strides, array.shape, strict=True) if size > 1]
    if array.size and any(step % array.itemsize for step in steps):
        raise ValueError(
            f"{operation}: byte strides {array.strides} are not a multiple of the {array.itemsize}-byte element; "
            "pass x.copy()"
        )
    return tuple(stride // array.itemsize for stride in array.strides)


def check_rank(operation: str, rank: int) -> None:
    if not 0 <= rank <= MAX_RANK:
        raise ValueError(f"{operation}: rank {rank} is out of range; it must be from 0 to {MAX_RANK}")


def check_alignment(operation: str, address: int, dtype: DType) -> None:
    # NumPy asks no alignment of our structured 128-bit types, whereas LLVM may load an i128 as one aligned vector.
    alignment = dtype.itemsize if dtype.names else dtype.alignment
    if address % alignment:
        raise ValueError(
            f"{operation}: address {address:#x} is not aligned to the {alignment} bytes that compiled code assumes "
            f"for {dtypes.name_of(dtype)}; pass a copy"
        )


def check_sizes(operation: str, sizes: tuple[int, ...], dtype: DType) -> None:
    check_rank(operation, len(sizes))
    if any(size < 0 for size in sizes):
        raise ValueError(f"{operation}: sizes {sizes} include a negative one; each must be 0 or more")
    # An empty axis excuses nothing: the other sizes still multiply into strides.
    if math.prod(size for size in sizes if size) * dtype.itemsize > INT64_MAX:
        raise ValueError(
            f"{operation}: the product of sizes {sizes} overflows 64 bits at {dtype.itemsize} bytes an element; "
            "use smaller sizes"
        )


def check_reach(
    operation: str, sizes: tuple[int, ...], strides: tuple[int, ...], offset: int, dtype: DType, nbytes: int
) -> None:
    """Refuse a layout with an element outside a buffer of `nbytes` bytes."""
    if len(strides) != len(sizes):
        raise ValueError(f"{operation}: sizes {sizes} and strides {strides} differ in length; give one stride per size")
    capacity = nbytes // dtype.itemsize
    buffer = f"the buffer of {capacity} {dtypes.name_of(dtype)} elements"
    if not 0 <= offset <= capacity:
        raise ValueError(f"{operation}: offset {offset} is outside {buffer}; it counts elements from the start")
    if 0 not in sizes:
        spans = [(size - 1) * stride for size, stride in zip(sizes, strides, strict=True)]
        first = offset + sum(span for span in spans if span < 0)
        last = offset + sum(span for span in spans if span > 0)
        if first < 0 or last >= capacity:
            raise ValueError(
                f"{operation}: sizes {sizes}, strides {strides} and offset {offset} reach elements {first} to {last}, "
                f"outside {buffer}; strides and offset count elements, not bytes"
            )
    if any(abs(stride) * dtype.itemsize > INT64_MAX for stride in strides):
        raise ValueError(f"{operation}: strides {strides} overflow 64 bits when counted in bytes; use smaller strides")
