"""Writes the steps that fetch a plan's values, and runs each at once on the frame that the plan is made for."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from types import ModuleType
from typing import Any

from tensorcore.accelerator.source import _runners
from tensorcore.accelerator.source.guards import Activation, is_our_failure


class Unsupported(Exception):
    """Its text says why Python must run a statement. The report gives it after the statement's line."""


class Held:
    """An object in one of the plan's slots. `value` is what it is now, and what it always is if it has no `step`."""

    def __init__(self, values: list[Any], slot: int, step: _runners.Step | None) -> None:
        self._values, self.slot, self.step = values, slot, step
        self.is_constant = step is None

    @property
    def value(self) -> Any:
        return self._values[self.slot]


class Place:
    """A variable, an attribute or an item of a dict. Two that are the same now are one Place."""

    def __init__(self, name: str, held: Held, holder: Held | None) -> None:
        self.name, self.held, self.holder = name, held, holder

    @property
    def step(self) -> _runners.Place:
        assert isinstance(self.held.step, _runners.Place)
        return self.held.step

    def prepare_store(self, inputs: Inputs) -> None:
        if isinstance(self.step, _runners.Member) and not self.step.is_stored:
            assert self.holder is not None
            self.step.is_stored = True
            inputs.try_out(self.step, self.held.slot)
            kind = type(self.holder.value)
            is_slot = any(self.name in vars(base).get("__slots__", ()) for base in kind.__mro__)
            if not (is_slot or (kind.__dictoffset__ and not hasattr(getattr(kind, self.name, None), "__set__"))):
                raise Unsupported(f"`{self.name}` is no plain attribute")


def _identity_of(constant: Any) -> Hashable:
    if type(constant) in (float, complex):
        return repr(constant)  # The two zeros differ.
    return constant if type(constant) in (int, str) else id(constant)


def _cell_of(function: Any, number: int) -> Any:
    return function.__closure__[number]


class Inputs:
    def __init__(self, activation: Activation) -> None:
        self.activation = activation
        self.steps: list[_runners.Step] = []
        self.values: list[Any] = []
        activation.samples.append(self.values)
        self.constants: list[Any] = []  # The slots as a run begins.
        self.uses: dict[int, int] = {}  # The last step that reads each slot.
        self._known: dict[object, Any] = {}
        self._places: dict[tuple[type, str], list[Place]] = {}

    def new_slot(self, value: Any = None, constant: Any = None) -> int:
        self.values.append(value)
        self.constants.append(constant)
        return len(self.values) - 1

    def constant(self, value: Any) -> Held:
        key = ("constant", type(value), _identity_of(value))
        if key not in self._known:
            self._known[key] = Held(self.values, self.new_slot(value, value), None)
        held: Held = self._known[key]
        return held

    def try_out(self, step: _runners.Step, slot: int) -> Any:
        try:
            result = step.try_out(self.activation, self.values, slot)
        except Exception as error:
            if not is_our_failure(error):
                raise
            raise Unsupported(str(error)) from None
        metaclass: Any = type(type(result))
        if metaclass.__eq__ is not type.__eq__ or metaclass.__hash__ is not type.__hash__:
            raise Unsupported("it uses an object whose class has its own way to be compared")
        return result

    def add(self, step: _runners.Step, reads: list[int], *, is_optional: bool = False) -> Held:
        """The step's result must be of today's kind, unless it `is_optional` and nobody has `expect`ed it."""
        slot = self.new_slot()
        self.values[slot] = self.try_out(step, slot)
        held = Held(self.values, slot, step)
        if not is_optional:
            if held.value is _runners.ABSENT:
                raise Unsupported("its arrays are empty, or differ in their layouts, or a number does not fit them")
            step.expect(held.value)
        self.uses.update(dict.fromkeys(reads, len(self.steps)))
        self.steps.append(step)
        return held

    def add_untried(self, step: _runners.Step, reads: list[int], example: Any) -> Held:
        """For one that writes to the program's array."""
        step.target = self.new_slot(example)
        step.expect(example)
        self.uses.update(dict.fromkeys(reads, len(self.steps)))
        self.steps.append(step)
        return Held(self.values, step.target, step)

    def expect(self, place: Place) -> Held:
        if place.held.value is _runners.ABSENT:
            raise Unsupported(f"`{place.name}` is not bound")
        if not place.held.is_constant:
            place.step.expect(place.held.value)
        return place.held

    def pin(self, held: Held) -> Any:
        """Its value, which it must then have in every run."""
        if held.step is not None and not held.is_constant:
            held.step.pin(held.value)
            held.is_constant = True
        return held.value

    def apply(self, function: Callable[..., Any], *arguments: Held, **named: Held) -> Held:
        """For a function whose result follows from its arguments, and is never changed in place."""
        slots = [x.slot for x in (*arguments, *named.values())]
        key = (function, *slots, *named)
        if key not in self._known:
            step = _runners.Apply(function, slots, tuple(named))
            is_fixed = all(x.is_constant and type(x.value) in _IMMUTABLE for x in (*arguments, *named.values()))
            self._known[key] = self.constant(self.try_out(step, 0)) if is_fixed else self.add(step, slots)
        held: Held = self._known[key]
        return held

    def local(self, name: str, index: int) -> Place:
        if ("local", index) not in self._known:
            self._known["local", index] = Place(name, self.add(_runners.Local(index), [], is_optional=True), None)
        place: Place = self._known["local", index]
        return place

    def globals(self, function: Held | None) -> Held:
        """They are fetched in each run. A plan lies in a code object, whose cycles Python cannot collect."""
        if function is not None:
            held = self.apply(_GLOBALS, function)
        elif (held := self._known.get("globals")) is None:  # type: ignore[assignment]
            held = self._known["globals"] = self.add(_runners.Globals(), [])
        if type(held.value) is not dict:
            raise Unsupported("its globals are no plain dict")
        return held

    def cell(self, function: Held, number: int) -> Held:
        return self.apply(_cell_of, function, self.constant(number))

    def _place(self, holder: Held, name: str, make: Callable[..., _runners.Place], *arguments: Any) -> Place:
        alike = self._places.setdefault((make, name), [])  # type: ignore[arg-type]
        for place in alike:
            other = place.holder
            assert other is not None
            if other is holder or (other.is_constant and holder.is_constant):
                if other.value is holder.value:
                    return place
            elif self.pin(self.apply(operator.is_, other, holder)):
                return place
        step = make(holder.slot, *arguments)
        alike.append(Place(name, self.add(step, [holder.slot], is_optional=True), holder))
        return alike[-1]

    def shared(self, cell: Held, name: str) -> Place:
        return self._place(cell, name, _runners.Shared)

    def keyed(self, holder: Held, name: str, is_globals: bool = False) -> Place:
        if not is_globals:
            self._check_one_way(name, _runners.Member)
        return self._place(holder, name, _runners.Keyed, name, is_globals)

    def _check_one_way(self, name: str, other: type) -> None:
        """The dict may be the object's own."""
        places = self._places.get((other, name), ())
        if any(not getattr(place.step, "is_globals", False) for place in places):
            raise Unsupported(f"`{name}` is both an attribute and a key")

    def member(self, holder: Held, name: str) -> Place:
        if type(holder.value) is not ModuleType:
            self._check_one_way(name, _runners.Keyed)
            return self._place(holder, name, _runners.Member, name)
        if hasattr(ModuleType, name):
            raise Unsupported(f"`{name}` is no plain attribute")
        return self.keyed(self.apply(vars, holder), name)

    def holders(self) -> list[int]:
        return [place.holder.slot for alike in self._places.values() for place in alike if place.holder is not None]


_GLOBALS = operator.attrgetter("__globals__")
_IMMUTABLE = (bool, int, float, complex, tuple, slice, type(None), type(Ellipsis))
