"""Turns the compiling of source on and off."""

from __future__ import annotations

from collections.abc import Sequence

from tensorcore import _forks
from tensorcore.accelerator.source import guards, modules

_state = {"holds_libraries": False}


def _consider(guard: guards.Guard, activation: guards.Activation) -> None:
    _forks.load("tensorcore.accelerator.source.sites").consider(guard, activation)


def follow(wanted: bool | Sequence[str], holds_libraries: bool) -> None:
    """`wanted` is as `compile` is for `accelerate`. Guards that are in place stay, and let Python do all the work."""
    modules.follow(wanted)
    guards.follow_guards(_consider if wanted is not False and guards.CAN_COMPILE else None)
    if wanted is not False and holds_libraries != _state["holds_libraries"]:
        _state["holds_libraries"] = holds_libraries
        # Machine code calls our scalar functions only while Python does.
        for guard in (x for scope in list(modules.scopes) for x in (*scope.guards.values(), *scope.heads.values())):
            if guard.plans:
                guard.plans.clear()
                guard.history, guard.due = None, guard.spent
