"""Loads the binding, and with it OpenMP, and keeps OpenMP's settings from reaching further than they should.

By default libgomp's workers spin for about 10 ms after each call, which makes a NumPy product that follows several
times slower. libgomp reads its setting once, as it loads, so the environment is put back straight away. libomp has a
function for this, which `runtime/workers.cpp` calls.
"""

import contextlib
import importlib
import os
from collections.abc import Iterator

from tensorcore._system import allow_other_openmps

_USER_CHOSE = "GOMP_SPINCOUNT" in os.environ or "OMP_WAIT_POLICY" in os.environ
_BINDING_VARIABLES = ("OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY")

allow_other_openmps()
if not _USER_CHOSE:
    os.environ["GOMP_SPINCOUNT"] = "5000"
try:
    _kernels = importlib.import_module("tensorcore._kernels")
finally:
    if not _USER_CHOSE:
        del os.environ["GOMP_SPINCOUNT"]


def unbound_environment() -> dict[str, str]:
    """The environment for one of several processes, which would otherwise all bind their threads to the same CPUs."""
    return {name: value for name, value in os.environ.items() if name not in _BINDING_VARIABLES}


@contextlib.contextmanager
def on_all_places() -> Iterator[None]:
    """Threads and processes that start in this block inherit all of OpenMP's places, not just the caller's own."""
    cpus = _kernels.bound_cpus()
    if not cpus or not hasattr(os, "sched_setaffinity"):
        yield
        return
    own = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, cpus)
        yield
    finally:
        os.sched_setaffinity(0, own)
