"""What the compiler makes of the matmul kernels, and which launches a product takes."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import emulator
import numpy as np
import pytest
from ptx import ptx_of

import tensorcore as tc
from tensorcore.backends.cuda import nvrtc
from tensorcore.backends.cuda.matmul import integers, mma

ARCHITECTURES = ["sm_80", "sm_90a"]
INSTRUCTIONS = {
    "float16": "m16n8k16.row.col.f32.f16.f16.f32",
    "bfloat16": "m16n8k16.row.col.f32.bf16.bf16.f32",
    "int8": "m16n8k32.row.col.s32.s8.s8.s32",
    "uint8": "m16n8k32.row.col.s32.u8.u8.s32",
}
LAYOUTS = list(itertools.product([True, False], repeat=2))
each_tiling = pytest.mark.parametrize("tiling", mma.TILINGS, ids=lambda tiling: f"{tiling.rows}x{tiling.columns}")


def compile_all(kernels, arch, compiler):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda kernel: compiler(kernel, arch), kernels))


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("element", INSTRUCTIONS)
def test_every_kernel_compiles_to_tensor_core_instructions_that_keep_subnormals(require, element, arch):
    require("cuda.core")
    kernels = [mma.kernel(element, *layout, tiling) for layout in LAYOUTS for tiling in mma.TILINGS]
    # A virtual architecture leaves out the assembler, which takes half of the time. The next test runs it.
    for ptx in compile_all(kernels, arch.replace("sm", "compute"), ptx_of):
        assert set(re.findall(r"mma\.sync\.aligned\.(\S+)", ptx)) == {INSTRUCTIONS[element]}
        assert "ldmatrix.sync" in ptx
        assert "cp.async.cg" in ptx
        # Without a rounding mode, the assembler may contract a product and a sum.
        assert not re.search(r"\.ftz|\bfma\.|\b(mul|add)\.f32", ptx)
        assert ".local" not in ptx, "an array has left the registers"


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_each_type_layout_and_tiling_becomes_machine_code(require, arch):
    require("cuda.core")
    choices = zip(INSTRUCTIONS, LAYOUTS, mma.TILINGS, strict=True)
    kernels = [mma.kernel(element, *layout, tiling) for element, layout, tiling in choices]
    kernels += [integers.kernel(4), integers.kernel(8)]
    for kernel, cubin in zip(kernels, compile_all(kernels, arch, nvrtc.compile), strict=True):
        assert cubin.startswith(b"\x7fELF")
        assert f".text.{kernel.name}".encode() in cubin


def ones(shape, dtype):
    return tc.asarray(np.ones(shape, dtype), device="cuda")


@each_tiling
@pytest.mark.parametrize(("element", "dtype"), [("float16", "float32"), ("int8", "int32")])
def test_fragments_are_loaded_without_bank_conflicts(machine, monkeypatch, tiling, element, dtype):
    conflicts, launch = [], emulator.launch
    monkeypatch.setattr(emulator, "launch", lambda *args: conflicts.append(launch(*args)))
    monkeypatch.setattr(mma, "choose_tiling", lambda *_: tiling)
    x = ones((16, 16), element)
    for operand in (x, x.T):
        tc.matmul(operand, operand, dtype=dtype).read()
    assert conflicts == [0, 0]


@pytest.mark.parametrize(("element", "dtype"), [("float16", "float16"), ("float16", "float32"), ("int8", "int32")])
def test_an_aligned_gemm_is_one_launch_without_a_copy(machine, element, dtype):
    a, b, c = ones((2, 1, 16, 16), element), ones((3, 16, 16), element), ones(16, dtype)
    for left, right in itertools.product((a, a.mT), (b, b.mT)):
        before = machine.launches
        tc.gemm(left, right, c, alpha=2, beta=3, dtype=dtype)
        assert machine.launches == before + 1


def test_a_plain_float32_product_is_one_call_of_cublas_without_a_copy(machine):
    a, b, out = ones((2, 3, 5, 5), "float32"), ones((5, 5), "float32"), ones((2, 3, 5, 5), "float32")
    for left, right, target in itertools.product((a, a.mT), (b, b.T), (out, out.mT)):
        tc.matmul(left, right, out=target)
    assert (machine.launches, machine.cupy.cuda.cublas.calls) == (0, 8)


def test_without_cublas_the_error_names_the_remedy(machine, monkeypatch):
    class WithoutCublas(type(machine.cupy.cuda)):
        @property
        def cublas(self):
            raise ImportError("libcublas.so.13")

    monkeypatch.setattr(machine.cupy, "cuda", WithoutCublas(**vars(machine.cupy.cuda)))
    with pytest.raises(tc.BackendUnavailableError, match=r"need cuBLAS.*extra"):
        tc.matmul(ones((2, 2), "float32"), ones((2, 2), "float32"))


def test_cublas_out_of_memory_is_a_memory_error_unless_the_pool_has_some_to_spare(machine, monkeypatch):
    cuda, x = machine.cupy.cuda, ones((2, 2), "float32")
    get_handle = cuda.device.get_cublas_handle

    def fail():
        raise cuda.cublas.CUBLASError(3)

    monkeypatch.setattr(cuda.device, "get_cublas_handle", fail)
    with pytest.raises(MemoryError, match="cuda:0 has no room for cuBLAS"):
        tc.matmul(x, x)
    pool = SimpleNamespace(free_all_blocks=lambda: setattr(cuda.device, "get_cublas_handle", get_handle))
    monkeypatch.setattr(machine.cupy, "get_default_memory_pool", lambda: pool)
    assert tc.matmul(x, x).read().tolist() == [[2, 2], [2, 2]]


@pytest.mark.parametrize(
    ("shape", "shared_kib", "tile"),
    [
        ((8192, 8192), 227, (128, 256)),
        ((4096, 4096), 163, (128, 256)),
        ((8192, 8192), 99, (128, 128)),
        ((512, 512), 227, (64, 64)),
        ((1, 4096), 227, (16, 32)),
        ((10000, 8, 8), 227, (16, 32)),
    ],
)
def test_the_tiling_suits_the_shape_and_fits_the_card(shape, shared_kib, tile):
    assert mma.choose_tiling(shape, 132, shared_kib * 1024)[:2] == tile
