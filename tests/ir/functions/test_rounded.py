"""The rounded functions of real values, on many more arguments than the conformance test gives each row."""

import csv
from pathlib import Path

import numpy as np
import pytest
from arrays import BFLOAT16, assert_same_bits
from conformance.cases import LEAST_SCALE, exact_answer, worst_ulp
from ir.samples import map_over

import tensorcore as tc
from tensorcore import ir
from tensorcore.ir.node import function as node_of
from tensorcore.spec.operations import OPERATIONS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
ROUNDED = [name for name, row in OPERATIONS.items() if row.error and row.summary]
TABLES = sorted(Path(np.__file__).parent.glob("_core/tests/data/umath-validation-set-*.csv"))
# No float64 is nearer to a multiple of pi / 2.
HARDEST_ANGLE = 6381956970095103 * 2.0**797
floats = pytest.mark.parametrize("dtype", ["float32", "float64"])


def arguments(dtype, count, seed=0):
    """Of every size, and crowded where a function changes its method, cancels, saturates or overflows."""
    rng, info = np.random.default_rng(seed), np.finfo(dtype)
    spans = [(-1, 1), (0.25, 2), (-7, 7), (-20, 20), (-40, 40), (84, 90), (-105, -84), (700, 711), (-746, -700)]
    small = rng.normal(size=count) * 2.0 ** rng.uniform(-60, 0, count)
    quarter_turns = rng.integers(0, 2 ** rng.integers(1, 44, count)) * (np.pi / 2)
    subnormal = rng.uniform(-1, 1, count) * info.tiny
    edges = [0, -0.0, 1, -1, 2, 0.5, np.inf, -np.inf, np.nan, info.max, -info.max, HARDEST_ANGLE]
    spread = [rng.uniform(*span, count) for span in spans]
    chosen = np.concatenate([*spread, small, 1 + small, quarter_turns, subnormal])
    any_bits = rng.integers(0, 256, 2 * count * info.bits // 8, np.uint8).view(dtype)
    return rng.permutation(np.concatenate([edges, chosen, any_bits], dtype=dtype))


def operands_for(name, dtype, count):
    x = arguments(dtype, count)
    if OPERATIONS[name].arity == 1:
        return [x]
    rng, info = np.random.default_rng(1), np.finfo(dtype)
    if name == "power":  # Exponents that take the results right across their range, where errors are magnified most.
        related = rng.uniform(info.minexp - info.nmant, info.maxexp, len(x)) / np.log2(abs(x))
    else:
        related = x * rng.uniform(-3, 3, len(x))
    return [np.tile(x, 2), np.concatenate([arguments(dtype, count, seed=2), related], dtype=dtype)]


@floats
@pytest.mark.parametrize("name", ROUNDED)
def test_it_keeps_its_bound_on_a_sample_of_all_arguments(name, dtype):
    operands = operands_for(name, dtype, 4000)
    error = worst_ulp(getattr(tc, name)(*operands), exact_answer(name, operands), LEAST_SCALE.get(name, 0))
    assert error <= OPERATIONS[name].error[dtype == "float64"]


@pytest.mark.parametrize("dtype", [np.dtype("float16"), BFLOAT16], ids=str)
def test_half_precision_is_within_half_a_unit_on_every_argument(dtype):
    x = np.arange(2**16, dtype=np.uint16).view(dtype)
    for name in ROUNDED:
        if OPERATIONS[name].arity == 1:
            assert worst_ulp(getattr(tc, name)(x), exact_answer(name, [x])) <= 0.501, name


@floats
def test_all_pass_numpys_accuracy_tables(dtype):
    assert len(TABLES) >= 20
    unsigned = f"u{np.dtype(dtype).itemsize}"
    for path in TABLES:
        rows = [row for row in csv.reader(path.read_text().splitlines()) if row[:1] == [f"np.{dtype}"]]
        x, want = (np.array([int(row[column], 16) for row in rows], unsigned).view(dtype) for column in (1, 2))
        got = getattr(tc, path.stem.rpartition("-")[2])(x)
        np.testing.assert_array_max_ulp(got, want, min(int(row[3]) for row in rows))


@floats
def test_results_that_are_whole_numbers_are_exact(dtype):
    info = np.finfo(dtype)
    exponents = np.arange(info.minexp - info.nmant, info.maxexp, dtype=np.int32)
    twos, counts = np.ldexp(np.ones(1, dtype), exponents), np.arange(256, dtype=dtype)
    tens = np.array([10**n for n in range(11 if dtype == "float32" else 23)], dtype)
    assert_same_bits(tc.exp2(exponents.astype(dtype)), twos)
    assert_same_bits(tc.power(2, exponents.astype(dtype)), twos)
    assert_same_bits(tc.log2(twos), exponents.astype(dtype))
    assert_same_bits(tc.log10(tens), counts[: len(tens)])
    assert_same_bits(tc.power(10, counts[: len(tens)]), tens)
    assert_same_bits(tc.power(counts[:28], 5), (np.arange(28) ** 5).astype(dtype))
    assert_same_bits(tc.cbrt(counts * counts * counts), counts)
    assert_same_bits(tc.hypot(3 * counts, 4 * counts), 5 * counts)


@floats
def test_a_power_of_ten_is_its_literal(dtype):
    exponents = np.arange(-330, 315)
    literals = np.array([f"1e{n}" for n in exponents]).astype(dtype)
    assert_same_bits(tc.power(10, exponents.astype(dtype)), literals)
    assert_same_bits(tc.power(-10, exponents.astype(dtype)), literals * (-1) ** (exponents % 2).astype(dtype))
    assert_same_bits(np.array([tc.power(np.array(10, dtype), n) for n in exponents.tolist()]), literals)


@floats
@pytest.mark.parametrize("exponent", range(-15, 16))
def test_a_small_whole_power_is_rounded_once(dtype, exponent):
    info = np.finfo(dtype)
    # Their powers cross the whole range, and leave it at both ends.
    doublings = np.linspace(info.minexp - info.nmant - 40, info.maxexp + 60, 20_000) / max(abs(exponent), 2)
    x = np.concatenate([arguments(dtype, 4000), 2**doublings, -(2**-doublings)], dtype=dtype)
    assert worst_ulp(tc.power(x, exponent), exact_answer("power", [x, np.full_like(x, exponent)])) <= 0.501


RISING = {
    **dict.fromkeys(("exp", "exp2", "expm1", "cbrt", "erf", "arctan", "sinh", "tanh", "arcsinh"), (-1e9, 1e9)),
    **dict.fromkeys(("log", "log2", "log10", "cosh"), (0, 1e9)),
    **dict.fromkeys(("arcsin", "arctanh"), (-1, 1)),
    **dict.fromkeys(("sin", "tan"), (-1.5707962, 1.5707962)),
    "log1p": (-1, 1e9),
    "arccosh": (1, 1e9),
    "cos": (-3.1415925, 0),
}


@floats
@pytest.mark.parametrize("name", RISING)
def test_a_function_that_rises_never_falls(name, dtype):
    for span in ((-1e9, 1e9), (-40, 40), (0, 1), (-1e-3, 1e-3), (1, 4), (-18, -12), (8, 10), (17, 20), (-38, -30)):
        values = getattr(tc, name)(np.linspace(*np.clip(span, *RISING[name]), 10**6).astype(dtype))
        assert (values[1:] >= values[:-1]).all(), span


@floats
def test_results_stay_within_the_functions_range(dtype):
    x = arguments(dtype, 4000)
    for name in ("sin", "cos", "tanh", "erf"):
        assert np.nanmax(abs(getattr(tc, name)(x))) == 1, name
    assert np.nanmin(tc.cosh(x)) == 1


@floats
@pytest.mark.parametrize("name", ROUNDED)
def test_a_value_has_the_same_bits_whatever_its_neighbours_need(name, dtype, instruction_set):
    function, operands = getattr(tc, name), operands_for(name, dtype, 8)
    alone = np.array([function(*values, backend="portable") for values in zip(*operands, strict=True)])
    assert_same_bits(function(*operands), alone)


@floats
def test_the_interpreter_takes_the_rare_paths_too(dtype):
    x = np.array([0.3, 1e6, -1e30, 0, np.finfo(dtype).smallest_subnormal, np.inf, 88.5, 709.5], dtype)

    def functions(value):
        return [node_of(name, *[value] * OPERATIONS[name].arity) for name in ROUNDED]

    for name, got in zip(ROUNDED, map_over(ir.interpret, functions, getattr(ir, dtype), x, width=4), strict=True):
        assert_same_bits(got, getattr(tc, name)(*[x] * OPERATIONS[name].arity))


@floats
def test_a_power_has_the_same_bits_however_its_exponent_is_given(dtype):
    x = arguments(dtype, 50)
    for exponent in (*range(-16, 17), 1.5):
        want = tc.power(x, np.full_like(x, exponent))
        assert_same_bits(tc.power(x, exponent), want)
        assert_same_bits(tc.power(x, x.dtype.type(exponent)), want)
    assert tc.power(x, np.int64(2)).dtype == np.float64
