"""DLPack's capsules. For CPU arrays NumPy does the work; bfloat16, which it lacks, passes labelled as uint16."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from tensorcore.spec.dtypes import ELEMENT_TYPES, Array, DType, dtype_named, name_of

CPU, CUDA_MEMORY, _CUDA_PINNED, _CUDA_MANAGED = 1, 2, 3, 13  # DLDeviceType
ON_HOST = (CPU, _CUDA_PINNED)
_UINT = ELEMENT_TYPES["uint16"].dlpack or 0
# The types that NumPy lacks, by their DLDataTypeCode.
_FOREIGN = {row.dlpack: row.name for row in ELEMENT_TYPES.values() if row.package != "numpy"}
_FLAGS_OFFSET, _READ_ONLY, _COPIED = 24, 1, 2
# Where the type code lies in each kind of capsule. The versioned one has a header of 32 bytes.
_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _type_code(capsule: Any) -> ctypes.c_uint8:
    name = _capsule_name(capsule)
    if name not in _CODE_OFFSETS:
        raise BufferError(f"from_dlpack: the capsule {name!r} is not DLPack's, or has been used already")
    return ctypes.c_uint8.from_address(_capsule_pointer(capsule, name) + _CODE_OFFSETS[name])


def _flags(capsule: Any) -> ctypes.c_uint64:
    """A capsule from before DLPack 1.0 has no flags: they read as zero, and setting them does nothing."""
    name = _capsule_name(capsule)
    if name != b"dltensor_versioned":
        return ctypes.c_uint64()
    return ctypes.c_uint64.from_address(_capsule_pointer(capsule, name) + _FLAGS_OFFSET)


def carrier_of(dtype: DType) -> DType:
    """The type under which values pass through NumPy or CuPy."""
    return np.dtype(f"u{dtype.itemsize}") if name_of(dtype) in _FOREIGN.values() else dtype


def label(capsule: Any, dtype: DType, *, read_only: bool = False, copied: bool = False) -> None:
    """Add to a capsule what its maker did not know."""
    if carrier_of(dtype) != dtype:
        _type_code(capsule).value = ELEMENT_TYPES[name_of(dtype)].dlpack or 0
    _flags(capsule).value |= _READ_ONLY * read_only | _COPIED * copied


def is_on_gpu(x: Any) -> bool:
    """Whether `x` is a producer whose memory is on an NVIDIA GPU."""
    if isinstance(x, np.ndarray) or not hasattr(type(x), "__dlpack_device__"):
        return False
    if hasattr(type(x), "is_cuda"):  # PyTorch raises an error for those of its devices that DLPack lacks.
        return bool(x.is_cuda)
    return x.__dlpack_device__()[0] in (CUDA_MEMORY, _CUDA_MANAGED)


def export(array: Array, options: dict[str, Any], *, copied: bool = False) -> Any:
    capsule = array.view(carrier_of(array.dtype)).__dlpack__(**options)
    label(capsule, array.dtype, copied=copied)
    return capsule


class Relabelling:
    """A producer whose bfloat16 comes out as uint16."""

    def __init__(self, operation: str, producer: Any) -> None:
        self._operation, self._producer = operation, producer
        self.is_read_only = False
        self.dtype: DType | None = None  # The true one, if it was relabelled.

    def __dlpack_device__(self) -> Any:
        return self._producer.__dlpack_device__()

    def __dlpack__(self, /, **options: Any) -> Any:
        capsule = self._producer.__dlpack__(**options)
        code = _type_code(capsule)
        self.is_read_only = bool(_flags(capsule).value & _READ_ONLY)
        if code.value in _FOREIGN:
            self.dtype = dtype_named(_FOREIGN[code.value], self._operation)
            code.value = _UINT
        return capsule


def consume(operation: str, producer: Any) -> Array:
    source = Relabelling(operation, producer)
    array = np.from_dlpack(source)
    return array if source.dtype is None else array.view(source.dtype)
