"""What the conformance tests leave out: every walk of the kernels, stability, memory, and the edges of the meaning."""

import functools
import tracemalloc

import numpy as np
import pytest
from arrays import LAYOUTS, assert_same_bits, draw, guarded

import tensorcore as tc
from tensorcore.spec.reductions import REDUCTIONS

STATISTICS = [name for name, row in REDUCTIONS.items() if row.is_statistic]
# Short, ragged and long rows, narrow and wide tables, and axes that are shared out in pieces.
SHAPES = [(1,), (37,), (70_001,), (1100, 3), (90, 13), (45, 300), (3000, 41), (3, 20_000), (300, 700), (9, 50, 33)]


@functools.cache
def sample(dtype, shape, has_gaps):
    x = draw(dtype, shape) + np.dtype(dtype).type(3)
    x[draw("?", shape, 1) & has_gaps] = np.nan
    return x


def values_for(name, dtype, shape):
    return sample(dtype, shape, REDUCTIONS[name].skips_nan)


def by_graph(name, x, axis):
    """A mask that leaves nothing out still takes the call away from the statistic's own kernels."""
    initial = {"initial": np.nan * np.ones((), x.dtype)} if REDUCTIONS[name].needs_values else {}
    return getattr(tc, name)(x, axis, where=np.ones((), bool), **initial)


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
def test_the_kernels_have_the_bits_of_the_definition(name, dtype, instruction_set):
    for shape in SHAPES:
        x = guarded(values_for(name, dtype, shape))
        for axis in [*range(x.ndim), *([None, (0, 2)] if x.ndim == 3 else [])]:
            with tc.options(threads=1):
                want = by_graph(name, x, axis)
                assert_same_bits(getattr(tc, name)(x, axis), want)
                assert_same_bits(getattr(tc, name)(x.T.copy().T if axis in (0, 1) else x, axis), want)


@pytest.mark.parametrize("name", STATISTICS)
def test_the_bits_are_the_same_on_any_thread_count(name):
    x = values_for(name, "f4", 3_600_000)
    for shape, axis in [(-1, 0), ((-1, 3), 0), ((-1, 100), 0), ((-1, 100), 1), ((9, -1), 1), ((900, -1), 0)]:
        with tc.options(threads=1):
            want = by_graph(name, x.reshape(shape), axis)
        for threads in (2, 7):
            with tc.options(threads=threads):
                assert_same_bits(getattr(tc, name)(x.reshape(shape), axis), want)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_without_nan_nansum_has_the_bits_of_sum(layout):
    for dtype in ("f2", "f4", "c16", "i2"):
        x = LAYOUTS[layout](draw(dtype, (50, 7, 31)))
        for axis in (None, 0, (0, 2)):
            assert_same_bits(tc.nansum(x, axis), tc.sum(x, axis))
            assert_same_bits(tc.nanvar(x, axis), tc.var(x, axis))


def test_a_large_mean_does_not_hide_a_small_deviation():
    x = draw("f4", (4_000_000, 2)) + np.float32(1000)
    for deviation in (tc.std, tc.nanstd):
        np.testing.assert_allclose(deviation(x, 0), 1, rtol=2e-3)


def test_float16_does_not_overflow_on_the_way():
    x = np.tile(np.float16([1000, -1000]), 500)
    assert tc.std(x) == tc.nanstd(x) == 1000
    assert tc.linalg.norm(x) == np.float16(1000 * 1000**0.5)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["var", "std", "nanvar", "nanstd"])
@pytest.mark.parametrize("ddof", [-1, 1.5, 2, 3, np.int8(1)])
def test_too_few_values_give_what_numpy_gives(name, ddof):
    x = np.array([[1, 1], [1, 3], [np.nan, 2], [np.nan, np.nan], [np.inf, 0]])
    for values in (x, x[:, :0]):
        for where in (True, [True, True][: values.shape[1]] or np.True_):
            want = getattr(np, name)(values, 1, ddof=ddof)
            np.testing.assert_allclose(getattr(tc, name)(values, 1, ddof=ddof, where=where), want, rtol=1e-15)


def test_an_extreme_is_nan_only_if_every_value_is():
    x = np.array([[np.nan, np.nan], [np.nan, -np.inf], [np.inf, np.nan], [0.0, -0.0], [-np.nan, -1]])
    assert_same_bits(tc.nanmax(x, 1), [np.nan, -np.inf, np.inf, 0.0, -1])
    assert_same_bits(tc.nanmin(x, 1), [np.nan, -np.inf, np.inf, -0.0, -1])
    assert_same_bits(tc.nanmax(x, 1, initial=-0.5), [-0.5, -0.5, np.inf, 0.0, -0.5])


def test_the_result_has_numpys_type_and_reaches_any_out():
    z = draw("c8", (40, 3))
    assert (tc.var(z).dtype, tc.std(z, dtype="c16").dtype, tc.var([1, 2], dtype="f4").dtype) == ("f4", "c16", "f4")
    for out in (np.zeros(3, "f4"), np.zeros(6, "f4")[::2], np.zeros(3, "c8")):
        assert tc.var(z, 0, out=out) is out
        assert_same_bits(out, tc.var(z, 0).astype(out.dtype))
    x = draw("f8", (3, 3))
    want = tc.std(x, 1)
    assert_same_bits(tc.std(x, 1, out=x[0]), want)


def test_a_known_mean_is_used():
    x = draw("f4", (30, 20, 10)).T
    assert_same_bits(tc.var(x, (0, 1), mean=tc.mean(x, (0, 1), keepdims=True)), tc.var(x, (0, 1)))
    assert tc.var([1, 3], mean=0) == 5


@pytest.mark.parametrize(
    "call",
    [
        lambda x, mask: tc.var(x, 0),
        lambda x, mask: tc.nanstd(x),
        lambda x, mask: tc.nanvar(x, 0, where=mask),
        lambda x, mask: tc.sum(x, where=mask),
        lambda x, mask: tc.linalg.norm(x, 3, 1),
        lambda x, mask: tc.cov(x, rowvar=False),
    ],
)
def test_no_full_size_temporary_is_made(call):
    x, mask = np.ones((100_000, 20), "f4"), np.ones((100_000, 20), bool)
    call(x[:9], mask[:9])
    tracemalloc.start()
    try:
        call(x, mask)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 8
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("threads", [1, 3])
def test_a_settled_result_is_right_wherever_the_deciding_value_lies(threads, instruction_set):
    for shape, axis in [((1 << 20,), 0), ((4, 1 << 18), 1), ((1 << 18, 4), 0), ((1 << 13, 160), 0)]:
        length = shape[axis]
        for place in (0, 4095, 4096, length // 2 + 1, length - 1):
            x = np.zeros(shape, bool)
            np.moveaxis(x, axis, 0)[[place, -1]] = True
            x.flat[0 if place else -1] = place == 0
            with tc.options(threads=threads):
                for y in (x, ~x, x.astype("f2")):
                    for name in ("any", "all", "argmax", "argmin")[: 4 if y.dtype == bool else 2]:
                        assert_same_bits(getattr(tc, name)(y, axis), getattr(np, name)(y != 0, axis))


@pytest.mark.posix
def test_any_all_and_argmax_read_no_further_than_they_must(run_python):
    """All but the start of the array may not be touched."""
    script = """
        import ctypes, mmap
        x = np.frombuffer(mmap.mmap(-1, 1 << 26), bool)
        x[77] = True
        readable = 1 << 16
        start, length = ctypes.c_void_p(x.ctypes.data + readable), ctypes.c_size_t(x.size - readable)
        assert ctypes.CDLL(None).mprotect(start, length, 0) == 0
        for threads in (1, 2):
            with tc.options(threads=threads):
                print(tc.any(x), tc.all(x), tc.argmax(x), tc.argmin(x), tc.any(x.view("u1")))
    """
    assert run_python(script).splitlines() == ["True False 77 0 True"] * 2


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, out: tc.var(x, 0, out=out, ddof=1, correction=1), ValueError, "only one"),
        (lambda x, out: tc.var(x, 0, out=out, ddof="1"), TypeError, "string"),
        (lambda x, out: tc.var(x, 0, out=out, mean=[1, 2, 3]), ValueError, "mean has shape"),
        (lambda x, out: tc.var(x, 0, out=out, mean=1j), TypeError, "cannot cast mean"),
        (lambda x, out: tc.std(x, 2, out=out), np.exceptions.AxisError, "out of bounds"),
        (lambda x, out: tc.std(x, 1, out=out), ValueError, "out has shape"),
        (lambda x, out: tc.nanmean(x, 0, "i4", out), TypeError, "int32"),
        (lambda x, out: tc.nanvar(x.astype("m8[s]"), 0, out=out), TypeError, "timedelta"),
        (lambda x, out: tc.nansum(tc.to_int128([[1, 2]]), 0, out=out), TypeError, "int128"),
        (lambda x, out: tc.nanmax(x[:0], 0, out), ValueError, "no values"),
        (lambda x, out: tc.nanmin(x, 0, out, where=x > 0), ValueError, "pass initial"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(call, error, words):
    out = np.full(2, 9.0)
    with pytest.raises(error, match=words):
        call(np.ones((3, 2)), out)
    assert out.tolist() == [9, 9]
