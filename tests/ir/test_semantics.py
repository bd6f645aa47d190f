"""What loops, memory and the hardware operations mean, checked against NumPy both interpreted and compiled."""

import functools

import numpy as np
import pytest
from ir.samples import assert_same_bits, everyday_values, numpy_type

from tensorcore import ir


def evaluate(run, vector):
    out, result = ir.buffer("out", vector.dtype.scalar), np.zeros(vector.dtype.width, numpy_type(vector.dtype))
    run(ir.kernel([out], out.index(0, width=len(result)).store(vector)), result)
    return result


def test_lanes_are_picked_and_joined(run):
    vector = ir.cat([ir.const([1, 2, 3], ir.int16) * 2, ir.const(9, ir.int16).broadcast(2)])
    assert evaluate(run, vector.gep([4, 2, 0, 0])).tolist() == [9, 6, 2, 2]


def test_contracting_in_another_order_transposes(run):
    element = ir.const(range(6), ir.int32).unroll([(0, 2), (1, 3)])
    assert evaluate(run, element.contract([(1, 3), (0, 2)])).tolist() == [0, 3, 1, 4, 2, 5]


def test_unroll_with_a_vector_dtype_gives_each_iteration_several_lanes(run):
    pair = ir.const(range(6), ir.int32).unroll([(0, 3)], dtype=ir.int32.vec(2))
    assert evaluate(run, (pair.gep(0) * 10 + pair.gep(1)).contract([(0, 3)])).tolist() == [1, 23, 45]


@pytest.mark.parametrize(
    ("given", "summed"),
    [(ir.float32, ir.float32), (ir.float16, ir.float32), (ir.bfloat16, ir.float32), (ir.int8, ir.int32)],
    ids=str,
)
def test_wmma_is_the_tile_product(run, given, summed):
    rng, (m, n, k) = np.random.default_rng(0), [(0, 3), (1, 4), (2, 5)]
    a, b, c = (rng.integers(-128, 128, shape) for shape in [(3, 5), (5, 4), (3, 4)])
    tile = ir.WmmaMetadata((3, 4, 5), given, summed, ([m, k], [k, n], [m, n]))
    product = ir.wmma(ir.const(a.ravel(), given), ir.const(b.ravel(), given), ir.const(c.ravel(), summed), tile)
    np.testing.assert_array_equal(evaluate(run, product), (a @ b + c).ravel())


@pytest.mark.parametrize("dtype", [ir.float16, ir.float32], ids=str)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (4, 1), (1, 8), (4, 3)])
def test_a_sum_runs_in_ascending_order_however_it_is_upcast(run, dtype, rows, columns):
    x, out = ir.buffer("x", dtype, 2), ir.buffer("out", dtype)
    i, k = ir.range(x.size(0), 0, upcast=rows, parallel=True), ir.range(x.size(1), 1, upcast=columns)
    values, result = everyday_values(np.random.default_rng(1), dtype, (6, 19)), np.zeros(6, dtype.name)
    run(ir.kernel([x, out], out.index(i).store(x.index(i, k).load().reduce("sum", k)).end(i)), values, result)
    assert_same_bits(result, functools.reduce(np.add, values.T))


@pytest.mark.parametrize("count", [0, 7])
def test_each_reduction_starts_from_its_identity(run, count):
    x, out = ir.buffer("x", ir.int16), ir.buffer("out", ir.int16)
    k = ir.range(x.size(0), 0, upcast=4)
    names = ["sum", "prod", "max", "min", "and", "or", "xor"]
    totals = ir.vectorize(x.index(k).load().reduce(name, k) for name in names)
    values, result = np.arange(-9, -9 + count, dtype="int16"), np.zeros(7, "int16")
    run(ir.kernel([x, out], out.index(0, width=7).store(totals)), values, result)
    ufuncs = [np.add, np.multiply, np.maximum, np.minimum, np.bitwise_and, np.bitwise_or, np.bitwise_xor]
    starts = [0, 1, -(2**15), 2**15 - 1, -1, 0, 0]
    assert result.tolist() == [f.reduce(values, dtype="i2", initial=s) for f, s in zip(ufuncs, starts, strict=True)]


def test_softmax_may_reuse_one_range_for_all_its_loops(run):
    x, out = ir.buffer("x", ir.float32, 2), ir.buffer("out", ir.float32, 2)
    i, j = ir.range(x.size(0), 0, parallel=True), ir.range(x.size(1), 1, upcast=4)
    value = x.index(i, j).load()
    weight = (value - value.reduce("max", j)).exp()
    values, result = np.random.default_rng(2).standard_normal((3, 10), "float32"), np.zeros((3, 10), "float32")
    run(ir.kernel([x, out], out.index(i, j).store(weight / weight.reduce("sum", j)).end(i, j)), values, result)
    np.testing.assert_allclose(result, np.exp(values) / np.exp(values).sum(1, keepdims=True), rtol=1e-5)


def test_a_reduction_hides_an_open_range_that_it_reuses(run):
    out = ir.buffer("out", ir.int64, 2)
    i, j = ir.range(5, 0, upcast=2), ir.range(3, 1)
    result = np.zeros((5, 3), "int64")
    run(ir.kernel([out], out.index(i, j).store((i * i * j).reduce("sum", i) + i * i * j).end(i, j)), result)
    np.testing.assert_array_equal(result, np.outer(30 + np.arange(5) ** 2, np.arange(3)))


def test_an_extent_may_depend_on_an_outer_range(run):
    x, out = ir.buffer("x", ir.int32), ir.buffer("out", ir.int32)
    i = ir.range(x.size(0), 0, parallel=True)
    k = ir.range(i + 1, 1, upcast=4)
    values, result = np.arange(11, dtype="int32"), np.zeros(11, "int32")
    run(ir.kernel([x, out], out.index(i).store(x.index(i - k).load().reduce("sum", k)).end(i)), values, result)
    np.testing.assert_array_equal(result, values.cumsum())


def test_an_iteration_loads_before_it_stores(run):
    x, y = ir.buffer("x", ir.int8), ir.buffer("y", ir.int8)
    i = ir.range(x.size(0), 0, upcast=4)
    swap = ir.group([x.index(i).store(y.index(i).load()), y.index(i).store(x.index(i).load())])
    a, b = np.ones(6, "int8"), np.zeros(6, "int8")
    run(ir.kernel([x, y], swap.end(i)), a, b)
    assert (a.tolist(), b.tolist()) == ([0] * 6, [1] * 6)


def test_gates_keep_lanes_out_of_memory(run):
    x, out = ir.buffer("x", ir.float64), ir.buffer("out", ir.float64)
    i = ir.range(16, 0, upcast=8)
    shifted = x.index(i - 2).load((i >= 2) & (i - 2 < x.size(0)), otherwise=-1)
    whole = np.zeros(9)
    run(ir.kernel([x, out], out.index(i).store(shifted, i < out.size(0)).end(i)), np.arange(1.0, 4), whole[:7])
    assert whole.tolist() == [-1, -1, 1, 2, 3, -1, -1, 0, 0]


def test_vectors_of_indices_gather_and_scatter_with_the_last_lane_winning(run):
    where, x, out = ir.buffer("where", ir.int64), ir.buffer("x", ir.int32), ir.buffer("out", ir.int32)
    places = where.index(0, width=4).load()
    store = out.index(places).store(x.index(3 - places).load() + ir.const([0, 1, 2, 3], ir.int32))
    result = np.zeros(4, "int32")
    run(ir.kernel([where, x, out], store), np.array([2, 0, 2, 3]), np.array([10, 20, 30, 40], "int32"), result)
    assert result.tolist() == [41, 0, 22, 13]


def test_a_stacked_kernel_runs_on_each_devices_buffer(run):
    shards = ir.mstack(ir.buffer(f"shard {device}", ir.int64) for device in range(3))
    scales = ir.mstack(ir.buffer(f"scale {device}", ir.int64, 0) for device in range(2))
    i = ir.range(shards.size(0), 0, upcast=2)
    store = shards.index(i).store(shards.index(i).load() * scales.mselect(1).index().load())
    arrays = [np.arange(count) for count in (3, 0, 4)]
    run(ir.kernel([shards, scales], store.end(i)), arrays, [np.array(5), np.array(7)])
    assert [array.tolist() for array in arrays] == [[0, 7, 14], [], [0, 7, 14, 21]]


def test_a_graph_of_ten_thousand_nodes_runs(run):
    x = ir.buffer("x", ir.float32)
    i = ir.range(2, 0, upcast=2)
    values = np.array([1, 2], "float32")
    node, wanted = x.index(i).load(), values.copy()
    for _ in range(5000):
        node, wanted = node * 0.999 + 0.25, wanted * 0.999 + 0.25
    run(ir.kernel([x], x.index(i).store(node).end(i)), values)
    assert_same_bits(values, wanted)
