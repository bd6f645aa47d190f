"""`out` may overlap an input, and bad input is refused before anything is written."""

import itertools

import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc
from tensorcore.backends.registry import BLAS, REPRODUCIBLE

WINDOWS = {
    "same": lambda x, n: x[: n * n].reshape(n, n),
    "shifted": lambda x, n: x[1 : n * n + 1].reshape(n, n),
    "last element": lambda x, n: x[n * n - 1 : 2 * n * n - 1].reshape(n, n),
    "transposed": lambda x, n: x[: n * n].reshape(n, n).T,
    "reversed": lambda x, n: x[: n * n][::-1].reshape(n, n),
    "even": lambda x, n: x[::2].reshape(n, n),
    "odd": lambda x, n: x[1::2].reshape(n, n),
    "other type": lambda x, n: x.view(">f8")[: n * n].reshape(n, n),
    "narrower": lambda x, n: x.view("f4")[: n * n].reshape(n, n),
}
CALLS = {
    "add": lambda x, y, out: tc.add(x, y, out),
    "add a row": lambda x, y, out: tc.add(y, x[0], out),
    "scale by an element": lambda x, y, out: tc.scale(y, x[0, 0, ...], out),
    "negative": lambda x, y, out: tc.negative(x, out),
    "matmul left": lambda x, y, out: tc.matmul(x, y, out),
    "matmul right": lambda x, y, out: tc.matmul(y, x, out),
    "matvec": lambda x, y, out: tc.dot(y, x[0], out[0]),
    "dot of stacks": lambda x, y, out: tc.dot(x, y[None], out[:, None]),
    "gemm": lambda x, y, out: tc.gemm(y, y, x, alpha=2, beta=3, out=out),
    "gemm with a row": lambda x, y, out: tc.gemm(y, y, x[0], out=out),
    "sum": lambda x, y, out: tc.sum(x, 0, out=out[-1]),
    "max": lambda x, y, out: tc.max(x, 1, out=out[:, 0]),
}


@pytest.mark.parametrize("backend", [b for b in (REPRODUCIBLE, BLAS) if b.available], ids=lambda b: b.name)
@pytest.mark.parametrize("call", CALLS)
def test_an_overlapping_out_gets_the_result_of_reading_the_inputs_first(call, backend):
    for n, source, target in itertools.product([3, 50], ["same", "reversed", "even", "other type"], WINDOWS):
        memory, y = draw("i1", 2 * n * n).astype(float), draw("i1", (n, n), 1).astype(float)
        x, out = WINDOWS[source](memory, n), WINDOWS[target](memory, n)
        x[...] = x.shape[0] + y.T
        expected = memory.copy()
        with tc.options(backend=backend):
            CALLS[call](x.copy(), y, WINDOWS[target](expected, n))
            CALLS[call](x, y, out)
        assert memory.tobytes() == expected.tobytes(), (n, source, target)


@pytest.mark.parametrize("threads", [1, 3])
def test_large_operations_work_in_place(threads):
    x = draw("f4", 2_000_000)
    a, c = x[:900_000].reshape(200, 4500).copy(), x[:40_000].reshape(200, 200).copy()
    with tc.options(threads=threads):
        want = x[1:] + x[:-1]
        assert_same_bits(tc.add(x[1:], x[:-1], x[1:]), want)
        want = x * x
        assert_same_bits(tc.multiply(x, x, x), want)
        want = tc.gemm(a, a.T, c, beta=2)
        assert_same_bits(tc.gemm(a, a.T, c, beta=2, out=c), want)


def test_operands_broadcast_to_out_as_in_numpy():
    assert tc.add(np.ones(3), 1, np.zeros((2, 3))).tolist() == [[2, 2, 2]] * 2


X = np.ones((2, 2))
WRITERS = [
    lambda out: tc.add(X, X, out),
    lambda out: tc.add(tc.asarray(X), 1, out=out),
    lambda out: tc.matmul(X, X, out=out),
    lambda out: tc.gemm(X, X, out=out),
    lambda out: tc.dot(X, X, out),
    lambda out: tc.sum(np.ones((2, 2, 2)), 0, None, out),
]


@pytest.mark.parametrize("write", WRITERS)
def test_out_may_be_a_torch_tensor_a_buffer_or_an_unmasked_array(require, write):
    torch = require("torch")
    for out in (torch.zeros(2, 2).T, torch.zeros(2, 2, dtype=torch.bfloat16), memoryview(0 * X), np.ma.array(0 * X)):
        assert write(out) is out
        assert out.tolist() == [[2, 2], [2, 2]]


def test_a_torch_tensor_that_cannot_take_a_result_is_refused(require):
    torch = require("torch")
    for out, cause in (
        (torch.zeros(2, 2, requires_grad=True), "gradient"),
        (torch.zeros(2, 2, dtype=torch.complex64).conj(), "lazy"),
        (torch.zeros(2).expand(2, 2), "broadcast"),
    ):
        with pytest.raises(ValueError, match=cause):
            tc.add(X, X, out)
        assert not out.any()


def test_an_ellipsis_as_out_asks_for_an_array_in_place_of_a_scalar():
    for got in (tc.add(1, 1.0, out=...), tc.sum(X[0], out=...), tc.dot(X[0], X[0], out=...)):
        assert (type(got), got.shape, got) == (np.ndarray, (), 2)
    assert_same_bits(tc.add(X, X, out=...), 2 * X)
    total = alias = tc.sum(tc.asarray(X), out=...)
    total += 1
    assert float(alias) == 5


def test_counts_and_positions_suit_an_unsigned_out():
    flags, out = np.array([[True, False], [True, True]]), np.empty(2, "u2")
    assert tc.sum(flags, 0, out=out).tolist() == [2, 1]
    assert tc.prod(flags, 0, out=out).tolist() == [1, 0]
    assert tc.argmax(flags, 0, out=out).tolist() == [0, 1]
    with pytest.raises(TypeError, match="int64 to uint16"):
        tc.sum(flags.astype("i1"), 0, out=out)


AxisError = np.exceptions.AxisError


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda out: tc.add(X, np.ones(3), out), ValueError, r"add: shapes \(2, 2\) and \(3,\)"),
        (lambda out: tc.add(X, X, out[0]), ValueError, r"out has shape \(2,\)"),
        (lambda out: tc.add(X, X, out[:1]), ValueError, r"out has shape \(1, 2\)"),
        (lambda out: tc.add(X, X, np.broadcast_to(out, (2, 2))), ValueError, "read-only"),
        (lambda out: tc.add(X, X, out.tolist()), TypeError, "out must be"),
        (lambda out: tc.add(X, X, np.ma.array(out, mask=np.eye(2))), TypeError, "masked"),
        (lambda out: tc.add(X, X, out.view("m8[s]")), TypeError, "timedelta64"),
        (lambda out: tc.add(X, 1j, out), TypeError, "complex128 to float64"),
        (lambda out: tc.add(X, X, out, dtype=int), TypeError, "same_kind"),
        (lambda out: tc.add(X, X, out, dtype=object), TypeError, "object"),
        (lambda out: tc.add(X, X, out, dtype=np.dtypes.StringDType()), TypeError, "add: dtype StringDType"),
        (lambda out: tc.add(X.astype("u1"), 256, out), OverflowError, "256"),
        (lambda out: tc.add(X, X, out, backend="fast"), ValueError, "no backend 'fast'"),
        (lambda out: tc.subtract(X > 0, X > 0, out), TypeError, "bool"),
        (lambda out: tc.negative(X > 0, out), TypeError, "bool"),
        (lambda out: tc.divide(1, 2, out, dtype=int), TypeError, "result is no integer"),
        (lambda out: tc.scale(X, X, out), ValueError, "alpha must be a scalar"),
        (lambda out: tc.matmul(X, np.ones((3, 2)), out), ValueError, r"2 != 3.*b\.T"),
        (lambda out: tc.matmul(X, 2, out), ValueError, "scalar"),
        (lambda out: tc.matmul(np.ones((2, 2, 2)), np.ones((3, 2, 2)), out), ValueError, "stacks"),
        (lambda out: tc.matmul(X, X[0], out), ValueError, "out has shape"),
        (lambda out: tc.matmul(X, X, out.view(int)), TypeError, "float64 to int64"),
        (lambda out: tc.dot(X, np.ones((2, 3, 2)), out), ValueError, "do not align"),
        (lambda out: tc.gemm(X, X, np.ones((3, 2, 2)), out=out), ValueError, "c has shape"),
        (lambda out: tc.gemm(X, X, X, beta=[1, 2, 3], out=out), ValueError, "beta has shape"),
        (lambda out: tc.gemm(X, X, alpha=None, out=out), TypeError, "NoneType"),
        (lambda out: tc.sum(X, 2, out=out[0]), AxisError, "axis 2"),
        (lambda out: tc.sum(X, -3, out=out[0]), AxisError, "axis -3"),
        (lambda out: tc.sum(X, (0, -2), out=out[0]), ValueError, "twice"),
        (lambda out: tc.sum(X, 0.0, out=out[0]), TypeError, "float"),
        (lambda out: tc.sum(X, 0, out=out[:1]), ValueError, "out has shape"),
        (lambda out: tc.argmax(X, (0,), out=out[0]), TypeError, "tuple"),
        (lambda out: tc.max(X[:0], 0, out=out[0]), ValueError, "empty"),
        (lambda out: tc.argmin(X[:0], 0, out=out[0]), ValueError, "empty"),
        (lambda out: tc.reduce(X, "xor", 0, out=out[0]), TypeError, "float64"),
        (lambda out: tc.reduce(X, "mean", 0, out=out[0]), ValueError, "no reduction 'mean'"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_out_untouched(call, error, cause):
    out = np.full((2, 2), 7.0)
    with pytest.raises(error, match=cause):
        call(out)
    assert (out == 7).all()


def test_an_impossible_allocation_is_a_memory_error():
    column = np.broadcast_to(1.0, (2**29, 1))  # Results of 2**61 bytes fit no address space.
    square = np.broadcast_to(1.0, (2**29, 2**29))
    for call in (
        lambda: tc.add(column, column.T),
        lambda: tc.add(column, column.T, dtype=float),
        lambda: tc.matmul(column, column.T),
        lambda: tc.gemm(column, column.T),
        lambda: tc.sum(square[None], 0),
        lambda: tc.pack(square),
    ):
        with pytest.raises(MemoryError):
            call()


def test_a_size_that_overflows_is_refused_as_in_numpy():
    column = np.broadcast_to(1.0, (2**32, 1))
    for op in (tc.add, tc.matmul, tc.gemm):
        with pytest.raises(ValueError, match="too big"):
            op(column, column.T)
