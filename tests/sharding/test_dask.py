"""What is particular to a DaskPool."""

import contextlib
import functools
import gc
import operator
import os
import signal

import numpy as np
import pytest
from arrays import assert_same_bits, draw
from sharding.workloads import eventually, fail, have_begun, hold, on_shards, worker_pids

import tensorcore as tc
from tensorcore.backends.pool import dask_pool


def holders(client, tensor):
    futures = tensor.device._futures_of([piece.handle for piece in tensor._data.pieces])
    where = client.who_has(futures)
    return [where[future.key] for future in futures]


def test_a_dask_array_becomes_shards_and_back_on_the_cluster(cluster, client, processes, require, monkeypatch):
    da, x = require("dask.array"), draw("f4", (10, 6))
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "_gather", None)
        patch.setattr(cluster, "_scatter", None)
        s = tc.shard(da.from_array(x, chunks=(3, 4)) * 2, cluster)
        back = (s + 1).to_dask()
    assert back.chunks == ((4, 3, 3), (6,))
    assert_same_bits(back.compute(scheduler=client), x * 2 + 1)
    assert_same_bits(s.T.to_dask().compute(scheduler=client), x.T * 2)
    assert_same_bits(s.sum().to_dask().compute(scheduler=client), tc.sum(x * 2))
    for rows in (0, 2):
        assert_same_bits(tc.shard(da.from_array(x[:rows]), cluster).to_dask().compute(scheduler=client), x[:rows])
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        tc.shard(back[back > 0], cluster)
    with pytest.raises(TypeError, match="DaskPool"):
        tc.shard(back, processes)


def test_partial_results_merge_on_the_workers(cluster, client, monkeypatch):
    s = tc.shard(draw("f4", (30000, 2)), cluster)
    assert len({address for (address,) in holders(client, s)}) == 3
    monkeypatch.setattr(client, "gather", None)
    total = s.sum(axis=0)
    eventually(lambda: total.is_ready)
    assert all(holders(client, total))


def test_dropping_tensors_and_closing_the_pool_free_the_workers(client):
    def held():
        return {key for keys in client.has_what().values() for key in keys} - before

    before = {key for keys in client.has_what().values() for key in keys}
    with tc.DaskPool(client) as pool:
        s = tc.shard(np.ones((9, 2)), pool)
        doubled = s * 2
        assert float(doubled.sum()) == 36
        del s
        eventually(lambda: len(held()) == 3)
        array = doubled.to_dask()
    assert array.sum().compute(scheduler=client) == 36
    del array
    eventually(lambda: not held())
    assert doubled.shape == (9, 2)


def test_a_lost_worker_gives_the_right_answer_or_an_error(start_cluster, tmp_path):
    x, w = draw("f4", (9000, 200)), draw("f4", (200, 200), 1)
    np.save(tmp_path / "x.npy", x)
    with start_cluster(2) as client, tc.DaskPool(client) as pool:
        pids = worker_pids(pool)
        mapped, scattered = tc.shard(tmp_path / "x.npy", pool), tc.shard(x, pool)
        orphan = tc.shard(x, pool) * 2
        orphan.read()
        busy = on_shards(functools.partial(hold, tmp_path), mapped).sum(axis=0)
        doomed = scattered + 1
        eventually(lambda: have_begun(tmp_path) == 2)
        os.kill(pids[1], signal.SIGKILL)
        (tmp_path / "go").touch()
        assert_same_bits(busy.read(), tc.sum(x, axis=0))
        assert_same_bits((mapped @ w).read(), tc.matmul(x, w))
        for call in (doomed.read, orphan.read, scattered.read, lambda: scattered.sum().read()):
            with pytest.raises(tc.WorkerLostError, match="shard the data again"):
                call()
        assert_same_bits(tc.shard(x, pool).sum().read(), tc.sum(x))


def test_a_lost_copy_is_not_made_again_from_a_file_that_has_changed(start_cluster, tmp_path):
    np.save(tmp_path / "x.npy", np.ones(8))
    with start_cluster(2) as client, tc.DaskPool(client) as pool:
        copy = tc.shard(tmp_path / "x.npy", pool).copy()
        assert float(copy.sum()) == 8
        np.save(tmp_path / "x.npy", np.zeros(8))
        (address,) = holders(client, copy)[1]
        os.kill(client.run(os.getpid)[address], signal.SIGKILL)
        eventually(lambda: address not in client.nthreads())
        with pytest.raises(ValueError, match=r"x\.npy, which has changed"):
            copy.sum().read()


def test_losing_every_worker_is_an_error(start_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_pool, "_SECONDS_WITHOUT_WORKERS", 0)
    np.save(tmp_path / "x.npy", np.ones(4))
    with start_cluster(1) as client, tc.DaskPool(client) as pool:
        s = tc.shard(tmp_path / "x.npy", pool)
        client.cluster.scale(0)
        eventually(lambda: not pool.available)
        with pytest.raises(tc.WorkerLostError, match="no workers"):
            s.sum().read()


def test_a_fault_keeps_no_shard_alive(cluster, client):
    s = tc.shard(np.ones((9, 2)), cluster)
    keys = {future.key for future in s.device._futures_of([piece.handle for piece in s._data.pieces])}
    with pytest.raises(ZeroDivisionError):
        on_shards(fail, s).read()
    del s
    gc.collect()
    eventually(lambda: not keys & {key for held in client.has_what().values() for key in held})


def test_a_dask_block_function_cannot_change_the_tensor(cluster, client):
    s = tc.shard(np.ones((9, 2)), cluster)
    changed = s.to_dask().map_blocks(operator.iadd, 1, meta=np.ones((0, 0)))
    with contextlib.suppress(ValueError):  # A block that has moved to another worker is a copy, and may be written.
        changed.compute(scheduler=client)
    assert_same_bits(s.read(), np.ones((9, 2)))
