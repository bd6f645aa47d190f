"""The operations, and the records that some of them carry as their argument."""

from __future__ import annotations

import enum
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from tensorcore.errors import IRError
from tensorcore.ir.dtypes import DType

if TYPE_CHECKING:
    from tensorcore.ir.node import UOp

Axis: TypeAlias = tuple[int, int]
Axes: TypeAlias = tuple[Axis, ...]


class Op(enum.StrEnum):
    """What a `UOp` does. The comments give each operation's sources and, after a semicolon, its argument."""

    CONST = enum.auto()  # ; the bits, so that -0.0 and NaN intern correctly
    SCALAR = enum.auto()  # ; name
    BUFFER = enum.auto()  # ; Declaration
    SIZE = enum.auto()  # buffer; axis
    INDEX = enum.auto()  # buffer, *indices (the dtype's width counts neighbours along the last axis)
    LOAD = enum.auto()  # pointer, [gate, otherwise]
    STORE = enum.auto()  # pointer, value, [gate]
    GROUP = enum.auto()  # *effects

    RANGE = enum.auto()  # extent; Loop
    END = enum.auto()  # range, effect
    ACCUMULATOR = enum.auto()  # range, initial value
    REDUCE = enum.auto()  # accumulator, its next value

    VECTORIZE = enum.auto()  # *scalars
    GEP = enum.auto()  # vector; lanes
    CAT = enum.auto()  # *values
    PTRCAT = enum.auto()  # *pointers
    UNROLL = enum.auto()  # vector; axes
    CONTRACT = enum.auto()  # scalar or effect; axes
    WMMA = enum.auto()  # a, b, c; WmmaMetadata
    MSTACK = enum.auto()  # *buffers
    MSELECT = enum.auto()  # stack; device
    KERNEL = enum.auto()  # effect, *sources

    ADD = enum.auto()
    SUB = enum.auto()
    MUL = enum.auto()
    DIV = enum.auto()
    FLOORDIV = enum.auto()
    MOD = enum.auto()
    POW = enum.auto()  # *integers
    NEG = enum.auto()
    ABS = enum.auto()
    SQRT = enum.auto()
    FLOOR = enum.auto()
    FMA = enum.auto()
    MIN = enum.auto()
    MAX = enum.auto()
    AND = enum.auto()
    OR = enum.auto()
    XOR = enum.auto()
    NOT = enum.auto()
    SHL = enum.auto()
    SHR = enum.auto()
    LT = enum.auto()
    LE = enum.auto()
    EQ = enum.auto()
    NE = enum.auto()
    WHERE = enum.auto()
    CAST = enum.auto()
    BITCAST = enum.auto()
    FUNCTION = enum.auto()  # *floats; the name of a rounded function in the table of operations

    # Only a function's body has this. Where the condition holds, a subroutine's result replaces the ordinary value.
    RARE = enum.auto()  # condition, ordinary, *operands; the subroutine's body, named as in the table of operations

    # C's `/` and `%` (or fmod), which FLOORDIV and MOD lower to. Integer divisors are neither 0 nor -1.
    QUOTIENT = enum.auto()
    REMAINDER = enum.auto()

    # Arithmetic that the kernels of one module share. Authors cannot build it: only `fuse` does, for the CPU.
    CALL = enum.auto()  # *operands; Routine


COMPARISONS = frozenset({Op.LT, Op.LE, Op.EQ, Op.NE})

# The number of operands of each operation whose operands share a dtype, and the kinds of dtype that it takes.
SIGNATURES: dict[Op, tuple[int, str]] = {
    **dict.fromkeys((Op.ADD, Op.MUL, Op.MIN, Op.MAX, *COMPARISONS), (2, "biuf")),
    **dict.fromkeys((Op.SUB, Op.FLOORDIV, Op.MOD, Op.REMAINDER), (2, "iuf")),
    **dict.fromkeys((Op.AND, Op.OR, Op.XOR), (2, "biu")),
    **dict.fromkeys((Op.SHL, Op.SHR, Op.QUOTIENT, Op.POW), (2, "iu")),
    **dict.fromkeys((Op.SQRT, Op.FLOOR), (1, "f")),
    Op.DIV: (2, "f"),
    Op.NEG: (1, "iuf"),
    Op.ABS: (1, "biuf"),
    Op.NOT: (1, "biu"),
    Op.FMA: (3, "iuf"),
}
BUFFERS = frozenset({Op.BUFFER, Op.MSTACK, Op.MSELECT})


class Declaration(NamedTuple):
    """What a kernel knows of a buffer when it is compiled."""

    name: str
    rank: int
    strided: bool


class Loop(NamedTuple):
    """A range's number, and how its iterations may be run."""

    axis: int
    upcast: int = 1
    parallel: bool = False


class Routine(NamedTuple):
    """Arithmetic on `parameters`, which are SCALAR nodes of any width."""

    parameters: tuple[UOp, ...]
    result: UOp


def as_axes(operation: str, axes: Iterable[Iterable[int]]) -> Axes:
    """An author's ``(axis, size)`` pairs as tuples. Negative numbers are kept for the axes that passes make."""
    try:
        pairs = tuple((operator.index(axis), operator.index(size)) for axis, size in axes)
    except (TypeError, ValueError):
        raise IRError(f"{operation}: axes are (axis, size) pairs of integers, such as [(0, 4)], not {axes!r}") from None
    if any(axis < 0 or size < 1 for axis, size in pairs):
        raise IRError(f"{operation}: axes {pairs} need numbers from 0 and sizes from 1")
    return pairs


@dataclass(frozen=True)
class WmmaMetadata:
    """The shape and types of a tile product.

    Parameters
    ----------
    dims : (int, int, int)
        ``(M, N, K)``: A has M rows and K columns, B has K and N, C and the result have M and N.
    dtype_in, dtype_out : DType
        The element type of A and B, and that of C and the result.
    upcast_axes : three sequences of (axis, size)
        The axes that make up the lanes of A, B and C, slowest first. The lanes are the tile in row-major order.

    Examples
    --------
    >>> from tensorcore import ir
    >>> m, n, k = (0, 4), (1, 8), (2, 2)
    >>> ir.WmmaMetadata((4, 8, 2), ir.float16, ir.float32, ([m, k], [k, n], [m, n])).upcast_axes[2]
    ((0, 4), (1, 8))
    """

    dims: tuple[int, int, int]
    dtype_in: DType
    dtype_out: DType
    upcast_axes: tuple[Axes, Axes, Axes]

    def __post_init__(self) -> None:
        dims = tuple(map(operator.index, self.dims))
        axes = tuple(as_axes("wmma", operand) for operand in self.upcast_axes)
        if len(dims) != 3 or min(dims) < 1 or len(axes) != 3:
            raise IRError(f"wmma: metadata needs positive (M, N, K) and axes for A, B and C, not {dims} and {axes}")
        object.__setattr__(self, "dims", dims)
        object.__setattr__(self, "upcast_axes", axes)
