"""Keeps our late imports from a program's files that are named like standard modules, such as a `copy.py` beside it.

Plain Python would never run such a file. This may be loaded before the package is, and so imports none of that.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import sys
from collections.abc import Iterator
from types import ModuleType

_STANDARD = os.path.dirname(os.__file__)


def _namesakes_in(folder: str) -> set[str]:
    try:
        entries = os.listdir(folder or os.curdir)
    except OSError:
        return set()
    return {
        name
        for entry in entries
        if (name := entry.removesuffix(".py")) in sys.stdlib_module_names
        and (name != entry or os.path.isfile(os.path.join(folder, entry, "__init__.py")))
    }


def _is_standard_already(name: str) -> bool:
    """Python has built it in, or loaded it before the program's folder was on the path."""
    return name in sys.builtin_module_names or getattr(sys.modules.get(name), "__file__", "").startswith(_STANDARD)


def _take_modules(names: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in names}


@contextlib.contextmanager
def set_aside_for(module: str) -> Iterator[None]:
    """Its import gets the standard modules. Afterwards the program gets its own, as before.

    Another thread that imports one of these names meanwhile gets the standard module too.
    """
    path = sys.path
    folders = [] if module in sys.modules else itertools.takewhile(lambda folder: folder != _STANDARD, path)
    ahead = {folder: _namesakes_in(folder) for folder in folders}
    names = {name for found in ahead.values() for name in found if not _is_standard_already(name)}
    if not names:
        yield
        return
    own = _take_modules(names)
    sys.path = sorted(path, key=lambda folder: bool(ahead.get(folder)))
    try:
        yield
    finally:
        sys.path = path
        _take_modules(names)
        sys.modules.update(own)
