"""An array in a GPU's memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, final

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.cuda import exchange, indexing, transfers
from tensorcore.backends.cuda.numpy_calls import ANSWERS
from tensorcore.backends.cuda.storage import Storage
from tensorcore.backends.strided import StridedArray
from tensorcore.memref import dlpack
from tensorcore.spec.dtypes import Array, DType, Shape, element_type, name_of

if TYPE_CHECKING:
    from tensorcore.backends.cuda.device import Gpu


@final
class GpuArray(StridedArray):
    """A strided view of device memory. Its elements are aligned and in native byte order."""

    device: Gpu
    storage: Storage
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
        return GpuArray(self.storage, self.pointer + offset, shape, strides, self.dtype if dtype is None else dtype)

    def broadcast_to(self, shape: Shape) -> GpuArray:
        return self if self.shape == tuple(shape) else self.view_like(np.broadcast_to(layout.phantom(self), shape))

    def copy(self, order: str = "C", dtype: DType | None = None) -> GpuArray:
        result = self.device.empty(self.shape, self.dtype if dtype is None else dtype, layout.axis_order(self, order))
        transfers.copy(result, self)
        return result

    def astype(self, dtype: DType) -> GpuArray:
        return self.copy("K", element_type("astype", dtype))

    def select(self, index: Any) -> GpuArray:
        return indexing.select(self, index)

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
        return may_meet and layout.overlap(self, other, other.pointer - self.pointer)

    def is_same_view(self, other: GpuArray) -> bool:
        """Whether each element is the other's element of the same index."""
        steps = zip(self.shape, self.strides, other.strides, strict=False)
        same_start = (self.pointer, self.shape, self.dtype) == (other.pointer, other.shape, other.dtype)
        return same_start and all(extent == 1 or ours == theirs for extent, ours, theirs in steps)
