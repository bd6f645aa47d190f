"""Makes a public operation of a function of arrays, and checks its `out`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from tensorcore._kernels import Operation
from tensorcore.backends.protocol import Operand
from tensorcore.ops.coercion import to_target
from tensorcore.spec.dtypes import DType, Shape
from tensorcore.spec.targets import check_out

Function = TypeVar("Function", bound=Callable[..., Any])
More = ParamSpec("More")


def operation(
    kind: Callable[Concatenate[Callable[..., Any], More], Operation], *args: More.args, **kwargs: More.kwargs
) -> Callable[[Function], Function]:
    """A decorator. The binding's `kind` unwraps tensors and takes the plain calls, and the function gets the rest."""

    def decorate(function: Function) -> Function:
        return cast(Function, functools.update_wrapper(kind(function, *args, **kwargs), function))

    return decorate


def target_for(name: str, out: Any) -> Operand | None:
    """The argument `out` as an array here or on a device."""
    if out is None or out is Ellipsis:
        return None
    return out if type(out) is np.ndarray else to_target(name, out)


def checked_target(name: str, out: Any, dtype: DType, shape: Shape) -> Operand | None:
    target = target_for(name, out)
    check_out(name, target, dtype, shape)
    return target
