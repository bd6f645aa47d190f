import importlib
import os

import pytest
from hypothesis import HealthCheck, settings

import tensorcore as tc
from tensorcore._kernels import Engine
from tensorcore.backends.cpu import Portable

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=300, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(params=Engine.instruction_sets())
def instruction_set(request):
    """Runs the test on each instruction set of this CPU."""
    backend = Portable()
    backend._engine = Engine(request.param)
    with tc.options(backend=backend):
        yield request.param


@pytest.fixture
def require():
    """Imports a package that a user's machine may lack, but CI may not."""
    return importlib.import_module if os.environ.get("CI") else pytest.importorskip
