import pytest
from threadpoolctl import threadpool_limits

import tensorcore as tc


@pytest.fixture(autouse=True, scope="module")
def one_thread_each():
    """Ours and OpenBLAS's would take turns, each waiting out the other's spinning. A test of threads asks for them."""
    with threadpool_limits(1, "blas"), tc.options(threads=1):
        yield
