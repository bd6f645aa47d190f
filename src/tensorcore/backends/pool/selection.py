"""`topk` and `search` over shards. Each worker selects from its own, and the caller from what they found."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from tensorcore.backends.pool.operations import Partition
from tensorcore.backends.pool.remote import compute_several
from tensorcore.backends.pool.sharded import Cut, ShardedArray, distribute, even_cuts
from tensorcore.backends.protocol import Search, Selection
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.spec.dtypes import Array, DType, Shape

_INDEX = np.dtype(np.int64)
# A request for the cut's worker, after the shape of its results.
_ShardRequest: TypeAlias = tuple[Cut, Shape, Any]


def _select_here(kind: type[Selection | Search], *fields: Any) -> tuple[Array, Array]:
    return REPRODUCIBLE._select(kind(*fields))


def _gather(calls: list[_ShardRequest], dtype: DType, axis: int | None) -> tuple[Array, Array]:
    rows = [
        compute_several(cut.device, shape, (dtype, _INDEX), _select_here, type(request), *request)
        for cut, shape, request in calls
    ]
    values, indices = (ShardedArray(pieces, axis).read() for pieces in zip(*rows, strict=True))
    return values, indices


def _merge(calls: list[_ShardRequest], dtype: DType, k: int, axis: int, largest: bool) -> tuple[Array, Array]:
    """The shards' selections lie in the order of the shards, so equal values stay in the order of their indices."""
    values, indices = _gather(calls, dtype, axis)
    starts = np.repeat([cut.start for cut, _, _ in calls], [shape[axis] for _, shape, _ in calls])
    best, chosen = REPRODUCIBLE._select(Selection(values, k, axis, largest))
    return best, np.take_along_axis(indices, chosen, axis) + starts[chosen]


def _search(request: Search) -> tuple[Array, Array]:
    partition = Partition.following([request.rows], [[0, 1]])
    cuts = partition.busy or partition.cuts
    if partition.axis != 0:
        cuts = [cut for cut in even_cuts([cut.device for cut in cuts], request.rows.shape[0]) if cut.length]
    calls: list[_ShardRequest] = []
    parts: list[Any] = [distribute(request.queries, None, cuts), distribute(request.rows, 0, cuts)]
    for cut, queries, rows in zip(cuts, *parts, strict=True):
        own = request._replace(queries=queries, rows=rows, k=min(request.k, cut.length))
        calls.append((cut, (len(request.queries), own.k), own))
    return _merge(calls, request.dtype, request.k, 1, request.metric == "dot")


def _topk(request: Selection) -> tuple[Array, Array]:
    x, k, axis, largest = request
    partition = Partition.following([x], [list(range(x.ndim))])
    calls: list[_ShardRequest] = []
    for cut, part in zip(partition.busy, distribute(x, partition.axis, partition.busy), strict=True):
        own = min(k, part.shape[axis])
        calls.append((cut, (*part.shape[:axis], own, *part.shape[axis + 1 :]), Selection(part, own, axis, largest)))
    return (
        _merge(calls, x.dtype, k, axis, largest) if partition.axis == axis else _gather(calls, x.dtype, partition.axis)
    )


def run_selection(request: Selection | Search) -> tuple[Array, Array]:
    """Its results have values."""
    if isinstance(request.rows if isinstance(request, Search) else request.x, np.ndarray):
        return REPRODUCIBLE._select(request)
    return _search(request) if isinstance(request, Search) else _topk(request)
