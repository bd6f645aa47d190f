"""Compiles a formula with LLVM, as src/native/map/formula.hpp expects it.

The code knows only rows of whole vectors. Ragged ends, other layouts and threads are the native driver's, so one
kernel serves them all, and has a single copy of the arithmetic to compile.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

import tensorcore.ir as ir
from tensorcore import _kernels
from tensorcore.backends.cpu.chain import lanes_of, nanoseconds_of
from tensorcore.formula.lowering import lower
from tensorcore.formula.terms import Formula
from tensorcore.ir.functions.complex_numbers import Complex
from tensorcore.ir.llvm import jit
from tensorcore.ir.llvm.renderer import entry_name
from tensorcore.ir.node import UOp
from tensorcore.ir.operations import Value, part_type
from tensorcore.ir.passes.arithmetic import inline_functions, lower_arithmetic
from tensorcore.spec.dtypes import DType, row_of

MOST_MODULES = 256
# A short formula takes two vectors at a time, to hide their latencies. A long one would only spill registers.
_MOST_UNROLLED = 96


def _width_of(formula: Formula, target: jit.InstructionSet) -> int:
    """The elements to take at a time."""
    is_short = sum(term.cost for term in formula.varying_terms()) <= _MOST_UNROLLED and not formula.routines
    return lanes_of(formula, target.vector_bytes) * (2 if is_short else 1)


def _load(pointer: UOp, dtype: DType) -> Value:
    loaded, width = pointer.load(), pointer.dtype.width
    return Complex(loaded.gep(range(0, width, 2)), loaded.gep(range(1, width, 2))) if dtype.kind == "c" else loaded


def _store(pointer: UOp, value: Value) -> UOp:
    if not isinstance(value, Complex):
        return pointer.store(value)
    lanes = pointer.dtype.width // 2
    parts = ir.cat(part if part.dtype.width == lanes else part.broadcast(lanes) for part in value)
    return pointer.store(parts.gep(lane + part * lanes for lane in range(lanes) for part in range(2)))


def kernel_graph(formula: Formula, target: jit.InstructionSet) -> UOp:
    lanes = _width_of(formula, target)
    sources = [ir.scalar("rows", ir.int64), ir.scalar("vectors", ir.int64)]
    row, vector = ir.range(sources[0], axis=0), ir.range(sources[1], axis=1)

    def operand(name: str, dtype: DType, is_uniform: bool) -> UOp:
        buffer, step = ir.buffer(name, part_type(row_of(dtype)), rank=2), ir.scalar(f"{name}_step", ir.int64)
        sources.extend((buffer, step))
        parts = 2 if dtype.kind == "c" else 1
        return buffer.index(0, 0, width=parts) if is_uniform else buffer.index(row, vector * step, width=lanes * parts)

    inputs = [_load(operand(f"in{i}", dtype, i < formula.uniforms), dtype) for i, dtype in enumerate(formula.inputs)]
    pointers = [operand(f"out{i}", formula.terms[output].dtype, False) for i, output in enumerate(formula.outputs)]
    stores = ir.group(map(_store, pointers, lower(formula, inputs)))
    return ir.kernel(sources, stores.end(row, vector))


def source_of(kernels: Sequence[UOp], target: jit.InstructionSet) -> str:
    # The graphs are made of whole vectors on one device, so the other passes would only take time.
    return jit.source_of(kernels, target, passes=(inline_functions, lower_arithmetic))


@functools.lru_cache(maxsize=MOST_MODULES)
def compile_formulas(formulas: tuple[Formula, ...], instruction_set: str) -> dict[Formula, _kernels.Code]:
    """They make one module, so that they can share routines, and LLVM is set up only once."""
    target = jit.INSTRUCTION_SETS[instruction_set]
    module = jit.MachineCode(source_of([kernel_graph(formula, target) for formula in formulas], target), target)
    return {
        formula: _kernels.Code(
            (*formula.inputs, *formula.output_types),
            formula.uniforms,
            len(formula.outputs),
            nanoseconds_of(formula, target.vector_bytes),
            entry=module.entry(position),
            lanes=_width_of(formula, target),
        )
        for position, formula in enumerate(formulas)
    }


def describe(formulas: Sequence[Formula], instruction_set: str) -> tuple[list[str], str]:
    """Each formula's IR, and the code generated for them all."""
    target = jit.INSTRUCTION_SETS[instruction_set]
    graphs = [kernel_graph(formula, target) for formula in formulas]
    return [f"-- IR of {entry_name(i)}\n{graph}" for i, graph in enumerate(graphs)], source_of(graphs, target)
