"""Makes scikit-learn's results independent of its number of threads, by rebinding some of its modules' globals."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable, Iterable, Iterator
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


class _Turn:
    """Stands for the lock around a shared sum, and opens only once the task before has ended."""

    def __init__(self, earlier: _Turn | None) -> None:
        self._earlier, self._running = earlier, _thread.allocate_lock()
        self._running.acquire()

    def __enter__(self) -> None:
        if self._earlier is not None:
            with self._earlier._running:
                self._earlier = None

    def __exit__(self, *exception: object) -> None:
        pass

    def run(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        try:
            return function(*(self if isinstance(x, _thread.LockType) else x for x in args), **kwargs)
        finally:
            self._running.release()


def _in_turns(tasks: Iterable[Any]) -> Iterator[Any]:
    turn = None
    for function, args, kwargs in tasks:
        turn = _Turn(turn)
        yield sys.modules["sklearn.utils.parallel"].delayed(turn.run)(function.function, *args, **kwargs)


def _in_order(parallel: Any) -> Callable[..., Any]:
    """Trees predict at once, and add their predictions in their own order."""

    def make(*args: Any, **options: Any) -> Any:
        pool = parallel(*args, **options)
        return (lambda tasks: pool(_in_turns(tasks))) if options.get("require") == "sharedmem" else pool

    return make


class _Cure(NamedTuple):
    module: str
    name: str
    make: Callable[[Any], Any]  # From the original.
    subject: str


_CURES = [
    _Cure("sklearn.cluster._kmeans", _THREADS, _one_thread, "k-means"),
    _Cure("sklearn.cluster._bisect_k_means", _THREADS, _one_thread, "k-means"),
    _Cure("sklearn.manifold._t_sne", _THREADS, _one_thread, "t-SNE"),
    _Cure("sklearn.ensemble._forest", "Parallel", _in_order, "forests"),
    _Cure("sklearn.ensemble._iforest", "Parallel", _in_order, "forests"),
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
