"""Makes scikit-learn's results independent of its number of threads.

Its modules ask for that number, or for their settings, through a global name, which is rebound here.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

_THREADS = "_openmp_effective_n_threads"


def _one_thread(_original: Callable[..., int]) -> Callable[..., int]:
    return lambda *_, **__: 1


def _by_queries(get_config: Callable[[], dict[str, Any]]) -> Callable[[], dict[str, Any]]:
    """With each query on one thread, equally near neighbours are met in one order."""
    return lambda: {"pairwise_dist_strategy": "parallel_on_X"} | get_config()


class _Cure(NamedTuple):
    name: str
    make: Callable[[Any], Any]  # From the original.
    description: str


_CURES = {
    "sklearn.cluster._kmeans": _Cure(_THREADS, _one_thread, "k-means, on one thread"),
    "sklearn.cluster._bisect_k_means": _Cure(_THREADS, _one_thread, "k-means, on one thread"),
    "sklearn.manifold._t_sne": _Cure(_THREADS, _one_thread, "t-SNE, on one thread"),
    "sklearn.metrics._pairwise_distances_reduction._base": _Cure("get_config", _by_queries, "ties among neighbours"),
}
MODULES = tuple(_CURES)

_originals: dict[str, Any] = {}


def follow(is_wanted: bool) -> None:
    """For the modules that have been imported so far."""
    for name, cure in _CURES.items():
        module = sys.modules.get(name)
        if is_wanted and name not in _originals and hasattr(module, cure.name):
            _originals[name] = getattr(module, cure.name)
            setattr(module, cure.name, cure.make(_originals[name]))
        if not is_wanted and name in _originals:
            if module is not None:
                setattr(module, cure.name, _originals[name])
            del _originals[name]


def findings() -> tuple[list[str], list[str]]:
    """What is held, and what is not, of what the program has imported."""
    held = dict.fromkeys(_CURES[name].description for name in _CURES if name in _originals)
    lapses = dict.fromkeys(
        _CURES[name].description for name in _CURES if name in sys.modules and name not in _originals
    )
    return [f"scikit-learn's {x}" for x in held], [f"scikit-learn's {x.partition(',')[0]}" for x in lapses]
