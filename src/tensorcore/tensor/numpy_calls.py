"""Decides which of NumPy's calls our operations can answer, and translates their arguments."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

import tensorcore.linalg as linalg
from tensorcore.ops import contractions, covariance, elementwise, products, reductions
from tensorcore.ops.generated import functions
from tensorcore.spec import dtypes
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.promotion import promote
from tensorcore.spec.reductions import REDUCTIONS, Reduction, Widening

_OURS = {
    getattr(np, name): getattr(functions if row.summary else elementwise, name)
    for name, row in OPERATIONS.items()
    if row.in_numpy
}
UFUNCS: dict[Any, Any] = {theirs: ours for theirs, ours in _OURS.items() if isinstance(theirs, np.ufunc)}
UFUNCS |= {np.matmul: products.matmul, np.vecdot: contractions.vecdot}
_FOLDS = {getattr(np, row.step): row for row in REDUCTIONS.values() if row.is_plain_fold}

# Their parameters are NumPy's, in NumPy's order, but for the first one's name.
FUNCTIONS: dict[Any, Any] = {
    getattr(np, row.name): getattr(functions, row.name) for row in REDUCTIONS.values() if row.summary
}
FUNCTIONS |= {np.amax: functions.max, np.amin: functions.min, np.dot: products.dot}
# These take NumPy's arguments just as they come.
ALIKE = {getattr(np, name): getattr(contractions, name) for name in contractions.__all__ if name != "vecdot"}
ALIKE |= {np.linalg.vecdot: contractions.vecdot, np.linalg.tensordot: contractions.tensordot}
# For one variable, `cov` gives an array without axes.
ALIKE |= {np.linalg.matmul: products.matmul, np.cov: partial(covariance.cov, out=...)}
ALIKE |= {getattr(np.linalg, name): getattr(linalg, name) for name in linalg.__all__}

_NOT_GIVEN = inspect.signature(np.sum).parameters["keepdims"].default


def _with_outs_type(row: Reduction, x: Any, options: dict[str, Any]) -> dict[str, Any]:
    """In NumPy a sum or a product without `dtype` is computed in the common type of its values and `out`."""
    types: list[Any] = [getattr(value, "dtype", None) for value in (x, options.get("out"))]
    if row.widening not in (Widening.TO_64_BITS, Widening.TO_FLOAT64) or options.get("dtype") is not None:
        return options
    if not all(isinstance(dtype, np.dtype) and dtypes.is_element_type(dtype) for dtype in types):
        return options
    source, target = types
    if row.takes_ddof and dtypes.kind_of(source) == "c":
        return options
    if dtypes.is_storage_only(source) or (row.widening is Widening.TO_FLOAT64 and not dtypes.is_inexact(source)):
        return options
    # Our sums of integers have 64 bits already, and wrap to any narrower type as a sum in that type would.
    return options if dtypes.kind_of(target) in "ui" else options | {"dtype": promote(types)}


def _divmod(a: Any, b: Any, out: tuple[Any, Any] = (None, None), dtype: Any = None) -> tuple[Any, Any]:
    # The quotient is stored last, since it may take the place of an operand.
    quotient = functions.floor_divide(a, b, dtype=dtype)
    remainder = functions.remainder(a, b, out[1], dtype=dtype)
    return quotient if out[0] is None else elementwise.positive(quotient, out[0]), remainder


def for_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> partial[Any] | None:
    """Our form of a call that reached ``__array_ufunc__``, or None if we have none."""
    options = {name: value for name, value in kwargs.items() if value is not None}
    if method == "__call__" and ufunc is np.divmod and options.keys() <= {"out", "dtype"}:
        return partial(_divmod, *inputs, **options)
    if "out" in options:
        options["out"] = options["out"][0]
    if method == "__call__" and ufunc in UFUNCS and options.keys() <= {"out", "dtype"}:
        return partial(UFUNCS[ufunc], *inputs, **options)
    if method == "__call__" and ufunc is np.vecdot and options.keys() <= {"out", "dtype", "axis", "keepdims"}:
        return partial(contractions.vecdot, *inputs, **options)
    if method == "reduce" and ufunc in _FOLDS:
        options = _with_outs_type(_FOLDS[ufunc], inputs[0], options)
        options["axis"] = kwargs.get("axis", 0)
        return partial(reductions.reduce, inputs[0], _FOLDS[ufunc].name, **options)
    return None


@cache
def _parameters_of(ours: Callable[..., Any]) -> tuple[str, ...]:
    return ("a", *(name for name in inspect.signature(ours).parameters if name not in ("a", "x", "backend")))


def for_function(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> partial[Any] | None:
    """Our form of a call that reached ``__array_function__``, or None if we have none."""
    if function is np.where:  # It gives an array even for scalars.
        return partial(functions.where, *args, out=...) if len(args) == 3 else None
    if function in ALIKE:
        return partial(ALIKE[function], *args, **kwargs)
    if function is np.clip:
        is_ours = args and kwargs.keys() <= {"a_min", "a_max", "out", "min", "max", "dtype"}
        return partial(functions.clip, *args, **kwargs) if is_ours else None
    ours = FUNCTIONS.get(function)
    if ours is None:
        return None
    given = dict(zip(_parameters_of(ours), args, strict=False)) | kwargs
    options = {name: value for name, value in given.items() if value is not _NOT_GIVEN}
    if not options.keys() <= set(_parameters_of(ours)):
        return None
    x = options.pop("a")
    row = REDUCTIONS.get(ours.__name__)
    return partial(ours, x, **(options if row is None else _with_outs_type(row, x, options)))
