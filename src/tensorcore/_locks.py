"""The lock for every `with` statement in the package."""

from __future__ import annotations

import _thread


class Lock(_thread.RLock):  # type: ignore[misc]
    """A reentrant lock that Ctrl-C cannot leave held.

    Python 3.14 may raise KeyboardInterrupt as a built-in `__enter__` returns, before the `with` statement is ready to
    call `__exit__` (https://github.com/python/cpython/issues/148874). No version looks for signals after reading an
    attribute or on leaving a Python function. They all do on entering one, so `__exit__` must stay built in.
    """

    _acquired = property(_thread.RLock.acquire)

    def __enter__(self) -> bool:  # type: ignore[override]
        return self._acquired  # type: ignore[no-any-return]
