"""The GPU's benchmarks, as far as they can run without one."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import tensorcore as tc

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "gpu.py"


def test_without_a_gpu_it_exits_with_the_reason(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = subprocess.run([sys.executable, SCRIPT], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("There is no GPU to time: ")


@pytest.fixture
def script(machine, monkeypatch):
    spec = importlib.util.spec_from_file_location("benchmark", SCRIPT)
    benchmark = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(benchmark)
    monkeypatch.setattr(benchmark, "seconds", lambda torch, call, calls: (call(), 1.0)[1])
    monkeypatch.setattr(benchmark, "ROUNDS", 1)
    return benchmark


def test_a_wrong_answer_stops_the_report_of_small_calls(script, require, monkeypatch):
    torch = require("torch")
    script.report_small(torch, "cpu")
    monkeypatch.setattr(tc, "fuse", lambda function: lambda *args: -function(*args))
    with pytest.raises(SystemExit, match="fused: wrong answer"):
        script.report_small(torch, "cpu")


def test_a_wrong_answer_stops_the_report_of_targets(script, require, monkeypatch):
    torch = require("torch")
    script.report(torch, "cpu", [16], 4096)
    monkeypatch.setattr(tc, "matmul", tc.add)
    with pytest.raises(SystemExit, match="matmul float16 16³: wrong answer"):
        script.report(torch, "cpu", [16], 4096)
