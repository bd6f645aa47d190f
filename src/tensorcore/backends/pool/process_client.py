"""One worker process, as its parent sees it.

Only this module's threads touch the pipes and the Popen object. So Ctrl-C, which interrupts the main thread, never
leaves half a message or a lock that is held.
"""

from __future__ import annotations

import collections
import contextlib
import multiprocessing
import os
import queue
import sys
import threading
import weakref
from collections.abc import Callable
from multiprocessing.heap import Arena
from typing import Any

from tensorcore._locks import Lock
from tensorcore._openmp import on_all_places, unbound_environment
from tensorcore.backends.pool import system
from tensorcore.backends.pool.channel import WINDOW_BYTES, Channel, ChannelClosedError, Destination
from tensorcore.backends.pool.process_server import Failure
from tensorcore.backends.pool.waiting import Outcome
from tensorcore.errors import BackendUnavailableError, WorkerLostError

_THREAD_NAME = "tensorcore-pool"
# multiprocessing's own ways to start a process either fork our threads' locks, or run the user's script again.
_PROGRAM = """\
import sys
sys.path[:] = sys.argv[5:]
from tensorcore.backends.pool.process_server import main
main(sys.argv[1], *map(int, sys.argv[2:5]))"""


def _shared_memory(size: int) -> tuple[Arena, str]:
    try:
        return system.shared_memory(size)
    except OSError as error:
        raise BackendUnavailableError(
            f"ProcessPool: a worker needs {size >> 20} MiB of shared memory, and cannot have it ({error}); "
            "make room in /dev/shm or in TMPDIR, or use fewer workers"
        ) from error


class _Lease(weakref.ref[Any]):
    """It joins a line's jobs when the handle of the worker's value `key` is dropped."""

    key: int


class Line:
    """A channel with the thread that uses it, which runs jobs in the order they were posted."""

    def __init__(self, owner: WorkerProcess, channel: Channel) -> None:
        self._owner, self._channel = owner, channel
        # The collector may run a finalizer on a thread that is inside one of these two. Both let it enter again.
        self._jobs: queue.SimpleQueue[tuple[Outcome, Callable[[], Any]] | _Lease | None] = queue.SimpleQueue()
        self._posting = Lock()
        self._stopped = False
        self._leases: dict[int, _Lease] = {}
        self.thread = threading.Thread(target=self._work, name=_THREAD_NAME, daemon=True)
        self.thread.start()

    def post(self, job: Callable[[], Any], outcome: Outcome | None = None) -> Outcome:
        outcome = outcome or Outcome()
        with self._posting:
            if not self._stopped:
                self._jobs.put((outcome, job))
                return outcome
        outcome.fail(self._owner.obituary())
        return outcome

    def request(self, *message: Any, out: Destination | None = None) -> Outcome:
        return self.post(lambda: self.exchange(*message, out=out))

    def free_with(self, handle: object, key: int) -> None:
        """Have the worker free its value `key` once `handle` is dropped."""
        lease = _Lease(handle, self._jobs.put)
        lease.key = key
        self._leases[key] = lease

    def exchange(self, *message: Any, out: Destination | None = None) -> Any:
        """For jobs only: send a request, and wait for the answer."""
        try:
            self._channel.send(message)
            answer = self._channel.receive(out)
        except ChannelClosedError:
            self._owner.stop()
            raise self._owner.obituary() from None
        if isinstance(answer, Failure):
            raise answer.exception()
        return answer

    def stop(self) -> None:
        with self._posting:
            self._stopped = True
            self._jobs.put(None)

    def _work(self) -> None:
        while self._run_next():
            pass
        self._channel.close()
        self._leases.clear()

    def _run_next(self) -> bool:
        if (entry := self._jobs.get()) is None:
            return False
        if isinstance(entry, _Lease):
            del self._leases[entry.key]
            with contextlib.suppress(Exception):  # A worker that has ended holds nothing.
                self.exchange("free", entry.key)
            return True
        outcome, job = entry
        try:
            outcome.succeed(job())
        except Exception as error:
            # Its frames would tie the failed job's operands into a cycle, and keep their memory taken.
            error.__context__ = None
            outcome.fail(error.with_traceback(None))
        return True


class WorkerProcess:
    """One life of a worker. If it ends, another takes its place, without its values. Make it under `sheltered`."""

    @on_all_places()
    def __init__(self, name: str, threads: int) -> None:
        self._name, self._stopped, self._closed = name, False, False
        _arena, memory = _shared_memory(2 * WINDOW_BYTES)
        ours, theirs = zip(multiprocessing.Pipe(), multiprocessing.Pipe(), strict=True)
        pipes = [pipe.fileno() for pipe in theirs]
        counts = dict.fromkeys(("TENSORCORE_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        with contextlib.ExitStack() as stack:
            for pipe in theirs:
                stack.enter_context(pipe)
            # Ctrl-C is for the parent, which may catch it and go on using its shards.
            arguments = ["-c", _PROGRAM, memory, *map(str, [os.getpid(), *pipes, *sys.path])]
            self.process = system.start_python(arguments, unbound_environment() | counts, memory, pipes)
        self.calls, self.data = (
            Line(self, Channel(pipe, system.map_shared(memory, WINDOW_BYTES, i * WINDOW_BYTES), self.lives))
            for i, pipe in enumerate(ours)
        )
        # For each other worker, by its index, the latest of its calls that need a value from this one.
        self.borrowers: dict[int, collections.deque[Outcome]] = {}
        self._status, self._ended = Outcome(), Outcome()
        threading.Thread(target=self._watch, name=_THREAD_NAME, daemon=True).start()

    def _watch(self) -> None:
        """Once the process has ended, for whatever reason, fail the jobs that are left."""
        self._status.succeed(self.process.wait())
        self.calls.stop()
        self.data.stop()
        self.calls.thread.join()
        self.data.thread.join()
        self._ended.succeed()

    def lives(self) -> bool:
        return not self._stopped and self.process.returncode is None

    def stop(self, closing: bool = False) -> None:
        """End the process. It does not wait, and may be repeated."""
        self._closed |= closing
        self._stopped = True
        if self.process.returncode is None:
            system.kill(self.process)

    def join(self) -> None:
        # The collector may run a finalizer that closes the pool on one of the very threads that have to end.
        if threading.current_thread().name != _THREAD_NAME:
            self._ended.wait()

    def obituary(self) -> Exception:
        """What to raise for a job or a value that ended with the process."""
        if self._closed:
            return BackendUnavailableError(f"the pool of {self._name} was closed before the result was read")
        status = self._status.result()
        end = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return WorkerLostError(
            f"worker {self._name} (process {self.process.pid}) {end}, and the shards that it held are lost; "
            "shard the data again, and a new worker will take its place"
        )
