"""Writes an operation's body as C++ over the vectors of src/native/simd/, for the kernels that are built ahead of time.

Integers are unsigned in the text, where they wrap, and are read as signed only by the steps that care. So a body
that does not care has one text for both, and they share a kernel. A bool is a mask, as wide as the values that were
compared to make it.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from tensorcore.ir.dtypes import DType, limits
from tensorcore.ir.functions.complex_numbers import Complex
from tensorcore.ir.graph import walk
from tensorcore.ir.node import UOp, number_in
from tensorcore.ir.operations import Value, parts_of
from tensorcore.ir.ops import COMPARISONS, Op
from tensorcore.ir.passes.arithmetic import body_of, inline_functions, lower_arithmetic, subroutine

OPERATORS = {
    Op.ADD: "+", Op.SUB: "-", Op.DIV: "/", Op.AND: "&", Op.OR: "|", Op.XOR: "^", Op.NEG: "-",
    Op.NOT: "~", Op.LT: "<", Op.LE: "<=", Op.EQ: "==", Op.NE: "!=", Op.SHL: "<<", Op.SHR: ">>",
}  # fmt: skip
# These are in src/native/map/steps.hpp.
_FUNCTIONS = {
    Op.MUL: "times", Op.ABS: "absolute", Op.MIN: "least", Op.MAX: "greatest", Op.SQRT: "root", Op.FLOOR: "rounded_down",
    Op.FMA: "fused", Op.REMAINDER: "modulo", Op.SHL: "shifted_left", Op.SHR: "shifted_right",
}  # fmt: skip
# GCC would merge such an operand into a choice, and so miss the instruction for a minimum or a maximum.
_SEEN_THROUGH = frozenset({Op.CONST, Op.ABS})
_MINDS_SIGN = frozenset({Op.LT, Op.LE, Op.ABS, Op.MIN, Op.MAX, Op.SHR})


def lane_type(dtype: DType) -> str:
    return f"u{dtype.bits}" if dtype.kind != "f" else "float" if dtype.bits == 32 else "double"


def _vector(dtype: DType) -> str:
    return f"V<{lane_type(dtype)}>"


def _type_of(value: Value) -> str:
    return f"Parts<{_vector(value.re.dtype)}>" if isinstance(value, Complex) else _vector(value.dtype)


class _Writer:
    def __init__(self, widest: int, subroutines: dict[str, str]) -> None:
        self.widest = widest
        self.subroutines = subroutines
        self.lines: list[str] = []
        self.names: dict[UOp, str] = {}
        self.mask_bits: dict[UOp, int] = {}
        self.tests: dict[UOp, str] = {}  # For each RARE, the bool that says whether to call it.

    def define(self, node: UOp, expression: str) -> None:
        self.names[node] = f"v{len(self.lines)}"
        self.lines.append(f"const auto {self.names[node]} = {expression};")

    def any_lane(self, masks: str) -> str:
        return f"any_lane({masks})"

    def take(self, node: UOp, name: str) -> None:
        """A parameter. In memory, any byte but zero is a true bool."""
        if node.dtype.kind != "b":
            self.names[node] = name
            return
        self.mask_bits[node] = self.widest
        self.define(node, f"convert<u{self.widest}>({name}) != 0")

    def mask(self, node: UOp, bits: int) -> str:
        if node.op is Op.CONST:
            return f"all<i{bits}>({-node.arg})"
        return self.names[node] if self.mask_bits[node] == bits else f"convert<i{bits}>({self.names[node]})"

    def value(self, node: UOp, signed: bool = False) -> str:
        text = self.names[node] if node in self.names else self.constant(node)
        return f"V<i{node.dtype.bits}>({text})" if signed and node.dtype.kind == "i" else text

    def constant(self, node: UOp) -> str:
        dtype, number = node.dtype, number_in(node)
        if dtype.kind == "f" and math.isfinite(number):
            return f"all<{lane_type(dtype)}>({number!r})"
        bits = f"all<u{dtype.bits}>({node.arg:#x})"
        return f"{_vector(dtype)}({bits})" if dtype.kind == "f" else bits

    def result(self, node: UOp) -> str:
        return f"truth({self.mask(node, self.mask_bits[node])})" if node.dtype.kind == "b" else self.value(node)

    def step(self, node: UOp) -> str:
        source = node.src[-1].dtype
        if source.kind == "b" and node.dtype.kind == "b":
            return self.logic(node)
        if node.dtype.kind == "b":
            self.mask_bits[node] = source.bits
        if node.op is Op.WHERE:
            condition, chosen, other = self.mask(node.src[0], source.bits), *map(self.value, node.src[1:])
            return self.extreme(node) or f"{condition} ? {chosen} : {other}"
        if node.op is Op.RARE:
            return self.rarely(node)
        if node.op is Op.BITCAST:
            return f"{_vector(node.dtype)}({self.value(node.src[0])})"
        if node.op is Op.CAST:
            return self.cast(node.src[0], node.dtype)
        is_signed = node.op in _MINDS_SIGN and source.kind == "i"
        text = self.arithmetic(node, [self.value(operand, is_signed) for operand in node.src])
        return f"{_vector(node.dtype)}({text})" if is_signed and node.op not in COMPARISONS else text

    def extreme(self, node: UOp) -> str:
        """A choice between the two floats that it compares, which is one instruction. Empty for any other choice."""
        condition, chosen, other = node.src
        if node.dtype.kind != "f" or condition.op is not Op.LT or set(condition.src) != {chosen, other}:
            return ""
        operands = [f"opaque({self.value(x)})" if x.op in _SEEN_THROUGH else self.value(x) for x in (chosen, other)]
        return f"{'lower' if chosen is condition.src[0] else 'higher'}_or_second({', '.join(operands)})"

    def rarely(self, node: UOp) -> str:
        name, call = subroutine(node, node.dtype)
        if name not in self.subroutines:
            self.subroutines[name] = render(call.src, body_of(call), self.subroutines)
        arguments = [self.tests[node], self.mask(node.src[0], node.dtype.bits), *map(self.value, node.src[1:])]
        return f"rarely<{name}>({', '.join(arguments)})"

    def write(self, turn: list[UOp]) -> None:
        """Steps of which none needs another. Any that are rare share one test."""
        if rare := [node for node in turn if node.op is Op.RARE]:
            self.tests |= dict.fromkeys(rare, f"b{len(self.lines)}")
            masks = " | ".join(self.mask(node.src[0], rare[0].dtype.bits) for node in rare)
            self.lines.append(f"const bool {self.tests[rare[0]]} = {self.any_lane(masks)};")
        for node in turn:
            self.define(node, self.step(node))

    def arithmetic(self, node: UOp, operands: list[str]) -> str:
        if node.op in (Op.SHL, Op.SHR) and (count := number_in(node.src[1])) in range(node.dtype.bits):
            return f"{operands[0]} {OPERATORS[node.op]} {count}"
        if node.op in _FUNCTIONS:
            return f"{_FUNCTIONS[node.op]}({', '.join(operands)})"
        return f" {OPERATORS[node.op]} ".join(operands) if operands[1:] else OPERATORS[node.op] + operands[0]

    def logic(self, node: UOp) -> str:
        bits = self.mask_bits[node] = next(self.mask_bits[source] for source in node.src if source.op is not Op.CONST)
        masks = [self.mask(source, bits) for source in node.src]
        return "{} ? {} : {}".format(*masks) if node.op is Op.WHERE else self.arithmetic(node, masks)

    def cast(self, x: UOp, target: DType) -> str:
        if target.kind == "b":
            return f"{self.value(x)} != 0"
        if x.dtype.kind == "b":
            return f"{self.mask(x, target.bits)} ? all<{lane_type(target)}>(1) : all<{lane_type(target)}>(0)"
        if x.dtype.kind == "f" and target.kind != "f":
            low, high = limits(target)
            lane = f"{target.kind}{target.bits}"
            return f"{_vector(target)}(saturate<{lane}>({self.value(x)}, {float(low)!r}, {float(high + 1)!r}))"
        return f"convert<{lane_type(target)}>({self.value(x, signed=True)})"


class _WriterOfWays(_Writer):
    """Each step is taken for several vectors, of which the expression names number ``way``."""

    def define(self, node: UOp, expression: str) -> None:
        name = f"v{len(self.lines)}"
        self.names[node] = f"{name}[way]"
        self.lines.append(f"TC_STEP({name}, {expression});")

    def any_lane(self, masks: str) -> str:
        return f"any_way([&](int way) TC_LAMBDA {{ return {masks}; }})"


def _struct(writer: _Writer, result: str, declared: Sequence[str], returned: str) -> str:
    header = f"  static TC_INLINE {result} apply({', '.join(declared)}) {{"
    lines = [f"    {line}" for line in (*writer.lines, f"return {returned};")]
    return "\n".join([f": Body<{writer.widest // 8}> {{", header, *lines, "  }", "};"])


def render_in_ways(parameters: Sequence[UOp], result: UOp, subroutines: dict[str, str]) -> str:
    """As `render`, for a body of real floats that takes several vectors at a time."""
    root = lower_arithmetic(inline_functions(result, math.inf))
    order = walk([root])
    writer = _WriterOfWays(max(node.dtype.bits for node in order), subroutines)
    for number, parameter in enumerate(parameters):
        writer.take(parameter, f"x{number}[way]")
    for node in order:
        if node.src and node not in writer.names:
            writer.write([node])
    ways = f"Ways<{_vector(result.dtype)}>"
    declared = [f"{ways} x{number}" for number in range(len(parameters))]
    return _struct(writer, ways, declared, writer.names[root].removesuffix("[way]"))


def render(parameters: Sequence[Value], result: Value, subroutines: dict[str, str]) -> str:
    """What follows the name of a struct whose ``apply`` computes `result`. No value may be of half precision.

    The structs that it calls are added to `subroutines` by name, each after those that it calls itself.
    """
    roots = [lower_arithmetic(inline_functions(part, math.inf)) for part in parts_of(result)]
    given = [part for parameter in parameters for part in parts_of(parameter)]
    orders = [walk([root]) for root in roots]
    writer = _Writer(max(node.dtype.bits for node in itertools.chain(*orders, given)), subroutines)
    declared = []
    for number, parameter in enumerate(parameters):
        declared.append(f"{_type_of(parameter)} x{number}")
        fields = (".re", ".im") if isinstance(parameter, Complex) else ("",)
        for part, field in zip(parts_of(parameter), fields, strict=True):
            writer.take(part, f"x{number}{field}")
    # The parts take turns, so that the CPU has the steps of one to run while those of the other wait.
    for turn in itertools.zip_longest(*orders):
        steps = [node for node in dict.fromkeys(turn) if node is not None and node.src]
        writer.write([node for node in steps if node not in writer.names])
    returned = ", ".join(map(writer.result, roots))
    return _struct(writer, _type_of(result), declared, f"{{{returned}}}" if isinstance(result, Complex) else returned)
