"""Products of float32, float64 and their complex types, by cuBLAS."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.device import Gpu
from tensorcore.backends.cuda.elementwise import assign
from tensorcore.backends.cuda.matmul import stacks
from tensorcore.errors import BackendUnavailableError
from tensorcore.spec.dtypes import Array, DType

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
    *stack, down, across = stacks.steps(x)
    size = x.dtype.itemsize
    if any(offset < 0 or offset % size for offset in (x.pointer, *stack, down)):
        return 0
    rows, columns = x.shape[-2:]
    pitch = down // size if rows > 1 else columns
    return pitch if (columns == 1 or across == size) and columns <= pitch < 2**31 else 0


def _pitch(x: GpuArray) -> int:
    """The same for rows or for columns, so 0 if cuBLAS cannot take `x` at all."""
    return _row_pitch(x) or _row_pitch(stacks.transposed(x))


def _library(gpu: Gpu) -> Any:
    try:
        return gpu.cupy.cuda.cublas
    except ImportError as error:
        raise BackendUnavailableError(
            "matmul: on a GPU, float32, float64 and complex products need cuBLAS, which did not load; "
            "install tensorcore's `cuda` extra"
        ) from error


def _handle(gpu: Gpu, library: Any) -> Any:
    """This thread's, which is CuPy's too."""
    try:
        return gpu.cupy.cuda.device.get_cublas_handle()
    except library.CUBLASError:
        # A new handle takes memory from outside CuPy's pool, which may be holding all that is free.
        gpu.cupy.get_default_memory_pool().free_all_blocks()
        return gpu.cupy.cuda.device.get_cublas_handle()


class _Matrices(NamedTuple):
    """A stack as cuBLAS sees it. The steps are in elements."""

    is_transposed: bool
    pitch: int
    stride: int

    @classmethod
    def of(cls, x: GpuArray) -> _Matrices:
        pitch = _pitch(x)
        # A stride of 0 repeats an operand. It is never valid for the result, even in a stack of one.
        stride = x.strides[0] // x.dtype.itemsize if x.shape[0] > 1 else pitch * max(x.shape)
        return cls(not _row_pitch(x), pitch, stride)


class _Gemm:
    """The action that multiplies two stacks. cuBLAS counts in columns, so it is asked for ``b.T @ a.T``."""

    def __init__(self, a: GpuArray, b: GpuArray, out: GpuArray) -> None:
        self.data_name, self.compute_name, self.math_mode = _SETTINGS[out.dtype.name]
        self.count, rows, columns = out.shape
        self.sizes = columns, rows, a.shape[-1]
        self.matrices = tuple(map(_Matrices.of, (a, b, out)))
        self.factors: tuple[Array, Array] = np.ones((), out.dtype), np.zeros((), out.dtype)
        self.one, self.zero = (factor.ctypes.data for factor in self.factors)

    def __call__(self, gpu: Gpu, pointers: list[int]) -> None:
        library = _library(gpu)
        try:
            handle = _handle(gpu, library)
            their_math = library.getMathMode(handle)
            their_pointers = library.getPointerMode(handle)
            try:
                library.setMathMode(handle, self.math_mode)
                library.setPointerMode(handle, library.CUBLAS_POINTER_MODE_HOST)
                self._queue(library, handle, getattr(gpu.cupy.cuda.runtime, self.data_name), pointers)
            finally:
                library.setMathMode(handle, their_math)
                library.setPointerMode(handle, their_pointers)
        except library.CUBLASError as error:
            if error.status != _ALLOC_FAILED:
                raise
            raise MemoryError(f"matmul: {gpu} has no room for cuBLAS's own memory; delete tensors") from None

    def _queue(self, library: Any, handle: int, data_type: int, pointers: list[int]) -> None:
        a, b, out = self.matrices
        a_pointer, b_pointer, out_pointer = pointers
        library.gemmStridedBatchedEx(
            handle,
            library.CUBLAS_OP_T if b.is_transposed else library.CUBLAS_OP_N,
            library.CUBLAS_OP_T if a.is_transposed else library.CUBLAS_OP_N,
            *self.sizes,
            *(self.one, b_pointer, data_type, b.pitch, b.stride, a_pointer, data_type, a.pitch, a.stride),
            *(self.zero, out_pointer, data_type, out.pitch, out.stride),
            *(self.count, getattr(library, self.compute_name), library.CUBLAS_GEMM_DEFAULT),
        )


def _run(a: GpuArray, b: GpuArray, out: GpuArray) -> None:
    if not _row_pitch(out):
        a, b, out = map(stacks.transposed, (b, a, out))
    for batch in stacks.batches([a, b, out], 1):
        out.device.submit(_Gemm(*batch), batch)


def multiply(element: DType, a: GpuArray, b: GpuArray, out: GpuArray) -> None:
    """``out = a @ b`` in `element`, which is the type of `out`."""
    a, b, out = stacks.simplified(a, b, out)
    a, b = (x if x.dtype == element and _pitch(x) else stacks.packed(x, element, element.itemsize) for x in (a, b))
    result = out if _pitch(out) else out.device.empty(out.shape, element)
    _run(a, b, result)
    if result is not out:
        assign(out, result)
