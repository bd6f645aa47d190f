"""A good neighbour in the process: threads, fork, signals, memory, and other libraries."""

import concurrent.futures
import sys
import threading

import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def test_importing_loads_no_extra_and_leaves_the_environment_alone(run_python):
    script = """
        modules, environment = set(sys.modules), dict(os.environ)
        import tensorcore as tc
        tc.sum(tc.matmul([[1.0]], [[2]]))
        assert dict(os.environ) == environment
        getenv = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).getenv
        assert not getenv(b"GOMP_SPINCOUNT")
        print(*{name.split(".")[0] for name in set(sys.modules) - modules} - sys.stdlib_module_names)
    """
    loaded = run_python(script, "import ctypes, os, sys, numpy").split()
    assert {name for name in loaded if "cython" not in name} <= {"tensorcore", "numpy"}


def test_a_users_own_spin_count_is_kept(run_python):
    assert run_python("import os; print(os.environ['GOMP_SPINCOUNT'])", GOMP_SPINCOUNT="17") == "17"


def test_many_python_threads_get_the_answers_that_one_does():
    x = draw("f4", (300, 300))
    packed, whole = tc.pack(x), draw("i1", (200, 200)).astype("i8")
    calls = [
        lambda: tc.matmul(x, x.T),
        lambda: tc.matmul(x[:50], packed),
        lambda: tc.matmul(whole, whole),
        lambda: tc.sum(np.broadcast_to(x, (20, 300, 300)), (0, 1)),
        lambda: tc.add(x, x.T, dtype="f8"),
    ]
    wanted = [call() for call in calls]

    def work(number):
        with tc.options(threads=1 + number % 3):
            assert_same_bits(calls[number % 5](), wanted[number % 5])

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(200)))


@pytest.mark.parametrize(
    "call",
    [tc.add, tc.matmul, tc.gemm, lambda x, _: tc.sum(x), lambda x, _: tc.pack(x)],
    ids=["add", "matmul", "gemm", "sum", "pack"],
)
def test_large_calls_release_the_gil(call):
    x = np.ones((300, 300), "f4")
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread now runs only if this one lets go.
    try:
        thread.start()
        go.set()
        assert any(call(x, x) is None or ran for _ in range(20_000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.posix
def test_a_forked_child_and_its_parent_both_go_on_using_threads(run_python):
    script = """
        import os, signal, threading
        x = np.ones((400, 400))
        tc.set_num_threads(3)
        def check():
            assert (tc.matmul(x, x) == 400).all()
        def keep_busy():
            while not done.is_set():
                tc.add(np.broadcast_to(x, (9, 400, 400)), x)
        done = threading.Event()
        neighbour = threading.Thread(target=keep_busy)
        neighbour.start()
        try:
            for _ in range(3):
                check()
                if (child := os.fork()) == 0:
                    signal.alarm(50)
                    check()
                    os._exit(0)
                assert os.waitpid(child, 0)[1] == 0
        finally:
            done.set()
    """
    run_python(script)


def test_the_interpreter_can_exit_while_daemon_threads_compute(run_python):
    script = """
        import threading
        started = threading.Barrier(3)
        def compute(x):
            started.wait()
            while True:
                tc.matmul(x, x)
        for side in (60, 2000):
            threading.Thread(target=compute, args=[np.ones((side, side))], daemon=True).start()
        started.wait()
        tc.sum(np.ones(10**7))
    """
    run_python(script)


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_calls_that_would_take_hours(run_python, threads):
    script = f"""
        import faulthandler, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        faulthandler.dump_traceback_later(60, exit=True)  # Kills a process that does not listen.
        tc.set_num_threads({threads})
        def ones(*shape, dtype="f4"):
            return np.broadcast_to(np.ones((), dtype), shape)
        for call in (
            lambda: tc.matmul(ones(2000, 10**8), ones(10**8, 2000)),
            lambda: tc.matmul(ones(2, 10**13), ones(10**13, 100)),
            lambda: tc.matmul(ones(10**4, 20, 10**8, dtype="i1"), ones(10**4, 10**8, 20, dtype="i1")),
            lambda: tc.dot(ones(10**14), ones(10**14)),
            lambda: tc.matmul(ones(10**6, 10**9), ones(10**9)),
            lambda: tc.sum(ones(10**14)),
        ):
            try:
                threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
                call()
            except KeyboardInterrupt:
                print(tc.sum(np.ones(10**6, int)))
    """
    assert run_python(script).split() == ["1000000"] * 6


@pytest.mark.posix
def test_a_signal_handler_may_compute_in_the_middle_of_a_product(run_python):
    script = """
        import signal
        x = np.random.default_rng(0).standard_normal((1500, 1500))
        with tc.options(threads=2, backend=tc.backends.registry.REPRODUCIBLE):
            want = tc.matmul(x, x)
            signal.signal(signal.SIGALRM, lambda *_: tc.matmul(x[:50].T, x[50:100, :300]))
            signal.setitimer(signal.ITIMER_REAL, 0.03)
            assert np.array_equal(tc.matmul(x, x), want)
            signal.setitimer(signal.ITIMER_REAL, 0)
    """
    run_python(script)


@on_linux
@pytest.mark.posix
def test_an_operation_uses_at_most_16_mib_for_each_thread_beside_its_result(run_python):
    script = """
        def peak():
            return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
        x = np.ones((4000, 8000), ">f4")
        small, out, flat = np.ones(x.shape, "i1"), np.ones(x.shape, "f4"), x.reshape(16, -1)
        before = peak()
        with tc.options(threads=2, backend=tc.backends.registry.REPRODUCIBLE):
            tc.add(x, small, out)
            tc.scale(out, 2, out)
            tc.sum(x, dtype="f8"), tc.argmax(x.T), tc.mean(small, 0), tc.dot(x.ravel(), small.ravel())
            tc.matmul(x[:30], x.T), tc.matmul(small, small[:30].T, dtype="i4"), tc.matmul(flat, flat.T)
            tc.gemm(x[:, :8], x[:8], out, out=out)
        print((peak() - before) / 1024)
    """
    assert float(run_python(script)) <= 32


@pytest.mark.parametrize("order", ["tensorcore, torch, sklearn.cluster", "sklearn.cluster, torch, tensorcore"])
def test_torch_and_scikit_learn_work_beside_us_in_any_import_order(require, run_python, order):
    require("torch"), require("sklearn")
    script = """
        import numpy as np
        x = np.random.default_rng(0).random((500, 500))
        threads = torch.get_num_threads()
        for _ in range(2):
            with tensorcore.options(threads=3):
                ours = tensorcore.matmul(x, x)
            assert np.allclose(ours, torch.tensor(x) @ torch.tensor(x))
            sklearn.cluster.KMeans(2, n_init=1, max_iter=2).fit(x)
        assert torch.get_num_threads() == threads
    """
    run_python(script, f"import {order}")


@pytest.fixture
def flushing(require):
    """Makes a call with this thread in flush-to-zero mode, and checks that the call left it so."""
    torch = require("torch")

    def run(call):
        least = np.float32(1e-45)
        if not torch.set_flush_denormal(True):
            pytest.skip("this CPU cannot flush subnormals")
        try:
            result = call()
            with np.errstate(under="ignore"):
                assert (least * np.float32(1)).tobytes() == bytes(4)
            return result
        finally:
            torch.set_flush_denormal(False)

    return run


@pytest.mark.parametrize("side", [3, 300])
def test_subnormals_survive_flush_to_zero_and_the_mode_is_left_as_found(flushing, side):
    x, ones = np.full((side, side), 1e-42, "f4"), np.eye(side, dtype="f4")
    wide = x.astype("f8")
    for call in (
        lambda: tc.add(x, x),
        lambda: tc.add(wide, wide, dtype="f4"),
        lambda: tc.sum(x[0]),
        lambda: tc.mean(x, 0),
        lambda: tc.matmul(x, ones),
        lambda: tc.matmul(ones, tc.pack(wide, "f4")),
        lambda: tc.dot(x[0], ones[0]),
    ):
        with tc.options(threads=3, backend=tc.backends.registry.REPRODUCIBLE):
            assert np.all(call() > 0)
            assert_same_bits(flushing(call), call())


def test_subnormal_scalars_survive_flush_to_zero(flushing):
    x = np.ones(2, "f4")
    for call in (
        lambda: tc.scale(x, 1e-40),
        lambda: tc.scale(x, 1e-40, dtype="f4"),
        lambda: tc.gemm(x, x, alpha=1e-40),
        lambda: tc.gemm(x, 0 * x, 1, beta=1e-40),
    ):
        with tc.options(backend=tc.backends.registry.REPRODUCIBLE):
            assert_same_bits(flushing(call), call())
