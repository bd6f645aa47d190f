"""The element types, and the rules that say which one an operation computes in."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Number: TypeAlias = bool | int | float | complex

int128: DType = np.dtype([("low", "<u8"), ("high", "<i8")])
uint128: DType = np.dtype([("low", "<u8"), ("high", "<u8")])

_KINDS = "buifc"
_LOWEST_KIND = {bool: 0, int: 1, float: 3, complex: 4}
_NAMES = {
    np.dtype(name): name
    for name in (
        *("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
        *("float16", "float32", "float64", "complex64", "complex128"),
    )
} | {int128: "int128", uint128: "uint128"}
_NAMES |= {dtype.newbyteorder(): name for dtype, name in _NAMES.items()}


def name_of(dtype: DType) -> str:
    """The dtype's name whatever its byte order, with ``int128`` and ``uint128`` for our structured types."""
    return _NAMES.get(dtype) or dtype.name


def is_element_type(dtype: DType) -> bool:
    return dtype in _NAMES or name_of(dtype) == "bfloat16"


def load_bfloat16(operation: str) -> DType:
    """For bfloat16 values that arrive from outside NumPy."""
    try:
        scalar: type[np.generic] = importlib.import_module("ml_dtypes").bfloat16
        return np.dtype(scalar)
    except ImportError:
        raise TypeError(f"{operation}: bfloat16 values need the package ml_dtypes; install it") from None


def element_type(operation: str, dtype: DTypeLike) -> DType:
    """`dtype` in native byte order, or a TypeError if it is none of our element types."""
    found = np.dtype(dtype)
    if is_element_type(found):
        return found if found.isnative else found.newbyteorder("=")
    if found == "V2":
        raise TypeError(
            f"{operation}: dtype |V2 is not supported; if these are bfloat16 values from np.load, which loses that "
            "type's name, pass x.view(ml_dtypes.bfloat16)"
        )
    raise TypeError(f"{operation}: dtype {found} is not supported; convert the values with astype")


def kind_of(dtype: DType) -> str:
    """NumPy's letter for the kind: b, u, i, f or c. Unlike ``dtype.kind``, it knows bfloat16 and 128-bit integers."""
    if dtype.kind != "V":
        return dtype.kind
    return {"int128": "i", "uint128": "u"}.get(name_of(dtype), "f")


def is_128_bit(dtype: DType) -> bool:
    return dtype.names is not None


def accumulator_of(dtype: DType) -> DType:
    """The type in which sums of `dtype` are kept until they are rounded, once."""
    return np.dtype(np.float32) if dtype.itemsize == 2 and kind_of(dtype) == "f" else dtype


def check_cast(operation: str, what: str, source: DType, target: DType) -> None:
    """Raise a TypeError unless NumPy's ``same_kind`` rule allows the cast. 128-bit integers mix only with integers."""
    if source == target:
        return
    allowed = _KINDS.index(kind_of(source)) <= _KINDS.index(kind_of(target))
    if not allowed or (is_128_bit(source) and not is_128_bit(target)):
        raise TypeError(
            f"{operation}: cannot cast {what} from {name_of(source)} to {name_of(target)} by the 'same_kind' rule"
        )


def _promote_pair(a: DType, b: DType) -> DType:
    if a == b:
        return a
    for half, other in ((a, b), (b, a)):
        if half.kind == "V":  # bfloat16, whose own rules vary between versions of ml_dtypes
            return half if other.itemsize == 1 else np.promote_types(np.float32, accumulator_of(other))
    return np.promote_types(a, b)


def promote(dtypes: Iterable[DType], numbers: Iterable[Number] = ()) -> DType:
    """The common type of arrays and Python numbers. A number has only a kind, no precision (NEP 50)."""
    common: DType | None = None
    for dtype in dtypes:
        common = dtype if common is None else _promote_pair(common, dtype)
    for number in numbers:
        default = np.dtype(type(number))
        if common is None:
            common = default
        elif not holds_kind(common, number):
            common = _promote_pair(common, np.dtype(np.complex64)) if kind_of(common) == "f" else default
    assert common is not None
    return common


def holds_kind(dtype: DType, number: Number) -> bool:
    """Whether a Python number of this kind takes `dtype` without promoting it."""
    return kind_of(dtype) in _KINDS[_LOWEST_KIND[type(number)] :]


def to_double(number: float, dtype: DType) -> float:
    """A real number on its way to the floating `dtype`.

    NumPy takes an integer to its own types through the nearest double. For bfloat16 the bits that a double cannot hold
    are folded into its last one instead, so that the integer is rounded once.
    """
    if isinstance(number, int) and name_of(dtype) == "bfloat16" and (excess := number.bit_length() - 53) > 0:
        return float((number >> excess | (number % (1 << excess) > 0)) << excess)
    return float(number)
