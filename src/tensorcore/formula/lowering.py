"""Spells a formula in the IR's arithmetic, at any vector width. Loads, stores and loops are the caller's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorcore.ir as ir
from tensorcore.formula.terms import Formula, Term
from tensorcore.ir import operations
from tensorcore.ir.functions.complex_numbers import Complex
from tensorcore.ir.node import UOp
from tensorcore.ir.operations import Value
from tensorcore.ir.ops import Op, Routine
from tensorcore.spec.dtypes import row_of
from tensorcore.spec.operations import OPERATIONS


def _lower(term: Term, operands: list[Any]) -> Value:
    element = row_of(term.dtype)
    if term.op == "cast":
        return operations.cast(operands[0], element)
    if term.op != "constant":
        result: Value = operations.apply(OPERATIONS[term.op], operands)
        return result
    number, part = term.arg.value, operations.part_type(element)
    return (
        Complex(ir.const(number.real, part), ir.const(number.imag, part)) if element.parts else ir.const(number, part)
    )


def _call(terms: dict[int, Term], values: dict[int, Value]) -> Value:
    """The last of `terms`, as a call of a routine that computes them all from `values`."""
    parameters: dict[UOp, UOp] = {}

    def stand_in(x: UOp) -> UOp:
        # A constant exponent decides how a power is computed, so the routine must see it too.
        if x.op is Op.CONST:
            return x
        return parameters.setdefault(x, UOp(Op.SCALAR, x.dtype, (), f"p{len(parameters)}"))

    inside: dict[int, Any] = {}
    for number, term in terms.items():
        for source in term.sources:
            if source not in inside:
                x = values[source]
                inside[source] = Complex(*map(stand_in, x)) if isinstance(x, Complex) else stand_in(x)
        inside[number] = result = _lower(term, [inside[source] for source in term.sources])
    returned = ir.cat(result) if isinstance(result, Complex) else result
    call = UOp(Op.CALL, returned.dtype, tuple(parameters), Routine(tuple(parameters.values()), returned))
    if not isinstance(result, Complex):
        return call
    lanes = range(call.dtype.width)
    return Complex(call.gep(lanes[: result.re.dtype.width]), call.gep(lanes[result.re.dtype.width :]))


def lower(formula: Formula, inputs: Sequence[Value]) -> list[Value]:
    """The formula's outputs. One that depends on no vector is a scalar."""
    routines = {routine[-1]: routine for routine in formula.routines}
    hidden = {number for routine in formula.routines for number in routine[:-1]}
    values: dict[int, Value] = {}
    for number, term in enumerate(formula.terms):
        if number in routines:
            values[number] = _call({i: formula.terms[i] for i in routines[number]}, values)
        elif number not in hidden:
            values[number] = inputs[term.arg] if term.op == "input" else _lower(term, [values[i] for i in term.sources])
    return [values[output] for output in formula.outputs]
