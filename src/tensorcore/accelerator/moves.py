"""Hooks for the calls that only move data, and for running sums and their kin. All have NumPy's own bits."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tensorcore.accelerator._takeover import ByOwner, CallHook, Hook, Scan, copy_handlers, subscript_hooks, take_handler


def hooks() -> Iterator[Hook]:
    for target, handler in (copy_handlers() | {np.ndarray.take: take_handler()}).items():
        yield CallHook(target.__name__, target, [handler], gets_dense=target.__name__ not in ("ravel", "reshape"))
    yield from subscript_hooks()
    scans = ByOwner({ufunc: [Scan(ufunc)] for ufunc in (np.add, np.multiply, np.maximum, np.minimum)})
    yield CallHook("accumulate", np.ufunc.accumulate, [scans])
