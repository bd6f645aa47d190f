"""Products of float16, bfloat16, int8 and uint8 on tensor cores.

They use `mma` on every card. Only `wgmma` reaches the peak of an H100 or H200, and we have no kernel for it.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from tensorcore.backends.cuda import sources
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.launches import scalar_argument
from tensorcore.backends.cuda.matmul import problem, stacks
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.spec.dtypes import Array, DType, Shape, name_of

# As kChunkBytes and kStageBytes in mma_operand.cuh.
_CHUNK_BYTES = 16
_STAGE_BYTES = 128

# A multiprocessor does roughly this many multiply-adds in the time that it takes to fetch one element from L2.
_FETCH_COST = 64

_FILES = ("ptx.cuh", "matmul/problem.cuh", "matmul/mma_operand.cuh", "matmul/mma_result.cuh", "matmul/mma.cuh")


class Tiling(NamedTuple):
    """A block's part of the result, how its warps divide that, and the length of its pipeline."""

    rows: int
    columns: int
    warps_down: int
    warps_across: int
    stages: int

    @property
    def threads(self) -> int:
        return 32 * self.warps_down * self.warps_across

    @property
    def shared_bytes(self) -> int:
        return self.stages * (self.rows + self.columns) * _STAGE_BYTES


TILINGS = (
    Tiling(128, 256, 2, 4, 3),  # The most that a multiprocessor's registers hold.
    Tiling(128, 128, 2, 4, 3),  # The largest for cards with 99 KiB of shared memory.
    Tiling(64, 64, 2, 2, 4),
    Tiling(16, 32, 1, 2, 8),  # A few rows only stream `b`, which takes many blocks with many copies in flight.
)


def choose_tiling(shape: Shape, multiprocessors: int, most_shared_bytes: int) -> Tiling:
    """The one that gives the busiest multiprocessor the least to do. The choice changes no bit of the result."""

    def cost(tiling: Tiling) -> int:
        waves = -(-problem.count_tiles(shape, tiling.rows, tiling.columns) // multiprocessors)
        return waves * (tiling.rows * tiling.columns + _FETCH_COST * (tiling.rows + tiling.columns))

    return min((tiling for tiling in TILINGS if tiling.shared_bytes <= most_shared_bytes), key=cost)


@functools.cache
def kernel(element: str, left_along_depth: bool, right_along_depth: bool, tiling: Tiling) -> Kernel:
    name = f"matmul_{element}_{tiling.rows}x{tiling.columns}"
    kind = element.capitalize()
    settings = ", ".join(str(x).lower() for x in (left_along_depth, right_along_depth, *tiling))
    entry = f"""
extern "C" __global__ void __launch_bounds__({tiling.threads}, 1)
    {name}({problem.PARAMETERS}, {kind}::Value alpha, {kind}::Value beta, bool is_narrow) {{
  Multiplier<{kind}, {settings}>::run(problem.at(a, b, out, addend), alpha, beta, is_narrow);
}}
"""
    return Kernel(name, "".join(map(sources.read, _FILES)) + entry, tiling.shared_bytes)


def sum_type(element: DType) -> DType:
    return np.dtype(np.int32 if element.itemsize == 1 else np.float32)


def _has_aligned_rows(x: GpuArray) -> bool:
    *outer, inner = stacks.steps(x)
    is_contiguous = x.shape[-1] == 1 or inner == x.dtype.itemsize
    return is_contiguous and not any(offset % _CHUNK_BYTES for offset in (x.pointer, *outer))


def _readable(x: GpuArray, element: DType) -> GpuArray:
    """`x` if cp.async can read its rows or its columns, or else a copy."""
    if x.dtype == element and (_has_aligned_rows(x) or _has_aligned_rows(stacks.transposed(x))):
        return x
    return stacks.packed(x, element, _CHUNK_BYTES)


def multiply(
    element: DType,
    a: GpuArray,
    b: GpuArray,
    out: GpuArray,
    alpha: Array | None = None,
    beta: Array | None = None,
    addend: GpuArray | None = None,
) -> None:
    """``out = alpha * (a @ b) + beta * addend``, with `a` and `b` cast to `element`.

    `out` has that type or the type of its sums, and so has the addend. All the arrays have one stack shape.
    """
    gpu = out.device
    results = [out] if addend is None else [out, addend]
    a, b, *results = stacks.simplified(a, b, *results)
    a, b = _readable(a, element), _readable(b, element)
    tiling = choose_tiling(results[0].shape, gpu.multiprocessors, gpu.most_shared_bytes)
    code = kernel(name_of(element), _has_aligned_rows(a), _has_aligned_rows(stacks.transposed(b)), tiling)
    factors = [scalar_argument(1 if x is None else x, sum_type(element)) for x in (alpha, beta)]
    for blocks, arguments in problem.launches([a, b, *results], tiling.rows, tiling.columns):
        gpu.launch(code, blocks, tiling.threads, [*arguments, *factors, np.bool_(out.dtype == element)])
