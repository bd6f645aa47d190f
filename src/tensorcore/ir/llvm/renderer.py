"""Writes each lowered kernel as an LLVM function like ``void kernel1(int64_t *words, int64_t task)``.

``words[TASKS]`` is the number of tasks. Each task does its share of every outermost parallel loop, and task 0 does
everything else. From ``words[SOURCES]`` on, there is one word for each source: the address of a buffer's MemRef
descriptor, or the bits of a scalar. A guarded kernel skips any access outside a buffer and writes the number of
that buffer's word to ``words[FAULT]``.

Only numbers and the names in this package reach the text: nothing that an author wrote does.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from tensorcore.ir.dtypes import DType, bool_, int64, uint8, unsigned_like
from tensorcore.ir.graph import walk
from tensorcore.ir.llvm.instructions import (
    Assembler,
    Value,
    literal,
    suffix_of,
    type_of,
    vector_literal,
    vector_type_of,
)
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op, Routine
from tensorcore.ir.passes.arithmetic import SUBROUTINES, body_of, lower_routine, subroutine
from tensorcore.ir.schedule import Block, schedule

TASKS, FAULT, SOURCES = range(3)
# The words of a MemRef descriptor, after `allocated`.
_ALIGNED, _OFFSET, _SIZES = 1, 2, 3
_ZERO, _ONE = literal(0, int64), literal(1, int64)
UNLIKELY = '!prof !{!"branch_weights", i32 1, i32 2000}'

# What each node in scope has become: a Value, a _Buffer or a _Pointer.
Names: TypeAlias = dict[UOp, Any]


class _Buffer(NamedTuple):
    word: int
    first: str
    sizes: list[Value]
    strides: list[Value]


class _Pointer(NamedTuple):
    address: str
    buffer: _Buffer
    indices: list[Value]


def _stored_as(dtype: DType) -> DType:
    return uint8.vec(dtype.width) if dtype.kind == "b" else dtype


def entry_name(position: int) -> str:
    return f"kernel{position + 1}"


def render(kernels: Sequence[UOp], adapt: Callable[[UOp], UOp], attributes: str, *, guarded: bool) -> str:
    """One module for `kernels`. `adapt` fits them, and whatever they call, to the CPU."""
    module, entries = Module(adapt), []
    for position, kernel in enumerate(kernels):
        function = Function(module, guarded)
        function.kernel(adapt(kernel))
        entries.append(function.text(f"void @{entry_name(position)}(ptr %words, i64 %task)"))
    return "\n".join([*entries, *module.definitions.values(), f"attributes #0 = {{ nounwind {attributes} }}", ""])


class Module:
    def __init__(self, adapt: Callable[[UOp], UOp]) -> None:
        self.adapt = adapt
        self.definitions: dict[str, str] = {}
        self.routines: dict[Routine, str] = {}

    def subroutine(self, node: UOp) -> str:
        name, call = subroutine(node, node.dtype)
        if name not in self.definitions:
            self.define(name, call.src, body_of(call))
        return name

    def routine(self, routine: Routine) -> str:
        if routine not in self.routines:
            self.routines[routine] = f"routine{len(self.routines) + 1}"
            self.define(self.routines[routine], *lower_routine(routine))
        return self.routines[routine]

    def define(self, name: str, parameters: tuple[UOp, ...], body: UOp) -> None:
        body = self.adapt(body)
        values = {parameter: Value(parameter.dtype, f"%p{number}") for number, parameter in enumerate(parameters)}
        header = f"internal {type_of(body.dtype)} @{name}({', '.join(map(str, values.values()))})"
        function = Function(self, guarded=False)
        names = dict(values)
        function.block(schedule(body), names)
        function.do(f"ret {names[body]}")
        self.definitions[name] = function.text(header)


class Function(Assembler):
    def __init__(self, module: Module, guarded: bool) -> None:
        super().__init__(module.definitions)
        self.module = module
        self.guarded = guarded

    def text(self, header: str) -> str:
        return "\n".join([f"define {header} #0 {{", *self.lines, "}"])

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")

    def fall_into(self, name: str) -> None:
        self.do(f"br label %{name}")
        self.label(name)

    def word(self, base: str, number: int, kind: str = "i64") -> str:
        return self.emit(f"load {kind}, ptr {self.emit(f'getelementptr i64, ptr {base}, i64 {number}')}")

    def kernel(self, kernel: UOp) -> None:
        if self.guarded:
            self.do("%unheard = alloca i64")
            self.do(f"%fault = getelementptr i64, ptr %words, i64 {FAULT}")
        names: Names = {}
        measured = {node.src[0] for node in walk([kernel]) if node.op is Op.SIZE}
        for word, source in enumerate(kernel.src[1:], SOURCES):
            if source.op is Op.SCALAR:
                names[source] = self.scalar(source, word)
            else:
                names[source] = self.buffer(source, word, self.guarded or source in measured)
        block = schedule(kernel.src[0])
        self.values(block, names)
        for effect in block.effects:
            if effect.op is Op.END and effect.src[0].arg.parallel:
                self.loop(effect, block.bodies[effect], names, *self.share(names[effect.src[0].src[0]]))
                continue
            label = self.name()
            self.do(f"br i1 {self.emit('icmp eq i64 %task, 0')}, label %{label}.first, label %{label}.next")
            self.label(f"{label}.first")
            self.effect(effect, block, names)
            self.fall_into(f"{label}.next")
        self.do("ret void")

    def scalar(self, source: UOp, word: int) -> Value:
        bits = Value(int64, self.word("%words", word))
        if source.dtype == bool_:
            return self.cast(bits, bool_)
        return self.bitcast(self.cast(bits, unsigned_like(source.dtype)), source.dtype)

    def buffer(self, source: UOp, word: int, needs_sizes: bool) -> _Buffer:
        descriptor, rank = self.word("%words", word, "ptr"), source.arg.rank
        aligned, offset = self.word(descriptor, _ALIGNED, "ptr"), self.word(descriptor, _OFFSET)
        first = self.emit(f"getelementptr i{source.dtype.bits}, ptr {aligned}, i64 {offset}")
        sizes = [Value(int64, self.word(descriptor, _SIZES + axis)) for axis in range(rank) if needs_sizes]
        strides = [
            Value(int64, self.word(descriptor, _SIZES + rank + axis)) if source.arg.strided or axis < rank - 1 else _ONE
            for axis in range(rank)
        ]
        return _Buffer(word, first, sizes, strides)

    def share(self, extent: Value) -> tuple[Value, Value]:
        """This task's iterations of a parallel loop. The first tasks take one more where they do not divide."""
        task, tasks = Value(int64, "%task"), Value(int64, self.word("%words", TASKS))
        count = self.intrinsic(int64, "llvm.smax.i64", extent, _ZERO)
        each, extra = self.binary("udiv", count, tasks), self.binary("urem", count, tasks)
        start, stop = (
            self.binary("add", self.binary("mul", each, before), self.intrinsic(int64, "llvm.smin.i64", before, extra))
            for before in (task, self.binary("add", task, _ONE))
        )
        return start, stop

    def block(self, block: Block, names: Names) -> None:
        self.values(block, names)
        for effect in block.effects:
            self.effect(effect, block, names)

    def values(self, block: Block, names: Names) -> None:
        for node in block.values:
            if node.op is Op.REDUCE:
                names[node] = self.loop(node, block.bodies[node], names, _ZERO, names[node.src[0].src[0].src[0]])
            elif node.op not in (Op.SCALAR, Op.BUFFER):
                names[node] = self.compute(node, [names[source] for source in node.src])

    def effect(self, node: UOp, block: Block, names: Names) -> None:
        if node.op is Op.END:
            self.loop(node, block.bodies[node], names, _ZERO, names[node.src[0].src[0]])
        else:
            self.store(*(names[source] for source in node.src))

    def loop(self, node: UOp, body: Block, names: Names, start: Value, stop: Value) -> Value:
        """An END, or a REDUCE, whose result this returns."""
        label = self.name()
        index, running = Value(int64, f"%{label}.index"), Value(node.dtype, f"%{label}.running")
        reduces = node.op is Op.REDUCE
        inner = names | ({node.src[0].src[0]: index, node.src[0]: running} if reduces else {node.src[0]: index})
        self.fall_into(f"{label}.enter")
        self.fall_into(f"{label}.test")
        self.do(f"{index.text} = phi i64 [{start.text}, %{label}.enter], [%{label}.after, %{label}.step]")
        phi = len(self.lines)
        self.do(f"br {self.binary('icmp slt', index, stop)}, label %{label}.body, label %{label}.done")
        self.label(f"{label}.body")
        self.block(body, inner)
        self.fall_into(f"{label}.step")
        # The index is below `stop`, so this cannot overflow.
        self.do(f"%{label}.after = add nsw {index}, 1")
        self.do(f"br label %{label}.test")
        self.label(f"{label}.done")
        if reduces:
            initial, following = names[node.src[0].src[1]].text, inner[node.src[1]].text
            edges = f"[{initial}, %{label}.enter], [{following}, %{label}.step]"
            self.lines.insert(phi, f"  {running.text} = phi {type_of(node.dtype)} {edges}")
        return running

    def compute(self, node: UOp, operands: list[Any]) -> Value | _Pointer:
        match node.op:
            case Op.CONST:
                return literal(node.arg, node.dtype)
            case Op.SIZE:
                buffer: _Buffer = operands[0]
                return buffer.sizes[int(node.arg)]
            case Op.INDEX:
                return self.index(node.dtype, operands[0], operands[1:])
            case Op.LOAD:
                return self.load(node.dtype, *operands)
            case Op.VECTORIZE | Op.CAT:
                return self.concatenate(operands)
            case Op.GEP:
                return self.shuffle(operands[0], node.arg)
            case Op.RARE:
                return self.rarely(self.module.subroutine(node), *operands)
            case Op.CALL:
                return self.call(node.dtype, self.module.routine(node.arg), operands)
        if node.op in SUBROUTINES:
            return self.call(node.dtype, self.module.subroutine(node), operands)
        return self.arithmetic(node, operands)

    def call(self, dtype: DType, name: str, operands: list[Value]) -> Value:
        return self.value(dtype, f"call {type_of(dtype)} @{name}({', '.join(map(str, operands))})")

    def rarely(self, name: str, condition: Value, ordinary: Value, *operands: Value) -> Value:
        label, lanes = self.name(), f"i{condition.dtype.width}"
        self.fall_into(f"{label}.ask")
        is_needed = self.emit(f"icmp ne {lanes} {self.emit(f'bitcast {condition} to {lanes}')}, 0")
        self.do(f"br i1 {is_needed}, label %{label}.rare, label %{label}.join, {UNLIKELY}")
        self.label(f"{label}.rare")
        mixed = self.select(condition, self.call(ordinary.dtype, name, list(operands)), ordinary)
        self.fall_into(f"{label}.join")
        edges = f"[{ordinary.text}, %{label}.ask], [{mixed.text}, %{label}.rare]"
        return self.value(ordinary.dtype, f"phi {type_of(ordinary.dtype)} {edges}")

    def index(self, dtype: DType, buffer: _Buffer, indices: list[Value]) -> _Pointer:
        address = buffer.first
        for index, stride in zip(indices, buffer.strides, strict=True):
            if index == _ZERO:
                continue
            distance = index if stride == _ONE else self.binary("mul", index, stride)
            address = self.emit(f"getelementptr i{dtype.bits}, ptr {address}, {distance}")
        return _Pointer(address, buffer, indices)

    def guard(self, pointer: _Pointer, width: int, gate: Value | None) -> Value | None:
        """`gate` without the lanes that lie outside the buffer. If it had any, the fault is recorded."""
        if not self.guarded or not pointer.indices:
            return gate
        wanted = allowed = literal(1, bool_.vec(width)) if gate is None else gate
        for axis, (index, size) in enumerate(zip(pointer.indices, pointer.buffer.sizes, strict=True), 1):
            lanes = self.shuffle(index, [0] * width)
            if axis == len(pointer.indices) and width > 1:
                lanes = self.binary("add", lanes, vector_literal([literal(step, int64) for step in range(width)]))
            allowed = self.binary("and", allowed, self.binary("icmp ult", lanes, self.shuffle(size, [0] * width)))
        refused = self.emit(f"bitcast {self.binary('xor', wanted, allowed)} to i{width}")
        report = self.emit(f"select i1 {self.emit(f'icmp ne i{width} {refused}, 0')}, ptr %fault, ptr %unheard")
        self.do(f"store atomic i64 {pointer.buffer.word}, ptr {report} monotonic, align 8")
        return allowed

    def masked(self, action: str, dtype: DType, result: str, operands: list[str]) -> str:
        """The call of a masked load or store, whose `operands` each start with their type."""
        name = f"llvm.masked.{action}.{suffix_of(dtype, vector=True)}.p0"
        vector, mask = vector_type_of(dtype), vector_type_of(bool_.vec(dtype.width))
        parameters = f"ptr, i32, {mask}, {vector}" if action == "load" else f"{vector}, ptr, i32, {mask}"
        self.declarations[name] = f"declare {result} @{name}({parameters})"
        return f"call {result} @{name}({', '.join(operands)})"

    def load(self, dtype: DType, pointer: _Pointer, gate: Value | None = None, other: Value | None = None) -> Value:
        stored = _stored_as(dtype)
        gate = self.guard(pointer, dtype.width, gate)
        if gate is None:
            loaded = self.value(stored, f"load {type_of(stored)}, ptr {pointer.address}, align 1")
        else:
            other = literal(0, stored) if other is None else self.cast(other, stored) if stored != dtype else other
            operands = [f"ptr {pointer.address}", "i32 1", self.as_vector(gate), self.as_vector(other)]
            loaded = self.value(stored, self.masked("load", stored, vector_type_of(stored), operands))
            if dtype.width == 1:
                loaded = self.value(stored, f"extractelement {vector_type_of(stored)} {loaded.text}, i32 0")
        return loaded if stored == dtype else self.cast(loaded, dtype)

    def store(self, pointer: _Pointer, value: Value, gate: Value | None = None) -> None:
        stored = _stored_as(value.dtype)
        gate = self.guard(pointer, value.dtype.width, gate)
        value = value if stored == value.dtype else self.cast(value, stored)
        if gate is None:
            self.do(f"store {value}, ptr {pointer.address}, align 1")
        else:
            operands = [self.as_vector(value), f"ptr {pointer.address}", "i32 1", self.as_vector(gate)]
            self.do(self.masked("store", stored, "void", operands))
