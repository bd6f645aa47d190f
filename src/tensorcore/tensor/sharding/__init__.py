"""Tensors whose rows lie on the workers of a pool."""

from tensorcore.backends.pool.dask_pool import DaskPool
from tensorcore.backends.pool.process_pool import ProcessPool
from tensorcore.tensor.sharding.creation import mselect, mstack, shard
from tensorcore.tensor.sharding.tensor import ShardedTensor

__all__ = ["DaskPool", "ProcessPool", "ShardedTensor", "mselect", "mstack", "shard"]
