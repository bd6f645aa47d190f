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
    # If every call takes the same time, the ratios are those of the work.
    monkeypatch.setattr(benchmark, "seconds", lambda torch, call, calls: (call(), 1.0)[1])
    monkeypatch.setattr(benchmark, "ROUNDS", 1)
    return benchmark


def test_it_reports_small_calls_and_stops_at_a_wrong_answer(script, require, monkeypatch, capsys):
    script.report_small(require("torch"), "cpu")
    assert [line.split(" | ")[1] for line in capsys.readouterr().out.splitlines()[2:]] == ["1000000.0"] * 5
    monkeypatch.setattr(tc, "fuse", lambda function: lambda *args: -function(*args))
    with pytest.raises(SystemExit, match="fused: wrong answer"):
        script.report_small(require("torch"), "cpu")


def test_host_time_is_measured_without_a_gpu(run_python):
    code = f"""
        sys.path.insert(0, {str(SCRIPT.parent)!r})
        import gpu_host_time
        gpu_host_time.ROUNDS = gpu_host_time.CALLS = 1
        gpu_host_time.main()
    """
    rows = run_python(code, imports="import sys", PYTHONUTF8="1").splitlines()[2:]
    assert [float(row.split("|")[2]) > 0 for row in rows] == [True] * 14


def test_it_reports_every_target_and_stops_at_a_wrong_answer(script, require, monkeypatch, capsys):
    torch = require("torch")
    script.report(torch, "cpu", [16], 4096)
    ratios = [line.split(" | ")[4] for line in capsys.readouterr().out.splitlines()[2:]]
    assert ratios == ["1.00", "1.00", "1.00", "1.50", "1.00", "0.50", "1.00", "1.00"]
    monkeypatch.setattr(tc, "matmul", tc.add)
    with pytest.raises(SystemExit, match="matmul float16 16³: wrong answer"):
        script.report(torch, "cpu", [16], 4096)
