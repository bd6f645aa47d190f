"""Brings the arguments of a factorisation to the binding, and its results back in NumPy's types."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from tensorcore._kernels import Factoriser, Holder, rounded, settings_in_force
from tensorcore.backends.protocol import Backend, Factorisation
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.ops.coercion import to_array
from tensorcore.spec.dtypes import Array, UnsupportedError, is_storage_only, kind_of, name_of
from tensorcore.spec.refusals import bad_matrix

Function = TypeVar("Function", bound=Callable[..., Any])

_SINGLES = {"d": np.dtype(np.float32), "D": np.dtype(np.complex64)}
_COMMON = frozenset("dDfF")
_NONE = object()


def _wrapped(result: Any, like: Any) -> Any:
    if isinstance(result, tuple):
        items = [_wrapped(item, like) for item in result]
        return type(result)(*items) if hasattr(result, "_fields") else tuple(items)
    return like._wrap_result(np.asarray(result))


def on_cpu(function: Function) -> Function:
    """Lets a function of arrays take Tensors that are on the CPU, and then return Tensors."""

    def unwrapped(x: Any) -> Any:
        return cast(Any, x)._on_cpu(f"linalg.{function.__name__}") if isinstance(x, Holder) else x

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        for like in (*args, *kwargs.values()):
            if isinstance(like, Holder):
                result = function(*map(unwrapped, args), **{name: unwrapped(x) for name, x in kwargs.items()})
                return _wrapped(result, like)
        return function(*args, **kwargs)

    return cast(Function, call)


def operand(name: str, x: Any) -> Array:
    """`x` as an array of a type that NumPy's linear algebra takes."""
    if type(x) is np.ndarray and x.dtype.char in _COMMON:
        return x
    array = to_array(name, x)
    if is_storage_only(array.dtype) or (kind_of(array.dtype) == "f" and array.itemsize == 2):
        raise UnsupportedError(f"{name}: {name_of(array.dtype)} is not supported; convert the values with astype")
    return array


def result_for(x: Array, *operands: Array) -> Any:
    """Everything is computed in double precision, and rounded once if all operands were single, as in NumPy."""
    for given in operands:
        if given.dtype.char not in "fF":
            break
    else:
        x = rounded(x, _SINGLES[x.dtype.char])
    return x if x.ndim else x[()]


def submit(factoriser: Factoriser, a: Array, b: Array | None = None, cutoff: float = 0) -> tuple[bool, list[Array]]:
    """The matrices are in this process, so if the chosen backend declines them, the CPU takes them."""
    request = Factorisation(factoriser, a, b, cutoff)
    chosen: Backend = settings_in_force().backend or REPRODUCIBLE
    try:
        return chosen._factorise(request)
    except UnsupportedError:
        return REPRODUCIBLE._factorise(request)


def factorise(factoriser: Factoriser, fault: str, a: Any, b: Any = _NONE) -> list[Any]:
    """Its results. `fault` says what is wrong with a matrix for which it fails."""
    a = operand(factoriser.name, a)
    operands = (a,) if b is _NONE else (a, operand(factoriser.name, b))
    succeeded, results = submit(factoriser, *operands)
    if not succeeded:
        raise bad_matrix(f"{factoriser.name}: {fault}")
    return [result_for(x, *operands) for x in results]
