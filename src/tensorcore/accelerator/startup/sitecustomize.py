"""Accelerates NumPy as soon as a program imports it.

`launch/variables.py` puts this folder first on PYTHONPATH, so Python runs this file as it starts: for the
program of `run`, and for each worker that an accelerated program starts. Waiting for the import lets a program set its
environment first.
"""

from __future__ import annotations

import ast
import contextlib
import gc
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_SETTINGS = ast.literal_eval(os.environ.get("TENSORCORE_RUN", "{}"))
_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_IMPORTER: Any = sys.modules["_frozen_importlib"]


def _load_alone(name: str) -> Any:
    """One of our modules, without its packages, which would import NumPy."""
    if name not in sys.modules:
        folder = os.path.join(_PACKAGE, *name.split(".")[1:-1])
        spec: Any = next(filter(None, (finder.find_spec(name, [folder]) for finder in sys.meta_path)))
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _program() -> Any:
    name = "tensorcore.accelerator.program"
    with _load_alone("tensorcore._namesakes").set_aside_for(name):
        return importlib.import_module(name)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Nearly all that an import makes is there to stay, so it goes straight to the oldest generation."""
    collects = gc.isenabled()
    if collects:
        gc.collect(1)  # The program's garbage would go there too.
    gc.disable()
    try:
        yield
    finally:
        if collects and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        if collects:
            gc.enable()


class _AfterImport:
    """Starts while NumPy's import still holds its lock, so that no thread gets NumPy as it was."""

    def __init__(self) -> None:
        self._find_and_load = _IMPORTER._find_and_load
        _IMPORTER._find_and_load = self._numpy_first
        sys.meta_path.insert(0, self)

    def _numpy_first(self, name: str, *args: Any) -> Any:
        """A thread that waited for NumPy with one of these modules locked would keep us from importing that one.

        Python calls a finder only once it has taken the lock, so this stands in front of its whole import.
        """
        if name.partition(".")[0] in ("numpy", "tensorcore") and name != "numpy":
            importlib.import_module("numpy")
        return self._find_and_load(name, *args)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = [finder for finder in sys.meta_path if finder is not self] if name == "numpy" else []
        for finder in others:
            if (spec := finder.find_spec(name, path, target)) is not None:
                self._follow(spec.loader)
                return spec
        return None

    def _follow(self, loader: Any) -> None:
        def exec_module(module: ModuleType) -> None:
            del loader.exec_module
            with _without_collecting():
                loader.exec_module(module)
                _program().start(_SETTINGS)
            # A new list, since another thread may be in the middle of an import.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
            _IMPORTER._find_and_load = self._find_and_load

        loader.exec_module = exec_module


def _finish() -> None:
    if os.getpid() != _SETTINGS["owner"]:
        return
    try:
        had_numpy = "numpy" in sys.modules
        _program().finish(_SETTINGS, had_numpy)
    finally:
        os.remove(_SETTINGS["log"])


def _step_aside() -> None:
    """Leaves `sys.path` as the program expects it, and runs the file that this one hides."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    own = sys.modules.pop("sitecustomize")
    if importlib.util.find_spec("sitecustomize") is None:
        sys.modules["sitecustomize"] = own
    else:
        importlib.import_module("sitecustomize")


def _guard_source() -> None:
    """The script is compiled before it imports NumPy."""
    guards, _, modules = (_load_alone(f"tensorcore.accelerator.source.{x}") for x in ("guards", "rewriting", "modules"))
    modules.follow(_SETTINGS["compile"])
    guards.follow_script()


def _prepare() -> None:
    if _SETTINGS["compile"] is not False:
        _guard_source()
    if _SETTINGS.get("log"):
        if "owner" not in _SETTINGS:  # This is the program itself, and none of its workers.
            _SETTINGS["owner"] = os.getpid()
            os.environ["TENSORCORE_RUN"] = ascii(_SETTINGS)
        importlib.import_module("atexit").register(_finish)
    if "numpy" in sys.modules:  # A .pth file has imported it.
        _program().start(_SETTINGS)
    else:
        _AfterImport()


if __name__ == "sitecustomize":
    # The program may start another installation of Python, which has another NumPy and perhaps no tensorcore.
    if _SETTINGS.get("prefix") == sys.prefix:
        _prepare()
    _step_aside()
