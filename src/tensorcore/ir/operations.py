"""Applies the rows of the tables to nodes: elementwise operations and casts."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from tensorcore.ir import functions
from tensorcore.ir.dtypes import DType, float32, is_half
from tensorcore.ir.functions.complex_numbers import Complex
from tensorcore.ir.node import UOp, constant, function
from tensorcore.spec.dtypes import ElementType
from tensorcore.spec.elementwise import BY_PARTS, Elementwise
from tensorcore.spec.operations import OPERATIONS

Value: TypeAlias = UOp | Complex


# All are imported now: a process that forked during a later import would leave its child waiting for that.
_MODULES = {
    module.name: importlib.import_module(f"{functions.__name__}.{module.name}")
    for module in pkgutil.iter_modules(functions.__path__)
}


def _body(reference: str) -> Callable[..., Any]:
    module, name = reference.split(".")
    body: Callable[..., Any] = getattr(_MODULES[module], name)
    return body


def part_type(element: ElementType) -> DType:
    """The IR's type for an element, or for each part of one that is a pair."""
    return DType(element.parts[0] if element.parts else element.name)


def parts_of(x: Value) -> tuple[UOp, ...]:
    return x if isinstance(x, Complex) else (x,)


def apply(row: Elementwise, operands: Sequence[Any]) -> Any:
    """The operation on values of the types in one of its signatures."""
    if isinstance(operands[-1], Complex):
        if row.complex_body == BY_PARTS:
            return Complex(*(apply(row, parts) for parts in zip(*operands, strict=True)))
        return _body(row.complex_body)(*operands)
    if row.error is not None and operands[0].dtype.kind == "f":
        return function(row.name, *operands)
    return _body(row.body)(*operands)


def spell_out(name: str, operands: Sequence[UOp]) -> UOp:
    """A FUNCTION, or the body of a RARE, in plain arithmetic. Half precision goes through float32 and rounds once."""
    dtype = operands[0].dtype
    body = _body(OPERATIONS[name].body if name in OPERATIONS else name)
    result: UOp = body(*(x.cast(float32) if is_half(dtype) else x for x in operands))
    return result.cast(dtype)


def cast(x: Value, target: ElementType) -> Value:
    """Any cast. A float saturates an integer type, and a complex number gives its real part."""
    part = part_type(target)
    if not isinstance(x, Complex):
        return Complex(x.cast(part), constant(0, part)) if target.kind == "c" else x.cast(part)
    if target.kind == "c":
        return Complex(x.re.cast(part), x.im.cast(part))
    return x.re.ne(0) | x.im.ne(0) if target.kind == "b" else x.re.cast(part)
