"""What goes wrong for a ProcessPool, done to real processes."""

import functools
import gc
import os
import signal
import subprocess
import sys
import textwrap
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from sharding.workloads import eventually, fail, fail_stubbornly, have_begun, hold, is_running, on_shards, worker_pids

import tensorcore as tc

KILLED = "exited with status 15" if sys.platform == "win32" else "signal 9"
PREAMBLE = f"""
import functools, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it as ignored.
from pathlib import Path
sys.path.append({str(Path(__file__).parents[1])!r})
import numpy as np, tensorcore as tc
from sharding.workloads import hold, on_shards, worker_pids
"""


@pytest.fixture
def start_script(tmp_path):
    """Runs a file without a __main__ guard, in a process group of its own, as a terminal would."""
    started = []

    def start(script):
        (tmp_path / "script.py").write_text(PREAMBLE + textwrap.dedent(script))
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-u", "-W", "error", "script.py"]
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def test_an_exception_arrives_with_its_type_and_traceback(pool):
    s = tc.shard(np.arange(9.0), pool)
    total = (on_shards(fail, s) + 1).sum()
    for _ in range(2):
        with pytest.raises(ZeroDivisionError, match="raised on purpose") as caught:
            total.read()
        assert "in fail\n" in "".join(traceback.format_exception(caught.value))
    assert total.is_ready
    assert float(s.sum()) == 36


def test_awkward_failures_leave_the_workers_in_step(processes):
    s = tc.shard(np.arange(5.0).reshape(5, 1), processes)
    with pytest.raises(KeyError, match="StubbornError: 'on purpose'"):
        on_shards(fail_stubbornly, s).read()
    with pytest.raises(Exception, match=r"pickle|local object"):
        on_shards(lambda x: [x], s).read()
    column = tc.ones((1 << 24, 1), "?", processes.devices[0])
    with pytest.raises(MemoryError):
        tc.add(column, column.T, dtype="c16").sum().read()
    assert float(s.sum()) == 10


def test_a_worker_killed_in_a_call_is_reported_and_replaced(tmp_path):
    with tc.ProcessPool(2) as pool:
        pids, s, w = worker_pids(pool), tc.shard(np.ones((4, 200)), pool), tc.pack(np.ones((200, 200)))
        assert float((s @ w).sum()) == 160000
        result = on_shards(functools.partial(hold, tmp_path), s)
        eventually(lambda: have_begun(tmp_path) == 2)
        psutil.Process(pids[1]).kill()
        for tensor in (result, result.sum()):
            with pytest.raises(tc.WorkerLostError, match=f"process:1 .*{pids[1]}.* {KILLED}"):
                tensor.read()  # The other worker is still busy.
        (tmp_path / "go").touch()
        for call in (s.read, s.sum().read, lambda: s.save(tmp_path / "s.npy")):
            with pytest.raises(tc.WorkerLostError):
                call()
        assert not list(tmp_path.glob("*.npy"))
        assert tc.mselect(s, 0).read().shape == (2, 200)
        assert float((tc.shard(np.ones((4, 200)), pool) @ w).sum()) == 160000
        assert [old == new for old, new in zip(pids, worker_pids(pool), strict=True)] == [True, False]


def test_a_worker_killed_while_idle_costs_only_its_shards():
    with tc.ProcessPool(2) as pool:
        pid, s, short = worker_pids(pool)[1], tc.shard([1, 2], pool), tc.shard([5], pool)
        psutil.Process(pid).kill()
        with pytest.raises(tc.WorkerLostError):
            eventually(lambda: s.read() is None)
        assert int(short.sum()) == 5
        assert (tc.matmul(np.ones((900, 900), "f4"), np.ones((900, 900), "f4"), backend=pool) == 900).all()


def test_close_ends_busy_workers_and_wakes_their_callers(tmp_path):
    count_files = psutil.Process().num_handles if sys.platform == "win32" else psutil.Process().num_fds
    files = count_files()
    with ThreadPoolExecutor(1) as thread:
        with tc.ProcessPool(2) as pool:
            pids = worker_pids(pool)
            reading = thread.submit(on_shards(functools.partial(hold, tmp_path), tc.shard([1, 2], pool)).read)
            eventually(lambda: have_begun(tmp_path) == 2)
        assert not any(map(is_running, pids))
        with pytest.raises(tc.BackendUnavailableError, match="closed"):
            reading.result()
    assert count_files() <= files  # Each mapping of shared memory holds one.


def test_a_forgotten_pool_ends_with_its_last_tensor():
    s = tc.shard([1, 2], tc.ProcessPool(1))
    (pid,) = worker_pids(s.device)
    gc.collect()
    assert int(s.sum()) == 3
    del s
    eventually(lambda: gc.collect() >= 0 and not is_running(pid))


@pytest.mark.parametrize(
    "ending", ["exit", "kill", *(pytest.param(way, marks=pytest.mark.posix) for way in ("ctrl-c", "kill after fork"))]
)
def test_nothing_outlives_the_parent(start_script, tmp_path, ending):
    parent = start_script(f"""
        pool = tc.ProcessPool(2)
        pids = worker_pids(pool)
        if {ending!r} == "kill after fork":
            import warnings
            warnings.simplefilter("ignore")
            if os.fork() == 0:
                os._exit(len(sys.stdin.read()))
        print(*pids)
        result = on_shards(functools.partial(hold, os.getcwd()), tc.shard([1, 2], pool))
        input() if {ending!r} == "exit" else result.read()
    """)
    pids = [int(pid) for pid in parent.stdout.readline().split()]
    eventually(lambda: have_begun(tmp_path) == 2)
    if sys.platform == "linux":
        segments = [line for line in Path(f"/proc/{pids[0]}/maps").read_text().splitlines() if " rw-s " in line]
        assert segments
        assert all(line.endswith("(deleted)") for line in segments)  # Without a name, they go with their users.
    if ending == "exit":
        assert parent.communicate("\n", timeout=120) == ("", "")
    elif ending == "ctrl-c":
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate(timeout=120)[1].count("Traceback") == 1
    else:
        parent.kill()
    eventually(lambda: not any(map(is_running, pids)))


@pytest.mark.posix
def test_shards_survive_a_ctrl_c_that_is_caught(start_script, tmp_path):
    parent = start_script("""
        with tc.ProcessPool(2) as pool:
            s = tc.shard([1, 2], pool)
            try:
                on_shards(functools.partial(hold, os.getcwd()), s).read()
            except KeyboardInterrupt:
                open("go", "w").close()
                print(s.sum().read())
    """)
    eventually(lambda: have_begun(tmp_path) == 2)
    os.killpg(parent.pid, signal.SIGINT)
    assert parent.communicate(timeout=120) == ("3\n", "")


@pytest.mark.posix
def test_a_forked_child_neither_uses_nor_ends_the_workers(start_script):
    parent = start_script("""
        import warnings
        warnings.simplefilter("ignore")
        with tc.ProcessPool(1) as pool:
            s = tc.shard([1, 2], pool)
            if os.fork() == 0:
                try:
                    s.read()
                except tc.BackendUnavailableError as error:
                    print("after a fork" in str(error))
                sys.exit()
            os.wait()
            print(s.sum().read())
    """)
    assert parent.communicate(timeout=120) == ("True\n3\n", "")


@pytest.mark.posix
def test_a_full_dev_shm_is_not_used(start_script):
    parent = start_script("""
        os.statvfs = lambda path: os.statvfs_result((4096, 4096, *[0] * 8))
        with tc.ProcessPool(1) as pool:
            print(tc.shard(np.ones(3_000_000), pool).sum().read())
            print(sys.platform == "linux" and "/dev/shm" in Path("/proc/self/maps").read_text())
    """)
    assert parent.communicate(timeout=120) == ("3000000.0\nFalse\n", "")


@pytest.mark.posix
def test_no_shared_memory_at_all_is_a_clear_error(start_script):
    parent = start_script("""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        try:
            tc.ProcessPool(2)
        except tc.BackendUnavailableError as error:
            print(error)
    """)
    assert "4 MiB of shared memory" in parent.communicate(timeout=120)[0]
    assert parent.returncode == 0


def test_a_pool_works_without_a_script_and_loads_no_extra(run_python):
    script = """
        import sys
        with tc.ProcessPool(1) as pool:
            print(tc.shard([1, 2], pool).sum().read(), {"dask", "distributed"} & set(sys.modules))
    """
    assert run_python(script) == "3 set()"
