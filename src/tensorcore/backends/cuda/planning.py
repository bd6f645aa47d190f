"""A dry run: the backend's ordinary code, on a GPU that only takes notes. It makes a plan, or explains a graph.

For a plan, that code is given arrays that have a layout but no memory, and scalars that have a type but no value. They
are built from the keys under which the plan is kept, so a plan cannot depend on anything that is missing from them.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.contexts import UNCHANGED
from tensorcore.backends.cuda.device import Gpu
from tensorcore.backends.cuda.launches import Action, Launch, Scalar
from tensorcore.backends.cuda.plans import Allocation, Command, Plan, Result
from tensorcore.backends.cuda.storage import Storage
from tensorcore.spec.dtypes import Array, DType, Shape

# No kernel asks more of a pointer than this, in bytes.
ALIGNMENT = 16
# A call with more commands is not worth the memory that its plan would take.
_MOST_COMMANDS = 256
# The slots' made-up addresses are too far apart to meet, and too large to pass for real ones.
_SLOT_BITS = 80

# The dtype, shape and strides of an array, and its pointer modulo ALIGNMENT; a scalar's dtype alone; or None.
OperandKey: TypeAlias = tuple[Any, ...] | None
# Given a GPU, the operands, the outs and then whatever else there is to a call, it gives the results.
Compute: TypeAlias = Callable[..., list[Any]]


class BlankScalar:
    """Stands for a 0-d array on the host."""

    shape: Shape = ()
    strides: Shape = ()
    ndim = 0

    def __init__(self, dtype: DType, slot: int) -> None:
        self.dtype, self.slot = dtype, slot


class _Origin(NamedTuple):
    """The `memory` of an array that has none."""

    slot: int
    ptr: int


def _place_of(x: GpuArray) -> tuple[int, int]:
    """Its slot, and how many bytes from the start of that it lies."""
    slot, pointer = x.storage.memory
    return slot, x.pointer - pointer


class _NotingGpu(Gpu):
    def __init__(self, real: Gpu, slots: int) -> None:
        self.backend, self.index = real.backend, real.index
        self.multiprocessors, self.most_shared_bytes = real.multiprocessors, real.most_shared_bytes
        self.slots = slots
        self.commands: list[Command] = []
        self.waiting: list[Allocation] = []  # For the next command.
        self.last_uses: dict[int, int] = {}
        self.moves_values = False  # Between the host and the GPU, which a plan cannot repeat.

    def send(self, target: GpuArray, values: Array) -> None:
        self.moves_values = True

    def download(self, x: GpuArray) -> Array:
        self.moves_values = True
        return np.broadcast_to(np.zeros((), x.dtype), x.shape)

    def current(self) -> contextlib.AbstractContextManager[None]:
        return UNCHANGED

    def record(self, stream: Any = None) -> Any:
        """A plan marks its results at its end."""

    def release_finished(self) -> None:
        """It holds nothing."""

    def allocate(self, size: int, shape: Shape, dtype: DType) -> _Origin:
        slot = self.slots
        self.slots += 1
        self.waiting.append(Allocation(slot, size, shape, dtype))
        return _Origin(slot, slot << _SLOT_BITS)

    def submit(self, action: Action, args: Sequence[Any]) -> None:
        command = Command(self.waiting, action, [None] * len(args), [], [], [])
        for position, x in enumerate(args):
            if isinstance(x, GpuArray):
                slot, offset = _place_of(x)
                self.last_uses[slot] = len(self.commands)
                command.pointers.append((position, slot, offset))
            elif isinstance(x, Scalar) and isinstance(x.value, BlankScalar):
                command.scalars.append((position, x.convert, x.value.slot))
            else:
                command.constants[position] = x.convert(x.value) if isinstance(x, Scalar) else x
        self.commands.append(command)
        self.waiting = []


def key_of(x: GpuArray) -> OperandKey:
    return x.dtype, x.shape, x.strides, x.pointer % ALIGNMENT


def _blanks(gpu: _NotingGpu, keys: Sequence[OperandKey], twins: dict[int, int]) -> list[Any]:
    blanks: list[Any] = []
    storages: dict[int, Storage] = {}
    for slot, described in enumerate(keys):
        if described is None or len(described) == 1:
            blanks.append(described and BlankScalar(described[0], slot))
            continue
        dtype, shape, strides, remainder = described
        home = twins.get(slot, slot)
        # The address is as badly aligned as the key allows.
        origin = _Origin(home, (home << _SLOT_BITS) + ALIGNMENT + remainder)
        storage = storages.setdefault(home, Storage(gpu, origin))
        blanks.append(GpuArray(storage, storage.memory.ptr, shape, strides, dtype))
    return blanks


def _result_of(x: Any, blanks: list[Any]) -> Result | int | None:
    for slot, blank in enumerate(blanks):
        if x is blank and isinstance(x, GpuArray):
            return slot
    if not isinstance(x, GpuArray) or _place_of(x)[0] < len(blanks):
        return None
    return Result(*_place_of(x), x.shape, x.strides, x.dtype)


def make_plan(
    real: Gpu, compute: Compute, what: Any, keys: tuple[OperandKey, ...], count: int, twins: tuple[tuple[int, int], ...]
) -> Plan | None:
    """The plan, if the call can have one. The first `count` keys are the operands', and the rest the outs'.

    Each of `twins` is the slot of an operand, and that of an out with the very same elements. No others overlap an out.
    """
    gpu = _NotingGpu(real, len(keys))
    blanks = _blanks(gpu, keys, dict(twins))
    results: list[Any] = [_result_of(x, blanks) for x in compute(gpu, blanks[:count], blanks[count:], *what)]
    if gpu.moves_values or None in results or len(gpu.commands) > _MOST_COMMANDS:
        return None
    if gpu.waiting:  # Results without elements.
        gpu.commands.append(Command(gpu.waiting, lambda gpu, args: None, [], [], [], []))
    kept = {result.slot for result in results if isinstance(result, Result)}
    for slot, number in gpu.last_uses.items():
        if slot >= len(keys) and slot not in kept:
            gpu.commands[number].releases.append(slot)
    return Plan(gpu.commands, results, [0] * (gpu.slots - len(keys)))


def explain(real: Gpu, run: Callable[[Gpu, list[Any]], object], arguments: Sequence[Any]) -> str:
    """The IR and the source of each pass that ``run(gpu, arguments)`` would launch."""
    gpu = _NotingGpu(real, len(arguments))
    blanks = _blanks(gpu, [key_of(x) if isinstance(x, GpuArray) else None for x in arguments], {})
    run(gpu, [x if blank is None else blank for x, blank in zip(arguments, blanks, strict=True)])
    launches = [command.action for command in gpu.commands if isinstance(command.action, Launch)]
    passes = [launch.explain() for launch in launches if launch.explain]
    lines: list[str] = []
    for number, (title, graphs, source) in enumerate(passes, 1):
        lines += [f"== pass {number} of {len(passes)}: {title}", "-- IR", *map(str, graphs), "-- CUDA", source]
    return "\n".join(lines)
