"""`clip`, whose bounds are optional."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.backends.protocol import Backend
from tensorcore.ops.elementwise import apply, elementwise, positive
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.refusals import bad_value


@elementwise("clip")
def _between(x: Any, low: Any, high: Any, out: Any = None, *, dtype: Any = None, backend: Any = None) -> Any:
    return apply("clip", OPERATIONS["clip"], (x, low, high), out, dtype, backend)


@elementwise("maximum", "clip")
def _at_least(x: Any, low: Any, out: Any = None, *, dtype: Any = None, backend: Any = None) -> Any:
    return apply("clip", OPERATIONS["maximum"], (x, low), out, dtype, backend)


@elementwise("minimum", "clip")
def _at_most(x: Any, high: Any, out: Any = None, *, dtype: Any = None, backend: Any = None) -> Any:
    return apply("clip", OPERATIONS["minimum"], (x, high), out, dtype, backend)


_between.__name__ = _at_least.__name__ = _at_most.__name__ = "clip"  # For the errors of tensors.


@functools.cache
def _range_of(dtype: Any) -> tuple[float, float]:
    is_integer = isinstance(dtype, np.dtype) and dtype.kind in "iu"
    return (np.iinfo(dtype).min, np.iinfo(dtype).max) if is_integer else (-math.inf, math.inf)


def clip(
    x: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """`x`, raised to a lower bound and then lowered to an upper one. NaN wins.

    Parameters
    ----------
    x : array_like
    a_min, a_max : array_like or None
        They broadcast and promote as in NumPy. None is no bound, and nor is a Python integer beyond the type of `x`.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    min, max : array_like or None
        Other names for the bounds.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.clip([-5, 1, 9], 0, 3), tc.clip([-5, 1, 9], max=3)
    (array([0, 1, 3]), array([-5,  1,  3]))
    """
    if min is not None or max is not None:
        if a_min is not None or a_max is not None:
            raise bad_value("clip: the bounds are given twice; pass a_min and a_max, or min and max")
        a_min, a_max = min, max
    least, most = _range_of(getattr(x, "dtype", None) if dtype is None else np.dtype(dtype))
    has_low = a_min is not None and not (type(a_min) is int and a_min <= least)
    has_high = a_max is not None and not (type(a_max) is int and a_max >= most)
    if has_low and has_high:
        return _between(x, a_min, a_max, out, dtype=dtype, backend=backend)
    if has_low:
        return _at_least(x, a_min, out, dtype=dtype, backend=backend)
    if has_high:
        return _at_most(x, a_max, out, dtype=dtype, backend=backend)
    return positive(x, out, dtype=dtype, backend=backend)
