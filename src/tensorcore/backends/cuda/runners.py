"""Runs requests and graphs on one GPU: by a plan that is kept where that is possible, and otherwise directly."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from tensorcore.backends.cuda import requests
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.device import Gpu
from tensorcore.backends.cuda.planning import Compute, OperandKey, explain, key_of, make_plan
from tensorcore.backends.cuda.requests import Outs
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Contraction, Correlation, Map, Operand, Product, Reduce
from tensorcore.backends.staged import StagedBackend
from tensorcore.formula.stages import Schedule
from tensorcore.spec.dtypes import NUMBERS

# A plan takes a few kilobytes, and a program may meet new shapes without end.
MOST_PLANS = 1024


class Direct(StagedBackend):
    """Works out the launches of each call anew."""

    name, available, info = "cuda", True, "one GPU"

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu

    def _answer(self, compute: Compute, what: tuple[Any, ...], operands: Sequence[Any], outs: Outs) -> list[Operand]:
        return compute(self._gpu, operands, outs, *what)

    def _map(self, request: Map, outs: Outs) -> list[Operand]:
        return self._answer(requests.answer_map, (request.formula, request.shape), request.operands, outs)

    def _reduce(self, request: Reduce, out: Operand | None) -> Operand:
        return self._answer(requests.answer_reduce, (request.row, *request[2:]), request.operands, (out,))[0]

    def _product(self, request: Product[Operand], out: Operand | None) -> Operand:
        a, b, dtype, shape, alpha, beta, addend, _ = request.unpacked()
        return self._answer(requests.answer_product, (dtype, shape), (a, b, alpha, beta, addend), (out,))[0]

    def _contract(self, request: Contraction) -> Operand:
        return self._answer(requests.answer_contraction, request[2:], request[:2], (None,))[0]

    def _correlate(self, request: Correlation) -> Operand:
        return requests.answer_correlation(self._gpu, request)[0]

    def _bring(self, x: Operand, placed: Sequence[DeviceArray]) -> Operand:
        return requests.bring(self._gpu, x)

    def _deliver(self, result: Operand, out: Operand | None, placed: Sequence[DeviceArray]) -> Operand:
        return requests.deliver(self._gpu, result, out, stays=bool(placed))

    def _describe(self, schedule: Schedule, arguments: Sequence[Any]) -> str:
        return explain(self._gpu, lambda gpu, blanks: Direct(gpu)._run(schedule, blanks, None), arguments)


def _answer_graph(gpu: Gpu, operands: Sequence[Any], outs: Outs, schedule: Schedule) -> list[Operand]:
    """The operands are the arguments, and then the scalars that are computed from Python numbers."""
    arguments, numbers = operands[: schedule.graph.arity], operands[schedule.graph.arity :]
    by_slot = dict(zip(schedule.number_slots, numbers, strict=True))
    return Direct(gpu)._run_stages(schedule, arguments, tuple(outs) or None, by_slot)


def _twins(given: Sequence[Any], count: int) -> tuple[tuple[int, int], ...] | None:
    """The slot of each operand that is the very same elements as an out, with that out's; None for another overlap."""
    twins = []
    for home, out in enumerate(given[count:], count):
        for slot, x in enumerate(given[:home] if out is not None else ()):
            if type(x) is not GpuArray:
                continue
            if slot < count and (x is out or (x.pointer == out.pointer and x.is_same_view(out))):
                twins.append((slot, home))
            elif x.overlaps(out):
                return None
    return tuple(twins)


class Planned(Direct):
    """Keeps the plans of the calls whose arrays are all on the GPU.

    There is none for a call whose `out` overlaps an operand without being the very same elements, nor for one that
    `make_plan` declines. Copies, casts, assignments, indexing with arrays and correlations never come this way.
    """

    def __init__(self, gpu: Gpu) -> None:
        super().__init__(gpu)
        self.plan_for = functools.lru_cache(MOST_PLANS)(functools.partial(make_plan, gpu))

    def _by_plan(
        self, compute: Compute, what: tuple[Any, ...], operands: Sequence[Any], outs: Outs
    ) -> list[Any] | None:
        """The results, or None if the call can have no plan."""
        given = (*operands, *outs)
        keys: list[OperandKey] = []
        slots: list[Any] = []
        for x in given:
            if type(x) is GpuArray:
                keys.append(key_of(x))
                slots.append(x.pointer)
            elif x is None or not x.shape:
                keys.append(None if x is None else (x.dtype,))
                slots.append(x)
            else:
                return None
        written = []
        for out in outs:
            if type(out) is GpuArray and out.storage.writeable:
                written.append(out)
            elif out is not None:
                return None
        twins = _twins(given, len(operands)) if written else ()
        plan = None if twins is None else self.plan_for(compute, what, tuple(keys), len(operands), twins)
        return None if plan is None else plan.run(self._gpu, given, slots, written)

    def _answer(self, compute: Compute, what: tuple[Any, ...], operands: Sequence[Any], outs: Outs) -> list[Operand]:
        return self._by_plan(compute, what, operands, outs) or compute(self._gpu, operands, outs, *what)

    def _run(self, schedule: Schedule, arguments: Sequence[Any], outs: tuple[Any, ...] | None) -> list[Operand]:
        # A Python number reaches the stages only through the scalars that are computed from it.
        operands = [None if type(x) in NUMBERS else x for x in arguments] + schedule.numbers(arguments)
        results = self._by_plan(_answer_graph, (schedule,), operands, outs or ())
        return results or super()._run(schedule, arguments, outs)
