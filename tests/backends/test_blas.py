import itertools

import numpy as np
import pytest
from arrays import DTYPES, LAYOUTS, assert_same_bits, draw

import tensorcore as tc
from tensorcore.backends.registry import BLAS, REPRODUCIBLE

pytestmark = pytest.mark.skipif(not BLAS.available, reason=BLAS.info)
BLAS_TYPES = ["f4", "f8", "c8", "c16"]


def whole(dtype, shape, seed=0):
    """Small whole numbers, whose products are exact in any order."""
    real, imaginary = (draw("u1", shape, seed + part) % 7 + 1 for part in (0, 9))
    return np.asarray(real + 1j * imaginary if dtype[0] == "c" else real).astype(dtype)


@pytest.mark.parametrize("dtype", BLAS_TYPES)
@pytest.mark.parametrize(("left", "right"), [((40, 5000), (5000, 30)), ((40, 5000), 5000), (5000, (5000, 30))], ids=str)
def test_blas_gives_the_bits_of_numpys_own_blas_and_not_ours(dtype, left, right):
    a, b = draw(dtype, left), draw(dtype, right, 1)
    assert not np.array_equal(tc.matmul(a, b, backend=REPRODUCIBLE), a @ b)
    assert_same_bits(tc.matmul(a, b, backend="blas"), a @ b)
    with tc.options(backend="blas"):
        assert_same_bits(tc.matmul(a, b), a @ b)


@pytest.mark.parametrize("dtype", BLAS_TYPES)
@pytest.mark.parametrize(
    ("left", "right"),
    [
        *(((m, k), (k, n)) for m, k, n in itertools.product([1, 3], [0, 1, 4], [1, 5])),
        *itertools.product([(4,), (2, 3, 4)], [(4,), (2, 4, 5)]),
    ],
    ids=str,
)
def test_blas_is_right_on_every_layout(dtype, left, right):
    a, b = whole(dtype, left), whole(dtype, right, 1)
    want = np.asarray(a @ b)
    c = whole(dtype, want.shape, 2)
    layouts = [LAYOUTS[name] for name in ("c", "fortran", "padded", "sliced", "reversed", "unaligned")]
    with tc.options(backend="blas"):
        for x, y in itertools.product([f(a) for f in layouts], [f(b) for f in layouts]):
            for layout in layouts[:4]:
                assert np.array_equal(tc.matmul(x, y, layout(np.full_like(want, np.nan))), want)
                out = layout(c)
                assert np.array_equal(tc.gemm(x, y, out, alpha=2, beta=3, out=out), 2 * want + 3 * c)


def test_blas_is_right_on_broadcast_operands():
    row = whole("f8", 6)
    views = [np.broadcast_to(v, (6, 6)) for v in (row, row[:, None], row[0])]
    for a, b in itertools.product([*views, views[2][0], np.eye(6)], repeat=2):
        assert_same_bits(tc.matmul(a, b, backend="blas"), a.copy() @ b.copy())


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_blas_passes_what_it_lacks_to_the_native_kernels(dtype):
    x = draw(dtype, (9, 9))
    calls = [(tc.add, x), (tc.sum, 0), (tc.argmax, 0)] + [(tc.matmul, x)] * (dtype not in map(np.dtype, BLAS_TYPES))
    for op, argument in calls:
        assert_same_bits(op(x, argument, backend="blas"), op(x, argument, backend="portable"))
