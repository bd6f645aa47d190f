"""Finds what evidently cannot be compiled, so that plain Python need not pay for the compiler's imports.

It reads variables, and runs none of the program's code. What it misses, the compiler finds.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

from tensorcore.accelerator.source import calls, modules
from tensorcore.accelerator.source.guards import Activation, Guard, code_as_written
from tensorcore.accelerator.source.rewriting import children_of, source_text

# A statement that we cannot compile may be run in at most this share of its loop's turns.
_SELDOM = 0.2
_NEVER_READ = (ast.JoinedStr, ast.Dict, ast.Set, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_TEXTS, _CONTAINERS = (str, bytes), (str, bytes, dict, set, list)

# The files and first lines of functions with a loop that has an obstacle, which their callers would meet too.
_plain_functions: set[tuple[str, int]] = set()


def is_seldom(guard: Guard) -> bool:
    """Whether compiled code may leave the statement to Python, if it lies in a branch."""
    is_leaving = type(guard.node) in (ast.Return, ast.Break)
    return guard.loop is None or guard.runs <= _SELDOM * guard.loop.runs or is_leaving


def _value_of(node: ast.expr, activation: Activation) -> Any:
    """None if it cannot be told."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Attribute(owner, name) if type(module := _value_of(owner, activation)) is ModuleType:
            return vars(module).get(name)
        case ast.Name(name) if (found := activation.variable(name)) is not None:
            return None if type(found) is CellType else found
        case ast.Name(name) if name in activation.code.co_names:
            return vars(builtins).get(name)
    return None


def _is_foreign(callee: ast.expr, activation: Activation) -> bool:
    function = _value_of(callee, activation)
    if function is None and isinstance(callee, ast.Attribute):
        return callee.attr != "append" and issubclass(type(_value_of(callee.value, activation)), _CONTAINERS)
    if type(function) is FunctionType:
        code = code_as_written(function)
        if modules.is_own(code.co_filename, function.__globals__):
            return (code.co_filename, code.co_firstlineno) in _plain_functions
    return function is not None and type(function) is not MethodType and calls.name_of(function) is None


def _obstacle_at(node: ast.AST, activation: Activation) -> str:
    match node:
        case ast.Call(callee) if _is_foreign(callee, activation):
            return f"it calls `{source_text(callee)}`"
        case ast.Name(name, ast.Store()) if issubclass(type(_value_of(node, activation)), _TEXTS):
            return f"`{name}` is given what is no number or array"
        case ast.Subscript(owner, key) if issubclass(type(_value_of(owner, activation)), dict):
            value = _value_of(key, activation)
            if isinstance(key, ast.BinOp | ast.Tuple) or (value is not None and type(value) is not str):
                return "it indexes a dict by what is no string"
    return f"it has `{source_text(node)}`" if isinstance(node, _NEVER_READ) else ""


def _parts_of(node: ast.stmt) -> list[ast.AST]:
    """What compiled code would evaluate of it, but for its blocks."""
    match node:
        case ast.If(test) | ast.While(test) | ast.Assert(test):
            return [test]
        case ast.For(target, iterable):
            return [target, iterable]
    return [node] if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) else []


def _in_parts(parts: list[ast.AST], activation: Activation) -> str:
    return next(filter(None, (_obstacle_at(x, activation) for part in parts for x in ast.walk(part))), "")


def in_statement(node: ast.stmt, activation: Activation) -> str:
    """The reason why it cannot be compiled, or "". Its blocks are not looked at."""
    return _in_parts(_parts_of(node), activation)


def _frequent(node: ast.stmt, guards: dict[ast.stmt, Guard]) -> Iterator[ast.stmt]:
    for child in children_of(node):
        if child in guards and not is_seldom(guards[child]):
            yield child
            yield from _frequent(child, guards)


def in_loop(head: Guard, activation: Activation) -> tuple[int, str] | None:
    """The line and the reason of the first in the running loop."""
    loop: Any = head.node
    if activation.cursor is not None and activation.cursor.leaves is None:
        found = [(loop.lineno, "it iterates over what is no range, array or list")]
    else:
        found = [(loop.lineno, _in_parts(_parts_of(loop)[:1], activation))]
        found += [(x.lineno, in_statement(x, activation)) for x in _frequent(loop, head.scope.guards)]
    obstacle = next((x for x in found if x[1]), None)
    if obstacle is not None:
        _plain_functions.add((activation.code.co_filename, activation.code.co_firstlineno))
    return obstacle
