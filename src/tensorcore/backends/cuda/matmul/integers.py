"""Products of integers that are too wide for tensor cores."""

from __future__ import annotations

import functools

from tensorcore.backends.cuda import sources
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.matmul import problem, stacks
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.spec.dtypes import DType

# As in integers.cuh.
_LINES = 64
_THREADS = 256

_WORDS = {4: "unsigned", 8: "unsigned long long"}


@functools.cache
def kernel(itemsize: int) -> Kernel:
    name = f"matmul_int{8 * itemsize}"
    entry = f"""
extern "C" __global__ void __launch_bounds__({_THREADS}) {name}({problem.PARAMETERS}) {{
  multiply_tile<{_WORDS[itemsize]}>(problem.at(a, b, out, addend));
}}
"""
    return Kernel(name, sources.read("matmul/problem.cuh") + sources.read("matmul/integers.cuh") + entry)


def multiply(element: DType, a: GpuArray, b: GpuArray, out: GpuArray) -> None:
    """``out = a @ b`` in `element`, which is the type of `out` and has 32 or 64 bits."""
    arrays = stacks.simplified(stacks.cast(a, element), stacks.cast(b, element), out)
    for blocks, arguments in problem.launches(arrays, _LINES, _LINES):
        out.device.launch(kernel(element.itemsize), blocks, _THREADS, arguments)
