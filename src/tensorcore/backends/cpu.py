"""The backends that run in this process: `simd`, `portable` and `blas`."""

from __future__ import annotations

import functools
import importlib
import os
from collections.abc import Iterable

import numpy as np

from tensorcore import _kernels
from tensorcore._kernels import Engine
from tensorcore.backends.protocol import Backend, Map, Product, Reduce
from tensorcore.dtypes import Array
from tensorcore.errors import BackendUnavailableError

# Proving that two interleaved arrays do not overlap can take exponential time. Past this effort, they count as if so.
_OVERLAP_EFFORT = 1000


def _chosen_instruction_set() -> str:
    present = Engine.instruction_sets()
    wanted = os.environ.get("TENSORCORE_ISA") or present[-1]
    if wanted not in present:
        raise BackendUnavailableError(
            f"TENSORCORE_ISA={wanted} is no instruction set of this CPU; unset it or choose from {', '.join(present)}"
        )
    return wanted


INSTRUCTION_SET = _chosen_instruction_set()


def _same_elements(x: Array, out: Array) -> bool:
    return (x.shape, x.strides, x.dtype, x.ctypes.data) == (out.shape, out.strides, out.dtype, out.ctypes.data)


def _overlaps(x: Array, out: Array) -> bool:
    return np.may_share_memory(x, out, _OVERLAP_EFFORT)  # type: ignore[arg-type]


def _is_safe(out: Array, read_anywhere: Iterable[Array] = (), read_in_step: Iterable[Array] = ()) -> bool:
    """Whether `out` can be written while the inputs are read. One that is read in step may be `out` itself."""
    if any(_overlaps(x, out) for x in read_anywhere):
        return False
    return all(not _overlaps(x, out) or _same_elements(x, out) for x in read_in_step)


class CpuBackend(Backend):
    """Runs requests on one engine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def _deliver(self, result: Array, out: Array | None) -> Array:
        if out is None or out is result:
            return result
        self._engine.assign(result, out)
        return out

    def _map(self, request: Map, out: Array | None) -> Array:
        a, b = request.operands[0], request.operands[-1]
        direct = out is not None and _is_safe(out, read_in_step=request.operands)
        result = out if direct and out is not None else _kernels.empty_like_operands(request.shape, request.dtype, a, b)
        self._engine.map(request.op, request.dtype, a, b, result)
        return self._deliver(result, out)

    def _reduce(self, request: Reduce, out: Array | None) -> Array:
        result = out if out is not None and _is_safe(out, [request.x]) else np.empty(request.shape, request.dtype)
        self._engine.reduce(request.op, request.compute, request.x, request.axes, result)
        return self._deliver(result, out)

    def _product(self, request: Product, out: Array | None) -> Array:
        a, b, dtype, shape, alpha, beta, addend, panels = request
        addends = () if addend is None else (addend,)
        result = out if out is not None and _is_safe(out, (a, b), addends) else np.empty(shape, dtype)
        self._engine.matmul(dtype, a, b, result, alpha, beta, addend, panels)
        return self._deliver(result, out)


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
