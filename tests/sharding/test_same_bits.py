"""A sharded result has the bits of the local call on the C-contiguous whole."""

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, EXACT, INEXACT, LAYOUTS, assert_same_bits, draw
from hypothesis import given, settings
from hypothesis import strategies as st
from sharding.workloads import cut, largest_block, on_each_worker, watch_blocks

import tensorcore as tc

REDUCTIONS = [tc.sum, tc.prod, tc.mean, tc.max, tc.min, tc.argmax, tc.argmin]


def check(function, sharded, local, **options):
    result = function(*sharded, **options)
    assert isinstance(result, tc.ShardedTensor)
    assert_same_bits(result.read(), function(*local, **options))


def near_one(dtype, shape):
    """Values whose product neither overflows nor vanishes."""
    return (1 + draw(dtype, shape) / 64).astype(dtype) if dtype in INEXACT else draw(dtype, shape) | True


def places(rows, most=4):
    """Anywhere, but above all beside the ends of the tree's leaves."""
    edges = st.builds(
        lambda leaf, step: min(max(1024 * leaf + step, 0), rows), st.integers(0, rows // 1024), st.integers(-1, 1)
    )
    return st.lists(st.integers(0, rows) | edges, max_size=most).map(sorted)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_reduction_of_every_type(processes, dtype):
    for reduction in REDUCTIONS:
        x = near_one(dtype, (5300, 3)) if reduction is tc.prod else draw(dtype, (5300, 3))
        s = cut(x, processes, 700, 700, 900, 4100)
        for axis in (None, 0, 1):
            check(reduction, [s], [x], axis=axis)
    if dtype in EXACT:
        for op in ("and", "or", "xor"):
            check(tc.reduce, [s], [x], op=op, axis=0)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_product_of_every_type(processes, dtype):
    a, b, w = draw(dtype, (13000, 3), 1), draw(dtype, (13000, 2), 2), draw(dtype, (3, 4), 3)
    s, t, v = (cut(x, processes, 1, 4000, 4000, 8500) for x in (a, b, b[:, 0]))
    check(tc.matmul, [s, w], [a, w])
    check(tc.dot, [s, w[:, 0]], [a, w[:, 0]])
    check(tc.matmul, [s.T, t], [a.T, b])
    check(tc.matmul, [s.T, v], [a.T, b[:, 0]])
    check(tc.matmul, [v, s], [b[:, 0], a])
    check(tc.dot, [v, v], [b[:, 0], b[:, 0]])


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_elementwise_operation_of_every_type(processes, dtype):
    a, b = draw(dtype, (7, 3), 1), draw(dtype, (7, 3), 2)
    s, t = tc.shard(a, processes), tc.shard(b, processes)
    for function in (tc.add, tc.multiply, tc.divide, tc.maximum, tc.minimum):
        check(function, [s, t], [a, b])
    check(tc.scale, [s, 3], [a, 3])
    if dtype != np.bool_:
        check(tc.subtract, [s, t], [a, b])
        check(tc.negative, [s], [a])


@pytest.mark.parametrize("dtype", [np.dtype("i1"), BFLOAT16, np.dtype("f4"), np.dtype("c16")], ids=str)
def test_a_cluster_gives_the_same_bits(cluster, dtype):
    a, w = draw(dtype, (13000, 3)), draw(dtype, (3, 40000), 1)
    s = cut(a, cluster, 4100, 9001)
    for reduction in (tc.sum, tc.mean, tc.max, tc.argmin):
        check(reduction, [s], [a], axis=0)
    check(tc.matmul, [s.T, s], [a.T, a])
    check(tc.add, [s, a[0]], [a, a[0]])
    check(tc.matmul, [tc.shard(a[:4], cluster), w], [a[:4], w])


@settings(max_examples=80)
@given(st.data())
def test_sums_do_not_depend_on_the_cut(processes, data):
    shape = (data.draw(st.integers(1, 20000)), *data.draw(st.sampled_from([(), (1,), (7,), (2, 3), (3, 1, 2)])))
    axes = tuple(data.draw(st.sets(st.integers(0, len(shape) - 1))) | data.draw(st.sampled_from([{0}, {0}, set()])))
    x, options = draw("f4", shape), {"axis": axes, "keepdims": data.draw(st.booleans())}
    s = cut(x, processes, *data.draw(places(len(x))))
    check(tc.sum, [s], [x], **options)
    check(tc.sum, [s.T], [x.T.copy()], **options)


@settings(max_examples=40)
@given(st.data())
def test_products_do_not_depend_on_either_cut(processes, data):
    rows = data.draw(st.integers(1, 40000))
    a, b = draw("f4", (rows, 2)), draw("f4", (rows, *data.draw(st.sampled_from([(), (1,), (3,)]))), 1)
    s, t = (cut(x, processes, *data.draw(places(rows))) for x in (a, b))
    check(tc.matmul, [s.T, t], [a.T, b])


@pytest.mark.parametrize("shape", [(3, 700, 900), (2, 5, 120000)])
def test_shards_in_any_layout_reduce_as_the_contiguous_whole(processes, shape):
    x = draw("f4", shape)
    views = [
        tc.asarray(part.T.copy(), device=d).T for part, d in zip(np.split(x, [1]), processes.devices, strict=False)
    ]
    s = tc.mstack(views)
    for axis in (None, (0, 2), (1, 2), (0, 1), 1):
        check(tc.sum, [s], [x], axis=axis)
        check(tc.max, [s], [x], axis=axis)
    check(tc.argmax, [s], [x])
    check(tc.argmax, [s.T], [x.T])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_local_operands_in_any_layout(processes, layout):
    a, w = draw("f8", (300, 100)), draw("f8", (100, 200), 1)
    s = tc.shard(LAYOUTS[layout](a), processes)
    check(tc.matmul, [s, LAYOUTS[layout](w)], [a, w])
    check(tc.add, [s, LAYOUTS[layout](a)], [a, a])
    check(tc.sum, [s], [a])


@pytest.mark.parametrize(
    ("source", "dtype"),
    [("f4", "f2"), ("f8", BFLOAT16), ("f2", "f4"), ("f4", "f8"), ("i4", "f2"), ("i1", "i4"), ("?", "i8"), ("f8", "c8")],
)
def test_operands_round_to_the_compute_type_first(processes, source, dtype):
    x = draw("i2", (9000, 70)).astype("i4") // 8 if source == "i4" else draw(source, (9000, 70))
    y = draw("f4", (9000, 2)) / 4096 if source == "i4" else x[:, :2]
    s, t = tc.shard(x, processes), tc.shard(y, processes)
    check(tc.sum, [s], [x], axis=0, dtype=dtype)
    check(tc.matmul, [s.T, t], [x.T, y], dtype=dtype)
    check(tc.matmul, [y[:, 0], s], [y[:, 0], x], dtype=dtype)


@pytest.mark.parametrize("dtype", ["i2", "f2", "f4", "c8"])
@pytest.mark.parametrize(("alpha", "beta"), [(1, 1), (3, 7), (5, 0)])
def test_gemm(processes, dtype, alpha, beta):
    a, w, c = draw(dtype, (9000, 3)), draw(dtype, (3, 3), 1), draw(dtype, (9000, 3), 2)
    s = tc.shard(a, processes)
    factors = {"alpha": alpha * (1 + 0.3j) if dtype == "c8" else alpha, "beta": beta}
    for addend in (c, c[0], c[:, :1], tc.shard(c, processes)):
        check(tc.gemm, [s, w, addend], [a, w, np.asarray(addend)], **factors)
    check(tc.gemm, [s.T, s, w], [a.T, a, w], **factors)
    assert_same_bits(tc.gemm(s, w, alpha=s.max()).read(), tc.gemm(a, w, alpha=tc.max(a)))


def test_stacks_and_right_hand_shards(processes):
    a, b = draw("f4", (6, 4, 5)), draw("f4", (6, 5, 3), 1)
    s, t, m = tc.shard(a, processes), tc.shard(b, processes), tc.shard(a[0], processes)
    check(tc.matmul, [s, t], [a, b])
    check(tc.matmul, [s, b], [a, b])
    check(tc.matmul, [s, b[:1]], [a, b[:1]])
    check(tc.matmul, [m, b], [a[0], b])
    check(tc.matmul, [a[0], t], [a[0], b])
    check(tc.matmul, [a[0, 0], t], [a[0, 0], b])
    check(tc.matmul, [a, m.T], [a, a[0].T])
    check(tc.matmul, [m, m.T], [a[0], a[0].T])
    check(tc.matmul, [m, tc.shard(b[0], processes)], [a[0], b[0]])
    check(tc.dot, [s, b], [a, b])


def test_nan_ties_and_signed_zeros_cross_the_cuts(processes):
    x = np.array([[0.0, 1, 1, -0.0], [-0.0, 5, np.nan, -0.0], [0.0, 5, 9, -0.0], [-0.0, 1, np.nan, -0.0]])
    for reduction in REDUCTIONS:
        for axis in (0, None):
            check(reduction, [tc.shard(x, processes)], [x], axis=axis)
    tiny = np.full((3 * 4096, 1), 1e-30, "f4")
    check(tc.matmul, [tc.shard(tiny, processes).T, -tiny], [tiny.T, -tiny])
    ones = np.ones(3000, "c8")
    ones[1500] = np.inf
    check(tc.prod, [tc.shard(ones, processes)], [ones])


def test_128_bit_integers(pool):
    values = [2**100, -(2**90), 7, -(2**120), 5]
    s = tc.shard(tc.to_int128(values), pool)
    assert [int(tc.reduce(s, op)) for op in ("sum", "max", "min")] == [sum(values), max(values), min(values)]
    assert int(tc.sum(tc.shard([2**62] * 5, pool), dtype=tc.int128)) == 5 * 2**62


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0), (1, 2), (2, 0, 2)])
def test_arrays_with_few_or_no_elements(pool, shape):
    x = draw("f4", shape)
    s = tc.shard(x, pool)
    for axis in (None, 0, -1):
        check(tc.mean, [s], [x], axis=axis)
        check(tc.prod, [s], [x], axis=axis)
    check(tc.add, [s, s], [x, x])
    if len(shape) < 3:
        check(tc.matmul, [s.T, s], [x.T, x])
        check(tc.matmul, [s, s.T], [x, x.T])


@pytest.mark.parametrize("shape", [(1200000,), (2500, 1100)])
def test_a_computed_array_is_reduced_block_by_block(processes, shape):
    a, b = draw("f4", shape), draw("f4", shape[-1], 1)
    s, whole = cut(a, processes, 1100), (a - b) * (a - b)
    on_each_worker(watch_blocks, processes)
    for op, axis in [("sum", None), ("mean", 0), ("sum", -1), ("max", 0), ("argmax", None), ("argmin", -1)]:
        fused = tc.fuse(lambda a, b, op=op, axis=axis: getattr(tc, op)((a - b) * (a - b), axis))
        assert_same_bits(fused(s, b).read(), getattr(tc, op)(whole, axis))
    assert 0 < max(on_each_worker(largest_block, processes)) <= 1 << 19


def test_a_function_of_shards_can_have_several_results(pool):
    def several(a, b):
        return a - b, a * b, tc.sum(a - b, axis=1)

    a, b = draw("f4", (2, 5)), draw("f4", 5, 1)
    for got, want in zip(tc.fuse(several)(tc.shard(a, pool), b), several(a, b), strict=True):
        assert_same_bits(got.read(), want)
