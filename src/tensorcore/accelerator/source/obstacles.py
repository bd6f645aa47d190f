"""Finds what evidently cannot be compiled, so that plain Python need not pay for the compiler's imports.

It reads variables, and runs none of the program's code. What it misses, the compiler finds.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FunctionType, MethodType, ModuleType
from typing import Any, TypeAlias

from tensorcore.accelerator.source import calls, modules
from tensorcore.accelerator.source.guards import Activation, Guard, code_as_written
from tensorcore.accelerator.source.rewriting import Key, children_of, key_of, source_text

Lookup: TypeAlias = Callable[[str], Any]

# A statement that we cannot compile may be run in at most this share of its loop's turns.
_SELDOM = 0.2
_NEVER_READ = (ast.JoinedStr, ast.Dict, ast.Set, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_TEXTS, _CONTAINERS = (str, bytes), (str, bytes, dict, set, list)

# The functions whose loops have an obstacle that any caller would meet too.
_plain_functions: set[tuple[str, Key]] = set()


def is_seldom(guard: Guard) -> bool:
    """Whether compiled code may leave the statement to Python, if it lies in a branch."""
    is_leaving = type(guard.node) in (ast.Return, ast.Break)
    return guard.loop is None or guard.runs <= _SELDOM * guard.loop.runs or is_leaving


def _lookup_in(activation: Activation, *, is_for_any_call: bool = False) -> Lookup:
    """It gives None for what cannot be told. Of a function's own variables, only text stays so from call to call."""
    code = activation.code

    def lookup(name: str) -> Any:
        value = activation.variable(name)
        if name in (*code.co_varnames, *code.co_freevars, *code.co_cellvars):
            return None if is_for_any_call and not issubclass(type(value), _TEXTS) else value
        return vars(builtins).get(name) if value is None else value

    return lookup


def _value_of(node: ast.expr, lookup: Lookup) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return lookup(name)
        case ast.Attribute(owner, name) if type(module := _value_of(owner, lookup)) is ModuleType:
            return vars(module).get(name)
    return None


def _is_foreign(callee: ast.expr, lookup: Lookup) -> bool:
    function = _value_of(callee, lookup)
    if function is None and isinstance(callee, ast.Attribute):
        holder = type(_value_of(callee.value, lookup))
        return callee.attr != "append" and any(holder is kind for kind in _CONTAINERS)
    if type(function) is FunctionType:
        code = code_as_written(function)
        if modules.is_own(code.co_filename, function.__globals__):
            return (code.co_filename, key_of(code)) in _plain_functions
    return function is not None and type(function) is not MethodType and calls.name_of(function) is None


def _obstacle_at(node: ast.AST, lookup: Lookup) -> str:
    match node:
        case ast.Call(callee) if _is_foreign(callee, lookup):
            return f"it calls `{source_text(callee)}`"
        case ast.Name(name, ast.Store()) if issubclass(type(lookup(name)), _TEXTS):
            return f"`{name}` is given what is no number or array"
        case ast.Subscript(owner, key) if issubclass(type(_value_of(owner, lookup)), dict):
            value = _value_of(key, lookup)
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


def _first_in(parts: Sequence[ast.AST], lookup: Lookup) -> tuple[int, str] | None:
    nodes: Any = (node for part in parts for node in ast.walk(part))
    return next(((node.lineno, reason) for node in nodes if (reason := _obstacle_at(node, lookup))), None)


def is_in_statement(node: ast.stmt, activation: Activation) -> bool:
    """Its blocks are not looked at."""
    return _first_in(_parts_of(node), _lookup_in(activation)) is not None


def _frequent_parts(block: Iterable[ast.stmt], guards: dict[ast.stmt, Guard]) -> Iterator[ast.AST]:
    for node in block:
        if node in guards and not is_seldom(guards[node]):
            yield from _parts_of(node)
            yield from _frequent_parts(children_of(node), guards)


def in_loop(head: Guard, activation: Activation) -> tuple[int, str] | None:
    """The line and the reason of the first in the running loop."""
    loop: Any = head.node
    parts = [_parts_of(loop)[0], *_frequent_parts(loop.body, head.scope.guards)]
    if _first_in(parts, _lookup_in(activation, is_for_any_call=True)):
        _plain_functions.add((activation.code.co_filename, key_of(activation.code)))
    if activation.cursor is not None and activation.cursor.leaves is None:
        return loop.lineno, "it iterates over what is no range, array or list"
    return _first_in(parts, _lookup_in(activation))
