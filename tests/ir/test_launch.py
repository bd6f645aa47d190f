import pickle
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tensorcore as tc
from tensorcore import MemRef, _kernels, ir
from tensorcore.ir.arguments import Requirements
from tensorcore.ir.bounds import BoundsCheck

X, OUT, STEP = ir.buffer("x", ir.int32), ir.buffer("out", ir.int32), ir.scalar("step", ir.int8)
ROW = ir.range(OUT.size(0), 0, upcast=8, parallel=True)
ADD = ir.kernel([X, OUT, STEP], OUT.index(ROW).store(X.index(ROW).load() + STEP.cast(ir.int32)).end(ROW))


def ints(*shape):
    return np.zeros(shape, "int32")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((ints(4), ints(4)), TypeError, r"takes 3 arguments, for \['x', 'out', 'step'\], but got 2"),
        ((np.zeros(4), ints(4), 1), TypeError, "buffer 'x' takes int32, not float64"),
        (([1, 2], ints(2), 1), TypeError, "the argument for buffer 'x'"),
        ((ints(4).astype(">i4"), ints(4), 1), ValueError, "buffer 'x'.*byte order"),
        ((MemRef.unallocated("int32", 1), ints(4), 1), ValueError, "buffer 'x'.*unallocated"),
        ((ints(2, 2), ints(4), 1), ValueError, r"buffer 'x' takes rank 1, not shape \(2, 2\)"),
        ((ints(8)[::2], ints(4), 1), ValueError, "buffer 'x' needs adjacent elements.*strided=True"),
        ((ints(4), np.frombuffer(bytes(16), "int32"), 1), ValueError, "buffer 'out' .* read-only"),
        ((ints(4), MemRef.from_buffer(bytes(16), "int32", [4]), 1), ValueError, "buffer 'out' .* read-only"),
        ((ints(4), ints(4), 1.5), TypeError, "scalar 'step' takes one int8, but 1.5 is not an integer"),
        ((ints(4), ints(4), 128), OverflowError, "scalar 'step' .* 128 is outside"),
        ((ints(3), ints(4), 1), IndexError, r"outside buffer 'x' of shape \(3,\)"),
    ],
)
def test_bad_arguments_are_refused_by_name(run, arguments, error, message):
    with pytest.raises(error, match=message):
        run(ADD, *arguments)


def test_a_stack_needs_an_array_for_each_device(run):
    stack = ir.mstack([X, OUT])
    with pytest.raises(TypeError, match="a list of 2 arrays"):
        run(ir.kernel([stack], stack.index(0).store(1)), [ints(1)])


def test_a_buffer_that_is_surely_too_small_is_refused_before_any_store(compiler):
    out = ints(100)
    with pytest.raises(IndexError, match="index 99 along axis 0"):
        compiler(ADD)(ints(99), out, 1)
    assert not out.any()


@pytest.mark.parametrize("bad", [-1, 4, 2**40, -(2**63)])
@pytest.mark.parametrize("width", [1, 2])
def test_an_index_loaded_from_memory_is_checked_as_it_is_used(run, bad, width):
    places = ir.buffer("places", ir.int64)
    i = ir.range(places.size(0), 0, upcast=2)
    scatter = ir.kernel([places, OUT], OUT.index(places.index(i).load() + 1 - width, width=width).store(1).end(i))
    whole = ints(12)
    with pytest.raises(IndexError, match="outside buffer 'out'"):
        run(scatter, np.array([1, bad, 2]), whole[4:8])
    assert not whole[:4].any()
    assert not whole[8:].any()


def test_index_arithmetic_that_wraps_is_not_taken_for_safe(compiler):
    big = ir.scalar("big", ir.int64)
    kernel = ir.kernel([OUT, big], OUT.index((ROW * big).minimum(3)).store(1).end(ROW))
    with pytest.raises(IndexError, match="outside buffer 'out'"):
        compiler(kernel)(ints(4), 2**62)


def test_a_lane_that_can_leave_an_empty_loop_is_still_checked():
    both = X.index(ir.vectorize([ROW, ir.const(2**40, ir.int64)]).unroll([(0, 2)])).load().contract([(0, 2)])
    kernel = ir.kernel([X, OUT], OUT.index(ROW).store(both.gep(1)).end(ROW))
    assert not BoundsCheck(kernel).is_safe(Requirements(kernel).bind([ints(1), ints(0)]))


@pytest.mark.parametrize("size", [0, 1, 1000])
def test_plain_loops_are_proved_safe_and_so_run_unchecked(size):
    assert BoundsCheck(ADD).is_safe(Requirements(ADD).bind([ints(size), ints(size), 1]))


@pytest.mark.parametrize("threads", [1, 3, 7])
def test_one_compilation_serves_every_size_scalar_and_task_count(compiler, monkeypatch, threads):
    monkeypatch.setattr(_kernels, "thread_count", lambda: threads)
    add = compiler(ADD)
    for size in (0, 1, 7, 8, 9, 63, 1001):
        # In place, so that an iteration that ran twice would show.
        whole = np.arange(size + 1, dtype="int32")
        add(whole[:size], whole[:size], -size % 100)
        assert whole.tolist() == [*(np.arange(size) + -size % 100), size]


def test_memrefs_are_read_with_their_offset_and_strides(run):
    x, out = ir.buffer("x", ir.uint8, 2, strided=True), ir.buffer("out", ir.uint8, 2)
    i, j = ir.range(2, 0), ir.range(3, 1, upcast=2)
    source, result = MemRef.from_buffer(bytes(range(16)), "uint8", (2, 3), (8, -2), 5), np.zeros((2, 3), "uint8")
    run(ir.kernel([x, out], out.index(i, j).store(x.index(i, j).load()).end(i, j)), source, result[::-1])
    assert result.tolist() == [[13, 11, 9], [5, 3, 1]]


def test_threads_may_compile_and_launch_at_once(compiler):
    shared = compiler(ADD)

    def work(step):
        out = ints(5000)
        compiler(ADD)(out, out, step)
        shared(out, out, step)
        return set(out.tolist())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [{2 * step} for step in range(8)]


def test_names_never_reach_the_generated_code(compiler):
    def source(name):
        out, value = ir.buffer(name, ir.int32), ir.scalar(name + "2", ir.int32)
        return compiler(ir.kernel([out, value], out.index(0).store(value))).source

    assert source('"}\ndefine void @other() {') == source("plain")


def test_a_missing_llvmlite_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    with pytest.raises(ImportError, match="extra `jit`"):
        ir.compile(ADD)


def test_an_old_llvmlite_names_the_version_that_the_extra_asks_for(compiler, monkeypatch):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (requirement,) = project["optional-dependencies"]["jit"]
    monkeypatch.setattr("llvmlite.__version__", "0.44.0")
    for compile_something in (lambda: compiler(ADD), lambda: tc.fuse(abs)):
        with pytest.raises(ImportError, match=f"0.44.0 is installed; run: pip install '{requirement}'"):
            compile_something()
    for version in (requirement.partition(">=")[2] + ".0rc1", "1.0.0", "0+unknown"):
        monkeypatch.setattr("llvmlite.__version__", version)
        assert "define" in compiler(ADD).source


def test_importing_the_ir_loads_no_extra():
    script = "import sys, tensorcore.ir; print({'llvmlite', 'ml_dtypes'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_an_array_without_axes_stands_for_its_number(run):
    out = ints(3)
    run(ADD, ints(3), out, np.array(5))
    assert out.tolist() == [5, 5, 5]
    assert ir.const(np.array(2.5), ir.float32) is ir.const(2.5, ir.float32)
    assert STEP.broadcast(2).gep(np.array(1)) is STEP.broadcast(2).gep(1)


def test_a_compiled_kernel_pickles(compiler):
    out = ints(3)
    pickle.loads(pickle.dumps(compiler(ADD)))(ints(3), out, 7)
    assert out.tolist() == [7, 7, 7]
