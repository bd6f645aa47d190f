"""tools/gpu_check.py, as far as it can run without a GPU."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_spec = importlib.util.spec_from_file_location("gpu_check", ROOT / "tools" / "gpu_check.py")
gpu_check = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(gpu_check)
Stage = gpu_check.Stage


def python(code):
    return [sys.executable, "-u", "-c", code]


@pytest.fixture
def run(tmp_path):
    """Whether the stages passed, each command's outcome, and the report."""

    def run(*stages):
        passed = gpu_check.run(stages, tmp_path / "logs", tmp_path / "report.md", dict(os.environ))
        report = (tmp_path / "report.md").read_text("utf-8")
        rows = [line.split(" | ") for line in report.splitlines()[4:] if line.startswith("| ")]
        return passed, {name[2:]: verdict for name, verdict, _ in rows}, report

    return run


def test_without_a_gpu_it_fails_with_the_reason_and_builds_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    command = [sys.executable, "-m", "tools.gpu_check", "--report", tmp_path / "report.md"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    report = (tmp_path / "report.md").read_text("utf-8")
    assert "There is no GPU to check: " in report
    assert report in done.stdout
    assert "| GPU | failed |" in report
    assert "| Build | not run |" in report


def test_the_budgets_add_up_to_less_than_eight_minutes():
    assert sum(stage.seconds for stage in gpu_check.stages(Path("site"))) + 2 * gpu_check.GRACE < 8 * 60


def test_the_build_needs_no_network_and_leaves_the_interpreter_alone(tmp_path):
    commands = {name: command for stage in gpu_check.stages(tmp_path) for name, command in stage.commands.items()}
    assert {"--no-build-isolation", "--no-deps", "--no-index", "--target", str(tmp_path)} <= set(commands["Build"])


def test_the_files_that_it_runs_exist():
    words = {word for stage in gpu_check.stages(None) for command in stage.commands.values() for word in command}
    paths = [word for word in words if word.startswith(("tests/", "benchmarks/"))]
    assert len(paths) == 5
    assert all((ROOT / path).exists() for path in paths)


def test_it_passes_if_every_command_does_and_reports_what_they_print(run):
    passed, verdicts, report = run(Stage({"a": python("print('one')"), "b": python("print('two')")}, 60))
    assert (passed, verdicts) == (True, {"a": "passed", "b": "passed"})
    assert "## b\n\n````\ntwo\n````" in report


def test_a_failure_stops_the_later_stages_only_if_they_need_it(run):
    fails, passes = python("raise SystemExit('the reason')"), python("pass")
    stages = Stage({"a": fails}, 60), Stage({"b": passes}, 60), Stage({"c": fails}, 60, True), Stage({"d": passes}, 60)
    passed, verdicts, report = run(*stages)
    assert (passed, verdicts) == (False, {"a": "failed", "b": "passed", "c": "failed", "d": "not run"})
    assert "the reason" in report


def test_a_missing_program_does_not_count_as_passed(run):
    passed, verdicts, report = run(Stage({"a": ["no-such-sanitizer"]}, 60))
    assert (passed, verdicts) == (False, {"a": "not run"})
    assert "no-such-sanitizer is not on the PATH" in report


def test_a_command_that_hangs_is_ended_and_the_next_stage_runs(run, monkeypatch):
    monkeypatch.setattr(gpu_check, "GRACE", 0.5)
    hangs = python("import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)")
    passed, verdicts, _ = run(Stage({"a": hangs}, 0.5), Stage({"b": python("pass")}, 60))
    assert (passed, verdicts) == (False, {"a": "timed out", "b": "passed"})


def test_time_that_one_stage_leaves_goes_to_the_next(run):
    assert run(Stage({"a": python("pass")}, 60), Stage({"b": python("import time; time.sleep(0.2)")}, 0))[0]


def test_a_long_output_keeps_its_start_and_end_in_the_report_and_all_in_the_log(run, tmp_path):
    _, _, report = run(Stage({"a b": python("for n in range(1000): print(f'line {n}.')")}, 60))
    assert [f"line {n}." in report for n in (0, 500, 999)] == [True, False, True]
    assert "line 500." in (tmp_path / "logs" / "a-b.log").read_text()


def test_a_sanitizer_that_refuses_the_device_is_skipped_with_its_reason(run):
    refuses = python("raise SystemExit('========= Error: Device not supported. Please refer to the manual')")
    finds = python("raise SystemExit('========= Invalid __global__ read of size 4 bytes')")
    passed, verdicts, report = run(Stage({"Sanitizer a": refuses}, 60))
    assert (passed, verdicts) == (True, {"Sanitizer a": "skipped"})
    assert "Device not supported" in report
    assert run(Stage({"Sanitizer a": finds}, 60))[:2] == (False, {"Sanitizer a": "failed"})
