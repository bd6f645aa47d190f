import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tensorcore as tc
from tensorcore._kernels import Engine, openmp_version
from tensorcore.cli import bench, verify

# Users compare these between machines and releases. If one changes, a summation order has changed.
RELEASED = (Path(__file__).parent / "stored" / "digests.txt").read_text().splitlines()
FAMILY_DIGESTS = dict(line.split(maxsplit=1)[::-1] for line in RELEASED)
DIGEST = FAMILY_DIGESTS.pop("last line")


def run(*arguments, **environment):
    command = [sys.executable, "-m", "tensorcore", *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("threads", ["1", "7"])
@pytest.mark.parametrize("name", Engine.instruction_sets())
def test_verify_ends_with_the_same_digest_everywhere(name, threads):
    done = run("verify", TENSORCORE_ISA=name, TENSORCORE_NUM_THREADS=threads)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[-1] == DIGEST
    assert name in done.stdout.splitlines()[0]
    for family, digest in FAMILY_DIGESTS.items():
        assert ["ok", family, digest] in [line.split() for line in done.stdout.splitlines()]


@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_verify_fails_on_a_wrong_answer(monkeypatch, capsys, dtype):
    drops_the_last = verify._Workload([(100,)], lambda x: tc.sum(x[:-1]), np.sum)
    monkeypatch.setattr(verify, "_WORKLOADS", [drops_the_last])
    assert verify.run() == 1
    assert f"WRONG {dtype}" in capsys.readouterr().out


def test_verify_fails_on_a_wrong_function(monkeypatch, capsys):
    monkeypatch.setattr(tc, "sinh", tc.sin)
    assert verify.run() == 1
    assert "WRONG functions" in capsys.readouterr().out


def test_info_names_the_kernels_the_threads_and_every_backend():
    printed = run("info", TENSORCORE_ISA="generic", TENSORCORE_NUM_THREADS="3").stdout
    assert "kernels:  generic" in printed
    assert ("threads:  3 (OpenMP" if openmp_version() else "threads:  1 (built without OpenMP") in printed
    assert "backend:  portable" in printed
    assert "simd     unavailable" in printed
    assert tc.list_backends()[2].info in printed


def test_bench_prints_a_speed_up_and_errors_for_each_operation(monkeypatch, capsys):
    small = [case._replace(shapes=[tuple(min(n, 50) for n in shape) for shape in case.shapes]) for case in bench._CASES]
    monkeypatch.setattr(bench, "_CASES", small)
    monkeypatch.setattr(bench, "_SETTLE_SECONDS", 0)
    monkeypatch.setattr(bench, "_ROUND_SECONDS", 0)
    assert bench.run() == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert {row[0] for row in rows} == {"matmul", "dot", "sum", "scale", "add"}
    for *_, speed_up, error, _ in rows:
        assert float(speed_up.removesuffix("x")) >= 0
        assert error == "exact" or float(error) < 4


@pytest.mark.parametrize("version", [0, 201511])
def test_bench_warns_of_a_build_without_openmp(monkeypatch, capsys, version):
    monkeypatch.setattr(bench, "_CASES", [])
    monkeypatch.setattr("tensorcore._kernels.openmp_version", lambda: version)
    assert bench.run() == 0
    assert ("no OpenMP" in capsys.readouterr().err) == (version == 0)


def test_a_missing_command_lists_the_commands():
    done = run()
    assert done.returncode == 2
    assert "{run,compare,info,verify,bench}" in done.stderr
