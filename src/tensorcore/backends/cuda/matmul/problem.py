"""The arguments that our matmul kernels take, as problem.cuh declares it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.matmul import stacks
from tensorcore.spec.dtypes import Shape

_STACK_AXES = 3
_MATRICES = np.dtype([("start", np.uint64), ("strides", np.int64, _STACK_AXES + 2)])
_PROBLEM = np.dtype([("arrays", _MATRICES, 4), ("shape", np.int32, _STACK_AXES + 2), ("depth", np.int32)], align=True)
# The first parameters of a kernel. The pointers come apart from the rest, since a plan changes only them.
PARAMETERS = "Problem problem, char* a, char* b, char* out, char* addend"


def count_tiles(shape: Shape, rows: int, columns: int) -> int:
    return math.prod(shape[:-2]) * -(-shape[-2] // rows) * -(-shape[-1] // columns)


def launches(arrays: Sequence[GpuArray], rows: int, columns: int) -> Iterator[tuple[int, list[Any]]]:
    """The number of blocks and the PARAMETERS of each launch. `arrays` are a, b, out, and perhaps the addend."""
    for batch in stacks.batches(arrays, _STACK_AXES):
        a, b, out, *addend = batch
        problem = np.zeros((), _PROBLEM)
        problem["arrays"][: len(batch)] = [(0, stacks.steps(x)) for x in batch]
        problem["shape"], problem["depth"] = out.shape, a.shape[-1]
        yield count_tiles(out.shape, rows, columns), [problem, a, b, out, addend[0] if addend else np.int64(0)]
