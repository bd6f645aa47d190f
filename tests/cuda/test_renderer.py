"""Rendered CUDA means what the interpreter says."""

import operator

import numpy as np
import pytest
from ir.random_kernels import RandomKernel
from ir.samples import ELEMENTS, assert_same_bits, edge_values, map_over, numpy_type, random_bits
from tiled_matmul import tiled_matmul

from tensorcore import ir
from tensorcore.backends.cuda.computation import to_kernel
from tensorcore.ir.arguments import Requirements
from tensorcore.ir.cuda.renderer import parameters_of, render
from tensorcore.ir.numerics import from_bits
from tensorcore.ir.ops import Op
from tensorcore.ir.passes import lower
from tensorcore.ir.passes.devices import split_devices

OUTPUT = 2


@pytest.fixture
def run(gpu):
    """Like `ir.interpret`, on two blocks of 64 threads. It returns the source."""

    def launch(kernel, bindings):
        hosts = {source: bindings.arrays[source] for source in kernel.src[1:] if source.op is Op.BUFFER}
        placed = {}
        for source, host in hosts.items():
            gaps = 2 if source.arg.strided else 1
            room = gpu.empty((*host.shape[:-1], gaps * host.shape[-1]), host.dtype)
            placed[source], _ = room.call("__getitem__", (..., slice(None, None, -2 if gaps > 1 else 1)))
            placed[source][...] = host

        def argument(source, field, axis):
            if field == "value":
                return from_bits(bindings.bits[source], source.dtype)[0]
            x = placed[source]
            sizes = {"size": x.shape[axis], "stride": x.strides[axis] // x.dtype.itemsize}
            return x if field == "address" else np.int64(sizes[field])

        text = render(kernel, "kernel")
        gpu.launch(to_kernel("kernel", text), 2, 64, [argument(*parameter) for parameter in parameters_of(kernel)])
        for source, host in hosts.items():
            placed[source].mark_written()
            host[...] = placed[source].read()
        return text

    def run_kernel(kernel, *arguments):
        bindings = Requirements(kernel).bind(arguments)
        return "".join(launch(part, bindings) for part in lower(kernel, [split_devices]))

    return run_kernel


@pytest.mark.parametrize("seed", range(24))
def test_a_random_kernel_has_the_interpreters_bits(run, seed):
    case = RandomKernel(seed)
    actual, expected = case.arguments(), case.arguments()
    run(case.kernel, *actual)
    ir.interpret(case.kernel, *expected)
    assert_same_bits(np.array(actual[OUTPUT]), np.array(expected[OUTPUT]))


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


def assert_same_as_interpreted(run, function, dtype, *arrays):
    results = (map_over(way, function, dtype, *arrays, width=1) for way in (run, ir.interpret))
    for number, (actual, expected) in enumerate(zip(*results, strict=True)):
        assert_same_bits(actual, expected, f"result {number}")


@pytest.mark.parametrize("dtype", ELEMENTS, ids=str)
def test_every_operation_and_cast_has_the_interpreters_bits_on_edge_values(run, dtype):
    def everything(a, b):
        results = [f(a, b) for kinds, functions in OPERATIONS.items() if dtype.kind in kinds for f in functions]
        return results + [a.cast(target) for target in ELEMENTS]

    rng, pairs = np.random.default_rng(0), np.meshgrid(*[edge_values(dtype)] * 2)
    a, b = (np.concatenate([x.reshape(-1), random_bits(rng, dtype, 30)]) for x in pairs)
    assert_same_as_interpreted(run, everything, dtype, a, b)


@pytest.mark.parametrize("dtype", [ir.float32, ir.float64], ids=str)
def test_a_cast_saturates_exactly_at_each_integer_types_limits(run, dtype):
    limits = np.array([sign * 2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)], dtype.name)
    x = np.concatenate([limits, np.nextafter(limits, 0), np.nextafter(limits, 2 * limits), limits - 1])
    assert_same_as_interpreted(run, lambda x: [x.cast(t) for t in ELEMENTS if t.kind in "iu"], dtype, x)


def test_functions_that_are_too_many_to_inline_are_called(run):
    def functions(x):
        return [x.exp(), x.log(), x.log1p(), x.tanh(), x.erf(), x**x, x**1.5]

    sources = []
    assert_same_as_interpreted(lambda *call: sources.append(run(*call)), functions, ir.float32, edge_values(ir.float32))
    assert "__noinline__ float power_float32" in sources[0]


def test_an_accumulator_may_swap_its_lanes(run):
    out = ir.buffer("out", ir.int32)
    swapped = ir.fold(ir.range(3, 0), ir.const([1, 2], ir.int32), lambda pair: pair.gep([1, 0]))
    result = np.zeros(2, "int32")
    run(ir.kernel([out], out.index(0, width=2).store(swapped)), result)
    assert result.tolist() == [2, 1]


def test_no_text_of_the_authors_reaches_the_source():
    x, alpha = ir.buffer("x_name", ir.int32), ir.scalar("alpha_name", ir.int32)
    assert "_name" not in render(ir.kernel([x, alpha], x.index(0).store(alpha)), "kernel")


@pytest.mark.parametrize(
    ("dims", "given", "summed", "b_is_transposed"),
    [
        ((16, 8, 16), ir.float16, ir.float32, False),
        ((4, 8, 2), ir.bfloat16, ir.float32, True),
        ((4, 8, 2), ir.float32, ir.float32, False),
        ((2, 4, 8), ir.int8, ir.int32, True),
        ((2, 4, 8), ir.uint8, ir.int32, False),
    ],
    ids=str,
)
def test_wmma_gives_the_product_with_arithmetic_after_it(run, dims, given, summed, b_is_transposed):
    def last(tile, old):
        return (2 * tile + old).maximum(-99)

    # Small whole numbers have an exact product in every one of these types.
    rng = np.random.default_rng(0)
    a, b, c = (rng.integers(0 if given.kind == "u" else -9, 10, shape) for shape in ((96, 64), (64, 32), (96, 32)))
    right, result = b.T.copy() if b_is_transposed else b, c.astype(summed.name)
    kernel = tiled_matmul(dims, given, summed, last, b_is_transposed=b_is_transposed)
    run(kernel, a.astype(numpy_type(given)), right.astype(numpy_type(given)), result)
    np.testing.assert_array_equal(result, np.maximum(2 * (a @ b) + c, -99))
