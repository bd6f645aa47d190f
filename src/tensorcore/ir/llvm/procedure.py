"""Writes a function that has branches and variables, which a kernel's graph cannot have. Its arithmetic is the IR's."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tensorcore.ir.dtypes import DType, bool_, int64, uint8
from tensorcore.ir.graph import walk
from tensorcore.ir.llvm.instructions import Value, literal, type_of
from tensorcore.ir.llvm.jit import InstructionSet
from tensorcore.ir.llvm.renderer import UNLIKELY, Function, Module, entry_name
from tensorcore.ir.node import UOp, constant
from tensorcore.ir.ops import Op
from tensorcore.ir.passes.arithmetic import emulate_float16_casts, inline_functions, lower_arithmetic


def integer(number: int) -> Value:
    return literal(number, int64)


def known_integer(value: Value) -> int | None:
    if value.dtype != int64 or not value.text.lstrip("-").isdigit():
        return None
    return (int(value.text) + 2**63) % 2**64 - 2**63  # A negative one may be written as its bits.


@functools.lru_cache(maxsize=1024)
def _graph_of(
    function: Callable[..., Any], operands: tuple[DType | int, ...], emulates_float16: bool
) -> tuple[list[UOp], list[UOp], list[UOp]]:
    """Its parameters, its nodes in order, and its results. An operand that is a number is an int64 constant."""
    parameters = [
        constant(x, int64) if isinstance(x, int) else UOp(Op.SCALAR, x, (), f"p{i}") for i, x in enumerate(operands)
    ]
    results = function(*parameters)
    lowered = [lower_arithmetic(inline_functions(x)) for x in (results if isinstance(results, tuple) else [results])]
    lowered = [emulate_float16_casts(x) for x in lowered] if emulates_float16 else lowered
    return parameters, [node for node in walk(lowered) if node.op is not Op.SCALAR], lowered


class Procedure(Function):
    """``void kernel1(ptr %words, i64 %task)``. `is_open` says whether the last block may still be added to.

    LLVM's time goes by the instruction, so what has been computed on every way here is `known`, and is not written
    again. A new block knows nothing until its writer says otherwise.
    """

    def __init__(self, target: InstructionSet) -> None:
        super().__init__(Module(lambda x: x if target.converts_float16 else emulate_float16_casts(x)), guarded=False)
        self.target = target
        self.prologue: list[str] = []
        self.is_open = True
        self.known: dict[Any, Any] = {}
        self._count = 0

    def name(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def emit(self, instruction: str) -> str:
        if instruction.startswith(("load", "phi")) or (instruction.startswith("call") and "@llvm." not in instruction):
            return super().emit(instruction)
        if instruction not in self.known:
            self.known[instruction] = super().emit(instruction)
        name: str = self.known[instruction]
        return name

    def rarely(self, name: str, condition: Value, ordinary: Value, *operands: Value) -> Value:
        known = dict(self.known)
        result = super().rarely(name, condition, ordinary, *operands)
        self.known = known
        return result

    def source(self) -> str:
        self.lines[:0] = self.prologue
        attributes = f'attributes #0 = {{ nounwind "min-legal-vector-width"="{8 * self.target.vector_bytes}" }}'
        entry = self.text(f"void @{entry_name(0)}(ptr %words, i64 %task)")
        return "\n".join([entry, *self.module.definitions.values(), attributes, ""])

    def cell(self, dtype: DType, count: int = 1) -> str:
        """The address of a variable."""
        name = f"%{self.name()}"
        self.prologue.append(f"  {name} = alloca {type_of(uint8 if dtype == bool_ else dtype)}, i32 {count}")
        return name

    def pointer(self, address: Value) -> str:
        return self.emit(f"inttoptr {address} to ptr")

    def address(self, pointer: str) -> Value:
        return self.value(int64, f"ptrtoint ptr {pointer} to i64")

    def offset(self, pointer: str, distance: int) -> str:
        return self.emit(f"getelementptr i8, ptr {pointer}, i64 {distance}") if distance else pointer

    def read(self, dtype: DType, pointer: str) -> Value:
        stored = uint8.vec(dtype.width) if dtype.kind == "b" else dtype
        value = self.value(stored, f"load {type_of(stored)}, ptr {pointer}, align 1")
        return value if stored == dtype else self.cast(value, dtype)

    def write(self, value: Value, pointer: str) -> None:
        stored = self.cast(value, uint8.vec(value.dtype.width)) if value.dtype.kind == "b" else value
        self.do(f"store {stored}, ptr {pointer}, align 1")

    def start(self, label: str, known: dict[Any, Any] | None = None) -> None:
        self.jump(label)
        self.label(label)
        self.is_open, self.known = True, dict(known or {})

    def jump(self, label: str) -> None:
        if self.is_open:
            self.do(f"br label %{label}")
        self.is_open = False

    def branch(self, condition: Value, if_true: str, if_false: str, *, is_rare: bool = False) -> None:
        self.do(f"br {condition}, label %{if_true}, label %{if_false}{f', {UNLIKELY}' * is_rare}")
        self.is_open = False

    def leave_if(self, condition: Value, label: str, *, is_rare: bool = True) -> None:
        """Otherwise the code goes on."""
        if ("is false", condition) not in self.known:
            otherwise = self.name()
            self.branch(condition, label, otherwise, is_rare=is_rare)
            self.label(otherwise)
            self.is_open = self.known["is false", condition] = True

    def apply_all(self, function: Callable[..., Any], *operands: Value) -> list[Value]:
        """`function` takes nodes and gives one or a tuple. It is traced once, so it must be a lasting object."""
        known = [known_integer(x) for x in operands]
        types = tuple(x.dtype if number is None else number for x, number in zip(operands, known, strict=True))
        parameters, nodes, results = _graph_of(function, types, not self.target.converts_float16)
        names: dict[UOp, Any] = dict(zip(parameters, operands, strict=True))
        for node in nodes:
            names[node] = self.compute(node, [names[source] for source in node.src])
        return [names[result] for result in results]

    def apply(self, function: Callable[..., UOp], *operands: Value) -> Value:
        return self.apply_all(function, *operands)[0]

    def with_overflow(self, operation: str, a: Value, b: Value) -> tuple[Value, Value]:
        """For "add", "sub" or "mul" of integers."""
        kind = type_of(a.dtype)
        name = f"llvm.{'s' if a.dtype.kind == 'i' else 'u'}{operation}.with.overflow.{kind}"
        self.declarations[name] = f"declare {{{kind}, i1}} @{name}({kind}, {kind})"
        pair = f"{{{kind}, i1}} {self.emit(f'call {{{kind}, i1}} @{name}({a}, {b})')}"
        return self.value(a.dtype, f"extractvalue {pair}, 0"), self.value(bool_, f"extractvalue {pair}, 1")

    def any_lane(self, condition: Value) -> Value:
        if condition.dtype.width == 1:
            return condition
        lanes = f"i{condition.dtype.width}"
        return self.value(bool_, f"icmp ne {lanes} {self.emit(f'bitcast {condition} to {lanes}')}, 0")

    def call_at(self, address: int, result: DType, operands: Sequence[Value]) -> Value:
        function = f"inttoptr (i64 {address} to ptr)"
        return self.value(result, f"call {type_of(result)} {function}({', '.join(map(str, operands))})")
