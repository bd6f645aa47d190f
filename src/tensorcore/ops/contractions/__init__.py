"""einsum and the products that are special cases of it, and convolve and correlate.

formula/equations.py says which axes go together, and formula/pairings.py breaks that into sums and products of two
operands.
"""

from __future__ import annotations

import functools
import operator
from typing import Any

from numpy.typing import DTypeLike

from tensorcore._kernels import ContractionOperation, CorrelationOperation
from tensorcore.backends.protocol import Backend
from tensorcore.formula import equations
from tensorcore.ops.contractions.requests import Pair, plan_correlation, plan_einsum, run_correlation, run_einsum
from tensorcore.ops.operation import operation

__all__ = ["convolve", "correlate", "einsum", "inner", "outer", "tensordot", "vdot", "vecdot"]

_TENSORDOT = Pair("tensordot", equations.of_tensordot)
_INNER = Pair("inner", equations.of_inner)
_VDOT = Pair("vdot", equations.of_inner, flattens=True, conjugates=True)
_OUTER = Pair("outer", equations.of_outer, flattens=True)
_VECDOT = Pair("vecdot", equations.of_vecdot, conjugates=True)


@operation(ContractionOperation, plan_einsum)
def einsum(
    *operands: Any,
    out: Any = None,
    dtype: DTypeLike | None = None,
    order: str = "K",
    casting: str = "safe",
    optimize: Any = False,
    backend: str | Backend | None = None,
) -> Any:
    """Sums of products in Einstein's notation, as `numpy.einsum`.

    Parameters
    ----------
    *operands
        The subscripts and then the arrays; or each array followed by a list of numbers, and at last the result's.
        There may be 63 arrays.
    out : array, optional
        Receives the result. Without `dtype`, it takes part in promotion. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in and return.
    order : {"K", "C", "F", "A"}
        The result's layout.
    casting : {"safe", "no", "equiv", "same_kind", "unsafe"}
        The casts that are allowed from the operands to `dtype`, and from there to `out`.
    optimize : optional
        Operands are always taken in pairs, in an order that follows from the subscripts and the shapes. Only a path
        from `numpy.einsum_path` changes that. A limit, as in ``("greedy", 10_000)``, bounds the elements of the
        blocks in which the CPU makes intermediate results.
    backend : str or backend, optional

    Returns
    -------
    array
        A view, if there is one operand and nothing is summed.

    Examples
    --------
    >>> x = np.arange(6.0).reshape(2, 3)
    >>> tc.einsum("ij,kj->ik", x, x)
    array([[ 5., 14.],
           [14., 50.]])
    """
    return run_einsum(operands, out, dtype, order, casting, optimize, backend)


@operation(ContractionOperation, _TENSORDOT.plan, gives_arrays=True)
def tensordot(a: Any, b: Any, axes: Any = 2, *, out: Any = None, backend: str | Backend | None = None) -> Any:
    """The sum of products over pairs of axes, as `numpy.tensordot`.

    `axes` is how many of the last axes of `a` meet the first of `b`, or else a list of axes for each. The other
    parameters are those of `matmul`.

    Examples
    --------
    >>> tc.tensordot(np.ones((2, 3, 4)), np.ones((4, 3)), ([1, 2], [1, 0]))
    array([12., 12.])
    """
    return _TENSORDOT.run(a, b, out, backend, axes)


@operation(ContractionOperation, _INNER.plan)
def inner(a: Any, b: Any, /, *, out: Any = None, backend: str | Backend | None = None) -> Any:
    """The sum of products over the last axis of each, as `numpy.inner`. The other parameters are those of `matmul`.

    Examples
    --------
    >>> tc.inner([[1, 2], [3, 4]], [10, 1])
    array([12, 34])
    """
    return _INNER.run(a, b, out, backend)


@operation(ContractionOperation, _VDOT.plan, flattens=True)
def vdot(a: Any, b: Any, /, *, out: Any = None, backend: str | Backend | None = None) -> Any:
    """The dot product of the flattened arrays, with `a` conjugated, as `numpy.vdot`.

    The other parameters are those of `matmul`.

    Examples
    --------
    >>> tc.vdot([1j, 2], [1j, 2])
    np.complex128(5+0j)
    """
    return _VDOT.run(a, b, out, backend)


@operation(ContractionOperation, _OUTER.plan, flattens=True)
def outer(a: Any, b: Any, out: Any = None, *, backend: str | Backend | None = None) -> Any:
    """Each value of `a` times each of `b`, as `numpy.outer`. The other parameters are those of `matmul`.

    Examples
    --------
    >>> tc.outer([1, 2], [10, 20])
    array([[10, 20],
           [20, 40]])
    """
    return _OUTER.run(a, b, out, backend)


@operation(ContractionOperation, _VECDOT.plan)
def vecdot(
    x1: Any,
    x2: Any,
    /,
    out: Any = None,
    *,
    axis: int = -1,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The dot products of the vectors along `axis`, with `x1` conjugated, as `numpy.vecdot`. Other axes broadcast.

    With `keepdims`, the result has that axis with length one. The other parameters are those of `matmul`.

    Examples
    --------
    >>> x = np.array([[3.0, 4.0], [1.0, 2.0]])
    >>> tc.vecdot(x, x)
    array([25.,  5.])
    """
    return _VECDOT.run(x1, x2, out, backend, operator.index(axis), bool(keepdims), dtype=dtype)


@operation(CorrelationOperation, functools.partial(plan_correlation, "convolve"), reverses=True)
def convolve(a: Any, v: Any, mode: str = "full", *, out: Any = None, backend: str | Backend | None = None) -> Any:
    """The discrete convolution of two vectors, as `numpy.convolve`.

    `mode` is "full" for every overlap, "same" for as many values as the longer vector has, or "valid" for complete
    overlaps only. The other parameters are those of `matmul`.

    Examples
    --------
    >>> tc.convolve([1, 2, 3], [1, 10])
    array([ 1, 12, 23, 30])
    """
    return run_correlation("convolve", a, v, mode, out, backend, reverses=True)


@operation(CorrelationOperation, functools.partial(plan_correlation, "correlate"), reverses=False)
def correlate(a: Any, v: Any, mode: str = "valid", *, out: Any = None, backend: str | Backend | None = None) -> Any:
    """The cross-correlation of two vectors, with `v` conjugated, as `numpy.correlate`.

    The parameters are those of `convolve`.

    Examples
    --------
    >>> tc.correlate([1, 2, 3], [1, 10])
    array([21, 32])
    """
    return run_correlation("correlate", a, v, mode, out, backend, reverses=False)
