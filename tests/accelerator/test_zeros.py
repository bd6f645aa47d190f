"""Between zeros of both signs, a maximum is +0 and a minimum is -0 on every CPU."""

import numpy as np
import pytest
from accelerator.observing import Subclass, check_all

pytestmark = pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
extremes = pytest.mark.parametrize("ufunc", [np.fmax, np.fmin, np.maximum, np.minimum])


def forms(ufunc, x):
    """In each, every result meets both the first and the last half of `x`."""
    first, last = np.split(x, 2)
    in_place = first.copy()
    ufunc.at(in_place, np.arange(len(first)), last)
    return [
        ufunc(first, last), ufunc(first.view(Subclass), last), ufunc.outer(first, last), in_place, ufunc.reduce(x),
        ufunc.reduce(x.reshape(2, -1), 0), ufunc.reduce(last, initial=x[0]), ufunc.reduce(x, initial=None),
        ufunc.reduceat(x, [0]), ufunc.accumulate(x)[len(first) :],
    ]  # fmt: skip


@extremes
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("count", [1, 3, 67])
def test_the_sign_follows_from_the_function_alone(accelerated, ufunc, order, count, dtype):
    zeros = np.repeat(np.array([0.0, -0.0], dtype)[::order], count)
    for result in forms(ufunc, zeros):
        assert (np.signbit(result) == ("min" in ufunc.__name__)).all()


@extremes
def test_other_values_and_nan_give_what_they_do_in_numpy(ufunc, dtype):
    rng = np.random.default_rng(0)
    samples = [rng.choice([np.nan, -np.inf, -2, -1, 1, 3, np.inf], 2 * n).astype(dtype) for n in (1, 1, 1, 2, 2, 3, 40)]
    check_all({k: lambda x=x: forms(ufunc, x) for k, x in enumerate([*samples, np.full(4, np.nan, dtype)])}, ulp=0)


@pytest.mark.parametrize("order", [1, -1])
def test_both_extremes_at_once(accelerated, order, dtype):
    minmax = getattr(np, "minmax", lambda x, **options: (np.min(x, **options), np.max(x, **options)))
    zeros = np.repeat(np.array([0.0, -0.0], dtype)[::order], 40)
    for found in (minmax(zeros), minmax(list(zeros)), minmax(zeros.reshape(2, -1), axis=0), minmax(zeros, initial=0)):
        assert np.signbit(found[0]).all()
        assert not np.signbit(found[1]).any()
