"""Walking and rewriting graphs. Nothing here recurses, so a graph may be as deep as memory allows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from tensorcore.ir.ops import BUFFERS, Axes, Axis, Declaration, Op

if TYPE_CHECKING:
    from tensorcore.ir.node import UOp


def walk(roots: Iterable[UOp], enter: Callable[[UOp], bool] | None = None) -> list[UOp]:
    """Every node under `roots`, once, after its sources. A node that `enter` refuses is listed without them."""
    order: list[UOp] = []
    seen: set[UOp] = set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        node, finished = stack.pop()
        if finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            if enter is None or enter(node):
                stack += [(source, False) for source in node.src[::-1] if source not in seen]
    return order


def with_sources(node: UOp, sources: tuple[UOp, ...]) -> UOp:
    return node if sources == node.src else type(node)(node.op, node.dtype, sources, node.arg)


def rewrite(root: UOp, rule: Callable[[UOp], UOp | None]) -> UOp:
    """Replace each node, sources first, by what `rule` returns for it; None keeps it."""
    done: dict[UOp, UOp] = {}
    for node in walk([root]):
        rebuilt = with_sources(node, tuple([done[source] for source in node.src]))
        replacement = rule(rebuilt)
        done[node] = rebuilt if replacement is None else replacement
    return done[root]


def substitute(root: UOp, replacements: Mapping[UOp, UOp], within: Callable[[UOp], bool] = lambda node: True) -> UOp:
    """`root` with some nodes replaced, looking only inside the nodes that `within` accepts."""
    done = dict(replacements)
    for node in walk([root], lambda node: node not in replacements and within(node)):
        if node not in done:
            done[node] = with_sources(node, tuple([done[source] for source in node.src])) if within(node) else node
    return done[root]


def bind(root: UOp, variable: UOp, value: UOp) -> UOp:
    """`root` with `value` for a range or accumulator, except inside loops that close that variable themselves."""
    return substitute(root, {variable: value}, lambda node: variable in node.free)


def closed_by(node: UOp) -> frozenset[UOp | Axis]:
    """What a REDUCE, END or CONTRACT gives a value to in its body."""
    if node.op is Op.CONTRACT:
        return frozenset(node.arg)
    return frozenset([node.src[0], node.src[0].src[0]] if node.op is Op.REDUCE else [node.src[0]])


def unrolled_axes(node: UOp) -> Axes:
    """The unrolled axes along which `node` varies, in ascending order."""
    return tuple(sorted([variable for variable in node.free if isinstance(variable, tuple)]))


def buffers_of(source: UOp) -> list[UOp]:
    """The declared buffers behind a stack or a selection. Anything else stands for itself."""
    if source.op is Op.MSTACK:
        return [buffers_of(member)[0] for member in source.src]
    while source.op is Op.MSELECT:
        source = source.src[0].src[source.arg]
    return [source]


def buffer_on(buffer: UOp, device: int) -> UOp:
    """The declared buffer that `buffer` means on `device`."""
    return buffers_of(buffer)[device if buffer.op is Op.MSTACK else 0]


def device_count(kernel: UOp) -> int:
    """How many devices run `kernel`: as many as the stacks that it uses whole, or else one."""
    nodes = walk(kernel.src[:1], lambda node: node.op not in BUFFERS)
    return next((len(node.src) for node in nodes if node.op is Op.MSTACK), 1)


def declaration_of(buffer: UOp) -> Declaration:
    declaration: Declaration = buffers_of(buffer)[0].arg
    return declaration


def leaves_of(root: UOp, op: Op) -> list[UOp]:
    """What nested nodes of `op` join, in order and with its repeats."""
    leaves, stack = [], [root]
    while stack:
        node = stack.pop()
        if node.op is op:
            stack += node.src[::-1]
        else:
            leaves.append(node)
    return leaves


def pieces_of(pointer: UOp) -> list[UOp]:
    """The INDEX nodes that make up a pointer, in the order of its lanes."""
    return leaves_of(pointer, Op.PTRCAT)
