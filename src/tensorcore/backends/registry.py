"""Finds a backend by name, and makes the automatic choice."""

from __future__ import annotations

import copyreg
import os
from collections.abc import Callable

from tensorcore import _kernels
from tensorcore.backends.cpu.backend import Blas, CpuBackend, Portable, Simd
from tensorcore.backends.cuda.backend import Cuda
from tensorcore.backends.protocol import Backend
from tensorcore.errors import BackendUnavailableError

SIMD, PORTABLE, BLAS = Simd(), Portable(), Blas()
# The fastest backend that keeps the numerics contract.
REPRODUCIBLE: CpuBackend = SIMD if SIMD.available else PORTABLE
CUDA = Cuda(REPRODUCIBLE)
_BACKENDS: dict[str, Backend] = {backend.name: backend for backend in (SIMD, PORTABLE, BLAS, CUDA)}

_AUTOMATIC = BLAS if not SIMD.available and not os.environ.get("TENSORCORE_ISA") and BLAS.available else REPRODUCIBLE
_kernels.set_default_kernels(_AUTOMATIC._engine, REPRODUCIBLE._engine, REPRODUCIBLE)


def _backend_named(name: str) -> Backend:
    """What a pickled backend is loaded by. Unlike `get_backend`, it also gives one that cannot run here."""
    return _BACKENDS[name]


def _pickled(backend: Backend) -> tuple[Callable[[str], Backend], tuple[str]]:
    return _backend_named, (backend.name,)


_backend_named.__module__ = "tensorcore"
for _backend in _BACKENDS.values():
    copyreg.pickle(type(_backend), _pickled)


def list_backends() -> list[Backend]:
    """Every backend, whether or not it can run here.

    Returns
    -------
    list
        Objects with the attributes ``name``, ``available`` and ``info``.

    Examples
    --------
    >>> [backend.name for backend in tc.list_backends()]
    ['simd', 'portable', 'blas', 'cuda']
    """
    return list(_BACKENDS.values())


def get_backend(name: str | Backend | None = None) -> Backend:
    """The backend of that name.

    Parameters
    ----------
    name : str, backend or None
        None gives the one that a call would use: that of the enclosing `options`, else the automatic choice.

    Raises
    ------
    ValueError
        If there is no such backend.
    BackendUnavailableError
        If it cannot run here.

    Examples
    --------
    >>> tc.get_backend("portable").available
    True
    """
    if name is None:
        name = _kernels.settings_in_force().backend
        if name is None:
            return _AUTOMATIC
    if isinstance(name, str):
        if name not in _BACKENDS:
            raise ValueError(f"there is no backend {name!r}; choose from {', '.join(_BACKENDS)}")
        name = _BACKENDS[name]
    if not isinstance(name, Backend):
        raise TypeError(f"a backend is a name or a backend object, not {type(name).__name__}")
    if not name.available:
        raise BackendUnavailableError(f"backend {name.name!r} is unavailable: {name.info}")
    return name
