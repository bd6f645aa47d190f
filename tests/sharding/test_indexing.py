import numpy as np
import pytest
from arrays import assert_same_bits, draw

import tensorcore as tc

I = np.s_  # noqa: E741
X = draw("f4", (23, 6, 4))


@pytest.mark.parametrize(
    "index",
    [
        I[3:17], I[::-1], I[20:2:-3], I[1::7], I[5:5], I[-4:], I[100:], I[7], I[-1, 2], I[7, 1, 2], I[7, 1, 2, ...],
        I[:, 1], I[..., ::-2], I[:, [4, 0, -1]], I[:, np.arange(6) % 2 == 0], I[:, []], I[2:9, [[0], [1]], [1, 2]],
        I[:, None], I[None], I[..., None], I[:, [0, 1], None, [1, 2]], I[:, 0, ..., [1, 2]], I[3, :, [1, 2]], I[()],
    ],
    ids=str,
)  # fmt: skip
def test_an_index_means_what_it_does_in_numpy(pool, index):
    got = tc.shard(X, pool)[index]
    assert isinstance(got, tc.ShardedTensor)
    assert_same_bits(got, X[index])
    assert_same_bits(tc.sum(got), tc.sum(X[index].copy()))


def test_the_cut_axis_may_be_any(pool):
    s = tc.shard(X, pool)
    assert_same_bits(s.T[[0, 2], 1:, ::-2], X.T[[0, 2], 1:, ::-2])
    assert_same_bits(s.sum(axis=0)[1:, None], tc.sum(X, 0)[1:, None])
    assert_same_bits(s[:, 0] - s[:, 0].mean(axis=1)[:, None], X[:, 0] - tc.mean(X[:, 0], 1)[:, None])
    assert_same_bits(s[1:] - s[:-1], X[1:] - X[:-1])


def test_a_slice_is_a_view_and_an_element_is_a_value(pool):
    s = tc.shard(np.arange(12), pool)
    rows, element = s[2:9], s[3]
    rows += 100
    assert s.read().tolist() == [0, 1, *range(102, 109), 9, 10, 11]
    assert int(element) == 3


@pytest.mark.parametrize(
    ("index", "error"),
    [(23, IndexError), (I[:, 6], IndexError), (I[0, 0, 0, 0], IndexError), (0.5, IndexError), (I[::0], ValueError),
     (I[:, [9]], IndexError), ([1, 2], TypeError), (X > 0, TypeError)],
)  # fmt: skip
def test_a_bad_index_is_refused_at_once(processes, index, error):
    with pytest.raises(error):
        tc.shard(X, processes)[index]


def save_parts(folder, parts):
    paths = [folder / f"{number}.npy" for number in range(len(parts))]
    for path, part in zip(paths, parts, strict=True):
        np.save(path, part)
    return paths


def test_several_files_are_one_array(pool, tmp_path):
    x = draw("f4", (20_000, 5))
    parts = np.split(x, [7, 7, 9000, 9001, 15_000])
    s = tc.shard(save_parts(tmp_path, [*parts[:-1], np.asfortranarray(parts[-1])]), pool)
    assert_same_bits(s, x)
    assert_same_bits(s.var(0), tc.var(x, 0))
    assert_same_bits(tc.cov(s.T), tc.cov(x.T))
    assert_same_bits(s[5:9005] + tc.shard(x[:9000], pool), x[5:9005] + x[:9000])
    s.save(tmp_path / "all.npy")
    assert_same_bits(np.load(tmp_path / "all.npy"), x)


@pytest.mark.parametrize(
    ("second", "error", "words"),
    [
        (np.ones((2, 4)), ValueError, "do not join"),
        (np.ones((2, 3), "f4"), TypeError, "float32"),
        (1.0, ValueError, "scalar"),
    ],
)
def test_files_that_do_not_join_are_named(processes, tmp_path, second, error, words):
    with pytest.raises(error, match=rf"1\.npy.*{words}"):
        tc.shard(save_parts(tmp_path, [np.ones((2, 3)), second]), processes)


def test_variables_on_different_workers_meet_a_block_at_a_time(pool, monkeypatch):
    monkeypatch.setattr("tensorcore.backends.pool.row_sums._BLOCK_BYTES", 1)
    x = draw("f4", (7, 30_000))
    assert_same_bits(tc.cov(tc.shard(x, pool)), tc.cov(x))
