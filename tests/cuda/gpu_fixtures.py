import sys
from types import SimpleNamespace

import pytest
from cupy_stand_in import Machine

from tensorcore.backends.cuda import contexts, device, nvrtc
from tensorcore.backends.registry import CUDA


def forget_plans():
    for runner in CUDA._found.runners:
        runner.plan_for.cache_clear()


@pytest.fixture
def search_for_gpus(monkeypatch):
    """Makes the backend look for GPUs anew, with the given object as CuPy, for the length of the test."""

    def search(cupy):
        monkeypatch.setattr(contexts, "load_driver", lambda: cupy._bindings)
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "cupy", cupy)
            patch.setattr(nvrtc, "load", lambda: None)
            monkeypatch.setattr(CUDA, "_outcome", CUDA._search())
        return CUDA

    return search


@pytest.fixture
def machine(monkeypatch, search_for_gpus):
    """A computer with two emulated GPUs. Its queues run only when they are waited for."""
    emulated = Machine()
    # The emulator takes the source itself in place of machine code.
    monkeypatch.setattr(device, "nvrtc", SimpleNamespace(compile=lambda kernel, arch: kernel.source.encode()))
    search_for_gpus(emulated.cupy)
    yield emulated
    emulated.finish()


@pytest.fixture(params=["emulated", "real"])
def gpu(request):
    """The device that "cuda" names during the test."""
    if request.param == "emulated":
        request.getfixturevalue("machine")
    elif not CUDA.available:
        pytest.skip(f"no GPU: {CUDA.info}")
    found = CUDA.gpu("test")
    forget_plans()  # A test may change a constant that plans follow.
    yield found
    forget_plans()
    found.synchronize()  # A fault belongs to the test that queued the kernel.
