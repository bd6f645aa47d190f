"""Turns the hooks on and off, all together or not at all."""

from __future__ import annotations

import contextlib
import functools
import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tensorcore import _forks, _kernels
from tensorcore.accelerator import (
    _takeover,
    contractions,
    draws,
    factorisations,
    inheritance,
    leftovers,
    libraries,
    logistic,
    moves,
    products,
    reductions,
    sorting,
    statistics,
    ufuncs,
)
from tensorcore.accelerator._takeover import CallHook, Hook, LoopHook, SubscriptHook
from tensorcore.accelerator.late_imports import ImportWatcher
from tensorcore.accelerator.libraries import learners
from tensorcore.accelerator.operands import CORE
from tensorcore.accelerator.source import switch as source
from tensorcore.backends.settings import count_in

_FAMILIES = (ufuncs, reductions, statistics, products, contractions, factorisations, sorting, moves)
_LATE_FAMILIES = (logistic, draws)


class _UnreachedError(LookupError):
    """A hook is in place, but NumPy's calls go past it."""


@functools.cache
def hooks() -> list[Hook]:
    """They are made once, while NumPy is still as it was. The loops come first, so that their probes reach them."""
    made = [hook for family in _FAMILIES for hook in family.hooks()]
    return sorted(made, key=lambda hook: isinstance(hook, CallHook))


@functools.cache
def _watches() -> list[tuple[CallHook, Callable[..., None]]]:
    return list(leftovers.watches(hooks()))


def _late_hooks() -> list[Hook]:
    return [hook for family in _LATE_FAMILIES for hook in family.hooks()]


def live_hooks() -> list[Hook]:
    return [hook for hook in (*hooks(), *_late_hooks()) if hook.live]


def _mask_in_place(x: Any, mask: Any) -> None:
    x[mask] = x[mask]


def _probe(hook: Hook) -> Callable[[], object]:
    """A harmless call that must reach it."""
    if isinstance(hook, LoopHook):
        cores = _takeover.core_dimensions(hook.ufunc)[: hook.ufunc.nin]
        operands = [np.zeros((2,) * (1 + len(core)), dtype) for core, dtype in zip(cores, hook.dtypes, strict=False)]
        return functools.partial(hook.ufunc, *operands)
    if isinstance(hook, SubscriptHook):
        return functools.partial(_mask_in_place, np.zeros(1), np.zeros(1, bool))
    assert isinstance(hook, CallHook)
    owner = getattr(hook.target, "__objclass__", None)
    return functools.partial(hook.target, *([np.zeros(4)[::2]] if owner is np.ndarray else [np.add] if owner else []))


def _check(hook: Hook, probe: Callable[[], object]) -> None:
    before = hook.reached
    try:  # noqa: SIM105 - `suppress` would double the time of the checks
        probe()
    except (TypeError, ValueError):  # Most probes lack their arguments.
        pass
    if hook.reached == before:
        raise _UnreachedError(f"its calls of {hook.name} do not reach our hook")


def _install(some: Sequence[Hook]) -> None:
    by_target = {id(hook.target): hook for hook in some if isinstance(hook, CallHook)}
    one = np.ones((1, 1))
    # NumPy's operators and its own Python code must take the same way in.
    indirect: list[tuple[Any, Callable[[], object]]] = [
        (np.add, lambda: operator.add(one, one)),
        (np.matmul, lambda: operator.matmul(one, one)),
        (np.ufunc.reduce, one.sum),
    ]
    try:
        with np.errstate(all="ignore"):
            for hook in some:
                hook.install()
                _check(hook, _probe(hook))
            for target, probe in indirect:
                if id(target) in by_target:
                    _check(by_target[id(target)], probe)
    except BaseException:
        _remove(some)
        raise
    for hook in some:
        hook.live = True


def _remove(some: Iterable[Hook]) -> None:
    for hook in some:
        hook.remove()


def _follow_imports() -> None:
    # Another library's insides must not stop its import, or NumPy's acceleration.
    with _forks.unforked, contextlib.suppress(LookupError):
        if _requests:
            libraries.follow_imports()
            _install([hook for hook in _late_hooks() if not hook.live])


_import_watcher = ImportWatcher((*logistic.MODULES, *draws.MODULES, *learners.MODULES), _follow_imports)


def _follow_blas() -> None:
    named = min(filter(None, map(count_in, ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"))), default=0)
    _kernels.follow_blas(CORE._multiarray_umath.__file__, named, count_in("OMP_NUM_THREADS"))


def _turn_on() -> None:
    _install(hooks())
    _kernels.share_result_cache(True)
    _follow_blas()
    # A new list, since another thread may be in the middle of an import.
    sys.meta_path = [_import_watcher, *(finder for finder in sys.meta_path if finder is not _import_watcher)]
    _follow_imports()


def _turn_off() -> None:
    if hooks.cache_info().currsize:
        _remove(hooks())
    _kernels.share_result_cache(False)
    inheritance.stop_passing_on()
    if _import_watcher in sys.meta_path:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not _import_watcher]
        with contextlib.suppress(LookupError):
            _remove(_late_hooks())


def _only_watched() -> list[Hook]:
    own = set(hooks())
    return [hook for hook, _ in _watches() if hook not in own]


def _start_watching() -> None:
    _install(_only_watched())
    for hook, watcher in _watches():
        hook.watcher = watcher


def _stop_watching() -> None:
    if _watches.cache_info().currsize:
        _remove(_only_watched())
        for hook, _ in _watches():
            hook.watcher = None


class _Request(NamedTuple):
    listener: leftovers.Listener | None  # It is told of the calls that are left to NumPy.
    libraries: bool
    compile: bool | Sequence[str]


# One for each caller who has asked and not yet left.
_requests: dict[object, _Request] = {}
_state = {"on": False, "watching": False}


def _follow_requests() -> None:
    """It can be repeated after a failure or a Ctrl-C at any point, and then sets things right."""
    listeners = [listener for listener, *_ in _requests.values() if listener is not None]
    wants_libraries = any(request.libraries for request in _requests.values())
    leftovers.listeners[:] = listeners
    if not listeners:
        _state["watching"] = False
        _stop_watching()
    if not _requests:
        _state["on"] = False
        _turn_off()
    if _requests and not _state["on"]:
        _turn_on()
        _state["on"] = True
    libraries.follow(wants_libraries)
    compiled = [request.compile for request in _requests.values() if request.compile is not False]
    packages = [name for names in compiled if not isinstance(names, bool) for name in names]
    source.follow(packages or bool(compiled), wants_libraries)
    if listeners and not _state["watching"]:
        _start_watching()
        _state["watching"] = True
    if _requests:
        inheritance.pass_on(
            strict=leftovers.refuse in listeners, libraries=wants_libraries, compile=packages or bool(compiled)
        )


def request(
    token: object,
    listener: leftovers.Listener | None,
    wants_libraries: bool = True,
    compiled: bool | Sequence[str] = True,
) -> None:
    with _forks.unforked:
        try:
            _requests[token] = _Request(listener, wants_libraries, compiled)
            _follow_requests()
        except BaseException as error:
            withdraw(token)
            if isinstance(error, LookupError | AttributeError):
                raise RuntimeError(f"accelerate: NumPy {np.__version__} is not supported: {error}") from error
            raise


def withdraw(token: object) -> None:
    with _forks.unforked:
        _requests.pop(token, None)
        try:
            _follow_requests()
        except KeyboardInterrupt:
            _follow_requests()
            raise
