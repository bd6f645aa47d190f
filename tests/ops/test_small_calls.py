"""The binding runs a call on the CPU without Python, and gives what a backend gives for the same request."""

import copy
import inspect
import itertools
import pickle
import pydoc
import re
import sys
import weakref

import numpy as np
import pytest
from arrays import DTYPES, assert_same_bits, draw

import tensorcore as tc
from tensorcore.backends.registry import REPRODUCIBLE

NUMBERS = [True, 0, 1, -1, 127, 128, -129, 255, 256, 2**24 + 1, 2**31, 2**53 + 1, 2**63 - 1, 2**63, -(2**63), 2**64]
NUMBERS += [10**400, -0.0, 0.1, 1e-40, 1e39, 1 + 2**-8 + 2**-30, 1 + 2**-11 + 2**-30, np.inf, np.nan, 2j, np.float64(2)]
SHAPES = [(), (0,), (1,), (3,), (3, 1), (3, 3), (2, 3), (3, 0), (2, 3, 3), (4, 1, 3, 2)]


def outcome(function, args, kwargs):
    try:
        return function(*args, **kwargs)
    except (TypeError, ValueError, OverflowError) as error:
        return error


def assert_paths_agree(op, *args, **kwargs):
    want = outcome(op, args, kwargs | {"backend": REPRODUCIBLE})
    kept = want.copy() if isinstance(want, np.ndarray) else want
    if isinstance(want, np.ndarray):
        want.fill(0)  # It may be `out`, which the second call must then write again.
    got = outcome(op, args, kwargs)
    assert type(got) is type(want), (op.__name__, args, kwargs)
    if isinstance(want, Exception):
        assert str(got) == re.sub(r" positional arguments \(and .*?\)", "", str(want))
    else:
        assert got.strides == want.strides
        assert_same_bits(got, kept)


def python_functions_called_by(code, names):
    called = []
    sys.setprofile(lambda frame, event, _: called.append(frame.f_code.co_name) if event == "call" else None)
    try:
        exec(code, names)
    finally:
        sys.setprofile(None)
    return called[1:]


@pytest.mark.parametrize(
    "statement",
    [
        "tc.add(x, 1)", "tc.scale(x, 2.0)", "tc.divide(x, scalar)", "tc.add(x, narrow)", "tc.add(x, x, dtype='c16')",
        "tc.exp(narrow)", "tc.where(x, x, 0)", "tc.less(x, 2)", "tc.power(x, 2)", "tc.add(x.T, x[0], out=y)",
        "tc.sum(x, axis=(0, 1))", "tc.sum(narrow, dtype=np.float64)", "tc.reduce(x, 'max', 0)", "tc.argmax(x)",
        "tc.matmul(x, narrow)", "tc.dot(x[0], x[1])", "tc.gemm(x, x, y, alpha=2, beta=0.5)", "tc.matmul(x, packed)",
        "t[1, 0]", "t[1, 0] += 1", "t[0]", "t + 1", "2 * t", "t @ t", "t > x", "-t", "tc.sum(t, 0)",
    ],
)  # fmt: skip
def test_a_small_call_runs_no_python_once_its_types_have_been_seen(statement):
    x = np.ones((2, 2))
    names = {"np": np, "tc": tc, "x": x, "y": x.copy(), "narrow": x.astype("f4"), "scalar": x.sum()}
    names |= {"t": tc.ones((2, 2)), "packed": tc.pack(x)}
    code = compile(statement, "", "exec")
    exec(code, names)
    assert python_functions_called_by(code, names) == []


def test_a_call_for_a_named_backend_does_run_python():
    assert "_map" in python_functions_called_by("tc.add(1, 2, backend='portable')", {"tc": tc})


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_both_paths_agree_on_python_numbers(dtype):
    x = draw(dtype, 5)
    for op, number in itertools.product([tc.add, tc.subtract, tc.divide, tc.maximum, tc.scale, tc.dot], NUMBERS):
        assert_paths_agree(op, x, number)
        assert_paths_agree(op, number, x)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_both_paths_agree_on_shapes_and_axes(dtype):
    for left in SHAPES:
        a = draw(dtype, left)
        assert_paths_agree(tc.negative, a)
        for op, right in itertools.product([tc.subtract, tc.multiply, tc.scale, tc.matmul, tc.dot], SHAPES):
            assert_paths_agree(op, a, draw(dtype, right, 1))
        assert_paths_agree(tc.add, a.T, a.T)
        for op in (tc.sum, tc.prod, tc.mean, tc.max, tc.min, tc.argmax, tc.argmin):
            for axis in (None, 0, -1, 2, -3, 2**32, True, 0.0, (0,), np.int8(0)):
                assert_paths_agree(op, a, axis)
            assert_paths_agree(op, a, axis=-1, keepdims=True)
            assert_paths_agree(op, a, keepdims=True)


def test_both_paths_agree_on_every_spelling_of_the_arguments():
    x, read_only = draw("f4", (3, 3)), np.zeros((3, 3), "f4")
    read_only.flags.writeable = False
    outs = [
        None,
        read_only,
        [],
        *(np.zeros(shape, t) for shape in [(3,), (3, 3), (2, 3, 3)] for t in ("f4", ">f4", "i4")),
    ]
    for op, out in itertools.product([tc.add, tc.negative, tc.scale, tc.matmul, tc.dot], outs):
        operands = (x,) if op is tc.negative else (x, 2) if op is tc.scale else (x, x)
        for args in [operands[:-1], operands, (*operands, out), (*operands, out, None)]:
            for kwargs in ({}, {"out": out}, {"b": x}, {"out": out, "dtype": "f8"}, {"where": True}):
                assert_paths_agree(op, *args, **kwargs)
    for op, args in itertools.product([tc.sum, tc.max, tc.argmin], [(), (x,), (x, 1), (x, 1, None), (x, 1, "f8")]):
        for kwargs in ({"axis": 0}, {"x": x}, {"keepdims": 1}, {"axis": 0, "initial": 1}, {"dtype": "f8"}):
            assert_paths_agree(op, *args, **kwargs)


def test_an_operation_passes_for_a_function():
    class Numbers(list):
        total = tc.sum

    assert Numbers([1, 2]).total() == 3
    assert pickle.loads(pickle.dumps(tc.sum)) is copy.deepcopy(tc.sum) is weakref.ref(tc.sum)() is tc.sum
    assert inspect.isroutine(tc.sum)
    assert list(inspect.signature(tc.sum).parameters)[:2] == ["x", "axis"]
    assert tc.sum.__doc__.splitlines()[0] in pydoc.render_doc(tc.sum)
    assert tc.sum.__call__(np.ones((2, 3)), keepdims=True, axis=1).tolist() == [[3], [3]]


@pytest.mark.parametrize(
    "name", ["add", "less", "power", "maximum", "arctan2", "dot", "matmul", "sum", "argmax", "var"]
)
def test_a_repeated_call_has_the_answer_of_a_first_one(name):
    x = np.arange(1.0, 10).reshape(3, 3)
    values = [x, x.T, x[0], x.astype("f4"), x.astype(">i2"), x[:0], x[0, 0, ...], x[0, 1], 0.5, 2.0, 1e300]
    function = getattr(tc, name)
    for arguments in itertools.product(values, repeat=1 if name in ("sum", "argmax", "var") else 2):
        outcomes = []
        for options in ({"out": None}, {}, {}):
            try:
                result = function(*arguments, **options)
                outcomes.append((type(result), result.dtype, result.shape, result.strides, result.tobytes()))
            except ValueError as error:
                outcomes.append(str(error))
        assert outcomes == [outcomes[0]] * 3
