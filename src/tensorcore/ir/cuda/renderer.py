"""Writes IR as CUDA C++: a whole kernel, or the bodies of device functions for a hand-written one to call.

It takes the IR that the backend writes: arithmetic on vectors, with plain loads and stores of flat buffers, in loops
that carry no value. Every lane becomes a variable of its own, and only loads and stores keep them together. A kernel
is a group of parallel loops, which the threads of a one-dimensional grid of any size share. No access is checked.

The text needs `prelude` in front of it, and the namespace `ptx`, in which the backend wraps single instructions.
Only numbers and the names in this package reach the text: nothing that an author wrote does.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import resources
from typing import TypeAlias

from tensorcore.ir.cuda.expressions import arithmetic, literal, stored_type_of, type_of
from tensorcore.ir.dtypes import void
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op
from tensorcore.ir.passes import lower
from tensorcore.ir.passes.arithmetic import SUBROUTINES, body_of, inline_functions, lower_arithmetic, subroutine
from tensorcore.ir.schedule import Block, schedule

_PASSES = (inline_functions, lower_arithmetic)

# The C++ for each lane of each node in scope. A buffer or a pointer has one entry, which is an address.
Names: TypeAlias = dict[UOp, Sequence[str]]


def declaration(source: UOp, name: str) -> str:
    """A scalar or a buffer's address, as a parameter or a member."""
    return f"{stored_type_of(source.dtype)}* {name}" if source.op is Op.BUFFER else f"{type_of(source.dtype)} {name}"


@functools.cache
def prelude() -> str:
    return resources.files(__package__).joinpath("prelude.cuh").read_text()


def render(kernel: UOp, name: str, *, aligned: Collection[UOp] = ()) -> str:
    """The source of the ``__global__`` function `name`, whose parameters are the kernel's scalars and buffers.

    The caller vouches for the buffers in `aligned`: each vector that is loaded from or stored to one has a power of
    two of lanes, and starts at a multiple of its size or of 16 bytes. Such a vector moves in wide instructions.
    """
    (lowered,) = lower(kernel, _PASSES)
    module = Module(aligned)
    names = {source: f"s{number}" for number, source in enumerate(kernel.src[1:])}
    declared = ", ".join(declaration(*parameter) for parameter in names.items())
    function = _Function(module)
    function.do("const i64 worker = i64(blockIdx.x) * blockDim.x + threadIdx.x;")
    function.do("const i64 workers = i64(gridDim.x) * blockDim.x;")
    function.block(schedule(lowered.src[0]), {source: [text] for source, text in names.items()})
    return module.text(f'extern "C" __global__ void {name}({declared}) {function.text()}')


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
        lowered = [lower(root, _PASSES)[0] for root in roots]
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

    def block(self, block: Block, names: Names) -> None:
        for node in block.values:
            if node not in names:
                names[node] = self.compute(node, names)
        for node in block.effects:
            if node.op is Op.END:
                self.loop(node.src[0], block.bodies[node], names)
            else:
                self.store(node, names)

    def loop(self, loop: UOp, body: Block, names: Names) -> None:
        index = next(self.names)
        start, step = ("worker", "workers") if loop.arg.parallel else ("0", "1")
        if loop.arg.parallel:
            # A thread rarely goes round twice, and would spend a division on counting the rounds.
            self.do("#pragma unroll 1")
        self.do(f"for (i64 {index} = {start}; {index} < {names[loop.src[0]][0]}; {index} += {step}) {{")
        self.block(body, names | {loop: [index]})
        self.do("}")

    def compute(self, node: UOp, names: Names) -> Sequence[str]:
        operands = [names[source] for source in node.src]
        kind = f"const {type_of(node.dtype)}"
        match node.op:
            case Op.CONST:
                return [literal(node.arg, node.dtype)]
            case Op.INDEX:
                (buffer,), (index,) = operands
                return [self.define("const auto", f"{buffer} + {index}")]
            case Op.LOAD:
                ((elements,),) = operands
                if run := self.run_type(node.src[0]):
                    elements = self.define("const auto", f"*reinterpret_cast<const {run}*>({elements})") + ".lane"
                return [self.define(kind, f"{elements}[{lane}]") for lane in range(node.dtype.width)]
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

    def store(self, node: UOp, names: Names) -> None:
        (address,), lanes = (names[source] for source in node.src)
        if run := self.run_type(node.src[0]):
            self.do(f"*reinterpret_cast<{run}*>({address}) = {{{{{', '.join(lanes)}}}}};")
            return
        for number, lane in enumerate(lanes):
            self.do(f"{address}[{number}] = {lane};")
