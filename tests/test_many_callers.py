"""Many Python threads calling at once, with the GIL or without it.

A race may kill the process, and many can happen only at a first call. So most of these tests start a new one.
"""

import json
import os
import pickle
import sys
import sysconfig
import threading
import types
from pathlib import Path

import many_callers
import numpy as np
import pytest
from many_callers import THREADS, at_once

import tensorcore as tc
from tensorcore.accelerator import switch
from tensorcore.accelerator.report import Report

IMPORTS = f"import json, sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import many_callers"
# For each process, the functions of `many_callers` that make its calls, and how often each thread repeats those.
PROCESSES = {
    "operations": {"shortest": 1000, "elementwise": 15, "products": 15, "selections": 8, "tensors": 8, "large": 2},
    "reductions and linalg": {"reductions": 10, "programs": 3, "factorisations": 4},
    "fuse": {"fused": 50, "fused_beside_changes": 20},
    "accelerate": {"accelerated": 2, "beside_switches": 3},
    "imports": {"first_uses": 1},
}


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs a free-threaded Python")
def test_the_gil_stays_off(run_python, monkeypatch):
    monkeypatch.delenv("PYTHON_GIL", raising=False)
    script = """
        import sys
        print(sys._is_gil_enabled())
        with tc.accelerate():
            tc.fuse(lambda x: x + 1)(np.exp(np.ones(3)))
        print(sys._is_gil_enabled())
    """
    assert run_python(script).split() == ["False", "False"]


@pytest.mark.parametrize("rounds", PROCESSES.values(), ids=PROCESSES)
def test_every_thread_gets_the_bits_of_one_thread(run_python, rounds):
    script = f"""
        for name, count in {rounds}.items():
            print(json.dumps([many_callers.together(group, count) for group in getattr(many_callers, name)()]))
    """
    together = dict(zip(rounds, map(json.loads, run_python(script, IMPORTS).splitlines()), strict=True))
    assert together == {name: list(map(many_callers.alone, getattr(many_callers, name)())) for name in rounds}


def test_no_import_waits_for_a_thread_that_is_loading_another_part(run_python):
    """That thread may need the very module, as when a pickle names it. Then each would wait for the other."""
    script = """
        import importlib, os, pkgutil
        from tensorcore import _forks

        asked, load = [], _forks.load
        _forks.load = lambda name, **options: asked.append(name) or load(name, **options)
        for module in pkgutil.walk_packages([f"{os.path.dirname(tc.__file__)}/{PART}"], f"tensorcore.{PART}."):
            for name in ("ir", "linalg"):
                vars(tc).pop(name, None)  # As while another thread is ending their import.
            importlib.import_module(module.name)
        print(asked, module.name.startswith(f"tensorcore.{PART}"))
    """
    for part in ("formula", "backends", "tensor", "accelerator"):
        assert run_python(script, f"import tensorcore as tc; PART = {part!r}") == "[] True"


def test_each_thread_keeps_its_own_options():
    barrier = threading.Barrier(THREADS)

    def work(number):
        with tc.options(backend=backends[number]):
            barrier.wait()
            seen = tc.get_backend()
            barrier.wait()
            return seen

    backends = ([backend for backend in tc.list_backends() if backend.available] * THREADS)[:THREADS]
    assert at_once(work) == backends


def test_options_do_not_reach_a_thread_that_starts_in_their_block(run_python):
    script = """
        import numpy as np, tensorcore as tc

        def work(number):
            with tc.options(threads=1):
                inner = tc.get_backend().name
            return tc.get_num_threads(), tc.get_backend().name, inner, tc.matmul(x, x.T).tobytes()

        x = np.random.default_rng(0).random((4, 600))
        outside = work(0)
        with tc.options(threads=outside[0] + 1, backend="blas" if tc.backends.registry.BLAS.available else "portable"):
            print(many_callers.at_once(work) == [outside] * many_callers.THREADS)
    """
    # From Python 3.14 on, this starts each thread in a copy of its starter's context. It is the default without a GIL.
    assert run_python(script, IMPORTS, PYTHON_THREAD_INHERIT_CONTEXT="1") == "True"


def test_the_accelerator_counts_the_calls_of_all_threads():
    x, calls = np.ones(3), 20_000

    def work(number):
        for _ in range(calls):
            np.exp(x)

    with tc.accelerate(compile=False):
        before = sum(hook.taken for hook in switch.hooks())
        at_once(work)
        assert sum(hook.taken for hook in switch.hooks()) - before == THREADS * calls


def test_the_report_counts_the_leftovers_of_all_threads(tmp_path):
    (log := tmp_path / "log").touch()
    report = Report(os.getpid(), str(log))
    at_once(lambda number: [report.note("fft", None) for _ in range(20_000)])
    assert f"{THREADS * 20_000:,}  first at" in report.table()


def increment(x):
    return x + 1


def test_threads_may_be_the_first_to_pickle_a_fused_function(monkeypatch):
    for _ in range(300):
        fused = tc.fuse(increment)
        monkeypatch.setitem(sys.modules, __name__, types.SimpleNamespace(increment=fused))  # As a decorator leaves it.
        assert at_once(lambda number, fused=fused: pickle.loads(pickle.dumps(fused))) == [fused] * THREADS
