"""Where a value was found, in a form that can be read again before each call."""

from __future__ import annotations

import array
import collections
import ctypes
import inspect
import mmap
import operator
import os
import sys
import types
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from tensorcore import _kernels
from tensorcore.tensor.base import BaseTensor
from tensorcore.tensor.fusion.bytecode import Lookup

MISSING = _kernels.MISSING
PLAIN = (int, float, complex, str, bytes, types.NoneType, np.number, np.bool_, np.dtype)
BUFFERS = (bytearray, array.array, memoryview, mmap.mmap, ctypes.Array)
SEQUENCES = (list, tuple, set, frozenset, collections.deque, collections.UserList, *BUFFERS)
MAPPINGS = (dict, types.MappingProxyType, collections.UserDict, collections.ChainMap)

_ARRAY_PROTOCOLS = ("__array__", "__dlpack__", "__array_interface__", "__cuda_array_interface__", "toarray")
_STANDARD_LIBRARY = os.path.dirname(inspect.__file__)


class Place(NamedTuple):
    owner: Any
    steps: tuple[Lookup, ...]
    name: str  # As the user wrote it, for errors.
    value: Any

    @classmethod
    def of(cls, value: Any, name: str) -> Place:
        return cls(value, (), name, value)

    def then(self, how: Any, key: Any, name: str | None = None) -> Place:
        """The place that ``how(value, key)`` leads to. It holds MISSING if that raises."""
        if name is None:
            name = f"{self.name}.{key}" if how is getattr else f"{self.name}[{key!r}]"
        if how is operator.getitem and getattr(type(self.value), "__getitem__", None) is dict.__getitem__:
            how = dict.get  # Looking must not add a key to a defaultdict.
        return Place(self.owner, (*self.steps, (how, key)), name, _kernels.follow(self.value, ((how, key),)))


def variables_of(function: types.FunctionType) -> dict[str, Place]:
    """The function's default arguments, and the variables of its closure."""
    code, itself = function.__code__, Place.of(function, "")
    defaults, keywords = itself.then(getattr, "__defaults__"), itself.then(getattr, "__kwdefaults__")
    variables = {name: keywords.then(operator.getitem, name) for name in keywords.value or ()}
    for back in range(1, min(len(defaults.value or ()), code.co_argcount) + 1):
        variables[code.co_varnames[code.co_argcount - back]] = defaults.then(operator.getitem, -back)
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        variables[name] = Place.of(cell, name).then(getattr, "cell_contents")
    return variables


def contents(container: Any, _: None) -> tuple[Any, ...]:
    """A step to a snapshot of a container's items, of a mapping's keys and values, or of a buffer's bytes."""
    if isinstance(container, BUFFERS):
        return (bytes(container),)
    return (*container, *container.values()) if isinstance(container, MAPPINGS) else tuple(container)


def elements(values: Any, _: None) -> bytes:
    """A step to a snapshot of a NumPy array's elements."""
    return values.tobytes()  # type: ignore[no-any-return]


def is_array(value: Any) -> bool:
    """Whether `value` is an array of any library. A NumPy scalar is not, unless it is a record, which can change."""
    if isinstance(value, np.generic):
        return isinstance(value, np.void)
    return isinstance(value, BaseTensor) or any(hasattr(type(value), name) for name in _ARRAY_PROTOCOLS)


def package_of(module: object) -> str:
    return str(module).partition(".")[0]


def is_library(namespace: Mapping[str, Any], own_packages: Collection[str]) -> bool:
    """Whether these are the globals of a module that is part of Python, or is installed and not the user's own."""
    package = package_of(namespace.get("__name__"))
    file = str(namespace.get("__file__") or "")
    if package in ("numpy", "tensorcore"):
        return True
    if package in sys.stdlib_module_names and (not file or file.startswith(_STANDARD_LIBRARY)):
        return True
    is_installed = "site-packages" in file or "dist-packages" in file
    return is_installed and package not in own_packages
