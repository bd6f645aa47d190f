"""A formula: what is computed at each element."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorcore.spec.dtypes import DType, accumulator_of, kind_of
from tensorcore.spec.operations import OPERATIONS


class Term(NamedTuple):
    """One value, of the type `dtype`. `sources` are the positions of earlier terms.

    `op` is "input" (`arg` is its number), "constant" (a Literal), "cast", or an operation's name.
    """

    op: str
    dtype: DType
    sources: tuple[int, ...] = ()
    arg: Any = None

    @property
    def cost(self) -> int:
        """Roughly its instructions."""
        real = OPERATIONS[self.op].cost if self.op in OPERATIONS else len(self.sources)
        return 4 * real if kind_of(self.dtype) == "c" else real


class Formula(NamedTuple):
    """The first `uniforms` inputs are the same at every element. A backend casts its operands to `inputs`.

    Only what is `worth_compiling` may keep its first call waiting for LLVM. Each of `routines` lists, in order, terms
    that nothing else needs but for the last.
    """

    inputs: tuple[DType, ...]
    uniforms: int
    terms: tuple[Term, ...]
    outputs: tuple[int, ...]
    worth_compiling: bool = False
    routines: tuple[tuple[int, ...], ...] = ()

    @classmethod
    def copy_of(cls, dtype: DType) -> Formula:
        return cls((dtype,), 0, (Term("input", dtype, arg=0),), (0,))

    @property
    def output_types(self) -> tuple[DType, ...]:
        return tuple(self.terms[output].dtype for output in self.outputs)

    @property
    def is_copy(self) -> bool:
        return len(self.terms) == len(self.outputs) == len(self.inputs) == 1 and not self.uniforms

    def varying_terms(self) -> list[Term]:
        """Those that differ from one element to the next."""
        varying: dict[int, Term] = {}
        for number, term in enumerate(self.terms):
            if (term.op == "input" and term.arg >= self.uniforms) or any(source in varying for source in term.sources):
                varying[number] = term
        return list(varying.values())

    def for_reduction(self, compute: DType) -> Formula:
        """This formula of one output, giving the values that are to be reduced in `compute`.

        The converter in front of the reducer casts a stored value, and rounds to half precision, for itself.
        """
        if self.is_copy:
            return self.copy_of(compute)
        if self.output_types[0] == compute or accumulator_of(compute) != compute:
            return self
        return self._replace(terms=(*self.terms, Term("cast", compute, self.outputs)), outputs=(len(self.terms),))
