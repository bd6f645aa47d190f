"""`fuse`, and the calls that the binding's fast path passes on."""

from __future__ import annotations

import functools
import importlib.util
import types
from collections.abc import Callable, Hashable
from typing import Any, SupportsIndex, TypeVar

import numpy as np

from tensorcore import _forks, _kernels
from tensorcore.backends.cpu.backend import CpuBackend
from tensorcore.backends.cpu.program import program_of
from tensorcore.backends.routing import backend_for
from tensorcore.formula.stages import Schedule
from tensorcore.ir.llvm import jit
from tensorcore.ops.coercion import to_array
from tensorcore.ops.operation import target_for
from tensorcore.spec.dtypes import NUMBERS, is_number, name_of
from tensorcore.tensor.dispatch import Dispatching
from tensorcore.tensor.fusion import pickling
from tensorcore.tensor.fusion.survey import Survey
from tensorcore.tensor.fusion.tracer import Subclasses, Trace, Traced, is_number_subclass, plain_number, trace
from tensorcore.tensor.tensor import Tensor

MOST_SIGNATURES = 64
# A call tries the variants in turn. Four powers that change their types independently make this many.
MOST_VARIANTS = 16

Made = TypeVar("Made")


def _kind_of_argument(x: Any) -> object:
    if is_number(x):
        return x if type(x) is bool else type(x)
    return name_of(x.dtype), None if isinstance(x, np.generic) else len(x.shape)


def _operands(values: list[Any]) -> list[Any]:
    """The arguments as a device takes them. Only the trace tells a NumPy scalar from an array."""
    return [np.asarray(x) if isinstance(x, np.generic) else x for x in values]


def _argument(x: Any) -> Any:
    if isinstance(x, Dispatching):
        return x._data
    if is_number_subclass(x):
        return plain_number(x)
    if x is None or isinstance(x, str | type | np.dtype):
        raise TypeError(
            f"fuse: the arguments must be arrays and numbers, not {x!r}; "
            "fix other options before fusing, as in tc.fuse(functools.partial(function, axis=None))"
        )
    if is_number(x):
        return x
    array = to_array("fuse", x)
    return array[()] if isinstance(x, np.generic) else array


def _subclasses_among(given: tuple[Any, ...]) -> Subclasses:
    return tuple((position, type(x)) for position, x in enumerate(given) if is_number_subclass(x))


def _target(out: Any) -> Any:
    return out._data if isinstance(out, Dispatching) else target_for("fuse", out)


class Fused(_kernels.Dispatcher):
    """What `fuse` returns."""

    def __init__(
        self, function: Callable[..., Any], variants: int = MOST_VARIANTS, subclasses: Subclasses = ()
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        if hasattr(self, "__qualname__"):
            self.__qualname__: str = self.__qualname__.removesuffix(pickling.TWIN)
        self._function = function
        self._schedules: dict[Hashable, Schedule] = {}
        self._guards: dict[Hashable, _kernels.Guard] = {}
        self._compiling = _forks.ProcessLock()
        self._variants = variants
        self._variant: Fused | None = None
        # A signature knows only the plain classes of numbers, so the calls with others each go to a copy.
        self._subclasses = subclasses
        self._by_subclasses: dict[Hashable, Fused] = {}
        self._last_twin: types.FunctionType | None = None

    def _refresh(self) -> None:
        """Forget every trace if something that one of them took from outside has changed."""
        with self._compiling.current():
            if not self._is_fresh():
                # The guards go last, so that no other thread, and no Ctrl-C, finds a stale program unguarded.
                for cache in (self._programs, self._schedules, self._guards):
                    cache.clear()
                self._set_guards(())

    def _trace(self, values: list[Any], names: tuple[str, ...]) -> Schedule:
        # The survey comes first, so that a change made during the trace is noticed by the next call.
        survey = Survey(self._function, len(values), names)
        self._refresh()
        graph = trace(self._function, Trace(values, survey.refusal), names, self._subclasses)
        survey.check()
        self._guards = survey.guards | self._guards
        self._set_guards(self._guards.values())
        return Schedule(graph, worth_compiling=True)

    def _call_variant(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Pass the call to a copy whose traces have other types for the powers of Python numbers."""
        variant = self._variant or Fused(self._function, self._variants - 1, self._subclasses)
        if self._variants > 1:
            self._variant = variant
        return variant(*args, **kwargs)

    def _cached(self, cache: dict[Hashable, Made], key: Hashable, make: Callable[[], Made]) -> Made:
        with self._compiling.current():
            if key not in cache:
                made = make()
                if len(cache) >= MOST_SIGNATURES:
                    del cache[next(iter(cache))]
                cache[key] = made
            return cache[key]

    def _schedule(self, values: list[Any], names: tuple[str, ...]) -> Schedule:
        key = (names, *map(_kind_of_argument, values))
        return self._schedules.get(key) or self._cached(self._schedules, key, lambda: self._trace(values, names))

    def _compile(
        self, key: Hashable, values: list[Any], names: tuple[str, ...], engine: _kernels.Engine
    ) -> _kernels.Program:
        return self._cached(
            self._programs, key, lambda: program_of(self._schedule(values, names), engine.instruction_set)
        )

    def _call_on_device(self, args: tuple[Any, ...]) -> Any:
        """A short way for a call with only Python numbers and Tensors on a device. It gives None for any other."""
        values, leader = [], None
        for x in args:
            if type(x) is Tensor and not isinstance(x._data, np.ndarray):
                values.append(x._data)
                leader = x
            elif type(x) in NUMBERS:
                values.append(x)
            else:
                return None
        if leader is None:
            return None
        backend = backend_for("fuse", None, *values)
        schedule = self._schedule(values, ())
        results = backend._run(schedule, values, None)
        if schedule.graph.returns_tuple:
            return tuple(map(leader._wrap_result, results))
        return leader._wrap_result(results[0])

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not kwargs and (answer := self._call_on_device(args)) is not None:
            return answer
        out = kwargs.pop("out", None)
        given = (*args, *kwargs.values())
        names = tuple(kwargs)
        outs = () if out is None else out if type(out) is tuple else (out,)
        if any(isinstance(x, Traced) for x in (*given, *outs)):
            if out is not None:
                raise TypeError("fuse: a call inside a fused function cannot take out=; return the result instead")
            return self._function(*args, **kwargs)
        if (subclasses := _subclasses_among(given)) != self._subclasses:
            make = functools.partial(Fused, self._function, subclasses=subclasses)
            return self._cached(self._by_subclasses, subclasses, make)(*args, **kwargs, out=out)
        values = list(map(_argument, given))
        targets = None if out is None or out is Ellipsis else tuple(map(_target, outs))
        backend = backend_for("fuse", None, *values, *(targets or ()))
        returned = self._run(values.copy(), names, targets) if isinstance(backend, CpuBackend) else None
        if returned is None:
            schedule = self._schedule(values, names)
            results = backend._run(schedule, _operands(values), targets)
            is_tuple = schedule.graph.returns_tuple
        else:
            is_tuple = type(returned) is tuple
            results = list(map(np.asarray, returned if is_tuple else [returned]))
        tensors = [x for x in (*given, *outs) if isinstance(x, Dispatching)]
        # Among tensors on devices and on the CPU, those on devices decide what the results are.
        placed = [x for x in tensors if x.device != "cpu"]
        leader = Dispatching._leader("fuse", placed or tensors) if tensors else None

        def presented(result: Any, asked: Any) -> Any:
            if asked is not None and asked is not Ellipsis:
                return asked
            if leader is not None:
                return leader._wrap_result(result, may_be_scalar=asked is None)
            return result[()] if asked is None and not result.shape else result

        answers = tuple(map(presented, results, outs if targets else [out] * len(results)))
        return answers if is_tuple else answers[0]

    def explain(self, *args: Any, **kwargs: Any) -> None:
        """Print the IR and the generated code of each pass that a call with these arguments makes. Nothing runs."""
        kwargs.pop("out", None)
        given = (*args, *kwargs.values())
        values = list(map(_argument, given))
        # A trace that is kept may be stale, or be of another variant.
        schedule = Fused(self._function, subclasses=_subclasses_among(given))._schedule(values, tuple(kwargs))
        print(backend_for("fuse", None, *values)._describe(schedule, _operands(values)))

    @property
    def _twin(self) -> types.FunctionType:
        assert isinstance(self._function, types.FunctionType)
        with self._compiling.current():  # Threads that pickle at once must all get the same twin.
            self._last_twin = pickling.twin_of(self._function, self._last_twin)
            return self._last_twin

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        if pickling.find(self.__module__, name) is not self:
            return fuse, (self._function,)
        has_twin = isinstance(self._function, types.FunctionType) and int(protocol) >= pickling.DOTTED_NAMES
        return (fuse, (self._twin,)) if has_twin else name

    def __repr__(self) -> str:
        return f"<fused {getattr(self, '__qualname__', type(self._function).__name__)}>"


def fuse(function: Callable[..., Any]) -> Fused:
    """Compile a function of arrays into as few passes over memory as it allows. Also a decorator.

    The function is traced at the first call with each combination of dtypes and numbers of axes. One trace serves
    every size, layout and scalar argument. It is traced again when a number that it takes from outside has changed.
    Each function keeps its last 64 traces, and all share the 256 most recently used compilations. A compilation may
    be interrupted by Ctrl-C, and a process may fork while another thread compiles.

    Python numbers that are passed follow Python's arithmetic among themselves: ``10**d`` is an int for ``d = 3`` and
    a float for ``d = -3``, and each case is traced separately. Beside an array, such a number takes the array's
    precision, unless it is of a subclass, as an IntEnum is. `isinstance`, `hasattr`, `numpy.isscalar` and
    `numpy.iterable` answer as they would without `fuse`, but a list or a Tensor counts as an ndarray. Asking for an
    attribute that cannot be traced is refused, as is comparing ``type(x)`` with `float` or `numpy.ndarray`.

    The function may draw from a generator that it makes from a fixed seed. An object that it gives to `vars`, or to
    `getattr` with a computed name, is checked as a dict that it loops over would be. ``astype`` from a complex type
    to a real one keeps the real part.

    Parameters
    ----------
    function : callable
        Takes arrays and numbers, and returns one value or a tuple. It may use operators, ``astype``, ``.shape``,
        ``x[:, None]``, and every elementwise function and reduction of `tc`, in its spelling or NumPy's.

    Returns
    -------
    callable
        Takes the function's arguments, and ``out=``: an array, or a tuple with one for each result. Its method
        ``explain(*args)`` prints the IR and the generated code, in a form that may change. Results are cast to `out`
        by the ``same_kind`` rule. An `out` that overlaps an argument costs a copy, unless it is exactly that
        argument's memory and the last pass reads each element only to compute that same element.

    Raises
    ------
    TypeError
        If `function` is not callable; or, from a call, if it branches on a traced value, makes an unsupported call,
        captures an array or draws a random number.
    ValueError
        From a call, if the function has more than 10,000 traced nodes.
    ImportError
        If llvmlite is too old. Without it, built kernels run one after another, with the same bits.

    Examples
    --------
    >>> distance = tc.fuse(lambda a, b: np.sqrt(((a - b) ** 2).sum(axis=-1)))
    >>> distance([[3.0, 4.0], [6.0, 8.0]], 0)
    array([ 5., 10.])
    """
    if not callable(function):
        raise TypeError(f"fuse: takes a function, such as lambda a, b: a + b, not a {type(function).__name__}")
    if importlib.util.find_spec("llvmlite"):
        jit.llvm()
    return pickling.owner_of(function) or Fused(function)
