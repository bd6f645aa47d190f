"""The functions take, return and raise what NumPy's do."""

import inspect
import itertools

import hard_matrices as hard
import numpy as np
import pytest
from arrays import assert_same_bits

import tensorcore as tc

NAMES = [name for name in tc.linalg.__all__ if name != "norm"]
SQUARE = ["cholesky", "inv", "det", "slogdet", "eigh", "eigvalsh"]
CALLS = [(name, {}) for name in NAMES] + [
    ("cholesky", {"upper": True}),
    ("eigvalsh", {"UPLO": "u"}),
    *[("qr", {"mode": mode}) for mode in ("complete", "r", "raw")],
    ("svd", {"full_matrices": False}),
    ("svd", {"compute_uv": False}),
    ("pinv", {"rtol": None}),
    ("pinv", {"rcond": 0.9}),
    ("matrix_rank", {"rtol": 0.9}),
    ("matrix_rank", {"tol": 5}),
    ("lstsq", {"rcond": 0.9}),
    ("lstsq", {"rcond": -1}),
]


def parts(result):
    return result if isinstance(result, tuple) else (result,)


def arguments(name, shape, dtype):
    if name in (*SQUARE, "solve"):
        shape = (*shape[:-1], shape[-2])
    if name == "lstsq":
        shape = shape[-2:]
    wide = np.complex128 if np.dtype(dtype).kind == "c" else np.float64
    a = (
        hard.definite(shape[:-1], wide) + hard.gaussian(shape, wide, 1) / 4
        if name in SQUARE
        else hard.gaussian(shape, wide)
    )
    b = hard.gaussian((shape[-2], 2), wide, 2)
    return [(10 * x).astype(dtype) for x in ([a, b] if name in ("solve", "lstsq") else [a])]


def assert_like_numpy(name, *args, **options):
    got, want = (getattr(module, name)(*args, **options) for module in (tc.linalg, np.linalg))
    assert type(got) is type(want)
    for position, (x, y) in enumerate(zip(parts(got), parts(want), strict=True)):
        assert (type(x), np.shape(x), np.asarray(x).dtype) == (type(y), np.shape(y), np.asarray(y).dtype)
        if (name, position) == ("eigh", 1) or (name == "svd" and isinstance(got, tuple) and position != 1):
            continue  # The vectors have signs of their own.
        tolerance = 1e-5 if np.asarray(y).dtype.char in "fF" else 1e-11
        np.testing.assert_allclose(x, y, rtol=tolerance, atol=tolerance * np.max(abs(y), initial=0))


@pytest.mark.parametrize("name", NAMES)
def test_signatures_are_numpys(name):
    ours, theirs = (inspect.signature(getattr(module, name)).parameters.values() for module in (tc.linalg, np.linalg))
    assert [(p.name, p.kind, p.default) for p in ours] == [(p.name, p.kind, p.default) for p in theirs]


@pytest.mark.parametrize(("name", "options"), CALLS, ids=str)
def test_results_are_numpys(name, options):
    shapes = [(1, 1), (4, 3), (3, 5), (2, 3, 4, 4), (19, 30), (2, 21, 18)]
    for shape, dtype in itertools.product(shapes, "fdFDi"):
        overflows = name == "det" and dtype in "fF" and shape[-2] > 9
        if not overflows and (dtype, options) != ("i", {"rtol": None}):  # NumPy warns of one and refuses the other.
            assert_like_numpy(name, *arguments(name, shape, dtype), **options)


@pytest.mark.parametrize(("name", "options"), CALLS, ids=str)
@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (0, 2, 2), (2, 0, 0), (0, 20, 20)], ids=str)
def test_empty_matrices_and_stacks(name, options, shape):
    args = arguments(name, shape, "d")
    if name == "matrix_rank":  # NumPy before 2.4 raises.
        np.testing.assert_array_equal(tc.linalg.matrix_rank(*args, **options), np.zeros(shape[:-2]))
    else:
        assert_like_numpy(name, *args, **options)


@pytest.mark.parametrize("n", [3, 20])
def test_solve_broadcasts_and_promotes(n):
    a = hard.gaussian((2, 1, n, n), "f")
    for shape, dtype in itertools.product([(n,), (n, 0), (n, 40), (3, n, 1), (4, 2, 3, n, 2)], "fdF?"):
        assert_like_numpy("solve", a, hard.gaussian(shape, dtype))
    assert_like_numpy("solve", np.broadcast_to(a[0, 0], (5, n, n)), np.broadcast_to(1.0, (n,)))


@pytest.mark.parametrize("shape", [(30, 8), (8, 30), (12, 12)])
@pytest.mark.parametrize("dtype", "dD")
def test_least_squares_of_low_rank_is_the_shortest_solution(shape, dtype):
    a = hard.gaussian((shape[0], 3), dtype) @ hard.gaussian((3, shape[1]), dtype, 1)
    for sides in ((), (0,), (5,)):
        assert_like_numpy("lstsq", a, hard.gaussian((shape[0], *sides), dtype, 2))


@pytest.mark.parametrize("dtype", "dD")
def test_the_hermitian_forms(dtype):
    a = hard.definite((2, 9), dtype) - 30 * np.eye(9)
    for name in ("svd", "pinv", "matrix_rank"):
        assert_like_numpy(name, a, hermitian=True)
    u, s, vh = tc.linalg.svd(a, hermitian=True)
    np.testing.assert_allclose((u * s[:, None]) @ vh, a, atol=1e-13)


@pytest.mark.parametrize("n", [4, 70])
@pytest.mark.parametrize("dtype", "dD")
def test_only_one_triangle_is_read(n, dtype):
    a = hard.definite((n,), dtype)
    lower = np.where(np.tri(n, dtype=bool), a, np.nan)
    upper = hard.adjoint(lower)
    assert_same_bits(tc.linalg.cholesky(lower), tc.linalg.cholesky(a))
    np.testing.assert_array_equal(tc.linalg.cholesky(upper, upper=True), hard.adjoint(tc.linalg.cholesky(a)))
    assert not np.triu(tc.linalg.cholesky(a), 1).any()
    for vectors in (tc.linalg.eigh(lower).eigenvectors, tc.linalg.eigh(upper, "U").eigenvectors):
        np.testing.assert_array_equal(vectors, tc.linalg.eigh(a).eigenvectors)


@pytest.mark.parametrize("shape", [(3, 3), (5, 3), (3, 5), (30, 30), (40, 20), (20, 40)], ids=str)
@pytest.mark.parametrize("dtype", "dD")
def test_the_largest_element_of_a_vector_is_real_and_positive(shape, dtype):
    a = hard.gaussian((9, *shape), dtype)
    for rows in (tc.linalg.svd(a).Vh, tc.linalg.eigh(a @ hard.adjoint(a)).eigenvectors.mT):
        largest = np.take_along_axis(rows, abs(rows).argmax(-1)[..., None], -1)
        assert (largest.real > 0).all()
        assert not largest.imag.any()


@pytest.mark.parametrize("n", [2, 40])
def test_of_equal_candidates_the_pivot_is_the_first(n):
    """With the second row for a pivot, elimination would swamp the 1 in the first, and give x[0] = 0."""
    a, b = np.eye(n), np.zeros(n)
    a[:2, :2], b[:2] = [[1, 1], [-1, 2.0**70]], [2, 2.0**70]
    assert list(tc.linalg.solve(a, b)[:2]) == [1, 1]


@pytest.mark.parametrize("n", [3, 20])
def test_a_matrix_that_fails_raises_for_the_whole_stack(n):
    stack = hard.definite((11, n))
    stack[9, :, -1] = stack[9, -1] = 0
    for call in (tc.linalg.inv, lambda a: tc.linalg.solve(a, np.ones(n))):
        with pytest.raises(np.linalg.LinAlgError, match="Singular matrix"):
            call(stack)
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        tc.linalg.cholesky(stack)
    assert tc.linalg.det(stack)[9] == 0
    assert tuple(tc.linalg.slogdet(stack[9])) == (0, -np.inf)


@pytest.mark.parametrize("rows", [[[3, 3], [1, 1]], [[1, 2], [3, 6]], [[7, 14, 1], [5, 10, 2], [3, 6, 4]]])
def test_small_whole_numbers_in_proportion_are_singular(rows):
    assert tc.linalg.det(rows) == 0


@pytest.mark.parametrize("name", [name for name in NAMES if name != "matrix_rank"])
@pytest.mark.parametrize("n", [1, 3, 9, 70])
@pytest.mark.parametrize("dtype", "dD")
def test_nan_gives_nan_or_an_error_and_infinity_ends(name, n, dtype):
    a, *rest = arguments(name, (n, n), dtype)
    for value in (np.inf, np.nan):
        a[-1, 0] = value
        try:
            result = parts(getattr(tc.linalg, name)(a, *rest))
        except np.linalg.LinAlgError:
            assert name == "cholesky" or (name in ("svd", "svdvals", "pinv", "lstsq") and np.isnan(value))
        else:
            assert np.isnan(result[-1]).any() or (np.isinf(value) and name not in ("eigh", "svd", "lstsq"))


@pytest.mark.parametrize("name", NAMES)
def test_inputs_are_not_changed_and_may_be_lists_or_tensors(name):
    args = arguments(name, (20, 20), "d")
    saved = [x.copy() for x in args]
    want = getattr(tc.linalg, name)(*args)
    for x, y in zip(args, saved, strict=True):
        assert_same_bits(x, y)
    tensors = [tc.asarray(x) for x in args]
    from_lists, from_tensors = getattr(tc.linalg, name)(*(x.tolist() for x in args)), getattr(tc.linalg, name)(*tensors)
    in_numpys_spelling = getattr(np.linalg, name)(*tensors)
    assert all(isinstance(x, tc.Tensor) for x in parts(from_tensors))
    assert all(isinstance(x, tc.Tensor) for x in parts(in_numpys_spelling))
    for got in (from_lists, from_tensors, in_numpys_spelling):
        assert not isinstance(want, tuple) or type(got) is type(want)
        for x, y in zip(parts(got), parts(want), strict=True):
            assert_same_bits(np.asarray(x), np.asarray(y))


def test_a_tensor_that_is_elsewhere_is_told_how_to_come():
    with tc.ProcessPool(1) as pool:
        sharded = tc.shard(np.eye(3), pool)
        for module in (tc.linalg, np.linalg):
            with pytest.raises(TypeError, match=r"linalg.solve is not supported .* \.read\(\)"):
                module.solve(np.eye(3), sharded)


@pytest.mark.parametrize(
    ("name", "args", "error", "message"),
    [
        ("inv", [np.ones(3)], np.linalg.LinAlgError, r"inv: needs a matrix, but the shape is \(3,\)"),
        ("qr", [2.0], np.linalg.LinAlgError, "qr: needs a matrix"),
        ("eigh", [np.ones((2, 3))], np.linalg.LinAlgError, "eigh: needs a square matrix"),
        ("solve", [np.eye(3), np.ones(2)], ValueError, "b needs 3 rows"),
        ("solve", [np.eye(3), 1.0], ValueError, "b needs 3 rows"),
        ("solve", [np.ones((2, 3, 3)), np.ones((4, 3, 1))], ValueError, "stacks cannot be broadcast"),
        ("lstsq", [np.eye(3), np.ones(2)], np.linalg.LinAlgError, r"\(3, 3\) and \(2,\)"),
        ("det", [np.eye(2, dtype=np.float16)], TypeError, "det: float16 is not supported"),
        ("det", [np.eye(2, dtype=object)], TypeError, "det: object values"),
        ("qr", [np.eye(2), "q"], ValueError, "qr: mode must be"),
        ("eigvalsh", [np.eye(2), "upper"], ValueError, "eigvalsh: UPLO must be"),
    ],
)
def test_bad_arguments_are_named(name, args, error, message):
    with pytest.raises(error, match=message):
        getattr(tc.linalg, name)(*args)


@pytest.mark.posix
def test_ctrl_c_stops_a_long_call(run_python):
    """A call that ran to its end would see the signal only afterwards, and the handler would have run just once."""
    script = """
        import signal
        a = np.random.default_rng(0).random((3000, 3000)) + 3000 * np.eye(3000)
        small = np.broadcast_to(a[:6, :6], (3_000_000, 6, 6))

        def on_signal(*args):
            seen.append(1)
            if len(seen) == 2:
                raise KeyboardInterrupt
            signal.setitimer(signal.ITIMER_REAL, 0.01)

        signal.signal(signal.SIGALRM, on_signal)
        for name, x in [("inv", a), ("qr", a), ("eigh", a), ("svd", a), ("cholesky", a + 0j), ("svdvals", small)]:
            seen = []
            signal.setitimer(signal.ITIMER_REAL, 0.01)
            try:
                getattr(tc.linalg, name)(x)
            except KeyboardInterrupt:
                print(name)
        print(tc.linalg.det(np.eye(300)))
    """
    assert run_python(script, TENSORCORE_NUM_THREADS="2").split() == [
        "inv",
        "qr",
        "eigh",
        "svd",
        "cholesky",
        "svdvals",
        "1.0",
    ]
