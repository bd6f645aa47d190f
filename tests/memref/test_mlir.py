"""MemRef against kernels compiled by the real MLIR tools: once for each version that is installed."""

import ctypes
import os
import re
import shutil
import subprocess
import weakref
from pathlib import Path

import numpy as np
import pytest

from tensorcore import MemRef

SOURCE = Path(__file__).parent / "kernels.mlir"
TOOLS = ("mlir-opt", "mlir-translate", "llc")
# Debian puts the version in each tool's name; other distributions do not.
SUFFIXES = [
    suffix
    for suffix in ("", *(f"-{version}" for version in range(16, 40)))
    if all(shutil.which(tool + suffix) for tool in TOOLS)
]


def run(*command, stdin=None):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command} failed:\n{done.stderr}"
    return done.stdout


def lowering_passes(mlir_opt):
    version = int(re.search(r"LLVM version (\d+)", run(mlir_opt, "--version"))[1])
    return [
        "--expand-strided-metadata",
        "--lower-affine",
        "--convert-scf-to-cf",
        "--convert-memref-to-llvm" if version == 16 else "--finalize-memref-to-llvm",
        "--convert-arith-to-llvm",
        "--convert-func-to-llvm",
        "--convert-cf-to-llvm",
        "--reconcile-unrealized-casts",
    ]


@pytest.fixture(scope="module", params=SUFFIXES or [None], ids=lambda suffix: f"mlir{suffix or ''}")
def kernels(request, tmp_path_factory):
    if request.param is None or not shutil.which("cc"):
        report = pytest.fail if "CI" in os.environ else pytest.skip
        report("needs cc, mlir-opt, mlir-translate and llc; on Debian: apt install gcc mlir-16-tools llvm-16")
    mlir_opt, mlir_translate, llc = (tool + request.param for tool in TOOLS)
    folder = tmp_path_factory.mktemp("mlir")
    lowered = run(mlir_opt, *lowering_passes(mlir_opt), SOURCE)
    llvm_ir = run(mlir_translate, "--mlir-to-llvmir", stdin=lowered)
    # With no target named, llc compiles for the machine that it runs on.
    run(llc, "-filetype=obj", "-relocation-model=pic", "-o", folder / "kernels.o", stdin=llvm_ir)
    run("cc", "-shared", "-Wl,-Bsymbolic", "-o", folder / "kernels.so", folder / "kernels.o")
    library = ctypes.CDLL(str(folder / "kernels.so"))
    library._mlir_ciface_load_plain.argtypes = [ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64]
    library._mlir_ciface_load_plain.restype = ctypes.c_float
    library._mlir_ciface_rank_of.restype = ctypes.c_int64
    return library


@pytest.fixture
def x():
    return np.arange(30, dtype="float32").reshape(5, 6)


LAYOUTS = {
    "dense": lambda x: x,
    "transposed": lambda x: x.T,
    "sliced": lambda x: x[1::2, 2:5],
    "reversed": lambda x: x[::-1, ::-2],
    "broadcast": lambda x: np.broadcast_to(x[2], (3, 6)),
    "empty": lambda x: x[:0],
}
layouts = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


@layouts
def test_kernel_reads_and_writes_strided_memory(kernels, x, layout):
    source = layout(x)
    canvas = np.full((source.shape[0], 2 * source.shape[1]), -1, "float32")
    kernels._mlir_ciface_copy_strided(MemRef.from_array(source), MemRef.from_array(canvas[::-1, ::2]))
    np.testing.assert_array_equal(canvas[::-1, ::2], source)
    assert (canvas[:, 1::2] == -1).all()


def test_strided_kernel_honours_the_offset(kernels, x):
    out = np.zeros((2, 2), "float32")
    kernels._mlir_ciface_copy_strided(MemRef.from_buffer(x, "float32", (2, 2), (6, -1), 8), MemRef.from_array(out))
    assert out.tolist() == [[8, 7], [14, 13]]


def test_plain_memref_is_right_when_dense_and_misreads_an_offset_or_stride(kernels, x):
    def reads_correctly(memref):
        return kernels._mlir_ciface_load_plain(memref, 1, 1) == memref.to_numpy()[1, 1]

    dense = MemRef.from_array(x[2:])
    assert dense.is_dense
    assert reads_correctly(dense)
    for memref in MemRef.from_array(x[:, ::2]), MemRef.from_buffer(x, "float32", (2, 6), offset=3):
        assert not memref.is_dense
        assert not reads_correctly(memref)


def test_kernel_updates_rank_zero(kernels):
    counter = np.array(2**40)
    kernels._mlir_ciface_increment(MemRef.from_array(counter))
    assert counter == 2**40 + 1


@layouts
def test_returned_memref_is_freed_once_after_its_last_view(kernels, freed, x, layout):
    result = MemRef.unallocated("float32", 2)
    kernels._mlir_ciface_duplicate(result, MemRef.from_array(layout(x)))
    assert result.is_dense
    assert result.aligned.value % 4096 == 0
    allocated, view = result.allocated.value, result.own_allocated().to_numpy()
    del result
    assert freed == []
    np.testing.assert_array_equal(view, layout(x), strict=True)
    del view
    assert freed == [allocated]


def test_two_results_arrive_in_the_packed_memrefs(kernels, freed, x):
    duplicate, count = MemRef.unallocated("float32", 2), MemRef.unallocated("int64", 0)
    kernels._mlir_ciface_duplicate_and_count(MemRef.pack([duplicate, count]), MemRef.from_array(x.T))
    np.testing.assert_array_equal(duplicate.own_allocated().to_numpy(), x.T)
    assert count.own_allocated().to_numpy() == 6
    allocated = [duplicate.allocated.value, count.allocated.value]
    del duplicate, count
    assert freed == allocated


def test_buffer_returned_twice_has_one_owner_and_serves_both_results(kernels, freed, x):
    first, second = MemRef.unallocated("float32", 2), MemRef.unallocated("float32", 2)
    kernels._mlir_ciface_duplicate_twice(MemRef.pack([first, second]), MemRef.from_array(x))
    allocated = first.own_allocated().allocated.value
    del first
    assert freed == []
    with pytest.raises(ValueError, match="already has an owner"):
        second.own_allocated()
    np.testing.assert_array_equal(second.to_numpy(), x)
    del second
    assert freed == [allocated]


def test_returned_view_of_an_argument_cannot_be_owned_and_keeps_it_alive(kernels):
    values = np.arange(6, dtype="float32")
    alive = weakref.ref(values)
    result = MemRef.unallocated("float32", 1)
    kernels._mlir_ciface_tail(result, MemRef.from_array(values[::-2]))
    with pytest.raises(ValueError, match="already has an owner"):
        result.own_allocated()
    assert (result.offset, result.strides) == (-2, (-2,))
    view = result.to_numpy()
    del values, result
    assert alive() is not None
    assert view.tolist() == [3, 1]


def test_global_is_read_only_and_cannot_be_owned(kernels):
    result = MemRef.unallocated("int32", 1)
    kernels._mlir_ciface_get_primes(result)
    with pytest.raises(ValueError, match="0xdeadbeef"):
        result.own_allocated()
    assert result.to_numpy().tolist() == [2, 3, 5]
    assert not result.to_numpy().flags.writeable


@pytest.mark.parametrize("rank", [0, 1, 4])
def test_kernel_sees_the_rank_of_an_unranked_argument(kernels, rank):
    assert kernels._mlir_ciface_rank_of(MemRef.from_array(np.zeros((2,) * rank, "float32")).unranked()) == rank


@pytest.mark.parametrize("rank", [0, 2, 3])
def test_unranked_result_arrives_whatever_the_rank_and_its_descriptor_is_freed(kernels, freed, x, rank):
    result = MemRef.unallocated("float32", rank)
    slot = result.unranked()
    kernels._mlir_ciface_duplicate_unranked(slot, MemRef.from_array(x[::-1, 1::2]).unranked())
    np.testing.assert_array_equal(result.own_allocated().to_numpy(), x[::-1, 1::2], strict=True)
    assert kernels._mlir_ciface_rank_of(slot) == 2
    expected = [*freed, result.allocated.value]
    del result, slot
    assert len(expected) == 2
    assert freed == expected
