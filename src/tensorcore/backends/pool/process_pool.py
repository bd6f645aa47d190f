"""A pool of worker processes on this machine."""

from __future__ import annotations

import collections
import functools
import itertools
import operator
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from tensorcore._locks import Lock
from tensorcore._shelter import sheltered
from tensorcore.backends.pool.backend import Pool
from tensorcore.backends.pool.channel import Destination
from tensorcore.backends.pool.process_client import WorkerProcess
from tensorcore.backends.pool.remote import Handle, Worker
from tensorcore.backends.pool.tasks import Layout
from tensorcore.backends.pool.waiting import Outcome, wait_for
from tensorcore.backends.settings import checked_threads, get_num_threads
from tensorcore.errors import BackendUnavailableError, WorkerLostError
from tensorcore.spec.dtypes import Array

# How often a wait looks for a dead worker among those that it depends on.
_WATCH_SECONDS = 0.5
# A worker stays no more than this many calls ahead of another that needs its values, or those would pile up on it.
# With two, it can start on a loop's next round while the other merges the partial results of the last.
_LEAD_CALLS = 2
_keys = itertools.count()


class _Value(Handle):
    """It is made on `home`. Other workers get a copy when a call of theirs needs one, and keep it as long."""

    def __init__(self, home: WorkerProcess, inputs: Sequence[_Value] = ()) -> None:
        self.key, self.home = next(_keys), home
        self.holders: list[WorkerProcess] = []
        self.inputs = inputs  # Until it is made. So work whose result is dropped before its turn is never done.
        self.made = Outcome()
        self.keep_on(home)

    @property
    def is_ready(self) -> bool:
        return self.made.is_known

    @property
    def is_lost(self) -> bool:
        return not self.home.lives()

    def keep_on(self, holder: WorkerProcess) -> None:
        holder.data.free_with(self, self.key)
        self.holders.append(holder)

    def put(self, values: Array) -> None:
        self.home.data.exchange("put", self.key, values)


def _raise_if_doomed(values: Sequence[_Value]) -> None:
    """A call that needs what a dead worker had will fail, but its turn may be long in coming."""
    stack = list(values)
    seen = set(values)
    while stack:
        value = stack.pop()
        if value.made.is_known:
            value.made.result()
            continue
        if value.is_lost:
            raise value.home.obituary()
        for needed in value.inputs:
            if needed.is_lost and value.home not in needed.holders:
                raise needed.home.obituary()
            if needed not in seen:
                seen.add(needed)
                stack.append(needed)


def _await(values: Sequence[_Value], purpose: Sequence[_Value]) -> None:
    """Wait until `values` are made, unless it turns out that those of `purpose` cannot be."""
    outcomes = [value.made for value in values]
    while not wait_for(outcomes, _WATCH_SECONDS):
        _raise_if_doomed(purpose)
    for outcome in outcomes:
        if outcome.is_known:
            outcome.result()


def _wait_for_all(transfers: Sequence[Outcome]) -> None:
    """Even if one fails, so that none goes on using the caller's memory."""
    for transfer in transfers:
        transfer.wait()
    for transfer in transfers:
        transfer.result()


def _keep_pace(lender: WorkerProcess, borrower: int, call: Outcome) -> None:
    """Hold `lender` back if it is far ahead of the worker whose `call`, which has been posted, needs its values."""
    calls = lender.borrowers.setdefault(borrower, collections.deque(maxlen=_LEAD_CALLS))
    if len(calls) == _LEAD_CALLS and not (oldest := calls[0]).is_known:
        lender.calls.post(oldest.wait)
    calls.append(call)


def _run(wanted: weakref.ref[_Value], function: Callable[..., Any]) -> None:
    """A job. It waits only for values that were submitted before it, so no two jobs can wait for each other."""
    if (result := wanted()) is None:
        return
    home = result.home
    try:
        _await(result.inputs, [result])
        for value in result.inputs:
            if home not in value.holders:
                home.calls.exchange("put", value.key, value.home.data.request("get", value.key, None).result())
                value.keep_on(home)
        home.calls.exchange("run", result.key, function, [value.key for value in result.inputs])
    finally:
        result.inputs = ()


def _stop(parent: int, processes: list[WorkerProcess]) -> None:
    if os.getpid() == parent:
        for process in processes:
            process.stop(closing=True)


class ProcessPool(Pool):
    """Worker processes on this machine, which share out its cores and last until `close`.

    A pool is a backend and a context manager. A script that makes one needs no ``__main__`` guard.

    As ``backend=``, the pool takes a product of local arrays that has at least 2**27 multiply-adds, and 32 of them for
    each byte of its operands and result. What one worker needs from another passes through the calling process.

    Parameters
    ----------
    n : int, optional
        How many workers. By default, as many as `get_num_threads` allows at `threads_per_worker` each.
    threads_per_worker : int, optional
        By default, `get_num_threads` divided by `n`, and at least 1.

    Attributes
    ----------
    name, available, info
        As for any backend.
    devices : tuple
        One for each worker.

    Examples
    --------
    >>> with tc.ProcessPool(2) as pool:
    ...     tc.shard(np.arange(5), pool).sum().read()
    array(10)
    """

    name = "process"
    _work_per_byte = 32

    def __init__(self, n: int | None = None, threads_per_worker: int | None = None) -> None:
        super().__init__()
        cores, threads = get_num_threads(), threads_per_worker
        if threads is not None:
            threads = checked_threads("ProcessPool: threads_per_worker", threads)
        if n is None:
            n = max(cores // (threads or 1), 1)
        if isinstance(n, bool) or not hasattr(n, "__index__"):
            raise TypeError(f"ProcessPool: n must be an integer, not {type(n).__name__}")
        if n < 0:
            raise ValueError(f"ProcessPool: n counts workers, so it cannot be {n}")
        self._threads = threads or max(cores // max(operator.index(n), 1), 1)
        self._devices = tuple(Worker(self, i, self._threads) for i in range(n))
        self._starting = Lock()
        self._processes: list[WorkerProcess] = []
        weakref.finalize(self, _stop, self._parent, self._processes)
        try:
            sheltered(self._start)
        except BaseException:
            self.close()
            raise

    def _start(self) -> None:
        for device in self._devices:
            with self._starting:
                self._check_open()
                self._processes.append(WorkerProcess(repr(device), self._threads))
        try:
            for process in self._processes:
                process.calls.request("ping").result()
        except WorkerLostError as error:
            raise BackendUnavailableError("ProcessPool: a worker could not start; its reason is on stderr") from error

    @property
    def devices(self) -> tuple[Worker, ...]:
        return self._devices if self._is_usable else ()

    @property
    def info(self) -> str:
        if self._closed:
            return "it has been closed, and has no workers; make a new tc.ProcessPool"
        if self._is_inherited:
            return f"its workers belong to process {self._parent}; make a new tc.ProcessPool after a fork"
        if not self._devices:
            return "it has no workers; make a tc.ProcessPool of one or more"
        return f"worker processes: {len(self._devices)}, threads in each: {self._threads}"

    def close(self) -> None:
        """End the workers, whatever they are doing. The pool's tensors can no longer be used."""
        super().close()
        if not self._is_inherited:
            with self._starting:
                _stop(self._parent, self._processes)
            for process in self._processes:
                process.join()

    def _process_of(self, device: Worker) -> WorkerProcess:
        self._check_open()
        process = self._processes[device._index]
        return process if process.lives() else sheltered(self._replace, device)

    def _replace(self, device: Worker) -> WorkerProcess:
        with self._starting:
            self._check_open()
            if not self._processes[device._index].lives():  # Another thread may have been here first.
                self._processes[device._index] = WorkerProcess(repr(device), self._threads)
            return self._processes[device._index]

    def _scatter(self, placements: Sequence[tuple[Worker, Array]]) -> list[Handle]:
        self._check_open()
        values = [_Value(self._process_of(device)) for device, _ in placements]
        for value, (_, array) in zip(values, placements, strict=True):
            value.home.data.post(functools.partial(value.put, array), value.made)
        _wait_for_all([value.made for value in values])
        return list(values)

    def _submit(self, device: Worker, function: Callable[..., Any], handles: Sequence[Any], nbytes: int) -> Handle:
        result = _Value(self._process_of(device), handles)
        result.home.calls.post(functools.partial(_run, weakref.ref(result), function), result.made)
        for lender in {value.home for value in handles if result.home not in value.holders}:
            _keep_pace(lender, device._index, result.made)
        return result

    def _wait(self, handles: Sequence[Any]) -> None:
        self._check_open()
        _await(handles, handles)

    def _gather(self, views: Sequence[tuple[Any, Layout, Array]]) -> None:
        self._wait([value for value, _, _ in views])
        targets = [(value, layout, Destination(out)) for value, layout, out in views]
        try:
            _wait_for_all(
                [value.home.data.request("get", value.key, layout, out=out) for value, layout, out in targets]
            )
        finally:
            # After Ctrl-C the transfers go on, but the caller may have another use for its arrays.
            for _, _, out in targets:
                out.take_back()
