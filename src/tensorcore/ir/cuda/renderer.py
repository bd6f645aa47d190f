"""Writes IR as CUDA C++: a whole kernel, or the bodies of device functions for a hand-written one to call.

Every lane of a vector becomes a variable of its own, and only loads and stores keep them together. A kernel runs on a
one-dimensional grid of any size, whose threads share each outermost parallel loop; the first does everything else.
No access is checked against its buffer.

The text needs `prelude` in front of it, and the namespace `ptx`, in which the backend wraps single instructions.
Only numbers and the names in this package reach the text: nothing that an author wrote does.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import resources
from typing import NamedTuple, TypeAlias

from tensorcore.ir.cuda.expressions import arithmetic, literal, stored_type_of, type_of
from tensorcore.ir.dtypes import void
from tensorcore.ir.graph import walk
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op
from tensorcore.ir.passes import PASSES, Pass, lower
from tensorcore.ir.passes.arithmetic import SUBROUTINES, body_of, inline_functions, lower_arithmetic, subroutine
from tensorcore.ir.schedule import Block, schedule

# All that a graph needs if it is made of plain vectors on one device.
ARITHMETIC_PASSES = (inline_functions, lower_arithmetic)

# The C++ for each lane of each node in scope. A buffer or a pointer has one entry, which is an address.
Names: TypeAlias = dict[UOp, Sequence[str]]


class Parameter(NamedTuple):
    """What a launch passes: a scalar's value, a buffer's address, or its size or stride (in elements) as an int64."""

    source: UOp
    field: str  # "value", "address", "size" or "stride"
    axis: int = 0


def parameters_of(kernel: UOp) -> list[Parameter]:
    """The parameters of the rendered `kernel`, in order. Sizes that it does not use and strides of 1 are left out."""
    sizes = {(node.src[0], node.arg) for node in walk([kernel]) if node.op is Op.SIZE}
    parameters = []
    for source in kernel.src[1:]:
        parameters.append(Parameter(source, "value" if source.op is Op.SCALAR else "address"))
        for axis in range(0 if source.op is Op.SCALAR else source.arg.rank):
            parameters += [Parameter(source, "size", axis)] * ((source, axis) in sizes)
            parameters += [Parameter(source, "stride", axis)] * _has_stride(source, axis)
    return parameters


def _has_stride(buffer: UOp, axis: int) -> bool:
    return bool(buffer.arg.strided or axis < buffer.arg.rank - 1)


def declaration(source: UOp, name: str) -> str:
    """A scalar or a buffer's address, as a parameter or a member."""
    return f"{stored_type_of(source.dtype)}* {name}" if source.op is Op.BUFFER else f"{type_of(source.dtype)} {name}"


@functools.cache
def prelude() -> str:
    return resources.files(__package__).joinpath("prelude.cuh").read_text()


def render(kernel: UOp, name: str, *, aligned: Collection[UOp] = (), passes: Sequence[Pass] = PASSES) -> str:
    """The source of the ``__global__`` function `name`, for a kernel that runs on one device.

    The caller vouches for the buffers in `aligned`: each vector that is loaded from or stored to one has a power of
    two of lanes, and starts at a multiple of its size or of 16 bytes. Such a vector moves in wide instructions.
    """
    (lowered,) = lower(kernel, passes)
    module = Module(aligned)
    names = {source: f"s{number}" for number, source in enumerate(kernel.src[1:])}
    declared = [
        f"i64 {names[source]}_{field}{axis}" if field in ("size", "stride") else declaration(source, names[source])
        for source, field, axis in parameters_of(kernel)
    ]
    function = _Function(module)
    function.kernel(lowered.src[0], {source: [text] for source, text in names.items()})
    return module.text(f'extern "C" __global__ void {name}({", ".join(declared)}) {function.text()}')


class Module:
    """One translation unit, which collects the subroutines that its functions call."""

    def __init__(self, aligned: Collection[UOp] = ()) -> None:
        self.aligned = aligned
        self.definitions: dict[str, str] = {}

    def text(self, *parts: str) -> str:
        return "\n".join([*self.definitions.values(), *parts, ""])

    def body(self, given: Mapping[UOp, str], roots: Iterable[UOp]) -> str:
        """A function's body, which has the effects among `roots`, and returns the others in braces.

        `given` has the C++ for each scalar and buffer. The values are returned lane by lane: first lane 0 of each.
        """
        function = _Function(self)
        lowered = [lower(root, ARITHMETIC_PASSES)[0] for root in roots]
        names: Names = {source: [text] for source, text in given.items()}
        for root in lowered:
            function.block(schedule(root), names)
        if lanes := list(zip(*(names[root] for root in lowered if root.dtype != void), strict=True)):
            function.do(f"return {{{', '.join(itertools.chain(*lanes))}}};")
        return function.text()

    def subroutine(self, node: UOp) -> str:
        dtype = node.dtype.scalar
        name, call = subroutine(node, dtype)
        if name not in self.definitions:
            parameters, body = call.src, body_of(call)
            names: Names = {parameter: [f"p{number}"] for number, parameter in enumerate(parameters)}
            declared = ", ".join(declaration(parameter, names[parameter][0]) for parameter in parameters)
            function = _Function(self)
            function.block(schedule(body), names)
            function.do(f"return {names[body][0]};")
            self.definitions[name] = f"__device__ __noinline__ {type_of(dtype)} {name}({declared}) {function.text()}"
        return name


class _Function:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.lines = ["{"]
        self.depth = 1
        self.names = (f"v{number}" for number in itertools.count())

    def text(self) -> str:
        return "\n".join([*self.lines, "}"])

    def do(self, statement: str) -> None:
        self.depth -= statement == "}"
        self.lines.append("  " * self.depth + statement)
        self.depth += statement.endswith("{")

    def define(self, kind: str, expression: str) -> str:
        name = next(self.names)
        self.do(f"{kind} {name} = {expression};")
        return name

    def kernel(self, effect: UOp, names: Names) -> None:
        self.do("const i64 worker = i64(blockIdx.x) * blockDim.x + threadIdx.x;")
        self.do("const i64 workers = i64(gridDim.x) * blockDim.x;")
        block = schedule(effect)
        self.values(block, names)
        for node in block.effects:
            if node.op is Op.END and node.src[0].arg.parallel:
                self.loop(node, block.bodies[node], names, "worker", "workers")
            else:
                self.do("if (worker == 0) {")
                self.effect(node, block, names)
                self.do("}")

    def block(self, block: Block, names: Names) -> None:
        self.values(block, names)
        for node in block.effects:
            self.effect(node, block, names)

    def values(self, block: Block, names: Names) -> None:
        for node in block.values:
            if node not in names:
                names[node] = (
                    self.loop(node, block.bodies[node], names) if node in block.bodies else self.compute(node, names)
                )

    def effect(self, node: UOp, block: Block, names: Names) -> None:
        if node.op is Op.END:
            self.loop(node, block.bodies[node], names)
        else:
            self.store(node, names)

    def loop(self, node: UOp, body: Block, names: Names, start: str = "0", step: str = "1") -> list[str]:
        """An END, or a REDUCE, whose result this returns."""
        reduces, index = node.op is Op.REDUCE, next(self.names)
        loop = node.src[0].src[0] if reduces else node.src[0]
        running = [self.define(type_of(node.dtype), lane) for lane in names[node.src[0].src[1]]] if reduces else []
        # A loop may reuse a range that is open, and then computes again what depends on it.
        again = set(body.values)
        inner = {other: lanes for other, lanes in names.items() if other not in again} | {loop: [index]}
        if reduces:
            inner[node.src[0]] = running
        if step != "1":
            # A thread rarely goes round twice, and would spend a division on counting the rounds.
            self.do("#pragma unroll 1")
        self.do(f"for (i64 {index} = {start}; {index} < {names[loop.src[0]][0]}; {index} += {step}) {{")
        self.block(body, inner)
        if reduces:
            # The next value may be a shuffle of this one, so all of it is read before any is written.
            following = [self.define(f"const {type_of(node.dtype)}", lane) for lane in inner[node.src[1]]]
            for variable, lane in zip(running, following, strict=True):
                self.do(f"{variable} = {lane};")
        self.do("}")
        return running

    def compute(self, node: UOp, names: Names) -> Sequence[str]:
        operands = [names[source] for source in node.src]
        kind = f"const {type_of(node.dtype)}"
        match node.op:
            case Op.CONST:
                return [literal(node.arg, node.dtype)]
            case Op.SIZE:
                return [f"{operands[0][0]}_size{node.arg}"]
            case Op.INDEX:
                (buffer,), *indices = operands
                steps = [
                    f"{index} * {buffer}_stride{axis}" if _has_stride(node.src[0], axis) else index
                    for axis, (index,) in enumerate(indices)
                ]
                return [self.define("const auto", " + ".join([buffer, *steps]))]
            case Op.LOAD:
                return [self.define(kind, lane) for lane in self.load(node, *operands)]
            case Op.VECTORIZE | Op.CAT:
                return list(itertools.chain(*operands))
            case Op.GEP:
                return [operands[0][lane] for lane in node.arg]
        lanes = list(zip(*operands, strict=True))
        if node.op in SUBROUTINES:
            name = self.module.subroutine(node)
            computed = {lane: f"{name}({', '.join(lane)})" for lane in lanes}
        elif node.op is Op.RARE:
            name = self.module.subroutine(node)
            computed = {lane: f"{lane[0]} ? {name}({', '.join(lane[2:])}) : {lane[1]}" for lane in lanes}
        else:
            computed = {lane: arithmetic(node, lane) for lane in lanes}
        variables = {lane: self.define(kind, expression) for lane, expression in computed.items()}
        return [variables[lane] for lane in lanes]

    def run_type(self, pointer: UOp) -> str | None:
        """The type that moves all of a pointer's lanes at once, if it is aligned for that."""
        wide = pointer.dtype.width > 1 and pointer.src[0] in self.module.aligned
        return f"Run<{stored_type_of(pointer.dtype)}, {pointer.dtype.width}>" if wide else None

    def load(self, node: UOp, address: Sequence[str], gate: Sequence[str] = (), other: Sequence[str] = ()) -> list[str]:
        elements = address[0]
        if not gate and (run := self.run_type(node.src[0])):
            elements = self.define("const auto", f"*reinterpret_cast<const {run}*>({elements})") + ".lane"
        lanes = [f"{elements}[{lane}]" for lane in range(node.dtype.width)]
        return [f"{g} ? {lane} : {o}" for g, lane, o in zip(gate, lanes, other, strict=True)] if gate else lanes

    def store(self, node: UOp, names: Names) -> None:
        (address,), lanes, *gates = (names[source] for source in node.src)
        if not gates and (run := self.run_type(node.src[0])):
            self.do(f"*reinterpret_cast<{run}*>({address}) = {{{{{', '.join(lanes)}}}}};")
            return
        for number, lane in enumerate(lanes):
            self.do(f"{f'if ({gates[0][number]}) ' if gates else ''}{address}[{number}] = {lane};")
