import math

import ml_dtypes
import numpy as np
import pytest
from conformance.cases import worst_ulp
from ir.samples import (
    FLOATS,
    assert_same_bits,
    edge_values,
    everyday_values,
    map_over,
    numpy_type,
    random_bits,
    through,
)

from tensorcore import ir

# The oracles work in long double, except the C library's erf. Their own error is under 1 ULP of float64.
ORACLES = {
    "exp": np.exp,
    "log": np.log,
    "log1p": np.log1p,
    "tanh": np.tanh,
    "erf": lambda x: np.array([math.erf(value) for value in x.astype("f8").tolist()], np.longdouble),
}
PROMISED_ULP = 4


def arguments(dtype, count):
    if dtype.bits == 16:
        return np.arange(2**16, dtype="uint16").view(numpy_type(dtype))
    rng = np.random.default_rng(0)
    spans = [(-1, 1), (0.5, 2), (-7, 7), (-110, 110), (-760, 760)]
    spread = [rng.uniform(*span, count) for span in spans]
    small = rng.normal(size=count) * 2.0 ** rng.uniform(-60, 0, count)
    subnormal = rng.uniform(-1, 1, count) * np.finfo(dtype.name).tiny
    everyday = np.concatenate([*spread, small, 1 + small, subnormal]).astype(dtype.name)
    return np.concatenate([edge_values(dtype), random_bits(rng, dtype, count), everyday])


def extended(x):
    return x.astype("f8").astype(np.longdouble)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", ORACLES)
def test_functions_are_accurate_everywhere(compiler, name, dtype):
    x = arguments(dtype, 20_001)
    (result,) = map_over(through(compiler), lambda value: [getattr(value, name)()], dtype, x)
    with np.errstate(all="ignore"):
        assert worst_ulp(result, ORACLES[name](extended(x))) < (PROMISED_ULP if dtype.bits > 16 else 0.51)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_power_is_accurate_and_has_the_special_cases_of_c(compiler, dtype):
    rng, count, edges = np.random.default_rng(1), 20_001, edge_values(dtype)
    info = ml_dtypes.finfo(numpy_type(dtype))
    with np.errstate(all="ignore"):
        # Exponents that take each base right across the range of results, where errors are magnified most.
        bases = np.concatenate([rng.uniform(0.6, 1.5, count), np.abs(random_bits(rng, dtype, count).astype("f8"))])
        reach = rng.uniform(info.minexp - info.nmant, info.maxexp, 2 * count) / np.log2(bases)
        grid = np.meshgrid(edges, edges)
        x = np.concatenate([grid[0].ravel(), bases.astype(edges.dtype), everyday_values(rng, dtype, count)])
        y = np.concatenate([grid[1].ravel(), reach.astype(edges.dtype), rng.integers(-9, 9, count).astype(edges.dtype)])
        (result,) = map_over(through(compiler), lambda a, b: [a**b], dtype, x, y)
        # Multiplying makes signalling NaNs quiet: C's pow treats those differently.
        assert worst_ulp(result, np.power(extended(x) * 1, extended(y) * 1)) < PROMISED_ULP


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_functions_have_the_same_bits_however_they_are_run(compiler, generic_compiler, dtype):
    rng = np.random.default_rng(2)
    x = np.concatenate([edge_values(dtype), random_bits(rng, dtype, 9), everyday_values(rng, dtype, 21)])

    def functions(value):
        return [*(getattr(value, name)() for name in ORACLES), abs(value) ** value]

    expected = map_over(ir.interpret, functions, dtype, x)
    # With one lane the functions are inlined. With a remainder loop as well, they are many enough to be called.
    for compile_kernel, width in [(compiler, 1), (compiler, 16), (generic_compiler, 3)]:
        results = map_over(through(compile_kernel), functions, dtype, x, width=width)
        for result, wanted in zip(results, expected, strict=True):
            assert_same_bits(result, wanted, f"width {width}")
