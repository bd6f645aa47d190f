"""Reads expressions as Python would evaluate them. Its subclasses say what a value is, and what an operation does."""

from __future__ import annotations

import abc
import ast
import contextlib
import inspect
import operator
from collections.abc import Iterator, Sequence
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from tensorcore.accelerator.source import _runners, calls, modules
from tensorcore.accelerator.source.guards import code_as_written
from tensorcore.accelerator.source.inputs import Held, Inputs, Place, Unsupported
from tensorcore.accelerator.source.rewriting import Scope, source_text

_DEEPEST_CALL = 4
_MOST_NODES = 4000
_NOT_PLAIN_CALL = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR | inspect.CO_COROUTINE
_PARTS = {name: operator.attrgetter(f"__{name}__") for name in ("func", "self", "defaults", "kwdefaults")}


class Items:
    """A tuple or a list that the statement itself spells out."""

    def __init__(self, kind: type, values: Sequence[Any]) -> None:
        self.kind, self.values = kind, list(values)
        self.held: Held | None = None


class Slice(NamedTuple):
    start: Any
    stop: Any
    step: Any


class Method(NamedTuple):
    """Of an array, a list or a ufunc."""

    owner: Any
    name: str


class Context:
    """The running frame, or a call of `function` that is read as part of it."""

    def __init__(self, code: CodeType, function: Held | None, node: Any) -> None:
        self.code, self.function, self.node = code, function, node
        self.locals: dict[str, Place] = {}


def is_plain_array(x: Any) -> bool:
    return _runners.is_plain(x) and x.dtype.type in calls.SCALARS


def describe_type(x: Any) -> str:
    if type(x) is np.ndarray:
        return f"an array of {x.dtype}" if x.ndim else "an array without axes"
    return f"a value of the class {type(x).__name__}"


class Reader(abc.ABC):
    def __init__(self, inputs: Inputs, scope: Scope) -> None:
        self.inputs = inputs
        self.contexts = [Context(inputs.activation.code, None, scope.node)]
        self._nodes = 0

    @abc.abstractmethod
    def load(self, place: Place) -> Any: ...

    @abc.abstractmethod
    def store(self, place: Place, value: Any) -> None: ...

    @abc.abstractmethod
    def lift(self, held: Held) -> Any:
        """The value for an object that cannot change while the plan runs."""

    @abc.abstractmethod
    def operate(self, name: str, operands: list[Any]) -> Any:
        """Python's operator for the row of that name, or for "matmul"."""

    @abc.abstractmethod
    def numeric_attribute(self, value: Any, name: str) -> Any:
        """For an array or a number. Anything else gives NotImplemented."""

    @abc.abstractmethod
    def subscript(self, value: Any, index: Any) -> Any: ...

    @abc.abstractmethod
    def call_known(self, name: str, function: Any, arguments: list[Any], named: dict[str, Any]) -> Any:
        """`name` is from `calls.name_of`, or is such as ".sum" for a method, whose owner is the first argument."""

    @abc.abstractmethod
    def run_body(self, body: list[ast.stmt]) -> Any:
        """What a function of the program returns. Its parameters have been stored."""

    def restart(self) -> None:
        self._nodes = 0

    def place_of(self, name: str) -> Place:
        context, inputs = self.contexts[-1], self.inputs
        code = context.code
        if name.startswith("__"):  # In a class, Python changes such a name.
            raise Unsupported(f"it uses the private name `{name}`")
        is_own = isinstance(context.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        if context.function is not None and name in code.co_freevars:
            return inputs.shared(inputs.cell(context.function, code.co_freevars.index(name)), name)
        variables = list(dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))
        if not is_own or name not in variables:
            return inputs.keyed(inputs.globals(context.function), name, is_globals=True)
        if name in code.co_names and self._may_be_global(context, name):
            raise Unsupported(f"`{name}` is both a global and the variable of a comprehension")
        if context.function is not None:
            return context.locals.setdefault(name, Place(name, Held([_runners.ABSENT], -1, None), None))
        place = inputs.local(name, variables.index(name))
        if name not in code.co_cellvars and name not in code.co_freevars:
            return place
        if type(place.held.value) is not CellType or set(code.co_freevars) & {*code.co_varnames, *code.co_cellvars}:
            raise Unsupported(f"a comprehension shares `{name}` with a closure")
        return inputs.shared(inputs.expect(place), name)

    @staticmethod
    def _may_be_global(context: Context, name: str) -> bool:
        loops = (node.target for node in ast.walk(context.node) if isinstance(node, ast.comprehension))
        return any(isinstance(node, ast.Name) and node.id == name for loop in loops for node in ast.walk(loop))

    def member_of(self, holder: Any, name: str) -> Place:
        if type(holder) is not Held or type(holder.value) is np.ndarray or name.startswith("__"):
            raise Unsupported(f"it uses the attribute `{name}`")
        return self.inputs.member(holder, name)

    def item_of(self, holder: Any, key: Any) -> Place | None:
        """For a string as the key of a dict."""
        if type(holder) is Held and type(holder.value) is dict and type(key) is Held and type(key.value) is str:
            return self.inputs.keyed(holder, self.inputs.pin(key))
        return None

    def unpacked(self, value: Any, count: int) -> list[Any]:
        if (
            type(value) is Held
            and type(value.value) is tuple
            and self.inputs.pin(self.inputs.apply(len, value)) == count
        ):
            return [
                self.lift(self.inputs.apply(operator.getitem, value, self.inputs.constant(i))) for i in range(count)
            ]
        if type(value) is not Items or len(value.values) != count:
            raise Unsupported("it unpacks what is no tuple")
        return value.values

    def evaluate(self, node: ast.expr) -> Any:
        self._nodes += 1
        if self._nodes > _MOST_NODES:
            raise Unsupported("it is too long")
        match node:
            case ast.Name(name):
                return self.load(self.place_of(name))
            case ast.Constant(value):
                return self.lift(self.inputs.constant(value))
            case ast.BinOp(left, op, right):
                return self.operate(
                    calls.OPERATORS.get(type(op), "matmul"), [self.evaluate(left), self.evaluate(right)]
                )
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                return self.lift(self.inputs.constant(-value))
            case ast.UnaryOp(op, operand) if type(op) in calls.OPERATORS:
                return self.operate(calls.OPERATORS[type(op)], [self.evaluate(operand)])
            case ast.Compare(left, [op], [right]) if type(op) in calls.OPERATORS:
                return self.operate(calls.OPERATORS[type(op)], [self.evaluate(left), self.evaluate(right)])
            case ast.Attribute(owner, name):
                return self._attribute(self.evaluate(owner), name)
            case ast.Subscript(owner, index):
                value, key = self.evaluate(owner), self.evaluate(index)
                return self.load(place) if (place := self.item_of(value, key)) else self.subscript(value, key)
            case ast.Slice(start, stop, step):
                return Slice(*(None if part is None else self.evaluate(part) for part in (start, stop, step)))
            case ast.Tuple(parts) | ast.List(parts):
                return self.items(tuple if type(node) is ast.Tuple else list, [self.evaluate(part) for part in parts])
            case ast.Call():
                return self._call(node)
        return self.evaluate_choice(node)

    def items(self, kind: type, values: list[Any]) -> Items:
        return Items(kind, values)

    def evaluate_choice(self, node: ast.expr) -> Any:
        """The expressions that branch."""
        raise Unsupported(f"it has `{source_text(node)}`")

    def _attribute(self, owner: Any, name: str) -> Any:
        if type(owner) is Held and type(owner.value) is np.ufunc:
            return Method(owner, name)
        value = self.numeric_attribute(owner, name)
        return self.load(self.member_of(owner, name)) if value is NotImplemented else value

    def _call(self, node: ast.Call) -> Any:
        callee = self.evaluate(node.func)
        name = None
        if type(callee) is Held and (name := calls.name_of(callee.value)) is not None:
            self.inputs.pin(callee)
        elif type(callee) is not Method and not (type(callee) is Held and self._is_inlined(callee.value)):
            raise Unsupported(f"it calls `{source_text(node.func)}`")
        if any(keyword.arg is None for keyword in node.keywords):
            raise Unsupported("it passes `**` arguments")
        arguments = [self.evaluate(argument) for argument in node.args]
        named = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        if type(callee) is Method:
            return self.call_known(f".{callee.name}", None, [callee.owner, *arguments], named)
        if name is not None:
            return self.call_known(name, callee.value, arguments, named)
        if type(callee.value) is MethodType:
            arguments.insert(0, self.lift(self.inputs.apply(_PARTS["self"], callee)))
            callee = self.inputs.apply(_PARTS["func"], callee)
        with self._inside(callee, arguments, named) as body:
            return self.run_body(body)

    def _is_inlined(self, function: Any) -> bool:
        function = function.__func__ if type(function) is MethodType else function
        if type(function) is not FunctionType or len(self.contexts) > _DEEPEST_CALL:
            return False
        code = code_as_written(function)
        is_plain = not code.co_flags & (_NOT_PLAIN_CALL | inspect.CO_ASYNC_GENERATOR) and not code.co_cellvars
        return is_plain and modules.definition_of(function) is not None

    @contextlib.contextmanager
    def _inside(self, function: Held, arguments: list[Any], named: dict[str, Any]) -> Iterator[list[ast.stmt]]:
        code = self.inputs.pin(self.inputs.apply(code_as_written, function))
        node = modules.definition_of(function.value)
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        given = dict(zip(names[: code.co_argcount], arguments, strict=False))
        if len(given) < len(arguments) or not named.keys() <= set(names[code.co_posonlyargcount :]) - given.keys():
            raise Unsupported(f"its arguments do not suit `{code.co_name}`")
        given |= named
        for position, name in enumerate(names):
            if name not in given:
                is_keyword = position >= code.co_argcount
                defaults = self.inputs.apply(_PARTS["kwdefaults" if is_keyword else "defaults"], function)
                key = self.inputs.constant(name if is_keyword else position - code.co_argcount)
                given[name] = self.lift(self.inputs.apply(operator.getitem, defaults, key))
        self.contexts.append(self.context_for(code, function, node))
        try:
            for name in names:
                self.store(self.place_of(name), given[name])
            yield [ast.Return(node.body)] if type(node) is ast.Lambda else node.body
        except Unsupported as error:
            raise Unsupported(f"in `{code.co_name}`, {error}") from None
        finally:
            self.contexts.pop()

    def context_for(self, code: CodeType, function: Held, node: Any) -> Context:
        return Context(code, function, node)
