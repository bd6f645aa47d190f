"""Checks a call of an elementwise operation, and has the two that have no public row of their own."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.backends.protocol import Backend, Map
from tensorcore.backends.routing import backend_for
from tensorcore.formula.graph import checked_exponent
from tensorcore.formula.single import formula_of
from tensorcore.formula.terms import Formula
from tensorcore.ops.coercion import settled, to_value, type_of
from tensorcore.ops.operation import Function, operation, target_for
from tensorcore.spec.dtypes import DType, is_inexact, kind_of
from tensorcore.spec.elementwise import Compute, Elementwise
from tensorcore.spec.operations import OPERATIONS, short_cut_of
from tensorcore.spec.promotion import INT64, OperandType, resolve
from tensorcore.spec.refusals import bad_value
from tensorcore.spec.targets import broadcasts_to, check_out, common_shape

_MOST_FORMULAS = 4096


@functools.lru_cache(maxsize=_MOST_FORMULAS, typed=True)
def _formula(name: str, row: Elementwise, dtype: DType | None, exponent: float | None, *types: OperandType) -> Formula:
    signature = resolve(name, row, types, dtype)
    kind = kind_of(signature.result)
    has_short_cut = short_cut_of(row, exponent, kind) is not None
    literals = [exponent] if exponent is not None and (has_short_cut or kind == "c") else []
    return formula_of(name, row, signature, literals)


def _formula_for(name: str, row: Elementwise, dtype: DTypeLike | None, values: Sequence[Any], last: Any) -> Formula:
    """`last` is the last operand as it was given."""
    exponent = _kernels.literal_exponent(last) if row.exponents else None
    return _formula(name, row, None if dtype is None else np.dtype(dtype), exponent, *map(type_of, values))


def _has_signed_exponents(row: Elementwise, formula: Formula) -> bool:
    return bool(row.exponents) and len(formula.inputs) == 2 and kind_of(formula.inputs[1]) == "i"


def _plan(name: str, row: Elementwise, dtype: DTypeLike | None, *operands: Any) -> _kernels.Code | None:
    formula = _formula_for(name, row, dtype, operands, operands[-1])
    return None if _has_signed_exponents(row, formula) else chain_of(formula)


def _comparable(x: Any, other: Any) -> Any:
    """An integer beyond the other operand's range stands to all its values as an infinity does."""
    dtype = type_of(other)
    if type(x) is not int or isinstance(dtype, type) or is_inexact(dtype):
        return x
    limits = np.iinfo(INT64 if dtype.kind == "b" else dtype)
    return x if limits.min <= x <= limits.max else np.array(math.inf if x > 0 else -math.inf)


def apply(
    name: str, row: Elementwise, given: Sequence[Any], out: Any, dtype: DTypeLike | None, backend: str | Backend | None
) -> Any:
    """Errors name the public operation `name`."""
    target, values = target_for(name, out), [to_value(name, x) for x in given]
    formula = _formula_for(name, row, dtype, values, given[-1])
    if row.compute is Compute.BY_VALUE and int in map(type, values):
        values = [_comparable(*values), _comparable(*values[::-1])]
        formula = _formula_for(name, row, dtype, values, None)
    operands = tuple(map(settled, values, formula.inputs))
    shapes = [x.shape for x in operands]
    if (shape := common_shape(*shapes)) is None:
        raise bad_value(f"{name}: shapes {' and '.join(map(str, shapes))} cannot be broadcast together")
    if target is not None:
        shape = target.shape if broadcasts_to(shape, target.shape) else shape
        check_out(name, target, formula.output_types[0], shape)
    # Exponents on a device are not looked at, since that would wait for them.
    if _has_signed_exponents(row, formula) and isinstance(operands[1], np.ndarray) and operands[1].size:
        checked_exponent(int(operands[1].min()))
    return backend_for(name, backend, *operands, target)._map(Map(name, formula, operands, shape), [target])[0]


def elementwise(row: str, name: str = "", *, scalar: bool = False) -> Callable[[Function], Function]:
    """A decorator for a function that applies that row. With `scalar`, its last operand must be one."""
    plan = functools.partial(_plan, name or row, OPERATIONS[row])
    return operation(_kernels.ElementwiseOperation, OPERATIONS[row], plan, scalar)


@elementwise("positive")
def positive(x: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None) -> Any:
    """``+x``."""
    return apply("positive", OPERATIONS["positive"], (x,), out, dtype, backend)


@elementwise("multiply", "scale", scalar=True)
def scale(
    x: Any, alpha: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """``x * alpha``, for a scalar `alpha`. The other parameters are those of `multiply`.

    Examples
    --------
    >>> tc.scale(np.float32([1, 2]), 2.5)
    array([2.5, 5. ], dtype=float32)
    """
    factor = to_value("scale", alpha)
    if shape := getattr(factor, "shape", ()):
        raise bad_value(f"scale: alpha must be a scalar, but has shape {shape}; did you mean tc.multiply?")
    return apply("scale", OPERATIONS["multiply"], (x, factor), out, dtype, backend)
