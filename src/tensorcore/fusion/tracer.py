"""Runs a function on stand-ins for its arguments, and records what it does with them."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Collection, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import dtypes
from tensorcore.dtypes import Array, DType
from tensorcore.fusion import captures
from tensorcore.fusion.graph import Graph, Node, live_graph
from tensorcore.fusion.recorder import COMPARISONS, KINDS, Recorder, element_type
from tensorcore.ops import reductions
from tensorcore.ops.coercion import to_array
from tensorcore.ops.dispatch import Wrapper
from tensorcore.ops.operands import is_number
from tensorcore.tensor import numpy_calls

MOST_NODES = 10_000
_MOST_AXES = 64
_NUMBERS: tuple[type, ...] = (bool, int, float, complex)
_SCALARS = (np.generic, *_NUMBERS)
_REDUCTIONS = ("sum", "prod", "mean", "max", "min", "argmax", "argmin", "reduce")


def _unsupported(what: str) -> TypeError:
    return TypeError(f"fuse: {what} is not supported in a fused function; do it outside and pass the result in")


def _with(options: Collection[str]) -> str:
    return f" with {', '.join(f'{option}=' for option in options)}" if options else ""


class _UnsupportedAttributeError(TypeError, AttributeError):
    """An array's attribute that cannot be traced. It is an AttributeError too, so that `hasattr` works."""


class Trace(Recorder):
    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        super().__init__(arguments)
        self.function = function
        self.is_open = True
        self._operations = 0

    def position_of(self, value: Any) -> int:
        if isinstance(value, Traced):
            if value._trace is not self or not self.is_open:
                raise TypeError("fuse: a traced value was kept from another call; return it, or pass it as an argument")
            return value._position
        # NumPy makes such an array of a scalar on the left of a comparison, and `np.where` returns one for numbers.
        is_made = type(value) is np.ndarray and not value.ndim and not captures.name_of_captured(self.function, value)
        if is_made or isinstance(value, np.generic):
            return self.constant(value.item(), element_type("fuse", value.dtype))
        for kind in _NUMBERS:
            if isinstance(value, kind):
                return self.literal(kind(value))
        raise captures.refusal(self.function, value)

    def result(self, position: int) -> Traced:
        self._operations += 1
        if self._operations > MOST_NODES:
            raise ValueError(f"fuse: the function has more than {MOST_NODES:,} traced nodes; split it into several")
        return Traced(self, position)

    def call(self, op: str, operands: Sequence[Any], dtype: DTypeLike | None = None) -> Traced:
        return self.result(self.elementwise(op, [self.position_of(operand) for operand in operands], dtype))

    def operate(self, op: str, *operands: Any) -> Traced:
        """As `call`, but among Python numbers an operator gives a Python number."""
        positions = [self.position_of(operand) for operand in operands]
        if all(self.nodes[position].is_number for position in positions):
            return self.result(self.python(op, *positions))
        if op == "power" and self.nodes[positions[1]].dtype is int and self.known(positions[1]) == 2:
            return self.result(self.elementwise("square", positions[:1]))  # As in NumPy; it differs for bool.
        return self.result(self.elementwise(op, positions))


def _operator(op: str) -> Callable[..., Traced]:
    def operate(self: Traced, *other: Any) -> Traced:
        if len(other) > 1:
            raise _unsupported("pow() with a modulus")
        return self._trace.operate(op, self, *other)

    return operate


def _operators(op: str) -> tuple[Callable[..., Traced], ...]:
    """The forward, reflected and in-place forms."""
    forward = _operator(op)
    return (
        forward,
        lambda self, other: self._trace.operate(op, other, self),
        lambda self, other: self._update(op, forward(self, other)),
    )


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: self._dispatch(function, (self, *args), kwargs)


def _missing(what: str) -> Callable[..., NoReturn]:
    def refuse(self: Traced, *args: Any) -> NoReturn:
        raise _unsupported(what)

    return refuse


def _refused(what: str, remedy: str) -> Callable[..., NoReturn]:
    def refuse(self: Traced, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"fuse: {what} needs a traced value, which is not known until the call runs; {remedy}")

    return refuse


class Traced(Wrapper):
    """What a fused function has in place of an array, a number that it was passed, or a length from a shape."""

    __slots__ = ("_is_array", "_is_shared", "_position", "_trace")

    def __init__(self, trace: Trace, position: int, is_shared: bool = False) -> None:
        self._trace, self._position = trace, position
        self._is_shared = is_shared  # In NumPy, its memory would be seen through another array too.
        self._is_array = False  # In NumPy, it would be an array even if it has no axes, and not a scalar.

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The type that the unfused function would see, which `isinstance` and `np.isscalar` go by."""
        node = self._node
        if node.is_number:
            return node.dtype  # type: ignore[no-any-return]
        return np.ndarray if node.shape or self._is_array else self.dtype.type

    def _as_array(self, is_array: bool = True) -> Traced:
        self._is_array = is_array
        return self

    @property
    def _node(self) -> Node:
        return self._trace.nodes[self._position]

    @property
    def dtype(self) -> DType:
        return np.dtype(self._node.dtype)  # type: ignore[no-any-return]

    @property
    def ndim(self) -> int:
        return len(self._node.shape)

    @property
    def shape(self) -> tuple[Traced | int, ...]:
        trace = self._trace
        return tuple(Traced(trace, trace.add(Node("extent", int, arg=n))) if n else 1 for n in self._node.shape)

    @property
    def size(self) -> Traced | int:
        return functools.reduce(operator.mul, self.shape, 1)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Traced:
        trace, target = self._trace, element_type("astype", dtype)
        if not copy and target == self.dtype:
            return self
        return trace.result(trace.cast(trace.as_array(trace.position_of(self)), target))._as_array(self._is_array)

    def __getitem__(self, index: Any) -> Traced:
        parts = list(index) if isinstance(index, tuple) else [index]
        for part in parts:
            whole = isinstance(part, slice) and part.start is part.stop is part.step is None
            if not (whole or part is None or part is Ellipsis):
                raise _unsupported(f"the index {part!r} (anything but :, ... and None)")
        ellipses, omitted = parts.count(Ellipsis), self.ndim - sum(isinstance(part, slice) for part in parts)
        if omitted < 0 or ellipses > 1 or self.ndim + parts.count(None) > _MOST_AXES:
            raise IndexError(f"fuse: the index {index!r} does not fit an array with {self.ndim} axes")
        gap = parts.index(Ellipsis) if ellipses else len(parts)
        parts[gap : gap + 1] = [slice(None)] * omitted
        places = tuple(axis for axis, part in enumerate(parts) if part is not None)
        trace = self._trace
        view = trace.result(trace.expand(trace.as_array(trace.position_of(self)), len(parts), places))
        view._is_shared = self._is_shared = True
        return view._as_array(bool(ellipses))

    def _update(self, op: str, result: Traced) -> Traced:
        if not self.ndim:  # As for a number, the name is bound to a new value.
            return result
        if self._is_shared:
            raise TypeError(
                f"fuse: an in-place {op} would change an argument or a view; write x = x + y, and store with out="
            )
        dtypes.check_cast(op, "the result", result.dtype, self.dtype)
        if result.ndim > self.ndim:
            raise ValueError(f"fuse: an in-place {op} cannot turn {self.ndim} axes into {result.ndim}; write x = x + y")
        self._position = self._trace.cast(result._position, self.dtype)
        return self

    def _dispatch(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Traced:
        trace, name = self._trace, function.__name__
        if name not in (*KINDS, *_REDUCTIONS, "scale"):
            raise _unsupported(f"tc.{name}")
        signature = inspect.signature(function)
        if unknown := [option for option in kwargs if option not in signature.parameters]:
            raise _unsupported(f"{name}{_with(unknown)}")
        given = signature.bind(*args, **kwargs).arguments
        for option in ("out", "backend"):
            if given.pop(option, None) is not None:
                raise TypeError(f"fuse: {name} cannot take {option}= in a fused function; return the result instead")
        dtype = given.pop("dtype", None)
        if name == "scale" and trace.nodes[trace.position_of(given["alpha"])].shape:
            raise ValueError("scale: alpha must be a scalar, but has axes; did you mean tc.multiply?")
        if name not in _REDUCTIONS:
            return trace.call("multiply" if name == "scale" else name, list(given.values()), dtype)
        op = given.get("op", name)
        if name == "reduce" and (not isinstance(op, str) or op not in reductions._OPS):
            raise ValueError(f"reduce: there is no reduction {op!r}; choose from {', '.join(reductions._OPS)}")
        x = trace.position_of(given["x"])
        return trace.result(trace.reduce(op, x, given.get("axis"), dtype, given.get("keepdims", False)))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        trace, name = self._trace, ufunc.__name__
        if method == "reduce" and (ours := numpy_calls.for_ufunc(ufunc, method, inputs, kwargs)):
            return ours[0](*ours[1], **ours[2])
        if method != "__call__" or name not in KINDS or (name != "erf" and getattr(np, name) is not ufunc):
            raise _unsupported(f"numpy.{name}" if method == "__call__" else f"numpy.{name}.{method}")
        if kwargs.keys() - {"dtype"} or (kwargs and name in COMPARISONS):
            raise _unsupported(f"numpy.{name}{_with(kwargs)}")
        return trace.call(name, inputs, kwargs.get("dtype"))

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if function is np.where and len(args) == 3:
            return self._trace.result(self._trace.where(*map(self._trace.position_of, args)))._as_array()
        if function is np.astype:
            return self.astype(*args[1:], **kwargs)
        if function in (np.shape, np.ndim, np.size) and len(args) + len(kwargs) == 1:
            return getattr(self, function.__name__)
        ours = numpy_calls.for_function(function, args, kwargs)
        if ours is None or ours[0].__name__ not in _REDUCTIONS:
            raise _unsupported(f"{function.__module__}.{function.__name__}{_with(kwargs)}")
        return self._dispatch(*ours)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"a traced value has no attribute {name!r}")
        raise _UnsupportedAttributeError(*_unsupported(f"the array attribute {name!r}").args)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError("fuse: item assignment is not supported in a fused function; use np.where")

    def __repr__(self) -> str:
        node = self._node
        return f"<traced {node.dtype.__name__}>" if node.is_number else f"<traced {self.ndim}-d {node.dtype} array>"

    __matmul__ = __rmatmul__ = _missing("matmul (@)")
    __divmod__ = __rdivmod__ = _missing("divmod()")
    __round__, __contains__ = _missing("round()"), _missing("the operator `in`")
    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("power")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("right_shift")
    __lt__, __le__, __gt__, __ge__ = map(_operator, COMPARISONS[:4])
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __neg__, __pos__, __abs__, __invert__ = map(_operator, ("negative", "positive", "absolute", "invert"))
    sum, prod, mean = map(_method, (reductions.sum, reductions.prod, reductions.mean))
    max, min, argmax, argmin = map(_method, (reductions.max, reductions.min, reductions.argmax, reductions.argmin))
    reduce = _method(reductions.reduce)

    __bool__ = _refused("branching (if, while, and, or, not, min, max)", "use np.where, & and |, or np.maximum")
    __float__ = __complex__ = _refused("float(), or a function from math,", "use NumPy's function, such as np.sqrt")
    __int__ = __trunc__ = _refused("int()", "use astype")
    __index__ = _refused("use as an axis or a count", "write the number in, or fix it with functools.partial")
    __len__ = _refused("len()", "use x.shape[0]")
    __iter__ = _refused("iteration", "use a reduction")
    __array__ = _refused("conversion to a NumPy array", "use it as it is, or convert it with its astype")


def to_argument(value: Any) -> Array | np.generic:
    """An argument that is neither a Python number nor a tensor, as an array or a NumPy scalar."""
    if value is None or isinstance(value, str | type | np.dtype):
        raise TypeError(
            f"fuse: the arguments must be arrays and numbers, not {value!r}; "
            "fix other options before fusing, as in tc.fuse(functools.partial(function, axis=None))"
        )
    array = to_array("fuse", value)
    return array[()] if isinstance(value, _SCALARS) else array


def trace(function: Callable[..., Any], arguments: Sequence[Any], names: tuple[str, ...] = ()) -> Graph:
    """The graph for arguments of these types and numbers of axes. The last ones are passed as the keywords `names`."""
    recording = Trace(function, arguments)
    for position, value in enumerate(arguments):
        if is_number(value):
            recording.add(Node("parameter", type(value), arg=position))
        else:
            shape = tuple(frozenset({(position, axis)}) for axis in range(len(value.shape)))
            recording.add(Node("argument", element_type("fuse", value.dtype), shape, arg=position))
    # A bool is passed as it is, so that `flag is True` holds. Its value is part of the signature.
    values = [
        value if type(value) is bool else Traced(recording, position, True)._as_array(not isinstance(value, np.generic))
        for position, value in enumerate(arguments)
    ]
    split = len(values) - len(names)
    try:
        returned = function(*values[:split], **dict(zip(names, values[split:], strict=True)))
        returns_tuple = isinstance(returned, tuple | list)
        if returned is None or (returns_tuple and not returned):
            raise TypeError(f"fuse: the function returned {returned}; return an array, or a tuple of arrays")
        if returns_tuple and any(isinstance(x, tuple | list) for x in returned):
            raise TypeError("fuse: the function returned a sequence within a sequence; return one flat tuple of arrays")
        results = [recording.as_array(recording.position_of(x)) for x in (returned if returns_tuple else [returned])]
    finally:
        recording.is_open = False
    return live_graph(recording.nodes, len(arguments), results, returns_tuple)
