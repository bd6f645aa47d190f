"""An integer or a double is rounded once on its way to bfloat16, by every route."""

import numpy as np
import pytest
from arrays import BFLOAT16

import tensorcore as tc
from tensorcore import ir


def _assigned(value):
    t = tc.zeros(1, BFLOAT16)
    t[...] = value
    return t


def _written(x):
    t = tc.zeros(1, BFLOAT16)
    t.write(x.tolist())
    return t


def _interpreted(x):
    source, target = ir.buffer("x", getattr(ir, x.dtype.name)), ir.buffer("y", ir.bfloat16)
    result = np.zeros(1, BFLOAT16)
    ir.interpret(
        ir.kernel([source, target], target.index(0).store(source.index(0).load().cast(ir.bfloat16))), x, result
    )
    return result


ZERO = np.zeros(1, BFLOAT16)
OF_ARRAYS = [
    lambda x: tc.add(x, ZERO, dtype=BFLOAT16),
    lambda x: tc.maximum(x, x, out=ZERO.copy()),
    lambda x: tc.sum(x, dtype=BFLOAT16),
    lambda x: tc.matmul(x[None], tc.pack(np.ones((1, 1), "?")), dtype=BFLOAT16),
    lambda x: tc.asarray(x, BFLOAT16),
    lambda x: tc.asarray(x).astype(BFLOAT16),
    tc.fuse(lambda x: x.astype(BFLOAT16)),
    _assigned,
    _written,
    _interpreted,
]
OF_NUMBERS = [
    lambda n: tc.add(ZERO, n),
    lambda n: tc.add(ZERO, n, dtype=BFLOAT16),
    lambda n: tc.full(1, n, BFLOAT16),
    lambda n: tc.fuse(lambda x: x + n)(ZERO),
    lambda n: tc.fuse(lambda x, y: x + y)(ZERO, n),
    _assigned,
]


@pytest.mark.parametrize(("dtype", "top"), [("i4", 24), ("u4", 31), ("i8", 24), ("i8", 62), ("u8", 63), ("f8", 40)])
def test_a_value_beside_a_tie_goes_to_the_nearer_side(instruction_set, dtype, top):
    tie, step = 2**top + 2 ** (top - 8), 2 ** (top - 7)
    cases = [(tie + 1, 2**top + step), (tie, 2**top), (tie + step - 1, 2**top + step)]
    for value, nearest in cases + [(-a, -b) for a, b in cases] * (dtype[0] != "u"):
        x = np.array([value], dtype)
        for number, got in enumerate([*(route(x) for route in OF_ARRAYS), *(route(x.item()) for route in OF_NUMBERS)]):
            assert np.asarray(got).astype(float).item() == nearest, (number, value)
