"""Writes down the kernels that a graph would launch. Its arrays have a layout, but no memory behind it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorcore.backends.cuda import elementwise, layout, reduction_kernels, reductions
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.computation import computation_of
from tensorcore.backends.cuda.device import Gpu
from tensorcore.backends.cuda.requests import order_of
from tensorcore.backends.cuda.runners import Direct
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Map, Operand, Reduce
from tensorcore.formula.stages import Schedule
from tensorcore.spec.dtypes import DType, Shape, element_type


class _Rehearsal(Direct):
    def __init__(self, gpu: Gpu) -> None:
        super().__init__(gpu)
        self.passes: list[str] = []

    def _empty(self, shape: Shape, dtype: DType, order: Shape | None = None) -> GpuArray:
        return self._gpu.empty((), dtype).view(shape, layout.dense(shape, dtype.itemsize, order))

    def _note(self, what: str, graphs: Sequence[object], source: str) -> None:
        self.passes.append("\n".join([what, "-- IR", *map(str, graphs), "-- CUDA", source]))

    def _bring(self, x: Operand, placed: Sequence[DeviceArray]) -> Operand:
        if not isinstance(x, np.ndarray) or not x.shape:
            return x
        shape = tuple(extent if stride else min(extent, 1) for extent, stride in zip(x.shape, x.strides, strict=True))
        return self._empty(shape, element_type("fuse", x.dtype), layout.axis_order(x)).broadcast_to(x.shape)

    def _deliver(self, result: Operand, out: Operand | None, placed: Sequence[DeviceArray]) -> Operand:
        return result

    def _map(self, request: Map, outs: Sequence[Operand | None]) -> list[Operand]:
        results = [self._empty(request.shape, dtype, order_of(request)) for dtype in request.formula.output_types]
        variant, _ = elementwise.plan(computation_of(request.formula), request.operands, results)
        self._note("elementwise", elementwise.graph_of(variant)[:1], elementwise.source_of(variant))
        return [*results]

    def _reduce(self, request: Reduce, out: Operand | None) -> Operand:
        result = self._empty(request.shape, request.dtype)
        ending, reading, *_ = reductions.plan(reductions.job_of(request, result))
        self._note(f"{request.row.name} over axes {request.axes}", *reduction_kernels.explain(ending, reading))
        return result


def describe(gpu: Gpu, schedule: Schedule, arguments: Sequence[Any]) -> str:
    rehearsal = _Rehearsal(gpu)
    rehearsal._run(schedule, arguments, None)
    return "\n".join(f"== pass {i} of {len(rehearsal.passes)}: {text}" for i, text in enumerate(rehearsal.passes, 1))
