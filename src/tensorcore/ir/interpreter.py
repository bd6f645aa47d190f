"""The definition of what a kernel does: slow, simple, and independent of the passes."""

from __future__ import annotations

import itertools
from collections import ChainMap
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from tensorcore.ir import numerics
from tensorcore.ir.arguments import Bindings, Requirements
from tensorcore.ir.dtypes import DType, void
from tensorcore.ir.graph import buffer_on, device_count
from tensorcore.ir.node import UOp
from tensorcore.ir.operations import spell_out
from tensorcore.ir.ops import BUFFERS, Axis, Op
from tensorcore.ir.schedule import Block, schedule
from tensorcore.ir.verifier import verify
from tensorcore.spec.dtypes import Array

# A scalar or vector is an array of its lanes, a buffer is the declared buffer that it means, a pointer is a list
# of (buffer, indices), and an unrolled axis is its current iteration.
Scope: TypeAlias = ChainMap[UOp | Axis, Any]


def interpret(kernel: UOp, *arguments: object) -> None:
    """Run `kernel` one operation at a time, with the same arguments and results as its compiled form.

    It needs no compiler and is thousands of times slower, so it is for tests and for debugging.

    Examples
    --------
    >>> import numpy as np
    >>> from tensorcore import ir
    >>> x = ir.buffer("x", ir.int64)
    >>> i = ir.range(x.size(0), 0)
    >>> squares = np.zeros(4, "int64")
    >>> ir.interpret(ir.kernel([x], x.index(i).store(i * i).end(i)), squares)
    >>> squares
    array([0, 1, 4, 9])
    """
    verify(kernel)
    execute(kernel, Requirements(kernel).bind(arguments))


def execute(kernel: UOp, bindings: Bindings) -> None:
    block = schedule(kernel.src[0])
    for device in range(device_count(kernel)):
        _Interpreter(bindings, device).run(block, ChainMap())


def _tile_product(node: UOp, a: Array, b: Array, c: Array) -> Array:
    rows, columns, depth = node.arg.dims
    given = node.arg.dtype_in
    summed = node.arg.dtype_out
    a = numerics.cast(a, given, summed).reshape(rows, depth)
    b = numerics.cast(b, given, summed).reshape(depth, columns)
    for k in range(depth):
        c = numerics.apply(Op.FMA, summed, summed, [np.repeat(a[:, k], columns), np.tile(b[k], rows), c])
    return c


class _Interpreter:
    def __init__(self, bindings: Bindings, device: int) -> None:
        self.bindings = bindings
        self.device = device
        self.functions: dict[tuple[str, DType], tuple[tuple[UOp, ...], UOp, Block]] = {}

    def run(self, block: Block, values: Scope) -> Scope:
        for node in (*block.values, *block.effects):
            if node in block.bodies:
                values[node] = self.repeat(node, block.bodies[node], values)
            elif node.op is not Op.SCALAR or node not in values:
                values[node] = self.evaluate(node, values)
        return values

    def repeat(self, node: UOp, body: Block, values: Scope) -> Array | None:
        if node.op is Op.CONTRACT:
            positions = itertools.product(*(range(size) for _, size in node.arg))
            runs = [self.run(body, values.new_child(dict(zip(node.arg, at, strict=True)))) for at in positions]
            return None if node.dtype == void else np.concatenate([run[node.src[0]] for run in runs])
        if node.op is Op.END:
            for index in self.iterations(node.src[0], values):
                self.run(body, values.new_child({node.src[0]: index}))
            return None
        accumulator, following = node.src
        loop, initial = accumulator.src
        result: Array = values[initial]
        for index in self.iterations(loop, values):
            result = self.run(body, values.new_child({loop: index, accumulator: result}))[following]
        return result

    def iterations(self, loop: UOp, values: Scope) -> Iterator[Array]:
        return (np.array([index], np.int64) for index in range(values[loop.src[0]][0]))

    def evaluate(self, node: UOp, values: Scope) -> Any:
        if node.op in BUFFERS:
            # A stack that is only selected from may be shorter than those that the kernel runs over.
            return buffer_on(node, min(self.device, len(node.src) - 1))
        operands = [values[source] for source in node.src]
        match node.op:
            case Op.CONST:
                return numerics.from_bits(node.arg, node.dtype)
            case Op.SCALAR:
                return numerics.from_bits(self.bindings.bits[node], node.dtype)
            case Op.SIZE:
                return np.array([self.bindings.arrays[operands[0]].shape[node.arg]], np.int64)
            case Op.INDEX:
                at = tuple(int(index[0]) for index in operands[1:])
                return [(operands[0], (*at[:-1], at[-1] + step) if at else ()) for step in range(node.dtype.width)]
            case Op.PTRCAT:
                return [address for pointer in operands for address in pointer]
            case Op.LOAD:
                return self.load(node.dtype, *operands)
            case Op.STORE:
                return self.store(*operands)
            case Op.VECTORIZE | Op.CAT:
                return np.concatenate(operands)
            case Op.GEP:
                return operands[0][list(node.arg)]
            case Op.UNROLL:
                iterations = operands[0].reshape(*(size for _, size in node.arg), node.dtype.width)
                return iterations[tuple(values[axis] for axis in node.arg)]
            case Op.WMMA:
                return _tile_product(node, *operands)
            case Op.RARE:
                condition, ordinary, *given = operands
                return np.where(condition, self.call(node, given), ordinary) if condition.any() else ordinary
            case Op.CALL:
                parameters, result = node.arg
                return self.run(schedule(result), ChainMap(dict(zip(parameters, operands, strict=True))))[result]
            case Op.FUNCTION:
                return self.call(node, operands)
        return numerics.apply(node.op, node.src[0].dtype, node.dtype, operands)

    def call(self, node: UOp, operands: list[Array]) -> Any:
        key = (node.arg, node.dtype)
        if key not in self.functions:
            parameters = tuple(UOp(Op.SCALAR, node.dtype, (), f"p{number}") for number in range(len(operands)))
            body = spell_out(node.arg, parameters)
            self.functions[key] = parameters, body, schedule(body)
        parameters, body, block = self.functions[key]
        return self.run(block, ChainMap(dict(zip(parameters, operands, strict=True))))[body]

    def elements(self, buffer: UOp, at: tuple[int, ...]) -> Array:
        array = self.bindings.arrays[buffer]
        if not all(0 <= index < size for index, size in zip(at, array.shape, strict=True)):
            raise self.bindings.out_of_bounds(buffer, f"element {list(at)}")
        return array.view(numerics.storage(buffer.dtype))

    def load(self, dtype: DType, pointer: list[Any], gate: Array | None = None, other: Array | None = None) -> Array:
        result = np.empty(dtype.width, numerics.storage(dtype)) if other is None else other.copy()
        for lane, (buffer, at) in enumerate(pointer):
            if gate is None or gate[lane]:
                result[lane] = self.elements(buffer, at)[at]
        return result

    def store(self, pointer: list[Any], value: Array, gate: Array | None = None) -> None:
        for lane, (buffer, at) in enumerate(pointer):
            if gate is None or gate[lane]:
                self.elements(buffer, at)[at] = value[lane]
