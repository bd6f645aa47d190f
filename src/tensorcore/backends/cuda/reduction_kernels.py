"""Writes a reduction's kernels: a `Problem` that is rendered from the IR, and a call of one of reduce.cuh's walks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import tensorcore.ir as ir
from tensorcore.backends.cuda.access import THREADS, Access, Kind, Port, aligned_buffers, position_of, spread
from tensorcore.backends.cuda.computation import Computation, to_kernel
from tensorcore.backends.cuda.folds import Accumulation
from tensorcore.backends.cuda.launches import Explanation
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.backends.cuda.values import Parts, convert
from tensorcore.ir.cuda.expressions import type_of
from tensorcore.ir.cuda.renderer import Module, declaration
from tensorcore.ir.node import UOp
from tensorcore.spec.dtypes import DType

_MOST_KERNELS = 512
# Several loads must be in flight to cover the memory's latency. A long computation covers it by itself.
_MOST_UNROLLED, _MOST_UNROLLED_COST = 8, 512
# A walk has up to seven calls of `step`, and each that is inlined is compiled again.
_MOST_INLINED_COST = 256


class Ending(NamedTuple):
    """What becomes of the totals."""

    fold: Accumulation
    rank: int  # The number of axes that are kept.
    dtype: DType  # Of `out`.


class Reading(NamedTuple):
    """Where the values come from."""

    walk: str  # "along" or "across"
    computation: Computation
    accesses: tuple[Access, ...]
    rank: int  # The number of axes that are reduced.
    width: int


class _Problem:
    """The members of the C++ struct. Its data are the kernel's first parameters."""

    def __init__(self, ending: Ending, reading: Reading | None) -> None:
        self.fold, self.count = ending.fold, ir.scalar("count", ir.int64)
        self.kept = [ir.scalar(f"kept{axis}", ir.int64) for axis in range(ending.rank)]
        self.row = [ir.scalar(f"row{axis}", ir.int64) for axis in range(ending.rank)]
        self.out = Port("out", Access(ending.dtype, Kind.STRIDED), ending.rank, -1)
        self.reduced: list[UOp] = []
        self.inputs: list[Port] = []
        if reading is not None:
            self.reduced = [ir.scalar(f"reduced{axis}", ir.int64) for axis in range(reading.rank)]
            rank = ending.rank + reading.rank
            along = -1 if reading.walk == "along" else ending.rank - 1
            self.inputs = [Port(f"in{number}", how, rank, along) for number, how in enumerate(reading.accesses)]
        data = [self.count, *self.kept, *self.out.sources]
        data += [*self.reduced, *(source for port in self.inputs for source in port.sources)]
        self.data = {source: f"s{number}" for number, source in enumerate(data)}
        self.module = Module(aligned_buffers(self.inputs))
        self.given = self.data | {place: f"row.p{axis}" for axis, place in enumerate(self.row)}
        self.members = [
            *(f"{declaration(source, name)};" for source, name in self.data.items()),
            _struct("Partial", self.fold.partial_types),
            _struct("Row", [ir.int64] * ending.rank),
        ]
        self.define("static TC_INLINE Partial identity()", self.fold.identity())
        combined = self.fold.combine(self.partial("a"), self.partial("b"))
        self.define("static TC_INLINE Partial combine(Partial a, Partial b)", combined)
        self.define("TC_INLINE Row locate(i64 result) const", position_of(self.scalar("result", ir.int64), self.kept))
        self.define("TC_INLINE void finish(Row row, Partial a) const", [self.finish(self.partial("a"))])
        if reading is not None:
            self.define_steps(reading)

    def scalar(self, expression: str, dtype: ir.DType) -> UOp:
        node = ir.scalar(expression, dtype)
        self.given[node] = expression
        return node

    def partial(self, name: str) -> Parts:
        return tuple(self.scalar(f"{name}.p{number}", part) for number, part in enumerate(self.fold.partial_types))

    def define(self, header: str, roots: Sequence[UOp]) -> None:
        self.members.append(f"{header} {self.module.body(self.given, roots)}")

    def finish(self, partial: Parts) -> UOp:
        fold = self.fold
        total = fold.total(partial, self.count)
        result = total if fold.finds_position else convert(total, fold.accumulator, fold.compute)
        return self.out.store(self.row, 1, convert(result, fold.result_type, self.out.dtype))

    def step(self, reading: Reading, partials: Sequence[Parts]) -> list[UOp]:
        computation = reading.computation
        width = len(partials)
        index = self.scalar("index", ir.int64)
        outputs = computation.at(self.inputs, [*self.row, *position_of(index, self.reduced)], width)
        values = [convert(x, dtype, self.fold.compute) for x, dtype in zip(outputs, computation.outputs, strict=True)]
        indices = ir.vectorize(index + lane for lane in range(width)) if reading.walk == "along" else index
        running = tuple(map(ir.vectorize, zip(*partials, strict=True)))
        return [spread(part, width) for part in self.fold.step(running, values, indices)]

    def define_steps(self, reading: Reading) -> None:
        width = reading.width
        self.members += [f"static constexpr int kWidth = {width};", "struct Lanes { Partial lane[kWidth]; };"]
        how = "TC_INLINE" if reading.computation.cost <= _MOST_INLINED_COST else "__device__ __noinline__"
        lanes = [self.partial(f"a.lane[{lane}]") for lane in range(width)]
        self.define(f"{how} Lanes step(Lanes a, Row row, i64 index) const", self.step(reading, lanes))
        header = f"{how} Partial step_one(Partial a, Row row, i64 index) const"
        if width == 1:
            self.members.append(f"{header} {{ return step({{{{a}}}}, row, index).lane[0]; }}")
        elif reading.walk == "along":
            self.define(header, self.step(reading, [self.partial("a")]))

    def text(self, name: str, call: str, *extra: str) -> str:
        work = ("i64 results", "i64 values", "i64 pieces", "i64 span", "u8* partials")
        parameters = ", ".join([*(declaration(*member) for member in self.data.items()), *work, *extra])
        return self.module.text(
            "struct Problem {",
            *self.members,
            "};",
            f'extern "C" __global__ void __launch_bounds__({THREADS}) {name}({parameters}) {{',
            f"  const Problem problem = {{{', '.join(self.data.values())}}};",
            "  const reduce::Work work = {results, values, pieces, span, partials};",
            f"  reduce::{call};",
            "}",
        )


def _struct(name: str, types: Sequence[ir.DType]) -> str:
    return f"struct {name} {{ {' '.join(f'{type_of(part)} p{number};' for number, part in enumerate(types))} }};"


def _first_source(ending: Ending, reading: Reading) -> str:
    vectors = max(1, min(_MOST_UNROLLED, _MOST_UNROLLED_COST // (reading.computation.cost * reading.width)))
    # A step across the axis already takes four vectors.
    unroll = 1 << (vectors if reading.walk == "along" else max(1, vectors // 4)).bit_length() - 1
    return _Problem(ending, reading).text("reduce_values", f"{reading.walk}<{unroll}>(problem, work)")


@functools.lru_cache(maxsize=_MOST_KERNELS)
def first_kernel(ending: Ending, reading: Reading) -> Kernel:
    """It reads the values."""
    return to_kernel("reduce_values", _first_source(ending, reading), "reduce.cuh")


@functools.lru_cache(maxsize=_MOST_KERNELS)
def merging_kernel(ending: Ending) -> Kernel:
    """It merges the partial results that another has left."""
    source = _Problem(ending, None).text("reduce_partials", "merge(problem, work, earlier)", "const u8* earlier")
    return to_kernel("reduce_partials", source, "reduce.cuh")


def explain(ending: Ending, reading: Reading, axes: tuple[int, ...]) -> Explanation:
    """The IR that takes one value into each part of a partial result, and the code rendered for the first kernel."""
    problem = _Problem(ending, reading)
    graphs = problem.step(reading, [problem.partial("partial")])
    return Explanation(f"{ending.fold.row.name} over axes {axes}", graphs, _first_source(ending, reading))
