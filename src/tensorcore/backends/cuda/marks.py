"""Points in a stream that can be asked about and waited for."""

from __future__ import annotations

from typing import Any


class Mark:
    """Holds a recorded CUDA event, and hands it back for reuse when it is dropped."""

    __slots__ = ("_spare", "event")

    def __init__(self, event: Any, spare: list[Any]) -> None:
        self._spare = spare
        self.event = event

    def __del__(self) -> None:
        self._spare.append(self.event)


class Marks:
    """One GPU's events. None is destroyed: that could happen in any thread, and would create a context there."""

    def __init__(self, cupy: Any) -> None:
        self._cupy = cupy
        self._spare: list[Any] = []
        self._all: list[Any] = []  # Else the garbage collector would finalize an event along with its mark.

    def record(self, stream: Any) -> Mark:
        """The GPU must be the current one."""
        try:
            event = self._spare.pop()
        except IndexError:
            event = self._cupy.cuda.Event(disable_timing=True)
            self._all.append(event)
        stream.record(event)
        return Mark(event, self._spare)
