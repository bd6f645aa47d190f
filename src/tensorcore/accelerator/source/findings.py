"""Tells the report which of the program's places were slow and not compiled, and why."""

from __future__ import annotations

import ast
import collections

from tensorcore.accelerator.source import modules
from tensorcore.accelerator.source.guards import CAN_COMPILE, Guard
from tensorcore.accelerator.source.rewriting import source_text
from tensorcore.accelerator.source.sites import busy_scopes, history_of

_MOST_PLACES, _LEAST_SECONDS = 8, 5e-3
# A statement that is quicker than this gains only if its whole loop is compiled.
_SMALL_SECONDS = 5e-6


def _is_compiled(guard: Guard) -> bool:
    return any(plan in owner.plans for owner, plan in history_of(guard).covers)


def _cause_of(guard: Guard) -> tuple[int, str]:
    history, node = history_of(guard), guard.node
    if history.covers:
        return node.lineno, history.covers[-1][1].complaint or "its operands keep changing their types or layouts"
    is_small = guard.typical < _SMALL_SECONDS
    for culprit in (guard.loop if is_small else None, guard):
        if culprit is not None and history_of(culprit).reason:
            return history_of(culprit).line or culprit.node.lineno, history_of(culprit).reason
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and not is_small:
        return node.lineno, f"it calls `{source_text(node.value.func)}`"
    return (guard.loop if is_small and guard.loop else guard).node.lineno, "it ended before compiling would have paid"


def rows() -> list[str]:
    if not CAN_COMPILE:
        return ["everything: this version or build of Python is not supported"]
    seconds: dict[tuple[str, int, str], float] = collections.defaultdict(float)
    for scope in busy_scopes:
        for guard in scope.guards.values():
            if not _is_compiled(guard):
                seconds[scope.path, *_cause_of(guard)] += guard.spent
    slowest = sorted((x for x in seconds.items() if x[1] >= _LEAST_SECONDS), key=lambda x: -x[1])[:_MOST_PLACES]
    return [
        *(f"{spent:7.2f} s  {path}:{line}  {reason}" for (path, line, reason), spent in slowest),
        *(
            f"{path} is too large to have its loops watched unasked: add --compile={name}"
            for path, name in modules.too_large.items()
        ),
    ]
