"""Shares GPU memory with other libraries through DLPack. As on the CPU, bfloat16 passes labelled as uint16."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from tensorcore import dtypes
from tensorcore.backends.cuda import exchange
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.registry import CUDA
from tensorcore.ops import dlpack
from tensorcore.ops.coercion import has_lazy_sign, plain_torch_tensor


def export(x: GpuArray, *, dl_device: tuple[int, int] | None = None, copy: bool | None = None, **options: Any) -> Any:
    if dtypes.is_128_bit(x.dtype):
        raise BufferError(f"DLPack has no type for {dtypes.name_of(x.dtype)}")
    if dl_device is not None and tuple(dl_device) != (dlpack.CUDA, x.device.index):
        if dl_device[0] != dlpack.CPU or copy is False:
            raise BufferError(f"DLPack: the tensor is on {x.device}, not on device {dl_device}; move it with .to()")
        return dlpack.export(x.read(), {name: value for name, value in options.items() if name != "stream"})
    if copy:
        x = x.copy("K")
    if not x.writeable and (options.get("max_version") or (0,))[0] < 1:
        raise BufferError("DLPack: before version 1.0, it cannot say that the tensor is read-only; export t.copy()")
    is_bfloat16 = dtypes.name_of(x.dtype) == "bfloat16"
    capsule = exchange.lend(x.view(x.shape, x.strides, dtype=np.dtype(np.uint16)) if is_bfloat16 else x, options)
    dlpack.label(capsule, bfloat16=is_bfloat16, read_only=not x.writeable, copied=bool(copy))
    return capsule


def consume(operation: str, x: Any) -> GpuArray:
    gpu = CUDA.gpu(operation, x.__dlpack_device__()[1])
    is_copy = has_lazy_sign(x)
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(x, torch.Tensor):
        x = plain_torch_tensor(operation, torch, x)
    source = dlpack.Relabelling(x)
    array = exchange.borrow(operation, gpu, source)
    array.storage.writeable = not (source.is_read_only or is_copy)
    return (
        array.view(array.shape, array.strides, dtype=dtypes.load_bfloat16(operation)) if source.is_bfloat16 else array
    )
