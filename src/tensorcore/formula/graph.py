"""A recorded function as plain data. It holds no sizes, and can be hashed, pickled and sent to a worker."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tensorcore._kernels import NumberTypeChanged, from_number
from tensorcore.spec.dtypes import DType, Number, Shape
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import Reduction
from tensorcore.spec.targets import check_out

# The (argument, axis) pairs whose lengths broadcast to this one. With none, it is 1 in every call.
Extent: TypeAlias = frozenset[tuple[int, int]]
Extents: TypeAlias = tuple[Extent, ...]
ONE: Extent = frozenset()


class Literal:
    """A number that compares by its spelling, which tells -0.0 from 0.0, and NaN from nothing."""

    def __init__(self, value: Number) -> None:
        self.value, self.spelling = value, hex(value) if type(value) is int else repr(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and other.spelling == self.spelling

    def __hash__(self) -> int:
        return hash(self.spelling)

    def __repr__(self) -> str:
        return self.spelling


class Reducing(NamedTuple):
    row: Reduction
    axes: tuple[int, ...]
    compute: DType
    keepdims: bool

    def shape_of(self, operand: Extents) -> Extents:
        kept = (None if axis in self.axes else extent for axis, extent in enumerate(operand))
        return tuple(extent or ONE for extent in kept if self.keepdims or extent is not None)


class Node(NamedTuple):
    """One value. `sources` are the positions of earlier nodes.

    A Python number has its class for a `dtype`, and one of these for its `op`: "parameter" (`arg` is its position),
    "literal" (a Literal), "extent" (an Extent), or "python" (a name in PYTHON_OPERATIONS).

    An array is one of: "argument" (its position), "constant" (a Literal), "number" (its source, a Python number, as a
    0-d array), "expand" (where the source's axes lie among new ones of length one), "reduce" (a Reducing), "cast",
    or an operation's name. Promotion is done: the sources have the types of one of the operation's signatures.
    """

    op: str
    dtype: Any
    shape: Extents = ()
    sources: tuple[int, ...] = ()
    arg: Any = None

    @property
    def is_number(self) -> bool:
        return isinstance(self.dtype, type)


def _power(kind: type, base: Any, exponent: Any) -> Any:
    result = base**exponent
    if type(result) is not kind:
        raise NumberTypeChanged
    return result


# The type of a power depends on the values, as in 10**-3 and (-1.0)**0.5. So a node names the type that was traced.
POWERS = {f"{kind.__name__} power": functools.partial(_power, kind) for kind in (int, float, complex)}


def checked_exponent(exponent: int) -> int:
    if exponent < 0:
        raise ValueError(f"power: integers cannot take the negative power {exponent}; convert them with astype")
    return exponent


PYTHON_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{row.name: getattr(operator, row.operator) for row in OPERATIONS.values() if row.operator},
    **POWERS,
    "clamp": lambda number, low, high: min(max(number, low), high),
    "exponent": checked_exponent,
}


def function_of(node: Node) -> Callable[..., Any]:
    """What computes a "python" or "number" node from its sources."""
    return PYTHON_OPERATIONS[node.arg] if node.op == "python" else functools.partial(from_number, node.dtype)


def broadcast_extents(shapes: Iterable[Extents]) -> Extents:
    last_first = itertools.zip_longest(*map(reversed, shapes), fillvalue=ONE)
    return tuple([ONE.union(*extents) for extents in last_first])[::-1]


def _length_of(extent: Extent, arguments: Sequence[Any]) -> int:
    places = sorted(extent)
    lengths = {int(arguments[position].shape[axis]) for position, axis in places} - {1}
    if len(lengths) > 1:
        listed = " and ".join(
            f"axis {axis} of argument {position}, of shape {arguments[position].shape}," for position, axis in places
        )
        raise ValueError(f"fuse: {listed} cannot be broadcast together; add an axis with x[:, None] if one is missing")
    return lengths.pop() if lengths else 1


class Graph(NamedTuple):
    """The first nodes are the arguments, in order. Every other node is needed for a result, or is a power."""

    nodes: tuple[Node, ...]
    arity: int
    results: tuple[int, ...]
    returns_tuple: bool

    def extents(self) -> dict[Extent, str | None]:
        """Each extent, with the name of a reduction that cannot do with a length of 0 there."""
        found: dict[Extent, str | None] = {extent: None for node in self.nodes for extent in node.shape}
        for node in self.nodes:
            if node.op == "extent":
                found.setdefault(node.arg)
            elif node.op == "reduce" and node.arg.row.needs_values:
                found.update({self.nodes[node.sources[0]].shape[axis]: node.arg.row.name for axis in node.arg.axes})
        return found

    def measure(self, arguments: Sequence[Any]) -> dict[Extent, int]:
        """The length of each extent in a call, or a ValueError if the arguments' shapes do not fit."""
        lengths = {}
        for extent, reduction in self.extents().items():
            lengths[extent] = _length_of(extent, arguments)
            if reduction and lengths[extent] == 0:
                position, axis = next(place for place in sorted(extent) if arguments[place[0]].shape[place[1]] == 0)
                raise ValueError(
                    f"fuse: {reduction} has no values to choose from: argument {position}, of shape "
                    f"{arguments[position].shape}, is empty along axis {axis}"
                )
        return lengths

    def numbers(self, arguments: Sequence[Any]) -> dict[int, Any]:
        """The value in a call of each node that is a Python number, or is made of one."""
        values: dict[int, Any] = {}
        for position, node in enumerate(self.nodes):
            if node.op in ("python", "number"):
                values[position] = function_of(node)(*(values[source] for source in node.sources))
            elif node.op == "literal":
                values[position] = node.arg.value
            elif node.op == "extent":
                values[position] = _length_of(node.arg, arguments)
            elif node.op == "parameter":
                values[position] = arguments[position]
        return values

    def result_shapes(self, arguments: Sequence[Any]) -> list[Shape]:
        lengths = self.measure(arguments)
        return [tuple(lengths[extent] for extent in self.nodes[result].shape) for result in self.results]

    def check_outs(self, arguments: Sequence[Any], outs: tuple[Any, ...]) -> None:
        if len(outs) != len(self.results):
            raise ValueError(
                f"fuse: the function has {len(self.results)} results but out has {len(outs)}; "
                "give a tuple with an array or None for each"
            )
        for result, shape, out in zip(self.results, self.result_shapes(arguments), outs, strict=True):
            check_out("fuse", out, self.nodes[result].dtype, shape)
        for a, b in itertools.combinations((out for out in outs if out is not None), 2):
            if type(a) is type(b) and (np.shares_memory(a, b) if isinstance(a, np.ndarray) else a.overlaps(b)):
                raise ValueError("fuse: two of the arrays in out overlap; give each result memory of its own")


def live_graph(nodes: Sequence[Node], arity: int, results: Sequence[int], returns_tuple: bool) -> Graph:
    """The graph of the arguments and of what `results` need."""
    # The function may have branched on the type of a power, so each call checks even those that no result needs.
    powers = (position for position, node in enumerate(nodes) if node.op == "python" and node.arg in POWERS)
    live = {*range(arity), *results, *powers}
    for position in reversed(range(len(nodes))):
        if position in live:
            live.update(nodes[position].sources)
    moved = {old: new for new, old in enumerate(sorted(live))}
    kept = tuple(nodes[old]._replace(sources=tuple([moved[source] for source in nodes[old].sources])) for old in moved)
    return Graph(kept, arity, tuple(moved[result] for result in results), returns_tuple)


def numbers_at(nodes: Sequence[Node], positions: Sequence[int], arguments: Sequence[Any]) -> list[Any]:
    """The values that the Python numbers at `positions` have in a call."""
    graph = live_graph(nodes, len(arguments), positions, returns_tuple=True)
    numbers = graph.numbers(arguments)
    return [numbers[result] for result in graph.results]
