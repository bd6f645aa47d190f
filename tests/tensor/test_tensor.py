"""Creation, properties, views, reading and writing."""

import collections
import copy
import gc
import math
import pickle
import random
import sys
import tracemalloc
import weakref

import numpy as np
import pytest
from arrays import DTYPES, LAYOUTS, assert_same_bits, draw

import tensorcore as tc
from tensorcore.backends.devices import Device, DeviceArray


@pytest.fixture
def array():
    return np.arange(24.0).reshape(2, 1, 3, 4).copy()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_asarray_shares_memory_and_reports_the_layout(array, layout):
    array = LAYOUTS[layout](array)
    t = tc.asarray(array)
    assert (t.shape, t.dtype, t.ndim, t.size, t.strides) == (array.shape, array.dtype, 4, 24, array.strides)
    assert (t.device, t.base, t.is_ready) == ("cpu", None, True)
    assert np.shares_memory(t.read(), array)
    assert np.shares_memory(t.try_read(), array)
    assert tc.asarray(t) is t
    assert t.to("cpu") is t


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_constructors_take_every_element_type(dtype):
    assert_same_bits(tc.zeros((2, 3), dtype, "cpu").read(), np.zeros((2, 3), dtype))
    assert_same_bits(tc.ones(3, dtype=dtype).read(), np.ones(3, dtype))
    assert_same_bits(tc.full((), 3, dtype=dtype).read(), np.full((), 3, dtype))
    assert_same_bits(tc.asarray([0, 1], dtype).read(), np.array([0, 1], dtype))
    assert (tc.empty((0, 2), dtype).shape, tc.empty(1, dtype).dtype) == ((0, 2), dtype)


def test_128_bit_tensors_hold_and_reduce_wide_values():
    t = tc.full(3, 2**100, dtype=tc.int128)
    assert t.sum() == 3 * 2**100
    assert int(t[0]) == 2**100
    assert str(2**100) in repr(t)
    assert tc.to_pyint(tc.zeros(2, tc.uint128)) == [0, 0]
    assert tc.asarray([-1], tc.uint128).reduce("max") == 2**128 - 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tc.zeros(2, device="gpu"), ValueError, "no device 'gpu'"),
        (lambda: tc.zeros(2, dtype=object), TypeError, "object"),
        (lambda: tc.zeros((2**40, 2**40)), ValueError, "too big"),
        (lambda: tc.ones((2**40, 2**40)), ValueError, "too big"),
        (lambda: tc.empty(-1), ValueError, "negative"),
        (lambda: tc.asarray(np.ma.array([1, 2], mask=[0, 1])), TypeError, "masked"),
        (lambda: tc.asarray(["a"]), TypeError, "string"),
        (lambda: tc.asarray([300], "int8"), OverflowError, "300"),
        (lambda: tc.Tensor([1]), TypeError, "tc.asarray"),
        (lambda: tc.ones((1, 3)).squeeze(1), ValueError, "length 3"),
        (lambda: tc.ones((1, 3)).squeeze(2), ValueError, "axis 2"),
        (lambda: tc.ones((1, 3)).unsqueeze(3), ValueError, "axis 3"),
        (lambda: tc.ones((1, 3)).swapaxes(0, 2), ValueError, "axis 2"),
        (lambda: tc.ones((1, 3)).transpose(0, 2), ValueError, "axis 2"),
        (lambda: tc.ones((1, 3)).sum(axis=2), ValueError, "axis 2"),
        (lambda: tc.ones((1, 3)).reshape(2, 2), ValueError, "size 3"),
        (lambda: tc.ones(3).mT, ValueError, "two axes"),
        (lambda: tc.ones(3).astype(str), TypeError, "not supported"),
        (lambda: len(tc.ones(())), TypeError, "0-d"),
        (lambda: bool(tc.ones(2)), ValueError, "ambiguous"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


VIEWS = [
    "x.reshape(6, 4)", "x.reshape((-1, 2))", "x.reshape(x.shape)", "x.ravel()", "x.squeeze()", "x.squeeze(1)",
    "x.squeeze(())", "x[:, 0].squeeze()", "x.transpose()", "x.transpose(2, 0, 1, 3)", "x.transpose((3, 2, 0, 1))",
    "x.swapaxes(0, -1)", "x.T", "x.mT", "x[1]", "x[..., ::-2]", "x[None, :, 0]", "x[:0]", "x.T.T[1]", "x[...]",
    "x.T.reshape(-1, order='F')",
]  # fmt: skip
COPIES = ["x.T.reshape(-1)", "x.T.ravel()", "x.flatten()", "x.copy()", "x.astype('f8')", "x[[1, 0]]", "x[x > 20]"]


@pytest.mark.parametrize("expression", VIEWS + COPIES)
def test_views_share_storage_and_copies_do_not(array, expression):
    t = tc.asarray(array)
    got, want = eval(expression, {"x": t}), eval(expression, {"x": array})
    assert type(got) is tc.Tensor
    assert_same_bits(got.read(), want)
    assert got.base is (t if expression in VIEWS else None)
    assert np.shares_memory(got.read(), array) == np.shares_memory(want, array)


@pytest.mark.parametrize("axis", range(-5, 5))
def test_unsqueeze_is_expand_dims(array, axis):
    t = tc.asarray(array)
    assert t.unsqueeze(axis).shape == np.expand_dims(array, axis).shape
    assert t.unsqueeze(axis).base is t


def test_a_view_keeps_the_storage_alive_and_then_lets_it_go():
    array = np.arange(6.0)
    alive = weakref.ref(array)
    view = tc.asarray(array).reshape(2, 3).T[1]
    del array
    assert view.tolist() == [1, 4]
    assert alive() is not None
    del view
    assert alive() is None


def test_indexing_assigns_through_to_the_array(array):
    t, want = tc.asarray(array), array.copy()
    for x in (t, want):
        x[0, 0, 0, 0] = -1
        x[1, :, 1] = x[0, :, 2]
        x[x > 21] = 0
        x[..., [0, 3]] += 0.5
        x[0, 0, 1, 1] *= 3
    assert_same_bits(array, want)
    element = t[1, 0, 2, 1, ...]
    assert (element.shape, element.base) == ((), t)


def test_a_tensor_behaves_as_a_python_sequence_and_number():
    t = tc.asarray([[1.5, 0.0], [3.0, 4.0]])
    assert len(t) == 2
    assert [row.tolist() for row in t] == [[1.5, 0], [3, 4]]
    assert (float(t[0, 0]), int(t[0, 0]), bool(t[0, 1]), complex(t[1, 1])) == (1.5, 1, False, 4)
    assert 3 in t
    assert 7 not in t
    assert "abcd"[t.argmax()] == "d"
    assert f"{t.sum():.2f}" == "8.50"
    assert repr(t) == "Tensor([[1.5, 0. ],\n        [3. , 4. ]], dtype=float64)"
    assert "shape=(10000,)" in repr(tc.zeros(10000))
    assert len(repr(tc.zeros(10000))) < 200


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_pickles_and_copies_are_independent_and_name_only_the_public_constructor(dtype):
    t = tc.asarray(draw(dtype, (3, 4)))[:, ::2]
    for clone in (pickle.loads(pickle.dumps(t)), copy.copy(t), copy.deepcopy(t)):
        assert_same_bits(clone.read(), t.read())
        assert not np.shares_memory(clone.read(), t.read())
    assert b"ctensorcore\nasarray\n" in pickle.dumps(t, protocol=2)


def test_read_and_write_check_and_never_convert():
    t = tc.zeros((2, 2), "float32")
    assert t.read("float32").dtype == "float32"
    with pytest.raises(TypeError, match="float32, not float64"):
        t.read("float64")
    with pytest.raises(TypeError, match="float32, not float64"):
        t.write(np.ones((2, 2)))
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        t.write(np.ones(2, "float32"))
    with pytest.raises(TypeError, match="float64 to int8"):
        tc.zeros(1, "int8").write([0.5])
    with pytest.raises(OverflowError):
        tc.zeros(1, "int8").write([300])
    assert not t.read().any()
    t.write([[1, 2], [3, 4.5]])
    t.write(t.T)
    assert t.tolist() == [[1, 3], [2, 4.5]]


def test_a_read_only_array_stays_read_only():
    t = tc.asarray(np.broadcast_to(1.0, 3))
    for change in (lambda: t.write(np.zeros(3)), lambda: t.__setitem__(0, 2), lambda: t.__iadd__(1)):
        with pytest.raises(ValueError, match="read-only"):
            change()


class Elsewhere(Device):
    """A device whose values arrive when the test says so."""

    def _place(self, values):
        return Pending(self, values.copy())


class Pending(DeviceArray):
    is_ready = False

    def __init__(self, device, values):
        self.device, self.values = device, values
        self.shape, self.dtype, self.strides = values.shape, values.dtype, values.strides

    def read(self):
        self.is_ready = True
        return self.values.copy()


Pending.__abstractmethods__ = Elsewhere.__abstractmethods__ = frozenset()


def test_a_tensor_on_another_device_is_read_only_when_asked():
    device = Elsewhere()
    t = tc.asarray([1.0, 2.0], device=device)
    assert (t.device, t.shape) == (device, (2,))
    assert "shape=(2,)" in repr(t)
    assert (t.is_ready, t.try_read()) == (False, None)
    assert t.to("cpu").tolist() == [1, 2]
    assert t.try_read().tolist() == [1, 2]


@pytest.mark.parametrize("call", [tc.add, tc.matmul, np.add, np.dot, lambda a, b: a * b, lambda a, b: b @ a])
def test_operands_on_different_devices_are_refused(call):
    far = tc.ones(2, device=Elsewhere())
    for other in (tc.ones(2), tc.ones(2, device=Elsewhere())):
        with pytest.raises(ValueError, match=r"different devices.*\.to\(\)"):
            call(other, far)


def test_a_hundred_thousand_tensors_leak_nothing():
    array = np.ones((2, 2))

    def cycle(count):
        for _ in range(count):
            (tc.asarray(array).T @ array + 1.0).sum()

    cycle(100)
    references = sys.getrefcount(array), sys.getrefcount(array.dtype)
    gc.disable()  # Nothing may need the collector either.
    tracemalloc.start()
    try:
        cycle(100_000)
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    after = sys.getrefcount(array), sys.getrefcount(array.dtype)
    assert kept < 50_000
    assert after == references


def test_an_element_is_a_value_so_swaps_and_shuffles_lose_nothing():
    t = tc.asarray([3.0, 1.0, 2.0])
    t[0], t[1] = t[1], t[0]
    total = t[0]
    total += t[1]
    assert t.tolist() == [1, 3, 2]
    random.Random(1).shuffle(t)
    assert sorted(t.tolist()) == [1, 2, 3]
    assert (round(total / 3, 2), math.trunc(total), bytes(t)) == (1.33, 4, t.read().tobytes())


def test_a_tensor_without_axes_indexes_as_an_integer_does():
    t = tc.asarray([[0, 1], [2, 3]])
    t[t.sum(1).argmax()][0] = 99
    assert t.tolist() == [[0, 1], [99, 3]]


def test_integers_are_stored_whole_in_wide_tensors():
    t = tc.zeros(2, tc.int128)
    t.write([2**100, -4])
    t[1] = 5
    assert tc.to_pyint(t) == [2**100, 5]
    assert (float(t[0]), f"{t[1]:d}") == (2.0**100, "5")
    with pytest.raises(OverflowError):
        t.write([2**127, 0])
    with pytest.raises(TypeError, match="128-bit"):
        t.fill(1)
    unsigned = tc.zeros(2, "u8")
    unsigned.write([1, 2**64 - 1])
    assert unsigned.tolist() == [1, 2**64 - 1]


def test_numpy_finds_tensors_in_any_sequence():
    class Pair:
        def __init__(self, items):
            self.items = items

        def __len__(self):
            return 2

        def __getitem__(self, i):
            return self.items[i]

    for kind in (collections.deque, collections.UserList, Pair):
        for join in (np.concatenate, np.hstack):
            joined = join(kind([tc.ones(1), tc.zeros(1)]))
            assert (type(joined), joined.tolist()) == (tc.Tensor, [1, 0])
