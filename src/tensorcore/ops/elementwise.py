"""Elementwise operations, with NumPy's broadcasting and promotion."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.backends.devices import backend_for
from tensorcore.backends.protocol import Backend, Map
from tensorcore.dtypes import kind_of
from tensorcore.ops.dispatch import operation
from tensorcore.ops.operands import (
    broadcast,
    check_out,
    compute_type,
    from_number,
    is_number,
    present,
    target_of,
    to_operand,
    to_scalar,
)


def elementwise(
    name: str, op: str, values: tuple[Any, ...], out: Any, dtype: DTypeLike | None, backend: str | Backend | None
) -> Any:
    """Run the kernel `op` for the public operation `name`."""
    given = [to_operand(name, value) for value in values]
    compute = compute_type(name, given, dtype)
    if op == "divide" and kind_of(compute) in "bui":
        if dtype is not None:
            raise TypeError(f"{name}: the quotient is not an integer, so dtype cannot be {compute}")
        compute = np.dtype(np.float64)
    if op in ("subtract", "negative") and compute == np.bool_:
        raise TypeError(f"{name}: not defined for bool; use ^ or ~, or pass an integer dtype")
    operands: tuple[Any, ...] = tuple(from_number(x, compute) if is_number(x) else x for x in given)
    shape = broadcast(name, *(x.shape for x in operands))
    asked, out = out, target_of(name, out)
    if out is not None:
        check_out(name, out, compute, None)
        # As in NumPy, the operands also broadcast to `out`.
        if len(out.shape) < len(shape) or any(
            n not in (1, m) for n, m in zip(shape[::-1], out.shape[::-1], strict=False)
        ):
            raise ValueError(f"{name}: out has shape {out.shape}, but the result has shape {shape}")
        shape = out.shape
    return present(backend_for(name, backend, *operands, out)._map(Map(op, operands, compute, shape), out), asked)


@operation
def add(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """``a + b``.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in and return. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.add([1, 2], [[10], [20]])
    array([[11, 12],
           [21, 22]])
    """
    return elementwise("add", "add", (a, b), out, dtype, backend)


@operation
def subtract(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """``a - b``. The parameters are those of `add`.

    Examples
    --------
    >>> tc.subtract([5, 7], 2)
    array([3, 5])
    """
    return elementwise("subtract", "subtract", (a, b), out, dtype, backend)


@operation
def multiply(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """``a * b``. The parameters are those of `add`.

    Examples
    --------
    >>> tc.multiply([2, 3], [4, 5])
    array([ 8, 15])
    """
    return elementwise("multiply", "multiply", (a, b), out, dtype, backend)


@operation
def divide(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """``a / b``; integers give float64. The parameters are those of `add`.

    Examples
    --------
    >>> tc.divide([1, 3], 2)
    array([0.5, 1.5])
    """
    return elementwise("divide", "divide", (a, b), out, dtype, backend)


@operation
def maximum(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """The larger of each pair. NaN wins, and -0 is below +0. The parameters are those of `add`.

    Examples
    --------
    >>> tc.maximum([1.0, np.nan], 2.0)
    array([ 2., nan])
    """
    return elementwise("maximum", "maximum", (a, b), out, dtype, backend)


@operation
def minimum(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """The smaller of each pair. NaN wins, and -0 is below +0. The parameters are those of `add`.

    Examples
    --------
    >>> tc.minimum([1.0, 0.0], -0.0)
    array([-0., -0.])
    """
    return elementwise("minimum", "minimum", (a, b), out, dtype, backend)


@operation
def negative(x: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None) -> Any:
    """``-x``. The other parameters are those of `add`.

    Examples
    --------
    >>> tc.negative([1, -2])
    array([-1,  2])
    """
    return elementwise("negative", "negative", (x,), out, dtype, backend)


@operation
def scale(
    x: Any, alpha: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """``x * alpha``, for a scalar `alpha`. The other parameters are those of `add`.

    Examples
    --------
    >>> tc.scale(np.float32([1, 2]), 2.5)
    array([2.5, 5. ], dtype=float32)
    """
    return elementwise("scale", "multiply", (x, to_scalar("scale", "alpha", alpha)), out, dtype, backend)
