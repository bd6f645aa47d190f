"""Hooks for the reductions, at three depths: NumPy's functions, the methods of ndarray, and ``ufunc.reduce``.

The first two save time on common calls. Every other call reaches the third, which takes all the floating ones.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensorcore.accelerator._takeover import (
    ByOwner,
    CallHook,
    Delegate,
    Forward,
    Guarded,
    Handler,
    Hook,
    forget_float_flags,
    in_order_of,
)
from tensorcore.accelerator.operands import CORE, NO_VALUE, is_ours_and_inexact, overrides, wrapped_like
from tensorcore.ops.generated import functions
from tensorcore.spec.dtypes import Array

# Each is a default, and the classes of the other values that mean the same to us as to NumPy.
Option = tuple[Any, tuple[type, ...]]
AXIS: Option = (None, (int, tuple))
DTYPE: Option = (None, (np.dtype, type, str))
NO_OUT: Option = (None, ())
_INITIAL: Option = (NO_VALUE, (int, float))
_MASK: Option = (True, (np.ndarray,))

_UFUNCS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}
_SKIPPING_NAN = {"nanmax": np.fmax, "nanmin": np.fmin}
_FOLDS = _UFUNCS | _SKIPPING_NAN
_LEAST_SEARCHED = 1 << 16  # For argmax and argmin, whose loops in NumPy are vectorised.
_ALIASES = {"max": ("amax",), "min": ("amin",)}


def forward(name: str, keepdims_default: Any, axis_default: Any = None, has_dtype: bool = False) -> Forward:
    rounds = name in ("sum", "prod", "mean")
    options: dict[str, Option] = {"axis": (None, (int,)) if name.startswith("arg") else AXIS}
    if rounds or has_dtype:
        options["dtype"] = DTYPE if rounds else (None, ())
    options |= {"out": NO_OUT, "keepdims": (keepdims_default, (bool,))}
    positional = len(options) - name.startswith("arg")
    if name in _FOLDS:
        options |= {"initial": _INITIAL, "where": _MASK if rounds else (True, ())}
        positional += 2
    return Forward(
        getattr(functions, name), ("a",), options, positional=positional,
        follows_layout=not name.startswith("arg"),
        implied={} if axis_default is None else {"axis": axis_default}, kinds="buifc" if rounds else "buif",
        reports="reduce", is_silent=not rounds, exact_out=name in _UFUNCS,
        least_size=_LEAST_SEARCHED if name.startswith("arg") else 1,
    )  # fmt: skip


def _with_negative_zeros(total: Any, x: Array, axis: Any, keepdims: bool, initial: Any, where: Any = True) -> Any:
    """A sum of ours that is zero is +0. NumPy's is -0 if `initial` and all its terms are."""
    total = np.asarray(total)
    for part in (np.real, np.imag) if total.dtype.kind == "c" else (np.real,):
        if part(initial) == 0 and np.signbit(part(initial)):
            are_negative = np.signbit(part(x)).all(axis, keepdims=keepdims, where=where)
            np.copyto(part(total), -0.0, where=are_negative & (part(total) == 0))
    return total if total.ndim else total[()]


def _reduce(
    ufunc: np.ufunc,
    ours: Callable[..., Any],
    /,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = NO_VALUE,
    where: Any = True,
) -> Any:
    """Any call of ``ufunc.reduce`` that computes in one of our floating types."""
    if type(array) in (list, tuple) and dtype is out is None and initial is NO_VALUE and where is True:
        return ufunc.reduce(np.asarray(array), axis, keepdims=keepdims)
    if isinstance(out, tuple) and len(out) == 1:
        (out,) = out
    if overrides("__array_ufunc__", (array, out, where)) or not isinstance(keepdims, int | np.integer | np.bool_):
        return NotImplemented
    given = array
    x = np.asarray(array)
    if not isinstance(array, np.ndarray) and x.dtype.kind in "biu" and dtype is None and out is None:
        return NotImplemented
    if x.ndim == 0 or x.size == 0 or initial is None or not (out is None or isinstance(out, np.ndarray)):
        return NotImplemented
    types: Any = (None if out is None else out.dtype, x.dtype, None)
    signature: Any = (None if dtype is None else type(np.dtype(dtype)), None, None)
    compute = ufunc.resolve_dtypes(types, signature=signature, casting="unsafe", reduction=True)[0]
    if not is_ours_and_inexact(compute) or (compute.kind == "c" and ufunc.identity is None):
        return NotImplemented
    options: dict[str, Any] = {} if initial is NO_VALUE else {"initial": compute.type(initial)}
    if options and out is not None and out.dtype.kind in "biu":  # NumPy keeps `initial` in `out`, which truncates it.
        options["initial"] = compute.type(np.asarray(options["initial"]).astype(out.dtype))
    forget_float_flags()  # The cast of `initial` may have overflowed.
    if where is not True:
        options["where"] = np.asarray(where, None if isinstance(where, np.ndarray) else bool)
        if options["where"].dtype != bool or (ufunc.identity is None and initial is NO_VALUE):
            return NotImplemented
    if np.ndim(options.get("initial", 0)) or x.dtype.kind not in "buif" + compute.kind:
        return NotImplemented
    if ufunc.identity is None:
        result = ours(x.astype(compute, copy=False), axis, keepdims=bool(keepdims), **options)
    else:
        result = ours(x, axis, dtype=compute, keepdims=bool(keepdims), **options)
    if ufunc is np.add and initial is not NO_VALUE and (compute.kind == "c" or options["initial"] == 0):
        result = _with_negative_zeros(result, x, axis, bool(keepdims), **options)
    if out is not None:
        if out.shape != result.shape or not out.flags.writeable:
            return NotImplemented
        np.copyto(np.asarray(out), result, casting="unsafe")
        return out if type(out) is np.ndarray else out.__array_wrap__(out, None, False)
    return wrapped_like(given, in_order_of(x, axis, result, options.get("where")))


def _both_extremes(
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = NO_VALUE,
    where: Any = True,
) -> Any:
    """The reduction behind ``np.minmax``."""
    outs = (None, None) if out is None else out
    initials = initial if isinstance(initial, tuple) else (initial, initial)
    if not isinstance(outs, tuple) or len(outs) != 2 or len(initials) != 2:
        return NotImplemented
    if type(array) in (list, tuple) and not is_ours_and_inexact(np.asarray(array).dtype) and dtype is None:
        return NotImplemented
    # Neither is stored until both are known, since an `out` may overlap the values.
    least, greatest = (
        _reduce(_UFUNCS[name], getattr(functions, name), array, axis, dtype, None, keepdims, start, where)
        for name, start in zip(("min", "max"), initials, strict=True)
    )
    if least is NotImplemented or any(x is not None and np.shape(x) != np.shape(least) for x in outs):
        return NotImplemented
    pairs = zip((least, greatest), outs, strict=True)
    return tuple(x if place is None else np.positive(x, out=place, casting="unsafe") for x, place in pairs)


def _of_ufunc(name: str) -> list[Handler]:
    ufunc, rounds = _FOLDS[name], name in ("sum", "prod")
    general = Delegate(
        functools.partial(_reduce, ufunc, getattr(functions, name)), reports="reduce", is_silent=not rounds
    )
    return [forward(name, False, 0, has_dtype=True), Guarded(general, "buifc" if rounds else "f", reduces=True)]


def hooks() -> Iterator[Hook]:
    handlers = {ufunc: _of_ufunc(name) for name, ufunc in _FOLDS.items()}
    if hasattr(CORE.umath, "minimummaximum"):  # It came with NumPy 2.6.
        handlers[CORE.umath.minimummaximum] = [Guarded(Delegate(_both_extremes, is_silent=True), "f", reduces=True)]
    yield CallHook("reduce", np.ufunc.reduce, [ByOwner(handlers)])
    for name in (*_UFUNCS, "any", "all", "argmax", "argmin"):
        for spelling in (name, *_ALIASES.get(name, ())):
            yield CallHook(name, getattr(np, spelling), [forward(name, NO_VALUE)])
        # The methods `any` and `all` have a parameter that their functions lack.
        yield CallHook(name, getattr(np.ndarray, name), [forward(name, False, has_dtype=name in ("any", "all"))])
