"""Large results of `tc`'s functions reuse freed memory, and NumPy's own arrays are left as they were."""

import numpy as np
import pytest
from numpy._core.multiarray import get_handler_name

import tensorcore as tc
from tensorcore._kernels import cached_bytes

X = np.arange(1 << 20, dtype="f4").reshape(1024, 1024)
CALLS = {
    "add": lambda: tc.add(X, 1),
    "matmul": lambda: tc.matmul(X[:, :2], X[:2]),
    "sum": lambda: tc.sum(X[None], 0),
    "fuse": lambda: tc.fuse(lambda x: x * 2 + 1)(X),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_freed_result_serves_the_next(call):
    address = call().ctypes.data
    kept = cached_bytes()
    result = call()
    assert (result.ctypes.data, cached_bytes()) == (address, kept - X.nbytes)
    assert result.flags.owndata
    assert get_handler_name() == get_handler_name(X + 1) == "default_allocator"


def test_a_result_can_be_resized():
    result = tc.add(X.ravel(), 1)
    result.resize(3 * X.size, refcheck=False)
    assert np.array_equal(result[: X.size], X.ravel() + 1)
    assert not result[X.size :].any()


def test_a_failed_allocation_leaves_numpys_handler_in_charge():
    with pytest.raises(MemoryError):
        tc.add(np.broadcast_to(1.0, 1 << 57), 1)
    assert get_handler_name() == "default_allocator"


def test_a_setting_turns_it_off(run_python):
    code = """
        tc.accelerate()
        tc.add(np.ones(1 << 20), 1)
        print(tc._kernels.cached_bytes())
    """
    assert run_python(code, TENSORCORE_RESULT_CACHE="0") == "0"
    assert run_python(code, TENSORCORE_RESULT_CACHE="1") != "0"
    with pytest.raises(AssertionError, match="TENSORCORE_RESULT_CACHE must be 0 or 1, not 'no'"):
        run_python(code, TENSORCORE_RESULT_CACHE="no")
