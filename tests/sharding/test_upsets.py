"""Ctrl-C and fork, at any moment. TENSORCORE_TEST_TRIES sets how many random moments are tried."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import tensorcore as tc
from tensorcore.backends.pool import process_pool

TRIES = int(os.environ.get("TENSORCORE_TEST_TRIES", "20"))


@pytest.fixture(params=["process", "dask"])
def upset(request):
    """Calls a function of upsets.py in a new interpreter, which ends itself if it hangs."""
    address = request.getfixturevalue("client").scheduler.address if request.param == "dask" else None

    def call(function, *arguments):
        script = (
            f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}); from sharding import upsets; "
            f"print(upsets.{function}(*{(address, *arguments)!r}))"
        )
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return int(done.stdout)

    return call


def test_a_pool_survives_ctrl_c_at_each_step_of_its_calls(upset):
    assert upset("interrupt_calls") > 100


def test_ctrl_c_at_each_step_of_starting_and_closing_leaves_nothing_running(upset):
    assert upset("interrupt_starting_and_closing") > 10


@pytest.mark.posix
def test_a_pool_survives_ctrl_c_at_random_moments(upset):
    # Python loses one that comes while the collector runs a finalizer, and Dask has many of those.
    assert upset("interrupt_at_random", TRIES) >= 0.9 * TRIES


@pytest.mark.posix
def test_a_child_that_is_forked_at_a_random_moment_is_refused_and_disturbs_nothing(upset, tmp_path):
    assert upset("fork_at_random", TRIES, str(tmp_path)) == TRIES
    assert not list(tmp_path.iterdir())


def test_an_interrupted_gather_writes_no_more_to_out(processes, monkeypatch):
    s, out, go = tc.shard(np.ones(10), processes), np.zeros(10), threading.Event()
    for process in processes._processes:
        process.data.post(go.wait)

    def interrupt(transfers):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(process_pool, "_wait_for_all", interrupt)
        with pytest.raises(KeyboardInterrupt):
            tc.add(s, s, out=out)
    go.set()
    s.read()  # Its transfers come after the interrupted ones.
    assert not out.any()
