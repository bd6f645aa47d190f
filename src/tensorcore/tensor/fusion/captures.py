"""Names the arrays that a fused function takes from outside, and explains why it cannot."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensorcore.tensor.fusion.places import variables_of
from tensorcore.tensor.tensor import Tensor


def _variables(function: Callable[..., Any]) -> Iterator[tuple[str, Any]]:
    """The names by which `function` can reach values other than its arguments."""
    while isinstance(function, functools.partial):
        yield from function.keywords.items()
        function = function.func
    if isinstance(function, types.MethodType):
        yield from ((f"self.{name}", value) for name, value in getattr(function.__self__, "__dict__", {}).items())
        function = function.__func__
    if not isinstance(function, types.FunctionType):
        return
    yield from ((name, place.value) for name, place in variables_of(function).items())
    yield from (
        (name, function.__globals__[name]) for name in function.__code__.co_names if name in function.__globals__
    )


def name_of_captured(function: Callable[..., Any], value: Any) -> str | None:
    """The variable that holds `value`, or the array that it is a view of."""
    for name, held in _variables(function):
        array = held._data if isinstance(held, Tensor) else held
        if value is held or value is array or (isinstance(value, np.ndarray) and value.base is array is not None):
            return name
    return None


def refusal(function: Callable[..., Any], value: Any) -> TypeError:
    if not hasattr(value, "shape") and not isinstance(value, list | tuple):
        return TypeError(f"fuse: a {type(value).__name__} cannot be traced; use arrays and numbers")
    return stale(name_of_captured(function, value), value)


def _described(name: str | None, value: Any) -> str:
    what = f"{type(value).__name__} of shape {value.shape}" if hasattr(value, "shape") else type(value).__name__
    return f"{name!r}, a captured {what}" if name else f"a captured {what}"


def stale(name: str | None, value: Any) -> TypeError:
    return TypeError(
        f"fuse: the function uses {_described(name, value)}, which would go stale; pass the array as an argument"
    )


def unchecked(name: str, value: Any) -> TypeError:
    return TypeError(
        f"fuse: the function can read {_described(name, value)}, which cannot be checked for changes; "
        "pass the array as an argument, or keep it out of what the function loops over or indexes by a variable"
    )


def type_test(name: str) -> TypeError:
    return TypeError(f"fuse: type({name}) would be the type of a traced value; write isinstance({name}, ...)")
