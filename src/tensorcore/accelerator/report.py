"""Counts what ran on our kernels and what was left to NumPy, and lays that out as a table."""

from __future__ import annotations

import collections
import json
import os
import textwrap
from types import FrameType

from tensorcore import _forks
from tensorcore._locks import Lock
from tensorcore.accelerator import libraries, switch
from tensorcore.accelerator.leftovers import users_line


class Report:
    """The process that is its `owner` counts in memory. The others may be killed, so they append each call to `log`."""

    def __init__(self, owner: int, log: str) -> None:
        self._owner, self._log = owner, log
        self._counts: collections.Counter[str] = collections.Counter()
        self._lines: dict[str, str] = {}
        self._counting = Lock()

    def note(self, call: str, frame: FrameType | None) -> None:
        if call not in self._lines:
            self._lines[call] = users_line(frame)
        if os.getpid() == self._owner:
            with self._counting:
                self._counts[call] += 1
        elif os.path.exists(self._log):
            with open(self._log, "a", encoding="utf-8") as log:
                log.write(json.dumps([call, self._lines[call]]) + "\n")

    def note_replacements(self) -> None:
        for name in dict.fromkeys(hook.name for hook in switch.live_hooks() if not hook.is_in_place()):
            self.note(f"{name}, whose hook another library has replaced", None)

    def findings(self) -> tuple[collections.Counter[str], dict[str, str]]:
        """How often each call was left to NumPy, in any process, and where it first was."""
        left, lines = self._counts.copy(), dict(self._lines)
        with open(self._log, encoding="utf-8") as log:
            for call, line in map(json.loads, log):
                left[call] += 1
                lines.setdefault(call, line)
        return left, lines

    def table(self, compiles: bool = False, had_numpy: bool = True) -> str:
        left, lines = self.findings()
        taken: collections.Counter[str] = collections.Counter()
        for hook in switch.live_hooks() if had_numpy else ():
            taken[hook.name] += hook.taken
        ran = ", ".join(f"{name}\N{NO-BREAK SPACE}{count:,}" for name, count in (+taken).most_common()) or "nothing"
        rows = ["tensorcore: calls that ran on our kernels, in the main process"]
        rows.append(textwrap.indent(textwrap.fill(ran, 98), "  ").replace("\N{NO-BREAK SPACE}", " "))
        held, lapses, untested = libraries.findings()
        if not had_numpy:
            held, lapses = [], ["anything in the main process, which never imported NumPy"]
        rows.append("tensorcore: in other libraries' compiled code")
        rows += [*(f"  held: {what}" for what in held), *(f"  not held: {what}" for what in lapses)]
        rows += [f"  not tested: the compiled code of {', '.join(untested)}"] * bool(untested)
        if compiles:
            rows.append("tensorcore: the slowest places that were not compiled, in the main process")
            rows += [f"  {row}" for row in _forks.load("tensorcore.accelerator.source.findings").rows() or ["none"]]
        rows.append("tensorcore: calls left to NumPy, whose bits may depend on the machine")
        width = max(map(len, left), default=0)
        rows += [f"  {call:{width}}  {count:>9,}  first at {lines[call]}" for call, count in left.most_common()]
        return "\n".join(rows if left else [*rows, "  none"])
