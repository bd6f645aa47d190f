"""Turns a dask array into shards and back, on the cluster."""

from __future__ import annotations

import importlib
import math
from typing import Any

from tensorcore._shelter import sheltered
from tensorcore.backends.pool import tasks
from tensorcore.backends.pool.dask_pool import DaskPool
from tensorcore.backends.pool.remote import Handle, compute, submit
from tensorcore.backends.pool.sharded import Cut, ShardedArray
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import DType, Shape


def describe(x: Any) -> tuple[Shape, DType]:
    if any(map(math.isnan, x.shape)):
        raise ValueError(f"shard: the dask array has shape {x.shape}; call its compute_chunk_sizes() first")
    return tuple(map(int, x.shape)), dtypes.element_type("shard", x.dtype)


def _computed_blocks(x: Any, shape: Shape, cuts: list[Cut], pool: DaskPool) -> list[Handle]:
    rows = x.rechunk((tuple(cut.length for cut in cuts if cut.length), *shape[1:]))
    return [pool._hold(future) for future in pool._client.compute(list(rows.to_delayed().flat))]


def from_dask(x: Any, shape: Shape, dtype: DType, cuts: list[Cut], pool: DaskPool) -> ShardedArray:
    blocks = iter(sheltered(_computed_blocks, x, shape, cuts, pool) if math.prod(shape) else [])
    pieces = []
    for cut in cuts:
        own = cut.shape_in(shape, 0)
        block = next(blocks) if math.prod(own) else None
        pieces.append(compute(cut.device, own, dtype, tasks.checked, block, own, dtype, "shard: a dask array's chunk"))
    return ShardedArray(pieces, 0)


def to_dask(x: ShardedArray) -> Any:
    if not isinstance(x.backend, DaskPool):
        raise TypeError("to_dask: the tensor is on a ProcessPool; shard it on a tc.DaskPool, or use read() or save()")
    x.backend._check_open()
    array = importlib.import_module("dask.array")
    pieces = [piece for piece in x.pieces if piece.size]
    # The dask array has futures of its own, which outlive the tensor and the pool.
    futures = x.backend._disown([submit(piece.device, tasks.lent, piece) for piece in pieces])
    chunks = [array.from_delayed(future, piece.shape, x.dtype) for piece, future in zip(pieces, futures, strict=True)]
    if not chunks:
        return array.empty(x.shape, dtype=x.dtype, chunks=-1)
    return array.concatenate(chunks, x.axis) if chunks[1:] else chunks[0]
