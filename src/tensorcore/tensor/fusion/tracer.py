"""Runs a function on stand-ins for its arguments, and records what it does with them."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

import tensorcore.linalg as linalg
from tensorcore import _kernels
from tensorcore.formula import norms, statistics
from tensorcore.formula.graph import Graph, Node, live_graph
from tensorcore.formula.recorder import Recorder
from tensorcore.ops import reductions
from tensorcore.ops.coercion import to_array
from tensorcore.ops.generated import functions
from tensorcore.spec.dtypes import NUMBERS, DType, is_number
from tensorcore.spec.promotion import arithmetic_type, check_cast
from tensorcore.tensor import numpy_calls
from tensorcore.tensor.operators import OperatorForm, Operators

MOST_NODES = 10_000
_MOST_AXES = 64

# The position and the class of each argument that `is_number_subclass`.
Subclasses: TypeAlias = tuple[tuple[int, type], ...]


def _unsupported(what: str) -> TypeError:
    return TypeError(f"fuse: {what} is not supported in a fused function; do it outside and pass the result in")


def _with(options: Collection[str]) -> str:
    return f" with {', '.join(f'{option}=' for option in options)}" if options else ""


def is_number_subclass(value: Any) -> bool:
    """Such a number, as an IntEnum is, has Python's arithmetic among numbers. Beside an array its type is not weak."""
    return issubclass(type(value), NUMBERS) and not is_number(value) and not isinstance(value, np.generic)


def plain_number(value: Any) -> Any:
    return next(kind(value) for kind in NUMBERS if isinstance(value, kind))


class Trace(Recorder):
    """`refusal` makes the error for an operand that cannot be traced."""

    def __init__(self, arguments: Sequence[Any], refusal: Callable[[Any], TypeError]) -> None:
        super().__init__(arguments)
        self._refusal = refusal
        self.is_open = True
        self._operations = 0

    def position_of(self, value: Any) -> int:
        if isinstance(value, Traced):
            if value._trace is not self or not self.is_open:
                raise TypeError("fuse: a traced value was kept from another call; return it, or pass it as an argument")
            return value._position if value._subclass is None else self.as_array(value._position)
        # NumPy makes such an array of a scalar on the left of a comparison, and `np.where` returns one for numbers.
        # One from outside has been guarded or refused by the survey.
        is_single = type(value) is np.ndarray and not value.ndim
        if is_single or isinstance(value, np.generic) or is_number_subclass(value):
            array = to_array("fuse", value)
            return self.constant(array.item(), arithmetic_type("fuse", array.dtype))
        if is_number(value):
            return self.literal(value)
        raise self._refusal(value)

    def _number_position(self, value: Any) -> int:
        """As `position_of`, but a number of a subclass stays a Python number."""
        if is_number_subclass(value):
            return self.literal(plain_number(value))
        position = self.position_of(value)
        return value._position if isinstance(value, Traced) else position

    def stand_in(self, position: int, is_array: bool = False) -> Traced:
        """With `is_array`, NumPy would have an array even if it has no axes, and not a scalar."""
        return (_TracedArray if is_array or self.nodes[position].shape else _TracedScalar)(self, position)

    def result(self, position: int, is_array: bool = False) -> Traced:
        self._operations += 1
        if self._operations > MOST_NODES:
            raise ValueError(f"fuse: the function has more than {MOST_NODES:,} traced nodes; split it into several")
        return self.stand_in(position, is_array)

    def operate(self, operation: Any, *operands: Any) -> Traced:
        """As the elementwise `operation`, but among Python numbers an operator gives a Python number."""
        name = operation._row.name
        if all(isinstance(x, NUMBERS) and not isinstance(x, np.generic) for x in operands):
            return self.result(self.python(name, *map(self._number_position, operands)))
        positions = [self.position_of(operand) for operand in operands]
        if operation is functions.power and self.nodes[positions[1]].dtype is int and self.known(positions[1]) == 2:
            return self.result(self.call("square", positions[0]))  # As in NumPy; it differs for bool.
        return self.result(self.call(name, *positions))

    def elementwise(self, operation: Any, given: dict[str, Any]) -> int:
        dtype = given.pop("dtype", None)
        positions = [self.position_of(operand) for operand in given.values()]
        if "alpha" in given and self.nodes[positions[-1]].shape:
            raise ValueError(f"{operation.__name__}: alpha must be a scalar, but has axes; did you mean tc.multiply?")
        return self.call(operation._row.name, *positions, dtype=dtype)

    def reduction(self, operation: Any, given: dict[str, Any]) -> int:
        row = reductions.row_named(operation.__name__, given.get("op"))
        x = self.position_of(given["x"])
        axes = reductions.axes_of(row, given.get("axis"), len(self.nodes[x].shape))
        keepdims = bool(given.get("keepdims"))
        if given.get("correction") is not None and given.get("ddof", 0) != 0:
            raise ValueError(f"{row.name}: ddof and correction mean the same; pass only one of them")
        ddof = given.get("ddof") if given.get("correction") is None else given["correction"]
        initial, mean, ddof = (
            None if value is None else self.position_of(value)
            for value in (given.get("initial"), given.get("mean"), ddof)
        )
        mask = None if given.get("where", True) is True else self.position_of(given["where"])
        options: dict[str, Any] = {"row": row, "axes": axes, "dtype": given.get("dtype"), "keepdims": keepdims}
        return statistics.record(self, x, initial, mask, mean, ddof, **options)

    def norm(self, operation: Any, given: dict[str, Any]) -> int:
        x = self.position_of(given["x"])
        order, axes = norms.checked(given.get("ord"), given.get("axis"), len(self.nodes[x].shape))
        return norms.record(self, x, order=order, axes=axes, keepdims=bool(given.get("keepdims")))


def _instances_have(kind: type, name: str) -> bool:
    """`hasattr` of the class would also find what belongs to its metaclass, such as an enum's `__len__`."""
    return any(name in vars(base) for base in kind.__mro__)


def _missing(what: str) -> Callable[..., NoReturn]:
    def refuse(self: Traced, *args: Any) -> NoReturn:
        raise _unsupported(what)

    return refuse


def _refused(what: str, remedy: str) -> Callable[..., NoReturn]:
    def refuse(self: Traced, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"fuse: {what} needs a traced value, which is not known until the call runs; {remedy}")

    return refuse


class Traced(Operators, _kernels.Wrapper):
    """What a fused function has in place of an array, a number that it was passed, or a length from a shape."""

    __slots__ = ("_is_shared", "_position", "_subclass", "_trace")

    def __init__(self, trace: Trace, position: int) -> None:
        self._trace, self._position = trace, position
        self._is_shared = False  # In NumPy, its memory would be seen through another array too.
        self._subclass: type | None = None  # That of an argument whose class derives from a Python number's.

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
        trace, extents = self._trace, enumerate(self._node.shape)
        return tuple(trace.stand_in(trace.extent(self._position, axis)) if n else 1 for axis, n in extents)

    @property
    def size(self) -> Traced | int:
        return functools.reduce(operator.mul, self.shape, 1)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Traced:
        trace, target = self._trace, arithmetic_type("astype", dtype)
        if not copy and target == self.dtype:
            return self
        return trace.result(trace.cast(trace.position_of(self), target), isinstance(self, np.ndarray))

    def __getitem__(self, index: Any) -> Traced:
        parts = list(index) if isinstance(index, tuple) else [index]
        for part in parts:
            whole = isinstance(part, slice) and part.start is part.stop is part.step is None
            if not (whole or part is None or part is Ellipsis):
                raise _unsupported(f"the index {part!r} (anything but :, ... and None)")
        ellipses = parts.count(Ellipsis)
        omitted = self.ndim - sum(isinstance(part, slice) for part in parts)
        if omitted < 0 or ellipses > 1 or self.ndim + parts.count(None) > _MOST_AXES:
            raise IndexError(f"fuse: the index {index!r} does not fit an array with {self.ndim} axes")
        gap = parts.index(Ellipsis) if ellipses else len(parts)
        parts[gap : gap + 1] = [slice(None)] * omitted
        places = tuple(axis for axis, part in enumerate(parts) if part is not None)
        trace = self._trace
        view = trace.result(trace.expand(trace.as_array(trace.position_of(self)), len(parts), places), bool(ellipses))
        view._is_shared = self._is_shared = True
        return view

    def _update(self, op: str, result: Traced) -> Traced:
        if not self._node.shape:  # As for a number, the name is bound to a new value.
            return result
        if self._is_shared:
            raise TypeError(
                f"fuse: an in-place {op} would change an argument or a view; write x = x + y, and store with out="
            )
        check_cast(op, "the result", result.dtype, self.dtype)
        if result.ndim > self.ndim:
            raise ValueError(f"fuse: an in-place {op} cannot turn {self.ndim} axes into {result.ndim}; write x = x + y")
        self._position = self._trace.cast(result._position, self.dtype)
        return self

    def _operate(self, form: OperatorForm, *other: Any) -> Traced:
        if other[1:]:
            raise _unsupported("pow() with a modulus")
        if not isinstance(form.operation, _kernels.ElementwiseOperation):
            raise _unsupported("matmul (@)")
        result = self._trace.operate(form.operation, *((*other, self) if form.reflected else (self, *other)))
        return self._update(form.operation._row.name, result) if form.in_place else result

    def _dispatch(self, operation: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Traced:
        trace, name = self._trace, operation.__name__
        if not isinstance(operation, _kernels.ElementwiseOperation | _kernels.ReductionOperation):
            raise _unsupported(f"tc.{name}")
        signature = inspect.signature(operation)
        if unknown := [option for option in kwargs if option not in signature.parameters]:
            raise _unsupported(f"{name}{_with(unknown)}")
        given = signature.bind(*args, **kwargs).arguments
        out = given.pop("out", None)
        for option, value in (("out", None if out is Ellipsis else out), ("backend", given.pop("backend", None))):
            if value is not None:
                raise TypeError(f"fuse: {name} cannot take {option}= in a fused function; return the result instead")
        record = trace.elementwise if isinstance(operation, _kernels.ElementwiseOperation) else trace.reduction
        if operation is linalg.norm:
            record = trace.norm
        return trace.result(record(operation, given), out is Ellipsis)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        ours = numpy_calls.for_ufunc(ufunc, method, inputs, kwargs)
        if ours is None:
            name = f"numpy.{ufunc.__name__}" + ("" if method == "__call__" else f".{method}")
            raise _unsupported(name + _with(kwargs))
        return ours()

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if function is np.astype:
            return self.astype(*args[1:], **kwargs)
        if function in (np.shape, np.ndim, np.size) and len(args) + len(kwargs) == 1:
            return getattr(self, function.__name__) if self._node.shape else function(0)
        ours = numpy_calls.for_function(function, args, kwargs)
        if ours is None or function is np.dot:
            raise _unsupported(f"{function.__module__}.{function.__name__}{_with(kwargs)}")
        return ours()

    def __getattr__(self, name: str) -> NoReturn:
        kind = self.__class__.__name__
        if name.startswith("_") or not _instances_have(self.__class__, name):
            raise AttributeError(f"{kind!r} object has no attribute {name!r}")
        # An AttributeError would make `hasattr` deny what the real value has.
        raise _unsupported(f"the {kind} attribute {name!r}")

    def __repr__(self) -> str:
        node = self._node
        return f"<traced {node.dtype.__name__}>" if node.is_number else f"<traced {self.ndim}-d {node.dtype} array>"

    __hash__ = None  # type: ignore[assignment]
    __round__ = _missing("round()")
    __bool__ = _refused("branching (if, while, and, or, not, min, max)", "use np.where, & and |, or np.maximum")
    __float__ = __complex__ = _refused("float(), or a function from math,", "use NumPy's function, such as np.sqrt")
    __int__ = __trunc__ = _refused("int()", "use astype")
    __index__ = _refused("use as an axis or a count", "write the number in, or fix it with functools.partial")
    __array__ = _refused("conversion to a NumPy array", "use it as it is, or convert it with its astype")
    # NumPy asks for this first. Without it, a Python number, which has no `__array__`, would become an object array.
    __array_struct__ = property(__array__)


class _TracedScalar(Traced):
    """A Python number or a NumPy scalar. It shows only the attributes that the real one has."""

    __slots__ = ()
    __iter__ = None  # Or Python would iterate by `__getitem__`.

    def __getattribute__(self, name: str) -> Any:
        is_ours = (name.startswith("_") and not name.endswith("__")) or name in ("__class__", "__array_struct__")
        if is_ours or _instances_have(self.__class__, name):
            return super().__getattribute__(name)
        raise AttributeError(name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The type that the unfused function would see, which `isinstance` and `np.isscalar` go by."""
        node = self._node
        return self._subclass or (node.dtype if node.is_number else node.dtype.type)


class _TracedArray(Traced):
    __slots__ = ()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return np.ndarray

    def __iter__(self) -> Iterator[NoReturn]:
        """Only the first step is refused, since `np.iterable` goes by whether this call succeeds."""
        if not self.ndim:
            raise TypeError("iteration over a 0-d array")
        return map(_refused("iteration", "use a reduction"), [self])

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError("fuse: item assignment is not supported in a fused function; use np.where")

    __contains__ = _missing("the operator `in`")
    __len__ = _refused("len()", "use x.shape[0]")


def trace(function: Callable[..., Any], recording: Trace, names: tuple[str, ...], subclasses: Subclasses) -> Graph:
    """The graph for the types and axes of the recording's arguments. The last are passed as the keywords `names`."""
    values: list[Any] = []
    for value in recording.arguments:
        if is_number(value):
            stand_in = recording.stand_in(recording.parameter(type(value)))
        else:
            position = recording.argument(value.dtype, len(value.shape))
            stand_in = recording.stand_in(position, is_array=not isinstance(value, np.generic))
        stand_in._is_shared = True
        # A bool is passed as it is, so that `flag is True` holds. Its value is part of the signature.
        values.append(value if type(value) is bool else stand_in)
    for position, subclass in subclasses:
        values[position]._subclass = subclass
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
    return live_graph(recording.nodes, len(values), results, returns_tuple)
