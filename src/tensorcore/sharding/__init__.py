"""Runs operations on the workers of a pool, with the bits of the local call.

`pool.py` is the small interface that `process_pool.py` and `dask_pool.py` implement. All else is written over it:
`remote.py` is an array on one worker, `sharded.py` an array cut across several, `operations.py` decides what runs
where, and `tree.py` with `folds.py` merges partial results in the order of the local kernels.
`waiting.py` says what code that runs on the caller's thread may do, so that Ctrl-C leaves a pool in working order.

`computed.py` is the private way in for code that brings its own kernel. There, `function` is picklable (a functools
partial of a module's function, or an instance of a module's class), and runs on the workers with a NumPy array for
each argument. The arguments are ShardedTensors, Tensors and arrays that broadcast together, at least one of them
sharded. Each is cut along the sharded axis, unless it is broadcast along it. Arguments must not be written to.

``sharded_axis(arguments) -> int | None``
    The axis of the broadcast shape that is cut. None means that one worker gets everything.
``map_shards(name, function, arguments, results) -> list[ShardedTensor]``
    One call for each shard that has rows. `results` holds a ``(shape, dtype, axis)`` for each array in the sequence
    that `function` returns: the whole result's shape, and which of its axes the sharded axis has become.
``reduce_shards(name, function, arguments, request) -> ShardedTensor``
    The reduction, over any axes, of the one array that an elementwise `function` returns. It is called on blocks of a
    few MiB, so that array never exists. `request` is ``ops.reductions.reduce_request`` of anything with its shape
    and dtype. The bits are those of the local reduction of the C-contiguous whole.
"""

from tensorcore.sharding.creation import mselect, mstack, shard
from tensorcore.sharding.dask_pool import DaskPool
from tensorcore.sharding.process_pool import ProcessPool
from tensorcore.sharding.tensor import ShardedTensor

__all__ = ["DaskPool", "ProcessPool", "ShardedTensor", "mselect", "mstack", "shard"]
