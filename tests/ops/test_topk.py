import numpy as np
import pytest
from arrays import DTYPES, LAYOUTS, assert_same_bits, draw

import tensorcore as tc

REAL = [dtype for dtype in DTYPES if np.dtype(dtype).kind != "c"]


def expected(x, k, axis=-1, largest=True):
    """By a stable sort of the values' ranks, in which all NaNs are equal and last."""
    exact = x if x.dtype.kind in "biu" else x.astype("f8")
    ranks = np.unique(exact, return_inverse=True)[1].reshape(x.shape)
    indices = np.argsort(-ranks if largest else ranks, axis, kind="stable").take(np.arange(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def check(x, k, axis=-1, given=None, **options):
    for largest in (True, False):
        got = tc.topk(x if given is None else given, k, axis, largest, **options)
        for own, wanted in zip(got, expected(x, k, axis, largest), strict=True):
            assert_same_bits(own, wanted)


@pytest.mark.parametrize("backend", ["simd", "portable"])
@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_every_dtype_length_and_count(dtype, backend):
    for length in (1, 2, 15, 16, 17, 64, 100, 257, 2049, 9000):
        x = draw(dtype, (3, length), length)
        for k in {1, 2, 10, 100, 170, 300, length // 2, length}:
            if k <= length:
                check(x, k, backend=backend)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["i1", "f2", "f4", "u8"])
def test_any_axis_and_layout(dtype, layout):
    x = draw(dtype, (5, 70, 600))
    for axis in (0, 1, -1):
        check(x, 4, axis, LAYOUTS[layout](x))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("length", [9, 500, 70_000])
def test_equal_values_go_by_index_and_nan_is_largest(dtype, length):
    choices = np.array([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1, -1], dtype)
    for some in (choices, choices[:2], choices[2:4]):
        for k in (1, 7, length // 3):
            check(np.random.default_rng(k).choice(some, length), k)


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8"])
def test_the_ends_of_a_type(dtype):
    limits = np.iinfo(dtype)
    x = np.random.default_rng(0).choice(np.array([limits.min, limits.min + 1, limits.max - 1, limits.max], dtype), 9000)
    for k in (3, 400, 3000):
        check(x, k)


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("shape", [(1_500_000,), (3, 500_000), (20_000, 40)])
def test_threads_and_sorted_input_change_nothing(shape, threads):
    x = np.random.default_rng(0).integers(0, 50_000, shape).astype("f4")
    with tc.options(threads=threads):
        for values in (x, np.sort(x)):
            check(values, 20)


@pytest.mark.parametrize("signed", [True, False])
def test_integers_of_128_bits(signed):
    numbers = [3 << 64, 5, (3 << 64) + 1, 2**63, 5, 2**64 - 1, -7 if signed else 2**128 - 1]
    values, indices = tc.topk((tc.to_int128 if signed else tc.to_uint128)(numbers), 6)
    order = sorted(range(7), key=lambda i: -numbers[i])[:6]
    assert indices.tolist() == order
    assert list(tc.to_pyint(values)) == [numbers[i] for i in order]


def test_nothing_to_select_gives_empty_results():
    for shape, k, result in [((4, 5), 0, (4, 0)), ((0, 5), 2, (0, 2)), ((4, 0), 0, (4, 0))]:
        values, indices = tc.topk(np.ones(shape, "f2"), k)
        assert (values.shape, values.dtype, indices.shape, indices.dtype) == (result, "f2", result, "i8")


def test_a_tensor_gives_tensors():
    values, indices = tc.topk(tc.asarray([1, 5, 3]), np.int8(2))
    assert (values.read().tolist(), indices.read().tolist()) == ([5, 3], [1, 2])


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (([1, 2], -1), ValueError, "k is -1"),
        (([1, 2], 3), ValueError, "from 0 to 2"),
        (([1, 2], 1.0), TypeError, "k must be an integer"),
        (([1, 2], 1, 1), np.exceptions.AxisError, "axis 1"),
        (([1, 2], 1, None), TypeError, "axis must be an integer"),
        ((3.0, 1), np.exceptions.AxisError, "dimension 0"),
        (([1j], 1), TypeError, "complex128 has no order"),
        ((["a"], 1), TypeError, "string"),
    ],
)
def test_bad_input_names_its_cause(arguments, error, cause):
    with pytest.raises(error, match=cause):
        tc.topk(*arguments)
