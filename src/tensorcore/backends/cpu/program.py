"""Gets the code for a graph's stages, and lays them out for the binding, which runs them without Python."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from tensorcore import _forks, _kernels
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.backends.cpu.reducers import plain_reducer
from tensorcore.formula.graph import ONE, Extent, function_of
from tensorcore.formula.routines import share_routines
from tensorcore.formula.stages import Placement, Schedule, Stage
from tensorcore.formula.terms import Formula
from tensorcore.spec.reductions import OPPOSITES


def _compiler() -> ModuleType:
    """It loads the IR, which most programs never need."""
    return _forks.load("tensorcore.backends.cpu.compiled")


def _to_compile(formulas: Iterable[Formula]) -> tuple[Formula, ...]:
    """Without repeats. The native reducer reads a stored value for itself."""
    wanted = tuple(dict.fromkeys(formula for formula in formulas if formula.worth_compiling and not formula.is_copy))
    return wanted if wanted and importlib.util.find_spec("llvmlite") else ()


def codes_of(formulas: list[Formula], instruction_set: str) -> list[_kernels.Code]:
    wanted = _to_compile(formulas)
    compiled = _compiler().compile_formulas(wanted, instruction_set) if wanted else {}
    return [compiled.get(formula) or chain_of(formula) for formula in formulas]


def _formulas_of(schedule: Schedule) -> list[Formula]:
    stages = share_routines(schedule.stages)
    return [x.formula if x.reduction is None else x.formula.for_reduction(x.reduction.compute) for x in stages]


def _own_axes(placement: Placement, ndim: int) -> list[int]:
    return [placement.index(axis) if axis in placement else -1 for axis in range(ndim)]


class _Numbering:
    """Gives the slots that are in use, and the extents, consecutive numbers."""

    def __init__(self, staged: Schedule) -> None:
        graph = staged.graph
        numbers = [position for position, node in enumerate(graph.nodes) if node.is_number or node.op == "number"]
        writes = [slot for stage in staged.stages for slot in stage.writes]
        self.slots = {slot: i for i, slot in enumerate(dict.fromkeys([*range(graph.arity), *numbers, *writes]))}
        self.extents: dict[Extent, int] = {extent: i for i, extent in enumerate({ONE: None} | graph.extents())}
        self.last_reads = staged.last_reads
        self.temporaries = set(writes) - set(staged.results)

    def shape(self, extents: tuple[Extent, ...]) -> list[int]:
        return [self.extents[extent] for extent in extents]

    def make_pass(self, number: int, stage: Stage, code: _kernels.Code) -> _kernels.Pass:
        ndim, reduction = len(stage.domain), stage.reduction
        placements = [read.placement for read in stage.reads]
        if reduction is None:
            placements += [tuple(range(ndim))] * len(stage.writes)
        else:
            kept = tuple(axis for axis in range(ndim) if reduction.keepdims or axis not in reduction.axes)
            placements += [kept] * len(stage.writes)
        slots = [*(read.slot for read in stage.reads), *stage.writes]
        operands = zip(slots, placements, strict=True)
        return _kernels.Pass(
            code,
            self.shape(stage.domain),
            self.shape(stage.shape),
            [(self.slots[slot], _own_axes(placement, ndim)) for slot, placement in operands],
            reduction and plain_reducer(reduction.row, reduction.compute, reduction.axes, stage.dtypes[0]),
            [self.slots[slot] for slot in self.temporaries.intersection(slots) if self.last_reads[slot] == number],
        )


def program_of(staged: Schedule, instruction_set: str) -> _kernels.Program:
    graph, numbering, codes = staged.graph, _Numbering(staged), codes_of(_formulas_of(staged), instruction_set)
    initial: list[Any] = [None] * len(numbering.slots)
    arithmetic: list[tuple[int, Callable[..., Any] | None, Any]] = []
    for position, node in enumerate(graph.nodes):
        if node.op == "literal":
            initial[numbering.slots[position]] = node.arg.value
        elif node.op == "extent":
            arithmetic.append((numbering.slots[position], None, numbering.extents[node.arg]))
        elif node.op in ("python", "number"):
            sources = tuple(numbering.slots[source] for source in node.sources)
            arithmetic.append((numbering.slots[position], function_of(node), sources))
    refusing_zero = graph.extents()
    results = [(slot, graph.nodes[result]) for slot, result in zip(staged.results, graph.results, strict=True)]
    return _kernels.Program(
        graph,
        initial[graph.arity :],
        [(extent, refusing_zero.get(extent) is None) for extent in numbering.extents],
        arithmetic,
        [numbering.make_pass(number, stage, codes[number]) for number, stage in enumerate(staged.stages)],
        [(numbering.slots[slot], node.dtype, numbering.shape(node.shape)) for slot, node in results],
        [numbering.last_reads.get(slot, -1) for slot in numbering.slots],
        graph.returns_tuple,
    )


def describe(schedule: Schedule, instruction_set: str) -> str:
    """Each stage's IR, and the code generated for them all; or the built kernels that stand in for that."""
    formulas = _formulas_of(schedule)
    wanted = _to_compile(formulas)
    graphs, source = _compiler().describe(wanted, instruction_set) if wanted else ([], "")
    parts = []
    for number, (stage, formula) in enumerate(zip(schedule.stages, formulas, strict=True), 1):
        reduction = stage.reduction
        what = "elementwise" if reduction is None else f"{reduction.row.name} over axes {reduction.axes}"
        if reduction is not None and stage.writes[1:]:
            what = f"{OPPOSITES[reduction.row].name} and {what}"
        parts.append(f"== pass {number} of {len(formulas)}: {what}")
        if formula in wanted:
            parts.append(graphs[wanted.index(formula)])
        elif formula.is_copy:
            parts.append(
                f"The native {'converter' if reduction is None else 'reducer'} reads the values where they lie."
            )
        else:
            parts.append(f"Built kernels: {', '.join(term.op for term in formula.terms if term.sources)}")
    return "\n".join([*parts, f"== LLVM, for {instruction_set}", source] if wanted else parts)
