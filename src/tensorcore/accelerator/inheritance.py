"""Passes acceleration on to the Python processes that this one starts, through their environment."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from tensorcore.accelerator import starters

_STARTUP = str(Path(__file__).parent / "startup")
_SETTINGS = "TENSORCORE_RUN"
# What this process was itself started with.
_INHERITED = json.loads(os.environ.get(_SETTINGS, "{}"))


def _other_folders() -> list[str]:
    path = os.environ.get("PYTHONPATH")
    return [folder for folder in path.split(os.pathsep) if folder != _STARTUP] if path else []


def variables(**settings: Any) -> dict[str, str]:
    """Those that make `startup/sitecustomize.py` run, with these settings."""
    path = os.pathsep.join([_STARTUP, *_other_folders()])
    return {"PYTHONPATH": path, _SETTINGS: json.dumps(settings | {"prefix": sys.prefix})}


def pass_on(**settings: Any) -> None:
    before = os.environ.get(_SETTINGS)
    os.environ.update(variables(**_INHERITED | settings))
    starters.follow(before, os.environ[_SETTINGS])


def stop_passing_on() -> None:
    if (before := os.environ.pop(_SETTINGS, None)) is None:
        return
    starters.follow(before, None)
    if folders := _other_folders():
        os.environ["PYTHONPATH"] = os.pathsep.join(folders)
    else:
        os.environ.pop("PYTHONPATH", None)
