"""What a kernel computes at each element, apart from where its operands lie."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import tensorcore.ir as ir
from tensorcore.backends.cuda import sources
from tensorcore.backends.cuda.access import Port
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.backends.cuda.values import Parts, convert, joined, part_types
from tensorcore.formula.lowering import lower
from tensorcore.formula.terms import Formula
from tensorcore.ir.cuda.renderer import prelude
from tensorcore.ir.graph import walk
from tensorcore.ir.node import UOp
from tensorcore.ir.operations import parts_of
from tensorcore.ir.passes.arithmetic import cost_of
from tensorcore.spec.dtypes import DType

_MOST_FORMULAS = 1024
# A vector of more operations than this is bound by arithmetic, so a wider one would only take longer to compile.
_MOST_VECTOR_COST = 512


class Computation:
    """A function from elements of the types `inputs` to those of `outputs`, written in the IR for any vector width.

    Kernels are cached by this object's identity, so keep it for as long as it is in use.
    """

    def __init__(
        self, function: Callable[..., Sequence[Parts]], inputs: Sequence[DType], outputs: Sequence[DType]
    ) -> None:
        self.function = function
        self.inputs = tuple(inputs)
        self.outputs = tuple(outputs)

    def at(self, ports: Sequence[Port], position: Sequence[UOp], width: int) -> Sequence[Parts]:
        """The outputs for the operands behind `ports`, which are cast to the inputs' types."""
        pairs = zip(ports, self.inputs, strict=True)
        return self.function(*(convert(port.load(position, width), port.dtype, dtype) for port, dtype in pairs))

    @functools.cached_property
    def cost(self) -> int:
        """Roughly the instructions for one element."""
        inputs = [
            tuple(ir.scalar(f"{number} {i}", part) for i, part in enumerate(part_types(dtype)))
            for number, dtype in enumerate(self.inputs)
        ]
        nodes = walk([part for output in self.function(*inputs) for part in output])
        return 1 + sum(map(cost_of, nodes))

    @property
    def most_lanes(self) -> int:
        return 1 << max(0, (_MOST_VECTOR_COST // self.cost).bit_length() - 1)


@functools.cache
def unchanged(*dtypes: DType) -> Computation:
    """The computation that hands on its inputs."""
    return Computation(lambda *inputs: inputs, dtypes, dtypes)


@functools.lru_cache(maxsize=_MOST_FORMULAS)
def computation_of(formula: Formula) -> Computation:
    def function(*inputs: Parts) -> list[Parts]:
        return list(map(parts_of, lower(formula, list(map(joined, inputs)))))

    return Computation(function, formula.inputs, formula.output_types)


def to_kernel(name: str, rendered: str, *walks: str) -> Kernel:
    """Rendered code, behind what it calls: the instructions, the renderer's prelude, and the files named in `walks`."""
    return Kernel(name, "\n".join([sources.read("ptx.cuh"), prelude(), *map(sources.read, walks), rendered]))
