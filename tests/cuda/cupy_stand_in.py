"""The part of CuPy that the backend uses, over host memory, with kernels run by the emulator.

It is as unhelpful as CUDA may be. A stream does nothing until it is waited for, new memory holds rubbish, and freed
memory is overwritten in the order of the stream that allocated it. So a missing wait gives a wrong answer.

As in CUDA 12 and later, a thread starts without a context. cudaSetDevice creates a device's, and so does any other
call of the runtime in a thread that has none. As in CuPy, the memory pool keeps each stream's blocks apart.
"""

import ctypes
import functools
import importlib
import importlib.util
import itertools
import threading
import weakref
from collections import deque
from types import SimpleNamespace

import emulator
import numpy as np

RUBBISH = 0xCD
DEFAULT_SHARED_BYTES, MOST_SHARED_BYTES = 48 * 1024, 163 * 1024
TO_DEVICE, TO_HOST, WITHIN = 1, 2, 3
DLPACK_CPU, DLPACK_CUDA, DLPACK_PINNED = 1, 2, 3
DYNAMIC_SHARED_ATTRIBUTE = 8
NOT_READY = 600
ALLOCATION_UNIT = 512
FIRST_CONTEXT = 0x1000

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def set_device(capsule, kind, index):
    name = _capsule_name(capsule)
    offset = {b"dltensor": 8, b"dltensor_versioned": 40}[name]
    (ctypes.c_int32 * 2).from_address(_capsule_pointer(capsule, name) + offset)[:] = kind, index
    return capsule


class Queue:
    def __init__(self):
        self.pending, self.queued = deque(), 0

    @property
    def finished(self):
        return self.queued - len(self.pending)

    def add(self, work):
        self.pending.append(work)
        self.queued += 1

    def run(self, until=None):
        while self.finished < (self.queued if until is None else until):
            self.pending.popleft()()


class Block:
    def __init__(self, size, device):
        padded = np.full(size + 256, RUBBISH, np.uint8)
        self.bytes, self.device = padded[-padded.ctypes.data % 256 :][:size], device
        self.span = (self.bytes.ctypes.data, size)


class _ThreadState(threading.local):
    def __init__(self):
        self.context, self.chosen, self.devices, self.stream, self.entered = 0, 0, [], None, [None]


class Machine:
    """A computer with some GPUs. Its attribute `cupy` stands in for the module."""

    def __init__(self, capabilities=((8, 0), (9, 0)), capacity=1 << 28):
        self.capabilities, self.capacity = capabilities, capacity
        self.blocks, self.functions, self.queues = {}, {}, {}
        self.launches = self.bytes_uploaded = 0
        self.contexts = set()  # The devices that have one.
        self.arenas = set()  # The device and the stream of each allocation.
        self.fault = 0  # The error code of a kernel that has failed, which CUDA then gives for every event.
        self.state, self.lock, self.handles = _ThreadState(), threading.RLock(), itertools.count(16)
        self.cupy = _module(self)
        self.cupy._bindings = SimpleNamespace(
            cuDeviceGet=lambda index: (0, index), cuDevicePrimaryCtxRetain=lambda index: (0, self.retain(index))
        )
        if importlib.util.find_spec("emulator.cublas"):
            importlib.import_module("emulator.cublas").install(self.cupy, self.enqueue)

    @property
    def device(self):
        return self.state.context - FIRST_CONTEXT if self.state.context else self.state.chosen

    def retain(self, device):
        self.contexts.add(device)
        return FIRST_CONTEXT + device

    def set_context(self, context):
        self.state.context = context

    def set_device(self, device):
        self.state.chosen = device
        self.set_context(self.retain(device))

    def need_context(self):
        if not self.state.context:
            self.set_device(self.device)

    @property
    def stream(self):
        return self.state.stream or self.cupy.cuda.Stream.null

    @property
    def bytes_in_use(self):
        return sum(block.span[1] for block in list(self.blocks.values()))

    def queue(self, handle):
        """Handles 0 and 1 are the current device's default stream."""
        self.need_context()
        return self.queues.setdefault((self.device, handle if handle > 1 else 0), Queue())

    def enqueue(self, work, handle=None):
        blocks = list(self.blocks.values())  # The host's memory must outlive even a use after free.
        with self.lock:
            self.queue(self.stream.ptr if handle is None else handle).add(lambda: (work(), blocks))

    def spans(self):
        return [block.span for block in list(self.blocks.values()) if block.device == self.device]

    def finish(self, device=None):
        with self.lock:
            for (owner, _), queue in list(self.queues.items()):
                if device in (None, owner):
                    queue.run()

    def alloc(self, size):
        if -(-size // ALLOCATION_UNIT) * ALLOCATION_UNIT >= 2**63:
            raise OverflowError("Python int too large to convert to C ssize_t")
        if self.bytes_in_use + size > self.capacity:
            raise MemoryError(f"Out of memory allocating {size:,} bytes")
        block, queue = Block(size, self.device), self.queue(self.stream.ptr)
        memory = self.cupy.cuda.UnownedMemory(block.span[0], size, block, self.device)
        self.blocks[block.span] = block
        self.arenas.add((self.device, self.stream.ptr))

        def free():
            with self.lock:
                del self.blocks[block.span]
                queue.add(lambda: block.bytes.fill(RUBBISH))

        weakref.finalize(memory, free).atexit = False
        return self.cupy.cuda.MemoryPointer(memory, 0)

    def memcpy(self, target, source, size, kind, stream):
        for pointer, is_on_device in ((target, kind != TO_HOST), (source, kind != TO_DEVICE)):
            inside = any(start <= pointer and pointer + size <= start + length for start, length in self.spans())
            assert inside == is_on_device, "a copy leaves its allocation, or has the wrong direction"
        self.bytes_uploaded += size * (kind == TO_DEVICE)
        self.enqueue(lambda: ctypes.memmove(target, source, size), stream)

    def query(self, event):
        self.need_context()
        return self.fault or (0 if event.queue.finished >= event.position else NOT_READY)

    def properties(self, index):
        major, minor = self.capabilities[index]
        sizes = {"multiProcessorCount": 4, "sharedMemPerBlockOptin": MOST_SHARED_BYTES}
        return {"name": b"Emulator", "major": major, "minor": minor, **sizes}

    def set_attribute(self, handle, attribute, value):
        assert attribute == DYNAMIC_SHARED_ATTRIBUTE
        assert value <= MOST_SHARED_BYTES
        self.functions[handle] = value


class UnownedMemory:
    def __init__(self, ptr, size, owner, device_id):
        self.ptr, self.size, self._owner, self.device_id = ptr, size, owner, device_id


class MemoryPointer:
    def __init__(self, mem, offset):
        self.mem, self.ptr, self.device_id = mem, mem.ptr + offset, mem.device_id


def _reach(machine, queue, position):
    with machine.lock:
        queue.run(position)


def _by_value(argument):
    """CuPy passes a Python integer as 64 bits, and the bytes of a NumPy scalar or of an array with one element."""
    if type(argument) is int:
        return np.int64(argument)
    assert isinstance(argument, np.number | np.bool_) or (type(argument) is np.ndarray and argument.size == 1)
    return argument.copy()


def _module(machine):
    class Device:
        def __init__(self, device):
            self.id = device

        def __enter__(self):
            machine.state.devices.append(machine.device)
            machine.set_device(self.id)

        def __exit__(self, *error):
            machine.set_device(machine.state.devices.pop())

    class Event:
        def __init__(self, disable_timing=False):
            self.ptr, self._device = SimpleNamespace(queue=Queue(), position=0), machine.device

        def __del__(self):
            machine.need_context()

        @property
        def done(self):
            return machine.query(self.ptr) == 0

        def synchronize(self):
            machine.need_context()
            _reach(machine, self.ptr.queue, self.ptr.position)

    class Stream:
        def __init__(self, null=False, non_blocking=False):
            assert null or non_blocking, "the implicit waits of blocking streams are not modelled"
            self.ptr = 0 if null else next(machine.handles)

        def __enter__(self):
            machine.state.entered.append(self)
            return self.use()

        def __exit__(self, *error):
            """As in CuPy, this goes back to the enclosing block's stream, and so forgets any call of `use`."""
            machine.state.entered.pop()
            machine.state.stream = machine.state.entered[-1]

        def use(self):
            machine.state.stream = self
            return self

        def record(self, event=None):
            event, queue = event or Event(), machine.queue(self.ptr)
            assert event._device == machine.device, "the event belongs to another device"
            event.ptr.queue, event.ptr.position = queue, queue.queued
            return event

        def wait_event(self, event):
            """It waits for the event as it is now, whatever is recorded in it later."""
            machine.enqueue(functools.partial(_reach, machine, event.ptr.queue, event.ptr.position), self.ptr)

        def synchronize(self):
            self.record().synchronize()

    Stream.null = Stream(null=True)

    class Function:
        def __init__(self, source, name):
            self._source, self._name, self._device, self.ptr = source, name, machine.device, next(machine.handles)

        def __call__(self, grid, block, args, shared_mem=0, stream=None):
            assert type(grid) is type(block) is tuple
            assert self._device == machine.device, "the kernel was loaded on another device"
            assert shared_mem <= machine.functions.get(self.ptr, DEFAULT_SHARED_BYTES)
            values, spans = list(map(_by_value, args)), machine.spans()
            machine.launches += 1
            machine.enqueue(
                lambda: emulator.launch(self._source, self._name, grid, block, values, shared_mem, spans), stream.ptr
            )

    class Module:
        def load(self, cubin):
            self._source = cubin.decode()

        def get_function(self, name):
            return Function(self._source, name)

    class ndarray:
        def __init__(self, shape, dtype, memptr=None, strides=None):
            like = np.broadcast_to(np.empty((), dtype), shape)
            self.shape, self.dtype, self.data = like.shape, like.dtype, memptr or machine.alloc(max(like.nbytes, 1))
            self.strides = np.empty(shape, dtype).strides if strides is None else strides

        def __dlpack_device__(self):
            return DLPACK_CUDA, self.data.device_id

        def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
            assert not copy
            assert dl_device is None
            if stream != -1:
                machine.enqueue(machine.stream.record().synchronize, stream or 0)
            layout = {"shape": self.shape, "strides": self.strides, "typestr": self.dtype.str}
            owner = SimpleNamespace(array=self, __array_interface__={"data": (self.data.ptr, False), **layout})
            return set_device(np.asarray(owner).__dlpack__(max_version=max_version), *self.__dlpack_device__())

    def from_dlpack(array):
        kind, index = array.__dlpack_device__()
        assert kind == DLPACK_CUDA
        with Device(index):
            capsule = array.__dlpack__(stream=machine.stream.ptr or 1, max_version=(1, 0), copy=None)
        host = np.from_dlpack(SimpleNamespace(__dlpack__=lambda **options: set_device(capsule, DLPACK_CPU, 0)))
        memory = UnownedMemory(host.ctypes.data, host.nbytes, host, index)
        return ndarray(host.shape, host.dtype, MemoryPointer(memory, 0), host.strides)

    def asarray(producer):
        """Of an object with the CUDA array interface, on the current device."""
        interface = producer.__cuda_array_interface__
        machine.queue(interface["stream"]).run()
        memory = UnownedMemory(interface["data"][0], 0, producer, machine.device)
        return ndarray(interface["shape"], interface["typestr"], MemoryPointer(memory, 0), interface["strides"])

    runtime = SimpleNamespace(
        CUDARuntimeError=RuntimeError,
        deviceSynchronize=lambda: (machine.need_context(), machine.finish(machine.device)),
        eventQuery=machine.query,
        getDevice=lambda: machine.device,
        getDeviceCount=lambda: len(machine.capabilities),
        getDeviceProperties=machine.properties,
        setDevice=machine.set_device,
        memcpyAsync=machine.memcpy,
        memcpyHostToDevice=TO_DEVICE,
        memcpyDeviceToHost=TO_HOST,
        memcpyDeviceToDevice=WITHIN,
    )
    driver = SimpleNamespace(
        CUDADriverError=RuntimeError,
        ctxGetCurrent=lambda: machine.state.context,
        ctxSetCurrent=machine.set_context,
        funcSetAttribute=machine.set_attribute,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES=DYNAMIC_SHARED_ATTRIBUTE,
    )
    classes = {kind.__name__: kind for kind in (Device, Event, Stream, Module, UnownedMemory, MemoryPointer)}
    cuda = SimpleNamespace(runtime=runtime, driver=driver, alloc=machine.alloc, device=SimpleNamespace(), **classes)
    cuda.get_current_stream = lambda: machine.stream
    pool = SimpleNamespace(free_all_blocks=lambda: None)
    arrays = {"ndarray": ndarray, "asarray": asarray, "from_dlpack": from_dlpack}
    return SimpleNamespace(cuda=cuda, **arrays, get_default_memory_pool=lambda: pool)
