"""Each traced operation against NumPy, or against the unfused call where that defines the bits."""

import itertools
import math
import operator

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, EXACT, INEXACT, INTEGERS, REALS, assert_same_bits, draw

import tensorcore as tc

COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 2.5, np.inf, -np.inf, np.nan, 1e-7, 1e-40, 1e-310, 6e4, -3e38]


@pytest.fixture(autouse=True)
def _numpy_is_quiet():
    with np.errstate(all="ignore"):
        yield


def awkward(dtype, seed=0):
    dtype = np.dtype(dtype)
    if dtype in EXACT:
        edges = [0, 1] if dtype.kind == "b" else [0, 1, 2, 7, np.iinfo(dtype).min, np.iinfo(dtype).max]
    else:
        edges = [complex(*z) for z in itertools.product(SPECIAL[:8], repeat=2)] if dtype.kind == "c" else SPECIAL
    return np.concatenate([np.array(edges, dtype if dtype in EXACT else None).astype(dtype), draw(dtype, 30, seed)])


def check(function, *args):
    for got, want in zip(tc.fuse(function)(*args), function(*args), strict=True):
        assert_same_bits(got, want)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_arithmetic_has_the_bits_of_the_unfused_calls(dtype, instruction_set):
    def arithmetic(a, b):
        results = [tc.add(a, b), tc.multiply(a, b), tc.divide(a, b), tc.maximum(a, b), tc.minimum(a, b)]
        return results if dtype.kind == "b" else [*results, tc.subtract(tc.multiply(a, b), tc.negative(a))]

    check(arithmetic, awkward(dtype)[:, None], awkward(dtype, 1))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_promotion_is_that_of_the_unfused_calls(dtype):
    others = [draw(other, 37, 1) for other in DTYPES] + [True, 3, 0.1, 0.5j, np.float32(0.1), np.int8(3)]
    check(lambda a, *others: [tc.add(a, b) for b in others], draw(dtype, 37), *others)


@pytest.mark.parametrize("dtype", INEXACT, ids=str)
def test_literals_round_as_scalar_arguments_do(dtype):
    x, numbers = awkward(dtype), [0.1, -0.0, 0.0, 1e300, np.nan, 2**70, 1 + 2**-8 + 2**-40]
    check(lambda a: [tc.multiply(a, number) for number in numbers], x)
    check(lambda a, *given: [tc.multiply(a, number) for number in given], x, *numbers)


@pytest.mark.parametrize("dtype", [d for d in DTYPES if d != BFLOAT16], ids=str)
def test_comparisons_and_where_match_numpy(dtype):
    check(
        lambda a, b: [*(compare(a, b) for compare in COMPARISONS), np.where(a < b, a, b), np.where(a, 1, b)],
        awkward(dtype)[:, None],
        awkward(dtype, 1),
    )


@pytest.mark.parametrize("signed", ["i1", "i8"])
def test_signed_and_unsigned_integers_compare_by_value(signed):
    a = np.append(awkward(signed), np.array([2**62 + 1, -1]).astype(signed))
    b = np.append(awkward("u8"), np.array([2**62, 2**63 - 1, 2**63], "u8"))
    check(lambda a, b: [f(*pair) for f in COMPARISONS for pair in ((a, b), (b, a))], a[:, None], b)


@pytest.mark.parametrize("dtype", ["u1", "i8", "u8"])
def test_integers_compare_with_python_numbers_beyond_their_range(dtype):
    x = awkward(dtype)
    passed = tc.fuse(lambda a, n: [f(*pair) for f in COMPARISONS for pair in ((a, n), (n, a))])
    for n in (-1, 0, 7, 255, 300, 2**63, 2**64, -(2**70)):
        assert_same_bits(passed(x, n), passed.__wrapped__(x, n))
    check(lambda a: [f(a, n) for f in COMPARISONS for n in (-1, 300, 2**64)], x)


@pytest.mark.parametrize("dtype", EXACT, ids=str)
def test_integer_operators_match_numpy(dtype):
    check(
        lambda a, b: (a & b, a | b, a ^ b, ~a, a // b, a % b, a << b, a >> b, abs(a), a**2, a**3, np.sqrt(a)),
        awkward(dtype)[:, None],
        awkward(dtype, 1),
    )


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_correctly_rounded_float_operations_match_numpy(dtype):
    check(
        lambda a, b: (a // b, a % b, np.abs(a), +a, np.sqrt(a), a**2, a**-1, a**1, a**0, np.square(b)),
        awkward(dtype)[:, None],
        awkward(dtype, 1),
    )


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_astype_matches_numpy(dtype):
    x = (np.arange(40) * 2.7).astype(dtype)
    results = tc.fuse(lambda a: [a.astype(target) for target in DTYPES])(x)
    for got, target in zip(results, DTYPES, strict=True):
        assert_same_bits(got, x.real.astype(target) if dtype.kind == "c" else x.astype(target))


def test_a_float_saturates_an_integer_type():
    assert tc.fuse(lambda a: a.astype("i1"))([1e9, -1e9, np.nan, -1.9]).tolist() == [127, -128, 0, -1]


@pytest.mark.parametrize("dtype", REALS[:3], ids=str)
def test_nothing_is_contracted_and_each_operation_rounds(dtype):
    check(lambda a, b, c: [((a * b + c) * a + b) * a + c], *(draw(dtype, 1000, seed) for seed in range(3)))


FUNCTIONS = {
    "exp": (np.exp, np.exp),
    "log": (np.log, np.log),
    "log1p": (np.log1p, np.log1p),
    "tanh": (np.tanh, np.tanh),
    "erf": (tc.erf, lambda x: np.array([math.erf(value) for value in x])),
    **{f"power{p}": (lambda x, p=p: x**p,) * 2 for p in (3, 4, -2, 1.75)},
}


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_are_within_4_ulp_with_the_same_bits_everywhere(name, dtype):
    function, oracle = FUNCTIONS[name]
    x = np.concatenate([awkward(dtype), draw(dtype, 500) * 5, np.geomspace(1e-45, 700, 500).astype(dtype)])
    fused = tc.fuse(function)
    got, want = fused(x), oracle(x.astype(np.longdouble)).astype(dtype)
    finite = np.isfinite(want)
    assert_same_bits(got[~finite], want[~finite])
    assert (abs(got - want)[finite] <= 4 * abs(np.spacing(want[finite]))).all()
    assert_same_bits(fused(x[3:]), got[3:])
    with tc.options(backend="portable"):
        assert_same_bits(fused(x), got)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_magnitudes_and_whole_powers(dtype):
    z, tolerance = draw(dtype, 50), 8 * np.finfo(dtype).eps
    edges = np.concatenate([awkward(dtype), z * np.finfo(dtype).max / 64, z * np.finfo(dtype).tiny * 64])
    np.testing.assert_allclose(tc.fuse(abs)(edges), abs(edges), rtol=tolerance, strict=True)
    powers = (0, 1, 2, 5, -3)
    results = tc.fuse(lambda a: [a**n for n in powers])(z)
    for got, n in zip(results, powers, strict=True):
        np.testing.assert_allclose(got, z**n, rtol=tolerance, strict=True)


def test_dtype_names_the_compute_type():
    a = draw(INTEGERS[0], 50)
    check(lambda a: (tc.multiply(a, a, dtype="i4"), np.add(a, 1, dtype="f4"), tc.scale(a, 0.5)), a)


def test_erf_takes_plain_arrays_numbers_and_tensors():
    x = np.linspace(-3, 3, 7, dtype="f4")
    np.testing.assert_allclose(tc.erf(x), np.float32([math.erf(value) for value in x]), rtol=5e-7, strict=True)
    assert tc.erf(0.5) == pytest.approx(math.erf(0.5), rel=1e-15)
    assert_same_bits(tc.erf(tc.asarray(x)).read(), tc.erf(x))
    want = tc.erf(x)
    assert tc.erf(x, out=x) is x
    assert_same_bits(x, want)
    with pytest.raises(TypeError, match="erf is not supported for complex128"):
        tc.erf([1j])
