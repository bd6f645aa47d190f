"""Accelerates NumPy as soon as a program imports it.

``python -m tensorcore run`` puts this folder first on PYTHONPATH, so Python runs this file as it starts: for the
program, and for each worker that the program starts. Waiting for the import lets a program set its environment first.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_SETTINGS = json.loads(os.environ.get("TENSORCORE_RUN", "{}"))


class _AfterImport:
    """Finds NumPy and tensorcore as Python would have, and starts once the first of them to be imported is complete."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in ("numpy", "tensorcore"):
            return None
        sys.meta_path.remove(self)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            sys.meta_path.insert(0, self)  # The caller may only be looking.
        if spec is not None:
            self._follow(spec.loader)
        return spec

    def _follow(self, loader: Any) -> None:
        def exec_module(module: ModuleType) -> None:
            del loader.exec_module
            sys.meta_path.remove(self)
            loader.exec_module(module)
            importlib.import_module("tensorcore.accelerator.program").start(_SETTINGS)

        loader.exec_module = exec_module


def _finish() -> None:
    """Prints the report, if NumPy was ever imported, and removes its log."""
    if os.getpid() == _SETTINGS["owner"]:
        program = sys.modules.get("tensorcore.accelerator.program")
        if sys.stdout is not None and not sys.stdout.closed:
            sys.stdout.flush()
        print(program.table() if program else "tensorcore: the main process did not import NumPy", file=sys.stderr)
        os.remove(_SETTINGS["log"])


def _step_aside() -> None:
    """Leaves `sys.path` as the program expects it, and runs the file that this one hides."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    own = sys.modules.pop("sitecustomize")
    if importlib.util.find_spec("sitecustomize") is None:
        sys.modules["sitecustomize"] = own
    else:
        importlib.import_module("sitecustomize")


if __name__ == "sitecustomize":
    # The program may start another installation of Python, which has another NumPy and perhaps no tensorcore.
    if _SETTINGS.get("prefix") == sys.prefix:
        if "owner" not in _SETTINGS:  # This is the program itself, and none of its workers.
            _SETTINGS["owner"] = os.getpid()
            os.environ["TENSORCORE_RUN"] = json.dumps(_SETTINGS)
        sys.meta_path.insert(0, _AfterImport())
        if _SETTINGS["log"]:
            importlib.import_module("atexit").register(_finish)
    _step_aside()
