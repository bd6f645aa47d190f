"""Compares all that a program can see of a call, with and without acceleration."""

import warnings

import numpy as np

import tensorcore as tc
from tensorcore.accelerator import switch

DTYPES = [np.dtype(code) for code in "?bBhiIlLqefdgFDO"]
RNG = np.random.default_rng(0)


def outcome_of(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call()
        except Exception as error:
            result = error
    return result, sorted({(warning.category.__name__, str(warning.message)) for warning in caught})


def order_of(x):
    return [axis for axis in np.argsort(x.strides, kind="stable") if x.shape[axis] > 1]


def assert_alike(got, want, ulp):
    assert type(got) is type(want), (got, want)
    if isinstance(want, Exception):
        assert str(got) == str(want)
    elif isinstance(want, tuple | list):
        for pair in zip(got, want, strict=True):
            assert_alike(*pair, ulp)
    elif not isinstance(want, np.ndarray | np.generic):
        assert got == want
    else:
        assert (got.dtype, got.dtype.char, got.shape) == (want.dtype, want.dtype.char, want.shape)
        assert not want.size or order_of(got) == order_of(want)
        assert got.flags.owndata or not want.flags.owndata
        np.testing.assert_array_equal(np.ma.getmask(got), np.ma.getmask(want))
        got, want = np.asarray(got), np.asarray(want)
        if want.dtype.kind not in "fc" or not ulp:
            np.testing.assert_array_equal(got, want)
        else:
            form = np.finfo(want.dtype)
            with np.errstate(all="ignore"):
                np.testing.assert_allclose(got, want, ulp * float(form.eps), ulp * float(form.smallest_subnormal))


def check(call, ulp=8):
    """`call` makes its own `out`, and returns whatever it wrote to."""
    want, wanted_warnings = outcome_of(call)
    with tc.accelerate():
        got, got_warnings = outcome_of(call)
    assert_alike(got, want, ulp)
    assert got_warnings == wanted_warnings


def calls_taken(call):
    """How many calls and loops ran on our kernels."""
    with tc.accelerate():
        before = sum(hook.taken for hook in switch.hooks())
        call()
        return sum(hook.taken for hook in switch.hooks()) - before


class Subclass(np.ndarray):
    def __array_finalize__(self, source):
        self.note = getattr(source, "note", None)


def values(dtype, shape=(5,)):
    x = RNG.uniform(0.1, 0.9, shape) if dtype.kind in "fcO" else RNG.integers(1, 4, shape)
    return (x * (1 + 0.5j) if dtype.kind == "c" else x).astype(dtype)


def check_all(calls, ulp=8):
    """As `check`, but acceleration is turned on only once."""
    wanted = [outcome_of(call) for call in calls.values()]
    with tc.accelerate():
        got = [outcome_of(call) for call in calls.values()]
    for label, ours, theirs in zip(calls, got, wanted, strict=True):
        try:
            assert_alike(ours[0], theirs[0], ulp)
            assert ours[1] == theirs[1]
        except AssertionError as error:
            error.add_note(repr(label))
            raise


def calling(function, *operands):
    return lambda: function(*operands)


class Overriding:
    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return ufunc.__name__, method
