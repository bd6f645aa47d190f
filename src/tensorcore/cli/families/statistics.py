"""Variances, reductions that skip NaN or masked values, norms and covariances."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

import tensorcore as tc
from tensorcore.cli.samples import draw
from tensorcore.spec.dtypes import Array

_MOST_ERROR = 64  # Epsilons, of a result or of 1.
_SKIPPING = ("nanmean", "nanvar", "nanstd", "nanmin", "nanmax")


def _checked(name: str, x: Array, **options: Any) -> tuple[Array, bool]:
    ours, theirs = (operator.attrgetter(name)(module) for module in (tc, np))
    result, exact = ours(x, **options), theirs(x.astype(np.promote_types(x.dtype, np.float64)), **options)
    tolerance = _MOST_ERROR * np.finfo(result.dtype).eps
    return result, np.allclose(result, exact, rtol=tolerance, atol=tolerance)


def results() -> Iterator[tuple[Array, bool]]:
    for dtype in map(np.dtype, ("float16", "float32", "float64", "complex64", "complex128")):
        # The rows cross the boundaries of chunks and spans, and are shared between threads.
        x = draw(dtype, (9001, 21), "statistics")
        mask = draw(np.dtype(np.float32), x.shape, "mask") < 0.75
        mask[:, :2] = True
        gappy = np.where(mask, x, np.nan)
        for axis in (None, 0, 1):
            yield _checked("var", x, axis=axis)
            yield _checked("std", x, axis=axis, ddof=1, where=mask)
            yield _checked("nansum", abs(gappy.real) / 4, axis=axis)
            yield from (_checked(name, gappy, axis=axis) for name in _SKIPPING)
            yield _checked("linalg.norm", x, axis=axis)
        yield from (_checked("linalg.norm", x, ord=order, axis=1) for order in (1, np.inf))
        yield _checked("cov", x, rowvar=False)
        yield _checked("cov", x[:, :5].T, aweights=mask[:, -1] + 0.5)
