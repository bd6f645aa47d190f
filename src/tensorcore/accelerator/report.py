"""Counts what ran on our kernels and what was left to NumPy, and lays that out as a table."""

from __future__ import annotations

import collections
import json
import os
import site
import sysconfig
import textwrap
from pathlib import Path
from types import FrameType

from tensorcore._locks import Lock
from tensorcore.accelerator import logistic, switch

_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    *(folder + os.sep for folder in (*site.getsitepackages(), site.getusersitepackages())),
    str(Path(__file__).parent.parent) + os.sep,
    "<frozen",
)


def _users_line(frame: FrameType | None) -> str:
    """The innermost line that is in no installed package, or else the innermost outside NumPy."""
    frames = []
    while frame is not None:
        if not frame.f_globals.get("__name__", "").startswith("numpy."):
            frames.append(frame)
        frame = frame.f_back
    own = [frame for frame in frames if not frame.f_code.co_filename.startswith(_LIBRARIES)] or frames
    return f"{own[0].f_code.co_filename}:{own[0].f_lineno}" if own else "unknown"


class Report:
    """The process that is its `owner` counts in memory. The others may be killed, so they append each call to `log`."""

    def __init__(self, owner: int, log: str) -> None:
        self._owner, self._log = owner, log
        self._counts: collections.Counter[str] = collections.Counter()
        self._lines: dict[str, str] = {}
        self._counting = Lock()

    def note(self, call: str, frame: FrameType | None) -> None:
        if call not in self._lines:
            self._lines[call] = _users_line(frame)
        if os.getpid() == self._owner:
            with self._counting:
                self._counts[call] += 1
        elif os.path.exists(self._log):
            with open(self._log, "a", encoding="utf-8") as log:
                log.write(json.dumps([call, self._lines[call]]) + "\n")

    def table(self) -> str:
        left, lines = self._counts.copy(), dict(self._lines)
        with open(self._log, encoding="utf-8") as log:
            for call, line in map(json.loads, log):
                left[call] += 1
                lines.setdefault(call, line)
        taken: collections.Counter[str] = collections.Counter()
        for hook in (*switch.hooks(), *logistic.hooks()) if switch.hooks.cache_info().currsize else ():
            taken[hook.name] += hook.taken
        ran = ", ".join(f"{name}\N{NO-BREAK SPACE}{count:,}" for name, count in (+taken).most_common()) or "nothing"
        rows = ["tensorcore: calls that ran on our kernels, in the main process"]
        rows.append(textwrap.indent(textwrap.fill(ran, 98), "  ").replace("\N{NO-BREAK SPACE}", " "))
        rows.append("tensorcore: calls left to NumPy, whose bits may depend on the machine")
        width = max(map(len, left), default=0)
        rows += [f"  {call:{width}}  {count:>9,}  first at {lines[call]}" for call, count in left.most_common()]
        return "\n".join(rows if left else [*rows, "  none"])
