"""`cov`."""

from __future__ import annotations

import functools
import math
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.protocol import Backend, Operand, RowSum
from tensorcore.backends.routing import backend_for
from tensorcore.ops import coercion, products
from tensorcore.ops.elementwise import positive
from tensorcore.ops.generated import functions
from tensorcore.ops.operation import checked_target, operation
from tensorcore.ops.scatter import scatter, transposed, view
from tensorcore.spec import promotion
from tensorcore.spec.dtypes import Array, DType, UnsupportedError, accumulator_of, is_inexact, real_part_of
from tensorcore.spec.refusals import bad_type, bad_value


def _table(name: str, x: Any, rowvar: bool) -> Operand:
    """`x` with a row for each observation."""
    x = coercion.to_operand("cov", x)
    if x.ndim > 2:
        raise bad_value(f"cov: {name} has shape {x.shape}, but may have at most 2 axes")
    if x.ndim < 2:
        return cast("Operand", view(x, ..., *[None] * (2 - x.ndim)))
    # NumPy takes a `y` of one row for one variable, whatever `rowvar` says.
    return cast("Operand", transposed(x) if rowvar or (name == "y" and x.shape[0] == 1) else x)


@functools.lru_cache
def _result_type(types: tuple[DType, ...], dtype: DType | None) -> DType:
    result = promotion.compute_type("cov", types if dtype is not None else (*types, promotion.FLOAT64), dtype)
    if not is_inexact(result):
        raise UnsupportedError(f"cov: cannot be computed in {result}; pass a floating dtype")
    return result


def _checked_weights(name: str, given: Any, count: int) -> Array:
    weights = coercion.to_operand("cov", given)
    promotion.check_cast("cov", name, weights.dtype, promotion.FLOAT64)
    weights = np.asarray(weights if isinstance(weights, np.ndarray) else weights.read(), np.float64)
    if name == "fweights" and not np.array_equal(weights, np.rint(weights)):
        raise bad_type("cov: fweights count repeats, so they must be whole numbers; pass other weights as aweights")
    if weights.shape != (count,):
        raise RuntimeError(f"cov: {name} has shape {weights.shape}, but there are {count} observations")
    if functions.nanmin(weights, initial=0) < 0:
        raise bad_value(f"cov: {name} cannot be negative")
    return weights


def _weighted(fweights: Any, aweights: Any, count: int, ddof: int) -> tuple[Array, float, float]:
    """Each observation's weight, their sum, and the degrees of freedom."""
    repeats = None if fweights is None else _checked_weights("fweights", fweights, count)
    importances = None if aweights is None else _checked_weights("aweights", aweights, count)
    weights = functools.reduce(functions.multiply, [w for w in (repeats, importances) if w is not None])
    total = float(functions.sum(weights))
    if total == 0:
        raise ZeroDivisionError("cov: the weights sum to zero")
    if importances is None or ddof == 0:
        return weights, total, total - ddof
    return weights, total, total - ddof * float(products.dot(weights, importances)) / total


@operation(_kernels.Operation)
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    backend: str | Backend | None = None,
) -> Any:
    """The covariance matrix of some variables. The data is centred a block at a time, and never copied whole.

    Parameters
    ----------
    m, y : array_like
        The variables, and optionally more of them. A vector is one variable.
    rowvar : bool
        Whether each row is a variable. If not, each column is.
    bias : bool
        Divide by the number of observations, and not by one less.
    ddof : int, optional
        Divide by that number less this, whatever `bias` says.
    fweights, aweights : array_like, optional
        For each observation, how often it occurred, and how much it counts.
    dtype : dtype, optional
        The type to compute in and return. By default float64, or complex128.
    out : array, optional
    backend : str or backend, optional

    Examples
    --------
    >>> tc.cov([[0, 1, 2], [4, 2, 0]])
    array([[ 1., -2.],
           [-2.,  4.]])
    """
    if ddof is not None and ddof != int(ddof):
        raise bad_value(f"cov: ddof must be a whole number, not {ddof}")
    ddof = int(not bias) if ddof is None else int(ddof)
    tables = [_table("m", m, rowvar)] if y is None else [_table("m", m, rowvar), _table("y", y, rowvar)]
    result_type = _result_type(tuple([x.dtype for x in tables]), None if dtype is None else np.dtype(dtype))
    count, variables = tables[0].shape[0], sum([x.shape[1] for x in tables])
    if tables[0].shape[1] == 0:
        tables, variables = tables[:1], 0
    if tables[-1].shape[0] != count:
        raise bad_value(f"cov: m has {count} observations, but y has {tables[-1].shape[0]}")
    out = checked_target("cov", out, result_type, () if variables == 1 else (variables, variables))
    placed = [x for x in tables if not isinstance(x, np.ndarray)]
    if variables == 0:
        return products.matmul(transposed(tables[0]), tables[0], dtype=result_type, backend=backend)

    working = accumulator_of(result_type)
    if fweights is None and aweights is None:
        freedom: float = count - ddof
        cut, centres = tables, [functions.mean(x, 0, working, None, True, backend=backend) for x in tables]
    else:
        exact, total, freedom = _weighted(fweights, aweights, count, ddof)
        weights: Operand = exact.astype(real_part_of(working), copy=False)
        if placed and not placed[0].mixes_with_host:
            weights = placed[0].device._place(exact.astype(weights.dtype))
        sums = [products.matmul(weights, x, dtype=working, backend=backend) for x in tables]
        cut = [*tables, view(weights, ..., None)]
        centres = [view(functions.divide(x, total, backend=backend), None) for x in sums]

    if placed:
        request = RowSum(scatter, tuple(cut), tuple(centres), working, (variables, variables))
        result: Any = backend_for("cov", backend, *tables)._sum_rows(request)
    else:
        result = scatter(cut, centres, backend)
    if variables == 1:
        result = view(result, 0, 0, ...)
    result = functions.multiply(result, math.inf if freedom <= 0 else 1 / freedom, result, backend=backend)
    if out is None and result_type == working:
        return result
    return positive(result, ... if out is None else out, dtype=result_type, backend=backend)
