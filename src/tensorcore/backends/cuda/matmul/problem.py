"""The argument that our matmul kernels take, as problem.cuh declares it."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.launches import Derived
from tensorcore.backends.cuda.matmul import stacks
from tensorcore.spec.dtypes import Array, Shape

_STACK_AXES = 3
_MATRICES = np.dtype([("start", np.uint64), ("strides", np.int64, _STACK_AXES + 2)])
_PROBLEM = np.dtype([("arrays", _MATRICES, 4), ("shape", np.int32, _STACK_AXES + 2), ("depth", np.int32)], align=True)
_BYTES = np.dtype(f"V{_PROBLEM.itemsize}")  # CuPy takes longer over a type with fields.
_WORDS_APART = _MATRICES.itemsize // 8


def count_tiles(shape: Shape, rows: int, columns: int) -> int:
    return math.prod(shape[:-2]) * -(-shape[-2] // rows) * -(-shape[-1] // columns)


def _with_starts(words: Array, *pointers: int) -> Array:
    problem = words.copy()
    problem[: _WORDS_APART * len(pointers) : _WORDS_APART] = pointers
    return problem.view(_BYTES)


def launches(arrays: Sequence[GpuArray], rows: int, columns: int) -> Iterator[tuple[int, Derived]]:
    """The number of blocks and the Problem of each launch. `arrays` are a, b, out, and perhaps the addend."""
    for batch in stacks.batches(arrays, _STACK_AXES):
        a, _, out, *_ = batch
        problem = np.zeros((), _PROBLEM)
        problem["arrays"][: len(batch)] = [(0, stacks.steps(x)) for x in batch]
        problem["shape"], problem["depth"] = out.shape, a.shape[-1]
        words = problem.reshape(1).view(np.uint64)
        yield count_tiles(out.shape, rows, columns), Derived(functools.partial(_with_starts, words), tuple(batch))
