"""Holds the bits of other libraries' compiled code, by pointing what it imports at our functions."""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

import numpy as np

from tensorcore import _kernels
from tensorcore.accelerator import _takeover
from tensorcore.accelerator.libraries import learners
from tensorcore.backends.registry import REPRODUCIBLE

_FUNCTIONS = "the C library's functions, as in math, ** on scalars and random draws"
_BLAS = "BLAS and LAPACK, as in scipy.linalg and np.linalg.eig"
_TESTED = {"numpy", "scipy", "sklearn", "statsmodels", "pandas", "tensorcore"}
_BUNDLE = os.path.join(os.path.dirname(_kernels.__file__), "openblas", "libtensorcore_la.so")
_state = {"wanted": False, "held": False}


def follow(is_wanted: bool) -> None:
    """It can be repeated after a Ctrl-C at any point, and then sets things right."""
    if not is_wanted:
        _state.update(wanted=False, held=False)
        _takeover.restore_slots()
    elif not _state["held"]:
        bundle = _BUNDLE if os.path.exists(_BUNDLE) else None
        _state.update(wanted=True, held=_takeover.redirect_slots(REPRODUCIBLE._engine, bundle))
    learners.follow(is_wanted)


def follow_imports() -> None:
    learners.follow(_state["wanted"])


def are_held() -> bool:
    """The C library's functions."""
    return _state["held"] and not _takeover.has_refused_libraries()


def bundle_fault() -> str | None:
    """Why the bundled OpenBLAS cannot be used. This loads it."""
    if sys.platform != "linux":
        return "only Linux has the bundled OpenBLAS"
    if not os.path.exists(_BUNDLE):
        return "this build lacks the bundled OpenBLAS"
    return _takeover.blas_fault(REPRODUCIBLE._engine, _BUNDLE)


def is_lapack_held() -> bool:
    return are_held() and bundle_fault() is None


def _untested_packages() -> list[str]:
    """Those that have loaded compiled code."""
    paths = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in sys.modules.copy().items()}
    loaded = {
        name for name, path in paths.items() if isinstance(path, str) and path.endswith(tuple(EXTENSION_SUFFIXES))
    }
    # Cython also lists some modules under other names.
    known = {paths[name] for name in loaded if name.partition(".")[0] in _TESTED | sys.stdlib_module_names}
    return sorted({name.partition(".")[0] for name in loaded if paths[name] not in known})


def findings() -> tuple[list[str], list[str], list[str]]:
    """For the report: what is held, what is not, and the packages of which we cannot say."""
    held, lapses = learners.findings()
    if not _state["held"]:
        reason = "this system does not let us replace them" if _state["wanted"] else "you have turned that off"
        return held, [f"{_FUNCTIONS}: {reason}", f"{_BLAS}: {reason}", *lapses], _untested_packages()
    refused = [os.path.basename(path) or "the interpreter" for path in _takeover.refused_libraries()]
    lapses += [f"the imports of {name}, whose memory we may not change" for name in refused]
    if fault := bundle_fault():
        lapses.append(f"{_BLAS}: {fault}")
    # NumPy's own calls of such a BLAS are taken over before they reach it.
    numpy = os.path.dirname(np.__file__)
    wide = [path for path in _takeover.users_of_wide_blas() if not path.startswith(numpy)]
    lapses += [f"the BLAS of {os.path.basename(path)}, whose integers have 64 bits" for path in wide]
    lapses.append("calls of the C library before NumPy's import, ** between literals, and long double")
    return [_FUNCTIONS, *([] if fault else [_BLAS]), *held], lapses, _untested_packages()
