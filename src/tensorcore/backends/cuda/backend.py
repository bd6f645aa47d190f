"""The `cuda` backend: whether it can run, and its devices. Nothing of CUDA loads until one of those is asked for."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorcore._locks import Lock
from tensorcore.backends.cpu.backend import CpuBackend
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Backend, Correlation, Einsum, Map, Operand, Product, Reduce
from tensorcore.errors import BackendUnavailableError
from tensorcore.formula.stages import Schedule
from tensorcore.memref import dlpack

if TYPE_CHECKING:
    from tensorcore.backends.cuda.device import Gpu
    from tensorcore.backends.cuda.runners import Planned

_LEAST_CAPABILITY = (8, 0)
_INSTALL = "install tensorcore with its extra 'cuda', as in pip install '.[cuda]'"
_STATUS = "compiled, not yet run on a GPU"
# By CUDA's error code.
_FAULTS = {
    35: "there is no NVIDIA driver, or it is too old; install one for CUDA 13 (release 580 or later)",
    100: "the driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES",
}


class _Found(NamedTuple):
    gpus: tuple[Gpu, ...] = ()
    runners: tuple[Planned, ...] = ()  # One for each GPU.
    fault: str = ""


def _is_supported(gpu: Gpu) -> bool:
    return gpu.capability >= _LEAST_CAPABILITY


def _describe(gpu: Gpu) -> str:
    return "{} is {} (compute capability {}.{})".format(gpu, gpu.model, *gpu.capability)


def _first_line(error: Exception) -> str:
    """CuPy frames some of its messages with rules."""
    return next((line.strip() for line in str(error).splitlines() if line.strip("= ")), type(error).__name__)


class Cuda(Backend):
    """Runs requests on the GPU that holds their operands, or for NumPy arrays on the current one.

    Values on a GPU are in native byte order. A 128-bit scalar result stays a Tensor, which ``int`` reads. A copy from
    one GPU to another goes through the host, and reading a strided view takes a dense copy of it. A long reduction
    takes scratch memory for about one partial result in 1024 values. Besides our own waits, CUDA may wait for queued
    work when it loads a kernel, or when the memory pool grows.
    """

    name = "cuda"

    def __init__(self, host: CpuBackend) -> None:
        self._host = host  # It casts a result into an `out` that is a NumPy array.
        self._searching = Lock()
        self._outcome: _Found | None = None

    @property
    def _found(self) -> _Found:
        if self._outcome is None:
            with self._searching:  # Each GPU must have one queue, whichever threads ask first.
                self._outcome = self._outcome or self._search()
        return self._outcome

    def _search(self) -> _Found:
        try:
            cupy = importlib.import_module("cupy")
        except ImportError as error:
            return _Found(fault=f"CuPy cannot be imported ({_first_line(error)}); {_INSTALL}")
        from tensorcore.backends.cuda import nvrtc
        from tensorcore.backends.cuda.device import Gpu
        from tensorcore.backends.cuda.runners import Planned

        try:
            gpus = tuple(Gpu(self, cupy, index) for index in range(cupy.cuda.runtime.getDeviceCount()))
        except RuntimeError as error:
            other = f"CUDA does not start ({_first_line(error)}); check nvidia-smi, and do not fork after using CUDA"
            return _Found(fault=_FAULTS.get(getattr(error, "status", 0), other))
        if not gpus:
            return _Found(fault=_FAULTS[100])
        if not any(map(_is_supported, gpus)):
            return _Found(fault=f"{_describe(gpus[0])}; use a GPU with 8.0 or later, or a CPU backend")
        try:
            nvrtc.load()
        except (ImportError, RuntimeError) as error:
            return _Found(fault=f"NVRTC cannot be loaded ({_first_line(error)}); {_INSTALL}")
        return _Found(gpus, tuple(map(Planned, gpus)))

    @property
    def available(self) -> bool:
        return bool(self._found.gpus)

    @property
    def info(self) -> str:
        return f"{self._found.fault or ', '.join(map(_describe, self._found.gpus))} [{_STATUS}]"

    def gpu(self, operation: str, index: int | None = None) -> Gpu:
        """The GPU of that number; by default, CUDA's current one."""
        gpus = self._found.gpus
        if not gpus:
            raise BackendUnavailableError(f"{operation}: backend 'cuda' is unavailable: {self.info}")
        if index is None:
            index = gpus[0].cupy.cuda.runtime.getDevice()
        if index >= len(gpus):
            raise ValueError(f"{operation}: there is no device 'cuda:{index}'; choose from {', '.join(map(str, gpus))}")
        if not _is_supported(gpus[index]):
            raise BackendUnavailableError(f"{operation}: {_describe(gpus[index])}; use a GPU with 8.0 or later")
        return gpus[index]

    def _runner_for(self, operation: str, operands: Iterable[Any]) -> Planned:
        """That of the GPU with some of the operands, else of the current one. `backend_for` has compared them."""
        for x in operands:
            if getattr(x, "backend", None) is self:
                return self._found.runners[x.device.index]  # type: ignore[no-any-return]
        index = self.gpu(operation).index
        return self._found.runners[index]

    def _map(self, request: Map, outs: Sequence[Operand | None]) -> list[Operand]:
        return self._runner_for(request.name, (*request.operands, *outs))._map(request, outs)

    def _reduce(self, request: Reduce, out: Operand | None) -> Operand:
        return self._runner_for(request.row.name, (*request.operands, out))._reduce(request, out)

    def _product(self, request: Product[Operand], out: Operand | None) -> Operand:
        return self._runner_for("matmul", (request.a, request.b, request.addend, out))._product(request, out)

    def _einsum(self, request: Einsum, out: Operand | None) -> Operand:
        return self._runner_for(request.name, (*request.operands, out))._einsum(request, out)

    def _correlate(self, request: Correlation) -> Operand:
        return self._runner_for("correlate", (request.a, request.v))._correlate(request)

    def _run(self, schedule: Schedule, arguments: Sequence[Any], outs: tuple[Any, ...] | None) -> list[Operand]:
        return self._runner_for("fuse", (*arguments, *(outs or ())))._run(schedule, arguments, outs)

    def _describe(self, schedule: Schedule, arguments: Sequence[Any]) -> str:
        return self._runner_for("fuse", arguments)._describe(schedule, arguments)

    def _device_named(self, operation: str, name: str) -> Gpu | None:
        found = re.fullmatch(r"cuda(?::([0-9]+))?", name)
        return found and self.gpu(operation, int(found[1]) if found[1] else None)

    def _holds(self, producer: Any) -> bool:
        return dlpack.is_on_gpu(producer)

    def _borrow(self, operation: str, producer: Any, *, writeable: bool) -> DeviceArray:
        from tensorcore.backends.cuda import exchange

        gpu = self.gpu(operation, producer.__dlpack_device__()[1])
        return exchange.borrow(operation, gpu, producer, writeable=writeable)
