"""Hooks for ``multivariate_normal``, whose seeded draws must keep the signs that LAPACK gives its factors."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorcore.accelerator import leftovers, libraries
from tensorcore.accelerator._takeover import CallHook, Draws, Hook
from tensorcore.spec.dtypes import Array

_CLASSES = {"numpy.random._generator": "Generator", "numpy.random.mtrand": "RandomState"}
MODULES = tuple(_CLASSES)
# The vector of a value that is nearer to another than this for each row, beside the greatest, depends on rounding.
_LEAST_GAP = 16 * 2.0**-52
# For more variables the signs are those of NumPy's own LAPACK. native/abi/blas_imports.cpp says why.
_MOST_HELD = 25


@functools.cache
def _hook_for(generator: Any) -> Hook:
    return CallHook("multivariate_normal", generator.multivariate_normal, [Draws()])


def hooks() -> list[Hook]:
    """There are none until the program has imported ``numpy.random``."""
    classes = [getattr(sys.modules.get(module), name, None) for module, name in _CLASSES.items()]
    return [_hook_for(generator) for generator in classes if generator is not None]


def _are_exact(vectors: Array) -> bool:
    """They are for a diagonal matrix."""
    return bool((np.count_nonzero(vectors, axis=-2) == 1).all())


def _as_lapacks(values: Array, ours: Array, theirs: Array) -> Array:
    """Each column is a vector."""
    if _are_exact(theirs):
        return theirs
    gaps = np.abs(np.diff(values, prepend=np.inf, append=np.inf))
    least = _LEAST_GAP * values.shape[-1] * np.abs(values).max(-1, keepdims=True)
    is_distinct = np.minimum(gaps[..., 1:], gaps[..., :-1]) > least
    is_opposite = is_distinct & (np.vecdot(ours.mT, theirs.mT).real < 0)
    return np.where(is_opposite[..., None, :], -ours, ours)


def with_lapacks_signs(ours: list[Array], theirs: Sequence[Array]) -> list[Array]:
    """For the results of `eigh` or `svd` of square matrices. The bits stay ours."""
    is_told = leftovers.listeners and len(ours) > 1 and not _are_exact(theirs[-1])
    if is_told and (theirs[-1].shape[-1] > _MOST_HELD or not libraries.is_lapack_held()):
        leftovers.tell("the signs in multivariate_normal", sys._getframe())
    with np.errstate(all="ignore"):
        if len(ours) == 2:
            return [ours[0], _as_lapacks(ours[0], ours[1], theirs[1])]
        if len(ours) == 3 and ours[0].shape == ours[2].shape:
            u, values, vh = ours
            return [_as_lapacks(values, u, theirs[0]), values, _as_lapacks(values, vh.mT, theirs[2].mT).mT]
    return ours
