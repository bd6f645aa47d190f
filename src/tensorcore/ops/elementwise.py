"""What the binding needs to run an elementwise operation, and the two that have no public row of their own."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.backends.protocol import Backend, Map, Operand
from tensorcore.backends.routing import backend_for
from tensorcore.formula.graph import checked_exponent
from tensorcore.formula.single import formula_of
from tensorcore.formula.terms import Formula
from tensorcore.ops import coercion
from tensorcore.spec.dtypes import Shape, kind_of
from tensorcore.spec.elementwise import Elementwise
from tensorcore.spec.operations import OPERATIONS, short_cut_of
from tensorcore.spec.promotion import OperandType, resolve

Function = TypeVar("Function", bound=Callable[..., Any])


def _check_exponents(name: str, operands: Sequence[Operand]) -> None:
    """Those on a device are not looked at, since that would wait for them."""
    exponents = operands[1]
    if isinstance(exponents, np.ndarray) and exponents.size:
        checked_exponent(int(exponents.min()))


def _plan(
    row: Elementwise, name: str, types: list[OperandType], dtype: DTypeLike | None, exponent: float | None
) -> tuple[Formula, _kernels.Code, Callable[..., None] | None]:
    signature = resolve(name, row, types, dtype)
    kind = kind_of(signature.result)
    has_short_cut = short_cut_of(row, exponent, kind) is not None
    literals = [exponent] if exponent is not None and (has_short_cut or kind == "c") else []
    formula = formula_of(name, row, signature, literals)
    return formula, chain_of(formula), _check_exponents if row.exponents and kind == "i" and not literals else None


def _elsewhere(
    name: str,
    formula: Formula,
    operands: tuple[Operand, ...],
    shape: Shape,
    out: Operand | None,
    named: str | Backend | None,
) -> Operand:
    return backend_for(name, named, *operands, out)._map(Map(name, formula, operands, shape), [out])[0]


def running(name: str, function: Function, *, scalar: bool = False) -> Function:
    """The operation of that name in the table, with the signature and the docstring of `function`."""
    row = OPERATIONS[name]
    operation = _kernels.ElementwiseOperation(
        function, coercion, row, functools.partial(_plan, row), _elsewhere, scalar
    )
    return cast(Function, functools.update_wrapper(operation, function))


def elementwise(function: Function) -> Function:
    return running(function.__name__, function)


@elementwise
def positive(x: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None) -> Any:
    """``+x``."""


@functools.partial(running, "multiply", scalar=True)
def scale(
    x: Any, alpha: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """``x * alpha``, for a scalar `alpha`. The other parameters are those of `multiply`.

    Examples
    --------
    >>> tc.scale(np.float32([1, 2]), 2.5)
    array([2.5, 5. ], dtype=float32)
    """
