"""Finds what a function takes from outside, so that a call can tell whether its trace still holds.

Before each trace, every name in the function's bytecode is followed through its attributes and indices, as in
``self.config["rate"]``, and a guard notes what is at the end. A function found there is surveyed in turn.

An object that is used whole, such as one passed to another function or looped over, has *escaped*: the bytecode does
not say which variable it ends up in. So its items are all guarded, and each chain of attributes that starts from an
unknown value is tried on it. A needless guard costs at worst a needless trace.
"""

from __future__ import annotations

import collections
import functools
import inspect
import sys
import types
from collections.abc import Callable, Collection, Hashable, Mapping
from operator import getitem
from typing import Any, TypeGuard

import numpy as np

from tensorcore import _kernels
from tensorcore.tensor.fusion.bytecode import Purpose, Use, uses_in
from tensorcore.tensor.fusion.draws import Draws
from tensorcore.tensor.fusion.places import (
    MAPPINGS,
    MISSING,
    PLAIN,
    SEQUENCES,
    Place,
    contents,
    elements,
    is_array,
    is_library,
    package_of,
    variables_of,
)
from tensorcore.tensor.fusion.tracer import Traced
from tensorcore.tensor.tensor import Tensor

# An array up to this size is compared with a copy before each call. That takes some tens of microseconds at most.
MOST_GUARDED_BYTES = 2**20

_METADATA = ("shape", "ndim", "size", "dtype", "itemsize", "nbytes")
_WRITERS = ("append", "appendleft", "extend", "insert", "add", "update", "clear")
# Python calls these, and torch calls `forward`, with no name in the caller's bytecode.
_IMPLICIT = (
    *("forward", "__call__", "__getitem__", "__getattr__", "__iter__", "__len__", "__contains__"),
    *("__bool__", "__float__", "__int__", "__index__", "__neg__"),
    *(f"__{side}{op}__" for side in ("", "r") for op in ("add", "sub", "mul", "truediv", "pow", "matmul")),
)
_WHOLE = Use("unknown", "")
_STALE = "fuse: the function uses {}, which would go stale; pass the array as an argument"
_UNCHECKED = (
    "fuse: the function can read {}, which cannot be checked for changes; "
    "pass the array as an argument, or keep it out of what the function loops over or indexes by a variable"
)


def _described(name: str, value: Any) -> str:
    what = f"{type(value).__name__} of shape {value.shape}" if hasattr(value, "shape") else type(value).__name__
    return f"{name!r}, a captured {what}" if name else f"a captured {what}"


class Survey:
    """The `guards` for a trace of `function` with `count` arguments, of which the last are the keywords `names`."""

    def __init__(self, function: Callable[..., Any], count: int, names: tuple[str, ...]) -> None:
        self.guards: dict[Hashable, _kernels.Guard] = {}
        self._faults: list[str] = []
        self._arrays: list[Place] = []
        self._draws = Draws()
        self._packages: set[str] = set()
        self._seen: dict[Hashable, Any] = {}  # It keeps alive the objects whose ids are in its keys.
        self._escaped: list[tuple[Place, Collection[str]]] = []
        self._loose: dict[Use, None] = {}
        # A queue in place of recursion, since the objects may form a chain of any length.
        self._pending: collections.deque[Callable[[], None]] = collections.deque()
        self._callable(Place.of(function, "self"), (count - len(names), names))
        while self._pending:
            self._pending.popleft()()

    def check(self) -> None:
        """After the trace, refuse what no guard can keep fresh."""
        if self._faults:
            raise TypeError(self._faults[0])
        self._draws.check()

    def refusal(self, value: Any) -> TypeError:
        """For an operand that is neither traced nor a number. It names where that, or its base, was found."""
        if not hasattr(value, "shape") and not isinstance(value, list | tuple):
            return TypeError(f"fuse: a {type(value).__name__} cannot be traced; use arrays and numbers")
        places = [*self._arrays, *(place for place, _ in self._escaped)]
        names = (place.name for place in places if place.value is value or place.value is getattr(value, "base", None))
        return TypeError(_STALE.format(_described(next(names, ""), value)))

    def _guard(self, place: Place) -> bool:
        """False if the place holds something else each time it is read, so that there is nothing to explore."""
        if not place.steps:
            return True
        guard = _kernels.Guard(place.owner, place.steps, place.value)
        return self.guards.setdefault((id(place.owner), place.steps), guard).holds()

    def _is_new(self, role: str, *values: Any) -> bool:
        return self._seen.setdefault((role, *map(id, values)), values) is values

    def _is_users(self, value: Any) -> TypeGuard[types.FunctionType]:
        return isinstance(value, types.FunctionType) and not is_library(value.__globals__, self._packages)

    def _is_library_module(self, value: Any) -> bool:
        return isinstance(value, types.ModuleType) and is_library(vars(value), self._packages)

    def _later(self, action: Callable[..., None], *arguments: Any) -> None:
        self._pending.append(functools.partial(action, *arguments))

    def _callable(self, place: Place, given: tuple[int, tuple[str, ...]] | None = None) -> None:
        """`given` is the number of positional arguments and the keywords, if this is the function being fused."""
        function = place.value
        positional = list[Place]()
        keywords = dict[str, Place]()
        while True:
            if isinstance(function, functools.partial):
                positional[:0] = [Place.of(value, "") for value in function.args]
                keywords = {n: Place.of(function.keywords, n).then(getitem, n, n) for n in function.keywords} | keywords
                function = function.func
            elif isinstance(function, types.MethodType):
                positional.insert(0, Place.of(function.__self__, place.name.rpartition(".")[0] or "self"))
                function = function.__func__
            else:
                break
        if given is not None:
            self._packages.add(package_of(getattr(function, "__module__", "")))
        if self._is_users(function):
            self._function(function, positional, keywords, given)
            return
        for bound in (*positional, *keywords.values()):
            self._later(self._follow, bound, _WHOLE)
        if function is not place.value or given is not None:
            self._later(self._escape, Place.of(function, place.name))

    def _function(
        self,
        function: types.FunctionType,
        positional: list[Place],
        keywords: dict[str, Place],
        given: tuple[int, tuple[str, ...]] | None,
    ) -> None:
        bound = [*positional, *keywords.values()]
        if not self._is_new("function", function, *(place.value for place in bound)):
            return
        code = function.__code__
        self._guard(Place.of(function, "").then(getattr, "__code__"))
        parameters = code.co_varnames[: code.co_argcount]
        variables = variables_of(function) | dict(zip(parameters, positional, strict=False)) | keywords
        traced = () if given is None else (*parameters[len(positional) :][: given[0]], *given[1])
        if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS) or "super" in code.co_names:
            for place in bound:
                self._later(self._follow, place, _WHOLE)

        for use in uses_in(code):
            if use.scope == "global":
                place = Place.of(function.__globals__, "").then(getitem, use.name, use.name)
                self._later(self._follow, place, use, given is not None)
            elif use.scope == "module":
                for name in (use.name, package_of(use.name)):
                    self._later(self._follow, Place.of(sys.modules, "").then(getitem, name, name), use)
            else:
                if use.name in variables and use.name not in traced:
                    self._later(self._follow, variables[use.name]._replace(name=use.name), use, given is not None)
                if use.name in traced and use.purpose is Purpose.TYPE_TEST and not use.steps:
                    remedy = f"write isinstance({use.name}, ...)"
                    self._faults.append(f"fuse: type({use.name}) would be the type of a traced value; {remedy}")
                # A parameter may be assigned to, or be given something other than its default.
                is_fixed = use.name in code.co_freevars or use.name in parameters[: len(positional)]
                if not is_fixed:
                    self._add_loose(use)

    def _follow(self, place: Place, use: Use, is_named_by_fused: bool = False) -> None:
        """Guard what the steps of `use` lead to from `place`."""
        for taken, (how, key) in enumerate(use.steps):
            value, rest = place.value, use._replace(steps=use.steps[taken + 1 :])
            if value is MISSING or isinstance(value, PLAIN):
                break
            if is_array(value):
                self._array(place, use._replace(steps=use.steps[taken:]), is_named_by_fused and not taken)
                return
            if self._is_library_module(value):
                self._guard(place)
                place = Place.of(value, place.name)
            elif how is getattr and isinstance(getter := getattr(type(value), key, None), property):
                # A property is surveyed like a method, so that checking never runs the user's code for it.
                if self._is_users(getter.fget):
                    self._guard(place)
                    self._function(getter.fget, [Place.of(value, place.name)], {}, None)
                    self._add_loose(rest)
                    return
            elif how is getattr and not rest.steps and use.purpose is Purpose.CALL:
                if key in _WRITERS and type(value).__module__ in ("builtins", "collections"):
                    return
                if key == "get" and isinstance(value, Mapping) and use.arguments:
                    how, key = getitem, use.arguments[0]
            place = place.then(how, key)
        if is_array(place.value):
            self._array(place, use._replace(steps=()), is_named_by_fused and not use.steps)
            return
        # Guarding `np.exp` and its like would slow nearly every function down.
        if (self._is_library_module(place.owner) and callable(place.value)) or self._guard(place):
            if isinstance(place.value, type) or inspect.isroutine(place.value):
                self._draws.add_callee(place.name, place.value, use)
            self._escape(place)

    def _array(self, place: Place, use: Use, is_named_by_fused: bool) -> None:
        if isinstance(place.value, Traced):
            self._guard(place)
            return
        for name in ("shape", "dtype"):
            self._guard(place.then(getattr, name))
        how, key = use.steps[0] if use.steps else (None, None)
        if (how is getattr and key in _METADATA) or (how is None and use.purpose in (Purpose.FORM, Purpose.CALL)):
            return
        held = place.then(getattr, "_data", place.name) if isinstance(place.value, Tensor) else place
        self._arrays += [place, held]
        if isinstance(held.value, np.ndarray | np.void) and not is_named_by_fused:
            if how is getitem:
                self._follow(held.then(how, key), use._replace(steps=use.steps[1:]))
                return
            if held.value.nbytes <= MOST_GUARDED_BYTES and not held.value.dtype.hasobject:
                self._guard(held.then(elements, None))
                return
        # One that merely lies in a container that escaped may never be read, but the bytecode cannot tell.
        fault = _UNCHECKED if use == _WHOLE else _STALE
        self._faults.append(fault.format(_described(place.name, place.value)))

    def _escape(self, place: Place) -> None:
        value = place.value
        if value is MISSING or isinstance(value, PLAIN) or not self._is_new("escaped", value):
            return
        place = Place.of(value, place.name)
        if isinstance(value, functools.partial | types.MethodType | types.FunctionType):
            self._callable(place)
        elif isinstance(value, types.BuiltinMethodType) and not isinstance(value.__self__, types.ModuleType):
            self._later(self._follow, Place.of(value.__self__, place.name.rpartition(".")[0] or place.name), _WHOLE)
        elif isinstance(value, SEQUENCES + MAPPINGS):
            self._items(place)
        self._draws.add_generator(place.name, value)
        if callable(value) and (wrapped := inspect.getattr_static(value, "__wrapped__", None)) is not None:
            self._later(self._follow, Place.of(wrapped, place.name), _WHOLE)
        if isinstance(value, _kernels.Dispatcher):
            self._packages.add(package_of(value.__module__))
            return
        self._escaped.append((place, set(dir(value))))
        for name in (*_IMPLICIT, "__init__", "__post_init__") if isinstance(value, type) else _IMPLICIT:
            self._methods(place, name)
        for use in self._loose:
            self._later(self._try_loose, *self._escaped[-1], use)

    def _items(self, place: Place) -> None:
        snapshot = place.then(contents, None)
        if not isinstance(place.value, tuple | frozenset):
            self._guard(snapshot)
        # A module's namespace would lead to everything that the module imports.
        is_namespace = type(place.value) is dict and "__builtins__" in place.value
        if snapshot.value is not MISSING and not is_namespace:
            for item in snapshot.value:
                if not isinstance(item, PLAIN):
                    self._later(self._follow, Place.of(item, f"{place.name}[...]"), _WHOLE)

    def _methods(self, place: Place, name: str) -> None:
        """Survey each definition of a method, since `super()` may reach those that are overridden."""
        is_class = isinstance(place.value, type)
        for base in place.value.__mro__ if is_class else type(place.value).__mro__:
            method = vars(base).get(name)
            method = method.fget if isinstance(method, property) else method
            if self._is_users(method):
                self._guard(Place.of(base, "").then(getattr, name))
                self._later(self._function, method, [] if is_class else [place], {}, None)

    def _add_loose(self, use: Use) -> None:
        steps = use.steps
        while steps and not isinstance(steps[0][1], str):
            steps = steps[1:]
        loose = use._replace(scope="loose", name="", steps=steps)
        if steps and loose not in self._loose:
            self._loose[loose] = None
            for place, attributes in self._escaped:
                self._later(self._try_loose, place, attributes, loose)

    def _try_loose(self, place: Place, attributes: Collection[str], use: Use) -> None:
        how, key = use.steps[0]
        if how is getitem:
            if isinstance(place.value, Mapping):
                self._follow(place, use)
        elif key == "__dict__" and use.purpose is Purpose.FORM:
            self._guard(place.then(getattr, key).then(contents, None))
        elif key in attributes:
            self._methods(place, key)
            self._follow(place, use)
