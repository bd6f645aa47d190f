"""The built kernels of the elementwise operations: which there are, and their C++."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from tensorcore.ir import operations
from tensorcore.ir.functions.complex_numbers import Complex
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op
from tensorcore.spec.dtypes import ELEMENT_TYPES, DType, ElementType, accumulator_of, dtype_named, name_of, row_of
from tensorcore.spec.elementwise import BY_PARTS, Build, Elementwise
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.promotion import Signature, signatures_of
from tools.generate import cpp
from tools.generate.tables import enumerator, listed


def _signatures(row: Elementwise) -> list[Signature]:
    def is_built(kind: ElementType) -> bool:
        if kind.accumulator:
            return row.build is Build.TUNED
        return not kind.storage_only and (kind.kind != "c" or bool(row.complex_body))

    return signatures_of(row, [dtype_named(kind.name) for kind in ELEMENT_TYPES.values() if is_built(kind)])


def _kernels() -> Iterator[tuple[Elementwise, Signature]]:
    return ((row, signature) for row in OPERATIONS.values() for signature in _signatures(row))


def header() -> str:
    signatures = []
    for row, (inputs, result) in _kernels():
        types = ", ".join(enumerator(name_of(dtype)) for dtype in inputs)
        signatures.append(f"{{{enumerator(row.name)}, {row.arity}, {{{types}}}, {enumerator(name_of(result))}}}")
    firsts = itertools.accumulate((len(_signatures(row)) for row in OPERATIONS.values()), initial=0)
    return f"""\
#pragma once

#include "kernel_table.hpp"

namespace tc {{

enum MapOp : int {listed([*map(enumerator, OPERATIONS), "kMapOpCount"])};

static constexpr const char* kOperationNames[] = {listed([f'"{name}"' for name in OPERATIONS])};

struct Signature {{
  MapOp op;
  int arity;
  DType inputs[kMostMapInputs];
  DType result;
}};

constexpr int kSignatureCount = {len(signatures)};

static constexpr Signature kSignatures[] = {listed(signatures)};

// Where each operation's signatures begin.
static constexpr int kFirstSignatures[] = {listed(list(map(str, firsts)))};

}}  // namespace tc
"""


def _parameter(name: str, dtype: DType, by_parts: bool) -> operations.Value:
    part = operations.part_type(row_of(accumulator_of(dtype)))
    if dtype.kind != "c" or by_parts:
        return UOp(Op.SCALAR, part, (), name)
    return Complex(UOp(Op.SCALAR, part, (), f"{name}.re"), UOp(Op.SCALAR, part, (), f"{name}.im"))


def _stored_as(dtype: DType, by_parts: bool) -> str:
    """The type that says how src/native/map/kernel.hpp loads and stores it."""
    element = row_of(dtype)
    if element.accumulator:
        return enumerator(element.name).removeprefix("k")
    lane = cpp.lane_type(operations.part_type(element))
    return f"{'ByParts' if by_parts else 'Complex'}<{lane}>" if element.kind == "c" else lane


def _once(row: Elementwise, signature: Signature, subroutines: dict[str, str]) -> tuple[str, list[str]]:
    """The body, and how its result and its operands are stored."""
    by_parts = row.complex_body == BY_PARTS
    parameters = [_parameter(f"x{number}", dtype, by_parts) for number, dtype in enumerate(signature.inputs)]
    types = [_stored_as(dtype, by_parts) for dtype in (signature.result, *signature.inputs)]
    return cpp.render(parameters, operations.apply(row, parameters), subroutines), types


def _in_ways(row: Elementwise, signature: Signature, subroutines: dict[str, str]) -> tuple[str, list[str]]:
    """As `_once`, for several vectors at a time. A rounded function is one long chain, in which the CPU would wait."""
    part = operations.part_type(row_of(signature.result))
    parameters = [UOp(Op.SCALAR, part, (), f"x{number}") for number in range(row.arity)]
    text = cpp.render_in_ways(parameters, operations.apply(row, parameters), subroutines)
    return text, [f"InWays<{cpp.lane_type(part)}>"] * (row.arity + 1)


def _source(opening: str, *, rounded: bool) -> str:
    """The kernels of the rounded functions, or those of the rest. They are two files so as to compile side by side."""
    bodies: dict[str, str] = {}
    subroutines: dict[str, str] = {}
    installed = []
    for position, (row, signature) in enumerate(_kernels()):
        inputs, result = signature
        if rounded != (row.error is not None and result.kind in "fc"):
            continue
        text, types = (_in_ways if rounded and result.kind == "f" else _once)(row, signature, subroutines)
        label = "".join(enumerator(name_of(dtype))[1:] for dtype in dict.fromkeys(inputs))
        body = bodies.setdefault(text, enumerator(row.name)[1:] + label)
        installed.append(f"  kernels[{position}] = Kernel<{body}, {', '.join(types)}>::{row.build.name.lower()};\n")
    named = [*subroutines.items(), *((name, text) for text, name in bodies.items())]
    structs = "".join(f"struct {name} {text}\n\n" for name, text in named)
    return f"""\
// Compiled once per instruction set.
#include "generated/operations.hpp"
#include "map/kernel.hpp"

namespace tc::TC_ISA {{
namespace {{

{structs}}}  // namespace

{opening}{"".join(installed)}}}

}}  // namespace tc::TC_ISA
"""


def source() -> str:
    opening = """\
void install_functions(MapFn* kernels);

void install_map(KernelTable& table) {
  static MapFn kernels[kSignatureCount];
  table.map = kernels;
  install_functions(kernels);
"""
    return _source(opening, rounded=False)


def functions_source() -> str:
    return _source("void install_functions(MapFn* kernels) {\n", rounded=True)
