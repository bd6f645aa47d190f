"""The PTX that NVRTC makes of a kernel, under the backend's own options."""

import importlib

from tensorcore.backends.cuda.nvrtc import options_for


def ptx_of(kernel, arch):
    """For PTX, cuda-core insists on asking a driver whether it could load the result."""
    nvrtc = importlib.import_module("cuda.bindings.nvrtc")
    options = options_for(kernel, arch)
    _, program = nvrtc.nvrtcCreateProgram(kernel.source.encode(), options.name.encode(), 0, [], [])
    try:
        flags = options.as_bytes("nvrtc")
        if nvrtc.nvrtcCompileProgram(program, len(flags), flags)[0] != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
            nvrtc.nvrtcGetProgramLog(program, log)
            raise RuntimeError(f"NVRTC cannot compile {kernel.name}:\n{log[:-1].decode()}")
        ptx = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
        nvrtc.nvrtcGetPTX(program, ptx)
        return ptx[:-1].decode()
    finally:
        nvrtc.nvrtcDestroyProgram(program)
