"""Reductions and products with a vector: picks a walk and a vector width for the operands' layout, and launches."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tensorcore.backends.cuda import access
from tensorcore.backends.cuda.access import THREADS, Access, Axis, Kind
from tensorcore.backends.cuda.array import GpuArray
from tensorcore.backends.cuda.computation import Computation, computation_of, unchanged
from tensorcore.backends.cuda.folds import Accumulation
from tensorcore.backends.cuda.reduction_kernels import Ending, Reading, explain, first_kernel, merging_kernel
from tensorcore.backends.protocol import Operand, Reduce
from tensorcore.spec.dtypes import DType, Shape, accumulator_of
from tensorcore.spec.orders import CHUNK, LANES
from tensorcore.spec.reductions import DOT

# As in reduce.cuh.
_LANES_PER_THREAD = 4
# An axis of up to this many values would leave most of a chunk's lanes idle.
_SHORT_AXIS = 16
# A thread's partial results must fit its registers.
_MOST_PARTIAL_BYTES = {"along": 128, "across": 64}


class Job(NamedTuple):
    """`fold` over `axes` of `computation`'s outputs at each element of `domain`, to which the inputs broadcast.

    `out` drops the reduced axes or keeps them with length one.
    """

    fold: Accumulation
    computation: Computation
    inputs: Sequence[Operand]
    domain: Shape
    axes: tuple[int, ...]
    out: GpuArray


def _power_of_two_from(count: int) -> int:
    return 1 << max(count - 1, 0).bit_length()


def _partial_bytes(fold: Accumulation) -> int:
    """Each part is padded to the largest."""
    return len(fold.partial_types) * max(part.bits for part in fold.partial_types) // 8


def _arrange(job: Job) -> tuple[list[Axis], list[Axis], int]:
    """The kept and the reduced axes, outermost first; and the input whose layout matters most, for its size.

    The axes have the strides of the inputs, and then of `out`.
    """
    axes, of_out = access.axes_of(job.inputs, job.domain), access.axes_of([job.out], job.out.shape)
    if len(of_out) == len(axes):
        of_out = [axis for number, axis in enumerate(of_out) if number not in job.axes]
    others = (axis for number, axis in enumerate(axes) if number not in job.axes)
    kept = [Axis(axis.extent, axis.strides + end.strides) for axis, end in zip(others, of_out, strict=True)]
    reduced = [Axis(axes[number].extent, (*axes[number].strides, 0)) for number in job.axes]
    sizes = [math.prod(axis.extent for axis in axes if axis.strides[i]) for i in range(len(job.inputs))]
    lead = sizes.index(max(sizes)) if sizes else 0
    for group in (kept,) if job.fold.row.order_matters(job.fold.compute) else (kept, reduced):
        group.sort(key=lambda axis: -abs(axis.strides[lead]) or -math.inf)
    operands = len(job.inputs) + 1
    return access.coalesce(kept, operands), access.coalesce(reduced, operands), lead


def _choose_reading(job: Job, kept: list[Axis], reduced: list[Axis], lead: int) -> Reading:
    is_short = math.prod(axis.extent for axis in reduced) <= _SHORT_AXIS
    walk = "across" if is_short or 0 < abs(kept[-1].strides[lead]) < abs(reduced[-1].strides[lead]) else "along"
    axes = [*kept, *reduced]
    along = -1 if walk == "along" else len(kept) - 1
    most = min(job.computation.most_lanes, _MOST_PARTIAL_BYTES[walk] // _power_of_two_from(_partial_bytes(job.fold)))
    width = min(access.widest_vector(job.inputs, axes[along]), most)
    if walk == "across" or len(reduced) > 1:  # Then no vector may run over the end of its axis.
        width = math.gcd(width, axes[along].extent)

    def accesses(width: int) -> tuple[Access, ...]:
        return tuple(access.access_of(x, number, axes, along, width) for number, x in enumerate(job.inputs))

    while width > 1 and all(how.kind is not Kind.ADJACENT for how in accesses(width)):
        width //= 2
    return Reading(walk, job.computation, accesses(width), len(reduced), width)


def run(job: Job) -> None:
    """`out` may not overlap the inputs."""
    results = math.prod(job.out.shape)
    count = math.prod(job.domain[axis] for axis in job.axes)
    gpu = job.out.device
    if results == 0:
        return
    kept, reduced, lead = _arrange(job)
    reading = _choose_reading(job, kept, reduced, lead)
    ending = Ending(job.fold, len(kept), job.out.dtype)
    shared: list[Any] = [np.int64(count), *(np.int64(axis.extent) for axis in kept)]
    shared += access.arguments_of(job.out, len(job.inputs), kept)
    own: list[Any] = [np.int64(axis.extent) for axis in reduced]
    for number, x in enumerate(job.inputs):
        own += access.arguments_of(x, number, [*kept, *reduced])

    def in_tree(leaves: int, slots: int) -> tuple[int, int, int]:
        """The span, the pieces and the blocks, where a block has `slots` for leaves."""
        span = min(slots, _power_of_two_from(leaves))
        pieces = -(-leaves // span)
        return span, pieces, -(-results // (slots // span)) * pieces

    def work(values: int, span: int, pieces: int) -> list[Any]:
        partials = job.out if pieces == 1 else gpu.empty((results * pieces * _partial_bytes(job.fold),), np.dtype("u1"))
        return [*map(np.int64, (results, values, pieces, span)), partials]

    pieces = max(1, -(-count // CHUNK))
    if reading.walk == "along":
        span, pieces, blocks = in_tree(pieces, THREADS * reading.width // LANES)
    else:
        span = _power_of_two_from(-(-min(count, LANES) // _LANES_PER_THREAD))
        blocks = -(-(results // reading.width * pieces) // (THREADS // span))
    last = work(count, span, pieces)
    grid = min(blocks, access.MOST_BLOCKS)
    explained = functools.partial(explain, ending, reading, job.axes)
    gpu.launch(first_kernel(ending, reading), grid, THREADS, [*shared, *own, *last], explain=explained)
    while pieces > 1:
        leaves, earlier = pieces, last[-1]
        span, pieces, blocks = in_tree(leaves, THREADS)
        last = work(leaves, span, pieces)
        gpu.launch(merging_kernel(ending), min(blocks, access.MOST_BLOCKS), THREADS, [*shared, *last, earlier])


def run_reduce(request: Reduce, out: GpuArray) -> None:
    computation = unchanged(request.compute) if request.formula is None else computation_of(request.formula)
    fold = Accumulation(request.row, request.compute)
    run(Job(fold, computation, request.operands, request.domain, request.axes, out))


def run_dots(a: GpuArray, b: GpuArray, domain: Shape, axes: Shape, dtype: DType, out: GpuArray) -> None:
    """The sums of ``a * b``, with both cast to `dtype`. `out` has that type, or that of its accumulator."""
    run(Job(Accumulation(DOT, accumulator_of(dtype)), unchanged(dtype, dtype), [a, b], domain, axes, out))
