"""matmul, dot and gemm."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.cpu.backend import CpuBackend
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Backend, Operand, Product
from tensorcore.backends.routing import backend_for
from tensorcore.ops import elementwise
from tensorcore.ops.coercion import settled, to_operand, to_value, type_of
from tensorcore.ops.elementwise import positive
from tensorcore.ops.generated import functions
from tensorcore.ops.operation import checked_target, operation
from tensorcore.spec.dtypes import DType, Shape, accumulator_of
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.promotion import OperandType, compute_type
from tensorcore.spec.refusals import bad_type, bad_value
from tensorcore.spec.targets import broadcasts_to, common_shape


@functools.lru_cache(typed=True)
def _promoted(name: str, dtype: DType | None, *types: OperandType) -> DType:
    return compute_type(name, types, dtype, in_turn=True)


def _compute_type(
    name: str, dtype: DTypeLike | None, a: Any, b: Any, alpha: Any = 1, beta: Any = 1, c: Any = None
) -> DType:
    # The whole numbers 0 and 1 only switch a term off or on, so they leave a bool product bool.
    factors = [x for x in ((alpha,) if c is None else (alpha, beta)) if not (type(x) is int and x in (0, 1))]
    values = (a, b, *factors) if c is None else (a, b, *factors, c)
    return _promoted(name, None if dtype is None else np.dtype(dtype), *map(type_of, values))


def _check_alignment(name: str, a: Shape, b: Shape) -> None:
    if not (a and b):
        raise bad_value(f"{name}: shapes {a} and {b} include a scalar; did you mean tc.scale?")
    if (depth := a[-1]) != (rows := b[max(len(b) - 2, 0)]):
        hint = f"; did you mean b.{'T' if len(b) == 2 else 'mT'}?" if depth == b[-1] else ""
        raise bad_value(f"{name}: shapes {a} and {b} do not align ({depth} != {rows}){hint}")


def _shape_of_product(name: str, a: Shape, b: Shape) -> Shape:
    _check_alignment(name, a, b)
    if (stack := common_shape(a[:-2], b[:-2])) is None:
        raise bad_value(f"{name}: the stacks of shapes {a} and {b} cannot be broadcast together")
    return (*stack, *a[-2:-1], *b[1:][-1:])


def _spread(name: str, parameter: str, x: Operand, shape: Shape) -> Operand:
    if not broadcasts_to(x.shape, shape):
        raise bad_value(f"{name}: {parameter} has shape {x.shape}, which does not broadcast to the product's {shape}")
    return x


def _equals(x: Operand, number: int) -> bool:
    """By its bits, since a comparison takes a subnormal for zero in flush-to-zero mode. A zero may be -0."""
    if not isinstance(x, np.ndarray) or x.ndim or x != number:
        return False
    parts = x.reshape(1).view(f"u{x.real.itemsize}")[number:]
    return x.dtype.kind not in "fc" or not (parts << 1).any()


def _factor(name: str, given: Any) -> Any:
    factor = to_value(name, given)
    return factor.read() if isinstance(factor, DeviceArray) and not factor.shape else factor


def _multiply(
    name: str,
    a: Any,
    b: Any,
    out: Any,
    dtype: DTypeLike | None,
    backend: str | Backend | None,
    alpha: Any = 1,
    beta: Any = 1,
    c: Any = None,
) -> Any:
    is_packed = isinstance(b, _kernels.Packed)
    panels = b._panels if is_packed else None
    a, b = to_operand(name, a), b._matrix if is_packed else to_operand(name, b)
    shape = _shape_of_product(name, a.shape, b.shape)
    alpha, beta, c = _factor(name, alpha), _factor(name, beta), None if c is None else to_value(name, c)
    compute = _compute_type(name, dtype, a, b, alpha, beta, c)
    terms: dict[str, Any] = {}
    for parameter, factor in [("alpha", alpha)] if c is None else [("alpha", alpha), ("beta", beta)]:
        if not (type(factor) is int and factor == 1):
            factor = _spread(name, parameter, settled(factor, accumulator_of(compute)), shape)
            terms[parameter] = None if _equals(factor, 1) else factor
    if c is not None:
        terms["addend"] = _spread(name, "c", settled(c, compute), shape)
        if terms.get("beta") is not None and _equals(terms["beta"], 0):
            terms["beta"] = terms["addend"] = None
    request = Product(a, b, compute, shape, panels=panels, **terms)
    has_arrays = any(x is not None and x.ndim for x in (request.alpha, request.beta))
    run = _multiply_in_steps if has_arrays else _submit
    return run(name, request, checked_target(name, out, compute, shape), backend, is_packed)


def _submit(
    name: str, request: Product[Operand], out: Operand | None, backend: str | Backend | None, is_packed: bool
) -> Operand:
    result = backend_for(name, backend, request.a, request.b, request.addend, out)._product(request, out)
    others = (request.a, request.addend, out)
    if is_packed and isinstance(result, DeviceArray) and not any(isinstance(x, DeviceArray) for x in others):
        return result.read()  # A matrix that was packed on a device is no Tensor, so none comes out.
    return result


def _multiply_in_steps(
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
    total = _submit(name, product, None, backend, is_packed)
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


def _dot_of_stacks(a: Operand, b: Operand, dtype: DType, out: Any, backend: str | Backend | None) -> Operand:
    """Every matrix of `a` meets every matrix of `b`: a broadcast product, whose rows then move ahead of b's stack."""
    shape = (*a.shape[:-1], *b.shape[:-2], b.shape[-1])
    out = checked_target("dot", out, dtype, shape)
    placed = [x for x in (a, b, out) if isinstance(x, DeviceArray)]
    if not all(x.writes_views for x in placed):
        if isinstance(b, DeviceArray) or out is not None:
            raise bad_type("dot: with b or out on a device, b may have at most two axes; use tc.matmul for stacks")
        # Side by side, b's matrices are one, and an element's bits do not depend on the other columns.
        wide = np.moveaxis(b, -2, 0).reshape(b.shape[-2], math.prod(shape[a.ndim - 1 :]))
        result: Operand = _view(matmul(a, wide, dtype=dtype, backend=backend), "reshape", shape)
        return result
    chosen = backend_for("dot", backend, a, b, out)
    if out is None:
        out = placed[0].device._empty(shape, dtype) if placed else np.empty(shape, dtype)
    axes = list(range(len(shape)))
    axes.insert(-1, axes.pop(a.ndim - 2))
    target = _view(out, "transpose", axes)
    spread = _view(a, "reshape", (*a.shape[:-2], *[1] * (b.ndim - 2), *a.shape[-2:]))
    chosen._product(Product(spread, b, dtype, target.shape), target)
    filled: Operand = out
    return filled


@operation(_kernels.ProductOperation, functools.partial(_compute_type, "matmul"))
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
    return _multiply("matmul", a, b, out, dtype, backend)


@operation(_kernels.ProductOperation, functools.partial(_compute_type, "dot"), broadcasts=False)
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
    a = to_value("dot", a)
    if getattr(a, "ndim", 0) and isinstance(b, _kernels.Packed):
        return _multiply("dot", a, b, out, dtype, backend)
    b = to_value("dot", b)
    if not (getattr(a, "ndim", 0) and getattr(b, "ndim", 0)):
        return elementwise.apply("dot", OPERATIONS["multiply"], (a, b), out, dtype, backend)
    if a.ndim == 1 or b.ndim <= 2:
        return _multiply("dot", a, b, out, dtype, backend)
    _check_alignment("dot", a.shape, b.shape)
    return _dot_of_stacks(a, b, _compute_type("dot", dtype, a, b), out, backend)


@operation(_kernels.ProductOperation, functools.partial(_compute_type, "gemm"))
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

    Each of the two terms is rounded in the accumulator's type before they are added, and a factor of 1 is skipped.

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
    return _multiply("gemm", a, b, out, dtype, backend, alpha, beta, c)
