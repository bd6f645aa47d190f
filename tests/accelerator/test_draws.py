"""A seeded program gets its old draws from a multivariate normal."""

import sys

import numpy as np
import pytest

import tensorcore as tc
from tensorcore.cli.compare import older_machine

DRAWS = {
    "Generator": lambda *arguments: np.random.default_rng(0).multivariate_normal(*arguments),
    "eigh": lambda *arguments: np.random.default_rng(0).multivariate_normal(*arguments, method="eigh"),
    "cholesky": lambda *arguments: np.random.default_rng(0).multivariate_normal(*arguments, method="cholesky"),
    "RandomState": lambda *arguments: np.random.RandomState(0).multivariate_normal(*arguments),
}


def covariances():
    rng = np.random.default_rng(1)
    factors = [rng.standard_normal((n, n + 2)) for n in [*rng.integers(2, 9, 30), 50, 70, 70, 90]]
    mixed_units = np.array([[1e10, 0, 0], [0, 2, 1], [0, 1, 3]])
    return [np.array([[2, 1], [1, 3]]), np.eye(3), np.diag([1, 4, 1, 4]), mixed_units, *(x @ x.T for x in factors)]


@pytest.mark.parametrize("libraries", [True, False])
@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_draws_are_numpys_up_to_rounding(draw, libraries):
    for covariance in covariances():
        arguments = np.zeros(len(covariance)), covariance, 3
        with tc.accelerate(libraries=libraries):
            ours = draw(*arguments)
        np.testing.assert_allclose(ours, draw(*arguments), atol=1e-8)


def test_the_factorisations_keep_our_signs_around_a_draw_that_fails(accelerated):
    with pytest.raises(ValueError, match="positive-semidefinite"):
        np.random.default_rng(0).multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid="raise")
    a = covariances()[0]
    assert (np.linalg.svd(a).U == tc.linalg.svd(a).U).all()


def test_numpy_random_may_be_imported_later(run_python):
    script = "print(np.random.default_rng(0).multivariate_normal([0, 0], [[2, 1], [1, 3]], 2).round(9))"
    assert run_python(f"tc.accelerate(); {script}") == run_python(script)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the bundled OpenBLAS")
def test_draws_have_the_same_bits_on_other_kernels(run_python):
    script = """
        tc.accelerate()
        rng = np.random.default_rng(0)
        for x in [*rng.integers(-2, 3, (300, 3, 3)), rng.integers(-9, 9, (60, 60)), np.ones((4, 1))]:
            arguments = np.zeros(len(x)), (x @ x.T + np.eye(len(x))) / 10
            print([rng.multivariate_normal(*arguments, method=method).tolist() for method in ("svd", "eigh")])
    """
    assert run_python(script, OPENBLAS_CORETYPE="") == run_python(script, **older_machine())


def test_strict_refuses_a_draw_whose_signs_the_machine_may_decide():
    with tc.accelerate(strict=True):
        DRAWS["Generator"](np.zeros(50), np.eye(50))
        with pytest.raises(RuntimeError, match="multivariate_normal"):
            DRAWS["Generator"](np.zeros(50), np.eye(50) + 1)
