"""Refuses a function that draws a random number, which tracing would turn into a constant.

A generator is judged by whether tracing changes its state, so a branch that is not taken may name one. The
system's entropy has no state to look at, so naming a source of it is enough.
"""

from __future__ import annotations

import functools
import inspect
import os
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorcore.tensor.fusion.bytecode import Use


def _comparable(state: Any) -> Any:
    if isinstance(state, dict):
        return {name: _comparable(part) for name, part in state.items()}
    return state.tolist() if hasattr(state, "tolist") else state


def _state_reader(value: Any) -> Callable[[], Any] | None:
    """What gives the state of the generator that `value` is, or that it draws from."""
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return value.getstate
    package = str(getattr(value if inspect.isroutine(value) else type(value), "__module__", "")).split(".")
    if package[:2] == ["numpy", "random"]:
        if isinstance(value, np.random.Generator):
            return lambda: value.bit_generator.state
        if isinstance(value, np.random.BitGenerator | np.random.SeedSequence):
            return lambda: value.state
        owner = value if isinstance(value, np.random.RandomState) else np.random
        return None if value is np.random.default_rng else functools.partial(owner.get_state, legacy=False)
    if package[:2] == ["scipy", "stats"] and hasattr(value, "rvs"):
        return _state_reader(getattr(value, "random_state", None))
    if package[0] == "torch" and "torch" in sys.modules:
        torch = sys.modules["torch"]
        return value.get_state if isinstance(value, torch.Generator) else torch.get_rng_state  # type: ignore[no-any-return]
    return None


def _uses_entropy(value: Any, use: Use) -> bool:
    if value is os.urandom or value is random.SystemRandom:
        return True
    if isinstance(getattr(value, "__self__", None), random.SystemRandom):
        return True
    module = getattr(value, "__module__", None)
    if not isinstance(module, str) or not callable(value):
        return False
    is_numpys = module.startswith("numpy.random") and (isinstance(value, type) or value is np.random.default_rng)
    return module == "secrets" or ((is_numpys or value is random.Random) and use.arguments in ((), (None,)))


class Draws:
    """The sources of random numbers within a function's reach."""

    def __init__(self) -> None:
        self._states: list[tuple[str, Callable[[], Any], Any]] = []
        self._unseeded: list[str] = []

    def add_generator(self, name: str, value: Any) -> None:
        if read := _state_reader(value):
            self._states.append((name, read, _comparable(read())))

    def add_callee(self, name: str, value: Any, use: Use) -> None:
        if _uses_entropy(value, use):
            self._unseeded.append(name)

    def check(self) -> None:
        drawn = self._unseeded + [name for name, read, state in self._states if _comparable(read()) != state]
        if drawn:
            raise TypeError(
                f"fuse: the function draws a random number through {drawn[0]!r}, and every call would repeat it; "
                "draw it outside and pass it as an argument"
            )
