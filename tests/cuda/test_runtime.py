"""The backend: its availability, where operands go, its queue and its memory."""

import gc
import operator
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from arrays import LAYOUTS, assert_same_bits, draw
from cupy_stand_in import Machine
from ptx import ptx_of

import tensorcore as tc
from tensorcore.backends.cuda import device, indexing, nvrtc
from tensorcore.backends.registry import CUDA

WAYS_IN = [
    lambda: tc.get_backend("cuda"),
    lambda: tc.add(1, 2, backend="cuda"),
    lambda: tc.options(backend="cuda").__enter__(),
    lambda: tc.asarray([1], device="cuda"),
    lambda: tc.zeros(1).to("cuda:1"),
]


def assert_unavailable(pattern):
    assert not CUDA.available
    assert "compiled, not yet run on a GPU" in CUDA.info
    for way in WAYS_IN:
        with pytest.raises(tc.BackendUnavailableError, match=pattern):
            way()


def test_without_cupy_the_remedy_is_the_extra(search_for_gpus):
    search_for_gpus(None)
    assert_unavailable(r"CuPy cannot be imported .*'\.\[cuda\]'")


@pytest.mark.parametrize(("status", "pattern"), [(35, "driver.*580"), (100, "no GPU"), (3, "Initialization.*fork")])
def test_cudas_refusal_is_explained(require, search_for_gpus, status, pattern):
    error = require("cupy").cuda.runtime.CUDARuntimeError(status)

    def refuse():
        raise error

    cupy = Machine().cupy
    cupy.cuda.runtime.getDeviceCount = refuse
    search_for_gpus(cupy)
    assert_unavailable(pattern)


def test_an_old_gpu_is_named(search_for_gpus):
    search_for_gpus(Machine([(7, 5)]).cupy)
    assert_unavailable(r"7\.5.*8\.0 or later")
    assert search_for_gpus(Machine([(7, 5), (8, 6)]).cupy).available
    assert tc.asarray([1], device="cuda:1").tolist() == [1]
    with pytest.raises(tc.BackendUnavailableError, match=r"cuda:0.*7\.5"):
        tc.asarray([1], device="cuda")


def test_without_nvrtc_the_remedy_is_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", Machine().cupy)
    monkeypatch.setitem(sys.modules, "cuda.core", None)
    monkeypatch.setattr(CUDA, "_outcome", None)
    assert_unavailable(r"NVRTC cannot be loaded .*'\.\[cuda\]'")


def test_cupy_itself_without_a_device_is_unavailable(require, run_python):
    require("cupy")
    printed = run_python("print(tc.list_backends()[3], tc.sum([1, 2]))", CUDA_VISIBLE_DEVICES="")
    assert printed.startswith("<backend cuda, unavailable: ")
    assert "driver" in printed
    assert printed.endswith("3")


def test_info_names_the_cards_and_says_that_none_has_run_the_code(machine, capsys):
    from tensorcore.cli import info

    info.run()
    printed = capsys.readouterr().out
    assert "cuda:1 is Emulator (compute capability 9.0) [compiled, not yet run on a GPU]" in printed
    assert "backend:  cuda" not in printed


def test_the_stand_in_offers_only_what_cupy_has(require):
    real, fake = require("cupy"), Machine().cupy
    # Importing cuBLAS's module would load that library.
    names = [f"cuda.{name}" for name in vars(fake.cuda) if name != "cublas"]
    names += [name for name in vars(fake) if not name.startswith("_")]
    for path in ("runtime", "driver", "device", "Device", "Event", "Stream", "Module"):
        names += [f"cuda.{path}.{name}" for name in vars(getattr(fake.cuda, path)) if not name.startswith("_")]
    for name in names:
        theirs, ours = (operator.attrgetter(name)(module) for module in (real, fake))
        assert theirs == ours if isinstance(ours, int) else theirs is not None


@pytest.mark.parametrize("arch", ["sm_80", "sm_90a"])
def test_the_indexing_kernels_compile(require, arch):
    require("cuda.core")
    for name in ("gather", "scatter"):
        for itemsize in (1, 2, 4, 8, 16):
            assert nvrtc.compile(indexing.kernel(name, itemsize), arch).startswith(b"\x7fELF")


def test_the_compiler_keeps_subnormals_and_does_not_contract(require):
    require("cuda.core")
    source = 'extern "C" __global__ void f(float* x) { x[0] = x[1] * x[2] + x[3] / x[4]; }'
    ptx = ptx_of(nvrtc.Kernel("f", source), "sm_80")
    assert all(instruction in ptx for instruction in ("mul.rn.f32", "add.rn.f32", "div.rn.f32"))


def test_no_kernel_includes_a_header_so_none_need_be_installed():
    package = Path(tc.__file__).parent
    sources = [path for folder in ("backends", "ir") for path in (package / folder / "cuda").rglob("*.*")]
    texts = {path.name: path.read_text("utf-8") for path in sources if path.suffix in (".py", ".cuh")}
    assert {"prelude.cuh", "mma.cuh"} <= texts.keys()
    assert [name for name, text in texts.items() if re.search(r"#\s*include", text)] == []


def test_a_compile_error_carries_the_log(require):
    require("cuda.core")
    with pytest.raises(Exception, match='"missing" is undefined'):
        nvrtc.compile(nvrtc.Kernel("f", 'extern "C" __global__ void f() { missing(); }'), "sm_80")


# Small whole numbers make every product exact, whatever the order of its sum.
A, B, STACK = (np.round(3 * draw("f4", shape)) for shape in [(4, 4), (2, 4, 4), (3, 4, 4)])
CALLS = {
    **{f.__name__: (f, A, B) for f in (tc.add, tc.subtract, tc.multiply, tc.divide, tc.maximum, tc.minimum, tc.matmul)},
    **{f.__name__: (f, A) for f in (tc.negative, tc.sum, tc.prod, tc.mean, tc.max, tc.min, tc.argmax, tc.argmin)},
    "scale": (tc.scale, A, 2.5),
    "reduce": (tc.reduce, A.astype("i4"), "xor", 0),
    "dot": (tc.dot, A[0], A[1]),
    "dot of stacks": (tc.dot, B, STACK),
    "gemm": (lambda *args, **options: tc.gemm(*args, alpha=2, beta=3, **options), A, A.T, A[0]),
    "packed": (tc.matmul, B, tc.pack(A)),
    "empty": (tc.add, A[:0], 1),
    "no depth": (tc.matmul, A[:, :0], A[:0]),
}


@pytest.mark.parametrize("name", CALLS)
def test_naming_the_backend_uploads_computes_and_downloads(gpu, name, monkeypatch):
    function, *args = CALLS[name]
    want = function(*args)
    results = []
    monkeypatch.setattr(gpu, "empty", lambda *args: results.append(args) or device.Gpu.empty(gpu, *args))
    named = function(*args, backend="cuda")
    assert results
    results.clear()
    with tc.options(backend="cuda"):
        scoped = function(*args)
    assert results
    out = np.zeros((*want.shape, 2), "f8")[..., 0]
    assert function(*args, out=out, backend="cuda") is out
    for got in (named, scoped):
        assert type(got) is type(want)
        np.testing.assert_array_equal(got, want, strict=True)
    np.testing.assert_array_equal(out, want)


@pytest.mark.parametrize("name", CALLS)
def test_with_tensors_on_the_gpu_the_result_stays_there(gpu, name):
    function, *args = CALLS[name]
    want = function(*args)
    placed = [tc.asarray(x, device="cuda") if isinstance(x, np.ndarray) else x for x in args]
    if name == "packed":
        placed[1] = tc.pack(tc.asarray(A, device="cuda"))
    out = tc.empty((*want.shape, 2), want.dtype, "cuda")[..., 0]
    got = function(*placed)
    assert function(*placed, out=out) is out
    assert got.device == gpu
    for result in (got, out):
        np.testing.assert_array_equal(result.read(), want, strict=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_host_arrays_of_any_layout_go_in_and_come_out(gpu, layout):
    a, b, out = (LAYOUTS[layout](draw("f4", (3, 4, 5), seed)) for seed in range(3))
    scalar = LAYOUTS[layout](draw("f4", ()))
    assert_same_bits(tc.add(a, b, out, backend="cuda"), tc.add(a, b))
    assert_same_bits(tc.add(a, scalar, backend="cuda"), tc.add(a, scalar))


def test_a_broadcast_operand_is_sent_once(machine):
    wide = np.broadcast_to(np.float32([1, 2]), (500, 2))
    assert tc.sum(wide, axis=0, backend="cuda").tolist() == [500, 1000]
    assert machine.bytes_uploaded == 8


def test_out_may_overlap_the_operands(gpu):
    def work(t):
        tc.add(t[:-1], t[1:], out=t[1:])
        tc.add(t, t.T, out=t)
        tc.sum(t, axis=0, out=t[1])
        tc.gemm(t, t, t, out=t)
        return t.read()

    np.testing.assert_array_equal(work(tc.asarray(A, device="cuda")), work(tc.asarray(A.copy())))


def test_work_in_place_takes_no_memory(machine):
    t = tc.asarray(A, device="cuda")
    machine.capacity = machine.bytes_in_use
    t += t
    t *= 2
    assert_same_bits(t.read(), 4 * A)


def test_a_matrix_packed_on_the_gpu_is_a_snapshot(gpu):
    t = tc.asarray(A, device="cuda")
    packed = tc.pack(t)
    t[...] = 0
    got = tc.matmul(A, packed, backend="cuda")
    assert type(got) is np.ndarray
    np.testing.assert_array_equal(got, A @ A)


def test_the_manuals_example_runs(gpu):
    (example,) = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/cuda.md").read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    np.testing.assert_allclose(names["gram"].read(), tc.matmul(names["x"].T, names["x"], dtype="f4"), atol=1e-3)


def test_the_automatic_choice_leaves_the_gpu_alone(machine):
    assert tc.get_backend().name != "cuda"
    assert (tc.asarray(A) @ A + tc.sum(A)).device == "cpu"
    assert machine.launches == machine.bytes_uploaded == 0


def test_mixing_the_host_and_a_gpu_names_the_way_out(gpu):
    t, host = tc.asarray(A, device="cuda"), tc.asarray(A.copy())
    for mix in [
        lambda: t + host,
        lambda: host < t,
        lambda: t + A,
        lambda: A @ t,
        lambda: t == A,
        lambda: tc.matmul(t, tc.pack(A)),
        lambda: tc.dot(t, B),
        lambda: tc.sum(t, 0, out=np.empty(4, "f4")),
        lambda: np.abs(host, out=t),
        lambda: operator.setitem(t, ..., host),
        lambda: operator.setitem(host, ..., t),
    ]:
        with pytest.raises(ValueError, match=r"different devices.*\.to\(\)"):
            mix()
    with pytest.raises(ValueError, match="'portable' cannot reach cuda:0"):
        tc.add(t, t, backend="portable")
    assert_same_bits(tc.add(t, A, backend="cuda").read(), 2 * A)


def test_each_gpu_keeps_its_own_tensors(machine):
    first = tc.asarray(A, device="cuda")
    second = first.to("cuda:1")
    assert (second + second).device == "cuda:1"
    assert_same_bits((second + second).read(), (first + first).read())
    with pytest.raises(ValueError, match=r"cuda:0 and cuda:1.*\.to\(\)"):
        first + second
    with machine.cupy.cuda.Device(1):
        assert tc.zeros(1, device="cuda").device == "cuda:1"
        assert_same_bits((first + first).read(), 2 * A)
    for name in ("cuda:2", "cuda:-1", "cuda:", "cuda:0 ", "CUDA"):
        with pytest.raises(ValueError, match="no device"):
            first.to(name)


def test_using_the_second_gpu_creates_no_context_on_the_first(machine):
    def work():
        t = tc.asarray(A, device="cuda:1")
        for _ in range(2):
            assert_same_bits(((t + t) * t[0].sum())[::-1, ::2].read(), (2 * A * A[0].sum())[::-1, ::2])
        assert not (t * 2).is_ready
        t.device.synchronize()
        scalar, _ = tc.fuse(lambda x, k: (np.sqrt(k), x + 1))(t, np.float32(4))
        assert (scalar.device, scalar.item()) == ("cuda:1", 2)

    work()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(work).result()
    assert machine.contexts == {1}
    assert tc.zeros(1, device="cuda").device == "cuda:0"


def test_the_callers_device_stays_current(machine):
    machine.set_device(1)
    t = tc.asarray(A, device="cuda:0")
    assert_same_bits((t + t).read(), 2 * A)
    assert machine.device == 1


def test_downloads_share_one_arena_of_the_pool_whatever_their_threads(machine):
    t, start = tc.asarray(A, device="cuda"), threading.Barrier(4)

    def read(_):
        start.wait()
        return t[::2].read()  # It is made dense in new memory first.

    with ThreadPoolExecutor(4) as threads:
        assert_same_bits(list(threads.map(read, range(4))), [A[::2]] * 4)
    assert len(machine.arenas - {(0, 0)}) == 1


def test_an_event_is_reused_only_when_no_tensor_waits_for_it(machine):
    t = tc.asarray(A, device="cuda")
    early = t * 2
    early.read()
    for _ in range(50):
        late = t * 3
    assert (early.is_ready, late.is_ready) == (True, False)
    assert len(t.device._events) < 10


def test_work_is_queued_and_read_waits_for_it(machine):
    t = tc.asarray(A, device="cuda") * 2
    assert not t.is_ready
    assert t.try_read() is None
    assert_same_bits(t.read(), 2 * A)
    assert t.is_ready
    t[0] += t[0]
    assert not t.T.is_ready


def test_a_read_does_not_wait_for_later_work(machine):
    early = tc.asarray(A, device="cuda")
    early.read()
    late = early * 2
    assert_same_bits(early[::-1, ::2].try_read(), A[::-1, ::2])
    assert not late.is_ready


def test_a_result_becomes_ready(gpu):
    t = tc.asarray(A, device="cuda") * 2
    gpu.synchronize()
    assert_same_bits(t.try_read(), 2 * A)


def test_the_callers_current_stream_changes_nothing(gpu):
    t = tc.asarray(A, device="cuda")
    with gpu.cupy.cuda.Stream(non_blocking=True):
        u = (t + t) * 2
    assert_same_bits((u + t).read(), 5 * A)


def test_a_stream_that_the_caller_has_chosen_stays_current(gpu):
    cuda = gpu.cupy.cuda
    theirs = cuda.Stream(non_blocking=True).use()
    try:
        t = tc.asarray(A, device="cuda")
        assert_same_bits((t @ t).read(), A @ A)
        assert cuda.get_current_stream() is theirs
    finally:
        cuda.Stream.null.use()


def test_polling_after_a_fault_raises_it_and_does_not_go_on_for_ever(machine):
    t = tc.asarray(A, device="cuda") * 2
    machine.fault = 700
    for poll in (lambda: t.is_ready, t.try_read):
        with pytest.raises(RuntimeError, match="700"):
            poll()


def test_threads_share_a_gpu(gpu):
    start = threading.Barrier(4)

    def work(n):
        start.wait()
        return [(tc.asarray(A, device="cuda") * n)[::-1].read() for _ in range(5)]

    with ThreadPoolExecutor(4) as threads:
        for n, results in enumerate(threads.map(work, range(1, 5)), 1):
            assert_same_bits(results, [A[::-1] * n] * 5)


def test_running_out_of_memory_is_a_memory_error_and_the_backend_goes_on(gpu):
    t = tc.asarray(A, device="cuda")
    wide = np.broadcast_to(np.float32(1), (1 << 20, 1 << 20))
    for too_much in (lambda: tc.empty(1 << 62, device="cuda"), lambda: tc.add(wide, 1, backend="cuda")):
        with pytest.raises(MemoryError, match="cuda:0 has no room"):
            too_much()
        assert_same_bits((t + t).read(), 2 * A)


@pytest.mark.parametrize(("count", "dtype"), [(2**62, "u1"), (2**63 - 1, "u1"), (2**60, "f8"), (2**62, "c16")])
def test_an_absurd_size_is_a_memory_error(gpu, count, dtype):
    with pytest.raises(MemoryError, match=f"no room for {count * np.dtype(dtype).itemsize:,} bytes"):
        tc.empty(count, dtype, "cuda")


def test_no_room_for_a_kernel_is_a_memory_error_too(require, machine, monkeypatch):
    errors = [require("cupy").cuda.runtime.CUDARuntimeError(status) for status in (2, 2, 1)]

    def refuse(self, cubin):
        raise errors.pop(0)

    t = tc.asarray(A, device="cuda")
    with monkeypatch.context() as patch:
        patch.setattr(machine.cupy.cuda.Module, "load", refuse)
        with pytest.raises(MemoryError, match="no room for a kernel"):
            t + t
        with pytest.raises(RuntimeError, match="InvalidValue"):
            t + t
    assert_same_bits((t + t).read(), 2 * A)


def test_memory_is_freed_with_the_last_view(machine):
    gc.disable()
    try:
        view = (tc.asarray(A, device="cuda") * 2)[1]
        assert machine.bytes_in_use == A.nbytes
        assert_same_bits(view.read(), 2 * A[1])
        del view
        assert machine.bytes_in_use == 0
    finally:
        gc.enable()


def test_loaded_kernels_are_bounded_and_may_use_much_shared_memory(gpu, monkeypatch):
    monkeypatch.setattr(device, "_MOST_KERNELS", 1)
    monkeypatch.setattr(gpu, "_kernels", type(gpu._kernels)())
    t = tc.asarray(np.int32([1]), device="cuda")
    for step in ("+= 2", "*= 5", "+= 2"):
        kernel = nvrtc.Kernel("f", f'extern "C" __global__ void f(int* x) {{ *x {step}; }}', shared_bytes=64 * 1024)
        gpu.launch(kernel, 1, 1, [t._data])
        gpu.launch(kernel, 0, 1, [t._data])
    t._data.mark_written()
    assert (t.tolist(), len(gpu._kernels)) == ([17], 1)
