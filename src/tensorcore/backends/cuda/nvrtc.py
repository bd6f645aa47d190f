"""Compiles CUDA source with NVRTC, which needs no GPU. CuPy's own compiler would flush subnormals to zero."""

from __future__ import annotations

import importlib
from typing import Any, NamedTuple


class Kernel(NamedTuple):
    """CUDA source, and the name of an ``extern "C" __global__`` function in it."""

    name: str
    source: str
    shared_bytes: int = 0  # Of dynamic shared memory, for each block.


def load() -> None:
    """Raise an ImportError or a RuntimeError unless the compiler is there."""
    importlib.import_module("cuda.core")
    importlib.import_module("cuda.bindings.nvrtc").nvrtcVersion()


def options_for(kernel: Kernel, arch: str) -> Any:
    """For an architecture such as "sm_80", with no contraction and with subnormals kept."""
    return importlib.import_module("cuda.core").ProgramOptions(
        name=f"{kernel.name}.cu",
        arch=arch,
        std="c++17",
        fma=False,
        ftz=False,
        prec_div=True,
        prec_sqrt=True,
        device_int128=True,
    )


def compile(kernel: Kernel, arch: str) -> bytes:
    """The kernel's machine code. It may include no header, so that CUDA's need not be installed."""
    program = importlib.import_module("cuda.core").Program(kernel.source, "c++", options_for(kernel, arch))
    return bytes(program.compile("cubin").code)
