"""An accelerated statistic is still NumPy's, warnings included, and has our bits."""

import itertools

import numpy as np
import pytest
from accelerator.observing import DTYPES, Subclass, calling, check, check_all, values
from arrays import assert_same_bits

import tensorcore as tc

NAMES = ["var", "std", "nansum", "nanmean", "nanvar", "nanstd", "nanmin", "nanmax"]
RNG = np.random.default_rng(3)
X = RNG.uniform(0.5, 1.5, (3, 4, 5))
SPECIAL = [
    np.array([[1.0, np.nan], [2.0, np.nan]]), np.array([[1.0, np.inf], [2.0, 3.0]]), np.array([[1e308, 1], [1e308, 2]]),
    np.ones((1, 2)), np.empty((0, 2)), X.view(Subclass), np.ma.array(X, mask=X > 1), X.T, X.tolist(), np.float64(2),
]  # fmt: skip


@pytest.mark.parametrize("name", NAMES)
def test_dtypes_axes_and_special_values_get_numpys_answer(name):
    arrays = [*(values(dtype, (3, 4)) for dtype in DTYPES), *SPECIAL]
    cases = itertools.product(enumerate(arrays), (None, 0, (0, 1), 5))
    check_all({(i, axis): calling(getattr(np, name), x, axis) for (i, x), axis in cases}, 64)


@pytest.mark.parametrize("function", [np.var, np.ndarray.std, np.nanvar])
@pytest.mark.parametrize(
    "options",
    [{"ddof": 1}, {"ddof": 3}, {"ddof": 4.5}, {"dtype": "f4"}, {"dtype": int}, {"keepdims": True}, {"where": X > 0.6}],
)
def test_options_of_a_variance_mean_what_they_do_in_numpy(function, options):
    for x in (X, X.astype("f4"), (X * 9).astype("i1"), X * 1j, np.zeros_like(X)):
        check(lambda x=x: function(x, 0, **options), 256)


@pytest.mark.parametrize("order", [None, 0, 1, 2, -1, 3, np.inf, -np.inf, "fro", "nuc", "other"])
def test_norms_get_numpys_answer(order):
    arrays = [
        X,
        X[0],
        X[0, 0],
        X[0].astype("f4"),
        (X[0] * 9).astype(int),
        X[0, 0] * 1j,
        X[0, 0] > 1,
        np.zeros(3),
        SPECIAL[1][0],
    ]
    cases = itertools.product(enumerate(arrays), (None, -1, (0, 1)))
    check_all({(i, axis): calling(np.linalg.norm, x, order, axis) for (i, x), axis in cases}, 32)


def test_covariances_get_numpys_answer():
    m = X[0] + np.arange(5)
    arrays = [m, m[0], m[:, :1], m[:1], m.astype("f4"), (m * 9).astype("i2"), m * (1 + 2j), X, SPECIAL[0]]
    options = [(), (m,), (None, False), (None, True, True), (None, True, False, 5)]
    check_all(
        {
            (i, j): calling(np.cov, x, *more)
            for (i, x), (j, more) in itertools.product(enumerate(arrays), enumerate(options))
        },
        10**4,
    )


def test_a_covariance_warns_of_an_infinity(accelerated):
    with pytest.warns(RuntimeWarning) as caught:
        result = np.cov(SPECIAL[1])
    assert str(caught[0].message) == "invalid value encountered in subtract"
    np.testing.assert_array_equal(result, [[np.nan, np.nan], [np.nan, 0.5]])


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_they_have_our_bits(accelerated, axis):
    x = RNG.standard_normal((1500, 70)).astype("f4")
    for name in NAMES:
        assert_same_bits(getattr(np, name)(x, axis), getattr(tc, name)(x, axis))
    assert_same_bits(x.std(axis, ddof=1), tc.std(x, axis, ddof=1))
    assert_same_bits(np.linalg.norm(x, axis=axis), tc.linalg.norm(x, axis=axis))
    assert_same_bits(np.cov(x, rowvar=False), tc.cov(x, rowvar=False))


@pytest.mark.parametrize("function", [np.var, np.std, np.nanvar, np.linalg.norm, np.ndarray.var, np.cov])
def test_an_underflow_is_raised_where_errstate_asks_for_it(function):
    def call():
        with np.errstate(under="raise"):
            return function(np.array([1e-200, 3e-200, 4e-200]))

    check(call)
