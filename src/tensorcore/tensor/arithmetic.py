"""How calls on tensors reach our kernels, or else NumPy: operators, reductions and NumPy's two protocols."""

from __future__ import annotations

import operator
from collections import UserList, deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tensorcore import dtypes
from tensorcore._kernels import Holder
from tensorcore.backends.devices import Device, DeviceArray, check_same_device
from tensorcore.backends.registry import CUDA
from tensorcore.dtypes import Array
from tensorcore.ops import elementwise, products, reductions
from tensorcore.ops.dispatch import Wrapper
from tensorcore.tensor import numpy_calls
from tensorcore.tensor.deferral import has_its_say, opts_out

_PLAIN = (np.ndarray, float, int)
_STORES_NUMBERS = frozenset(("fill", "put", "ones_like", "full_like"))
_COMMON = frozenset(("axis", "keepdims"))


def _operators(name: str, function: Callable[..., Any] | None = None) -> tuple[Callable[..., Any], ...]:
    """The forward, reflected and in-place forms. NumPy's mixin defines what they mean; `function` is a short cut."""
    on_arrays = getattr(operator, f"__{name}__")

    def make(prefix: str) -> Callable[..., Any]:
        general = getattr(NDArrayOperatorsMixin, f"__{prefix}{name}__")

        def method(self: Arithmetic, other: Any) -> Any:
            if prefix == "i" and self._is_scalar:
                return NotImplemented  # Python then binds the name to the forward form's result.
            if function is not None and (type(other) in _PLAIN or type(other) is type(self)):
                try:
                    return function(other, self) if prefix == "r" else function(self, other, self if prefix else None)
                except TypeError:
                    pass
            if name == "mul" and self._repeats(other):
                return NotImplemented
            if prefix != "r" and opts_out(other) and not (prefix and hasattr(other, "__array_ufunc__")):
                if not isinstance(self._data, np.ndarray):
                    return NotImplemented
            elif not has_its_say(other, f"__r{name}__") or not isinstance(self._data, np.ndarray):
                return general(self, other)
            if prefix == "i":
                return self._adopt(getattr(operator, f"__i{name}__")(self._data, other), [self])
            return self._adopt(on_arrays(other, self._data) if prefix else on_arrays(self._data, other), [self])

        return method

    return make(""), make("r"), make("i")


def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    """The method that is NumPy's `function` applied to the tensor."""

    def method(self: Arithmetic, *args: Any, **kwargs: Any) -> Any:
        if "backend" in kwargs or (len(args) <= 1 and function is not np.dot and kwargs.keys() <= _COMMON):
            return ours(self, *args, **kwargs)
        return function(self, *args, **kwargs)

    ours = getattr(products if function is np.dot else reductions, function.__name__)
    method.__name__, method.__doc__ = function.__name__, f"`tc.{function.__name__}` of this tensor."
    return method


def _unwrap(function: Callable[..., Any], value: Any, seen: list[Any]) -> Any:
    """`value` with arrays in place of its tensors. Both are noted in `seen`."""
    if isinstance(value, list | tuple | deque | UserList):
        return (tuple if isinstance(value, tuple) else list)(_unwrap(function, item, seen) for item in value)
    if isinstance(value, Arithmetic | np.ndarray):
        seen.append(value)
    return value._on_cpu(f"numpy.{function.__name__}") if isinstance(value, Arithmetic) else value


class Arithmetic(Holder, NDArrayOperatorsMixin, Wrapper):
    """The base of every kind of tensor. `_data` is its storage."""

    __slots__ = ()
    _data: Array | DeviceArray

    @staticmethod
    def _wrap(data: Array | DeviceArray, viewed: Any = None) -> Any:
        raise NotImplementedError

    @property
    def device(self) -> str | Device:
        """Where the storage is: "cpu", or a device object."""
        return "cpu" if isinstance(self._data, np.ndarray) else self._data.device

    @property
    def _is_on_gpu(self) -> bool:
        return not isinstance(self._data, np.ndarray) and self._data.backend is CUDA

    def _on_cpu(self, operation: str) -> Array:
        if not isinstance(self._data, np.ndarray):
            raise TypeError(f"{operation} is not supported on {self.device}; move the tensor with .to('cpu')")
        return self._data

    def _dispatch(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        result = self._call_on_arrays(function, args, kwargs)
        if result is not NotImplemented:
            return result
        kind, given = type(self), (*args, *kwargs.values())
        check_same_device(getattr(function, "__name__", "reduce"), [x.device for x in given if type(x) is kind])

        def unwrapped(value: Any) -> Any:
            return value._data if type(value) is kind else value

        result = function(*map(unwrapped, args), **{name: unwrapped(value) for name, value in kwargs.items()})
        for value in given:
            if result is unwrapped(value):  # It was given as `out`.
                return value
        return result if isinstance(result, Wrapper) else self._wrap_result(result, given)

    @classmethod
    def _wrap_result(cls, data: Array | DeviceArray, arguments: tuple[Any, ...] = ()) -> Any:
        """Without axes it is a scalar, unless ``out=...`` is among the arguments of the call."""
        tensor = cls._wrap(data)
        tensor._is_scalar = not data.shape and not any(value is Ellipsis for value in arguments)
        return tensor

    def _repeats(self, other: Any) -> bool:
        """Whether a product with `other` means that sequence repeated."""
        is_count = self._is_scalar and isinstance(self._data, np.ndarray) and self._data.dtype.kind in "iu"
        return is_count and isinstance(other, Sequence)

    def _adopt(self, result: Any, tensors: list[Any]) -> Any:
        """Wrap the arrays in NumPy's answer to a call on `tensors`."""
        if isinstance(result, tuple | list) and result and isinstance(result[0], np.ndarray):
            items = [self._adopt(item, tensors) for item in result]
            return type(result)(*items) if hasattr(result, "_fields") else type(result)(items)
        if type(result) is not np.ndarray or not dtypes.is_element_type(result.dtype):
            return result
        for tensor in tensors:
            if result is tensor._data:
                return tensor
        return self._wrap(result, next((tensor for tensor in tensors if tensor._is_viewed_by(result)), None))

    def _is_viewed_by(self, array: Array) -> bool:
        data, base = self._on_cpu("a view"), array.base
        return base is not None and (base is data or base is data.base or np.may_share_memory(array, data))

    def _through_numpy(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        given = (*args, *kwargs["out"]) if type(kwargs.get("out")) is tuple else args
        if on_gpu := [x for x in given if isinstance(x, Arithmetic) and x._is_on_gpu]:
            from tensorcore.tensor import gpu_calls

            check_same_device(function.__name__, [x.device for x in given if isinstance(x, Arithmetic)])
            if (answer := gpu_calls.call(on_gpu[0], function, args, kwargs)) is not NotImplemented:
                return answer
        if function.__name__ in _STORES_NUMBERS and dtypes.is_128_bit(self._data.dtype):
            raise TypeError(
                f"{function.__name__}: NumPy cannot store a 128-bit integer; assign by index or use tc.full"
            )
        seen: list[Any] = []
        plain = _unwrap(function, args, seen)
        named = {name: _unwrap(function, value, seen) for name, value in kwargs.items()}
        if not any(isinstance(value, Arithmetic) for value in seen):
            # NumPy found this tensor in a container that we cannot rebuild, and would come straight back here.
            self._on_cpu(f"numpy.{function.__name__}")
            function = getattr(function, "_implementation", function)
            seen.append(self)
        result = function(*plain, **named)
        if any(result is value for value in seen):  # An array that was given as `out`.
            return result
        return self._adopt(result, [value for value in seen if isinstance(value, Arithmetic)])

    def _route(
        self, ours: numpy_calls.Call | None, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if ours is not None:
            try:
                return ours[0](*ours[1], **ours[2])
            except TypeError:  # NumPy may know these operands or this cast. If not, it raises its own TypeError.
                if self.device != "cpu":
                    raise
        return self._through_numpy(function, args, kwargs)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        ours = numpy_calls.for_ufunc(ufunc, method, inputs, kwargs)
        if any(map(has_its_say, inputs)):
            ours = None
        return self._route(ours, ufunc if method == "__call__" else getattr(ufunc, method), inputs, kwargs)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        gives_way = isinstance(self._data, np.ndarray) and any(map(has_its_say, (*args, *kwargs.values())))
        return self._route(
            None if gives_way else numpy_calls.for_function(function, args, kwargs), function, args, kwargs
        )

    __add__, __radd__, __iadd__ = _operators("add", elementwise.add)
    __sub__, __rsub__, __isub__ = _operators("sub", elementwise.subtract)
    __mul__, __rmul__, __imul__ = _operators("mul", elementwise.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _operators("truediv", elementwise.divide)
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul", products.matmul)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floordiv")
    __mod__, __rmod__, __imod__ = _operators("mod")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __and__, __rand__, __iand__ = _operators("and")
    __or__, __ror__, __ior__ = _operators("or")
    __xor__, __rxor__, __ixor__ = _operators("xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("lshift")
    __rshift__, __rrshift__, __irshift__ = _operators("rshift")

    def __neg__(self) -> Any:
        return elementwise.negative(self)

    sum, prod, mean, dot = _as_method(np.sum), _as_method(np.prod), _as_method(np.mean), _as_method(np.dot)
    max, min, argmax, argmin = _as_method(np.max), _as_method(np.min), _as_method(np.argmax), _as_method(np.argmin)

    def reduce(self, op: str, axis: reductions.Axes = None, **options: Any) -> Any:
        """`tc.reduce` of this tensor."""
        return self._dispatch(reductions.reduce, (self, op, axis), options)
