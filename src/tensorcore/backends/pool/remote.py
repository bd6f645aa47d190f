"""An array on one worker of a pool, and calls that run there."""

from __future__ import annotations

import contextlib
import copy
import math
import operator
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, final

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.devices import Device
from tensorcore.backends.pool import tasks
from tensorcore.backends.pool.tasks import Layout
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.backends.settings import options
from tensorcore.backends.strided import StridedArray
from tensorcore.spec.dtypes import Array, DType, Shape

if TYPE_CHECKING:
    from tensorcore.backends.pool.backend import Pool

# An operand of at most this size goes along with the call that needs it, which saves a round trip.
INLINE_BYTES = 64 << 10
# While a worker has more than this of local operands for unfinished calls, it is sent no others.
_BACKLOG_BYTES = 32 << 20


class Handle(ABC):
    """A value that a worker holds or will compute. It is freed when its handle is dropped."""

    # Such a value is the one kind that can change: it does when its file is overwritten.
    maps_file = False

    @property
    @abstractmethod
    def is_ready(self) -> bool:
        """Whether the value exists, or never will."""

    @property
    @abstractmethod
    def is_lost(self) -> bool:
        """Whether the value is known to be gone."""


class Worker(Device):
    """One of a pool's devices."""

    def __init__(self, pool: Pool, index: int, threads: int) -> None:
        self._pool, self._index, self._threads = pool, index, threads
        # Calls that may have yet to finish, and the bytes that were sent for each.
        self._backlog: dict[weakref.ref[Handle], int] = {}

    def _make_room(self) -> None:
        """Sending is faster than computing, so without this a loop would fill the worker with copies of an operand."""
        self._pool._check_open()
        for noted in self._backlog.copy():
            if (call := noted()) is None or call.is_ready:
                self._backlog.pop(noted, None)
        for oldest in self._backlog.copy():
            if sum(self._backlog.copy().values()) <= _BACKLOG_BYTES:
                return
            if (call := oldest()) is not None:
                with contextlib.suppress(Exception):  # Its failure is for whoever reads its result.
                    self._pool._wait([call])
            self._backlog.pop(oldest, None)

    def _place(self, values: Array) -> RemoteArray:
        return place([(self, values)])[0]

    def __repr__(self) -> str:
        return f"{self._pool.name}:{self._index}"


@dataclass
class Storage:
    """What views share. A write makes a new value, so that calls in flight, and Dask's reruns, see the old one."""

    handle: Handle | None  # No worker holds an array without elements.
    size: int
    cargo: int = 0  # Its bytes, from when it is sent as an operand until a call takes it.
    writing: threading.Lock = field(default_factory=threading.Lock)


@final
class RemoteArray(StridedArray):
    """A view of a C-contiguous array on a worker."""

    device: Worker
    backend: Pool
    storage: Storage

    def __init__(self, device: Worker, storage: Storage, layout: Layout, dtype: DType) -> None:
        self.device, self.backend, self.storage, self.layout, self.dtype = device, device._pool, storage, layout, dtype
        self.shape, self.strides = layout.shape, layout.strides

    @classmethod
    def of(cls, device: Worker, handle: Handle | None, shape: Shape, dtype: DType) -> RemoteArray:
        whole = Layout(shape, layout.dense(shape, dtype.itemsize), 0)
        return cls(device, Storage(handle, math.prod(shape)), whole, dtype)

    @property
    def handle(self) -> Handle:
        assert self.storage.handle is not None
        return self.storage.handle

    @property
    def is_ready(self) -> bool:
        return not self.size or not self.backend._is_usable or self.handle.is_ready

    @property
    def maps_file(self) -> bool:
        return bool(self.size) and self.handle.maps_file

    def read(self) -> Array:
        result = np.empty(self.shape, self.dtype)
        read_into([(self, result)])
        return result

    def call(self, method: str, *args: Any) -> tuple[RemoteArray, bool]:
        result, shares = super().call(method, *args)
        finish_copies([result], self)
        return result, shares

    def view(self, shape: Shape, strides: Shape, offset: int = 0) -> RemoteArray:
        return RemoteArray(self.device, self.storage, Layout(shape, strides, self.layout.offset + offset), self.dtype)

    def select(self, index: Any) -> RemoteArray:
        phantom = layout.phantom(self)
        found = phantom[index]
        if found.base is phantom:
            return self.view_like(found)
        return compute(self.device, found.shape, self.dtype, tasks.selected, self, copy.deepcopy(index))

    def copy(self, order: str = "C") -> RemoteArray:
        axes = layout.axis_order(self, order)
        return self.transpose(axes).copy_on(self.device).transpose(np.argsort(axes).tolist())

    def astype(self, dtype: DType) -> RemoteArray:
        return compute(self.device, self.shape, dtype, tasks.copied, self, dtype)

    @property
    def _is_whole(self) -> bool:
        return self.size == self.storage.size and layout.is_dense(self)

    def copy_on(self, device: Worker) -> RemoteArray:
        """A C-contiguous copy. Since values never change, it may share one with the original."""
        if self._is_whole and device is self.device and not self.maps_file:
            return RemoteArray.of(device, self.storage.handle, self.shape, self.dtype)
        return compute(device, self.shape, self.dtype, tasks.copied, self, self.dtype)

    def trimmed(self) -> RemoteArray:
        """A view is cut out where it lies before it travels, so that the rest of its storage stays behind."""
        if self.size == self.storage.size:
            return self
        return compute(self.device, self.shape, self.dtype, tasks.cast, self, self.dtype)

    def __setitem__(self, index: Any, values: Any) -> None:
        if not isinstance(values, RemoteArray):
            values = np.asarray(values, self.dtype)
        layout.phantom(self)[index] = np.empty(values.shape, "V0")  # NumPy refuses an index or a shape that is wrong.
        if self.size:
            if isinstance(values, np.ndarray):
                values = values.copy() if values.nbytes <= INLINE_BYTES else send([(self.device, values)])[0]
            self._update(tasks.with_items, copy.deepcopy(index), values)
            finish_copies([self], values)

    def assign(self, result: RemoteArray | Array) -> None:
        """Take the values of an operation's `result`, which has this shape."""
        if isinstance(result, RemoteArray) and self._is_whole and result.dtype == self.dtype:
            with self._writing():
                self.storage.handle = result.copy_on(self.device).storage.handle
        elif self.size:
            self._update(tasks.with_result, result)

    def _writing(self) -> threading.Lock:
        self.backend._check_open()  # A forked child may have the lock without the thread that would release it.
        return self.storage.writing

    def _update(self, function: Callable[..., Array], *args: Any) -> None:
        with self._writing():
            self.storage.handle = submit(self.device, function, self.handle, self.layout, *args)


def finish_copies(copies: Sequence[RemoteArray], source: Any) -> None:
    """If they are copies from a mapped file, wait for them: the caller's next step may be to overwrite that file."""
    if getattr(source, "maps_file", False) and (made := [x.handle for x in copies if x.size and not x.maps_file]):
        source.backend._wait(made)


@dataclass(frozen=True)
class _Slot:
    """Stands for the next value that the pool passes in, or for a view of it."""

    layout: Layout | None


@dataclass(frozen=True)
class _WorkerJob:
    function: Callable[..., Any]
    args: list[Any]
    threads: int

    def __call__(self, *values: Any) -> Any:
        args = list(self.args)
        given = iter(values)
        for i, arg in enumerate(args):
            if isinstance(arg, _Slot):
                args[i] = next(given) if arg.layout is None else arg.layout.apply(next(given))
        with options(threads=self.threads, backend=REPRODUCIBLE), np.errstate(all="ignore"):
            return self.function(*args)


def submit(device: Worker, function: Callable[..., Any], *args: Any, result_bytes: int = 0) -> Handle:
    """Call `function` on a worker, with their values in place of the handles and remote arrays among `args`."""
    handles, sent, cargo = [], list(args), 0
    for i, arg in enumerate(args):
        if isinstance(arg, Handle):
            handles.append(arg)
            sent[i] = _Slot(None)
        elif isinstance(arg, RemoteArray) and not arg.size:
            sent[i] = np.empty(arg.shape, arg.dtype)
        elif isinstance(arg, RemoteArray):
            source = arg if arg.device is device else arg.trimmed()
            handles.append(source.handle)
            sent[i] = _Slot(source.layout)
            cargo, source.storage.cargo = cargo + source.storage.cargo, 0
    nbytes = max([result_bytes, *(x.size * x.dtype.itemsize for x in args if isinstance(x, RemoteArray))])
    call = device._pool._submit(device, _WorkerJob(function, sent, device._threads), handles, nbytes)
    if cargo:
        device._backlog[weakref.ref(call)] = cargo
    return call


def compute(device: Worker, shape: Shape, dtype: DType, function: Callable[..., Array], *args: Any) -> RemoteArray:
    """As `submit`, for a function that returns a C-contiguous array. If that has no elements, nothing runs."""
    device._pool._check_open()
    nbytes = math.prod(shape) * dtype.itemsize
    handle = submit(device, function, *args, result_bytes=nbytes) if nbytes else None
    return RemoteArray.of(device, handle, shape, dtype)


def compute_several(
    device: Worker, shape: Shape, dtypes: Sequence[DType], function: Callable[..., Sequence[Array]], *args: Any
) -> list[RemoteArray]:
    """As `compute`, for a function that returns an array for each of `dtypes`."""
    call = submit(device, function, *args) if math.prod(shape) else None
    return [compute(device, shape, dtype, operator.getitem, call, i) for i, dtype in enumerate(dtypes)]


def place(placements: list[tuple[Worker, Array]]) -> list[RemoteArray]:
    """Copy each array to its device. All are of one pool."""
    handles = iter(placements[0][0]._pool._scatter([(device, x) for device, x in placements if x.size]))
    return [RemoteArray.of(device, next(handles) if x.size else None, x.shape, x.dtype) for device, x in placements]


def send(parts: list[tuple[Worker, Array]]) -> list[RemoteArray]:
    """As `place`, for the operands of calls that are about to be submitted. It may wait for earlier calls."""
    for device, _ in parts:
        device._make_room()
    first, values = parts[0]
    if all(x is values for _, x in parts):
        handles = first._pool._replicate(values, [device for device, _ in parts])
        sent = [RemoteArray.of(d, handle, x.shape, x.dtype) for (d, x), handle in zip(parts, handles, strict=True)]
    else:
        sent = place(parts)
    for array in sent:
        array.storage.cargo = array.size * array.dtype.itemsize
    return sent


def read_into(targets: list[tuple[RemoteArray, Array]]) -> None:
    """Copy each remote array into a local one of its shape and dtype. All are of one pool."""
    pool = targets[0][0].backend
    sources = [(x if pool._gathers_views else x.trimmed(), out) for x, out in targets if x.size]
    pool._gather([(x.handle, x.layout, out) for x, out in sources])
