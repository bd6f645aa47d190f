"""Decides where each operation runs, and submits it there."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.pool import tasks
from tensorcore.backends.pool.folds import ProductFold, ReductionFold
from tensorcore.backends.pool.remote import RemoteArray, compute, compute_several
from tensorcore.backends.pool.sharded import Cut, Part, ShardedArray, distribute, even_cuts, leader
from tensorcore.backends.pool.tree import Fold, fold_across
from tensorcore.backends.protocol import Map, Operand, Product, Reduce
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.spec.dtypes import DType, Shape

if TYPE_CHECKING:
    from tensorcore.backends.pool.backend import Pool

Roles: TypeAlias = list[int | None]  # For each axis of an operand, the axis of the work that it runs along.

# The role of the axis that a product sums over.
_SUMMED = -1
# A product of fewer multiply-adds is over in about the time that a few messages take.
_LEAST_WORK = 1 << 27


def broadcast_roles(own: Shape, shape: Shape) -> Roles:
    return [axis if extent == shape[axis] else None for axis, extent in enumerate(own, len(shape) - len(own))]


def _are_local(*operands: Operand | None) -> bool:
    return all(x is None or isinstance(x, np.ndarray) for x in operands)


def _as_sharded(x: Operand) -> ShardedArray:
    assert isinstance(x, ShardedArray | RemoteArray)
    return x if isinstance(x, ShardedArray) else ShardedArray([x], None)


class Partition:
    """Work that is cut along `axis`. If that is None, the one cut's device does it all."""

    def __init__(self, axis: int | None, cuts: list[Cut]) -> None:
        self.axis, self.cuts = axis, cuts
        self.busy = [cut for cut in cuts if cut.length]

    @classmethod
    def following(cls, operands: Sequence[Operand], roles: Sequence[Roles]) -> Partition:
        """The partition that moves least. At least one operand is on a pool."""
        if found := leader(operands, roles):
            return cls(*found)
        largest = max((x for x in operands if not _are_local(x)), key=lambda x: math.prod(x.shape))
        pieces = _as_sharded(largest).pieces
        return cls(None, [Cut(max(pieces, key=lambda piece: piece.size).device, 0, 1)])

    def axis_in(self, roles: Roles) -> int | None:
        return roles.index(self.axis) if self.axis is not None and self.axis in roles else None

    def parts(self, operands: Sequence[Operand], roles: Sequence[Roles]) -> list[list[Part]]:
        """For each operand, what each busy device needs of it."""
        return [distribute(x, self.axis_in(role), self.busy) for x, role in zip(operands, roles, strict=True)]

    def by_cut(self, parts: Sequence[Sequence[Any]]) -> list[tuple[Cut, Sequence[Any]]]:
        """The same for each cut, with nothing for those that are empty."""
        rows = zip(*parts, strict=True)
        return [(cut, next(rows) if cut.length else ()) for cut in self.cuts]

    def fold(self, fold: Fold, parts: Sequence[Sequence[Part]], addend: Part | None = None) -> ShardedArray:
        """For work that is cut along an axis that it folds."""
        row = fold.count // self.cuts[-1].stop
        cuts = [Cut(cut.device, cut.start * row, cut.stop * row) for cut in self.busy]
        shards = list(zip(cuts, zip(*parts, strict=True), strict=True))
        return ShardedArray([fold_across(fold, shards, addend)], None)

    def run(self, shape: Shape, dtype: DType, parts: Sequence[Sequence[Part]], *call: Any) -> ShardedArray:
        """Each device completes `call`, a function and its first arguments, with its own shape and its parts."""
        pieces = []
        for cut, operands in self.by_cut(parts):
            own = cut.shape_in(shape, self.axis)
            pieces.append(compute(cut.device, own, dtype, *call, own, *operands))
        return ShardedArray(pieces, self.axis)

    def run_map(self, request: Map, parts: Sequence[Sequence[Part]]) -> list[ShardedArray]:
        formula, types = request.formula, request.formula.output_types
        if len(types) == 1:
            return [self.run(request.shape, types[0], parts, tasks.only_output, formula)]
        rows = []
        for cut, operands in self.by_cut(parts):
            own = cut.shape_in(request.shape, self.axis)
            rows.append(compute_several(cut.device, own, types, tasks.all_outputs, formula, own, *operands))
        return [ShardedArray(pieces, self.axis) for pieces in zip(*rows, strict=True)]


def deliver(result: Operand, out: Operand | None, operands: Sequence[Operand]) -> Operand:
    """Fill `out`. Without one, the result is of the operands' kind, even if it depends on none that is on the pool."""
    placed = [x for x in operands if isinstance(x, DeviceArray)]
    if isinstance(out, DeviceArray):
        _as_sharded(out)[...] = result
        return out
    if out is None and placed:
        whole = _as_sharded(placed[0].device._place(result) if isinstance(result, np.ndarray) else result)
        return whole if any(x.spans_devices for x in placed) else whole.pieces[0]
    if isinstance(result, ShardedArray) and out is not None and out.dtype == result.dtype:
        result.read_into(np.asarray(out))
        return out
    values = result if isinstance(result, np.ndarray) else result.read()
    if out is None:
        return values
    tasks.ENGINE.assign(values, np.asarray(out))
    return out


def _partition(operands: Sequence[Operand], roles: Sequence[Roles], *outs: Operand | None) -> Partition:
    placed = [out for out in outs if isinstance(out, DeviceArray)]
    return Partition.following([*operands, *placed], [*roles, *([*range(out.ndim)] for out in placed)])


def run_map(request: Map, outs: Sequence[Operand | None]) -> list[Operand]:
    # Copying a value to a worker takes longer than adding it, so local operands never go.
    if _are_local(*request.operands, *outs):
        return REPRODUCIBLE._map(request, outs)
    roles = [broadcast_roles(x.shape, request.shape) for x in request.operands]
    partition = _partition(request.operands, roles, *outs)
    results = partition.run_map(request, partition.parts(request.operands, roles))
    return [deliver(result, out, request.operands) for result, out in zip(results, outs, strict=True)]


def fold_axes(fold: Fold, operands: Sequence[Operand], domain: Shape, axes: Shape, is_ordered: bool) -> ShardedArray:
    """`fold` over `axes` of `domain`, to which the operands broadcast. At least one of them is on a pool."""
    roles = [broadcast_roles(x.shape, domain) for x in operands]
    partition = Partition.following(operands, roles)
    if partition.axis in axes and 0 in domain:
        partition = Partition(None, [Cut(partition.cuts[0].device, 0, 1)])
    elif partition.axis in axes[1:] and is_ordered:
        # The shards' terms interleave in C order, so the workers must exchange them.
        partition = Partition(axes[0], even_cuts([cut.device for cut in partition.cuts], domain[axes[0]]))
    parts, axis = partition.parts(operands, roles), partition.axis
    if axis in axes:
        return partition.fold(fold, parts)
    if axis is not None and len(fold.shape) < len(domain):
        axis -= sum(reduced < axis for reduced in axes)
    return Partition(axis, partition.cuts).run(fold.shape, fold.dtype, parts, fold.alone)


def run_reduce(request: Reduce, out: Operand | None) -> Operand:
    if _are_local(*request.operands, out):
        return REPRODUCIBLE._reduce(request, out)
    if _are_local(*request.operands):
        return deliver(REPRODUCIBLE._reduce(request, None), out, request.operands)
    fold = ReductionFold(request)
    result = fold_axes(fold, request.operands, request.domain, request.axes, fold.is_ordered)
    return deliver(result, out, request.operands)


def _product_roles(request: Product[Operand]) -> list[Roles]:
    a, b, shape = request.a.shape, request.b.shape, request.shape
    rows: Roles = [len(shape) - 1 - (len(b) > 1)] if len(a) > 1 else []
    columns: Roles = [len(shape) - 1] if len(b) > 1 else []
    stack = shape[: len(shape) - len(rows) - len(columns)]
    roles = [[*broadcast_roles(a[:-2], stack), *rows, _SUMMED], [*broadcast_roles(b[:-2], stack), _SUMMED, *columns]]
    return roles if request.addend is None else [*roles, broadcast_roles(request.addend.shape, shape)]


def _partition_for_local_operands(pool: Pool, request: Product[Operand], roles: Sequence[Roles]) -> Partition | None:
    """None if the product is too small to repay the transfer."""
    size = math.prod(request.shape)
    sizes = [math.prod(x.shape) * x.dtype.itemsize for x in (request.a, request.b)]
    work = size * request.a.shape[-1]
    moved = sum(sizes) + size * request.dtype.itemsize
    if work < max(_LEAST_WORK, pool._work_per_byte * moved) or not (devices := pool.devices):
        return None

    def cost(axis: int) -> tuple[int, int]:
        """First keep the most workers busy; then send each the least."""
        whole = sum(nbytes for nbytes, role in zip(sizes, roles, strict=False) if axis not in role)
        return -min(request.shape[axis], len(devices)), whole

    axis = min(range(len(request.shape)), key=cost)
    return Partition(axis, even_cuts(devices, request.shape[axis]))


def _partition_for_placed_operands(
    request: Product[Operand], operands: Sequence[Operand], roles: Sequence[Roles], out: Any
) -> Partition:
    # Rows of `a` decide even where `b` is larger: the result of ``s @ b`` is always cut as `s` is.
    for count in (1, 2):
        found = leader(operands[:count], roles[:count])
        if found and found[0] != _SUMMED:
            return Partition(*found)
    if found and request.a.shape[-1] and math.prod(request.shape):
        return Partition(*found)
    return _partition(operands, [[None if axis == _SUMMED else axis for axis in role] for role in roles], out)


def run_product(pool: Pool, request: Product[Operand], out: Operand | None) -> Operand:
    operands = [request.a, request.b, *([] if request.addend is None else [request.addend])]
    roles = _product_roles(request)
    if not _are_local(*operands, out):
        partition = _partition_for_placed_operands(request, operands, roles, out)
    elif found := _partition_for_local_operands(pool, request, roles):
        partition = found
    else:
        return REPRODUCIBLE._product(request, out)
    if partition.axis_in(roles[1]) is not None:
        request = request.unpacked()
        operands[1] = request.b
    if partition.axis == _SUMMED:
        parts = partition.parts(operands[:2], roles[:2])
        addend = None if request.addend is None else distribute(request.addend, None, partition.busy[:1])[0]
        return deliver(partition.fold(ProductFold(request), parts, addend), out, operands)
    if request.panels is not None:
        parts = partition.parts(operands[::2], roles[::2])
        parts.insert(1, pool._packed.distribute(request.panels, partition.busy))
    else:
        parts = partition.parts(operands, roles)
    result = partition.run(
        request.shape, request.dtype, parts, tasks.product, request.alpha, request.beta, request.dtype
    )
    return deliver(result, out, operands)
