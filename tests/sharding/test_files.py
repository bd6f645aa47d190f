"""Sharding a .npy file, and saving one."""

import copy
import functools
import threading

import numpy as np
import pytest
from arrays import BFLOAT16, LAYOUTS, assert_same_bits, draw
from sharding.workloads import fail, hold, on_shards

import tensorcore as tc


@pytest.mark.parametrize("layout", ["c", "fortran", "swapped"])
@pytest.mark.posix
def test_workers_read_their_own_rows(pool, tmp_path, monkeypatch, layout):
    x = draw("f4", (3001, 2, 3))
    np.save(tmp_path / "x.npy", LAYOUTS[layout](x))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "_scatter", None)
    s = tc.shard("x.npy", pool)
    (tmp_path / "x.npy").unlink()
    assert s.dtype == np.float32
    assert_same_bits(s.read(), x)
    assert_same_bits(s.sum().read(), tc.sum(x))


@pytest.mark.parametrize("dtype", [np.dtype("?"), np.dtype("c8"), BFLOAT16], ids=str)
def test_save_writes_what_numpy_would_without_gathering(pool, tmp_path, monkeypatch, dtype):
    x = draw(dtype, (4, 7))
    s = tc.shard(x, pool)
    monkeypatch.setattr(pool, "_gather", None)
    for tensor, values in [(s, x), (s.T, x.T.copy()), (s.max(), tc.max(x)), (tc.shard(x[:0], pool), x[:0])]:
        tensor.save(tmp_path / "ours.npy")
        np.save(tmp_path / "numpy.npy", values)
        assert (tmp_path / "ours.npy").read_bytes() == (tmp_path / "numpy.npy").read_bytes()


def test_a_saved_bfloat16_file_is_sharded_as_bfloat16(pool, tmp_path):
    x = draw(BFLOAT16, (11, 3))
    tc.shard(x, pool).save(tmp_path / "x.npy")
    s = tc.shard(tmp_path / "x.npy", pool)
    assert s.dtype == BFLOAT16
    assert_same_bits(s.read(), x)
    assert_same_bits(s.sum(axis=0).read(), tc.sum(x, axis=0))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("byte_order", ["<", ">"])
def test_bfloat16_from_np_save_is_sharded_as_bfloat16(processes, tmp_path, order, byte_order):
    x = draw(BFLOAT16, (11, 3))
    np.save(tmp_path / "x.npy", x.view("u2").astype(f"{byte_order}u2", order).view(BFLOAT16.newbyteorder(byte_order)))
    assert_same_bits(tc.shard(tmp_path / "x.npy", processes).read(), x)


def test_a_saved_bfloat16_file_opens_before_ml_dtypes_is_imported(processes, tmp_path, run_python):
    tc.shard(np.array([1.5, -2], BFLOAT16), processes).save(tmp_path / "x.npy")
    script = f"""
        import sys
        path = {str(tmp_path / "x.npy")!r}
        raw = np.load(path)
        assert "ml_dtypes" not in sys.modules
        with tc.ProcessPool(1) as pool:
            print(tc.shard(path, pool).read().tolist())
        import ml_dtypes
        print(raw.view(ml_dtypes.bfloat16).tolist())
    """
    assert run_python(script).splitlines() == ["[1.5, -2.0]"] * 2


def assigned(s, index):
    source = tc.mselect(s, 0)
    target = tc.zeros(source.shape, source.dtype, source.device)
    target[index] = source[index]
    return target


def written(s):
    target = tc.shard(np.zeros(s.shape), s.device)
    target.write(s)
    return target


COPIES = {
    "copy": lambda s: s.copy(),
    "copy.copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "copy of the transpose": lambda s: s.T.copy(),
    "astype to the same dtype": lambda s: s.astype(s.dtype),
    "astype to another": lambda s: s.astype("f4"),
    "shard": lambda s: tc.shard(s, s.device),
    "shard of a shard": lambda s: tc.shard(tc.mselect(s, 0), s.device),
    "copy of a shard": lambda s: tc.mselect(s, 0).copy(),
    "copy of rows": lambda s: tc.mselect(s, 0)[1:].copy(),
    "astype of a shard": lambda s: tc.mselect(s, 0).astype(s.dtype),
    "flatten": lambda s: tc.mselect(s, 0).flatten(),
    "reshape that copies": lambda s: tc.mselect(s, 0).T.reshape(-1),
    "chosen rows": lambda s: tc.mselect(s, 0)[[1, 0]],
    "assignment": lambda s: assigned(s, ...),
    "assignment of rows": lambda s: assigned(s, slice(1, None)),
    "write": written,
}


@pytest.mark.parametrize("make", COPIES.values(), ids=COPIES)
def test_a_copy_is_free_of_the_file_as_soon_as_it_is_returned(pool, tmp_path, make):
    x = draw("f8", (15, 4))
    np.save(tmp_path / "x.npy", x)
    want = make(tc.shard(x, pool)).read()
    s, file = tc.shard(tmp_path / "x.npy", pool), np.load(tmp_path / "x.npy", "r+")
    # The workers are busy for a while, so a copy that is merely queued comes too late.
    busy = on_shards(functools.partial(hold, tmp_path), s)
    timer = threading.Timer(0.05, (tmp_path / "go").touch)
    timer.start()
    made = make(s)
    file[...] = 7
    timer.join()
    busy.read()
    assert_same_bits(made.read(), want)


@pytest.mark.posix
def test_a_tensor_can_replace_the_file_that_it_maps(pool, tmp_path):
    path, x = tmp_path / "x.npy", tc.to_int128(list(range(9)))
    np.save(path, x)
    path.chmod(0o600)
    s = tc.shard(path, pool)
    s.save(path)
    assert tc.to_pyint(s.read()) == tc.to_pyint(np.load(path)) == list(range(9))
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_failed_save_leaves_the_folder_as_it_was(pool, tmp_path):
    (tmp_path / "old.npy").write_bytes(b"precious")
    s = tc.shard(np.ones(9), pool)
    for name in ("old.npy", "new.npy"):
        with pytest.raises(ZeroDivisionError):
            on_shards(fail, s).save(tmp_path / name)
    with pytest.raises(FileNotFoundError, match=r"save: .*missing[/\\]x\.npy"):
        s.save(tmp_path / "missing" / "x.npy")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old.npy": b"precious"}


def test_files_that_are_not_arrays_of_numbers_are_refused(processes, tmp_path):
    path = tmp_path / "x.npy"
    with pytest.raises(FileNotFoundError):
        tc.shard(path, processes)
    np.save(path, np.ones(100))
    for content in (path.read_bytes()[:-8], b"", b"1,2,3,4,5,6\n"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"not a whole \.npy file"):
            tc.shard(path, processes)
    for values, error, message in [
        (np.array([None]), ValueError, "of numbers"),
        (np.array(["a"]), TypeError, "not supported"),
        (np.zeros(2, "V2"), TypeError, r"no named type .*\.view\(ml_dtypes\.bfloat16\)"),
        (np.array(1.0), ValueError, "no rows"),
    ]:
        np.save(path, values)
        with pytest.raises(error, match=message):
            tc.shard(path, processes)
