"""Compiles CUDA source with NVRTC, which needs no GPU. CuPy's own compiler would flush subnormals to zero."""

from __future__ import annotations

import importlib
from typing import Any, Literal, NamedTuple


class Kernel(NamedTuple):
    """CUDA source, and the name of an ``extern "C" __global__`` function in it."""

    name: str
    source: str


def load() -> None:
    """Raise an ImportError or a RuntimeError unless the compiler is there."""
    importlib.import_module("cuda.core")
    importlib.import_module("cuda.bindings.nvrtc").nvrtcVersion()


def _to_ptx(kernel: Kernel, options: Any) -> bytes:
    """For PTX, cuda-core insists on asking a driver whether it could load the result."""
    nvrtc = importlib.import_module("cuda.bindings.nvrtc")
    _, program = nvrtc.nvrtcCreateProgram(kernel.source.encode(), options.name.encode(), 0, [], [])
    try:
        flags = options.as_bytes("nvrtc")
        if nvrtc.nvrtcCompileProgram(program, len(flags), flags)[0] != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
            nvrtc.nvrtcGetProgramLog(program, log)
            raise RuntimeError(f"NVRTC cannot compile {kernel.name}:\n{log[:-1].decode()}")
        ptx = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
        nvrtc.nvrtcGetPTX(program, ptx)
        return bytes(ptx[:-1])
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def compile(kernel: Kernel, arch: str, target: Literal["cubin", "ptx"] = "cubin") -> bytes:
    """The kernel's code for an architecture such as "sm_80", with no contraction and with subnormals kept.

    It may include no header, so that CUDA's need not be installed.
    """
    core = importlib.import_module("cuda.core")
    options = core.ProgramOptions(
        name=f"{kernel.name}.cu",
        arch=arch,
        std="c++17",
        fma=False,
        ftz=False,
        prec_div=True,
        prec_sqrt=True,
        device_int128=True,
    )
    if target == "ptx":
        return _to_ptx(kernel, options)
    return bytes(core.Program(kernel.source, "c++", options).compile(target).code)
