import copy
import pickle

import numpy as np
import pytest
from arrays import DTYPES, LAYOUTS, assert_same_bits, draw, widened

import tensorcore as tc

BACKENDS = [backend.name for backend in tc.list_backends()[:3] if backend.available]


def whole(dtype, shape, seed=0):
    """Small whole numbers, whose products are exact in any order."""
    return (draw("u1", shape, seed) % 3).astype(dtype)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", DTYPES[1:], ids=str)
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((5, 7), (7, 19)),
        ((3, 5, 7), (7, 4)),
        ((2, 1, 1, 7), (3, 7, 4)),
        (7, (2, 7, 4)),
        ((5, 7), 7),
        (7, 7),
        ((2, 0), (0, 3)),
    ],
    ids=str,
)
def test_gemm_scales_the_product_and_adds_any_c_that_broadcasts(backend, dtype, left, right):
    a, b = whole(dtype, left), whole(dtype, right, 1)
    product = widened(a) @ widened(b)
    shape = product.shape
    for c_shape in {shape, shape[1:], shape[-1:], (*shape[:-1], 1)[: len(shape)], ()}:
        c = whole(dtype, c_shape, 2)
        for layout in ("c", "fortran", "swapped"):
            got = tc.gemm(a, b, LAYOUTS[layout](c), alpha=2, beta=3, backend=backend)
            assert_same_bits(got, np.asarray(2 * product + 3 * widened(c)).astype(dtype))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", ["f2", "f4", "c16"])
@pytest.mark.parametrize("beta", [0, -0.0, np.float16(0), False])
def test_only_a_beta_of_zero_leaves_c_unread(backend, dtype, beta):
    a, c = np.ones((3, 3), dtype), np.full((3, 3), np.nan, dtype)
    assert np.isnan(tc.gemm(a, a, c, alpha=0, beta=1e-3, backend=backend)).all()
    assert np.isnan(tc.gemm(a, c, a, alpha=0, backend=backend)).all()
    assert (tc.gemm(a, a, c, beta=beta, out=c, backend=backend) == 3).all()


def test_gemm_promotes_its_factors_and_c_with_the_operands():
    x = np.full((2, 2), 100, "i1")
    assert_same_bits(tc.gemm(x, x, x, alpha=3, beta=-2), 3 * (x @ x) - 2 * x)
    assert_same_bits(tc.gemm(x, x, np.int32(1)), np.full((2, 2), 20_001, "i4"))
    assert_same_bits(tc.gemm(x, x, alpha=0.5), np.full((2, 2), 1e4))
    assert_same_bits(tc.gemm(x, x, 1, beta=1j), np.full((2, 2), 2e4 + 1j))
    assert_same_bits(tc.gemm(x < 0, x > 0, [True, False]), np.array([[True, False]] * 2))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (300, 70), (9, 1100)], ids=str)
def test_a_packed_matrix_gives_the_bits_of_the_plain_one(dtype, shape):
    b = draw(dtype, shape, 1)
    packed = tc.pack(LAYOUTS["reversed"](b))
    assert (packed.shape, packed.dtype) == (shape, dtype)
    for rows in [(), (1,), (14,), (2, 3)]:
        a = draw(dtype, (*rows, shape[0]))
        for backend in {*BACKENDS} - {"blas"}:
            assert_same_bits(tc.matmul(a, packed, backend=backend), tc.matmul(a, b, backend=backend))


def test_a_packed_matrix_is_an_immutable_snapshot():
    b = np.eye(3)
    packed = tc.pack(b)
    b[:] = 7
    for backend in BACKENDS:
        assert tc.matmul(np.eye(3), packed, backend=backend).tolist() == np.eye(3).tolist()
        assert tc.matmul([1.0, 2, 3], packed, backend=backend).tolist() == [1, 2, 3]
    for name in ("shape", "dtype", "other"):
        with pytest.raises(AttributeError):
            setattr(packed, name, None)


def test_pack_casts_by_the_same_kind_rule():
    b = draw("f8", (5, 5))
    assert_same_bits(tc.matmul(np.eye(5), tc.pack(b, "f2")), b.astype("f2").astype("f8"))
    assert tc.pack(tc.pack(b), "f4").dtype == "f4"
    assert tc.pack(b.astype(">f4")).dtype == "f4"
    with pytest.raises(TypeError, match="same_kind"):
        tc.pack(b, "i4")


def test_a_packed_matrix_is_only_a_right_operand_with_two_axes():
    packed = tc.pack(np.eye(2))
    for call in (lambda: tc.matmul(packed, packed), lambda: tc.add(packed, 1), lambda: tc.sum(packed)):
        with pytest.raises(TypeError, match="right operand"):
            call()
    for shape in [(), (2,), (2, 2, 2)]:
        with pytest.raises(ValueError, match="must be a matrix"):
            tc.pack(np.ones(shape))


def test_a_packed_matrix_pickles_as_the_plain_matrix(run_python):
    b = draw("f4", (40, 3))
    packed = tc.pack(b)
    data = pickle.dumps(packed)
    assert b.tobytes() in data
    assert len(data) < b.nbytes + 300
    assert b"tensorcore." not in data  # No private module is named.
    assert_same_bits(tc.matmul(b.T, copy.deepcopy(packed)), tc.matmul(b.T, b))
    script = f"import pickle; print(tc.matmul(np.eye(40, dtype='f4'), pickle.loads({data!r})).tolist())"
    assert run_python(script, TENSORCORE_ISA="generic") == str(b.tolist())
