"""DLPack for CPU arrays. NumPy does the work; bfloat16, which it lacks, passes through it labelled as uint16."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from tensorcore.dtypes import Array, load_bfloat16, name_of

_UINT, _BFLOAT = 1, 4  # DLDataTypeCode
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


def export(array: Array, options: dict[str, Any]) -> Any:
    if name_of(array.dtype) != "bfloat16":
        return array.__dlpack__(**options)
    capsule = array.view(np.uint16).__dlpack__(**options)
    _type_code(capsule).value = _BFLOAT
    return capsule


class _Relabelling:
    """A producer whose bfloat16 comes out as uint16."""

    def __init__(self, producer: Any) -> None:
        self._producer = producer
        self.is_bfloat16 = False

    def __dlpack__(self, /, **options: Any) -> Any:
        capsule = self._producer.__dlpack__(**options)
        code = _type_code(capsule)
        self.is_bfloat16 = code.value == _BFLOAT
        if self.is_bfloat16:
            code.value = _UINT
        return capsule


def consume(operation: str, producer: Any) -> Array:
    source = _Relabelling(producer)
    array = np.from_dlpack(source)
    return array.view(load_bfloat16(operation)) if source.is_bfloat16 else array
