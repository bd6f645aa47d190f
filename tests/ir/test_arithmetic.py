import itertools
import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from ir.samples import (
    ELEMENTS,
    FLOATS,
    INTEGERS,
    assert_same_bits,
    edge_values,
    everyday_values,
    map_over,
    numpy_type,
    random_bits,
    through,
)

from tensorcore import ir

# Each operation, NumPy's spelling of it where that differs, and the kinds of dtype that it takes.
OPERATIONS = {
    **{name: (getattr(operator, name), None, "biuf") for name in ("add", "mul", "lt", "le", "gt", "ge")},
    **{name: (getattr(operator, name), None, "iuf") for name in ("sub", "floordiv", "mod")},
    **{name: (getattr(operator, name), None, "biu") for name in ("and_", "or_", "xor")},
    **{name: (getattr(operator, name), None, "iu") for name in ("lshift", "rshift")},
    "divide": (operator.truediv, None, "f"),
    "eq": (ir.UOp.eq, np.equal, "biuf"),
    "ne": (ir.UOp.ne, np.not_equal, "biuf"),
    "negative": (lambda a, b: -a, None, "iuf"),
    "abs": (lambda a, b: abs(a), None, "biuf"),
    "invert": (lambda a, b: ~a, None, "biu"),
    "sqrt": (lambda a, b: a.sqrt(), lambda a, b: np.sqrt(a), "f"),
    "floor": (lambda a, b: a.floor(), lambda a, b: np.floor(a), "f"),
    "where": (lambda a, b: (a < b).where(a, b), lambda a, b: np.where(a < b, a, b), "biuf"),
    "minimum": (ir.UOp.minimum, np.minimum, "biu"),
    "maximum": (ir.UOp.maximum, np.maximum, "biu"),
    "by constants": (lambda a, b: a // 8 + a % 4 + a // 7 + a % 3 + a // 0 + (a >> 2) + (a << 100), None, "iu"),
    "by negative constants": (lambda a, b: a // -1 + a % -1 + a // -4 + a % -4, None, "i"),
    "constant power": (lambda a, b: a**5 + a**0, None, "iu"),
    "square": (lambda a, b: a**2, lambda a, b: a * a, "f"),
    "no identities": (lambda a, b: (a + 0) * 0, None, "f"),
    "not contracted": (lambda a, b: a * a + b, None, "iuf"),
    "not reassociated": (lambda a, b: a + b - a, None, "iuf"),
}


def operand_pairs(dtype, extra):
    rng, edges = np.random.default_rng(0), edge_values(dtype)
    return [
        np.concatenate([grid.ravel(), random_bits(rng, dtype, extra), everyday_values(rng, dtype, extra)])
        for grid in np.meshgrid(edges, edges)
    ]


def check_operations(run, dtype, extra):
    chosen = {name: row for name, row in OPERATIONS.items() if dtype.kind in row[2]}
    a, b = operand_pairs(dtype, extra)
    results = map_over(run, lambda x, y: [row[0](x, y) for row in chosen.values()], dtype, a, b)
    for (name, (ours, numpys, _)), result in zip(chosen.items(), results, strict=True):
        with np.errstate(all="ignore"):
            if dtype == ir.bfloat16 and name in ("floordiv", "mod"):
                expected = ours(a.astype("f4"), b.astype("f4")).astype(a.dtype)
            else:
                expected = (numpys or ours)(a, b)
        assert_same_bits(result, expected, name)


@pytest.mark.parametrize("dtype", ELEMENTS, ids=str)
def test_arithmetic_has_numpys_bits(run, dtype):
    check_operations(run, dtype, 8 if run is ir.interpret else 2001)


@pytest.mark.parametrize("dtype", [ir.int8, ir.uint64, *FLOATS], ids=str)
def test_arithmetic_has_numpys_bits_without_vector_instructions(generic_compiler, dtype):
    check_operations(through(generic_compiler), dtype, 2001)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_minimum_and_maximum_let_nan_win_and_order_the_zeros(run, dtype):
    def lanes(*values):
        return np.array(values * 3).astype(numpy_type(dtype))

    a, b = lanes(0.0, -0.0, np.nan, 1, 2, -np.inf), lanes(-0.0, 0.0, 1, np.nan, 3, 5)
    least, most = map_over(run, lambda x, y: [x.minimum(y), x.maximum(y)], dtype, a, b)
    assert_same_bits(least, lanes(-0.0, -0.0, np.nan, np.nan, 2, -np.inf))
    assert_same_bits(most, lanes(0.0, 0.0, np.nan, np.nan, 3, 5))


@pytest.mark.parametrize("dtype", [ir.int8, ir.uint8, ir.int32, ir.int64], ids=str)
def test_integer_powers_wrap_and_truncate(run, dtype):
    a, b = operand_pairs(dtype, 9)
    (result,) = map_over(run, lambda x, y: [x**y], dtype, a, b, width=2)
    exact = [
        pow(x, y, 2**64) if y >= 0 else x ** (y % 2) % 2**64 * (abs(x) == 1)
        for x, y in zip(a.tolist(), b.tolist(), strict=True)
    ]
    assert_same_bits(result, np.array(exact, "uint64").astype(dtype.name))


@pytest.mark.parametrize("source", ELEMENTS, ids=str)
def test_casts_are_numpys_and_saturate_where_numpys_are_undefined(run, source):
    rng, extra = np.random.default_rng(1), 20 if run is ir.interpret else 1001
    x = np.concatenate([edge_values(source), random_bits(rng, source, extra), everyday_values(rng, source, extra)])
    results = map_over(run, lambda value: [value.cast(target) for target in ELEMENTS], source, x, width=4)
    for target, result in zip(ELEMENTS, results, strict=True):
        with np.errstate(all="ignore"):
            if source.kind == "f" and target in INTEGERS:
                info = np.iinfo(target.name)
                reals = x.astype("f8").tolist()
                clamped = [0 if math.isnan(real) else int(max(info.min, min(real, info.max))) for real in reals]
                expected = np.array(clamped, target.name)
            else:
                expected = (x.astype("f4") if source == ir.bfloat16 else x).astype(numpy_type(target))
        assert_same_bits(result, expected, str(target))


@pytest.mark.parametrize("which", ["compiler", "generic_compiler"])
def test_float16_casts_round_once_at_every_tie(request, which):
    run = through(request.getfixturevalue(which))
    halves = np.arange(2**16, dtype="uint16").view("float16")
    with np.errstate(all="ignore"):
        assert_same_bits(map_over(run, lambda x: [x.cast(ir.float32)], ir.float16, halves)[0], halves.astype("f4"))
        for dtype in (ir.float32, ir.float64):
            ladder = np.append(halves[:0x7C00].astype(dtype.name), np.array(65536, dtype.name))
            ties = (ladder[1:] + ladder[:-1]) / 2
            x = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), -ties])
            assert_same_bits(map_over(run, lambda x: [x.cast(ir.float16)], dtype, x)[0], x.astype("f2"))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_fma_keeps_the_error_that_a_product_drops(run, dtype):
    a, b = (np.random.default_rng(seed).uniform(1, 2, 43).astype(numpy_type(dtype)) for seed in (2, 3))
    (error,) = map_over(run, lambda x, y: [x.fma(y, -(x * y))], dtype, a, b)
    for x, y, product, rest in zip(*(array.astype("f8").tolist() for array in (a, b, a * b, error)), strict=True):
        assert Fraction(x) * Fraction(y) == Fraction(product) + Fraction(rest)


def test_bfloat16_fma_lets_a_tiny_addend_break_a_tie(run):
    # 17 * 17 lies halfway between the bfloat16 values 288 and 290.
    a, c = (np.array(values, numpy_type(ir.bfloat16)) for values in ([17] * 3, [1e-30, 0, -1e-30]))
    assert map_over(run, lambda x, y: [x.fma(x, y)], ir.bfloat16, a, c)[0].astype("f4").tolist() == [290, 288, 288]


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_compiled_fma_agrees_with_exact_arithmetic_at_the_edges(compiler, generic_compiler, dtype):
    edges = edge_values(dtype)
    triples = edges[np.array(list(itertools.product(range(len(edges)), repeat=3)))[::11]].T.copy()
    expected, *results = (
        map_over(run, lambda x, y, z: [x.fma(y, z)], dtype, *triples)[0]
        for run in (ir.interpret, through(compiler), through(generic_compiler))
    )
    for result in results:
        assert_same_bits(result, expected)


@pytest.mark.parametrize("dtype", ELEMENTS, ids=str)
def test_constants_and_scalar_arguments_keep_their_bits(run, dtype):
    values = edge_values(dtype)
    out, scalars = ir.buffer("out", dtype, 2), [ir.scalar(f"s{number}", dtype) for number in range(len(values))]
    rows = ir.const(values, dtype), ir.vectorize(scalars)
    ast = ir.group(out.index(row, 0, width=len(values)).store(vector) for row, vector in enumerate(rows))
    result = np.ones((2, len(values)), values.dtype)
    run(ir.kernel([out, *scalars], ast), result, *values)
    assert_same_bits(result, np.stack([values, values]))


@pytest.mark.parametrize("dtype", [ir.int8, ir.uint32, ir.int64, *FLOATS], ids=str)
def test_divisions_keep_their_bits_when_they_are_many_enough_to_be_called(compiler, dtype):
    a, b = operand_pairs(dtype, 50)
    run = through(compiler)
    inlined = map_over(run, lambda x, y: [x // y, x % y], dtype, a, b)
    called = map_over(run, lambda x, y: [x // y, x % y, y // x, y % x, x // x], dtype, a, b)
    assert_same_bits(np.array(called[:2]), np.array(inlined))


def test_any_nonzero_byte_is_true(run):
    x = np.array([0, 1, 2, 128, 255] * 3, "uint8")
    assert map_over(run, lambda flag: [flag.cast(ir.int8)], ir.bool_, x.view(bool))[0].tolist() == [0, 1, 1, 1, 1] * 3
