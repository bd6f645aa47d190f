"""Works on a GPU that is not CUDA's current one, without creating a context on the current one.

CuPy's ``with Device(1)`` ends with cudaSetDevice(0), which since CUDA 12 creates a context on GPU 0 and takes memory
there. So we exchange the thread's context through the driver instead, which can also put back "none".
"""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Iterator
from typing import Any

UNCHANGED = contextlib.nullcontext()


def load_driver() -> Any:
    """CuPy's own binding of the driver cannot retain a context."""
    return importlib.import_module("cuda.bindings.driver")


class Context:
    """A GPU's primary context, which CuPy and PyTorch use too."""

    def __init__(self, cupy: Any, index: int) -> None:
        self._cupy, self._index = cupy, index

    @functools.cached_property
    def _handle(self) -> int:
        """It is retained for the life of the process, as CUDA's runtime would do."""
        driver = load_driver()
        status, found = driver.cuDeviceGet(self._index)
        if not status:
            status, found = driver.cuDevicePrimaryCtxRetain(found)
        if status:
            raise self._cupy.cuda.driver.CUDADriverError(int(status))
        return int(found)

    def entered(self) -> contextlib.AbstractContextManager[None]:
        """Every call of CUDA's runtime belongs inside this, since even a query creates a context if there is none."""
        return UNCHANGED if self._cupy.cuda.runtime.getDevice() == self._index else self._exchanged()

    @contextlib.contextmanager
    def _exchanged(self) -> Iterator[None]:
        driver, runtime = self._cupy.cuda.driver, self._cupy.cuda.runtime
        their_context = driver.ctxGetCurrent()
        their_device = runtime.getDevice()
        try:
            driver.ctxSetCurrent(self._handle)
            yield
        finally:
            driver.ctxSetCurrent(their_context)
            # CuPy calls cudaSetDevice to make a cuBLAS handle or to open a capsule, and a thread without a context may
            # remember that. A spare context is better than a change of the caller's device.
            if runtime.getDevice() != their_device:
                runtime.setDevice(their_device)
