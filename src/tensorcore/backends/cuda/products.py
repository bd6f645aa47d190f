"""matmul and gemm on a GPU: which way multiplies which types, and the steps that all the ways share.

An operand is copied if it must be cast or is bool, or if its way can read neither its rows nor its columns. The sums
take scratch memory if K is above `SPAN`, if the result must be cast, or if there is an `alpha` or an addend other than
on tensor cores.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.computation import Computation
from tensorcore.backends.cuda.elementwise import assign, evaluate
from tensorcore.backends.cuda.matmul import cublas, integers, mma, stacks
from tensorcore.backends.cuda.reductions import run_dots, run_reduce
from tensorcore.backends.cuda.values import Parts, apply, convert
from tensorcore.backends.protocol import Product, Reduce
from tensorcore.spec.dtypes import DType, accumulator_of, kind_of
from tensorcore.spec.reductions import REDUCTIONS

# K is cut into spans of this length, whose sums then add up in the tree of `sum`. Tensor cores truncate, so the error
# of one chain grows with its length; and a span of byte products cannot overflow 32 bits. It is part of the result's
# definition, so it cannot follow the other sizes.
SPAN = 16384

# A larger product is done in pieces. This bounds the scratch memory, and keeps every count within 32 bits.
MOST_SUMS = 2**26

_INT8, _UINT8, _INT32, _INT64 = map(np.dtype, ("int8", "uint8", "int32", "int64"))


class _Way(NamedTuple):
    """`multiply` casts the operands to `element`, and gives their sums of products in `sums`."""

    multiply: Callable[[DType, GpuArray, GpuArray, GpuArray], None]
    element: DType
    sums: DType


def _choose_way(a: DType, b: DType, compute: DType) -> _Way:
    def on_tensor_cores(element: DType) -> _Way:
        return _Way(mma.multiply, element, mma.sum_type(element))

    if kind_of(compute) in "fc":
        if compute.itemsize == 2:
            return on_tensor_cores(compute)
        if a == b and a != compute == accumulator_of(a):
            return on_tensor_cores(a)
        return _Way(cublas.multiply, compute, compute)
    if compute in (_INT8, _UINT8):
        return on_tensor_cores(compute)
    for byte in (_INT8, _UINT8):
        if np.can_cast(a, byte) and np.can_cast(b, byte):
            return on_tensor_cores(byte)
    # The low bits of a sum of products depend only on the low bits of the operands.
    word = compute if compute.itemsize >= 4 else _INT32
    return _Way(integers.multiply, word, word)


def run_product(request: Product[GpuArray], out: GpuArray) -> None:
    """Fill `out`, which overlaps no operand, but may be the addend."""
    a, b, addend = request.a, request.b, request.addend
    if a.ndim == 1 or b.ndim == 1:
        _run_with_vector(request, out)
        return
    if addend is not None:
        addend = stacks.cast(addend, request.dtype).broadcast_to(out.shape)
    a, b = (x.broadcast_to((*out.shape[:-2], *x.shape[-2:])) for x in (a, b))
    _run_in_pieces(_choose_way(a.dtype, b.dtype, request.dtype), request._replace(a=a, b=b, addend=addend), out)


def _run_with_vector(request: Product[GpuArray], out: GpuArray) -> None:
    a, b, dtype = request.a, request.b, request.dtype
    x, weights, axis = (a, b, a.ndim - 1) if b.ndim == 1 else (b, a.view((*a.shape, 1), (*a.strides, 0)), b.ndim - 2)
    is_plain = request.alpha is None and request.addend is None and out.dtype == dtype
    sums = out if is_plain else out.device.empty(out.shape, accumulator_of(dtype))
    run_dots(x, weights, x.shape, (axis,), dtype, sums)
    if not is_plain:
        _finish(request, sums, out)


def _run_in_pieces(way: _Way, request: Product[GpuArray], out: GpuArray) -> None:
    spans = -(-request.a.shape[-1] // SPAN)
    if out.size == 1 or out.size * max(spans, 1) <= MOST_SUMS:
        _run_whole(way, request, out)
        return
    # A cut at a power of two leaves both parts aligned.
    extent = max(out.shape)
    axis = out.shape.index(extent) - out.ndim
    middle = 1 << (extent - 1).bit_length() - 1
    for bounds in ((0, middle), (middle, extent)):
        piece = request._replace(
            a=request.a if axis == -1 else stacks.cut(request.a, axis, *bounds),
            b=request.b if axis == -2 else stacks.cut(request.b, axis, *bounds),
            addend=None if request.addend is None else stacks.cut(request.addend, axis, *bounds),
        )
        _run_in_pieces(way, piece, stacks.cut(out, axis, *bounds))


def _run_whole(way: _Way, request: Product[GpuArray], out: GpuArray) -> None:
    a, b, dtype, _, alpha, beta, addend, _ = request
    if 0 < a.shape[-1] <= SPAN and out.dtype == dtype:
        if way.multiply is mma.multiply and dtype in (way.element, way.sums):
            mma.multiply(way.element, a, b, out, alpha, beta, addend)
            return
        if dtype == way.sums and alpha is None and addend is None:
            way.multiply(way.element, a, b, out)
            return
    _finish(request, _sums(way, request, out), out)


def _sums(way: _Way, request: Product[GpuArray], out: GpuArray) -> GpuArray:
    """The plain product, in new memory."""
    gpu, a, b, depth = out.device, request.a, request.b, request.a.shape[-1]
    if depth <= SPAN:
        sums = gpu.empty(out.shape, way.sums)
        if depth:
            way.multiply(way.element, a, b, sums)
        else:
            assign(sums, np.zeros((), way.sums))
        return sums

    partials = gpu.empty((-(-depth // SPAN), *out.shape), way.sums)
    whole, rest = divmod(depth, SPAN)
    for first, count, length in ((0, whole, SPAN), *([(whole, 1, rest)] if rest else [])):
        left, right = (_spans(x, axis, first, count, length) for x, axis in ((a, -1), (b, -2)))
        way.multiply(way.element, left, right, stacks.cut(partials, 0, first, first + count))
    # A count of true products must not wrap to zero.
    is_wider = way.sums == _INT32 and (request.dtype.itemsize == 8 or request.dtype.kind == "b")
    sums = gpu.empty(out.shape, _INT64 if is_wider else way.sums)
    run_reduce(Reduce(REDUCTIONS["sum"], (partials,), partials.shape, (0,), sums.dtype, sums.dtype, out.shape), sums)
    return sums


def _spans(x: GpuArray, axis: int, first: int, count: int, length: int) -> GpuArray:
    """Some spans of `x` along `axis`, as a new first axis."""
    span = stacks.cut(x, axis, first * SPAN, first * SPAN + length)
    return span.view((count, *span.shape), (SPAN * x.strides[axis], *span.strides))


@functools.cache
def _last_steps(dtype: DType, names: tuple[str, ...]) -> Computation:
    """``alpha * sums + beta * addend``. Its inputs are the sums, and then those of the others that are in `names`."""
    working = accumulator_of(dtype)

    def function(sums: Parts, *values: Parts) -> list[Parts]:
        given = dict(zip(names, values, strict=True))

        def scaled(value: Parts, factor: str) -> Parts:
            return apply("multiply", working, value, given[factor]) if factor in given else value

        total = scaled(sums, "alpha")
        if "addend" in given:
            total = apply("add", working, total, scaled(convert(given["addend"], dtype, working), "beta"))
        return [convert(total, working, dtype)]

    return Computation(function, [working, *(dtype if name == "addend" else working for name in names)], [dtype])


def _finish(request: Product[GpuArray], sums: GpuArray, out: GpuArray) -> None:
    """gemm's last steps, rounded as on the CPU. cuBLAS's own would fuse them, and skip the product if alpha is 0."""
    given = {name: x for name in ("alpha", "beta", "addend") if (x := getattr(request, name)) is not None}
    evaluate(_last_steps(request.dtype, tuple(given)), [sums, *given.values()], [out])
