"""Hands a DaskPool's calls to the scheduler, from a thread of its own and only a few operations ahead of the workers.

A Dask worker runs whatever is ready. Given a whole loop of ``total = total + (s * i).sum()``, it would compute
``s * i`` for round after round while the sums wait for each other, and hold them all. So the later rounds wait here.
"""

from __future__ import annotations

import collections
import contextvars
import importlib
import queue
import threading
import uuid
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tensorcore.backends.pool.waiting import Outcome

# Each unfinished batch may leave a temporary on a worker, which is given no more once those could come to this size.
_RUNNING_BYTES = 8 << 20
# Whatever their size, it is given enough batches to hide the scheduler's delays, and few enough to poll.
_FEWEST_RUNNING, _MOST_RUNNING = 8, 64
# How often to look for finished batches. A callback would hold its future, and keep Dask from cancelling dropped work.
_POLL_SECONDS = 0.005


class Task:
    """A value on the cluster, or the call that is to make it. Dropping it drops the work that nothing else needs."""

    def __init__(self) -> None:
        self.key = f"tensorcore-{uuid.uuid4().hex}"
        self.submission = Outcome()  # Its result is the future.
        self.function: Callable[..., Any] | None = None
        self.address, self.nbytes = "", 0
        # Until it is submitted, its arguments. Then, until it has finished, the unfinished tasks that it waits for.
        self.inputs: Sequence[Task] = ()

    @property
    def has_finished(self) -> bool:
        submission = self.submission
        return submission.is_known and (submission.error is not None or submission.result().done())


class _Dropped(weakref.ref[Task]):
    """It joins the events when its task is dropped."""


class _Batch(NamedTuple):
    """The calls of one operation, which go as one graph."""

    tasks: list[weakref.ref[Task]]
    addresses: set[str]
    nbytes: int  # Those of its largest array.
    context: contextvars.Context  # The caller's, which holds its Dask annotations.


class _Graph(NamedTuple):
    layers: dict[str, Any]
    needs: dict[str, set[str]]
    awaited: list[Task]  # The unfinished tasks of earlier batches that it needs.


def _alive(references: Sequence[weakref.ref[Task]]) -> list[Task]:
    return [task for reference in references if (task := reference()) is not None]


def _graph_of(tasks: list[Task]) -> _Graph:
    """It takes each task's call from it, so that those which only this graph needs are dropped."""
    graphs = importlib.import_module("dask.highlevelgraph")
    graph = _Graph({}, {}, [])
    for i, task in enumerate(tasks):
        function, inputs = task.function, task.inputs
        task.function, task.inputs = None, ()
        if errors := [x.submission.error for x in inputs if x.submission.error is not None]:
            task.submission.fail(errors[0])
            continue
        arguments = [x.submission.result() if x.submission.is_known else x.key for x in inputs]
        notes = {
            "workers": [task.address],
            "allow_other_workers": True,  # Or a task that was meant for a lost worker would wait for ever.
            "priority": len(tasks) - i,  # What neighbours wait for comes first.
        }
        graph.layers[task.key] = graphs.MaterializedLayer({task.key: (function, *arguments)}, notes)
        graph.needs[task.key] = {x.key for x in inputs if not x.submission.is_known}
        graph.awaited.extend(x for x in inputs if x.submission.is_known and not x.has_finished)
    return graph


class Dispatcher:
    """Its public methods each take one atomic step, and never wait."""

    def __init__(self, client: Any) -> None:
        self._client = client
        # A plain reference is a new task. A context ends a batch, and None ends the thread.
        self._events: queue.SimpleQueue[weakref.ref[Task] | contextvars.Context | None] = queue.SimpleQueue()
        self._futures: dict[weakref.ref[Task], Any] = {}
        self._added: list[weakref.ref[Task]] = []
        self._waiting: collections.deque[_Batch] = collections.deque()
        self._running: list[_Batch] = []

    def start(self) -> None:
        threading.Thread(target=self._work, name="tensorcore-pool", daemon=True).start()

    def add(self, task: Task) -> None:
        self._events.put(weakref.ref(task))

    def flush(self) -> None:
        self._events.put(contextvars.copy_context())

    def close(self) -> None:
        self._events.put(None)

    def hold(self, task: Task, future: Any) -> None:
        """Give a task its future, which this thread will release. Only for a thread that Ctrl-C does not reach."""
        self._futures[_Dropped(task, self._events.put)] = future
        task.submission.succeed(future)

    def disown(self, task: Task) -> None:
        """Its future will outlast `close`."""
        self._futures.pop(weakref.ref(task), None)

    def _work(self) -> None:
        while self._take_event():
            if self._events.empty():
                self._advance()
        self._waiting.clear()
        while self._futures:
            self._futures.popitem()[1].release()

    def _take_event(self) -> bool:
        try:
            event = self._events.get(timeout=_POLL_SECONDS if self._running else None)
        except queue.Empty:
            return True
        if isinstance(event, contextvars.Context):
            if tasks := _alive(self._added):
                addresses = {task.address for task in tasks}
                nbytes = max(task.nbytes for task in tasks)
                self._waiting.append(_Batch(self._added, addresses, nbytes, event))
            self._added = []
        elif isinstance(event, _Dropped):
            self._futures.pop(event, None)
        elif event is not None:
            self._added.append(event)
        return event is not None

    def _advance(self) -> None:
        self._running = [batch for batch in self._running if not self._retire(batch)]
        while self._waiting and all(map(self._has_room, self._waiting[0].addresses)):
            batch = self._waiting.popleft()
            batch.context.run(self._submit, batch.tasks)
            self._running.append(batch)

    def _has_room(self, address: str) -> bool:
        sizes = [batch.nbytes for batch in self._running if address in batch.addresses]
        return len(sizes) < _FEWEST_RUNNING or (len(sizes) < _MOST_RUNNING and sum(sizes) < _RUNNING_BYTES)

    @staticmethod
    def _retire(batch: _Batch) -> bool:
        """Whether all of it has finished."""
        tasks = _alive(batch.tasks)
        finished = [task for task in tasks if task.has_finished]
        for task in finished:
            task.inputs = ()
        return len(finished) == len(tasks)

    def _submit(self, references: list[weakref.ref[Task]]) -> None:
        try:
            graph = _graph_of(_alive(references))
            if wanted := [task for task in _alive(references) if task.key in graph.layers]:
                whole = importlib.import_module("dask.highlevelgraph").HighLevelGraph(graph.layers, graph.needs)
                futures = self._client.get(whole, [task.key for task in wanted], sync=False)
                for task, future in zip(wanted, futures, strict=True):
                    task.inputs = graph.awaited
                    self.hold(task, future)
        except Exception as error:
            # Its frames would keep the operands on the workers.
            error.__context__ = None
            for task in _alive(references):
                if not task.submission.is_known:
                    task.submission.fail(error.with_traceback(None))
