"""Decides when a loop or a statement is worth a plan, and when a loop should do without its guards.

Compiling must pay. It is done if the running loops are seen to last long enough, or if the program has run or saved so
much that the cost cannot show. Where no end is in sight, a site may stake a share of its own time.
Waiting longer would not help: its guards cost a tight loop about as much.
"""

from __future__ import annotations

import ast
import functools
import importlib.util
import itertools
import math
import re
import sys
from typing import Any

from tensorcore import _forks, _kernels
from tensorcore.accelerator.source import modules
from tensorcore.accelerator.source.foresight import Forecast
from tensorcore.accelerator.source.guards import Activation, Guard, Plan, accounts, is_our_failure
from tensorcore.accelerator.source.rewriting import Scope

_PLANNER, _COMPILER = "tensorcore.accelerator.source.statements", "tensorcore.accelerator.source.loops.control"
_OBSTACLES = "tensorcore.accelerator.source.obstacles"
# Seconds on a Zen 5: for a plan of statements, for LLVM's code, and for the first import of what makes each.
_PLAN_SECONDS, _LLVM_SECONDS = 1e-3, 1.2e-2
_IMPORT_SECONDS = {_PLANNER: 6e-3, "tensorcore.ir": 1.6e-2, "llvmlite.binding": 3e-2}
_STAKE, _MOST_STAKED = 0.25, 0.1
_NUMERIC_CALLS = re.compile(r"(np|numpy|math)\.\w+|range|enumerate|zip|len|abs|min|max|int|float")
_MOST_PLANS = 4
MOST_COMPILED = 512  # LLVM's modules, in all. Each takes some 100 KiB, and none is ever freed.
# Guards cost a few nanoseconds each, which shows in statements that are quicker than this.
_QUICK_SECONDS = 4e-7
# A first run may take this long just to warm up. Were that taken for its usual time, a plan would seem to save seconds.
_COLD_SECONDS = 5e-3
# Entering machine code costs as much as this much of Python's work, and no small array takes Python this long.
_LEAST_REGION_SECONDS, _LONGEST_SMALL_SECONDS = 8e-7, 1e-4
# By then, a quick loop's guards have cost about as much as a first search for obstacles.
_SEARCH_SECONDS, _SEARCH_TURNS = 1e-2, 1000
_NO_LLVM = "compiling it needs the extra `jit`"

_counts = {"compiled": 0}
busy_scopes: set[Scope] = set()  # For the report, which comes after the main module's code has been freed.


class History:
    """What has been tried for a guard. `reason` says why it has no plan, and `line` where that lies."""

    def __init__(self) -> None:
        self.attempts = self.regions = 0
        self.reason, self.line = "", 0
        self.is_refused = self.has_waited = self.is_searched = False
        self.covers: list[tuple[Guard, Plan]] = []  # The plans that have run its statement, with their guards.
        self.judged = 0.0  # The time that it had spent at the last attempt.
        self.first_end = 0.0  # When the loops that it was first seen in should end.
        self.forecast: Forecast | None = None
        self.end = 0.0  # When its `while` loop should end.
        self.plans: list[Any] = []


def history_of(guard: Guard) -> History:
    if guard.history is None:
        guard.history = History()
    history: History = guard.history
    return history


@functools.cache
def _has_llvm() -> bool:
    return bool(sys.modules["llvmlite"] if "llvmlite" in sys.modules else importlib.util.find_spec("llvmlite"))


def _cost_of(seconds: float, *imports: str) -> float:
    """With those imports; or if none is named, with all."""
    return seconds + sum(_IMPORT_SECONDS[name] for name in imports or _IMPORT_SECONDS if name not in sys.modules)


def _foresee(head: Guard, loop: ast.While, activation: Activation) -> None:
    """A `for` loop's cursor does this by itself."""
    history, now = history_of(head), accounts()[0]
    history.forecast = history.forecast or Forecast(loop)
    history.end = now + history.forecast.turns_left(head.runs, activation.variable) * head.spent / max(head.runs, 1)


def _end_of_whiles(guard: Guard | None) -> float:
    return 0 if guard is None else max(history_of(guard).end, _end_of_whiles(guard.loop))


def _will_pay(cost: float, guard: Guard, spent: float, gain: float) -> bool:
    """For a site that has taken `spent` seconds, of which compiling would have saved the share `gain`."""
    now, remaining, _, _ = accounts()
    remaining = max(remaining, _end_of_whiles(guard) - now)
    history, allowance = history_of(guard), modules.allowance()
    share = min(1.0, spent / max(now - guard.first_seen, 1e-9))
    is_foreseen = spent >= cost / 20 and gain * share * remaining >= 1.3 * cost
    if is_foreseen and _risk_of(guard) <= max(allowance + modules.AT_RISK * remaining, 0):
        return True
    is_first_time = not history.first_end or now < history.first_end
    if is_first_time:
        history.first_end = now + 1.5 * remaining
    stake = 0 if is_first_time and remaining else min(_STAKE * spent, _MOST_STAKED)
    return gain * spent >= cost / 2 and cost <= allowance + stake


@functools.lru_cache(maxsize=256)
def _looks_numeric(loop: ast.stmt) -> bool:
    for node in ast.walk(loop):
        if isinstance(node, ast.Call) and not _NUMERIC_CALLS.fullmatch(ast.unparse(node.func)):
            return False
    return True


def _risk_of(guard: Guard) -> float:
    """What it costs to find that the site cannot be compiled."""
    is_doubtful = guard.is_head and not _looks_numeric(guard.node)
    return _cost_of(_PLAN_SECONDS, _PLANNER, "tensorcore.ir") if is_doubtful else 0


def _look_again(guard: Guard, after: float = 0) -> None:
    """Each look takes some tens of microseconds, which would show in a short site that had many."""
    guard.due = 1.1 * guard.spent + max(after, min(guard.spent, 4e-3), 5e-4)


def _refuse(guard: Guard, error: BaseException) -> None:
    history = history_of(guard)
    if not history.reason:
        history.reason, history.line = str(error), getattr(error, "node", guard.node).lineno


def _attempt(guard: Guard, make: Any, *arguments: Any) -> Any:
    """None if that fails. Even a fault of ours must not end the program."""
    try:
        return make(*arguments)
    except Exception as error:
        if not is_our_failure(error):
            raise
        _refuse(guard, error)
        return None


def _adopt(guard: Guard, plan: Plan, plain: float, covered: list[Guard]) -> None:
    plan.plain = plain
    for other in covered:
        history_of(other).covers.append((guard, plan))
    history_of(guard).plans.append(plan)
    guard.plans.insert(0, plan)


def _inside(head: Guard) -> list[Guard]:
    whole = head.scope.guards[head.node]
    return [
        x for x in (*head.scope.guards.values(), *head.scope.heads.values()) if head.number < x.number <= whole.last
    ]


def _machine_code(guard: Guard, activation: Activation, statements: list[ast.stmt]) -> Any:
    """For the guard's loop; or for as many of the statements as can be compiled, if they are enough."""
    control = _forks.load(_COMPILER)
    seeds: dict[str, Any] = {}
    for plan in history_of(guard).plans:
        seeds |= getattr(plan, "entry_kinds", {})
    while True:
        compiler = control.Compiler(activation, guard, seeds)
        try:
            compiler.write(statements)
            break
        except control.Refusal as refusal:
            statements = [x for x in statements if (x.end_lineno or 0) < refusal.node.lineno]
            if _seconds_of(guard, statements) < _LEAST_REGION_SECONDS or not statements:
                raise
    _counts["compiled"] += 1
    plan = compiler.plan()
    for node, reason in compiler.skipped.items():
        history_of(guard.scope.guards[node]).reason = reason
    if statements:
        last = guard.scope.guards[statements[-1]].last
        covered = [x for x in guard.scope.guards.values() if guard.number <= x.number <= last]
        plain = _seconds_of(guard, statements)
    else:
        covered = _inside(guard)
        plain = guard.spent / max(guard.runs + sum(x.runs for x in covered if x.is_head), 1)
    _adopt(guard, plan, plain, [x for x in covered if x.node not in compiler.skipped])
    return plan


def _seconds_of(guard: Guard, statements: list[ast.stmt]) -> float:
    """Python's time for one run of these, which begin with the guard's."""
    last = guard.scope.guards[statements[-1]].last if statements else -1
    guards = (x for x in guard.scope.guards.values() if guard.number <= x.number <= last)
    return sum(x.typical * x.runs for x in guards) / max(guard.runs, 1)


def _may_use_llvm(guard: Guard) -> bool:
    if not _has_llvm() or _counts["compiled"] >= MOST_COMPILED:
        history_of(guard).reason = _NO_LLVM if not _has_llvm() else "too much has been compiled already"
        return False
    return True


def _search(head: Guard, activation: Activation) -> bool:
    """Refuses a loop that has an evident obstacle. It looks only once."""
    history = history_of(head)
    if not history.is_searched and not history.is_refused:
        history.is_searched = True
        if found := _attempt(head, _forks.load(_OBSTACLES).in_loop, head, activation):
            history.is_refused, (history.line, history.reason) = True, found
    return history.is_refused


def _consider_loop(head: Guard, activation: Activation) -> None:
    history = history_of(head)
    if isinstance(head.node, ast.While):
        _foresee(head, head.node, activation)
    if head.spent > _LONGEST_SMALL_SECONDS * head.statements > 0 and head.runs > 2:
        history.is_refused, history.reason = True, history.reason or "its statements are long"
    if head.spent >= _SEARCH_SECONDS and head.runs >= _SEARCH_TURNS:
        _search(head, activation)
    if history.attempts >= _MOST_PLANS or history.is_refused or not _may_use_llvm(head):
        history.is_refused = not head.plans
        return _consider_plain(head, activation)
    cost = _cost_of(_LLVM_SECONDS) * (1 + history.attempts)
    if not _will_pay(cost, head, head.spent - history.judged, 0.9) or (head.runs < 2 and not head.plans):
        return _look_again(head)
    if _search(head, activation):
        return _consider_plain(head, activation)
    outer = head.loop
    if outer is not None and not history.has_waited and not history_of(outer).is_refused and not outer.plans:
        history.has_waited, outer.due = True, 0
        return _look_again(head, cost)
    history.attempts, history.judged = history.attempts + 1, head.spent
    history.is_refused = _attempt(head, _machine_code, head, activation, []) is None and not head.plans
    return _look_again(head)


def _is_idle(guard: Guard) -> bool:
    """Whether it has no plan, and is not waiting for one."""
    history = history_of(guard)
    if guard.is_head:
        return guard.is_plain or not guard.runs
    return not guard.plans and (history.regions > 0 or not _has_llvm() or guard.spent < 0.02 * _total_of(guard))


def _total_of(guard: Guard) -> float:
    return guard.spent if guard.loop is None else guard.loop.spent


def _consider_plain(head: Guard, activation: Activation) -> None:
    """A loop of quick statements that nothing is to be done for goes to its unguarded copy."""
    inside = _inside(head)
    if head.plans or modules.settings["is_reporting"] or head.spent > _QUICK_SECONDS * head.statements:
        return
    if not all(_is_idle(x) or (not x.plans and not x.is_head and _is_hopeless(x)) for x in inside):
        _look_again(head, head.spent / 2)
        return
    head.is_plain = True
    scope: Scope = head.scope
    is_needed = any(x.plans for x in scope.guards.values()) or not all(map(_is_idle, scope.heads.values()))
    if not is_needed and not isinstance(scope.node, ast.Module):
        activation.give_back()


def _is_hopeless(guard: Guard) -> bool:
    return _seconds_of(guard, _rest_of(guard)) < _LEAST_REGION_SECONDS


def _rest_of(guard: Guard) -> list[ast.stmt]:
    block = guard.scope.blocks[guard.node]
    return [x for x in block[block.index(guard.node) :] if x in guard.scope.guards]


def _compile_passes(plan: Any) -> None:
    passes = [(step, formula) for step, formula in plan.passes if sum(bool(x.sources) for x in formula.terms) > 1]
    if passes:
        _counts["compiled"] += 1
        formulas = tuple(dict.fromkeys(formula for _, formula in passes))
        codes = _forks.load("tensorcore.backends.cpu.compiled").compile_formulas(formulas, _kernels.instruction_set())
        for step, formula in passes:
            step.replace_code(codes[formula])


def _consider_passes(guard: Guard) -> None:
    """Built kernels give way to LLVM's, which keep values in registers."""
    for plan in guard.plans:
        if plan.spent >= plan.due:
            plan.due = math.inf
            if not _has_llvm() or _counts["compiled"] >= MOST_COMPILED:
                continue
            if _will_pay(_cost_of(_LLVM_SECONDS), guard, plan.spent, 0.5):
                _attempt(guard, _compile_passes, plan)
            else:
                plan.due = 1.2 * plan.spent


def _plan_statements(guard: Guard, activation: Activation) -> None:
    plan, guards = _forks.load(_PLANNER).plan_statements(activation, guard)
    plan.due = _PLAN_SECONDS
    _adopt(guard, plan, sum(x.typical for x in guards), guards)


def _consider_statement(guard: Guard, activation: Activation) -> None:
    history = history_of(guard)
    _consider_passes(guard)
    _look_again(guard)
    spent = guard.spent - history.judged - sum(plan.spent for plan in history.plans)
    if guard.runs < 2 and (abs(spent) < _COLD_SECONDS or not _will_pay(math.sqrt(abs(spent)) / 10, guard, spent, 0.5)):
        return
    if not history.has_waited:
        # A run of statements is best planned from its first.
        history.has_waited = True
        block = guard.scope.blocks[guard.node]
        earlier = [guard.scope.guards[x] for x in block[: block.index(guard.node)] if x in guard.scope.guards]
        for other in (x for x in earlier[-8:] if not history_of(x).has_waited):
            other.due, history_of(other).has_waited = 0, True
            history_of(other).judged = -spent
            other.wake()
        if earlier:
            return
    wants_plan = history.attempts < _MOST_PLANS and not history.is_refused and spent >= 0
    if wants_plan and isinstance(guard.node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.If):
        if guard.typical < _QUICK_SECONDS:
            history.is_refused = True
        elif _will_pay(_cost_of(_PLAN_SECONDS, _PLANNER) * (1 + 3 * history.attempts), guard, spent, 0.5):
            history.attempts, history.judged = history.attempts + 1, history.judged + spent
            count = len(history.plans)
            _attempt(guard, _plan_statements, guard, activation)
            history.is_refused = len(history.plans) == count and not guard.plans
    if guard.loop is not None and history_of(guard.loop).is_refused and not history.regions:
        _consider_region(guard, activation)


def _consider_region(guard: Guard, activation: Activation) -> None:
    """Some statements of a loop that has another which we cannot compile."""
    history, statements = history_of(guard), _rest_of(guard)
    seconds = _seconds_of(guard, statements)
    is_promising = seconds >= _LEAST_REGION_SECONDS and guard.typical < _LONGEST_SMALL_SECONDS and not guard.plans
    if not is_promising or not _has_llvm() or isinstance(guard.node, ast.For | ast.While):
        history.regions += 1
    elif _will_pay(_cost_of(_LLVM_SECONDS), guard, seconds * guard.runs, 0.5):
        history.regions += 1
        has_obstacle = _forks.load(_OBSTACLES).is_in_statement
        statements = list(itertools.takewhile(lambda x: not has_obstacle(x, activation), statements))
        if statements and _seconds_of(guard, statements) >= _LEAST_REGION_SECONDS and _may_use_llvm(guard):
            _attempt(guard, _machine_code, guard, activation, statements)


def consider(guard: Guard, activation: Activation) -> None:
    if modules.settings["is_reporting"]:
        busy_scopes.add(guard.scope)
    (_consider_loop if guard.is_head else _consider_statement)(guard, activation)
