"""Contractions and correlations on a GPU, as its dot products and its products of matrices."""

from __future__ import annotations

import math

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.elementwise import assign, run_map
from tensorcore.backends.cuda.matmul.stacks import cut
from tensorcore.backends.cuda.products import run_product
from tensorcore.backends.cuda.reductions import run_dots
from tensorcore.backends.protocol import Contraction, Correlation, Product
from tensorcore.formula.single import plain_formula

# The windows at the ends of a correlation are stored, this many values at a time.
_MOST_STORED = 2**24
_BACKWARDS = slice(None, None, -1)


def _conjugated(x: GpuArray) -> GpuArray:
    if x.dtype.kind != "c":
        return x
    result = x.device.empty(x.shape, x.dtype, layout.axis_order(x))
    run_map(plain_formula("conjugate", x.dtype), [x], [result])
    return result


def _groups(request: Contraction) -> tuple[list[int], list[int], list[int]]:
    """The kept axes that make the stack, the rows and the columns."""
    kept = [axis for axis in range(len(request.domain)) if axis not in request.axes]
    rows = [axis for axis in kept if request.b.shape[axis] == 1]
    columns = [axis for axis in kept if request.a.shape[axis] == 1 and axis not in rows]
    return [axis for axis in kept if axis not in rows + columns], rows, columns


def order_of(request: Contraction) -> list[int] | None:
    """The layout that `run_contraction` needs of the result."""
    stack, rows, columns = _groups(request)
    return None if request.as_vectors else [*request.axes, *stack, *rows, *columns]


def run_contraction(request: Contraction, a: GpuArray, b: GpuArray, out: GpuArray) -> None:
    domain, summed = request.domain, list(request.axes)
    if request.as_vectors:
        run_dots(_conjugated(a) if request.conjugates else a, b, domain, request.axes, out.dtype, out)
        return
    stack, rows, columns = _groups(request)

    def matrices(x: GpuArray, down: list[int], across: list[int], absent: list[int]) -> GpuArray:
        whole = x.broadcast_to(tuple(1 if axis in absent else extent for axis, extent in enumerate(domain)))
        shape = [math.prod(domain[axis] for axis in group) for group in (stack, down, across)]
        return whole.transpose([*absent, *stack, *down, *across]).reshape(shape)

    target = matrices(out, rows, columns, summed)
    left, right = matrices(a, rows, summed, columns), matrices(b, summed, columns, rows)
    run_product(Product(left, right, request.dtype, target.shape), target)


def _windows(x: GpuArray, first: int, count: int, width: int) -> GpuArray:
    return x.view((count, width), x.strides * 2, first * x.strides[0])


def _run_lags(x: GpuArray, weights: GpuArray, first: int, out: GpuArray) -> None:
    """The lags from `first` on, which is not negative. A window may run over the end of `x`."""
    gpu = out.device
    (length,) = x.shape
    (taps,) = weights.shape
    (count,) = out.shape
    whole = min(count, max(0, length - taps + 1 - first))
    if whole:
        run_dots(_windows(x, first, whole, taps), weights, (whole, taps), (1,), out.dtype, cut(out, 0, 0, whole))
    rows = max(1, _MOST_STORED // taps)
    for start in range(whole, count, rows):
        # Trailing zeros change no dot product, but both operands need them: a zero times an infinity is NaN.
        height, width = min(rows, count - start), length - first - start
        padded = gpu.empty((width + height,), out.dtype)
        assign(padded, np.zeros((), out.dtype))
        assign(cut(padded, 0, 0, width), cut(x, 0, length - width, length))
        is_inside = _windows(gpu._place(np.arange(width + height) < width), 0, height, width)
        masked = gpu.empty((height, width), out.dtype)
        choices = (is_inside, cut(weights, 0, 0, width), np.zeros((), out.dtype))
        run_map(plain_formula("where", out.dtype), choices, [masked])
        target = cut(out, 0, start, start + height)
        run_dots(_windows(padded, 0, height, width), masked, masked.shape, (1,), out.dtype, target)


def run_correlation(request: Correlation, a: GpuArray, v: GpuArray, out: GpuArray) -> None:
    v = v.select(_BACKWARDS) if request.reverses else _conjugated(v)
    lags = request.lags
    negative = min(len(lags), max(0, -lags.start))
    if negative:  # At a negative lag, it is `v` that is entered part of the way along.
        _run_lags(v, a, -lags[negative - 1], cut(out, 0, 0, negative).select(_BACKWARDS))
    if negative < len(lags):
        _run_lags(a, v, lags[negative], cut(out, 0, negative, len(lags)))
