import importlib
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import tensorcore as tc
from tensorcore._kernels import Engine
from tensorcore.backends.cpu.backend import Portable

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=300, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if {"require", "distributed"} & set(item.fixturenames):
        item.extra_keyword_matches.add("needs_a_package")


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("needs a POSIX system")
    if np.dtype("g") == "d" and item.get_closest_marker("wide_long_double"):
        pytest.skip("long double has 64 bits")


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


@pytest.fixture
def run_python():
    """Runs a script in a new interpreter that none of our environment variables reach, and returns what it prints."""

    def run(script, imports="import numpy as np, tensorcore as tc", **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TENSORCORE_", "OMP_", "GOMP_"))}
        command = [sys.executable, "-c", f"{imports}\n{textwrap.dedent(script)}"]
        done = subprocess.run(command, env=inherited | variables, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
