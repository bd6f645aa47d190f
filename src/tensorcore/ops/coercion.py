"""Turns whatever holds numbers into a NumPy array, without a copy where there is memory to share."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from tensorcore._kernels import from_number, rounded
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Operand
from tensorcore.memref import dlpack
from tensorcore.ops.meaning import check_meaning, contents, is_instance
from tensorcore.spec.dtypes import NUMBERS, Array, DType, UnsupportedError, dtype_named, element_type
from tensorcore.spec.promotion import OperandType, promote
from tensorcore.spec.refusals import bad_type, bad_value

_UNSUPPORTED = {"O": "object", "S": "string", "U": "string", "T": "string", "M": "datetime", "m": "timedelta"}


def plain_torch_tensor(operation: str, torch: Any, x: Any) -> Any:
    """A torch tensor that means just what its memory holds."""
    if x.is_nested:
        raise UnsupportedError(f"{operation}: a nested torch tensor is not supported; pad it to a regular shape first")
    if type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise UnsupportedError(f"{operation}: {type(x).__name__} has arithmetic of its own; pass a plain torch tensor")
    if x.layout != torch.strided:
        raise UnsupportedError(f"{operation}: a sparse torch tensor ({x.layout}) is not supported; pass x.to_dense()")
    return x.detach().resolve_conj().resolve_neg()  # Lazy signs are not in the memory.


def has_lazy_sign(x: Any) -> bool:
    """Whether `x` is a torch tensor whose memory does not hold its values, so that it is read through a copy."""
    return is_instance(x, "torch", "Tensor") and bool(x.is_conj() or x.is_neg())


def _from_torch(operation: str, torch: Any, x: Any) -> Array:
    x = plain_torch_tensor(operation, torch, x)
    if x.device.type != "cpu":
        share = ", or tc.from_dlpack(x) to stay there" if x.is_cuda else ""
        raise UnsupportedError(f"{operation}: the torch tensor is on {x.device}, not the CPU; pass x.cpu(){share}")
    if x.dtype == torch.bfloat16:
        return np.asarray(x.view(torch.int16).numpy().view(dtype_named("bfloat16", operation)))
    try:
        return np.asarray(x.numpy())
    except TypeError:
        raise UnsupportedError(
            f"{operation}: dtype {x.dtype} is not supported; convert the values with .to()"
        ) from None


def from_producer(operation: str, x: Any) -> Array:
    """The memory of a DLPack producer."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(x, torch.Tensor):
        return _from_torch(operation, torch, x)
    if isinstance(x, np.ndarray):
        return np.asarray(x).view()
    if hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] not in dlpack.ON_HOST:
        share = ", or pass tc.from_dlpack(x) to stay on the GPU" if dlpack.is_on_gpu(x) else ""
        raise UnsupportedError(f"{operation}: the {type(x).__name__} is not in CPU memory; copy it there first{share}")
    return dlpack.consume(operation, x)


def _from_frame(operation: str, frame: Any) -> Array:
    """Column by column, since pandas makes objects of nullable columns, and of bools beside numbers."""
    columns = [to_array(operation, column) for _, column in frame.items()]
    return np.array(columns, promote(element_type(operation, x.dtype) for x in columns)).T


def _convert(operation: str, x: Any) -> Array:
    x = contents(x)
    if is_instance(x, "pandas", "DataFrame"):
        kinds = set(x.dtypes)
        if len(kinds) > 1 or not all(isinstance(kind, np.dtype) for kind in kinds):
            return _from_frame(operation, x)
    check_meaning(operation, x)
    # DLPack lacks some layouts and types, so it is the second choice, except for torch's bfloat16 and lazy signs.
    if hasattr(type(x), "__dlpack__") and (not hasattr(x, "__array__") or hasattr(type(x), "__torch_function__")):
        return from_producer(operation, x)
    array = np.asanyarray(x)
    if array is not x and type(array) is not np.ndarray:  # A reader of files may hand out a masked array.
        check_meaning(operation, array)
    return np.asarray(array)


def to_array(operation: str, x: Any) -> Array:
    """`x` as a plain ndarray of one of our element types, in whatever layout and byte order it has."""
    array = x if type(x) is np.ndarray else _convert(operation, x)
    if array.dtype.char in "?bBhHiIlLqQefdFD":
        return array
    if array.dtype.kind in _UNSUPPORTED or array.dtype.char in "gG":
        what = _UNSUPPORTED.get(array.dtype.kind, "long double")
        source = "" if isinstance(x, np.ndarray) else f", from {type(x).__name__}"
        raise UnsupportedError(
            f"{operation}: {what} values (dtype {array.dtype}{source}) are not supported; convert them with astype"
        )
    element_type(operation, array.dtype)
    return array


def to_operand(operation: str, x: Any) -> Operand:
    """As `to_array`, but an array on a device stays there."""
    return x if type(x) is not np.ndarray and isinstance(x, DeviceArray) else to_array(operation, x)


def to_value(operation: str, x: Any) -> Any:
    """As `to_operand`, but a Python number stays one, since its type is weak."""
    return x if type(x) in NUMBERS else to_operand(operation, x)


def type_of(value: Any) -> OperandType:
    found: OperandType = type(value) if type(value) in NUMBERS else value.dtype
    return found


def settled(value: Any, dtype: DType) -> Operand:
    """A Python number, or any other single value in this process, takes the type in which it is wanted."""
    if type(value) in NUMBERS:
        return from_number(dtype, value)
    operand: Operand = value
    return rounded(value, dtype) if type(value) is np.ndarray and not value.ndim and value.dtype != dtype else operand


def to_target(operation: str, out: Any) -> Operand:
    """An array over the very memory of `out`."""
    if isinstance(out, DeviceArray):
        return out
    if isinstance(out, np.ndarray):
        check_meaning(operation, out)
        return np.asarray(out)
    if has_lazy_sign(out) or getattr(out, "requires_grad", False):
        fault = "has a lazy conj() or sign" if has_lazy_sign(out) else "requires a gradient"
        raise bad_value(f"{operation}: out is a torch tensor that {fault}; pass a plain one")
    if hasattr(type(out), "__dlpack__"):
        array = from_producer(operation, out)
    else:
        try:
            array = np.asarray(memoryview(out))
        except TypeError:
            kind = type(out).__name__
            raise bad_type(f"{operation}: out must be an array, a tensor or a buffer, not {kind}") from None
    if array.size and any(
        stride == 0 and extent > 1 for extent, stride in zip(array.shape, array.strides, strict=True)
    ):
        raise bad_value(f"{operation}: out is broadcast, so its elements share memory; pass a copy of it")
    return array
