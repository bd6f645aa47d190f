"""An accelerated reduction is still NumPy's, and a floating one has our bits however it is called."""

import itertools

import numpy as np
import pytest
from accelerator.observing import DTYPES, Overriding, Subclass, calling, calls_taken, check, check_all, values
from arrays import assert_same_bits

import tensorcore as tc

NAMES = ["sum", "prod", "mean", "max", "min", "any", "all", "argmax", "argmin"]
RNG = np.random.default_rng(1)
X = RNG.uniform(0.5, 1.5, (3, 4, 5))
MASK = X > 1


def spellings(name):
    yield getattr(np, name)
    yield lambda x, *args, **options: getattr(x, name)(*args, **options)
    if ufunc := {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}.get(name):
        yield ufunc.reduce


@pytest.mark.parametrize("name", NAMES)
def test_every_dtype_and_axis_gets_numpys_answer(name):
    arrays = [values(dtype, (3, 4)) for dtype in DTYPES]
    cases = itertools.product(
        spellings(name), arrays, [(), (None,), (0,), (-1,), ((0, 1),), ((),), (2,), (True,), (1.0,)]
    )
    check_all({(f, x.dtype, axis): calling(f, x, *axis) for f, x, axis in cases}, 16)


@pytest.mark.parametrize("name", NAMES)
def test_results_lie_in_memory_as_numpys_do(name):
    x = RNG.random((2, 3, 4, 5))
    layouts = [*map(x.transpose, list(itertools.permutations(range(4)))[::3]), x[::-1, :, ::-2]]
    cases = itertools.product(spellings(name), enumerate(layouts), (0, 2), (False, True))
    check_all(
        {
            (f, i, axis, keep): lambda f=f, x=x, axis=axis, keep=keep: f(x, axis=axis, keepdims=keep)
            for f, (i, x), axis, keep in cases
        }
    )


OPTIONS = [
    lambda: {"dtype": "f4"},
    lambda: {"dtype": int},
    lambda: {"dtype": complex},
    lambda: {"dtype": object},
    lambda: {"dtype": "nonsense"},
    lambda: {"keepdims": 1},
    lambda: {"keepdims": None},
    lambda: {"initial": 5},
    lambda: {"initial": 2.5, "where": MASK},
    lambda: {"initial": None},
    lambda: {"initial": [1, 2]},
    lambda: {"where": MASK},
    lambda: {"where": MASK[0, 0].tolist()},
    lambda: {"where": MASK.astype(int)},
    lambda: {"where": np.ones(7, bool)},
    lambda: {"where": False},
    lambda: {"out": np.zeros((4, 5))},
    lambda: {"out": np.zeros((4, 5), "f4")},
    lambda: {"out": np.zeros((4, 5), int)},
    lambda: {"out": np.zeros((4, 5)).view(Subclass)},
    lambda: {"out": np.zeros((1, 4, 5))},
    lambda: {"out": np.broadcast_to(0.0, (4, 5))},
    lambda: {"out": Overriding()},
    lambda: {"nonsense": 1},
]


@pytest.mark.parametrize("name", NAMES)
def test_options_mean_what_they_do_in_numpy(name):
    arrays = [X, X.astype("f4"), (X * 3).astype("i2"), X + 1j, X.view(Subclass), X.astype(">f8")]
    cases = itertools.product(spellings(name), enumerate(arrays), OPTIONS)
    check_all(
        {
            (f, i, repr(options())): lambda f=f, x=x, options=options: f(x, axis=0, **options())
            for f, (i, x), options in cases
        }
    )


@pytest.mark.parametrize("name", NAMES)
def test_unusual_arrays_are_as_in_numpy(name):
    arrays = [
        X[0].view(np.matrix), np.ma.array(X, mask=MASK), X.view(Subclass), np.empty((0, 3)), np.array(2.5),
        np.array([1.0, np.nan, np.inf]), np.array([np.inf, -np.inf]), np.full(3, 1e308),
        np.array([-0.0, 0.0]), np.array([0.0, -0.0]),
        np.array([1j, np.nan]), np.array([2, 0, 1], "u1").view(bool), np.array([1, 2], "m8[s]"),
    ]  # fmt: skip
    calls = {
        (f, i, axis): calling(f, x, axis) for f in spellings(name) for i, x in enumerate(arrays) for axis in (None, 0)
    }
    others = [X.tolist(), [1, 2, 3], [], 2.5, range(4), [[1.0], [2.0, 3.0]], Overriding()]
    check_all(calls | {i: calling(getattr(np, name), x) for i, x in enumerate(others)}, 32)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c16"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_every_form_of_sum_has_our_bits(accelerated, dtype, axis):
    x = RNG.standard_normal((1500, 70)).astype(dtype)
    want = tc.sum(x, axis)
    for got in (
        np.sum(x, axis), x.sum(axis), np.add.reduce(x, axis), np.sum(x.view(Subclass), axis), np.sum(list(x), axis),
        x.sum(axis, out=np.empty(want.shape, dtype)), x.astype(x.dtype.newbyteorder()).sum(axis),
        x.sum(axis, keepdims=1).reshape(want.shape),
    ):  # fmt: skip
        assert_same_bits(np.asarray(got), np.asarray(want))
    assert_same_bits(x.sum(axis, where=x.real > 0), tc.sum(x, axis, where=x.real > 0))
    assert_same_bits(x.mean(axis), tc.mean(x, axis))


def test_out_sets_the_type_to_compute_in():
    check(lambda: np.full(3, 30000, "f2").sum(out=np.empty((), "f4")))


def test_an_overflow_on_another_thread_is_reported(accelerated):
    x = np.zeros(2_000_000)
    x[-2:] = 1e308
    with tc.options(threads=4), pytest.warns(RuntimeWarning, match="overflow encountered in reduce"):
        assert x.sum() == np.inf


def test_a_method_that_was_bound_earlier_is_reached():
    reduce, method = np.add.reduce, X.sum
    assert calls_taken(lambda: (reduce(X), method())) == 2


def test_a_sum_with_initial_owns_its_data(accelerated):
    assert np.ones((3, 4)).sum(0, initial=0).flags.owndata
