"""Folds an axis that is cut across workers, in the tree of the local kernels, wherever the cuts fall.

The leaves of that tree are aligned to the index. Each belongs to the shard that holds its first value, and the shards
after it send it the rest. A shard then computes the largest subtrees that its leaves make up, of which there are
logarithmically many. Neighbouring shards join their lists in pairs, and merge whichever subtrees are siblings.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from tensorcore.backends.pool.remote import Handle, RemoteArray, compute, submit
from tensorcore.backends.pool.sharded import Cut, Part
from tensorcore.backends.pool.tasks import only_output, rounded
from tensorcore.formula.single import plain_formula
from tensorcore.spec.dtypes import Array, DType, Shape

Node: TypeAlias = tuple[int, int, Array]  # The partial result of the terms from one index up to another.


class Fold(ABC):
    """How `count` terms become one result of `shape` and `dtype`. Unless a subclass says otherwise, they add up.

    `operands` are one shard's, and `start` and `stop` count its terms. `first` is the index of `start` among all terms.
    """

    count: int
    leaf: int  # The terms in a leaf of the tree. It is 1 where no order of merging changes the result.
    shape: Shape
    dtype: DType

    def alone(self, shape: Shape, *operands: Array) -> Array:
        """The result, or a part of it of this `shape`, where the operands hold all its terms."""
        return self.partial_of_terms(operands, 0)

    def longest(self, operands: Sequence[Array]) -> int:
        """How many terms `partial` can take without a large temporary. At least a leaf."""
        return 2 * max(self.count, self.leaf)

    def partial(self, operands: Sequence[Array], start: int, stop: int, first: int) -> Array:
        """The partial result of a subtree."""
        return self.partial_of_terms(self.terms(operands, start, stop), first)

    @abstractmethod
    def terms(self, operands: Sequence[Array], start: int, stop: int) -> list[Array]:
        """What the terms of part of a leaf are made from, as arrays whose first axis counts them."""

    @abstractmethod
    def partial_of_terms(self, terms: Sequence[Array], first: int) -> Array: ...

    def merge(self, left: Array, right: Array) -> Array:
        return only_output(plain_formula("add", left.dtype), left.shape, left, right)

    def finish(self, root: Array, addend: Array | None) -> Array:
        return rounded(root, self.dtype).reshape(self.shape)


def _push(fold: Fold, nodes: list[Node], node: Node) -> None:
    while nodes:
        start, middle, left = nodes[-1]
        length = middle - start
        if fold.leaf > 1 and (start % (2 * length) or node[1] != min(middle + length, fold.count)):
            break
        nodes.pop()
        node = (start, node[1], fold.merge(left, node[2]))
    nodes.append(node)


def _subtree_ranges(fold: Fold, start: int, stop: int, longest: int) -> Iterator[tuple[int, int]]:
    while start < stop:
        length = longest if fold.leaf == 1 else fold.leaf
        while start % (2 * length) == 0 and 2 * length <= longest and min(start + 2 * length, fold.count) <= stop:
            length *= 2
        yield start, min(start + length, stop)
        start += length


def _subtrees(fold: Fold, base: int, first: int, stop: int, arity: int, *values: Any) -> list[Node]:
    """Those of the shard that holds the terms from `base` up to `stop`, and whose own leaves begin at `first`."""
    operands, arrivals = values[:arity], values[arity:]
    end = stop - stop % fold.leaf if arrivals else stop
    nodes: list[Node] = []
    for low, high in _subtree_ranges(fold, first, end, fold.longest(operands)):
        _push(fold, nodes, (low, high, fold.partial(operands, low - base, high - base, low)))
    if arrivals:
        own = fold.terms(operands, end - base, stop - base)
        terms = [np.concatenate(parts) for parts in zip(own, *arrivals, strict=True)]
        _push(fold, nodes, (end, end + len(terms[0]), fold.partial_of_terms(terms, end)))
    return nodes


def one_subtree(fold: Fold, start: int, stop: int, *operands: Array) -> list[Node]:
    """For operands that hold just the terms of one."""
    return [(start, stop, fold.partial(operands, 0, stop - start, start))]


def _leading_terms(fold: Fold, length: int, *operands: Array) -> list[Array]:
    # A view would keep the whole shard alive until the neighbour has taken it.
    return [x.copy() for x in fold.terms(operands, 0, length)]


def join_subtrees(fold: Fold, *lists: list[Node]) -> list[Node]:
    nodes: list[Node] = []
    for found in lists:
        for node in found:
            _push(fold, nodes, node)
    return nodes


def finish_subtrees(fold: Fold, addend: Array | None, *lists: list[Node]) -> Array:
    ((_, _, root),) = join_subtrees(fold, *lists)
    return fold.finish(root, addend)


def fold_across(fold: Fold, shards: Sequence[tuple[Cut, Sequence[Part]]], addend: Part | None = None) -> RemoteArray:
    """The result, on the first shard's device. The cuts count terms, and none is empty."""
    owners: list[tuple[Cut, int, Sequence[Part], list[Handle]]] = []
    for cut, operands in shards:
        first = min(cut.start + -cut.start % fold.leaf, cut.stop)
        if first > cut.start:
            owners[-1][-1].append(submit(cut.device, _leading_terms, fold, first - cut.start, *operands))
        if first < cut.stop:
            owners.append((cut, first, operands, []))
    devices = [cut.device for cut, *_ in owners]
    lists = [
        submit(cut.device, _subtrees, fold, cut.start, first, cut.stop, len(operands), *operands, *arrivals)
        for cut, first, operands, arrivals in owners
    ]
    while len(lists) > 2:
        pairs = [lists[i : i + 2] for i in range(0, len(lists), 2)]
        devices = devices[::2]
        lists = [
            submit(d, join_subtrees, fold, *pair) if pair[1:] else pair[0]
            for d, pair in zip(devices, pairs, strict=True)
        ]
    return compute(devices[0], fold.shape, fold.dtype, finish_subtrees, fold, addend, *lists)
