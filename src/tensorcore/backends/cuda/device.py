"""One GPU: its memory, its queue of work and its loaded kernels, all through CuPy.

Work goes to CUDA's default stream, where PyTorch and CuPy also work unless they are told otherwise. Memory that is
shared with them therefore stays in order without any further handshake.
"""

from __future__ import annotations

import contextlib
import math
import sys
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorcore.backends.cuda import layout, nvrtc, transfers
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.backends.cuda.storage import Storage
from tensorcore.backends.devices import Device
from tensorcore.spec.dtypes import Array, DType, Shape, element_type, name_of

if TYPE_CHECKING:
    from tensorcore.backends.cuda.backend import Cuda

# Loaded code takes device memory, and a program may fuse new functions without end.
_MOST_KERNELS = 512
_OUT_OF_MEMORY = 2  # The error code, in the driver and in the runtime.
_NOT_READY = 600


@dataclass
class _Loaded:
    function: Any
    shared_bytes: int = 0


class _Downloads(threading.local):
    """Each thread has its own stream for them, so that none waits for another's result."""

    stream: Any = None
    is_active = False


def _extents(size: int | Sequence[int]) -> Shape:
    return tuple(map(int, size)) if isinstance(size, Sequence) else (int(size),)


def _by_value(argument: Any) -> Array:
    """CuPy passes the bytes of a NumPy array with one element, whatever its dtype."""
    return np.array(argument.pointer, np.uint64) if isinstance(argument, GpuArray) else np.asarray(argument)


class Gpu(Device):
    """An NVIDIA GPU. It equals its name, such as "cuda:0"."""

    def __init__(self, backend: Cuda, cupy: Any, index: int) -> None:
        self.backend, self.cupy, self.index = backend, cupy, index
        properties = cupy.cuda.runtime.getDeviceProperties(index)
        self.model: str = properties["name"].decode()
        self.capability: tuple[int, int] = (properties["major"], properties["minor"])
        self.multiprocessors: int = properties["multiProcessorCount"]
        self.most_shared_bytes: int = properties["sharedMemPerBlockOptin"]
        self._device = cupy.cuda.Device(index)
        self._downloads = _Downloads()
        self._kernels: OrderedDict[Kernel, _Loaded] = OrderedDict()
        self._loading = threading.Lock()
        self._kept: deque[tuple[Any, Any]] = deque()
        self._releasing = threading.Lock()

    def __repr__(self) -> str:
        return f"cuda:{self.index}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str | Gpu) and str(other) == str(self)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Callable[[str], str], tuple[str]]:
        return str, (str(self),)

    @property
    def arch(self) -> str:
        return "sm_90a" if self.capability == (9, 0) else "sm_{}{}".format(*self.capability)

    @property
    def stream(self) -> Any:
        """Where this thread's work is queued."""
        return self._downloads.stream if self._downloads.is_active else self.cupy.cuda.Stream.null

    @contextlib.contextmanager
    def current(self) -> Iterator[None]:
        """Make this device and its stream CuPy's current ones, whichever the caller has chosen."""
        with self._device:
            # At its end, `with stream` would forget one that the caller has chosen by `use`.
            theirs = self.cupy.cuda.get_current_stream()
            try:
                self.stream.use()
                yield
            finally:
                theirs.use()

    @contextlib.contextmanager
    def overtaking(self, event: Any) -> Iterator[None]:
        """Run the block's work right after `event`, ahead of what was queued since, and wait for it."""
        with self._device:
            stream = self._downloads.stream = self._downloads.stream or self.cupy.cuda.Stream(non_blocking=True)
            stream.wait_event(event)
            try:
                self._downloads.is_active = True
                yield
            finally:
                self._downloads.is_active = False
                stream.synchronize()

    def record(self) -> Any:
        """An event that is done when all the work queued so far is."""
        with self._device:
            return self.stream.record(self.cupy.cuda.Event(disable_timing=True))

    def is_done(self, event: Any) -> bool:
        """This raises the fault of any kernel that has failed, where CuPy's `done` would be False for ever."""
        runtime = self.cupy.cuda.runtime
        status: int = runtime.eventQuery(event.ptr)
        if status not in (0, _NOT_READY):
            raise runtime.CUDARuntimeError(status)
        return status == 0

    def synchronize(self) -> None:
        """Wait for the work on every stream, other libraries' too."""
        self._device.synchronize()
        self.release_finished()

    def keep(self, resource: Any) -> None:
        """Hold on to something that the queued work may use, until that work is done."""
        with self._device:
            # A finalizer may call this in the middle of a download, whose stream says nothing of the queue.
            event = self.cupy.cuda.Stream.null.record(self.cupy.cuda.Event(disable_timing=True))
        self._kept.append((event, resource))
        self.release_finished()

    def release_finished(self) -> None:
        # Letting go of one resource may run the finalizer of another, which comes back here.
        if self._kept and self._releasing.acquire(blocking=False):
            try:
                while self._kept and self._kept[0][0].done:
                    self._kept.popleft()
            finally:
                self._releasing.release()

    def empty(self, shape: Shape, dtype: DType, order: Sequence[int] | None = None) -> GpuArray:
        """A dense array whose start is aligned to 256 bytes. `order` lists the axes from the outermost in memory."""
        dtype = element_type("empty", dtype)
        size = math.prod(shape) * dtype.itemsize
        self.release_finished()
        with self.current():
            # CuPy's rounding of a larger size would wrap.
            memory = self._with_room(self.cupy.cuda.alloc, min(max(size, 1), sys.maxsize))
        if memory is None:
            raise self._no_room(f"{size:,} bytes (shape {shape}, dtype {name_of(dtype)})")
        return GpuArray(Storage(self, memory), memory.ptr, shape, layout.dense(shape, dtype.itemsize, order), dtype)

    def _with_room(self, take: Callable[..., Any], *args: Any) -> Any:
        """The result of a call that takes device memory, or None if there is too little even with all spare let go."""
        for _ in range(2):
            try:
                return take(*args)
            except (MemoryError, RuntimeError) as error:
                if not isinstance(error, MemoryError) and getattr(error, "status", None) != _OUT_OF_MEMORY:
                    raise
            self.synchronize()  # What only the queue still holds comes free.
            self.cupy.get_default_memory_pool().free_all_blocks()
        return None

    def _no_room(self, what: str) -> MemoryError:
        return MemoryError(f"{self} has no room for {what}; delete tensors, or work in smaller pieces")

    _empty = empty

    def _place(self, values: Array) -> GpuArray:
        return transfers.place(self, values)

    def launch(
        self,
        kernel: Kernel,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        args: Sequence[Any],
        shared_bytes: int = 0,
    ) -> None:
        """Queue a kernel. A GpuArray is passed as its pointer, and a NumPy scalar or 0-d array by value."""
        blocks = _extents(grid)
        if 0 in blocks:  # CuPy would launch one block.
            return
        with self._device:
            function = self._load(kernel, shared_bytes)
            function(blocks, _extents(block), tuple(map(_by_value, args)), shared_bytes, self.stream)

    def _function_in(self, cubin: bytes, name: str) -> Any:
        module = self.cupy.cuda.Module()
        module.load(cubin)
        return module.get_function(name)

    def _load(self, kernel: Kernel, shared_bytes: int) -> Any:
        with self._loading:
            loaded = self._kernels.get(kernel)
            if loaded is None:
                function = self._with_room(self._function_in, nvrtc.compile(kernel, self.arch), kernel.name)
                if function is None:
                    raise self._no_room("a kernel's code")
                loaded = self._kernels[kernel] = _Loaded(function)
                if len(self._kernels) > _MOST_KERNELS:
                    self.keep(self._kernels.popitem(last=False))
            self._kernels.move_to_end(kernel)
            if shared_bytes > loaded.shared_bytes:  # A kernel must ask for more than 48 KiB.
                driver = self.cupy.cuda.driver
                attribute = driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                driver.funcSetAttribute(loaded.function.ptr, attribute, shared_bytes)
                loaded.shared_bytes = shared_bytes
            return loaded.function
