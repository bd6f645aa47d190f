"""The routines that stand in front of the bundled BLAS and LAPACK do what SciPy's own do."""

import itertools
import sys

import numpy as np
import pytest

import tensorcore as tc

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the bundled OpenBLAS")
M, N, K = 301, 130, 77


@pytest.fixture(params="sdcz")
def routines(request, require):
    return Routines(require("scipy.linalg"), request.param)


class Routines:
    def __init__(self, linalg, letter):
        self.linalg, self.letter, self.rng = linalg, letter, np.random.default_rng(0)
        self.dtype = np.dtype(dict(zip("sdcz", "fdFD", strict=True))[letter])
        self.is_complex = letter in "cz"
        self.alpha = 0.7 - 0.2j * self.is_complex if self.is_complex else 0.7

    def values(self, *shape):
        parts = self.rng.standard_normal((2, *shape))
        return np.asfortranarray(parts[0] + 1j * parts[1] if self.is_complex else parts[0], self.dtype)

    def dominant(self, n):
        return self.values(n, n) / n + np.eye(n, dtype=self.dtype)

    def definite(self, n):
        a = self.dominant(n)
        return a @ a.conj().T

    def __getitem__(self, stems):
        """The stem for real types, and any other for complex ones."""
        name = self.letter + stems.split()[-self.is_complex]
        return getattr(self.linalg.blas, name, None) or getattr(self.linalg.lapack, name)

    def check(self, function, *arguments, **options):
        """Gives our results, which are SciPy's up to rounding, on any number of threads."""

        def results():
            found = function(*arguments, **options)
            return [np.asarray(x) for x in (found if isinstance(found, tuple) else [found])]

        expected = results()
        with tc.accelerate():
            with tc.options(threads=1):
                alone = results()
            with tc.options(threads=3):
                ours = results()
        for x, y, wanted in zip(ours, alone, expected, strict=True):
            assert x.tobytes() == y.tobytes()
            scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
            np.testing.assert_allclose(x, wanted, rtol=0, atol=3000 * np.finfo(self.dtype).eps * scale)
        return ours


@pytest.mark.parametrize(("trans_a", "trans_b"), list(itertools.product(range(3), repeat=2)))
def test_gemm(routines, trans_a, trans_b):
    r = routines
    a, b = r.values(*[M, K][:: -1 if trans_a else 1]), r.values(*[K, N][:: -1 if trans_b else 1])
    for beta, c in [(0, np.full((M, N), np.nan, r.dtype)), (1, r.values(M, N)), (r.alpha, r.values(M, N))]:
        r.check(r["gemm"], r.alpha, a, b, beta, c, trans_a, trans_b)


def test_a_large_product_has_our_bits(routines):
    a, b = routines.values(M, 700), routines.values(700, N)
    (ours,) = routines.check(routines["gemm"], 1, a, b)
    assert (ours == tc.matmul(a, b)).all()
    assert (ours != routines["gemm"](1, a, b)).any()


@pytest.mark.parametrize("trans", range(3))
@pytest.mark.parametrize("step", [1, 2, -1])
def test_gemv(routines, trans, step):
    r = routines
    x, y = r.values(600 * abs(step)), r.values(600)
    r.check(r["gemv"], r.alpha, r.values(600, 600), x, 0.5, y, incx=step, trans=trans)


@pytest.mark.parametrize("name", ["trsm", "trmm"])
def test_triangles(routines, name):
    r = routines
    for side, lower, trans_a, diag in itertools.product((0, 1), (0, 1), (0, 1, 2), (0, 1)):
        r.check(r[name], r.alpha, r.dominant(N), r.values(*[N, M][:: -1 if side else 1]), side, lower, trans_a, diag)


@pytest.mark.parametrize("lower", [0, 1])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_updates_leave_the_other_triangle(routines, lower, is_transposed):
    r = routines
    a, b = (r.values(*[M, K][:: -1 if is_transposed else 1]) for _ in range(2))
    options = {"c": r.values(M, M), "trans": is_transposed * (1 + r.is_complex), "lower": lower}
    for beta in (0, 0.5):
        r.check(r["syrk herk"], 0.7, a, beta, **options)
        r.check(r["syr2k her2k"], r.alpha, a, b, beta, **options)


def test_a_sum_of_magnitudes_does_not_depend_on_the_address(routines):
    asum = getattr(routines.linalg.blas, {"c": "sc", "z": "dz"}.get(routines.letter, routines.letter) + "asum")
    x, room = routines.values(1001), np.zeros(1100, routines.dtype)
    sums = set()
    for start in range(16):
        room[start : start + 1001] = x
        sums.add(float(routines.check(asum, room[start : start + 1001])[0]))
    assert len(sums) == 1


@pytest.mark.parametrize("lower", [0, 1])
@pytest.mark.parametrize("fault", [None, -1])
def test_cholesky_and_where_it_fails(routines, lower, fault):
    a = routines.definite(M)
    if fault is None:
        routines.check(routines["potrf"], a, lower, clean=0)
    else:
        a[200, 200] = fault
        assert routines.check(lambda: routines["potrf"](a, lower)[1]) == [201]


@pytest.mark.parametrize("shape", [(M, M), (M, N), (N, M)])
@pytest.mark.parametrize("zero_column", [None, 99])
def test_lu_and_its_first_zero_pivot(routines, shape, zero_column):
    a = routines.values(*shape)
    a[routines.rng.permutation(min(shape)), np.arange(min(shape))] += 200
    if zero_column:
        a[:, zero_column] = 0
        assert routines.check(lambda: routines["getrf"](a)[2]) == [100]
    else:
        routines.check(routines["getrf"], a)


@pytest.mark.parametrize("trans", range(3))
def test_solves(routines, trans):
    r = routines
    a, b = r.dominant(N)[r.rng.permutation(N)], r.values(N, K)
    r.check(r["gesv"], a, b)
    r.check(r["getrs"], *r["getrf"](a)[:2], b, trans)
    triangle = r.dominant(N)
    r.check(r["trtrs"], triangle, b, trans=trans)
    triangle[40, 40] = 0
    assert r.check(r["trtrs"], triangle, b, trans=trans)[1] == 41


@pytest.mark.parametrize("shape", [(M, N), (N, M)])
@pytest.mark.parametrize("is_full", [False, True])
def test_qr_and_svd(routines, shape, is_full):
    r = routines
    a = r.values(*shape)

    def triangular():
        q, triangle = r.linalg.qr(a, mode="full" if is_full else "economic")
        return q[:, : N - 1], abs(triangle), q @ triangle, q.conj().T @ q  # MKL turns the last of Q another way.

    r.check(triangular)
    r.check(r.linalg.svdvals, a)

    def rebuilt():
        u, values, vh = r.linalg.svd(a, is_full)
        return u[:, :N] * values @ vh[:N], u.conj().T @ u, vh @ vh.conj().T

    r.check(rebuilt)


@pytest.mark.parametrize("driver", ["evr", "evd"])
@pytest.mark.parametrize("lower", [False, True])
def test_eigh_reads_one_triangle(routines, driver, lower):
    r = routines
    a = r.values(N, N)
    r.check(r.linalg.eigvalsh, a, lower=lower, driver=driver)

    def rebuilt():
        values, vectors = r.linalg.eigh(a, lower=lower, driver=driver)
        return vectors * values @ vectors.conj().T

    r.check(rebuilt)


def test_errors_are_lapacks(routines):
    r = routines
    a = r.values(N, N)
    a[3, 3] = np.nan
    with tc.accelerate():
        assert r["gesdd"](a)[-1] == -4
        assert r["geqrf"](a, lwork=N)[-1] == 0
        with pytest.raises(np.linalg.LinAlgError):
            r.linalg.cholesky(-r.definite(N))
        assert r["orgqr ungqr"](r.values(N, M), r.values(N))[-1] == -2
