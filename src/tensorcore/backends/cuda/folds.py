"""What each reduction does with its values, in the IR. The order in which it meets them is reduce.cuh's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import tensorcore.ir as ir
from tensorcore.backends.cuda import scaled_product
from tensorcore.backends.cuda.values import Parts, apply, choose, convert, part_types
from tensorcore.ir.dtypes import limits
from tensorcore.ir.node import UOp, identity_of
from tensorcore.spec.dtypes import DType, accumulator_of, is_storage_only, kind_of
from tensorcore.spec.reductions import DOT, Finish, Identity, Reduction, State


def _is_nan(x: Parts) -> UOp:
    return x[0].ne(x[0]) | x[-1].ne(x[-1])


class Accumulation(NamedTuple):
    """A reduction of values of the type `compute`.

    A partial result is an element of the accumulator's type. For argmax and argmin, its index follows its parts.
    A floating product's is that of `scaled_product`.
    """

    row: Reduction
    compute: DType

    @property
    def accumulator(self) -> DType:
        return accumulator_of(self.compute)

    @property
    def finds_position(self) -> bool:
        return self.row.state is State.POSITION

    @property
    def is_scaled(self) -> bool:
        return self.row.is_scaled(self.compute)

    @property
    def partial_types(self) -> tuple[ir.DType, ...]:
        if self.is_scaled:
            return (*part_types(self.accumulator) * 2, ir.int64)
        return part_types(self.accumulator) + (ir.int64,) * self.finds_position

    @property
    def result_type(self) -> DType:
        return np.dtype(np.int64) if self.finds_position else self.compute

    def identity(self) -> Parts:
        """Combining with this changes no result, so it stands in for lanes and chunks that have no values."""
        identity, types = self.row.identity, part_types(self.accumulator)
        parts = [identity_of(identity, part) for part in types]
        if identity is Identity.ONE:
            parts[1:] = [ir.const(0, part) for part in types[1:]]
        if self.is_scaled:
            return (*parts, *parts, ir.const(0, ir.int64))
        if is_storage_only(self.compute) and kind_of(self.compute) == "i" and self.row.needs_values:
            parts[1] = ir.const(2**63 - (identity is Identity.HIGHEST), types[1])
        return (*parts, *[ir.const(limits(ir.int64)[1], ir.int64)] * self.finds_position)

    def combine(self, a: Parts, b: Parts) -> Parts:
        if self.finds_position:
            return choose(self._beats(a, b) | (~self._beats(b, a) & (a[-1] < b[-1])), a, b)
        if self.is_scaled:
            return scaled_product.multiply(self.accumulator, a, b)
        return apply(self.row.step, self.accumulator, a, b)

    def _beats(self, a: Parts, b: Parts) -> UOp:
        """Whether one value is preferred wherever the two stand: a NaN, or else the more extreme."""
        lesser, greater = (b, a) if self.row.identity is Identity.LOWEST else (a, b)
        wins = lesser[0] < greater[0]
        if self.compute.kind == "c":
            wins |= lesser[0].eq(greater[0]) & (lesser[1] < greater[1])
        return (wins | _is_nan(a[:-1])) & ~_is_nan(b[:-1]) if kind_of(self.compute) in "fc" else wins

    def step(self, partial: Parts, values: Sequence[Parts], index: UOp) -> Parts:
        """`partial` with one more term: a value, or for a dot product the product of two."""
        term, *weights = (convert(value, self.compute, self.accumulator) for value in values)
        if weights and kind_of(self.compute) == "f":
            return (term[0].fma(weights[0][0], partial[0]),)
        if weights:
            term = apply("multiply", self.accumulator, term, *weights)
        if self.is_scaled:
            term = scaled_product.of_value(term)
        return self.combine(partial, (*term, index) if self.finds_position else term)

    def total(self, partial: Parts, count: UOp) -> Parts:
        """The result of all `count` values, before it is rounded to `result_type`."""
        if self.finds_position:
            return partial[-1:]
        if self.is_scaled:
            return scaled_product.finish(partial, self.row.finish is Finish.SHIFT_TOWARDS_ONE)
        if self.row.finish is Finish.DIVIDE_BY_COUNT:
            return tuple((part.cast(ir.float64) / count.cast(ir.float64)).cast(part.dtype) for part in partial)
        # A fused product can underflow to -0.
        return tuple(part + 0 for part in partial) if self.row == DOT else partial
