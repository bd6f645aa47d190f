"""What the binding leaves to Python: the rarer arguments, and calls for other backends."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.backends.devices import DeviceArray, relabelled_layout
from tensorcore.backends.protocol import Backend, Contraction, Correlation, Map, Operand, Reduce
from tensorcore.backends.routing import backend_for
from tensorcore.formula.single import plain_formula
from tensorcore.formula.terms import Formula
from tensorcore.ops.contractions.equations import Equation
from tensorcore.ops.contractions.equations import mismatch as mismatch
from tensorcore.ops.contractions.equations import tensordot_axes as tensordot_axes
from tensorcore.ops.contractions.equations import with_subscripts as with_subscripts
from tensorcore.ops.contractions.steps import Step
from tensorcore.ops.contractions.steps import given_path as given_path
from tensorcore.ops.contractions.steps import steps_of as steps_of
from tensorcore.spec.dtypes import DType, accumulator_of, name_of
from tensorcore.spec.promotion import arithmetic_type, compute_type
from tensorcore.spec.reductions import REDUCTIONS

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")
_MOST_TYPINGS = 1024
_MODES = ("valid", "same", "full")  # NumPy takes their positions too.


def multiplication(dtype: DType) -> _kernels.Code:
    return chain_of(plain_formula("multiply", dtype))


def mode_named(operation: str, mode: Any) -> str:
    if not isinstance(mode, str | int | np.integer):
        raise TypeError(f"{operation}: mode must be a string, not {type(mode).__name__}")
    if mode not in (*_MODES, *range(len(_MODES))):
        raise ValueError(f"{operation}: mode must be one of 'valid', 'same' or 'full', not {mode!r}")
    return str(mode) if isinstance(mode, str) else _MODES[mode]


def order_named(order: Any, operands: Sequence[Operand]) -> str:
    """The layout as one of the letters C, F and K."""
    np.empty(0).copy(order)  # NumPy checks the letter.
    letter = (order.decode() if isinstance(order, bytes) else order or "K").upper()
    if letter == "A":
        return "F" if all(isinstance(x, np.ndarray) and x.flags.f_contiguous for x in operands) else "C"
    return letter


def _cast(x: Operand, dtype: DType) -> Operand:
    if x.dtype == dtype:
        return x
    return x.call("astype", dtype)[0] if isinstance(x, DeviceArray) else _kernels.convert(x, dtype)


def check_options(dtype: DTypeLike | None, casting: Any) -> None:
    np.dtype(dtype)
    if not isinstance(casting, str):
        raise TypeError(f"einsum: casting must be a string, not {type(casting).__name__}")
    if casting not in _CASTINGS:
        raise ValueError(f"einsum: casting must be one of {', '.join(map(repr, _CASTINGS))}, not {casting!r}")


@functools.lru_cache(maxsize=_MOST_TYPINGS)
def _einsum_types(
    types: tuple[DType, ...], out: DType | None, dtype: DType | None, casting: Any, checks_out: bool
) -> tuple[DType, tuple[int, ...]]:
    """The type to compute in, and the positions of the operands that do not promote to it."""
    common = compute_type("einsum", types if out is None else [*types, out], None)
    compute = common if dtype is None else arithmetic_type("einsum", dtype)
    casts = [(f"operand {k}", source, compute) for k, source in enumerate(types)]
    if out is not None and checks_out:
        casts.append(("the result", compute, out))
    for what, source, target in casts:
        if not np.can_cast(source, target, casting):
            raise TypeError(
                f"einsum: cannot cast {what} from {name_of(source)} to {name_of(target)} by the {casting!r} rule"
            )
    return compute, tuple(k for k, own in enumerate(types) if compute_type("einsum", [own, compute], None) != compute)


def cast_for_einsum(
    operands: list[Operand], out: Operand | None, dtype: DTypeLike | None, casting: Any, optimize: Any
) -> DType:
    """The type to compute in. Replaces the operands that lose something on the way to it."""
    check_options(dtype, casting)
    types, stored = tuple([x.dtype for x in operands]), None if out is None else out.dtype
    # With `optimize`, NumPy assigns to `out` whatever the rule is.
    checks_out = optimize is False
    compute, lossy = _einsum_types(types, stored, None if dtype is None else np.dtype(dtype), casting, checks_out)
    for k in lossy:
        operands[k] = _cast(operands[k], compute)
    return compute


def _flattened(x: Operand) -> Operand:
    return x.flattened() if isinstance(x, DeviceArray) else np.asarray(x).reshape(-1)


def relabelled(x: Operand, labels: Sequence[int], ndim: int) -> Operand:
    if isinstance(x, DeviceArray):
        return x.relabelled(labels, ndim)
    return as_strided(x, *relabelled_layout(x.shape, x.strides, labels, ndim))


def store(name: str, result: Operand, out: Operand, backend: str | Backend | None) -> Operand:
    """Cast `result` into `out`, however much is lost."""
    result = _cast(result, out.dtype.newbyteorder("="))
    request = Map(name, Formula.copy_of(result.dtype), (result,), result.shape)
    return backend_for(name, backend, result, out)._map(request, [out])[0]


def _run_step(
    name: str, backend: Backend, step: Step, terms: tuple[Operand, ...], dtype: DType, conjugates: bool
) -> Operand:
    domain = tuple(0 if 0 in extents else max(extents) for extents in zip(*(x.shape for x in terms), strict=True))
    shape = tuple(1 if axis in step.axes else extent for axis, extent in enumerate(domain))
    if not step.axes:
        return backend._map(Map(name, plain_formula("multiply", dtype), terms, shape), [None])[0]
    if len(terms) == 1:
        in_c_order = Formula.copy_of(dtype) if len(step.axes) > 1 else None
        request = Reduce(REDUCTIONS["sum"], terms, domain, step.axes, dtype, dtype, shape, in_c_order)
        return backend._reduce(request, None)
    a, b = terms
    return backend._contract(Contraction(a, b, domain, step.axes, step.as_vectors, conjugates, dtype, shape))


def _as_result(term: Operand, kept: int, order: Any) -> Operand:
    if isinstance(term, np.ndarray):
        return np.asarray(term.reshape(term.shape[:kept]), order=order)
    result = term.relabelled([axis if axis < kept else -1 for axis in range(term.ndim)], kept)
    return result if order == "K" or result.spans_devices else result.call("copy", order)[0]


def contract_elsewhere(
    name: str,
    equation: Equation,
    steps: Sequence[Step],
    operands: Sequence[Operand],
    dtype: DType,
    conjugates: bool,
    order: str,
    out: Operand | None,
    backend: str | Backend | None,
) -> Operand:
    chosen, ndim = backend_for(name, backend, *operands, out), len(equation.names)
    if accumulator_of(dtype) != dtype:
        operands = [_cast(x, dtype) for x in operands]
    terms = {k: relabelled(x, equation.inputs[k], ndim) for k, x in enumerate(operands)}
    working = accumulator_of(dtype) if len(steps) > 1 else dtype
    for number, step in enumerate(steps, len(operands)):
        terms[number] = _run_step(name, chosen, step, tuple(map(terms.pop, step.terms)), working, conjugates)
    (last,) = terms.values()
    result = _cast(_as_result(last, equation.kept, order), dtype)
    return result if out is None else store(name, result, out, chosen)


def correlate_elsewhere(
    name: str,
    a: Operand,
    v: Operand,
    reverses: bool,
    lags: range,
    dtype: DType,
    out: Operand | None,
    backend: str | Backend | None,
) -> Operand:
    chosen = backend_for(name, backend, a, v, out)
    a, v = _flattened(a), _flattened(v)
    result = chosen._correlate(Correlation(a, v, reverses, lags, dtype))
    return result if out is None else store(name, result, out, chosen)
