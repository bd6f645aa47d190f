"""Reductions over no, one, several or all axes."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import dtypes
from tensorcore.backends.devices import backend_for
from tensorcore.backends.protocol import Backend, Operand, Reduce
from tensorcore.dtypes import DType
from tensorcore.ops.dispatch import operation
from tensorcore.ops.operands import check_out, present, target_of, to_strong_operand

Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None

_OPS = ("sum", "prod", "max", "min", "and", "or", "xor")
_POSITIONS = ("argmax", "argmin")
_WITHOUT_IDENTITY = ("max", "min", *_POSITIONS)


def _axes(op: str, axis: Axes, ndim: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(ndim))
    axes = []
    for given in axis if isinstance(axis, tuple) and op not in _POSITIONS else (axis,):
        if isinstance(given, bool) or not isinstance(given, SupportsIndex):
            raise TypeError(f"{op}: an axis must be an integer, not {type(given).__name__}")
        index = operator.index(given)
        if ndim == 0 and given is axis and index in (0, -1) and op != "mean":
            return ()  # NumPy lets a scalar pass for a vector here.
        if not -ndim <= index < ndim:
            raise np.exceptions.AxisError(index, ndim, op)
        axes.append(index % ndim)
    if len(set(axes)) < len(axes):
        raise ValueError(f"{op}: axis {axis} names an axis twice")
    return tuple(sorted(axes))


def _compute_type(op: str, source: DType, dtype: DTypeLike | None) -> DType:
    exact = dtypes.kind_of(source) in "bui" and not dtypes.is_128_bit(source)
    if dtype is not None:
        if op in _WITHOUT_IDENTITY:
            raise TypeError(f"{op}: takes no dtype, because its result is one of the values")
        compute = dtypes.element_type(op, dtype)
        dtypes.check_cast(op, "the values", source, compute)
    elif exact and op == "mean":
        compute = np.dtype(np.float64)
    elif exact and op in ("sum", "prod"):
        compute = np.dtype(np.uint64 if source.kind == "u" else np.int64)
    else:
        compute = source
    inexact = dtypes.kind_of(compute) in "fc"
    if op in ("and", "or", "xor") and inexact:
        raise TypeError(f"{op}: a bitwise reduction needs integers or bool, not {dtypes.name_of(compute)}")
    if (op == "mean" and not inexact) or (op in _POSITIONS and dtypes.is_128_bit(compute)):
        raise TypeError(f"{op}: cannot be computed in {dtypes.name_of(compute)}")
    return compute


def reduce_request(op: str, x: Any, axis: Axes, dtype: DTypeLike | None, keepdims: bool) -> Reduce:
    """Check a reduction of anything that has a shape and a dtype."""
    axes = _axes(op, axis, len(x.shape))
    compute = _compute_type(op, dtypes.element_type(op, x.dtype), dtype)
    if op in _WITHOUT_IDENTITY and any(x.shape[i] == 0 for i in axes):
        raise ValueError(f"{op}: there are no values to choose from: shape {x.shape} is empty along axes {axes}")
    shape = tuple(1 if i in axes else extent for i, extent in enumerate(x.shape) if keepdims or i not in axes)
    return Reduce(op, x, axes, compute, np.dtype(np.intp) if op in _POSITIONS else compute, shape)


def _is_unsigned(out: Any) -> bool:
    return hasattr(out, "dtype") and dtypes.kind_of(out.dtype) == "u"


def _values(op: str, x: Any, dtype: DTypeLike | None) -> Operand:
    """A list has no dtype of its own, so an empty one suits any `dtype`, and one of integers an unsigned one too."""
    values = to_strong_operand(op, x)
    if dtype is None or not isinstance(x, list | tuple | range):
        return values
    if not values.size:
        return np.empty(values.shape, np.bool_)
    is_natural = values.dtype.kind == "i" and values.min() >= 0
    return values.astype(np.uint64) if is_natural and dtypes.kind_of(dtypes.element_type(op, dtype)) == "u" else values


def _reduce(
    op: str, x: Any, axis: Axes, dtype: DTypeLike | None, out: Any, keepdims: bool, backend: str | Backend | None
) -> Any:
    request = reduce_request(op, _values(op, x, dtype), axis, dtype, keepdims)
    asked, out = out, target_of(op, out)
    # A count or a position is never negative, so it suits an unsigned `out` too.
    is_count = op in _POSITIONS or (request.x.dtype == np.bool_ and dtype is None and request.dtype.kind == "i")
    check_out(op, out, np.dtype(np.uint64) if is_count and _is_unsigned(out) else request.dtype, request.shape)
    return present(backend_for(op, backend, request.x, out)._reduce(request, out), asked)


@operation
def sum(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The sum, blocked and pairwise along every axis.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all of them by default.
    dtype : dtype, optional
        The type to compute in and return. By default that of `x`, with bool and integers widened to 64 bits.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap `x`.
    keepdims : bool
        Keep the reduced axes, with length one.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    >>> tc.sum([2**62, 2**62], dtype=tc.int128)
    9223372036854775808
    """
    return _reduce("sum", x, axis, dtype, out, keepdims, backend)


@operation
def prod(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The product. The parameters are those of `sum`.

    Examples
    --------
    >>> tc.prod([2, 3, 4])
    np.int64(24)
    """
    return _reduce("prod", x, axis, dtype, out, keepdims, backend)


@operation
def mean(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The sum divided by the count; integers give float64, and no values give NaN. The parameters are those of `sum`.

    Examples
    --------
    >>> tc.mean([[1, 2], [3, 5]], axis=1)
    array([1.5, 4. ])
    """
    return _reduce("mean", x, axis, dtype, out, keepdims, backend)


@operation
def max(
    x: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, *, backend: str | Backend | None = None
) -> Any:
    """The largest value. NaN wins, and -0 is below +0. The parameters are those of `sum`.

    Examples
    --------
    >>> tc.max([[1, 7], [3, 4]], axis=0)
    array([3, 7])
    """
    return _reduce("max", x, axis, None, out, keepdims, backend)


@operation
def min(
    x: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, *, backend: str | Backend | None = None
) -> Any:
    """The smallest value. NaN wins, and -0 is below +0. The parameters are those of `sum`.

    Examples
    --------
    >>> tc.min([1.0, np.nan])
    np.float64(nan)
    """
    return _reduce("min", x, axis, None, out, keepdims, backend)


@operation
def argmax(
    x: Any,
    axis: SupportsIndex | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The index of the first NaN, or else of the first largest value.

    `axis` is one axis, or None for an index into the flattened array. The other parameters are those of `sum`.

    Examples
    --------
    >>> tc.argmax([1, 7, 7])
    np.int64(1)
    """
    return _reduce("argmax", x, axis, None, out, keepdims, backend)


@operation
def argmin(
    x: Any,
    axis: SupportsIndex | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The index of the first NaN, or else of the first smallest value.

    `axis` is one axis, or None for an index into the flattened array. The other parameters are those of `sum`.

    Examples
    --------
    >>> tc.argmin([[4, 2], [1, 3]], axis=1)
    array([1, 0])
    """
    return _reduce("argmin", x, axis, None, out, keepdims, backend)


@operation
def reduce(
    x: Any,
    op: str,
    axis: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    backend: str | Backend | None = None,
) -> Any:
    """Reduce with the operation that `op` names.

    `op` is "sum", "prod", "max" or "min", or for integers and bool "and", "or" or "xor". The other parameters are
    those of `sum`.

    Examples
    --------
    >>> tc.reduce(np.uint8([1, 3, 7]), "xor")
    np.uint8(5)
    """
    if not isinstance(op, str) or op not in _OPS:
        raise ValueError(f"reduce: there is no reduction {op!r}; choose from {', '.join(_OPS)}")
    return _reduce(op, x, axis, dtype, out, keepdims, backend)
