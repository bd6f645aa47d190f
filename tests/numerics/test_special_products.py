"""Shapes of products that have a path of their own still have the bits of the general one."""

import numpy as np
import order_model
import pytest
from arrays import LAYOUTS, assert_same_bits, draw, guarded

import tensorcore as tc


@pytest.mark.parametrize("dtype", ["u1", "f2", "f8", "c8"])
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(50, 200), (131, 300), (530, 260), (2, 3, 70, 200), (49, 13_000)], ids=str)
def test_a_matrix_times_its_own_transpose(shape, threads, dtype):
    x = draw(dtype, shape)
    with tc.options(threads=threads):
        want = tc.matmul(x, x.copy().mT)
        for a in (x, x.mT.copy().mT):
            assert_same_bits(tc.matmul(a, a.mT), want)
        for layout in ("fortran", "sliced", "swapped"):
            assert_same_bits(tc.matmul(x, x.mT, LAYOUTS[layout](np.zeros_like(want))), want)


def test_only_a_symmetric_result_is_mirrored():
    x, c = draw("f8", (2, 100, 100)), draw("f8", (100, 100), 1)
    for a, b in [(x[0], x[0]), (x, x[0].T), (x[0], x[0, :90].T), (x[0].view("i8"), x[0].T)]:
        assert_same_bits(tc.matmul(a, b), tc.matmul(a, b.copy()))
    assert_same_bits(tc.gemm(x, x.mT, c, alpha=0.3), tc.gemm(x, x.copy().mT, c, alpha=0.3))
    assert_same_bits(tc.gemm(x, x.mT, alpha=0.3), tc.gemm(x, x.copy().mT, alpha=0.3))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("stack", "depth"), [(1, 600), (1, 5001), (3, 70_001), (17, 19), (150, 601), (20, 4500)])
def test_one_row_times_one_column(stack, depth, dtype, instruction_set):
    a, b = guarded(draw(dtype, (2, stack, 1, depth))), guarded(draw(dtype, (stack, depth, 1), 1))
    want = tc.gemm(a, b.repeat(2, -1), b[:, :1], alpha=0.3)[..., :1]
    for threads in (1, 3):
        with tc.options(threads=threads):
            assert_same_bits(tc.gemm(a, b, b[:, :1], alpha=0.3), want)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("depth", [37, 528, 4112])
def test_few_rows_times_a_transpose_at_any_place_in_a_cache_line(depth, dtype, instruction_set):
    a, memory = draw(dtype, (2, depth)), guarded(draw(dtype, 41 * depth + 16, 1))
    for start in (0, 1, 4, 6, 12, 16):
        b = memory[start : start + 41 * depth].reshape(41, depth).T
        assert_same_bits(tc.matmul(a, b), tc.matmul(a, b.copy()))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("width", range(2, 10))
def test_narrow_rows_times_a_vector(width, dtype, instruction_set):
    x, v = guarded(draw(dtype, (75, width))), guarded(draw(dtype, width, 1))
    x[3], x[40, -1] = -0.0 * v, np.inf
    with np.errstate(invalid="ignore"):
        want = order_model.sum_last_axis(x * v)
    assert_same_bits(tc.matmul(x, v), want)
    assert_same_bits(tc.vecdot(x, guarded(np.tile(v, (75, 1)))), want)
