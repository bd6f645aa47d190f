"""The LLVM instructions for lowered arithmetic. None carries a flag that would let LLVM change a result."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

from tensorcore.ir.dtypes import DType, bool_, is_half, limits
from tensorcore.ir.node import UOp, number_in
from tensorcore.ir.numerics import encode
from tensorcore.ir.ops import Op

# For floating, signed, and unsigned or bool operands. A name with a dot is an intrinsic.
_INSTRUCTIONS = {
    Op.ADD: ("fadd", "add", "add"),
    Op.SUB: ("fsub", "sub", "sub"),
    Op.MUL: ("fmul", "mul", "mul"),
    Op.DIV: ("fdiv", "", ""),
    Op.QUOTIENT: ("", "sdiv", "udiv"),
    Op.REMAINDER: ("frem", "srem", "urem"),
    Op.AND: ("", "and", "and"),
    Op.OR: ("", "or", "or"),
    Op.XOR: ("", "xor", "xor"),
    Op.SHL: ("", "shl", "shl"),
    Op.SHR: ("", "ashr", "lshr"),
    Op.LT: ("fcmp olt", "icmp slt", "icmp ult"),
    Op.LE: ("fcmp ole", "icmp sle", "icmp ule"),
    Op.EQ: ("fcmp oeq", "icmp eq", "icmp eq"),
    Op.NE: ("fcmp une", "icmp ne", "icmp ne"),
    Op.NEG: ("fneg", "", ""),
    Op.ABS: ("llvm.fabs", "llvm.abs", ""),
    Op.MIN: ("llvm.minimum", "llvm.smin", "llvm.umin"),
    Op.MAX: ("llvm.maximum", "llvm.smax", "llvm.umax"),
    Op.SQRT: ("llvm.sqrt", "", ""),
    Op.FLOOR: ("llvm.floor", "", ""),
    Op.FMA: ("llvm.fma", "", ""),
}


def _element(dtype: DType) -> str:
    # Half precision travels as its bits, because LLVM's own types for it call a runtime library that is not there.
    if dtype.kind == "f" and not is_half(dtype):
        return "float" if dtype.bits == 32 else "double"
    return "i1" if dtype.kind == "b" else f"i{dtype.bits}"


@functools.lru_cache(maxsize=256)
def type_of(dtype: DType, element: str | None = None) -> str:
    element = element or _element(dtype)
    return element if dtype.width == 1 else f"<{dtype.width} x {element}>"


def vector_type_of(dtype: DType) -> str:
    """Like `type_of`, but a scalar is a vector of one lane."""
    return f"<{dtype.width} x {_element(dtype)}>"


def suffix_of(dtype: DType, *, vector: bool = False) -> str:
    """How an intrinsic's name spells `dtype`."""
    element = {"float": "f32", "double": "f64"}.get(_element(dtype), _element(dtype))
    return f"v{dtype.width}{element}" if vector or dtype.width > 1 else element


class Value(NamedTuple):
    """An SSA name or a literal. It prints with its type, as most operands are written."""

    dtype: DType
    text: str

    def __str__(self) -> str:
        return f"{type_of(self.dtype)} {self.text}"


@functools.lru_cache(maxsize=256)
def literal(bits: int, dtype: DType) -> Value:
    # LLVM's own spelling of a float is the double of the same value, which would not keep every NaN intact.
    is_float = dtype.kind == "f" and not is_half(dtype)
    text = f"bitcast (i{dtype.bits} u0x{bits:X} to {_element(dtype)})" if is_float else str(bits)
    return Value(dtype, text if dtype.width == 1 else f"splat ({_element(dtype)} {text})")


def vector_literal(lanes: Sequence[Value]) -> Value:
    return Value(lanes[0].dtype.vec(len(lanes)), f"<{', '.join(map(str, lanes))}>")


class Assembler:
    """Collects the instructions of one function, and the declarations that they need."""

    def __init__(self, declarations: dict[str, str]) -> None:
        self.lines: list[str] = []
        self.declarations = declarations

    def name(self) -> str:
        return f"v{len(self.lines)}"

    def do(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}")

    def emit(self, instruction: str) -> str:
        name = f"%{self.name()}"
        self.lines.append(f"  {name} = {instruction}")
        return name

    def value(self, dtype: DType, instruction: str) -> Value:
        return Value(dtype, self.emit(instruction))

    def binary(self, instruction: str, a: Value, b: Value) -> Value:
        dtype = bool_.vec(a.dtype.width) if "cmp" in instruction else a.dtype
        return self.value(dtype, f"{instruction} {a}, {b.text}")

    def select(self, condition: Value, chosen: Value, otherwise: Value) -> Value:
        return self.value(chosen.dtype, f"select {condition}, {chosen}, {otherwise}")

    def intrinsic(self, dtype: DType, name: str, *operands: Value) -> Value:
        parameters = ", ".join(type_of(operand.dtype) for operand in operands)
        self.declarations[name] = f"declare {type_of(dtype)} @{name}({parameters})"
        return self.value(dtype, f"call {type_of(dtype)} @{name}({', '.join(map(str, operands))})")

    def arithmetic(self, node: UOp, operands: list[Value]) -> Value:
        op, dtype, x = node.op, node.dtype, operands[0]
        if op is Op.WHERE:
            return self.select(*operands)
        if op is Op.CAST:
            return self.cast(x, dtype)
        if op is Op.BITCAST:
            return self.bitcast(x, dtype)
        if op is Op.NOT:
            return self.binary("xor", x, literal(-1, dtype))
        if op is Op.NEG and dtype.kind != "f":
            return self.binary("sub", literal(0, dtype), x)
        instruction = _INSTRUCTIONS[op][{"f": 0, "i": 1}.get(x.dtype.kind, 2)]
        if op in (Op.SHL, Op.SHR) and number_in(node.src[1]) not in range(dtype.bits):
            return self.shift(instruction, *operands)
        if instruction == "llvm.abs":
            operands = [x, literal(0, bool_)]
        if "." in instruction:
            return self.intrinsic(dtype, f"{instruction}.{suffix_of(dtype)}", *operands)
        if len(operands) == 2:
            return self.binary(instruction, *operands)
        return self.value(dtype, f"{instruction} {x}")

    def shift(self, instruction: str, x: Value, count: Value) -> Value:
        """As in NumPy, a count that is negative or too large shifts every bit out."""
        most = literal(x.dtype.bits - 1, x.dtype)
        fits = self.binary("icmp ule", count, most)
        shifted = self.binary(instruction, x, self.select(fits, count, most))
        return shifted if instruction == "ashr" else self.select(fits, shifted, literal(0, x.dtype))

    def bitcast(self, x: Value, dtype: DType) -> Value:
        if type_of(x.dtype) == type_of(dtype):
            return Value(dtype, x.text)
        return self.value(dtype, f"bitcast {x} to {type_of(dtype)}")

    def cast(self, x: Value, dtype: DType) -> Value:
        source = x.dtype
        target = type_of(dtype)
        half = type_of(dtype, "half")
        if source.name == "float16":
            return self.value(dtype, f"fpext {half} {self.emit(f'bitcast {x} to {half}')} to {target}")
        if dtype.name == "float16":
            return self.value(dtype, f"bitcast {half} {self.emit(f'fptrunc {x} to {half}')} to {target}")
        if dtype.kind == "b":
            return self.binary("fcmp une" if source.kind == "f" else "icmp ne", x, literal(0, source))
        if source.kind == "f" and dtype.kind != "f":
            return self.saturate(x, dtype)
        if type_of(source) == target:
            return Value(dtype, x.text)
        if source.kind == "f":
            instruction = "fpext" if source.bits < dtype.bits else "fptrunc"
        elif dtype.kind == "f":
            instruction = "sitofp" if source.kind == "i" else "uitofp"
        else:
            instruction = "trunc" if source.bits > dtype.bits else "sext" if source.kind == "i" else "zext"
        return self.value(dtype, f"{instruction} {x} to {target}")

    def saturate(self, x: Value, dtype: DType) -> Value:
        """A float as an integer. LLVM's saturating intrinsics would do, but on x86 they work one lane at a time."""
        low, high = limits(dtype)
        # This is poison for a value out of range, but the selects never choose it then.
        result = self.value(dtype, f"{'fptosi' if low else 'fptoui'} {x} to {type_of(dtype)}")
        for test, bound, answer in (("ole", low, low), ("oge", high + 1, high), ("uno", 0, 0)):
            beyond = self.binary(f"fcmp {test}", x, literal(encode(bound, x.dtype), x.dtype))
            result = self.select(beyond, literal(answer, dtype), result)
        return result

    def as_vector(self, x: Value) -> str:
        """The operand `x` with a vector type, even if it is a scalar."""
        if x.dtype.width > 1:
            return str(x)
        return f"{vector_type_of(x.dtype)} {self.emit(f'insertelement {vector_type_of(x.dtype)} poison, {x}, i32 0')}"

    def shuffle(self, x: Value, lanes: Sequence[int], second: Value | None = None) -> Value:
        """The `lanes` of `x` followed by `second`, which has the same type."""
        if len(lanes) == 1:
            return x if x.dtype.width == 1 else self.value(x.dtype.scalar, f"extractelement {x}, i32 {lanes[0]}")
        other = f"{vector_type_of(x.dtype)} poison" if second is None else self.as_vector(second)
        mask = f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"
        return self.value(x.dtype.vec(len(lanes)), f"shufflevector {self.as_vector(x)}, {other}, {mask}")

    def concatenate(self, parts: list[Value]) -> Value:
        if len(parts) == 1:
            return parts[0]
        if all(part.dtype.width == 1 for part in parts):
            if not any(part.text.startswith("%") for part in parts):
                return vector_literal(parts)
            if len(set(parts)) == 1:
                return self.shuffle(parts[0], [0] * len(parts))
            vector = Value(parts[0].dtype.vec(len(parts)), "poison")
            for lane, part in enumerate(parts):
                vector = self.value(vector.dtype, f"insertelement {vector}, {part}, i32 {lane}")
            return vector
        # A shuffle takes two vectors of one type, so join halves, padding the shorter with copies of its last lane.
        halves = [self.concatenate(parts[: len(parts) // 2]), self.concatenate(parts[len(parts) // 2 :])]
        left, right = (half.dtype.width for half in halves)
        width = max(left, right)
        first, second = (
            half if size == width else self.shuffle(half, [min(lane, size - 1) for lane in range(width)])
            for half, size in zip(halves, (left, right), strict=True)
        )
        return self.shuffle(first, [*range(left), *range(width, width + right)], second)
