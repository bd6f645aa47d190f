"""Runs a graph on a pool, stage by stage. The workers get each stage as a graph, and compile it for their own CPUs."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorcore import _kernels
from tensorcore.backends.devices import DeviceArray, backend_for
from tensorcore.backends.protocol import Operand, Reduce, Shape
from tensorcore.dtypes import Array
from tensorcore.fusion.graph import ONE, Graph, Node, broadcast_extents
from tensorcore.fusion.program import compile_graph
from tensorcore.fusion.stages import Placement, Stage, plan
from tensorcore.sharding.computed import map_shards, reduce_shards, sharded_axis
from tensorcore.sharding.operations import deliver
from tensorcore.sharding.sharded import ShardedArray
from tensorcore.sharding.tensor import ShardedTensor
from tensorcore.tensor.tensor import Tensor

_MOST_PROGRAMS = 256


@functools.lru_cache(maxsize=_MOST_PROGRAMS)
def _program(graph: Graph) -> _kernels.Program:
    return compile_graph(graph, _kernels.instruction_set())


def _run(graph: Graph, *arguments: Array) -> Any:
    return _program(graph)(arguments)


def _graph_of(stage: Stage, *, reduces: bool) -> Graph:
    """The stage alone, for arguments that have all the axes of its domain."""
    formula, nodes, positions = stage.formula, [], []
    for number, (read, dtype) in enumerate(zip(stage.reads, formula.inputs, strict=True)):
        shape = (frozenset({(number, axis)}) if axis in read.placement else ONE for axis in range(len(stage.domain)))
        nodes.append(Node("argument", dtype, tuple(shape), arg=number))
    for term in formula.terms:
        positions.append(term.arg if term.op == "input" else len(nodes))
        if term.op != "input":
            sources = tuple(positions[source] for source in term.sources)
            nodes.append(
                Node(term.op, term.dtype, broadcast_extents(nodes[i].shape for i in sources), sources, term.arg)
            )
    results = tuple(positions[output] for output in formula.outputs)
    if reduces and stage.reduction is not None:
        nodes.append(
            Node("reduce", stage.dtypes[0], stage.reduction.shape_of(nodes[results[0]].shape), results, stage.reduction)
        )
        results = (len(nodes) - 1,)
    return Graph(tuple(nodes), len(stage.reads), results, returns_tuple=reduces)


def _spread(x: Operand, placement: Placement, ndim: int) -> Operand:
    """A view of `x` with all the axes of a domain. The shards stay where they are."""
    if len(placement) == ndim and all(axis in (-1, own) for own, axis in enumerate(placement)):
        return x
    dropped = [0 if axis < 0 else slice(None) for axis in placement]
    added = [slice(None) if axis in placement else None for axis in range(ndim)]
    if isinstance(x, np.ndarray):
        return x[(*dropped, ...)][(*added, ...)]
    if isinstance(x, ShardedArray):
        pieces = [_spread(piece, placement, ndim) for piece in x.pieces]
        return ShardedArray(pieces, None if x.axis is None else placement[x.axis])
    return x.view("__getitem__", (*dropped, ...)).view("__getitem__", (*added, ...))


def _run_stage(stage: Stage, operands: list[Operand], domain: Shape, shape: Shape) -> Sequence[Operand]:
    whole = functools.partial(_run, _graph_of(stage, reduces=True))
    if not any(isinstance(x, DeviceArray) for x in operands):
        return tuple(whole(*operands))
    axis, reduction = sharded_axis(operands), stage.reduction
    if reduction is not None and axis in reduction.axes:
        values = np.broadcast_to(np.empty((), stage.formula.terms[stage.formula.outputs[0]].dtype), domain)
        request = Reduce(reduction.op, values, reduction.axes, reduction.compute, stage.dtypes[0], shape)
        function = functools.partial(_run, _graph_of(stage, reduces=False))
        return [reduce_shards("fuse", function, operands, request)._data]
    if reduction is not None and axis is not None and not reduction.keepdims:
        axis -= sum(reduced < axis for reduced in reduction.axes)
    return [x._data for x in map_shards("fuse", whole, operands, [(shape, dtype, axis) for dtype in stage.dtypes])]


def run_on_pool(graph: Graph, arguments: list[Any], outs: tuple[Any, ...] | None) -> Any:
    """Each result as a ShardedTensor or a Tensor on a device; or its `out`, if it has one."""
    placed = [x for x in (*arguments, *(outs or ())) if isinstance(x, DeviceArray)]
    backend_for("fuse", None, *placed)
    lengths = graph.measure(arguments)
    if outs is not None:
        graph.check_outs(arguments, outs)
    staged, slots = plan(graph), graph.numbers(arguments, lengths) | dict(enumerate(arguments))
    for stage in staged.stages:
        operands = [_spread(slots[read.slot], read.placement, len(stage.domain)) for read in stage.reads]
        domain, shape = (tuple(lengths[extent] for extent in extents) for extents in (stage.domain, stage.shape))
        slots.update(zip(stage.writes, _run_stage(stage, operands, domain, shape), strict=True))

    results: list[Any] = []
    for slot, out in zip(staged.results, outs or (None,) * len(staged.results), strict=True):
        result = slots[slot]
        if isinstance(result, np.ndarray):  # It depends on no operand that is on the pool.
            home: Any = placed[0].device
            result = ShardedArray([home._place(result)], None)
        result = deliver(result, out, placed)
        if out is None:
            result = (ShardedTensor if isinstance(result, ShardedArray) else Tensor)._wrap_result(result)
        results.append(result)
    return tuple(results) if graph.returns_tuple else results[0]
