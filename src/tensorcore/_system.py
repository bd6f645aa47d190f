"""What differs between operating systems: forks, libraries, and how a process is replaced."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # `run` waits for this module, and so would for `typing`.
if TYPE_CHECKING:
    from typing import Any, NoReturn

# The name by which ctypes finds malloc and free.
C_LIBRARY = "ucrtbase" if sys.platform == "win32" else None

if sys.platform == "win32":

    def at_fork(**handlers: Any) -> None:
        """Windows never forks."""

    def become(command: list[str], environment: dict[str, str]) -> NoReturn:
        """Windows cannot replace a process, so this one waits, and leaves Ctrl-C to the other."""
        import signal
        import subprocess

        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        status = subprocess.call(command, env=environment)
        # This may run while Python starts, when `sys.exit` is fatal. A status has 32 bits, and Python wants a sign.
        os._exit((status + 2**31) % 2**32 - 2**31)

else:
    at_fork = os.register_at_fork

    def become(command: list[str], environment: dict[str, str]) -> NoReturn:
        """Run `command` in place of this process."""
        os.execve(command[0], command, environment)


def renew_in_forked_child(lock: Any) -> None:
    """Free `lock` in each forked child, which lacks the thread that may hold it."""
    at_fork(after_in_child=lambda: lock._at_fork_reinit())


def allow_other_openmps() -> None:
    """Our wheels for Windows and macOS bring libomp, as PyTorch's do, and its second copy would end the process.

    The setting stays in the environment, since it is read by whichever copy starts later.
    """
    if sys.platform in ("win32", "darwin"):
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
