"""UOp, the one node type, and the methods that build on a node."""

from __future__ import annotations

import functools
import math
import operator
import weakref
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeAlias

import numpy as np

from tensorcore._locks import Lock
from tensorcore._system import renew_in_forked_child
from tensorcore.errors import IRError
from tensorcore.ir import numerics
from tensorcore.ir.dtypes import DType, bool_, int64, is_value, limits, void
from tensorcore.ir.graph import closed_by, walk
from tensorcore.ir.ops import COMPARISONS, Axis, Op, as_axes
from tensorcore.ir.printer import format_graph
from tensorcore.ir.verifier import check_node
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS, Identity

Operand: TypeAlias = "UOp | float"

# Keys hold the ids of the sources, not the sources: the table must keep nothing alive. An id cannot be reused
# while the node that it keys is alive, because that node holds the source.
_interned: weakref.WeakValueDictionary[tuple[Any, ...], UOp] = weakref.WeakValueDictionary()
_interning = Lock()
# The table is whole between any two steps, so a fork need not wait for the lock.
renew_in_forked_child(_interning)

_FOLDS = {"sum": Op.ADD, "prod": Op.MUL, "max": Op.MAX, "min": Op.MIN, "and": Op.AND, "or": Op.OR, "xor": Op.XOR}


def _unary(op: Op, meaning: str) -> Callable[[UOp], UOp]:
    def method(self: UOp) -> UOp:
        return UOp(op, self.dtype, (self,))

    method.__doc__ = meaning
    return method


def _function(name: str) -> Callable[[UOp], UOp]:
    def method(self: UOp) -> UOp:
        return function(name, self)

    method.__doc__ = OPERATIONS[name].summary
    return method


def _binary(op: Op, meaning: str | None = None, *, swapped: bool = False) -> Callable[[UOp, Operand], UOp]:
    def method(self: UOp, other: Operand) -> UOp:
        return elementwise(op, other, self) if swapped else elementwise(op, self, other)

    method.__doc__ = meaning
    return method


class UOp:
    """A node of a kernel graph. Nodes are immutable and interned: equal graphs are the same object.

    Python's operators build arithmetic. The operands must have one element type; a Python number takes the
    type of the other operand, and a scalar is broadcast to meet a vector. ``==`` compares the nodes
    themselves, so the comparisons of values are spelled `eq` and `ne`.

    ``**`` of integers wraps. A negative exponent is refused if it is a Python number, and otherwise gives the
    truncated power. The rounded functions have C's results at zeros, infinities and NaN, and keep subnormals.

    Build nodes with the functions of `tensorcore.ir` and the methods here. The constructor and the fields `op`,
    `src`, `arg` and `free` are private: they spell out the compiler's own operations, which may change.

    Attributes
    ----------
    dtype : DType

    Examples
    --------
    >>> from tensorcore import ir
    >>> x = ir.scalar("x", ir.float32)
    >>> x * 2 + 1 is x * 2 + 1
    True
    >>> print((x * 2).broadcast(4).gep([3, 0]))
    %0: float32 = scalar 'x'
    %1: float32 = mul %0, 2.0
    %2: float32x4 = vectorize %1, %1, %1, %1
    %3: float32x2 = gep %2 (3, 0)
    """

    __slots__ = ("__weakref__", "arg", "dtype", "free", "op", "src")
    # Makes a NumPy scalar on the left defer to our reflected operators.
    __array_ufunc__ = None

    op: Op
    dtype: DType
    src: tuple[UOp, ...]  # The nodes that it is computed from.
    arg: Any  # What else defines it, such as the lanes of a `gep`.
    # The open ranges and accumulators, and the unrolled (axis, size) pairs, that it varies with.
    free: frozenset[UOp | Axis]

    def __new__(cls, op: Op, dtype: DType, src: tuple[UOp, ...] = (), arg: Any = None) -> UOp:
        key = (op, dtype, arg, *map(id, src))
        node = _interned.get(key)
        if node is not None:
            return node
        node, assign = object.__new__(cls), object.__setattr__
        assign(node, "op", op)
        assign(node, "dtype", dtype)
        assign(node, "src", as_nodes(op, src))
        assign(node, "arg", arg)
        assign(node, "free", _free_variables(node))
        check_node(node)
        with _interning:
            return _interned.setdefault(key, node)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a UOp is immutable, so {name!r} cannot be set; build a new node")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a UOp is immutable, so {name!r} cannot be deleted")

    def __bool__(self) -> NoReturn:
        raise TypeError("a UOp has no truth value until the kernel runs; use condition.where(a, b) or a gate")

    def __reduce__(self) -> tuple[Any, ...]:
        # A flat list, because pickle would recurse through the sources.
        position = {node: number for number, node in enumerate(walk([self]))}
        return _unflatten, ([(node.op, node.dtype, [position[s] for s in node.src], node.arg) for node in position],)

    def __repr__(self) -> str:
        return f"<UOp {self.op} of {self.dtype}>"

    def __str__(self) -> str:
        return format_graph(self)

    __add__, __radd__ = _binary(Op.ADD), _binary(Op.ADD, swapped=True)
    __sub__, __rsub__ = _binary(Op.SUB), _binary(Op.SUB, swapped=True)
    __mul__, __rmul__ = _binary(Op.MUL), _binary(Op.MUL, swapped=True)
    __truediv__, __rtruediv__ = _binary(Op.DIV), _binary(Op.DIV, swapped=True)
    __floordiv__, __rfloordiv__ = _binary(Op.FLOORDIV), _binary(Op.FLOORDIV, swapped=True)
    __mod__, __rmod__ = _binary(Op.MOD), _binary(Op.MOD, swapped=True)
    __and__, __rand__ = _binary(Op.AND), _binary(Op.AND, swapped=True)
    __or__, __ror__ = _binary(Op.OR), _binary(Op.OR, swapped=True)
    __xor__, __rxor__ = _binary(Op.XOR), _binary(Op.XOR, swapped=True)
    __lshift__, __rlshift__ = _binary(Op.SHL), _binary(Op.SHL, swapped=True)
    __rshift__, __rrshift__ = _binary(Op.SHR), _binary(Op.SHR, swapped=True)
    __lt__, __gt__ = _binary(Op.LT), _binary(Op.LT, swapped=True)
    __le__, __ge__ = _binary(Op.LE), _binary(Op.LE, swapped=True)
    __neg__ = _unary(Op.NEG, "The negative.")
    __abs__ = _unary(Op.ABS, "The absolute value.")
    __invert__ = _unary(Op.NOT, "The bitwise or logical complement.")
    eq = _binary(Op.EQ, "Whether the values are equal.")
    ne = _binary(Op.NE, "Whether the values differ.")
    minimum = _binary(Op.MIN, "The lesser value. NaN wins, and -0 is below +0.")
    maximum = _binary(Op.MAX, "The greater value. NaN wins, and +0 is above -0.")
    sqrt = _unary(Op.SQRT, "The square root, correctly rounded.")
    floor = _unary(Op.FLOOR, "The greatest whole number that is not above the value.")
    exp, log, log1p, tanh, erf = map(_function, ("exp", "log", "log1p", "tanh", "erf"))

    def __pow__(self, exponent: Operand) -> UOp:
        if not isinstance(exponent, UOp):
            if self.dtype.kind != "f" and exponent < 0:
                raise IRError(f"pow: {self.dtype} cannot take the negative power {exponent}; cast it to a float")
            # NumPy's shortcuts, which round correctly where the general power need not.
            if self.dtype.kind == "f" and exponent in (-1, 0.5, 1, 2):
                return {-1: 1 / self, 0.5: self.sqrt(), 1: self, 2: self * self}[exponent]
        return _power(self, exponent)

    def __rpow__(self, base: Operand) -> UOp:
        return _power(base, self)

    def fma(self, factor: Operand, addend: Operand) -> UOp:
        """``self * factor + addend``, rounded once. Nothing else is ever fused."""
        return elementwise(Op.FMA, self, factor, addend)

    def where(self, chosen: Operand, otherwise: Operand) -> UOp:
        """`chosen` where this condition holds, else `otherwise`. Both are computed."""
        width = max(node.dtype.width for node in (self, chosen, otherwise) if isinstance(node, UOp))
        dtype = _common_type(Op.WHERE, (chosen, otherwise)).vec(width)
        return UOp(Op.WHERE, dtype, (_meet(self, dtype), _meet(chosen, dtype), _meet(otherwise, dtype)))

    def cast(self, dtype: DType) -> UOp:
        """Each lane converted as by NumPy's ``astype``. Floats saturate an integer type, and NaN gives 0."""
        dtype = value_type("cast", dtype).vec(self.dtype.width)
        return self if dtype == self.dtype else UOp(Op.CAST, dtype, (self,))

    def bitcast(self, dtype: DType) -> UOp:
        """The bits of each lane, read as another type of the same size."""
        dtype = value_type("bitcast", dtype).vec(self.dtype.width)
        return self if dtype == self.dtype else UOp(Op.BITCAST, dtype, (self,))

    def size(self, axis: int) -> UOp:
        """The length of this buffer's `axis`, an int64 that is known when the kernel is launched."""
        return UOp(Op.SIZE, int64, (self,), operator.index(axis))

    def index(self, *indices: UOp | int, width: int = 1) -> UOp:
        """A pointer to one element of this buffer, or to `width` neighbours along its last axis.

        Vectors of indices give a pointer with one such piece for each lane.
        """
        shape = int64.vec(max((index.dtype.width for index in indices if isinstance(index, UOp)), default=1))
        nodes = [_meet(index, shape) for index in indices]
        dtype = self.dtype.vec(width).ptr()
        if shape.width == 1 or any(node.dtype != shape for node in nodes):
            return UOp(Op.INDEX, dtype, (self, *nodes))
        # Where the lanes are known as scalars, neighbours can be merged, and bounds checked exactly.
        lanes = [node.src if node.op is Op.VECTORIZE else map(node.gep, range(shape.width)) for node in nodes]
        pieces = [UOp(Op.INDEX, dtype, (self, *at)) for at in zip(*lanes, strict=True)]
        return UOp(Op.PTRCAT, dtype._replace(width=width * shape.width), tuple(pieces))

    def load(self, gate: UOp | None = None, otherwise: Operand = 0) -> UOp:
        """The value at this pointer. Lanes whose `gate` is false touch no memory and give `otherwise`."""
        dtype = self.dtype._replace(is_pointer=False)
        if gate is None:
            return UOp(Op.LOAD, dtype, (self,))
        return UOp(Op.LOAD, dtype, (self, _meet(gate, bool_.vec(dtype.width)), _meet(otherwise, dtype)))

    def store(self, value: Operand, gate: UOp | None = None) -> UOp:
        """The effect of writing `value` at this pointer, in the lanes whose `gate` is true."""
        dtype = self.dtype._replace(is_pointer=False)
        gates = () if gate is None else (_meet(gate, bool_.vec(dtype.width)),)
        return UOp(Op.STORE, void, (self, _meet(value, dtype), *gates))

    def end(self, *ranges: UOp) -> UOp:
        """This effect repeated over `ranges`, the outermost first."""
        return functools.reduce(lambda body, loop: UOp(Op.END, void, (loop, body)), ranges[::-1], self)

    def reduce(self, op: str, *ranges: UOp) -> UOp:
        """This value combined over `ranges`, the outermost first, one iteration after another.

        `op` is "sum", "prod", "max", "min", "and", "or" or "xor". An empty range gives its identity.
        """
        if op not in _FOLDS or not ranges:
            raise IRError(f"reduce: needs one of {list(_FOLDS)} and a range, not {op!r} and {len(ranges)} ranges")
        dtype = value_type("reduce", self.dtype)
        running = identity_of(REDUCTIONS[op].identity, dtype)
        accumulators = []
        for loop in ranges:
            running = UOp(Op.ACCUMULATOR, dtype, (loop, running))
            accumulators.append(running)
        result = elementwise(_FOLDS[op], running, self)
        for accumulator in reversed(accumulators):
            result = UOp(Op.REDUCE, dtype, (accumulator, result))
        return result

    def broadcast(self, width: int) -> UOp:
        """A vector with this scalar in each of `width` lanes. ``broadcast(1)`` is the scalar."""
        if self.dtype.width != 1 or not is_value(self.dtype):
            raise IRError(f"broadcast: takes a scalar, not {self.dtype}; repeat a vector's lanes with gep or cat")
        if operator.index(width) < 1:
            raise IRError(f"broadcast: a vector has at least one lane, not {width}")
        return self if width == 1 else UOp(Op.VECTORIZE, self.dtype.vec(width), (self,) * width)

    def gep(self, indices: int | Iterable[int]) -> UOp:
        """The lanes of this vector at `indices`, in that order. One index gives a scalar."""
        lanes = tuple(map(operator.index, indices if np.iterable(indices) else [indices]))
        return UOp(Op.GEP, self.dtype.vec(len(lanes) or 1), (self,), lanes)

    def unroll(self, axes: Iterable[Axis], *, dtype: DType | None = None) -> UOp:
        """This vector's lanes as the iterations of ``(axis, size)`` loops, the slowest first.

        Each iteration takes one lane, or as many as `dtype` has.
        """
        each = self.dtype.scalar if dtype is None else value_type("unroll", dtype)
        return UOp(Op.UNROLL, each, (self,), as_axes("unroll", axes))

    def contract(self, axes: Iterable[Axis]) -> UOp:
        """This scalar at every iteration of the unrolled `axes`, as a vector; or this store, done at each."""
        pairs = as_axes("contract", axes)
        dtype = void if self.dtype == void else self.dtype.vec(self.dtype.width * math.prod(size for _, size in pairs))
        return UOp(Op.CONTRACT, dtype, (self,), pairs)

    def mselect(self, device: int) -> UOp:
        """This stack's buffer on one `device`."""
        return UOp(Op.MSELECT, self.dtype, (self,), operator.index(device))


_CLOSED: frozenset[UOp | Axis] = frozenset()


def _free_variables(node: UOp) -> frozenset[UOp | Axis]:
    free = _CLOSED
    for source in node.src:
        # Most nodes vary with just what a source does, and then share its set.
        if not source.free <= free:
            free = free | source.free if free else source.free
    match node.op:
        case Op.RANGE | Op.ACCUMULATOR:
            return free | {node}
        case Op.END | Op.REDUCE | Op.CONTRACT:
            return free - closed_by(node)
        case Op.UNROLL:
            return free.union(node.arg)
    return free


def _unflatten(rows: list[tuple[Op, DType, list[int], Any]]) -> UOp:
    nodes: list[UOp] = []
    for op, dtype, sources, arg in rows:
        nodes.append(UOp(op, dtype, tuple(nodes[source] for source in sources), arg))
    return nodes[-1]


def as_nodes(operation: str, sources: Iterable[UOp]) -> tuple[UOp, ...]:
    if isinstance(sources, UOp):
        raise IRError(f"{operation}: takes a sequence of nodes, not the single {sources!r}; put it in a list")
    nodes = tuple(sources)
    for node in nodes:
        if isinstance(node, list | tuple):
            raise IRError(
                f"{operation}: takes single nodes here, not {node!r}; unpack it, or join effects with ir.group"
            )
        if not isinstance(node, UOp):
            raise IRError(f"{operation}: {node!r} is not a UOp; make a number into one with ir.const(value, dtype)")
    return nodes


def value_type(operation: str, dtype: DType) -> DType:
    if not is_value(dtype):
        raise IRError(f"{operation}: {dtype!r} is not a scalar or vector dtype such as ir.float32")
    return dtype


def constant(number: object, dtype: DType) -> UOp:
    """`number` in every lane of `dtype`."""
    value_type("const", dtype)
    try:
        bits = numerics.encode(number, dtype)
    except (TypeError, OverflowError) as error:
        raise IRError(f"const: {error}, so it cannot be a {dtype.scalar}; use another dtype") from None
    return _splat(bits, dtype)


# The passes ask for the same few masks and coefficients thousands of times.
@functools.lru_cache(maxsize=256)
def _splat(bits: int, dtype: DType) -> UOp:
    return UOp(Op.CONST, dtype.scalar, (), bits).broadcast(dtype.width)


def identity_of(identity: Identity, dtype: DType) -> UOp:
    low, high = (-math.inf, math.inf) if dtype.kind == "f" else limits(dtype)
    numbers = {Identity.ONE: 1, Identity.LOWEST: low, Identity.HIGHEST: high, Identity.ALL_BITS: -1 if low else high}
    return constant(numbers.get(identity, 0), dtype)


def number_in(node: UOp) -> Any:
    """The Python number in every lane of `node`, or None if it is no such constant."""
    if node.op is Op.VECTORIZE and len(set(node.src)) == 1:
        node = node.src[0]
    return numerics.decode(node.arg, node.dtype) if node.op is Op.CONST else None


def _meet(operand: Operand, dtype: DType) -> UOp:
    """A number as a `dtype`, or a scalar at its width. Any other mismatch is for the verifier to report."""
    if not isinstance(operand, UOp):
        return constant(operand, dtype)
    if dtype.width > 1 and operand.dtype.width == 1 and is_value(operand.dtype):
        return operand.broadcast(dtype.width)
    return operand


def _common_type(op: Op, operands: tuple[Operand, ...]) -> DType:
    dtypes = [operand.dtype for operand in operands if isinstance(operand, UOp)]
    if not dtypes:
        raise IRError(f"{op}: the numbers {operands} have no dtype; make one of them with ir.const(value, dtype)")
    if dtypes.count(dtypes[0]) == len(dtypes) and not dtypes[0].is_pointer:
        return dtypes[0]
    return DType(dtypes[0].name, max(dtype.width for dtype in dtypes))


def elementwise(op: Op, *operands: Operand) -> UOp:
    dtype = _common_type(op, operands)
    sources = tuple([_meet(operand, dtype) for operand in operands])
    return UOp(op, bool_.vec(dtype.width) if op in COMPARISONS else dtype, sources)


def function(name: str, *operands: Operand) -> UOp:
    """A rounded function, kept as one node until a pass decides between inlining its body and calling it."""
    dtype = _common_type(Op.FUNCTION, operands)
    return UOp(Op.FUNCTION, dtype, tuple([_meet(operand, dtype) for operand in operands]), name)


def rarely(condition: UOp, ordinary: UOp, body: Callable[..., UOp], *operands: Operand) -> UOp:
    """``condition.where(body(*operands), ordinary)``, but `body` is a subroutine that runs only if a lane needs it.

    It is a function of a module in `functions/`. It runs on all the lanes then, so it must accept any value.
    """
    dtype = _common_type(Op.RARE, (ordinary, *operands))
    sources = tuple([_meet(operand, dtype) for operand in (condition, ordinary, *operands)])
    return UOp(Op.RARE, dtype, sources, f"{body.__module__.rpartition('.')[2]}.{body.__name__}")


def _power(base: Operand, exponent: Operand) -> UOp:
    is_float = _common_type(Op.POW, (base, exponent)).kind == "f"
    return function("power", base, exponent) if is_float else elementwise(Op.POW, base, exponent)
