"""Puts guards into a syntax tree, and compiles it. A guard is a constant of the code, so no namespace shows one.

With G for a statement's guard and H for a loop's head, `guards.pyx` is asked like this::

    if -G: statement
    if -G: return (result if ~G else +G)
    if -G:
        if (test if ~G else +G): ...
    if -G:
        for x in H @ (iterable if ~G else +G): guarded body
        else:
            for x in +H: body as written
    if -G:
        while True:
            if -H:
                if not (test if ~H else +H): break
                guarded body
            else:
                while test: body as written
                break

Only statements are visited, and the tree that was given is left as it was.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, TypeAlias

from tensorcore.accelerator.source.guards import Guard, Original

Key: TypeAlias = tuple[str, int]
Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DECLARATIONS = (ast.Global, ast.Nonlocal, ast.Pass)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_PLACEHOLDER = "\0tensorcore guard "
_MINUS, _PLUS, _TILDE, _NOT, _AT = ast.USub(), ast.UAdd(), ast.Invert(), ast.Not(), ast.MatMult()
_HANDLERS = (ast.Try, ast.TryStar, ast.With, ast.AsyncWith)


def key_of(code: CodeType) -> Key:
    return code.co_name, code.co_firstlineno


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from codes_in(constant)


def children_of(node: Any) -> Iterator[Any]:
    """Its statements, handlers and cases."""
    fields = vars(node)
    for name in _BLOCKS:
        yield from fields.get(name, ())


def source_text(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= 40 else f"{text[:37]}..."


def has_loop(node: Any) -> bool:
    """Those of nested functions and classes do not count."""
    return any(
        isinstance(child, ast.For | ast.While)
        or (not isinstance(child, (*_FUNCTIONS, ast.ClassDef)) and has_loop(child))
        for child in children_of(node)
    )


def has_handler(node: Any) -> bool:
    return isinstance(node, _HANDLERS) or any(map(has_handler, children_of(node)))


def _changed(node: Any, **fields: Any) -> Any:
    return type(node)(**vars(node) | fields)


def _place(node: Any) -> dict[str, Any]:
    return {name: getattr(node, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")}


class Scope:
    """The guards of one function, or of a module's loops."""

    def __init__(self, node: Function | ast.Module, path: str) -> None:
        self.node, self.path, self.has_handler = node, path, has_handler(node)
        self.guards: dict[ast.stmt, Guard] = {}
        self.heads: dict[ast.stmt, Guard] = {}
        self.blocks: dict[ast.stmt, list[ast.stmt]] = {}  # The one that holds each statement.


class Rewriter:
    """It guards the functions for which `is_wanted` holds, and the loops of the module itself."""

    def __init__(self, path: str, is_wanted: Callable[[Function], bool]) -> None:
        self._path, self._is_wanted = path, is_wanted
        self._guards: list[Guard] = []
        self.scopes: list[Scope] = []

    def compile(self, tree: ast.Module, flags: int, originals: dict[Key, CodeType]) -> CodeType:
        self.scopes.append(Scope(tree, self._path))
        body = self._block(tree.body, self.scopes[0], None)
        code = compile(ast.Module(body, []), self._path, "exec", flags, dont_inherit=True)
        return self._filled(code, originals)

    def _filled(self, code: CodeType, originals: dict[Key, CodeType]) -> CodeType:
        constants = list(code.co_consts)
        is_changed = False
        for i, constant in enumerate(constants):
            if type(constant) is str and constant.startswith(_PLACEHOLDER):
                constants[i] = self._guards[int(constant[len(_PLACEHOLDER) :])]
            elif type(constant) is CodeType:
                constants[i] = self._filled(constant, originals)
            is_changed |= constants[i] is not constant
        if not is_changed:
            return code
        return code.replace(co_consts=(*constants, Original(originals.get(key_of(code), code))))

    def _new_guard(self, node: ast.stmt, scope: Scope, loop: Guard | None, is_head: bool = False) -> Guard:
        guard = Guard(node, scope, loop, len(self._guards), is_head)
        (scope.heads if is_head else scope.guards)[node] = guard
        self._guards.append(guard)
        return guard

    def _ask(self, operator: ast.unaryop, guard: Guard, place: dict[str, Any]) -> ast.expr:
        return ast.UnaryOp(operator, ast.Constant(f"{_PLACEHOLDER}{guard.number}", **place), **place)

    def _unless_known(self, guard: Guard, value: ast.expr) -> ast.expr:
        place = _place(value)
        return ast.IfExp(self._ask(_TILDE, guard, place), value, self._ask(_PLUS, guard, place), **place)

    def _block(self, block: list[Any], scope: Scope | None, loop: Guard | None) -> list[Any]:
        """Without a scope, this only looks for functions."""
        rewritten = []
        for node in block:
            is_docstring = type(node) is ast.Expr and type(node.value) is ast.Constant
            if is_docstring or isinstance(node, _DECLARATIONS):
                rewritten.append(node)
            elif scope is None or not isinstance(node, ast.stmt):
                rewritten.append(self._inside(node, scope, loop))
            elif loop is None and type(scope.node) is ast.Module and not isinstance(node, ast.For | ast.While):
                rewritten.append(self._inside(node, scope, loop))  # It runs once.
            else:
                scope.blocks[node] = block
                guard = self._new_guard(node, scope, loop)
                statement = self._statement(node, guard, scope)
                guard.last = len(self._guards) - 1
                line, column = node.lineno, node.col_offset
                place: dict[str, Any] = {"lineno": line, "end_lineno": line, "col_offset": column}
                rewritten.append(ast.If(self._ask(_MINUS, guard, place), [statement], [], **place))
        return rewritten

    def _inside(self, node: Any, scope: Scope | None, loop: Guard | None) -> Any:
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            scope, loop = None, None
            if isinstance(node, _FUNCTIONS) and self._is_wanted(node):
                self.scopes.append(scope := Scope(node, self._path))
        blocks = {name: self._block(block, scope, loop) for name in _BLOCKS if (block := vars(node).get(name))}
        return _changed(node, **blocks) if blocks else node

    def _turn(self, loop: ast.For | ast.While, scope: Scope, head: Guard) -> list[Any]:
        """Python 3.13 gives a conditional jump back no handler, so a Ctrl-C there would skip every `finally`."""
        place = _place(loop.body[-1])
        last = [ast.Expr(self._ask(_TILDE, head, place), **place)] if scope.has_handler else []
        return self._block(loop.body, scope, head) + last

    def _statement(self, node: ast.stmt, guard: Guard, scope: Scope) -> Any:
        loop = guard.loop
        if type(node) is ast.Return and node.value is not None:
            return _changed(node, value=self._unless_known(guard, node.value))
        if type(node) is ast.If:
            body = self._block(node.body, scope, loop)
            guard.last_if_true = len(self._guards) - 1
            orelse = self._block(node.orelse, scope, loop)
            return _changed(node, test=self._unless_known(guard, node.test), body=body, orelse=orelse)
        # Python would make another set of one that we had wrapped, with another order.
        if type(node) is ast.For and type(node.iter) is not ast.Set:
            head, place = self._new_guard(node, scope, loop, is_head=True), _place(node.iter)
            constant = ast.Constant(f"{_PLACEHOLDER}{head.number}", **place)
            iterable = ast.BinOp(constant, _AT, self._unless_known(guard, node.iter), **place)
            body = self._turn(node, scope, head)
            head.is_plain = self._guards[-1] is head  # Its body has no statement to time, or to compile.
            plain = _changed(node, iter=self._ask(_PLUS, head, place), orelse=self._block(node.orelse, scope, loop))
            return _changed(node, iter=iterable, body=body, orelse=[plain])
        if type(node) is ast.While and not node.orelse:
            head, place = self._new_guard(node, scope, loop, is_head=True), _place(node.test)
            is_over = ast.UnaryOp(_NOT, self._unless_known(head, node.test), **place)
            body = [ast.If(is_over, [ast.Break(**place)], [], **place), *self._turn(node, scope, head)]
            choice = ast.If(self._ask(_MINUS, head, place), body, [node, ast.Break(**place)], **place)
            return _changed(node, test=ast.Constant(True, **place), body=[choice])
        return self._inside(node, scope, loop)
