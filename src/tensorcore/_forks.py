"""Lets a process fork while another of its threads loads or runs the compiler.

A child inherits locks, but not the threads that would release them. So a fork waits for work that cannot be left half
done, which is an import or a call into LLVM. A lock that only saves repeated work is replaced in the child.
"""

from __future__ import annotations

import contextlib
import importlib
from types import ModuleType
from typing import Any

from tensorcore import _namesakes
from tensorcore._locks import Lock
from tensorcore._system import at_fork

# A fork waits for this lock. Its holder must not import, trace or wait for another of our locks.
unforked = Lock()

_locks: list[Any] = [unforked]
_held: list[Any] = []
_imports: set[str] = set()
_process = object()


def wait_for_lock(lock: Any) -> None:
    """Make each fork wait for another library's RLock. The caller holds `unforked`."""
    _locks.append(lock)


def wait_for_import(name: str) -> None:
    """Make each fork wait for a module that the caller is about to import.

    Its import must not use `logging`, whose lock the forking thread may hold by then.
    """
    if name not in _imports:
        with unforked:
            _imports.add(name)


class ProcessLock:
    """Gives each process a reentrant lock of its own: ``with lock.current():``."""

    def __init__(self) -> None:
        self._by_process: dict[object, Lock] = {}

    def current(self) -> Lock:
        # The lock itself, because Ctrl-C could land inside a wrapper's `__enter__` or `__exit__`.
        return self._by_process.setdefault(_process, Lock())


# Python locks a module before it imports that module's package. So if two threads come to one package by different
# ways, each may hold the lock that the other needs, and one of the imports then fails.
_loading = ProcessLock()


def load(name: str, *, uses_logging: bool = False) -> ModuleType:
    """A module that is imported on first use, by one thread at a time.

    No module of ours may call this as it is imported, since another thread may be in here and waiting for that module.
    So they write `import tensorcore.ir as ir`: `from tensorcore import ir` would come here.
    """
    with _loading.current():
        if not uses_logging:
            wait_for_import(name)
        with _namesakes.set_aside_for(name):
            return importlib.import_module(name)


def _before_fork() -> None:
    finished: set[str] = set()
    while True:
        for name in _imports - finished:
            # An import waits for the thread that is already running it.
            with contextlib.suppress(ImportError, OSError):
                importlib.import_module(name)
            finished.add(name)
        unforked.acquire()
        if finished == _imports:
            break
        unforked.release()
    _held.append(unforked)
    for lock in _locks[1:]:
        lock.acquire()
        _held.append(lock)


def _after_fork_in_parent() -> None:
    # Another thread may start a fork of its own as soon as `unforked` is released.
    held = _held[::-1]
    _held.clear()
    for lock in held:
        lock.release()


def _after_fork_in_child() -> None:
    global _process
    _process = object()
    _held.clear()
    for lock in _locks:
        lock._at_fork_reinit()


at_fork(before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child)
