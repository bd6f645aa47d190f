import functools
import operator
import random

import numpy as np
import pytest
from arrays import INTEGERS, LAYOUTS, draw, guarded

import tensorcore as tc

FOLDS = {
    "sum": operator.add,
    "prod": operator.mul,
    "max": max,
    "min": min,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
BOTH = pytest.mark.parametrize(("build", "least"), [(tc.to_int128, -(2**127)), (tc.to_uint128, 0)], ids=["i", "u"])


def wrapped(value, least):
    return (value - least) % 2**128 + least


@BOTH
def test_python_ints_come_back_and_wrap_on_overflow(build, least):
    values = [0, 1, -1, 2**63, 2**64 - 1, 2**64, -(2**64), 2**127 - 1, 2**127, -(2**127) - 1, 2**128, 3**200]
    assert build(values).itemsize == 16
    assert tc.to_pyint(build([values])) == [[wrapped(value, least) for value in values]]
    assert tc.to_pyint(build(7)) == tc.to_pyint(build([7])[0]) == 7
    assert tc.to_pyint(build([[], []])) == [[], []]
    assert tc.to_pyint(build(np.uint64([2**64 - 1]))) == [2**64 - 1]
    assert tc.to_pyint(build(tc.to_int128([-1]))) == tc.to_pyint(build(tc.to_uint128([-1]))) == [wrapped(-1, least)]


@pytest.mark.parametrize(
    "values", [[1.5], [1.0], ["1"], [[1], [2, 3]], None, np.ones(2), np.ma.array([1], mask=True)], ids=repr
)
def test_only_integers_become_wide_integers(values):
    with pytest.raises(TypeError, match="to_int128"):
        tc.to_int128(values)


@pytest.mark.parametrize(
    "values", [np.ones(2), np.ma.array(tc.to_int128([1, 2]), mask=[0, 1])], ids=["float", "masked"]
)
def test_only_plain_integers_are_read_back(values):
    with pytest.raises(TypeError, match="to_pyint"):
        tc.to_pyint(values)


@BOTH
@pytest.mark.parametrize("op", FOLDS)
@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (70, 3), (20, 1100)], ids=str)
def test_all_seven_reductions_equal_pythons(instruction_set, build, least, op, shape):
    bits = random.Random(0).getrandbits
    x = build([[bits(128) | 1 for _ in range(shape[1])] for _ in range(shape[0])])
    rows = tc.to_pyint(x)

    def fold(values):
        return functools.reduce(lambda a, b: wrapped(FOLDS[op](a, b), least), values)

    by_row, by_column = [fold(row) for row in rows], [fold(column) for column in zip(*rows, strict=True)]
    for layout in (*LAYOUTS.values(), guarded):
        total = tc.reduce(layout(x), op)
        assert type(total) is int
        assert total == fold(by_row)
        assert tc.to_pyint(tc.reduce(layout(x), op, 0)) == by_column
        assert tc.to_pyint(tc.reduce(layout(x), op, 1)) == by_row


@BOTH
def test_an_empty_reduction_gives_the_identity(build, least):
    identities = {"sum": 0, "prod": 1, "and": wrapped(-1, least), "or": 0, "xor": 0}
    assert {op: tc.reduce(build([]), op) for op in identities} == identities
    with pytest.raises(ValueError, match="empty"):
        tc.max(build([]))


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
@pytest.mark.parametrize("threads", [1, 3])
def test_a_sum_in_int128_is_exact(dtype, threads):
    x = np.tile(draw(dtype, 1000), 2000)
    with tc.options(threads=threads):
        assert tc.sum(x, dtype=tc.int128) == 2000 * sum(x[:1000].tolist())


def test_a_result_can_go_to_a_wide_out():
    out = tc.to_int128([0, 0])
    assert tc.to_pyint(tc.sum(np.full((4, 2), 2**62), 0, tc.int128, out)) == [2**64] * 2
    assert tc.to_pyint(tc.sum(np.full((4, 2), -1), 0, out=out)) == [-4] * 2


def test_wide_integers_are_for_storage_and_the_seven_reductions_only():
    x = tc.to_int128([[1]])
    for call in (
        lambda: tc.add(x, x),
        lambda: tc.add(1, 1, dtype=tc.int128),
        lambda: tc.matmul(x, x),
        lambda: tc.pack(x),
        lambda: tc.mean(x),
        lambda: tc.argmax(x),
        lambda: tc.sum(x, dtype=float),
        lambda: tc.sum(x, 0, out=np.zeros(1, int)),
        lambda: tc.sum([1.0], dtype=tc.int128),
    ):
        with pytest.raises(TypeError, match="int128"):
            call()
