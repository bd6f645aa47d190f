"""Runs a graph or an einsum as a row of simple requests. That is all that a backend with devices needs for them."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorcore.backends.devices import DeviceArray, cast_operand, relabelled
from tensorcore.backends.protocol import Backend, Contraction, Einsum, Map, Operand, Reduce
from tensorcore.formula.pairings import Pairing
from tensorcore.formula.single import plain_formula
from tensorcore.formula.stages import Placement, Schedule, Stage
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import DType, Shape, accumulator_of
from tensorcore.spec.reductions import OPPOSITES, REDUCTIONS

_MOST_ELEMENTS = 2**56  # As on the CPU. It keeps every index far from overflowing.


def _spread(x: Operand, placement: Placement, ndim: int) -> Operand:
    """A view of `x` that broadcasts to a stage's domain. Nothing moves."""
    if all(axis in (-1, own) for own, axis in enumerate(placement, ndim - len(placement))) and x.ndim <= ndim:
        return x
    return relabelled(x, placement, ndim)


def _as_result(term: Operand, kept: int, order: Any) -> Operand:
    if isinstance(term, np.ndarray):
        return np.asarray(term.reshape(term.shape[:kept]), order=order)
    result = term.relabelled([axis if axis < kept else -1 for axis in range(term.ndim)], kept)
    return result if order == "K" or result.spans_devices else result.call("copy", order)[0]


class StagedBackend(Backend):
    def _contract(self, request: Contraction) -> Operand:
        raise self._declined("einsum")

    def _pair(self, request: Einsum, pairing: Pairing, terms: tuple[Operand, ...], dtype: DType) -> Operand:
        axes = pairing.axes
        domain = tuple(0 if 0 in extents else max(extents) for extents in zip(*(x.shape for x in terms), strict=True))
        shape = tuple(1 if axis in axes else extent for axis, extent in enumerate(domain))
        if not axes:
            return self._map(Map(request.name, plain_formula("multiply", dtype), terms, shape), [None])[0]
        if len(terms) == 1:
            in_c_order = Formula.copy_of(dtype) if len(axes) > 1 else None
            return self._reduce(Reduce(REDUCTIONS["sum"], terms, domain, axes, dtype, dtype, shape, in_c_order), None)
        a, b = terms
        return self._contract(Contraction(a, b, domain, axes, pairing.as_vectors, request.conjugates, dtype, shape))

    def _einsum(self, request: Einsum, out: Operand | None) -> Operand:
        equation, dtype, operands = request.equation, request.dtype, request.operands
        if accumulator_of(dtype) != dtype:
            operands = tuple([cast_operand(x, dtype) for x in operands])
        terms = {k: relabelled(x, equation.inputs[k], len(equation.names)) for k, x in enumerate(operands)}
        working = accumulator_of(dtype) if request.pairings[1:] else dtype
        for number, pairing in enumerate(request.pairings, len(operands)):
            terms[number] = self._pair(request, pairing, tuple(map(terms.pop, pairing.terms)), working)
        (last,) = terms.values()
        result = cast_operand(_as_result(last, equation.kept, request.order), dtype)
        return result if out is None else self._store(request.name, result, out)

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
        slots = graph.numbers(arguments) if numbers is None else dict(numbers)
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
