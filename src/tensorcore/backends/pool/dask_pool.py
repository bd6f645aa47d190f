"""A pool made of the workers of a Dask cluster."""

from __future__ import annotations

import contextlib
import copy
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

import numpy as np

from tensorcore._locks import Lock
from tensorcore._shelter import sheltered
from tensorcore.backends.pool.backend import Pool
from tensorcore.backends.pool.dask_dispatch import Dispatcher, Task
from tensorcore.backends.pool.remote import Handle, Worker
from tensorcore.backends.pool.tasks import Layout
from tensorcore.backends.pool.waiting import wait_for
from tensorcore.errors import BackendUnavailableError, WorkerLostError
from tensorcore.spec.dtypes import Array

# Dask would wait for ever on a cluster without workers. This leaves a nanny the time to restart its own.
_SECONDS_WITHOUT_WORKERS = 15.0
# How often a wait looks whether the cluster still has workers.
_WATCH_SECONDS = 1.0
_AFTER_A_FORK = "make a new distributed.Client and a new tc.DaskPool after a fork"


class _Value(Task, Handle):
    def __init__(self, pool: DaskPool) -> None:
        super().__init__()
        self.pool = pool

    @property
    def is_ready(self) -> bool:
        if not self.submission.is_known:
            self.pool._dispatcher.flush()
        return self.has_finished

    @property
    def is_lost(self) -> bool:
        if not self.submission.is_known:
            return False
        return self.submission.error is not None or self.submission.result().status in ("lost", "cancelled", "error")


def _was_left_behind(client: Any) -> bool:
    """Whether the thread of its event loop is gone, as it is in a forked child. Its calls would never return."""
    if client.status != "running":
        return False
    thread = getattr(client.loop.asyncio_loop, "_thread_id", None)  # Only asyncio's own loops tell.
    return thread is not None and thread not in sys._current_frames()


def _error_of(future: Any) -> BaseException:
    """A copy. Dask keeps the exception itself, whose traceback would then keep our frames' shards alive."""
    error: BaseException = copy.copy(future.exception())
    return error.with_traceback(future.traceback())


def _finish_soon(futures: Sequence[Any]) -> bool:
    """Wait until all have finished, but give up once one has taken `_WATCH_SECONDS`."""
    while pending := [future for future in futures if future.status != "finished"]:
        for future in pending:
            if future.status == "cancelled":
                raise CancelledError(future.key)
            if future.status == "error":
                raise _error_of(future)
        try:
            pending[0].exception(timeout=_WATCH_SECONDS)  # It waits, and fetches nothing.
        except TimeoutError:
            return False
    return True


class DaskPool(Pool):
    """The workers of a Dask cluster, which hold shards as futures. Each needs tensorcore installed.

    A pool is a backend and a context manager. Closing it frees its shards, and leaves the client open.

    Each worker uses its own thread count. As ``backend=``, the pool takes a product of local arrays that has at least
    2**27 multiply-adds, and 128 of them for each byte of its operands and result.

    Calls are handed to Dask only a few at a time, so `to_dask` waits until its tensor's have been. Reading a slice of
    a Tensor runs as a task, which waits its turn even in `try_read`. Dask may give a busy worker's task to an idle
    one, which changes no result.

    Parameters
    ----------
    client : distributed.Client

    Attributes
    ----------
    name, available, info
        As for any backend.
    devices : tuple
        One for each worker that the cluster has now.

    Examples
    --------
    With ``client = distributed.Client("tcp://scheduler:8786")``, use ``tc.DaskPool(client)`` as a `ProcessPool`.
    """

    name = "dask"
    _work_per_byte = 128
    _gathers_views = False

    def __init__(self, client: Any) -> None:
        super().__init__()
        self._distributed: Any = sys.modules.get("distributed")  # Whoever has a client has imported it.
        if self._distributed is None or not isinstance(client, self._distributed.Client):
            raise TypeError(
                f"DaskPool: client must be a distributed.Client, not {type(client).__name__}; "
                "install the extra 'dask', and pass Client(address) or Client(cluster)"
            )
        if client.asynchronous:
            raise ValueError(
                "DaskPool: an asynchronous client cannot block in read(); pass one with asynchronous=False"
            )
        if _was_left_behind(client):
            raise BackendUnavailableError(f"DaskPool: the client belongs to another process; {_AFTER_A_FORK}")
        self._client = client
        self._addresses: list[str] = []
        self._workers: dict[str, Worker] = {}
        self._listing = Lock()
        self._thread = threading.local()
        self._dispatcher = Dispatcher(client)
        weakref.finalize(self, self._dispatcher.close).atexit = False
        sheltered(self._dispatcher.start)

    @property
    def devices(self) -> tuple[Worker, ...]:
        return sheltered(self._list_devices) if self._is_usable and self._client.status == "running" else ()

    def _list_devices(self) -> tuple[Worker, ...]:
        threads = self._client.nthreads()
        with self._listing:
            for address in sorted(threads.keys() - self._workers.keys()):
                self._workers[address] = Worker(self, len(self._addresses), threads[address])
                self._addresses.append(address)
            return tuple(device for address, device in self._workers.items() if address in threads)

    @property
    def info(self) -> str:
        if self._closed:
            return "it has been closed, and has no workers; make a new tc.DaskPool"
        if self._is_inherited:
            return f"its client belongs to process {self._parent}; {_AFTER_A_FORK}"
        if self._client.status != "running":
            return f"its client is {self._client.status}; make a new tc.DaskPool from a connected one"
        address = self._client.scheduler.address
        if count := len(self.devices):
            return f"workers: {count}, scheduler: {address}"
        return f"the cluster has no workers; start some with 'dask worker {address}', or call client.wait_for_workers"

    def close(self) -> None:
        """Free the pool's shards, so that its tensors can no longer be used. The client stays open."""
        super().close()
        self._dispatcher.close()

    def _check_open(self) -> None:
        super()._check_open()
        if self._client.status != "running":
            raise BackendUnavailableError(f"backend {self.name!r} is unavailable: {self.info}")

    def _hold(self, future: Any) -> Handle:
        """Only under `sheltered`, as is everything that makes a future."""
        value = _Value(self)
        self._dispatcher.hold(value, future)
        return value

    def _disown(self, values: Sequence[Any]) -> list[Any]:
        """Their futures, which `close` will leave alone."""
        futures = self._futures_of(values)
        for value in values:
            self._dispatcher.disown(value)
        return futures

    @contextlib.contextmanager
    def _noticing_losses(self) -> Iterator[None]:
        try:
            yield
        except (CancelledError, self._distributed.KilledWorker) as error:
            error.__traceback__ = None
            self._check_open()
            raise WorkerLostError(
                "a Dask worker was lost, with values that Dask cannot compute again; shard the data again, or shard a "
                f".npy file or a dask array, which Dask can read twice ({error})"
            ) from error

    def _scatter(self, placements: Sequence[tuple[Worker, Array]]) -> list[Handle]:
        self._check_open()
        return sheltered(self._send, placements)

    def _send(self, placements: Sequence[tuple[Worker, Array]]) -> list[Handle]:
        present = self.devices
        if placements and not present:
            raise WorkerLostError(f"every Dask worker was lost: {self.info}")
        values: list[Handle] = []
        for device, array in placements:
            address = self._addresses[(device if device in present else present[0])._index]
            # A worker in this very process would keep the array that it is given.
            snapshot = np.array(array, order="C", copy=address.startswith("inproc") or None)
            try:
                values.append(self._hold(self._client.scatter([snapshot], workers=[address], hash=False)[0]))
            except OSError as error:
                raise WorkerLostError(f"the Dask worker at {address} did not take its shard; try again") from error
        return values

    def _replicate(self, values: Array, devices: Sequence[Worker]) -> list[Handle]:
        return self._scatter([(devices[0], values)]) * len(devices)  # The other workers fetch it from their peers.

    @contextlib.contextmanager
    def _together(self) -> Iterator[None]:
        # Dask pauses between messages, so one graph is done sooner than its tasks one by one.
        self._thread.holds_back = True
        try:
            yield
        finally:
            self._thread.holds_back = False
            self._dispatcher.flush()

    def _submit(self, device: Worker, function: Callable[..., Any], handles: Sequence[Any], nbytes: int) -> Handle:
        self._check_open()
        value = _Value(self)
        value.function, value.inputs = function, handles
        value.address, value.nbytes = self._addresses[device._index], nbytes
        self._dispatcher.add(value)
        if not getattr(self._thread, "holds_back", False):
            self._dispatcher.flush()
        return value

    def _wait_until(self, is_over: Callable[[], bool]) -> None:
        """`is_over` itself waits for a while."""
        seen = time.monotonic()
        while True:
            self._check_open()
            with self._noticing_losses():
                if is_over():
                    return
            if self.available:
                seen = time.monotonic()
            elif time.monotonic() - seen > _SECONDS_WITHOUT_WORKERS:
                self._check_open()
                raise WorkerLostError(f"every Dask worker was lost: {self.info}")

    def _futures_of(self, values: Sequence[_Value]) -> list[Any]:
        submissions = [value.submission for value in values]
        self._dispatcher.flush()
        self._wait_until(lambda: wait_for(submissions, _WATCH_SECONDS))
        with self._noticing_losses():
            # If any is not known, another has failed.
            return [submission.result() for submission in submissions if submission.is_known]

    def _wait(self, handles: Sequence[Any]) -> None:
        futures = self._futures_of(handles)
        self._wait_until(lambda: sheltered(_finish_soon, futures))

    def _gather(self, views: Sequence[tuple[Any, Layout, Array]]) -> None:
        values = [value for value, _, _ in views]
        self._wait(values)
        with self._noticing_losses():
            arrays = sheltered(self._client.gather, [value.submission.result() for value in values])
        for array, (_, layout, out) in zip(arrays, views, strict=True):
            out[...] = layout.apply(array)
