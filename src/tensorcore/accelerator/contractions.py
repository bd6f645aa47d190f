"""Hooks for ``einsum`` and its special cases, and for ``convolve`` and ``correlate``.

Common calls are taken at NumPy's public function. All others reach the compiled function behind it.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorcore.accelerator._takeover import CallHook, Delegate, Forward, ForwardSubscripts, Hook, LongStacks
from tensorcore.accelerator.deferred import DeferredModule
from tensorcore.accelerator.operands import (
    CORE,
    foremost_of,
    is_ours,
    is_ours_and_inexact,
    is_transparent,
    like_the_foremost,
    overrides,
    product_operands,
    wrapped_like,
)
from tensorcore.accelerator.products import DOT_IS_SILENT, plain_dot, product_loop, whole_stacks
from tensorcore.accelerator.ufuncs import loops_of
from tensorcore.spec.dtypes import Array

if TYPE_CHECKING:
    from tensorcore.ops import contractions
else:
    contractions = DeferredModule("tensorcore.ops.contractions")

_COMPILED = CORE._multiarray_umath
_EINSUM_CALLS_MATMUL = hasattr(CORE.einsumfunc, "bmm_einsum")


def _einsum(*arguments: Any, out: Any = None, **options: Any) -> Any:
    if not arguments or not options.keys() <= {"dtype", "order", "casting", "optimize"}:
        return NotImplemented
    given = list(arguments)
    places = range(1, len(given)) if isinstance(given[0], str | bytes) else range(0, len(given) - 1, 2)
    if not places or overrides("__array_function__", [out, *[given[k] for k in places]]):
        return NotImplemented
    for k in places:
        given[k] = np.asarray(given[k])
    types = [given[k].dtype for k in places]
    if out is not None:
        if not isinstance(out, np.ndarray):
            return NotImplemented
        types.append(out.dtype)
    compute = np.result_type(*types) if options.get("dtype") is None else np.dtype(options["dtype"])
    if not is_ours_and_inexact(compute) or not all(map(is_ours, types)):
        return NotImplemented
    if out is not None:
        contractions.einsum(*given, out=np.asarray(out), **options)
        return out
    result = contractions.einsum(*given, **options)
    is_view = len(places) == 1 and np.may_share_memory(result, given[places[0]])
    return NotImplemented if is_view else result


def _optimized_einsum(*arguments: Any, optimize: Any = False, **options: Any) -> Any:
    """NumPy would take its own path, and multiply its pairs in other orders. Its other calls reach `c_einsum`."""
    arrays = [x for x in arguments if isinstance(x, np.ndarray)]
    if optimize is False or not is_transparent(*arrays):
        return NotImplemented
    result = _einsum(*arguments, optimize=optimize, **options)
    keeps_class = _EINSUM_CALLS_MATMUL and arrays[1:] and options.get("out") is None
    return wrapped_like(foremost_of(*arrays), result) if keeps_class and result is not NotImplemented else result


def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    """NumPy would make matrices of vectors, which have another order of summation."""
    if overrides("__array_function__", (a, b)):
        return NotImplemented
    x, y = np.asarray(a), np.asarray(b)
    if not (x.size and y.size and is_ours(x.dtype) and is_ours(y.dtype)) or np.result_type(x, y).kind not in "fc":
        return NotImplemented
    return np.asarray(contractions.tensordot(x, y, axes), order="C")


def _inner(a: Any, b: Any, /) -> Any:
    if (operands := product_operands(a, b)) is None:
        return NotImplemented
    x, y = operands
    if not (x.ndim and y.ndim):
        return like_the_foremost(plain_dot(x, y), a, b)
    out = np.empty(x.shape[:-1] + y.shape[:-1], x.dtype)
    contractions.inner(x, y, out=out)
    return like_the_foremost(out if out.ndim else out[()], a, b)


def _vdot(a: Any, b: Any, /) -> Any:
    operands = product_operands(np.asanyarray(a).ravel(), np.asanyarray(b).ravel())
    is_flat = operands is not None and operands[0].ndim == operands[1].ndim == 1  # An np.matrix stays a matrix.
    return contractions.vdot(*operands) if operands is not None and is_flat else NotImplemented


def _correlate(a: Any, v: Any, mode: Any = "valid") -> Any:
    operands = product_operands(a, v)
    if operands is None or operands[0].ndim != 1 or operands[1].ndim != 1:
        return NotImplemented
    longer_first = (a, v) if len(operands[0]) >= len(operands[1]) else (v, a)
    return like_the_foremost(contractions.correlate(*operands, mode), *longer_first)


def _correlate_as_convolve_does(a: Any, v: Any, mode: Any = "valid") -> Any:
    """`a` is the longer, and `v` is reversed and is not to be conjugated."""
    operands = product_operands(a, v)
    if operands is None or operands[0].ndim != 1 or operands[1].ndim != 1 or len(operands[0]) < len(operands[1]):
        return NotImplemented
    return like_the_foremost(contractions.convolve(operands[0], operands[1][::-1], mode), a, v)


def _matvec(matrix: Array, vector: Array, out: Array) -> None:
    contractions.einsum("...mk,...k->...m", matrix, vector, out=out)


def _vecmat(vector: Array, matrix: Array, out: Array) -> None:
    contractions.vecdot(vector[..., None, :], matrix.mT, out)


# For each ufunc: the subscripts of its loop, the core axes of its operands, and what computes it whole.
_UFUNCS: dict[str, tuple[str, tuple[int, int], Callable[..., Any]]] = {
    "vecdot": ("sk,sk->s", (1, 1), contractions.vecdot),
    "matvec": ("smk,sk->sm", (2, 1), _matvec),
    "vecmat": ("sk,skn->sn", (1, 2), _vecmat),
}


def _ufunc_hooks() -> Iterator[Hook]:
    options = {"axis": (-1, (int,)), "keepdims": (False, (bool,))}
    common = Forward(contractions.vecdot, ("a", "b"), options, positional=0, ordered_from=3, reports="vecdot")
    for name, (subscripts, cores, compute) in _UFUNCS.items():
        if hasattr(np, name):  # The last two came with NumPy 2.2.
            ufunc = getattr(np, name)
            for dtypes in loops_of(ufunc, "efdFD"):
                yield product_loop(ufunc, dtypes, subscripts, conjugates=cores[0] == 1)
            stacks = LongStacks(Delegate(functools.partial(whole_stacks, compute, cores), reports=name), *cores)
            yield CallHook(name, ufunc, [common, stacks] if name == "vecdot" else [stacks])


def hooks() -> Iterator[Hook]:
    yield from _ufunc_hooks()
    silent = functools.partial(Delegate, is_silent=True)
    as_dot: dict[str, Any] = {"reports": "dot", "is_silent": DOT_IS_SILENT}

    common = ForwardSubscripts(contractions.einsum, ("optimize", "order"), is_silent=True)
    yield CallHook("einsum", np.einsum, [common, silent(_optimized_einsum)])
    yield CallHook("einsum", _COMPILED.c_einsum, [silent(_einsum)])

    axes = {"axes": (2, (int, tuple, list))}
    common_tensordot = Forward(contractions.tensordot, ("a", "b"), axes, ordered_from=2, **as_dot)
    yield CallHook("tensordot", np.tensordot, [common_tensordot, Delegate(_tensordot, **as_dot)])
    yield CallHook("inner", np.inner, [Forward(contractions.inner, ("a", "b"), {}, ordered_from=2, **as_dot)])
    yield CallHook("inner", _COMPILED.inner, [Delegate(_inner, **as_dot)])
    yield CallHook("vdot", np.vdot, [Forward(contractions.vdot, ("a", "b"), {}, is_silent=True)])
    yield CallHook("vdot", _COMPILED.vdot, [silent(_vdot)])

    for name, mode in (("convolve", "full"), ("correlate", "valid")):
        options = {"mode": (mode, (str,))}
        handler = Forward(getattr(contractions, name), ("a", "v"), options, dimensions=range(1, 2), is_silent=True)
        yield CallHook(name, getattr(np, name), [handler])
    yield CallHook("convolve", _COMPILED.correlate, [silent(_correlate_as_convolve_does)])
    yield CallHook("correlate", _COMPILED.correlate2, [silent(_correlate)])
