"""Writes the code for expressions: variables, operators, indexing and the calls that we know."""

from __future__ import annotations

import abc
import ast
import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorcore.accelerator.source import calls
from tensorcore.accelerator.source.inputs import Held, Inputs, Place, Unsupported
from tensorcore.accelerator.source.loops import arrays, numbers
from tensorcore.accelerator.source.loops.arrays import ONE, ZERO
from tensorcore.accelerator.source.loops.values import (
    MOST_AXES,
    Array,
    Formula,
    Iteration,
    Kind,
    Listing,
    Number,
    Range,
    SequenceKind,
    kind_of,
)
from tensorcore.accelerator.source.loops.words import MOST_LENGTH, Merge, Variable, Writer, joined
from tensorcore.accelerator.source.reading import Items, Method, Reader, Slice, describe_type
from tensorcore.accelerator.source.rewriting import Scope
from tensorcore.ir.llvm.instructions import Value
from tensorcore.ir.llvm.procedure import integer, known_integer
from tensorcore.spec.dtypes import DType, real_part_of
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import NORMS, REDUCTIONS

_ARRAYS = (Array, Formula)
_REDUCTIONS = {"sum": "buifc", "mean": "f", "max": "buif", "min": "buif", "any": "b", "all": "b"}
_REDUCTIONS |= {"argmax": "buif", "argmin": "buif"}
_FILLS = {"zeros": 0, "ones": 1, "empty": 0}
# A call of NumPy's, and what the code adds to it in making its variables Python's and checking them afterwards.
_CALL_SECONDS, _HANDOVER_SECONDS = 2e-6, 9e-7
_VALUES_PER_CALL = 1024  # A call of NumPy's takes about as long as our own work on so many.
_MOST_IN_RANGE = 1 << 61  # As in machine.pyx.


def _is_none(x: Any) -> bool:
    return x is None or (type(x) is Held and x.value is None)


def _renumbered(pattern: Any, first: int) -> Any:
    return pattern + first if type(pattern) is int else tuple(_renumbered(part, first) for part in pattern)


class Expressions(Reader):
    """The code is written again and again, with a new `w`, until `is_settled`. All else here lasts."""

    def __init__(self, inputs: Inputs, scope: Scope, seeds: dict[str, tuple[Kind, ...]]) -> None:
        super().__init__(inputs, scope)
        self.w: Writer
        self.is_settled = False
        self.variables: dict[Any, Variable] = {}
        self.fixed: dict[Place, Any] = {}  # Those that hold what no variable can, and must not change.
        self._seeds = seeds
        self._nans: list[Number] = []  # Programs ask whether a variable `is np.nan`.

    # ---- Variables

    def variable_of(self, place: Place) -> Variable:
        if place not in self.variables:
            is_seen = place.held.step is not None
            self.variables[place] = Variable(place.name, place if is_seen else None, is_seen=is_seen)
        return self.variables[place]

    def load(self, place: Place) -> Any:
        if place in self.fixed:
            return self.fixed[place]
        w, kind = self.w, kind_of(place.held.value)
        if (
            place not in self.variables
            and place.held.step is not None
            and (kind is None or type(place.held.value) is tuple)
        ):
            self.fixed[place] = self.inputs.expect(place)
            return self.fixed[place]
        variable = self.variable_of(place)
        if not variable.is_live and kind is not None and None in w.kinds_at(variable):
            was_assigned = variable in w.kinds
            seeds = self._seeds.get(variable.name, ()) if kind in calls.NUMBERS else ()
            variable.entry_kinds = joined(
                (kind,), tuple(x for x in seeds if x in calls.NUMBERS), (None,) * was_assigned
            )
            variable.is_live = True
            if was_assigned:
                w.kinds[variable] = joined(w.kinds[variable], variable.entry_kinds)
                self.is_settled = False
        if not variable.is_assigned:
            w.steady.add(variable)
        value = w.load_variable(variable)
        if not variable.is_assigned and type(place.held.value) is float and math.isnan(place.held.value):
            self._nans.append(value)
        return value

    def store(self, place: Place, value: Any) -> None:
        self.prepare_binding(place, value)()

    def prepare_binding(self, place: Place, value: Any) -> Callable[[], None]:
        """Finds every fault, and gives what then assigns."""
        is_seen = place.held.step is not None
        if not is_seen and type(value) in (Held, Items) and place not in self.variables and self._is_bound_once(place):
            return functools.partial(self.fixed.__setitem__, place, value)
        if place in self.fixed:
            raise Unsupported(f"`{place.name}` is no number or array, and changes")
        if is_seen and any(value is nan for nan in self._nans):
            raise Unsupported(f"it binds `{place.name}` to NaN")
        if is_seen:
            place.prepare_store(self.inputs)
        value = arrays.made(self.w, value)
        if type(value) not in (Number, Array, Range, Listing):
            raise Unsupported(f"`{place.name}` is given what is no number or array")
        variable = self.variable_of(place)
        if variable in self.w.steady:
            self.w.steady.remove(variable)
            self.is_settled = False
        variable.is_assigned = True
        if is_seen and len(self.contexts) > 1:
            if type(value) is not Number or not calls.NUMBERS.issuperset(filter(None, self.w.kinds_at(variable))):
                raise Unsupported(f"it assigns an array to `{place.name}`")
            self.prepare_undoing(self.w.words_of_number(variable))
        return functools.partial(self.w.assign, variable, value)

    @abc.abstractmethod
    def prepare_undoing(self, x: Array) -> None:
        """For what is about to be written."""

    def _is_bound_once(self, place: Place) -> bool:
        """It is a parameter that keeps its value, or is assigned once, and not under any condition."""
        node = self.contexts[-1].node
        stores = [
            x for x in ast.walk(node) if type(x) is ast.Name and x.id == place.name and type(x.ctx) is not ast.Load
        ]
        if any(x.arg == place.name for x in ast.walk(node.args) if type(x) is ast.arg):
            return not stores
        return len(stores) == 1 and any(type(x) is ast.Assign and stores[0] in ast.walk(x) for x in node.body)

    def lift(self, held: Held) -> Any:
        value = held.value
        if held.step is None and type(value) in calls.PYTHON_NUMBERS:
            if type(value) is int and abs(value) >= 1 << 63:
                raise Unsupported("it has an integer beyond 64 bits")
            return Number.of(type(value), self.w.literal_of(value, np.dtype(type(value))))._replace(known=value)
        return held if kind_of(value) is None or type(value) is tuple else self.input_of(held)

    def input_of(self, held: Held) -> Any:
        if held not in self.variables:
            self.variables[held] = variable = Variable("an input")
            variable.slot, variable.entry_kinds, variable.is_live = held.slot, (kind_of(held.value),), True
        self.w.steady.add(self.variables[held])
        return self.w.load_variable(self.variables[held])

    def items(self, kind: type, values: list[Any]) -> Items:
        return Items(kind, [arrays.made(self.w, value) for value in values])

    def unpacked(self, value: Any, count: int) -> list[Any]:
        value = arrays.made(self.w, value)
        if type(value) not in (Array, Listing):
            return super().unpacked(value, count)
        self.w.bail_if(self.w.binary("icmp ne", self.length_of(value), integer(count)))
        return [self.item_at(value, integer(i)) for i in range(count)]

    # ---- Sequences

    def length_of(self, x: Any) -> Value:
        if type(x) is Listing:
            return self.w.service("length_of", [x], int).parts[numbers.INT64][0]  # type: ignore[no-any-return]
        if type(x) is Held and type(x.value) is tuple:
            return self.length_of(self.input_of(x))
        if type(x) not in (Array, Range, Items):
            raise Unsupported("it takes the length of what is no array")
        return x.shape[0] if type(x) is Array else x.length if type(x) is Range else integer(len(x.values))

    def item_at(self, x: Array | Listing | Range, position: Value) -> Any:
        """Only a list's or a tuple's position is checked."""
        w = self.w
        if isinstance(x, Array):
            return arrays.row_at(w, x, position)
        if isinstance(x, Range):
            low = max(w.bounds_of(x.start)[0], -_MOST_IN_RANGE) if w.bounds_of(x.step)[0] > 0 else -_MOST_IN_RANGE
            return Number.of(int, [w.bounded(arrays.moved(w, x.start, position, x.step), low, _MOST_IN_RANGE)])
        if not x.kind.items:
            raise Unsupported("it reads a list of what is no number or array")
        w.settle()
        merge = Merge(w)
        for kind in x.kind.items:
            succeeded, read = w.try_service("get_item", [x, Number.of(int, [position])], kind)
            found, other, known = w.name(), w.name(), w.known
            w.branch(succeeded, found, other)
            w.start(found, known)
            merge.arrive(read())
            w.start(other, known)
        w.jump(w.exit)
        return merge.close()[0]

    def iteration_of(self, x: Any) -> Iteration:
        x = self.input_of(x) if type(x) is Held and type(x.value) is tuple else arrays.made(self.w, x)
        if type(x) is Items and all(type(y) is Number and y.known is not None for y in x.values):
            x = self.input_of(self.inputs.constant(tuple(y.known for y in x.values)))
        if type(x) not in (Iteration, Array, Range, Listing):
            raise Unsupported("it iterates over what is no range, array or list")
        return x if type(x) is Iteration else Iteration(0, [x])

    def _range(self, *arguments: Any) -> Range:
        w, bounds = self.w, [numbers.to_index(self.w, x) for x in arguments]
        for x in bounds:
            numbers.bail_outside(w, x, -MOST_LENGTH, MOST_LENGTH)
        start, stop, step = [ZERO, *bounds, ONE] if len(bounds) == 1 else [*bounds, ONE][:3]
        w.bail_if(w.binary("icmp eq", step, ZERO))
        return Range(start, step, arrays.steps_between(w, start, stop, step))

    def _iterable(self, name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
        w = self.w
        if name == "range" and 1 <= len(arguments) <= 3 and not named:
            return self._range(*arguments)
        if name == "reversed" and [type(x) for x in arguments] == [Range] and not named:
            (x,) = arguments
            last = w.binary("add", x.start, w.binary("mul", w.binary("sub", x.length, ONE), x.step))
            return Iteration(0, [Range(last, w.binary("sub", ZERO, x.step), x.length)])
        if name == "enumerate" and arguments and len(arguments) + len(named) <= 2 and named.keys() <= {"start"}:
            first = numbers.to_index(w, given[0]) if (given := [*arguments[1:], *named.values()]) else ZERO
            numbers.bail_outside(w, first, -MOST_LENGTH, MOST_LENGTH)
            name, arguments, named = "zip", [Range(first, ONE, integer(MOST_LENGTH - 1)), arguments[0]], {}
        if name != "zip" or not arguments or named:
            raise Unsupported(f"it calls `{name}` in a way that we leave alone")
        patterns: list[Any] = []
        leaves: list[Any] = []
        for each in map(self.iteration_of, arguments):
            patterns.append(_renumbered(each.pattern, len(leaves)))
            leaves += each.leaves
        return Iteration(tuple(patterns), leaves)

    # ---- Operators

    def operate(self, name: str, operands: list[Any]) -> Any:
        if not all(type(x) in (Number, *_ARRAYS) for x in operands):
            other = next(x for x in operands if type(x) not in (Number, *_ARRAYS))
            raise Unsupported(f"it computes with {describe_type(other.value) if type(other) is Held else 'a sequence'}")
        if name == "matmul":
            product = arrays.product(self.w, *operands) if all(type(x) in _ARRAYS for x in operands) else None
            return self._in_python(operator.matmul, operands, {}) if product is None else product
        if all(type(x) is Number for x in operands):
            return numbers.operate(self.w, name, operands)
        return self.elementwise(name, operands, True) or self._in_python(calls.python_operator(name), operands, {})

    def elementwise(self, name: str, operands: list[Any], is_operator: bool = False) -> Formula | None:
        w, row = self.w, calls.row_of(name)
        if row is None or row.arity != len(operands) or not all(type(x) in (Number, *_ARRAYS) for x in operands):
            return None
        choices = [
            [k if k in calls.PYTHON_NUMBERS else np.dtype(k) for k in x.kinds] if type(x) is Number else [x.dtype]
            for x in operands
        ]
        exponent = operands[-1]
        if name != "power":
            options = {calls.operation_for(row, case) for case in itertools.product(*choices)}
        elif type(exponent) is Number and type(operands[0]) is not Number:
            options = {calls.power_for(operands[0].dtype, k, exponent.known, is_operator) for k in exponent.kinds}
        else:
            return None
        if len(options) > 1 or (operation := options.pop()) is None:
            return None
        if operation.row is OPERATIONS["power"] and exponent.known is None:
            # The operator takes a square root for this one.
            half = w.literal_of(0.5, numbers.FLOAT64)[0]
            w.bail_if(w.binary("fcmp oeq", numbers.to_dtype(w, exponent, numbers.FLOAT64)[0], half))
        values = [
            Number.of(dtype.type, numbers.to_dtype(w, x, dtype)) if type(x) is Number else x
            for x, dtype in zip(operands, operation.signature.inputs, strict=False)
        ]
        return arrays.combine(w, operation, values)

    def condition(self, node: ast.expr, if_true: Merge, if_false: Merge) -> None:
        """Arrives at one or the other."""
        w = self.w
        if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
            return self.condition(node.operand, if_false, if_true)
        if type(node) is ast.BoolOp:
            for part in node.values[:-1]:
                further = Merge(w)
                self.condition(part, *((further, if_false) if type(node.op) is ast.And else (if_true, further)))
                further.close()
                if not w.is_open:
                    return None
            return self.condition(node.values[-1], if_true, if_false)
        value = self.evaluate(node)
        if type(value) is Number and value.known is not None:
            return (if_true if value.known else if_false).arrive()
        return self.fork(self._truth(value), if_true.arrive, if_false.arrive)

    def _truth(self, value: Any) -> Value:
        if type(value) is Listing:
            value = Number.of(int, [self.length_of(value)])
        if type(value) is not Number:
            raise Unsupported("it tests what is no number")
        return numbers.truth_of(self.w, value)

    def fork(self, truth: Value, if_true: Callable[[], None], if_false: Callable[[], None]) -> None:
        w = self.w
        w.settle()
        labels, kinds, known = (w.name(), w.name()), w.kinds, w.known
        w.branch(truth, *labels)
        for label, write in zip(labels, (if_true, if_false), strict=True):
            w.start(label, known)
            w.kinds = dict(kinds)
            write()

    def evaluate_choice(self, node: ast.expr) -> Any:
        w, result = self.w, Merge(self.w)
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return Number.of(bool, [w.negated(self._truth(self.evaluate(operand)))])
            case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
                is_none = _is_none(arrays.made(w, self.evaluate(left)))
                return self.lift(self.inputs.constant(is_none == (type(op) is ast.Is)))
            case ast.IfExp(test, body, orelse):
                self.condition(test, if_true := Merge(w), if_false := Merge(w))
                for way, part in ((if_true, body), (if_false, orelse)):
                    way.close()
                    if w.is_open:
                        result.arrive(arrays.made(w, self.evaluate(part)))
            case ast.BoolOp(op, parts):
                for part in parts[:-1]:
                    self._unless(self.evaluate(part), type(op) is ast.Or, result)
                result.arrive(arrays.made(w, self.evaluate(parts[-1])))
            case ast.Compare(left, ops, rights) if all(type(op) in calls.OPERATORS for op in ops):
                value = arrays.made(w, self.evaluate(left))
                for number, (relation, right) in enumerate(zip(ops, rights, strict=True), 1):
                    before, value = value, arrays.made(w, self.evaluate(right))
                    outcome = self.operate(calls.OPERATORS[type(relation)], [before, value])
                    if number < len(ops):
                        self._unless(outcome, False, result)
                result.arrive(outcome)
            case _:
                return super().evaluate_choice(node)
        return result.close()[0]

    def _unless(self, value: Any, truth: bool, result: Merge) -> None:
        """The value is the result if it has this truth, and otherwise the code goes on."""
        is_true = self._truth(value)
        self.fork(is_true if truth else self.w.negated(is_true), lambda: result.arrive(value), lambda: None)

    # ---- Attributes and indices

    def numeric_attribute(self, value: Any, name: str) -> Any:
        w = self.w
        if type(value) is Number and name in ("real", "imag") and all(dtype.kind == "c" for dtype in value.parts):

            def part(_: Any, x: Number) -> Number:
                kind = float if x.kinds == (complex,) else real_part_of(x.dtype).type
                return Number.of(kind, [x.parts[x.dtype][name == "imag"]])

            return numbers.by_cases(w, [value], lambda kind: kind, part)
        if type(value) not in (Number, Listing, *_ARRAYS):
            return NotImplemented
        if type(value) in (Number, Listing) or name not in ("shape", "size", "ndim", "dtype", "T", "real", "imag"):
            return Method(value, name)
        x: Array = arrays.made(w, value)
        if name in ("ndim", "dtype"):
            return self.lift(self.inputs.constant(len(x.shape) if name == "ndim" else x.dtype))
        if name == "shape":
            return Items(tuple, [Number.of(int, [length]) for length in x.shape])
        if name == "size":
            return Number.of(int, [arrays.size_of(w, x.shape)])
        if name == "T":
            return x.view(x.data, x.shape[::-1], x.strides[::-1])
        if x.dtype.kind != "c":
            raise Unsupported(f"it takes `{name}` of a real array")
        data = w.binary("add", x.data, integer(x.dtype.itemsize // 2 * (name == "imag")))
        return x.view(data, x.shape, x.strides, real_part_of(x.dtype))

    def subscript(self, value: Any, index: Any) -> Any:
        w, value = self.w, arrays.made(self.w, value)
        is_known = type(index) is Number and type(index.known) is int
        if type(value) is Items and is_known and -len(value.values) <= index.known < len(value.values):
            return value.values[index.known]
        if type(value) is Held and type(value.value) is tuple:
            if is_known:
                return self.lift(self.inputs.apply(operator.getitem, value, self.inputs.constant(index.known)))
            value = self.input_of(value)
        if type(value) is Listing:
            return self.item_at(value, numbers.to_index(w, index))
        if type(value) is not Array:
            raise Unsupported(f"it indexes {describe_type(value.value) if type(value) is Held else 'what is no array'}")
        if type(index) in _ARRAYS and len(value.shape) == 1 and index.dtype.kind == "i":
            return arrays.gathered(w, value, index)
        if type(index) in _ARRAYS:
            return self._in_python(operator.getitem, [value, index], {})
        view = arrays.viewed(w, value, self.index_from(index))
        return view if view.shape else Number.of(view.dtype.type, arrays.load_element(w, view.dtype, view.data))

    def index_from(self, index: Any) -> Any:
        if type(index) is Held and type(index.value) is tuple:
            return Items(tuple, self.unpacked(index, len(index.value)))
        return index

    # ---- Calls

    def call_known(self, name: str, function: Any, arguments: list[Any], named: dict[str, Any]) -> Any:
        if name in ("range", "enumerate", "zip", "reversed"):
            return self._iterable(name, arguments, named)
        short, first = name.rpartition(".")[2], arguments[0] if arguments else None
        if function is None and not (type(first) in _ARRAYS and short in calls.PURE_METHODS):
            if type(first) is Number and short == "conjugate" and len(arguments) == 1 and not named:
                return self._in_python(operator.methodcaller(short), arguments, {})
            raise Unsupported(f"it calls the method `{short}`")
        if name in (".conj", ".conjugate") and arguments[0].dtype.kind != "c" and len(arguments) == 1 and not named:
            return first
        result = None
        if all(type(x) is Number for x in arguments) and arguments and not named:
            result = self._on_numbers(name, function, arguments)
        if result is None and (name.startswith(("np.", ".")) or name in ("len", "abs")):
            result = self._on_arrays(short, arguments, named)
        if result is not None:
            return result
        examples = [self._example(x) for x in arguments]
        if not calls.is_pure(name, function, examples, {key: self._example(x) for key, x in named.items()}):
            raise Unsupported(f"it calls `{name.removeprefix('.')}` in a way that we leave alone")
        return self._in_python(function or getattr(np.ndarray, short), arguments, named)

    def _on_numbers(self, name: str, function: Any, arguments: list[Number]) -> Number | None:
        w = self.w
        if name in ("min", "max") and arguments[1:]:
            best = arguments[0]
            for x in arguments[1:]:
                wins = numbers.operate(w, "less" if name == "min" else "greater", [x, best])
                best = numbers.chosen(w, numbers.truth_of(w, wins), x, best)
            return best
        if name == "complex" and len(arguments) == 2 and all(d.kind != "c" for x in arguments for d in x.parts):
            return Number.of(complex, [numbers.to_dtype(w, x, numbers.FLOAT64)[0] for x in arguments])
        if (name, len(arguments)) in (("abs", 1), ("pow", 2)):
            return numbers.operate(w, "absolute" if name == "abs" else "power", arguments)
        if type(function) is np.ufunc:
            return numbers.apply_ufunc(w, name[3:], arguments)
        return None if arguments[1:] else numbers.apply_function(w, name, function, arguments[0])

    def _on_arrays(self, name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
        if not arguments:
            return None
        w, first = self.w, arguments[0]
        if name == "len" and len(arguments) == 1 and not named:
            return Number.of(int, [self.length_of(arrays.made(w, first))])
        if name.removesuffix("_like") in _FILLS and len(arguments) == 1 and named.keys() <= {"dtype"}:
            return self._filled(name, first, named.get("dtype"))
        if name == "array" and [type(x) for x in arguments] == [Items] and not named:
            return self.array_of(first.values)
        if not any(type(x) in _ARRAYS for x in arguments):
            return None
        if name in _REDUCTIONS and type(first) in _ARRAYS and len(arguments) + ("axis" in named) <= 2:
            return self._reduced(name, *arguments, **named) if named.keys() <= {"axis", "keepdims"} else None
        if named:
            return None
        if name == "norm" and len(arguments) == len(first.shape) == 1 and first.dtype.char in "fd":
            return arrays.reduced(w, NORMS[2], first, (0,), False)
        if name == "dot" and [type(x) in _ARRAYS for x in arguments] == [True, True]:
            return arrays.product(w, *arguments)
        is_real = type(first) in _ARRAYS and first.dtype.kind != "c"
        if len(arguments) == 1 and (name == "asarray" or (is_real and name == "real")):
            return first
        if name == "copy" and len(arguments) == 1:
            return arrays.as_formula(first)
        if name == "flip" and len(arguments) == 1 and len(first.shape) == 1:
            return arrays.viewed(w, arrays.made(w, first), Slice(None, None, Number.of(int, [integer(-1)])))
        if name == "outer" and [type(x) in _ARRAYS and len(x.shape) == 1 for x in arguments] == [True, True]:
            a = arrays.made(w, first)
            return self.elementwise("multiply", [a.view(a.data, [*a.shape, ONE], [*a.strides, ZERO]), arguments[1]])
        return self.elementwise(calls.row_name_for(name, first.dtype if type(first) in _ARRAYS else None), arguments)

    def _reduced(self, name: str, x: Any, axis: Any = None, keepdims: Any = None) -> Any:
        ndim = len(x.shape)
        axis = self.index_from(axis)
        parts = [] if _is_none(axis) else axis.values if type(axis) is Items and axis.kind is tuple else [axis]
        given = [y.known if type(y) is Number else None for y in parts]
        keeps = False if keepdims is None else keepdims.known if type(keepdims) is Number else None
        if not all(type(n) is int and -ndim <= n < ndim for n in given) or type(keeps) is not bool:
            return None
        axes = tuple(range(ndim)) if _is_none(axis) else tuple(sorted({n % ndim for n in given}))  # type: ignore[operator]
        if x.dtype.kind not in _REDUCTIONS[name] or x.dtype.char == "e" or not axes or len(axes) < len(given):
            return None
        if name.startswith("arg") and (type(axis) is Items or (keeps and axes[1:])):
            return None
        return arrays.reduced(self.w, REDUCTIONS[name], x, axes, keeps)

    def _filled(self, name: str, model: Any, kind: Any) -> Any:
        w, is_like = self.w, name.endswith("_like")
        if is_like and type(model) not in _ARRAYS:
            return None
        model = arrays.made(w, model) if is_like else self.index_from(model)
        dtype: DType = model.dtype if is_like else numbers.FLOAT64
        if not _is_none(kind):
            given = self.inputs.pin(kind) if type(kind) is Held else None
            if not (issubclass(type(given), np.dtype) or (type(given) is type and given in calls.NUMBERS)):
                return None
            dtype = np.dtype(given)
        if is_like:
            arrays.require_c_order(w, [model], shape := model.shape)
        else:
            shape = [numbers.to_index(w, x) for x in (model.values if type(model) is Items else [model])]
        if dtype.type not in calls.SCALARS or dtype is not np.dtype(dtype.type) or not 0 < len(shape) <= MOST_AXES:
            return None
        for length in shape:
            w.bail_if(w.binary("icmp ugt", length, integer(1 << 62 // MOST_AXES if shape[1:] else 1 << 20)))
        w.effort += _CALL_SECONDS / 4
        return arrays.uniform(dtype, shape, w.literal_of(_FILLS[name.removesuffix("_like")], dtype))

    def array_of(self, values: list[Any], wanted: DType | None = None) -> Array | None:
        w = self.w
        rows = [x.values for x in values] if all(type(x) is Items for x in values) else [values]
        flat = [x for row in rows for x in row]
        if not flat or not all(type(x) is Number for x in flat) or len(set(map(len, rows))) > 1:
            return None
        # The dtype must be the same whichever kinds they have.
        dtype = np.result_type(*(d for x in flat for d in x.parts))
        is_fixed = any(x.parts.keys() == {dtype} for x in flat) and all(
            d.itemsize >= 8 or d == dtype for x in flat for d in x.parts
        )
        if wanted is None and not is_fixed:
            return None
        dtype = dtype if wanted is None else wanted
        w.effort += _CALL_SECONDS / 4
        parts = [numbers.to_dtype(w, x, dtype) for x in flat]
        made = w.new_array(dtype, [integer(n) for n in ([len(rows)] if rows[0] is not values else []) + [len(rows[0])]])
        w.write_fields([part for each in parts for part in each], w.pointer(made.data))
        return made

    def _example(self, x: Any, kind: Any = None) -> Any:
        if type(x) is Number:
            return numbers.example_of(kind or max(x.kinds, key=lambda k: np.dtype(k).kind == "c"), x.known)
        if type(x) in _ARRAYS:
            shape = [known_integer(n) or 3 for n in x.shape]
            return _sample(shape, x.dtype)
        if type(x) is Items and all(type(y) is Number and y.known is not None for y in x.values):
            return x.kind(y.known for y in x.values)
        if type(x) is Held and type(x.value) is tuple and x.step is None:
            return x.value
        if type(x) is Held and (type(x.value) in (str, type, type(None)) or issubclass(type(x.value), np.dtype)):
            return self.inputs.pin(x)
        raise Unsupported("it passes what is no number or array")

    def _spend_on(self, x: Any) -> None:
        if type(x) is Array:
            size = self.w.binary("add", arrays.size_of(self.w, x.shape), integer(_VALUES_PER_CALL))
            arrays.spend(self.w, size, arrays.MOST_WORK)

    def _in_python(self, function: Any, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
        w = self.w
        values = [arrays.made(w, x) for x in (*arguments, *named.values())]
        if any(type(x) is Array for x in values):
            w.effort += _CALL_SECONDS
            w.overhead += _CALL_SECONDS + _HANDOVER_SECONDS
        for x in values:
            self._spend_on(x)

        def kind_for(*case: type) -> Kind:
            kinds = iter(case)
            examples = [self._example(x, next(kinds) if type(x) is Number else None) for x in values]
            result = numbers.tried(
                function, *examples[: len(arguments)], **dict(zip(named, examples[len(arguments) :], strict=True))
            )
            if (kind := kind_of(result)) is None or type(kind) is SequenceKind:
                raise Unsupported(f"it gets {describe_type(result)}")
            return kind

        operands = [x if type(x) in (Number, Array) else [self._example(x)] for x in values]
        count = len(arguments)
        made = numbers.in_python(
            w, function, operands[:count], dict(zip(named, operands[count:], strict=True)), kind_for
        )
        self._spend_on(made)
        return made


def _sample(shape: Sequence[int], dtype: DType) -> Any:
    """Its values suit as indices, and make a matrix that has an inverse."""
    return (np.indices(shape).sum(0) % shape[-1] == 0).astype(dtype)
