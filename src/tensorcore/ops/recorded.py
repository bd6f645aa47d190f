"""Runs an operation that is a small graph of others, so that it makes no full-size temporary."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Backend, Operand
from tensorcore.backends.routing import backend_for
from tensorcore.formula.graph import live_graph
from tensorcore.formula.recorder import Recorder
from tensorcore.formula.stages import Schedule
from tensorcore.spec.dtypes import is_number
from tensorcore.spec.targets import check_out

_MOST_SCHEDULES = 1024


@functools.lru_cache(maxsize=_MOST_SCHEDULES)
def _schedule(name: str, record: Callable[..., int], kinds: tuple[Any, ...], **options: Hashable) -> Schedule:
    recorder = Recorder((), name)
    positions = [
        None if kind is None else recorder.parameter(kind) if isinstance(kind, type) else recorder.argument(*kind)
        for kind in kinds
    ]
    arity = len(recorder.nodes)
    result = record(recorder, *positions, **options)
    return Schedule(live_graph(recorder.nodes, arity, [result], returns_tuple=False))


def schedule_for(name: str, record: Callable[..., int], arguments: Sequence[Any], **options: Hashable) -> Schedule:
    """What ``record(recorder, *positions, **options)`` writes. An argument is an operand, a number or None."""
    kinds: Any = tuple(None if x is None else type(x) if is_number(x) else (x.dtype, x.ndim) for x in arguments)
    return _schedule(name, record, kinds, **options)


def run(
    name: str,
    record: Callable[..., int],
    arguments: Sequence[Any],
    out: Operand | None,
    backend: str | Backend | None,
    **options: Hashable,
) -> Operand:
    """Run the graph that `schedule_for` gives."""
    schedule, given = schedule_for(name, record, arguments, **options), [x for x in arguments if x is not None]
    backend = backend_for(name, backend, *given, out)
    if out is not None:
        (result,), (shape,) = schedule.graph.results, schedule.graph.result_shapes(given)
        check_out(name, out, schedule.graph.nodes[result].dtype, shape)
    return backend._run(schedule, given, None if out is None else (out,))[0]


def in_memory_order(axes: tuple[int, ...], x: Any, *others: Any) -> list[Any]:
    """`x`, and what broadcasts to it, with `axes` exchanged so that their C order is that of a plain reduction.

    A plain reduction of an array here takes the largest stride outermost, and a graph's takes the axes as they come.
    """
    if not isinstance(x, np.ndarray) or len(axes) < 2:
        return [x, *others]
    order = list(range(x.ndim))
    for place, axis in zip(axes, sorted(axes, key=lambda axis: -abs(x.strides[axis]) or -np.inf), strict=True):
        order[place] = axis
    if order == sorted(order) or any(isinstance(y, DeviceArray) for y in others):
        return [x, *others]
    return [
        y[(None,) * (x.ndim - y.ndim) + (...,)].transpose(order) if isinstance(y, np.ndarray) else y
        for y in (x, *others)
    ]
