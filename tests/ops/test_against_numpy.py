"""Random shapes, layouts, dtypes and axes, with NumPy as the oracle."""

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, EXACT, INEXACT, LAYOUTS, assert_same_bits, draw, widened
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes

import tensorcore as tc

layouts = st.sampled_from(sorted(LAYOUTS)).map(LAYOUTS.get)
dtypes = st.sampled_from(DTYPES)
extents = st.sampled_from([0, 1, 1, 2, 3, 4, 5, 7, 8, 13, 16, 17, 33, 70, 131])
threads = st.sampled_from([1, 3])
PRECISION = {
    "float16": 1e-3,
    "bfloat16": 8e-3,
    "float32": 1e-6,
    "complex64": 1e-6,
    "float64": 1e-14,
    "complex128": 1e-14,
}


def precise(x):
    return x.astype(complex if x.dtype.kind == "c" else float)


def assert_close(got, want, size, dtype):
    """Within rounding of the size of the terms."""
    assert (got.shape, got.dtype) == (want.shape, dtype)
    assert np.all(abs(precise(got) - want) <= PRECISION[dtype.name] * size + 1e-7 * (dtype == "f2"))


@st.composite
def any_shape(draw_from, most=4):
    shape = tuple(draw_from(st.lists(extents, max_size=most)))
    assume(np.prod(shape) < 200_000)
    return shape


@st.composite
def broadcast_from(draw_from, shape):
    return tuple(n if draw_from(st.integers(0, 3)) else 1 for n in shape[draw_from(st.sampled_from([0, 0, 1, 2])) :])


@settings(max_examples=1000)
@given(st.data(), st.sampled_from(["add", "subtract", "multiply", "divide", "maximum", "minimum"]), dtypes, any_shape())
def test_elementwise_operations_equal_numpy(data, op, dtype, shape):
    other = data.draw(st.just(dtype) | dtypes)
    assume(op != "subtract" or not dtype.kind == other.kind == "b")
    a, b = draw(dtype, data.draw(broadcast_from(shape))), draw(other, data.draw(broadcast_from(shape)), 1)
    with np.errstate(all="ignore"):
        want = np.asarray(getattr(np, op)(a, b))
    out = data.draw(st.none() | layouts.map(lambda layout: layout(np.zeros_like(want))))
    with tc.options(threads=data.draw(threads)):
        got = getattr(tc, op)(data.draw(layouts)(a), data.draw(layouts)(b), out)
    assert out is None or got is out
    if want.dtype.kind == "c" and op in ("multiply", "divide"):  # NumPy fuses some of these, depending on the CPU
        assert got.dtype.newbyteorder("=") == want.dtype
        np.testing.assert_allclose(got, want, rtol=PRECISION[want.dtype.name])
    else:
        assert_same_bits(got, want)


@settings(max_examples=1500)
@given(st.data(), dtypes, any_shape(), st.booleans(), layouts)
def test_reductions_equal_numpy(data, dtype, shape, keepdims, layout):
    op = data.draw(st.sampled_from(["sum", "mean", "max", "min", "argmax", "argmin"] + ["prod"] * (dtype in EXACT)))
    one_axis = st.integers(-len(shape), len(shape) - 1) if shape else st.none()
    axis = data.draw(st.none() | one_axis if op.startswith("arg") else one_axis | shapes.valid_tuple_axes(len(shape)))
    x = draw(dtype, shape)
    assume(x.size or op in ("sum", "prod"))
    with tc.options(threads=data.draw(threads)):
        got = getattr(tc, op)(layout(x), axis, keepdims=keepdims)
    if op == "mean" or (op == "sum" and dtype in INEXACT):
        want, size = (getattr(np, op)(v, axis, keepdims=keepdims) for v in (precise(x), abs(precise(x))))
        assert_close(got, want, size, dtype if dtype in INEXACT else np.dtype(float))
    else:
        want = getattr(np, op)(x, axis, keepdims=keepdims)
        assert type(got) is type(want)
        assert_same_bits(got, want)


@given(st.data(), st.sampled_from(["and", "or", "xor"]), st.sampled_from(EXACT), any_shape(), layouts)
def test_bitwise_reductions_equal_numpy(data, op, dtype, shape, layout):
    axis = data.draw(st.none() | shapes.valid_tuple_axes(len(shape)))
    x = draw(dtype, shape)
    # Nearly all values are the identity, or else AND and OR would saturate at once.
    x = np.where(draw(float, shape, 1) > 2, x, ~np.zeros_like(x) if op == "and" else np.zeros_like(x))
    assert_same_bits(tc.reduce(layout(x), op, axis), getattr(np, f"bitwise_{op}").reduce(x, axis))


@settings(max_examples=1500)
@given(st.data(), st.sampled_from(["matmul", "dot"]), dtypes, extents, extents, extents | st.just(300))
def test_products_equal_numpy(data, op, dtype, m, n, k):
    other = data.draw(st.just(dtype) | st.just(dtype) | dtypes)
    stack = tuple(data.draw(st.lists(st.integers(1, 3), max_size=2 if m * n < 500 else 0)))
    left = data.draw(st.sampled_from([(*data.draw(broadcast_from(stack)), m, k)] * 4 + [(k,)]))
    right = data.draw(st.sampled_from([(*data.draw(broadcast_from(stack)), k, n)] * 4 + [(k,)]))
    a, b = draw(dtype, left), draw(other, right, 1)
    result = (np.zeros(1, dtype) + np.zeros(1, other)).dtype
    oracle = getattr(np, op)
    want = np.asarray(oracle(a, b) if result in EXACT else oracle(precise(a), precise(b)))
    out = data.draw(st.none() | layouts.map(lambda layout: layout(np.ones(want.shape, result))))
    backend = data.draw(st.sampled_from([backend for backend in tc.list_backends()[:3] if backend.available]))
    with tc.options(threads=data.draw(threads), backend=backend):
        got = getattr(tc, op)(data.draw(layouts)(a), data.draw(layouts)(b), out)
    if out is not None:
        assert got is out
        got = got.astype(result)
    if result in EXACT:
        assert_same_bits(got, want)
    else:
        assert_close(got, want, oracle(abs(precise(a)), abs(precise(b))), result)


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_operands_and_results_are_cast_as_numpy_casts_them(instruction_set, source):
    x = draw(source, 700)
    for target in DTYPES:
        if np.can_cast(*(np.dtype("f4") if t == BFLOAT16 else t for t in (source, target)), "same_kind"):
            with np.errstate(over="ignore"):
                want = x.astype(target)
            assert_same_bits(tc.maximum(x, x, dtype=target), want)
            assert_same_bits(tc.maximum(x, x, out=np.empty(700, target)), want)
        else:
            with pytest.raises(TypeError, match="same_kind"):
                tc.maximum(x, x, dtype=target)


@pytest.mark.parametrize("half", [np.dtype("f2"), BFLOAT16], ids=str)
def test_every_16_bit_float_and_every_tie_between_two_converts_exactly(instruction_set, half):
    every = np.arange(2**16, dtype="u2").view(half)
    with np.errstate(all="ignore"):
        assert_same_bits(tc.maximum(every, every, dtype="f4"), widened(every))
        ties = (precise(every[:-1]) + precise(every[1:])) / 2
        for wide in (ties, ties.astype("f4")):
            for x in (wide, np.nextafter(wide, 0), np.nextafter(wide, np.inf)):
                assert_same_bits(tc.maximum(x, x, dtype=half), x.astype(half))
