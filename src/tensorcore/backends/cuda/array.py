"""An array in a GPU's memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorcore.backends.cuda import exchange, indexing, layout, transfers
from tensorcore.backends.cuda.numpy_calls import ANSWERS
from tensorcore.backends.cuda.storage import Storage
from tensorcore.backends.devices import DeviceArray, relabelled_layout
from tensorcore.memref import dlpack
from tensorcore.spec.dtypes import Array, DType, Shape, element_type, name_of

if TYPE_CHECKING:
    from tensorcore.backends.cuda.device import Gpu


class GpuArray(DeviceArray):
    """A strided view of device memory. Its elements are aligned and in native byte order."""

    device: Gpu
    mixes_with_host, writes_views = False, True

    def __init__(self, storage: Storage, pointer: int, shape: Shape, strides: Shape, dtype: DType) -> None:
        self.storage, self.device, self.backend = storage, storage.gpu, storage.gpu.backend
        self.pointer = pointer
        self.shape = tuple(shape)
        self.strides = tuple(strides)
        self.dtype = dtype

    def __repr__(self) -> str:
        return f"GpuArray(shape={self.shape}, strides={self.strides}, dtype={name_of(self.dtype)}, on {self.device})"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def writeable(self) -> bool:
        return self.storage.writeable

    @property
    def is_ready(self) -> bool:
        self.device.release_finished()
        return self.device.is_done(self.storage.last_write())

    def mark_written(self) -> None:
        """Note that the work queued so far writes to this array. `is_ready` and `read` wait for no more than that."""
        self.storage.mark_written()

    def read(self) -> Array:
        return self.device.download(self)

    def view(self, shape: Shape, strides: Shape, offset: int = 0, dtype: DType | None = None) -> GpuArray:
        """Any view of the same memory, unchecked. `offset` counts bytes from element 0."""
        return GpuArray(self.storage, self.pointer + offset, shape, strides, self.dtype if dtype is None else dtype)

    def view_like(self, phantom: Array) -> GpuArray:
        """The view that `phantom` is of ``layout.phantom(self)``."""
        return self.view(phantom.shape, phantom.strides, layout.offset_of(phantom))

    def broadcast_to(self, shape: Shape) -> GpuArray:
        return self if self.shape == tuple(shape) else self.view_like(np.broadcast_to(layout.phantom(self), shape))

    def transpose(self, axes: Sequence[int]) -> GpuArray:
        return self.view(tuple(self.shape[i] for i in axes), tuple(self.strides[i] for i in axes))

    def relabelled(self, labels: Sequence[int], ndim: int) -> GpuArray:
        return self.view(*relabelled_layout(self.shape, self.strides, labels, ndim))

    def reshape(self, *shape: Any) -> GpuArray:
        """A view, or a copy where NumPy needs one."""
        wanted = np.empty(self.shape, np.dtype([])).reshape(*shape).shape
        strides = layout.reshaped(self, wanted)
        return self.copy().reshape(wanted) if strides is None else self.view(wanted, strides)

    def copy(self, order: str = "C", dtype: DType | None = None) -> GpuArray:
        result = self.device.empty(self.shape, self.dtype if dtype is None else dtype, layout.axis_order(self, order))
        transfers.copy(result, self)
        return result

    def _flat(self, order: str, *, copy: bool) -> GpuArray:
        ordered = self.transpose(layout.axis_order(self, order))
        return (ordered.copy() if copy or not layout.is_dense(ordered) else ordered).reshape(self.size)

    def call(self, method: str, *args: Any) -> tuple[GpuArray, bool]:
        match method:
            case "transpose" | "swapaxes" | "squeeze":
                result = self.view_like(getattr(layout.phantom(self), method)(*args))
            case "__getitem__":
                result = indexing.select(self, *args)
            case "reshape":
                result = self.reshape(*args)
            case "ravel" | "flatten":
                result = self._flat(args[0] if args else "C", copy=method == "flatten")
            case "copy":
                result = self.copy(*args)
            case "astype":
                result = self.copy("K", element_type("astype", *args))
            case _:
                raise TypeError(f"{method} is not supported on {self.device}; move the tensor with .to('cpu')")
        return result, result.storage is self.storage

    def __setitem__(self, index: Any, values: Any) -> None:
        indexing.store(self, index, values)

    def snapshot(self, dtype: DType) -> GpuArray:
        return self.copy("K", dtype)  # The GPU's kernels read a plain matrix.

    def answer(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if function not in ANSWERS:
            return NotImplemented
        result = ANSWERS[function](self, *args, **kwargs)
        return result, isinstance(result, GpuArray) and result.storage is self.storage

    def dlpack_device(self) -> tuple[int, int]:
        return dlpack.CUDA_MEMORY, self.device.index

    def dlpack(self, **options: Any) -> Any:
        return exchange.export(self, **options)

    def cuda_array_interface(self) -> dict[str, Any] | None:
        return exchange.array_interface(self)

    def overlaps(self, other: GpuArray) -> bool:
        """Whether some byte may belong to both. Two imports of one array overlap, though their storages differ."""
        ours, theirs = self.storage, other.storage
        may_meet = ours is theirs or ours.is_borrowed or theirs.is_borrowed
        return may_meet and layout.overlap(self, self.pointer, other, other.pointer)

    def is_same_view(self, other: GpuArray) -> bool:
        """Whether each element is the other's element of the same index."""
        steps = zip(self.shape, self.strides, other.strides, strict=False)
        same_start = (self.pointer, self.shape, self.dtype) == (other.pointer, other.shape, other.dtype)
        return same_start and all(extent == 1 or ours == theirs for extent, ours, theirs in steps)

    def cupy(self) -> Any:
        """A CuPy array over the same memory, which keeps that memory allocated."""
        cupy = self.device.cupy
        start, end = layout.span(self)
        memory = cupy.cuda.UnownedMemory(self.pointer + start, end - start, self.storage, self.device.index)
        return cupy.ndarray(self.shape, self.dtype, cupy.cuda.MemoryPointer(memory, -start), self.strides)
