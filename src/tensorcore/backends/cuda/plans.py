"""A plan: the allocations and launches of one call, ready to be repeated for other arrays of the same layout.

A plan knows its arrays and scalars by their slots. The operands and outs come first, and then its own allocations.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.device import Gpu
from tensorcore.backends.cuda.launches import Action
from tensorcore.backends.cuda.storage import Storage
from tensorcore.spec.dtypes import DType, Shape


class Allocation(NamedTuple):
    slot: int
    size: int
    shape: Shape
    dtype: DType


class Command(NamedTuple):
    """Allocate, fill in the action's arguments, run it, and release the scratch memory that it was the last to use."""

    allocations: list[Allocation]
    action: Action
    constants: list[Any]
    # Each of these begins with the position of an argument. An array is a slot and an offset in bytes.
    pointers: list[tuple[int, int, int]]
    scalars: list[tuple[int, Callable[[Any], Any], int]]
    releases: list[int]


class Result(NamedTuple):
    """A result in new memory."""

    slot: int
    offset: int
    shape: Shape
    strides: Shape
    dtype: DType


class Plan(NamedTuple):
    commands: list[Command]
    results: list[Result | int]  # One that is an out is just its slot.
    own_slots: list[int]  # A zero for each allocation.

    def run(self, gpu: Gpu, given: Sequence[Any], slots: list[Any], outs: Sequence[GpuArray]) -> list[Any]:
        """`slots` has the pointer or the value of each of `given`. A plan never changes, so threads may share it."""
        slots += self.own_slots
        blocks = {}
        gpu.release_finished()
        with gpu.current():
            try:
                for allocations, action, constants, pointers, scalars, releases in self.commands:
                    for slot, size, shape, dtype in allocations:
                        blocks[slot] = gpu.allocate(size, shape, dtype)
                        slots[slot] = blocks[slot].ptr
                    args = constants.copy()
                    for position, slot, offset in pointers:
                        args[position] = slots[slot] + offset
                    for position, convert, slot in scalars:
                        args[position] = convert(slots[slot])
                    action(gpu, args)
                    for slot in releases:
                        del blocks[slot]
            finally:  # After Ctrl-C too, a read of an out must wait for the kernels that were queued.
                written = gpu.record()
                for out in outs:
                    out.storage.written = written
        results = []
        for result in self.results:
            if isinstance(result, int):
                results.append(given[result])
                continue
            slot, offset, shape, strides, dtype = result
            storage = Storage(gpu, blocks.pop(slot))
            storage.written = written
            results.append(GpuArray(storage, slots[slot] + offset, shape, strides, dtype))
        return results
