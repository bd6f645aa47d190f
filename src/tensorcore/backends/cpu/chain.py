"""Spells a formula as a chain of the kernels that were built ahead of time, for src/native/map/chain.cpp to run."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

from tensorcore import _kernels
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import DType, accumulator_of, name_of, real_part_of

_MOST_CHAINS = 1024
_KERNELS = _kernels.built_kernels()
# Guesses from a Zen 3, which decide only how many threads are worth waking.
_NANOSECONDS_PER_INSTRUCTION, _BYTES_PER_NANOSECOND = 0.15, 60
_VECTOR_BYTES = 32


def lanes_of(formula: Formula, vector_bytes: int) -> int:
    """How many of its widest numbers fill a vector."""
    types = {*formula.output_types, *(term.dtype for term in formula.varying_terms())}
    return vector_bytes // max(real_part_of(accumulator_of(dtype)).itemsize for dtype in types)


def nanoseconds_of(formula: Formula, vector_bytes: int) -> float:
    """A guess of its time for each element."""
    work = sum(term.cost for term in formula.varying_terms())
    traffic = sum(dtype.itemsize for dtype in (*formula.inputs[formula.uniforms :], *formula.output_types))
    return traffic / _BYTES_PER_NANOSECOND + work * _NANOSECONDS_PER_INSTRUCTION / lanes_of(formula, vector_bytes)


class _Value(NamedTuple):
    number: int  # The inputs come first, then the outputs and the constants, which keep these for their registers.
    dtype: DType


class _Step(NamedTuple):
    kernel: int | tuple[DType, DType]
    sources: list[int]
    target: int


class _Writer:
    """Writes steps that each make a new value."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.steps: list[_Step] = []

    def add(self, kernel: int | tuple[DType, DType], sources: Sequence[_Value], dtype: DType) -> _Value:
        self.steps.append(_Step(kernel, [source.number for source in sources], self.first + len(self.steps)))
        return _Value(self.steps[-1].target, dtype)

    def copy(self, x: _Value, dtype: DType) -> _Value:
        return self.add((x.dtype, dtype), [x], dtype)

    def cast(self, x: _Value, dtype: DType) -> _Value:
        return x if x.dtype == dtype else self.copy(x, dtype)

    def apply(self, op: str, sources: Sequence[_Value], dtype: DType) -> _Value:
        if (kernel := _KERNELS.get((op, tuple(name_of(x.dtype) for x in sources)))) is not None:
            return self.add(kernel, sources, dtype)
        # Half precision is defined as float32, rounded once.
        wide = [self.cast(x, accumulator_of(x.dtype)) for x in sources]
        kernel = _KERNELS[op, tuple(name_of(x.dtype) for x in wide)]
        return self.cast(self.add(kernel, wide, accumulator_of(dtype)), dtype)


def _share_registers(steps: list[_Step], first: int) -> tuple[list[_Step], int]:
    """The steps with each temporary in a register that is free, and how many those are. No step works in place."""
    last_reads = {source: number for number, step in enumerate(steps) for source in step.sources}
    registers: dict[int, int] = {}
    free: list[int] = []
    count, shared = 0, []
    for number, (kernel, sources, target) in enumerate(steps):
        if target >= first:
            registers[target] = free.pop() if free else first + count
            count = max(count, registers[target] - first + 1)
        shared.append(
            _Step(kernel, [registers.get(source, source) for source in sources], registers.get(target, target))
        )
        free += [registers[source] for source in set(sources) if source >= first and last_reads[source] == number]
    return shared, count


@functools.lru_cache(maxsize=_MOST_CHAINS)
def chain_of(formula: Formula) -> _kernels.Code:
    types, outputs = (*formula.inputs, *formula.output_types), len(formula.outputs)
    nanoseconds = nanoseconds_of(formula, _VECTOR_BYTES)
    if formula.is_copy:
        return _kernels.Code(types, 0, 1, nanoseconds)
    constants = {
        term: _kernels.from_number(term.dtype, term.arg.value) for term in formula.terms if term.op == "constant"
    }
    numbers = {term: number for number, term in enumerate(constants, len(types))}
    writer = _Writer(len(types) + len(constants))
    values: list[_Value] = []
    for term in formula.terms:
        sources = [values[source] for source in term.sources]
        if not sources:
            values.append(_Value(numbers.get(term, term.arg), term.dtype))
        else:
            values.append(
                writer.cast(sources[0], term.dtype) if term.op == "cast" else writer.apply(term.op, sources, term.dtype)
            )
    results = [values[output] for output in formula.outputs]
    if outputs == 1 and writer.steps and writer.steps[-1].target == results[0].number:
        writer.steps[-1] = writer.steps[-1]._replace(target=len(formula.inputs))
    else:
        # An output may be the very same elements as an input, so none is written until all have been computed.
        results = [writer.copy(x, x.dtype) if x.number < len(types) else x for x in results]
        writer.steps += [_Step((x.dtype, x.dtype), [x.number], k) for k, x in enumerate(results, len(formula.inputs))]
    steps, temporaries = _share_registers(writer.steps, writer.first)
    return _kernels.Code(
        types,
        formula.uniforms,
        outputs,
        nanoseconds,
        steps=steps,
        constants=[*constants.values()],
        temporaries=temporaries,
    )
