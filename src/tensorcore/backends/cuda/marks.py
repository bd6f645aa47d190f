"""A point in a stream that can be asked about and waited for."""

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
