"""NVRTC compiles the rendered kernels, and their PTX is what the numerics and the speed depend on. No GPU is needed."""

import re

import numpy as np
import pytest
from ptx import ptx_of
from same_as_cpu import BFLOAT16, TYPES

import tensorcore as tc
from tensorcore.backends.cuda import nvrtc
from tensorcore.backends.registry import CUDA
from tensorcore.tensor.fusion.function import Fused

ARCHITECTURES = ["sm_80", "sm_90a"]
# An instruction that leaves its rounding unsaid is one that the assembler may contract.
LOOSE_ARITHMETIC = r"\.ftz|\.approx|\b(?:add|sub|mul|mad)\.f(?:32|64)\b|div\.full"
WIDE = r"\.(?:v4\.[bufs]32|v2\.[bufs]64|v8\.[bufs]16|b128)\b"


@pytest.fixture(autouse=True)
def _needs_the_compiler(require):
    require("cuda.core")


@pytest.fixture
def kernels_of(machine, monkeypatch):
    """The kernels that a function launches, given empty tensors on the GPU. None of them runs."""

    def record(function, *operands):
        found = []
        monkeypatch.setattr(CUDA.gpu("test"), "load", lambda kernel: lambda *args: found.append(kernel))
        function(*(tc.Tensor._wrap(CUDA.gpu("test").empty(shape, np.dtype(dtype))) for shape, dtype in operands))
        assert found
        return list(dict.fromkeys(found))

    return record


def compiled(kernel):
    """The PTX, once the kernel has been compiled to machine code for each architecture."""
    for arch in ARCHITECTURES:
        assert nvrtc.compile(kernel, arch).startswith(b"\x7fELF")
    ptx = ptx_of(kernel, ARCHITECTURES[0])
    assert not re.findall(LOOSE_ARITHMETIC, ptx)
    return ptx


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_the_elementwise_operations_compile_for_every_type_and_fuse_nothing(kernels_of, dtype):
    def operations(a, b):
        results = [a * b + a, np.maximum(a, b), np.minimum(a, b), a / b]
        return (*results, *([] if dtype.kind == "b" else [a - b, -(a + b)]))

    (kernel,) = kernels_of(Fused(operations), ((64,), dtype), ((64,), dtype))
    assert "fma" not in compiled(kernel)


REDUCTIONS = [
    ("sum", "complex128", 0),
    ("sum", tc.int128, 1),
    ("prod", "complex64", 1),
    ("mean", BFLOAT16, 0),
    ("max", "float16", 1),
    ("min", "uint16", 0),
    ("argmax", "float64", 0),
    ("argmin", "int32", 1),
    ("and", "bool", 1),
    ("or", "uint64", 0),
    ("xor", "int8", 1),
]


@pytest.mark.parametrize(("op", "dtype", "axis"), REDUCTIONS, ids=str)
def test_every_reduction_compiles_and_fuses_nothing(kernels_of, op, dtype, axis):
    def reduce(x):
        return getattr(tc, op)(x, axis) if hasattr(tc, op) else tc.reduce(x, op, axis)

    for kernel in kernels_of(reduce, ((2048, 64), dtype)):
        assert "fma" not in compiled(kernel)


@pytest.mark.parametrize(
    ("function", "dtype", "loads"),
    [
        pytest.param(tc.add, "float32", 2, id="add"),
        pytest.param(tc.add, "int8", 2, id="add int8"),
        pytest.param(lambda a, b: tc.scale(a, 3), "float16", 1, id="scale"),
        pytest.param(lambda a, b: tc.sum(a), "float32", 8, id="sum"),
        pytest.param(lambda a, b: tc.sum(a.reshape(-1, 64), axis=0), "float32", 8, id="sum across"),
        pytest.param(tc.dot, BFLOAT16, 16, id="dot"),
        pytest.param(Fused(lambda a, b: ((a - b) ** 2 * a).sum()), "float32", 16, id="fused sum"),
    ],
)
def test_contiguous_operands_move_16_bytes_at_a_time_through_registers(kernels_of, function, dtype, loads):
    ptx = compiled(kernels_of(function, ((4096,), dtype), ((4096,), dtype))[0])
    assert len(re.findall(rf"ld\.global(?:\.nc)?{WIDE}", ptx)) >= loads
    assert bool(re.search(rf"st\.global{WIDE}", ptx)) or "reduce_values" in ptx
    assert ".local" not in ptx
    assert ("fma.rn.f32" in ptx) == (function is tc.dot)


@pytest.mark.parametrize(
    "function",
    [
        pytest.param(lambda a, b: tc.add(a, b.T), id="transposed"),
        pytest.param(lambda a, b: a[::2, ::-1].astype("uint8"), id="strided cast"),
        pytest.param(lambda a, b: tc.gemm(a.T, b[0], b[1], alpha=2, beta=3), id="gemm"),
        pytest.param(lambda a, b: tc.prod(a[:, 1:]), id="two axes"),
    ],
)
def test_the_kernels_for_other_layouts_compile(kernels_of, function):
    for kernel in kernels_of(function, ((128, 128), "float32"), ((128, 128), "float32")):
        assert "ld.global" in compiled(kernel)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floor_division_and_remainder_approximate_nothing(kernels_of, dtype):
    (kernel,) = kernels_of(Fused(lambda a, b: (a // b, a % b)), ((64,), dtype), ((), dtype))
    assert "div.rn" in compiled(kernel)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_transcendental_functions_compile(kernels_of, dtype):
    fused = Fused(lambda x: tc.erf(np.exp(x)) + np.log(x) * np.log1p(x) ** np.tanh(x) + np.sqrt(x).astype("int16"))
    (kernel,) = kernels_of(fused, ((64,), dtype))
    assert "sqrt.rn" in compiled(kernel)


def test_the_rare_paths_compile_with_every_rounding_stated(kernels_of):
    # In float32 these call the float64 bodies, and those the reduction of huge angles.
    function = tc.fuse(lambda x: tc.sin(x) + tc.tan(x) + tc.arctan2(x, 2) + tc.log(x) + tc.power(x, x))
    (kernel,) = kernels_of(function, ((1000,), "f4"))
    assert "huge_sine_float64" in compiled(kernel)
