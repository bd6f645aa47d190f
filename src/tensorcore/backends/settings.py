"""The thread count, the cache of results, and settings that hold within a block."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Iterator

from tensorcore import _kernels
from tensorcore.backends.cpu.backend import CpuBackend
from tensorcore.backends.cpu.quota import cpu_quota
from tensorcore.backends.protocol import Backend
from tensorcore.backends.registry import get_backend

# An absurd count would use up the threads and the memory that the rest of the machine needs.
_MOST_THREADS = 1024


def checked_threads(what: str, count: int) -> int:
    if isinstance(count, bool) or not hasattr(count, "__index__"):
        raise TypeError(f"{what} must be an integer, not {type(count).__name__}")
    if not 1 <= count <= _MOST_THREADS:
        raise ValueError(f"{what} must be from 1 to {_MOST_THREADS}, not {count}")
    return operator.index(count)


def count_in(variable: str) -> int:
    """The threads that another library's variable asks for, or 0. A bad value is that library's to report."""
    first = os.environ.get(variable, "").split(",")[0].strip()  # OpenMP's has a count for each level of nesting.
    return min(int(first), _MOST_THREADS) if first.isdecimal() else 0


def _apply_environment() -> None:
    ours = os.environ.get("TENSORCORE_NUM_THREADS", "").strip()
    if ours:
        if not ours.isdecimal():
            raise ValueError(f"TENSORCORE_NUM_THREADS must be a whole number, not {ours!r}")
        _kernels.set_default_threads(checked_threads("TENSORCORE_NUM_THREADS", int(ours)), "program")
    elif openmp := count_in("OMP_NUM_THREADS"):
        _kernels.set_default_threads(openmp, "openmp")
    else:
        _kernels.set_default_threads(min(cpu_quota() or _MOST_THREADS, _MOST_THREADS), "machine")
    cache = os.environ.get("TENSORCORE_RESULT_CACHE", "").strip() or "1"
    if cache not in ("0", "1"):
        raise ValueError(f"TENSORCORE_RESULT_CACHE must be 0 or 1, not {cache!r}")
    if cache == "1":
        _kernels.open_result_cache()


_apply_environment()


def set_num_threads(n: int) -> None:
    """Set how many threads large operations use, for the whole process.

    Parameters
    ----------
    n : int
        From 1 to 1024; it may exceed the number of cores. It never changes a result.

    Examples
    --------
    >>> tc.set_num_threads(tc.get_num_threads())
    """
    _kernels.set_default_threads(checked_threads("set_num_threads: n", n), "program")


def get_num_threads() -> int:
    """How many threads a large operation would use here and now.

    The first of these that is set decides: `options`, `set_num_threads`, ``TENSORCORE_NUM_THREADS``,
    ``OMP_NUM_THREADS``, and the CPUs that affinity and the cgroup quota allow. A threadpoolctl limit caps them all,
    and so does ``OMP_THREAD_LIMIT``. The backend "blas" uses OpenBLAS's thread count instead.

    Notes
    -----
    A threadpoolctl limit is detected as a change in OpenMP's own count. So one that equals OpenMP's default goes
    unnoticed, and ``torch.set_num_threads`` acts as a limit if PyTorch shares our OpenMP library. Where
    ``libgomp.so.1`` is really LLVM's libomp, as in conda environments with MKL, a forked child forgets the limit.

    The calls of a loop stay on one thread while more gain nothing. Asking for more threads than there are CPUs
    prevents that.

    If the system cannot start as many threads as a call wants (``ulimit -u``, ``ulimit -v``, a container's
    ``pids.max``), the call takes half of those that are left, and calls try for more after a second. OpenMP can still
    end the process if something else takes the last threads just after that check.

    If ``OMP_PROC_BIND``, ``OMP_PLACES``, ``GOMP_CPU_AFFINITY`` or ``KMP_AFFINITY`` binds threads, the CPUs of OpenMP's
    places count instead of the affinity. OpenMP pins each calling thread to one place, which the threads and processes
    that it starts inherit. So a second copy of OpenMP in the process, such as scikit-learn's beside our wheel's, sees
    only that place. The workers of a `ProcessPool` share all the places.

    Examples
    --------
    >>> tc.get_num_threads() >= 1
    True
    """
    return _kernels.thread_count()


@contextlib.contextmanager
def options(*, threads: int | None = None, backend: str | Backend | None = None) -> Iterator[None]:
    """Choose the thread count or the backend within a ``with`` block, for this thread or asyncio task only.

    Parameters
    ----------
    threads : int, optional
    backend : str or backend, optional
        What is not given stays as it is outside the block.

    Examples
    --------
    >>> with tc.options(threads=1, backend="portable"):
    ...     tc.get_num_threads(), tc.get_backend().name
    (1, 'portable')
    """
    outer = _kernels.settings_in_force()
    count = outer.threads if threads is None else checked_threads("options: threads", threads)
    chosen = outer.backend if backend is None else get_backend(backend)
    engine = chosen._engine if isinstance(chosen, CpuBackend) else None
    token = _kernels.scoped_settings.set(_kernels.Settings(count, chosen, engine))
    try:
        _kernels.publish_threads()
        yield
    finally:
        _kernels.scoped_settings.reset(token)
        _kernels.publish_threads()
