"""Finds the arithmetic that stages repeat, so that it is compiled once and called.

No elementwise value is stored between stages, so in a chain of reductions each stage repeats all the earlier ones'
arithmetic. Spelled out, the code would grow as the square of the chain's length.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from tensorcore.formula.stages import Stage
from tensorcore.formula.terms import Formula, Term
from tensorcore.spec.dtypes import accumulator_of, kind_of
from tensorcore.spec.operations import OPERATIONS

# A call costs a little at every vector, so it must save much compiling: this much in all, and this much by itself.
# Both count in float32 additions.
_LEAST_REPEATED, _LEAST_ROUTINE = 150, 4
_LONG = 16  # The length of an operation that costs at least so much, and that a module has one subroutine for.


def _length_of(term: Term) -> int:
    """Roughly how much code the term takes. Half precision must be rounded, and a complex value has parts."""
    if term.op in OPERATIONS and OPERATIONS[term.op].cost >= _LONG:
        return _LONG
    return 4 if kind_of(term.dtype) == "c" or accumulator_of(term.dtype) != term.dtype else 1


class _Union:
    """The terms of all stages, where equal ones have one name: a number, above those of their sources."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        self._known: dict[Hashable, int] = {}
        self.arithmetic: dict[int, Term] = {}  # Not that on uniform values, which is done outside the loops.
        self.names = [self._add(stage) for stage in stages]
        self.outputs = {
            names[i] for stage, names in zip(stages, self.names, strict=True) for i in stage.formula.outputs
        }

    def _add(self, stage: Stage) -> list[int]:
        names: list[int] = []
        varying: set[int] = set()
        for term in stage.formula.terms:
            sources = tuple([names[source] for source in term.sources])
            key = stage.reads[term.arg] if term.op == "input" else (term.op, term.dtype, sources, term.arg)
            names.append(name := self._known.setdefault(key, len(self._known)))
            if term.op == "input" and term.arg >= stage.formula.uniforms:
                varying.add(name)
            elif not varying.isdisjoint(sources):
                varying.add(name)
                self.arithmetic[name] = term._replace(sources=sources)
        return names

    def owners(self) -> dict[int, int]:
        """For each term, the farthest one through which all its uses pass. That may be the term itself."""
        owners: dict[int, int] = {}
        for name, term in reversed(self.arithmetic.items()):
            if name in self.outputs:
                owners[name] = name
            for source in term.sources:
                if source in self.arithmetic and owners.setdefault(source, owners[name]) != owners[name]:
                    owners[source] = source
        return owners


def _routine(formula: Formula, last: int, names: list[int], owners: dict[int, int]) -> tuple[int, ...]:
    members, waiting = set(), [last]
    while waiting:
        if (number := waiting.pop()) not in members and owners.get(names[number]) == names[last]:
            members.add(number)
            waiting += formula.terms[number].sources
    return tuple(sorted(members))


def share_routines(stages: Sequence[Stage]) -> Sequence[Stage]:
    """The stages, with `routines` in their formulas if they repeat enough."""
    if len(stages) < 2:
        return stages
    union = _Union(stages)
    owners, uses = union.owners(), Counter(name for names in union.names for name in set(names))
    lengths: Counter[int] = Counter()
    for name, owner in owners.items():
        lengths[owner] += _length_of(union.arithmetic[name])
    shared = {name for name, length in lengths.items() if uses[name] > 1 and length >= _LEAST_ROUTINE}
    if sum(lengths[name] * (uses[name] - 1) for name in shared) < _LEAST_REPEATED:
        return stages

    def with_routines(stage: Stage, names: list[int]) -> Stage:
        routines = (_routine(stage.formula, last, names, owners) for last, name in enumerate(names) if name in shared)
        return stage._replace(formula=stage.formula._replace(routines=tuple(routines)))

    return list(map(with_routines, stages, union.names))
