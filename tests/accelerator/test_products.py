"""An accelerated product is still NumPy's, and has our bits however it is called."""

import itertools

import numpy as np
import pytest
from accelerator.observing import DTYPES, Overriding, Subclass, calling, calls_taken, check, check_all, values
from arrays import assert_same_bits

import tensorcore as tc

RNG = np.random.default_rng(2)
A, B = RNG.random((3, 4)), RNG.random((4, 5))
PRODUCTS = [np.matmul, np.dot, lambda a, b, **options: a.dot(b, **options)]
products = pytest.mark.parametrize("product", PRODUCTS)


@products
def test_every_pair_of_dtypes_gets_numpys_answer(product):
    pairs = itertools.product(DTYPES, repeat=2)
    check_all({pair: calling(product, values(pair[0], (3, 4)), values(pair[1], (4, 2))) for pair in pairs})


@products
def test_every_pair_of_shapes_gets_numpys_answer(product):
    shapes = [(), (0,), (1,), (4,), (1, 4), (4, 1), (4, 4), (0, 4), (4, 0), (3, 4, 4), (2, 1, 4, 4), (5,)]
    arrays = [values(np.dtype(code), shape) for shape in shapes for code in "dD"]
    pairs = itertools.product(arrays, repeat=2)
    check_all({(a.shape, a.dtype, b.shape, b.dtype): calling(product, a, b) for a, b in pairs})


@products
def test_results_lie_in_memory_as_numpys_do(product):
    x = RNG.random((3, 3, 3, 3))
    layouts = [*map(x.transpose, list(itertools.permutations(range(4)))[::2]), x[0].T, x[0, 0].T, x[0, 0, 0]]
    pairs = itertools.product(enumerate(layouts), repeat=2)
    check_all({(i, j): calling(product, a, b) for (i, a), (j, b) in pairs})


@products
def test_out_and_unusual_operands_are_as_in_numpy(product):
    outs = [
        lambda: np.zeros((3, 5)), lambda: np.zeros((3, 5), "f4"), lambda: np.zeros((3, 5), int),
        lambda: np.zeros((5, 3)).T, lambda: np.zeros((2, 3, 5)), lambda: np.zeros((3, 5)).view(Subclass),
        lambda: np.broadcast_to(0.0, (3, 5)), list,
    ]  # fmt: skip
    check_all({i: lambda out=out: product(A, B, out=out()) for i, out in enumerate(outs)})
    check(lambda: product(A[0], A[1], out=np.zeros(())))
    lefts = [A, A.view(Subclass), A.view(np.matrix), np.ma.array(A, mask=A > 2), A.astype(">f8"), A[0].view(Subclass)]
    rights = [B, B.view(Subclass), B.view(np.matrix), B.tolist(), B[:, 0].tolist(), 2.0, 2j, "text"]
    pairs = itertools.product(enumerate(lefts), enumerate(rights))
    check_all({(i, j): calling(product, a, b) for (i, a), (j, b) in pairs})


def test_matmul_in_place_along_axes_and_overridden_is_as_in_numpy():
    def in_place():
        x = A.copy()
        x @= B[:, :4]
        return x

    check(in_place)
    check(lambda: np.matmul(A.T, B, axes=[(1, 0), (0, 1), (1, 0)]))
    check(lambda: np.matmul(A, B, dtype="f4"))
    check(lambda: A @ Overriding())


@pytest.mark.parametrize("cls", [np.ndarray, Subclass])
@pytest.mark.parametrize(("left", "right"), [(1e200, 1e200), (np.inf, 0), (np.inf, 1), (np.nan, 1)])
def test_matmul_warns_of_what_it_met_and_of_nothing_else(accelerated, left, right, cls, recwarn):
    np.full((3, 5), left).view(cls) @ np.full((5, 3), float(right))
    wanted = {1e200: ["overflow encountered in matmul"], 0: ["invalid value encountered in matmul"], 1: []}[right]
    assert [str(warning.message) for warning in recwarn] == wanted


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8"])
@pytest.mark.parametrize(
    "shapes", [[(9, 700), (700, 6)], [(700,), (700, 6)], [(9, 700), (700,)], [(700,), (700,)], [(1, 700), (700, 1)]]
)
def test_every_form_of_product_has_our_bits(accelerated, shapes, dtype):
    a, b = (RNG.standard_normal(shape).astype(dtype) for shape in shapes)
    want = np.asarray(tc.matmul(a, b))
    for product in PRODUCTS:
        for got in (
            product(a, b), product(a.view(Subclass), b), product(a, list(b)), product(a, b, out=np.empty_like(want)),
            product(a.astype(a.dtype.newbyteorder()), b),
        ):  # fmt: skip
            assert_same_bits(np.asarray(got), want)


def test_another_backend_for_our_own_functions_changes_nothing(accelerated):
    a = RNG.standard_normal((40, 900))
    with tc.options(backend="blas"):
        got = a @ a.T
    assert_same_bits(got, tc.matmul(a, a.T))


def test_a_scalar_product_does_not_broadcast_into_out(accelerated):
    with pytest.raises(ValueError, match="output array"):
        np.dot(np.ones((1, 3), complex), 2j, out=np.zeros((3, 3), complex))


@pytest.mark.posix
@pytest.mark.parametrize("error", ["ValueError", "TypeError", "np.linalg.LinAlgError"])
@pytest.mark.parametrize("product", ["x @ x", "x.dot(x.view(Subclass))", "x.view(Subclass) @ x", "np.linalg.inv(x)"])
def test_the_exception_of_a_signal_handler_is_not_taken_for_a_refusal(run_python, error, product):
    script = f"""
        import signal
        class Subclass(np.ndarray): pass
        def handler(*_):
            raise {error}("from the handler")
        x = np.eye(3000)
        tc.accelerate()
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            for _ in range(10):
                {product}
        except {error} as caught:
            print(caught)
    """
    assert run_python(script, TENSORCORE_NUM_THREADS="1") == "from the handler"


@pytest.mark.parametrize(
    "call", ["x @ x", "x.dot(x)", "exp(x)", "x.var()", "x.sum(0, initial=1)", "inv(x)", "einsum('ij,jk,kl', x, x, x)"]
)
def test_a_first_call_may_come_from_a_finaliser_at_exit(run_python, call):
    script = f"""
        class Last:
            def __del__(self, x=np.eye(3), exp=np.exp, inv=np.linalg.inv, einsum=np.einsum, print=print):
                print(({call}).item(0))
        tc.accelerate()
        last = Last()
    """
    names = {"x": np.eye(3), "exp": np.exp, "inv": np.linalg.inv, "einsum": np.einsum}
    assert float(run_python(script)) == pytest.approx(eval(call, names).item(0))


def test_numpys_warning_of_a_matrix_times_a_stack_is_kept():
    a, b = np.ones((2, 3)), np.ones((4, 3, 5))
    check_all({0: lambda: np.dot(a, b), 1: lambda: a.dot(b), 2: lambda: np.dot(a.tolist(), b), 3: lambda: a.T.dot(b)})


@pytest.mark.parametrize("kind", [np.ndarray, Subclass])
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_a_stack_of_many_short_runs_is_one_call(kind, dtype):
    matrices, vectors = values(np.dtype(dtype), (500, 2, 3, 3)).view(kind), values(np.dtype(dtype), (500, 1, 3))
    calls = {"matmul": lambda: matrices @ matrices[:, :1], "vecdot": lambda: np.vecdot(matrices[:, :, 0].T.T, vectors)}
    if hasattr(np, "matvec"):
        calls |= {"matvec": lambda: np.matvec(matrices, vectors), "vecmat": lambda: np.vecmat(vectors, matrices)}
    check_all(calls)
    assert {calls_taken(call) for call in calls.values()} == {1}
