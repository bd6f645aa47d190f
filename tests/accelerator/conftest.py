import pytest

import tensorcore as tc


@pytest.fixture
def accelerated():
    with tc.accelerate():
        yield
