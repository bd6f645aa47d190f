"""Packed matrices of narrow types, products of bytes in float32, and arrays for gemm's factors."""

import pickle
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from arrays import LAYOUTS, assert_same_bits, draw

import tensorcore as tc

BF16 = ml_dtypes.bfloat16
TYPES = [
    ("f4", "f4", None), ("f8", "f8", None), ("f4", "f2", None), ("f4", BF16, None), ("f4", "i1", None),
    ("f4", "u1", None), ("f2", "f2", None), (BF16, BF16, None), ("f2", "i1", None), ("f4", "f4", "f2"),
    ("f8", "f8", "f4"), ("f8", "i1", None), ("f8", "f2", None), ("c8", "i1", None), ("i1", "i1", "i4"),
    ("u1", "i1", "i4"), ("i1", "u1", "i4"), ("u1", "u1", "i8"), ("i1", "i1", None), ("i2", "i1", "i4"),
    ("i8", "i1", None), ("i1", "i1", "f4"), ("u1", "i1", "f4"), ("i1", "u1", "f2"),
]  # fmt: skip


@pytest.mark.parametrize(("left", "right", "dtype"), TYPES, ids=str)
def test_any_number_of_rows_has_the_bits_of_the_unpacked_call(left, right, dtype):
    for depth, width in [(1, 64), (7, 65), (259, 200), (1301, 130), (8500, 70)]:
        a, b = draw(left, (41, depth)), draw(right, (depth, width), 1)
        packed, whole = tc.pack(b), tc.matmul(a, b, dtype=dtype)
        for rows in (*range(1, 19), 32, 33, 41) if depth < 300 else (1, 9, 41):
            assert_same_bits(tc.matmul(a[:rows], packed, dtype=dtype), whole[:rows])
        assert_same_bits(tc.matmul(a[:3], packed, dtype=dtype, backend="portable"), whole[:3])
        assert_same_bits(tc.matmul(a[0], packed, dtype=dtype), tc.matmul(a[0], b, dtype=dtype))


@pytest.mark.parametrize("dtype", ["f2", BF16, "i1", "u1", "f4", "?"], ids=str)
def test_a_packed_matrix_is_one_copy_in_its_own_type(dtype):
    b = draw(dtype, (1001, 1280))
    tracemalloc.start()
    packed = tc.pack(b)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert b.nbytes <= peak < 1.05 * b.nbytes
    assert_same_bits(pickle.loads(pickle.dumps(packed)).__reduce__()[1][0], b)


@pytest.mark.parametrize("backend", ["simd", "portable"])
@pytest.mark.parametrize(("left", "right"), [("i1", "i1"), ("u1", "i1"), ("i1", "u1"), ("u1", "u1")])
@pytest.mark.parametrize("depth", [16, 256, 257, 513, 1024, 1025, 4097, 9001])
def test_bytes_in_float32_round_as_the_floats_would(left, right, depth, backend):
    # Large values of one sign make every sum of a few blocks inexact.
    a, b = (draw(t, shape, 1) | np.dtype(t).type(0x70) for t, shape in [(left, (35, depth)), (right, (depth, 70))])
    a, b = (x & 0x7F if x.dtype == "i1" else x | 0x80 for x in (a, b))
    wanted = tc.matmul(a.astype("f4"), b.astype("f4"))
    for operand in (b, np.asfortranarray(b), tc.pack(b)):
        for rows in (1, 35):
            assert_same_bits(tc.matmul(a[:rows], operand, dtype="f4", backend=backend), wanted[:rows])
    assert_same_bits(tc.matmul(a, a.T, dtype="f4"), tc.matmul(a.astype("f4"), a.T.astype("f4")))


SHAPES = [((5, 7), (7, 9)), ((3, 300), (300, 700)), ((70, 20), (20, 65)), ((4, 1, 9), (9, 80)), ((2, 3, 5), (2, 5, 4)),
          ((40, 1, 30), (40, 30, 1)), ((900, 40), (40, 2)), ((7,), (7, 90)), ((6, 7), (7,))]  # fmt: skip


@pytest.mark.parametrize("backend", [None, "simd"])
@pytest.mark.parametrize("dtype", ["f2", "f4", "c16", "i4", "?"])
@pytest.mark.parametrize(("left", "right"), SHAPES, ids=str)
def test_alpha_and_beta_may_be_arrays(left, right, dtype, backend):
    a, b = draw(dtype, left), draw(dtype, right, 1)
    working = "f4" if dtype == "f2" else dtype
    product = tc.matmul(a, b, dtype=working)
    shape = product.shape
    shapes = [shape, shape[-1:], (*shape[:-1], 1), (1,), ()]
    for i, own in enumerate(shapes[:-1]):
        alpha, beta, c = draw(dtype, own, 2), draw(dtype, shapes[i + 1], 3), draw(dtype, shapes[i - 1], 4)
        scaled = tc.multiply(product, alpha, dtype=working)
        for operand in (b, tc.pack(b)) if b.ndim == 2 else (b,):
            given = LAYOUTS["reversed" if i % 2 else "swapped"](alpha)
            out = np.empty(shape, dtype)
            assert_same_bits(tc.gemm(a, operand, alpha=given, out=out, backend=backend), scaled.astype(dtype))
            wanted = tc.add(scaled, tc.multiply(c, beta, dtype=working)).astype(dtype)
            assert_same_bits(tc.gemm(a, operand, c, alpha=alpha, beta=beta, backend=backend), wanted)
            wanted = tc.add(product, tc.multiply(c, alpha, dtype=working)).astype(dtype)
            assert_same_bits(tc.gemm(a, operand, c, beta=alpha, backend=backend), wanted)


def test_scales_promote_a_product_of_bytes_and_do_not_mirror():
    codes, scales = draw("i1", (100, 200)), draw("f4", 100)
    exact = (codes.astype(int) @ codes.T).astype("f4")
    assert_same_bits(tc.gemm(codes, codes.T, alpha=scales), exact * scales)
    assert_same_bits(tc.gemm(codes.astype("f4"), codes.astype("f4").T, alpha=scales), exact * scales)


def test_factors_may_lie_in_out():
    a, out = draw("f4", (300, 300)), draw("f4", (300, 300), 1)
    wanted = tc.matmul(a, a) * out[0] + out * out.T
    assert_same_bits(tc.gemm(a, a, out, alpha=out[0], beta=out.T, out=out), wanted)


@pytest.mark.parametrize("name", ["alpha", "beta"])
def test_factors_that_do_not_broadcast_are_refused(name):
    out = np.zeros((2, 3))
    with pytest.raises(ValueError, match=rf"{name} has shape \(2,\), which does not broadcast"):
        tc.gemm(np.ones((2, 4)), np.ones((4, 3)), 1, **{name: np.ones(2)}, out=out)
    assert not out.any()
