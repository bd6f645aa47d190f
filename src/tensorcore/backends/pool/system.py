"""What differs between operating systems in how a worker process starts, is reached and ends."""

from __future__ import annotations

import contextlib
import mmap
import os
import signal
import subprocess
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.heap import Arena

if sys.platform == "win32":

    def shared_memory(size: int) -> tuple[Arena, str]:
        from multiprocessing.heap import Arena

        arena = Arena(size)
        return arena, arena.name

    def map_shared(name: str, size: int, offset: int) -> mmap.mmap:
        return mmap.mmap(-1, size, name, offset=offset)

    def start_python(
        arguments: list[str], environment: dict[str, str], memory: str, pipes: list[int]
    ) -> subprocess.Popen[bytes]:
        for pipe in pipes:
            os.set_handle_inheritable(pipe, True)
        # A virtual environment's python.exe only launches the real one, which would be out of our reach.
        return subprocess.Popen(
            [sys._base_executable, *arguments],  # type: ignore[attr-defined]
            stdin=subprocess.DEVNULL,
            env=environment | {"__PYVENV_LAUNCHER__": sys.executable},
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": pipes}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )

    def inherited_pipe(number: int) -> Connection[Any, Any]:
        from multiprocessing.connection import PipeConnection

        os.set_handle_inheritable(number, False)
        return PipeConnection(number)  # type: ignore[return-value]

    def kill(process: subprocess.Popen[bytes]) -> None:
        with contextlib.suppress(PermissionError):  # It is already on its way out.
            process.kill()

else:

    def shared_memory(size: int) -> tuple[Arena, str]:
        """Memory that goes when its last user does, and the name by which `map_shared` finds it while it is held.

        It is in /dev/shm if there is room, else in a temporary file.
        """
        from multiprocessing.heap import Arena

        arena = Arena(size)
        # Writing claims the pages now, where a shortage is an exception. Later it would be SIGBUS.
        with open(arena.fd, "wb", closefd=False) as file:
            file.write(bytes(size))
        return arena, str(arena.fd)

    def map_shared(name: str, size: int, offset: int) -> mmap.mmap:
        return mmap.mmap(int(name), size, offset=offset)

    def start_python(
        arguments: list[str], environment: dict[str, str], memory: str, pipes: list[int]
    ) -> subprocess.Popen[bytes]:
        """A child that can open the shared memory and the pipes. Ctrl-C does not reach it."""
        return subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.DEVNULL,
            env=environment,
            pass_fds=[int(memory), *pipes],
            start_new_session=True,
        )

    def inherited_pipe(number: int) -> Connection[Any, Any]:
        from multiprocessing.connection import Connection

        return Connection(number)

    def kill(process: subprocess.Popen[bytes]) -> None:
        """It takes none of the locks of `process`, which Ctrl-C could leave held."""
        with contextlib.suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)


def is_mapping_past_end(error: OSError) -> bool:
    """Windows reports a mapping that is longer than its file as a lack of memory. Elsewhere it is a ValueError."""
    return getattr(error, "winerror", None) == 8
