"""Residuals and loss of orthogonality stay within a small multiple of n times epsilon."""

import hard_matrices as hard
import numpy as np
import pytest

import tensorcore as tc

# LAPACK's own tests allow 30 to 50.
MOST_ERROR = 10

# On either side of each size at which the algorithm changes.
SIZES = [1, 2, 3, 8, 9, 12, 13, 16, 17, 43, 130]
SHAPES = [(n, n) for n in SIZES] + [(1, 5), (5, 1), (16, 8), (3, 16), (16, 12), (17, 3), (50, 43), (43, 90), (260, 70)]

pytestmark = pytest.mark.parametrize("dtype", [np.float64, np.complex128])


def too_large(measure, matrices):
    errors = {name: np.max(measure(tc.linalg, a)) for name, a in matrices.items()}
    return {name: error for name, error in errors.items() if not error <= MOST_ERROR}


def regular(n, dtype):
    """Those with no pivot of zero and an inverse that a double can hold."""
    matrices = {name: a for name, a in hard.kinds(n, n, dtype).items() if name != "near underflow"}
    return {name: a for name, a in matrices.items() if tc.linalg.slogdet(a).sign != 0}


@pytest.mark.parametrize("n", SIZES)
def test_cholesky(n, dtype):
    assert too_large(hard.cholesky_error, hard.kinds(n, n, dtype)) == {}


@pytest.mark.parametrize("n", SIZES)
def test_solve_and_inverse(n, dtype):
    matrices = regular(n, dtype)
    assert {"random", "graded down", "graded up", "near overflow"} <= matrices.keys()
    assert too_large(hard.solve_error, matrices) == {}
    assert too_large(hard.inverse_error, matrices) == {}


@pytest.mark.parametrize("n", SIZES)
def test_eigh(n, dtype):
    assert too_large(hard.eigh_errors, hard.kinds(n, n, dtype, is_hermitian=True)) == {}


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_qr_svd_and_lstsq(shape, dtype):
    matrices, is_full = hard.kinds(*shape, dtype), sum(shape) % 3 == 0
    mode = "complete" if is_full else "reduced"
    assert too_large(lambda module, a: hard.qr_errors(module, a, mode), matrices) == {}
    assert too_large(lambda module, a: hard.svd_errors(module, a, is_full), matrices) == {}
    assert too_large(hard.lstsq_error, matrices) == {}


def test_sizes_with_wider_panels(dtype):
    n = 660 if dtype is np.float64 else 300
    a = {"random": hard.gaussian((n, n), dtype)}
    for measure in (hard.cholesky_error, hard.solve_error, hard.inverse_error, hard.qr_errors, hard.svd_errors):
        assert too_large(measure, a) == {}
    assert too_large(hard.eigh_errors, {"random": hard.definite((n,), dtype)}) == {}
    assert too_large(hard.svd_errors, {"tall": hard.gaussian((9000, 40), dtype)}) == {}


@pytest.mark.parametrize("n", [3, 30])
def test_subnormal_matrices_keep_what_digits_they_have(n, dtype):
    a = hard.definite((n,), dtype).round() * 2.0**-1060
    whole = a * 2.0**1000 * 2.0**60
    for function in (tc.linalg.eigvalsh, tc.linalg.svdvals):
        np.testing.assert_allclose(function(a) * 2.0**1000 * 2.0**60, function(whole), atol=2.0**-14, rtol=0)
    assert hard.orthogonality(tc.linalg.qr(a).Q) < MOST_ERROR


@pytest.mark.parametrize("n", [5, 40])
def test_a_diagonal_matrix_keeps_its_smallest_values(n, dtype):
    values = np.logspace(0, -250, n)
    a = np.diag(np.random.default_rng(0).permutation(values)).astype(dtype)
    np.testing.assert_array_equal(tc.linalg.svdvals(a), values)
    np.testing.assert_array_equal(tc.linalg.eigvalsh(a), values[::-1])


@pytest.mark.parametrize("n", [4, 40])
def test_a_determinant_survives_pivots_of_any_size(n, dtype):
    a = np.diag(np.repeat([2.0**1000, 2.0**-1000], n // 2)).astype(dtype)
    assert tc.linalg.det(a) == 1
    a = 2.0**1000 * np.eye(n, dtype=dtype)
    assert tc.linalg.det(a) == np.inf
    assert tc.linalg.slogdet(a).logabsdet == pytest.approx(1000 * n * np.log(2), rel=1e-15)
