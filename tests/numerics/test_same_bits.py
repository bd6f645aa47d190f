"""A result's bits depend on its own values, and on nothing about the machine or the rest of the call."""

import functools

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, INEXACT, LAYOUTS, assert_same_bits, draw, widened

import tensorcore as tc
from tensorcore._kernels import Engine
from tensorcore.backends.cpu.reducers import plain_reducer
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.spec.reductions import REDUCTIONS


@pytest.fixture(autouse=True)
def _within_the_contract():
    with tc.options(backend=REPRODUCIBLE):
        yield


@functools.cache
def stock(dtype):
    return draw(dtype, 1_000_003)


def large(dtype, shape, start=0):
    """Repeats a prime number of values, which is quicker than drawing them all."""
    return np.resize(stock(np.dtype(dtype))[start:], shape)


def assert_same_on_any_thread_count(call):
    with tc.options(threads=1):
        want = call()
    for threads in (2, 3, 7):
        with tc.options(threads=threads):
            assert_same_bits(call(), want)
    return want


def assert_is_the_product(got, a, b):
    if got.dtype.kind in "biu":
        rows = slice(None, None, 1 + len(a) // 8)  # NumPy's integer products are slow.
        np.testing.assert_array_equal(got[rows], a[rows].astype(got.dtype) @ b.astype(got.dtype))
    else:
        want = widened(a) @ widened(b)
        assert abs(widened(got) - want).max() <= (1e-2 if got.itemsize == 2 else 1e-4) * abs(want).max()


PRODUCTS = {
    "square": ((301, 520), (520, 403)),
    "shallow": ((1500, 19), (19, 1301)),
    "long": ((21, 70_001), (70_001, 19)),
    "few rows": ((3, 4500), (4500, 1001)),
    "few columns": ((1001, 4500), (4500, 3)),
    "stack of tiles": ((90_001, 4, 5), (90_001, 5, 3)),
    "stack of long": ((2, 5, 200_001), (2, 200_001, 9)),
    "stack by matrix": ((61, 50, 130), (130, 170)),
}


@pytest.mark.parametrize("dtype", ["f2", "f4", "c16", "i1"])
@pytest.mark.parametrize("case", PRODUCTS)
def test_products_have_the_same_bits_on_any_thread_count(case, dtype):
    a, b = large(dtype, PRODUCTS[case][0]), large(dtype, PRODUCTS[case][1], 5)
    got = assert_same_on_any_thread_count(lambda: tc.matmul(a, b))
    assert_is_the_product(got, a, b if b.ndim == 2 or dtype != "i1" else b[:: 1 + len(a) // 8])
    transposed = b.mT.copy().mT
    assert_same_bits(assert_same_on_any_thread_count(lambda: tc.matmul(a, transposed)), got)


@pytest.mark.parametrize("case", ["square", "long", "few rows"])
def test_gemm_and_packed_products_have_the_same_bits_on_any_thread_count(case):
    a, b = large("f4", PRODUCTS[case][0]), large("f4", PRODUCTS[case][1], 5)
    c = draw("f4", b.shape[1])
    got = assert_same_on_any_thread_count(lambda: tc.gemm(a, tc.pack(b), c, alpha=0.3, beta=-2))
    assert_same_bits(got, tc.matmul(a, b) * 0.3 + c * -2)


SHAPES = [(8_000_009,), (2_000_003, 3), (3, 2_000_003), (2501, 2503), (70_001, 90), (131, 223, 229)]


@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_sums_and_dots_have_the_same_bits_on_any_thread_count(shape, dtype):
    x = large(dtype, shape)
    for view in (x, x[..., ::-1]):
        for axis in {None, 0, x.ndim - 1, (0, x.ndim - 1) if x.ndim > 2 else 0}:
            got = assert_same_on_any_thread_count(functools.partial(tc.sum, view, axis))
            np.testing.assert_allclose(got, view.sum(axis, "c16"), atol=1e-5 * (x.size / got.size) ** 0.5 + 1e-5)
    v = large(dtype, shape[-1], 5)
    assert_same_on_any_thread_count(lambda: tc.matmul(x, v))
    v = large(dtype, shape[max(x.ndim - 2, 0)], 5)
    assert_same_on_any_thread_count(lambda: tc.matmul(v, x))


@pytest.mark.parametrize("shape", SHAPES[:4], ids=str)
def test_other_reductions_have_the_same_bits_on_any_thread_count(shape):
    x = large("f4", shape)  # Its extremes repeat, so the first of them must win across threads.
    factors = 1 + x / 4096
    for axis in {0, x.ndim - 1}:
        for op in ("max", "argmin"):
            got = assert_same_on_any_thread_count(functools.partial(getattr(tc, op), x, axis))
            assert_same_bits(got, getattr(np, op)(x, axis))
        for op in (tc.prod, tc.mean):
            assert_same_on_any_thread_count(functools.partial(op, factors, axis))


def test_elementwise_results_equal_numpy_on_any_thread_count():
    a, b = large("f4", (2101, 2103)), large("f4", (2103, 2101), 5).T  # Large enough to bypass the cache.
    for other in (a[::-1], b, a[0], a[:, :1], 0.3, a.astype("f2")):
        assert_same_bits(assert_same_on_any_thread_count(functools.partial(tc.add, a, other)), a + other)
    for offset in (1, 4, 36):
        out = np.zeros(a.nbytes + offset, "u1")[offset:].view("f4").reshape(a.shape)
        assert_same_bits(tc.scale(a, 0.3, out), a * 0.3)


def workloads(a, b):
    reductions = (tc.sum, tc.prod, tc.mean, tc.max, tc.min, tc.argmax, tc.argmin)
    return [
        *(op(a, b) for op in (tc.add, tc.multiply, tc.divide, tc.maximum, tc.minimum)),
        *(op(a, axis) for op in reductions for axis in (None, 0, 1)),
        tc.matmul(a, b.T),
        tc.matmul(a[:2], b.T),
        tc.matmul(a[:, :5].T, b),
        tc.matmul(a, b[0]),
        tc.matmul(b[:, 0], a),
        tc.gemm(a, b.T, a[:, :1], alpha=3, beta=2),
    ]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_instruction_set_gives_the_generic_kernels_bits(instruction_set, dtype):
    a, b = draw(dtype, (35, 301)), draw(dtype, (35, 301), 1)
    with tc.options(backend="portable"):
        wanted = workloads(a, b)
    for got, want in zip(workloads(a, b), wanted, strict=True):
        assert_same_bits(got, want)


def at_offset(x, offset):
    memory = np.zeros(x.nbytes + 128, "u1")
    start = -memory.ctypes.data % 64 + offset
    view = memory[start : start + x.nbytes].view(x.dtype).reshape(x.shape)
    view[...] = x
    return view


@pytest.mark.parametrize("dtype", INEXACT, ids=str)
def test_addresses_do_not_change_the_bits(dtype):
    a, b = draw(dtype, (35, 301)), draw(dtype, (35, 301), 1)
    wanted = workloads(at_offset(a, 0), at_offset(b, 0))
    for offset in (1, 2, 4, 8, 16, 24, 32, 60):
        for got, want in zip(workloads(at_offset(a, offset), at_offset(b, 64 - offset)), wanted, strict=True):
            assert_same_bits(got, want)


@pytest.mark.parametrize("dtype", INEXACT, ids=str)
@pytest.mark.parametrize("depth", [40, 600, 4200])
def test_an_element_of_a_product_ignores_the_other_rows_columns_and_matrices(dtype, depth):
    a, b = draw(dtype, (30, depth)), draw(dtype, (depth, 70), 1)
    whole = tc.matmul(a, b)
    for rows in (slice(1), slice(7, 9), slice(3, 8), slice(1, None, 2), slice(None)):
        for cols in (slice(1), slice(5, 8), slice(2, 69), slice(None, None, -1)):
            assert_same_bits(tc.matmul(a[rows], b[:, cols]), whole[rows, cols])
    for layout in LAYOUTS.values():
        assert_same_bits(tc.matmul(layout(a), layout(b), layout(np.zeros_like(whole))), whole)
    for height in (1, 5):
        stack = a.reshape(-1, height, depth)
        for right in (b, tc.pack(b), np.stack([b] * len(stack))):
            assert_same_bits(tc.matmul(stack, right).reshape(whole.shape), whole)


@pytest.mark.parametrize("dtype", INEXACT, ids=str)
def test_an_element_of_a_product_with_a_vector_is_the_dot_of_its_row(dtype):
    a, v = draw(dtype, (20, 2100)), draw(dtype, 2100, 1)
    dots = np.array([tc.dot(row, v) for row in a], dtype)
    for got in (tc.matmul(a, v), tc.matmul(v, a.T), tc.matmul(v, tc.pack(a.T)), tc.matmul(a.reshape(4, 5, -1), v)):
        assert_same_bits(got.ravel(), dots)


@pytest.mark.parametrize("shape", [(1, 4_300_003), (5, 900_001), (1301, 3001)], ids=str)
def test_rows_read_from_memory_have_the_bits_of_rows_read_in_pieces(shape):
    x, v = large("f4", shape), large("f4", shape[1], 5)
    swapped = LAYOUTS["swapped"](x)
    assert_same_bits(tc.sum(x, 1), tc.sum(swapped, 1))
    assert_same_bits(tc.matmul(x, v), tc.matmul(swapped, v))
    assert_same_bits(tc.sum(x, 1)[-1], tc.sum(x[-1]))


@pytest.mark.parametrize("dtype", [BFLOAT16, "f4", "f8", "c8"], ids=str)
@pytest.mark.parametrize("length", [3, 33, 257, 1025, 3000, 12_500])
def test_trailing_zeros_change_no_sum_dot_or_matmul(dtype, length):
    def results(a, b):
        return tc.sum(a, 1), tc.sum(b, 0), tc.matmul(a, b), tc.matmul(a, b[:, 0]), tc.matmul(a[0], b)

    a, b = draw(dtype, (5, length)), draw(dtype, (length, 17), 1)
    for zeros in (1, 31, 1024, 9000):
        padded = results(np.pad(a, [(0, 0), (0, zeros)]), np.pad(b, [(0, zeros), (0, 0)]))
        for got, want in zip(padded, results(a, b), strict=True):
            assert_same_bits(got, want)


@pytest.mark.parametrize("dtype", [*INEXACT, np.dtype("i8")], ids=str)
@pytest.mark.parametrize(("op", "merge"), [("sum", tc.add), ("prod", tc.multiply), ("max", tc.maximum)])
@pytest.mark.parametrize("piece", [1024, 4096])
def test_partial_results_of_aligned_pieces_merge_into_the_bits_of_the_whole(dtype, op, merge, piece):
    x, row = draw(dtype, (11_000, 3)), REDUCTIONS[op]
    if op == "prod":
        x = x | 1 if dtype.kind == "i" else (1 + widened(x) / 128).astype(dtype)
    wide, partials = widened(x).dtype, []
    for first in range(0, len(x), piece):
        # That of a floating prod goes on with a significand and an exponent.
        partials.append(np.empty(3, [("plain", wide), ("significand", wide), ("exponent", "i8")])["plain"])
        Engine("generic").reduce(
            plain_reducer(row, dtype, (0,), wide, True), x[first : first + piece], False, partials[-1]
        )
    while len(partials) > 1:
        partials = [functools.reduce(merge, partials[i : i + 2]) for i in range(0, len(partials), 2)]
    assert_same_bits(partials[0].astype(dtype), tc.reduce(x, op, 0))


def test_the_partial_result_of_a_mean_is_the_sum():
    reducer = plain_reducer(REDUCTIONS["mean"], np.dtype("f2"), (0,), np.dtype("f4"), True)
    assert Engine("generic").reduce(reducer, np.ones(2049, "f2"), False, None) == 2049
