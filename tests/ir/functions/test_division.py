"""``//`` and ``%`` are NumPy's, bit for bit, though they are found through a floating quotient."""

import numpy as np
import pytest
from arrays import INTEGERS, assert_same_bits, draw

import tensorcore as tc

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def check(a, b):
    assert_same_bits(tc.floor_divide(a, b), a // b)
    assert_same_bits(tc.remainder(a, b), a % b)


def of_every_length(dtype, count, seed):
    return draw(dtype, count, seed) >> np.random.default_rng(seed + 1).integers(0, 8 * dtype.itemsize, count, dtype)


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_every_pair_of_bytes(dtype, instruction_set):
    values = np.arange(256).astype(dtype)
    check(values[:, None], values)
    check(values, values[:, None])


@pytest.mark.parametrize("dtype", INTEGERS[2:], ids=str)
def test_integers_at_and_beside_a_multiple_of_the_divisor(dtype, instruction_set):
    a, b = of_every_length(dtype, 50_000, 0), of_every_length(dtype, 50_000, 2)
    multiple = a // b * b
    for dividend in (a, multiple, multiple - 1, multiple + 1):
        check(dividend, b)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_a_scalar_divisor_of_any_size(dtype, instruction_set):
    limits = np.iinfo(dtype)
    extremes = np.array([limits.min, limits.min + 1, limits.max - 1, limits.max, 0], dtype)
    a, fused = np.concatenate([extremes, of_every_length(dtype, 2000, 0)]), tc.fuse(divmod)
    for divisor in {*extremes.tolist(), 1, 2, 3, 7, *of_every_length(dtype, 30, 2).tolist()}:
        check(a, divisor)
        for got, want in zip(fused(a, divisor), divmod(a, divisor), strict=True):
            assert_same_bits(got, want)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_with_quotients_of_every_size(dtype, instruction_set):
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    b = np.ldexp(draw(dtype, 20_000), rng.integers(info.minexp - info.nmant, info.maxexp, 20_000, np.int32))
    multiple = b * np.rint(2.0 ** rng.uniform(0, info.nmant + 4, len(b))).astype(dtype)
    for a in (multiple, np.nextafter(multiple, 0 * b), -multiple, rng.permutation(b)):
        check(a, b)
