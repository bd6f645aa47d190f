"""Finds what means more than the array that NumPy would make of it: masks, units and arithmetic of its own."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from tensorcore.spec.dtypes import UnsupportedError

_MOST_AXES = 64
_PLAIN = frozenset({bool, int, float, complex, np.ndarray})


def is_instance(x: Any, module: str, *names: str) -> bool:
    """Whether `x` is of one of a module's classes. Whoever has such an object has imported the module."""
    return module in sys.modules and isinstance(x, tuple(getattr(sys.modules[module], name) for name in names))


def contents(x: Any) -> Any:
    """The array inside a lazy or labelled one, whose own conversion would drop a mask or units without a word."""
    if is_instance(x, "xarray", "DataArray", "Variable"):
        x = x.data
    return x.compute() if is_instance(x, "dask.array", "Array") else x


def _units_of(x: Any) -> Any:
    """A pandas column keeps them in its dtype. Attributes of the instance alone may be labels, as in xarray."""
    for holder in (x, getattr(x, "dtype", None)):
        for name in ("units", "unit"):
            if hasattr(type(holder), name) and (units := getattr(holder, name)) is not None:
                return units
    return None


def check_meaning(operation: str, x: Any, depth: int = _MOST_AXES) -> None:
    """Refuse `x` if its values alone would give a wrong answer. The same goes for what a nest of lists holds."""
    if isinstance(x, list | tuple):
        if depth and not all(kind in _PLAIN or issubclass(kind, np.generic) for kind in set(map(type, x))):
            for item in x:
                check_meaning(operation, contents(item), depth - 1)
        return
    if is_instance(x, "numpy.ma", "MaskedArray"):
        if np.ma.is_masked(x) if x.dtype.names is None else np.ma.flatten_mask(x.mask).any():
            raise UnsupportedError(f"{operation}: the array has masked values; pass x.filled(value) or x.compressed()")
        x = x.data
    name = type(x).__name__
    if hasattr(type(x), "toarray") or hasattr(type(x), "todense"):
        raise UnsupportedError(f"{operation}: a sparse matrix ({name}) is not supported; make it dense first")
    if isinstance(x, np.ndarray) and type(x).__array_ufunc__ is not np.ndarray.__array_ufunc__:
        raise UnsupportedError(
            f"{operation}: {name} has arithmetic of its own, which would be lost; pass np.asarray(x)"
        )
    is_time = getattr(getattr(x, "dtype", None), "kind", "") in ("M", "m")
    if not is_time and (units := _units_of(x)) is not None:
        raise UnsupportedError(
            f"{operation}: the {name} has units ({units}), which would be lost; pass its plain values"
        )
