"""Products of float32, float64 and their complex types, by cuBLAS."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.device import Gpu
from tensorcore.backends.cuda.elementwise import assign
from tensorcore.backends.cuda.matmul import stacks
from tensorcore.errors import BackendUnavailableError
from tensorcore.spec.dtypes import DType

# The values of cublasMath_t, of which CuPy does not name the second.
_DEFAULT_MATH, _PEDANTIC_MATH = 0, 2
_ALLOC_FAILED = 3  # A value of cublasStatus_t.

# Each type's cudaDataType, compute type and math mode. Only the pedantic ones rule out TF32 whatever the environment
# says. Double precision never uses TF32, and would lose its own tensor cores.
_SETTINGS = {
    "float32": ("CUDA_R_32F", "CUBLAS_COMPUTE_32F_PEDANTIC", _PEDANTIC_MATH),
    "complex64": ("CUDA_C_32F", "CUBLAS_COMPUTE_32F_PEDANTIC", _PEDANTIC_MATH),
    "float64": ("CUDA_R_64F", "CUBLAS_COMPUTE_64F", _DEFAULT_MATH),
    "complex128": ("CUDA_C_64F", "CUBLAS_COMPUTE_64F", _DEFAULT_MATH),
}


def _row_pitch(x: GpuArray) -> int:
    """The leading dimension if cuBLAS can take `x` as rows that follow one another, or else 0."""
    (*stack, down, across), size = stacks.steps(x), x.dtype.itemsize
    if any(offset < 0 or offset % size for offset in (x.pointer, *stack, down)):
        return 0
    rows, columns = x.shape[-2:]
    pitch = down // size if rows > 1 else columns
    return pitch if (columns == 1 or across == size) and columns <= pitch < 2**31 else 0


def _pitch(x: GpuArray) -> int:
    """The same for rows or for columns, so 0 if cuBLAS cannot take `x` at all."""
    return _row_pitch(x) or _row_pitch(stacks.transposed(x))


@contextlib.contextmanager
def _library(gpu: Gpu) -> Iterator[Any]:
    try:
        library = gpu.cupy.cuda.cublas
    except ImportError as error:
        raise BackendUnavailableError(
            "matmul: on a GPU, float32, float64 and complex products need cuBLAS, which did not load; "
            "install tensorcore's `cuda` extra"
        ) from error
    try:
        yield library
    except library.CUBLASError as error:
        if error.status != _ALLOC_FAILED:
            raise
        raise MemoryError(f"matmul: {gpu} has no room for cuBLAS's own memory; delete tensors") from None


@contextlib.contextmanager
def _handle(gpu: Gpu, library: Any, math_mode: int) -> Iterator[int]:
    """This thread's handle. It is CuPy's, so its modes are put back afterwards."""
    try:
        handle = gpu.cupy.cuda.device.get_cublas_handle()
    except library.CUBLASError:
        # A new handle takes memory from outside CuPy's pool, which may be holding all that is free.
        gpu.cupy.get_default_memory_pool().free_all_blocks()
        handle = gpu.cupy.cuda.device.get_cublas_handle()
    their_math, their_pointers = library.getMathMode(handle), library.getPointerMode(handle)
    try:
        library.setMathMode(handle, math_mode)
        library.setPointerMode(handle, library.CUBLAS_POINTER_MODE_HOST)
        yield handle
    finally:
        library.setMathMode(handle, their_math)
        library.setPointerMode(handle, their_pointers)


def _run(a: GpuArray, b: GpuArray, out: GpuArray) -> None:
    if not _row_pitch(out):
        a, b, out = map(stacks.transposed, (b, a, out))
    gpu, (data_name, compute_name, math_mode) = out.device, _SETTINGS[out.dtype.name]
    data_type, one, zero = getattr(gpu.cupy.cuda.runtime, data_name), np.ones((), out.dtype), np.zeros((), out.dtype)

    def matrices(x: GpuArray) -> tuple[int, int, int, int]:
        pitch = _pitch(x)
        # A stride of 0 repeats an operand. It is never valid for the result, even in a stack of one.
        stride = x.strides[0] // x.dtype.itemsize if x.shape[0] > 1 else pitch * max(x.shape)
        return x.pointer, data_type, pitch, stride

    with _library(gpu) as library, _handle(gpu, library, math_mode) as handle:
        for left, right, result in stacks.batches([a, b, out], 1):
            count, rows, columns = result.shape
            # cuBLAS counts in columns, so it sees every matrix transposed, and is asked for b.T @ a.T.
            library.gemmStridedBatchedEx(
                handle,
                *(library.CUBLAS_OP_N if _row_pitch(x) else library.CUBLAS_OP_T for x in (right, left)),
                *(columns, rows, left.shape[-1]),
                *(one.ctypes.data, *matrices(right), *matrices(left)),
                *(zero.ctypes.data, *matrices(result)),
                *(count, getattr(library, compute_name), library.CUBLAS_GEMM_DEFAULT),
            )


def multiply(element: DType, a: GpuArray, b: GpuArray, out: GpuArray) -> None:
    """``out = a @ b`` in `element`, which is the type of `out`."""
    a, b, out = stacks.simplified(a, b, out)
    a, b = (x if x.dtype == element and _pitch(x) else stacks.packed(x, element, element.itemsize) for x in (a, b))
    result = out if _pitch(out) else out.device.empty(out.shape, element)
    _run(a, b, result)
    if result is not out:
        assign(out, result)
