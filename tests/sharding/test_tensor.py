"""ShardedTensor, and Tensors on a pool's devices."""

import copy
import functools
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from arrays import assert_same_bits, draw
from sharding.workloads import cut, hold, on_shards

import tensorcore as tc


@pytest.mark.parametrize(("rows", "lengths"), [(12, [3, 3, 2, 2, 2]), (5, [1] * 5), (2, [1, 1, 0, 0, 0])])
def test_rows_are_split_evenly(processes, rows, lengths):
    x = draw("f4", (rows, 2))
    s = tc.shard(x, processes)
    shards = [tc.mselect(s, i) for i in range(5)]
    assert [len(shard) for shard in shards] == lengths
    assert tuple(shard.device for shard in shards) == processes.devices
    assert_same_bits(np.concatenate([shard.read() for shard in shards]), x)
    assert (s.shape, s.dtype, s.ndim, s.size, len(s), s.device) == (x.shape, x.dtype, 2, x.size, rows, processes)


@pytest.mark.parametrize("rows", [6, 300000])
def test_local_operands_are_read_before_the_call_returns(pool, rows):
    x = np.ones((rows, 3))
    s = tc.shard(x, pool)
    total = s + x
    x[...] = 7
    assert (total.read() == 2).all()
    s.read()[...] = 9
    assert (s.read() == 1).all()


def test_results_are_not_waited_for(pool, tmp_path):
    s = tc.shard(np.arange(6.0), pool)
    total = (on_shards(functools.partial(hold, tmp_path), s) * 2).sum()
    assert not total.is_ready
    assert total.try_read() is None
    assert "shape=()" in repr(total)
    assert s.try_read().tolist() == [0, 1, 2, 3, 4, 5]  # Busy workers still hand out what is ready.
    (tmp_path / "go").touch()
    assert float(total) == 30
    assert total.is_ready
    assert total.try_read() == 30


def test_operators_and_numpy_calls_stay_on_the_workers(pool):
    x, w = draw("f8", (7, 3)), draw("f8", (3, 3), 1)

    def program(x):
        y = (1 - x @ w) / x.max(axis=1, keepdims=True) + tc.asarray(w[0]) * -x
        y -= np.mean(y, axis=0)
        return np.maximum(y, 0).astype("f4") @ tc.pack(w)

    result = program(tc.shard(x, pool))
    assert isinstance(result, tc.ShardedTensor)
    assert_same_bits(result.read(), program(tc.asarray(x)).read())


def test_local_and_placed_operands_broadcast_against_shards(processes):
    x = draw("f4", (6, 3))
    s = cut(x, processes, 1, 1, 4)
    for other in (x[0], x[:1], x[:, :1], draw("f4", (2, 6, 3)), np.float32(2)):
        want = tc.subtract(other, x)
        assert_same_bits(tc.subtract(other, s).read(), want)
        assert_same_bits((tc.asarray(other, device=processes.devices[4]) - s).read(), want)
    assert_same_bits((tc.shard(x[:1], processes) * x).read(), x[:1] * x)
    assert_same_bits((s + tc.shard(x, processes)).read(), x + x)


def test_out_of_every_kind(pool):
    x = draw("f4", (7, 3))
    s = tc.shard(x, pool)
    for dtype in ("f4", "f8"):
        zeros = np.zeros_like(x, dtype)
        outs = [
            zeros.copy("F"),
            tc.asarray(zeros.copy()),
            tc.asarray(zeros, device=pool.devices[1]),
            cut(zeros, pool, 5),
        ]
        for out in outs:
            assert tc.add(s, 1, out=out) is out
            assert_same_bits(out, (x + 1).astype(dtype))
            assert tc.matmul(x, np.eye(3, dtype="f4"), out=out) is out
            assert_same_bits(out, x.astype(dtype))
            assert tc.max(x[None] * 2, axis=0, out=out) is out
            assert_same_bits(out, (x * 2).astype(dtype))
    total = np.zeros(())
    assert tc.sum(s, out=total) is total
    assert total == tc.sum(x)


def test_writes_show_in_views_but_not_in_copies_or_earlier_results(pool):
    top, bottom = tc.zeros((1, 2), device=pool.devices[1]), tc.ones((2, 2), device=pool.devices[0])
    s = tc.mstack([top, bottom])
    earlier, copied, transposed = s + 0, copy.deepcopy(s), s.T
    top += 5
    tc.mselect(s, -1)[1, 0] = 7
    assert transposed.read().tolist() == [[5, 1, 7], [5, 1, 1]]
    s *= 2
    assert bottom.read().tolist() == [[2, 2], [14, 2]]
    s.write(np.full((3, 2), 4.0))
    assert top.read().tolist() == [[4, 4]]
    assert earlier.read().tolist() == copied.read().tolist() == [[0, 0], [1, 1], [1, 1]]


VIEWS = [
    lambda x: x[1:, ::-2],
    lambda x: x[2, 3],
    lambda x: x[:0],
    lambda x: x[[0, 2], None],
    lambda x: x[np.arange(24).reshape(4, 6) % 5 == 0],
    lambda x: x.reshape(2, -1, 3).swapaxes(0, 2),
    lambda x: x.T.reshape(24),
    lambda x: x.T.ravel(),
    lambda x: x.T.ravel("K"),
    lambda x: x.T.ravel("A"),
    lambda x: x[:, ::2].ravel(),
    lambda x: x.ravel(),
    lambda x: x.flatten("F"),
    lambda x: x.copy("F"),
    lambda x: x[:1].squeeze(0),
    lambda x: x.astype("i1"),
]


@pytest.mark.parametrize("view", VIEWS)
def test_a_placed_tensor_has_the_views_of_a_local_one(pool, view):
    here = tc.asarray(np.arange(24.0).reshape(4, 6))
    there = here.to(pool.devices[1])
    want, got = view(here), view(there)
    assert_same_bits(got.read(), want.read())
    assert (got.base is there) == (want.base is here)
    want += 100
    got += 100
    want[...] = want * 2
    got[...] = got * 2
    assert_same_bits(got.read(), want.read())
    assert_same_bits(there.read(), here.read())


def test_placed_tensors_compute_on_their_device(pool):
    x = draw("f4", (4, 4))
    t = tc.asarray(x, device=pool.devices[2])
    result = (t @ t.T + x).sum(axis=0)
    assert (type(result), result.device) == (tc.Tensor, pool.devices[2])
    assert_same_bits(result.to(pool.devices[0]).read(), tc.sum(tc.matmul(x, x.T) + x, axis=0))
    assert_same_bits(tc.shard(t, pool).read(), x)
    assert_same_bits(
        tc.mselect(tc.shard(tc.shard(x, pool).T, pool), 1).read(), np.array_split(x.T, len(pool.devices))[1]
    )


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "sharding.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["scatter"].shape == (64, 64)


def test_mistakes_are_refused_at_the_call(processes, cluster):
    first, second = processes.devices[:2]
    s, t = tc.shard(np.ones((4, 3)), processes), tc.ones((2, 3), device=first)
    for error, message, call in [
        (ValueError, "no rows", lambda: tc.shard(1.0, processes)),
        (TypeError, "pool must be", lambda: tc.shard([1], "simd")),
        (TypeError, "string", lambda: tc.shard(np.array(["a"]), processes)),
        (ValueError, "do not align", lambda: s @ s),
        (ValueError, "broadcast", lambda: s + np.ones(4)),
        (ValueError, "no values", lambda: tc.shard(np.ones(0), processes).max()),
        (ValueError, "not of one pool", lambda: s + tc.shard(np.ones((4, 3)), cluster)),
        (ValueError, "cannot reach", lambda: tc.sum(s, backend="portable")),
        (ValueError, "different devices", lambda: t + t.to(second)),
        (TypeError, r"numpy.spacing .*\.read\(\)", lambda: np.spacing(s)),
        (TypeError, "dtype float64, not float32", lambda: s.read("f4")),
        (TypeError, "cannot be pickled", lambda: pickle.dumps(s)),
        (TypeError, "cannot be pickled", lambda: pickle.dumps(processes)),
        (TypeError, "tc.shard", lambda: tc.ShardedTensor()),
        (TypeError, "DaskPool", s.to_dask),
        (IndexError, "no shard 5", lambda: tc.mselect(s, 5)),
        (TypeError, "ShardedTensor", lambda: tc.mselect(t, 0)),
        (IndexError, "out of bounds", lambda: t[2]),
        (ValueError, "broadcast", lambda: t.__setitem__(0, [1, 2])),
        (ValueError, "no tensors", lambda: tc.mstack([])),
        (TypeError, "ndarray", lambda: tc.mstack([np.ones(2)])),
        (ValueError, "on cpu", lambda: tc.mstack([tc.ones(2)])),
        (ValueError, "its own device", lambda: tc.mstack([t, t])),
        (ValueError, "different pools", lambda: tc.mstack([t, t.to(cluster.devices[0])])),
        (ValueError, "do not join", lambda: tc.mstack([t, t.T.to(second)])),
        (TypeError, "float64 and int8", lambda: tc.mstack([t, t.astype("i1").to(second)])),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_an_integer_rounds_once_on_its_way_to_bfloat16(pool, require):
    bfloat16 = require("ml_dtypes").bfloat16
    assert tc.shard([2**24 + 2**16 + 1] * 7, pool).astype(bfloat16).read().tolist() == [2**24 + 2**17] * 7


def test_numpys_other_spellings_of_products_run_on_shards(processes):
    x = draw("f4", (9, 300))
    assert np.linalg.matmul(tc.shard(x, processes), x.T).read().tobytes() == tc.matmul(x, x.T).tobytes()
    assert np.cov(tc.asarray(x[0])).read().shape == ()
    assert tc.cov(tc.shard(x[:0], processes)).read().shape == (0, 0)
