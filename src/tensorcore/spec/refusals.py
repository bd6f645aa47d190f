"""Marks the exceptions by which our checks refuse a call's arguments. Their classes stay NumPy's.

After a refusal nothing has been written. The accelerator then lets NumPy have the call, as it does for no other
exception.
"""

from __future__ import annotations

import numpy as np


def refusal(error: Exception) -> Exception:
    error.is_refusal = True  # type: ignore[attr-defined]
    return error


def bad_value(message: str) -> Exception:
    return refusal(ValueError(message))


def bad_type(message: str) -> Exception:
    return refusal(TypeError(message))


def bad_matrix(message: str) -> Exception:
    return refusal(np.linalg.LinAlgError(message))


def is_refusal(error: BaseException) -> bool:
    """An AxisError comes from NumPy's own check of an axis, which ours call."""
    return hasattr(error, "is_refusal") or isinstance(error, np.exceptions.AxisError)
