"""Accelerates a process that `startup/sitecustomize.py` has met, and ends a program of `run` with its findings."""

from __future__ import annotations

import atexit
import sys
from typing import TYPE_CHECKING, Any

from tensorcore import _forks
from tensorcore.accelerator import _takeover, accelerate, switch
from tensorcore.accelerator.source import modules

if TYPE_CHECKING:
    from tensorcore.accelerator.report import Report

_reports: list[Report] = []


def start(settings: dict[str, Any]) -> None:
    if settings.get("log"):
        report = _forks.load("tensorcore.accelerator.report").Report(settings["owner"], settings["log"])
        _reports.append(report)
        modules.settings["is_reporting"] = settings["report"]
        switch.request(report, report.note, wants_libraries=False, compiled=False)
        atexit.register(report.note_replacements)
    accelerate(settings["strict"], compile=settings["compile"], libraries=settings["libraries"])


def finish(settings: dict[str, Any], had_numpy: bool) -> None:
    """In the main process, which may not have imported NumPy until now."""
    (report,) = _reports
    if sys.stdout is not None and not sys.stdout.closed:
        sys.stdout.flush()
    if settings["report"]:
        print(report.table(settings["compile"] is not False, had_numpy), file=sys.stderr)
    if settings["strict"] and (left := report.findings()[0]):
        # The program may have caught each refusal, as a search for the best model does.
        print(f"tensorcore: --strict fails, because NumPy was left with {', '.join(left)}", file=sys.stderr)
        _takeover.fail_at_exit()
