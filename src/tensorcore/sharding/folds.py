"""The partial results of reductions and of products, as a worker computes and merges them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from tensorcore import dtypes
from tensorcore.backends.protocol import Product, Reduce, Shape
from tensorcore.dtypes import Array, DType
from tensorcore.sharding.blocks import Box, blocks, boxes_between, extents, view_of, whole
from tensorcore.sharding.tasks import ENGINE, elementwise, product, rounded
from tensorcore.sharding.tree import Fold, fold_here

# The leaves of the kernels' trees, as in src/native/order.hpp.
_CHUNK, _SPAN = 1024, 4096
# How many values are computed, gathered or converted at once: at most 8 MiB, of complex128.
_BLOCK = 1 << 19
_POSITIONS = ("argmax", "argmin")


def _is_inexact(dtype: DType) -> bool:
    return dtypes.kind_of(dtype) in "fc"


def _is_ordered(request: Reduce) -> bool:
    return request.op in ("sum", "mean", "prod") and _is_inexact(request.compute)


def follows_c_order(request: Reduce) -> bool:
    """Whether the result depends on how the reduced elements are numbered."""
    return _is_ordered(request) or request.op in _POSITIONS


def _block_of(x: Array, box: Box) -> Array:
    """What `box` selects of `x`, were that broadcast."""
    parts = zip(box[len(box) - x.ndim :], x.shape, strict=True)
    return view_of(x, tuple(slice(None) if extent == 1 else part for part, extent in parts))


class _Terms:
    """One shard's values, with the reduced axes as one first axis in C order."""

    def __init__(self, function: Callable[..., Array] | None, operands: Sequence[Array], axes: Shape) -> None:
        x = operands[0]
        if function is None and len(axes) > 1 and x.flags.c_contiguous and axes[-1] - axes[0] < len(axes):
            before, after = x.shape[: axes[0]], x.shape[axes[-1] + 1 :]
            operands, axes = [x.reshape(*before, math.prod(x.shape[i] for i in axes), *after)], axes[:1]
        shape = np.broadcast_shapes(*(x.shape for x in operands))
        self._function, self._operands = function, operands
        self._order = (*axes, *(i for i in range(len(shape)) if i not in axes))
        self.reduced = tuple(shape[i] for i in axes)
        self.kept = tuple(shape[i] for i in self._order[len(axes) :])
        self.are_views = function is None and len(axes) == 1

    def _values(self, reduced: Box, kept: Box) -> Array:
        box = tuple((*reduced, *kept)[i] for i in np.argsort(self._order))
        inputs = [_block_of(x, box) for x in self._operands]
        values = inputs[0] if self._function is None else np.broadcast_to(self._function(*inputs), extents(box))
        return values.transpose(self._order).reshape(math.prod(extents(reduced)), *extents(kept))

    def take(self, start: int, stop: int, kept: Box) -> Array:
        parts = [self._values(box, kept) for box in boxes_between(self.reduced, start, stop)]
        return np.concatenate(parts) if parts[1:] else parts[0]


class ReductionFold(Fold):
    """A reduction of the one operand, or of an elementwise `function` of the operands."""

    def __init__(self, request: Reduce, function: Callable[..., Array] | None, shape: Shape) -> None:
        self._request, self._function = request._replace(x=None), function
        self.count = math.prod(request.x.shape[i] for i in request.axes)
        self.leaf = _CHUNK if _is_ordered(request) else 1
        self.shape, self.dtype = shape, request.dtype
        self._partial_type = dtypes.accumulator_of(request.compute)
        if request.op in _POSITIONS:
            self._partial_type = np.dtype([("value", self._partial_type), ("index", np.intp)], align=True)

    def _suits_kernel(self, x: Array) -> bool:
        """Whether the kernel, given `x` as it lies, has the result that it has for a C-contiguous copy."""
        in_order = self.leaf == 1 or len(self._request.axes) <= 1 or x.flags.c_contiguous
        return self._function is None and in_order

    def alone(self, *operands: Array) -> Array:
        """The result, where the operands hold all the terms."""
        request = self._request
        if self.count and not self._suits_kernel(operands[0]):
            return fold_here(self, *operands)
        shape = np.broadcast_shapes(*(x.shape for x in operands))
        result = np.empty(self.shape, self.dtype)
        x = operands[0] if self.count else np.empty(shape, request.compute)
        ENGINE.reduce(request.op, request.compute, x, request.axes, result)
        return result

    def _takes_all_at_once(self) -> bool:
        return self._function is None and not follows_c_order(self._request)

    def longest(self, operands: Sequence[Array]) -> int:
        terms = _Terms(self._function, operands, self._request.axes)
        if terms.are_views or self._takes_all_at_once():
            return 2 * max(self.count, _CHUNK)
        return max(_CHUNK, _BLOCK // max(math.prod(terms.kept), 1))

    def partial(self, operands: Sequence[Array], start: int, stop: int, first: int) -> Array:
        if self._takes_all_at_once():
            return self._reduce(operands[0], self._request.axes)
        terms = _Terms(self._function, operands, self._request.axes)
        if terms.are_views:
            return self.partial_of_terms([terms.take(start, stop, whole(terms.kept))], first)
        result = np.empty(terms.kept, self._partial_type)
        for kept in blocks(terms.kept, _BLOCK // (stop - start)):
            view_of(result, kept)[...] = self.partial_of_terms([terms.take(start, stop, kept)], first)
        return result

    def terms(self, operands: Sequence[Array], start: int, stop: int) -> list[Array]:
        terms = _Terms(self._function, operands, self._request.axes)
        return [terms.take(start, stop, whole(terms.kept))]

    def _reduce(self, x: Array, axes: Shape) -> Array:
        op, compute = self._request.op, self._request.compute
        shape = [extent for i, extent in enumerate(x.shape) if i not in axes]
        result = np.empty(shape, np.intp if op in _POSITIONS else self._partial_type)
        ENGINE.reduce(op, compute, x, axes, result, True)
        return result

    def partial_of_terms(self, terms: Sequence[Array], first: int) -> Array:
        found = self._reduce(terms[0], (0,))
        if self._request.op not in _POSITIONS:
            return found
        result = np.empty(found.shape, self._partial_type)
        result["value"], result["index"] = np.take_along_axis(terms[0], found[np.newaxis], 0)[0], found + first
        return result

    def merge(self, left: Array, right: Array) -> Array:
        op, pair = self._request.op, np.stack([left, right])
        values = pair["value"] if op in _POSITIONS else pair
        result = np.empty(left.shape, np.intp if op in _POSITIONS else left.dtype)
        ENGINE.reduce(op, values.dtype, values, (0,), result, True)
        return np.where(result, right, left) if op in _POSITIONS else result

    def finish(self, root: Array, addend: Array | None) -> Array:
        if self._request.op in _POSITIONS:
            root = root["index"].copy()
        elif self._request.op == "mean":
            parts = root.reshape(-1).view(root.real.dtype)
            root = np.divide(parts, self.count, dtype=np.float64).astype(parts.dtype, copy=False).view(root.dtype)
        return rounded(root, self.dtype).reshape(self.shape)


class ProductFold(Fold):
    """A product whose operands are cut along the axis that it sums over."""

    def __init__(self, request: Product) -> None:
        self._alpha, self._beta = request.alpha, request.beta
        self.shape, self.dtype, self.count = request.shape, request.dtype, request.a.shape[-1]
        self._accumulator = dtypes.accumulator_of(request.dtype)
        self._axes = (-1, -2 if len(request.b.shape) > 1 else -1)
        has_vector = 1 in (len(request.a.shape), len(request.b.shape))
        self.leaf = (_CHUNK if has_vector else _SPAN) if _is_inexact(request.dtype) else 1

    def _needs_rounding(self, x: Array) -> bool:
        """The kernel computes a partial result in the accumulator's type, so it would not round `x` to ours."""
        return self._accumulator != self.dtype and x.dtype != self.dtype

    def longest(self, operands: Sequence[Array]) -> int:
        pairs = zip(operands, self._axes, strict=True)
        width = sum(x.size // x.shape[axis] for x, axis in pairs if self._needs_rounding(x))
        return max(self.leaf, _BLOCK // width) if width else 2 * max(self.count, self.leaf)

    def partial(self, operands: Sequence[Array], start: int, stop: int, first: int) -> Array:
        return self.partial_of_terms(self.terms(operands, start, stop), first)

    def terms(self, operands: Sequence[Array], start: int, stop: int) -> list[Array]:
        return [np.moveaxis(x, axis, 0)[start:stop] for x, axis in zip(operands, self._axes, strict=True)]

    def partial_of_terms(self, terms: Sequence[Array], first: int) -> Array:
        a, b = (
            np.moveaxis(rounded(x, self.dtype) if self._needs_rounding(x) else x, 0, axis)
            for x, axis in zip(terms, self._axes, strict=True)
        )
        return product(None, None, self._accumulator, self.shape, a, b)

    def _map(self, op: str, a: Array, b: Array | None) -> Array:
        return a if b is None else elementwise(op, self._accumulator, self.shape, a, b)

    def merge(self, left: Array, right: Array) -> Array:
        return self._map("add", left, right)

    def finish(self, root: Array, addend: Array | None) -> Array:
        term = None if addend is None else self._map("multiply", rounded(addend, self.dtype), self._beta)
        return rounded(self._map("add", self._map("multiply", root, self._alpha), term), self.dtype)
