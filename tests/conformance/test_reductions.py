"""Every row of the table of reductions has NumPy's meaning, and one set of bits wherever it runs."""

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, INEXACT, LAYOUTS, assert_same_bits, draw, widened
from conformance.cases import REDUCING

import tensorcore as tc
from tensorcore.spec.reductions import REDUCTIONS, State

rows = pytest.mark.parametrize("name", REDUCING)
SHAPE = (1100, 3)
# A statistic is made of plain reductions, which are tested for every dtype. These take each way of making one.
FEW_DTYPES = ["i1", "f2", "c8"]


def values(dtype, name):
    """A product of them neither overflows nor vanishes. Some are NaN if the row skips those."""
    dtype = np.dtype(dtype)
    if dtype not in INEXACT:
        return draw(dtype, SHAPE)
    x = (1 + widened(draw(dtype, SHAPE)) / 64).astype(dtype)
    if REDUCTIONS[name].skips_nan:
        x[draw("?", SHAPE, 2)] = np.nan
    return x


def forms(name):
    """Its keywords."""
    row, mask = REDUCTIONS[name], draw("f4", SHAPE, 1) > -1
    yield from ({"axis": None}, {"axis": 0}, {"axis": -1, "keepdims": True})
    initial = {"initial": 1} if row.takes_initial else {}
    if initial:
        yield {"axis": 0, **initial}
    if row.takes_ddof:
        yield from ({"axis": 0, "ddof": 1}, {"axis": 1, "correction": 0.5, "mean": 1.0})
    if row.state is State.VALUE:
        yield from ({"axis": None, "where": mask, **initial}, {"axis": 0, "where": mask[:, :1], **initial})


def check_spellings(name, x, place, all_forms):
    placed = place(x)
    for options in all_forms:
        want = getattr(tc, name)(x, **options)
        options = {key: place(value) if key == "where" else value for key, value in options.items()}
        assert_same_bits(getattr(tc, name)(placed, **options), want)
        assert_same_bits(getattr(np, name)(placed, **options), want)
        if hasattr(np.ndarray, name):
            assert_same_bits(getattr(placed, name)(**options), want)


@rows
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy warns where no values are left.
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_it_has_numpys_meaning(name, dtype):
    x = values(dtype, name)
    for options in forms(name):
        got = getattr(tc, name)(x, **options)
        if dtype != BFLOAT16:
            assert got.dtype == getattr(np, name)(x[:1], axis=0).dtype
        want = getattr(np, name)(x.astype("c16" if dtype.kind == "c" else "f8") if dtype in INEXACT else x, **options)
        assert got.shape == want.shape
        if got.dtype in INEXACT:
            np.testing.assert_allclose(widened(got), want, rtol=2**-7 if got.itemsize == 2 else 1e-4, atol=1e-7)
        else:
            np.testing.assert_array_equal(got, want)


@rows
def test_it_has_the_same_bits_on_every_instruction_set_and_layout(name, instruction_set):
    for dtype in DTYPES:
        x = values(dtype, name)
        for options in forms(name):
            want = getattr(tc, name)(x, **options, backend="portable")
            for layout in ("c", "sliced", "swapped"):
                assert_same_bits(getattr(tc, name)(LAYOUTS[layout](x), **options), want)


@rows
def test_every_spelling_runs_it_on_a_tensor(name):
    for dtype in DTYPES:
        check_spellings(name, values(dtype, name), tc.asarray, forms(name))


@rows
def test_every_spelling_runs_it_on_shards(name, two_workers):
    for dtype in FEW_DTYPES if REDUCTIONS[name].is_statistic else DTYPES:
        check_spellings(name, values(dtype, name), lambda x: tc.shard(x, two_workers), forms(name))


@rows
def test_every_spelling_runs_it_on_a_gpu(name, gpu):
    listed = list(forms(name))
    check_spellings(name, values("f4", name), lambda x: tc.asarray(x, device=gpu), [listed[0], listed[-1]])


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        (name, dtype)
        for name in REDUCING
        for dtype in FEW_DTYPES + ([] if REDUCTIONS[name].is_statistic else ["?", "f8"])
    ],
)
def test_it_has_its_eager_bits_when_fused(name, dtype, engine):
    x = values(dtype, name)
    for options in forms(name):
        fixed = {key: value for key, value in options.items() if key != "where"}
        given = {key: value for key, value in options.items() if key == "where"}
        fused = tc.fuse(lambda x, fixed=fixed, **given: getattr(np, name)(np.maximum(x, x), **fixed, **given))
        assert_same_bits(fused(x, **given), getattr(tc, name)(x, **options))


def test_initial_does_not_cost_a_float16_sum_its_accuracy():
    t = tc.ones((5000, 2), "f2")
    assert np.sum(t, axis=0, initial=0).tolist() == t.sum(axis=0, where=True).tolist() == [5000, 5000]


def test_a_value_that_is_left_out_counts_as_the_identity_in_its_place():
    x, mask = draw("f4", (70, 50)), draw("f4", (70, 50), 1) > 0
    for layout in ("c", "fortran"):
        y = LAYOUTS[layout](x)
        assert_same_bits(tc.sum(y, where=mask), tc.sum(LAYOUTS[layout](np.where(mask, x, 0))))
    assert tc.sum([1.0, np.nan], where=[True, False]) == 1


def test_no_values_give_the_initial_one():
    assert tc.max(np.empty((0, 2)), axis=0, initial=-1).tolist() == [-1, -1]
    assert tc.min([1, 2], where=False, initial=7) == 7


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, out: tc.max(x, 0, out, where=x > 0), ValueError, "pass initial"),
        (lambda x, out: tc.sum(x, 0, None, out, where=x), TypeError, "where must be bool"),
        (lambda x, out: tc.sum(x, 0, None, out, where=[True] * 4), ValueError, "does not broadcast"),
        (lambda x, out: tc.sum(x, 0, None, out, initial=[1, 2]), ValueError, "must be a scalar"),
    ],
)
def test_a_bad_where_or_initial_writes_nothing(call, error, words):
    out = np.full(2, 9.0)
    with pytest.raises(error, match=words):
        call(np.ones((3, 2)), out)
    assert out.tolist() == [9, 9]
