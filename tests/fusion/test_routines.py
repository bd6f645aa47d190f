"""Arithmetic that several passes repeat is compiled once, and gives the same bits."""

import random

import ml_dtypes
import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc
from tensorcore.backends.cpu.compiled import compile_formulas
from tensorcore.formula import routines
from tensorcore.ir.llvm import jit

DTYPES = ["f2", ml_dtypes.bfloat16, "f4", "f8", "c8"]


def chain(reductions):
    def function(x, y):
        for _ in range(reductions):
            for _ in range(2):
                x = tc.subtract(y, tc.multiply(tc.add(tc.multiply(x, y), y), 0.25))
            x = tc.subtract(x, tc.mean(x))
        return x

    return function


@pytest.fixture
def modules(monkeypatch):
    """The sources that LLVM is given."""
    sources, machine_code = [], jit.MachineCode
    monkeypatch.setattr(jit, "MachineCode", lambda source, to: sources.append(source) or machine_code(source, to))
    compile_formulas.cache_clear()
    return sources


@pytest.mark.parametrize("dtype", DTYPES)
def test_ten_chained_reductions_compile_their_arithmetic_once(modules, dtype):
    x, y = draw(dtype, 1001), draw(dtype, 1001, 1)
    assert_same_bits(tc.fuse(chain(10))(x, y), chain(10)(x, y))
    (module,) = modules
    # The chain has 40 products, and a complex one takes four. Spelled out in each pass, they would be 260.
    assert 0 < module.count(" = fmul ") <= 40 * (4 if dtype == "c8" else 1)


@pytest.mark.parametrize("backend", [None, "portable"])
@pytest.mark.parametrize("dtype", DTYPES[:2])
def test_routines_round_every_half_precision_value_and_keep_each_nan(modules, monkeypatch, dtype, backend):
    def function(x, y):
        values = [op(x, y) for op in (tc.add, tc.subtract, tc.multiply, tc.divide, tc.minimum, tc.maximum)]
        return *values, *map(tc.max, values)

    monkeypatch.setattr(routines, "_LEAST_REPEATED", 0)
    x = np.arange(2**16, dtype="u2").view(dtype)
    y = np.stack([x, x[::-1], np.roll(x, 2**15), np.random.default_rng(0).permutation(x)])
    with tc.options(backend=backend):
        results = tc.fuse(function)(x, y)
    assert "@routine6" in modules[0]
    for got, want in zip(results, function(x, y), strict=True):
        assert_same_bits(got, want)


def test_a_short_function_makes_no_calls(modules):
    def softmax(x):
        e = np.exp(x - x.max(-1, keepdims=True))
        return e / e.sum(-1, keepdims=True)

    tc.fuse(softmax)(draw("f2", (3, 5)))
    assert "define internal" not in modules[0]


STEPS = [
    lambda a, b: a * b + 0.5,
    lambda a, b: np.tanh(a - b),
    lambda a, b: np.where(a < b, a, -b),
    lambda a, b: (a > 0) & (b < 1),
    lambda a, b: np.tanh(a) ** 3 + abs(b) ** 0.5,
    lambda a, b: a.astype("i2") // 4 + b.astype("i2") ** 2,
    lambda a, b: abs(a * 1j + b),
    lambda a, b: a[None] * 2 - (a * 2)[None],
    lambda a, b: a - b.mean(),
    lambda a, b: a - b.max(-1, keepdims=True),
]


@pytest.mark.parametrize("seed", range(10))
def test_routines_keep_the_bits_of_a_random_function(modules, monkeypatch, seed):
    def function(*values):
        rng, values = random.Random(seed), list(values)
        for _ in range(10):
            a, b = (values[0] * x for x in (values[-1], rng.choice(values)))
            values.append(rng.choice(STEPS)(a, b))
        return values[-1], values[-1].sum(), values[-3].min(-1)

    dtype, results = DTYPES[seed % 4], []
    monkeypatch.setattr(routines, "_LEAST_ROUTINE", 1)
    for least in (0, np.inf):
        monkeypatch.setattr(routines, "_LEAST_REPEATED", least)
        results.append(tc.fuse(function)(draw(dtype, (5, 37)), draw(dtype, 37, 1), 0.75))
    assert ["@routine" in module for module in modules] == [True, False]
    for got, want in zip(*results, strict=True):
        assert_same_bits(got, want)
