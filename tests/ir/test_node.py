import copy
import gc
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tensorcore import ir
from tensorcore.ir import node


def chain(start, length):
    for _ in range(length):
        start = start * 3 + 1
    return start


def test_equal_graphs_are_one_object_and_different_bits_are_not():
    x = ir.scalar("x", ir.float32)
    assert np.float32(2) * x is 2 * ir.scalar("x", ir.float32)
    assert ir.const(np.nan, ir.float32) is ir.const(float("nan"), ir.float32)
    assert ir.const(0.0, ir.float32) is not ir.const(-0.0, ir.float32)
    assert ir.const(1, ir.int32) is not ir.const(1, ir.uint32)


def test_a_node_is_immutable_and_has_no_truth_value():
    x = ir.scalar("x", ir.int32)
    with pytest.raises(AttributeError, match="immutable"):
        x.dtype = ir.int8
    with pytest.raises(AttributeError, match="immutable"):
        del x.src
    with pytest.raises(TypeError, match="where"):
        bool(x < 1)


def test_threads_that_build_one_graph_get_one_object():
    barrier, interval = threading.Barrier(4), sys.getswitchinterval()

    def build(_):
        barrier.wait()
        return chain(ir.scalar("raced", ir.int32), 500)

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert len(set(pool.map(build, range(4)))) == 1
    finally:
        sys.setswitchinterval(interval)


def test_dropped_graphs_leave_nothing_interned():
    gc.collect()
    before = len(node._interned)
    loop = ir.range(ir.scalar("dropped", ir.int64), 0)
    graph = chain(loop, 100).reduce("sum", loop)
    assert len(node._interned) > before + 200
    del graph, loop
    gc.collect()
    # The graph's three constants may stay in the small cache of those.
    assert len(node._interned) <= before + 3


def test_a_deep_graph_prints_pickles_and_is_freed_on_a_small_stack():
    graphs = [chain(ir.scalar("deep", ir.int32), 10_000)]
    assert len(str(graphs[0]).splitlines()) == 20_001
    assert pickle.loads(pickle.dumps(graphs[0])) is copy.deepcopy(graphs[0]) is graphs[0]
    bottom = weakref.ref(ir.scalar("deep", ir.int32))
    previous = threading.stack_size(1024 * 1024)
    try:
        thread = threading.Thread(target=graphs.clear)
        thread.start()
        thread.join()
    finally:
        threading.stack_size(previous)
    assert bottom() is None


def test_a_kernel_prints_one_line_for_each_node():
    x = ir.buffer("x\n", ir.float32, strided=True)
    i = ir.range(x.size(0), 0, upcast=4, parallel=True)
    assert str(ir.kernel([x], x.index(i).store(-0.0).end(i))).splitlines() == [
        "%0: ptr<float32> = buffer 'x\\n' rank=1 strided",
        "%1: int64 = size %0 axis=0",
        "%2: int64 = range %1 axis=0 upcast=4 parallel",
        "%3: ptr<float32> = index %0, %2",
        "%4: void = store %3, -0.0",
        "%5: void = end %2, %4",
        "%6: void = kernel %5, %0",
    ]
