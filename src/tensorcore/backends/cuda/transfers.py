"""Copies to a GPU, from it, and within it."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.cuda.elementwise import assign
from tensorcore.spec.dtypes import Array, element_type

if TYPE_CHECKING:
    from tensorcore.backends.cuda.array import GpuArray
    from tensorcore.backends.cuda.device import Gpu

# CUDA queues a copy of up to this many bytes without waiting, so a scalar operand does not hold the caller up.
_QUEUED_BYTES = 64 * 1024


def copy(out: GpuArray, source: GpuArray) -> None:
    """``out[...] = source``, which broadcasts and casts. The two may overlap."""
    spread, gpu = source.broadcast_to(out.shape), out.device
    if out.size == 0 or spread.is_same_view(out):
        return
    if source.overlaps(out):
        spread = source.copy("K").broadcast_to(out.shape)
    order = layout.axis_order(out)
    if out.dtype == spread.dtype and layout.is_dense(out, order) and layout.is_dense(spread, order):
        gpu.submit(_copy_within, [out, spread, out.size * out.dtype.itemsize])
    else:
        assign(out, spread)
    out.mark_written()


def _copy_within(gpu: Gpu, args: list[int]) -> None:
    target, source, size = args
    _queue_copy(gpu, target, source, size, "memcpyDeviceToDevice")


def _queue_copy(gpu: Gpu, target: int, source: int, size: int, direction: str) -> None:
    runtime = gpu.cupy.cuda.runtime
    with gpu.current():
        runtime.memcpyAsync(target, source, size, getattr(runtime, direction), gpu.stream.ptr)


def send(target: GpuArray, values: Array) -> None:
    """Fill `target`, which is dense and has its axes in the order of those of `values`."""
    gpu = target.device
    is_small = values.nbytes <= _QUEUED_BYTES
    host = np.array(values.transpose(layout.axis_order(values)), target.dtype, order="C", copy=is_small or None)
    _queue_copy(gpu, target.pointer, host.ctypes.data, host.nbytes, "memcpyHostToDevice")
    if is_small:
        gpu.keep(host)
    else:  # The caller may change its array as soon as we return.
        gpu.wait(gpu.record())


def upload(gpu: Gpu, values: Array) -> GpuArray:
    """`values` on the GPU, to be read only: what is broadcast is sent once, and is broadcast there too."""
    compact = values
    if 0 in values.strides:
        compact = values[tuple(slice(None) if stride else slice(0, 1) for stride in values.strides)]
    result = gpu.empty(compact.shape, element_type("upload", values.dtype), layout.axis_order(compact))
    if result.size:
        gpu.send(result, compact)
    result.mark_written()
    return result.broadcast_to(values.shape)


def download(x: GpuArray) -> Array:
    """A copy on the host. It waits for the writes to `x`, and not for whatever was queued after them."""
    gpu, order = x.device, layout.axis_order(x)
    ordered = x.transpose(order)
    host = np.empty(ordered.shape, x.dtype)
    # Another library may have queued a write that we know nothing of, so a shared array waits its turn.
    with contextlib.nullcontext() if x.storage.is_shared else gpu.overtaking(x.storage.last_write()):
        if host.size:
            source = ordered if layout.is_dense(ordered) else ordered.copy()
            _queue_copy(gpu, host.ctypes.data, source.pointer, host.nbytes, "memcpyDeviceToHost")
            gpu.wait(gpu.record())
    gpu.release_finished()
    return host.transpose([order.index(axis) for axis in range(x.ndim)])
