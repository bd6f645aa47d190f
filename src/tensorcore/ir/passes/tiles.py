"""Lowers WMMA to vector FMAs, for devices that have no tile instruction."""

from __future__ import annotations

from tensorcore.ir.graph import rewrite
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op
from tensorcore.ir.passes.lanes import join, pick


def _lower_node(node: UOp) -> UOp | None:
    if node.op is not Op.WMMA:
        return None
    rows, columns, depth = node.arg.dims
    dtype = node.arg.dtype_out
    a, b, c = node.src

    def row_of(tile: UOp, row: int) -> UOp:
        return pick(tile, range(row * columns, (row + 1) * columns))

    results = []
    for row in range(rows):
        total = row_of(c, row)
        for k in range(depth):
            total = pick(a, [row * depth + k]).cast(dtype).fma(row_of(b, k).cast(dtype), total)
        results.append(total)
    return join(results)


def lower_wmma(kernel: UOp) -> UOp:
    return rewrite(kernel, _lower_node)
