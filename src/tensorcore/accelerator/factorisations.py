"""Hooks for ``numpy.linalg``.

Common calls are taken at its public functions. All others, and those that fail, go through NumPy's own checks to the
loops behind it, which it calls only in double precision.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.linalg import _umath_linalg

from tensorcore._kernels import Factoriser
from tensorcore.accelerator import draws
from tensorcore.accelerator._takeover import (
    CallHook,
    Delegate,
    FactorisationLoop,
    Forward,
    Handler,
    Hook,
    UnlessDrawing,
    is_drawing,
)
from tensorcore.accelerator.deferred import DeferredModule
from tensorcore.accelerator.operands import is_ordinary, is_ours, wrapped_like
from tensorcore.accelerator.reductions import Option
from tensorcore.accelerator.ufuncs import loops_of
from tensorcore.spec.dtypes import Array

if TYPE_CHECKING:
    from tensorcore import linalg
    from tensorcore.linalg import arrays, orthogonal
else:
    linalg, arrays, orthogonal = (DeferredModule(f"tensorcore.linalg{x}") for x in ("", ".arrays", ".orthogonal"))

_YES: Option = (True, (bool,))
_NO: Option = (False, (bool,))
_FUNCTIONS: dict[str, tuple[tuple[str, ...], dict[str, Option]]] = {
    "cholesky": (("a",), {"upper": _NO}),
    "solve": (("a", "b"), {}),
    "inv": (("a",), {}),
    "det": (("a",), {}),
    "slogdet": (("a",), {}),
    "qr": (("a",), {"mode": ("reduced", (str,))}),
    "lstsq": (("a", "b"), {"rcond": (None, (float, int))}),
    "eigh": (("a",), {"UPLO": ("L", (str,))}),
    "eigvalsh": (("a",), {"UPLO": ("L", (str,))}),
    "svd": (("a",), {"full_matrices": _YES, "compute_uv": _YES, "hermitian": _NO}),
}
# NumPy may raise where these give NaN. Each has the place of the eigenvalues or singular values among its results.
_SPECTRA = {"eigh": 0, "eigvalsh": 0, "svd": 1, "lstsq": 3}
_SVD_REFUSES_INFINITY = np.lib.NumpyVersion(np.__version__) >= "2.5.0"


def _fill(factoriser: Factoriser, operands: tuple[Any, ...], targets: Sequence[Array]) -> bool:
    succeeded, results = arrays.submit(factoriser, *operands)
    if is_drawing():
        results = draws.with_lapacks_signs(results, targets)
    for result, target in zip(results, targets, strict=True):
        target[...] = result.reshape(target.shape)
    return succeeded


def _of_matrices(factoriser: Factoriser, a: Array, *targets: Array) -> bool:
    return _fill(factoriser, (a,), targets)


def _eigenvalues(factoriser: Factoriser, a: Array, values: Array, *vectors: Array) -> bool | None:
    """Whether LAPACK fails for a matrix that is not finite depends on its size and on where the fault lies."""
    _of_matrices(factoriser, a, values, *vectors)
    return None if np.isnan(values).any() else True


def _singular_values(factoriser: Factoriser, a: Array, *targets: Array) -> bool:
    succeeded = _of_matrices(factoriser, a, *targets)
    return succeeded and not (_SVD_REFUSES_INFINITY and np.isnan(targets[len(targets) // 2]).any())


def _of_pairs(factoriser: Factoriser, a: Array, b: Array, target: Array) -> bool:
    return _fill(factoriser, (a, b), [target])


def _of_vectors(factoriser: Factoriser, a: Array, b: Array, target: Array) -> bool:
    return _of_pairs(factoriser, a, b[..., None], target)


def _in_place(factoriser: Factoriser, a: Array, taus: Array) -> bool:
    return _of_matrices(factoriser, a, a, taus)


def _least_squares(factoriser: Factoriser, *stacks: Array) -> bool:
    outcomes = [
        _fill(factoriser, (a, b, orthogonal.cutoff_for(float(rcond))), [stack[i, ...] for stack in stacks[3:]])
        for i, (a, b, rcond) in enumerate(zip(*stacks[:3], strict=True))
    ]
    return all(outcomes) and not (_SVD_REFUSES_INFINITY and np.isnan(stacks[-1]).any())


# For each of NumPy's ufuncs: how its operands become ours, and the arguments of the Factoriser.
_LOOPS: dict[str, tuple[Any, str, dict[str, Any]]] = {
    "cholesky_lo": (_of_matrices, "cholesky", {}),
    "cholesky_up": (_of_matrices, "cholesky", {"upper": True}),
    "solve": (_of_pairs, "solve", {}),
    "solve1": (_of_vectors, "solve", {}),
    "inv": (_of_matrices, "inverse", {}),
    "det": (_of_matrices, "determinant", {}),
    "slogdet": (_of_matrices, "log_determinant", {}),
    "qr_r_raw": (_in_place, "reflectors", {}),
    "qr_reduced": (_of_pairs, "orthogonal_factor", {}),
    "qr_complete": (_of_pairs, "orthogonal_factor", {"vectors": "full"}),
    "lstsq": (_least_squares, "least_squares", {}),
    "eigh_lo": (_eigenvalues, "eigh", {}),
    "eigh_up": (_eigenvalues, "eigh", {"upper": True}),
    "eigvalsh_lo": (_eigenvalues, "eigh", {"vectors": "none"}),
    "eigvalsh_up": (_eigenvalues, "eigh", {"upper": True, "vectors": "none"}),
    "svd": (_singular_values, "svd", {"vectors": "none"}),
    "svd_s": (_singular_values, "svd", {}),
    "svd_f": (_singular_values, "svd", {"vectors": "full"}),
}


def _hermitian_svd(a: Any, full_matrices: Any = True, compute_uv: Any = True, hermitian: Any = False) -> Any:
    """Makes the call plain, since NumPy's steps would sort in a way that is not stable."""
    if hermitian is not True or not compute_uv or not is_ordinary(a, "__array_function__"):
        return NotImplemented
    x = np.asarray(a)
    if not is_ours(x.dtype) or (x is a and x.dtype.isnative):
        return NotImplemented
    result = np.linalg.svd(np.ascontiguousarray(x, x.dtype.char), bool(full_matrices), hermitian=True)
    return result._replace(U=wrapped_like(a, result.U), Vh=wrapped_like(a, result.Vh))


def _ufuncs_for(name: str) -> list[np.ufunc]:
    if hasattr(_umath_linalg, name):
        return [getattr(_umath_linalg, name)]
    # NumPy 2.0 has one for wide matrices and one for tall ones, and they share their loops.
    pattern = "svd_{}" + name[3:] if name.startswith("svd") else name + "_{}"
    return [getattr(_umath_linalg, pattern.format(side)) for side in "mn"]


def hooks() -> Iterator[Hook]:
    for name, (adapter, what, options) in _LOOPS.items():
        function = functools.partial(adapter, Factoriser(name, what, **options))
        ufuncs = _ufuncs_for(name)
        for dtypes in loops_of(ufuncs[0], "dD"):
            yield FactorisationLoop(ufuncs[0], dtypes, function, ufuncs[-1])
        yield from (CallHook(name, ufunc, []) for ufunc in ufuncs)  # They bring out a loop's exception.
    for name, (operands, options) in _FUNCTIONS.items():
        handler: Handler = Forward(
            getattr(linalg, f"{name}.__wrapped__"), operands, options, positional=0 if name == "cholesky" else None,
            ordered_from=2 if name == "qr" else 4, objects_to_nan=name in _SPECTRA, witness=_SPECTRA.get(name, 0),
        )  # fmt: skip
        handler = UnlessDrawing(handler) if name in ("svd", "eigh") else handler
        more = [Delegate(_hermitian_svd, is_silent=True)] if name == "svd" else []
        yield CallHook(name, getattr(np.linalg, name), [handler, *more])
