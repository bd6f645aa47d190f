"""One GPU: its memory, its queue of work and its loaded kernels, all through CuPy.

Work goes to CUDA's default stream, where PyTorch and CuPy also work unless they are told otherwise. Memory that is
shared with them therefore stays in order without any further handshake.
"""

from __future__ import annotations

import contextlib
import math
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from tensorcore._locks import Lock
from tensorcore.backends import layout
from tensorcore.backends.cuda import nvrtc, transfers
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.contexts import UNCHANGED, Context
from tensorcore.backends.cuda.launches import Action, Explanation, Launch, Scalar, by_value
from tensorcore.backends.cuda.marks import Mark
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.backends.cuda.storage import Storage
from tensorcore.backends.devices import Device
from tensorcore.spec.dtypes import Array, DType, Shape, element_type, name_of

if TYPE_CHECKING:
    from tensorcore.backends.cuda.backend import Cuda

# Loaded code takes device memory, and a program may fuse new functions without end.
_MOST_KERNELS = 512
# No GPU has this much. CuPy rounds a size up, and raises OverflowError if it then reaches 2**63.
_MOST_BYTES = 2**62
_OUT_OF_MEMORY = 2  # The error code, in the driver and in the runtime.
_NOT_READY = 600


class _ThreadState(threading.local):
    is_downloading = False


def _resolved(argument: Any) -> Any:
    if isinstance(argument, Scalar):
        return argument.convert(argument.value)
    return argument.pointer if isinstance(argument, GpuArray) else argument


class Gpu(Device):
    """An NVIDIA GPU. It equals its name, such as "cuda:0"."""

    def __init__(self, backend: Cuda, cupy: Any, index: int) -> None:
        self.backend, self.cupy, self.index = backend, cupy, index
        properties = cupy.cuda.runtime.getDeviceProperties(index)
        self.model: str = properties["name"].decode()
        self.capability: tuple[int, int] = (properties["major"], properties["minor"])
        self.multiprocessors: int = properties["multiProcessorCount"]
        self.most_shared_bytes: int = properties["sharedMemPerBlockOptin"]
        self._context = Context(cupy, index)
        # No event is destroyed: that could happen in any thread, and would create a context there.
        self._events: list[Any] = []
        self._spare_events: list[Any] = []
        self._thread = _ThreadState()
        # Threads share this stream, since CuPy's pool keeps the freed blocks of each stream apart.
        self._downloads: Any = None
        self._opening = Lock()
        self._kernels: OrderedDict[Kernel, Any] = OrderedDict()
        self._loading = Lock()
        self._kept: deque[tuple[Mark, Any]] = deque()
        self._releasing = threading.Lock()

    def __repr__(self) -> str:
        return f"cuda:{self.index}"

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, str | Gpu) and str(other) == str(self))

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
        return self._downloads if self._thread.is_downloading else self.cupy.cuda.Stream.null

    def entered(self) -> contextlib.AbstractContextManager[None]:
        """Make this device the current one, and leave the caller's stream current."""
        return self._context.entered()

    def current(self) -> contextlib.AbstractContextManager[None]:
        """Make this device and its stream CuPy's current ones, whichever the caller has chosen."""
        cuda = self.cupy.cuda
        is_current = cuda.runtime.getDevice() == self.index and cuda.get_current_stream() is self.stream
        return UNCHANGED if is_current else self._made_current()

    @contextlib.contextmanager
    def _made_current(self) -> Iterator[None]:
        with self.entered():
            # At its end, `with stream` would forget one that the caller has chosen by `use`.
            theirs = self.cupy.cuda.get_current_stream()
            try:
                self.stream.use()
                yield
            finally:
                theirs.use()

    @contextlib.contextmanager
    def overtaking(self, mark: Mark) -> Iterator[None]:
        """Run the block's work right after `mark`, ahead of what was queued since, and wait for it."""
        self.wait(mark)  # If the stream waited instead, it would hold up the other threads' downloads.
        with self.entered():
            if self._downloads is None:
                with self._opening:
                    self._downloads = self._downloads or self.cupy.cuda.Stream(non_blocking=True)
            try:
                self._thread.is_downloading = True
                yield
            finally:
                self._thread.is_downloading = False
                self._downloads.synchronize()

    def record(self, stream: Any = None) -> Mark:
        """A mark that is done when all the work queued so far is, by default on our own stream."""
        with self._context.entered():
            try:
                event = self._spare_events.pop()
            except IndexError:
                event = self.cupy.cuda.Event(disable_timing=True)
                self._events.append(event)
            (stream or self.stream).record(event)
        return Mark(event, self._spare_events)

    def wait(self, mark: Mark) -> None:
        with self.entered():
            mark.event.synchronize()

    def is_done(self, mark: Mark) -> bool:
        """This raises the fault of any kernel that has failed, where CuPy's `done` would be False for ever."""
        runtime = self.cupy.cuda.runtime
        with self.entered():
            status: int = runtime.eventQuery(mark.event.ptr)
        if status not in (0, _NOT_READY):
            raise runtime.CUDARuntimeError(status)
        return status == 0

    def synchronize(self) -> None:
        """Wait for the work on every stream, other libraries' too."""
        with self.entered():
            self.cupy.cuda.runtime.deviceSynchronize()
        self.release_finished()

    def keep(self, resource: Any) -> None:
        """Hold on to something that the queued work may use, until that work is done."""
        # A finalizer may call this in the middle of a download, whose stream says nothing of the queue.
        self._kept.append((self.record(self.cupy.cuda.Stream.null), resource))
        self.release_finished()

    def release_finished(self) -> None:
        # Letting go of one resource may run the finalizer of another, which comes back here.
        if self._kept and self._releasing.acquire(blocking=False):
            try:
                with self.entered():
                    while self._kept and self._kept[0][0].event.done:
                        self._kept.popleft()
            finally:
                self._releasing.release()

    def empty(self, shape: Shape, dtype: DType, order: Sequence[int] | None = None) -> GpuArray:
        """A dense array whose start is aligned to 256 bytes. `order` lists the axes from the outermost in memory."""
        dtype = element_type("empty", dtype)
        self.release_finished()
        with self.current():
            memory = self.allocate(math.prod(shape) * dtype.itemsize, shape, dtype)
        return GpuArray(Storage(self, memory), memory.ptr, shape, layout.dense(shape, dtype.itemsize, order), dtype)

    def borrowed(self, array: Any, dtype: DType, *, writeable: bool) -> GpuArray:
        """The memory of a CuPy array, which the work that is queued so far may write."""
        storage = Storage(self, array, borrowed=True, writeable=writeable)
        storage.mark_written()
        return GpuArray(storage, array.data.ptr, array.shape, array.strides, dtype)

    def allocate(self, size: int, shape: Shape, dtype: DType) -> Any:
        """CuPy's pointer to a block for an array of this shape and dtype. The GPU must be `current`."""
        memory = self._with_room(self.cupy.cuda.alloc, size or 1) if size <= _MOST_BYTES else None
        if memory is None:
            raise self._no_room(f"{size:,} bytes (shape {shape}, dtype {name_of(dtype)})")
        return memory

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
        sent = transfers.upload(self, values)
        return sent if layout.is_dense(sent, layout.axis_order(sent)) else sent.copy()

    def send(self, target: GpuArray, values: Array) -> None:
        """All values from the host come this way, and all values for it go through `download`."""
        transfers.send(target, values)

    def download(self, x: GpuArray) -> Array:
        return transfers.download(x)

    def launch(
        self,
        kernel: Kernel,
        grid: int,
        block: int,
        args: Sequence[Any],
        explain: Callable[[], Explanation] | None = None,
    ) -> None:
        """Queue a kernel. A GpuArray is passed as its pointer, and a NumPy scalar or 0-d array by value."""
        if grid:  # For none, CuPy would launch one block.
            arguments = [x if isinstance(x, GpuArray | Scalar) else by_value(x) for x in args]
            self.submit(Launch(kernel, (int(grid),), (block,), explain), arguments)

    def submit(self, action: Action, args: Sequence[Any]) -> None:
        """All work within the GPU comes this way, so that a plan can be made of it."""
        with self.current():
            action(self, list(map(_resolved, args)))

    def _function_in(self, cubin: bytes, kernel: Kernel) -> Any:
        module, driver = self.cupy.cuda.Module(), self.cupy.cuda.driver
        module.load(cubin)
        function = module.get_function(kernel.name)
        if kernel.shared_bytes:  # A kernel must ask for more than 48 KiB.
            attribute = driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            driver.funcSetAttribute(function.ptr, attribute, kernel.shared_bytes)
        return function

    def load(self, kernel: Kernel) -> Any:
        """CuPy's function for a kernel. The GPU must be `current`."""
        with self._loading:
            function = self._kernels.get(kernel)
            if function is None:
                function = self._with_room(self._function_in, nvrtc.compile(kernel, self.arch), kernel)
                if function is None:
                    raise self._no_room("a kernel's code")
                self._kernels[kernel] = function
                if len(self._kernels) > _MOST_KERNELS:
                    self.keep(self._kernels.popitem(last=False))
            self._kernels.move_to_end(kernel)
            return function
