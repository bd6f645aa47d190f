"""The partial results of reductions and of products, as a worker computes and merges them."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tensorcore.backends.cpu.reducers import plain_reducer
from tensorcore.backends.pool.blocks import Box, blocks, boxes_between, extents, view_of, whole
from tensorcore.backends.pool.tasks import ENGINE, only_output, product, rounded
from tensorcore.backends.pool.tree import Fold
from tensorcore.backends.protocol import Operand, Product, Reduce
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.formula.single import plain_formula
from tensorcore.formula.terms import Formula
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, Shape
from tensorcore.spec.orders import CHUNK, SPAN
from tensorcore.spec.reductions import DOT, Finish, State

# How many values are computed, gathered or converted at once: at most 8 MiB, of complex128.
_BLOCK = 1 << 19


def _block_of(x: Array, box: Box) -> Array:
    """What `box` selects of `x`, were that broadcast."""
    parts = zip(box[len(box) - x.ndim :], x.shape, strict=True)
    return view_of(x, tuple(slice(None) if extent == 1 else part for part, extent in parts))


def _domain_of(request: Reduce, operands: Sequence[Array]) -> Shape:
    """One shard's part of the request's."""
    return np.broadcast_shapes((1,) * len(request.domain), *(x.shape for x in operands))


class _ShardValues:
    """One shard's values, with the reduced axes as one first axis in C order."""

    def __init__(self, request: Reduce, operands: Sequence[Array]) -> None:
        formula, axes, x = request.formula, request.axes, operands[0]
        shape = _domain_of(request, operands)
        if formula is None and len(axes) > 1 and x.flags.c_contiguous and axes[-1] - axes[0] < len(axes):
            shape = (*shape[: axes[0]], math.prod(shape[i] for i in axes), *shape[axes[-1] + 1 :])
            operands, axes = [x.reshape(shape)], axes[:1]
        self._formula, self._operands = formula, operands
        self._order = (*axes, *(i for i in range(len(shape)) if i not in axes))
        self.reduced = tuple(shape[i] for i in axes)
        self.kept = tuple(shape[i] for i in self._order[len(axes) :])
        self.are_views = formula is None and len(axes) == 1

    def _values(self, reduced: Box, kept: Box) -> Array:
        box = tuple((*reduced, *kept)[i] for i in np.argsort(self._order))
        inputs = [_block_of(x, box) for x in self._operands]
        values = inputs[0] if self._formula is None else only_output(self._formula, extents(box), *inputs)
        return values.transpose(self._order).reshape(math.prod(extents(reduced)), *extents(kept))

    def take(self, start: int, stop: int, kept: Box) -> Array:
        parts = [self._values(box, kept) for box in boxes_between(self.reduced, start, stop)]
        return np.concatenate(parts) if parts[1:] else parts[0]


class ReductionFold(Fold):
    def __init__(self, request: Reduce) -> None:
        formula = request.formula
        if formula is not None and formula.is_copy and request.operands[0].shape == request.domain:
            formula = None
        self._request = request._replace(operands=(), formula=formula)
        self.is_ordered = request.row.order_matters(request.compute)
        self._finds_position = request.row.state is State.POSITION
        self.count = math.prod(request.domain[i] for i in request.axes)
        self.leaf = CHUNK if self.is_ordered and not self._finds_position else 1
        self.shape, self.dtype = request.shape, request.dtype
        self._partial_type = dtypes.accumulator_of(request.compute)
        self._is_scaled = request.row.is_scaled(request.compute)
        if self._is_scaled:
            value = self._partial_type
            self._partial_type = np.dtype([("plain", value), ("significand", value), ("exponent", np.int64)])
        if self._finds_position:
            self._partial_type = np.dtype([("value", self._partial_type), ("index", np.intp)], align=True)

    def alone(self, shape: Shape, *operands: Array) -> Array:
        request = self._request._replace(operands=operands, domain=_domain_of(self._request, operands), shape=shape)
        x = operands[0]
        if request.formula is None and self.leaf > 1 and len(request.axes) > 1 and not x.flags.c_contiguous:
            # A plain reduction would take the axes in their order in memory, and a formula's takes them in C order.
            request = request._replace(formula=Formula.copy_of(x.dtype))
        return REPRODUCIBLE._reduce(request, np.empty(shape, self.dtype))

    def _takes_all_at_once(self) -> bool:
        return self._request.formula is None and not self.is_ordered

    def longest(self, operands: Sequence[Array]) -> int:
        terms = _ShardValues(self._request, operands)
        if terms.are_views or self._takes_all_at_once():
            return 2 * max(self.count, CHUNK)
        return max(CHUNK, _BLOCK // max(math.prod(terms.kept), 1))

    def partial(self, operands: Sequence[Array], start: int, stop: int, first: int) -> Array:
        if self._takes_all_at_once():
            return self._reduce(operands[0], self._request.axes)
        terms = _ShardValues(self._request, operands)
        if terms.are_views:
            return self.partial_of_terms([terms.take(start, stop, whole(terms.kept))], first)
        result = np.empty(terms.kept, self._partial_type)
        for kept in blocks(terms.kept, _BLOCK // (stop - start)):
            view_of(result, kept)[...] = self.partial_of_terms([terms.take(start, stop, kept)], first)
        return result

    def terms(self, operands: Sequence[Array], start: int, stop: int) -> list[Array]:
        terms = _ShardValues(self._request, operands)
        return [terms.take(start, stop, whole(terms.kept))]

    def _reduce(self, x: Array, axes: Shape) -> Array:
        shape = [extent for i, extent in enumerate(x.shape) if i not in axes]
        result = np.empty(shape, np.intp if self._finds_position else self._partial_type)
        starts = result["plain"] if self._is_scaled else result
        ENGINE.reduce(
            plain_reducer(self._request.row, self._request.compute, axes, starts.dtype, True), x, False, starts
        )
        return result

    def partial_of_terms(self, terms: Sequence[Array], first: int) -> Array:
        found = self._reduce(terms[0], (0,))
        if not self._finds_position:
            return found
        result = np.empty(found.shape, self._partial_type)
        result["value"], result["index"] = np.take_along_axis(terms[0], found[np.newaxis], 0)[0], found + first
        return result

    def merge(self, left: Array, right: Array) -> Array:
        if self._is_scaled:
            left = left.copy()
            ENGINE.merge_products(left, right.copy())
            return left
        pair = np.stack([left, right])
        values = pair["value"] if self._finds_position else pair
        result = np.empty(left.shape, np.intp if self._finds_position else left.dtype)
        ENGINE.reduce(plain_reducer(self._request.row, values.dtype, (0,), result.dtype, True), values, False, result)
        return np.where(result, right, left) if self._finds_position else result

    def finish(self, root: Array, addend: Array | None) -> Array:
        if self._finds_position:
            root = root["index"].copy()
        elif self._is_scaled:
            root = root.copy()
            ENGINE.finish_products(root, self._request.row.finish is Finish.SHIFT_TOWARDS_ONE)
            root = root["plain"].copy()
        elif self._request.row.finish is Finish.DIVIDE_BY_COUNT:
            parts = root.reshape(-1).view(root.real.dtype)
            root = np.divide(parts, self.count, dtype=np.float64).astype(parts.dtype, copy=False).view(root.dtype)
        return rounded(root, self.dtype).reshape(self.shape)


class ProductFold(Fold):
    """A product whose operands are cut along the axis that it sums over."""

    def __init__(self, request: Product[Operand]) -> None:
        self._alpha, self._beta = request.alpha, request.beta
        self.shape, self.dtype, self.count = request.shape, request.dtype, request.a.shape[-1]
        self._accumulator = dtypes.accumulator_of(request.dtype)
        self._axes = (-1, -2 if len(request.b.shape) > 1 else -1)
        has_vector = 1 in (len(request.a.shape), len(request.b.shape))
        self.leaf = (CHUNK if has_vector else SPAN) if DOT.order_matters(request.dtype) else 1

    def _needs_rounding(self, x: Array) -> bool:
        """The kernel computes a partial result in the accumulator's type, so it would not round `x` to ours."""
        return self._accumulator != self.dtype and x.dtype != self.dtype

    def longest(self, operands: Sequence[Array]) -> int:
        pairs = zip(operands, self._axes, strict=True)
        width = sum(x.size // x.shape[axis] for x, axis in pairs if self._needs_rounding(x))
        return max(self.leaf, _BLOCK // width) if width else super().longest(operands)

    def terms(self, operands: Sequence[Array], start: int, stop: int) -> list[Array]:
        return [np.moveaxis(x, axis, 0)[start:stop] for x, axis in zip(operands, self._axes, strict=True)]

    def partial_of_terms(self, terms: Sequence[Array], first: int) -> Array:
        a, b = (
            np.moveaxis(rounded(x, self.dtype) if self._needs_rounding(x) else x, 0, axis)
            for x, axis in zip(terms, self._axes, strict=True)
        )
        return product(None, None, self._accumulator, self.shape, a, b)

    def _map(self, op: str, a: Array, b: Array | None) -> Array:
        return a if b is None else only_output(plain_formula(op, self._accumulator), self.shape, a, b)

    def finish(self, root: Array, addend: Array | None) -> Array:
        term = None if addend is None else self._map("multiply", rounded(addend, self.dtype), self._beta)
        return rounded(self._map("add", self._map("multiply", root, self._alpha), term), self.dtype)
