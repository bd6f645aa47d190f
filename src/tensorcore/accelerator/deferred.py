"""Stands in for the modules that few programs need, so that no other program waits for their import."""

from __future__ import annotations

import operator
from typing import Any

from tensorcore import _forks
from tensorcore.accelerator._takeover import Later


class DeferredModule:
    """Each attribute is a function, and the first call of one loads the module."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, path: str) -> Any:
        def load() -> Any:
            setattr(self, path, function := operator.attrgetter(path)(_forks.load(self._name)))
            return function

        return Later(load)
