"""Writes the nodes of a graph, with NumPy's promotion and broadcasting spelled out. A node is named by its position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import dtypes
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.dtypes import DType, Number, kind_of, name_of
from tensorcore.fusion.graph import (
    ONE,
    PYTHON_OPERATIONS,
    Literal,
    Node,
    Reduction,
    broadcast_extents,
    carried,
    numbers_at,
)
from tensorcore.ops.operands import compute_type
from tensorcore.ops.reductions import Axes, reduce_request

BOOL, INT8, UINT64, FLOAT64 = (np.dtype(name) for name in ("bool", "int8", "uint64", "float64"))
COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")
REAL_FUNCTIONS = ("sqrt", "exp", "log", "log1p", "tanh", "erf")

# The kinds of dtype that each elementwise operation computes in.
KINDS = {
    **dict.fromkeys(("add", "multiply", "minimum", "maximum", "absolute", *COMPARISONS), "buifc"),
    **dict.fromkeys(("subtract", "negative", "positive", "power", "square"), "uifc"),
    **dict.fromkeys(("floor_divide", "remainder"), "uif"),
    **dict.fromkeys(("bitwise_and", "bitwise_or", "bitwise_xor", "invert"), "bui"),
    **dict.fromkeys(("left_shift", "right_shift"), "ui"),
    **dict.fromkeys(REAL_FUNCTIONS, "f"),
    "divide": "fc",
}
_BOOL_AS_INT8 = ("power", "square", "floor_divide", "remainder", "left_shift", "right_shift")
_MOST_COMPLEX_POWER = 100  # Up to here NumPy multiplies too.


def _compute_type_of(op: str, common: DType) -> DType:
    if kind_of(common) in "bui" and op == "divide":
        return FLOAT64
    if kind_of(common) in "bui" and op in REAL_FUNCTIONS:
        return np.promote_types(common, np.float16)
    return INT8 if common == BOOL and op in _BOOL_AS_INT8 else common


def element_type(operation: str, dtype: DTypeLike) -> DType:
    found = dtypes.element_type(operation, dtype)
    if dtypes.is_128_bit(found):
        raise TypeError(f"{operation}: {name_of(found)} cannot be fused; reduce it outside the function")
    return found


class Recorder:
    def __init__(self, arguments: Sequence[Any]) -> None:
        self.arguments = arguments  # Those of the call that is being traced.
        self.nodes: list[Node] = []
        self._positions: dict[Node, int] = {}

    def add(self, node: Node) -> int:
        position = self._positions.setdefault(node, len(self.nodes))
        if position == len(self.nodes):
            self.nodes.append(node)
        return position

    def literal(self, value: Number) -> int:
        return self.add(Node("literal", type(value), arg=Literal.of(value)))

    def constant(self, value: Number, dtype: DType) -> int:
        # The kernels' own cast, so that a literal is rounded as it would be in an unfused call.
        rounded = REPRODUCIBLE._deliver(carried(dtype, value), np.empty((), dtype))
        return self.add(Node("constant", dtype, arg=Literal.of(rounded.item())))

    def known(self, position: int) -> Any:
        """The node's value if it is fixed, else None."""
        node = self.nodes[position]
        return node.arg.value if node.op in ("literal", "constant") else None

    def python(self, op: str, *sources: int) -> int:
        """Python's own arithmetic on its numbers, which is done before each call unless they are all literals."""
        values = [self.known(source) for source in sources]
        if None not in values:
            return self.literal(PYTHON_OPERATIONS[op](*values))
        if op == "power":
            base, exponent = numbers_at(self.nodes, sources, self.arguments)
            kind = type(base**exponent)
            return self.add(Node("python", kind, (), sources, f"{kind.__name__} power"))
        kind = type(PYTHON_OPERATIONS[op](*(self.nodes[source].dtype(1) for source in sources)))
        return self.add(Node("python", kind, (), sources, op))

    def cast(self, position: int, dtype: DType) -> int:
        node = self.nodes[position]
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

    def reduce(self, op: str, position: int, axis: Axes, dtype: DTypeLike | None, keepdims: bool) -> int:
        position = self.as_array(position)
        request = reduce_request(op, self.nodes[position], axis, dtype, keepdims)
        reduction = Reduction(op, request.axes, element_type(op, request.compute), bool(keepdims))
        shape = reduction.shape_of(self.nodes[position].shape)
        return self.add(Node("reduce", request.dtype, shape, (position,), reduction))

    def where(self, condition: int, chosen: int, otherwise: int) -> int:
        dtype = self._common_type("where", (chosen, otherwise), None)
        gate = self.cast(self.as_array(condition), BOOL)
        return self._apply("where", dtype, gate, self.cast(chosen, dtype), self.cast(otherwise, dtype))

    def elementwise(self, op: str, sources: Sequence[int], dtype: DTypeLike | None = None) -> int:
        compute = self._common_type(op, sources, dtype)
        if dtype is None:
            compute = _compute_type_of(op, compute)
        if kind_of(compute) not in KINDS[op]:
            # A cast would drop the imaginary parts, so it is no way out for a complex value.
            remedy = "do it outside and pass the result in" if compute.kind == "c" else "convert the values with astype"
            raise TypeError(f"fuse: {op} is not supported for {name_of(compute)}; {remedy}")
        if op in COMPARISONS:
            return self._compare(op, compute, *sources)
        if op == "power":
            return self._power(compute, *sources)
        operands = [self.cast(source, compute) for source in sources]
        if op == "positive":
            return operands[0]
        if op == "square":
            return self._apply("multiply", compute, *operands * 2)
        return self._apply(
            op, np.finfo(compute).dtype if op == "absolute" and compute.kind == "c" else compute, *operands
        )

    def _common_type(self, op: str, sources: Sequence[int], dtype: DTypeLike | None) -> DType:
        nodes = [self.nodes[source] for source in sources]
        return compute_type(op, [node.dtype(1) if node.is_number else node for node in nodes], dtype)

    def _apply(self, op: str, dtype: DType, *sources: int) -> int:
        shape = broadcast_extents(self.nodes[source].shape for source in sources)
        return self.add(Node(op, dtype, shape, sources))

    def _compare(self, op: str, compute: DType, *sources: int) -> int:
        """Integers compare by value, even where no one type holds both."""
        nodes = [self.nodes[source] for source in sources]
        arrays = [node.dtype for node in nodes if not node.is_number]
        if compute.kind in "iu" and len(arrays) == 1 and any(node.dtype is int for node in nodes):
            number, limits = sources[nodes[1].is_number], np.iinfo(compute)
            nearest = self.python("clamp", number, self.literal(limits.min), self.literal(limits.max))
            # A number beyond the type's range stands to every value as it does to the nearest.
            beyond = self.python(op, *(number if source == number else nearest for source in sources))
            within = self._apply(op, BOOL, *(self.cast(nearest if s == number else s, compute) for s in sources))
            return within if nearest == number else self.where(self.python("equal", nearest, number), within, beyond)
        if compute.kind == "f" and sorted(dtype.kind for dtype in arrays) == ["i", "u"]:
            signed = sources[nodes[1].dtype.kind == "i"]
            if_negative = PYTHON_OPERATIONS[op](*(-1 if source == signed else 0 for source in sources))
            unsigned = self._apply(op, BOOL, *(self.cast(source, UINT64) for source in sources))
            return self.where(self.elementwise("less", (signed, self.literal(0))), self.literal(if_negative), unsigned)
        return self._apply(op, BOOL, *(self.cast(source, compute) for source in sources))

    def _power(self, compute: DType, base: int, exponent: int) -> int:
        known, base = self.known(exponent), self.cast(base, compute)
        if compute.kind == "i" and known is not None:
            self.python("exponent", exponent)
        elif compute.kind == "i" and self.nodes[exponent].is_number:
            exponent = self.python("exponent", exponent)
        if compute.kind != "c":
            return self._apply("power", compute, base, self.cast(exponent, compute))
        if known not in range(-_MOST_COMPLEX_POWER, _MOST_COMPLEX_POWER + 1):
            raise TypeError(
                f"fuse: power of {compute} needs a whole literal exponent within ±{_MOST_COMPLEX_POWER}; "
                "compute other powers outside the function"
            )
        count, one = int(known.real), self.constant(1, compute)
        if count == 0:
            return self._apply("where", compute, self.constant(True, BOOL), one, base)
        result = base
        for bit in bin(abs(count))[3:]:
            result = self._apply("multiply", compute, result, result)
            if bit == "1":
                result = self._apply("multiply", compute, result, base)
        return result if count > 0 else self._apply("divide", compute, one, result)
