"""Plans a run of array statements. Elementwise work waits as terms until something needs the array.

A plan is all or nothing. It makes new arrays, then stores at most once into one of the program's, then binds names. So
a run ends at the first statement that writes to an array. NumPy itself slices, and makes any call that is not fused.
"""

from __future__ import annotations

import ast
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorcore.accelerator._takeover import Flags
from tensorcore.accelerator.source import _runners, calls
from tensorcore.accelerator.source.guards import Activation, Guard
from tensorcore.accelerator.source.inputs import Held, Inputs, Place, Unsupported
from tensorcore.accelerator.source.reading import (
    Items,
    Method,
    Reader,
    Slice,
    describe_type,
    is_plain_array,
)
from tensorcore.accelerator.source.rewriting import source_text
from tensorcore.accelerator.source.terms import Destination, Term, add_pass, cone_of
from tensorcore.backends.cpu.reducers import plain_reducer
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import DType
from tensorcore.spec.elementwise import COSTLY
from tensorcore.spec.promotion import resolve_reduction
from tensorcore.spec.reductions import REDUCTIONS

_LONGEST_RUN = 24
_FUSED_REDUCTIONS = {"sum": "buifc", "mean": "f", "max": "buif", "min": "buif", "any": "b", "all": "b"}
_ATTRIBUTES = {name: operator.attrgetter(name) for name in ("shape", "size", "ndim", "dtype", "T", "real", "imag")}
_OPTIONS = (str, type, type(None), type(Ellipsis), slice)
# A masked statement that costs this much for each element is computed everywhere only if the mask is this full.
_COSTLY_SPREAD, _LEAST_DENSITY = 30, 0.25


class Lazy:
    """A new array. An operator that works in place gives it another term."""

    def __init__(self, term: Term) -> None:
        self.term = term


class _Returned(Exception):
    def __init__(self, value: Any) -> None:
        self.value = value


def _is_dense(mask: Any) -> bool:
    return bool(np.count_nonzero(mask) >= _LEAST_DENSITY * mask.size)


def _is_ordinary_divisor(x: Any) -> bool:
    return bool(x != 0 and x != -1)


class _Planner(Reader):
    def __init__(self, activation: Activation, guard: Guard, drops_variables: bool) -> None:
        super().__init__(Inputs(activation), guard.scope)
        self.drops_variables = drops_variables
        self.values: dict[Place, Any] = {}
        self.terms: list[Term] = []
        self.passes: list[tuple[_runners.Pass, Formula]] = []
        self.reads: set[int] = set()
        self.temporaries: set[int] = set()
        self.views: dict[tuple[int, ...], Held] = {}  # The first that was taken of each array with each index.
        self.repeats: dict[Held, Held] = {}  # Each is an object of its own, but formulas read the first in its place.
        self.saved_passes = 0
        self.changes = 0  # How often a called function has changed what its caller can see.
        self.is_strict = self.has_stored = False
        self.result: Any = None
        self.mask: Any = None

    # ---- Values

    def load(self, place: Place) -> Any:
        return self.values[place] if place in self.values else self.inputs.expect(place)

    def store(self, place: Place, value: Any) -> None:
        if place.held.step is not None:
            place.prepare_store(self.inputs)
            self.changes += len(self.contexts) > 1
        if type(value) in (Slice, Method) or (type(value) is Lazy and value.term.is_spread):
            raise Unsupported(f"it keeps a method or a slice in `{place.name}`")
        self.values[place] = value

    def lift(self, held: Held) -> Any:
        return held

    def _is_stored(self, place: Place) -> bool:
        step = place.held.step
        return step is not None and not (self.drops_variables and isinstance(step, _runners.Local))

    def _lazies(self, value: Any) -> list[Lazy]:
        if type(value) is Items:
            return [lazy for part in value.values for lazy in self._lazies(part)]
        return [value] if type(value) is Lazy else []

    def _worth_keeping(self, roots: Sequence[Term]) -> list[Term]:
        """Those in their cone that will be needed anyway, or have a name and would cost much to compute again."""
        named = {x.term: False for value in self.values.values() for x in self._lazies(value)}
        named |= {x.term: True for place, y in self.values.items() if self._is_stored(place) for x in self._lazies(y)}
        kept: list[Term] = []
        for term in cone_of(roots):
            is_costly = term in named and term.cost - sum(x.cost for x in kept if x in term.cone()) >= 2 * COSTLY
            if term.held is None and term not in roots and (named.get(term) or (is_costly and not self.has_stored)):
                kept.append(term)
        return kept

    def _pass(self, roots: Sequence[Term], **options: Any) -> Held:
        self.saved_passes -= len(roots)
        result, step, formula, reads = add_pass(self.inputs, roots, **options)
        self.passes.append((step, formula))
        self.reads.update(reads)
        self.temporaries.update(root.held.slot for root in roots if root.held is not None)
        return result

    def _compute(self, roots: Sequence[Term]) -> None:
        if any(root.is_spread for root in roots):
            raise Unsupported("it uses the masked values for more than elementwise work")
        for shape in dict.fromkeys(root.shape for root in roots):
            if alike := [root for root in dict.fromkeys(roots) if root.shape == shape and root.held is None]:
                self._pass([*self._worth_keeping(alike), *alike])

    def hold(self, value: Any) -> Held:
        if type(value) is Lazy:
            self._compute([value.term])
            value = value.term.held
        elif type(value) is Slice:
            value = self.inputs.apply(slice, *(self.inputs.constant(x) if x is None else self.hold(x) for x in value))
        elif type(value) is Items and value.held is not None:
            value = value.held
        elif type(value) is Items:
            self._compute([lazy.term for lazy in self._lazies(value)])
            parts = [self.hold(part) for part in value.values]
            slots = [part.slot for part in parts]
            if value.kind is tuple:
                value.held = self.inputs.apply(_runners.tuple_of, *parts)
            else:
                value.held = self.inputs.add(_runners.Apply(_runners.list_of, slots), slots)
            value = value.held
        if type(value) is not Held:
            raise Unsupported("it keeps a method")
        return value

    def _example(self, value: Any) -> Any:
        """It is checked here that NumPy would run none of the program's code for it."""
        if type(value) is Lazy:
            return np.broadcast_to(np.zeros((), value.term.dtype), value.term.shape)
        if type(value) is Held and type(value.value) is tuple:
            value = Items(tuple, self.unpacked(value, len(value.value)))
        if type(value) in (Items, Slice):
            parts = [self._example(x) for x in (value.values if type(value) is Items else value) if x is not None]
            return value.kind(parts) if type(value) is Items else slice(None)
        x = value.value if type(value) is Held else value
        if type(x) in _OPTIONS or issubclass(type(x), np.dtype):
            return x if type(x) is slice and value.is_constant else self.inputs.pin(value)
        if type(x) not in calls.NUMBERS and not is_plain_array(x):
            raise Unsupported(f"it computes with {describe_type(x)}")
        return x

    def _leave_to_numpy(self, function: Callable[..., Any], values: Sequence[Any], names: Sequence[str] = ()) -> Held:
        examples = [self._example(value) for value in values]
        self._compute([lazy.term for value in values for lazy in self._lazies(value)])
        helds = [self.hold(value) for value in values]
        if all(type(x) in calls.PYTHON_NUMBERS for x in examples) and function.__module__ in ("_operator", "math"):
            return self.inputs.apply(function, *helds)
        slots = [held.slot for held in helds]
        self._note_reads(values)
        self.is_strict = True
        result = self.inputs.add(_runners.Apply(function, slots, tuple(names), computes=True), slots)
        if type(result.value) is np.ndarray and result.value.base is None:
            self.temporaries.add(result.slot)
        return result

    def _note_reads(self, values: Sequence[Any]) -> None:
        for value in values:
            if type(value) is Held and type(value.value) is tuple:
                value = Items(tuple, self.unpacked(value, len(value.value)))
            if type(value) is Items:
                self._note_reads(value.values)
            elif type(value) is Held:
                self.reads.add(value.slot)

    # ---- Terms

    def _new(self, op: str, dtype: DType, sources: Sequence[Term], flags: Flags = Flags.NEVER_RAISED) -> Term:
        arrays = [source for source in sources if source.shape]
        try:
            shape = np.broadcast_shapes(*(source.shape for source in arrays))
        except ValueError as error:
            raise Unsupported(str(error)) from None
        if len({source.is_spread for source in arrays}) > 1:
            raise Unsupported("it combines the masked values with another array")
        # What is broadcast would be computed many times over.
        self._compute([source for source in arrays if source.shape != shape and source.held is None])
        self.terms.append(Term(op, dtype, shape, sources, flags))
        self.saved_passes += op != "cast"
        return self.terms[-1]

    def _term(self, value: Any, dtype: DType | None = None) -> Term:
        if type(value) is Held and type(value.value) is not np.ndarray:
            return Term.of(value, dtype)
        term = value.term if type(value) is Lazy else Term.of(self.repeats.get(value, value))
        if dtype is None or term.dtype == dtype:
            return term
        is_narrowing = dtype.kind in "fc" and not np.can_cast(term.dtype, dtype)
        flags = Flags.AUDITED if dtype.itemsize == 2 else Flags.AS_RAISED
        return self._new("cast", dtype, [term], flags if is_narrowing else Flags.NEVER_RAISED)

    def _fuse(self, name: str, operands: list[Any], is_operator: bool = False) -> Lazy | None:
        examples = [self._example(operand) for operand in operands]
        row = calls.row_of(name)
        if row is None or len(operands) != row.arity or not any(type(x) is np.ndarray for x in examples):
            return None
        if not all(type(x) is np.ndarray or type(x) in calls.NUMBERS for x in examples):
            return None
        types = [type(x) if type(x) in calls.PYTHON_NUMBERS else x.dtype for x in examples]
        last, is_scalar = operands[-1], type(examples[-1]) is not np.ndarray
        if name != "power":
            operation = calls.operation_for(row, types)
        elif not is_scalar:
            return None
        else:
            short_cut = self.inputs.pin(self.inputs.apply(calls.short_cut_for, last))
            exponent = examples[1] if short_cut else None
            if examples[0].dtype.kind != "f" or (short_cut and short_cut.arity == 1):
                if type(exponent) not in (int, float):
                    return None
                self.inputs.pin(last)
            operation = calls.power_for(examples[0].dtype, type(examples[1]), exponent, is_operator)
        if operation is None:
            return None
        row, signature, flags = operation
        is_integer_division = name in ("floor_divide", "remainder") and signature.result.kind != "f"
        if is_integer_division and not (is_scalar and self.inputs.pin(self.inputs.apply(_is_ordinary_divisor, last))):
            return None
        sources = [self._term(x, dtype) for x, dtype in zip(operands, signature.inputs, strict=False)]
        if row.name == "whole_power" and last.is_constant:
            sources[1].known = float(last.value)
        is_foldable = (signature.result.kind in "biu" and name != "multiply") or name == "where"
        if is_foldable and any(itertools.starmap(Term.is_same, itertools.combinations(sources, 2))):
            return None  # LLVM would drop the work that `t < t` or `where(c, t, t)` makes needless, and its flags.
        return Lazy(self._new(row.name, signature.result, sources, flags))

    def _roll(self, x: Any, shift: Any, axis: Any = None) -> Lazy | None:
        example = self._example(x)
        shifts, axes = (y.values if type(y) is Items else [y] for y in (shift, axis or self.inputs.constant(None)))
        if type(example) is not np.ndarray or not all(type(y) is Held and type(y.value) is int for y in shifts):
            return None
        numbers: list[Any] = [self.inputs.pin(y) if type(y) is Held else y for y in axes]
        numbers = [0] if numbers == [None] and example.ndim == 1 else numbers
        if len(numbers) != len(shifts) or not all(
            type(n) is int and -example.ndim <= n < example.ndim for n in numbers
        ):
            return None
        source = Term.of(self.hold(x))
        source.rolls = {number % example.ndim: y for number, y in zip(numbers, shifts, strict=True)}
        self.saved_passes += 1  # NumPy's is Python code.
        return Lazy(self._new("positive", source.dtype, [source])) if len(source.rolls) == len(shifts) else None

    def _reduce(self, name: str, x: Any, axis: Any = None, keepdims: Any = None) -> Held | None:
        if type(x) is not Lazy or x.term.held is not None or x.term.is_spread or x.term.dtype.char == "e":
            return None
        term, ndim = x.term, len(x.term.shape)
        options = [None if y is None else self._example(y) for y in (axis, keepdims)]
        parts = axis.values if type(axis) is Items and axis.kind is tuple else [] if options[0] is None else [axis]
        numbers = [self.inputs.pin(y) if type(y) is Held else y for y in parts]
        if term.dtype.kind not in _FUSED_REDUCTIONS[name] or any(y.rolls for y in term.cone()) or options[0] == ():
            return None
        if not all(type(n) is int and -ndim <= n < ndim for n in numbers) or type(options[1]) not in (bool, type(None)):
            return None
        axes = tuple(sorted({n % ndim for n in numbers})) or tuple(range(ndim))
        if numbers and len(axes) != len(numbers):
            return None
        term.is_used = True
        is_named = any(self._is_stored(place) and x in self._lazies(y) for place, y in self.values.items())
        self._compute([term] if is_named else self._worth_keeping([term]))
        if term.held is not None:
            return None
        compute, dtype = resolve_reduction(REDUCTIONS[name], term.dtype, None)
        root = self._term(x, compute)
        if compute.kind in "fc" and name in ("sum", "mean"):
            root = Term("positive", compute, root.shape, [root], Flags.AS_RAISED)
        root.is_used = True
        keeps = keepdims is not None and self.inputs.pin(keepdims)
        self.saved_passes += 1
        reducer = plain_reducer(REDUCTIONS[name], compute, axes, dtype)
        return self._pass([root], reducer=reducer, keeps_axes=keeps, is_ordered=len(axes) > 1 or ndim > 2 or keeps)

    # ---- Expressions

    def operate(self, name: str, operands: list[Any]) -> Any:
        if name == "matmul":
            return self._leave_to_numpy(operator.matmul, operands)
        examples = [self._example(operand) for operand in operands]
        if not all(type(x) is np.ndarray or type(x) in calls.NUMBERS for x in examples) or (
            name == "invert" and type(examples[0]) is bool
        ):
            raise Unsupported(f"it computes with {describe_type(examples[0])}")
        return self._fuse(name, operands, True) or self._leave_to_numpy(calls.python_operator(name), operands)

    def numeric_attribute(self, value: Any, name: str) -> Any:
        is_numpys = type(value) is Held and issubclass(type(value.value), np.ndarray | np.generic)
        if type(value) is not Lazy and not is_numpys:
            return NotImplemented
        self._example(value)
        if name not in _ATTRIBUTES:
            return Method(value, name)
        held = self.hold(value)
        if name in ("T", "real", "imag"):  # Each is a new object.
            return self.inputs.add(_runners.Apply(_ATTRIBUTES[name], [held.slot]), [held.slot])
        return self.inputs.apply(_ATTRIBUTES[name], held)

    def _is_mask(self, index: Any) -> bool:
        if type(index) is not Lazy and not (type(index) is Held and type(index.value) is np.ndarray):
            return False
        return self.mask is not None and self._term(index).is_same(self._term(self.mask))

    def subscript(self, value: Any, index: Any) -> Any:
        if type(value) is Items or (type(value) is Held and type(value.value) in (tuple, list)):
            if type(index) is not Held or type(index.value) not in (int, np.int64):
                raise Unsupported("it slices a sequence")
            return self.inputs.apply(operator.getitem, self.hold(value), index)
        example, where = self._example(value), self._example(index)
        if type(example) is not np.ndarray:
            raise Unsupported(f"it indexes {describe_type(example)}")
        if self._is_mask(index) and example.shape == where.shape:
            self._term(index).is_used = True
            sources = [self._term(self.mask), self._term(value), Term.of(self.inputs.constant(True), example.dtype)]
            term = self._new("where", example.dtype, sources)
            term.is_spread = True
            return Lazy(term)
        if not self._is_basic(where):
            return self._leave_to_numpy(operator.getitem, [value, index])
        slots = [self.hold(value).slot, self.hold(index).slot]
        result = self.inputs.add(_runners.Apply(operator.getitem, slots), slots)
        if type(result.value) is not np.ndarray:
            self.reads.add(slots[0])
        elif self.views.setdefault(tuple(slots), result) is not result:
            self.repeats[result] = self.views[tuple(slots)]
        return result

    @staticmethod
    def _is_basic(index: Any) -> bool:
        parts = index if type(index) is tuple else [index]
        return all(type(x) in (int, slice, type(None), type(Ellipsis)) or isinstance(x, np.integer) for x in parts)

    def call_known(self, name: str, function: Any, arguments: list[Any], named: dict[str, Any]) -> Any:
        short = name.rpartition(".")[2]
        match name, arguments, list(named):
            case ".outer", [Held() as ufunc, a, b], [] if outer := self._outer(self.inputs.pin(ufunc), a, b):
                return outer
            case "len", [Held() as sequence], [] if type(sequence.value) in (list, tuple, np.ndarray):
                return self.inputs.apply(len, sequence)
        examples = [self._example(x) for x in arguments]
        if function is None and (short not in calls.PURE_METHODS or type(examples[0]) is not np.ndarray):
            raise Unsupported(f"it calls the method `{short}`")
        if not calls.is_pure(name, function, examples, {key: self._example(x) for key, x in named.items()}):
            raise Unsupported(f"it calls `{name.removeprefix('.')}` in a way that we leave alone")
        fused: Any = None
        if name.startswith(("np.", ".")) and short in _FUSED_REDUCTIONS and named.keys() <= {"axis", "keepdims"}:
            fused = None if arguments[1:] and "axis" in named else self._reduce(short, *arguments, **named)
        elif name == "np.roll" and named.keys() <= set(("x", "shift", "axis")[len(arguments) :]):
            fused = self._roll(*arguments, **named) if arguments[1:] or "shift" in named else None
        elif name == "np.outer" and len(arguments) == 2 and not named:
            fused = self._outer(np.multiply, *arguments)
        elif name == ".astype" and len(arguments) == 2 and not named:
            fused = self._astype(arguments[0], examples[1])
        elif arguments and not named and (name.startswith("np.") or name in ("abs", ".clip")):
            fused = self._fuse(calls.row_name_for(short, getattr(examples[0], "dtype", None)), arguments)
        return fused or self._leave_to_numpy(
            function or getattr(np.ndarray, short), [*arguments, *named.values()], list(named)
        )

    def _astype(self, x: Any, kind: Any) -> Lazy | None:
        if type(x) is not Lazy or not (kind in calls.NUMBERS if type(kind) is type else isinstance(kind, np.dtype)):
            return None
        dtype = np.dtype(kind)
        if dtype is not np.dtype(dtype.type) or dtype.type not in calls.SCALARS or dtype == x.term.dtype:
            return None
        self.saved_passes += 1
        return Lazy(self._term(x, dtype)) if calls.can_store(x.term.dtype, dtype) else None

    def _outer(self, ufunc: Any, a: Any, b: Any) -> Lazy | None:
        name = calls.name_of(ufunc) if type(ufunc) is np.ufunc else None
        if name is None or any(type(x) is not np.ndarray or x.ndim != 1 for x in map(self._example, (a, b))):
            return None
        column = self.subscript(a, Items(tuple, [Slice(None, None, None), self.inputs.constant(None)]))
        return self._fuse(name[3:], [column, b])

    def evaluate_choice(self, node: ast.expr) -> Any:
        if type(node) is ast.IfExp:
            return self.evaluate(node.body if self._truth(node.test) else node.orelse)
        return super().evaluate_choice(node)

    def _truth(self, node: ast.expr) -> bool:
        """The plan holds for the one branch that is taken now."""
        if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
            return not self._truth(node.operand)
        if type(node) is ast.Compare and len(node.ops) == 1 and type(node.ops[0]) in (ast.Is, ast.IsNot):
            left, right = (self.hold(self.evaluate(x)) for x in (node.left, node.comparators[0]))
            if right.value is None:
                return (left.value is None) == (type(node.ops[0]) is ast.Is)
        value = self.evaluate(node)
        if type(self._example(value)) not in (*calls.NUMBERS, type(None)):
            raise Unsupported(f"it branches on `{source_text(node)}`")
        return bool(self.inputs.pin(self.inputs.apply(operator.truth, value)))

    # ---- Statements

    def run_body(self, body: list[ast.stmt]) -> Any:
        try:
            self._run_inlined(body)
        except _Returned as returned:
            return returned.value
        finally:
            for place in self.contexts[-1].locals.values():
                self.values.pop(place, None)
        return self.inputs.constant(None)

    def _run_inlined(self, body: list[ast.stmt]) -> None:
        for node in body:
            if type(node) is ast.Return:
                raise _Returned(self.inputs.constant(None) if node.value is None else self.evaluate(node.value))
            if type(node) is ast.If:
                self._run_inlined(node.body if self._truth(node.test) else node.orelse)
            elif not (type(node) is ast.Expr and type(node.value) is ast.Constant):
                self.run(node)

    def run(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Subscript() as target], value):
                changes = self.changes
                self._store_item(target, value, None)
                if self.changes != changes:  # We read the target first, and Python reads it last.
                    raise Unsupported("it calls a function that changes a variable, and then stores")
            case ast.Assign(targets, value):
                result = self.evaluate(value)
                for each in targets:
                    self._assign(each, result)
            case ast.AnnAssign(ast.Name() as name, _, ast.expr() as value) if self.contexts[-1].code.co_name[0] != "<":
                self._assign(name, self.evaluate(value))
            case ast.AugAssign(ast.Subscript() as target, op, value):
                self._store_item(target, value, op)
            case ast.AugAssign(target, op, value):
                self._update(self._place_for(target), op, value)
            case ast.Return(ast.expr() as value) | ast.If(value):
                self.result = self.evaluate(value)
            case _:
                raise Unsupported(f"it is `{source_text(node)}`")

    def _place_for(self, target: ast.expr) -> Place:
        if type(target) is ast.Name:
            return self.place_of(target.id)
        if type(target) is not ast.Attribute:
            raise Unsupported(f"it assigns to `{source_text(target)}` among others")
        return self.member_of(self.evaluate(target.value), target.attr)

    def _assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for part, each in zip(target.elts, self.unpacked(value, len(target.elts)), strict=True):
                self._assign(part, each)
        else:
            self.store(self._place_for(target), value)

    def _updated(self, old: Any, op: ast.operator, value: ast.expr) -> Any:
        name, operand = calls.OPERATORS.get(type(op)), self.evaluate(value)
        example = self._example(old)
        if name is None:
            raise Unsupported("it has `@=`")
        if type(example) is not np.ndarray:
            return self.operate(name, [old, operand])
        new = self._fuse(name, [old, operand], is_operator=True)
        if (
            new is None
            or new.term.shape != example.shape
            or not np.can_cast(new.term.dtype, example.dtype, "same_kind")
        ):
            raise Unsupported(f"we leave `{name}` in place to NumPy for these operands")
        return Lazy(self._term(new, example.dtype))

    def _update(self, place: Place, op: ast.operator, value: ast.expr) -> None:
        old = self.load(place)
        is_array = type(self._example(old)) is np.ndarray
        new = self._updated(old, op, value)
        if type(old) is Lazy and old.term.held is None:
            old.term = new.term
            self.changes += len(self.contexts) > 1
        elif is_array:
            self._write(self.hold(old), new.term)
        self.store(place, old if is_array else new)

    def _store_item(self, target: ast.Subscript, value: ast.expr, op: ast.operator | None) -> None:
        owner, index = self.evaluate(target.value), self.evaluate(target.slice)
        if (place := self.item_of(owner, index)) is not None:
            return self.store(place, self.evaluate(value)) if op is None else self._update(place, op, value)
        example, where = self._example(owner), self._example(index)
        if type(example) is not np.ndarray:
            raise Unsupported(f"it stores in {describe_type(example)}")
        if type(where) is np.ndarray and where.dtype == bool and where.shape == example.shape:
            return self._store_masked(owner, index, value, op)
        old: Any = self.subscript(owner, index) if op is not None or self._is_basic(where) else None
        new = self.evaluate(value) if op is None else self._updated(old, op, value)
        given = self._example(new)
        is_fusible = self._is_basic(where) and type(new) is Lazy and new.term.held is None and is_plain_array(old.value)
        if is_fusible and given.shape == old.value.shape and calls.can_store(given.dtype, example.dtype):
            self.saved_passes += op is None
            return self._write(old, self._term(new, example.dtype))
        # With one dtype, NumPy finds any fault before it writes.
        if getattr(given, "dtype", None) != example.dtype or len(self.contexts) > 1:
            raise Unsupported("it stores values of another type, or inside a call")
        self._finish_terms([])
        slots = [self.hold(x).slot for x in (owner, index, new)]
        self._prepare_stores()
        self.inputs.add_untried(_runners.Apply(operator.setitem, slots), slots, None)
        self.has_stored = True
        return None

    def _store_masked(self, owner: Any, mask: Any, value: ast.expr, op: ast.operator | None) -> None:
        array, self.mask = self.hold(owner), mask
        dtype = array.value.dtype
        new = self.evaluate(value) if op is None else self._updated(self.subscript(array, mask), op, value)
        self.mask, given = None, self._example(new)
        if type(new) is Lazy and new.term.is_spread and calls.can_store(given.dtype, dtype):
            is_costly = new.term.cost - self._term(mask).cost >= _COSTLY_SPREAD
            if is_costly and not self.inputs.pin(self.inputs.apply(_is_dense, self.hold(mask))):
                raise Unsupported("its mask selects few elements")
        elif type(given) not in calls.NUMBERS or np.result_type(dtype, given) != dtype:
            raise Unsupported("it stores through a mask what it has not read through that mask")
        chosen = self._term(new, dtype)
        chosen.is_spread = False
        self.saved_passes += 2
        # It writes the other elements too, so no other thread may come between.
        self._write(array, self._new("where", dtype, [self._term(mask), chosen, Term.of(array)]), keeps_gil=True)

    def _write(self, array: Held, term: Term, keeps_gil: bool = False) -> None:
        if len(self.contexts) > 1:
            raise Unsupported("it writes to an array")
        self.has_stored = term.is_used = True
        if any(
            self._is_stored(place) and term in [x.term for x in self._lazies(y)] for place, y in self.values.items()
        ):
            term = Term("positive", term.dtype, term.shape, [term])
        beside = self._finish_terms([term])
        self._prepare_stores(beside)
        destination = Destination(array, sorted(self.reads - self.temporaries))
        self._pass([*beside, term], destination=destination, is_ordered=bool(beside), keeps_gil=keeps_gil)

    def _finish_terms(self, last: list[Term]) -> list[Term]:
        """Computes all that is stored, and all that nothing uses, for its warnings; but for what can go with `last`."""
        stored = [x.term for place, y in self.values.items() if self._is_stored(place) for x in self._lazies(y)]
        unused = [term for term in self.terms if not term.is_used]
        wanted = [
            x for x in dict.fromkeys([*stored, *(y.term for y in self._lazies(self.result)), *unused]) if not x.held
        ]
        beside = [term for term in wanted if last and term.shape == last[0].shape]
        self._compute([term for term in wanted if term not in beside])
        return [term for term in beside if term.held is None]

    def _prepare_stores(self, later: Sequence[Term] = ()) -> None:
        """A tuple or a list must be made before the array is written, since nothing may fail after that."""
        for place, value in self.values.items():
            if self._is_stored(place) and type(value) is Items:
                if any(x.term in later for x in self._lazies(value)):
                    raise Unsupported("it keeps new arrays in a tuple")
                self.hold(value)

    def finish(self, target: Guard) -> _runners.Statements:
        if not self.has_stored:
            self._finish_terms([])
        result = None if self.result is None else self.hold(self.result).slot
        stores = [(place, self.hold(value).slot) for place, value in self.values.items() if self._is_stored(place)]
        if self.saved_passes < 1:
            raise Unsupported("it has no two operations on arrays to fuse")
        last_uses = self.inputs.uses
        needed = {result, *(slot for _, slot in stores), *self.inputs.holders()}
        for number, step in enumerate(self.inputs.steps):
            step.finish([slot for slot in self.temporaries - needed if last_uses.get(slot) == number])
        idle = {x.step for x in self.repeats if x.slot not in needed and x.slot not in last_uses}
        steps = [step for step in self.inputs.steps if step not in idle]
        return _runners.Statements(
            steps, self.inputs.constants, [(place.step, slot) for place, slot in stores], target.number, result,
            is_strict=self.is_strict, drops_variables=self.drops_variables, passes=self.passes,
        )  # fmt: skip


def _ends_function(guard: Guard, run: list[ast.stmt]) -> bool:
    """Whether nothing can read the function's variables after the run."""
    function = guard.scope.node
    if isinstance(function, ast.Module) or type(run[-1]) is ast.If:
        return False
    is_last = type(run[-1]) is ast.Return or run[-1] is function.body[-1]
    return is_last and not guard.scope.has_handler


def plan_statements(activation: Activation, guard: Guard) -> tuple[_runners.Statements, list[Guard]]:
    """For the longest run from the guard's statement on that gains, and the guards of that run."""
    block = guard.scope.blocks[guard.node]
    run = block[block.index(guard.node) :][:_LONGEST_RUN]
    while True:
        planner = _Planner(activation, guard, _ends_function(guard, run))
        useful = done = 0
        try:
            for node in run:
                before = len(planner.terms), len(planner.passes)
                planner.run(node)
                done += 1
                if (len(planner.terms), len(planner.passes)) != before or (useful and type(node) is ast.Return):
                    useful = done
                if not useful:
                    raise Unsupported("it has no two operations on arrays to fuse")
                if planner.has_stored or planner.result is not None:
                    break
            if useful == len(run) or (useful == done and planner.drops_variables == _ends_function(guard, run[:done])):
                guards = [guard.scope.guards[node] for node in run[:done]]
                return planner.finish(guards[-1]), guards
        except Unsupported:
            useful = min(useful, len(run) - 1)
            if not useful:
                raise
        run = run[:useful]
