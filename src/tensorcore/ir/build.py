"""The functions that start a graph, or join several nodes into one."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable

import numpy as np

from tensorcore.errors import IRError
from tensorcore.ir.dtypes import DType, int64, void
from tensorcore.ir.node import UOp, as_nodes, constant, value_type
from tensorcore.ir.ops import Declaration, Loop, Op, WmmaMetadata
from tensorcore.ir.verifier import verify


def const(value: float | Iterable[float], dtype: DType) -> UOp:
    """A constant: one number for every lane of `dtype`, or a sequence with a number for each lane.

    Examples
    --------
    >>> from tensorcore import ir
    >>> ir.const(0, ir.float32.vec(8)).dtype, ir.const([1, 2, 3], ir.int8).dtype
    (float32x8, int8x3)
    """
    if not np.iterable(value) or isinstance(value, str | bytes):
        return constant(value, dtype)
    element = value_type("const", dtype).scalar
    vector = vectorize([constant(number, element) for number in value])
    if dtype.width not in (1, vector.dtype.width):
        raise IRError(f"const: got {vector.dtype.width} numbers for {dtype}; give one, or one for each lane")
    return vector


def _checked_name(operation: str, name: str) -> str:
    if not isinstance(name, str):
        raise IRError(f"{operation}: the name must be a str, not {name!r}")
    return name


def scalar(name: str, dtype: DType) -> UOp:
    """A number that is passed when the kernel is launched.

    Examples
    --------
    >>> from tensorcore import ir
    >>> print(ir.scalar("alpha", ir.float32))
    %0: float32 = scalar 'alpha'
    """
    if value_type("scalar", dtype).width != 1:
        raise IRError(f"scalar: {name!r} cannot be the vector {dtype}; pass a scalar and broadcast it, or a buffer")
    return UOp(Op.SCALAR, dtype, (), _checked_name("scalar", name))


def buffer(name: str, dtype: DType, rank: int = 1, *, strided: bool = False) -> UOp:
    """An array that is passed when the kernel is launched. Its sizes and strides are read then.

    Parameters
    ----------
    name : str
        Tells buffers apart, in the graph and in error messages.
    dtype : DType
        The element type.
    rank : int
        The number of axes.
    strided : bool
        Whether the last axis may have any stride. By default its elements must be adjacent, which lets
        neighbouring loads and stores merge. The other axes may always have any stride.

    Examples
    --------
    >>> from tensorcore import ir
    >>> ir.buffer("x", ir.float32, 2).index(0, 4, width=4).load().dtype
    float32x4
    """
    declaration = Declaration(_checked_name("buffer", name), operator.index(rank), bool(strided))
    return UOp(Op.BUFFER, value_type("buffer", dtype).ptr(), (), declaration)


def range(extent: UOp | int, axis: int, *, upcast: int = 1, parallel: bool = False) -> UOp:
    """The int64 index of a loop from 0 up to `extent`, which `UOp.end`, `UOp.reduce` or `fold` closes.

    Parameters
    ----------
    extent : UOp or int
        May depend on arguments, sizes and outer ranges. The loop is empty unless it is positive.
    axis : int
        A number that tells this loop from the others.
    upcast : int
        Run this many iterations at a time in vector lanes, and any that are left over one by one.
    parallel : bool
        Share the iterations among threads. On a CPU this applies to outermost loops.

    Examples
    --------
    >>> from tensorcore import ir
    >>> print(ir.range(100, 0, upcast=8))
    %0: int64 = range 100 axis=0 upcast=8
    """
    extent = extent if isinstance(extent, UOp) else constant(extent, int64)
    return UOp(Op.RANGE, int64, (extent,), Loop(operator.index(axis), operator.index(upcast), bool(parallel)))


def fold(loop: UOp, initial: UOp, step: Callable[[UOp], UOp]) -> UOp:
    """The general reduction: start from `initial` and apply `step` at each iteration of the range `loop`.

    Examples
    --------
    >>> from tensorcore import ir
    >>> x = ir.buffer("x", ir.float32)
    >>> k = ir.range(x.size(0), 0)
    >>> value = x.index(k).load()
    >>> ir.fold(k, ir.const(0, ir.float32), lambda total: value.fma(value, total))
    <UOp reduce of float32>
    """
    sources = as_nodes("fold", (loop, initial))
    accumulator = UOp(Op.ACCUMULATOR, initial.dtype, sources)
    return UOp(Op.REDUCE, initial.dtype, (accumulator, step(accumulator)))


def group(effects: Iterable[UOp]) -> UOp:
    """Several stores or loops as one effect, done in order.

    Examples
    --------
    >>> from tensorcore import ir
    >>> x = ir.buffer("x", ir.int32)
    >>> ir.group([x.index(0).store(1), x.index(1).store(2)])
    <UOp group of void>
    """
    return UOp(Op.GROUP, void, as_nodes("group", effects))


def _join(op: Op, sources: Iterable[UOp], dtype: DType | None) -> UOp:
    nodes = as_nodes(op, sources)
    if not nodes:
        raise IRError(f"{op}: got no sources; give at least one")
    # Made even for one source, so that it is checked.
    joined = UOp(op, nodes[0].dtype._replace(width=sum(node.dtype.width for node in nodes)), nodes)
    if dtype not in (None, joined.dtype):
        raise IRError(f"{op}: its sources give {joined.dtype}, not {dtype!r}")
    return nodes[0] if len(nodes) == 1 else joined


def vectorize(elements: Iterable[UOp]) -> UOp:
    """A vector whose lanes are the scalars `elements`, which must have one dtype.

    Examples
    --------
    >>> from tensorcore import ir
    >>> x = ir.scalar("x", ir.float32)
    >>> ir.vectorize([x, -x]).dtype
    float32x2
    """
    return _join(Op.VECTORIZE, elements, None)


def cat(vectors: Iterable[UOp], *, dtype: DType | None = None) -> UOp:
    """The lanes of `vectors`, one after another. `dtype`, if given, is checked against theirs.

    Examples
    --------
    >>> from tensorcore import ir
    >>> ir.cat([ir.const([1, 2], ir.int32), ir.const([3, 4, 5], ir.int32)]).dtype
    int32x5
    """
    return _join(Op.CAT, vectors, dtype)


def ptrcat(pointers: Iterable[UOp], *, dtype: DType | None = None) -> UOp:
    """One pointer to the lanes of all `pointers`, in any buffers. `dtype`, if given, is checked against theirs.

    Examples
    --------
    >>> from tensorcore import ir
    >>> x = ir.buffer("x", ir.float32, 2)
    >>> ir.ptrcat([x.index(row, 0, width=4) for row in (0, 1)]).dtype
    ptr<float32x8>
    """
    return _join(Op.PTRCAT, pointers, dtype)


def wmma(a: UOp, b: UOp, c: UOp, metadata: WmmaMetadata) -> UOp:
    """The tile product ``a @ b + c``. Each operand is a vector that holds its tile in row-major order.

    Examples
    --------
    >>> from tensorcore import ir
    >>> m, n, k = (0, 4), (1, 8), (2, 2)
    >>> tile = ir.WmmaMetadata((4, 8, 2), ir.int8, ir.int32, ([m, k], [k, n], [m, n]))
    >>> a, b, c = ir.const(1, ir.int8.vec(8)), ir.const(1, ir.int8.vec(16)), ir.const(0, ir.int32.vec(32))
    >>> ir.wmma(a, b, c, tile).dtype
    int32x32
    """
    if not isinstance(metadata, WmmaMetadata):
        raise IRError(f"wmma: the argument must be a WmmaMetadata, not {metadata!r}")
    sources = as_nodes("wmma", (a, b, c))
    return UOp(Op.WMMA, c.dtype, sources, metadata)


def mstack(buffers: Iterable[UOp]) -> UOp:
    """One buffer for each device. A kernel that uses the stack runs once per device, on that device's buffer.

    Examples
    --------
    >>> from tensorcore import ir
    >>> ir.mstack([ir.buffer("left", ir.float32), ir.buffer("right", ir.float32)]).mselect(1)
    <UOp mselect of ptr<float32>>
    """
    nodes = as_nodes("mstack", buffers)
    if not nodes:
        raise IRError("mstack: got no buffers; give one for each device")
    return UOp(Op.MSTACK, nodes[0].dtype, nodes)


def kernel(sources: Iterable[UOp], ast: UOp) -> UOp:
    """One launch: the effect `ast`, and the buffers, stacks and scalars that it takes, in argument order.

    Raises
    ------
    IRError
        If `ast` uses a buffer or scalar that is not among `sources`, or leaves a range or an unrolled axis open.

    Examples
    --------
    >>> from tensorcore import ir
    >>> x = ir.buffer("x", ir.int64)
    >>> i = ir.range(x.size(0), 0)
    >>> ir.kernel([x], x.index(i).store(i * i).end(i))
    <UOp kernel of void>
    """
    node = UOp(Op.KERNEL, void, (ast, *as_nodes("kernel", sources)))
    verify(node)
    return node
