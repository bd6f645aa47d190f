"""Tells of the import of some modules that we hook, and that a program may load after it has been accelerated."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any


class ImportWatcher:
    """For ``sys.meta_path``. It calls `notice` once one of the modules has run, before its importer can use it."""

    def __init__(self, names: Collection[str], notice: Callable[[], None]) -> None:
        self._names, self._notice = frozenset(names), notice

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        for finder in sys.meta_path if name in self._names else ():
            if finder is not self and (spec := finder.find_spec(name, path, target)) is not None:
                if isinstance(spec.loader, ExtensionFileLoader | SourceFileLoader):  # Each loads only one module.
                    self._follow(spec.loader)
                return spec
        return None

    def _follow(self, loader: Any) -> None:
        def exec_module(module: ModuleType) -> None:
            del loader.exec_module
            loader.exec_module(module)
            self._notice()

        loader.exec_module = exec_module
