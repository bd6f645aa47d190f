"""Hooks for the statistics that NumPy writes in Python, with temporaries as large as their input.

A call that these do not take runs NumPy's own steps, each of which is accelerated.
"""

from __future__ import annotations

import functools
import inspect
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorcore import linalg
from tensorcore.accelerator._takeover import CallHook, Delegate, Forward, Guarded, Handler, Hook
from tensorcore.accelerator.operands import (
    NO_VALUE,
    in_order_of,
    is_ours,
    is_ours_and_inexact,
    is_transparent,
    overrides,
    wrapped_like,
)
from tensorcore.accelerator.reductions import AXIS, DTYPE, NO_OUT, Option, forward
from tensorcore.ops import covariance
from tensorcore.ops.generated import functions
from tensorcore.spec.dtypes import Array
from tensorcore.spec.promotion import resolve_reduction
from tensorcore.spec.reductions import REDUCTIONS

_KEEPDIMS: Option = (NO_VALUE, (bool,))
_NO_DTYPE: Option = (None, ())
_SPREAD: dict[str, Option] = {"axis": AXIS, "dtype": DTYPE, "out": NO_OUT, "ddof": (0, (int, float))}
_SKIPPING_NAN: dict[str, dict[str, Option]] = {
    "nansum": {"axis": AXIS, "dtype": _NO_DTYPE, "out": NO_OUT},
    "nanmean": {"axis": AXIS, "dtype": _NO_DTYPE, "out": NO_OUT},
    "nanvar": _SPREAD | {"dtype": _NO_DTYPE},
    "nanstd": _SPREAD | {"dtype": _NO_DTYPE},
    "nanmin": {"axis": AXIS, "out": NO_OUT},
    "nanmax": {"axis": AXIS, "out": NO_OUT},
}
_GENERAL_OPTIONS = {"axis", "dtype", "ddof", "correction", "keepdims"}
_CALLED_BY_NUMPY = ("__array_function__", "sum", "mean", "var", "std", "min", "max")


def _norm(x: Any, ord: float | str | None = None, axis: Any = None, keepdims: Any = False) -> Any:
    # With a negative order, NumPy warns of a division by zero that leaves no trace in the result.
    if overrides("__array_function__", [x]) or (isinstance(ord, numbers.Real) and -np.inf < ord < 0):
        return NotImplemented
    x = np.asarray(x)
    if not (x.size and x.ndim and is_ours(x.dtype)) or not isinstance(ord, numbers.Real | str | None):
        return NotImplemented
    return in_order_of(x, axis, linalg.norm(x, ord, axis, keepdims))


def _cov(
    m: Any,
    y: Any = None,
    rowvar: Any = True,
    bias: Any = False,
    ddof: Any = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> Any:
    if not fweights is aweights is dtype is None or overrides("__array_function__", (m, y)):
        return NotImplemented
    tables = [np.asarray(x) for x in ([m] if y is None else [m, y])]
    if not all(x.size and x.ndim in (1, 2) and is_ours(x.dtype) for x in tables) or not isinstance(ddof, int | None):
        return NotImplemented
    if tables[0].shape[-1 if rowvar else 0] <= max(1, ddof or 0):  # NumPy may warn that no degree of freedom is left.
        return NotImplemented
    return covariance.cov(tables[0], None if y is None else tables[1], rowvar, bias, ddof, out=...)


def _is_ordinary(x: Any, is_method: bool) -> bool:
    """Whether NumPy's steps would treat it as the array that it holds. Those of a method call only ufuncs."""
    if not isinstance(x, np.ndarray):
        return type(x) in (list, tuple)
    changes_steps = not is_method and any(overrides(name, [x]) for name in _CALLED_BY_NUMPY)
    return is_transparent(x) and not changes_steps


def _options_of(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Empty if the arguments do not fit."""
    options = dict(zip(signature.parameters, args, strict=False)) | kwargs
    if len(options) < len(args) + len(kwargs):
        return {}
    return {name: value for name, value in options.items() if value is not NO_VALUE}


def _values_of(
    given: Any, options: dict[str, Any], kinds: str, is_method: bool, signature: inspect.Signature
) -> Array | None:
    """None if the call is left to NumPy's steps."""
    if not _is_ordinary(given, is_method) or not options.keys() <= _GENERAL_OPTIONS & signature.parameters.keys():
        return None
    x, dtype = np.asarray(given), options.get("dtype")
    if not isinstance(options.get("keepdims", False), int | np.integer | np.bool_):
        return None
    if not (x.size and x.ndim and is_ours(x.dtype) and x.dtype.kind in kinds):
        return None
    return x if dtype is None or ("i" in kinds and is_ours_and_inexact(np.dtype(dtype))) else None


def _statistic(
    name: str, kinds: str, is_method: bool, signature: inspect.Signature, /, *args: Any, **kwargs: Any
) -> Any:
    """A call without `out` that is not plain, such as one on a list, a memmap or a subclass."""
    options = _options_of(signature, args, kwargs)
    given, out = options.pop("a", None), options.pop("out", None)
    if out is not None or (x := _values_of(given, options, kinds, is_method, signature)) is None:
        return NotImplemented
    return wrapped_like(given, in_order_of(x, options.get("axis"), getattr(functions, name)(x, **options)))


def _statistic_into(
    name: str, kinds: str, is_method: bool, signature: inspect.Signature, /, *args: Any, **kwargs: Any
) -> Any:
    """The same call without its `out` gives the warnings, since NumPy's steps would otherwise write their own bits."""
    options = _options_of(signature, args, kwargs)
    given, out = options.pop("a", None), options.pop("out", None)
    if not (isinstance(out, np.ndarray) and is_transparent(out) and out.flags.writeable):
        return NotImplemented
    if (x := _values_of(given, options, kinds, is_method, signature)) is None:
        return NotImplemented
    if resolve_reduction(REDUCTIONS[name], x.dtype, options.get("dtype"))[1] != out.dtype:
        return NotImplemented
    result = getattr(np, name)(x, **options)
    if out.shape != result.shape:
        return NotImplemented
    out[...] = result
    return out


def _any_call(name: str, kinds: str = "buifc", *, is_method: bool = False, **reporting: Any) -> list[Handler]:
    """NumPy's own steps would round half precision and complex quotients otherwise than ours do."""
    about = (name, kinds, is_method, inspect.signature(getattr(np, name)))
    return [
        Guarded(Delegate(functools.partial(_statistic, *about), **reporting), kinds),
        Guarded(Delegate(functools.partial(_statistic_into, *about), is_silent=True), kinds),
    ]


def hooks() -> Iterator[Hook]:
    for name in ("var", "std"):
        for owner, keepdims in ((np, _KEEPDIMS), (np.ndarray, (False, (bool,)))):
            common = Forward(getattr(functions, name), ("a",), _SPREAD | {"keepdims": keepdims}, ordered_from=3)
            yield CallHook(name, getattr(owner, name), [common, *_any_call(name, is_method=owner is np.ndarray)])
    for owner, keepdims in ((np, _KEEPDIMS), (np.ndarray, (False, (bool,)))):
        general = _any_call("mean", is_method=owner is np.ndarray, reports="reduce")
        yield CallHook("mean", owner.mean, [forward("mean", keepdims[0]), *general])
    for name, options in _SKIPPING_NAN.items():
        options = options | {"keepdims": _KEEPDIMS}
        common = Forward(getattr(functions, name), ("a",), options, kinds="f", ordered_from=3, objects_to_nan=True)
        yield CallHook(name, getattr(np, name), [common, *_any_call(name, "f", objects_to_nan=True)])

    options = {"ord": (None, ()), "axis": AXIS, "keepdims": (False, (bool,))}
    common = Forward(linalg.norm, ("x",), options, ordered_from=3)
    yield CallHook("norm", np.linalg.norm, [common, Delegate(_norm, objects_to_nan=True)])
    yield CallHook("cov", np.cov, [Delegate(_cov, objects_to_nan=True)])
