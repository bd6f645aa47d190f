"""Hooks that keep equal keys in their order. NumPy leaves that order to the CPU's instruction set."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tensorcore.accelerator._takeover import CallHook, Hook, Sort


def hooks() -> Iterator[Hook]:
    """NumPy's functions of these names call the methods."""
    for name in ("sort", "argsort", "partition", "argpartition"):
        method = getattr(np.ndarray, name)
        yield CallHook(name, method, [Sort(method, gives_indices="arg" in name, is_partial="partition" in name)])
