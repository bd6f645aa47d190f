"""The native driver: layouts, broadcasting, ragged ends, threads and `out`."""

import itertools
import tracemalloc

import numpy as np
import pytest
from arrays import LAYOUTS, assert_same_bits, draw, guarded
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import tensorcore as tc


def formula(a, b, c):
    return tc.subtract(tc.multiply(a, b), c)


@pytest.fixture
def fused():
    return tc.fuse(formula)


SHAPES = [(1,), (5,), (4099,), (70, 3), (3, 70), (33, 40), (300, 600), (5, 2, 3), (7, 65, 130), (2, 3, 4, 5)]


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", "c16"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_bits(fused, layout, dtype):
    arrange = LAYOUTS[layout]
    for shape in SHAPES:
        a, b, c = (draw(dtype, shape, seed) for seed in range(3))
        want = formula(a, b, c)
        assert_same_bits(fused(arrange(a), arrange(b), arrange(c)), want)
        assert_same_bits(fused(a, arrange(b), c), want)
        assert_same_bits(fused(a, b, c, out=arrange(np.zeros_like(a))), want)
        a = arrange(a)
        assert fused(a, b, c, out=a) is a
        assert_same_bits(a, want)


@given(
    shapes=mutually_broadcastable_shapes(num_shapes=3, min_dims=2, max_dims=3, min_side=0, max_side=45),
    layouts=st.lists(st.sampled_from(sorted(LAYOUTS)), min_size=3, max_size=3),
)
def test_operands_broadcast(fused, shapes, layouts):
    arrays = [
        LAYOUTS[name](draw("f4", shape, i)) for i, (name, shape) in enumerate(zip(layouts, shapes[0], strict=True))
    ]
    assert_same_bits(fused(*arrays), formula(*arrays))


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("shape", [(1_000_003, 1), (333_337, 3), (1003, 1001), (5, 200_001)])
def test_large_results_have_the_same_bits_on_any_thread_count(fused, shape, threads):
    a = draw("f4", shape)
    for b, c in ((a[:1], a[:, :1]), (np.asfortranarray(a), np.broadcast_to(a[0], shape))):
        with tc.options(threads=threads):
            assert_same_bits(fused(a, b, c), a * b - c)
            copy = a.copy()
            assert_same_bits(fused(copy, b, c, out=copy), a * b - c)


@pytest.mark.parametrize("at_end", [True, False])
@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
def test_no_byte_outside_the_arrays_is_touched(fused, dtype, at_end):
    for shape in [*((n,) for n in (*range(1, 70), 1025, 4099)), (9, 3), (9, 37), (3, 1030)]:
        a, b, c, out = (guarded(draw(dtype, shape, seed), at_end) for seed in range(4))
        want = formula(a, b, c)
        assert_same_bits(fused(a, b, c, out=out), want)
        assert_same_bits(fused(a, b, c, out=a), want)


def test_a_result_follows_the_layout_of_its_operands(fused):
    a = np.asfortranarray(draw("f4", (20, 30)))
    assert fused(a, a[0], 2.0).flags.f_contiguous
    assert fused(a[:, :1], a[0], 2.0).flags.c_contiguous


def test_new_axes_can_be_added_to_any_value():
    def function(x, y):
        return x[:, None] - x[None], (x * 2)[..., None, None] * y[None, :], y.sum(0)[None] + x[:, None]

    x, y = np.arange(19.0), np.arange(35.0).reshape(5, 7)
    for got, want in zip(tc.fuse(function)(x, y), function(x, y), strict=True):
        assert_same_bits(got, want)


VIEWS = {
    "same": lambda m: m[:90, :90],
    "shifted": lambda m: m[1:91, 3:93],
    "reversed": lambda m: m[:90, :90][::-1, ::-1],
    "transposed": lambda m: m[:90, :90].T,
    "row": lambda m: m[4, :90],
    "element": lambda m: m[4, 4, ...],
}


@pytest.mark.parametrize(("first", "second"), list(itertools.product(list(VIEWS)[:4], VIEWS)))
def test_out_may_overlap_the_inputs(fused, first, second):
    memory = draw("f8", (100, 100))
    a, b, out = VIEWS[first](memory), VIEWS[second](memory), VIEWS["same"](memory)
    want = memory.copy()
    want[:90, :90] = a * b - 1
    fused(a, b, 1.0, out=out)
    assert_same_bits(memory, want)


def test_out_may_overlap_an_input_that_another_pass_reads():
    def function(a, b):
        return a + 1, (b * 2)[:, None] + a, a.max(0), a - a.max(0), b[:, None] * b

    a, b = draw("f8", (40, 40)), draw("f8", 40, 1)
    want = function(a, b)
    got = tc.fuse(function)(a, b, out=(a, None, b, None, np.empty((40, 40), "c16")))
    assert got[0] is a
    assert got[2] is b
    for result, expected in zip(got, want, strict=True):
        np.testing.assert_array_equal(result, expected)


def test_two_results_may_exchange_their_inputs():
    a, b = np.arange(5000.0), np.ones(5000)
    tc.fuse(lambda x, y: (y, x))(a, b, out=(a, b))
    assert (a == 1).all()
    assert (b == np.arange(5000)).all()


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def layer_norm(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5)


@pytest.mark.parametrize("function", [softmax, layer_norm])
def test_normalising_in_place_needs_no_full_size_temporary(function):
    x, fused = draw("f4", (500, 1000)), tc.fuse(function)
    want = function(x.astype("f8"))
    fused(x[:2])
    tracemalloc.start()
    fused(x, out=x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 50
    np.testing.assert_allclose(x, want, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros(4), ValueError, r"out has shape \(4,\), but the result has shape \(3,\)"),
        (np.zeros(3, "i8"), TypeError, "cannot cast the result from float64 to int64"),
        (np.broadcast_to(0.0, 3), ValueError, "read-only"),
        ([0, 0, 0], TypeError, "out must be an array, a tensor or a buffer, not list"),
        ((np.zeros(3), np.zeros(3)), ValueError, "1 results but out has 2"),
    ],
)
def test_a_bad_out_is_refused_with_nothing_written(fused, out, error, message):
    with pytest.raises(error, match=message):
        fused(np.ones(3), 2.0, 1.0, out=out)
    assert not np.any(out)


def test_outs_may_interleave_but_not_overlap():
    pair, memory = tc.fuse(lambda a: (a + 1, a + 2)), np.zeros(6)
    with pytest.raises(ValueError, match="overlap"):
        pair(np.zeros(3), out=(memory[:3], memory[2:5]))
    pair(np.zeros(3), out=(memory[::2], memory[1::2]))
    assert memory.tolist() == [1, 2] * 3


def test_out_may_be_a_torch_tensor_or_an_ellipsis(require):
    torch, doubled = require("torch"), tc.fuse(lambda x: 2 * x)
    out = torch.zeros(3)
    assert doubled(np.float32([1, 2, 3]), out=out) is out
    assert out.tolist() == [2, 4, 6]
    assert type(doubled(np.array(1.5), out=...)) is np.ndarray
