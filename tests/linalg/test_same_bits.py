"""A factorisation's bits depend on the values of its own matrix, and on nothing else."""

import functools

import hard_matrices as hard
import numpy as np
import pytest
from arrays import LAYOUTS, assert_same_bits, guarded

import tensorcore as tc
from tensorcore.linalg import cholesky, det, eigh, inv, lstsq, qr, slogdet, solve, svd


def right_sides(a):
    return hard.gaussian((a.shape[-2], 9), a.dtype)


def shifted(a):
    return a + 40 * len(a.mT) * np.eye(a.shape[-1]) if a.ndim == 2 else np.array([shifted(x) for x in a])


SQUARE = {
    "cholesky": cholesky,
    "upper cholesky": functools.partial(cholesky, upper=True),
    "solve": lambda a: solve(a, right_sides(a)),
    "inv": inv,
    "det": det,
    "slogdet": slogdet,
    "eigh": eigh,
    "upper eigh": functools.partial(eigh, UPLO="U"),
}
ANY_SHAPE = {"qr": qr, "complete qr": functools.partial(qr, mode="complete"), "svd": svd}
UNSTACKED = {"lstsq": lambda a: lstsq(a, right_sides(a))}
DTYPES = pytest.mark.parametrize("dtype", [np.float64, np.complex128])


def results_for(a, lay_out=lambda x: x):
    functions = ANY_SHAPE | (SQUARE if a.shape[-2] == a.shape[-1] else {}) | (UNSTACKED if a.ndim == 2 else {})
    found = {name: f(lay_out(shifted(a) if "cholesky" in name else a)) for name, f in functions.items()}
    return [np.asarray(x) for result in found.values() for x in (result if isinstance(result, tuple) else [result])]


def assert_all_same(got, want):
    for x, y in zip(got, want, strict=True):
        assert_same_bits(x, y)


@functools.cache
def on_one_thread(shape, dtype):
    with tc.options(threads=1):
        return results_for(hard.gaussian(shape, dtype))


@DTYPES
@pytest.mark.parametrize("threads", [2, 5])
@pytest.mark.parametrize("shape", [(290, 290), (700, 100), (1500, 3, 3), (30, 20, 20)], ids=str)
def test_any_thread_count(shape, threads, dtype):
    with tc.options(threads=threads):
        assert_all_same(results_for(hard.gaussian(shape, dtype)), on_one_thread(shape, dtype))


@DTYPES
@pytest.mark.parametrize("shape", [(1, 1), (11, 3, 3), (9, 5, 6), (15, 15), (23, 23), (139, 139), (33, 270)], ids=str)
def test_any_instruction_set(shape, dtype, instruction_set):
    got = results_for(hard.gaussian(shape, dtype))
    with tc.options(backend="simd"):
        assert_all_same(got, on_one_thread(shape, dtype))


@DTYPES
def test_any_instruction_set_where_values_deflate(dtype, instruction_set):
    matrices = np.array(list(hard.kinds(45, 45, dtype, is_hermitian=True).values()))
    got = [*eigh(matrices), *svd(matrices)]
    with tc.options(backend="simd"):
        assert_all_same(got, [*eigh(matrices), *svd(matrices)])


@DTYPES
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(2, 3, 4, 4), (70, 70), (20, 45)], ids=str)
def test_any_layout(shape, layout, dtype):
    assert_all_same(results_for(hard.gaussian(shape, dtype), LAYOUTS[layout]), on_one_thread(shape, dtype))


@DTYPES
@pytest.mark.parametrize("shape", [(3, 3, 3), (19, 19), (27, 5)], ids=str)
def test_nothing_beyond_the_matrix_is_read(shape, dtype, instruction_set):
    assert_all_same(results_for(hard.gaussian(shape, dtype), guarded), on_one_thread(shape, dtype))


@DTYPES
@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (6, 6), (7, 4), (3, 5), (9, 9), (18, 18)], ids=str)
def test_any_neighbours_in_a_stack(shape, dtype, instruction_set):
    """These need different pivots and numbers of sweeps, and have zeros of both signs."""
    matrices = [sign * a for a in hard.kinds(*shape, dtype).values() for sign in (1, -1)]
    matrices.insert(5, np.full(shape, np.inf, dtype))
    functions = [qr, svd]
    if shape[0] == shape[1]:
        functions += [eigh, slogdet, lambda a: [det(a)]]
    for function in functions:
        together = function(np.array(matrices))
        for i, a in enumerate(matrices):
            assert_all_same([np.asarray(x[i]) for x in together], [np.asarray(x) for x in function(a)])


@DTYPES
@pytest.mark.parametrize("n", [3, 16, 17])
def test_any_neighbours_in_a_stack_of_systems(n, dtype):
    stack = hard.gaussian((19, n, n), dtype)
    for name in ("solve", "inv"):
        assert_same_bits(SQUARE[name](stack), np.array([SQUARE[name](a) for a in stack]))
    assert_same_bits(cholesky(shifted(stack)), np.array([cholesky(a) for a in shifted(stack)]))


@DTYPES
@pytest.mark.parametrize("n", [4, 9, 75])
def test_values_have_the_same_bits_without_the_vectors(n, dtype):
    for a in hard.kinds(n, n, dtype).values():
        assert_same_bits(tc.linalg.eigvalsh(a), eigh(a).eigenvalues)
        assert_same_bits(tc.linalg.svdvals(a), svd(a).S)


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
@pytest.mark.parametrize("n", [3, 20])
def test_single_precision_is_double_rounded_once(n, dtype):
    a = hard.definite((n,), dtype)
    for function in (inv, cholesky, lambda x: eigh(x).eigenvectors, lambda x: svd(x).U, lambda x: qr(x).Q):
        assert_same_bits(function(a), function(a.astype(np.result_type(dtype, np.float64))).astype(dtype))
