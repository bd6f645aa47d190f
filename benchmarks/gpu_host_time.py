"""Time the host's part of a GPU call, with CuPy replaced by stubs that do nothing. It needs no GPU.

So the figures leave out what CUDA and CuPy take to allocate, launch and record an event. gpu.py times the whole call.
"""

import itertools
import sys
import timeit
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

import tensorcore as tc
from tensorcore.backends.cuda import nvrtc

ROUNDS, CALLS = 15, 500
SIDE = 256


def nothing(*args: Any, **kwargs: Any) -> None:
    pass


def stub_of_cupy() -> Any:
    """One GPU with the sizes of an H100."""
    addresses = itertools.count(1 << 40, 1 << 30)
    stream = SimpleNamespace(ptr=0, use=nothing, record=nothing)
    card = {"name": b"Stub", "major": 9, "minor": 0, "multiProcessorCount": 132, "sharedMemPerBlockOptin": 227 << 10}

    def function(*args: Any) -> None:
        pass

    function.ptr = 0
    cuda = SimpleNamespace(
        runtime=SimpleNamespace(getDevice=int, getDeviceCount=lambda: 1, getDeviceProperties=lambda _: card),
        driver=SimpleNamespace(funcSetAttribute=nothing, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES=0),
        device=SimpleNamespace(get_cublas_handle=int),
        cublas=SimpleNamespace(CUBLASError=RuntimeError),
        alloc=lambda size: SimpleNamespace(ptr=next(addresses)),
        get_current_stream=lambda: stream,
        Stream=SimpleNamespace(null=stream),
        Event=SimpleNamespace,
        Module=lambda: SimpleNamespace(load=nothing, get_function=lambda name: function),
    )
    cuda.runtime.CUDA_R_32F = 0
    for name in ("getMathMode", "setMathMode", "getPointerMode", "setPointerMode", "gemmStridedBatchedEx"):
        setattr(cuda.cublas, name, nothing)
    for name in ("OP_N", "OP_T", "POINTER_MODE_HOST", "COMPUTE_32F_PEDANTIC", "GEMM_DEFAULT"):
        setattr(cuda.cublas, f"CUBLAS_{name}", 0)
    return SimpleNamespace(cuda=cuda)


def softmax(x: Any) -> Any:
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def cases() -> dict[str, Callable[[], Any]]:
    a, b, out = (tc.empty((SIDE, SIDE), "float32", "cuda") for _ in range(3))
    p, q = (tc.empty((SIDE, SIDE), "float16", "cuda") for _ in range(2))
    v, numbers = tc.empty(SIDE * SIDE, "float32", "cuda"), itertools.count(0.5)
    axpy, distance = tc.fuse(lambda k, x, y: k * x + y), tc.fuse(lambda x, y: ((x - y) ** 2).sum())
    fused_softmax = tc.fuse(softmax)
    return {
        "`tc.add(a, b)`": lambda: tc.add(a, b),
        "`tc.add(a, b, out=c)`": lambda: tc.add(a, b, out=out),
        "`a + b`": lambda: a + b,
        "`a * k`, with a new `k` each time": lambda: a * next(numbers),
        "`np.exp(a)`": lambda: np.exp(a),
        "`tc.sum(a)`": lambda: tc.sum(a),
        "`a.max(axis=0)`": lambda: a.max(axis=0),
        "`tc.var(a)`": lambda: tc.var(a),
        "`tc.dot(v, v)`": lambda: tc.dot(v, v),
        "`a @ b`, float16": lambda: p @ q,
        "`a @ b`, float32": lambda: a @ b,
        "`k * a + b`, fused": lambda: axpy(next(numbers), a, b),
        "`((a - b) ** 2).sum()`, fused": lambda: distance(a, b),
        "Softmax, fused": lambda: fused_softmax(a),
    }


def main() -> None:
    sys.modules["cupy"] = stub_of_cupy()
    nvrtc.load, nvrtc.compile = nothing, nothing
    timers = {name: timeit.Timer(call) for name, call in cases().items()}
    # The first round compiles and plans. Taking turns, all the calls meet the same disturbances.
    rounds = [[timer.timeit(CALLS) / CALLS for timer in timers.values()] for _ in range(ROUNDS + 1)][1:]
    print("| Call | Host time, µs |\n|---|---|")
    for name, times in zip(timers, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {min(times) * 1e6:.1f} |")


if __name__ == "__main__":
    main()
