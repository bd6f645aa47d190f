"""Makes tensors."""

from __future__ import annotations

import copyreg
import operator
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore._kernels import convert
from tensorcore.backends.devices import Device
from tensorcore.backends.protocol import Backend
from tensorcore.backends.registry import list_backends
from tensorcore.ops.coercion import from_producer, has_lazy_sign, plain_torch_tensor, to_array
from tensorcore.ops.meaning import check_meaning, is_instance
from tensorcore.ops.wide_integers import to_wide
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, is_number
from tensorcore.tensor.tensor import Tensor, resolve_device


def _values(operation: str, x: Any, dtype: DTypeLike | None) -> Array:
    if dtype is None:
        return to_array(operation, x)
    target = dtypes.element_type(operation, dtype)
    if dtypes.is_storage_only(target):
        return x if isinstance(x, np.ndarray) and x.dtype == target else to_wide(operation, x, target)
    array = to_array(operation, x)
    if dtypes.is_storage_only(array.dtype):
        raise TypeError(f"{operation}: read 128-bit integers with tc.to_pyint before converting them")
    # Python's integers are converted from the source, where NumPy can see that one does not fit.
    return convert(x if is_number(x) or isinstance(x, list | tuple) else array, np.dtype(dtype))


def _holder_of(x: Any) -> Backend | None:
    """The backend on whose kind of device another library's array is."""
    return next((backend for backend in list_backends() if backend._holds(x)), None)


def _borrowed(operation: str, backend: Backend, x: Any) -> Tensor:
    producer = plain_torch_tensor(operation, sys.modules["torch"], x) if is_instance(x, "torch", "Tensor") else x
    return Tensor._wrap(backend._borrow(operation, producer, writeable=not has_lazy_sign(x)))


def asarray(x: Any, dtype: DTypeLike | None = None, device: str | Device | None = None) -> Tensor:
    """Wrap `x` as a Tensor, without a copy where possible.

    Parameters
    ----------
    x : array_like or Tensor
    dtype : dtype, optional
        Another dtype than that of `x` makes a copy, cast as by `numpy.asarray`.
    device : "cpu", "cuda", "cuda:N" or device, optional
        By default, where `x` is.

    Examples
    --------
    >>> array = np.zeros(2)
    >>> tensor = tc.asarray(array)
    >>> tensor += 1
    >>> array
    array([1., 1.])
    """
    target = resolve_device("asarray", device)
    if not isinstance(x, Tensor) and (backend := _holder_of(x)) and backend.available:
        x = _borrowed("asarray", backend, x)
    if isinstance(x, Tensor):
        tensor = x[...] if x._is_scalar else x
        tensor = tensor if dtype is None else tensor.astype(dtype, copy=False)
        return tensor if device is None else tensor.to(target)
    # A view of its own keeps the tensor's shape and flags apart from those of the caller's array.
    return Tensor._wrap(_values("asarray", x, dtype).view()).to(target)


def _pickled(tensor: Tensor) -> tuple[Any, ...]:
    values = tensor.read()
    return (operator.getitem, (asarray(values), ())) if tensor._is_scalar else (asarray, (values,))


copyreg.pickle(Tensor, _pickled)


def from_dlpack(x: Any) -> Tensor:
    """Share the memory of a DLPack producer, on the CPU or a GPU. What is read-only stays read-only.

    Memory from a library other than NumPy, PyTorch or tensorcore arrives read-only if that library lacks DLPack 1.0,
    or if NumPy is 2.2.4 or older. A torch tensor with a pending conjugation or negation cannot be shared, and gives a
    read-only copy. Pinned host memory counts as the CPU's.

    Examples
    --------
    >>> tc.from_dlpack(np.arange(3.0))
    Tensor([0., 1., 2.], dtype=float64)
    """
    if isinstance(x, Tensor):
        return x[...]
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"from_dlpack: {type(x).__name__} has no __dlpack__ method; use tc.asarray")
    check_meaning("from_dlpack", x)
    if backend := _holder_of(x):
        return _borrowed("from_dlpack", backend, x)
    array = to_array("from_dlpack", from_producer("from_dlpack", x))
    if has_lazy_sign(x):  # A write to the copy would be lost.
        array.flags.writeable = False
    return Tensor._wrap(array)


def _filled(operation: str, shape: Any, value: Array, device: str | Device | None) -> Tensor:
    target = resolve_device(operation, device)
    if isinstance(target, Device):
        return Tensor._wrap(target._place(np.broadcast_to(value, shape)))
    return Tensor._wrap(np.full(shape, value, value.dtype))


def full(shape: Any, fill_value: Any, dtype: DTypeLike | None = None, device: str | Device | None = None) -> Tensor:
    """A new tensor filled with one value.

    Parameters
    ----------
    shape : int or tuple of ints
    fill_value : scalar
    dtype : dtype, optional
        By default, that of `fill_value`.
    device : "cpu", "cuda", "cuda:N" or device, optional

    Examples
    --------
    >>> tc.full(2, 7, dtype="int8")
    Tensor([7, 7], dtype=int8)
    """
    return _filled("full", shape, _values("full", fill_value, dtype), device)


def ones(shape: Any, dtype: DTypeLike | None = None, device: str | Device | None = None) -> Tensor:
    """A new tensor of ones, float64 by default. The parameters are those of `full`.

    Examples
    --------
    >>> tc.ones(2)
    Tensor([1., 1.], dtype=float64)
    """
    return _filled("ones", shape, _values("ones", 1, np.dtype(dtype)), device)


def zeros(shape: Any, dtype: DTypeLike | None = None, device: str | Device | None = None) -> Tensor:
    """A new tensor of zeros, float64 by default. The parameters are those of `full`.

    Examples
    --------
    >>> tc.zeros(2, "int32")
    Tensor([0, 0], dtype=int32)
    """
    element = dtypes.element_type("zeros", np.dtype(dtype))
    if resolve_device("zeros", device) == "cpu":
        return Tensor._wrap(np.zeros(shape, element))  # Its pages cost nothing until they are touched.
    return _filled("zeros", shape, np.zeros((), element), device)


def empty(shape: Any, dtype: DTypeLike | None = None, device: str | Device | None = None) -> Tensor:
    """A new tensor whose values are arbitrary, float64 by default. The parameters are those of `full`.

    Examples
    --------
    >>> tc.empty((2, 3)).shape
    (2, 3)
    """
    element = dtypes.element_type("empty", np.dtype(dtype))
    target = resolve_device("empty", device)
    if isinstance(target, Device):
        return Tensor._wrap(target._empty(np.empty(shape, np.dtype([])).shape, element))  # NumPy checks the shape.
    return Tensor._wrap(np.empty(shape, element))
