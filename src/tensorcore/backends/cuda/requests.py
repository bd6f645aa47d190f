"""Brings a request's operands to the GPU, gives its kernels a place to write, and delivers the result.

A request that can have a plan comes as its operands, its outs, and the rest, which is part of the plan's key.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.cuda import contractions, transfers
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.device import Gpu
from tensorcore.backends.cuda.elementwise import run_map
from tensorcore.backends.cuda.products import run_product
from tensorcore.backends.cuda.reductions import run_reduce
from tensorcore.backends.protocol import Contraction, Correlation, Operand, Product, Reduce
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import DType, Shape, element_type
from tensorcore.spec.reductions import Reduction

Outs: TypeAlias = Sequence[Operand | None]


def _on(gpu: Gpu, x: Any) -> Any:
    return x if x is None or isinstance(x, GpuArray) else transfers.upload(gpu, x)


def bring(gpu: Gpu, x: Operand) -> Operand:
    """An operand of a formula. A scalar stays on the host, and travels among the kernel's arguments."""
    if isinstance(x, np.ndarray) and not x.shape:
        return x.astype(element_type("cuda", x.dtype), copy=False)
    return transfers.upload(gpu, x) if isinstance(x, np.ndarray) else x


def deliver(gpu: Gpu, result: Operand, out: Operand | None, *, stays: bool) -> Operand:
    if isinstance(out, GpuArray):
        transfers.copy(out, _on(gpu, result))
        return out
    if out is None and stays:
        return gpu._place(result) if isinstance(result, np.ndarray) else result
    return gpu.backend._host._fill(result if isinstance(result, np.ndarray) else result.read(), out)  # type: ignore[arg-type]


def _is_safe(out: GpuArray, read_anywhere: Sequence[Operand], read_in_step: Sequence[Operand | None]) -> bool:
    """Whether `out` can be written while the inputs are read. One that is read in step may be `out` itself."""
    if any(isinstance(x, GpuArray) and x.overlaps(out) for x in read_anywhere):
        return False
    return all(not isinstance(x, GpuArray) or x.is_same_view(out) or not x.overlaps(out) for x in read_in_step)


def _answer(
    gpu: Gpu,
    shape: Shape,
    dtypes: Sequence[DType],
    outs: Outs,
    fill: Callable[..., None],
    read_anywhere: Sequence[Operand] = (),
    read_in_step: Sequence[Operand | None] = (),
    order: Sequence[int] | None = None,
) -> list[Operand]:
    results = [
        out
        if isinstance(out, GpuArray) and _is_safe(out, read_anywhere, read_in_step)
        else gpu.empty(shape, dtype, order)
        for out, dtype in zip(outs, dtypes, strict=True)
    ]
    try:
        if 0 not in shape:
            with gpu.current():
                fill(*results)
    finally:  # After Ctrl-C too, a read of `out` must wait for the kernels that were queued.
        for result in results:
            result.mark_written()
    stays = any(isinstance(x, GpuArray) for x in (*read_anywhere, *read_in_step))
    return [deliver(gpu, result, out, stays=stays) for result, out in zip(results, outs, strict=True)]


def answer_map(gpu: Gpu, operands: Sequence[Operand], outs: Outs, formula: Formula, shape: Shape) -> list[Operand]:
    def fill(*results: GpuArray) -> None:
        run_map(formula, [bring(gpu, x) for x in operands], results)

    # A result that is laid out like its operands is written in the order in which they are read.
    orders = {layout.axis_order(x) for x in operands if x.shape == shape and 0 not in x.strides}
    order = orders.pop() if len(orders) == 1 else None
    return _answer(gpu, shape, formula.output_types, outs, fill, read_in_step=operands, order=order)


def answer_reduce(gpu: Gpu, operands: Sequence[Operand], outs: Outs, row: Reduction, *rest: Any) -> list[Operand]:
    request = Reduce(row, tuple(bring(gpu, x) for x in operands), *rest)
    return _answer(gpu, request.shape, [request.dtype], outs, functools.partial(run_reduce, request), operands)


def answer_product(gpu: Gpu, operands: Sequence[Any], outs: Outs, dtype: DType, shape: Shape) -> list[Operand]:
    a, b, alpha, beta, addend = operands
    request = Product(_on(gpu, a), _on(gpu, b), dtype, shape, alpha, beta, _on(gpu, addend))
    return _answer(gpu, shape, [dtype], outs, functools.partial(run_product, request), [a, b], [addend])


def answer_contraction(gpu: Gpu, operands: Sequence[Operand], outs: Outs, *rest: Any) -> list[Operand]:
    a, b = (_on(gpu, x) for x in operands)
    request = Contraction(a, b, *rest)
    fill = functools.partial(contractions.run_contraction, request, a, b)
    return _answer(gpu, request.shape, [request.dtype], outs, fill, operands, order=contractions.order_of(request))


def answer_correlation(gpu: Gpu, request: Correlation) -> list[Operand]:
    fill = functools.partial(contractions.run_correlation, request, _on(gpu, request.a), _on(gpu, request.v))
    return _answer(gpu, (len(request.lags),), [request.dtype], [None], fill, [request.a, request.v])
