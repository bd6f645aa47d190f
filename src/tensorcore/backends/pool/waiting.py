"""Waits between threads that Ctrl-C cannot break.

Python raises KeyboardInterrupt on the main thread between almost any two steps. What takes a lock in Python code may
then keep it for ever, and the next thread that needs it hangs. Future, Event, Condition, Queue, Thread.start and
Popen.poll all do so, as does every blocking call of a Dask client. So in this package the caller's thread shares state
only in steps that are atomic in C: a store, a SimpleQueue's put, ``with`` on a plain lock. It hands all else to
`sheltered`. Nor does dropping a tensor run Python code there, where a KeyboardInterrupt would be printed and lost.
"""

from __future__ import annotations

import copy
import queue
import time
from collections.abc import Sequence
from typing import Any

from tensorcore._shelter import NAP_SECONDS


class Outcome:
    """A result or an exception that one thread sets once, and that any thread may wait for."""

    def __init__(self) -> None:
        self.is_known = False
        self.error: BaseException | None = None
        self._result: Any = None
        # Each waiter has a queue of its own, so one that is interrupted leaves nothing that another depends on.
        self._waiters: set[queue.SimpleQueue[None]] = set()

    def succeed(self, result: Any = None) -> None:
        self._result = result
        self._announce()

    def fail(self, error: BaseException) -> None:
        self.error = error
        self._announce()

    def _announce(self) -> None:
        self.is_known = True
        for waiter in self._waiters.copy():
            waiter.put(None)

    def wait(self) -> None:
        while not wait_for([self], NAP_SECONDS):
            pass

    def result(self) -> Any:
        """It waits. It raises a copy of the exception, whose traceback then makes no cycle with this object."""
        self.wait()
        if self.error is not None:
            raise _copy_of(self.error)
        return self._result


def _copy_of(error: BaseException) -> BaseException:
    duplicate = copy.copy(error)
    duplicate.__cause__ = error.__cause__
    return duplicate


def _are_settled(outcomes: Sequence[Outcome]) -> bool:
    known = [outcome for outcome in outcomes if outcome.is_known]
    return len(known) == len(outcomes) or bool([outcome for outcome in known if outcome.error is not None])


def wait_for(outcomes: Sequence[Outcome], seconds: float) -> bool:
    """Wait until all are known or one has failed. False if the time is up first."""
    if _are_settled(outcomes):
        return True
    waiter: queue.SimpleQueue[None] = queue.SimpleQueue()
    deadline = time.monotonic() + seconds
    try:
        for outcome in outcomes:
            outcome._waiters.add(waiter)
        while not _are_settled(outcomes):
            waiter.get(timeout=max(deadline - time.monotonic(), 0))
    except queue.Empty:
        return False
    finally:
        for outcome in outcomes:
            outcome._waiters.discard(waiter)
    return True
