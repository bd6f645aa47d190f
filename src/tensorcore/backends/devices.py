"""Memory that is not this process's own, and what a Tensor needs of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tensorcore._kernels import convert, strided
from tensorcore.spec.dtypes import Array, DType, Shape

if TYPE_CHECKING:
    from tensorcore.backends.protocol import Backend


class Device(ABC):
    """A place that holds arrays. The CPU is not one of these: it is the string "cpu", and holds NumPy arrays."""

    @abstractmethod
    def _place(self, values: Array) -> DeviceArray:
        """A copy of `values`, which may be a broadcast view, on this device."""

    def _empty(self, shape: Shape, dtype: DType) -> DeviceArray:
        """An array with arbitrary values."""
        return self._place(np.broadcast_to(np.zeros((), dtype), shape))


class DeviceArray(ABC):
    """An array on a device. An operation checks its shape and dtype, and hands it to its backend as it is."""

    shape: Shape
    dtype: DType
    strides: Shape
    device: Device
    backend: Backend
    # Such an array's backend fetches operands from any of its devices.
    spans_devices = False
    # Whether NumPy arrays beside it are sent over unasked. Scalars always are.
    mixes_with_host = True
    # Whether a result can be written straight into any view of one.
    writes_views = False

    @property
    def writeable(self) -> bool:
        return True

    @property
    @abstractmethod
    def is_ready(self) -> bool:
        """Whether its value has been computed. Never blocks."""

    @abstractmethod
    def read(self) -> Array:
        """Wait for the value and bring it here."""

    @abstractmethod
    def call(self, method: str, *args: Any) -> tuple[DeviceArray, bool]:
        """The result of one of ndarray's methods for views and copies, and whether it shares this array's storage."""

    @abstractmethod
    def __setitem__(self, index: Any, values: Any) -> None: ...

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @abstractmethod
    def relabelled(self, labels: Sequence[int], ndim: int) -> DeviceArray:
        """The view that `relabelled_layout` describes."""

    def flattened(self) -> DeviceArray:
        """Its values in C order, as a vector."""
        return self.call("ravel", "C")[0]

    def overlaps(self, other: Self) -> bool:
        """Whether a write to one could change the other in the middle of an operation."""
        return False

    def snapshot(self, dtype: DType) -> DeviceArray | None:
        """A copy for `pack` to keep on the device, or None if packed matrices live in this process."""
        return None

    def answer(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """What one of NumPy's functions, or of ndarray's methods or properties, gives for this first argument.

        The answer comes in a pair with whether it is a view of this array. NotImplemented declines.
        """
        return NotImplemented

    def dlpack_device(self) -> tuple[int, int] | None:
        """None if DLPack cannot describe this memory."""
        return None

    def dlpack(self, **options: Any) -> Any:
        """A capsule, if there is a `dlpack_device`."""
        raise NotImplementedError

    def cuda_array_interface(self) -> dict[str, Any] | None:
        """None if that protocol cannot describe this memory."""
        return None


def relabelled_layout(shape: Shape, strides: Shape, labels: Sequence[int], ndim: int) -> tuple[Shape, Shape]:
    """The shape and strides of a view with `ndim` axes, where `labels` says which of them each old axis becomes.

    Axes with the same label become their diagonal. One of length one is dropped by the label -1.
    """
    extents = dict(zip(labels, shape, strict=True))
    steps = [sum(stride for own, stride in zip(labels, strides, strict=True) if own == axis) for axis in range(ndim)]
    return tuple(extents.get(axis, 1) for axis in range(ndim)), tuple(steps)


def relabelled(x: Array | DeviceArray, labels: Sequence[int], ndim: int) -> Array | DeviceArray:
    if isinstance(x, DeviceArray):
        return x.relabelled(labels, ndim)
    return strided(x, *relabelled_layout(x.shape, x.strides, labels, ndim))


def cast_operand(x: Array | DeviceArray, dtype: DType) -> Array | DeviceArray:
    """By NumPy's rules."""
    if x.dtype == dtype:
        return x
    return x.call("astype", dtype)[0] if isinstance(x, DeviceArray) else convert(x, dtype)
