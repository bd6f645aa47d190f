import array
import copy
import ctypes
import gc
import pickle
import pickletools
import sys
import weakref

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorcore import MemRef
from tensorcore.memref import storage
from tensorcore.spec import dtypes

DTYPES = [*map(np.dtype, "?bBhHiIqQefdFD"), np.dtype(ml_dtypes.bfloat16), dtypes.int128, dtypes.uint128]
LAYOUTS = {
    "dense": lambda x: x,
    "transposed": lambda x: x.transpose(2, 0, 1),
    "sliced": lambda x: x[1:, ::2, 1:3],
    "reversed": lambda x: x[::-1, :, ::-2],
    "broadcast": lambda x: np.broadcast_to(x[0, 1], (3, 4)),
    "0-d": lambda x: x[1, 2, 3, ...],
    "empty": lambda x: x[:, :0],
}
layouts = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)

malloc = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(
    ("malloc", ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None))
)


def words(pointer, count):
    return (ctypes.c_int64 * count).from_address(pointer.value)


def fill(slot, *fields):
    """Write a descriptor through a ctypes call, as a callee does."""
    ctypes.memmove(slot, (ctypes.c_int64 * len(fields))(*fields), 8 * len(fields))
    return slot


def callee_result(slot=None):
    """Three float64 elements from malloc, with `aligned` apart from `allocated`."""
    block = malloc(64)
    return fill(slot or MemRef.unallocated("float64", 1), block, block + 16, 1, 3, 1)


def returned(argument):
    """What a callee gives back when it returns its rank-1 float64 argument."""
    return fill(MemRef.unallocated("float64", 1), *words(argument.descriptor_ptr, 5))


@pytest.fixture
def x():
    return np.arange(24.0).reshape(2, 3, 4)


class ArrayOnly:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.values, dtype, copy=copy)


class DLPackOnly:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


class InterfaceOnly:
    def __init__(self, values):
        self.values, self.__array_interface__ = values, values.__array_interface__


class TestDescriptor:
    def test_fields_lie_in_mlirs_order(self, x):
        memref = MemRef.from_buffer(x, "float64", (2, 3), (12, -2), offset=5)
        assert words(memref.descriptor_ptr, 7)[:] == [x.ctypes.data, x.ctypes.data, 5, 2, 3, 12, -2]
        assert (memref.offset, memref.sizes, memref.strides) == (5, (2, 3), (12, -2))
        assert {type(p) for p in (memref.allocated, memref.aligned, memref.descriptor_ptr)} == {ctypes.c_void_p}

    def test_a_view_starts_at_aligned_and_names_its_bases_allocation(self, x):
        memref = MemRef.from_array(x[1])
        assert (memref.allocated.value, memref.aligned.value, memref.offset) == (x.ctypes.data, x[1].ctypes.data, 0)

    def test_sizes_are_64_bit(self):
        memref = MemRef.from_buffer(b"a", "uint8", (2**40,), (0,))
        assert memref.sizes == (2**40,)
        assert memref.to_numpy()[-1] == ord("a")

    def test_unranked_is_the_rank_and_a_pointer_even_after_packing(self, x):
        memref = MemRef.from_array(x)
        pointer = memref.unranked().descriptor_ptr
        assert words(pointer, 2)[:] == [3, memref.descriptor_ptr.value]
        MemRef.pack([memref])
        assert words(pointer, 2)[:] == [3, memref.descriptor_ptr.value]

    @pytest.mark.parametrize(
        ("sizes", "strides", "offset", "dense"),
        [
            ((2, 3), None, 0, True),
            ((), None, 0, True),
            ((2, 1, 3), (3, 99, 1), 0, True),
            ((0, 3), (5, 2), 1, True),
            ((2, 3), None, 1, False),
            ((2, 3), (1, 2), 0, False),
            ((2, 3), (4, 1), 0, False),
            ((2, 3), (0, 1), 0, False),
            ((3,), (-1,), 2, False),
        ],
    )
    def test_is_dense_means_row_major_from_aligned(self, x, sizes, strides, offset, dense):
        assert MemRef.from_buffer(x, "float64", sizes, strides, offset).is_dense is dense

    def test_direct_construction_points_to_the_constructors(self, x):
        with pytest.raises(TypeError, match="from_array"):
            MemRef(x)


class TestFromArray:
    @layouts
    @pytest.mark.parametrize("dtype", DTYPES, ids=dtypes.name_of)
    def test_round_trip_is_the_same_memory(self, dtype, layout):
        source = layout(np.zeros((2, 3, 4), dtype))
        view = MemRef.from_array(source).to_numpy()
        assert view.dtype == dtype
        assert (view.ctypes.data, view.shape) == (source.ctypes.data, source.shape)
        assert view.strides == source.strides or not source.size
        assert view.flags.writeable == source.flags.writeable

    @pytest.mark.parametrize("wrap", [memoryview, ArrayOnly, DLPackOnly, InterfaceOnly, lambda x: x.view(np.recarray)])
    @pytest.mark.parametrize("writeable", [True, False])
    def test_every_protocol_shares_memory_and_keeps_read_only(self, x, wrap, writeable):
        if wrap is DLPackOnly and np.lib.NumpyVersion(np.__version__) < "2.2.5":
            pytest.skip("this NumPy does not carry the read-only flag through DLPack")
        source = x[:, ::2]
        source.flags.writeable = writeable
        view = MemRef.from_array(wrap(source)).to_numpy()
        assert type(view) is np.ndarray
        assert view.__array_interface__ == source.__array_interface__

    def test_torch_tensor_makes_the_round_trip_and_stays_the_owner(self):
        torch = pytest.importorskip("torch")
        tensor = torch.arange(6.0).reshape(2, 3).T
        back = torch.from_dlpack(MemRef.from_array(tensor).to_numpy())
        assert (back.data_ptr(), back.stride()) == (tensor.data_ptr(), tensor.stride())
        vector = torch.zeros(3, dtype=torch.float64)
        result = returned(MemRef.from_array(vector))
        with pytest.raises(ValueError, match="already has an owner"):
            result.own_allocated()

    def test_refuses_torch_tensors_that_are_more_than_their_memory(self):
        torch = pytest.importorskip("torch")
        with pytest.raises(TypeError, match="detach"):
            MemRef.from_array(torch.ones(2, requires_grad=True))
        with pytest.raises(TypeError, match="resolve_neg"):
            MemRef.from_array(torch.tensor([1 + 2j]).conj().imag)

    def test_view_of_read_only_memory_cannot_be_made_writeable(self):
        with pytest.raises(ValueError, match="WRITEABLE"):
            MemRef.from_array(b"abc").to_numpy().flags.writeable = True

    def test_broadcast_arrays_results_are_read_only_without_a_warning(self, x):
        stretched, _ = np.broadcast_arrays(x[0, 0], x)
        assert not MemRef.from_array(stretched).to_numpy().flags.writeable

    @pytest.mark.parametrize("source", [[1.0], 1.0, np.float32(1), "text", None, ArrayOnly([1.0])])
    def test_refuses_what_would_need_a_copy(self, source):
        with pytest.raises(TypeError, match=r"MemRef\.from_array: .* without a copy"):
            MemRef.from_array(source)

    def test_refuses_to_drop_a_mask(self):
        with pytest.raises(TypeError, match="mask"):
            MemRef.from_array(np.ma.array([1.0, 2.0], mask=[0, 1]))

    @pytest.mark.parametrize("dtype", [object, "U3", "datetime64[s]", "i4,f4"])
    def test_refuses_other_dtypes(self, dtype):
        with pytest.raises(TypeError, match="not supported"):
            MemRef.from_array(np.zeros(2, dtype))

    def test_refuses_swapped_bytes(self, x):
        with pytest.raises(ValueError, match="native byte order"):
            MemRef.from_array(x.astype(x.dtype.newbyteorder()))

    @pytest.mark.parametrize(("dtype", "shift"), [("float32", 1), ("float64", 4), (dtypes.int128, 8)])
    def test_refuses_unaligned_elements(self, dtype, shift):
        with pytest.raises(ValueError, match="not aligned"):
            MemRef.from_array(np.ndarray(2, dtype, np.zeros(8), shift))

    def test_byte_strides_must_be_whole_elements_only_where_a_step_is_taken(self):
        field = np.ones(3, "f4,u1")["f0"]
        with pytest.raises(ValueError, match=r"byte strides \(5,\) are not a multiple of the 4-byte"):
            MemRef.from_array(field)
        assert MemRef.from_array(field[:1]).to_numpy().tolist() == [1]
        assert MemRef.from_array(field[1:1]).sizes == (0,)


class TestFromBuffer:
    def test_reinterprets_the_bytes_in_place_with_dense_strides(self):
        data = bytearray(24)
        memref = MemRef.from_buffer(data, "int32", [2, np.int8(3)])
        memref.to_numpy()[1, 0] = -1
        assert memref.strides == (3, 1)
        assert data == bytes(12) + b"\xff" * 4 + bytes(8)

    def test_buffer_cannot_be_resized_under_the_descriptor(self):
        data = bytearray(8)
        memref = MemRef.from_buffer(data, "int8", (8,))
        with pytest.raises(BufferError):
            data.clear()
        del memref
        data.clear()

    def test_empty_buffer_holds_an_empty_memref(self):
        assert MemRef.from_buffer(b"", "float64", (3, 0)).to_numpy().shape == (3, 0)

    @settings(deadline=None, max_examples=300)
    @given(st.lists(st.tuples(st.integers(1, 3), st.integers(-5, 5)), max_size=3), st.integers(-1, 13))
    def test_accepts_exactly_the_layouts_that_stay_inside(self, axes, offset):
        sizes, strides = [size for size, _ in axes], [stride for _, stride in axes]
        reached = [offset + int(np.dot(index, strides)) for index in np.ndindex(*sizes)]
        arguments = np.arange(12), "int64", sizes, strides, offset
        if all(0 <= position < 12 for position in reached):
            assert MemRef.from_buffer(*arguments).to_numpy().ravel().tolist() == reached
        else:
            with pytest.raises(ValueError, match="outside the buffer of 12 int64 elements"):
                MemRef.from_buffer(*arguments)

    @pytest.mark.parametrize(
        ("changes", "error", "cause"),
        [
            ({"sizes": (2**32, 2**32)}, ValueError, "overflows"),
            ({"sizes": np.array([2**32, 2**32])}, ValueError, "overflows"),
            ({"sizes": (2**61,), "strides": (0,)}, ValueError, "overflows"),
            ({"sizes": (0, 2**40, 2**40)}, ValueError, "overflows"),
            ({"sizes": (1,), "strides": (2**62,)}, ValueError, "overflow"),
            ({"strides": (2**64 + 1,)}, ValueError, "outside"),
            ({"offset": 2**64}, ValueError, "outside"),
            ({"sizes": (0,), "offset": 5}, ValueError, "outside"),
            ({"data": bytes(7)}, ValueError, "outside"),
            ({"sizes": (-1,)}, ValueError, "negative"),
            ({"sizes": (1,) * 65}, ValueError, "rank 65"),
            ({"strides": (1, 1)}, ValueError, "differ in length"),
            ({"dtype": ">f4"}, ValueError, "byte order"),
            ({"data": np.zeros(8)[::2]}, ValueError, "not contiguous"),
            ({"data": np.zeros(16, "uint8")[1:]}, ValueError, "not aligned"),
            ({"data": np.zeros(4, object)}, TypeError, "references"),
            ({"dtype": object}, TypeError, "not supported"),
            ({"sizes": 2}, TypeError, "sizes must be a sequence"),
            ({"strides": (1.0,)}, TypeError, "strides must be a sequence"),
            ({"offset": 0.5}, TypeError, "offset must be an integer"),
        ],
    )
    def test_bad_input_names_the_cause(self, changes, error, cause):
        with pytest.raises(error, match=rf"MemRef\.from_buffer: .*{cause}"):
            MemRef.from_buffer(**{"data": bytes(16), "dtype": "float32", "sizes": (2,)} | changes)


class TestResults:
    @pytest.mark.parametrize("use", [MemRef.to_numpy, MemRef.own_allocated])
    def test_unallocated_is_zeros_and_has_nothing_to_use(self, use):
        memref = MemRef.unallocated("float32", 2)
        assert (memref.allocated.value, memref.aligned.value, memref.sizes) == (None, None, (0, 0))
        with pytest.raises(ValueError, match="unallocated"):
            use(memref)

    @pytest.mark.parametrize("rank", [-1, 65])
    def test_rank_out_of_range_is_refused(self, rank):
        with pytest.raises(ValueError, match=f"rank {rank} is out of range"):
            MemRef.unallocated("float32", rank)

    @pytest.mark.parametrize("use", [MemRef.to_numpy, MemRef.own_allocated])
    def test_null_result_is_an_error(self, use):
        with pytest.raises(ValueError, match="null"):
            use(fill(MemRef.unallocated("float32", 1), 0, 0, 0, 3, 1))

    def test_empty_result_may_be_null(self):
        assert fill(MemRef.unallocated("float32", 1), 0, 0, 0, 0, 1).own_allocated().to_numpy().shape == (0,)

    def test_each_pack_delivers_to_its_members_even_if_they_share_one(self, x):
        scalar, vector = MemRef.unallocated("float64", 0), MemRef.unallocated("float64", 1)
        one, other = MemRef.pack([scalar, vector]), MemRef.pack([vector])
        address = x.ctypes.data
        fill(one, address, address, 7, address, address, 1, 2, 3)
        assert (scalar.to_numpy(), vector.to_numpy().tolist()) == (7, [1, 4])
        fill(other, address, address, 2, 3, -1)
        assert (scalar.to_numpy(), vector.to_numpy().tolist()) == (7, [2, 1, 0])

    def test_pack_refuses_anything_but_distinct_ranked_memrefs(self, x):
        memref = MemRef.from_array(x)
        for members, error, cause in [
            ([], ValueError, "empty"),
            ([memref, memref], ValueError, "item 1 repeats"),
            ([memref, x], TypeError, "item 1 .* not a ranked MemRef"),
            ([memref.unranked()], TypeError, "item 0 .* not a ranked MemRef"),
            (memref, TypeError, "not a sequence"),
        ]:
            with pytest.raises(error, match=cause):
                MemRef.pack(members)


HANDLES = {
    "view": lambda m: m.to_numpy()[1:],
    "allocated": lambda m: m.allocated,
    "aligned": lambda m: m.aligned,
    "descriptor_ptr": lambda m: m.descriptor_ptr,
    "unranked": lambda m: m.unranked().descriptor_ptr,
    "pack": lambda m: MemRef.pack([m]).descriptor_ptr,
    "copy": copy.copy,
    "rewrapped": lambda m: MemRef.from_array(m.to_numpy()),
}
handles = pytest.mark.parametrize("take", HANDLES.values(), ids=HANDLES)


class TestOwnership:
    @handles
    def test_every_handle_keeps_an_array_alive_and_then_lets_go(self, take):
        source = np.zeros(3)
        alive, handle = weakref.ref(source), take(MemRef.from_array(source))
        del source
        gc.collect()
        assert alive() is not None
        del handle
        assert alive() is None

    @handles
    @pytest.mark.parametrize("taken_first", [True, False])
    def test_allocated_is_freed_once_after_the_last_handle(self, freed, take, taken_first):
        memref = callee_result()
        allocated = memref.allocated.value
        if taken_first:
            handle = take(memref)
            memref.own_allocated()
        else:
            handle = take(memref.own_allocated())
        del memref
        assert freed == []
        del handle
        assert freed == [allocated]

    def test_memory_that_was_not_owned_is_left_to_the_callee(self, freed):
        allocated = callee_result().allocated.value
        assert freed == []
        storage.free(allocated)

    def test_refilling_a_descriptor_leaves_earlier_views_valid(self, freed):
        slot = callee_result().own_allocated()
        first, view = slot.allocated.value, slot.to_numpy()
        second = callee_result(slot).own_allocated().allocated.value
        del slot
        assert freed == [second]
        del view
        assert freed == [second, first]

    def test_owned_storage_is_refused_through_any_descriptor(self, freed):
        memref = callee_result().own_allocated()
        for again in memref, copy.copy(memref), returned(memref), MemRef.from_array(memref.to_numpy()):
            with pytest.raises(ValueError, match="already has an owner, an earlier own_allocated"):
                again.own_allocated()
        del memref, again
        assert len(freed) == 1

    @pytest.mark.parametrize("source", [np.zeros(4), np.zeros(4)[1:], array.array("d", [1, 2])])
    def test_pythons_storage_is_refused_even_when_a_callee_returns_it(self, source):
        result = returned(MemRef.from_array(source))
        with pytest.raises(ValueError, match="already has an owner, the array or buffer"):
            result.own_allocated()
        with pytest.raises(ValueError, match="already has an owner, the array or buffer"):
            MemRef.from_array(source).own_allocated()

    def test_returned_read_only_argument_stays_read_only(self):
        argument = MemRef.from_buffer(bytes(16), "float64", (2,))
        assert not returned(argument).to_numpy().flags.writeable

    @pytest.mark.parametrize("memory", ["borrowed", "owned"])
    def test_create_and_drop_cycles_leak_nothing(self, monkeypatch, memory):
        lasting, live_blocks, free = np.zeros(100_001), set(), storage.free
        monkeypatch.setattr(storage, "free", lambda address: (live_blocks.remove(address), free(address)))

        def cycle(index):
            if memory == "owned":
                memref = callee_result().own_allocated()
                live_blocks.add(memref.allocated.value)
            else:
                memref = MemRef.from_array(lasting[index:] if index % 2 else np.zeros(3))
            return memref.to_numpy(), MemRef.pack([memref]), memref.unranked().descriptor_ptr

        for index in range(1000):
            cycle(index)
        gc.collect()
        blocks, references = sys.getallocatedblocks(), sys.getrefcount(lasting)
        for index in range(100_000):
            cycle(index)
        gc.collect()
        assert sys.getallocatedblocks() - blocks < 1000
        assert sys.getrefcount(lasting) == references
        assert not live_blocks


class TestCopies:
    @layouts
    @pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
    def test_pickle_and_deepcopy_carry_the_values_to_new_storage(self, x, layout, duplicate):
        view = duplicate(MemRef.from_array(layout(x))).to_numpy()
        np.testing.assert_array_equal(view, layout(x), strict=True)
        assert not np.shares_memory(view, x)

    def test_copy_shares_the_storage_but_not_the_descriptor(self, x):
        memref = MemRef.from_array(x)
        twin = copy.copy(memref)
        assert words(twin.descriptor_ptr, 9)[:] == words(memref.descriptor_ptr, 9)[:]
        assert twin.descriptor_ptr.value != memref.descriptor_ptr.value

    def test_pickles_name_only_public_constructors(self, x):
        memref, empty = MemRef.from_array(x), MemRef.unallocated("int8", 2)
        originals = [memref, empty, memref.unranked(), MemRef.pack([memref, empty])]
        data = pickle.dumps(originals)
        names = {text for _, text, _ in pickletools.genops(data) if isinstance(text, str)}
        assert {name for name in names if "tensorcore" in name or "ctypes" in name} == {"tensorcore"}
        assert not names & {"Packed", "Unranked", "_new", "MemRef._new"}
        assert repr(pickle.loads(data)) == repr(originals)
