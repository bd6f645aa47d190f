"""The rules of a well-formed graph: a table for single nodes, and `verify` for what only a whole kernel shows.

Every node passes its rule when it is made. The rules cover what an author chooses. A node's own type, its number of
sources and the form of its argument follow from the function that builds it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from tensorcore.errors import IRError
from tensorcore.ir.dtypes import DType, bool_, int64, is_value, void
from tensorcore.ir.graph import buffers_of, declaration_of, unrolled_axes, walk
from tensorcore.ir.ops import BUFFERS, SIGNATURES, Op, WmmaMetadata

if TYPE_CHECKING:
    from tensorcore.ir.node import UOp

# A rule yields what is wrong with a node. Only the first complaint is read, so a test may rely on those above it.
Complaints = Iterator[str]
_KINDS = {"b": "bool", "i": "signed", "u": "unsigned", "f": "floating"}


def _types(nodes: tuple[UOp, ...]) -> str:
    return ", ".join(dict.fromkeys(str(node.dtype) for node in nodes))


def _values(nodes: tuple[UOp, ...]) -> Complaints:
    for node in nodes:
        if not is_value(node.dtype):
            yield f"takes scalars or vectors, not {node.dtype}" + ("; load it first" if node.dtype.is_pointer else "")


def _one_element_type(nodes: tuple[UOp, ...]) -> Complaints:
    if len({node.dtype.name for node in nodes}) > 1:
        yield f"mixed dtypes {_types(nodes)}; they must all have one element type"


def _pointer(node: UOp) -> Complaints:
    if node.op not in (Op.INDEX, Op.PTRCAT):
        yield f"takes a pointer from index or ptrcat, not a {node.op} of {node.dtype}"


def _buffer(node: UOp) -> Complaints:
    if node.op not in BUFFERS:
        yield f"takes a buffer, not a {node.op} of {node.dtype}"


def _effect(node: UOp) -> Complaints:
    if node.dtype != void or node.op is Op.KERNEL:
        yield f"takes a store, or a group or loop of stores, not a {node.op} of {node.dtype}"


def _arithmetic(node: UOp) -> Complaints:
    dtype = node.src[0].dtype
    kinds = "f" if node.op is Op.FUNCTION else SIGNATURES[node.op][1]
    yield from _values(node.src)
    if any(source.dtype != dtype for source in node.src):
        yield f"mixed dtypes {_types(node.src)}; cast the operands to one type and width"
    if dtype.kind not in kinds:
        yield f"takes {' or '.join(_KINDS[kind] for kind in kinds)} operands, not {dtype}; cast them first"


def _where(node: UOp) -> Complaints:
    condition, chosen, other = node.src
    yield from _values(node.src)
    if chosen.dtype != other.dtype:
        yield f"mixed dtypes {_types(node.src[1:])}; cast the choices to one type"
    yield from _gate(condition, chosen.dtype)


def _rare(node: UOp) -> Complaints:
    yield from _gate(node.src[0], node.dtype)
    if node.dtype.kind != "f" or any(source.dtype != node.dtype for source in node.src[1:]):
        yield f"takes floats of the type {node.dtype}, not {_types(node.src[1:])}"


def _gate(condition: UOp, dtype: DType) -> Complaints:
    if condition.dtype != bool_.vec(dtype.width):
        yield f"the condition must be {bool_.vec(dtype.width)}, not {condition.dtype}; use a comparison"


def _cast(node: UOp) -> Complaints:
    source = node.src[0].dtype
    yield from _values(node.src)
    if node.op is Op.BITCAST and (source.bits != node.dtype.bits or "b" in (source.kind, node.dtype.kind)):
        yield f"cannot reinterpret {source} as {node.dtype}: the sizes must agree and neither may be bool; use cast"


def _declared_buffer(node: UOp) -> Complaints:
    if node.dtype.width != 1 or node.arg.rank < 0:
        yield f"needs a scalar element type and a rank from 0, not {node.dtype} and {node.arg.rank}"


def _size(node: UOp) -> Complaints:
    yield from _buffer(node.src[0])
    declaration = declaration_of(node.src[0])
    if not 0 <= node.arg < declaration.rank:
        yield f"axis {node.arg} is out of range for {declaration.name!r}, which has rank {declaration.rank}"


def _index(node: UOp) -> Complaints:
    buffer, indices = node.src[0], node.src[1:]
    yield from _buffer(buffer)
    declaration = declaration_of(buffer)
    if len(indices) != declaration.rank:
        yield f"{declaration.name!r} has rank {declaration.rank} but got {len(indices)} indices; give one for each axis"
    if any(index.dtype != int64 for index in indices):
        yield f"indices must be int64, not {_types(indices)}; cast them"
    if not indices and node.dtype.width > 1:
        yield f"{declaration.name!r} has rank 0 and so one element; load that and broadcast it"


def _load(node: UOp) -> Complaints:
    yield from _pointer(node.src[0])
    if len(node.src) > 1:
        yield from _gate(node.src[1], node.dtype)
        if node.src[2].dtype != node.dtype:
            yield f"a gated load needs a {node.dtype} for the lanes that it skips"


def _store(node: UOp) -> Complaints:
    pointer, value = node.src[:2]
    yield from _pointer(pointer)
    yield from _values((value,))
    if pointer.dtype != value.dtype.ptr():
        yield f"cannot store {value.dtype} through {pointer.dtype}; cast the value or change the pointer's width"
    for gate in node.src[2:]:
        yield from _gate(gate, value.dtype)


def _group(node: UOp) -> Complaints:
    for effect in node.src:
        yield from _effect(effect)


def _range(node: UOp) -> Complaints:
    if node.src[0].dtype != int64:
        yield f"the extent must be int64, not {node.src[0].dtype}; cast it"
    if node.arg.upcast < 1:
        yield f"upcast is a number of lanes from 1, not {node.arg.upcast}"
    if unrolled_axes(node):
        yield "the extent depends on an unrolled or upcast axis, but all lanes must loop alike; use a gate instead"


def _closes(node: UOp, loop: UOp) -> Complaints:
    if loop.op is not Op.RANGE:
        yield f"takes a range, not a {loop.op}"
    for variable in node.free:
        if isinstance(variable, tuple):
            continue
        if loop in variable.free:
            yield f"range {loop.arg.axis} is closed while an inner {variable.op} needs it; close the inner one first"
        if variable.op is Op.RANGE and variable.arg.axis == loop.arg.axis:
            yield f"two nested ranges are both axis {loop.arg.axis}; number them differently"


def _end(node: UOp) -> Complaints:
    yield from _effect(node.src[1])
    yield from _closes(node, node.src[0])


def _accumulator(node: UOp) -> Complaints:
    loop, initial = node.src
    yield from _values(node.src)
    if loop.op is not Op.RANGE:
        yield f"takes a range, not a {loop.op}"
    if loop.arg.parallel:
        yield f"range {loop.arg.axis} is parallel, but a reduction runs in order; give it a serial range"
    if loop in initial.free:
        yield f"the initial value depends on range {loop.arg.axis}, which has not started yet"


def _reduce(node: UOp) -> Complaints:
    accumulator, following = node.src
    if following.dtype != accumulator.dtype:
        yield f"a step gives {following.dtype} but the initial value is {accumulator.dtype}; make them agree"
    yield from _closes(node, accumulator.src[0])


def _concatenation(node: UOp) -> Complaints:
    if node.op is Op.PTRCAT:
        for source in node.src:
            yield from _pointer(source)
    else:
        yield from _values(node.src)
    yield from _one_element_type(node.src)
    if node.op is Op.VECTORIZE and node.dtype.width != len(node.src):
        yield f"takes scalars, not {_types(node.src)}; join vectors with cat"


def _gep(node: UOp) -> Complaints:
    source = node.src[0].dtype
    yield from _values(node.src)
    if source.width == 1:
        yield f"the source is a scalar {source}, which has no lanes to pick; use it as it is, or broadcast it"
    if not node.arg or min(node.arg) < 0 or max(node.arg) >= source.width:
        yield f"lanes {node.arg} are out of range for {source}; pick one or more of 0 to {source.width - 1}"


def _distinct_axes(node: UOp) -> Complaints:
    if len(dict(node.arg)) != len(node.arg):
        yield f"axes {node.arg} name an axis twice"


def _unroll(node: UOp) -> Complaints:
    source = node.src[0].dtype
    count = math.prod(size for _, size in node.arg)
    yield from _values(node.src)
    yield from _distinct_axes(node)
    yield from _one_element_type((node, *node.src))
    if source.width != count * node.dtype.width:
        yield f"{source} has width {source.width}, but axes {node.arg} need {count} iterations of {node.dtype}"


def _contract(node: UOp) -> Complaints:
    source = node.src[0]
    count = math.prod(size for _, size in node.arg)
    sizes = dict(node.arg)
    yield from _distinct_axes(node)
    for axis, size in unrolled_axes(node):
        if axis in sizes:
            yield f"axis {axis} was unrolled with size {size}, not {sizes[axis]}"
    if any(not isinstance(variable, tuple) and not variable.free.isdisjoint(node.arg) for variable in node.free):
        yield f"an open accumulator varies along axes {node.arg}; contract the result of the reduction instead"
    yield from _effect(source) if source.dtype == void else _values(node.src)
    if source.dtype.width != 1:
        yield f"the result's width must be {count}, the product of the sizes in {node.arg}; contract a scalar"


def _wmma(node: UOp) -> Complaints:
    tile: WmmaMetadata = node.arg
    m, n, k = tile.dims
    given = tile.dtype_in
    summed = tile.dtype_out
    if not all(is_value(dtype) and dtype.width == 1 and dtype.kind != "b" for dtype in (given, summed)):
        yield f"the metadata's dtypes must be scalar numbers, not {given} and {summed}"
    if given != summed and (given.bits >= summed.bits or (given.kind == "f") != (summed.kind == "f")):
        yield f"cannot accumulate {given} in {summed}; use {given} or a wider type of its kind"
    operands = zip("abc", node.src, tile.upcast_axes, (m * k, k * n, m * n), (given, given, summed), strict=True)
    for name, operand, axes, elements, dtype in operands:
        width = math.prod(size for _, size in axes)
        if width != elements:
            yield f"the upcast axes {axes} of {name} give width {width}, but dims {tile.dims} need {elements}"
        if operand.dtype != dtype.vec(width):
            yield f"{name} is {operand.dtype}, but the metadata asks for {dtype.vec(width)}"


def _mstack(node: UOp) -> Complaints:
    for source in node.src:
        if source.op not in (Op.BUFFER, Op.MSELECT):
            yield f"takes one buffer for each device, not a {source.op} of {source.dtype}"
    yield from _one_element_type(node.src)
    ranks = [declaration_of(source).rank for source in node.src]
    if len(set(ranks)) > 1:
        yield f"the buffers have ranks {ranks}; they must all have one rank"


def _mselect(node: UOp) -> Complaints:
    stack = node.src[0]
    if stack.op is not Op.MSTACK:
        yield f"takes an mstack, not a {stack.op}"
    if not 0 <= node.arg < len(stack.src):
        yield f"device {node.arg} is out of range; the stack has devices 0 to {len(stack.src) - 1}"


def _kernel(node: UOp) -> Complaints:
    yield from _effect(node.src[0])
    for source in node.src[1:]:
        if source.op not in BUFFERS and source.op is not Op.SCALAR:
            yield f"sources are buffers, stacks and scalar arguments, not a {source.op} of {source.dtype}"
    for variable in node.free:
        if isinstance(variable, tuple):
            yield f"unrolled axis {variable} is never contracted; call contract on the store"
        elif variable.op is Op.RANGE:
            yield f"range {variable.arg.axis} is never closed; call end on the store, or reduce over it"


# Constants and scalars have no sources to get wrong, and no author builds a CALL.
RULES: dict[Op, Callable[[UOp], Complaints]] = {
    **dict.fromkeys((Op.CONST, Op.SCALAR, Op.CALL), lambda node: iter(())),
    **dict.fromkeys((*SIGNATURES, Op.FUNCTION), _arithmetic),
    **dict.fromkeys((Op.VECTORIZE, Op.CAT, Op.PTRCAT), _concatenation),
    Op.WHERE: _where,
    Op.CAST: _cast,
    Op.BITCAST: _cast,
    Op.BUFFER: _declared_buffer,
    Op.SIZE: _size,
    Op.INDEX: _index,
    Op.LOAD: _load,
    Op.STORE: _store,
    Op.GROUP: _group,
    Op.RARE: _rare,
    Op.RANGE: _range,
    Op.END: _end,
    Op.ACCUMULATOR: _accumulator,
    Op.REDUCE: _reduce,
    Op.GEP: _gep,
    Op.UNROLL: _unroll,
    Op.CONTRACT: _contract,
    Op.WMMA: _wmma,
    Op.MSTACK: _mstack,
    Op.MSELECT: _mselect,
    Op.KERNEL: _kernel,
}


def check_node(node: UOp) -> None:
    """Raise IRError if `node` breaks the rule of its operation."""
    for complaint in RULES[node.op](node):
        raise IRError(f"{node.arg if node.op is Op.FUNCTION else node.op}: {complaint}")


def name_of(source: UOp) -> str:
    return str(source.arg) if source.op is Op.SCALAR else declaration_of(source).name


def verify(kernel: UOp) -> None:
    """Raise IRError unless `kernel` is a kernel that can be launched."""
    if getattr(kernel, "op", None) is not Op.KERNEL:
        raise IRError(f"expected a kernel, not {kernel!r}; make one with ir.kernel(sources, ast)")
    declared = [leaf for source in kernel.src[1:] for leaf in buffers_of(source)]
    names = [name_of(leaf) for leaf in declared]
    if len(set(names)) != len(names):
        raise IRError(f"kernel: the sources {names} repeat a name; list each once, under a name of its own")
    nodes = walk(kernel.src[:1], lambda node: node.op not in BUFFERS)
    known = set(declared)
    for node in nodes:
        if node.op in BUFFERS or node.op is Op.SCALAR:
            for leaf in buffers_of(node):
                if leaf not in known:
                    raise IRError(f"kernel: {leaf.op} {name_of(leaf)!r} is not among the sources {names}; add it")
        elif node.op is Op.RANGE:
            for outer in node.src[0].free:
                if not isinstance(outer, tuple) and outer.op is Op.RANGE and outer.arg.upcast > 1:
                    raise IRError(
                        f"kernel: the extent of range {node.arg.axis} depends on range {outer.arg.axis}, which is "
                        "upcast, but all lanes must loop alike; drop the upcast or use a gate"
                    )
    devices = sorted({len(node.src) for node in nodes if node.op is Op.MSTACK})
    if len(devices) > 1:
        raise IRError(f"kernel: its stacks span {devices} devices; they must all span the same number")
