"""Hooks for the statistics that NumPy writes in Python, with temporaries as large as their input.

A call that these do not take runs NumPy's own steps, each of which is accelerated.
"""

from __future__ import annotations

import functools
import inspect
import numbers
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorcore.accelerator._takeover import CallHook, Delegate, Forward, Guarded, Handler, Hook, in_order_of
from tensorcore.accelerator.deferred import DeferredModule
from tensorcore.accelerator.operands import (
    NO_VALUE,
    is_ordinary,
    is_ours,
    is_ours_and_inexact,
    is_transparent,
    overrides,
    wrapped_like,
)
from tensorcore.accelerator.reductions import AXIS, DTYPE, NO_OUT, Option, forward
from tensorcore.ops.generated import functions
from tensorcore.spec.promotion import resolve_reduction
from tensorcore.spec.reductions import REDUCTIONS

if TYPE_CHECKING:
    from tensorcore import linalg
    from tensorcore.ops import covariance
else:
    linalg, covariance = DeferredModule("tensorcore.linalg"), DeferredModule("tensorcore.ops.covariance")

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


@functools.cache
def _parameters_of(name: str) -> list[str]:
    return list(inspect.signature(getattr(np, name)).parameters)


def _statistic(name: str, kinds: str, methods: tuple[str, ...], has_out: bool, /, *args: Any, **kwargs: Any) -> Any:
    """A call that is not plain, such as one on a list, a memmap or a subclass."""
    parameters = _parameters_of(name)
    named = dict(zip(parameters, args, strict=False)) | kwargs
    options = {option: value for option, value in named.items() if value is not NO_VALUE}
    given, out = options.pop("a", None), options.pop("out", None)
    fits = len(named) == len(args) + len(kwargs) and options.keys() <= _GENERAL_OPTIONS.intersection(parameters)
    if not fits or has_out != (out is not None) or not is_ordinary(given, *methods):
        return NotImplemented
    x, dtype = np.asarray(given), options.get("dtype")
    if not isinstance(options.get("keepdims", False), int | np.integer | np.bool_):
        return NotImplemented
    if not (x.size and x.ndim and is_ours(x.dtype) and x.dtype.kind in kinds):
        return NotImplemented
    if dtype is not None and not ("i" in kinds and is_ours_and_inexact(np.dtype(dtype))):
        return NotImplemented
    if out is None:
        return wrapped_like(given, in_order_of(x, options.get("axis"), getattr(functions, name)(x, **options)))

    if not (isinstance(out, np.ndarray) and is_transparent(out) and out.flags.writeable):
        return NotImplemented
    if resolve_reduction(REDUCTIONS[name], x.dtype, dtype)[1] != out.dtype:
        return NotImplemented
    # The same call without its `out` gives the warnings, since NumPy's steps would otherwise write their own bits.
    result = getattr(np, name)(x, **options)
    if out.shape != result.shape:
        return NotImplemented
    out[...] = result
    return out


def _any_call(name: str, owner: Any, kinds: str = "buifc", **reporting: Any) -> list[Handler]:
    """NumPy's own steps would round half precision and complex quotients otherwise than ours do."""
    methods = _CALLED_BY_NUMPY if owner is np else ()  # The steps of a method call only ufuncs.
    about = (name, kinds, methods)
    return [
        Guarded(Delegate(functools.partial(_statistic, *about, False), **reporting), kinds),
        Guarded(Delegate(functools.partial(_statistic, *about, True), is_silent=True), kinds),
    ]


def hooks() -> Iterator[Hook]:
    for owner, keepdims in ((np, _KEEPDIMS), (np.ndarray, (False, (bool,)))):
        yield CallHook("mean", owner.mean, [forward("mean", keepdims[0]), *_any_call("mean", owner, reports="reduce")])
        for name in ("var", "std"):
            common = Forward(getattr(functions, name), ("a",), _SPREAD | {"keepdims": keepdims}, follows_layout=True)
            yield CallHook(name, getattr(owner, name), [common, *_any_call(name, owner)])
    for name, options in _SKIPPING_NAN.items():
        options = options | {"keepdims": _KEEPDIMS}
        common = Forward(getattr(functions, name), ("a",), options, kinds="f", follows_layout=True, objects_to_nan=True)
        yield CallHook(name, getattr(np, name), [common, *_any_call(name, np, "f", objects_to_nan=True)])

    options = {"ord": (None, ()), "axis": AXIS, "keepdims": (False, (bool,))}
    common = Forward(linalg.norm, ("x",), options, follows_layout=True)
    yield CallHook("norm", np.linalg.norm, [common, Delegate(_norm, objects_to_nan=True)])
    yield CallHook("cov", np.cov, [Delegate(_cov, objects_to_nan=True)])
