"""Promotion, Python numbers, and what `dtype` and `out` do to the compute type."""

import itertools

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, assert_same_bits, draw

import tensorcore as tc

NUMPYS_OWN = [dtype for dtype in DTYPES if dtype != BFLOAT16]


@pytest.mark.parametrize("left", DTYPES, ids=str)
def test_arrays_and_numpy_scalars_promote_as_in_numpy(left):
    a = np.ones((2, 2), left)
    for right in DTYPES:
        b = np.ones((2, 2), right)
        for other in (b, b[0, 0], b[0, 0, ...]):
            assert tc.add(a, other).dtype == tc.dot(other, a).dtype == (a + b).dtype
        assert tc.gemm(a, b).dtype == tc.matmul(a, tc.pack(b)).dtype == (a + b).dtype
        assert tc.divide(a, b).dtype == (a / b).dtype


@pytest.mark.parametrize("dtype", NUMPYS_OWN, ids=str)
def test_python_numbers_are_weak_and_overflow_as_in_numpy(dtype):
    x = draw(dtype, 9)
    for op, number in itertools.product(["add", "multiply", "divide"], [True, 3, -3, 300, 2**63, 0.1, 1e10, 2j]):
        try:
            with np.errstate(all="ignore"):
                want = getattr(np, op)(x, number)
        except OverflowError:
            with pytest.raises(OverflowError):
                getattr(tc, op)(x, number)
            continue
        got = getattr(tc, op)(x, number)
        assert got.dtype == want.dtype
        if op == "divide" and want.dtype.kind == "c":
            np.testing.assert_allclose(got, want, rtol=1e-6)
        else:
            np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("dtype", [np.dtype("f2"), BFLOAT16, np.dtype("f4")], ids=str)
def test_a_python_number_is_weak_in_scale_dot_and_gemm(dtype):
    x = np.ones((2, 2), dtype)
    for got in (tc.scale(x, 0.5), tc.dot(x, 0.5), tc.dot(2, x), tc.gemm(x, x, 0.5, alpha=0.5, beta=2)):
        assert got.dtype == dtype
    assert tc.scale(x, 1j).dtype == np.complex64


def test_python_numbers_alone_give_numpys_scalars():
    for a, b in itertools.product([True, 2, 2.5, 1j], repeat=2):
        assert repr(tc.add(a, b)) == repr(np.add(a, b))
        assert repr(tc.sum(a)) == repr(np.sum(a))


def test_dtype_is_the_type_to_compute_in():
    x = np.full((4, 4), 100, "i1")
    assert_same_bits(tc.add(x, x, dtype="i2"), np.full((4, 4), 200, "i2"))
    assert_same_bits(tc.add(x, 1000, dtype=np.int32), np.full((4, 4), 1100, "i4"))
    assert_same_bits(tc.matmul(x, x, dtype=">i4"), np.full((4, 4), 40_000, "i4"))
    assert_same_bits(tc.sum(x, dtype="i1"), x.sum(dtype="i1"))
    assert tc.sum(np.float32([2**24, 1]), dtype=float) == 2**24 + 1


@pytest.mark.parametrize("narrow", ["f2", BFLOAT16, "f4"], ids=str)
def test_a_narrower_dtype_rounds_the_operands_first(narrow):
    for source in ("f2", "f4", "f8", "u1", "i2"):
        a, b = draw(source, (3, 40)), draw(source, (40, 70), 1)
        x, y = a.astype(narrow), b.astype(narrow)
        for right in (b, np.asfortranarray(b), tc.pack(b)):
            assert_same_bits(tc.matmul(a, right, dtype=narrow), tc.matmul(x, y))
            assert_same_bits(tc.matmul(a[0], right, dtype=narrow), tc.matmul(x[0], y))
        assert_same_bits(tc.gemm(a, b, b[0], dtype=narrow), tc.gemm(x, y, y[0]))
        assert_same_bits(tc.sum(b, 0, narrow), tc.sum(y, 0))


@pytest.mark.parametrize(
    ("compute", "target"),
    [("?", "i4"), ("i1", "i8"), ("u1", "f4"), ("i4", "f8"), ("u8", "f8"), ("i8", "i1"), ("f2", "f8"), ("f8", "c8")],
)
def test_out_receives_the_finished_result_and_never_changes_the_compute_type(compute, target):
    x = draw(compute, (20, 20))
    for call in (
        lambda **out: tc.add(x, x[0], **out),
        lambda **out: tc.matmul(x, x, **out),
        lambda **out: tc.matmul(x, x[0], **out),
        lambda **out: tc.gemm(x, x, x, **out),
        lambda **out: tc.sum(x, 0, compute, **out),
        lambda **out: tc.max(x, **out),
        lambda **out: tc.argmax(x, 1, **out),
    ):
        want = np.asarray(call()).astype(target)
        out = np.empty_like(want)
        assert call(out=out) is out
        assert_same_bits(out, want)


def test_an_elementwise_result_keeps_its_operands_memory_order():
    x = np.ones((3, 4, 5))
    for axes in itertools.permutations(range(3)):
        view = x.transpose(axes)
        for other in (view, 2, view.astype("f4"), view.copy(), view[0]):
            assert tc.add(view, other).strides == (view + other).strides


@pytest.mark.parametrize("number", [0, 300, -1, 1e-60, 0.0, 1j, float("nan")])
def test_any_python_number_has_a_truth(number):
    x = np.array([0, 2], np.int8)
    assert tc.logical_and(x, number).tolist() == [False, bool(number)]
    assert tc.fuse(tc.logical_or)(x, number).tolist() == [bool(number), True]
    assert tc.where(number, x, 7).tolist() == ([0, 2] if number else [7, 7])


def test_narrow_integers_meet_in_the_narrowest_float_that_holds_each():
    assert tc.hypot(np.int8([3]), np.uint8([4])).dtype == np.float16
    assert tc.arctan2(np.int16([3]), np.uint16([4])).dtype == np.float32


def test_three_operands_promote_together_but_those_of_gemm_in_turn():
    a, b, c = (np.ones(2, dtype) for dtype in ("u1", "i1", "f2"))
    assert tc.einsum("i,i,i", a, b, c).dtype == tc.clip(a, b, c).dtype == np.result_type(a, b, c) == "f2"
    assert tc.gemm(a, b, c[0]).dtype == (a @ b + c[0]).dtype == "f4"


@pytest.mark.parametrize(("initial", "error"), [(np.inf, OverflowError), (np.nan, ValueError), (300.0, OverflowError)])
def test_an_initial_float_must_fit_an_integer_reduction(initial, error):
    assert tc.max(np.uint8([1, 2]), initial=7.5) == 7
    with pytest.raises(error):
        tc.max(np.uint8([1, 2]), initial=initial)


@pytest.mark.parametrize("code", "iIlLqQ")
@pytest.mark.parametrize("name", ["matmul", "dot", "add", "maximum", "sum", "max", "argmax", "inner", "convolve"])
def test_an_integer_keeps_the_name_that_c_has_for_it(name, code):
    for x in (np.ones(3, code), np.ones((3, 3), code)[: 3 if name != "convolve" else 1].squeeze()):
        operands = [x] if name in ("sum", "max", "argmax") else [x, x.astype("i1" if code.islower() else "u1")]
        got, want = getattr(tc, name)(*operands), getattr(np, name)(*operands)
        assert (type(got), got.dtype.char) == (type(want), want.dtype.char)
