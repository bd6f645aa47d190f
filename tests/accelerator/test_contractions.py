"""An accelerated contraction is still NumPy's, and has our bits however it is called."""

import functools
import itertools

import numpy as np
import pytest
from accelerator.observing import DTYPES, Subclass, calling, check_all, values
from arrays import assert_same_bits

import tensorcore as tc

RNG = np.random.default_rng(4)
NAMES = ["inner", "vdot", "vecdot", "outer", "convolve", "correlate"]
FUNCTIONS = {name: getattr(np, name) for name in (*NAMES, "matvec", "vecmat") if hasattr(np, name)} | {
    "tensordot": functools.partial(np.tensordot, axes=1),
    "einsum": functools.partial(np.einsum, "...i,...i"),
    "same": functools.partial(np.correlate, mode="same"),
}
functions = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


@functions
def test_every_pair_of_dtypes_gets_numpys_answer(function):
    pairs = itertools.product(DTYPES, repeat=2)
    check_all({pair: calling(function, values(pair[0], 4), values(pair[1], 4)) for pair in pairs})


@functions
def test_shapes_layouts_and_unusual_operands_get_numpys_answer(function):
    x = values(np.dtype("D"), (4, 4, 4))
    operands = [
        x, x.T, x.real.transpose(1, 0, 2), x[0], x[0].T, x[0, 0], x[0, 0, :3], x[0, 0, :0], x[0, 0].tolist(), 2.5,
        x[0].view(Subclass), x[0, 0].view(Subclass), x[0, 0, :2].view(Subclass), x[0].view(np.matrix),
        np.full(4, 1e300),
    ]  # fmt: skip
    pairs = itertools.product(enumerate(operands), repeat=2)
    check_all({(i, j): calling(function, a, b) for (i, a), (j, b) in pairs}, 32)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("name", NAMES)
def test_every_form_of_call_has_our_bits(accelerated, name, dtype):
    a, b = (values(np.dtype(dtype), 700) for _ in range(2))
    want = np.asarray(getattr(tc, name)(a, b))
    for operands in ((a, b), (a.view(Subclass), b), (a, list(b))):
        assert_same_bits(np.asarray(getattr(np, name)(*operands)), want)


@pytest.mark.parametrize("optimize", [False, True])
def test_every_form_of_einsum_has_our_bits(accelerated, optimize):
    a, b = RNG.standard_normal((2, 20, 700))
    want = tc.einsum("ij,kj->ik", a, b)
    for got in (
        np.einsum("ij,kj->ik", a, b, optimize=optimize),
        np.einsum("ij,kj->ik", a.view(Subclass), b.tolist()),
        np.einsum(a, [0, 1], b, [2, 1], [0, 2]),
        np.einsum("ij,kj->ik", a, b, out=np.empty((20, 20))),
    ):
        assert_same_bits(got, want)


@pytest.mark.skipif(not hasattr(np, "matvec"), reason="this NumPy has no matvec")
def test_matvec_and_vecmat_have_the_bits_of_matmul(accelerated):
    a, v = RNG.standard_normal((700, 700)), RNG.standard_normal(700)
    assert_same_bits(np.matvec(a, v), tc.matmul(a, v))
    assert_same_bits(np.vecmat(v, a), tc.matmul(v, a))
