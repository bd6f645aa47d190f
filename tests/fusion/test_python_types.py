"""A fused function sees the types that the unfused one would, and so takes the same branches."""

import collections.abc
import enum
import numbers

import numpy as np
import pytest
from arrays import assert_same_bits

import tensorcore as tc

X = np.arange(1.0, 4.0, dtype="f4")
Level = enum.IntEnum("Level", {"TWO": 2, "HIGH": 300})


class Rate(float):
    pass


TYPES = (bool, int, float, complex, numbers.Real, numbers.Integral, np.ndarray, np.generic, np.floating, np.float32)
TYPES += (Level, Rate, collections.abc.Iterable, collections.abc.Sized, collections.abc.Container)
ATTRIBUTES = ("shape", "dtype", "ndim", "size", "astype", "sum", "__len__", "__iter__", "__getitem__", "__array__")
ARGUMENTS = (2.0, 2, True, False, 2j, np.float32(2), np.array(2, "f4"), np.float64(2), np.True_, np.array(True), X)
ARGUMENTS += (Level.TWO, Rate(2))


def answers(value):
    tests = [isinstance(value, kind) for kind in TYPES] + [np.isscalar(value), value is True, value is False]
    tests += [hasattr(value, name) for name in ATTRIBUTES] + [np.iterable(value), np.ndim(value) == 0]
    return sum(answer << place for place, answer in enumerate(tests))


@pytest.mark.parametrize("call", [lambda f, s: f(X, s), lambda f, s: f(X, s=s), lambda f, s: f(tc.asarray(X), s)])
def test_an_argument_has_its_type_whatever_came_before(call):
    fused = tc.fuse(lambda x, s: answers(s))
    for s in (*ARGUMENTS, *ARGUMENTS):
        assert int(call(fused, s)) == answers(s), repr(s)


@pytest.mark.parametrize(
    "compute",
    [
        lambda x, s: x * s,
        lambda x, s: s * 2,
        lambda x, s: x.shape[0],
        lambda x, s: x.sum(),
        lambda x, s: x.sum(keepdims=True),
        lambda x, s: x.sum().astype("f8"),
        lambda x, s: x.sum()[...],
        lambda x, s: np.sqrt(s),
        lambda x, s: np.where(x.sum() > 0, s, s),
    ],
)
def test_a_computed_value_has_its_type(compute):
    fused = tc.fuse(lambda x, s: answers(compute(x, s)))
    for s in (2.0, 2, np.float32(2), np.array(2.0), Level.TWO):
        assert fused(X, s) == answers(compute(X, s)), repr(s)


@pytest.mark.parametrize(
    "function", [lambda x, s: hasattr(x, "reshape"), lambda x, s: getattr(x, "T", x), lambda x, s: hasattr(s, "real")]
)
def test_an_attribute_that_exists_but_cannot_be_traced_is_never_said_to_be_missing(function):
    with pytest.raises(TypeError, match=r"attribute '\w+' is not supported"):
        tc.fuse(function)(X, 2.0)


def test_a_python_number_has_no_methods_of_an_array_and_becomes_none():
    with pytest.raises(AttributeError, match="'float' object has no attribute 'astype'"):
        tc.fuse(lambda s: s.astype("f4"))(2.0)
    with pytest.raises(TypeError, match="conversion to a NumPy array"):
        tc.fuse(lambda s: np.asarray(s))(2.0)
    with pytest.raises(TypeError, match="iteration"):
        tc.fuse(lambda x: sum(x))(X)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: tc.multiply(x, n),
        lambda x, n: n * x,
        lambda x, n: x < n,
        lambda x, n: tc.power(x, n // 150) + x * (n - 299),
        lambda x, n: x * (n % x.shape[0]),
        lambda x, n: np.where(x > 1, x, n),
        lambda x, n: n,
    ],
)
@pytest.mark.parametrize(("dtype", "number"), [("u1", Level.HIGH), ("f4", Level.HIGH), ("f4", Rate(300.1))])
def test_a_subclass_of_a_number_promotes_as_it_does_unfused(function, dtype, number):
    x = X.astype(dtype)
    want = np.asarray(function(tc.asarray(x), number))
    fused = tc.fuse(function)
    for _ in range(2):
        assert_same_bits(tc.fuse(lambda x: function(x, number))(x), want)
        assert_same_bits(fused(x, number), want)
        assert_same_bits(fused(x, n=number, out=np.empty_like(want)), want)
    assert_same_bits(fused(X, 300), np.asarray(function(tc.asarray(X), 300)))


def test_a_flag_may_be_branched_on_or_computed_with():
    def function(x, flag):
        return x + 1 if flag else -x, x * flag, x * np.where(flag, 2.0, -2.0), np.where(flag, x, 0), flag

    fused = tc.fuse(function)
    for flag in (True, False, True):
        for got, want in zip(fused(X, flag), function(X, flag), strict=True):
            assert_same_bits(got, want)


@pytest.mark.parametrize(
    "function", [lambda x, s: x if type(s) is float else -x, lambda x, s: x if type(x) in (np.ndarray, list) else -x]
)
def test_a_test_of_the_exact_type_is_refused(function):
    with pytest.raises(TypeError, match=r"type\(.\) would be.*isinstance"):
        tc.fuse(function)(X, 2.0)


def test_a_traced_int_is_still_no_axis():
    with pytest.raises(TypeError, match="axis"):
        tc.fuse(lambda x, axis: x.sum(axis))(X, 0)


@pytest.mark.parametrize(
    ("function", "values"),
    [
        (lambda x, d: x * 10**d, (2, -3, 0, -1, 5)),
        (lambda x, d: x.astype("i4") * 10**-d, (2, -3, 0)),
        (lambda x, d: x * 2 ** (x.shape[0] - d), (1, 5, 3)),
        (lambda x, d: x * d**-2, (2, -3)),
        (lambda x, s: x * s**0.5, (4.0, -4.0, 9.0)),
        (lambda x, d: x if isinstance(2**d, int) else -x, (1, -1, 1)),
        (lambda x, d: x * sum(2 ** -(d >> bit & 1) for bit in range(5)), range(32)),
    ],
)
def test_a_power_of_numbers_has_pythons_type_and_value(function, values):
    fused = tc.fuse(function)
    for value in (*values, *values):
        assert_same_bits(fused(X, value), function(X, value))


def test_each_type_of_a_power_is_traced_once_and_keeps_out():
    traces, out = [], np.empty(3, "f4")
    fused = tc.fuse(lambda x, d: traces.append(None) or x * 10**d)
    for d in (2, -3, 1, -2):
        assert fused(X, d=d, out=out) is out
        assert_same_bits(out, X * 10**d)
    assert len(traces) == 2
    with pytest.raises(ZeroDivisionError):
        tc.fuse(lambda x, d: x * 0**d)(X, -1)
