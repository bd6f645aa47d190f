"""Infinities, NaN, signed zeros and subnormals. Any warning fails a test here, as everywhere."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from arrays import INEXACT, REALS, assert_same_bits, widened

import tensorcore as tc


def specials(dtype):
    limits = ml_dtypes.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, limits.smallest_normal, 0.5, 1, 3, limits.max, np.inf]
    return np.array([*map(float, sizes), *(-float(size) for size in sizes), np.nan]).astype(dtype)


@pytest.mark.parametrize("dtype", REALS, ids=str)
@pytest.mark.parametrize("op", ["add", "subtract", "multiply", "divide"])
def test_arithmetic_on_special_values_equals_numpy_without_a_warning(instruction_set, op, dtype):
    x = specials(dtype)
    with np.errstate(all="ignore"):
        want = getattr(np, op)(x[:, None], x)
    with np.errstate(all="raise"):
        assert_same_bits(getattr(tc, op)(x[:, None], x), want)
        assert_same_bits(tc.negative(x), -x)


@pytest.mark.parametrize("dtype", ["f2", "f4", "c8"])
def test_scalars_and_casts_that_overflow_raise_no_warning(dtype):
    x = np.ones(3, dtype)
    with np.errstate(all="raise"):
        results = [
            tc.add(x, 1e300),
            tc.add(x, 1e300, dtype=dtype),
            tc.add(x, np.float64(1e300), out=x.copy()),
            tc.gemm(x, x, alpha=1e300),
            tc.gemm(x, x, 1e300, beta=np.float64(1e300), dtype=dtype),
        ]
    assert all(np.isinf(result).all() for result in results)


def test_the_mean_of_nothing_is_nan_without_a_warning():
    assert np.isnan(tc.mean(np.zeros((0, 3)), 0)).tolist() == [True] * 3


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_maximum_and_minimum_spread_nan_and_put_minus_zero_first(instruction_set, dtype):
    x = specials(dtype)
    pairs = np.array(list(itertools.product(x, x)), dtype)
    for elementwise, reduce, pick in ((tc.maximum, tc.max, max), (tc.minimum, tc.min, min)):
        want = [
            np.nan if np.isnan(pair).any() else pick(pair, key=lambda v: (v, np.copysign(1, v)))
            for pair in pairs.astype(float)
        ]
        for got in (elementwise(*pairs.T.copy()), reduce(pairs, 1), reduce(pairs.T.copy(), 0)):
            assert_same_bits(got, np.array(want).astype(dtype))


@pytest.mark.parametrize("dtype", INEXACT, ids=str)
@pytest.mark.parametrize("length", [2, 9, 70, 300])
def test_a_lone_nan_or_zero_of_the_other_sign_is_found_at_any_position(instruction_set, dtype, length):
    def with_diagonal(usual, lone):
        x = np.where(np.eye(length, dtype=bool), lone, usual).astype(dtype)
        return [(x, 0), (x, 1)]

    for x, axis in with_diagonal(1.0, np.nan) + with_diagonal(np.inf, -np.nan):
        for op in (tc.max, tc.min, tc.sum):
            assert np.isnan(widened(op(x, axis))).all()
        for op in (tc.argmax, tc.argmin):
            assert op(x, axis).tolist() == list(range(length))
    for op, zero in ((tc.max, 0.0), (tc.min, -0.0)):
        for x, axis in with_diagonal(-zero, zero) if dtype.kind != "c" else []:
            assert_same_bits(op(x, axis), np.full(length, zero, dtype))


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_extremes_are_lexicographic(instruction_set, dtype):
    x = np.array([complex(p, q) for p, q in itertools.product([1, np.inf, -2], [3, -np.inf, 5])] * 5, dtype)
    for op in ("max", "min", "argmax", "argmin"):
        assert getattr(tc, op)(x) == getattr(np, op)(x)
    for op in ("maximum", "minimum"):
        assert_same_bits(getattr(tc, op)(x[:, None], x), getattr(np, op)(x[:, None], x))
    x[20] = complex(0, np.nan)
    assert np.isnan([tc.max(x), tc.min(x), tc.maximum(x, 9)[20], tc.minimum(-9, x)[20]]).all()


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_division_survives_extreme_sizes_and_zero_as_numpys_does(instruction_set, dtype):
    big = float(np.finfo(dtype).max) / 8
    a = np.array([big + big * 1j, 1 / big + 1j / big, 1 + 1j, 1, 0, 1 + 1j], dtype)
    b = np.array([big - big * 1j, 1 / big - 1j / big, 0, 0, 0, np.inf], dtype)
    with np.errstate(all="ignore"):
        want = a / b
    np.testing.assert_allclose(tc.divide(a, b).view(a.real.dtype), want.view(a.real.dtype), atol=1e-5)


@pytest.mark.parametrize("dtype", INEXACT, ids=str)
@pytest.mark.parametrize(("m", "k", "n"), [(1, 1, 1), (2, 40, 70), (19, 300, 21)])
def test_zero_times_infinity_is_nan_and_spoils_only_its_own_column(instruction_set, dtype, m, k, n):
    a, b = np.zeros((m, k), dtype), np.ones((k, n), dtype)
    b[-1, -1] = np.inf
    for right in (b, np.asfortranarray(b), tc.pack(b)):
        for got in (tc.matmul(a, right), tc.matmul(a[0], right), tc.gemm(a + 1, right, alpha=0)):
            assert (np.isnan(widened(got)) == (np.arange(n) == n - 1)).all()
    for got in (tc.scale(b, 0), tc.dot(0, b)):
        assert np.isnan(widened(got)[-1, -1])


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_subnormals_are_kept(instruction_set, dtype):
    least = float(ml_dtypes.finfo(dtype).smallest_subnormal)
    x, ones = np.full((40, 40), least).astype(dtype), np.ones((40, 40), dtype)
    for got in (tc.sum(x, 0), tc.sum(x, 1), tc.matmul(x, ones), tc.matmul(ones[:2], x.T), tc.dot(x, ones[0])):
        assert (got.astype(float) == 40 * least).all()
    assert float(tc.max(x)) == float(tc.mean(x)) == least
