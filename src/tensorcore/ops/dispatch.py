"""How a call finds its way: the fast path, then the hook for wrapped arrays, then the facade."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from tensorcore import _kernels

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Wrapper:
    """The base of types that wrap an array, and take over each call that has one of them among its arguments."""

    __slots__ = ()

    def _dispatch(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Unwrap the arguments, call `function` with them, and wrap its result."""
        raise NotImplementedError


def operation(facade: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a public operation of its facade."""

    def dispatch(*args: Any, **kwargs: Any) -> Any:
        for value in (*args, *kwargs.values()) if kwargs else args:
            if isinstance(value, Wrapper):
                return value._dispatch(public, args, kwargs)
        return facade(*args, **kwargs)

    public = functools.update_wrapper(_kernels.with_fast_path(facade.__name__, dispatch), facade)
    return public
