"""Writes the code for statements, branches and loops, and makes a plan of it.

The code may stop before any statement, inside any nest of loops. A statement that we cannot compile is such a stop, if
it lies in a branch that is seldom taken.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from tensorcore.accelerator.source import _runners, calls, obstacles
from tensorcore.accelerator.source.guards import Activation, Guard
from tensorcore.accelerator.source.inputs import Held, Inputs, Unsupported
from tensorcore.accelerator.source.loops import arrays, numbers
from tensorcore.accelerator.source.loops.expressions import Expressions
from tensorcore.accelerator.source.loops.values import Array, Formula, Iteration, Listing, Number, kind_of
from tensorcore.accelerator.source.loops.words import (
    EXIT,
    FUEL,
    Kinds,
    Merge,
    Variable,
    Writer,
    form_of,
    merged,
)
from tensorcore.accelerator.source.reading import Context, Items
from tensorcore.accelerator.source.rewriting import source_text
from tensorcore.ir.dtypes import int64
from tensorcore.ir.llvm import jit
from tensorcore.ir.llvm.procedure import integer

# Other threads and signal handlers wait for at most this many turns of a loop: a few milliseconds.
_TURNS_BETWEEN_PAUSES = 100_000
_MOST_ATTEMPTS, _MOST_LINES = 8, 40_000
# Arrays are not small if Python takes much longer than it would on the smallest.
_HEAVY_FACTOR, _HEAVY_SECONDS = 2.5, 1e-6
_LEAST_GAIN = 0.0


class Refusal(Unsupported):
    def __init__(self, node: ast.AST, reason: str) -> None:
        super().__init__(reason)
        self.node = node


class _Level(NamedTuple):
    """A loop that the code is in. `way` is how Python enters it, as `Loop` in `machine.pyx` has that."""

    ends: Merge | None
    turns: Merge | None
    way: Any = ()


def _nothing() -> None:
    """A call of Python code is where the interpreter lets other threads have their turn."""


class Compiler(Expressions):
    def __init__(self, activation: Activation, guard: Guard, seeds: dict[str, Kinds]) -> None:
        super().__init__(Inputs(activation), guard.scope, seeds)
        self.guard, self.scope = guard, guard.scope
        self.skipped: dict[ast.stmt, str] = {}
        self.levels: list[_Level] = []
        self.exits: dict[Any, int] = {}
        self.returns: list[tuple[Merge, list[Any]]] = []
        self._heads: dict[Any, dict[Variable, Kinds]] = {}
        self._contexts: dict[Any, Context] = {}
        self._calls = 0
        self._statement: ast.AST = guard.node
        self._callers: list[ast.AST] = []  # The statements whose calls the code is in.
        self._writers: set[ast.AST] = set()  # Those that call a function which writes.
        self._gain = self._saved = self._runs = 0.0
        self._position = -1
        self._leaves: list[Held] = []

    # ---- Exits

    def _exit_to(self, guard: Guard | None, is_after: bool = False) -> str:
        ways = tuple(level.way for level in self.levels[::-1] if level.way != ())
        return f"exit{self.exits.setdefault(guard and (guard.number, is_after, ways), len(self.exits))}"

    def _begin(self, node: ast.stmt) -> None:
        if len(self.contexts) == 1:
            self.w.exit = self._exit_to(self.scope.guards[node])
            self._weigh(self.scope.guards[node].runs)
        self._statement, self._calls = node, 0

    def _weigh(self, runs: float) -> None:
        """The code from here on has run so often."""
        saved = self.w.effort - self.w.overhead
        self._gain += (saved - self._saved) * self._runs
        self._saved, self._runs = saved, runs

    # ---- Statements

    def block(self, body: Sequence[ast.stmt], is_branch: bool = False) -> None:
        w = self.w
        for node in body:
            is_empty = isinstance(node, ast.Pass | ast.Global | ast.Nonlocal)
            if not w.is_open or is_empty or (type(node) is ast.Expr and type(node.value) is ast.Constant):
                continue
            self._begin(node)
            state = len(w.lines), dict(w.kinds), w.exit, len(self.levels)
            ways = [way for level in self.levels for way in level[:2] if way] + [way for way, _ in self.returns]
            arrivals = [len(way.states) for way in ways]
            try:
                self._timed_statement(node)
            except Unsupported as error:
                if not (is_branch and self._is_seldom(node)):
                    raise Refusal(getattr(error, "node", node), str(error)) from None
                del w.lines[state[0] :], self.levels[state[3] :]
                for way, count in zip(ways, arrivals, strict=True):
                    del way.states[count:]
                w.kinds, w.exit, w.suspects, w.is_open = state[1], state[2], {}, True
                w.jump(w.exit)
                if len(self.contexts) == 1:
                    self.skipped[node] = str(error)

    def _is_seldom(self, node: ast.stmt) -> bool:
        if len(self.contexts) > 1:
            return type(node) in (ast.Raise, ast.Expr)
        return obstacles.is_seldom(self.scope.guards[node])

    def _timed_statement(self, node: ast.stmt) -> None:
        w = self.w
        effort, w.has_arrays = w.effort, False
        self._statement_of(node)
        if type(node) is not ast.If:
            self._commit(node)
        if len(w.lines) > _MOST_LINES:
            raise Unsupported("it is too long")
        if self._callers or not w.has_arrays or isinstance(node, ast.If | ast.For | ast.While):
            return
        if self.scope.guards[node].typical > _HEAVY_FACTOR * (w.effort - effort) + _HEAVY_SECONDS:
            raise Unsupported("its arrays are too large for a compiled loop")

    def _statement_of(self, node: ast.stmt) -> None:
        w = self.w
        match node:
            case ast.Assign(targets, value):
                result = self.evaluate(value)
                self._assign(targets, [arrays.made(w, result) if targets[1:] else result] * len(targets))
            case ast.AnnAssign(ast.Name() as name, _, ast.expr() as value) if self.contexts[-1].code.co_name[0] != "<":
                self._assign([name], [self.evaluate(value)])
            case ast.AugAssign(target, op, value) if type(op) in calls.OPERATORS:
                self._update(target, calls.OPERATORS[type(op)], value)
            case ast.If(test, body, orelse):
                self.condition(test, if_true := Merge(w), if_false := Merge(w))
                after = Merge(w)
                for way, part in ((if_true, body), (if_false, orelse)):
                    way.close()
                    self._commit(node)
                    self.block(part, is_branch=True)
                    after.arrive()
                after.close()
            case ast.For():
                self._for(node, self.iteration_of(self.evaluate(node.iter)))
            case ast.While(orelse=[]):
                self._while(node)
            case ast.Break() | ast.Continue():
                level = self.levels[-1] if self.levels else _Level(None, None)
                if goal := level.turns if type(node) is ast.Continue else level.ends:
                    goal.arrive()
                w.jump(w.exit)
            case ast.Return(value) if self.returns:
                self._return(self.inputs.constant(None) if value is None else self.evaluate(value))
            case ast.Return() | ast.Raise():
                w.jump(w.exit)
            case ast.Assert(test):
                self.condition(test, holds := Merge(w), fails := Merge(w))
                fails.close()
                w.jump(w.exit)
                holds.close()
            case ast.Expr(ast.Call(ast.Attribute(owner, "append"), [argument], [])):
                self._append(self.evaluate(owner), self.evaluate(argument))
            case ast.Expr(ast.Call() as call):
                arrays.made(w, self.evaluate(call))
                w.settle()
            case _:
                raise Unsupported(f"it is `{source_text(node)}`")

    def _check_list_change(self) -> None:
        if self._callers:
            raise Unsupported("it changes a list")

    def _boxed(self, name: str, operands: list[Any]) -> None:
        """A list takes the last operand."""

        def write(_: Any, *narrowed: Any) -> Number:
            self.w.service(name, narrowed)
            return Number.of(int, [arrays.ZERO])

        numbers.by_cases(self.w, operands, lambda *case: case, write)

    def _append(self, items: Any, value: Any) -> None:
        self._check_list_change()
        value = arrays.made(self.w, value)
        is_whole = type(value) is Array and value.serial == arrays.ZERO
        if type(items) is not Listing or items.kind.cls is not list or not (type(value) is Number or is_whole):
            raise Unsupported("it appends what is no number or new array, or to what is no list")
        self.w.settle()
        self._boxed("append_item", [items, value])

    def _assign(self, targets: Sequence[ast.expr], values: Sequence[Any]) -> None:
        pairs = self._flattened(targets, values)
        stores = []
        for number, (target, value) in enumerate(pairs):
            if type(target) is not ast.Name and _depends_on(target, [x for x, _ in pairs[:number]]):
                raise Unsupported("one of its targets depends on another")
            stores.append(self._prepare(target, value, is_alone=len(pairs) == 1))
        self.w.settle()
        for store in stores:
            store()

    def _flattened(self, targets: Sequence[ast.expr], values: Sequence[Any]) -> list[tuple[ast.expr, Any]]:
        pairs = []
        for target, value in zip(targets, values, strict=True):
            if not isinstance(target, ast.Tuple | ast.List):
                pairs.append((target, value))
            elif pairs and type(value) is not Items and any(type(x) is not ast.Name for x, _ in pairs):
                raise Unsupported("it unpacks an array after a store")
            else:
                pairs += self._flattened(target.elts, self.unpacked(value, len(target.elts)))
        return pairs

    def _prepare(self, target: ast.expr, value: Any, is_alone: bool) -> Callable[[], None]:
        if type(target) is ast.Name:
            return self.prepare_binding(self.place_of(target.id), value)
        if type(target) is ast.Attribute:
            return self.prepare_binding(self.member_of(self.evaluate(target.value), target.attr), value)
        if type(target) is not ast.Subscript:
            raise Unsupported(f"it assigns to `{source_text(target)}`")
        return self._prepare_item(self.evaluate(target.value), self.evaluate(target.slice), value, is_alone)

    def _prepare_item(self, owner: Any, index: Any, value: Any, is_alone: bool) -> Callable[[], None]:
        if (place := self.item_of(owner, index)) is not None:
            return self.prepare_binding(place, value)
        if type(owner) is Listing and owner.kind.cls is list and type(value) is Number:
            self._check_list_change()
            position = numbers.to_index(self.w, index)
            if not is_alone and type(self.item_at(owner, position)) is not Number:
                raise Unsupported("it replaces what is no number in a list")
            return functools.partial(self._boxed, "set_item", [owner, Number.of(int, [position]), value])
        if type(owner) is not Array:
            raise Unsupported("it stores in what is no array")
        view = arrays.viewed(self.w, owner, self.index_from(index))
        if view.shape and not is_alone:
            raise Unsupported("it stores in several slices")
        if type(value) is Items and view.shape:
            value = self.array_of(value.values, view.dtype) or value
        return self._prepare_store(view, value)

    def _prepare_store(self, target: Array, value: Any) -> Callable[[], None]:
        if self._callers:
            self.w.bail_if(self.w.binary("icmp eq", target.is_writable, arrays.ZERO))
            self.prepare_undoing(target)
        return arrays.prepare_store(self.w, target, value)

    def _update(self, target: ast.expr, name: str, operand: ast.expr) -> None:
        w, place = self.w, None
        if type(target) is ast.Subscript:
            owner, index = self.evaluate(target.value), self.evaluate(target.slice)
            place = self.item_of(owner, index)
        elif type(target) is ast.Attribute:
            place = self.member_of(self.evaluate(target.value), target.attr)
        elif type(target) is ast.Name:
            place = self.place_of(target.id)
        old = self.subscript(owner, index) if place is None else self.load(place)
        value = self.evaluate(operand)
        if type(old) is Number:
            new = self.operate(name, [old, value])
            store = self._prepare_item(owner, index, new, True) if place is None else self.prepare_binding(place, new)
        else:
            if place is not None and place.held.step is not None:
                place.prepare_store(self.inputs)
            elif place is None and (type(owner) is not Array or type(index) in (Array, Formula)):
                raise Unsupported("it updates an array in a list, or by an array of indices")
            store = self._prepare_in_place(old, name, value)
        w.settle()
        store()

    def _prepare_in_place(self, old: Any, name: str, value: Any) -> Callable[[], None]:
        new = self.elementwise(name, [old, value], is_operator=True) if type(old) is Array else None
        if new is None or not np.can_cast(new.dtype, old.dtype, "same_kind"):
            raise Unsupported(f"we leave `{name}` in place to Python for these operands")
        return self._prepare_store(old, new)

    # ---- Calls of the program's functions

    def prepare_undoing(self, x: Array) -> None:
        if not isinstance(self._callers[0], ast.Assign | ast.AugAssign | ast.Expr | ast.If):
            raise Unsupported("it writes, and is called in the head of a loop or an assertion")
        if not self._writers.issuperset(self._callers):
            self._writers.update(self._callers)
            self.is_settled = False
        self.w.service("prepare_undoing", [x])

    def _commit(self, node: ast.stmt) -> None:
        if node in self._writers and not self._callers and self.w.is_open:
            self.w.serve("commit")

    def evaluate(self, node: ast.expr) -> Any:
        """A formula must not wait while a call changes its operands."""
        value = super().evaluate(node)
        return arrays.made(self.w, value) if self._statement in self._writers else value

    def context_for(self, code: CodeType, function: Held, node: Any) -> Context:
        """The same one each time that the code is written."""
        self._calls += 1
        key = self.contexts[-1], self._statement, self._calls, code
        return self._contexts.setdefault(key, Context(code, function, node))

    def run_body(self, body: list[ast.stmt]) -> Any:
        w, outer = self.w, (self.levels, self._statement, self._calls)
        w.settle()
        self.returns.append((Merge(w), []))
        self._callers.append(self._statement)
        self.levels = []
        try:
            self.block(body)
            if w.is_open:
                self._return(self.inputs.constant(None))
        finally:
            self.levels, self._statement, self._calls = outer
            self._callers.pop()
            way, shapes = self.returns.pop()
        values = way.close()
        for place in self.contexts[-1].locals.values():
            if place in self.variables:
                w.unbind(self.variables[place])
            self.fixed.pop(place, None)
        if len(set(shapes)) != 1 or not w.is_open:
            raise Unsupported("its results are not all alike")
        return Items(tuple, values) if shapes[0] is Items else values[0] if values else self.inputs.constant(None)

    def _return(self, value: Any) -> None:
        way, shapes = self.returns[-1]
        is_none = type(value) is Held and value.value is None
        is_tuple = type(value) is Items and value.kind is tuple
        shapes.append(None if is_none else Items if is_tuple else Number)
        way.arrive(*([] if is_none else value.values if is_tuple else [arrays.made(self.w, value)]))

    # ---- Loops

    def _enter_loop(self, node: ast.stmt, is_running: bool) -> str:
        """Starts the block at its head, with every kind that a variable is known to have there."""
        w = self.w
        w.settle()
        w.kinds = merged([w.kinds, {**w.kinds, **self._heads.get((self.contexts[-1], node), {})}])
        for variable, kinds in w.kinds.items() if is_running else ():
            variable.entry_kinds = kinds if variable.is_live else variable.entry_kinds
        # What the loop leaves alone is known in every turn.
        stored = {x.id for x in ast.walk(node) if type(x) is ast.Name and type(x.ctx) is not ast.Load}
        kept = {x: y for x, y in w.known.items() if type(x) is Variable and x.is_named and x.name not in stored}
        w.start(label := w.name(), kept | w.lasting())
        return label

    def _close_loop(self, node: ast.stmt, label: str, head: dict[Variable, Kinds]) -> None:
        w = self.w
        if w.is_open:
            widened = merged([head, w.kinds])
            if any(set(kinds) != set(head.get(x, x.entry_kinds)) for x, kinds in widened.items()):
                self._heads[self.contexts[-1], node] = widened
                self.is_settled = False
        w.jump(label)

    def _count_turn(self, body: list[ast.stmt]) -> None:
        """A function that is read as part of its caller cannot pause, so Python makes a call that lasts."""
        w = self.w
        fuel = w.binary("sub", w.read(int64, w.fuel), arrays.ONE)
        w.write(fuel, w.fuel)
        first = next((self.scope.guards[x] for x in body if x in self.scope.guards), None)
        if len(self.contexts) > 1:
            w.bail_if(w.binary("icmp slt", fuel, integer(-10 * _TURNS_BETWEEN_PAUSES)))
            return
        if first is None:
            raise Unsupported("its body does nothing")
        pause, further, known = w.name(), w.name(), w.known
        w.branch(w.binary("icmp slt", fuel, arrays.ZERO), pause, further, is_rare=True)
        w.start(pause)
        w.write(integer(_TURNS_BETWEEN_PAUSES), w.fuel)
        w.branch(w.serve("pause"), further, self._exit_to(first))
        w.start(further, known)

    def _while(self, node: ast.While, is_running: bool = False) -> None:
        w = self.w
        label = self._enter_loop(node, is_running)
        head, ends, turns, body = dict(w.kinds), Merge(w), Merge(w), Merge(w)
        if is_running:
            w.exit = self._exit_to(self.guard)
        self.condition(node.test, body, ends)
        body.close()
        self.levels.append(_Level(ends, turns))
        if w.is_open:
            self._count_turn(node.body)
        self.block(node.body)
        self.levels.pop()
        turns.arrive()
        turns.close()
        self._close_loop(node, label, head)
        ends.close()

    def _hidden(self, node: ast.For, number: int, value: Any) -> Variable:
        key = self.contexts[-1], node, number
        variable = self.variables.setdefault(key, Variable("the iterable", is_seen=len(self.contexts) == 1))
        self.w.assign(variable, value)
        return variable

    def _for(self, node: ast.For, iteration: Iteration, is_running: bool = False) -> None:
        w, is_inlined = self.w, len(self.contexts) > 1
        w.settle()
        word, counter = w.new_word(), w.cell(int64)
        w.write(w.read(int64, w.word_at(word)) if is_running else arrays.ZERO, counter)
        hidden = () if is_running else tuple(self._hidden(node, k, x) for k, x in enumerate(iteration.leaves))
        label = self._enter_loop(node, is_running)
        head, exhausted, position = dict(w.kinds), Merge(w), w.read(int64, counter)
        # At the running loop's own `break`, Python leaves it.
        level = _Level(None if is_running else Merge(w), Merge(w))
        assert level.turns is not None
        way = word, None, iteration.pattern, None if is_running else hidden
        if not is_inlined:
            self._position = word if is_running else self._position
            w.write(position, w.word_at(word))
            self.levels.append(level._replace(way=way))
            w.exit = self._exit_to(self.scope.heads[node])
            self.levels.pop()
        has_item = w.both([w.binary("icmp slt", position, self.length_of(x)) for x in iteration.leaves])
        self.fork(w.negated(has_item), exhausted.arrive, lambda: None)
        self._assign([node.target], [self._item_of(iteration.pattern, iteration.leaves, position)])
        self.levels.append(level if is_inlined else level._replace(way=(word, self._names_in(node.target), *way[2:])))
        self._count_turn(node.body)
        self.block(node.body)
        self.levels.pop()
        level.turns.arrive()
        level.turns.close()
        if w.is_open:
            w.write(w.binary("add", position, arrays.ONE), counter)
        self._close_loop(node, label, head)
        exhausted.close()
        if level.ends is not None:
            outer = self.levels[-1] if self.levels else _Level(None, None)
            self.levels.append(outer._replace(way=() if is_inlined else None))
            self.block(node.orelse, is_branch=True)
            self.levels.pop()
            level.ends.arrive()
            level.ends.close()
            for variable in hidden if w.is_open and not is_inlined else ():
                w.forget(variable)

    def _item_of(self, pattern: Any, leaves: list[Any], position: Any) -> Any:
        if type(pattern) is int:
            return self.item_at(leaves[pattern], position)
        return Items(tuple, [self._item_of(part, leaves, position) for part in pattern])

    def _names_in(self, target: ast.expr) -> Any:
        if isinstance(target, ast.Tuple | ast.List):
            return tuple(map(self._names_in, target.elts))
        if type(target) is not ast.Name:
            raise Unsupported(f"it iterates with `{source_text(target)}`")
        return self.variable_of(self.place_of(target.id))

    # ---- Plans

    def _write_loop(self) -> None:
        node, cursor = self.guard.node, self.inputs.activation.cursor
        if type(node) is ast.While:
            self._while(node, is_running=True)
        elif type(node) is not ast.For or cursor is None or cursor.leaves is None:
            raise Unsupported("it iterates over what is no range, array or list")
        else:
            self._leaves = self._leaves or [self.inputs.add(_runners.Leaf(k), []) for k in range(len(cursor.leaves))]
            if any(kind_of(x.value) is None for x in self._leaves):
                raise Unsupported("it iterates over an array of what is no number")
            self._for(node, Iteration(cursor.pattern, [self.input_of(x) for x in self._leaves]), is_running=True)
        self.w.jump(self._exit_to(None))

    def write(self, statements: Sequence[ast.stmt] = ()) -> None:
        """The rest of the guard's loop; or these statements, which begin with the guard's."""
        for _ in range(_MOST_ATTEMPTS):
            self.w, self.is_settled, self.levels, self.exits = Writer(jit.current_set()), True, [], {}
            self._gain = self._saved = 0.0
            self._runs = self.guard.runs
            self.skipped.clear()
            self.restart()
            self.w.write(integer(_TURNS_BETWEEN_PAUSES), self.w.fuel)
            if statements:
                self.block(statements)
                self.w.jump(self._exit_to(self.scope.guards[statements[-1]], is_after=True))
            else:
                self._write_loop()
            self._weigh(0)
            if self._gain < _LEAST_GAIN:
                raise Unsupported("its time goes to calls that NumPy makes, and not to Python")
            if self.is_settled:
                return
        raise Unsupported("its variables keep changing their types")

    def plan(self) -> _runners.Loop:
        w = self.w
        for number in self.exits.values():
            w.start(f"exit{number}")
            w.write(integer(number), w.word_at(EXIT))
            w.jump("leave")
        w.start("leave")
        w.write(w.read(int64, w.fuel), w.word_at(FUEL))
        w.do("ret void")
        seen = [x for x in self.variables.values() if x.is_seen or x.is_live]
        variables, owners = w.lay_out(seen)

        def numbered(x: Any) -> Any:
            return seen.index(x) if type(x) is Variable else tuple(map(numbered, x)) if type(x) is tuple else x

        cursor = self.inputs.activation.cursor
        return _runners.Loop(
            jit.MachineCode(w.source(), w.target, has_variables=True).entry(),
            steps=self.inputs.steps, slots=self.inputs.constants, words=w.words, variables=variables,
            forms=[None, *map(form_of, list(w.tags)[1:])], exits=[numbered(way) for way in self.exits],
            owners=owners, holders=self.inputs.holders(), services=w.services, pool_count=w.pool_count,
            pattern=cursor and cursor.pattern, position=self._position, nothing=_nothing,
            turns=_TURNS_BETWEEN_PAUSES, watches_overflow=w.watches_overflow,
            entry_kinds={x.name: x.entry_kinds for x in seen if x.is_live},
        )  # fmt: skip


def _depends_on(target: ast.expr, earlier: Sequence[ast.expr]) -> bool:
    """Whether storing in the `earlier` targets could change where this one is."""
    names = {x.id if isinstance(x, ast.Name) else x.attr for x in earlier if isinstance(x, ast.Name | ast.Attribute)}
    has_item = any(type(x) is ast.Subscript for x in earlier)
    for node in ast.walk(target):
        if node is not target and (getattr(node, "id", None) in names or getattr(node, "attr", None) in names):
            return True
        if (earlier and type(node) is ast.Call) or (has_item and type(node) is ast.Subscript and _reads_items(node)):
            return True
    return False


def _reads_items(node: ast.Subscript) -> bool:
    is_keyed = type(node.ctx) is ast.Load and type(node.slice) is ast.Constant and type(node.slice.value) is str
    return is_keyed or any(type(x) is ast.Subscript for x in ast.walk(node.slice))
