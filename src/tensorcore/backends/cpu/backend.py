"""The backends that run in this process: `simd`, `portable` and `blas`."""

from __future__ import annotations

import functools
import importlib
import os
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from tensorcore import _kernels
from tensorcore._kernels import Contractor, Engine
from tensorcore.backends.cpu.program import codes_of, describe, program_of
from tensorcore.backends.cpu.reducers import plain_reducer, reducer_for
from tensorcore.backends.cpu.selection import select
from tensorcore.backends.protocol import (
    Backend,
    Correlation,
    Einsum,
    Factorisation,
    Map,
    Operand,
    Product,
    Reduce,
    Search,
    Selection,
)
from tensorcore.errors import BackendUnavailableError
from tensorcore.formula.stages import Schedule
from tensorcore.spec.dtypes import Array
from tensorcore.spec.targets import common_shape


def _chosen_instruction_set() -> str:
    present = Engine.instruction_sets()
    wanted = os.environ.get("TENSORCORE_ISA") or present[-1]
    if wanted not in present:
        raise BackendUnavailableError(
            f"TENSORCORE_ISA={wanted} is no instruction set of this CPU; unset it or choose from {', '.join(present)}"
        )
    return wanted


INSTRUCTION_SET = _chosen_instruction_set()


class CpuBackend(Backend):
    """Runs requests on one engine. Its operands are all NumPy arrays."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def _fill(self, result: Array, out: Array | None) -> Array:
        if out is None or out is result:
            return result
        self._engine.assign(result, out)
        return out

    def _map(self, request: Map, outs: Sequence[Any]) -> list[Operand]:
        (code,) = codes_of([request.formula], self._engine.instruction_set)
        operands, shape = request.operands, request.shape
        if len(outs) == 1 and (outs[0] is not None or common_shape(*[x.shape for x in operands]) == shape):
            return [self._engine.map(code, operands, outs[0])]
        results = [np.empty(shape, dtype) for dtype in request.formula.output_types]
        self._engine.map_into(code, (*operands, *results))
        return list(map(self._fill, results, outs))

    def _reduce(self, request: Reduce, out: Any) -> Array:
        row, operands, domain, axes, compute, dtype, shape, formula = request
        reducer, keepdims = plain_reducer(row, compute, axes, dtype), len(shape) == len(domain)
        if formula is None:
            return self._engine.reduce(reducer, operands[0], keepdims, out)
        (code,) = codes_of([formula.for_reduction(compute)], self._engine.instruction_set)
        result = np.empty(shape, dtype)
        spread = np.broadcast_to(result if keepdims else np.expand_dims(result, axes), domain)
        self._engine.reduce_formula(code, reducer, (*operands, spread))
        return self._fill(result, out)

    def _statistic(self, request: Reduce, ddof: float, out: Any) -> Array | None:
        row, (x,), domain, axes, compute, dtype, shape, _ = request
        reducer = reducer_for(row, x.dtype, compute, axes, dtype)
        return reducer and self._engine.reduce(reducer, x, len(shape) == len(domain), out, ddof)

    def _product(self, request: Product[Any], out: Any) -> Array:
        a, b, dtype, _, alpha, beta, addend, panels = request
        return self._engine.matmul(dtype, (a, b, alpha, beta, addend), panels, out)

    def _einsum(self, request: Einsum, out: Any) -> Array:
        _, equation, pairings, operands, dtype, conjugates, order, most_elements = request
        return self._engine.einsum(
            Contractor(equation, pairings, dtype, conjugates, order, most_elements), operands, out
        )

    def _correlate(self, request: Correlation) -> Array:
        return self._engine.correlate(*request)

    def _factorise(self, request: Factorisation) -> tuple[bool, list[Array]]:
        factoriser, a, b, cutoff = request
        return factoriser.run(self._engine, a, b, cutoff)

    def _select(self, request: Selection | Search) -> tuple[Array, Array]:
        if isinstance(request, Search):
            shape = len(request.queries), request.k
            scores, indices = np.empty(shape, request.dtype), np.empty(shape, np.int64)
            self._engine.search(request.metric, request.queries, cast(Array, request.rows), scores, indices)
            return scores, indices
        return select(self._engine, cast(Array, request.x), request.k, request.axis, request.largest)

    def _run(self, schedule: Schedule, arguments: Sequence[Any], outs: tuple[Any, ...] | None) -> list[Operand]:
        program = schedule.prepared.get(self._engine)
        if program is None:
            program = schedule.prepared[self._engine] = program_of(schedule, self._engine.instruction_set)
        results: list[Operand] = program(self._engine, arguments, outs)
        return results

    def _describe(self, schedule: Schedule, arguments: Sequence[Any]) -> str:
        return describe(schedule, self._engine.instruction_set)


class Simd(CpuBackend):
    name = "simd"
    available = INSTRUCTION_SET != "generic"

    def __init__(self) -> None:
        super().__init__(Engine(INSTRUCTION_SET))

    @property
    def info(self) -> str:
        if self.available:
            return f"{INSTRUCTION_SET} kernels, int8 products by {self._engine.byte_products}"
        if len(Engine.instruction_sets()) > 1:
            return "TENSORCORE_ISA=generic turns the vector kernels off; unset it, or use 'portable'"
        return "this CPU has none of AVX2, AVX-512 and NEON; use 'blas', or 'portable' for the same bits"


class Portable(CpuBackend):
    name = "portable"
    available = True
    info = "generic C++ kernels, with the same bits as 'simd'"

    def __init__(self) -> None:
        super().__init__(Engine("generic"))


class Blas(CpuBackend):
    name = "blas"

    def __init__(self) -> None:
        super().__init__(Engine(INSTRUCTION_SET, blas=True))

    @functools.cached_property
    def _library(self) -> str:
        # A second copy of BLAS would bring a second pool of threads, so only NumPy's own will do.
        return _kernels.find_blas(str(importlib.import_module("numpy._core._multiarray_umath").__file__))

    @property
    def available(self) -> bool:
        return bool(self._library)

    @property
    def info(self) -> str:
        return self._library or "this NumPy is linked to no CBLAS that we know; install its wheel, or use 'portable'"
