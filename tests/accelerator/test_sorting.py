"""Equal keys keep their order in every sort and partition."""

import numpy as np
import pytest

import tensorcore as tc

DTYPES = [*"?bBhHiIqQefd", ">f8", "g", "D", "M8[s]", "U3", "O"]
SHAPES = [((5000,), -1), ((40,), 0), ((300, 7), 0), ((3, 200, 4), 1), ((20, 30), None)]


def keys_for(dtype, shape, distinct):
    rng, dtype = np.random.default_rng(distinct), np.dtype(dtype)
    x = rng.integers(-distinct, distinct, shape).astype("i8" if dtype.kind in "MUO" else dtype).astype(dtype)
    if dtype.kind == "f":
        x = np.where(rng.random(shape) < 0.2, rng.choice([0.0, -0.0, np.nan, -np.inf], shape), x).astype(dtype)
    return x[::-1]


def signs_of(x):
    return np.signbit(x) & (x == 0) if x.dtype.kind == "f" else None


@pytest.mark.parametrize("distinct", [3, 1000])
@pytest.mark.parametrize(("shape", "axis"), SHAPES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_sorts_are_the_stable_ones(dtype, shape, axis, distinct):
    x = keys_for(dtype, shape, distinct)
    indices, values = np.argsort(x, axis, stable=True), np.sort(x, axis, stable=True)
    with tc.accelerate(strict=True):
        np.testing.assert_array_equal(np.argsort(x, axis), indices)
        np.testing.assert_array_equal(x.argsort(axis=axis, kind="heapsort"), indices)
        np.testing.assert_array_equal(np.sort(x, axis), values)
        np.testing.assert_array_equal(signs_of(np.sort(x, axis)), signs_of(values))


@pytest.mark.parametrize("kth", [2, [-1, 0, 5], np.arange(0, 40, 3)], ids=["one", "three", "many"])
@pytest.mark.parametrize(("shape", "axis"), SHAPES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_partitions_are_right_and_keep_equal_keys_in_order(dtype, shape, axis, kth):
    x = keys_for(dtype, shape, 9)
    with tc.accelerate(strict=True):
        indices, values = np.argpartition(x, kth, axis), np.partition(x, kth, axis)
    x, axis = (x.ravel(), 0) if axis is None else (x, axis)
    np.testing.assert_array_equal(values, np.take_along_axis(x, indices, axis))
    np.testing.assert_array_equal(signs_of(values), signs_of(np.take_along_axis(x, indices, axis)))
    order = np.argsort(values, axis, stable=True)
    np.testing.assert_array_equal(np.take_along_axis(indices, order, axis), np.argsort(x, axis, stable=True))
    places = np.moveaxis(order, axis, 0)
    for k in np.ravel(kth) % len(places):
        assert (places[k] == k).all()
        assert (places[:k] < k).all()


def test_a_partition_is_the_same_on_numpys_oldest_kernels(run_python):
    script = """
        x = np.random.default_rng(0).integers(0, 50, 3000)
        tc.accelerate()
        print([(np.partition(y, 900).tolist(), y.argpartition(900).tolist()) for y in (x, x * 0.5, x.astype("i2"))])
    """
    features = np._core._multiarray_umath
    oldest = " ".join(name for name in features.__cpu_dispatch__ if features.__cpu_features__[name])
    assert run_python(script) == run_python(script, NPY_DISABLE_CPU_FEATURES=oldest)


@pytest.mark.parametrize("first", [0.0, -0.0])
def test_unique_and_median_give_the_zero_that_a_stable_sort_would(accelerated, first):
    x = np.array([1.0, first, *[-first] * 999, -1.0])
    assert np.signbit(np.unique(x)[1]) == np.signbit(first)
    assert np.signbit(np.quantile(x, 1 / 1001, method="nearest")) == np.signbit(first)


def test_subclasses_keep_their_class(accelerated):
    x = np.ma.masked_array([2, 1, 2, 1, 0] * 9, [0, 0, 0, 0, 1] * 9)
    assert x.argsort()[:3].tolist() == [1, 3, 6]
    assert type(np.arange(40).view(np.recarray).argpartition(3)) is np.recarray


@pytest.mark.parametrize("dtype", ["f8", "O"])
@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.sort(axis=2), lambda x: x.sort(axis=None), lambda x: x.argsort(kind="fast"),
        lambda x: x.argsort(kind="quicksort", stable=False), lambda x: x.argsort(order="a"), lambda x: x.partition(),
        lambda x: x.partition(99), lambda x: x.argpartition(1.5), lambda x: x.argpartition(1, kind="x"),
        lambda x: x.argsort(0, axis=0), lambda x: np.broadcast_to(x, x.shape).sort(),
    ],
)  # fmt: skip
def test_bad_arguments_raise_as_in_numpy_and_change_nothing(call, dtype):
    x = np.array([3, -0.0, 0, 1], dtype)
    with pytest.raises((TypeError, ValueError)) as plain:
        call(x)
    with tc.accelerate(), pytest.raises(plain.type) as ours:
        call(x)
    assert (str(ours.value), x.tolist()) == (str(plain.value), [3, 0, 0, 1])


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_is_ordered_as_one_line(accelerated):
    x = np.matrix([[1.0, 0, 1], [0, 1, 0]])
    assert x.argsort(axis=None).tolist() == x.argpartition(2, axis=None).tolist() == [[1, 3, 5, 0, 2, 4]]
