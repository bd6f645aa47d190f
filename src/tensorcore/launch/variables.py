"""The environment that makes a new Python process load `accelerator/startup/sitecustomize.py`."""

from __future__ import annotations

import os
import sys

SETTINGS = "TENSORCORE_RUN"
_STARTUP = os.path.join(os.path.dirname(os.path.dirname(__file__)), "accelerator", "startup")


def other_folders() -> list[str]:
    """Those on PYTHONPATH."""
    path = os.environ.get("PYTHONPATH")
    return [folder for folder in path.split(os.pathsep) if folder != _STARTUP] if path else []


def variables(**settings: object) -> dict[str, str]:
    """The settings are spelled as a Python literal."""
    path = os.pathsep.join([_STARTUP, *other_folders()])
    return {"PYTHONPATH": path, SETTINGS: ascii(settings | {"prefix": sys.prefix})}
