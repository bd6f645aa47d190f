"""Times `tc.topk` beside PyTorch and NumPy, and `tc.search` beside faiss's flat indexes. It checks each answer."""

import argparse
import functools

import faiss
import numpy as np
import torch
from timing import best_of, race

import tensorcore as tc

WIDTH, K = 384, 10
TOPK_CASES = [
    ("f4", (100,), 5, -1), ("f4", (50_257,), 50, -1), ("f4", (1_000_000,), 10, -1), ("f4", (1_000_000,), 1000, -1),
    ("f4", (1_000_000,), 100_000, -1), ("f8", (1000, 10_000), 10, -1), ("f4", (100_000, 100), 5, -1),
    ("f4", (500_000, 8), 2, -1), ("f4", (10_000, 1000), 100, -1), ("f4", (10_000, 1000), 10, 0),
    ("f2", (64, 50_257), 40, -1), ("i8", (1_000_000,), 100, -1), ("u1", (1000, 10_000), 10, -1),
]  # fmt: skip


def time_topk(rng: np.random.Generator) -> None:
    print("| dtype | Shape | k | Axis | Time, µs | Over `torch.topk` | Over `np.argpartition` |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for dtype, shape, k, axis in TOPK_CASES:
        x = rng.standard_normal(shape)
        x = (x if dtype[0] == "f" else abs(x) * (40 if dtype == "u1" else 1e9)).astype(dtype)
        calls = [
            functools.partial(tc.topk, x, k, axis),
            functools.partial(torch.topk, torch.from_numpy(x), k, axis),
            functools.partial(np.argpartition, x, -k, axis),
        ]
        np.testing.assert_array_equal(calls[0]()[0], calls[1]().values)
        ours, *peers = race(*calls, rounds=2)
        ratios = " | ".join(f"{peer / ours:.1f}" for peer in peers)
        print(f"| {x.dtype} | {shape} | {k} | {axis} | {ours * 1e6:,.1f} | {ratios} |", flush=True)


def flat_index(rows: np.ndarray, metric: str) -> faiss.Index:
    """For int8, faiss's fastest is its float32 index."""
    if metric == "hamming":
        index = faiss.IndexBinaryFlat(8 * rows.shape[1])
    else:
        index = (faiss.IndexFlatIP if metric == "dot" else faiss.IndexFlatL2)(rows.shape[1])
    index.add(rows if metric == "hamming" else rows.astype("f4", copy=False))
    return index


def time_search(rng: np.random.Generator, count: int) -> None:
    batches = (1, 32, 1000)
    print(f"\n| Rows | Metric | {' | '.join(f'{n} queries' for n in batches)} |\n|---|---|--:|--:|--:|")
    floats = rng.standard_normal((count + batches[-1], WIDTH), "f4")
    bits, codes = np.packbits(floats > 0, axis=1), (floats * 20).astype("i1")
    cases = [(floats, "dot"), (floats, "l2"), (codes, "dot"), (bits, "hamming"), (bits[: len(bits) // 10], "hamming")]
    for data, metric in cases:
        rows, cells = data[batches[-1] :], []
        index = flat_index(rows, metric)
        for batch in batches:
            queries = data[:batch]
            theirs = queries if metric == "hamming" else queries.astype("f4")
            calls = functools.partial(tc.search, queries, rows, K, metric), functools.partial(index.search, theirs, K)
            (ours, found), (peer, expected) = (best_of(call) for call in calls)
            np.testing.assert_allclose(found[0], expected[0], rtol=1e-4)
            cells.append(f"{ours * 1e3:,.1f} ms, {peer / ours:.2f}")
        print(f"| {len(rows):,} of {rows.dtype} | {metric} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["topk", "search"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()
    if "topk" in args.parts:
        time_topk(np.random.default_rng(0))
    if "search" in args.parts:
        time_search(np.random.default_rng(0), args.rows)


if __name__ == "__main__":
    main()
