"""Pools as backends, and what they move and hold."""

import contextlib
import functools
import gc
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from arrays import assert_same_bits, draw
from sharding.workloads import bytes_held, eventually, hold, on_shards, thread_count

import tensorcore as tc
from tensorcore.backends.pool import channel, remote


def test_a_pool_is_a_backend(pool):
    assert pool.available
    assert pool.name in ("process", "dask")
    assert str(len(pool.devices)) in pool.info
    assert tc.get_backend(pool) is pool


def test_a_large_product_is_scattered_and_gathered(pool, monkeypatch):
    a, b, c = draw("i1", (2, 350, 700)), draw("i1", (700, 700), 1), draw("i1", 700, 2)
    devices, submit = set(), pool._submit
    monkeypatch.setattr(pool, "_submit", lambda device, *args: devices.add(device) or submit(device, *args))
    result = tc.gemm(a, b, c, alpha=3, backend=pool)
    assert type(result) is np.ndarray
    assert devices == set(pool.devices)
    assert_same_bits(result, tc.gemm(a, b, c, alpha=3))
    want = tc.matmul(a, b)
    with tc.options(backend=pool):
        assert tc.matmul(a, tc.pack(b), out=a) is a
    assert_same_bits(a, want)


def test_work_that_would_not_repay_the_transfer_runs_here(pool, monkeypatch):
    monkeypatch.setattr(pool, "_submit", None)
    x = draw("f4", (2000, 500))
    for function, operands in [(tc.add, (x, x)), (tc.sum, (x,)), (tc.matmul, (x, x[0])), (tc.dot, (x[:9], x[:9].T))]:
        assert_same_bits(function(*operands, backend=pool), function(*operands))


def test_threads_can_share_a_pool(pool):
    def work(seed):
        x = draw("f4", (5000, 9), seed)
        s = tc.shard(x, pool)
        assert_same_bits((s - s.mean(axis=0)).sum().read(), tc.sum(x - tc.mean(x, axis=0)))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(8)))


@pytest.mark.parametrize(
    ("arguments", "workers", "threads"), [({"n": 2}, 2, 3), ({"threads_per_worker": 4}, 1, 4), ({"n": 1}, 1, 7)]
)
def test_workers_share_out_the_cores(arguments, workers, threads):
    with tc.options(threads=7), tc.ProcessPool(**arguments) as pool:
        assert on_shards(thread_count, tc.shard([0] * workers, pool)).read().tolist() == [threads] * workers
        assert len(pool.devices) == workers


def test_bad_arguments_are_refused():
    for error, arguments in [(ValueError, [-1]), (TypeError, [2.0]), (TypeError, [True]), (ValueError, [1, 0])]:
        with pytest.raises(error, match="ProcessPool"):
            tc.ProcessPool(*arguments)
    with pytest.raises(TypeError, match=r"distributed\.Client, not str"):
        tc.DaskPool("a scheduler's address")


def test_a_pool_without_workers_says_so(start_cluster):
    with start_cluster(0) as client:
        for pool in (tc.ProcessPool(0), tc.DaskPool(client)):
            assert (pool.available, pool.devices) == (False, ())
            with pytest.raises(tc.BackendUnavailableError, match="no workers"):
                tc.shard([1], pool)
            with pytest.raises(tc.BackendUnavailableError, match="no workers"):
                tc.add(1, 2, backend=pool)
    assert "client is closed" in pool.info


@pytest.mark.parametrize("kind", ["process", "dask"])
def test_a_closed_pool_says_so(request, tmp_path, kind):
    with tc.ProcessPool(1) if kind == "process" else tc.DaskPool(request.getfixturevalue("client")) as pool:
        s, device = tc.shard([1.0, 2.0], pool), pool.devices[0]
    pool.close()
    assert (pool.available, pool.devices) == (False, ())
    calls = [
        s.read,
        s.try_read,
        s.sum,
        lambda: s + 1,
        lambda: s.save(tmp_path / "x"),
        lambda: tc.ones(1, device=device),
    ]
    for call in [*calls, lambda: tc.add(1, 2, backend=pool)]:
        with pytest.raises(tc.BackendUnavailableError, match="closed"):
            call()
    assert os.listdir(tmp_path) == []


@pytest.fixture
def traffic(monkeypatch):
    """The bytes of each message's arrays that this process sends to a worker, and the length of each pickle."""
    arrays, pickles, dump, write = [], [], channel._Pickler.dump, channel.Channel._write

    def counted_dump(self, message):
        dump(self, message)
        arrays.append(sum(x.nbytes for x in self.arrays))

    monkeypatch.setattr(channel._Pickler, "dump", counted_dump, raising=False)
    monkeypatch.setattr(
        channel.Channel, "_write", lambda self, data=b"": pickles.append(len(data)) or write(self, data)
    )
    return arrays, pickles


def test_a_right_operand_goes_once_to_each_worker_and_never_in_a_pickle(processes, traffic):
    arrays, pickles = traffic
    a, w = draw("f4", (10, 600)), draw("f4", (600, 1000), 1)
    s, packed = tc.shard(a, processes), tc.pack(w)
    for right, copies in [(w, 5), (packed, 5), (packed, 0), (tc.asarray(w, device=processes.devices[0]), 4)]:
        arrays.clear()
        assert_same_bits((s @ right).read(), tc.matmul(a, w))
        assert sum(arrays) == copies * w.nbytes
    assert max(pickles) < 4096


def test_folds_move_a_leaf_for_each_cut_and_a_few_partial_results(processes, traffic):
    arrays, _ = traffic
    x = draw("f4", (1000003, 2))
    s = tc.shard(x, processes)
    for call, leaf, partial in [(lambda: s.sum(axis=0), 1024 * 8, 8), (lambda: s.T @ s, 4096 * 16, 16), (s.max, 0, 4)]:
        arrays.clear()
        call().read()
        assert 0 < sum(arrays) <= 4 * (leaf + 20 * partial)


def test_a_loop_does_not_pile_up_copies_of_a_local_operand(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "_BACKLOG_BYTES", 100_000)
    w, s = np.eye(200), on_shards(functools.partial(hold, tmp_path), tc.shard(np.ones((5, 200)), pool))
    sent, replicate = [], pool._replicate
    monkeypatch.setattr(pool, "_replicate", lambda *args: sent.append((tmp_path / "go").exists()) or replicate(*args))
    once = s @ w
    with ThreadPoolExecutor(1) as thread:
        twice = thread.submit(tc.matmul, once, w)
        wait([twice], timeout=0.3)
        (tmp_path / "go").touch()
    assert sent == [False, True]
    assert (twice.result().read() == 1).all()


def test_the_caller_holds_no_copy_while_it_scatters_and_gathers(processes):
    x = np.ones((4000, 1000))
    tracemalloc.start()
    try:
        tc.add(tc.shard(x, processes), x, out=x)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (x == 2).all()
    assert peak < x.nbytes / 8


@contextlib.contextmanager
def no_collector():
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def test_dropping_a_tensor_frees_its_shards():
    with tc.ProcessPool(2) as pool, no_collector():
        x = np.ones((1000, 500))
        s, w = tc.shard(x, pool), tc.pack(x.T)
        product = s @ w
        float((product - product.mean(axis=0)).sum())
        assert bytes_held(pool) >= 5 * x.nbytes
        del s, w, product
        eventually(lambda: bytes_held(pool) < 1000)


def test_the_collector_may_free_shards_at_any_moment(processes):
    thresholds = gc.get_threshold()
    gc.set_threshold(1, 1, 10**6)
    try:
        for i in range(20):
            cycle = [tc.shard([i, i], processes) + 1]
            cycle.append(cycle)
            assert int(cycle[0].sum()) == 2 * i + 2
    finally:
        gc.set_threshold(*thresholds)
