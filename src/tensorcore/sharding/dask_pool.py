"""A pool made of the workers of a Dask cluster."""

from __future__ import annotations

import contextlib
import copy
import importlib
import sys
import threading
import time
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numpy as np

from tensorcore.dtypes import Array
from tensorcore.errors import BackendUnavailableError, WorkerLostError
from tensorcore.sharding.layout import Layout
from tensorcore.sharding.pool import Pool
from tensorcore.sharding.remote import Handle, Worker

# Dask would wait for ever on a cluster without workers. This leaves a nanny the time to restart its own.
_SECONDS_WITHOUT_WORKERS = 15.0


class _Task(NamedTuple):
    """One that has yet to be submitted."""

    key: str
    call: tuple[Any, ...]  # A function, then a future or another task's key for each argument.
    address: str
    value: weakref.ref[_Value]


class _Value(Handle):
    def __init__(self, pool: DaskPool, future: Any = None) -> None:
        self.pool, self.submitted, self.key = pool, future, f"tensorcore-{uuid.uuid4().hex}"
        pool._values[id(self)] = self

    @property
    def future(self) -> Any:
        if self.submitted is None:
            self.pool._flush()
        if self.submitted is None:
            raise WorkerLostError("the call that makes this tensor never reached the Dask cluster; make it again")
        return self.submitted

    @property
    def is_ready(self) -> bool:
        return self.pool._closed or (self.future.done() and self.future.status != "lost")

    @property
    def is_lost(self) -> bool:
        return self.future.status in ("lost", "cancelled", "error")

    def when_ready(self, callback: Callable[[Any], object]) -> None:
        self.future.add_done_callback(callback)


class DaskPool(Pool):
    """The workers of a Dask cluster, which hold shards as futures. Each needs tensorcore installed.

    A pool is a backend and a context manager. Closing it frees its shards, and leaves the client open.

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
        self._client = client
        self._addresses: list[str] = []
        self._workers: dict[str, Worker] = {}
        self._listing, self._submitting = threading.Lock(), threading.Lock()
        self._tasks: list[_Task] = []
        self._thread = threading.local()
        self._values: weakref.WeakValueDictionary[int, _Value] = weakref.WeakValueDictionary()

    @property
    def devices(self) -> tuple[Worker, ...]:
        if self._closed or self._client.status != "running":
            return ()
        threads = self._client.nthreads()
        with self._listing:
            for address in sorted(threads.keys() - self._workers.keys()):
                self._workers[address] = Worker(self, len(self._addresses), threads[address])
                self._addresses.append(address)
            return tuple(device for address, device in self._workers.items() if address in threads)

    @property
    def available(self) -> bool:
        return bool(self.devices)

    @property
    def info(self) -> str:
        if self._closed:
            return "it has been closed, and has no workers; make a new tc.DaskPool"
        if self._client.status != "running":
            return f"its client is {self._client.status}; make a new tc.DaskPool from a connected one"
        address = self._client.scheduler.address
        if count := len(self.devices):
            return f"workers: {count}, scheduler: {address}"
        return f"the cluster has no workers; start some with 'dask worker {address}', or call client.wait_for_workers"

    def close(self) -> None:
        """Free the pool's shards, so that its tensors can no longer be used. The client stays open."""
        super().close()
        for reference in self._values.valuerefs():
            if (value := reference()) is not None and value.submitted is not None:
                value.submitted.release()

    def _check_open(self) -> None:
        super()._check_open()
        if self._client.status != "running":
            raise BackendUnavailableError(f"backend {self.name!r} is unavailable: {self.info}")

    def _hold(self, future: Any) -> Handle:
        return _Value(self, future)

    def _disown(self, value: Handle) -> Any:
        """Its future, which `close` will leave alone."""
        return self._values.pop(id(value)).future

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
            self._flush()

    def _submit(self, device: Worker, function: Callable[..., Any], handles: Sequence[Any]) -> Handle:
        self._check_open()
        value = _Value(self)
        with self._submitting:
            arguments = [x.key if x.submitted is None else x.submitted for x in handles]
            address = self._addresses[device._index]
            self._tasks.append(_Task(value.key, (function, *arguments), address, weakref.ref(value)))
        if not getattr(self._thread, "holds_back", False):
            self._flush()
        return value

    def _flush(self) -> None:
        graphs = importlib.import_module("dask.highlevelgraph")
        with self._submitting, self._noticing_losses():
            tasks, self._tasks = self._tasks, []
            wanted = [value for task in tasks if (value := task.value()) is not None]
            if not wanted:
                return
            layers, needs = {}, {}
            for i, task in enumerate(tasks):
                notes = {
                    "workers": [task.address],
                    "allow_other_workers": True,  # Or a task that was meant for a lost worker would wait for ever.
                    "priority": len(tasks) - i,  # What neighbours wait for comes first.
                }
                layers[task.key] = graphs.MaterializedLayer({task.key: task.call}, notes)
                needs[task.key] = {x for x in task.call[1:] if isinstance(x, str) and x in layers}
            futures = self._client.get(graphs.HighLevelGraph(layers, needs), [x.key for x in wanted], sync=False)
            for value, future in zip(wanted, futures, strict=True):
                value.submitted = future

    def _wait(self, handles: Sequence[Any]) -> None:
        futures, seen = [value.future for value in handles], time.monotonic()
        while True:
            self._check_open()
            with self._noticing_losses():
                for future in futures:
                    if future.status == "cancelled":
                        raise CancelledError(future.key)
                    if future.status == "error":
                        # Dask keeps the exception, whose traceback would then keep our frames' shards alive.
                        raise copy.copy(future.exception()).with_traceback(future.traceback())
                pending = [future for future in futures if future.status != "finished"]
                if not pending:
                    return
                try:
                    pending[0].exception(timeout=1)  # It waits, and fetches nothing.
                except TimeoutError:
                    if self.available:
                        seen = time.monotonic()
                    elif time.monotonic() - seen > _SECONDS_WITHOUT_WORKERS:
                        self._check_open()
                        raise WorkerLostError(f"every Dask worker was lost: {self.info}") from None

    def _gather(self, views: Sequence[tuple[Any, Layout, Array]]) -> None:
        self._wait([value for value, _, _ in views])
        with self._noticing_losses():
            arrays = self._client.gather([value.future for value, _, _ in views])
        for array, (_, layout, out) in zip(arrays, views, strict=True):
            out[...] = layout.apply(array)
