"""No partial product leaves the range, wherever a `prod` runs."""

import math
from fractions import Fraction

import numpy as np
import pytest
from arrays import BFLOAT16, LAYOUTS, assert_same_bits, widened
from order_model import prod_last_axis

import tensorcore as tc

DTYPES = [np.dtype(code) for code in ("f2", "f4", "f8", "c8", "c16")] + [BFLOAT16]
dtypes = pytest.mark.parametrize("dtype", DTYPES, ids=str)


def swinging(dtype, count):
    """Columns whose even lanes overflow and whose odd ones vanish, and then one of each kind of special product."""
    rng, step = np.random.default_rng(0), 2.0 ** {"f2": 13, "f8": 900, "c16": 900}.get(dtype.str[1:], 100)
    x = 2 ** rng.uniform(-0.03, 0.03, (count, 9))
    x = x * np.exp(1j * rng.uniform(0, 7, x.shape)) if dtype.kind == "c" else x * rng.choice([-1, 1], x.shape)
    x[0::2, 1:] *= step
    x[1::2, 1:] /= step
    x[-1, 4:7] = 0, np.inf, np.nan
    x[:, 7:] = step, 1 / step
    return x.astype(dtype)


def test_a_zero_beside_an_overflow_gives_zero():
    assert tc.prod(np.arange(400.0)) == 0


@dtypes
@pytest.mark.parametrize("count", [32, 70, 3000])
def test_it_has_the_bits_of_the_same_factors_brought_into_range(dtype, count, instruction_set):
    x = swinging(dtype, count)
    tame = widened(x[:, :4]).copy()
    tame[:, 1:] *= 2.0 ** -np.round(np.log2(abs(tame[:, 1:])))
    for layout in ("c", "fortran", "sliced"):
        got = tc.prod(LAYOUTS[layout](x), 0)
        assert_same_bits(got[:4], prod_last_axis(tame.T).astype(dtype))
        assert [got[4], got[8]] == [0, 0]
        assert [np.isfinite(got[5]), np.isnan(got[6]), np.isinf(got[7])] == [False, True, True]
        assert_same_bits(got, np.array([tc.prod(column) for column in x.T]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_subnormal_product_is_rounded_once(dtype):
    pairs = (np.random.default_rng(0).uniform(0.3, 1, (2, 1000)) * math.sqrt(np.finfo(dtype).tiny)).astype(dtype)
    assert_same_bits(tc.prod(pairs, 0), pairs[0] * pairs[1])


def test_a_complex_product_keeps_a_far_smaller_part():
    z = np.array([[1e300 + 1e-300j, 1e200], [1, 1e200]])
    assert tc.prod(z, 0).tolist() == [1e300 + 1e-300j, math.inf]


@pytest.mark.parametrize(("factor", "initial"), [(1e200, 1e-300), (1e-200, 1e300), (1e300, 5e-324), (1e300, 0.0)])
@pytest.mark.parametrize("kind", [float, complex])
def test_initial_can_bring_it_back_into_range(factor, initial, kind):
    want = float(Fraction(factor) ** 2 * Fraction(initial))
    assert tc.prod(np.full(2, factor, kind), initial=initial) == pytest.approx(want, rel=1e-15, abs=0)


def forms(x):
    return [{"axis": 0}, {"axis": None}, {"axis": 0, "initial": 2.0**-12}, {"axis": 0, "where": np.ones(x.shape, bool)}]


@dtypes
def test_it_has_the_same_bits_on_threads_shards_and_when_fused(dtype, two_workers, engine):
    x = swinging(dtype, 40_000)
    for options in forms(x)[:3]:
        with tc.options(threads=1):
            want = tc.prod(x, **options)
        with tc.options(threads=5):
            assert_same_bits(tc.prod(x, **options), want)
        assert_same_bits(tc.prod(tc.shard(x, two_workers), **options), want)
        assert_same_bits(tc.fuse(lambda x, options=options: np.prod(-(-x), **options))(x), want)  # noqa: B002


@pytest.mark.parametrize("dtype", ["f2", "f8", "c8"])
def test_it_has_the_same_bits_on_a_gpu(dtype, gpu):
    x = swinging(np.dtype(dtype), 1100)
    for options in forms(x)[::2]:
        assert_same_bits(tc.prod(tc.asarray(x, device=gpu), **options), tc.prod(x, **options))


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_accelerated_it_warns_only_of_what_its_result_shows(dtype):
    x = swinging(np.dtype(dtype), 64)
    with tc.accelerate(), np.errstate(all="raise"):
        for options in forms(x[:, :4]):
            assert_same_bits(np.prod(x[:, :4], **options), tc.prod(x[:, :4], **options))
        for column, fault in ((7, "overflow"), (8, "underflow")):
            with pytest.raises(FloatingPointError, match=fault):
                x[:, column].prod()
