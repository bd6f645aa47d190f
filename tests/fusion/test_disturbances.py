"""Compiling survives Ctrl-C and forks. TENSORCORE_TEST_TRIES sets the number of random tries."""

import _thread
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tensorcore as tc

TRIES = os.environ.get("TENSORCORE_TEST_TRIES", "30")


def survives(scenario):
    script = Path(__file__).with_name("disturbances.py")
    done = subprocess.run([sys.executable, script, scenario, TRIES], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "survived\n", "")


@pytest.mark.parametrize("scenario", ["random_interrupts", "interrupts_in_llvmlite", "exit_after_interrupt"])
def test_an_interrupted_compilation_leaves_the_compiler_working(scenario):
    survives(scenario)


@pytest.mark.parametrize(
    "scenario",
    ["random_forks", "fork_in_import", "fork_in_llvm", "fork_in_trace", "fork_in_launch", "fork_in_borrowing"],
)
@pytest.mark.posix
def test_a_child_forked_during_a_compilation_can_compile(scenario):
    survives(scenario)


def test_compiling_needs_no_new_thread(monkeypatch):
    def refuse(*arguments):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(_thread, "start_new_thread", refuse)
    assert tc.fuse(lambda x: x * 1.0078125)([2.0]) == 2.015625
