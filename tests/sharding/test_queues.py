"""Long runs of calls that nobody waits for."""

import functools
import time

import numpy as np
import pytest
from arrays import assert_same_bits, draw
from sharding.workloads import (
    cut,
    eventually,
    have_begun,
    hold,
    on_each_worker,
    on_shards,
    start_tracing,
    stop_tracing,
)

import tensorcore as tc

ROUNDS = 60
CHAINS = {
    "sum with a cut inside a leaf": ((1_000_002,), lambda s, i: tc.sum(tc.multiply(s, i))),
    "sum of fewer rows than a leaf": ((500, 2000), lambda s, i: tc.sum(tc.multiply(s, i), axis=0)),
    "product cut along K": ((8000, 128), lambda s, i: tc.matmul(tc.multiply(s, i).T, s)),
    "operands with different cuts": ((1000, 1000), lambda s, i: tc.add(s, tc.multiply(s, i).T)),
}


def occupy(pool, folder):
    """Keeps the first worker busy until there is a file named "go"."""
    busy = on_shards(functools.partial(hold, folder), tc.shard([1], pool))
    eventually(lambda: have_begun(folder))
    return busy


@pytest.mark.parametrize(("shape", "term"), CHAINS.values(), ids=CHAINS)
def test_temporaries_do_not_pile_up_behind_a_slow_worker(pool, tmp_path, shape, term):
    x = draw("f4", shape)
    s = cut(x, pool, len(x) // 2)
    term(s, 0).read()
    on_each_worker(start_tracing, pool)
    busy = occupy(pool, tmp_path)
    total, want = 0, 0
    for i in range(ROUNDS):
        total = tc.add(total, term(s, i))
    for i in range(ROUNDS):
        want = tc.add(want, term(x, i))
    time.sleep(0.3)  # The other worker has the chance to run ahead.
    (tmp_path / "go").touch()
    assert_same_bits(total.read(), want)
    busy.read()
    shard_bytes = x.nbytes / 2
    assert max(on_each_worker(stop_tracing, pool)) < ROUNDS / 2 * shard_bytes


def test_a_queued_chain_is_dropped_with_its_result(pool, tmp_path):
    s, later = tc.shard([1], pool), tmp_path / "later"
    later.mkdir()
    (later / "go").touch()
    busy = occupy(pool, tmp_path)
    chain = s
    for _ in range(100):
        chain = chain + busy
    chain = on_shards(functools.partial(hold, later), chain)
    assert not chain.is_ready
    del chain
    (tmp_path / "go").touch()
    assert int((s + busy).sum()) == 2
    assert not have_begun(later)


def test_a_call_that_cannot_be_sent_fails_only_what_needs_it(pool):
    s = tc.shard(np.ones(9), pool)
    with pytest.raises(Exception, match=r"pickle|serialize"):
        (on_shards(functools.partial(hold, (x for x in ())), s) + 1).sum().read()
    assert float(s.sum()) == 9
