"""`topk`, `search`, and products with narrow packed weights."""

from collections.abc import Iterator

import numpy as np

import tensorcore as tc
from tensorcore.cli.samples import draw
from tensorcore.spec.dtypes import Array

_K = 20


def _checked(found: tuple[Array, Array], scores: Array, largest: bool) -> Iterator[tuple[Array, bool]]:
    exact = scores.astype(np.float64)
    order = np.argsort(-exact if largest else exact, kind="stable")[:, :_K]
    yield found[0], np.array_equal(found[0], np.take_along_axis(scores, order, 1))
    yield found[1], np.array_equal(found[1], order)


def results() -> Iterator[tuple[Array, bool]]:
    for dtype in map(np.dtype, ("int8", "uint8", "float16", "float32", "float64")):
        queries, rows = draw(dtype, (3, 37), "queries"), draw(dtype, (4500, 37), "rows")
        wide = np.dtype(np.int32) if dtype.kind in "iu" else np.promote_types(dtype, np.float32)
        yield from _checked(tc.topk(rows.T, _K), rows.T, True)
        yield from _checked(tc.search(queries, rows, _K), tc.matmul(queries, rows.T, dtype=wide), True)
        distances = tc.sum(tc.square(tc.subtract(queries[:, None], rows, dtype=wide)), -1, wide)
        yield from _checked(tc.search(queries, rows, _K, "l2"), distances, False)
        if dtype == np.uint8:
            differing = np.bitwise_count(queries[:, None] ^ rows).sum(-1)
            yield from _checked(tc.search(queries, rows, _K, "hamming"), differing, False)

        x, weights = draw(dtype, (3, 1300), "activations"), draw(dtype, (1300, 70), "weights")
        scales = draw(np.dtype(np.float32), (70,), "scales")
        product = tc.gemm(x, tc.pack(weights), alpha=scales)
        yield product, np.array_equal(product, tc.matmul(x.astype(product.dtype), weights) * scales)
