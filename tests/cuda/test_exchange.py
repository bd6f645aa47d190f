"""Sharing GPU memory: no copy, the right order of streams, and memory that outlives the work on it."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, assert_same_bits, draw
from cupy_stand_in import DLPACK_PINNED, set_device

import tensorcore as tc
from tensorcore.memref import dlpack

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="the stand-in for CuPy needs NumPy's versioned DLPack"
)

VALUES = draw("f4", (3, 4))


class Producer:
    """Hides that a tensor is ours."""

    def __init__(self, tensor, **options):
        self._tensor, self._options = tensor, options

    def __dlpack__(self, **asked):
        return self._tensor.__dlpack__(**asked | self._options)

    def __dlpack_device__(self):
        return self._tensor.__dlpack_device__()


def fill(machine, array, values):
    """As another library's kernel would, on the current stream."""
    pointer = array.data.ptr
    machine.enqueue(lambda: ctypes.memmove(pointer, values.ctypes.data, values.nbytes))


def fetch(machine, array):
    pointer, values = array.data.ptr, np.zeros(array.shape, array.dtype)
    machine.enqueue(lambda: ctypes.memmove(values.ctypes.data, pointer, values.nbytes))
    return values


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_type_goes_out_and_in_without_a_copy(gpu, dtype):
    values = draw(dtype, (3, 4))
    t = tc.asarray(values, device="cuda")
    for take in (tc.from_dlpack, tc.asarray):
        shared = take(Producer(t[1:].T))
        assert (shared.device, shared.strides, shared._data.pointer) == (gpu, t.T.strides, t[1:]._data.pointer)
        assert_same_bits(shared.read(), values[1:].T)


@pytest.mark.parametrize("shape", [(), (0, 2)])
def test_tensors_without_axes_or_elements_pass(gpu, shape):
    values = draw("f4", shape)
    assert_same_bits(tc.from_dlpack(Producer(tc.asarray(values, device="cuda"))).read(), values)


def test_bfloat16_goes_out_under_its_own_name(gpu):
    capsule = tc.asarray(draw(BFLOAT16, 2), device="cuda").__dlpack__()
    assert dlpack._type_code(capsule).value == 4


def test_two_imports_of_one_array_are_seen_to_overlap(gpu):
    t = tc.asarray(np.arange(2000, dtype="f4"), device="cuda")
    tc.negative(t[::-1], out=tc.from_dlpack(Producer(t)))
    assert_same_bits(t.read(), -np.arange(2000, dtype="f4")[::-1])


def test_a_copy_is_made_only_when_asked_for(gpu):
    t = tc.asarray(VALUES, device="cuda")
    copied = tc.from_dlpack(Producer(t[::-1], copy=True))
    on_host = np.from_dlpack(Producer(t, dl_device=(1, 0)))
    t[...] = 0
    assert_same_bits(copied.read(), VALUES[::-1])
    assert_same_bits(on_host, VALUES)


@pytest.mark.parametrize(
    ("options", "is_copied"),
    [({}, False), ({"copy": True}, True), ({"dl_device": (1, 0)}, True), ({"dl_device": (1, 0), "copy": True}, True)],
)
def test_a_capsule_says_whether_it_holds_a_copy(gpu, options, is_copied):
    capsule = tc.asarray(VALUES, device="cuda").__dlpack__(max_version=(1, 0), **options)
    assert dlpack._flags(capsule).value == 2 * is_copied


def test_pinned_host_memory_is_shared_like_any_other_on_the_cpu():
    class Pinned:
        def __dlpack__(self, **options):
            return set_device(values.__dlpack__(**options), *self.__dlpack_device__())

        def __dlpack_device__(self):
            return DLPACK_PINNED, 0

    values = VALUES.copy()
    for take in (tc.from_dlpack, tc.asarray):
        t = take(Pinned())
        assert t.device == "cpu"
        assert np.shares_memory(t.read(), values)
    assert_same_bits(tc.sum(Pinned()), tc.sum(VALUES))


def test_the_array_interface_describes_the_tensors_own_memory(gpu):
    t = tc.asarray(VALUES, device="cuda")
    whole = {"version": 3, "shape": (3, 4), "typestr": "<f4", "strides": None, "stream": 1}
    assert t.__cuda_array_interface__ == whole | {"data": (t._data.pointer, False)}
    part = {"shape": (4, 2), "strides": (4, 16), "data": (t._data.pointer + 16, False)}
    assert t[1:].T.__cuda_array_interface__ == whole | part
    assert t[:0].__cuda_array_interface__["data"] == (0, False)
    t._data.storage.writeable = False
    assert t.__cuda_array_interface__["data"] == (t._data.pointer, True)


def test_only_what_the_array_interface_can_describe_has_one(gpu):
    wide, halves = tc.asarray([1], tc.int128, "cuda"), tc.asarray(draw(BFLOAT16, 2), device="cuda")
    for t in (tc.asarray(VALUES), tc.asarray(VALUES, device="cuda")[::-1], wide, halves):
        assert not hasattr(t, "__cuda_array_interface__")


def test_a_write_through_the_array_interface_is_seen(machine):
    t = tc.zeros(VALUES.shape, "f4", "cuda")
    fill(machine, machine.cupy.asarray(t), VALUES)
    assert_same_bits(t.read(), VALUES)


def test_memory_lent_by_the_array_interface_is_ready_and_outlives_the_consumers_work(machine):
    with machine.cupy.cuda.Stream(non_blocking=True) as theirs:
        seen = fetch(machine, machine.cupy.asarray(tc.asarray(VALUES, device="cuda") * 2))
    assert machine.bytes_in_use == 0
    machine.cupy.cuda.Stream.null.synchronize()
    theirs.synchronize()
    assert_same_bits(seen, 2 * VALUES)


def test_what_dlpack_cannot_share_is_a_buffer_error(gpu):
    t = tc.asarray(VALUES, device="cuda")
    for refused, pattern in [
        (lambda: t[::-1].__dlpack__(), "negative strides"),
        (lambda: t.__dlpack__(dl_device=(1, 0), copy=False), r"\.to\(\)"),
        (lambda: t.__dlpack__(dl_device=(2, 1)), r"\.to\(\)"),
        (lambda: tc.asarray([1], tc.int128, "cuda").__dlpack__(), "int128"),
    ]:
        with pytest.raises(BufferError, match=pattern):
            refused()


def test_read_only_memory_stays_read_only(gpu):
    original = tc.asarray(VALUES, device="cuda")
    original._data.storage.writeable = False
    t = tc.from_dlpack(Producer(original))
    for write in (lambda: t[0].fill(0), lambda: tc.add(t, 1, out=t), lambda: np.abs(t, out=t)):
        with pytest.raises(ValueError, match="read-only"):
            write()
    with pytest.raises(BufferError, match="read-only"):
        t.__dlpack__()
    assert_same_bits(t.read(), VALUES)


def test_an_operation_does_not_take_a_foreign_gpu_array_unasked(gpu):
    with pytest.raises(TypeError, match=r"tc\.from_dlpack"):
        tc.sum(Producer(tc.asarray(VALUES, device="cuda")))


def test_gpu_memory_needs_the_backend(machine, search_for_gpus):
    array = machine.cupy.ndarray((2,), "f4")
    search_for_gpus(None)
    with pytest.raises(tc.BackendUnavailableError, match=r"from_dlpack.*CuPy"):
        tc.from_dlpack(array)


def test_an_import_keeps_its_device(machine):
    with machine.cupy.cuda.Device(1):
        array = machine.cupy.ndarray(VALUES.shape, "f4")
        fill(machine, array, VALUES)
    t = tc.from_dlpack(array)
    assert (t.device, t.__dlpack_device__()) == ("cuda:1", (2, 1))
    assert_same_bits(t.read(), VALUES)


def test_an_import_from_another_gpu_leaves_a_new_threads_device_alone(machine):
    with machine.cupy.cuda.Device(1):
        array = machine.cupy.ndarray(VALUES.shape, "f4")
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(lambda: (tc.from_dlpack(array).device, machine.device)).result() == ("cuda:1", 0)


def test_an_import_waits_for_the_producers_stream_and_outlives_its_owner(machine):
    with machine.cupy.cuda.Stream(non_blocking=True) as theirs:
        array = machine.cupy.ndarray(VALUES.shape, "f4")
        fill(machine, array, VALUES)
        doubled = tc.from_dlpack(array) * 2
    assert not doubled.is_ready
    del array
    theirs.synchronize()  # Had the memory been freed, this would overwrite it.
    assert_same_bits(doubled.read(), 2 * VALUES)
    machine.finish()
    assert doubled.is_ready
    assert machine.bytes_in_use == VALUES.nbytes


def test_an_import_is_ordered_after_work_that_nobody_has_waited_for(machine):
    with machine.cupy.cuda.Stream(non_blocking=True):
        array = machine.cupy.ndarray(VALUES.shape, "f4")
        fill(machine, array, VALUES)
        t = tc.from_dlpack(array)
    assert_same_bits(t.read(), VALUES)


def test_memory_that_only_the_queue_holds_is_reclaimed_before_giving_up(machine):
    machine.capacity = 1000
    tc.from_dlpack(machine.cupy.ndarray((800,), "u1"))[0].copy()
    assert machine.bytes_in_use == 800
    assert tc.empty(800, "u1", "cuda").size == 800


def test_a_consumers_stream_waits_for_ours(machine):
    with machine.cupy.cuda.Stream(non_blocking=True) as theirs:
        array = machine.cupy.from_dlpack(tc.asarray(VALUES, device="cuda") * 2)
        seen = fetch(machine, array)
    theirs.synchronize()
    assert_same_bits(seen, 2 * VALUES)


def test_exported_memory_is_not_reused_under_a_consumers_queued_work(machine):
    with machine.cupy.cuda.Stream(non_blocking=True) as theirs:
        seen = fetch(machine, machine.cupy.from_dlpack(tc.asarray(VALUES, device="cuda") * 2))
    assert machine.bytes_in_use == 0
    machine.cupy.cuda.Stream.null.synchronize()
    theirs.synchronize()
    assert_same_bits(seen, 2 * VALUES)


def test_on_the_default_stream_an_exchange_blocks_nobody_and_later_writes_are_seen(machine):
    t = tc.zeros(VALUES.shape, "f4", "cuda")
    fill(machine, machine.cupy.from_dlpack(t), VALUES)
    machine.cupy.from_dlpack(t * 2)
    assert not t.is_ready
    assert_same_bits(t.read(), VALUES)


on_a_real_gpu = pytest.mark.parametrize("gpu", ["real"], indirect=True)


@on_a_real_gpu
def test_cupy_shares_memory_both_ways_on_a_stream_of_its_own(gpu):
    cupy = gpu.cupy
    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.arange(1 << 24, dtype="f4")
        t = tc.from_dlpack(array)
        t *= 2
        back = cupy.from_dlpack(t)
        assert back.data.ptr == array.data.ptr
        assert_same_bits(back.get(), 2 * np.arange(1 << 24, dtype="f4"))


@on_a_real_gpu
def test_cupy_takes_a_tensor_without_a_copy(gpu):
    t = tc.asarray(VALUES, device="cuda") * 2
    array = gpu.cupy.asarray(t.T)
    assert array.data.ptr == t._data.pointer
    assert_same_bits(array.get(), 2 * VALUES.T)


@on_a_real_gpu
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_torch_shares_memory_both_ways_on_a_stream_of_its_own(gpu, require, dtype):
    torch = require("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch sees no GPU")
    with torch.cuda.stream(torch.cuda.Stream()):
        theirs = torch.zeros(1 << 20, dtype=getattr(torch, dtype), device="cuda")
        tc.from_dlpack(theirs).write(tc.zeros(1 << 20, BFLOAT16 if dtype == "bfloat16" else dtype, "cuda") * 2)
        torch.cuda.synchronize()  # The kernels are compiled now, so nothing below waits by accident.
        torch.cuda._sleep(100_000_000)
        theirs += 3
        t = tc.from_dlpack(theirs.requires_grad_())
        t *= 2
        back = torch.from_dlpack(t)
        assert back.data_ptr() == theirs.data_ptr()
        assert (back == 6).all()
