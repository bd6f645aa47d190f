"""Which operands an ndarray gives way to, so that a tensor can do the same."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorcore._kernels import Wrapper

_PLAIN = frozenset({np.ndarray, bool, int, float, complex, list, tuple})
_SILENT = (Wrapper, np.generic)
_ARRAYS = np.ndarray.__array_ufunc__


def opts_out(other: Any) -> bool:
    """Whether an ndarray's operator would return NotImplemented for `other`."""
    if hasattr(type(other), "__array_ufunc__"):
        return type(other).__array_ufunc__ is None
    # A torch or JAX tensor claims priority too, but means what its values mean, and our operations take it.
    return getattr(other, "__array_priority__", 0) > 0 and not hasattr(type(other), "__dlpack__")


def has_its_say(other: Any, reflected: str = "") -> bool:
    """Whether `other` would take part in NumPy's call, or in the operator whose reflected method has that name."""
    kind = type(other)
    if kind in _PLAIN or isinstance(other, _SILENT):
        return False
    if getattr(kind, "__array_ufunc__", _ARRAYS) is not _ARRAYS or opts_out(other):
        return True
    if not isinstance(other, np.ndarray):
        return False
    return other.__array_priority__ > 0 or getattr(kind, reflected, None) is not getattr(np.ndarray, reflected, None)
