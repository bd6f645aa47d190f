"""Ways to cut an array, and functions for workers to run. Workers import this module by its name."""

import functools
import gc
import os
import time
import tracemalloc
from pathlib import Path

import numpy as np
import psutil

import tensorcore as tc
from tensorcore.backends.pool import folds, tasks
from tensorcore.backends.pool.process_server import Store
from tensorcore.backends.pool.remote import compute
from tensorcore.backends.pool.sharded import ShardedArray


def cut(x, pool, *places):
    """`x` as a ShardedTensor whose shards meet at these rows."""
    parts = np.split(x, places)
    return tc.mstack(
        [tc.asarray(part, device=device) for part, device in zip(parts, pool.devices[: len(parts)], strict=True)]
    )


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def _only_result(function, x):
    (result,) = function(x)
    return np.array(result, x.dtype).reshape(x.shape)


def on_shards(function, s):
    """For a `function` that returns a list of one array like its argument."""
    pieces = [compute(x.device, x.shape, x.dtype, _only_result, function, x) for x in s._data.pieces]
    return tc.ShardedTensor._wrap(ShardedArray(pieces, 0))


def _pid(x):
    return [np.full_like(x, os.getpid())]


def worker_pids(pool):
    return on_shards(_pid, tc.shard(np.zeros(len(pool.devices), int), pool)).read().tolist()


def hold(folder, x):
    """Says that it has begun, and returns `x` once there is a file named "go"."""
    (Path(folder) / f"began-{os.getpid()}").touch()
    eventually((Path(folder) / "go").exists)
    return [x]


def have_begun(folder):
    return len(list(folder.glob("began-*")))


def fail(x):
    raise ZeroDivisionError("raised on purpose")


class StubbornError(KeyError):
    """Pickle cannot rebuild it."""

    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def fail_stubbornly(x):
    raise StubbornError("on", "purpose")


def thread_count(x):
    return [np.full_like(x, tc.get_num_threads())]


def _stored_bytes(x):
    (store,) = (found for found in gc.get_objects() if type(found) is Store)
    return [np.full_like(x, sum(getattr(value, "nbytes", 1000) for value in list(store._values.values())))]


def bytes_held(pool):
    """By the workers of a ProcessPool."""
    return on_shards(_stored_bytes, tc.shard([0] * len(pool.devices), pool)).read().sum()


def start_tracing():
    tracemalloc.start()


def stop_tracing():
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _call(function, x):
    return [np.full_like(x, function() or 0)]


def on_each_worker(function, pool):
    """The integers that `function` returns."""
    if pool.name == "dask":
        return list(pool._client.run(function).values())
    return on_shards(functools.partial(_call, function), tc.shard([0] * len(pool.devices), pool)).read().tolist()


def is_running(pid):
    """A process that has ended, but that nobody has waited for, is not."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


_blocks = [0]


def _noting_its_block(formula, block, *operands):
    if block[0] >= 1024:  # Less than a leaf is computed whole.
        _blocks.append(np.prod(block))
    return tasks.only_output(formula, block, *operands)


def watch_blocks():
    folds.only_output = _noting_its_block
    return 0


def largest_block():
    folds.only_output = tasks.only_output
    return max(_blocks)
