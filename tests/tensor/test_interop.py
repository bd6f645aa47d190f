"""Memory passes to and from NumPy, PyTorch and MemRef without a copy."""

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, assert_same_bits, draw

import tensorcore as tc

# NumPy learned the version of DLPack that has a read-only flag in 2.1.
HAS_VERSIONED_DLPACK = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class Producer:
    """Offers DLPack and nothing else."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()


def test_array_protocol_copies_only_when_asked():
    t = tc.ones(3)
    assert np.shares_memory(np.asarray(t, copy=False), t.read())
    assert not np.shares_memory(np.array(t), t.read())
    assert np.asarray(t, "f4").dtype == "f4"
    with pytest.raises(ValueError, match="copy"):
        np.asarray(t, "f4", copy=False)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_dlpack_round_trip_shares_memory(dtype):
    array = draw(dtype, (3, 4))[:, ::2]
    back = tc.from_dlpack(Producer(tc.asarray(array)))
    assert_same_bits(back.read(), array)
    assert np.shares_memory(back.read(), array)
    assert_same_bits(tc.max(Producer(tc.asarray(array)), axis=0), tc.max(array, axis=0))


def test_read_only_stays_read_only_through_dlpack():
    array = np.ones(3)
    array.flags.writeable = False
    assert not tc.from_dlpack(array).flags.writeable
    with pytest.raises(BufferError):
        tc.asarray(array).__dlpack__()  # An unversioned capsule could not say so.
    if HAS_VERSIONED_DLPACK:
        assert not np.from_dlpack(tc.asarray(array)).flags.writeable
        assert not tc.from_dlpack(Producer(tc.asarray(array))).flags.writeable


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_torch_round_trip_shares_memory(require, dtype):
    torch = require("torch")
    original = torch.zeros(3, 4, dtype=getattr(torch, dtype.name)).T
    for wrap in (tc.from_dlpack, tc.asarray):
        t = wrap(original)
        back = torch.from_dlpack(t)
        assert t.dtype == dtype
        assert (back.data_ptr(), back.stride(), back.dtype) == (original.data_ptr(), original.stride(), original.dtype)
    t[1, 2] = 1
    assert original[1, 2].item() == 1


def test_a_torch_tensor_keeps_the_storage_alive(require):
    back = require("torch").from_dlpack(tc.full(1_000_000, 1.5, BFLOAT16))
    tc.full(1_000_000, 7, BFLOAT16)  # This would take the memory if it had been freed.
    assert (back == 1.5).all()


def test_torchs_lazy_signs_are_honoured(require):
    z = require("torch").tensor([1 + 2j]).conj()
    assert tc.from_dlpack(z).tolist() == [1 - 2j]
    assert tc.from_dlpack(z.imag).tolist() == [-2]
    for lazy in (z, z.imag):
        with pytest.raises(ValueError, match="read-only"):  # The write could not reach `z`.
            tc.from_dlpack(lazy)[0] = 0


def test_from_dlpack_refuses_what_it_cannot_share():
    class OnOpenCl(Producer):
        def __dlpack_device__(self):
            return 4, 0

    with pytest.raises(TypeError, match="list has no __dlpack__"):
        tc.from_dlpack([1])
    with pytest.raises(TypeError, match="not in CPU memory"):
        tc.from_dlpack(OnOpenCl(np.ones(1)))


def test_a_memref_describes_a_tensors_memory():
    t = tc.zeros((3, 4), "f4")
    memref = tc.MemRef.from_array(t.T[1:])
    assert (memref.sizes, memref.strides) == ((3, 3), (1, 4))
    memref.to_numpy()[0, 2] = 5
    assert float(t[2, 1]) == 5
