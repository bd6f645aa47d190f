"""Fused calls on a pool against the local call."""

import threading

import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc


@pytest.fixture(scope="module")
def pool():
    with tc.ProcessPool(3) as pool:
        yield pool


def everything(x, w, rate):
    e = np.exp(x - x.max(-1, keepdims=True))
    centred = (x - x.mean(0)) * w * (1 - rate)
    return (
        e / e.sum(-1, keepdims=True),
        centred / np.sqrt((centred**2).sum(0) / x.shape[0]),
        (centred * x).sum(),
        (x * w).argmax(),
        (x * w).argmin(1),
        (x[:, None] * w[:, None]).sum(0),
        (x[None] + w[:, None, None]).sum(0),
        x.sum(1, keepdims=True)[None] > 0,
        w + 1,
    )


@pytest.mark.parametrize("rows", [1, 2, 2501])
@pytest.mark.parametrize("dtype", ["f2", "f8"])
def test_shards_give_the_bits_of_the_local_call(pool, dtype, rows):
    fused, x, w = tc.fuse(everything), draw(dtype, (rows, 7)), draw(dtype, 7, 1)
    want = fused(x, w, 0.1)
    for arguments in ((tc.shard(x, pool), w), (tc.shard(x.T, pool).T, w), (x, tc.shard(w, pool))):
        for got, expected in zip(fused(*arguments, 0.1), want, strict=True):
            assert isinstance(got, tc.ShardedTensor)
            assert_same_bits(got.read(), expected)


def test_results_are_cut_as_their_operands_are(pool):
    stacked = tc.mstack(
        [tc.full((n, 2), 1.0, device=device) for n, device in zip((4, 0, 1), pool.devices, strict=True)]
    )
    result = tc.fuse(lambda a: (a + 1).sum(1))(stacked)
    assert [tc.mselect(result, i).read().tolist() for i in range(3)] == [[4] * 4, [], [4]]


def test_the_workers_get_the_graph_and_not_the_function(pool):
    lock = threading.Lock()

    def function(a):
        with lock:
            return tc.erf(a)

    x = draw("f4", 100)
    assert_same_bits(tc.fuse(function)(tc.shard(x, pool)).read(), tc.erf(x))


def test_a_captured_number_a_flag_and_a_powers_type_are_followed(pool):
    def function(x, flag, digits, step):
        return x * rate * 10**digits + (step if flag is True and np.isscalar(step) else 0)

    fused, x = tc.fuse(function), draw("f4", 9)
    for case in ((0.5, True, 2), (0.25, True, 2), (0.25, False, 2), (0.25, False, -3)):
        rate, flag, digits = case
        got = fused(tc.shard(x, pool), flag, digits, np.float32(2)).read()
        assert_same_bits(got, function(x, flag, digits, np.float32(2)))


def test_a_tensor_on_a_device_gives_one_there(pool):
    fused, x = tc.fuse(lambda a, b: a[:, None] / (a * b).sum()), draw("f8", 50)
    result = fused(tc.asarray(x, device=pool.devices[1]), x)
    assert (type(result), result.device) == (tc.Tensor, pool.devices[1])
    assert_same_bits(result.read(), fused(x, x))
    with pytest.raises(ValueError, match="different devices"):
        fused(*(tc.asarray(x, device=device) for device in pool.devices[:2]))


def test_out_may_be_an_operand_or_a_local_array(pool):
    fused, x = tc.fuse(lambda a: (a - a.mean(), a * 2)), draw("f4", (10, 3))
    s, local = tc.shard(x, pool), np.zeros((10, 3))
    with pytest.raises(ValueError, match="out has shape"):
        fused(s, out=(s, local[1:]))
    got = fused(s, out=(s, local))
    assert got[0] is s
    assert got[1] is local
    assert_same_bits(s.read(), fused(x)[0])
    assert_same_bits(local, (x * 2).astype("f8"))
