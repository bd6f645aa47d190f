"""Awkward values of every element type, and kernels that map functions over them."""

import ml_dtypes
import numpy as np

from tensorcore import ir

INTEGERS = [ir.int8, ir.int16, ir.int32, ir.int64, ir.uint8, ir.uint16, ir.uint32, ir.uint64]
FLOATS = [ir.float16, ir.bfloat16, ir.float32, ir.float64]
ELEMENTS = [ir.bool_, *INTEGERS, *FLOATS]


def numpy_type(dtype):
    return np.dtype(ml_dtypes.bfloat16 if dtype.name == "bfloat16" else dtype.name)


def edge_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        info = ml_dtypes.finfo(numpy_type(dtype))
        sizes = [0, float(info.smallest_subnormal), float(info.tiny), 0.5, 1, 2, 3, 2.5, float(info.max), np.inf]
        return np.array([*sizes, *(-float(size) for size in sizes), np.nan]).astype(numpy_type(dtype))
    info = np.iinfo(dtype.name)
    values = [info.min, info.min + 1, -7, -2, -1, 0, 1, 2, 3, 7, dtype.bits - 1, dtype.bits, info.max - 1, info.max]
    return np.array([value for value in values if value >= info.min], dtype.name)


def random_bits(rng, dtype, count):
    if dtype.kind == "b":
        return rng.random(count) < 0.5
    return np.frombuffer(rng.bytes(count * dtype.bits // 8), numpy_type(dtype)).copy()


def everyday_values(rng, dtype, shape):
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    values = rng.normal(0, 3, shape) if dtype.kind == "f" else rng.integers(-9, 10, shape)
    return values.astype(numpy_type(dtype))


def assert_same_bits(actual, expected, label=""):
    """Equal, with the signs of zeros. Any NaN matches any other."""
    assert actual.dtype == expected.dtype, label
    unsigned = f"u{actual.itemsize}"
    with np.errstate(all="ignore"):
        wrong = (actual.view(unsigned) != expected.view(unsigned)) & ~((actual != actual) & (expected != expected))
    assert not wrong.any(), f"{label} at {np.argwhere(wrong)[:4].tolist()}: {actual[wrong][:4]}, {expected[wrong][:4]}"


def map_over(run, function, dtype, *arrays, width=8):
    """The arrays that `function`, which returns a list of nodes, gives for each element of `arrays`."""
    inputs = [ir.buffer(f"in{number}", dtype) for number in range(len(arrays))]
    i = ir.range(inputs[0].size(0), 0, upcast=width)
    values = function(*(source.index(i).load() for source in inputs))
    outputs = [ir.buffer(f"out{number}", value.dtype) for number, value in enumerate(values)]
    stores = ir.group(output.index(i).store(value) for output, value in zip(outputs, values, strict=True))
    results = [np.zeros(len(arrays[0]), numpy_type(value.dtype)) for value in values]
    run(ir.kernel([*inputs, *outputs], stores.end(i)), *arrays, *results)
    return results


def through(compiler):
    return lambda kernel, *arguments: compiler(kernel)(*arguments)
