"""Functions of complex values, against the C library's in NumPy."""

import itertools

import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.parametrize("dtype", ["complex64", "complex128"]),
]


def grid(sizes, dtype):
    parts = [*sizes, *(-size for size in sizes)]
    return np.array([complex(*z) for z in itertools.product(parts, parts)]).astype(dtype)


def assert_parts_close(got, want, epsilons):
    """Each part by itself, with the signs of zeros."""
    info = np.finfo(got.dtype)
    got, want = got.view(info.dtype), want.astype(got.dtype).view(info.dtype)
    np.testing.assert_allclose(got, want, rtol=epsilons * info.eps, atol=2 * info.smallest_subnormal)
    np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))


@pytest.mark.parametrize("name", ["sqrt", "exp", "log", "reciprocal", "sign", "conjugate", "rint"])
def test_zeros_infinities_nans_and_branch_cuts_are_numpys(name, dtype):
    z = grid([0.0, 1.0, 2.5, np.inf, np.nan], dtype)
    # C leaves the sign of some parts open beside a NaN, and that of a zero length's parts without an angle.
    is_open = np.isnan(z) | ((name == "exp") & np.isinf(z.imag))
    got, want = getattr(tc, name)(z), getattr(np, name)(z)
    assert_parts_close(got[~is_open], want[~is_open], 4)
    np.testing.assert_array_equal(*(abs(x[is_open].view(z.real.dtype)) for x in (got, want)))


@pytest.mark.parametrize("name", ["sqrt", "exp", "log"])
def test_each_part_is_accurate_at_every_size(name, dtype):
    info = np.finfo(dtype)
    overflow = float(np.log(info.max))
    sizes = [info.smallest_subnormal, info.tiny, 1e-20, 0.6, 0.8, 1, 3, overflow + 0.2, 2 * overflow, 1e20, info.max]
    near_the_circle = np.exp(1j * draw("f8", 500)) * (1 + draw("f8", 500, 1) / 1000)
    z = np.concatenate([grid(sizes, dtype), draw(dtype, 2000) * 5, near_the_circle], dtype=dtype)
    assert_parts_close(getattr(tc, name)(z), getattr(np, name)(z.astype(np.clongdouble)), 4)


def test_a_power_is_accurate_for_any_exponent(dtype):
    a, b = draw(dtype, 2000), draw(dtype, 2000, 1)
    for exponent in (b, b.real, 2.5, 101, 1j):
        exact = a.astype(np.clongdouble) ** exponent
        # The logarithm's rounding is magnified by its size.
        allowed = 3 * np.finfo(dtype).eps * (1 + abs(np.log(a) * exponent)) * abs(exact) + np.finfo(dtype).tiny
        assert (abs(tc.power(a, exponent) - exact) <= allowed)[abs(exact) < np.finfo(dtype).max].all()


def test_a_power_of_zero_is_numpys(dtype):
    zero, exponents = np.zeros(1, dtype), [0, 1, 0.5, 3.3, 2 + 1j, -1, -2, -0.5, -1 + 1j, 1j]
    for exponent in (*exponents, np.array(exponents, dtype)):
        np.testing.assert_array_equal(*(x.view(zero.real.dtype) for x in (tc.power(zero, exponent), zero**exponent)))


def test_a_power_has_the_same_bits_whether_its_exponent_is_known_or_not(dtype):
    z = np.concatenate([grid([0.0, 1.0, np.inf], dtype), draw(dtype, 50)])
    for exponent in (0, 1, 2, 3, 7, 64, 100, 101, -1, -2, -5, -100, 0.5, 1.5):
        assert_same_bits(tc.power(z, exponent), tc.power(z, np.full_like(z, exponent)))


@pytest.mark.parametrize("name", ["sqrt", "exp", "log"])
def test_the_sign_of_a_nan_reaches_no_other_value(name, dtype):
    z = np.array([complex(re, np.nan) for re in (-np.inf, np.inf, 0, -1)], dtype)
    assert_same_bits(getattr(tc, name)(z), getattr(tc, name)(z.conj()))
