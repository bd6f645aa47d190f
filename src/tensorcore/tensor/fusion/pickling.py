"""Lets a decorated function be pickled as a plain one would be.

As a decorator, `fuse` takes over the function's name, so `pickle` cannot find the function. And if the fused function
were pickled by that name, cloudpickle would not send its code to a worker that has another `__main__`. So what is
pickled is a twin of the function, whose name leads through the fused one. `pickle` stores that name, and cloudpickle
stores the code wherever it would for any function.
"""

from __future__ import annotations

import functools
import sys
import types
from typing import Any

# Stored pickles name this attribute of a fused function.
TWIN = "._twin"
DOTTED_NAMES = 4  # The first protocol that can store such a name.


def find(module: str | None, qualified_name: str) -> Any:
    """What has this name, or None."""
    parts = qualified_name.split(".")
    return functools.reduce(lambda owner, name: getattr(owner, name, None), parts, sys.modules.get(module or ""))


def twin_of(function: types.FunctionType, earlier: types.FunctionType | None) -> types.FunctionType:
    """A copy of `function` as it is today. `pickle` must find the same object each time, so `earlier` is reused."""
    twin = earlier or types.FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    for name in ("__code__", "__defaults__", "__kwdefaults__", "__name__", "__module__", "__doc__", "__dict__"):
        setattr(twin, name, getattr(function, name))
    twin.__qualname__ = function.__qualname__ + TWIN
    return twin


def owner_of(function: Any) -> Any:
    """The fused function of this process whose twin `function` is, or None."""
    name = getattr(function, "__qualname__", "")
    if isinstance(name, str) and name.endswith(TWIN) and find(function.__module__, name) is function:
        return find(function.__module__, name.removesuffix(TWIN))
    return None
