"""Any array that a user really has gives the clean array's answer, or is refused by name."""

import array
import ctypes
import itertools

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, assert_same_bits, draw

import tensorcore as tc

CLEAN = draw("f8", (4, 4))


def uses(x):
    """`x` in each place where an array can go."""
    y = np.ones(4, "i1")
    return [
        lambda: tc.add(x, y),
        lambda: tc.multiply(y, x),
        lambda: tc.negative(x),
        lambda: tc.scale(x, 2),
        lambda: tc.matmul(x, y),
        lambda: tc.dot(y, x),
        lambda: tc.gemm(np.eye(4), np.eye(4), x),
        lambda: tc.sum(x, 0),
        lambda: tc.argmax(x),
    ]


def assert_acts_as(x, clean):
    for got, want in zip(uses(x), uses(clean), strict=True):
        assert type(got()) is type(want())
        assert_same_bits(got(), want())


def assert_refused(x, name):
    for use in [*uses(x), lambda: tc.pack(x)]:
        with pytest.raises(TypeError, match=f"^[a-z]+: .*{name}"):
            use()


class Producer:
    def __init__(self, values, device=1):
        self.values, self.device = values, device

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0


class Reader:
    """As a variable of a netCDF file."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


class Subclass(np.ndarray):
    pass


class Quantity(np.ndarray):
    def __array_ufunc__(self, *args, **kwargs):
        return NotImplemented


def test_lists_buffers_and_dlpack_producers_act_as_arrays():
    assert_acts_as(CLEAN.tolist(), CLEAN)
    assert_acts_as(tuple(CLEAN), CLEAN)
    assert_acts_as(range(4), np.arange(4))
    assert_acts_as(memoryview(CLEAN.T), CLEAN.T)
    assert_acts_as(Producer(CLEAN[::2].T.repeat(2, 1)), CLEAN[::2].T.repeat(2, 1))
    assert_acts_as(CLEAN.view(Subclass), CLEAN)
    assert_acts_as(np.frombuffer(CLEAN.tobytes()).reshape(4, 4), CLEAN)
    assert_acts_as(bytearray([1, 2, 3, 200]), np.uint8([1, 2, 3, 200]))
    assert_acts_as((ctypes.c_int16.__ctype_be__ * 4)(1, 2, 3, 4), np.int16([1, 2, 3, 4]))
    for code in "bBhHiIlLqQfd":
        assert_acts_as(array.array(code, [1, 2, 3, 4]), np.array([1, 2, 3, 4], code))


def test_a_memory_map_works_as_an_input_and_as_out(tmp_path):
    path = tmp_path / "values"
    out = np.memmap(path, float, "w+", offset=3, shape=(4, 4))
    assert tc.scale(CLEAN, 1, out) is out
    out.flush()
    assert_acts_as(np.memmap(path, float, "r", offset=3, shape=(4, 4)), CLEAN)


@pytest.mark.parametrize("dtype", ["?", "i1", "i8", "f2", "f4", "c16"])
def test_broadcast_arrays_and_sliding_windows_act_as_their_copies(dtype):
    x = draw(dtype, 139)
    windows = np.lib.stride_tricks.sliding_window_view(x, 70)
    for view in (windows, windows[::-1], *(np.broadcast_to(v, (70, 70)) for v in (x[0], x[:70], x[:70, None]))):
        for call in (
            lambda v: tc.add(v, v.T),
            lambda v: tc.matmul(v, v),
            lambda v: tc.matmul(v[:2], v.T),
            lambda v: tc.matmul(v[0], v),
            lambda v: tc.matmul(v, v[:, 0]),
            lambda v: tc.matmul(v, tc.pack(v)),
            *(lambda v, op=op, axis=axis: op(v, axis) for op in (tc.sum, tc.max, tc.argmin) for axis in (0, 1)),
        ):
            assert_same_bits(call(view), call(view.copy()))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_empty_slices_of_larger_arrays_give_numpys_answer(dtype):
    """Unlike new empty arrays, these have strides."""
    for shape in [(100, 4), (4, 100), (3, 100, 4)]:
        for empty, order in itertools.product(range(len(shape)), "CF"):
            x = np.ones(shape, dtype, order)[(*[slice(None)] * empty, slice(0))]
            assert_same_bits(tc.add(x, x), x + x)
            assert_same_bits(tc.matmul(x, x.mT), (x @ x.mT).astype(dtype))
            assert_same_bits(tc.gemm(x.mT, x), (x.mT @ x).astype(dtype))
            v = np.ones(x.shape[-2], dtype)
            assert_same_bits(tc.matmul(v, x), (v @ x).astype(dtype))
            for axis in [None, (), (0, 1), *range(x.ndim)]:
                for op in ["sum", "prod"] + ["max", "argmin"] * (type(axis) is int and axis != empty):
                    assert_same_bits(getattr(tc, op)(x, axis), getattr(np, op)(x, axis))


def test_arrays_may_have_64_axes():
    x = draw("i4", (2, *[1] * 61, 3, 3))
    for op in ("add", "matmul"):
        assert_same_bits(getattr(tc, op)(x, x).squeeze(), getattr(np, op)(x.squeeze(), x.squeeze()))
    for axis in (None, 0, 63, (0, 40, 63)):
        assert_same_bits(tc.sum(x, axis), x.sum(axis))


def test_positions_and_offsets_go_past_32_bits():
    huge = np.zeros(2**31 + 2**16, "u1")  # Pages that are never written take no room.
    huge[[5, 2**31 + 7, -1]] = 1, 9, 2
    assert tc.argmax(huge) == 2**31 + 7
    assert tc.sum(huge) == 12
    assert tc.dot(huge, huge, dtype="i4") == 86
    far = np.lib.stride_tricks.as_strided(huge, (2, 16), (2**31, 1))
    near = far.copy()
    assert_same_bits(tc.matmul(far, far.T), near @ near.T)
    assert_same_bits(tc.sum(far, 0), near.sum(0))
    assert_same_bits(tc.add(far, 1, far), near + 1)


def test_counts_go_past_32_bits():
    row = np.ones(2**16, "u1")
    assert tc.sum(np.broadcast_to(row, (2**16 + 1, 2**16)), 1).sum() == 2**32 + 2**16
    assert tc.mean(np.broadcast_to(row.astype("f4"), (2**15 + 1, 2**16))) == 1


def test_pandas_objects_act_as_their_values(require):
    pd = require("pandas")
    assert_acts_as(pd.DataFrame(CLEAN), CLEAN)
    assert_acts_as(pd.Series(CLEAN[0], index=list("dcba")), CLEAN[0])
    assert_acts_as(pd.Index([3, 1, 2, 5]), np.array([3, 1, 2, 5]))
    assert_refused(pd.Series(list("abcd")), "object")
    assert_refused(pd.Series(pd.date_range("2020", periods=4)), "datetime")


@pytest.mark.parametrize("dtype", ["Float64", "float64[pyarrow]", "Int8", "int8[pyarrow]", "boolean", "category"])
def test_a_frame_of_nullable_columns_acts_as_its_values(require, dtype):
    pd, _ = require("pandas"), require("pyarrow")
    values = CLEAN > 0 if dtype == "boolean" else draw("i1", (4, 4)) if "8" in dtype else CLEAN
    assert_acts_as(pd.DataFrame(values).astype(dtype).assign(last=values[:, 0]).iloc[:, 1:].astype({"last": float}),
                   np.roll(values, -1, 1).astype(float))  # fmt: skip
    assert_same_bits(tc.max(pd.DataFrame(values).astype(dtype), 0), values.max(0))


def test_a_frame_of_floats_beside_bools_acts_as_floats_and_a_missing_number_is_nan(require):
    pd = require("pandas")
    frame = pd.DataFrame(CLEAN.astype("f4"))
    frame[1] = frame[1] > 0
    assert_acts_as(frame, frame.to_numpy("f4"))
    assert_same_bits(tc.sum(pd.DataFrame({"a": [1, None], "b": [2, 3]}, dtype="Int64"), 0), [np.nan, 5])
    assert_refused(frame.assign(name=list("abcd")), "object")


def test_a_masked_array_with_nothing_masked_acts_as_its_values():
    for x in (np.ma.array(CLEAN), np.ma.array(CLEAN, mask=False), [np.ma.array(row) for row in CLEAN]):
        assert_acts_as(x, CLEAN)
    assert tc.to_pyint(tc.to_int128(np.ma.array([1, 2]))) == [1, 2]


def test_units_are_refused_however_they_are_wrapped(require):
    units, xarray, dask = require("pint").UnitRegistry(), require("xarray"), require("dask.array")
    km = units.Quantity(CLEAN, "km")
    for x in (km, list(km), km[0, 0], xarray.DataArray(km), units.Quantity(dask.from_array(CLEAN), "km")):
        assert_refused(x, "units")
    for use in (tc.asarray, tc.ones((4, 4)).write, lambda x: tc.ones((4, 4)).__setitem__(..., x), tc.fuse(abs)):
        with pytest.raises(TypeError, match="units"):
            use(km)
    assert_acts_as(xarray.DataArray(CLEAN, attrs={"units": "km"}), CLEAN)  # That is only a label.


def test_a_mask_inside_a_lazy_array_is_seen(require):
    xarray, dask = require("xarray"), require("dask.array")
    masked = dask.ma.masked_array(dask.from_array(CLEAN, 2), np.eye(4))
    undeclared = dask.from_array(CLEAN, 2).map_blocks(lambda x: np.ma.masked_less(x, 0), meta=CLEAN[:0, :0])
    for x in (masked, undeclared, xarray.DataArray(undeclared), list(masked)):
        assert_refused(x, "masked")
    with pytest.raises(TypeError, match="masked"):
        tc.ones((4, 4))[...] = masked
    assert_acts_as(dask.ma.masked_array(dask.from_array(CLEAN, 2)), CLEAN)


def test_a_list_is_reduced_in_any_dtype_that_holds_its_values():
    for got, want in (
        (tc.prod((), dtype=int), np.int64(1)),
        (tc.sum([[], []], 1, dtype="u1"), np.uint8([0, 0])),
        (tc.reduce([], "and", dtype="i1"), np.int8(-1)),
        (tc.prod((2, 3), dtype=np.uintp), np.uintp(6)),
    ):
        assert_same_bits(got, want)
    with pytest.raises(TypeError, match="same_kind"):
        tc.sum([-1], dtype="u8")


def test_torch_tensors_act_as_their_values(require):
    torch = require("torch")
    x, z = torch.tensor(CLEAN), torch.tensor(CLEAN + 1j * CLEAN.T)
    assert_acts_as(x.T, CLEAN.T)
    assert_acts_as(torch.nn.Parameter(x), CLEAN)
    assert_acts_as(x[0].expand(4, 4), np.tile(CLEAN[0], (4, 1)))
    assert_acts_as(x.bfloat16().T, x.bfloat16().float().numpy().astype(BFLOAT16).T)
    assert_acts_as(z.conj(), CLEAN - 1j * CLEAN.T)
    assert_acts_as(z.conj().imag, -CLEAN.T)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_torch_tensors_that_are_not_plain_cpu_memory_are_refused(require):
    torch = require("torch")
    x = torch.ones(4, 4)
    assert_refused(x.to_sparse(), "sparse")
    assert_refused(x.to("meta"), "meta")
    assert_refused(x.to(torch.float8_e5m2), "float8_e5m2")
    assert_refused(torch.masked.masked_tensor(x, x > 0), "MaskedTensor")
    assert_refused(torch.nested.nested_tensor([x[0], x[0, 1:]]), "nested")


def test_sparse_matrices_are_refused(require):
    sparse = require("scipy.sparse")
    for kind in (sparse.csr_matrix, sparse.coo_array, sparse.dok_array):
        assert_refused(kind(CLEAN), "sparse")


@pytest.mark.parametrize(
    ("x", "name"),
    [
        (np.ma.array(CLEAN, mask=np.eye(4)), "masked"),
        ([np.ma.array(row, mask=[0, 0, 1, 0]) for row in CLEAN], "masked"),
        (np.ma.array(CLEAN.view(Quantity)), "Quantity"),
        ([row.view(Quantity) for row in CLEAN], "Quantity"),
        (Reader(np.ma.array(CLEAN, mask=np.eye(4))), "masked"),
        ([1.0, np.ma.masked, 2.0, 3.0], "masked"),
        (CLEAN.view(Quantity), "Quantity"),
        (Producer(CLEAN, device=2), "CPU"),
        (CLEAN.astype(object), "object"),
        ([2**70] * 4, "object"),
        ({1, 2, 3, 4}, "set"),
        ("1234", "string"),
        (CLEAN.astype("S8"), "string"),
        (np.array(["1"], np.dtypes.StringDType()), "string"),
        (np.zeros(4, "M8[s]"), "datetime"),
        (np.zeros(4, "m8[s]"), "timedelta"),
        pytest.param(CLEAN.astype(np.longdouble), "long double", marks=pytest.mark.wide_long_double),
        pytest.param(CLEAN.astype(np.clongdouble), "long double", marks=pytest.mark.wide_long_double),
        (np.zeros(4, "V2"), r"V2.*view\(ml_dtypes.bfloat16\)"),
        (np.zeros(4, [("x", "f8")]), "'x'"),
        (np.zeros(4, [("low", "<u8"), ("high", ">i8")]), "'high'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_honoured_is_a_type_error_that_names_it(x, name):
    assert_refused(x, name)


@pytest.mark.parametrize("shape", [(), (1,), (1, 1)])
def test_a_single_value_may_be_byte_swapped(shape):
    assert tc.add(np.ones(shape, "i2"), np.full(shape, 2, ">i2")) == 3


def test_the_classes_of_errors_are_numpys_own():
    with pytest.raises(ValueError, match="matmul") as shapes:
        tc.matmul(np.ones((2, 3)), np.ones((2, 3)))
    with pytest.raises(TypeError, match="add") as cast:
        tc.add(np.ones(2), 1.0, out=[0, 0])
    assert (shapes.type, cast.type) == (ValueError, TypeError)
