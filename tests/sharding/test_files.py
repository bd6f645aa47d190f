"""Sharding a .npy file, and saving one."""

import numpy as np
import pytest
from arrays import BFLOAT16, LAYOUTS, assert_same_bits, draw
from sharding.workloads import fail, on_shards

import tensorcore as tc


@pytest.mark.parametrize("layout", ["c", "fortran", "swapped"])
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
    with pytest.raises(FileNotFoundError, match=r"save: .*missing/x\.npy"):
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
        (np.ones(2, BFLOAT16), TypeError, "bfloat16"),
        (np.array(1.0), ValueError, "no rows"),
    ]:
        np.save(path, values)
        with pytest.raises(error, match=message):
            tc.shard(path, processes)
