"""Decides where a contraction or a correlation runs, and submits it there."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from tensorcore._kernels import Contractor
from tensorcore.backends.pool.operations import Partition, deliver, fold_axes
from tensorcore.backends.pool.remote import compute
from tensorcore.backends.pool.sharded import Cut, ShardedArray, distribute
from tensorcore.backends.pool.tasks import ENGINE
from tensorcore.backends.pool.tree import Fold
from tensorcore.backends.protocol import Contraction, Correlation, Operand
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.formula.equations import Equation
from tensorcore.formula.pairings import Pairing
from tensorcore.spec.dtypes import Array, DType, Shape, accumulator_of
from tensorcore.spec.orders import CHUNK, SPAN
from tensorcore.spec.reductions import DOT


class _ContractionFold(Fold):
    """Of the summed axes, only the first may be cut. The operands need no rounding to its type."""

    def __init__(self, request: Contraction) -> None:
        self._axes, self._as_vectors, self._conjugates = request.axes, request.as_vectors, request.conjugates
        self._kept = tuple(axis for axis in range(len(request.shape)) if axis not in request.axes)
        self._accumulator = accumulator_of(request.dtype)
        self.shape, self.dtype = request.shape, request.dtype
        self.count = math.prod(request.domain[axis] for axis in request.axes)
        self.leaf = (CHUNK if request.as_vectors else SPAN) if DOT.order_matters(request.dtype) else 1

    def _contracted(self, axes: Shape, dtype: DType, shape: Shape, operands: Sequence[Array]) -> Array:
        kept = [axis for axis in range(len(shape)) if axis not in axes]
        labels = tuple(np.argsort([*kept, *axes], stable=True).tolist())
        equation = Equation((labels, labels), len(kept), ("",) * len(shape))
        pairing = Pairing((0, 1), tuple(range(len(kept), len(shape))), self._as_vectors)
        result = np.empty(shape, dtype)
        ENGINE.einsum(Contractor(equation, [pairing], dtype, self._conjugates), tuple(operands), result.squeeze(axes))
        return result

    def alone(self, shape: Shape, *operands: Array) -> Array:
        return self._contracted(self._axes, self.dtype, shape, operands)

    def terms(self, operands: Sequence[Array], start: int, stop: int) -> list[Array]:
        first, *inner = [max(x.shape[axis] for x in operands) for axis in self._axes]
        row = math.prod(inner)
        found = []
        for x in operands:
            kept = [x.shape[axis] for axis in self._kept]
            whole = np.broadcast_to(x.transpose(*self._axes, *self._kept), (first, *inner, *kept))
            # Joining the axes may copy, so only the rows that have these terms are joined.
            found.append(whole[start // row : -(-stop // row)].reshape(-1, *kept)[start % row :][: stop - start])
        return found

    def partial_of_terms(self, terms: Sequence[Array], first: int) -> Array:
        shape = (1, *(self.shape[axis] for axis in self._kept))
        return self._contracted((0,), self._accumulator, shape, terms)


def run_contraction(request: Contraction) -> Operand:
    fold, a, b = _ContractionFold(request), request.a, request.b
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return fold.alone(request.shape, a, b)
    return deliver(fold_axes(fold, (a, b), request.domain, request.axes, is_ordered=True), None, (a, b))


def _correlated(reverses: bool, lags: range, dtype: DType, a: Array, v: Array) -> Array:
    return REPRODUCIBLE._correlate(Correlation(a, v, reverses, lags, dtype))


def run_correlation(request: Correlation) -> Operand:
    """Each worker makes a stretch of the result, from just those values of the two vectors that it needs."""
    a, v, reverses, lags, dtype = request
    if isinstance(a, np.ndarray) and isinstance(v, np.ndarray):
        return REPRODUCIBLE._correlate(request)
    (length,) = a.shape
    (taps,) = v.shape
    partition = Partition.following((a, v), ([0], [0]))
    starts = [cut.start * len(lags) // partition.cuts[-1].stop for cut in partition.cuts]
    pieces = []
    for cut, (start, stop) in zip(partition.cuts, itertools.pairwise([*starts, len(lags)]), strict=True):
        own = lags[start:stop]
        if not own:
            pieces.append(compute(cut.device, (0,), dtype, _correlated))
            continue
        of_a = Cut(cut.device, max(0, own[0]), min(length, own[-1] + taps))
        low = max(0, -own[-1])
        high = min(taps, length - own[0])
        of_v = Cut(cut.device, taps - high, taps - low) if reverses else Cut(cut.device, low, high)
        shifted = range(own.start + low - of_a.start, own.stop + low - of_a.start)
        parts = [*distribute(a, 0, [of_a]), *distribute(v, 0, [of_v])]
        pieces.append(compute(cut.device, (len(own),), dtype, _correlated, reverses, shifted, dtype, *parts))
    return deliver(ShardedArray(pieces, 0), None, (a, v))
