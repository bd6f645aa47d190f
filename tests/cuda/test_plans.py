"""A call that repeats a layout repeats its plan, and a call that differs in any way still gets the right answer."""

import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from same_as_cpu import assert_same_bits, check, on_gpu, values

import tensorcore as tc
from tensorcore.backends.cuda import planning, products, runners
from tensorcore.backends.registry import CUDA

pytestmark = pytest.mark.usefixtures("gpu")


def whole(shape, dtype="float32", seed=0):
    """Small whole numbers make every product exact, whatever the order of its sum."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


def plans():
    return CUDA._found.runners[CUDA.gpu("test").index].plan_for.cache_info()


CALLS = {
    "add": lambda a, b: a + b,
    "sum": lambda a, b: tc.sum(a, axis=0),
    "var": lambda a, b: tc.var(a, axis=1),
    "dot": lambda a, b: tc.dot(a, b[0]),
    "matmul": lambda a, b: a @ b.T,
    "einsum": lambda a, b: tc.einsum("ij,ij->i", a, b),
    "fused": tc.fuse(lambda a, b: (a - a.max(axis=1, keepdims=True)) * b + a.shape[0]),
}
# Each is a view of a matrix of 16 by 32, and differs from the first in one respect.
VIEWS = {
    "first": lambda x: x[:8, :16],
    "address": lambda x: x[8:, 16:],
    "alignment": lambda x: x[:8, 1:17],
    "rows": lambda x: x[:5, :16],
    "columns": lambda x: x[:8, :8],
    "row stride": lambda x: x[::2, :16],
    "column stride": lambda x: x[:8, ::2],
    "direction": lambda x: x[7::-1, :16],
}


@pytest.mark.parametrize("name", CALLS)
def test_a_repeated_call_is_planned_once_and_reads_its_own_operands(name):
    check(CALLS[name], whole((8, 16)), whole((8, 16), seed=1))
    first = plans()
    check(CALLS[name], whole((8, 16), seed=2), whole((8, 16), seed=3))
    assert (plans().hits, plans().misses) == (first.hits + 1, first.misses) == (1, 1)


@pytest.mark.parametrize("name", CALLS)
def test_the_next_call_may_differ_in_shape_strides_or_alignment(name):
    for view in VIEWS.values():
        check(lambda a, b, view=view: CALLS[name](view(a), view(b)), whole((16, 32)), whole((16, 32), seed=1))


@pytest.mark.parametrize("dtype", ["float16", "int8", "int32"])
def test_so_may_a_product_on_our_own_kernels(dtype):
    for view in VIEWS.values():
        check(lambda a, b, view=view: view(a) @ view(b).T, whole((16, 32), dtype), whole((16, 32), dtype, 1))


@pytest.mark.parametrize("name", CALLS)
def test_the_next_call_may_differ_in_a_dtype_of_the_same_size(name):
    for dtype in ("float32", "int32"):
        check(CALLS[name], whole((8, 16), dtype), whole((8, 16), dtype, 1))


def test_the_next_call_may_differ_in_its_operation_or_options():
    x = values((8, 8))
    for call in [
        *(lambda a, f=f: f(a, a) for f in (tc.add, tc.subtract)),
        *(lambda a, f=f: f(a, axis=0) for f in (tc.sum, tc.mean, tc.max)),
        lambda a: tc.sum(a, axis=1),
        lambda a: tc.sum(a, axis=1, keepdims=True),
        lambda a: tc.sum(a, axis=1, dtype="float64"),
        *(lambda a, ddof=ddof: tc.var(a, axis=1, ddof=ddof) for ddof in (0, 1, 2)),
        *(lambda a, exponent=exponent: a**exponent for exponent in (2, 3)),
    ]:
        check(call, x)


@pytest.mark.parametrize("call", [tc.multiply, tc.fuse(lambda a, k: a * (k + k))], ids=["eager", "fused"])
def test_a_scalars_value_is_no_part_of_the_plan_but_its_type_is(call):
    x = whole(8, "int32")
    for scalar in (2.5, -0.0, 0.0, float("nan"), 1e300):
        check(call, x, scalar)
    assert plans().misses == 1
    for scalar in (2, 3, True, False, 1j, 2 - 3j, np.float32(2), np.int32(2)):
        check(call, x, scalar)
    with pytest.raises(OverflowError):
        call(on_gpu(x), 2**40)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_the_factors_of_gemm_may_change_and_may_switch_terms_off(dtype):
    operands = [whole((8, 8), dtype, seed) for seed in range(3)]
    for alpha, beta in [(2, 3), (-4, 0.5), (1, 3), (3, 1), (2, 0), (0, 2)]:
        check(lambda a, b, c, alpha=alpha, beta=beta: tc.gemm(a, b, c, alpha=alpha, beta=beta), *operands)
    for addend in (5, 7):
        check(lambda a, b, addend=addend: tc.gemm(a, b, addend), *operands[:2])


def test_a_fused_function_follows_a_number_that_it_takes_from_outside():
    factor = 2.0
    fused, x = tc.fuse(lambda a: a * factor), whole(8)
    assert_same_bits(fused(on_gpu(x)), 2 * x)
    factor = 3.0
    assert_same_bits(fused(on_gpu(x)), 3 * x)


CENTRED = tc.fuse(lambda a, b: a - a.sum(axis=0) * b)
WRITES = {
    "subtract": lambda a, b, out: tc.subtract(a, b, out=out),
    "matmul": lambda a, b, out: tc.matmul(a, b, out=out),
    "gemm": lambda a, b, out: tc.gemm(b, b, a, alpha=2, out=out),
    "sum": lambda a, b, out: tc.sum(a, axis=0, out=out[0]),
    "fused": lambda a, b, out: CENTRED(a, b, out=out),
}


@pytest.mark.parametrize("name", WRITES)
def test_the_next_out_may_have_the_same_layout_and_overlap_an_operand(name):
    def write(x, first):
        WRITES[name](x[4:36], x[72:104], x[first : first + 32])
        return x

    # Apart from both; the first operand; the second; a little after the first; a little before it; apart again.
    for first in (40, 4, 72, 8, 0, 40):
        check(write, whole((104, 32)), first)


def test_the_next_out_of_a_product_of_several_tiles_may_be_its_operand():
    x = whole((72, 72), "int32")
    check(lambda a, out: tc.matmul(a, a, out=out), x, x)
    check(lambda a: tc.matmul(a, a, out=a), x)


def test_an_out_that_is_another_import_of_an_operand_is_seen_to_overlap(gpu):
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        pytest.skip("the stand-in for CuPy needs NumPy's versioned DLPack")
    x = np.arange(4096, dtype="f4")
    t = on_gpu(x)
    for owner in (on_gpu(x), t):
        out = tc.from_dlpack(gpu.cupy.from_dlpack(owner))
        tc.negative(t[:-4], out=out[4:])
        assert_same_bits(out[4:], -x[:-4])


def test_the_checks_of_out_hold_for_a_layout_that_has_a_plan():
    fused, x = tc.fuse(lambda a: (a + 1, a * 2)), on_gpu(whole(8))
    first, second = x.copy(), x.copy()
    fused(x, out=(first, second))
    with pytest.raises(ValueError, match="overlap"):
        fused(x, out=(first, first))
    second._data.storage.writeable = False
    for write in (lambda: fused(x, out=(first, second)), lambda: tc.add(x, x, out=second)):
        with pytest.raises(ValueError, match="read-only"):
            write()
    fresh, given = fused(x, out=(None, first))
    assert given is first
    assert_same_bits(fresh + first, 3 * whole(8) + 1)


def test_results_of_one_plan_have_memory_of_their_own():
    x = on_gpu(whole(8))
    results = [x * k for k in range(3)]
    for k, result in enumerate(results):
        assert_same_bits(result, whole(8) * k)


def test_a_call_that_needs_the_host_has_no_plan_and_is_right_each_time():
    fused = tc.fuse(lambda a, k: (a * 2, np.sqrt(k)))
    for k in (4.0, 9.0):
        check(fused, whole(8), np.float32(k))
        assert_same_bits(tc.add(on_gpu(whole(8)), np.full(8, k, "f4"), backend="cuda"), whole(8) + k)
        assert tc.add(k, k, backend="cuda") == 2 * k


def test_a_call_with_very_many_launches_has_no_plan_and_is_right(monkeypatch):
    monkeypatch.setattr(planning, "_MOST_COMMANDS", 1)
    for seed in range(2):
        check(lambda x: tc.sum(x, axis=0), values((2100, 2), seed=seed))


def test_threads_share_a_plan():
    start, x = threading.Barrier(4), whole((8, 16))

    def work(n):
        t = on_gpu(x + n)
        start.wait()
        return [tc.sum(t * k, axis=0).read() for k in range(10)]

    with ThreadPoolExecutor(4) as threads:
        for n, results in enumerate(threads.map(work, range(4))):
            assert_same_bits(results, [((x + n) * k).sum(axis=0) for k in range(10)])


def test_plans_are_bounded_and_keep_no_tensor_alive():
    x = tc.empty(runners.MOST_PLANS + 10, "float32", "cuda")
    for size in range(len(x)):
        tc.negative(x[:size, None][:, :0])
    assert (plans().misses, plans().currsize) == (len(x), runners.MOST_PLANS)
    result = x + x
    storages = [weakref.ref(t._data.storage) for t in (x, result)]
    del x, result
    assert [storage() for storage in storages] == [None, None]


emulated = pytest.mark.parametrize("gpu", ["emulated"], indirect=True)


@emulated
def test_each_gpu_has_its_own_plans(machine):
    for device in ("cuda:0", "cuda:1", "cuda:0"):
        t = tc.asarray(whole(8), device=device)
        assert (t + t).device == device
        assert_same_bits(t + t, 2 * whole(8))


@emulated
def test_a_repeated_call_is_queued_on_our_stream_and_marks_its_out(machine):
    x, out = on_gpu(whole(8)), on_gpu(whole(8))
    for k in (2, 3):
        with machine.cupy.cuda.Stream(non_blocking=True) as theirs:
            tc.add(x * k, x, out=out)
            assert machine.stream is theirs
        assert not out.is_ready
        assert_same_bits(out, (k + 1) * whole(8))
    assert machine.arenas == {(0, 0)}


@emulated
def test_a_plan_holds_scratch_memory_only_while_it_needs_it(machine, monkeypatch):
    monkeypatch.setattr(products, "MOST_SUMS", 64)
    x = whole((32, 32))
    t, out = on_gpu(x), on_gpu(x)
    before = machine.bytes_in_use
    machine.capacity = before + 64 * x.itemsize
    for alpha in (2, 3):
        assert_same_bits(tc.gemm(t, t, alpha=alpha, out=out), tc.gemm(x, x, alpha=alpha))
    assert (machine.bytes_in_use, plans().hits) == (before, 1)


@emulated
def test_a_plan_that_runs_out_of_memory_says_so_and_works_afterwards(machine):
    t = on_gpu(whole(8))
    room, machine.capacity = machine.capacity, machine.bytes_in_use
    with pytest.raises(MemoryError, match=r"cuda:0 has no room for 32 bytes \(shape \(8,\), dtype float32\)"):
        t + t
    machine.capacity = room
    assert_same_bits(t + t, 2 * whole(8))
