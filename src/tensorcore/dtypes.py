"""The element types, and the rules that say which one an operation computes in."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]

int128: DType = np.dtype([("low", "<u8"), ("high", "<i8")])
uint128: DType = np.dtype([("low", "<u8"), ("high", "<u8")])

_NAMES = {
    np.dtype(name): name
    for name in (
        *("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
        *("float16", "float32", "float64", "complex64", "complex128"),
    )
} | {int128: "int128", uint128: "uint128"}


def name_of(dtype: DType) -> str:
    """The dtype's name whatever its byte order, with ``int128`` and ``uint128`` for our structured types."""
    return _NAMES.get(dtype) or _NAMES.get(dtype.newbyteorder("=")) or dtype.name


def element_type(operation: str, dtype: DTypeLike) -> DType:
    """`dtype` in native byte order, or a TypeError if it is none of our element types."""
    found = np.dtype(dtype)
    if found in _NAMES:
        return found
    native = found if found.isnative else found.newbyteorder("=")
    if native in _NAMES or native.name == "bfloat16":
        return native
    raise TypeError(f"{operation}: dtype {found} is not supported; convert the values with astype")
