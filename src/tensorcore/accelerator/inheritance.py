"""Passes acceleration on to the Python processes that this one starts, through their environment."""

from __future__ import annotations

import ast
import os
from typing import Any

from tensorcore.accelerator import starters
from tensorcore.launch.variables import SETTINGS, other_folders, variables

# What this process was itself started with.
_INHERITED = ast.literal_eval(os.environ.get(SETTINGS, "{}"))


def pass_on(**settings: Any) -> None:
    before = os.environ.get(SETTINGS)
    os.environ.update(variables(**_INHERITED | settings))
    starters.follow(before, os.environ[SETTINGS])


def stop_passing_on() -> None:
    if (before := os.environ.pop(SETTINGS, None)) is None:
        return
    starters.follow(before, None)
    if folders := other_folders():
        os.environ["PYTHONPATH"] = os.pathsep.join(folders)
    else:
        os.environ.pop("PYTHONPATH", None)
