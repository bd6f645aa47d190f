"""The manual's recipes for adding to the library, followed with rows that are made for the test."""

import ctypes
import functools
import subprocess
from pathlib import Path

import numpy as np
import pytest

import tensorcore as tc
from tensorcore.backends.protocol import Backend
from tensorcore.ir.functions import plain
from tensorcore.ops.generated import functions as generated
from tensorcore.spec import operations, reductions
from tensorcore.spec.elementwise import Elementwise

ROOT = Path(__file__).parent.parent
GAPS = np.array([[2, np.nan, 3, 5], [np.nan, 7, -1, np.nan]])


@pytest.fixture
def tools(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from tools.generate import functions, kernels

    return functions, kernels


def defined(source, name):
    """The public function that `make generate` would write."""
    namespace = dict(vars(generated))
    exec(source, namespace)
    return namespace[name]


@pytest.fixture
def added(monkeypatch, tools):
    def add(row):
        monkeypatch.setitem(reductions.REDUCTIONS, row.name, row)
        return defined(tools[0]._reduction(row), row.name)

    return add


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_a_new_statistic_is_its_graph_everywhere(added, axis):
    nanprod = added(reductions._without_nan(reductions.REDUCTIONS["prod"], "The product of the numbers.", "5.0"))
    fused = tc.fuse(lambda x: nanprod(x, axis))
    assert nanprod(GAPS[0]) == 30
    for result in (nanprod(GAPS, axis), fused(GAPS), nanprod(tc.asarray(GAPS), axis)):
        np.testing.assert_array_equal(np.asarray(result), np.nanprod(GAPS, axis), strict=True)


def test_a_new_statistic_never_runs_the_kernel_of_one_that_it_resembles(added):
    rms = added(reductions.REDUCTIONS["std"]._replace(name="rms", taken=reductions.Taken.SQUARED_SIZE))
    x = np.array([1.0, 7.0])
    assert rms(x) == tc.fuse(rms)(x) == 5


def test_a_new_reduction_may_reuse_the_kernels_of_another(added):
    parity = added(reductions.REDUCTIONS["any"]._replace(name="parity", step="bitwise_xor", kernels_of="xor"))
    x = np.array([[0.0, 2, 3], [0, 0, 4]])
    assert parity(x, 1).tolist() == tc.fuse(lambda x: parity(x, 1))(x).tolist() == [False, True]


def built_kernel(kernels, monkeypatch, row, folder):
    """Compiles what `make generate` would write for that row alone, and gives its float64 kernel."""
    monkeypatch.setattr(kernels, "OPERATIONS", {row.name: row})
    count = len(list(kernels._kernels()))
    position = [signature.result for _, signature in kernels._kernels()].index(np.float64)
    source = kernels._source("void install(MapFn* kernels) {\n", rounded=False)
    source += f"""
        extern "C" void run(char* out, const char* a, const char* b, long count) {{
          tc::MapFn kernels[{count}];
          tc::generic::install(kernels);
          const char* inputs[] = {{a, b}};
          kernels[{position}](out, inputs, count, 0);
        }}"""
    flags = ["-std=c++17", "-shared", "-fPIC", "-DTC_ISA=generic", '-DTC_ISA_HEADER="simd/generic.hpp"']
    command = ["g++", *flags, f"-I{ROOT}/src/native", "-x", "c++", "-", "-o", folder / "kernel.so"]
    subprocess.run(command, input=source, text=True, check=True)
    return ctypes.CDLL(str(folder / "kernel.so")).run


@pytest.mark.posix
def test_a_new_operation_has_one_body_for_its_built_kernel_and_for_fuse(monkeypatch, tools, tmp_path):
    row = Elementwise("distance", ("a", "b"), "f", "plain.distance", "", "``abs(a - b)``.", ("1.0, 3.0", "2.0"))
    monkeypatch.setitem(operations.OPERATIONS, row.name, row)
    monkeypatch.setattr(plain, "distance", lambda a, b: abs(a - b), raising=False)
    distance = defined(tools[0]._elementwise(row), row.name)
    a, b = np.random.default_rng(0).standard_normal((2, 1001))
    np.testing.assert_array_equal(tc.fuse(distance)(a, b), abs(a - b), strict=True)

    out = np.zeros_like(a)
    pointers = [ctypes.c_void_p(x.ctypes.data) for x in (out, a, b)]
    built_kernel(tools[1], monkeypatch, row, tmp_path)(*pointers, ctypes.c_long(len(a)))
    np.testing.assert_array_equal(out, abs(a - b))


class Bare(Backend):
    name, available, info = "bare", True, "It overrides no family."
    _run = _describe = None


SQUARE = np.eye(2)
FAMILIES = {
    "add": functools.partial(tc.add, SQUARE, 1),
    "sum": functools.partial(tc.sum, SQUARE),
    "matmul": functools.partial(tc.matmul, SQUARE, SQUARE),
    "einsum": functools.partial(tc.einsum, "ij,ij", SQUARE, SQUARE),
    "correlate": functools.partial(tc.correlate, SQUARE[0], SQUARE[1]),
    "topk": functools.partial(tc.topk, SQUARE, 1),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_new_backend_declines_each_family_until_it_overrides_it(name):
    with pytest.raises(TypeError, match=f"{name} is not supported by backend 'bare'"):
        FAMILIES[name](backend=Bare())
