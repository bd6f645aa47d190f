"""Hooks for ``multivariate_normal``, whose seeded draws must keep the signs that LAPACK gives its factors."""

from __future__ import annotations

import functools
import sys
from typing import Any

from tensorcore.accelerator._takeover import CallHook, Draws, Hook

_CLASSES = {"numpy.random._generator": "Generator", "numpy.random.mtrand": "RandomState"}
MODULES = tuple(_CLASSES)


@functools.cache
def _hook_for(generator: Any) -> Hook:
    return CallHook("multivariate_normal", generator.multivariate_normal, [Draws()])


def hooks() -> list[Hook]:
    """There are none until the program has imported ``numpy.random``."""
    classes = [getattr(sys.modules.get(module), name, None) for module, name in _CLASSES.items()]
    return [_hook_for(generator) for generator in classes if generator is not None]
