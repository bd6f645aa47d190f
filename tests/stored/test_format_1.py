"""What release 0.1.0 stored opens whole. That release wrote the files in format_1/; never write them again."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, assert_same_bits

import tensorcore as tc

SAMPLES = Path(__file__).parent / "format_1"
VALUES = np.array([[0, 1, 2], [3, 100, 5]])


def load(name):
    return pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_pickles_of_every_dtype_open(dtype):
    want = VALUES.astype(dtype)
    tensor, packed, memref = (load(name)[dtype.name] for name in ("tensors", "packed", "memrefs"))
    assert (type(tensor), type(packed), type(memref)) == (tc.Tensor, tc.PackedMatrix, tc.MemRef)
    assert_same_bits(tensor.read(), want)
    assert_same_bits(tc.matmul(np.eye(2, dtype=dtype), packed), want)
    assert_same_bits(memref.to_numpy(), want)


def test_pickles_of_views_scalars_and_wide_integers_open():
    tensors = load("tensors")
    assert_same_bits(tensors["view"].read(), VALUES.T[::-1])
    assert_same_bits(tensors["scalar"].read(), VALUES.sum())
    assert tc.to_pyint(tensors["int128"]) == [-1, 2**100]
    assert_same_bits(load("memrefs")["view"].to_numpy(), VALUES.T)


def test_saved_files_open():
    assert_same_bits(np.load(SAMPLES / "float32.npy"), VALUES.astype("f4"))
    assert_same_bits(np.load(SAMPLES / "bfloat16.npy").view(BFLOAT16), VALUES.astype(BFLOAT16))
    with tc.ProcessPool(2) as pool:
        assert_same_bits(tc.shard(SAMPLES / "float32.npy", pool).read(), VALUES.astype("f4"))
        assert tc.to_pyint(tc.shard(SAMPLES / "int128.npy", pool).read()) == [-1, 2**100]
