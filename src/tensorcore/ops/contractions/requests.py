"""Checks a call of a contraction or a correlation, and makes a request of it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.devices import DeviceArray, cast_operand, relabelled
from tensorcore.backends.protocol import Backend, Correlation, Einsum, Operand
from tensorcore.backends.routing import backend_for
from tensorcore.formula import equations
from tensorcore.formula.equations import Equation
from tensorcore.formula.pairings import pairings_of, path_and_limit
from tensorcore.ops.coercion import to_operand
from tensorcore.ops.operation import checked_target, target_for
from tensorcore.spec.dtypes import Array, DType, name_of
from tensorcore.spec.promotion import arithmetic_type, compute_type
from tensorcore.spec.refusals import bad_type, bad_value
from tensorcore.spec.targets import check_out

_MOST_TYPINGS = 1024
_MODES = ("valid", "same", "full")  # NumPy takes their positions too.

# It takes a function's options and each operand's number of axes.
Spelling = Callable[..., Equation]


@functools.lru_cache(maxsize=_MOST_TYPINGS)
def _common_type(name: str, dtype: DType | None, *types: DType) -> DType:
    return compute_type(name, types, dtype)


def _flattened(x: Operand) -> Operand:
    return x if x.ndim == 1 else x.flattened() if isinstance(x, DeviceArray) else x.ravel()


class Pair(NamedTuple):
    """A product of two operands that is a special case of einsum."""

    name: str
    equation_of: Spelling
    flattens: bool = False
    conjugates: bool = False  # The first operand.

    def _equation(self, options: tuple[Any, ...], a: Operand, b: Operand) -> Equation:
        return self.equation_of(*options, 1, 1) if self.flattens else self.equation_of(*options, a.ndim, b.ndim)

    def plan(self, options: tuple[Any, ...], a: Array, b: Array) -> _kernels.Contractor:
        equation = self._equation(options, a, b)
        dtype = _common_type(self.name, None, a.dtype, b.dtype)
        return _kernels.Contractor(equation, pairings_of(equation, ()), dtype, self.conjugates)

    def run(
        self, a: Any, b: Any, out: Any, backend: str | Backend | None, *options: Any, dtype: DTypeLike | None = None
    ) -> Operand:
        operands = to_operand(self.name, a), to_operand(self.name, b)
        if self.flattens:
            operands = _flattened(operands[0]), _flattened(operands[1])
        equation = self._equation(options, *operands)
        extents = equation.measure(self.name, [x.shape for x in operands])
        compute = _common_type(self.name, None if dtype is None else np.dtype(dtype), *[x.dtype for x in operands])
        target = checked_target(self.name, out, compute, extents[: equation.kept])
        request = Einsum(self.name, equation, pairings_of(equation, ()), operands, compute, self.conjugates)
        return backend_for(self.name, backend, *operands, target)._einsum(request, target)


def _order_named(order: Any, operands: Sequence[Operand]) -> str:
    """The layout as one of the letters C, F and K."""
    np.empty(0).copy(order)  # NumPy checks the letter.
    letter = (order.decode() if isinstance(order, bytes) else order or "K").upper()
    if letter == "A":
        return "F" if all(isinstance(x, np.ndarray) and x.flags.f_contiguous for x in operands) else "C"
    return letter


@functools.lru_cache(maxsize=_MOST_TYPINGS)
def _einsum_type(
    types: tuple[DType, ...], out: DType | None, dtype: DType | None, casting: Any, checks_out: bool
) -> DType:
    common = compute_type("einsum", types if out is None else [*types, out], None)
    compute = common if dtype is None else arithmetic_type("einsum", dtype)
    casts = [(f"operand {k}", source, compute) for k, source in enumerate(types)]
    if out is not None and checks_out:
        casts.append(("the result", compute, out))
    # Operands always promote safely, also where NumPy does not know that of bfloat16.
    is_plain = dtype is None and casting == "safe" and (out is None or out == compute)
    for what, source, target in [] if is_plain else casts:
        if not np.can_cast(source, target, casting):
            raise bad_type(
                f"einsum: cannot cast {what} from {name_of(source)} to {name_of(target)} by the {casting!r} rule"
            )
    return compute


def plan_einsum(subscripts: str, *operands: Array) -> _kernels.Contractor:
    equation = equations.of_einsum(subscripts, *[x.ndim for x in operands])
    pairings = pairings_of(equation, equation.measure("einsum", [x.shape for x in operands]))
    dtype = _common_type("einsum", None, *[x.dtype for x in operands])
    return _kernels.Contractor(equation, pairings, dtype, False)


def run_einsum(
    arguments: tuple[Any, ...],
    out: Any,
    dtype: DTypeLike | None,
    order: Any,
    casting: Any,
    optimize: Any,
    backend: str | Backend | None,
) -> Operand:
    subscripts, *given = equations.with_subscripts(arguments)
    target, operands = target_for("einsum", out), [to_operand("einsum", x) for x in given]
    equation = equations.of_einsum(subscripts, *[x.ndim for x in operands])
    extents = equation.measure("einsum", [x.shape for x in operands])
    order, (path, limit) = _order_named(order, operands), path_and_limit(optimize)
    dtype = None if dtype is None else np.dtype(dtype)
    np.can_cast(bool, bool, casting)  # NumPy checks the word.
    if len(operands) == 1 and equation.kept == len(extents) and target is None:  # NumPy ignores the options here.
        x = operands[0]
        arithmetic_type("einsum", x.dtype)
        return relabelled(x, equation.inputs[0], len(extents)) if extents or isinstance(x, DeviceArray) else x.copy()

    # With `optimize`, NumPy assigns to `out` whatever the rule is.
    types = tuple([x.dtype for x in operands])
    compute = _einsum_type(types, None if target is None else target.dtype, dtype, casting, optimize is False)
    if target is not None:
        check_out("einsum", target, target.dtype, extents[: equation.kept])
    # An operand that loses something on the way to that type is cast first.
    fitted = [
        x if _common_type("einsum", None, x.dtype, compute) == compute else cast_operand(x, compute) for x in operands
    ]
    chosen, pairings = backend_for("einsum", backend, *operands, target), pairings_of(equation, extents, path)
    request = Einsum("einsum", equation, pairings, tuple(fitted), compute, False, order, limit)
    if target is None or (pairings and target.dtype == compute):
        return chosen._einsum(request, target)
    if pairings:
        return chosen._store("einsum", chosen._einsum(request, None), target)
    return chosen._store(
        "einsum", cast_operand(relabelled(fitted[0], equation.inputs[0], len(extents)), compute), target
    )


def plan_correlation(name: str, a: Operand, v: Operand) -> DType:
    return _common_type(name, None, a.dtype, v.dtype)


def _vector(name: str, parameter: str, given: Any, takes_scalar: bool) -> Operand:
    x = to_operand(name, given)
    if x.ndim > 1 or not (x.ndim or takes_scalar):
        raise bad_value(f"{name}: {parameter} must have one axis, but has shape {x.shape}")
    if 0 in x.shape:
        raise bad_value(f"{name}: {parameter} cannot be empty")
    return _flattened(x)


def run_correlation(
    name: str, a: Any, v: Any, mode: Any, out: Any, backend: str | Backend | None, *, reverses: bool
) -> Operand:
    """A convolution `reverses` the shorter vector, and a correlation conjugates the second."""
    a, v = _vector(name, "a", a, reverses), _vector(name, "v", v, reverses)
    if reverses and v.shape > a.shape:
        a, v = v, a
    if not isinstance(mode, str | int | np.integer):
        raise bad_type(f"{name}: mode must be a string, not {type(mode).__name__}")
    if mode not in (*_MODES, *range(len(_MODES))):
        raise bad_value(f"{name}: mode must be one of 'valid', 'same' or 'full', not {mode!r}")
    first, count = _kernels.correlation_lags(
        a.shape[0], v.shape[0], str(mode) if isinstance(mode, str) else _MODES[mode]
    )
    dtype = plan_correlation(name, a, v)
    target = checked_target(name, out, dtype, (count,))
    chosen = backend_for(name, backend, a, v, target)
    result = chosen._correlate(Correlation(a, v, reverses, range(first, first + count), dtype))
    return result if target is None else chosen._store(name, result, target)
