"""The program that a ProcessPool's worker runs: it holds values by key, and answers its parent's requests."""

from __future__ import annotations

import contextlib
import os
import pickle
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tensorcore.backends.pool.channel import WINDOW_BYTES, Channel, ChannelClosedError
from tensorcore.backends.pool.system import inherited_pipe, map_shared
from tensorcore.backends.pool.tasks import Layout


class WorkerTraceback(Exception):
    """The cause of an exception from a worker, which shows where it was raised."""


@dataclass
class Failure:
    """An exception on its way to the caller."""

    error: Exception
    trace: str

    @classmethod
    def of(cls, error: Exception) -> Failure:
        trace = f"in worker process {os.getpid()}\n{''.join(traceback.format_exception(error))}".rstrip()
        try:
            return cls(pickle.loads(pickle.dumps(error)), trace)
        except Exception:  # Not every exception can be rebuilt, but the built-in one that it derives from can.
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            return cls(kind(f"{type(error).__name__}: {error}"), trace)

    def exception(self) -> Exception:
        self.error.__cause__ = WorkerTraceback(self.trace)
        return self.error


class Store:
    """Each method is a request."""

    def __init__(self) -> None:
        self._values: dict[int, Any] = {}

    def put(self, key: int, value: Any) -> None:
        self._values[key] = value

    def get(self, key: int, layout: Layout | None) -> Any:
        return self._values[key] if layout is None else layout.apply(self._values[key])

    def run(self, key: int, function: Callable[..., Any], keys: list[int]) -> None:
        self._values[key] = function(*(self._values[given] for given in keys))

    def free(self, key: int) -> None:
        self._values.pop(key, None)

    def ping(self) -> None:
        """Shows that the worker has started."""


def _answer(store: Store, channel: Channel) -> None:
    try:
        request, *args = channel.receive()
        channel.send(getattr(store, request)(*args))
    except ChannelClosedError:
        raise
    except Exception as error:
        channel.send(Failure.of(error))


def _serve(store: Store, channel: Channel) -> None:
    try:
        with contextlib.suppress(ChannelClosedError):
            while True:
                _answer(store, channel)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)  # Whatever the other thread is computing, nobody waits for it now.


def main(memory: str, parent: int, *pipes: int) -> None:
    """Calls come through the first pipe. The second has a thread of its own, so that data moves while they run."""
    store = Store()
    calls, data = (
        Channel(
            inherited_pipe(pipe), map_shared(memory, WINDOW_BYTES, i * WINDOW_BYTES), lambda: os.getppid() == parent
        )
        for i, pipe in enumerate(pipes)
    )
    threading.Thread(target=_serve, args=(store, data)).start()
    _serve(store, calls)
