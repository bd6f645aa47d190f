import ml_dtypes
import numpy as np
import pytest
from arrays import LAYOUTS, assert_same_bits, draw

import tensorcore as tc

PAIRS = [
    ("f4", "f4", "f4"), ("f8", "f8", "f8"), ("f2", "f2", "f4"), (ml_dtypes.bfloat16, ml_dtypes.bfloat16, "f4"),
    ("f4", "f2", "f4"), ("f4", "i1", "f4"), ("f8", "f4", "f8"), ("i1", "i1", "i4"), ("u1", "u1", "i4"),
    ("u1", "i1", "i4"),
]  # fmt: skip


def expected(queries, rows, k, metric, dtype):
    if metric == "dot":
        scores = tc.matmul(queries, rows.T, dtype=dtype)
    elif metric == "l2":
        scores = tc.sum(tc.square(tc.subtract(queries[:, None], rows, dtype=dtype)), -1, dtype)
    else:
        scores = np.bitwise_count(queries[:, None] ^ rows).sum(-1, dtype)
    keys = np.unique(scores, return_inverse=True)[1].reshape(scores.shape)
    indices = np.argsort(-keys if metric == "dot" else keys, kind="stable")[:, :k]
    return np.take_along_axis(scores, indices, 1), indices


def check(queries, rows, k, metric, dtype, layout="c", **options):
    got = tc.search(LAYOUTS[layout](queries), LAYOUTS[layout](rows), k, metric, **options)
    for own, wanted in zip(got, expected(queries, rows, k, metric, dtype), strict=True):
        assert_same_bits(own, wanted)


@pytest.mark.parametrize("metric", ["dot", "l2"])
@pytest.mark.parametrize(("left", "right", "dtype"), PAIRS, ids=str)
def test_scores_have_the_bits_of_the_plain_operations(left, right, dtype, metric):
    for queries, rows, width, k in [
        (1, 3000, 33, 10),
        (2, 1, 1, 1),
        (5, 2500, 300, 3),
        (40, 700, 7, 700),
        (3, 9, 0, 4),
    ]:
        check(draw(left, (queries, width)), draw(right, (rows, width), 1), k, metric, dtype)


@pytest.mark.parametrize("backend", ["simd", "portable"])
@pytest.mark.parametrize("width", [0, 1, 3, 4, 48, 50, 130, 700])
def test_hamming_distances(width, backend):
    rows = draw("u1", (2500, width), 1)
    queries = np.vstack([draw("u1", (3, width)), ~rows[:1]])
    for k in (1, 12, 2500):
        check(queries, rows, k, "hamming", "i4", backend=backend)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("dtype", "metric"), [("f4", "dot"), ("f4", "l2"), ("i1", "l2"), ("u1", "hamming")])
def test_any_layout(dtype, metric, layout):
    for queries in (1, 4):
        check(draw(dtype, (queries, 24)), draw(dtype, (600, 24), 1), 5, metric, "f4" if dtype == "f4" else "i4", layout)


@pytest.mark.parametrize(("dtype", "metric"), [("f4", "dot"), ("f4", "l2"), ("i1", "dot"), ("u1", "hamming")])
def test_the_answer_is_one_for_any_threads_and_batch(dtype, metric):
    rng = np.random.default_rng(0)
    rows = draw(dtype, (3000, 16))[rng.integers(0, 3000, 60_000)]  # Each row occurs many times.
    queries = draw(dtype, (600, 16), 1)
    whole = tc.search(queries, rows, 30, metric)
    check(queries[:9], rows, 30, metric, whole[0].dtype)
    for threads in (1, 2, 5):
        with tc.options(threads=threads):
            for part in (np.s_[:], np.s_[520:540], np.s_[7:8], 599):
                for own, wanted in zip(tc.search(queries[part], rows, 30, metric), whole, strict=True):
                    assert_same_bits(own, wanted[part])


@pytest.mark.parametrize(("offset", "scale"), [(1000, 1e-2), (0, 1e-22), (0, 1e19), (1e19, 1e13)])
def test_distances_are_exact_where_their_expansion_cancels_underflows_or_overflows(offset, scale):
    rows = (offset + scale * np.random.default_rng(0).standard_normal((5000, 20))).astype("f4")
    check(rows[::1000], rows, 8, "l2", "f4")
    assert (tc.search(rows[::1000], rows, 1, "l2")[0] == 0).all()


@pytest.mark.parametrize("metric", ["dot", "l2"])
def test_nan_is_the_largest_score(metric):
    rows = draw("f4", (3000, 5))
    rows[[4, 2900], 1], rows[1500, 0] = np.nan, np.inf
    for k in (3, 3000):
        check(draw("f4", (4, 5), 1), rows, k, metric, "f4")


def test_a_memory_map_is_searched_where_it_lies(tmp_path):
    rows = draw("f2", (500, 8))
    np.save(tmp_path / "rows.npy", rows)
    assert (tc.search(rows[:3], np.load(tmp_path / "rows.npy", "r"), 1, "l2")[1].ravel() == [0, 1, 2]).all()


def test_no_queries_or_no_neighbours_give_empty_results():
    for queries, rows, k in [(0, 5, 2), (3, 5, 0), (3, 0, 0)]:
        scores, indices = tc.search(np.ones((queries, 4), "i1"), np.ones((rows, 4), "i1"), k)
        assert (scores.shape, scores.dtype, indices.shape, indices.dtype) == ((queries, k), "i4", (queries, k), "i8")


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"k": -1}, ValueError, "k is -1"),
        ({"k": 6}, ValueError, "from 0 to 5, the number of rows"),
        ({"queries": np.ones((2, 3))}, ValueError, "a query has 3 values, but a row has 4"),
        ({"rows": np.ones(4)}, ValueError, "must be matrices"),
        ({"metric": "cosine"}, ValueError, "no metric 'cosine'"),
        ({"metric": "hamming"}, TypeError, "packbits"),
        ({"rows": np.ones((5, 4), "i4")}, TypeError, "rows int32"),
        ({"rows": np.ones((5, 4), "c8")}, TypeError, "rows complex64"),
        ({"queries": np.ones((1, 2**15 + 1), "u1"), "rows": np.ones((5, 2**15 + 1), "u1")}, ValueError, "too wide"),
        (
            {"queries": np.ones((1, 15_000), "u1"), "rows": np.ones((5, 15_000), "i1"), "metric": "l2"},
            ValueError,
            "wide",
        ),
    ],
)
def test_bad_input_names_its_cause(change, error, cause):
    with pytest.raises(error, match=cause):
        tc.search(**{"queries": np.ones((2, 4)), "rows": np.ones((5, 4)), "k": 2} | change)
