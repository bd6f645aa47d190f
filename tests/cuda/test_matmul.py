"""Products on a GPU. With small whole numbers every sum is exact, so the CPU's values are the answer."""

import itertools

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, assert_same_bits, draw, widened
from gpu_fixtures import forget_plans

import tensorcore as tc
from tensorcore.backends.cuda import products
from tensorcore.backends.cuda.matmul import mma

pytestmark = pytest.mark.usefixtures("gpu")

FLOAT16, INT8, UINT8 = map(np.dtype, ("float16", "int8", "uint8"))
# The operands' type and the result's, once for each way of multiplying.
WAYS = [("float16", "float16"), ("int8", "int32"), ("int64", "int64"), ("float32", "float32")]
each_way = pytest.mark.parametrize(("element", "dtype"), WAYS)


def whole(dtype, shape, seed=0):
    dtype = np.dtype(dtype)
    if dtype.kind in "biu":
        return draw(dtype, shape, seed)
    real, imaginary = np.random.default_rng(seed).integers(-8, 9, (2, *shape))
    return np.asarray(real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def cuda(x):
    return tc.asarray(x, device="cuda")


def aligned(x, by_rows=True):
    """On the GPU, in rows (or columns) that start at multiples of 16 bytes and have NaNs or -1 between them."""
    if not by_rows:
        return aligned(x.mT).mT
    padded = np.full((*x.shape[:-1], (x.shape[-1] // 16 + 1) * 16 * x.itemsize), 255, np.uint8).view(x.dtype)
    padded[..., : x.shape[-1]] = x
    return cuda(padded)[..., : x.shape[-1]]


def assert_equal(found, wanted):
    """Neither cuBLAS nor a tensor core promises the sign of a zero."""
    assert found.dtype == wanted.dtype
    np.testing.assert_array_equal(widened(found), widened(wanted), strict=True)


def check(a, b, **options):
    assert_equal(tc.matmul(a, b, **options).read(), tc.matmul(a.read(), b.read(), **options))


@pytest.fixture
def use_tiling(gpu, monkeypatch):
    def use(tiling):
        if tiling.shared_bytes > gpu.most_shared_bytes:
            pytest.skip("this GPU has too little shared memory")
        monkeypatch.setattr(mma, "choose_tiling", lambda *_: tiling)
        forget_plans()

    return use


@pytest.mark.parametrize("tiling", mma.TILINGS, ids=lambda tiling: f"{tiling.rows}x{tiling.columns}")
@pytest.mark.parametrize("by_rows", [True, False])
@pytest.mark.parametrize(("element", "dtype"), [(FLOAT16, "float32"), (INT8, "int32")], ids=["float16", "int8"])
def test_each_tiling_reads_each_layout_up_to_its_edges(use_tiling, tiling, by_rows, element, dtype):
    use_tiling(tiling)
    # One tile is whole and three are ragged, and the depth goes round the ring of stages.
    rows, columns, depth = tiling.rows + 3, tiling.columns + 5, ((tiling.stages + 1) * 128 + 6) // element.itemsize
    a, b = whole(element, (rows, depth)), whole(element, (depth, columns), 1)
    check(aligned(a, by_rows), aligned(b, by_rows), dtype=dtype)


@pytest.mark.parametrize("element", [FLOAT16, BFLOAT16, INT8, UINT8], ids=str)
def test_each_operand_may_be_transposed_on_its_own(element):
    a, b = whole(element, (13, 70)), whole(element, (70, 27), 1)
    for left, right in itertools.product([True, False], repeat=2):
        check(aligned(a, left), aligned(b, right), dtype="int32" if element.itemsize == 1 else "float32")


@each_way
def test_any_shape(element, dtype):
    shapes = [(1, 1, 1), (1, 9, 1), (5, 1, 7), (1, 64, 33), (17, 128, 1), (16, 129, 32), (3, 448, 4), (2, 1024, 3)]
    for rows, depth, columns in [*shapes, (0, 4, 3), (3, 4, 0), (3, 0, 4), (70, 17, 67)]:
        check(cuda(whole(element, (rows, depth))), cuda(whole(element, (depth, columns), 1)), dtype=dtype)


def test_every_tile_of_a_tall_and_wide_result_is_computed(use_tiling):
    use_tiling(mma.TILINGS[-1])
    check(cuda(whole(FLOAT16, (2, 16 * 11 - 1, 8))), cuda(whole(FLOAT16, (2, 8, 72), 1)))


@pytest.mark.parametrize(("element", "dtype"), [*WAYS, (BFLOAT16, "float32")])
def test_a_product_that_fills_the_device(gpu, element, dtype):
    # A race shows on a card only while many blocks are in flight. The emulator has few multiprocessors.
    side = 16 * gpu.multiprocessors + 16
    check(cuda(whole(element, (side, side))), cuda(whole(element, (side, side), 1)), dtype=dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_element_type(dtype):
    check(cuda(whole(dtype, (9, 11))), cuda(whole(dtype, (11, 6), 1)))


@pytest.mark.parametrize(
    ("left", "right", "dtype"),
    [
        ("bool", "bool", "int64"),
        ("bool", "int8", "int16"),
        ("uint8", "uint8", "uint32"),
        ("int8", "uint8", None),
        ("uint8", "int64", "int8"),
        ("int8", "float16", None),
        ("float16", BFLOAT16, None),
        ("float32", "float32", BFLOAT16),
        ("float16", "float16", "float64"),
        ("int32", "complex64", None),
    ],
)
def test_mixed_types_and_dtype(left, right, dtype):
    check(cuda(whole(left, (9, 11))), cuda(whole(right, (11, 6), 1)), dtype=dtype)


def test_operands_are_rounded_to_the_compute_type_first():
    a, b = cuda(np.full((2, 1), 1 + 2**-12, "float32")), cuda(np.ones((1, 2), "float32"))
    assert tc.matmul(a, b, dtype="float16", out=cuda(np.zeros((2, 2), "float32"))).read().tolist() == [[1, 1]] * 2


def test_128_bit_integers_are_refused_by_name():
    x = cuda(np.zeros((2, 2), tc.int128))
    with pytest.raises(TypeError, match="int128"):
        tc.matmul(x, x)


VIEWS = {
    "transposed": lambda x: x[:, :16, :16].mT,
    "offset": lambda x: x[:, 1:17, 1:17],
    "stepped": lambda x: x[:, ::2, ::2],
    "rows reversed": lambda x: x[:, 15::-1, :16],
    "all reversed": lambda x: x[::-1, :15:-1, :15:-1],
    "stack inside": lambda x: x.reshape(32, 2, 32).transpose(1, 0, 2)[:, :16, :16],
    "stack innermost": lambda x: x.reshape(32, 32, 2).transpose(2, 0, 1)[:, :16, :16],
}


@each_way
@pytest.mark.parametrize("view", VIEWS)
def test_any_view_as_operand_addend_or_out(element, dtype, view):
    a, b = (VIEWS[view](cuda(whole(element, (2, 32, 32), seed))) for seed in (0, 1))
    c, around = VIEWS[view](cuda(whole(dtype, (2, 32, 32), 2))), whole(dtype, (2, 32, 32), 3)
    for addend in (None, c):
        found, wanted = cuda(around), around.copy()
        tc.gemm(a, b, addend, dtype=dtype, out=VIEWS[view](found))
        tc.gemm(a.read(), b.read(), None if addend is None else c.read(), dtype=dtype, out=VIEWS[view](wanted))
        assert_equal(found.read(), wanted)


@each_way
def test_broadcast_rows_and_columns(element, dtype):
    for shape in [(1, 16), (16, 1), (1, 1)]:
        x = np.broadcast_to(whole(element, shape), (2, 16, 16))
        assert_equal(tc.matmul(x, x, dtype=dtype, backend="cuda"), tc.matmul(x, x, dtype=dtype))


@each_way
@pytest.mark.parametrize(
    ("left", "right"),
    [((3,), ()), ((), (3,)), ((2, 3), (2, 3)), ((2, 1), (3,)), ((2, 1, 2, 1, 2), (3, 1, 2, 1)), ((0,), ())],
)
def test_stacks_broadcast(element, dtype, left, right):
    check(cuda(whole(element, (*left, 3, 16))), cuda(whole(element, (*right, 16, 5), 1)), dtype=dtype)


@each_way
def test_a_stack_of_single_strided_rows_times_one_matrix(element, dtype):
    check(cuda(whole(element, (3, 7, 16)))[:, :, :1].mT, cuda(whole(element, (7, 5), 1)), dtype=dtype)


@pytest.mark.parametrize(
    ("element", "dtype"), [*WAYS, (BFLOAT16, BFLOAT16), ("float16", "float32"), ("int8", "int8"), ("complex64",) * 2]
)
def test_gemm_rounds_its_last_steps_as_the_cpu_does(element, dtype):
    a, b = whole(element, (2, 5, 16)), whole(element, (16, 9), 1)
    alpha, beta = (3, -77) if np.dtype(dtype).kind == "i" else (0.1, -1.7)
    for shape, factors in [
        ((2, 5, 9), {"alpha": alpha, "beta": beta}),
        ((9,), {"beta": beta}),
        ((5, 1), {}),
        ((), {"alpha": alpha}),
        ((9,), {"alpha": alpha, "beta": 0}),
    ]:
        for depth in (16, 0):
            operands = a[..., :depth], b[:depth], draw(dtype, shape, 2)
            wanted = tc.gemm(*operands, dtype=dtype, **factors)
            assert_equal(tc.gemm(*map(cuda, operands), dtype=dtype, **factors).read(), wanted)


def test_gemm_of_bools():
    operands = whole(bool, (9, 7)), whole(bool, (7, 8), 1), whole(bool, (8,), 2)
    assert_equal(tc.gemm(*map(cuda, operands)).read(), tc.gemm(*operands))


@each_way
def test_out_may_be_the_addend_or_an_operand(element, dtype):
    a, c = whole(element, (16, 16)), whole(dtype, (16, 16), 1)
    target = cuda(c)
    tc.gemm(cuda(a), cuda(a), target, beta=2, dtype=dtype, out=target)
    assert_equal(target.read(), tc.gemm(a, a, c, beta=2, dtype=dtype))
    target = cuda(c)
    assert_equal(tc.matmul(target, target, out=target).read(), tc.matmul(c, c))


@pytest.mark.parametrize(("dtype", "wider"), [("float16", "float32"), ("int8", "int32"), ("float32", "float64")])
def test_the_addend_and_the_result_are_rounded_to_the_compute_type(dtype, wider):
    a, b, c = whole(dtype, (5, 16)), whole(dtype, (16, 9), 1), draw(wider, (5, 9))
    found = tc.gemm(cuda(a), cuda(b), cuda(c), alpha=3, dtype=dtype, out=cuda(c * 0))
    assert_equal(found.read(), tc.gemm(a, b, c, alpha=3, dtype=dtype, out=c * 0))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_infinities_and_nans_reach_only_their_own_rows_even_if_alpha_is_zero(dtype):
    a, b = whole(dtype, (5, 19)), whole(dtype, (19, 7), 1)
    a[1, -1], a[3, 0], b[-1, 2] = np.inf, np.nan, 0
    for alpha in (1, 0):
        np.testing.assert_array_equal(tc.gemm(cuda(a), cuda(b), alpha=alpha).read(), tc.gemm(a, b, alpha=alpha))


def test_subnormal_operands_and_results_are_kept():
    a, b = whole(FLOAT16, (5, 16)) * np.float16(2**-24), whole(FLOAT16, (16, 7), 1)
    check(cuda(a), cuda(b))


@pytest.mark.parametrize("element", [FLOAT16, BFLOAT16], ids=str)
def test_halves_accumulate_in_float32_and_round_once(element):
    a, b = abs(draw(element, (9, 1000))), abs(draw(element, (1000, 8), 1))
    sums = tc.matmul(cuda(a), cuda(b), dtype="float32").read()
    np.testing.assert_allclose(sums, a.astype(float) @ b.astype(float), rtol=1000 * 2.0**-23)  # Each term may truncate.
    assert_equal(tc.matmul(cuda(a), cuda(b)).read(), sums.astype(element))


@pytest.mark.parametrize("span", [products.SPAN, 64])
def test_a_rows_bits_depend_on_no_other_row_tiling_or_layout(gpu, monkeypatch, span):
    monkeypatch.setattr(products, "SPAN", span)
    a, b = draw(FLOAT16, (20, 150)), draw(FLOAT16, (150, 24), 1)
    wanted = tc.matmul(cuda(a), cuda(b), dtype="float32").read()
    assert_same_bits(tc.matmul(cuda(a[7:8]), cuda(b[:, 3:5]), dtype="float32").read(), wanted[7:8, 3:5])
    assert_same_bits(tc.matmul(cuda(a.reshape(4, 5, 150)), cuda(b), dtype="float32").read().reshape(20, 24), wanted)
    for tiling in (tiling for tiling in mma.TILINGS if tiling.shared_bytes <= gpu.most_shared_bytes):
        monkeypatch.setattr(mma, "choose_tiling", lambda *_, tiling=tiling: tiling)
        forget_plans()
        assert_same_bits(tc.matmul(aligned(a, False), aligned(b, False), dtype="float32").read(), wanted)


def test_a_long_sum_of_bytes_is_exact_in_64_bits_and_wraps_in_32():
    a = cuda(np.full((1, 2 * products.SPAN + 1000), 255, np.uint8))
    assert tc.matmul(a, a.T, dtype="int64").read().item() == 255 * 255 * a.size > 2**31
    check(a, a.T, dtype="int32")


@pytest.mark.parametrize(("element", "dtype"), [*WAYS, ("bool", "bool")])
@pytest.mark.parametrize("depth", [0, 20, 64, 75])
def test_spans_and_pieces_add_up_to_the_whole(monkeypatch, element, dtype, depth):
    monkeypatch.setattr(products, "SPAN", 32)
    monkeypatch.setattr(products, "MOST_SUMS", 60)
    operands = whole(element, (5, 1, 5, depth)), whole(element, (2, depth, 5), 1), whole(dtype, (5, 1), 2)
    assert_equal(tc.gemm(*map(cuda, operands), dtype=dtype).read(), tc.gemm(*operands, dtype=dtype))


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_single_precision_keeps_every_bit_whatever_cupys_handle_is_set_to(gpu, dtype):
    library, handle = gpu.cupy.cuda.cublas, gpu.cupy.cuda.device.get_cublas_handle()
    before, tf32, on_device = (library.getMathMode(handle), library.getPointerMode(handle)), 3, 1
    library.setMathMode(handle, tf32)
    library.setPointerMode(handle, on_device)
    try:
        a = draw(dtype, (256, 256))
        assert_equal(tc.matmul(cuda(a), cuda(np.eye(256, dtype=dtype))).read(), a)
        assert (library.getMathMode(handle), library.getPointerMode(handle)) == (tf32, on_device)
    finally:
        library.setMathMode(handle, before[0])
        library.setPointerMode(handle, before[1])
