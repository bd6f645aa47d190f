"""The threading runtime, under GCC's libgomp and under LLVM's libomp, which conda installs in its place."""

import functools
import json
import os
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

from tensorcore import _kernels
from tensorcore.backends.cpu.quota import cpu_quota

pytestmark = [
    pytest.mark.skipif(not _kernels.openmp_version(), reason="built without OpenMP"),
    pytest.mark.skipif(sys.platform != "linux", reason="needs affinity and /proc"),
]
CPUS = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
on_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")

PRELUDE = """
import ctypes, json, os, resource, signal, threading, time
import numpy as np
signal.alarm(60)  # Kills a process that hangs.
x = np.random.default_rng(0).standard_normal((2000, 2000))
def threads():
    return set(map(int, os.listdir("/proc/self/task")))
def cpus(thread=0):
    return sorted(os.sched_getaffinity(thread))
def show(*values):
    print(json.dumps(values), flush=True)
def in_child(function):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        function()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
def allow_threads(count):
    resource.setrlimit(resource.RLIMIT_NPROC, (count, resource.getrlimit(resource.RLIMIT_NPROC)[1]))
"""
IMPORT = "import tensorcore as tc\n"
# RLIMIT_NPROC counts all the processes of the real user, and exempts root and its capabilities. So root takes an id
# that nothing else has, and stays root only as the owner of files.
UNPRIVILEGED = """
if os.getuid() == 0:
    os.setresuid(2**30 + os.getpid(), 0, 0)
    version_3, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(version_3, no_capabilities) == 0
"""
as_root = pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="needs a user of its own, so root")


@pytest.fixture(scope="module")
def libomp_folder(tmp_path_factory):
    library = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "libomp.so.5")
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if not library.exists():
        give_up("needs LLVM's libomp, from Debian's libomp5-16")
    if Path(sys.base_prefix, "lib", "libgomp.so.1").exists():
        give_up("this Python, like conda's, has a libgomp of its own, which it finds before LD_LIBRARY_PATH")
    folder = tmp_path_factory.mktemp("libomp")
    (folder / "libgomp.so.1").symlink_to(library)
    return str(folder)


@pytest.fixture
def libgomp(run_python, monkeypatch):
    """Runs a script after the prelude, and returns the values that it shows."""
    for name in [name for name in os.environ if name.startswith("KMP_")]:
        monkeypatch.delenv(name)

    def run(script, first=IMPORT, **variables):
        lines = run_python(script, PRELUDE + textwrap.dedent(first), OPENBLAS_NUM_THREADS="1", **variables)
        return [value for line in lines.splitlines() for value in json.loads(line)]

    return run


@pytest.fixture
def libomp(libgomp, libomp_folder):
    return functools.partial(libgomp, LD_LIBRARY_PATH=libomp_folder)


@pytest.fixture(params=["libgomp", "libomp"])
def either(request):
    return request.getfixturevalue(request.param)


def test_libomp_can_stand_in_for_libgomp(libomp):
    script = """
        tc.set_num_threads(3)
        assert np.array_equal(tc.add(x, x), x + x)
        maps = open("/proc/self/maps").read()
        show(len(threads()), "/libomp" in maps, "/libgomp" in maps)
    """
    assert libomp(script) == [3, True, False]


def test_the_digest_is_the_same_under_libomp(libomp):
    script = """
        import subprocess, sys
        show(subprocess.check_output([sys.executable, "-m", "tensorcore", "verify"], text=True, timeout=55))
    """
    assert "f8bfe16f" in libomp(script, TENSORCORE_NUM_THREADS="3")[0]


# libomp's default keeps an idle worker runnable for 200 ms after each call, however busy the machine is.
SPINNING = """
def spins_after(call):
    def is_running(thread):
        return open(f"/proc/self/task/{thread}/stat").read().rpartition(")")[2].split()[0] == "R"
    def spins():
        call()
        time.sleep(0.05)
        return any(map(is_running, threads() - {os.getpid()}))
    return all(spins() for _ in range(5))
def add():
    with tc.options(threads=2):
        tc.add(x, x)
"""


@pytest.mark.parametrize("before", ["", "ctypes.CDLL('libgomp.so.1').omp_get_max_threads()"], ids=["us", "another"])
def test_libomps_idle_workers_sleep_whoever_started_it_and_nothing_else_changes(libomp, before):
    script = """
        show(spins_after(add))
        in_child(lambda: show(spins_after(add)))
        show(ctypes.CDLL(None).getenv(b"KMP_BLOCKTIME"), ctypes.CDLL("libgomp.so.1").kmp_get_blocktime() == usual)
    """
    (usual,) = libomp("show(ctypes.CDLL('libgomp.so.1').kmp_get_blocktime())", first="")
    assert libomp(script, f"usual = {usual}\n{before}\n{IMPORT}{SPINNING}") == [False, False, 0, True]


@pytest.mark.parametrize(
    ("variables", "call"),
    [
        ({"KMP_BLOCKTIME": "infinite"}, ""),
        ({"OMP_WAIT_POLICY": "active"}, ""),
        ({}, "ctypes.CDLL('libgomp.so.1').kmp_set_blocktime(30_000)"),
    ],
)
def test_a_users_own_block_time_is_kept(libomp, variables, call):
    assert libomp(f"{call}\nshow(spins_after(add))", IMPORT + SPINNING, **variables) == [True]


@on_two_cpus
def test_a_forked_child_has_threads_and_all_of_its_parents_cpus(either):
    script = """
        def compute():
            with tc.options(threads=3):
                assert np.array_equal(tc.add(x, x), x + x)
            show([cpus(thread) for thread in threads()])
        compute()
        in_child(compute)
        compute()
    """
    first, child, last = either(script)
    assert first == child == [CPUS] * 3
    assert last[:3] == first  # A worker that the fork dismissed may still be listed.


def test_a_child_that_is_forked_while_other_threads_start_workers_can_start_its_own(either):
    script = """
        tc.set_num_threads(4)
        done = threading.Event()
        def compute():
            assert tc.sum(np.broadcast_to(1, 10**7)) == 10**7
        def keep_starting():
            while not done.is_set():
                thread = threading.Thread(target=compute)
                thread.start(), thread.join()
        compute()
        neighbour = threading.Thread(target=keep_starting)
        neighbour.start()
        try:
            for _ in range(30):
                in_child(compute)
        finally:
            done.set()
            neighbour.join()
    """
    either(script)


def test_a_threadpoolctl_limit_holds_even_if_it_came_before_the_import(either):
    script = """
        import threadpoolctl
        ctypes.CDLL("libgomp.so.1")
        with threadpoolctl.threadpool_limits(2, "openmp"):
            import tensorcore as tc
            tc.set_num_threads(7)
            tc.add(x, x)
            show(tc.get_num_threads(), len(threads()))
        tc.add(x, x)
        show(tc.get_num_threads(), len(threads()))
    """
    assert either(script, first="", OMP_NUM_THREADS="4") == [2, 2, 7, 7]


def test_openmps_thread_limit_caps_the_count(either):
    script = "tc.set_num_threads(7), tc.add(x, x), show(tc.get_num_threads(), len(threads()))"
    assert either(script, OMP_THREAD_LIMIT="3") == [3, 3]


@on_two_cpus
def test_a_pinned_thread_stays_pinned_and_pins_no_other(either):
    script = """
        def compute(own):
            os.sched_setaffinity(0, own)
            tc.add(x, x)
            show(cpus(), tc.get_num_threads() > 1)
        everywhere = cpus()
        for own in (everywhere[-1:], everywhere, everywhere[:1]):
            thread = threading.Thread(target=compute, args=[own])
            thread.start(), thread.join()
    """
    threaded = min(len(CPUS), cpu_quota() or len(CPUS)) > 1
    assert either(script) == [CPUS[-1:], False, CPUS, threaded, CPUS[:1], False]


RESULTS = """
def results():
    with tc.options(backend=tc.backends.registry.REPRODUCIBLE):
        return [np.asarray(r).tobytes() for r in (tc.sum(x), tc.sum(x, 0), tc.add(x, x.T), tc.matmul(x[:99], x))]
with tc.options(threads=1):
    wanted = results()
tc.set_num_threads(16)
"""


def test_import_and_calls_work_where_no_thread_can_be_started(either):
    first = """
        allow_threads(1)
        try:
            threading.Thread(target=int).start()
        except RuntimeError:
            import tensorcore as tc
    """
    script = RESULTS + "show(results() == wanted, len(threads()))"
    assert either(script, UNPRIVILEGED + textwrap.dedent(first)) == [True, 1]


@as_root
def test_scarce_threads_are_shared_with_the_program_and_more_are_taken_when_they_come(either):
    script = """
        allow_threads(8)
        show(results() == wanted, len(threads()))
        allow_threads(100)
        while len(threads()) < 16:
            assert results() == wanted
    """
    assert either(script, UNPRIVILEGED + IMPORT + RESULTS) == [True, 4]


@as_root
@pytest.mark.parametrize("room", [1, 15, 40])
def test_python_threads_that_compete_for_the_last_threads_all_get_their_answers(either, room):
    script = f"""
        together, agreed = threading.Barrier(5), []
        def compute():
            together.wait()
            agreed.append(results() == wanted)
        callers = [threading.Thread(target=compute) for _ in range(4)]
        for caller in callers:
            caller.start()
        allow_threads(5 + {room})
        together.wait()
        for caller in callers:
            caller.join()
        show(agreed)
    """
    assert either(script, UNPRIVILEGED + IMPORT + RESULTS) == [[True] * 4]


def test_calls_work_where_the_workers_stacks_do_not_fit_in_the_address_space(either):
    script = """
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (11 << 29),) * 2)
        show(results() == wanted, len(threads()))
    """
    assert either(script, IMPORT + RESULTS, OMP_STACKSIZE="1G") == [True, 3]


# The large call has work for all 16 threads, and the mid-sized one for a few.
ALTERNATE = """
tc.set_num_threads(16)
large, out = np.ones((2000, 2000)), np.empty((2000, 2000))
def add(rows):
    time.sleep(0.001)  # A call that closely follows another takes more threads.
    tc.add(large[:rows], large[:rows], out[:rows])
MID_SIZED = 300
"""


def test_alternating_large_and_mid_sized_calls_keep_the_same_workers(either):
    script = """
        add(MID_SIZED)
        show(1 < len(threads()) < 16)
        seen = set()
        for _ in range(10):
            for rows in (2000, MID_SIZED, MID_SIZED, MID_SIZED):
                add(rows)
                seen |= threads()
        show(len(seen))
    """
    assert either(script, IMPORT + ALTERNATE) == [True, 16]


def test_a_long_run_of_mid_sized_calls_stops_waking_the_workers_that_it_does_not_need(libgomp):
    script = """
        add(MID_SIZED)
        needed = len(threads())
        add(2000)
        show(len(threads()) > needed)
        for _ in range(100):
            add(MID_SIZED)
        show(len(threads()) == needed)
    """
    assert libgomp(script, IMPORT + ALTERNATE) == [True, True]


def test_a_lower_count_is_not_exceeded_to_keep_workers(libgomp):
    script = """
        add(2000)
        tc.set_num_threads(2)
        add(1000)  # The first call of a size always has threads.
        while len(threads()) > 2:
            time.sleep(0.01)
    """
    libgomp(script, IMPORT + ALTERNATE)


@on_two_cpus
@pytest.mark.parametrize("name", ["OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"])
def test_a_pools_workers_have_every_cpu_though_openmp_binds_their_parent(either, name):
    value = {"OMP_PROC_BIND": "true", "OMP_PLACES": "threads", "GOMP_CPU_AFFINITY": ",".join(map(str, CPUS))}[name]
    script = """
        with tc.ProcessPool(2, threads_per_worker=2) as pool:
            assert tc.shard(np.ones(10**7), pool).sum().read() == 10**7
            workers = [worker.process.pid for worker in pool._processes]
            show(len(workers), len(cpus()) < len(everywhere))
            show(all(cpus(int(thread)) == everywhere for pid in workers for thread in os.listdir(f"/proc/{pid}/task")))
    """
    assert either(script, f"everywhere = cpus()\n{IMPORT}", **{name: value}) == [2, True, True]


@on_two_cpus
def test_the_default_count_is_that_of_the_cpus_that_bound_threads_can_reach(either):
    script = "show(tc.get_num_threads())"
    assert either(script, OMP_PROC_BIND="true") == either(script)
    assert either(script, OMP_PLACES=f"{{{CPUS[-1]}}}") == [1]
    assert either(script, OMP_PLACES="threads", OMP_PROC_BIND="master") == [1]
