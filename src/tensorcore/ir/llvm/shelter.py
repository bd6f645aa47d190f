"""Keeps Ctrl-C and forks out of calls into LLVM.

llvmlite does its locking and its bookkeeping of ownership in Python. An exception between two of its steps frees an
object twice, or leaves its lock held. Python runs signal handlers on the main thread alone, so that thread hands the
work to another, and is free to be interrupted while it waits.
"""

from __future__ import annotations

import _thread
import atexit
import sys
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from tensorcore._forks import unforked

Result = TypeVar("Result")


class _Job(Generic[Result]):
    result: Result

    def __init__(self, work: Callable[[], Result]) -> None:
        self.work = work
        self.is_wanted = True
        self.errors: list[BaseException] = []
        self.running = threading.Lock()
        self.running.acquire()

    def run(self) -> None:
        try:
            with unforked:
                if self.is_wanted:
                    self.result = self.work()
        except BaseException as error:
            self.errors.append(error)
        finally:
            self.running.release()

    def start(self) -> None:
        if threading.get_ident() != threading.main_thread().ident or sys.is_finalizing():
            self.run()
            return
        try:
            # `Thread.start` waits on a Condition, which Ctrl-C can leave locked.
            _thread.start_new_thread(self.run, ())
        except RuntimeError:
            # The process may have no more threads, and should still be able to compile.
            self.run()


def sheltered(work: Callable[[], Result]) -> Result:
    """What `work` returns. Once begun, it runs to its end even if the caller is interrupted."""
    job = _Job(work)
    try:
        job.start()
        job.running.acquire()
    finally:
        job.is_wanted = False
    if job.errors:
        raise job.errors.pop()
    return job.result


@atexit.register
def _wait_for_abandoned_work() -> None:
    """LLVM's globals are destroyed at exit, which would crash a thread that is still using them."""
    with unforked:
        pass
