"""What differs between operating systems: forks, libraries, and how a process starts, is reached and ends."""

from __future__ import annotations

import contextlib
import mmap
import os
import signal
import subprocess
import sys
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.heap import Arena

# The name by which ctypes finds malloc and free.
C_LIBRARY = "ucrtbase" if sys.platform == "win32" else None

if sys.platform == "win32":

    def at_fork(**handlers: Any) -> None:
        """Windows never forks."""

    def become(command: list[str], environment: dict[str, str]) -> NoReturn:
        """Windows cannot replace a process, so this one waits, and leaves Ctrl-C to the other."""
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        status = subprocess.call(command, env=environment)
        sys.exit((status + 2**31) % 2**32 - 2**31)  # An exit status has 32 bits, which Python takes with a sign.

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
    at_fork = os.register_at_fork

    def become(command: list[str], environment: dict[str, str]) -> NoReturn:
        """Run `command` in place of this process."""
        os.execve(command[0], command, environment)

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


def renew_in_forked_child(lock: Any) -> None:
    """Free `lock` in each forked child, which lacks the thread that may hold it."""
    at_fork(after_in_child=lambda: lock._at_fork_reinit())


def allow_other_openmps() -> None:
    """Our wheels for Windows and macOS bring libomp, as PyTorch's do, and its second copy would end the process.

    The setting stays in the environment, since it is read by whichever copy starts later.
    """
    if sys.platform in ("win32", "darwin"):
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")


def is_mapping_past_end(error: OSError) -> bool:
    """Windows reports a mapping that is longer than its file as a lack of memory. Elsewhere it is a ValueError."""
    return getattr(error, "winerror", None) == 8
