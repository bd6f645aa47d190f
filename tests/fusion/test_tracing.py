"""What may be traced, what is refused, and when a function is traced and compiled."""

import functools
import math
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from arrays import LAYOUTS, assert_same_bits, draw

import tensorcore as tc
from tensorcore.backends.cpu.compiled import compile_formulas
from tensorcore.tensor.fusion import function as fusing

X = np.arange(6.0).reshape(2, 3)
WEIGHTS = np.ones(3)


def counting(function):
    traces = []

    def traced(*args):
        traces.append(None)
        return function(*args)

    return tc.fuse(traced), traces


def test_one_trace_serves_every_size_layout_and_scalar():
    fused, traces = counting(lambda a, s: a * s / a.shape[0])
    fused(np.ones((2, 2), "f4"), 1.0)
    compiled = compile_formulas.cache_info().misses
    for n, arrange in zip((0, 1, 2, 3, 17, 100, 1000, 5, 9), LAYOUTS.values(), strict=True):
        a = draw("f4", (n, 3))
        assert_same_bits(fused(arrange(a), n + 0.1), a * (n + 0.1) / n)
    assert (len(traces), compile_formulas.cache_info().misses) == (1, compiled)
    assert fused(X, 1.0).dtype == np.float64
    assert len(traces) == 2


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(fusing, "MOST_SIGNATURES", 3)
    fused, traces = counting(lambda a: a + 1)
    for ndim in (1, 2, 3, 4, 4, 1):
        assert fused(np.ones((1,) * ndim)).item() == 2
    assert (len(traces), len(fused._programs)) == (5, 3)


def test_threads_may_share_a_function_from_its_first_call():
    fused, traces = counting(lambda a, s: (a * s + 0.625).sum())
    a = draw("f4", 100_000)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda s: fused(a, s), range(64)))
    assert_same_bits(results, [tc.sum(a * s + 0.625) for s in range(64)])
    assert len(traces) == 1


def test_python_numbers_and_shapes_keep_pythons_arithmetic():
    def function(a, rate, n):
        rows, cols = a.shape
        return a * (1 - rate) ** n, a / (a.size - 1) * cols**-0.5, a * np.sqrt(cols), rows * n // 2, rate > 0.5

    a = draw("f4", (5, 7))
    for got, want in zip(tc.fuse(function)(a, 0.1, 3), function(a, 0.1, 3), strict=True):
        assert_same_bits(got, want)


def test_numbers_that_do_not_fit_are_refused():
    small = np.ones(3, "u1")
    with pytest.raises(OverflowError, match="300"):
        tc.fuse(lambda a, n: a + n)(small, 300)
    with pytest.raises(OverflowError, match="300"):
        tc.fuse(lambda a: a + 300)(small)
    for power, args in ((lambda a, n: a**n, (-1,)), (lambda a: a**-1, ())):
        with pytest.raises(ValueError, match="negative power -1"):
            tc.fuse(power)(np.ones(3, "i4"), *args)


def test_captured_scalars_are_followed():
    scale, limit = 2.0, np.float32(3)
    fused = tc.fuse(lambda a: np.where(limit < a, limit * a, a * scale))
    assert_same_bits(fused(X), fused.__wrapped__(X))
    scale = 5.0
    assert_same_bits(fused(X), fused.__wrapped__(X))


def test_keywords_defaults_lists_and_nested_functions():
    @tc.fuse
    def affine(x, scale=2.0, *, shift=0.0):
        """Scales and shifts."""
        return x * scale + shift

    assert (affine.__name__, affine.__doc__) == ("affine", "Scales and shifts.")
    assert affine([1, 2]).tolist() == [2, 4]
    assert affine([1, 2], shift=1.0, out=None).tolist() == [3, 5]
    assert affine([1, 2], scale=1.0).tolist() == [1, 2]
    assert_same_bits(tc.fuse(lambda a: affine(a, shift=a).sum())(X), np.float64(45))


def test_results_are_new_arrays_or_numpy_scalars():
    same, total, constant = tc.fuse(lambda a: (a, a.sum(), 1))(X)
    assert_same_bits(same, X)
    assert not np.shares_memory(same, X)
    assert (type(total), type(constant), constant) == (np.float64, np.int64, 1)


def test_in_place_operators_keep_the_dtype_and_are_seen_through_aliases():
    def function(a, b):
        y = alias = a * 2
        y += b
        y *= 0.1
        return alias

    a = X.astype("f4")
    assert_same_bits(tc.fuse(function)(a, X), function(a, X))


def test_tensors_give_tensors():
    fused, t = tc.fuse(lambda a, b: (a + b, a.sum())), tc.asarray(X)
    added, total = fused(t, X)
    assert (type(added), type(total), float(total)) == (tc.Tensor, tc.Tensor, 15)
    out = tc.zeros((2, 3))
    assert fused(X, X, out=(out, None))[0] is out
    assert_same_bits(out.read(), added.read())


def _increment(a):
    a += 1
    return a


def _assign(a):
    y = a + 1
    y[...] = 0


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a: a if a.sum() > 0 else -a, "branching"),
        (lambda a: a if a.shape[0] > 1 else -a, "branching"),
        (lambda a: np.spacing(a), "numpy.spacing"),
        (lambda a: np.cumsum(a), "numpy.cumsum"),
        (lambda a: np.add.outer(a, a), "numpy.add.outer"),
        (lambda a: np.add(a, 1, where=True), "where="),
        (lambda a: a.sum(out=np.zeros(())), "out="),
        (lambda a: a.reshape(-1), "reshape"),
        (lambda a: a @ a, "matmul"),
        (lambda a: tc.dot(a, a), "tc.dot"),
        (lambda a: a[1:], r"index slice\(1, None, None\)"),
        (lambda a: a[a > 0], "index <traced 2-d bool array>"),
        (lambda a: math.exp(a.sum()), "math"),
        (lambda a: a / len(a), r"shape\[0\]"),
        (lambda a: np.asarray(a), "conversion"),
        (lambda a: a & a, "bitwise_and is not supported for float64"),
        (lambda a: pow(a.astype(int), 2, 3), "modulus"),
        (lambda a: round(a), r"round\(\) is not supported"),
        (lambda a: np.dot(a, a), "numpy.dot"),
        (lambda a: np.median(a), "numpy.median"),
        (lambda a: ((a, a), a), "one flat tuple"),
        (lambda a: a.astype("U3"), "<U3"),
        (lambda a: a.astype(int).sum(dtype=tc.int128), "int128"),
        (lambda a: a + "1", "str"),
        (lambda a: None, "returned None"),
        (lambda a: a * WEIGHTS, r"'WEIGHTS', a captured ndarray of shape \(3,\).*pass the array as an argument"),
        (lambda a: WEIGHTS[None] * a, "'WEIGHTS'"),
        (lambda a: tc.add(WEIGHTS, a), "'WEIGHTS'"),
        (lambda a: WEIGHTS, "'WEIGHTS'"),
        (lambda a: a / WEIGHTS.sum(), "'WEIGHTS', a captured"),
        (lambda a: sum(float(WEIGHTS[k]) * a**k for k in range(3)), "'WEIGHTS', a captured"),
        (lambda a, t=tc.asarray(X): t * a, "'t', a captured"),  # noqa: B008
        (lambda a, limit=np.array(1.0): limit < a, "'limit'"),  # noqa: B008
        (_increment, "in-place add would change an argument"),
        (_assign, "item assignment"),
    ],
)
def test_what_cannot_be_traced_is_a_type_error_that_names_it(function, message):
    with pytest.raises(TypeError, match=message):
        tc.fuse(function)(X)


@pytest.mark.parametrize("call", [np.sin, np.log2, np.log1p, np.tanh, tc.erf])
def test_a_real_function_of_a_complex_value_is_a_type_error_that_names_it(call):
    with pytest.raises(TypeError, match=f"{call.__name__} is not supported for complex128"):
        tc.fuse(lambda a: call(a * 1j))(X)


def test_only_the_shape_and_dtype_of_an_outside_array_may_be_used():
    w = tc.ones(3, "f4")
    with pytest.raises(TypeError, match="'w', a captured Tensor"):
        tc.fuse(functools.partial(lambda a, k: a * float(w[k]), k=0))(X)
    got = tc.fuse(lambda a: a.astype(w.dtype) / WEIGHTS.shape[0] * (np.shape(a)[0] + np.ndim(a) + np.size(a)))(X)
    assert_same_bits(got, X.astype("f4") / 3 * 10)
    # An inner function's own variable is not the outside one of that name.
    assert_same_bits(tc.fuse(lambda a: (lambda w: lambda: w + w)(a * w.size)())(X), 6 * X)


def test_bad_arguments_are_refused():
    add = tc.fuse(lambda a, b: a + b)
    with pytest.raises(ValueError, match=r"shape \(2, 3\), and axis 0 of argument 1, of shape \(2,\)"):
        add(X, np.ones(2))
    for bad in ("text", np.str_("text"), None, np.ma.masked_less(X, 1), np.zeros(3, "M8[s]"), np.zeros(3, tc.int128)):
        with pytest.raises(TypeError, match="fuse: "):
            add(X, bad)
    for option in (None, "f4", np.float32, X.dtype):
        with pytest.raises(TypeError, match=r"must be arrays and numbers.*functools\.partial"):
            add(X, b=option)
    huge = np.broadcast_to(np.int8(1), 2**40)
    with pytest.raises(ValueError, match="too many elements"):
        tc.fuse(lambda a: (a[:, None] * a).sum())(huge)
    with pytest.raises(TypeError, match="takes a function"):
        tc.fuse("a + b")


def test_a_traced_value_cannot_outlive_its_call():
    kept = []
    tc.fuse(lambda a: kept.append(a) or a)(X)
    with pytest.raises(TypeError, match="kept from another call"):
        tc.fuse(lambda a: a + kept[0])(X)


def test_an_endless_function_is_stopped_and_a_deep_one_compiles():
    def chain(x, steps):
        for _ in steps:
            x = x + 1
        return x

    with pytest.raises(ValueError, match="more than 10,000 traced nodes"):
        tc.fuse(lambda a: chain(a, iter(int, 1)))(X)
    assert_same_bits(tc.fuse(lambda a: chain(a, range(3000)))(X), X + 3000)


def test_explain_prints_each_pass_without_the_users_names(capsys):
    tc.fuse(lambda secret: secret / (secret * secret).sum(0) + secret.max()).explain(secret=X)
    text = capsys.readouterr().out
    for part in (
        "pass 1 of 3: sum over axes (0,)",
        "native reducer",
        "pass 3 of 3",
        "= mul %",
        "define void",
        "fdiv <",
    ):
        assert part in text
    assert "secret" not in text


def test_a_fused_function_pickles():
    assert_same_bits(pickle.loads(pickle.dumps(tc.fuse(abs)))(-X), X)


def test_local_calls_load_no_pools_and_need_no_compiler(run_python):
    script = """
        assert tc.fuse(lambda x: (np.exp(x) + 1).sum())(tc.asarray([0.0, 0.0])) == 4
        assert tc.erf(0.0) == 0
        assert "tensorcore.backends.pool" not in sys.modules
    """
    run_python(script, "import sys; sys.modules['llvmlite'] = None; import numpy as np, tensorcore as tc")


def test_divmod_is_traced():
    for got, want in zip(tc.fuse(lambda a: divmod(2, a))(X + 1), divmod(2, X + 1), strict=True):
        assert_same_bits(got, want)


def test_the_manuals_examples_run():
    page = (Path(__file__).parents[2] / "docs" / "fuse.md").read_text(encoding="utf-8")
    names = {"__name__": "manual"}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["softmax"](X).sum() == pytest.approx(2)
