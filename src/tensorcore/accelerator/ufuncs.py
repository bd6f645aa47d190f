"""Hooks for the elementwise operations, made from the rows of their table.

A call on plain arrays is answered whole. Any other goes through NumPy to an inner loop, which is ours wherever NumPy's
bits depend on the machine. NumPy itself says which loop suits which operands.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tensorcore.accelerator._takeover import (
    ByOwner,
    CallHook,
    Delegate,
    Elementwise,
    ExtremeLoop,
    Flags,
    Guarded,
    Handler,
    Hook,
    Kernel,
    KernelLoop,
    Outer,
    UnlessNoZeros,
)
from tensorcore.accelerator.operands import CORE, is_ours, overrides
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.formula.single import formula_of
from tensorcore.spec import elementwise
from tensorcore.spec.dtypes import DType
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.promotion import Signature, resolve, signature_for

Row = elementwise.Elementwise

# Each is one operation of IEEE 754, or for complex values a few that NumPy does too.
_PLAIN_ARITHMETIC = {"f": {"add", "subtract", "multiply", "divide", "square", "sqrt", "reciprocal"},
                     "c": {"add", "subtract", "multiply", "square"}}  # fmt: skip
_DIVISIONS = ("floor_divide", "remainder")
_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
_EXACT_FOR_COMPLEX = ("add", "subtract", "negative", "positive", "conjugate", "where", "isnan", "isinf", "isfinite")
# NumPy's choice between zeros of both signs varies with the CPU.
_EXTREMES = ("maximum", "minimum", "fmax", "fmin")


def is_rounded(row: Row, dtype: DType) -> bool:
    """Whether the last bits of its result for this type are a matter of method."""
    return row.name not in _EXACT_FOR_COMPLEX if dtype.kind == "c" else dtype.kind == "f" and row.error is not None


def _has_numpys_meaning(row: Row, dtypes: tuple[DType, ...]) -> bool:
    kind = dtypes[-2].kind
    if kind == "c" and not row.complex_body:
        return False
    if kind == "c" and is_rounded(row, dtypes[-2]):
        # NumPy warns of NaN when it orders complex values, and has its own rule for which to keep.
        return dtypes[-1].kind != "b" and row.name not in (*_EXTREMES, "clip")
    # For integers these raise or warn, depending on the values.
    return kind in "fc" or row.name not in ("power", "reciprocal")


def flags_of(row: Row, dtypes: tuple[DType, ...]) -> Flags:
    dtype = dtypes[-2]
    is_plain = row.name in _PLAIN_ARITHMETIC.get(dtype.kind, ())
    if is_plain and dtype.itemsize > 2:
        return Flags.AS_RAISED
    may_raise = is_plain or is_rounded(row, dtype) or (dtype.kind == "f" and row.name in _DIVISIONS)
    return Flags.AUDITED if may_raise else Flags.NEVER_RAISED


def signature_of(row: Row, dtypes: tuple[DType, ...]) -> Signature | None:
    """Ours for a loop of NumPy's, if we have one with the same types."""
    if not all(map(is_ours, dtypes)) or not _has_numpys_meaning(row, dtypes):
        return None
    try:
        signature = resolve(row.name, row, list(dtypes[:-1]), None)
    except TypeError:
        return None
    return signature if (*signature.inputs, signature.result) == dtypes else None


@functools.cache
def _takes_root(ufunc: np.ufunc, dtype: DType) -> bool:
    """Some of NumPy's loops do for the exponent 0.5, which differs from the power at -inf and -0.

    It must be asked first while the loop is NumPy's own.
    """
    with np.errstate(invalid="ignore"):
        return bool(np.isnan(ufunc(np.full(2, -np.inf, dtype), np.array(0.5, dtype))[0]))


def _short_cuts(ufunc: np.ufunc, row: Row, signature: Signature, dtypes: tuple[DType, ...]) -> Iterator[Kernel]:
    for name in dict.fromkeys(row.exponents.values()) if dtypes[0].kind == "f" else ():
        if name != "sqrt" or _takes_root(ufunc, dtypes[0]):
            exponents, short_cut = [x for x in row.exponents if row.exponents[x] == name], OPERATIONS[name]
            code = chain_of(formula_of(row.name, short_cut, signature_for(short_cut, signature.result)))
            yield Kernel(ufunc, dtypes, code, Flags.AUDITED, exponents=np.array(exponents, dtypes[1]))


def _kernel(target: Any, row: Row, dtypes: tuple[DType, ...]) -> Kernel | None:
    if (signature := signature_of(row, dtypes)) is None:
        return None
    code = chain_of(formula_of(row.name, row, signature))
    return Kernel(target, dtypes, code, flags_of(row, dtypes), list(_short_cuts(target, row, signature, dtypes)))


def loop_types(target: Any, types: tuple[Any, ...], wanted: DType | None = None) -> tuple[DType, ...] | None:
    """The types that NumPy computes in, for operands of these dtypes and classes of Python number."""
    given = [x for x in types if isinstance(x, np.dtype)]
    if not all(map(is_ours, given)):
        return None
    if target is np.where:
        common = np.result_type(*(x if isinstance(x, np.dtype) else x() for x in types[1:]))
        return (np.dtype(bool), common, common, common) if types[0] is np.dtype(bool) else None
    if target in _COMPARISONS and len(given) == 1 and given[0].kind in "iu":
        # A comparison has a loop of its own for Python's integers. Those that fit can have the other operand's type.
        types = tuple(given[0] if x is int else x for x in types)
    named = {} if wanted is None else {"signature": (*[None] * len(types), type(wanted))}
    try:
        dtypes: tuple[DType, ...] = target.resolve_dtypes((*types, None), **named)
    except TypeError:
        return None
    return (
        dtypes
        if all(np.can_cast(x, y) for x, y in zip(types, dtypes, strict=False) if isinstance(x, np.dtype))
        else None
    )


def _plan(
    target: Any, row: Row, looped: Mapping[str, KernelLoop], wanted: DType | None, *operands: Any
) -> Kernel | None:
    types = tuple(type(x) if type(x) in (int, float, complex) else np.asarray(x).dtype for x in operands)
    if (dtypes := loop_types(target, types, wanted)) is None:
        return None
    hook = looped.get(_code_of(dtypes))
    return _kernel(target, row, dtypes) if hook is None else hook.kernel()


def _code_of(dtypes: tuple[DType, ...]) -> str:
    return "".join(dtype.char for dtype in dtypes)


def loops_of(ufunc: np.ufunc, codes: str = "") -> Iterator[tuple[DType, ...]]:
    """With `codes`, only those whose first operand has one of these types."""
    for loop in dict.fromkeys(ufunc.types):
        if not codes or loop[0] in codes:
            yield tuple(map(np.dtype, loop.replace("->", "")))


def target_of(row: Row) -> Any:
    return CORE.umath.clip if row.name == "clip" else getattr(np, row.name)


def _loop_hooks(ufunc: np.ufunc, row: Row) -> Iterator[KernelLoop]:
    reals = "efd" if "f" in row.kinds and (row.error is not None or row.name in _EXTREMES) else ""
    codes = reals + "FD" * (bool(row.complex_body) and row.name not in _EXACT_FOR_COMPLEX)
    for dtypes in loops_of(ufunc, codes) if codes else ():
        if not _has_numpys_meaning(row, dtypes):
            continue
        make = functools.partial(_kernel, ufunc, row, dtypes)
        if row.exponents and dtypes[0].kind == "f":
            _takes_root(ufunc, dtypes[0])
        if row.name in _EXTREMES:
            yield ExtremeLoop(ufunc, dtypes, make, largest="max" in row.name, skips_nan=row.name[0] == "f")
        else:
            yield KernelLoop(ufunc, dtypes, make)


def _extremes_at(ufunc: np.ufunc, a: Any, indices: Any, b: Any = None, /) -> Any:
    """For a vector, NumPy has a loop of its own, which we cannot replace. Where zeros may meet, it gets a matrix."""
    if not (type(a) is np.ndarray and a.ndim == 1 and a.dtype.char in "efd") or overrides("__array_ufunc__", [b]):
        return NotImplemented
    values = np.asarray(b)
    if values.dtype.kind not in "biuf" or values.all():
        return NotImplemented
    if not any((np.signbit(x) & (x == 0)).any() for x in (values, a[indices])):
        return NotImplemented
    return ufunc.at(a[None], (0, *(indices if isinstance(indices, tuple) else [indices])), b)


def hooks() -> Iterator[Hook]:
    extremes = [getattr(np, name) for name in _EXTREMES]
    by_owner = ByOwner(
        {
            x: [Guarded(UnlessNoZeros(Delegate(functools.partial(_extremes_at, x), is_silent=True)), "f")]
            for x in extremes
        }
    )
    yield CallHook("at", np.ufunc.at, [by_owner])
    outers: dict[Any, list[Handler]] = {}
    for row in OPERATIONS.values():
        if row.in_numpy or row.name in _EXTREMES:
            target = target_of(row)
            is_ufunc = isinstance(target, np.ufunc)
            looped = {_code_of(hook.dtypes): hook for hook in (_loop_hooks(target, row) if is_ufunc else ())}
            plan = functools.partial(_plan, target, row, looped)
            handler = Elementwise(row.name, row.arity, plan, is_ufunc=is_ufunc, divides=row.name in _DIVISIONS)
            if row.arity == 2:
                outers[target] = [Outer(handler)]
            yield from looped.values()
            yield CallHook(row.name, target, [handler])
    yield CallHook("outer", np.ufunc.outer, [ByOwner(outers)])
