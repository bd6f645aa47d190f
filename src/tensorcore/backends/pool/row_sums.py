"""Shares out a sum over rows that has the order of a product of matrices."""

from __future__ import annotations

import collections
import math
from collections.abc import Sequence

import numpy as np

from tensorcore.backends.pool.operations import Partition, Roles, deliver
from tensorcore.backends.pool.remote import Handle, Worker, compute, submit
from tensorcore.backends.pool.sharded import Cut, ShardedArray, distribute
from tensorcore.backends.pool.tree import Fold, finish_subtrees, join_subtrees, one_subtree
from tensorcore.backends.protocol import Operand, RowSum
from tensorcore.spec.dtypes import Array
from tensorcore.spec.orders import SPAN

# Rows that must travel do so in blocks of about this size, of which a worker holds a few copies at most.
_BLOCK_BYTES = 8 << 20


class _RowFold(Fold):
    leaf = SPAN

    def __init__(self, request: RowSum) -> None:
        self._function = request.function
        self._shared = [x if isinstance(x, np.ndarray) else x.read() for x in request.shared]
        self.count, self.shape, self.dtype = request.cut[0].shape[0], request.shape, request.dtype

    def terms(self, operands: Sequence[Array], start: int, stop: int) -> list[Array]:
        return [x[start:stop] for x in operands]

    def partial_of_terms(self, terms: Sequence[Array], first: int) -> Array:
        return np.asarray(self._function(terms, self._shared))


def _in_blocks(fold: _RowFold, operands: Sequence[Operand], devices: Sequence[Worker]) -> ShardedArray:
    """Where each worker has some columns of every row, they take turns to gather a block of whole rows."""
    row_bytes = sum(math.prod(x.shape[1:]) * x.dtype.itemsize for x in operands)
    height = SPAN << max(0, (_BLOCK_BYTES // (SPAN * row_bytes)).bit_length() - 1)
    home = devices[0]
    lists: list[Handle] = []
    running: collections.deque[Handle] = collections.deque(maxlen=len(devices))
    for number, start in enumerate(range(0, fold.count, height)):
        if len(running) == running.maxlen:
            home._pool._wait([running[0]])
        cut = Cut(devices[number % len(devices)], start, min(start + height, fold.count))
        parts = [distribute(x, 0, [cut])[0] for x in operands]
        running.append(submit(cut.device, one_subtree, fold, cut.start, cut.stop, *parts))
        lists = [submit(home, join_subtrees, fold, *lists, running[-1])]
    return ShardedArray([compute(home, fold.shape, fold.dtype, finish_subtrees, fold, None, *lists)], None)


def run_row_sum(request: RowSum) -> Operand:
    fold, operands = _RowFold(request), request.cut
    roles: list[Roles] = [list(range(x.ndim)) for x in operands]
    partition = Partition.following(operands, roles)
    if partition.axis is None or fold.count == 0:
        partition = Partition(None, [Cut(partition.cuts[0].device, 0, 1)])
        result = partition.run(fold.shape, fold.dtype, partition.parts(operands, roles), fold.alone)
    elif partition.axis == 0:
        result = partition.fold(fold, partition.parts(operands, roles))
    else:
        result = _in_blocks(fold, operands, list(dict.fromkeys(cut.device for cut in partition.cuts)))
    return deliver(result, None, operands)
