import functools

import numpy as np
import pytest
from ir.random_kernels import RandomKernel
from ir.samples import assert_same_bits

from tensorcore import ir
from tensorcore.ir.arguments import Requirements
from tensorcore.ir.graph import walk
from tensorcore.ir.interpreter import execute
from tensorcore.ir.ops import Op
from tensorcore.ir.passes import PASSES, lower
from tensorcore.ir.verifier import RULES, verify

SEEDS = range(48)
OUTPUT = 2


def interpreted(case, kernels):
    arguments = case.arguments()
    bindings = Requirements(case.kernel).bind(arguments)
    for kernel in kernels:
        verify(kernel)
        execute(kernel, bindings)
    return np.array(arguments[OUTPUT])


@functools.cache
def expected(seed):
    case = RandomKernel(seed)
    return interpreted(case, [case.kernel])


def nodes_of(kernel, op):
    return [node for part in lower(kernel) for node in walk([part]) if node.op is op]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_pass_keeps_the_bits_of_a_random_kernel(seed):
    case = RandomKernel(seed)
    kernels = [case.kernel]
    for run in PASSES:
        before, kernels = kernels, [part for kernel in kernels for part in lower(kernel, [run])]
        if kernels != before:
            assert_same_bits(interpreted(case, kernels), expected(seed), run.__name__)
    left = {node.op for node in walk(kernels)}
    assert not left & {Op.UNROLL, Op.CONTRACT, Op.PTRCAT, Op.WMMA, Op.MSTACK, Op.MSELECT}


@pytest.mark.parametrize("seed", SEEDS)
def test_compiled_code_has_the_interpreters_bits_on_a_random_kernel(compiler, generic_compiler, seed):
    case = RandomKernel(seed)
    arguments = case.arguments()
    (compiler if seed % 4 else generic_compiler)(case.kernel)(*arguments)
    assert_same_bits(np.array(arguments[OUTPUT]), expected(seed))


def test_every_operation_has_a_rule_and_occurs_in_the_random_kernels():
    assert set(RULES) == set(Op)
    used = {node.op for seed in SEEDS for node in walk([RandomKernel(seed).kernel])}
    # Authors cannot build these. The tests of division and of routines run them.
    assert set(Op) - used == {Op.QUOTIENT, Op.REMAINDER, Op.RARE, Op.CALL}


def test_known_lanes_of_indices_make_one_access():
    x = ir.buffer("x", ir.int32, 2)
    kernel = ir.kernel([x], x.index(0, 0, width=4).store(x.index(1, ir.const(range(4), ir.int64)).load()))
    assert [node.dtype.width for node in nodes_of(kernel, Op.LOAD)] == [4]


def copy_kernel(extent, *, strided=False):
    x, out = ir.buffer("x", ir.float32, strided=strided), ir.buffer("out", ir.float32)
    i = ir.range(x.size(0) if extent is None else extent, 0, upcast=8)
    return ir.kernel([x, out], out.index(i).store(x.index(i + 1).load()).end(i))


@pytest.mark.parametrize(
    ("kernel", "loads", "stores"),
    [(copy_kernel(None), [8, 1], [8, 1]), (copy_kernel(16), [8], [8]), (copy_kernel(16, strided=True), [1] * 8, [8])],
)
def test_an_upcast_loop_moves_whole_vectors_where_the_layout_allows(kernel, loads, stores):
    assert [node.dtype.width for node in nodes_of(kernel, Op.LOAD)] == loads
    assert [node.src[1].dtype.width for node in nodes_of(kernel, Op.STORE)] == stores


def test_neighbouring_scalar_accesses_merge_in_any_order():
    x, out, n = ir.buffer("x", ir.int32), ir.buffer("out", ir.int32), ir.scalar("n", ir.int64)
    vector = ir.vectorize(x.index(2 * n + k).load() for k in (3, 1, 0, 2)) * 5
    kernel = ir.kernel([x, out, n], ir.group(out.index(n + k).store(vector.gep(k)) for k in (1, 0, 3, 2)))
    assert [node.dtype.width for node in nodes_of(kernel, Op.LOAD)] == [4]
    assert [node.src[1].dtype.width for node in nodes_of(kernel, Op.STORE)] == [4]


def test_each_device_gets_a_kernel_with_only_its_own_sources():
    buffers = [ir.buffer(name, ir.int32) for name in "abc"]
    stack = ir.mstack(buffers)
    kernel = ir.kernel([stack], stack.index(1).store(stack.mselect(0).index(0).load()))
    a, b, c = buffers
    assert [part.src[1:] for part in lower(kernel)] == [(a,), (a, b), (a, c)]
