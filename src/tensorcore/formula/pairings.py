"""Breaks an equation into pairings of one or two operands each. These steps define the bits of `einsum`:

1. Each operand is summed, in C order, over the labels that appear nowhere else.
2. The operands are combined two at a time, along the path that `optimize` spells out, or else along the greedy one of
   `numpy.einsum_path`. Below 2**20 terms, the lengths are rounded up to powers of two for that search.
3. If each operand of a pair has a kept label that the other lacks, the pair is a product of matrices, whose K is the
   summed labels in their order of appearance. Otherwise it is a dot product along the last summed label, and then a
   sum over the others.

`tensordot`, `inner`, `vdot` and `vecdot` are one such pair, with all the summed axes counted as one. Each value of
`convolve` or `correlate` is the dot product of the parts that overlap, with no padding. The layout in memory never
matters, and half precision is rounded once, at the end.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tensorcore.formula.equations import LETTERS, Equation
from tensorcore.spec.dtypes import Shape
from tensorcore.spec.refusals import bad_type

Path = Sequence[Sequence[int]]

# Under a limit on intermediate results, NumPy leaves many operands to one last step, in no particular order.
_NO_MEMORY_LIMIT = 2**62
# With fewer terms in its sums, a search for the best order would take longer than the call. So for such a call the
# lengths are rounded up to powers of two, and one search serves many shapes.
_TERMS_WORTH_A_SEARCH = 1 << 20
_MOST_SEARCHES = 4096


class Pairing(NamedTuple):
    """The sum over `axes` of one term, or of the product of two. The result is the next term after the operands.

    Every term has an axis for each label of the equation, of length one where it lacks the label.
    """

    terms: tuple[int, ...]
    axes: tuple[int, ...]
    as_vectors: bool = False  # One of the two terms has no kept label to itself.


def _greedy_path(equation: Equation, extents: Shape) -> Path:
    if len(equation.inputs) < 3 or len(extents) > len(LETTERS):
        return [range(len(equation.inputs))]
    arguments: list[Any] = []
    for labels in equation.inputs:
        arguments += [np.empty([extents[label] for label in labels], np.dtype([])), labels]
    # Under the accelerator too this is NumPy's own search, and it reads nothing but the shapes.
    path: Path = np.einsum_path(*arguments, range(equation.kept), optimize=("greedy", _NO_MEMORY_LIMIT))[0][1:]
    return path


def path_and_limit(optimize: Any) -> tuple[Path | None, int]:
    """The path that the argument `optimize` spells out, and its limit on an intermediate result's elements, or 0."""
    if optimize is None or isinstance(optimize, bool | str):
        return None, 0
    if len(optimize) and optimize[0] == "einsum_path":
        return tuple(map(tuple, optimize[1:])), 0
    if len(optimize) == 2 and isinstance(optimize[0], str) and isinstance(optimize[1], int | float):
        return None, int(min(max(optimize[1], 1), _NO_MEMORY_LIMIT))
    raise bad_type(f"einsum: optimize={optimize!r} is no bool, name of a search, or path from np.einsum_path")


def pairings_of(equation: Equation, extents: Shape, path: Path | None = None) -> tuple[Pairing, ...]:
    """There are none if the result is a view. `extents` has a length for each label, if there are over two operands."""
    if len(equation.inputs) <= 2 or path is not None:
        return _pairings(equation, (), path)
    if math.prod(extents) < _TERMS_WORTH_A_SEARCH:
        extents = tuple([1 << max(min(extent, _TERMS_WORTH_A_SEARCH) - 1, 0).bit_length() for extent in extents])
    return _pairings(equation, extents, None)


@functools.lru_cache(maxsize=_MOST_SEARCHES)
def _pairings(equation: Equation, extents: Shape, path: Path | None) -> tuple[Pairing, ...]:
    labels = [frozenset(own) for own in equation.inputs]
    live = list(range(len(labels)))
    pairings: list[Pairing] = []

    def add(*terms: int) -> int:
        needed = set(range(equation.kept)).union(*(labels[term] for term in live if term not in terms))
        own = [labels[term] for term in terms]
        summed = frozenset().union(*own) - needed
        if len(terms) == 1 and not summed:
            return terms[0]
        axes, as_vectors = tuple(sorted(summed)), own[0] <= own[-1] or own[-1] <= own[0]
        if len(terms) == 2 and as_vectors and not equation.is_strict:
            # Making one axis of several may take a copy, which would cost more than these products do.
            axes = axes[-1:]
        pairings.append(Pairing(terms, axes, as_vectors))
        labels.append(frozenset().union(*own) - set(axes))
        live[:] = [*(term for term in live if term not in terms), len(labels) - 1]
        return add(live[-1])

    waiting = [add(term) for term in range(len(equation.inputs))]
    for positions in _greedy_path(equation, extents) if path is None else path:
        term, *others = [waiting.pop(position) for position in sorted(positions, reverse=True)][::-1]
        for other in others:
            term = add(term, other)
        waiting.append(term)
    if len(waiting) != 1:
        raise RuntimeError(f"einsum: the path {path} leaves {len(waiting)} operands, not one")
    return tuple(pairings)
