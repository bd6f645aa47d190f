"""`strict` raises at the calls whose bits may still depend on the machine, and at no others."""

import sys

import numpy as np
import pytest

import tensorcore as tc

X = np.linspace(0.5, 2, 9).reshape(3, 3)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: np.exp(X.astype(np.longdouble)), "exp of float"),
        (lambda: np.fft.rfft(X.astype(np.longdouble)), "fft"),
        (lambda: np.interp(1, X[0], X[1]), "interp"),
    ],
)
def test_strict_refuses_it_and_only_while_it_lasts(call, name):
    with tc.accelerate():
        with (
            tc.accelerate(strict=True),
            tc.accelerate(),
            pytest.raises(RuntimeError, match=f"{name}.* is left to NumPy"),
        ):
            call()
        call()


@pytest.mark.parametrize(("call", "name"), [(np.linalg.eig, "eig"), (np.poly, "eigvals")])
def test_strict_refuses_a_call_of_lapack_unless_that_is_held(call, name):
    with tc.accelerate(strict=True, libraries=sys.platform != "linux"):
        with pytest.raises(RuntimeError, match=f"linalg.{name} is left to NumPy"):
            call(X)
        if sys.platform == "linux":
            with tc.accelerate():
                call(X)


@pytest.mark.skipif(sys.platform == "darwin", reason="the C library cannot be replaced on macOS")
@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: np.sin(X + 1j), "sin of complex128"),
        (lambda: np.sin(1j), "sin of complex128"),
        (lambda: np.sin(X, dtype="D"), "sin of complex128"),
        (lambda: np.float_power([1, 2], 0.3), "float_power of float64"),
        (lambda: np.float_power.outer(X, X), "float_power of float64"),
        (lambda: np.logaddexp2.reduce(X), "logaddexp2 of float64"),
        (lambda: np.logaddexp2.accumulate(X), "logaddexp2 of float64"),
        (lambda: np.logaddexp2.reduceat(X, [0, 2]), "logaddexp2 of float64"),
        (lambda: np.sin.at(X + 1j, [0]), "sin of complex128"),
        (lambda: np.sin(X, signature="D->D"), "sin of complex128"),
        (lambda: np.sin(X, dtype=np.dtypes.Complex128DType), "sin of complex128"),
        (lambda: np.fft.rfft(X), "fft"),
    ],
)
def test_strict_refuses_a_call_of_the_c_library_unless_that_is_held(call, name):
    with tc.accelerate(strict=True, libraries=False):
        with pytest.raises(RuntimeError, match=f"{name}.* is left to NumPy"):
            call()
        with tc.accelerate():
            call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.exp(X.view(np.matrix)) @ X,
        lambda: np.exp([1, 2]),
        lambda: np.sqrt(X.tolist()),
        lambda: np.arange(4) ** 3,
        lambda: np.argsort(X, kind="stable"),
        lambda: X.argsort(stable=True),
        lambda: np.sort(X),
        lambda: np.argsort(X),
        lambda: np.argpartition(X, 1),
        lambda: np.average(X, 0, X[0]),
        lambda: np.median(X),
        lambda: np.percentile(X, 30),
        lambda: np.unique(X, return_inverse=True)[1],
        lambda: np.cumsum(X),
    ],
)
def test_strict_allows_it(call):
    want = call()
    with tc.accelerate(strict=True):
        np.testing.assert_allclose(call(), want)
