"""A fused function sees the types that the unfused one would, and so takes the same branches."""

import numbers

import numpy as np
import pytest
from arrays import assert_same_bits

import tensorcore as tc

X = np.arange(1.0, 4.0, dtype="f4")
TYPES = (bool, int, float, complex, numbers.Real, numbers.Integral, np.ndarray, np.generic, np.floating, np.float32)
ARGUMENTS = (2.0, 2, True, False, 2j, np.float32(2), np.array(2, "f4"), np.float64(2), np.True_, np.array(True), X)


def answers(value):
    tests = [isinstance(value, kind) for kind in TYPES] + [np.isscalar(value), value is True, value is False]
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
    for s in (2.0, 2, np.float32(2), np.array(2.0)):
        assert fused(X, s) == answers(compute(X, s)), repr(s)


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
