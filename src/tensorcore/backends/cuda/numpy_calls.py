"""What a CPU tensor leaves to NumPy and an array on a GPU can do too: further views, and small methods."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.devices import DeviceArray
from tensorcore.spec.dtypes import element_type, real_part_of

if TYPE_CHECKING:
    from tensorcore.backends.cuda.array import GpuArray


def _viewing(function: Callable[..., Any]) -> Callable[..., GpuArray]:
    return lambda a, *args, **kwargs: a.view_like(function(layout.phantom(a), *args, **kwargs))


def _reshape(a: GpuArray, shape: Any, *more: int, order: str = "C") -> GpuArray:
    wanted = np.empty(a.shape, np.dtype([])).reshape(shape, *more, order=order).shape  # type: ignore[call-overload]
    if order.upper() == "F" or layout.axis_order(a, order) != tuple(range(a.ndim)):
        return a.T.reshape(wanted[::-1]).T
    return a.reshape(wanted)


def _part(a: GpuArray, position: int) -> GpuArray:
    """The real or the imaginary part."""
    if a.dtype.kind == "c":
        real = real_part_of(a.dtype)
        return a.view(a.shape, a.strides, position * real.itemsize, real)
    return a.device._place(np.broadcast_to(np.zeros((), a.dtype), a.shape)) if position else a


def _view(a: GpuArray, dtype: Any = None) -> GpuArray:
    target = a.dtype if dtype is None else element_type("view", dtype)
    if target.itemsize != a.dtype.itemsize or (dtype is not None and not np.dtype(dtype).isnative):
        raise TypeError(f"view: on {a.device}, the dtype must be native and of the same size; move it with .to('cpu')")
    return a.view(a.shape, a.strides, dtype=target)


def _fill(a: GpuArray, value: Any) -> None:
    if shape := value.shape if isinstance(value, DeviceArray) else np.shape(value):
        raise ValueError(f"fill: the value must be a scalar, but has shape {shape}")
    a[...] = value


ANSWERS: dict[Any, Callable[..., Any]] = {
    **{f: _viewing(f) for f in (np.transpose, np.matrix_transpose, np.swapaxes, np.moveaxis, np.squeeze)},
    np.flip: lambda a, axis=None: _viewing(np.flip)(a, axis) if a.ndim else a.copy(),
    np.expand_dims: lambda a, axis: a.reshape(np.expand_dims(layout.phantom(a), axis).shape),
    np.reshape: lambda a, shape, order="C": _reshape(a, shape, order=order),
    np.ravel: lambda a, order="C": a.ravel(order),
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a, axis=None: np.size(layout.phantom(a), axis),
    np.ndarray.reshape: _reshape,
    np.ndarray.fill: _fill,
    np.ndarray.view: _view,
    np.ndarray.item: lambda a, *index: a.read().item(*index),
    np.ndarray.tolist: lambda a: a.read().tolist(),
    np.ndarray.tobytes: lambda a, order="C": a.read().tobytes(order),
    np.ndarray.itemsize: lambda a: a.dtype.itemsize,
    np.ndarray.nbytes: lambda a: a.size * a.dtype.itemsize,
    np.ndarray.real: lambda a: _part(a, 0),
    np.ndarray.imag: lambda a: _part(a, 1),
}
