"""Keeps the helpers that start workers from handing out a process with settings that no longer hold."""

from __future__ import annotations

import contextlib
import os
import sys

_STARTED_WITH = "tensorcore"
_retired_servers: list[int] = []


def _renew_joblibs_workers(before: str | None, now: str | None) -> None:
    """joblib reuses them while its arguments equal those that it remembers, which an extra entry prevents."""
    if remembered := getattr(sys.modules.get("joblib.executor"), "_executor_args", None):
        started_with = remembered.pop(_STARTED_WITH, before)
        if started_with != now:
            remembered[_STARTED_WITH] = started_with


def _retire_fork_server() -> None:
    """The next process gets a new one. This one ends when its last child does, and is reaped at a later change."""
    server = getattr(sys.modules.get("multiprocessing.forkserver"), "_forkserver", None)
    if server is None or server._forkserver_pid is None:
        return
    for pid in _retired_servers[:]:
        with contextlib.suppress(ChildProcessError):
            if not os.waitpid(pid, os.WNOHANG)[0]:
                continue
        _retired_servers.remove(pid)
    with server._lock:
        _retired_servers.append(server._forkserver_pid)
        os.close(server._forkserver_alive_fd)
        server._forkserver_pid = server._forkserver_alive_fd = None


def follow(before: str | None, now: str | None) -> None:
    """The settings that a new process inherits have changed from `before`."""
    if before != now:
        _renew_joblibs_workers(before, now)
        _retire_fork_server()
