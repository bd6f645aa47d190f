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


def _statistic(
    ours: Any, kinds: str, is_method: bool, signature: inspect.Signature, /, *args: Any, **kwargs: Any
) -> Any:
    """A call that is not plain, such as one on a list, a memmap or a subclass."""
    options = dict(zip(signature.parameters, args, strict=False)) | kwargs
    given, out = options.pop("a", None), options.pop("out", None)
    options = {name: value for name, value in options.items() if value is not NO_VALUE}
    if not _is_ordinary(given, is_method) or not options.keys() <= _GENERAL_OPTIONS & signature.parameters.keys():
        return NotImplemented
    x = np.asarray(given)
    if options.get("keepdims", False) is None:
        return NotImplemented
    if not (x.size and x.ndim and is_ours(x.dtype) and x.dtype.kind in kinds):
        return NotImplemented
    if options.get("dtype") is not None and not ("i" in kinds and is_ours_and_inexact(np.dtype(options["dtype"]))):
        return NotImplemented
    result = in_order_of(x, options.get("axis"), ours(x, **options))
    if out is None:
        return wrapped_like(given, result)
    if type(out) is not np.ndarray or (out.shape, out.dtype) != (result.shape, result.dtype) or not out.flags.writeable:
        return NotImplemented
    if not np.isfinite(result).all():  # NumPy's steps would have to run for their warnings, and would write to `out`.
        return NotImplemented
    out[...] = result
    return out


def _any_call(name: str, kinds: str = "buifc", *, is_method: bool = False, **reporting: Any) -> Handler:
    """NumPy's own steps would round half precision and complex quotients otherwise than ours do."""
    signature = inspect.signature(getattr(np, name))
    general = functools.partial(_statistic, getattr(functions, name), kinds, is_method, signature)
    return Guarded(Delegate(general, **reporting), kinds)


def hooks() -> Iterator[Hook]:
    for name in ("var", "std"):
        for owner, keepdims in ((np, _KEEPDIMS), (np.ndarray, (False, (bool,)))):
            common = Forward(getattr(functions, name), ("a",), _SPREAD | {"keepdims": keepdims}, ordered_from=3)
            yield CallHook(name, getattr(owner, name), [common, _any_call(name, is_method=owner is np.ndarray)])
    for owner, keepdims in ((np, _KEEPDIMS), (np.ndarray, (False, (bool,)))):
        general = _any_call("mean", is_method=owner is np.ndarray, reports="reduce")
        yield CallHook("mean", owner.mean, [forward("mean", keepdims[0]), general])
    for name, options in _SKIPPING_NAN.items():
        options = options | {"keepdims": _KEEPDIMS}
        common = Forward(getattr(functions, name), ("a",), options, kinds="f", ordered_from=3, objects_to_nan=True)
        yield CallHook(name, getattr(np, name), [common, _any_call(name, "f", objects_to_nan=True)])

    options = {"ord": (None, ()), "axis": AXIS, "keepdims": (False, (bool,))}
    yield CallHook("norm", np.linalg.norm, [Forward(linalg.norm, ("x",), options, ordered_from=3), Delegate(_norm)])
    yield CallHook("cov", np.cov, [Delegate(_cov, objects_to_nan=True)])
