"""Decides which of NumPy's calls our kernels can answer, and translates their arguments."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from tensorcore import dtypes
from tensorcore.ops import elementwise, products, reductions

Call: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]

_UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: elementwise.add,
    np.subtract: elementwise.subtract,
    np.multiply: elementwise.multiply,
    np.divide: elementwise.divide,
    np.maximum: elementwise.maximum,
    np.minimum: elementwise.minimum,
    np.negative: elementwise.negative,
    np.matmul: products.matmul,
}
_UFUNC_REDUCTIONS: dict[np.ufunc, str] = {
    np.add: "sum",
    np.multiply: "prod",
    np.maximum: "max",
    np.minimum: "min",
    np.bitwise_and: "and",
    np.bitwise_or: "or",
    np.bitwise_xor: "xor",
}

# Each function with those of NumPy's parameters, in NumPy's order, that ours has too.
_WITH_DTYPE, _WITHOUT_DTYPE = ("a", "axis", "dtype", "out", "keepdims"), ("a", "axis", "out", "keepdims")
_FUNCTIONS: dict[Callable[..., Any], tuple[Callable[..., Any], tuple[str, ...]]] = {
    np.dot: (products.dot, ("a", "b", "out")),
    np.sum: (reductions.sum, _WITH_DTYPE),
    np.prod: (reductions.prod, _WITH_DTYPE),
    np.mean: (reductions.mean, _WITH_DTYPE),
    np.max: (reductions.max, _WITHOUT_DTYPE),
    np.amax: (reductions.max, _WITHOUT_DTYPE),
    np.min: (reductions.min, _WITHOUT_DTYPE),
    np.amin: (reductions.min, _WITHOUT_DTYPE),
    np.argmax: (reductions.argmax, _WITHOUT_DTYPE),
    np.argmin: (reductions.argmin, _WITHOUT_DTYPE),
}


def _with_outs_type(op: str, x: Any, options: dict[str, Any]) -> dict[str, Any]:
    """In NumPy a sum or a product without `dtype` is computed in the common type of its values and `out`."""
    types: list[Any] = [getattr(value, "dtype", None) for value in (x, options.get("out"))]
    if op not in ("sum", "prod", "mean") or options.get("dtype") is not None:
        return options
    if not all(isinstance(dtype, np.dtype) and dtypes.is_element_type(dtype) for dtype in types):
        return options
    source, target = (dtypes.element_type(op, dtype) for dtype in types)
    if dtypes.is_128_bit(source) or dtypes.is_128_bit(target) or (op == "mean" and source.kind in "bui"):
        return options
    # Our sums of integers have 64 bits already, and wrap to any narrower type as a sum in that type would.
    return options if dtypes.kind_of(target) in "ui" else options | {"dtype": dtypes.promote([source, target])}


def for_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
    """Our form of a call that reached ``__array_ufunc__``, or None if we have none."""
    if not kwargs and method == "__call__":
        return (_UFUNCS[ufunc], inputs, kwargs) if ufunc in _UFUNCS else None
    options = {name: value[0] if name == "out" else value for name, value in kwargs.items() if value is not None}
    if method == "__call__" and ufunc in _UFUNCS and options.keys() <= {"out", "dtype"}:
        return _UFUNCS[ufunc], inputs, options
    if method == "reduce" and ufunc in _UFUNC_REDUCTIONS and kwargs.keys() <= {"axis", "dtype", "out", "keepdims"}:
        reduce = functools.partial(reductions.reduce, op=_UFUNC_REDUCTIONS[ufunc])
        widened = _with_outs_type(_UFUNC_REDUCTIONS[ufunc], inputs[0], options)
        return reduce, inputs, widened | {"axis": kwargs.get("axis", 0)}
    return None


def for_function(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
    """Our form of a call that reached ``__array_function__``, or None if we have none."""
    ours, names = _FUNCTIONS.get(function, (None, ()))
    if ours is None or len(args) > len(names) or (kwargs and not kwargs.keys() <= set(names)):
        return None
    if type(kwargs.get("keepdims", False)) is not bool:  # NumPy's marker for "not given" is true.
        return None
    options = dict(zip(names, args, strict=False)) | kwargs
    x = options.pop("a")
    return ours, (x,), _with_outs_type(ours.__name__, x, options)
