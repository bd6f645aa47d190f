"""matmul, dot and gemm."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import dtypes
from tensorcore._kernels import Panels
from tensorcore.backends.devices import DeviceArray, backend_for
from tensorcore.backends.protocol import Backend, Operand, Product, Shape
from tensorcore.backends.registry import CUDA
from tensorcore.dtypes import Array, DType
from tensorcore.ops.dispatch import operation
from tensorcore.ops.elementwise import elementwise
from tensorcore.ops.operands import (
    broadcast,
    cast_scalar,
    check_out,
    compute_type,
    from_number,
    is_number,
    present,
    target_of,
    to_operand,
    to_scalar,
    to_strong_operand,
)
from tensorcore.ops.packing import PackedMatrix


def _right_operand(name: str, b: Any) -> tuple[Operand, Panels | None]:
    return (b._matrix, b._panels) if isinstance(b, PackedMatrix) else (to_strong_operand(name, b), None)


def _check_alignment(name: str, a: Shape, b: Shape) -> None:
    if not a or not b:
        raise ValueError(f"{name}: shapes {a} and {b} include a scalar; did you mean tc.scale?")
    rows = b[-2] if len(b) > 1 else b[0]
    if a[-1] != rows:
        hint = f"; did you mean b.{'T' if len(b) == 2 else 'mT'}?" if a[-1] == b[-1] else ""
        raise ValueError(f"{name}: shapes {a} and {b} do not align ({a[-1]} != {rows}){hint}")


def _product_shape(name: str, a: Shape, b: Shape) -> Shape:
    _check_alignment(name, a, b)
    try:
        stack = broadcast(name, a[:-2], b[:-2])
    except ValueError:
        raise ValueError(f"{name}: the stacks of shapes {a} and {b} cannot be broadcast together") from None
    return (*stack, *a[-2:-1], *(b[-1:] if len(b) > 1 else ()))


def _run(name: str, request: Product, out: Any, backend: str | Backend | None, is_packed: bool) -> Any:
    asked, out = out, target_of(name, out)
    check_out(name, out, request.dtype, request.shape)
    result = backend_for(name, backend, request.a, request.b, request.addend, out)._product(request, out)
    others = (request.a, request.addend, out)
    if is_packed and isinstance(result, DeviceArray) and not any(isinstance(x, DeviceArray) for x in others):
        result = result.read()  # A matrix that was packed on a GPU is no Tensor, so none comes out.
    return present(result, asked)


def _matmul(name: str, a: Any, b: Any, out: Any, dtype: DTypeLike | None, backend: str | Backend | None) -> Any:
    left, (right, panels) = to_strong_operand(name, a), _right_operand(name, b)
    shape = _product_shape(name, left.shape, right.shape)
    request = Product(left, right, compute_type(name, (left, right), dtype), shape, panels=panels)
    return _run(name, request, out, backend, isinstance(b, PackedMatrix))


@operation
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
    return _matmul("matmul", a, b, out, dtype, backend)


@operation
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
    left: Any = to_operand("dot", a)
    right: Any = b if isinstance(b, PackedMatrix) else to_operand("dot", b)
    if is_number(left) or is_number(right) or not left.shape or not right.shape:
        return elementwise("dot", "multiply", (left, right), out, dtype, backend)
    if len(left.shape) == 1 or len(right.shape) <= 2:
        return _matmul("dot", left, right, out, dtype, backend)

    # Every matrix of `a` meets every matrix of `b`: a broadcast product, whose rows then move ahead of b's stack.
    _check_alignment("dot", left.shape, right.shape)
    asked, out = out, target_of("dot", out)
    placed = [x for x in (left, right, out) if isinstance(x, DeviceArray)]
    is_on_gpu = bool(placed) and all(x.backend is CUDA for x in placed)
    if placed and not is_on_gpu and (isinstance(right, DeviceArray) or out is not None):
        raise TypeError("dot: with b or out on a device, b may have at most two axes; use tc.matmul for stacks")
    compute = compute_type("dot", (left, right), dtype)
    shape = (*left.shape[:-1], *right.shape[:-2], right.shape[-1])
    if placed and not is_on_gpu:
        # Side by side, b's matrices are one, and an element's bits do not depend on the other columns.
        wide = np.moveaxis(right, -2, 0).reshape(right.shape[-2], math.prod(shape[len(left.shape) - 1 :]))
        return _matmul("dot", left, wide, None, compute, backend).call("reshape", shape)[0]
    check_out("dot", out, compute, shape)
    chosen, result = backend_for("dot", backend, left, right, out), out
    if out is None:
        result = CUDA.gpu_for("dot", placed).empty(shape, compute) if placed else np.empty(shape, compute)
    axes = list(range(len(shape)))
    axes.insert(-1, axes.pop(left.ndim - 2))
    target = (
        result.call("transpose", axes)[0] if isinstance(result, DeviceArray) else np.asarray(result).transpose(axes)
    )
    spread = left.reshape(*left.shape[:-2], *[1] * (right.ndim - 2), *left.shape[-2:])
    chosen._product(Product(spread, right, compute, target.shape), target)
    return present(result, asked)


def _factor(value: Any, compute: DType) -> Array | None:
    """A scalar of `gemm` in the accumulator's type, or None if it is 1."""
    working = dtypes.accumulator_of(compute)
    value = value.read() if isinstance(value, DeviceArray) else value
    factor = from_number(value, working) if is_number(value) else cast_scalar(np.asarray(value), working)
    return None if factor == 1 else factor


def _is_zero(factor: Array) -> bool:
    """By its bits, since a comparison takes a subnormal for zero in flush-to-zero mode."""
    words = factor.reshape(1).view(f"u{factor.real.itemsize}")
    return not (words << 1 if factor.dtype.kind in "fc" else words).any()


@operation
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
        Broadcasts to the product's shape. It is not read if `beta` is 0.
    alpha, beta : scalar
        They promote together with `a`, `b` and `c` to one compute type.
    out, dtype, backend
        As for `matmul`. ``out=c`` updates `c` in place.

    Examples
    --------
    >>> tc.gemm(np.eye(2), [[1.0, 2.0], [3.0, 4.0]], [10.0, 20.0], alpha=2)
    array([[12., 24.],
           [16., 28.]])
    """
    left, (right, panels) = to_strong_operand("gemm", a), _right_operand("gemm", b)
    shape = _product_shape("gemm", left.shape, right.shape)
    alpha, beta = to_scalar("gemm", "alpha", alpha), to_scalar("gemm", "beta", beta)
    addend: Any = None if c is None else to_operand("gemm", c)
    # The whole numbers 0 and 1 only switch a term off or on, so they leave a bool product bool.
    factors = [x for x in ((alpha,) if c is None else (alpha, beta)) if not (type(x) is int and x in (0, 1))]
    compute = compute_type("gemm", [left, right, *factors, *([] if c is None else [addend])], dtype)
    scale = None
    if addend is not None:
        addend = from_number(addend, compute) if is_number(addend) else addend
        if broadcast("gemm", shape, addend.shape) != shape:
            raise ValueError(f"gemm: c has shape {addend.shape}, which does not broadcast to the product's {shape}")
        scale = _factor(beta, compute)
        if scale is not None and _is_zero(scale):
            addend = scale = None
    request = Product(left, right, compute, shape, _factor(alpha, compute), scale, addend, panels)
    return _run("gemm", request, out, backend, isinstance(b, PackedMatrix))
