import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc


def assert_same(got, wanted):
    for own, local in zip(got, wanted, strict=True):
        assert own.device == "cpu"
        assert_same_bits(own.read(), local)


@pytest.mark.parametrize(("dtype", "metric"), [("f4", "dot"), ("f2", "l2"), ("i1", "dot"), ("u1", "hamming")])
@pytest.mark.parametrize("count", [2, 23, 4000])
def test_a_search_has_the_local_answer(pool, dtype, metric, count):
    rows = draw(dtype, (50, 24))[np.random.default_rng(0).integers(0, 50, count)]
    queries, k = draw(dtype, (7, 24), 1), min(count, 10)
    wanted = tc.search(queries, rows, k, metric)
    for placed in (tc.shard(rows, pool), tc.shard(rows.T, pool).T, tc.asarray(rows, device=pool.devices[1])):
        assert_same(tc.search(queries, placed, k, metric), wanted)
    assert_same(tc.search(tc.shard(queries, pool), rows, k, metric), wanted)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("largest", [True, False])
def test_topk_has_the_local_answer(pool, axis, largest):
    x = draw("u1", (33, 20)) % 5
    for k in (0, 1, 12):
        for placed in (tc.shard(x, pool), tc.asarray(x, device=pool.devices[0])):
            assert_same(tc.topk(placed, k, axis, largest), tc.topk(x, k, axis, largest))


@pytest.mark.parametrize("dtype", ["f2", "f4", "i1"])
def test_packed_weights_and_scales_meet_shards(pool, dtype):
    x, w, scales = draw(dtype, (30, 40)), draw(dtype, (40, 100), 1), draw("f2" if dtype == "f2" else "f4", (30, 1), 2)
    wanted = tc.gemm(x, w, scales, alpha=scales, beta=scales)
    for rows in (tc.shard(x, pool), tc.shard(x.T, pool).T):
        for factor in (scales, tc.shard(scales, pool)):
            assert_same_bits(tc.gemm(rows, tc.pack(w), scales, alpha=factor, beta=factor).read(), wanted)
        assert_same_bits(tc.matmul(rows, tc.pack(w)).read(), tc.matmul(x, w))
