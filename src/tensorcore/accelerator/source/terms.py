"""Arrays that have yet to be computed, and the passes over memory that compute several at once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tensorcore._kernels import Reducer
from tensorcore.accelerator._takeover import Flags
from tensorcore.accelerator.source import _runners
from tensorcore.accelerator.source.inputs import Held, Inputs, Unsupported
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.backends.layout import arrays_overlap
from tensorcore.formula import terms
from tensorcore.formula.graph import Literal
from tensorcore.spec.dtypes import DType, Shape

_MOST_AXES, _MOST_OPERANDS = _runners.PASS_LIMITS
_MOST_TERMS = 400
_BOOL = np.dtype(bool)


class Term:
    """`op` is a row's name, "cast", or "input" for what is `held`. Once it has been computed it is held too.

    Its sources have its own `shape`, but for inputs, which broadcast. An input may be rolled, by `rolls[axis]`.
    """

    def __init__(
        self, op: str, dtype: DType, shape: Shape, sources: Sequence[Term] = (), flags: Flags = Flags.NEVER_RAISED
    ) -> None:
        self.op, self.dtype, self.shape, self.sources, self.flags = op, dtype, shape, tuple(sources), flags
        self.held: Held | None = None
        self.rolls: dict[int, Held] = {}
        self.known: float | None = None  # The value of an input that is never another, where that saves work.
        self.is_used = False
        # It stands for the elements that a mask selects, each in its own place.
        self.is_spread: bool = any(source.is_spread for source in sources)
        for source in sources:
            source.is_used = True

    @classmethod
    def of(cls, held: Held, dtype: DType | None = None) -> Term:
        """A number is given the `dtype` that it is wanted in."""
        term = cls("input", held.value.dtype if dtype is None else dtype, np.shape(held.value))
        term.held = held
        return term

    def cone(self) -> list[Term]:
        return cone_of([self])

    def is_same(self, other: Term) -> bool:
        if self is other or self.held is not None or other.held is not None:
            return self is other or (self.held is other.held and (self.dtype, self.rolls) == (other.dtype, other.rolls))
        return (self.op, self.dtype) == (other.op, other.dtype) and all(map(Term.is_same, self.sources, other.sources))

    @property
    def cost(self) -> int:
        """That of computing it from what is held."""
        return sum(terms.Term(x.op, x.dtype).cost for x in self.cone() if x.held is None)


def cone_of(roots: Sequence[Term]) -> list[Term]:
    """All that they are computed from, sources first, as far as what is held."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in found:
            for source in term.sources if term.held is None else ():
                visit(source)
            found[term] = None

    for root in roots:
        visit(root)
    return list(found)


def _axes_of(shape: Shape, ndim: int) -> list[int]:
    own = range(len(shape) - ndim, len(shape))
    return [axis if axis >= 0 and shape[axis] != 1 else -1 for axis in own]


def _may_transpose(roots: Sequence[Term]) -> bool:
    """Whether each of NumPy's results takes its order from an operand of its own shape, and from no other."""
    for term in (x for x in cone_of(roots) if x.held is None):
        ordered = [x for x in term.sources if sum(length != 1 for length in x.shape) > 1]
        if not ordered or any(x.shape != term.shape for x in ordered):
            return False
    return True


class _Spelling:
    """The formula for some terms, and the inputs that it reads."""

    def __init__(self, roots: Sequence[Term]) -> None:
        cone = cone_of(roots)
        self._terms: dict[terms.Term, int] = {}
        self._numbers: dict[Term, int] = {}
        self.inputs: dict[Any, Term] = {}
        for term in sorted((x for x in cone if x.held is not None), key=lambda x: bool(x.shape)):
            if term.known is not None:
                self._numbers[term] = self._add("constant", term.dtype, arg=Literal(term.known))
                continue
            key = term.held, term.dtype, *term.rolls.items()
            self.inputs.setdefault(key, term)
            self._numbers[term] = self._add("input", term.dtype, arg=list(self.inputs).index(key))
        for term in cone:
            if term.held is None:
                self._numbers[term] = self._spell(term)
        if len(self._terms) > _MOST_TERMS or len(self.inputs) + len(roots) > _MOST_OPERANDS:
            raise Unsupported("it is too long")
        kinds = {term.flags for term in cone if term.held is None}
        self.flags = None if kinds <= {Flags.NEVER_RAISED} else _runners.INVALID * (Flags.AUDITED in kinds)
        self.formula = terms.Formula(
            tuple(x.dtype for x in self.inputs.values()),
            sum(not x.shape for x in self.inputs.values()),
            tuple(self._terms),
            tuple(self._numbers[root] for root in roots),
        )

    def reader_of(self, array: Any) -> Term | None:
        """The input that is its very elements now. None if another overlaps them, and so rules out a direct write."""
        readers = [(x, x.held.value) for x in self.inputs.values() if x.held and x.shape]
        readers = [(x, values) for x, values in readers if arrays_overlap(values, array)]
        is_same = all(not x.rolls and values.__array_interface__ == array.__array_interface__ for x, values in readers)
        return readers[0][0] if readers and is_same else None

    def _add(self, op: str, dtype: DType, *sources: int, arg: Any = None) -> int:
        return self._terms.setdefault(terms.Term(op, dtype, sources, arg), len(self._terms))

    def _spell(self, term: Term) -> int:
        sources = [self._numbers[source] for source in term.sources]
        value = sources[0] if term.op == "positive" else self._add(term.op, term.dtype, *sources)
        if term.flags is not Flags.AUDITED:
            return value
        # A body may raise no flag where NumPy would. This keeps a finite result, and makes any other an invalid step.
        infinity = self._add("constant", term.dtype, arg=Literal(math.inf))
        value = self._add("where", term.dtype, self._add("isnan", _BOOL, value), infinity, value)
        return self._add("subtract", term.dtype, value, self._add("subtract", term.dtype, value, value))


class Destination(NamedTuple):
    array: Held
    reads: list[int]  # The slots whose values the statements have read.


def add_pass(
    inputs: Inputs,
    roots: Sequence[Term],
    *,
    destination: Destination | None = None,
    reducer: Reducer | None = None,
    keeps_axes: bool = False,
    is_ordered: bool = True,
    keeps_gil: bool = False,
) -> tuple[Held, _runners.Pass, terms.Formula, list[int]]:
    """Computes terms of one shape, and leaves them held; but the last goes to any `destination` or `reducer`."""
    spelling, shape, copied = _Spelling(roots), roots[-1].shape, -1
    if destination is not None and spelling.flags is not None and (old := spelling.reader_of(destination.array.value)):
        roots = [*roots[:-1], Term("positive", old.dtype, shape, [old]), roots[-1]]
        spelling = _Spelling(roots)
        copied = [x.is_same(old) for x in spelling.inputs.values()].index(True)
    ndim = len(shape)
    if ndim > _MOST_AXES:
        raise Unsupported(f"its arrays have more than {_MOST_AXES} axes")
    operands = []
    for x in spelling.inputs.values():
        assert x.held is not None
        axes = _axes_of(x.shape, ndim)
        operands.append((x.held.slot, axes, [x.rolls[axis].slot if axis in x.rolls else -1 for axis in axes]))
    reads = [slot for own, _, rolls in operands for slot in (own, *rolls) if slot >= 0]
    others = [inputs.new_slot() for _ in roots[:-1]]
    place = destination and (destination.array.slot, _axes_of(shape, ndim), destination.reads, copied)
    step = _runners.Pass(
        chain_of(spelling.formula), ndim, operands, others, flags=spelling.flags, is_ordered=is_ordered,
        may_transpose=reducer is None and _may_transpose(roots),
        destination=place, reducer=reducer, keeps_axes=keeps_axes, keeps_gil=keeps_gil,
    )  # fmt: skip
    if destination is not None:  # It is the plan's last step, and must not run before its time.
        result = inputs.add_untried(step, [*reads, destination.array.slot], destination.array.value)
    else:
        result = inputs.add(step, reads)
    for root, slot in zip(roots, others, strict=False):
        root.held = Held(inputs.values, slot, step)
    if destination is None and reducer is None:
        roots[-1].held = result
    return result, step, spelling.formula, reads
