"""The function that is being written, and the 64-bit words through which it meets `compiled/machine.pyx`.

The first words are the machine's address, the number of the exit that was taken, and the *fuel* that was left then:
the turns until the next pause. Constants and variables follow. A variable has the tag of its kind on entry, that of its
last assignment, and then its value: a number's bytes; a range's start, step and length; a sequence's address; or for an
array its data, owner, serial number, whether it is writable, its shape and its strides.

A statement finds all its faults before it stores anything. It then *bails out*: Python runs it, and raises or warns.
"""

from __future__ import annotations

import contextlib
import functools
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from tensorcore.accelerator.source import _runners, calls
from tensorcore.accelerator.source.inputs import Place, Unsupported
from tensorcore.accelerator.source.loops.values import (
    Array,
    ArrayKind,
    Kind,
    Listing,
    Number,
    Parts,
    Range,
    SequenceKind,
    kinds_of,
    part_types,
)
from tensorcore.ir import dtypes
from tensorcore.ir.dtypes import bool_, int64
from tensorcore.ir.functions.exact import isfinite
from tensorcore.ir.llvm.instructions import Value, literal
from tensorcore.ir.llvm.jit import InstructionSet
from tensorcore.ir.llvm.procedure import Procedure, integer, known_integer
from tensorcore.ir.node import UOp
from tensorcore.spec.dtypes import DType

MACHINE, EXIT, FUEL, _FIRST_FREE = range(4)
_WORD = 8
_ENTRY_TAG, _NEW_TAG, _PAYLOAD = range(3)
_ARRAY_WORDS, _OTHER_WORDS = 4, 3
_OWNER = 1
_MOST_KINDS = 4
MOST_LENGTH = 1 << 60

Kinds: TypeAlias = tuple[Kind, ...]


def _is_not_finite(x: UOp) -> UOp:
    return ~isfinite(x)


def words_of(kind: Kind) -> int:
    return _ARRAY_WORDS + 2 * kind.ndim if type(kind) is ArrayKind else _OTHER_WORDS


def form_of(kind: Kind) -> _runners.Form:
    if type(kind) is ArrayKind:
        return _runners.Form(np.ndarray, np.dtype(kind.scalar), kind.ndim)
    if type(kind) is SequenceKind:
        return _runners.Form(kind.cls)
    assert isinstance(kind, type)
    return _runners.Form(kind, np.dtype(kind) if kind in calls.NUMBERS else None)


def _layout_of(kind: Kind) -> tuple[Any, list[dtypes.DType]]:
    """A key that kinds share if their values are stored alike, and the types of those."""
    if kind in calls.NUMBERS:
        return np.dtype(kind).name, part_types(np.dtype(kind))  # type: ignore[arg-type]
    count = 1 if type(kind) is SequenceKind else words_of(kind)
    return count, [int64] * count


def joined(*some: Kinds) -> Kinds:
    kinds = tuple(dict.fromkeys(kind for each in some for kind in each))
    if len(kinds) > _MOST_KINDS + (None in kinds):
        raise Unsupported("a variable takes too many types")
    return kinds


class Variable:
    """One of the program's if it has a `place`. One that `is_seen` is boxed when the code stops."""

    def __init__(self, name: str, place: Place | None = None, *, is_seen: bool = False) -> None:
        self.name, self.place, self.is_seen = name, place, is_seen
        self.slot = -1 if place is None else place.held.slot
        self.entry_kinds: Kinds = (None,)
        self.is_live = False  # Its value on entry may be read.
        self.is_assigned = False
        self.is_named = place is not None and place.holder is None  # Only an assignment to its name changes it.


class Writer(Procedure):
    """`kinds` has those of each variable at this point of the code, where they are not its `entry_kinds`."""

    def __init__(self, target: InstructionSet) -> None:
        super().__init__(target)
        self.kinds: dict[Variable, Kinds] = {}
        self.words = [0] * _FIRST_FREE
        self.tags: dict[Kind, int] = {None: 0}
        self.services: list[_runners.Service | None] = []
        self.pool_count = 1
        self.exit = ""  # The label at which the present statement bails out.
        self.effort = 0.0  # The seconds that Python would take for the code so far, if its arrays were small.
        self.overhead = 0.0  # How much of that it will still take, or more.
        self.has_arrays = False
        self.suspects: dict[Value, bool] = {}
        self.bounds: dict[Value, tuple[int, int]] = {}
        self.steady: set[Variable] = set()  # Nothing assigns to these in the code that is being written.
        self.watches_overflow = np.geterr()["over"] != "ignore"
        self._cells: dict[tuple[Variable, Any, int], str] = {}
        self._sizes: dict[Variable, int] = {}
        self._bases: dict[Variable, str] = {}
        self._owners: set[Variable] = set()
        self._constants: dict[tuple[int, dtypes.DType], Value] = {}
        self._operands = self.cell(int64, 64)
        self.serial, self.fuel = self.cell(int64), self.cell(int64)
        with self.at_entry():
            self.write(integer(0), self.serial)
            self._machine, self._operands_address = (
                self.read(int64, self.word_at(MACHINE)),
                self.address(self._operands),
            )

    # ---- Words

    def word_at(self, number: int) -> str:
        return self.offset("%words", _WORD * number)

    def new_word(self, initial: int = 0) -> int:
        self.words.append(initial)
        return len(self.words) - 1

    @contextlib.contextmanager
    def at_entry(self) -> Iterator[None]:
        outer, self.lines, self.known = (self.lines, self.known), self.prologue, {}
        try:
            yield
        finally:
            self.lines, self.known = outer

    def lasting(self) -> dict[Any, Any]:
        """What is known now and stays so, whatever is assigned."""
        return {key: x for key, x in self.known.items() if type(key) is not Variable or key in self.steady}

    def bounds_of(self, x: Value) -> tuple[int, int]:
        number = known_integer(x)
        return self.bounds.get(x, dtypes.limits(x.dtype)) if number is None else (number, number)

    def bounded(self, x: Value, low: int, high: int) -> Value:
        """Says that it always lies within these."""
        self.bounds[x] = low, high
        return x

    def opaque(self, bits: int, dtype: dtypes.DType) -> Value:
        """A constant that LLVM cannot see. It would fold arithmetic on floats, and lose its flags."""
        if (bits, dtype) not in self._constants:
            with self.at_entry():
                self._constants[bits, dtype] = self.read(dtype, self.word_at(self.new_word(bits)))
        return self._constants[bits, dtype]

    def literal_of(self, number: Any, dtype: DType) -> Parts:
        if dtype.kind not in "fc":
            return (literal(int(number), part_types(dtype)[0]),)
        with np.errstate(all="ignore"):
            value = np.array(number).astype(dtype)
        parts = [value.real, value.imag][: len(part_types(dtype))]
        bits = [struct.unpack("<q", part.tobytes().ljust(_WORD, b"\0"))[0] for part in parts]
        return tuple(map(self.opaque, bits, part_types(dtype)))

    def tag_of(self, kind: Kind) -> Value:
        return integer(self.tags.setdefault(kind, len(self.tags)))

    def has_tag(self, tag: Value, kinds: Sequence[Kind]) -> Value:
        return self.either([self.binary("icmp eq", tag, self.tag_of(kind)) for kind in kinds])

    def either(self, conditions: Sequence[Value]) -> Value:
        return functools.reduce(functools.partial(self.binary, "or"), conditions)

    def both(self, conditions: Sequence[Value]) -> Value:
        return functools.reduce(functools.partial(self.binary, "and"), conditions, literal(1, bool_))

    def negated(self, condition: Value) -> Value:
        return self.binary("xor", condition, literal(1, condition.dtype))

    # ---- Values

    def _fields(self, value: Any, kind: Kind) -> Sequence[Value]:
        if type(value) is Number:
            return value.parts[np.dtype(kind)]  # type: ignore[arg-type]
        if type(value) is Array:
            serial = integer(-1) if value.serial is None else value.serial
            return [value.data, value.owner, serial, value.is_writable, *value.shape, *value.strides]
        return [value.address] if type(value) is Listing else list(value)

    def _value_from(self, kind: Kind, fields: Sequence[Value]) -> Any:
        if type(kind) is ArrayKind:
            shape = [self.bounded(x, 0, MOST_LENGTH) for x in fields[_ARRAY_WORDS : -kind.ndim]]
            strides = fields[-kind.ndim :]
            return Array(np.dtype(kind.scalar), *fields[:_ARRAY_WORDS], list(shape), list(strides))  # type: ignore[call-arg,arg-type]
        if type(kind) is SequenceKind:
            return Listing(kind, fields[0])
        return Range(*fields) if kind is range else Number.of(kind, fields)  # type: ignore[arg-type]

    def read_fields(self, types: Sequence[dtypes.DType], pointer: str) -> list[Value]:
        return [self.read(dtype, self.offset(pointer, i * dtype.bits // 8)) for i, dtype in enumerate(types)]

    def write_fields(self, fields: Sequence[Value], pointer: str) -> None:
        for i, field in enumerate(fields):
            self.write(field, self.offset(pointer, i * field.dtype.bits // 8))

    # ---- Variables

    def _cell_of(self, variable: Variable, key: Any, number: int, dtype: dtypes.DType) -> str:
        if (variable, key, number) not in self._cells:
            self._cells[variable, key, number] = cell = self.cell(dtype)
            self.prologue.append(f"  store {literal(0, dtypes.uint8 if dtype == bool_ else dtype)}, ptr {cell}")
        return self._cells[variable, key, number]

    def _words_of(self, variable: Variable, kinds: Kinds, number: int) -> str:
        self._sizes[variable] = max(self._sizes.get(variable, 0), *map(words_of, kinds))
        return self.offset(self._bases.setdefault(variable, f"%base{len(self._bases)}"), _WORD * number)

    def kinds_at(self, variable: Variable) -> Kinds:
        return self.kinds.get(variable, variable.entry_kinds)

    def load_variable(self, variable: Variable) -> Any:
        if variable not in self.known:
            self.known[variable] = self._read_variable(variable)
        return self.known[variable]

    def _read_variable(self, variable: Variable) -> Any:
        kinds = tuple(kind for kind in self.kinds_at(variable) if kind is not None)
        are_numbers = all(kind in calls.NUMBERS for kind in kinds)
        if not kinds or (len(kinds) > 1 and not are_numbers):
            raise Unsupported(f"`{variable.name}` " + ("changes its type" if kinds else "is of no type that we know"))
        tag = self.read(int64, self._cell_of(variable, "tag", 0, int64))
        if None in self.kinds_at(variable):
            self.bail_if(self.has_tag(tag, [None]))
            self.kinds[variable] = kinds
        values = []
        for kind in kinds:
            key, types = _layout_of(kind)
            fields = [self.read(dtype, self._cell_of(variable, key, i, dtype)) for i, dtype in enumerate(types)]
            values.append(self._value_from(kind, fields))
        if len(kinds) == 1:
            return values[0]
        return Number(kinds, {x.dtype: x.parts[x.dtype] for x in values}, tag)  # type: ignore[arg-type]

    def assign(self, variable: Variable, value: Any) -> None:
        kinds = kinds_of(value)
        if kinds is None:
            raise Unsupported(f"`{variable.name}` is given what is no number or array")
        if type(value) is Array and value.serial is None:
            value.serial = self.binary("add", self.read(int64, self.serial), integer(1))
            self.write(value.serial, self.serial)
        tag = value.tag if len(kinds) > 1 else self.tag_of(kinds[0])
        self.write(tag, self._cell_of(variable, "tag", 0, int64))
        layouts = {_layout_of(kind)[0]: kind for kind in kinds}
        for key, kind in layouts.items():
            fields = self._fields(value, kind)
            for i, field in enumerate(fields):
                self.write(field, self._cell_of(variable, key, i, field.dtype))
            if variable.is_seen or type(value) is Array:
                pointer = self._words_of(variable, kinds, _PAYLOAD)
                if len(layouts) > 1:
                    is_this = self.has_tag(tag, [x for x in kinds if _layout_of(x)[0] == key])
                    pointer = self.emit(f"select {is_this}, ptr {pointer}, ptr {self._operands}")
                self.write_fields(fields if variable.is_seen else fields[: _OWNER + 1], pointer)
        if variable.is_seen:
            self.write(tag, self._words_of(variable, kinds, _NEW_TAG))
        if type(value) is Array:
            self._owners.add(variable)
        self.kinds[variable], self.known[variable] = kinds, value

    def words_of_number(self, variable: Variable) -> Array:
        """Those that the assignment of a number changes."""
        data = self.address(self._words_of(variable, (None,), _NEW_TAG))
        return Array(np.dtype(np.int64), data, integer(0), None, integer(1), [integer(3)], [integer(_WORD)])

    def unbind(self, variable: Variable) -> None:
        self.kinds.pop(variable, None)
        self.known.pop(variable, None)
        if self.is_open:
            self.write(self.tag_of(None), self._cell_of(variable, "tag", 0, int64))

    def forget(self, variable: Variable) -> None:
        """It need not be boxed any more."""
        self.write(integer(0), self._words_of(variable, (None,), _NEW_TAG))

    def lay_out(self, variables: Sequence[Variable]) -> tuple[list[_runners.Variable], list[int]]:
        """Ends the prologue. Gives these variables for the machine, and the offsets of all the owners."""
        made, offsets = [], {}
        lines, self.lines, self.known = self.lines, [], {}
        for variable in variables:
            kinds = variable.entry_kinds
            tag = self.read(int64, self._words_of(variable, kinds, _ENTRY_TAG))
            self.write(tag, self._cell_of(variable, "tag", 0, int64))
            for key, types in dict(_layout_of(kind) for kind in kinds if kind is not None).items():
                for i, field in enumerate(self.read_fields(types, self._words_of(variable, kinds, _PAYLOAD))):
                    self.write(field, self._cell_of(variable, key, i, field.dtype))
        for variable, base in self._bases.items():
            offsets[variable] = len(self.words)
            self.prologue.append(f"  {base} = getelementptr i64, ptr %words, i64 {len(self.words)}")
            self.words += [0] * (_PAYLOAD + self._sizes[variable])
        for variable in variables:
            tags = sorted((int(self.tag_of(kind).text) for kind in variable.entry_kinds), reverse=True)
            place = variable.place.step if variable.place is not None else None
            made.append(_runners.Variable(offsets[variable], variable.slot, tags, place))
        self.prologue += self.lines
        self.lines = lines
        return made, [offsets[variable] + _PAYLOAD + _OWNER for variable in self._owners]

    # ---- Faults

    def bail_if(self, condition: Value) -> None:
        self.leave_if(self.any_lane(condition), self.exit)

    def bail_unless(self, condition: Value) -> None:
        self.bail_if(self.negated(condition))

    def suspect(self, parts: Parts, *, is_fault: bool, absorbs: Sequence[Value] = ()) -> None:
        """NumPy may have warned if these are not finite. Unless that `is_fault` enough, the flags will tell.

        The values that it `absorbs` need no look of their own: were one not finite, these would not be either.
        """
        for value in absorbs:
            is_fault |= self.suspects.pop(value, False)
        self.suspects.update({part: is_fault or part.dtype.bits == 16 for part in parts if part.dtype.kind == "f"})

    def settle(self) -> None:
        """Looks at the suspects. This comes before each store, and before the code branches."""
        suspects, self.suspects = self.suspects, {}
        for is_fault in (True, False):
            values = [x for x in suspects if suspects[x] == is_fault]
            if not values:
                continue
            is_marked = self.either([self.any_lane(self.apply(_is_not_finite, x)) for x in values])
            if is_fault:
                self.bail_if(is_marked)
                continue
            ask, calm, known = self.name(), self.name(), self.known
            self.branch(is_marked, ask, calm, is_rare=True)
            self.start(ask)
            # Where LLVM can prove that a value is not finite, it would put off computing it, and so raising the flag.
            for x in values:
                self.do(f"store volatile {x}, ptr {self.cell(x.dtype)}, align 1")
            self.branch(self.serve("is_calm"), calm, self.exit)
            self.start(calm, known)

    # ---- Services

    def serve(self, name: str, service: _runners.Service | None = None) -> Value:
        """Whether it has succeeded."""
        self.services.append(service)
        arguments = [self._machine, integer(id(service)), self._operands_address]
        return self.cast(self.call_at(_runners.SERVICES[name], int64, arguments), bool_)

    def try_service(
        self, name: str, operands: Sequence[Any], result: Kind, function: Any = None, names: tuple[str, ...] = ()
    ) -> tuple[Value, Callable[[], Any]]:
        """Whether it has succeeded, and a way to read the result then. An operand in a list is a constant.

        Each number has one kind. Without a `result`, the last operand may be an array for the service to fill.
        """
        forms: list[Any] = []
        position = 0
        for operand in operands:
            if type(operand) is list:
                forms.append(tuple(operand))
                continue
            (kind,) = kinds_of(operand) or ()
            self.write_fields(self._fields(operand, kind), self.offset(self._operands, _WORD * position))
            forms.append(form_of(kind))
            position += words_of(kind)
        if position + words_of(result) > 64:
            raise Unsupported("a call has too many arguments")
        self.pool_count += type(result) is ArrayKind
        forms += [] if result is None else [form_of(result)]
        succeeded = self.serve(name, _runners.Service(forms, function, names, self.pool_count - 1))

        def read() -> Any:
            pointer = self.offset(self._operands, _WORD * position)
            return self._value_from(result, self.read_fields(_layout_of(result)[1], pointer))

        return succeeded, read

    def service(self, name: str, operands: Sequence[Any], result: Kind = None, *more: Any) -> Any:
        succeeded, read = self.try_service(name, operands, result, *more)
        self.bail_unless(succeeded)
        return None if result is None else read()

    def new_array(self, dtype: DType, shape: list[Value]) -> Array:
        self.write_fields(shape, self.offset(self._operands, _WORD * _ARRAY_WORDS))
        made: Array = self.service("make_array", [], ArrayKind(dtype.type, len(shape)))
        made.shape, made.serial, made.strides[-1] = shape, integer(0), integer(dtype.itemsize)
        return made


class Merge:
    """Joins ways through the code that each end with a value, or with a tuple of them."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.label = writer, writer.name()
        self.known: dict[Any, Any] = {}
        self.variables: list[Variable] = []
        self.states: list[dict[Variable, Kinds]] = []

    def arrive(self, *values: Any) -> None:
        w = self.writer
        if not w.is_open:
            return
        w.settle()
        if not self.states:
            self.variables = [Variable("a result") for _ in values]
        if len(values) != len(self.variables):
            raise Unsupported("its results differ in length")
        for variable, value in zip(self.variables, values, strict=True):
            w.assign(variable, value)
        is_first = not self.states
        self.known = {key: x for key, x in w.known.items() if is_first or self.known.get(key) is x}
        self.states.append(dict(w.kinds))
        w.jump(self.label)

    def close(self) -> list[Any]:
        """The code is then open only if some way has arrived."""
        w = self.writer
        if not self.states:
            return []
        w.start(self.label, self.known)
        w.kinds = merged(self.states)
        values = [w.load_variable(variable) for variable in self.variables]
        for variable in self.variables:
            del w.kinds[variable], w.known[variable]
        return values


def merged(states: Sequence[dict[Variable, Kinds]]) -> dict[Variable, Kinds]:
    variables = dict.fromkeys(variable for state in states for variable in state)
    return {x: joined(*(state.get(x, x.entry_kinds) for state in states)) for x in variables}
