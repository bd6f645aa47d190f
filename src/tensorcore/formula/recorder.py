"""Writes the nodes of a graph, with promotion and broadcasting spelled out. A node is named by its position."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore._kernels import from_number
from tensorcore.formula.graph import ONE, PYTHON_OPERATIONS, Literal, Node, Reducing, broadcast_extents, numbers_at
from tensorcore.spec import promotion
from tensorcore.spec.dtypes import DType, Number, kind_of
from tensorcore.spec.elementwise import MOST_LITERAL_EXPONENT, Compute, Elementwise
from tensorcore.spec.operations import OPERATIONS, short_cut_of
from tensorcore.spec.promotion import BOOL, Signature
from tensorcore.spec.reductions import Reduction


class Recorder:
    def __init__(self, arguments: Sequence[Any], name: str = "fuse") -> None:
        self.arguments = arguments  # Those of the call that is being recorded.
        self.name = name
        self.nodes: list[Node] = []
        self._positions: dict[Node, int] = {}

    def add(self, node: Node) -> int:
        position = self._positions.setdefault(node, len(self.nodes))
        if position == len(self.nodes):
            self.nodes.append(node)
        return position

    def argument(self, dtype: DTypeLike, ndim: int) -> int:
        """The next argument, which is an array. Arguments come before all other nodes."""
        position = len(self.nodes)
        shape = tuple(frozenset({(position, axis)}) for axis in range(ndim))
        return self.add(Node("argument", promotion.arithmetic_type(self.name, dtype), shape, arg=position))

    def parameter(self, kind: type) -> int:
        """The next argument, which is a Python number."""
        return self.add(Node("parameter", kind, arg=len(self.nodes)))

    def literal(self, value: Number) -> int:
        return self.add(Node("literal", type(value), arg=Literal(value)))

    def constant(self, value: Number, dtype: DType) -> int:
        return self.add(Node("constant", dtype, arg=Literal(from_number(dtype, value).item())))

    def extent(self, position: int, axis: int) -> int:
        """The length of a node's axis, as a Python number."""
        extent = self.nodes[position].shape[axis]
        return self.add(Node("extent", int, arg=extent)) if extent else self.literal(1)

    def known(self, position: int) -> Any:
        """The node's value if it is fixed, else None."""
        node = self.nodes[position]
        return node.arg.value if node.op in ("literal", "constant") else None

    def python(self, op: str, *sources: int) -> int:
        """Python's own arithmetic on its numbers, which is done before each call unless they are all literals."""
        values = [self.known(source) for source in sources]
        if None not in values:
            return self.literal(PYTHON_OPERATIONS[op](*values))
        if op in OPERATIONS and OPERATIONS[op].exponents:
            base, exponent = numbers_at(self.nodes, sources, self.arguments)
            kind = type(base**exponent)
            return self.add(Node("python", kind, (), sources, f"{kind.__name__} power"))
        kind = type(PYTHON_OPERATIONS[op](*(self.nodes[source].dtype(1) for source in sources)))
        return self.add(Node("python", kind, (), sources, op))

    def cast(self, position: int, dtype: DType) -> int:
        node = self.nodes[position]
        if node.is_number and not promotion.holds(dtype, node.dtype):
            return self.cast(self.as_array(position), dtype)
        if node.op == "literal":
            return self.constant(node.arg.value, dtype)
        if node.is_number:
            return self.add(Node("number", dtype, (), (position,)))
        return position if node.dtype == dtype else self.add(Node("cast", dtype, node.shape, (position,)))

    def as_array(self, position: int) -> int:
        node = self.nodes[position]
        return self.cast(position, np.dtype(node.dtype)) if node.is_number else position

    def expand(self, position: int, ndim: int, places: tuple[int, ...]) -> int:
        node = self.nodes[position]
        if ndim == len(node.shape):
            return position
        extents = dict(zip(places, node.shape, strict=True))
        shape = tuple(extents.get(axis, ONE) for axis in range(ndim))
        return self.add(Node("expand", node.dtype, shape, (position,), places))

    def call(self, op: str, *sources: int, dtype: DTypeLike | None = None) -> int:
        """The elementwise operation of that name."""
        row = OPERATIONS[op]
        signature = promotion.resolve(op, row, [self.nodes[source].dtype for source in sources], dtype)
        return self.apply(row, signature, sources)

    def apply(self, row: Elementwise, signature: Signature, sources: Sequence[int]) -> int:
        if row.exponents:
            return self._power(row, signature, *sources)
        numbers = [source for source in sources if self.nodes[source].dtype is int]
        if row.compute is Compute.BY_VALUE and len(numbers) == 1 and kind_of(signature.inputs[0]) in "iu":
            return self._compare(row, signature, sources, numbers[0])
        return self._apply(row, signature, sources)

    def _apply(self, row: Elementwise, signature: Signature, sources: Sequence[int]) -> int:
        operands = tuple(map(self.cast, sources, signature.inputs))
        if row.cost == 0:
            return operands[0]
        shape = broadcast_extents(self.nodes[operand].shape for operand in operands)
        return self.add(Node(row.name, signature.result, shape, operands))

    def _compare(self, row: Elementwise, signature: Signature, sources: Sequence[int], number: int) -> int:
        """A Python integer beyond the type's range stands to every value as it does to the nearest one."""
        limits = np.iinfo(signature.inputs[0])
        nearest = self.python("clamp", number, self.literal(limits.min), self.literal(limits.max))
        within = self._apply(row, signature, [nearest if source == number else source for source in sources])
        if nearest == number:
            return within
        beyond = self.python(row.name, *(number if source == number else nearest for source in sources))
        return self.call("where", self.python("equal", nearest, number), within, beyond)

    def _power(self, row: Elementwise, signature: Signature, base: int, exponent: int) -> int:
        compute, known = signature.result, self.known(exponent)
        if kind_of(compute) == "c" and known in range(-MOST_LITERAL_EXPONENT, MOST_LITERAL_EXPONENT + 1):
            return self._complex_power(self.cast(base, compute), int(known.real))
        if kind_of(compute) == "i" and (known is not None or self.nodes[exponent].is_number):
            exponent = self.python("exponent", exponent)
        if (short_cut := short_cut_of(row, known, kind_of(compute))) is not None:
            return self._apply(short_cut, promotion.signature_for(short_cut, compute), [base, exponent])
        return self._apply(row, signature, [base, exponent])

    def _complex_power(self, base: int, count: int) -> int:
        """By repeated products. The body for any exponent has the same bits."""
        compute = self.nodes[base].dtype
        one = self.constant(1, compute)
        if count == 0:
            return self.call("where", self.constant(True, BOOL), one, base)
        result = base
        for bit in bin(abs(count))[3:]:
            result = self.call("multiply", result, result)
            if bit == "1":
                result = self.call("multiply", result, base)
        if count > 0:
            return result
        undefined = self.constant(complex(math.nan, math.nan), compute)
        return self.call("where", base, self.call("divide", one, result), undefined)

    def reduce(
        self, row: Reduction, position: int, axes: tuple[int, ...], dtype: DTypeLike | None, keepdims: bool
    ) -> int:
        position = self.as_array(position)
        compute, result = promotion.resolve_reduction(row, self.nodes[position].dtype, dtype)
        reducing = Reducing(row, axes, promotion.arithmetic_type(row.name, compute), keepdims)
        return self.add(Node("reduce", result, reducing.shape_of(self.nodes[position].shape), (position,), reducing))
