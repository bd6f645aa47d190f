"""Runs work that Ctrl-C must not break off.

Python runs signal handlers on the main thread alone, so that thread hands the work to another, and is free to be
interrupted while it waits.
"""

from __future__ import annotations

import _thread
import contextvars
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

Returned = TypeVar("Returned")

# A signal that comes just before a thread blocks does not wake it, so no wait blocks for longer than this at once.
NAP_SECONDS = 0.25


def sheltered(function: Callable[..., Returned], *args: Any, **kwargs: Any) -> Returned:
    """Call `function` where no signal handler runs. Ctrl-C ends the wait for it, and it goes on to its end."""
    if threading.get_ident() != threading.main_thread().ident or sys.is_finalizing():
        return function(*args, **kwargs)
    context = contextvars.copy_context()
    results: list[Returned] = []
    errors: list[BaseException] = []
    running = threading.Lock()
    running.acquire()

    def call() -> None:
        try:
            results.append(context.run(function, *args, **kwargs))
        except BaseException as error:
            errors.append(error)
        finally:
            running.release()

    def start() -> None:
        try:
            threading.Thread(target=call, name="tensorcore-call", daemon=True).start()
        except (RuntimeError, MemoryError):
            call()

    try:
        # Only a bare thread starts in one step. It starts a proper one, which logging and debuggers expect to find.
        _thread.start_new_thread(start, ())
    except RuntimeError:  # The process may have no more threads, and should still get its answer.
        call()
    while not running.acquire(timeout=NAP_SECONDS):
        pass
    if errors:
        raise errors.pop()
    return results.pop()
