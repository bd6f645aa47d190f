"""matmul, dot and gemm. The binding runs them, and comes here for other backends."""

from __future__ import annotations

import functools
import math
import sys
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.cpu.backend import CpuBackend
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Backend, Operand
from tensorcore.backends.protocol import Product as Product  # The binding finds it here.
from tensorcore.backends.routing import backend_for
from tensorcore.ops import coercion
from tensorcore.ops.elementwise import Function, positive, running
from tensorcore.ops.generated import functions
from tensorcore.spec.dtypes import DType, accumulator_of


def multiply_elsewhere(
    name: str, request: Product[Operand], out: Operand | None, backend: str | Backend | None, is_packed: bool
) -> Operand:
    result = backend_for(name, backend, request.a, request.b, request.addend, out)._product(request, out)
    others = (request.a, request.addend, out)
    if is_packed and isinstance(result, DeviceArray) and not any(isinstance(x, DeviceArray) for x in others):
        return result.read()  # A matrix that was packed on a device is no Tensor, so none comes out.
    return result


def multiply_in_steps(
    name: str, request: Product[Operand], out: Operand | None, backend: str | Backend | None, is_packed: bool
) -> Any:
    """For arrays as alpha or beta, which only the CPU's product of matrices applies. The steps round as that does."""
    dtype, working = request.dtype, accumulator_of(request.dtype)
    chosen = backend_for(name, backend, request.a, request.b, request.addend, request.alpha, request.beta, out)
    if isinstance(chosen, CpuBackend) and min(request.a.ndim, request.b.ndim) > 1:
        return chosen._product(request, out)

    def is_kept(x: Operand) -> bool:
        return dtype in (working, x.dtype) or x.dtype.itemsize == 1

    def rounded(x: Operand) -> Operand:
        return x if is_kept(x) else positive(x, ..., dtype=dtype, backend=backend)

    if not is_kept(request.b):
        request = request.unpacked()
    product = Product(rounded(request.a), rounded(request.b), working, request.shape, panels=request.panels)
    total = multiply_elsewhere(name, product, None, backend, is_packed)
    if request.alpha is not None:
        total = functions.multiply(total, request.alpha, ..., dtype=working, backend=backend)
    if request.addend is not None:
        term = rounded(request.addend)
        if request.beta is not None:
            term = functions.multiply(term, request.beta, ..., dtype=working, backend=backend)
        total = functions.add(total, term, ..., dtype=working, backend=backend)
    if out is None and dtype == working:
        return total
    if dtype.kind == "b":
        return functions.logical_or(total, False, out, backend=backend)
    return positive(total, out, dtype=dtype, backend=backend)


def _view(x: Operand, method: str, argument: Any) -> Any:
    return x.call(method, argument)[0] if isinstance(x, DeviceArray) else getattr(x, method)(argument)


def dot_of_stacks(a: Operand, b: Operand, dtype: DType, out: Operand | None, backend: str | Backend | None) -> Operand:
    """Every matrix of `a` meets every matrix of `b`: a broadcast product, whose rows then move ahead of b's stack."""
    shape = (*a.shape[:-1], *b.shape[:-2], b.shape[-1])
    placed = [x for x in (a, b, out) if isinstance(x, DeviceArray)]
    if not all(x.writes_views for x in placed):
        if isinstance(b, DeviceArray) or out is not None:
            raise TypeError("dot: with b or out on a device, b may have at most two axes; use tc.matmul for stacks")
        # Side by side, b's matrices are one, and an element's bits do not depend on the other columns.
        wide = np.moveaxis(b, -2, 0).reshape(b.shape[-2], math.prod(shape[a.ndim - 1 :]))
        result: Operand = _view(matmul(a, wide, dtype=dtype, backend=backend), "reshape", shape)
        return result
    _kernels.check_out("dot", out, dtype, shape)
    chosen = backend_for("dot", backend, a, b, out)
    if out is None:
        out = placed[0].device._empty(shape, dtype) if placed else np.empty(shape, dtype)
    axes = list(range(len(shape)))
    axes.insert(-1, axes.pop(a.ndim - 2))
    target = _view(out, "transpose", axes)
    spread = _view(a, "reshape", (*a.shape[:-2], *[1] * (b.ndim - 2), *a.shape[-2:]))
    chosen._product(Product(spread, b, dtype, target.shape), target)
    return out


def _product(function: Function) -> Function:
    operation = _kernels.ProductOperation(function, coercion, sys.modules[__name__])
    return cast(Function, functools.update_wrapper(operation, function))


def _dot(function: Function) -> Function:
    operation = _kernels.DotOperation(function, coercion, sys.modules[__name__], running("multiply", function))
    return cast(Function, functools.update_wrapper(operation, function))


@_product
def matmul(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """The matrix product, as `numpy.matmul`.

    Parameters
    ----------
    a : array_like
    b : array_like or PackedMatrix
        Either may be a vector or a stack of matrices; stacks broadcast.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in and return. Without it, a product of int8 matrices is int8 and wraps, as in NumPy.
    backend : str or backend, optional

    Examples
    --------
    >>> x = np.full((1, 4), 100, np.int8)
    >>> tc.matmul(x, x.T, dtype="int32")
    array([[40000]], dtype=int32)
    """


@_dot
def dot(
    a: Any, b: Any, out: Any = None, *, dtype: DTypeLike | None = None, backend: str | Backend | None = None
) -> Any:
    """The sum of products over the last axis of `a` and the second-to-last of `b`, as `numpy.dot`.

    A scalar operand multiplies. The parameters are those of `matmul`.

    Examples
    --------
    >>> tc.dot([1.0, 2.0], [3.0, 4.0])
    np.float64(11.0)
    """


@_product
def gemm(
    a: Any,
    b: Any,
    c: Any = None,
    *,
    alpha: Any = 1,
    beta: Any = 1,
    out: Any = None,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``alpha * matmul(a, b) + beta * c``, without a temporary for the product.

    Parameters
    ----------
    a, b : array_like
        As for `matmul`.
    c : array_like, optional
        Broadcasts to the product's shape. It is not read if `beta` is the scalar 0.
    alpha, beta : scalar or array_like
        Arrays broadcast to the product's shape, as scales for each row or column do. They promote together with
        `a`, `b` and `c` to one compute type.
    out, dtype, backend
        As for `matmul`. ``out=c`` updates `c` in place.

    Examples
    --------
    >>> tc.gemm(np.eye(2), [[1.0, 2.0], [3.0, 4.0]], [10.0, 20.0], alpha=2)
    array([[12., 24.],
           [16., 28.]])
    """
