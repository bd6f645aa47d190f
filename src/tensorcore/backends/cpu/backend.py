"""The backends that run in this process: `simd`, `portable` and `blas`."""

from __future__ import annotations

import functools
import importlib
import os
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from tensorcore import _kernels
from tensorcore._kernels import Engine, destination
from tensorcore.backends.cpu.program import codes_of, describe, program_of
from tensorcore.backends.cpu.selection import select
from tensorcore.backends.protocol import (
    Backend,
    Contraction,
    Correlation,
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
        formula, operands, shape = request.formula, cast("tuple[Array, ...]", request.operands), request.shape
        pairs = zip(outs, formula.output_types, strict=True)
        results = [destination(out, dtype, shape, (), operands) for out, dtype in pairs]
        (code,) = codes_of([formula], self._engine.instruction_set)
        self._engine.map(code, (*operands, *results))
        return list(map(self._fill, results, outs))

    def _reduce(self, request: Reduce, out: Any) -> Array:
        row, _, domain, axes, compute, dtype, shape, formula = request
        operands = cast("tuple[Array, ...]", request.operands)
        result = destination(out, dtype, shape, operands, ())
        if formula is None:
            self._engine.reduce(row, compute, operands[0], axes, result)
        else:
            (code,) = codes_of([formula.for_reduction(compute)], self._engine.instruction_set)
            spread = np.broadcast_to(result if len(shape) == len(domain) else np.expand_dims(result, axes), domain)
            self._engine.reduce_formula(code, row, compute, (*operands, spread), axes)
        return self._fill(result, out)

    def _product(self, request: Product[Any], out: Any) -> Array:
        a, b, dtype, shape, alpha, beta, addend, panels = request
        result = destination(
            out, dtype, shape, [x for x in (a, b, alpha, beta) if x is not None], () if addend is None else (addend,)
        )
        self._engine.matmul(dtype, a, b, result, alpha, beta, addend, panels)
        return self._fill(result, out)

    def _contract(self, request: Contraction) -> Array:
        a, b, _, axes, as_vectors, conjugates, dtype, shape = request
        result = np.empty(shape, dtype)
        self._engine.contract(dtype, cast(Array, a), cast(Array, b), axes, as_vectors, conjugates, result)
        return result

    def _correlate(self, request: Correlation) -> Array:
        a, v = cast(Array, request.a), cast(Array, request.v)
        result = np.empty(len(request.lags), request.dtype)
        self._engine.correlate(a, v[::-1] if request.reverses else v, request.lags.start, not request.reverses, result)
        return result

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
