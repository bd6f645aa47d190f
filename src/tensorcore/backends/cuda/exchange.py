"""Shares GPU memory with other libraries, by DLPack and by the CUDA array interface.

CuPy makes and opens the capsules, and orders the two sides' streams by an event. As on the CPU, bfloat16 passes
labelled as uint16.

Dropping the last reference to memory that we lent waits until the GPU is idle, unless it went by DLPack to the default
stream. Borrowed memory is held until our queued work is done; the next operation, read or `is_ready` then lets it go.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorcore.backends import layout
from tensorcore.memref import dlpack
from tensorcore.spec.dtypes import element_type, name_of, row_of

if TYPE_CHECKING:
    from tensorcore.backends.cuda.array import GpuArray
    from tensorcore.backends.cuda.device import Gpu

# Both protocols give this number to CUDA's default stream. DLPack also has None, and PyTorch has used 0.
_LEGACY_STREAM = 1
_DEFAULT_STREAM = (_LEGACY_STREAM, None, 0)


def _runs_backwards(x: GpuArray) -> bool:
    """PyTorch has no negative strides, so such a view is not shared."""
    return any(stride < 0 and extent > 1 for extent, stride in zip(x.shape, x.strides, strict=True))


def array_interface(x: GpuArray) -> dict[str, Any] | None:
    """Version 3 of the CUDA array interface, or None for a view that cannot be shared by it."""
    if x.dtype.kind not in "biufc" or _runs_backwards(x):
        return None
    x.storage.lend(to_another_stream=True)  # The consumer does not say where it works.
    return {
        "version": 3,
        "shape": x.shape,
        "typestr": x.dtype.str,
        "strides": None if layout.is_dense(x) else tuple(map(abs, x.strides)),
        "data": (x.pointer if x.size else 0, not x.writeable),
        "stream": _LEGACY_STREAM,
    }


def _lend(x: GpuArray, options: dict[str, Any]) -> Any:
    """A capsule of `x`. The consumer's stream waits for the work that has been queued."""
    if _runs_backwards(x):
        raise BufferError("DLPack: a GPU tensor with negative strides cannot be shared; export t.copy()")
    cupy, strides = x.device.cupy, tuple(map(abs, x.strides))
    last = sum((extent - 1) * stride for extent, stride in zip(x.shape, strides, strict=True))
    with x.device.current():
        # As its owner, the storage stays allocated for as long as the consumer has the memory.
        memory = cupy.cuda.UnownedMemory(x.pointer, last + x.dtype.itemsize if x.size else 0, x.storage, x.device.index)
        capsule = cupy.ndarray(x.shape, x.dtype, cupy.cuda.MemoryPointer(memory, 0), strides).__dlpack__(**options)
    x.storage.lend(to_another_stream=options.get("stream") not in _DEFAULT_STREAM)
    return capsule


def export(x: GpuArray, *, dl_device: tuple[int, int] | None = None, copy: bool | None = None, **options: Any) -> Any:
    if row_of(x.dtype).dlpack is None:
        raise BufferError(f"DLPack has no type for {name_of(x.dtype)}")
    if dl_device is not None and tuple(dl_device) != x.dlpack_device():
        if dl_device[0] != dlpack.CPU or copy is False:
            raise BufferError(f"DLPack: the tensor is on {x.device}, not on device {dl_device}; move it with .to()")
        options.pop("stream", None)
        return dlpack.export(x.read(), options, copied=True)
    if copy:
        x = x.copy("K")
    if not x.writeable and (options.get("max_version") or (0,))[0] < 1:
        raise BufferError("DLPack: before version 1.0, it cannot say that the tensor is read-only; export t.copy()")
    capsule = _lend(x.view(x.shape, x.strides, dtype=dlpack.carrier_of(x.dtype)), options)
    dlpack.label(capsule, x.dtype, read_only=not x.writeable, copied=bool(copy))
    return capsule


def borrow(operation: str, gpu: Gpu, producer: Any, *, writeable: bool) -> GpuArray:
    """The producer's memory. Our stream waits for the work that the producer has queued."""
    cuda, source = gpu.cupy.cuda, dlpack.Relabelling(operation, producer)
    # A CuPy producer takes the current stream to be its own, so the caller's must stay current while it is asked.
    with gpu.entered():
        array = gpu.cupy.from_dlpack(source)
        produced = gpu.record(cuda.get_current_stream())
    gpu = gpu.backend.gpu(operation, array.data.device_id)  # Managed memory need not name its device to DLPack.
    with gpu.current():
        gpu.stream.wait_event(produced.event)
    dtype = element_type(operation, array.dtype if source.dtype is None else source.dtype)
    if array.data.ptr % dtype.itemsize:
        raise BufferError(f"{operation}: the GPU memory is not aligned to its {dtype} elements; pass a copy")
    return gpu.borrowed(array, dtype, writeable=writeable and not source.is_read_only)
