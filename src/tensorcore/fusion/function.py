"""`fuse`, and the calls that the binding's fast path passes on."""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tensorcore import _kernels
from tensorcore.backends.cpu import CpuBackend
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.registry import CUDA, REPRODUCIBLE, get_backend
from tensorcore.dtypes import name_of
from tensorcore.fusion.graph import Graph
from tensorcore.fusion.program import compile_graph, describe
from tensorcore.fusion.tracer import Traced, to_argument, trace
from tensorcore.ir.llvm import jit
from tensorcore.ops.operands import is_number, present, to_operand
from tensorcore.tensor.arithmetic import Arithmetic
from tensorcore.tensor.tensor import Tensor

if TYPE_CHECKING:
    from tensorcore.fusion.gpu import GpuProgram

MOST_SIGNATURES = 64

Made = TypeVar("Made")


def _signature(values: list[Any], names: tuple[str, ...]) -> Hashable:
    types: Iterable[Any] = (type(x) if is_number(x) else (name_of(x.dtype), len(x.shape)) for x in values)
    return (names, *types)


def _is_for_gpu(operands: Iterable[Any]) -> bool:
    """Operands on a device decide where a call runs. Without any, the backend in force does."""
    backends = [x.backend for x in operands if isinstance(x, DeviceArray)]
    return CUDA in (backends or [_kernels.scoped_settings.get().backend])


class Fused(_kernels.Dispatcher):
    """What `fuse` returns."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._graphs: dict[Hashable, Graph] = {}
        self._gpu_programs: dict[Hashable, GpuProgram] = {}
        self._compiling = threading.RLock()

    def _cached(self, cache: dict[Hashable, Made], key: Hashable, make: Callable[[], Made]) -> Made:
        with self._compiling:
            if key not in cache:
                made = make()
                if len(cache) >= MOST_SIGNATURES:
                    del cache[next(iter(cache))]
                cache[key] = made
            return cache[key]

    def _graph(self, values: list[Any], names: tuple[str, ...]) -> Graph:
        return self._cached(self._graphs, _signature(values, names), lambda: trace(self._function, values, names))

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
        results, stays = program(values, outs), any(isinstance(x, DeviceArray) for x in (*values, *(outs or ())))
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
            from tensorcore.fusion.sharded import run_on_pool

            returned = run_on_pool(self._graph(values, names), values, targets)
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
        values = [x._data if isinstance(x, Arithmetic) else to_operand("fuse", x) for x in given]
        if _is_for_gpu(values):
            print(self._for_gpu(values, tuple(kwargs)).describe(values))
            return
        graph = self._graph(values, tuple(kwargs))
        backend = get_backend()
        print(describe(graph, (backend if isinstance(backend, CpuBackend) else REPRODUCIBLE)._engine.instruction_set))

    def __reduce__(self) -> str | tuple[Any, ...]:
        # As a decorator, `fuse` takes over the function's name, so the function itself could not be pickled.
        name = getattr(self, "__qualname__", "")
        return name if getattr(sys.modules.get(self.__module__), name, None) is self else (fuse, (self._function,))

    def __repr__(self) -> str:
        return f"<fused {getattr(self._function, '__qualname__', type(self._function).__name__)}>"


def fuse(function: Callable[..., Any]) -> Fused:
    """Compile a function of arrays into as few passes over memory as it allows. Also a decorator.

    The function is traced at the first call with each combination of dtypes and numbers of axes. Its literals and the
    scalars that it captures are fixed then; sizes, layouts and scalar arguments are not.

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
        If `function` is not callable; or, from a call, if it branches on a traced value, makes an unsupported call or
        captures an array.
    ValueError
        From a call, if the function has more than 10,000 traced nodes.
    ImportError
        If llvmlite, from the extra ``jit``, is not installed.

    Examples
    --------
    >>> distance = tc.fuse(lambda a, b: np.sqrt(((a - b) ** 2).sum(axis=-1)))
    >>> distance([[3.0, 4.0], [6.0, 8.0]], 0)
    array([ 5., 10.])
    """
    if not callable(function):
        raise TypeError(f"fuse: takes a function, such as lambda a, b: a + b, not a {type(function).__name__}")
    jit.llvm()
    return Fused(function)
