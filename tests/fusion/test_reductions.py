"""Fused reductions against the unfused calls on a C-contiguous array of the same values."""

import functools

import numpy as np
import pytest
from arrays import DTYPES, LAYOUTS, assert_same_bits, draw

import tensorcore as tc

SHAPES = [(1, 1, 1), (2, 3, 4), (1, 5000, 3), (3, 1, 5001), (1100, 2, 70), (40, 130, 33), (2100, 1, 300), (70, 1, 1)]
AXES = [None, 0, 1, 2, (0, 1), (0, 2), (1, 2), ()]


@functools.cache
def reducers(op, axis):
    """Of a computed value, and of an argument as it stands."""
    return tc.fuse(lambda a, b: getattr(tc, op)(a * b, axis)), tc.fuse(lambda a: getattr(tc, op)(a, axis))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("op", "axes"), [("sum", AXES), ("max", AXES), ("argmin", AXES[:4])])
def test_any_layout_and_axes_give_the_bits_of_a_contiguous_copy(op, axes, layout):
    arrange, unfused = LAYOUTS[layout], getattr(tc, op)
    for shape in SHAPES:
        a, b = (draw("f4", shape, seed) for seed in range(2))
        a = a if op == "sum" else a.round()  # Ties show whether positions count in C order.
        x, seconds = arrange(a), (arrange(b), b, b[:1], b[:, :, :1])
        for axis in axes:
            computed, plain = reducers(op, axis)
            assert_same_bits(plain(x), unfused(a, axis))
            for y in seconds:
                assert_same_bits(computed(x, y), unfused(np.ascontiguousarray(a * y), axis))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_reduction_of_every_dtype_has_the_unfused_bits(dtype):
    def function(a, b):
        x = tc.add(a, b)
        ops = [tc.sum, tc.prod, tc.mean, tc.max, tc.min, tc.argmax, tc.argmin]
        if dtype.kind in "biu":
            ops += [functools.partial(tc.reduce, op=op) for op in ("and", "or", "xor")]
        return [op(x, axis=axis) for op in ops for axis in (None, 0, -1)]

    a, b = draw(dtype, (37, 1100)), draw(dtype, 1100, 1)
    for got, want in zip(tc.fuse(function)(a, b), function(a, b), strict=True):
        assert type(got) is type(want)
        assert_same_bits(got, want)


@pytest.mark.parametrize(
    ("source", "compute"), [("f2", "f4"), ("f8", "f2"), ("f8", "bfloat16"), ("?", "i1"), ("i4", "c8")]
)
def test_dtype_names_the_accumulator(source, compute):
    a = draw(source, (3, 3000))
    got = tc.fuse(lambda a: ((a * a).sum(1, compute), a.sum(dtype=compute)))(a)
    assert_same_bits(got[0], tc.sum(a * a, 1, compute))
    assert_same_bits(got[1], tc.sum(a, dtype=compute))


@pytest.mark.parametrize("threads", [2, 7])
@pytest.mark.parametrize("shape", [(1, 2_000_003), (500_009, 4), (1301, 1500)])
def test_the_bits_do_not_depend_on_the_thread_count(shape, threads):
    a = draw("f4", shape)
    for axis in (None, 0, 1):
        want = tc.sum(a * a, axis)
        with tc.options(threads=threads):
            for x in (a, np.asfortranarray(a)):
                assert_same_bits(reducers("sum", axis)[0](x, x), want)


def test_a_broadcast_view_is_summed_in_c_order():
    x = np.broadcast_to(draw("f4", (700, 1)), (700, 90))
    assert_same_bits(reducers("sum", None)[1](x), tc.sum(x.copy()))


def test_every_spelling_of_a_reduction_is_traced():
    def function(a):
        x = a + 1
        return x.sum(1), np.sum(x, axis=1), tc.sum(x, -1), np.add.reduce(x, 1), x.sum(axis=(1,), keepdims=True)

    a = draw("f4", (5, 2000))
    *flat, kept = tc.fuse(function)(a)
    assert_same_bits(flat, [tc.sum(a + 1, 1)] * 4)
    assert_same_bits(kept, flat[0][:, None])


def test_reductions_may_stand_anywhere():
    def function(x, centres):
        gaps = tc.subtract(x[:, None], centres[None])
        distances = np.sqrt(tc.sum(gaps * gaps, -1))
        nearest = tc.min(distances, 1)
        return tc.argmin(distances, 1), nearest, nearest, nearest / tc.mean(nearest), tc.sum(tc.max(x) * 2)

    x, centres = draw("f4", (301, 3)), draw("f4", (50, 3), 1)
    got = tc.fuse(function)(x, centres)
    assert got[1] is not got[2]
    for result, want in zip(got, function(x, centres), strict=True):
        assert_same_bits(result, want)


def test_a_long_chain_of_reductions_does_not_grow_as_its_square():
    def chain(x):
        for _ in range(300):
            x = x - tc.mean(x) * 0.5
        return x

    x, fused = draw("f8", 100), tc.fuse(chain)
    assert_same_bits(fused(x), chain(x))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0)])
def test_empty_reductions_give_identities(shape):
    def function(a):
        return [op(a + 1, axis) for op in (tc.sum, tc.prod, tc.mean) for axis in (None, 0, 1)]

    for got, want in zip(tc.fuse(function)(np.ones(shape)), function(np.ones(shape)), strict=True):
        assert_same_bits(got, want)


def test_an_empty_slice_of_a_tall_matrix_has_no_results():
    x = np.ones((100, 4), "f4")[:, :0]
    computed, plain = reducers("sum", 0)
    assert computed(x, x).shape == plain(x).shape == tc.sum(x, 0).shape == (0,)


def test_choosing_among_no_values_is_refused():
    largest = tc.fuse(lambda a: (a + 1).max(1))
    assert largest(np.ones((0, 3))).shape == (0,)
    with pytest.raises(ValueError, match=r"max has no values to choose from: argument 0, of shape \(3, 0\)"):
        largest(np.ones((3, 0)))
    with pytest.raises(np.exceptions.AxisError):
        largest(np.ones(3))
