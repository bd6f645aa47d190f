"""Runs other modules' kernels on shards. The package's docstring says how."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorcore.backends.devices import backend_for
from tensorcore.backends.protocol import Operand, Reduce, Shape
from tensorcore.dtypes import Array, DType
from tensorcore.ops.operands import broadcast, to_strong_operand
from tensorcore.sharding import tasks
from tensorcore.sharding.operations import Plan, Roles, broadcast_roles, reduce_on_workers
from tensorcore.sharding.remote import RemoteArray, compute, submit
from tensorcore.sharding.sharded import ShardedArray
from tensorcore.sharding.tensor import ShardedTensor
from tensorcore.tensor.arithmetic import Arithmetic


def _operands(name: str, arguments: Sequence[Any]) -> tuple[list[Operand], list[Roles]]:
    operands = [x._data if isinstance(x, Arithmetic) else to_strong_operand(name, x) for x in arguments]
    backend_for(name, None, *operands)
    shape = broadcast(name, *(x.shape for x in operands))
    return operands, [broadcast_roles(x.shape, shape) for x in operands]


def sharded_axis(arguments: Sequence[Any]) -> int | None:
    return Plan.following(*_operands("sharded_axis", arguments)).axis


def map_shards(
    name: str,
    function: Callable[..., Sequence[Array]],
    arguments: Sequence[Any],
    results: Sequence[tuple[Shape, DType, int | None]],
) -> list[ShardedTensor]:
    operands, roles = _operands(name, arguments)
    plan = Plan.following(operands, roles)
    calls = [
        (cut, submit(cut.device, tasks.all_results, function, *parts) if parts else None)
        for cut, parts in plan.by_cut(plan.parts(operands, roles))
    ]
    tensors = []
    for index, (shape, dtype, given) in enumerate(results):
        axis, pieces = None if plan.axis is None else given, []
        for cut, call in calls:
            own = cut.shape_in(shape, axis)
            what = f"{name}: result {index}"
            pieces.append(compute(cut.device, own, dtype, tasks.one_result, call, index, own, dtype, what))
        tensors.append(ShardedTensor._wrap(ShardedArray(pieces, axis)))
    return tensors


def reduce_shards(
    name: str, function: Callable[..., Array], arguments: Sequence[Any], request: Reduce
) -> ShardedTensor:
    operands = _operands(name, arguments)[0]
    with next(x.backend for x in operands if isinstance(x, ShardedArray | RemoteArray))._together():
        return ShardedTensor._wrap(reduce_on_workers(request, function, operands))
