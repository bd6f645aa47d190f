"""Rearranging lanes with as few nodes as possible."""

from __future__ import annotations

from collections.abc import Sequence

from tensorcore.ir.build import cat, vectorize
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op


def _part_holding(joined: UOp, lanes: Sequence[int]) -> tuple[UOp, int] | None:
    """The source of a CAT that has all of `lanes`, and the lane at which it starts."""
    start = 0
    low = min(lanes)
    high = max(lanes)
    for part in joined.src:
        if start <= low and high < start + part.dtype.width:
            return part, start
        start += part.dtype.width
    return None


def pick(value: UOp, lanes: Sequence[int]) -> UOp:
    """`value.gep(lanes)`, seeing through earlier shuffles. A scalar counts as having lane 0."""
    while True:
        if value.op is Op.GEP:
            value, lanes = value.src[0], [value.arg[lane] for lane in lanes]
        elif value.op is Op.CAT and (found := _part_holding(value, lanes)):
            value = found[0]
            lanes = [lane - found[1] for lane in lanes]
        else:
            break
    if value.dtype.width == 1:
        return value.broadcast(len(lanes))
    if list(lanes) == list(range(value.dtype.width)):
        return value
    if value.op is Op.VECTORIZE:
        return vectorize([value.src[lane] for lane in lanes])
    return value.gep(lanes)


def join(parts: Sequence[UOp]) -> UOp:
    """The lanes of `parts`, one after another."""
    if all(part.dtype.width == 1 or part.op is Op.VECTORIZE for part in parts):
        return vectorize([lane for part in parts for lane in (part.src if part.dtype.width > 1 else [part])])
    return cat(parts)
