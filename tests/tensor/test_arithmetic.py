"""Operators and NumPy's functions reach our kernels where we have them, and NumPy where we do not."""

import operator
import tracemalloc

import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc

A, B = draw("f4", (40, 3000)), draw("f4", (40, 3000), 1)


def unwrap(result):
    assert type(result) is tc.Tensor
    return result.read()


@pytest.mark.parametrize(
    ("symbol", "function"), [("add", tc.add), ("sub", tc.subtract), ("mul", tc.multiply), ("truediv", tc.divide)]
)
@pytest.mark.parametrize("other", [B, B[0], 2.5, 3, np.float32(2), B[0].tolist(), tc.asarray(B)], ids=type)
def test_operators_take_anything_on_either_side(symbol, function, other):
    plain = np.asarray(other) if isinstance(other, tc.Tensor) else other
    assert_same_bits(unwrap(getattr(operator, symbol)(tc.asarray(A), other)), function(A, plain))
    assert_same_bits(unwrap(getattr(operator, symbol)(other, tc.asarray(A))), function(plain, A))
    target = tc.asarray(A.copy())
    assert getattr(operator, f"i{symbol}")(target, other) is target
    assert_same_bits(target.read(), function(A, plain).astype("f4"))


CALLS = {
    "a @ b.T": lambda: tc.matmul(A, B.T),
    "A @ b.T": lambda: tc.matmul(A, B.T),
    "np.matmul(a, b.T, dtype='f8')": lambda: tc.matmul(A, B.T, dtype="f8"),
    "np.dot(a, B[0])": lambda: tc.dot(A, B[0]),
    "np.dot(b=B[0], a=a)": lambda: tc.dot(A, B[0]),
    "a.dot(b[0])": lambda: tc.dot(A, B[0]),
    "tc.matmul(a, tc.pack(b.T))": lambda: tc.matmul(A, B.T),
    "a @ tc.pack(B.T)": lambda: tc.matmul(A, B.T),
    "tc.gemm(A, B.T, c=a[0, :40], alpha=a[0, 0])": lambda: tc.gemm(A, B.T, A[0, :40], alpha=A[0, 0]),
    "np.sum(a, 1)": lambda: tc.sum(A, 1),
    "np.sum(a=a, axis=1, keepdims=True)": lambda: tc.sum(A, 1, keepdims=True),
    "np.add.reduce(a.T)": lambda: tc.sum(A, 1),
    "np.mean(a, axis=1)": lambda: tc.mean(A, 1),
    "np.exp(a)": lambda: tc.exp(A),
    "2 ** a": lambda: tc.power(2, A),
    "a.sum(1)": lambda: tc.sum(A, 1),
    "a.mean(axis=0)": lambda: tc.mean(A, 0),
    "a.reduce('sum', 1)": lambda: tc.sum(A, 1),
    "(1 + a / 64).prod(axis=1)": lambda: tc.prod(1 + A / 64, 1),
}


@pytest.mark.parametrize("expression", CALLS)
def test_calls_reach_our_kernels_whose_bits_differ_from_numpys(expression):
    got = eval(expression, globals() | {"a": tc.asarray(A), "b": tc.asarray(B)})
    assert_same_bits(unwrap(got), CALLS[expression]())


def test_elementwise_ufuncs_reach_our_kernels_which_raise_no_warnings():
    big = tc.asarray([1e308])
    assert unwrap(np.add(big, big)) == unwrap(np.multiply(big, 2)) == unwrap(np.divide(big, 0)) == np.inf
    assert np.signbit(unwrap(np.minimum(tc.asarray([0.0, -0.0]), [-0.0, 0.0]))).all()


@pytest.mark.parametrize(
    "expression",
    [
        "-x", "np.sin(x)", "x ** 2", "x // 0.3", "x % 2", "abs(x)", "+x", "x < 0", "x == x",
        "~(x > 0) & (x < 1)",
        "np.sort(x)", "np.where(x > 0, x, 0)", "np.concatenate([x, x])", "np.stack((x, x), axis=1)",
        "np.linalg.norm(x, axis=1)", "np.linalg.eig(x[:3]).eigenvalues", "np.einsum('ij->j', x)", "np.split(x, 2)[1]",
        "divmod(x, 2)[1]", "np.add.accumulate(x)", "np.multiply.outer(x[0], x[1])", "np.zeros_like(x)",
        "np.sum(x, axis=0, where=x > 0)", "x.sum(axis=0, where=x > 0)", "np.max(x, axis=0, initial=1)",
        "np.add(x, 1, where=x > 0, out=np.zeros_like(x))", "np.sum(x * 9, axis=0, dtype=int)", "x.std(axis=0)",
        "x.clip(0, 1)", "x.real", "x.max(1)", "x.min(axis=0)", "x.argmin(1)", "np.argmax(x, axis=0, keepdims=True)",
        "np.bitwise_xor.reduce((x * 99).astype(int), axis=1)", "np.maximum.reduce(x, axis=())",
    ],
)  # fmt: skip
def test_code_written_for_arrays_gives_the_same_answer(expression):
    x = draw("f8", (4, 3))
    assert_same_bits(unwrap(eval(expression, {"np": np, "x": tc.asarray(x)})), eval(expression, {"np": np, "x": x}))


def test_what_is_no_array_of_ours_comes_back_as_numpy_gives_it():
    t = tc.asarray([1.0, 2.0])
    assert np.allclose(t, [1, 2]) is True
    assert np.shape(t) == (2,)
    assert (t + np.ma.array([1, 1], mask=[0, 1])).mask.tolist() == [False, True]
    assert (t + np.ones(2, np.longdouble)).dtype == np.longdouble
    with pytest.raises(TypeError):
        t + "text"


def test_numpy_works_on_the_shared_memory():
    array = np.array([3.0, 1.0, 2.0])
    t = tc.asarray(array)
    assert np.sqrt(t * t, out=t) is t
    assert np.flip(t).base is t
    t.sort()
    t **= 2
    np.add.at(t, [0, 0], 1)
    assert array.tolist() == [3, 4, 9]


def test_out_is_what_comes_back():
    t, array, tensor = tc.ones(3), np.empty(3), tc.empty(3)
    for out in (array, tensor):
        assert tc.add(t, t, out) is out
        assert np.add(t, t, out=out) is out
        assert np.exp(t, out) is out
        assert np.cumsum(t, 0, None, out) is out
    assert tc.add(array, array, out=tensor) is tensor
    array += t
    assert type(array) is np.ndarray
    assert tc.sum(t, out=tensor[0, ...]).base is tensor


def test_in_place_forms_read_their_inputs_first_and_refuse_to_narrow():
    x = draw("f8", (50, 50))
    t = tc.asarray(x.copy())
    t @= t
    t += t.T
    assert_same_bits(t.read(), tc.matmul(x, x) + tc.matmul(x, x).T)
    whole = tc.ones(2, "int32")
    with pytest.raises(TypeError, match="same_kind"):
        whole += 0.5
    assert whole.tolist() == [1, 1]


def test_a_scalar_result_is_a_tensor_without_axes():
    t = tc.asarray(np.float32([1, 2]))
    for result in (t.sum(), t @ t, tc.max(t), np.mean(t), t[0] + t[1], -t[0]):
        assert (unwrap(result).shape, result.dtype) == ((), "f4")


def test_a_product_with_a_transpose_copies_no_operand():
    a, b = tc.asarray(A), tc.asarray(B)
    tracemalloc.start()
    a @ b.T
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < B.nbytes / 10


def test_a_type_that_opts_out_of_ufuncs_gets_its_reflected_operator():
    class Other:
        __array_ufunc__ = None

        def __radd__(self, left):
            return "theirs"

    assert tc.ones(1) + Other() == "theirs"


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("symbol", ["add", "sub", "mul", "matmul", "lt", "imul", "iadd"])
def test_a_tensor_gives_way_wherever_an_array_does(require, symbol):
    class Reflecting(np.ndarray):
        def __rmul__(self, left):
            return "theirs"

    def dense(x):
        return x.toarray() if hasattr(x, "toarray") else np.asarray(getattr(x, "magnitude", x))

    sparse, x, y = require("scipy.sparse"), draw("f8", (3, 3)), draw("f8", (3, 3), 1)
    others = [sparse.csr_matrix(y), sparse.csr_array(y), np.matrix(y), np.ma.array(y), require("pandas").DataFrame(y)]
    others += [require("pint").Quantity(y, "")] + [y.view(Reflecting)] * (symbol == "mul")
    for other in others:
        # On the left, a DataFrame treats whatever is no ndarray as a list.
        for order in [1] if symbol.startswith("i") or hasattr(other, "columns") else [1, -1]:
            got, want = (
                getattr(operator, symbol)(*(left, other)[::order]) for left in (tc.asarray(x.copy()), x.copy())
            )
            if order == 1:
                assert type(got) is (tc.Tensor if type(want) is np.ndarray else type(want)), type(other)
            np.testing.assert_array_equal(dense(got), dense(want))


@pytest.mark.parametrize(
    "call",
    [
        lambda x, out: np.sum(x, out=out),
        lambda x, out: np.sum(x, None, None, out),
        lambda x, out: x.sum(out=out),
        lambda x, out: np.add.reduce(x, out=out),
        lambda x, out: np.prod(x, out=out),
        lambda x, out: np.mean(x, out=out),
    ],
)
@pytest.mark.parametrize(
    ("x", "wider"),
    [(np.float16([30000, 30000, 30016]), "f4"), (np.float32([2**24, 1, 2]), "f8"), (np.int64([2**62] * 3), "f8")],
)
def test_numpys_reductions_compute_in_the_type_of_a_wider_out(call, x, wider):
    want = call(x, np.empty((), wider))
    assert_same_bits(call(tc.asarray(x), np.empty((), wider)), want)
    assert_same_bits(call(tc.asarray(x), tc.empty((), wider)).read(), want)


def test_our_own_sum_ignores_the_type_of_out():
    assert tc.sum(tc.full(3, 30000, "f2"), out=np.empty((), "f4")) == np.inf
