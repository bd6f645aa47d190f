"""Holds the bits of other libraries' compiled code, by pointing what it imports at our functions."""

from __future__ import annotations

import os

from tensorcore.accelerator import _takeover
from tensorcore.backends.registry import REPRODUCIBLE

_FUNCTIONS = "the C library's functions, as in math, ** on scalars and random draws"
_state = {"wanted": False, "held": False}


def follow(is_wanted: bool) -> None:
    """It can be repeated after a Ctrl-C at any point, and then sets things right."""
    if not is_wanted:
        _state.update(wanted=False, held=False)
        _takeover.restore_slots()
    elif not _state["held"]:
        _state.update(wanted=True, held=_takeover.redirect_libm(REPRODUCIBLE._engine))


def are_held() -> bool:
    return _state["held"] and not _takeover.has_refused_libraries()


def findings() -> tuple[list[str], list[str]]:
    """For the report: what is held, and what is not."""
    if not _state["held"]:
        reason = "this system does not let us replace them" if _state["wanted"] else "you have turned that off"
        return [], [f"{_FUNCTIONS}: {reason}"]
    refused = [os.path.basename(path) or "the interpreter" for path in _takeover.refused_libraries()]
    lapses = [f"the C library's functions in {name}, whose memory we may not change" for name in refused]
    return [_FUNCTIONS], [*lapses, "their calls before NumPy's import, ** between literals, and long double"]
