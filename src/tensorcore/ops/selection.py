"""`topk` and `search`."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np

from tensorcore._kernels import Holder, plain_topk
from tensorcore.backends.protocol import Backend, Operand, Search, Selection
from tensorcore.backends.routing import backend_for
from tensorcore.memref.layout import integer
from tensorcore.ops.coercion import to_operand
from tensorcore.spec import promotion
from tensorcore.spec.dtypes import Array, DType, UnsupportedError, accumulator_of, element_type, kind_of, name_of

_METRICS = ("dot", "l2", "hamming")
_INT32 = np.dtype(np.int32)
# With wider rows of bytes, a score could overflow int32. A difference between int8 and uint8 can exceed a byte.
_MOST_BYTES, _MOST_MIXED_BYTES = 2**15, 2**13


def _operand(name: str, x: Any) -> Operand:
    return to_operand(name, x._data if isinstance(x, Holder) else x)


def _count(name: str, k: SupportsIndex, most: int, what: str) -> int:
    count = integer(name, "k", k)
    if not 0 <= count <= most:
        raise ValueError(f"{name}: k is {count}, but must be from 0 to {most}, the number of {what}")
    return count


def _like(results: tuple[Array, Array], *arguments: Any) -> tuple[Any, Any]:
    for x in arguments:
        if isinstance(x, Holder):
            return x._wrap_local(results[0]), x._wrap_local(results[1])  # type: ignore[attr-defined]
    return results


def _nothing(shape: tuple[int, ...], dtype: DType) -> tuple[Array, Array]:
    return np.empty(shape, dtype), np.empty(shape, np.int64)


def topk(
    x: Any, k: SupportsIndex, axis: SupportsIndex = -1, largest: bool = True, *, backend: str | Backend | None = None
) -> tuple[Any, Any]:
    """The `k` largest or smallest values along an axis, best first, and their indices.

    Equal values go in the order of their indices, zeros of both signs are equal, and NaN is the largest value.

    Parameters
    ----------
    x : array_like
        Of any real dtype. A Tensor may be on the CPU or on a pool.
    k : int
    axis : int
    largest : bool
    backend : str or backend, optional

    Returns
    -------
    values, indices
        They have the shape of `x`, with `k` along the axis. The indices are int64. Tensors are on the CPU.

    Examples
    --------
    >>> tc.topk([3, 9, 4, 9], 3)
    (array([9, 9, 4]), array([1, 3, 2]))
    """
    if backend is None and (found := plain_topk(x, k, axis, largest)):
        return found
    values = _operand("topk", x)
    if kind_of(dtype := element_type("topk", values.dtype)) == "c":
        raise UnsupportedError(f"topk: {name_of(dtype)} has no order; pass abs(x) or x.real")
    along = np.lib.array_utils.normalize_axis_index(integer("topk", "axis", axis), values.ndim, "topk")
    count = _count("topk", k, values.shape[along], "values along the axis")
    chosen = backend_for("topk", backend, values)
    if count == 0 or 0 in values.shape:
        return _like(_nothing((*values.shape[:along], count, *values.shape[along + 1 :]), dtype), x)
    return _like(chosen._select(Selection(values, count, along, bool(largest))), x)


def _score_type(metric: str, queries: Operand, rows: Operand) -> DType:
    types = [element_type("search", x.dtype) for x in (queries, rows)]
    given = f"the queries are {name_of(types[0])} and the rows {name_of(types[1])}"
    are_bytes = [kind_of(dtype) in "iu" and dtype.itemsize == 1 for dtype in types]
    if metric == "hamming" and types != [np.uint8, np.uint8]:
        raise UnsupportedError(f"search: 'hamming' takes bits that np.packbits has packed in uint8, but {given}")
    if all(are_bytes):
        most = _MOST_MIXED_BYTES if metric == "l2" and types[0] != types[1] else _MOST_BYTES
        if rows.shape[1] > most:
            raise ValueError(
                f"search: rows of {rows.shape[1]} bytes are too wide; {metric!r} takes {most} where {given}"
            )
        return _INT32
    reals = [accumulator_of(dtype) for dtype in types if kind_of(dtype) == "f"]
    if len(reals) + sum(are_bytes) < 2:
        raise UnsupportedError(f"search: {metric!r} takes real floats and 8-bit integers, but {given}")
    return promotion.promote(reals)


def search(
    queries: Any, rows: Any, k: SupportsIndex, metric: str = "dot", *, backend: str | Backend | None = None
) -> tuple[Any, Any]:
    """The `k` nearest rows to each query, nearest first. It is exact, and never holds all the scores.

    Equal scores go in the order of their indices, and NaN is the largest score. The answer for a query does not depend
    on the other queries, the threads or the shards.

    Parameters
    ----------
    queries : array_like
        A matrix with a query in each row, or one query.
    rows : array_like
        A matrix of the same width: an array, a memory map, or a Tensor on the CPU or on a pool.
    k : int
    metric : {"dot", "l2", "hamming"}
        The largest dot product, the least squared distance, or the fewest differing bits in rows of packed uint8.
    backend : str or backend, optional

    Returns
    -------
    scores, indices
        `k` of each for each query. Scores are int32 if both operands are 8-bit integers, float64 if either is, and
        otherwise float32. The indices are int64. Tensors are on the CPU.

    Notes
    -----
    With ``t`` as their type, the scores of "dot" have the bits of ``matmul(queries, rows.T, dtype=t)``, and those of
    "l2" the bits of ``sum(square(subtract(query, rows, dtype=t)), -1)``. A 1-D query counts as a matrix of one row, and
    gives 1-D results. The shortcut ``|q|² + |r|² - 2 q·r`` loses precision for near neighbours, so it only rules rows
    out. It rules out fewer if they lie far from the origin, compared with their distances from each other.

    Examples
    --------
    >>> tc.search([[1.0, 0.0]], [[0.0, 1.0], [3.0, 0.0], [1.0, 1.0]], 2, "l2")
    (array([[1., 2.]]), array([[2, 0]]))
    """
    if not isinstance(metric, str) or metric not in _METRICS:
        raise ValueError(f"search: there is no metric {metric!r}; choose from {', '.join(map(repr, _METRICS))}")
    wanted, known = _operand("search", queries), _operand("search", rows)
    if wanted.ndim not in (1, 2) or known.ndim != 2:
        raise ValueError(f"search: queries and rows must be matrices, but have shapes {wanted.shape} and {known.shape}")
    if wanted.shape[-1] != known.shape[1]:
        raise ValueError(f"search: a query has {wanted.shape[-1]} values, but a row has {known.shape[1]}")
    dtype, count = _score_type(metric, wanted, known), _count("search", k, known.shape[0], "rows")
    chosen, shape = backend_for("search", backend, known), (*wanted.shape[:-1], count)
    if 0 in shape:
        return _like(_nothing(shape, dtype), queries, rows)
    local = wanted if isinstance(wanted, np.ndarray) else wanted.read()
    scores, indices = chosen._select(Search(np.atleast_2d(local), known, count, metric, dtype))
    return _like((scores.reshape(shape), indices.reshape(shape)), queries, rows)
