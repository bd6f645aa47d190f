"""Brings the less common arguments of NumPy's functions to a form that ours take, and their results back."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from tensorcore.spec.dtypes import Array, DType, is_element_type

NO_VALUE: Any = np._NoValue
CORE: Any = importlib.import_module("numpy._core")


def overrides(protocol: str, values: Iterable[Any]) -> bool:
    """Whether the class of one of the values answers NumPy's calls for itself."""
    own = getattr(np.ndarray, protocol)
    return any(getattr(type(x), protocol, own) is not own for x in values)


def is_transparent(*values: Any) -> bool:
    """Whether ufuncs treat them as they do plain arrays, and do no more than give the result their class."""
    wraps = (np.ndarray.__array_wrap__, np.memmap.__array_wrap__)
    return not overrides("__array_ufunc__", values) and all(type(x).__array_wrap__ in wraps for x in values)


def is_ordinary(x: Any, *methods: str) -> bool:
    """Whether NumPy's steps, which call ufuncs and these methods, would treat it as the array that it holds."""
    if not isinstance(x, np.ndarray):
        return type(x) in (list, tuple)
    return is_transparent(x) and not any(overrides(method, [x]) for method in methods)


def foremost_of(*arrays: Array) -> Array:
    """The one whose class a ufunc's result takes."""
    subclassed = [x for x in arrays if type(x) is not np.ndarray]
    return max(subclassed, key=lambda x: x.__array_priority__, default=arrays[0])


def wrapped_like(given: Any, result: Any) -> Any:
    """The result of a ufunc or of its reduction, in the class of an operand."""
    if type(given) in (np.ndarray, np.memmap) or not hasattr(given, "__array_wrap__"):
        return result
    return given.__array_wrap__(np.asarray(result), None, result.ndim == 0)


def is_ours(dtype: DType) -> bool:
    """Whether it is one of NumPy's own dtypes, and we compute in it.

    Where long double has 64 bits its dtype equals float64's, but our results would not keep its type.
    """
    return dtype.char in "?bBhHiIlLqQefdFD" and dtype.isbuiltin != 2 and is_element_type(dtype)


def is_ours_and_inexact(dtype: DType) -> bool:
    return dtype.kind in "fc" and is_ours(dtype)


def product_operands(a: Any, b: Any) -> tuple[Array, Array] | None:
    """Plain arrays in the type that NumPy multiplies them in, or None if its answer is exact or not ours to give."""
    x, y = np.asarray(a), np.asarray(b)
    if not (x.size and y.size and is_ours(x.dtype) and is_ours(y.dtype)):
        return None
    dtype = np.result_type(x, y)
    if dtype.kind != "c" and not (dtype.kind == "f" and x.ndim and y.ndim):
        return None
    return x.astype(dtype, copy=False), y.astype(dtype, copy=False)


def like_the_foremost(result: Any, a: Any, b: Any) -> Any:
    """A product has the class of the operand with the higher ``__array_priority__``, or else of the first.

    A scalar counts as the second.
    """
    a, b = (b, a) if np.ndim(a) == 0 else (a, b)
    a, b = (x if isinstance(x, np.ndarray) else result for x in (a, b))
    foremost = b if b.__array_priority__ > a.__array_priority__ else a
    if type(foremost) is np.ndarray or not isinstance(result, np.ndarray):
        return result
    if not result.flags.c_contiguous:
        return np.ndarray.__array_wrap__(foremost, result)
    owner = np.empty_like.__wrapped__(foremost, result.dtype, "C", shape=result.shape)  # type: ignore[attr-defined]
    np.asarray(owner)[...] = result
    return owner
