"""The table of element types, and what it says of NumPy's dtypes."""

from __future__ import annotations

import importlib
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Number: TypeAlias = bool | int | float | complex
Shape: TypeAlias = tuple[int, ...]

NUMBERS: tuple[type, ...] = (bool, int, float, complex)
# NumPy's letters for the kinds. The ``same_kind`` rule allows a cast to the same place or a later one.
KINDS = "buifc"

int128: DType = np.dtype([("low", "<u8"), ("high", "<i8")])
uint128: DType = np.dtype([("low", "<u8"), ("high", "<u8")])


class UnsupportedError(TypeError):
    """An operation is not defined here for these operands. Only this error lets NumPy answer a Tensor's call."""

    is_refusal = True


class ElementType(NamedTuple):
    name: str
    kind: str
    bits: int
    parents: tuple[str, ...]  # The types that it promotes to in one step.
    dlpack: int | None  # Its DLDataTypeCode.
    parts: tuple[str, ...] = ()  # The types of the two halves of a value that is a pair.
    accumulator: str = ""  # The type in which its sums are kept until they are rounded, if that is a wider one.
    storage_only: bool = False  # It has the reductions, and no other arithmetic.
    package: str = "numpy"  # Where its dtype comes from.


_INT, _UINT, _FLOAT, _BFLOAT, _COMPLEX, _BOOL = 0, 1, 2, 4, 5, 6

ELEMENT_TYPES = {
    row.name: row
    for row in (
        ElementType("bool", "b", 8, ("int8", "uint8"), _BOOL),
        ElementType("int8", "i", 8, ("int16", "float16", "bfloat16"), _INT),
        ElementType("uint8", "u", 8, ("int16", "uint16", "float16", "bfloat16"), _UINT),
        ElementType("int16", "i", 16, ("int32", "float32"), _INT),
        ElementType("uint16", "u", 16, ("int32", "uint32", "float32"), _UINT),
        ElementType("int32", "i", 32, ("int64",), _INT),
        ElementType("uint32", "u", 32, ("int64", "uint64"), _UINT),
        ElementType("int64", "i", 64, ("float64",), _INT),
        ElementType("uint64", "u", 64, ("float64",), _UINT),
        ElementType("int128", "i", 128, (), None, parts=("uint64", "uint64"), storage_only=True),
        ElementType("uint128", "u", 128, (), None, parts=("uint64", "uint64"), storage_only=True),
        ElementType("float16", "f", 16, ("float32",), _FLOAT, accumulator="float32"),
        ElementType("bfloat16", "f", 16, ("float32",), _BFLOAT, accumulator="float32", package="ml_dtypes"),
        ElementType("float32", "f", 32, ("float64", "complex64"), _FLOAT),
        ElementType("float64", "f", 64, ("complex128",), _FLOAT),
        ElementType("complex64", "c", 64, ("complex128",), _COMPLEX, parts=("float32", "float32")),
        ElementType("complex128", "c", 128, (), _COMPLEX, parts=("float64", "float64")),
    )
}

_STRUCTURED = {"int128": int128, "uint128": uint128}


def dtype_named(name: str, operation: str = "tensorcore") -> DType:
    """The dtype of a row. Another package's is imported only now."""
    if name in _STRUCTURED:
        return _STRUCTURED[name]
    package = ELEMENT_TYPES[name].package
    try:
        scalar: type[np.generic] = getattr(importlib.import_module(package), name)
    except ImportError:
        raise TypeError(f"{operation}: {name} values need the package {package}; install it") from None
    return np.dtype(scalar)


_NAMES = {dtype_named(row.name): row.name for row in ELEMENT_TYPES.values() if row.package == "numpy"}
_NAMES |= {dtype.newbyteorder(): name for dtype, name in _NAMES.items()}


def name_of(dtype: DType) -> str:
    """The dtype's name whatever its byte order, with ``int128`` and ``uint128`` for our structured types."""
    return _NAMES.get(dtype) or dtype.name


def row_of(dtype: DType) -> ElementType:
    return ELEMENT_TYPES[name_of(dtype)]


def is_element_type(dtype: DType) -> bool:
    return dtype in _NAMES or (dtype.name in ELEMENT_TYPES and ELEMENT_TYPES[dtype.name].package != "numpy")


def element_type(operation: str, dtype: DTypeLike) -> DType:
    """`dtype` in native byte order, or a TypeError if it is none of our element types."""
    found = np.dtype(dtype)
    if is_element_type(found):
        return found if found.isnative else found.newbyteorder("=")
    if found == "V2":
        raise UnsupportedError(
            f"{operation}: dtype |V2 is not supported; if these are bfloat16 values from np.load, which loses that "
            "type's name, pass x.view(ml_dtypes.bfloat16)"
        )
    raise UnsupportedError(f"{operation}: dtype {found} is not supported; convert the values with astype")


def kind_of(dtype: DType) -> str:
    """One of `KINDS`. Unlike ``dtype.kind``, it knows bfloat16 and 128-bit integers."""
    return row_of(dtype).kind


def is_inexact(dtype: DType) -> bool:
    return row_of(dtype).kind in "fc"


def is_storage_only(dtype: DType) -> bool:
    return is_element_type(dtype) and row_of(dtype).storage_only


def accumulator_of(dtype: DType) -> DType:
    """The type in which sums of `dtype` are kept until they are rounded, once."""
    wider = row_of(dtype).accumulator
    return dtype_named(wider) if wider else dtype


def real_part_of(dtype: DType) -> DType:
    row = row_of(dtype)
    return dtype_named(row.parts[0]) if row.kind == "c" else dtype


def is_number(x: Any) -> bool:
    """Whether `x` is a Python number, whose type is weak. NumPy's scalars, which subclass some of them, are not."""
    return type(x) in NUMBERS
