"""Accelerated linear algebra is still NumPy's, and has our bits however it is called."""

import functools
import signal

import numpy as np
import pytest
from accelerator.observing import DTYPES, Subclass, calling, check_all, outcome_of, values
from arrays import assert_same_bits

import tensorcore as tc

RNG = np.random.default_rng(5)
CALLS = {
    **{
        name: lambda m, a, name=name: getattr(m, name)(a)
        for name in tc.linalg.__all__
        if name not in ("solve", "lstsq", "norm")
    },
    "upper cholesky": lambda m, a: m.cholesky(a, upper=True),
    "solve": lambda m, a: m.solve(a, np.ones_like(a)),
    "solve for a vector": lambda m, a: m.solve(a, np.ones(np.shape(a)[-1:])),
    "lstsq": lambda m, a: m.lstsq(a, np.ones(np.shape(a)[:1]), 1e-3),
    "complete qr": lambda m, a: m.qr(a, "complete"),
    "raw qr": lambda m, a: m.qr(a, "raw"),
    "upper eigh": lambda m, a: m.eigh(a, "U"),
    "upper eigvalsh": lambda m, a: m.eigvalsh(a, "U"),
    "reduced svd": lambda m, a: m.svd(a, False),
}
calls = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def definite(dtype, *shape):
    return (values(np.dtype(dtype), (*shape, shape[-1])) + np.diag(4 * shape[-1] + 9 * np.arange(shape[-1]))).astype(
        dtype
    )


def without_signs(call, a):
    result = call(np.linalg, a)
    if hasattr(result, "eigenvectors") or hasattr(result, "Vh"):
        return [(abs(part), part.dtype.char) for part in result], type(result)
    return result


@calls
def test_dtypes_shapes_and_failures_get_numpys_answer(call):
    x, stack = definite("d", 4), definite("d", 2, 3, 4)
    operands = [
        *(definite(dtype, 4) for dtype in DTYPES if dtype.kind != "b"),
        x.T, x[::-1, ::-1], x.astype(">f8"), x.view(Subclass), x.view(np.matrix), x.tolist(), x[:, :3], x[:3], x[0],
        stack, stack.transpose(1, 0, 2, 3), stack[:0], x[:0, :0], np.zeros((1, 1)), np.zeros((2, 1, 1)), -x, 2.0,
        (x * 1e20).astype("f4"), x * 1e100,
    ]  # fmt: skip
    check_all({i: calling(without_signs, call, a) for i, a in enumerate(operands)}, 10**5)


@calls
@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("n", [3, 70])
def test_every_form_of_call_has_our_bits(accelerated, call, dtype, n):
    a = definite(dtype, n) / (8 * n)
    want = call(tc.linalg, a)
    for given in (a, a.view(Subclass), list(a), np.asfortranarray(a)):
        got = call(np.linalg, given)
        for ours, wanted in zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]:
            assert_same_bits(np.asarray(ours), np.asarray(wanted))


@pytest.mark.parametrize("name", ["inv", "det", "svd", "svdvals", "pinv"])
def test_a_nan_is_an_error_only_where_it_is_in_numpy(name):
    operands = [np.full((3, 3), np.nan), np.full((3, 3), np.nan).view(Subclass)]
    check_all({i: calling(getattr(np.linalg, name), a) for i, a in enumerate(operands)})


def test_principal_components_run_under_strict():
    x = RNG.standard_normal((500, 30))
    with tc.accelerate(strict=True):
        _, components = np.linalg.eigh(np.cov(x, rowvar=False))
    assert_same_bits(components, tc.linalg.eigh(tc.cov(x, rowvar=False)).eigenvectors)


@pytest.mark.parametrize("kind", [np.ndarray, Subclass])
@pytest.mark.posix
def test_a_signal_stops_a_long_call(accelerated, request, kind):
    def interrupt(*_):
        raise KeyboardInterrupt

    a = np.broadcast_to(RNG.standard_normal((1000, 1000)), (500, 1000, 1000)).view(kind)
    request.addfinalizer(functools.partial(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, interrupt)))
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        np.linalg.svdvals(a)


@pytest.mark.parametrize("name", ["eigh", "eigvalsh"])
@pytest.mark.parametrize("fault", [np.nan, np.inf])
def test_eigenvalues_of_what_is_not_finite_are_an_error_where_they_are_in_numpy(name, fault):
    def errors():
        found = []
        for n in (1, 2, 3, 5, 30):
            for place in (..., (0, 0), (-1, 0)):
                a = np.eye(n) + 0.1
                a[place] = fault
                found += [
                    isinstance(outcome_of(lambda x=x: getattr(np.linalg, name)(x))[0], Exception) for x in (a, [a])
                ]
        return found

    want = errors()
    assert any(want)
    with tc.accelerate():
        assert errors() == want


@pytest.mark.parametrize("name", ["svd", "svdvals", "matrix_rank", "pinv", "lstsq"])
@pytest.mark.parametrize("n", [3, 30])
def test_singular_values_of_an_infinity_are_an_error_since_numpy_2_5(accelerated, name, n):
    a = np.eye(n)
    a[1, 0] = np.inf
    result, _ = outcome_of(lambda: getattr(np.linalg, name)(*[a, np.ones(n)][: 1 + (name == "lstsq")]))
    assert isinstance(result, np.linalg.LinAlgError) == (np.lib.NumpyVersion(np.__version__) >= "2.5.0")
