"""Floating sums are about as close to the truth as NumPy's, or closer."""

import numpy as np
import pytest
from arrays import BFLOAT16, assert_same_bits, draw

import tensorcore as tc
from tensorcore.backends.registry import REPRODUCIBLE

HALVES = [np.dtype("f2"), BFLOAT16]


@pytest.fixture(autouse=True)
def _within_the_contract():
    with tc.options(backend=REPRODUCIBLE):
        yield


def test_twenty_million_ones_sum_exactly_down_a_column():
    ones = np.ones((20_000_000, 2), "f4")
    assert tc.sum(ones, axis=0).tolist() == [2e7, 2e7]
    assert tc.mean(ones, axis=0).tolist() == [1, 1]
    assert tc.dot(ones[:, 0], ones[:, 1]) == 2e7
    assert tc.matmul(ones.T, ones).tolist() == [[2e7, 2e7]] * 2


@pytest.mark.parametrize("centre", [0, 3])
@pytest.mark.parametrize(
    ("shape", "call"),
    [
        ((64, 30_000), lambda module, x: module.sum(x, 1)),
        ((30_000, 64), lambda module, x: module.sum(x, 0)),
        ((64, 100), lambda module, x: module.mean(x, 1)),
        ((100, 64, 300), lambda module, x: module.sum(x, (0, 2))),
        ((65, 30_000), lambda module, x: module.matmul(x[1:], x[0])),
        ((128, 200), lambda module, x: module.matmul(x[:64], x[64:].T.copy())),
        ((64, 30_000), lambda module, x: module.matmul(x[:32], x[32:].T)),
    ],
    ids=["rows", "columns", "mean", "two axes", "matvec", "matmul", "long matmul"],
)
def test_the_error_is_not_markedly_worse_than_numpys(shape, call, centre):
    x = draw("f4", shape) + centre
    truth = call(np, x.astype(float))
    ours, theirs = (np.linalg.norm(call(module, x) - truth) for module in (tc, np))
    assert ours <= 4 * theirs


@pytest.mark.parametrize("half", HALVES, ids=str)
def test_16_bit_floats_accumulate_in_float32_and_round_once(instruction_set, half):
    a, b = draw(half, (5, 4500)), draw(half, (4500, 7), 1)
    for call in (
        tc.matmul,
        lambda a, b, **options: tc.matmul(a, b[:, 0], **options),
        lambda a, b, **options: tc.gemm(a, b, b[0], alpha=0.1, beta=0.7, **options),
        lambda a, b, **options: tc.sum(b, 0, **options),
        lambda a, b, **options: tc.mean(a, 1, **options),
    ):
        wide = call(a.astype("f4"), b.astype("f4"))
        assert_same_bits(call(a, b), wide.astype(half))
        assert_same_bits(call(a, b, dtype="f4"), wide)


def test_a_float16_sum_may_pass_its_largest_value_on_the_way():
    x = np.repeat(np.float16([60_000, -60_000]), 3000)
    assert (tc.sum(x), tc.mean(x[:3000]), tc.dot(x, np.ones_like(x))) == (0, 60_000, 0)
