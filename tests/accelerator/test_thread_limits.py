"""Accelerated calls obey the limits that people put on NumPy's threads."""

import os

import pytest

from tensorcore import _kernels

pytestmark = pytest.mark.skipif(not _kernels.openmp_version() or os.cpu_count() < 2, reason="has only one thread")

# With more threads than the machine has CPUs, no call falls back to one for the sake of speed.
PRELUDE = """
import os, psutil, numpy as np, tensorcore as tc
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_limits
x = np.ones((1500, 1500))
def new_threads(product=np.matmul):
    before = psutil.Process().num_threads()
    product(x, x)
    if product is np.matmul:
        x.sum(), np.exp(x), np.exp(x, where=x > 0, out=x.copy()), np.matmul(x[None], x, axes=[(1, 2), (0, 1), (1, 2)])
    return psutil.Process().num_threads() - before
"""
MANY = {"TENSORCORE_NUM_THREADS": str(os.cpu_count() + 1)}


@pytest.mark.parametrize("first", ["tc.accelerate()", ""])
def test_a_limit_on_blas_holds_while_it_lasts(run_python, first):
    script = f"""
        {first}
        with threadpool_limits(1, "blas"):
            tc.accelerate()
            print(new_threads())
        print(new_threads() > 0)
    """
    assert run_python(script, PRELUDE, **MANY).split() == ["0", "True"]


def test_a_limit_around_a_pool_holds_in_its_threads(run_python):
    script = """
        tc.accelerate()
        with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
            print(pool.submit(new_threads).result())
    """
    assert run_python(script, PRELUDE, **MANY) == "0"


@pytest.mark.parametrize("variable", ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"])
def test_a_variable_for_blas_holds_unless_tensorcore_is_given_its_own_count(run_python, variable):
    script = "tc.accelerate(); print(new_threads(), tc.get_num_threads() > 1)"
    assert run_python(script, PRELUDE, **{variable: "1"}) == "0 True"
    assert run_python("tc.accelerate(); print(new_threads() > 0)", PRELUDE, **{variable: "1"}, **MANY) == "True"


def test_options_reach_the_loops_that_run_without_the_gil(run_python):
    script = """
        tc.accelerate()
        with tc.options(threads=1):
            print(new_threads())
    """
    assert run_python(script, PRELUDE, **MANY) == "0"
