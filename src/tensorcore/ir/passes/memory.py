"""Merges neighbouring loads and stores.

`join_accesses` puts separate accesses behind one PTRCAT. `merge_accesses` then cuts every PTRCAT into the longest
runs of adjacent elements, with one load or store for each run and a CAT to put the loaded runs together.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable
from typing import NamedTuple

from tensorcore.ir.build import group, ptrcat
from tensorcore.ir.graph import declaration_of, pieces_of, rewrite, walk
from tensorcore.ir.node import UOp, number_in
from tensorcore.ir.ops import Op
from tensorcore.ir.passes.lanes import join, pick


def _join_node(node: UOp) -> UOp | None:
    if node.op in (Op.VECTORIZE, Op.CAT):
        # Loads that vary with fewer loops than the others are better left outside those loops.
        plain = all(part.op is Op.LOAD and len(part.src) == 1 and part.free == node.free for part in node.src)
        return ptrcat(part.src[0] for part in node.src).load() if plain and len(set(node.src)) > 1 else None
    if node.op is not Op.GROUP:
        return None

    def destination(effect: UOp) -> UOp | None:
        return pieces_of(effect.src[0])[0].src[0] if effect.op is Op.STORE and len(effect.src) == 2 else None

    effects: list[UOp] = []
    for buffer, neighbours in itertools.groupby(node.src, destination):
        stores = list(neighbours)
        if buffer is not None and len(stores) > 1:
            stores = [ptrcat(store.src[0] for store in stores).store(join([store.src[1] for store in stores]))]
        effects += stores
    return group(effects)


def join_accesses(kernel: UOp) -> UOp:
    return rewrite(kernel, _join_node)


class _Linear(NamedTuple):
    """An index as a constant plus multiples of nodes that cannot be seen into."""

    terms: dict[UOp, int]
    offset: int


def _combine(*scaled: tuple[int, _Linear]) -> _Linear:
    terms: dict[UOp, int] = {}
    for factor, form in scaled:
        for term, multiple in form.terms.items():
            terms[term] = (terms.get(term, 0) + factor * multiple) % 2**64
    offset = sum(factor * form.offset for factor, form in scaled)
    return _Linear(terms, (offset + 2**63) % 2**64 - 2**63)


class _Element(NamedTuple):
    """Where one lane of a pointer points. Lanes with the same `base` are a known distance apart."""

    base: Hashable
    offsets: tuple[int, ...]
    piece: UOp
    step: int


class _Merger:
    def __init__(self) -> None:
        self.forms: dict[UOp, _Linear] = {}

    def linear(self, index: UOp) -> _Linear:
        forms = self.forms
        for node in walk([index], lambda node: node.op in (Op.ADD, Op.SUB, Op.MUL) and node not in forms):
            if node in forms:
                continue
            form = _Linear({}, number_in(node)) if node.op is Op.CONST else _Linear({node: 1}, 0)
            if node.op in (Op.ADD, Op.SUB):
                form = _combine((1, forms[node.src[0]]), (1 if node.op is Op.ADD else -1, forms[node.src[1]]))
            elif node.op is Op.MUL:
                known, other = sorted((forms[source] for source in node.src), key=lambda form: len(form.terms))
                form = form if known.terms else _combine((known.offset, other))
            forms[node] = form
        return forms[index]

    def elements(self, pointer: UOp) -> list[_Element]:
        found = []
        for piece in pieces_of(pointer):
            forms = [self.linear(index) for index in piece.src[1:]]
            base = (piece.src[0], *(frozenset(form.terms.items()) for form in forms))
            *rows, column = [form.offset for form in forms] or [0]
            found += [_Element(base, (*rows, column + step), piece, step) for step in range(piece.dtype.width)]
        return found

    def merge(self, node: UOp) -> UOp | None:
        if node.op not in (Op.LOAD, Op.STORE) or (node.src[0].op is Op.INDEX and node.src[0].dtype.width == 1):
            return None
        elements = self.elements(node.src[0])
        bases = {base: rank for rank, base in enumerate(dict.fromkeys(element.base for element in elements))}
        places = [(bases[element.base], element.offsets) for element in elements]
        order = list(range(len(elements)))
        # Lanes with different bases may turn out to be one element, and then the last store must win.
        if node.op is Op.LOAD or len(bases) == 1:
            order.sort(key=places.__getitem__)
        stand_in = list(range(len(elements)))
        if len(node.src) == 1:
            stand_in = [places.index(place) for place in places]
            order = [lane for lane in order if stand_in[lane] == lane]

        accesses = []
        for run in _runs(elements, order):
            pointer = _pointer_to(elements[run[0]], len(run))
            operands = [pick(operand, run) for operand in node.src[1:]]
            accesses.append(pointer.load(*operands) if node.op is Op.LOAD else pointer.store(*operands))
        if node.op is Op.STORE:
            return accesses[0] if len(accesses) == 1 else group(accesses)
        loaded_at = {lane: position for position, lane in enumerate(order)}
        return pick(join(accesses), [loaded_at[lane] for lane in stand_in])


def _runs(elements: list[_Element], order: list[int]) -> list[list[int]]:
    runs = [order[:1]]
    for earlier, lane in itertools.pairwise(order):
        last, this = elements[earlier], elements[lane]
        adjacent = this.base == last.base and this.offsets == (*last.offsets[:-1], last.offsets[-1] + 1)
        if adjacent and not declaration_of(this.piece.src[0]).strided:
            runs[-1].append(lane)
        else:
            runs.append([lane])
    return runs


def _pointer_to(first: _Element, width: int) -> UOp:
    buffer, *indices = first.piece.src
    if first.step:
        indices[-1] += first.step
    return buffer.index(*indices, width=width)


def merge_accesses(kernel: UOp) -> UOp:
    return rewrite(kernel, _Merger().merge)
