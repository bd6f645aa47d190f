"""One small call of each kind of kernel, with ragged edges. `make gpu-check` runs these under compute-sanitizer."""

import numpy as np
import pytest
from same_as_cpu import check

import tensorcore as tc

pytestmark = pytest.mark.usefixtures("gpu")

CALLS = {
    "map with wide loads and a tail": (lambda x: x + x, (1027,), "float32"),
    "map of a transpose": (lambda x: x + x.T, (37, 37), "float32"),
    "cast of a strided view": (lambda x: x[::-3].astype("float64"), (100,), "float32"),
    "sum along rows": (lambda x: x.sum(axis=1), (5, 2052), "float32"),
    "sum across rows with a merge": (lambda x: x.sum(axis=0), (2100, 6), "float32"),
    "argmax": (lambda x: x.argmax(), (3001,), "float32"),
    "dot": (lambda x: x @ x, (3001,), "float64"),
    "fused": (tc.fuse(lambda x: np.exp(x - x.max(axis=1, keepdims=True))), (9, 70), "float32"),
    "halves on tensor cores": (lambda x: x @ x.T, (70, 136), "float16"),
    "bytes on tensor cores after a copy": (lambda x: tc.matmul(x.T, x, dtype="int32"), (45, 19), "int8"),
    "wide integers": (lambda x: x @ x.T, (67, 21), "int64"),
    "cuBLAS": (lambda x: x @ x.T, (19, 21), "float32"),
    "gather": (lambda x: x[[4, 0, 4]], (5, 7), "float32"),
    "scatter": (lambda x: (x.__setitem__([4, 0], x[1:3]), x)[1], (5, 7), "float32"),
}


@pytest.mark.parametrize("name", CALLS)
def test_it_gives_the_cpus_result_at_first_and_when_its_plan_is_repeated(name):
    call, shape, dtype = CALLS[name]
    for seed in range(2):
        # Small whole numbers make every product exact, whatever the order of its sum.
        check(call, np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype))
