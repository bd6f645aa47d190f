"""Accelerates a process of a program that ``python -m tensorcore run`` has started."""

from __future__ import annotations

from typing import Any

from tensorcore.accelerator import accelerate, switch
from tensorcore.accelerator.report import Report

_reports: list[Report] = []


def start(settings: dict[str, Any]) -> None:
    if settings["log"]:
        _reports.append(Report(settings["owner"], settings["log"]))
        switch.request(_reports[0], _reports[0].note)
    accelerate(settings["strict"])


def table() -> str:
    return _reports[0].table()
