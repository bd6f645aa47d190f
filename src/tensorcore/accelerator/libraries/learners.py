"""Makes scikit-learn's results independent of its number of threads, by rebinding some of its modules' globals."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

_THREADS = "_openmp_effective_n_threads"
_SEARCHES = "sklearn.metrics._pairwise_distances_reduction._dispatcher"


def _one_thread(_count: Callable[..., int]) -> Callable[..., int]:
    """These add up their threads' sums."""
    return lambda *_, **__: 1


def _by_queries(search: Any) -> Any:
    """With each query on one thread, equally near neighbours are met in one order."""
    return SimpleNamespace(compute=lambda **options: search.compute(**options | {"strategy": "parallel_on_X"}))


class _Cure(NamedTuple):
    module: str
    name: str
    make: Callable[[Any], Any]  # From the original.
    subject: str


_CURES = [
    _Cure("sklearn.cluster._kmeans", _THREADS, _one_thread, "k-means"),
    _Cure("sklearn.cluster._bisect_k_means", _THREADS, _one_thread, "k-means"),
    _Cure("sklearn.manifold._t_sne", _THREADS, _one_thread, "t-SNE"),
    _Cure(_SEARCHES, "ArgKmin32", _by_queries, "ties among neighbours"),
    _Cure(_SEARCHES, "ArgKmin64", _by_queries, "ties among neighbours"),
]
MODULES = tuple(cure.module for cure in _CURES)

_originals: dict[_Cure, Any] = {}


def follow(is_wanted: bool) -> None:
    """For the modules that have been imported so far."""
    for cure in _CURES:
        module = sys.modules.get(cure.module)
        if is_wanted and cure not in _originals and hasattr(module, cure.name):
            _originals[cure] = getattr(module, cure.name)
            setattr(module, cure.name, cure.make(_originals[cure]))
        if not is_wanted and cure in _originals:
            if module is not None:
                setattr(module, cure.name, _originals[cure])
            del _originals[cure]


def findings() -> tuple[list[str], list[str]]:
    """What is held, and what is not, of what the program has imported."""
    held = [
        f"scikit-learn's {x.subject}{', on one thread' * (x.make is _one_thread)}" for x in _CURES if x in _originals
    ]
    lapses = [f"scikit-learn's {x.subject}" for x in _CURES if x.module in sys.modules and x not in _originals]
    return list(dict.fromkeys(held)), list(dict.fromkeys(lapses))
