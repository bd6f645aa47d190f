import pytest

from tensorcore import ir

F, N = ir.scalar("f", ir.float32), ir.scalar("n", ir.int64)
F4, N4 = F.broadcast(4), N.broadcast(4)
X, Y, Z = ir.buffer("x", ir.float32), ir.buffer("y", ir.float32), ir.buffer("z", ir.int8)
ROW, WIDE = ir.range(N, 0), ir.range(N, 1, upcast=4)
INNER, LANE = ir.range(ROW, 2), N4.unroll([(0, 4)])
STORE = X.index(0).store(1)
AXES = ([(0, 2), (2, 2)], [(2, 2), (1, 2)], [(0, 2), (1, 2)])


def tile(dims=(2, 2, 2), given=ir.float32, summed=ir.float32):
    return ir.WmmaMetadata(dims, given, summed, AXES)


REFUSALS = [
    (lambda: ir.vectorize([]), "vectorize: got no sources"),
    (lambda: ir.vectorize([F, N]), "vectorize: mixed dtypes float32, int64"),
    (lambda: ir.vectorize([F4, F4]), "vectorize: takes scalars"),
    (lambda: ir.vectorize([F, 1.0]), "vectorize: 1.0 is not a UOp"),
    (lambda: ir.cat(F4), "cat: takes a sequence of nodes"),
    (lambda: ir.group(STORE), "group: takes a sequence of nodes"),
    (lambda: ir.kernel(X, STORE), "kernel: takes a sequence of nodes"),
    (lambda: ir.kernel([X], [STORE]), "kernel: takes single nodes here.*ir.group"),
    (lambda: STORE.end([ROW]), "end: takes single nodes here.*unpack it"),
    (lambda: ir.const(b"12", ir.int8), "const: b'12' is not an integer"),
    (lambda: F4.broadcast(1), "broadcast: takes a scalar, not float32x4"),
    (lambda: F.broadcast(0), "broadcast: a vector has at least one lane"),
    (lambda: F.gep(0), "gep: the source is a scalar"),
    (lambda: F4.gep([0, 4]), r"gep: lanes \(0, 4\) are out of range"),
    (lambda: F4.gep(-1), "gep: lanes .* are out of range"),
    (lambda: F4.gep([]), "gep: lanes .* pick one or more"),
    (lambda: ir.cat([]), "cat: got no sources"),
    (lambda: ir.cat([F4, N4]), "cat: mixed dtypes"),
    (lambda: ir.cat([F4], dtype=ir.float32.vec(8)), "cat: its sources give float32x4, not float32x8"),
    (lambda: ir.cat([F, F], dtype="float32"), "cat: its sources give float32x2, not 'float32'"),
    (lambda: ir.ptrcat([]), "ptrcat: got no sources"),
    (lambda: ir.ptrcat([X.index(0), Z.index(0)]), "ptrcat: mixed dtypes"),
    (lambda: ir.ptrcat([F, F]), "ptrcat: takes a pointer"),
    (lambda: ir.ptrcat([X.index(0)] * 2, dtype=ir.float32.vec(2)), "ptrcat: its sources give ptr<float32x2>"),
    (lambda: F4.unroll([(0, 3)]), "unroll: float32x4 has width 4"),
    (lambda: F4.unroll([(0, 4)], dtype=ir.float32.vec(2)), "unroll: float32x4 has width 4"),
    (lambda: F4.unroll([(0, 4)], dtype=ir.int32), "unroll: mixed dtypes"),
    (lambda: F4.unroll([(0, 4)], dtype="float32"), "unroll: 'float32' is not a scalar or vector dtype"),
    (lambda: F4.unroll([(0, 2), (0, 2)]), "unroll: .* twice"),
    (lambda: F4.unroll((0, 4)), r"unroll: axes are \(axis, size\) pairs"),
    (lambda: F4.unroll([(-1, 4)]), "unroll: .* need numbers from 0"),
    (lambda: F4.contract([(0, 4)]), "contract: the result's width must be 4"),
    (lambda: LANE.contract([(0, 2)]), "contract: axis 0 was unrolled with size 4, not 2"),
    (lambda: ir.fold(ROW, LANE, lambda total: total.contract([(0, 4)]).gep(0)), "contract: an open accumulator"),
    (lambda: ir.wmma(F4, F, F4, tile()), "wmma: b is float32, but the metadata asks for float32x4"),
    (lambda: ir.wmma(F4, F4, N4, tile()), "wmma: c is int64x4"),
    (lambda: ir.wmma(F4, F4, F4, tile(dims=(2, 2, 4))), "wmma: the upcast axes .* of a give width 4"),
    (lambda: ir.wmma(F4, F4, N4, tile(summed=ir.int64)), "wmma: cannot accumulate float32 in int64"),
    (lambda: ir.wmma(F4, F4, F4, None), "wmma: the argument must be a WmmaMetadata"),
    (lambda: tile(dims=(2, 2)), "wmma: metadata needs"),
    (lambda: ir.mstack([]), "mstack: got no buffers"),
    (lambda: ir.mstack([X, Z]), "mstack: mixed dtypes"),
    (lambda: ir.mstack([X, ir.buffer("m", ir.float32, 2)]), r"mstack: the buffers have ranks \[1, 2\]"),
    (lambda: ir.mstack([X, Y]).mselect(2), "mselect: device 2 is out of range"),
    (lambda: ir.mstack([X, Y]).mselect(-1), "mselect: device -1 is out of range"),
    (lambda: X.mselect(0), "mselect: takes an mstack"),
    (lambda: ir.kernel([Y], STORE), "kernel: buffer 'x' is not among the sources"),
    (lambda: ir.kernel([X], X.index(0).store(F)), "kernel: scalar 'f' is not among the sources"),
    (lambda: ir.kernel([X], ir.mstack([X, Y]).index(0).store(1)), "kernel: buffer 'y' is not among"),
    (lambda: ir.kernel([X, X], STORE), "kernel: .* repeat a name"),
    (lambda: ir.kernel([X, F + 1], STORE), "kernel: sources are buffers"),
    (lambda: ir.kernel([F], F), "kernel: takes a store"),
    (lambda: ir.kernel([X, N], X.index(ROW).store(1)), "kernel: range 0 is never closed"),
    (lambda: ir.kernel([X, N], X.index(LANE).store(1)), "kernel: unrolled axis .* is never contracted"),
    (lambda: ir.kernel([X, N], STORE.end(WIDE, ir.range(WIDE, 2))), "kernel: the extent of range 2 depends on range 1"),
    (lambda: ir.kernel([X, Y], ir.mstack([X, Y]).index(0).store(ir.mstack([X]).index(0).load())), "kernel: its stacks"),
    (lambda: ir.interpret(STORE), "expected a kernel"),
    (lambda: ir.compile(None), "expected a kernel"),
    (lambda: F + N, "add: mixed dtypes float32, int64"),
    (lambda: F4 * F.broadcast(2), "mul: mixed dtypes float32x4, float32x2"),
    (lambda: F + X.index(0), "add: .* load it first"),
    (lambda: N / N, "div: takes floating operands"),
    (lambda: F & F, "and: takes bool or signed or unsigned operands"),
    (lambda: N**-1, "pow: int64 cannot take the negative power"),
    (lambda: N + 0.5, "const: 0.5 is not an integer"),
    (lambda: ir.const(128, ir.int8), "const: 128 is outside -128 to 127"),
    (lambda: ir.const(1, "float32"), "const: 'float32' is not a scalar or vector dtype"),
    (lambda: F.where(F, F), "where: the condition must be bool"),
    (lambda: (F < 0).where(1, 2), "where: the numbers .* have no dtype"),
    (lambda: F.bitcast(ir.int64), "bitcast: cannot reinterpret float32 as int64"),
    (lambda: ir.scalar("v", ir.float32.vec(2)), "scalar: 'v' cannot be the vector"),
    (lambda: ir.scalar(1, ir.float32), "scalar: the name must be a str"),
    (lambda: ir.buffer(None, ir.float32), "buffer: the name must be a str"),
    (lambda: ir.buffer("v", ir.float32.vec(2)), "buffer: needs a scalar element type"),
    (lambda: ir.buffer("v", ir.float32, -1), "buffer: needs a scalar element type and a rank"),
    (lambda: X.size(1), "size: axis 1 is out of range for 'x'"),
    (lambda: X.index(0, 0), "index: 'x' has rank 1 but got 2 indices"),
    (lambda: X.index(F4), "index: indices must be int64"),
    (lambda: X.load(), "load: takes a pointer"),
    (lambda: X.index(0).load(N), "load: the condition must be bool"),
    (lambda: X.index(0).store(F4), "store: cannot store float32x4 through ptr<float32>"),
    (lambda: ir.range(F, 0), "range: the extent must be int64"),
    (lambda: ir.range(LANE, 0), "range: the extent depends on an unrolled"),
    (lambda: ir.range(4, 0, upcast=0), "range: upcast is a number of lanes"),
    (lambda: STORE.end(N), "end: takes a range"),
    (lambda: X.index(INNER).store(1).end(INNER, ROW), "end: range 0 is closed while an inner range needs it"),
    (lambda: X.index(ROW).store(1).end(ir.range(3, 0)), "end: two nested ranges are both axis 0"),
    (lambda: F.reduce("mean", ROW), "reduce: needs one of"),
    (lambda: F.reduce("sum", ir.range(4, 0, parallel=True)), "range 0 is parallel"),
    (lambda: ir.fold(ROW, ROW, abs), "the initial value depends on range 0"),
    (lambda: ir.fold(ROW, F, lambda total: N), "reduce: a step gives int64"),
]


@pytest.mark.parametrize(("build", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_a_malformed_graph_is_refused_with_the_reason(build, message):
    with pytest.raises(ir.IRError, match=message):
        build()


def test_widths_follow_from_the_sources():
    assert F.broadcast(1) is ir.vectorize([F]) is F
    assert F4.gep([2]).dtype == ir.float32
    assert ir.cat([F4, F], dtype=ir.float32.vec(5)).dtype.width == 5
    assert ir.ptrcat([X.index(0, width=3), Y.index(0)], dtype=ir.float32.vec(4).ptr()).load().dtype == F4.dtype
    assert STORE.contract([(0, 4)]).dtype == ir.void
