"""Writes the rounded functions' bodies as C++ for one value, over the steps of src/native/abi/steps.hpp."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tensorcore.ir import operations
from tensorcore.ir.dtypes import DType, float32, float64
from tensorcore.ir.functions import powers, special, trigonometric
from tensorcore.ir.graph import walk
from tensorcore.ir.node import UOp, number_in
from tensorcore.ir.ops import Op
from tensorcore.ir.passes.arithmetic import body_of, inline_functions, lower_arithmetic, subroutine
from tensorcore.spec.elementwise import MOST_WHOLE_EXPONENT
from tensorcore.spec.operations import OPERATIONS
from tools.generate.cpp import OPERATORS
from tools.generate.tables import enumerator

_FUNCTIONS = {
    Op.ABS: "absolute", Op.SQRT: "root", Op.FLOOR: "rounded_down", Op.FMA: "fused", Op.SHL: "shifted_left",
    Op.SHR: "shifted_right", Op.WHERE: "choose",
}  # fmt: skip
_ONLY_IN_C = ("erfc", "lgamma", "tgamma")


def _type(dtype: DType) -> str:
    names = {"bool": "bool", "float32": "float", "float64": "double"}
    return names.get(dtype.name, f"std::{dtype.name}_t")


def _constant(node: UOp) -> str:
    number = number_in(node)
    if node.dtype.kind == "f" and not math.isfinite(number):
        return f"bit_cast<{_type(node.dtype)}>(std::uint{node.dtype.bits}_t{{{node.arg:#x}}})"
    return f"static_cast<{_type(node.dtype)}>({f'{node.arg:#x}' if node.dtype.kind in 'ub' else repr(number)})"


def _in_lane(node: UOp, names: dict[UOp, str]) -> str | None:
    """An unsigned integer as an expression in vectors, if only simple steps lead to it from floats and constants."""
    if node.dtype.kind != "u":
        return None
    if node.op is Op.CONST:
        return names[node]
    if node.op is Op.BITCAST and node.src[0].dtype.kind == "f":
        return f"in_lane({names[node.src[0]]})"
    is_shift = node.op in (Op.SHL, Op.SHR) and number_in(node.src[1]) in range(node.dtype.bits)
    if not is_shift and node.op not in (Op.ADD, Op.SUB, Op.AND, Op.OR, Op.XOR):
        return None
    left, right = (_in_lane(x, names) for x in node.src)
    return left and right and f"({left} {OPERATORS[node.op]} {right})"


def _step(node: UOp, names: dict[UOp, str], functions: dict[str, str]) -> str:
    operands = [names[x] for x in node.src]
    if node.op is Op.BITCAST and node.dtype.kind == "f" and (bits := _in_lane(node.src[0], names)):
        return f"from_lane({bits})"
    if node.op is Op.RARE:
        name, call = subroutine(node, node.dtype)
        if name not in functions:
            functions[name] = _function(
                f"[[gnu::noinline]] {_type(node.dtype)} {name}", call.src, body_of(call), functions
            )
        return f"__builtin_expect({operands[0]}, 0) ? {name}({', '.join(operands[2:])}) : {operands[1]}"
    if node.op in (Op.CAST, Op.BITCAST):
        return f"{'static' if node.op is Op.CAST else 'bit'}_cast<{_type(node.dtype)}>({operands[0]})"
    if node.op in _FUNCTIONS:
        return f"{_FUNCTIONS[node.op]}({', '.join(operands)})"
    symbol = "*" if node.op is Op.MUL else "!" if node.op is Op.NOT and node.dtype.kind == "b" else OPERATORS[node.op]
    return f" {symbol} ".join(operands) if operands[1:] else symbol + operands[0]


def _function(opening: str, parameters: Sequence[UOp], result: UOp, functions: dict[str, str], start: str = "") -> str:
    """The functions that it calls are added to `functions` by name, each after those that it calls itself."""
    root = lower_arithmetic(inline_functions(result, math.inf))
    names = {x: f"x{number}" for number, x in enumerate(parameters)}
    lines = [start] if start else []
    for node in walk([root]):
        if node.op is Op.CONST:
            names[node] = _constant(node)
        elif node not in names:
            step = _step(node, names, functions)
            names[node] = f"v{len(lines)}"
            lines.append(f"  const {_type(node.dtype)} {names[node]} = {step};\n")
    declared = ", ".join(f"[[maybe_unused]] {_type(x.dtype)} {names[x]}" for x in parameters)
    return f"{opening}({declared}) {{\n{''.join(lines)}  return {names[root]};\n}}\n\n"


def short_cuts_header() -> str:
    return f"""\
#pragma once

namespace tc {{

// The body of `power` takes a short cut for a half, whole exponents up to this size, and any whole power of this base.
constexpr double kMostWholeExponent = {MOST_WHOLE_EXPONENT};
constexpr double kLiteralBase = {powers.LITERAL_BASE};

}}  // namespace tc
"""


def source() -> str:
    functions: dict[str, str] = {}
    installed = []

    def define(name: str, place: str, parameters: list[UOp], result: UOp) -> None:
        start = ""
        if name in ("sin_float64", "cos_float64"):  # One value can branch, and a small angle then waits less.
            small = trigonometric.of_small_angle(name[:3], parameters[0])
            functions[f"small_{name}"] = _function(f"double small_{name}", parameters[:1], small, functions)
            start = f"  if (absolute(x0) < {trigonometric.UNREDUCED}) return small_{name}(x0);\n"
        functions[name] = _function(f"{_type(result.dtype)} {name}", parameters, result, functions, start)
        installed.append(f"  table.{place} = {name};\n")

    for dtype in (float32, float64):
        x = [UOp(Op.SCALAR, dtype, (), f"x{number}") for number in range(2)]
        for row in OPERATIONS.values():
            if row.error is not None:
                define(
                    f"{row.name}_{dtype}", f"{dtype}[{enumerator(row.name)}]", x, operations.apply(row, x[: row.arity])
                )
    for name in _ONLY_IN_C:
        define(f"{name}_float64", name, x, getattr(special, name)(x[0]))
    return f"""\
// Compiled once per instruction set.
#include "abi/scalars.hpp"
#include "abi/steps.hpp"

namespace tc::TC_ISA {{
namespace {{

{"".join(functions.values())}}}  // namespace

void install_scalars(KernelTable& kernels) {{
  static ScalarTable table;
  kernels.scalars = &table;
{"".join(installed)}}}

}}  // namespace tc::TC_ISA
"""
