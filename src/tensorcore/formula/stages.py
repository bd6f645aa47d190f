"""Cuts a graph into stages, each of which is one pass over memory.

A reduction ends a stage, and its result is stored. Elementwise values are not stored: each stage that needs one
computes it again from the arguments, which costs less than a trip to memory. Stored values have slots: a node's is its
position, and those of the results follow the nodes'.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

from tensorcore.formula.graph import Extents, Graph, Node, Reducing, live_graph
from tensorcore.formula.terms import Formula, Term
from tensorcore.spec.dtypes import DType
from tensorcore.spec.elementwise import COSTLY
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import OPPOSITES

# A long chain of reductions would make the work grow as the square of its length. Once this many terms have been
# computed again, a reduction stores its operand if that took more than a few.
_MOST_REPEATED, _FEW_REPEATED = 2000, 16

# For each axis of a value, the axis of the stage's domain that it runs along, or -1 if its length is always one.
Placement: TypeAlias = tuple[int, ...]


class Read(NamedTuple):
    slot: int
    placement: Placement


class Stage(NamedTuple):
    """`formula` at each element of `domain`. Its outputs, or the reduction of its one output, go to `writes`.

    A maximum or a minimum may have a second write, which takes the other extreme.
    """

    domain: Extents
    reads: tuple[Read, ...]
    formula: Formula
    reduction: Reducing | None
    writes: tuple[int, ...]
    shape: Extents
    dtypes: tuple[DType, ...]


def _rank(node: Node) -> int:
    return sum(map(bool, node.shape))


def _worth_storing(graph: Graph) -> set[int]:
    """The costly values that are broadcast, and so would be computed many times over, as a norm's square root would."""
    stored: set[int] = set()
    costly: set[int] = set()
    for position, node in enumerate(graph.nodes):
        for source in node.sources:
            if source in costly and node.op != "reduce" and 0 < _rank(graph.nodes[source]) < _rank(node):
                stored.add(source)
                costly.remove(source)
        is_costly = node.op in OPERATIONS and OPERATIONS[node.op].cost >= COSTLY
        if is_costly or (node.op != "reduce" and not costly.isdisjoint(node.sources)):
            costly.add(position)
    return stored


class _Planner:
    def __init__(self, graph: Graph, worth_compiling: bool) -> None:
        self.nodes, self.worth_compiling = graph.nodes, worth_compiling
        self.stored = {position for position, node in enumerate(graph.nodes) if node.op in ("argument", "number")}
        self.stages: list[Stage] = []
        self.computed: set[int] = set()
        self.repeated = 0
        self.reduced: dict[Node, int] = {}  # The number of each reduction's stage.

    def read_of(self, position: int, axes: Placement) -> Read:
        shape = self.nodes[position].shape
        axes = axes[len(axes) - len(shape) :]
        return Read(position, tuple([axis if extent else -1 for axis, extent in zip(axes, shape, strict=True)]))

    def sources_of(self, read: Read) -> list[Read]:
        node = self.nodes[read.slot]
        if read.slot in self.stored:
            return []
        axes = tuple(read.placement[place] for place in node.arg) if node.op == "expand" else read.placement
        return [self.read_of(source, axes) for source in node.sources]

    def cone(self, roots: list[int]) -> tuple[list[Read], dict[Read, list[Read]]]:
        """The roots, placed; and all that they are computed from, sources first, each with its sources."""
        placed = [self.read_of(root, tuple(range(len(self.nodes[root].shape)))) for root in roots]
        found: dict[Read, list[Read]] = {}
        waiting = list(placed)
        while waiting:
            if (read := waiting.pop()) not in found:
                found[read] = self.sources_of(read)
                waiting += found[read]
        return placed, dict(sorted(found.items()))

    def formula(self, roots: list[int]) -> tuple[tuple[Read, ...], Formula]:
        placed, cone = self.cone(roots)
        varies = {read: max(read.placement, default=-1) >= 0 for read in cone if read.slot in self.stored}
        reads = {read: number for number, read in enumerate(sorted(varies, key=varies.__getitem__))}
        terms: list[Term] = []
        numbers: dict[Read, int] = {}
        for read, sources in cone.items():
            node, operands = self.nodes[read.slot], tuple([numbers[source] for source in sources])
            if read not in reads and node.op == "expand":
                numbers[read] = operands[0]
                continue
            numbers[read] = len(terms)
            op, arg = ("input", reads[read]) if read in reads else (node.op, node.arg)
            terms.append(Term(op, node.dtype, operands, arg))
        inputs = tuple(self.nodes[read.slot].dtype for read in reads)
        uniforms = len(varies) - sum(varies.values())
        outputs = tuple(numbers[root] for root in placed)
        return tuple(reads), Formula(inputs, uniforms, tuple(terms), outputs, self.worth_compiling)

    def map(self, roots: list[int], slots: list[int]) -> None:
        shape, dtypes = self.nodes[roots[0]].shape, tuple(self.nodes[root].dtype for root in roots)
        self.stages.append(Stage(shape, *self.formula(roots), None, tuple(slots), shape, dtypes))

    def store(self, position: int) -> None:
        if position not in self.stored:
            self.map([position], [position])
            self.stored.add(position)

    def joins_opposite(self, position: int) -> bool:
        """Whether this is an extreme that the stage of the other one now gives too."""
        node = self.nodes[position]
        number = self.reduced.get(node._replace(arg=node.arg._replace(row=OPPOSITES.get(node.arg.row))))
        if number is None:
            return False
        stage = self.stages[number]
        self.stages[number] = stage._replace(writes=(*stage.writes, position), dtypes=stage.dtypes * 2)
        self.stored.add(position)
        return True

    def reduce(self, position: int) -> None:
        node = self.nodes[position]
        (operand,) = node.sources
        if self.joins_opposite(position):
            return
        needed = {read.slot for read in self.cone([operand])[1]} - self.stored
        again = len(needed & self.computed)
        self.computed |= needed
        self.repeated += again
        if self.repeated > _MOST_REPEATED and again > _FEW_REPEATED:
            self.store(operand)
        domain = self.nodes[operand].shape
        self.reduced[node] = len(self.stages)
        self.stages.append(Stage(domain, *self.formula([operand]), node.arg, (position,), node.shape, (node.dtype,)))
        self.stored.add(position)


def _plan(graph: Graph, worth_compiling: bool) -> tuple[tuple[Stage, ...], tuple[int, ...]]:
    planner, worth_storing = _Planner(graph, worth_compiling), _worth_storing(graph)
    for position, node in enumerate(graph.nodes):
        if node.op == "reduce":
            planner.reduce(position)
        elif position in worth_storing:
            planner.store(position)

    written = {slot for stage in planner.stages for slot in stage.writes}
    slots: list[int] = []
    alike: dict[Extents, dict[int, int]] = {}
    for number, result in enumerate(graph.results):
        if result in written and result not in slots:
            slots.append(result)
        else:
            slots.append(len(graph.nodes) + number)
            alike.setdefault(graph.nodes[result].shape, {})[slots[-1]] = result
    for group in alike.values():
        planner.map(list(group.values()), list(group))
    return tuple(planner.stages), tuple(slots)


class Schedule:
    """A graph's stages in order. Those that compute elementwise results come last, so that they can write in place."""

    def __init__(self, graph: Graph, *, worth_compiling: bool = False) -> None:
        self.graph = graph
        self.stages, self.results = _plan(graph, worth_compiling)  # A result is a slot.
        # For each slot that is read, the number of the last stage that reads it.
        self.last_reads = {read.slot: number for number, stage in enumerate(self.stages) for read in stage.reads}
        self.prepared: dict[Hashable, Any] = {}  # Whatever backends have made of it.

    @functools.cached_property
    def number_slots(self) -> list[int]:
        """Those of the scalars that are computed on the host, from Python numbers."""
        return [slot for slot, node in enumerate(self.graph.nodes) if node.op == "number"]

    @functools.cached_property
    def _numbers_graph(self) -> Graph:
        return live_graph(self.graph.nodes, self.graph.arity, self.number_slots, returns_tuple=True)

    def numbers(self, arguments: Sequence[Any]) -> list[Any]:
        """The 0-d array for each of `number_slots` in a call."""
        graph = self._numbers_graph
        if len(graph.nodes) == graph.arity:
            return []
        values = graph.numbers(arguments)
        return [values[result] for result in graph.results]
