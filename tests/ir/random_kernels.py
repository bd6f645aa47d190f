"""Seeded random kernels that between them use every operation of the IR."""

import itertools
import operator
import random

import numpy as np
from ir.samples import ELEMENTS, everyday_values, numpy_type

from tensorcore import ir

ROWS, COLUMNS = 8, 32
BINARY = [
    *((function, "biuf") for function in (operator.add, operator.mul, ir.UOp.minimum, ir.UOp.maximum)),
    *((function, "iuf") for function in (operator.sub, operator.floordiv, operator.mod, lambda a, b: a.fma(b, -a))),
    *((function, "biu") for function in (operator.and_, operator.or_, lambda a, b: a ^ ~b)),
    *((function, "iu") for function in (operator.lshift, operator.rshift, lambda a, b: (a * 1 + 0) ** 3 + b * 0)),
    *((function, "f") for function in (operator.truediv, lambda a, b: abs(a).sqrt() + b.floor())),
    *((function, "b") for function in (ir.UOp.eq, ir.UOp.ne, operator.lt, operator.le)),
]
FUNCTIONS = [ir.UOp.exp, ir.UOp.log, ir.UOp.log1p, ir.UOp.tanh, ir.UOp.erf, lambda x: x**1.5]


class RandomKernel:
    """`kernel`, and `arguments()` for it. Every index stays in bounds, and no iteration touches another's output."""

    def __init__(self, seed):
        self.seed, self.random, self.numbers = seed, random.Random(seed), itertools.count()
        self.devices = self.random.choice([1, 1, 1, 2])
        self.dtypes = self.random.sample(ELEMENTS, 2)
        self.inputs = {dtype: self.declare(f"in {dtype}", dtype, 2) for dtype in self.dtypes}
        self.scalars = {dtype: ir.scalar(f"scalar {dtype}", dtype) for dtype in self.dtypes}
        self.count = ir.scalar("count", ir.int64)
        self.output = self.declare("out", self.dtypes[0], 3)
        self.sources = [*self.inputs.values(), self.output, *self.scalars.values(), self.count]
        self.kernel = ir.kernel(self.sources, self.stores())

    def declare(self, name, dtype, rank):
        strided = self.random.random() < 0.25
        buffers = [ir.buffer(f"{name} {device}", dtype, rank, strided=strided) for device in range(self.devices)]
        return ir.mstack(buffers) if self.devices > 1 else buffers[0]

    def arguments(self):
        rng = np.random.default_rng(self.seed)

        def arrays(source, shape):
            buffers = source.src or [source]
            whole = [everyday_values(rng, source.dtype, (*shape[:-1], 2 * shape[-1])) for _ in buffers]
            views = [x[..., ::-2] if buffers[0].arg.strided else x[..., : shape[-1]] for x in whole]
            return views if self.devices > 1 else views[0]

        inputs = [arrays(source, (ROWS, COLUMNS)) for source in self.inputs.values()]
        scalars = [np.array(3).astype(numpy_type(dtype))[()] for dtype in self.dtypes]
        return [*inputs, arrays(self.output, (2, 5, 20)), *scalars, int(rng.choice([-1, 0, 3, 4, 5, 5, 5]))]

    def loop(self, **options):
        extent = self.random.choice([self.count, self.count, 2, 4, 5, self.output.size(0) + 1])
        return ir.range(extent, next(self.numbers), upcast=self.random.choice([1, 1, 2, 3, 4]), **options)

    def axis(self, size):
        axes = [(next(self.numbers), size)]
        return axes, ir.const(range(size), ir.int64).unroll(axes)

    def stores(self):
        i, j = self.loop(parallel=self.random.random() < 0.5), self.loop()
        dtype, shape = self.dtypes[0], self.random.choice(["scalar", "vector", "unrolled", "group"])
        gate = self.value(ir.bool_, 1, [i, j], 1) if self.random.random() < 0.25 else None
        if shape == "scalar":
            pointer = self.output.index(0, i, j)
            store = pointer.store(pointer.load() + self.value(dtype, 1, [i, j], 4), gate)
        elif shape == "vector":
            store = self.output.index(1, i, j * 3, width=3).store(self.value(dtype, 3, [i, j], 3), gate)
        elif shape == "unrolled":
            axes, lane = self.axis(2)
            store = self.output.index(lane, i, j).store(self.value(dtype, 1, [i, j, lane], 3), gate).contract(axes)
        else:
            store = ir.group(self.output.index(0, i, 2 * j + k).store(self.value(dtype, 1, [i, j], 3)) for k in (1, 0))
        return store.end(i, j)

    def pointer(self, dtype, width, indices):
        choice, source = self.random.choice, self.inputs[dtype]
        if width > 1 and self.random.random() < 0.4:
            return ir.ptrcat([self.pointer(dtype, 1, indices), self.pointer(dtype, width - 1, indices)])
        if self.devices > 1 and self.random.random() < 0.3:
            source = source.mselect(self.random.randrange(self.devices))
        a, b = choice(indices), choice(indices)
        column = choice([a, a + 1, a + b, 2 * a + b, 9 - a, a * b, self.value(ir.int64, 1, indices, 0) % 11])
        return source.index(choice([0, 3, *indices]), column, width=width)

    def leaf(self, dtype, width, indices):
        draw = self.random.random()
        if draw < 0.1:
            return (ir.const(1, dtype) + ir.const(self.random.randrange(2), dtype)).broadcast(width)
        if draw < 0.3:
            return self.random.choice([*indices, *self.scalars.values()]).cast(dtype).broadcast(width)
        pointer = self.pointer(dtype if dtype in self.inputs else self.dtypes[1], width, indices)
        if draw < 0.4:
            return pointer.load(self.leaf(ir.bool_, width, indices), 1).cast(dtype)
        return pointer.load().cast(dtype)

    def value(self, dtype, width, indices, depth):
        """A random `dtype` of `width` lanes. `indices` are the int64 scalars in scope, all from 0 to 4."""
        if depth == 0:
            return self.leaf(dtype, width, indices)

        def part(dtype=dtype, width=width, extra=()):
            return self.value(dtype, width, [*indices, *extra], depth - 1)

        choice = self.random.choice
        match choice(
            ["binary"] * 4
            + ["cast", "bitcast", "where", "function", "gep", "join", "unroll", "contract", "reduce", "fold", "wmma"]
        ):
            case "cast":
                return part(choice(ELEMENTS)).cast(dtype)
            case "bitcast" if dtype.kind != "b":
                return part(ir.DType(f"uint{dtype.bits}")).bitcast(dtype)
            case "where":
                return (part(self.dtypes[1]) < part(self.dtypes[1])).where(part(), part())
            case "function" if depth == 1:
                return choice(FUNCTIONS)(part(ir.float32)).cast(dtype)
            case "gep":
                return part(width=4).gep([self.random.randrange(4) for _ in range(width)])
            case "join" if width > 1:
                return choice([ir.cat, ir.vectorize][: 1 + (width == 2)])([part(width=1), part(width=width - 1)])
            case "unroll" if width > 1:
                axes, _ = self.axis(width)
                return (part().unroll(axes) + part(width=1)).contract(axes)
            case "contract" if width > 1:
                axes, lane = self.axis(width)
                return part(width=1, extra=[lane]).contract(axes)
            case "reduce":
                loops = [self.loop() for _ in range(choice([1, 1, 2]) if depth == 1 else 1)]
                return part(extra=loops).reduce(choice(["sum", "prod", "max", "min"]), *loops)
            case "fold":
                loop = self.loop()
                term = part(extra=[loop])
                return ir.fold(loop, part(), lambda running: (running < term).where(running + term, term))
            case "wmma" if dtype.kind != "b" and depth < 3:
                m, n, k = (0, 1), (1, width), (2, 2)
                tile = ir.WmmaMetadata((1, width, 2), dtype, dtype, ([m, k], [k, n], [m, n]))
                b = self.leaf(dtype, 3, indices).gep([lane % 3 for lane in range(2 * width)])
                return ir.wmma(part(width=2), b, part(), tile)
        return choice([function for function, kinds in BINARY if dtype.kind in kinds])(part(), part())
