"""Time the five main operations beside NumPy, and measure the error of both."""

import statistics
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import tensorcore as tc
from tensorcore import _kernels
from tensorcore.cli.accuracy import error_meter
from tensorcore.spec.dtypes import Array

# OpenBLAS's idle threads spin for about this long after a call, and would take a core from whoever is timed next.
_SETTLE_SECONDS = 0.15
_ROUND_SECONDS = 0.02


class _Case(NamedTuple):
    name: str
    dtype: str
    shapes: list[tuple[int, ...]]
    ours: Callable[..., Any]
    numpy: Callable[..., Any]


_CASES = [
    _Case("matmul", "float32", [(1024, 1024)] * 2, tc.matmul, np.matmul),
    _Case("matmul", "float64", [(100_000, 3, 3)] * 2, tc.matmul, np.matmul),
    _Case("matmul", "float16", [(256, 256)] * 2, tc.matmul, np.matmul),
    _Case("matmul", "int32", [(384, 384)] * 2, tc.matmul, np.matmul),
    _Case("dot", "float32", [(200_000,)] * 2, tc.dot, np.dot),
    _Case("sum", "float32", [(10_000_000,)], tc.sum, np.sum),
    _Case("sum axis 0", "float32", [(2_000_000, 3)], lambda x: tc.sum(x, axis=0), lambda x: np.sum(x, axis=0)),
    _Case("scale", "float32", [(10_000_000,)], lambda x: tc.scale(x, 2.5), lambda x: x * 2.5),
    _Case("add", "float32", [(10_000_000,)] * 2, tc.add, np.add),
]


def _seconds(function: Callable[..., Any], inputs: list[Array]) -> float:
    time.sleep(_SETTLE_SECONDS)
    timer = timeit.Timer(lambda: function(*inputs))
    calls = max(1, int(_ROUND_SECONDS / timer.timeit(1)))
    return statistics.median(timer.repeat(5, calls)) / calls


def _errors(case: _Case, inputs: list[Array]) -> list[str]:
    results = [case.ours(*inputs), case.numpy(*inputs)]
    if inputs[0].dtype.kind == "i":
        exact = case.numpy(*(x.astype(np.float64) for x in inputs))
        return ["exact" if np.array_equal(result, exact) else "WRONG" for result in results]
    return [f"{error:.2f}" for error in map(error_meter(case.numpy, inputs), results)]


def run() -> int:
    if not _kernels.openmp_version():
        print(
            "warning: this build has no OpenMP, so tensorcore runs on one thread and NumPy's products on all. "
            "Install libomp (`brew install libomp` or `conda install llvm-openmp`) and build again.",
            file=sys.stderr,
        )
    rng = np.random.default_rng(0)
    print(
        f"backend {tc.get_backend().name}, {tc.get_num_threads()} threads; errors are in units of the dtype's epsilon"
    )
    row = "{:11}{:9}{:13}{:>13}{:>13}{:>10}{:>8}{:>13}".format
    print(row("operation", "dtype", "shape", "tensorcore", "NumPy", "speed-up", "error", "NumPy error"))
    for case in _CASES:
        scale = 1000 if np.dtype(case.dtype).kind == "i" else 1
        inputs = [(scale * rng.random(shape)).astype(case.dtype) for shape in case.shapes]
        errors = _errors(case, inputs)
        ours, theirs = _seconds(case.ours, inputs), _seconds(case.numpy, inputs)
        times = f"{ours * 1e3:.3f} ms", f"{theirs * 1e3:.3f} ms", f"{theirs / ours:.2f}x"
        print(row(case.name, case.dtype, "x".join(map(str, case.shapes[0])), *times, *errors), flush=True)
    return 0
