"""Graphs as text: one numbered line for each node, after its sources, with constants written in place."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from tensorcore.ir.graph import walk
from tensorcore.ir.numerics import decode
from tensorcore.ir.ops import Op

if TYPE_CHECKING:
    from tensorcore.ir.node import UOp


def _argument(node: UOp) -> str:
    arg = node.arg
    match node.op:
        case Op.BUFFER:
            return f"{arg.name!r} rank={arg.rank}" + (" strided" if arg.strided else "")
        case Op.RANGE:
            upcast = f" upcast={arg.upcast}" if arg.upcast > 1 else ""
            return f"axis={arg.axis}{upcast}" + (" parallel" if arg.parallel else "")
        case Op.SIZE:
            return f"axis={arg}"
        case Op.MSELECT:
            return f"device={arg}"
        case Op.WMMA:
            return f"dims={arg.dims} upcast_axes={arg.upcast_axes}"
        case Op.CALL:
            return f"as {', '.join(repr(parameter.arg) for parameter in arg.parameters)} in"
        case Op.CONST:
            return repr(decode(arg, node.dtype))
    return "" if arg is None else repr(arg)


def format_graph(root: UOp) -> str:
    names: dict[UOp, str] = {}
    lines: list[str] = []
    for node in walk([root]):
        if node.op is Op.CONST and node is not root:
            names[node] = _argument(node)
            continue
        names[node] = f"%{len(lines)}"
        parts: tuple[str, str, str] = (node.op, ", ".join(names[source] for source in node.src), _argument(node))
        if node.op is Op.FUNCTION:
            parts = (node.arg, parts[1], "")
        lines.append(f"{names[node]}: {node.dtype} = {' '.join(filter(None, parts))}")
        if node.op is Op.CALL:
            lines[-1] += "\n" + textwrap.indent(format_graph(node.arg.result), "    ")
    return "\n".join(lines)
