"""The statistics that are no row of the table of reductions have one set of bits too."""

import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc

NORMS = [(None, None), (2, 0), (None, 1), (1, 0), (np.inf, 1), (-np.inf, 0), (0, 1), (3, 0), (1, None), (-np.inf, None)]
dtypes = pytest.mark.parametrize("dtype", ["i2", "f2", "f8", "c8"])


def check_norms(x, placed, forms=NORMS):
    for order, axis in forms:
        want = tc.linalg.norm(x, order, axis)
        assert_same_bits(tc.linalg.norm(placed, order, axis), want)
        assert_same_bits(np.linalg.norm(placed, ord=order, axis=axis), want)


def check_covariances(x, place, compare=assert_same_bits):
    weights = abs(draw("f8", len(x), 1))
    for options in ({}, {"aweights": weights}):
        want = tc.cov(x, rowvar=False, **options)
        compare(tc.cov(place(x), rowvar=False, **options), want)
        compare(np.cov(place(x.T.copy()), **options), want)
        compare(np.cov(place(x[:, 0]), place(x[:, 1:]).T, **options), want)
    compare(tc.cov(place(x[:, 0])), tc.cov(x[:, 0]))


@dtypes
def test_every_spelling_runs_them_on_a_tensor(dtype):
    x = draw(dtype, (9000, 3))
    check_norms(x, tc.asarray(x))
    check_covariances(x, tc.asarray)


@dtypes
def test_every_spelling_runs_them_on_shards(dtype, two_workers):
    x = draw(dtype, (13_000, 3))
    check_norms(x, tc.shard(x, two_workers))
    check_covariances(x, lambda x: tc.shard(x, two_workers))
    check_covariances(x, lambda x: tc.asarray(x, device=two_workers.devices[1]))


def test_every_spelling_runs_them_on_a_gpu(gpu):
    x = draw("f8", (300, 3))
    check_norms(x, tc.asarray(x, device=gpu), [(None, None), (1, 0)])
    check_covariances(x, lambda x: tc.asarray(x, device=gpu), lambda a, b: np.testing.assert_allclose(a.read(), b))


@dtypes
def test_a_norm_has_its_eager_bits_when_fused(dtype, engine):
    x = draw(dtype, (1100, 3))
    fused = tc.fuse(lambda x: [np.linalg.norm(np.maximum(x, x), order, axis) for order, axis in NORMS])
    for got, (order, axis) in zip(fused(x), NORMS, strict=True):
        assert_same_bits(got, tc.linalg.norm(x, order, axis))


@pytest.mark.parametrize("dtype", ["?", "f2", "c16"])
def test_both_extremes_take_one_pass_when_fused(dtype, engine, two_workers, capsys):
    for axis in (None, 0, 1):
        fused = tc.fuse(lambda x, axis=axis: (x.min(axis), x.max(axis), (x * x).max(axis), (x * x).min(axis)))
        fused.explain(draw(dtype, (2, 2)))
        assert "pass 2 of 2" in capsys.readouterr().out
        for shape in [(5000, 3), (40, 9000), (3000, 70)]:
            x = draw(dtype, shape)
            want = tc.min(x, axis), tc.max(x, axis), tc.max(tc.multiply(x, x), axis), tc.min(tc.multiply(x, x), axis)
            outs = tuple(np.empty_like(result) for result in want)
            for got in (fused(x), fused(x, out=outs), fused(tc.shard(x, two_workers))):
                for result, wanted in zip(got, want, strict=True):
                    assert_same_bits(result, wanted)
