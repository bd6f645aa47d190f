"""Runs a graph as one request for each of its stages. This is all that a backend with devices needs to run `fuse`."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorcore.backends.devices import DeviceArray, spreading_indices
from tensorcore.backends.protocol import Backend, Map, Operand, Reduce
from tensorcore.formula.stages import Placement, Schedule, Stage
from tensorcore.spec.dtypes import Shape
from tensorcore.spec.reductions import OPPOSITES

_MOST_ELEMENTS = 2**56  # As on the CPU. It keeps every index far from overflowing.


def _spread(x: Operand, placement: Placement, ndim: int) -> Operand:
    """A view of `x` that broadcasts to a stage's domain. Nothing moves."""
    if all(axis in (-1, own) for own, axis in enumerate(placement, ndim - len(placement))) and x.ndim <= ndim:
        return x
    if isinstance(x, DeviceArray):
        return x.spread(placement, ndim)
    dropped, added = spreading_indices(placement, ndim)
    return np.asarray(x[dropped][added])


class StagedBackend(Backend):
    def _bring(self, x: Operand, placed: Sequence[DeviceArray]) -> Operand:
        """An argument as several stages are best given it. `placed` are the call's operands on devices."""
        return x

    @abstractmethod
    def _deliver(self, result: Operand, out: Operand | None, placed: Sequence[DeviceArray]) -> Operand:
        """Fill `out`. Without one, the result is on a device if any operand is `placed`, and otherwise here."""

    def _run_stage(
        self, stage: Stage, operands: tuple[Operand, ...], domain: Shape, shape: Shape, outs: list[Operand | None]
    ) -> list[Operand]:
        if stage.reduction is None:
            return self._map(Map("fuse", stage.formula, operands, domain), outs)
        row, axes, compute, _ = stage.reduction
        request = Reduce(row, operands, domain, axes, compute, stage.dtypes[0], shape, stage.formula)
        # The other extreme goes first, and not to its `out`, since either `out` may overlap the operands.
        others = [self._reduce(request._replace(row=OPPOSITES[row]), None) for _ in outs[1:]]
        return [self._reduce(request, outs[0]), *others]

    def _run(self, schedule: Schedule, arguments: Sequence[Any], outs: tuple[Any, ...] | None) -> list[Operand]:
        return self._run_stages(schedule, arguments, outs)

    def _run_stages(
        self,
        schedule: Schedule,
        arguments: Sequence[Any],
        outs: tuple[Any, ...] | None,
        numbers: dict[int, Any] | None = None,
    ) -> list[Operand]:
        """`numbers` fill the schedule's `number_slots`. By default they are computed from the arguments."""
        graph, last_reads = schedule.graph, schedule.last_reads
        lengths = graph.measure(arguments)
        if outs is not None:
            graph.check_outs(arguments, outs)
        domains = [tuple(lengths[extent] for extent in stage.domain) for stage in schedule.stages]
        for domain in domains:
            if math.prod(domain) > _MOST_ELEMENTS:
                raise ValueError(f"fuse: shape {domain} has too many elements")
        targets = dict(zip(schedule.results, outs or [None] * len(schedule.results), strict=True))
        placed = [x for x in (*arguments, *targets.values()) if isinstance(x, DeviceArray)]
        slots = graph.numbers(arguments, lengths) if numbers is None else dict(numbers)
        slots |= {slot: self._bring(x, placed) for slot, x in enumerate(arguments) if slot in last_reads}

        for number, (stage, domain) in enumerate(zip(schedule.stages, domains, strict=True)):
            operands = tuple(_spread(slots[read.slot], read.placement, len(domain)) for read in stage.reads)
            shape = tuple(lengths[extent] for extent in stage.shape)
            # An `out` may overlap an argument, so only the last stage writes to one.
            own = [targets.get(slot) if stage is schedule.stages[-1] else None for slot in stage.writes]
            slots.update(zip(stage.writes, self._run_stage(stage, operands, domain, shape, own), strict=True))
            for read in stage.reads:
                if last_reads[read.slot] == number and read.slot not in targets:
                    slots.pop(read.slot, None)
        return [out if out is slots[slot] else self._deliver(slots[slot], out, placed) for slot, out in targets.items()]
