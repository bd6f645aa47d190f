"""`fuse`, and the calls that the binding's fast path passes on."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar

import numpy as np

from tensorcore import _forks, _kernels
from tensorcore.backends.cpu import CpuBackend
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.registry import CUDA, REPRODUCIBLE, get_backend
from tensorcore.dtypes import name_of
from tensorcore.fusion import pickling
from tensorcore.fusion.graph import Graph
from tensorcore.fusion.program import compile_graph, describe
from tensorcore.fusion.survey import Survey
from tensorcore.fusion.tracer import Traced, to_argument, trace
from tensorcore.ir.llvm import jit
from tensorcore.ops.operands import is_number, present
from tensorcore.tensor.arithmetic import Arithmetic
from tensorcore.tensor.tensor import Tensor

if TYPE_CHECKING:
    from tensorcore.fusion.gpu import GpuProgram

MOST_SIGNATURES = 64
# A call tries the variants in turn. Four powers that change their types independently make this many.
MOST_VARIANTS = 16

Made = TypeVar("Made")


def _kind_of_argument(x: Any) -> object:
    if is_number(x):
        return x if type(x) is bool else type(x)
    return name_of(x.dtype), None if isinstance(x, np.generic) else len(x.shape)


def _signature(values: list[Any], names: tuple[str, ...]) -> Hashable:
    return (names, *map(_kind_of_argument, values))


def _operands(values: list[Any]) -> list[Any]:
    """The arguments as a device takes them. Only the trace tells a NumPy scalar from an array."""
    return [np.asarray(x) if isinstance(x, np.generic) else x for x in values]


def _is_for_gpu(operands: Iterable[Any]) -> bool:
    """Operands on a device decide where a call runs. Without any, the backend in force does."""
    backends = [x.backend for x in operands if isinstance(x, DeviceArray)]
    return CUDA in (backends or [_kernels.scoped_settings.get().backend])


class Fused(_kernels.Dispatcher):
    """What `fuse` returns."""

    def __init__(self, function: Callable[..., Any], variants: int = MOST_VARIANTS) -> None:
        functools.update_wrapper(self, function, updated=())
        if hasattr(self, "__qualname__"):
            self.__qualname__: str = self.__qualname__.removesuffix(pickling.TWIN)
        self._function = function
        self._graphs: dict[Hashable, Graph] = {}
        self._gpu_programs: dict[Hashable, GpuProgram] = {}
        self._guards: dict[Hashable, _kernels.Guard] = {}
        self._compiling = _forks.ProcessLock()
        self._variants = variants
        self._variant: Fused | None = None
        self._last_twin: types.FunctionType | None = None

    def _refresh(self) -> None:
        """Forget every trace if something that one of them took from outside has changed."""
        with self._compiling.current():
            if not self._is_fresh():
                # The guards go last, so that no other thread, and no Ctrl-C, finds a stale program unguarded.
                for cache in (self._programs, self._gpu_programs, self._graphs, self._guards):
                    cache.clear()
                self._set_guards(())

    def _trace(self, values: list[Any], names: tuple[str, ...]) -> Graph:
        # The survey comes first, so that a change made during the trace is noticed by the next call.
        survey = Survey(self._function, len(values), names)
        self._refresh()
        graph = trace(self._function, values, names)
        survey.check()
        self._guards = survey.guards | self._guards
        self._set_guards(self._guards.values())
        return graph

    def _call_variant(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Pass the call to a copy whose traces have other types for the powers of Python numbers."""
        variant = self._variant or Fused(self._function, self._variants - 1)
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

    def _graph(self, values: list[Any], names: tuple[str, ...]) -> Graph:
        return self._cached(self._graphs, _signature(values, names), lambda: self._trace(values, names))

    def _for_gpu(self, values: list[Any], names: tuple[str, ...]) -> GpuProgram:
        from tensorcore.fusion.gpu import GpuProgram

        key = _signature(values, names)
        return self._cached(self._gpu_programs, key, lambda: GpuProgram(self._graph(values, names)))

    def _compile(
        self, key: Hashable, values: list[Any], names: tuple[str, ...], instruction_set: str
    ) -> _kernels.Program:
        return self._cached(self._programs, key, lambda: compile_graph(self._graph(values, names), instruction_set))

    def _run_on_gpu(self, values: list[Any], names: tuple[str, ...], outs: tuple[Any, ...] | None) -> Any:
        program = self._for_gpu(values, names)
        results = program(_operands(values), outs)
        stays = any(isinstance(x, DeviceArray) for x in (*values, *(outs or ())))
        for i, result in enumerate(results):
            if outs is None or outs[i] is None:
                results[i] = Tensor._wrap_result(result) if stays else present(result.read(), None)
        return tuple(results) if program.graph.returns_tuple else results[0]

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        out = kwargs.pop("out", None)
        outs = () if out is None else out if type(out) is tuple else (out,)
        values, wrapped, placed = [*args, *kwargs.values(), *outs], False, False
        count = len(values) - len(outs)
        for i, value in enumerate(values):
            if isinstance(value, Arithmetic):
                values[i] = data = value._data
                wrapped, placed = True, placed or type(data) is not np.ndarray
            elif type(value) is Traced:
                if out is not None:
                    raise TypeError("fuse: a call inside a fused function cannot take out=; return the result instead")
                return self._function(*args, **kwargs)
            elif i < count and not is_number(value):
                values[i] = to_argument(value)
        values, targets, names = values[:count], None if out is None else tuple(values[count:]), tuple(kwargs)

        if _is_for_gpu((*values, *(targets or ())) if placed else ()):
            returned = self._run_on_gpu(values, names, targets)
        elif placed:
            _forks.wait_for_import("tensorcore.fusion.sharded")
            from tensorcore.fusion.sharded import run_on_pool

            returned = run_on_pool(self._graph(values, names), _operands(values), targets)
        else:
            returned = self._run(values, names, targets)
        if not wrapped:
            return returned
        results = list(returned) if type(returned) is tuple else [returned]
        for i, result in enumerate(results):
            if outs and outs[i] is not None:
                results[i] = outs[i]
            elif not placed:
                results[i] = Tensor._wrap_result(np.asarray(result))
        return tuple(results) if type(returned) is tuple else results[0]

    def explain(self, *args: Any, **kwargs: Any) -> None:
        """Print the IR and the generated code of each pass that a call with these arguments makes. Nothing runs."""
        kwargs.pop("out", None)
        given = (*args, *kwargs.values())
        values = [x._data if isinstance(x, Arithmetic) else x if is_number(x) else to_argument(x) for x in given]
        # A trace that is kept may be stale, or be of another variant.
        fresh = Fused(self._function)
        if _is_for_gpu(values):
            print(fresh._for_gpu(values, tuple(kwargs)).describe(_operands(values)))
            return
        graph = fresh._graph(values, tuple(kwargs))
        backend = get_backend()
        print(describe(graph, (backend if isinstance(backend, CpuBackend) else REPRODUCIBLE)._engine.instruction_set))

    @property
    def _twin(self) -> types.FunctionType:
        assert isinstance(self._function, types.FunctionType)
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

    Parameters
    ----------
    function : callable
        Takes arrays and numbers, and returns one value or a tuple. It may use operators, ``astype``, ``.shape``,
        ``x[:, None]``, reductions, `erf`, and NumPy's ``abs``, ``sqrt``, ``exp``, ``log``, ``log1p``, ``tanh``,
        ``minimum``, ``maximum`` and ``where``.

    Returns
    -------
    callable
        Takes the function's arguments, and ``out=``: an array, or a tuple with one for each result. Its method
        ``explain(*args)`` prints the IR and the generated code.

    Raises
    ------
    TypeError
        If `function` is not callable; or, from a call, if it branches on a traced value, makes an unsupported call,
        captures an array or draws a random number.
    ValueError
        From a call, if the function has more than 10,000 traced nodes.
    ImportError
        If llvmlite, from the extra ``jit``, is not installed or is too old.

    Examples
    --------
    >>> distance = tc.fuse(lambda a, b: np.sqrt(((a - b) ** 2).sum(axis=-1)))
    >>> distance([[3.0, 4.0], [6.0, 8.0]], 0)
    array([ 5., 10.])
    """
    if not callable(function):
        raise TypeError(f"fuse: takes a function, such as lambda a, b: a + b, not a {type(function).__name__}")
    jit.llvm()
    return pickling.owner_of(function) or Fused(function)
