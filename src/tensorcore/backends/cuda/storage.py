"""A block of device memory: when its contents are ready, and when it may be used again."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tensorcore.backends.cuda.device import Gpu
    from tensorcore.backends.cuda.marks import Mark


def _release_when_idle(gpu: Gpu, memory: Any) -> None:
    """`memory` is held until this returns. The borrower's stream may be gone by now, so it cannot be asked."""
    gpu.synchronize()


class Storage:
    """What an array and its views share. `memory` is whatever keeps the block allocated.

    CuPy's pool gives a freed block only to later work on the same stream, so our own memory needs no more care.
    """

    def __init__(self, gpu: Gpu, memory: Any, *, borrowed: bool = False, writeable: bool = True) -> None:
        self.gpu, self.memory, self.writeable = gpu, memory, writeable
        self.is_borrowed = borrowed
        # Whether another library can write to it, which none of our events would tell.
        self.is_shared = borrowed
        self.written: Mark | None = None  # After the last write.
        self._is_on_other_streams = False
        if borrowed:  # Its owner would reuse it at once, perhaps on another stream.
            weakref.finalize(self, gpu.keep, memory).atexit = False

    def mark_written(self) -> None:
        self.written = self.gpu.record()

    def last_write(self) -> Mark:
        """Until one is marked, all that is queued counts as writing."""
        if self.written is None:
            self.written = self.gpu.record()
        return self.written

    def lend(self, *, to_another_stream: bool) -> None:
        self.is_shared = True
        if to_another_stream and not self._is_on_other_streams:
            self._is_on_other_streams = True
            weakref.finalize(self, _release_when_idle, self.gpu, self.memory).atexit = False
