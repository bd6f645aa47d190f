"""Rendered CUDA means what the interpreter says."""

import operator

import numpy as np
import pytest
from ir.samples import ELEMENTS, assert_same_bits, edge_values, map_over, numpy_type, random_bits

from tensorcore import ir
from tensorcore.backends.cuda.computation import to_kernel
from tensorcore.ir.cuda.renderer import render


def run(gpu, function, dtype, *arrays):
    """What `map_over` gives, from two blocks of 64 threads; and the source."""
    inputs = [ir.buffer(f"in{number}", dtype) for number in range(len(arrays))]
    i = ir.range(len(arrays[0]), 0, parallel=True)
    values = function(*(source.index(i).load() for source in inputs))
    outputs = [ir.buffer(f"out{number}", value.dtype) for number, value in enumerate(values)]
    stores = ir.group(output.index(i).store(value) for output, value in zip(outputs, values, strict=True))
    text = render(ir.kernel([*inputs, *outputs], stores.end(i)), "kernel")
    results = [gpu.empty(arrays[0].shape, numpy_type(value.dtype)) for value in values]
    gpu.launch(to_kernel("kernel", text), 2, 64, [*map(gpu._place, arrays), *results])
    return [result.read() for result in results], text


OPERATIONS = {
    "biuf": [
        operator.add,
        operator.mul,
        operator.lt,
        operator.le,
        ir.UOp.eq,
        ir.UOp.ne,
        ir.UOp.minimum,
        ir.UOp.maximum,
    ],
    "iuf": [
        operator.sub,
        operator.floordiv,
        operator.mod,
        lambda a, b: -a,
        lambda a, b: abs(a),
        lambda a, b: a.fma(b, a),
    ],
    "biu": [operator.and_, operator.or_, operator.xor, lambda a, b: ~a],
    "iu": [operator.lshift, operator.rshift, lambda a, b: a << 7, lambda a, b: a >> 7],
    "f": [operator.truediv, lambda a, b: a.sqrt(), lambda a, b: a.floor()],
}


def assert_same_as_interpreted(gpu, function, dtype, *arrays):
    """It returns the source."""
    results, text = run(gpu, function, dtype, *arrays)
    interpreted = map_over(ir.interpret, function, dtype, *arrays, width=1)
    for number, (actual, expected) in enumerate(zip(results, interpreted, strict=True)):
        assert_same_bits(actual, expected, f"result {number}")
    return text


@pytest.mark.parametrize("dtype", ELEMENTS, ids=str)
def test_every_operation_and_cast_has_the_interpreters_bits_on_edge_values(gpu, dtype):
    def everything(a, b):
        results = [f(a, b) for kinds, functions in OPERATIONS.items() if dtype.kind in kinds for f in functions]
        return results + [a.cast(target) for target in ELEMENTS]

    rng, pairs = np.random.default_rng(0), np.meshgrid(*[edge_values(dtype)] * 2)
    a, b = (np.concatenate([x.reshape(-1), random_bits(rng, dtype, 30)]) for x in pairs)
    assert_same_as_interpreted(gpu, everything, dtype, a, b)


@pytest.mark.parametrize("dtype", [ir.float32, ir.float64], ids=str)
def test_a_cast_saturates_exactly_at_each_integer_types_limits(gpu, dtype):
    limits = np.array([sign * 2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)], dtype.name)
    x = np.concatenate([limits, np.nextafter(limits, 0), np.nextafter(limits, 2 * limits), limits - 1])
    assert_same_as_interpreted(gpu, lambda x: [x.cast(t) for t in ELEMENTS if t.kind in "iu"], dtype, x)


def test_functions_that_are_too_many_to_inline_are_called(gpu):
    def functions(x):
        return [x.exp(), x.log(), x.log1p(), x.tanh(), x.erf(), x**x, x**1.5]

    source = assert_same_as_interpreted(gpu, functions, ir.float32, edge_values(ir.float32))
    assert "__noinline__ float power_float32" in source


def test_no_text_of_the_authors_reaches_the_source():
    x, alpha = ir.buffer("x_name", ir.int32), ir.scalar("alpha_name", ir.int32)
    assert "_name" not in render(ir.kernel([x, alpha], x.index(0).store(alpha)), "kernel")
