import asyncio
import concurrent.futures
import os
import sys

import numpy as np
import pytest

import tensorcore as tc
from tensorcore import _kernels
from tensorcore.backends.cpu.quota import cpu_quota

threaded = pytest.mark.skipif(not _kernels.openmp_version(), reason="built without OpenMP")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs affinity and /proc")

# OpenMP keeps its workers, so the threads that a call adds to a new process are those that it used.
COUNT_WORKERS = """
import os, numpy as np, tensorcore as tc
def threads_used(call):
    before = len(os.listdir("/proc/self/task"))
    call()
    return len(os.listdir("/proc/self/task")) - before + 1
x = np.ones((2000, 2000))
"""


def current():
    return tc.get_num_threads(), tc.get_backend().name


def test_options_nest_and_are_undone_even_by_an_exception():
    before = current()
    with tc.options(threads=1):
        assert current() == (1, before[1])
        with pytest.raises(KeyError), tc.options(backend="portable"):
            raise KeyError if current() == (1, "portable") else AssertionError
        assert current() == (1, before[1])
    assert current() == before


def test_options_do_not_reach_a_thread_that_is_already_running():
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        before = pool.submit(current).result()
        with tc.options(threads=5, backend="portable"):
            assert pool.submit(current).result() == before


def test_each_asyncio_task_keeps_its_own_options():
    async def task(barrier, backend):
        with tc.options(backend=backend):
            await barrier.wait()
            seen = tc.get_backend()
            await barrier.wait()
            return seen

    async def main(backends):
        barrier = asyncio.Barrier(len(backends))
        return await asyncio.gather(*(task(barrier, backend) for backend in backends))

    backends = [backend for backend in tc.list_backends() if backend.available]
    assert asyncio.run(main(backends)) == backends


@pytest.mark.parametrize(
    ("count", "error"),
    [(0, ValueError), (-1, ValueError), (10**30, ValueError), (2.0, TypeError), ("2", TypeError), (True, TypeError)],
)
def test_a_bad_thread_count_is_refused(count, error):
    before = current()
    with pytest.raises(error, match="set_num_threads"):
        tc.set_num_threads(count)
    with pytest.raises(error, match="threads"), tc.options(threads=count):
        pass
    assert current() == before


def test_a_numpy_integer_is_a_thread_count():
    with tc.options(threads=np.int64(1)):
        assert tc.get_num_threads() == 1


@threaded
def test_options_beat_set_num_threads_which_beats_the_environment(run_python):
    script = """
        import threading
        print(tc.get_num_threads())
        tc.set_num_threads(6)
        thread = threading.Thread(target=lambda: print(tc.get_num_threads()))
        thread.start(), thread.join()
        with tc.options(threads=7):
            tc.set_num_threads(4)
            print(tc.get_num_threads())
        print(tc.get_num_threads())
    """
    assert run_python(script, TENSORCORE_NUM_THREADS="5", OMP_NUM_THREADS="3").split() == ["5", "6", "7", "4"]


@threaded
def test_openmps_variable_counts_where_ours_is_unset(run_python):
    assert run_python("print(tc.get_num_threads())", TENSORCORE_NUM_THREADS="", OMP_NUM_THREADS="5,2") == "5"


@pytest.mark.parametrize("value", ["many", "0"])
def test_a_bad_count_in_the_environment_is_a_clear_error(run_python, value):
    with pytest.raises(AssertionError, match="ValueError: TENSORCORE_NUM_THREADS must be"):
        run_python("", TENSORCORE_NUM_THREADS=value)


@threaded
@on_linux
def test_the_default_follows_affinity_but_an_explicit_count_does_not(run_python):
    script = """
        print(tc.get_num_threads())
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(tc.get_num_threads(), threads_used(lambda: tc.add(x, x)))
        tc.set_num_threads(3)
        print(threads_used(lambda: tc.add(x, x)))
    """
    allowed = min(len(os.sched_getaffinity(0)), cpu_quota() or 1024)
    assert run_python(script, COUNT_WORKERS).split() == [str(allowed), "1", "1", "3"]


@threaded
def test_the_default_obeys_the_cgroup_quota(run_python):
    script = """
        from tensorcore.backends import settings
        settings.cpu_quota = lambda: 1
        settings._apply_environment()
        print(tc.get_num_threads())
    """
    assert run_python(script) == "1"


@threaded
@on_linux
@pytest.mark.parametrize("call", ["tc.add(x, x)", "tc.sum(x, 0)", "tc.matmul(x[:200], x)"])
def test_large_calls_use_seven_threads_when_told_to_and_small_calls_use_one(run_python, call):
    script = f"""
        with tc.options(threads=7, backend=tc.backends.registry.REPRODUCIBLE):
            for x in (x[:8, :8], x):
                print(threads_used(lambda: {call}))
    """
    assert run_python(script, COUNT_WORKERS).split() == ["1", "7"]


@threaded
@on_linux
def test_a_threadpoolctl_limit_caps_every_setting_while_it_is_in_force(run_python):
    script = """
        import threadpoolctl
        with tc.options(threads=7):
            for limit in (1, 3):
                with threadpoolctl.threadpool_limits(limit, "openmp"):
                    print(tc.get_num_threads(), threads_used(lambda: tc.add(x, x)))
            print(tc.get_num_threads())
    """
    assert run_python(script, COUNT_WORKERS, OMP_NUM_THREADS="4").split() == ["1", "1", "3", "3", "7"]
