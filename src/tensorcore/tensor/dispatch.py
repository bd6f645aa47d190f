"""How a call on tensors reaches our operations, or else NumPy: the operators, and NumPy's two protocols."""

from __future__ import annotations

from collections import UserList, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from tensorcore._kernels import Holder
from tensorcore.backends.devices import Device, DeviceArray
from tensorcore.backends.protocol import Operand
from tensorcore.backends.routing import check_same_device
from tensorcore.ops.generated import functions
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, UnsupportedError
from tensorcore.tensor import numpy_calls
from tensorcore.tensor.deferral import has_its_say, opts_out
from tensorcore.tensor.operators import OperatorForm, Operators

_STORES_NUMBERS = frozenset(("fill", "put", "ones_like", "full_like"))
# NumPy may know these operands or this cast, or wrap an integer that does not fit. If not, it raises its own error.
_DECLINED = (UnsupportedError, OverflowError)
_STORAGE = (np.ndarray, DeviceArray)


def _unwrap(value: Any, seen: list[Any]) -> Any:
    """`value` with their storage in place of its tensors. Those, and its arrays, are noted in `seen`."""
    if isinstance(value, list | tuple | deque | UserList):
        return (tuple if isinstance(value, tuple) else list)(_unwrap(item, seen) for item in value)
    if isinstance(value, Holder | np.ndarray):
        seen.append(value)
    return value._data if isinstance(value, Holder) else value


def _are_on_cpu(values: Sequence[Any]) -> bool:
    return all(isinstance(x._data, np.ndarray) for x in values if isinstance(x, Holder))


class Dispatching(Operators, Holder):
    """The part of every kind of tensor that takes calls. `_data` is its storage."""

    __slots__ = ()
    _data: Operand

    @staticmethod
    def _wrap(data: Any, viewed: Any = None) -> Any:
        raise NotImplementedError

    def _wrap_local(self, data: Array) -> Any:
        """A result that is on the CPU, wherever this tensor is."""
        return self._wrap(data)

    @property
    def device(self) -> str | Device:
        """Where the storage is: "cpu", or a device object."""
        return "cpu" if isinstance(self._data, np.ndarray) else self._data.device

    @property
    def _is_number(self) -> bool:
        """A scalar on a device is not taken for its number unasked, since that would wait for it."""
        return self._is_scalar and isinstance(self._data, np.ndarray)

    def _on_cpu(self, operation: str) -> Array:
        if not isinstance(self._data, np.ndarray):
            raise TypeError(f"{operation} is not supported on {self.device}; move the tensor with .to('cpu')")
        return self._data

    @staticmethod
    def _leader(name: str, values: Sequence[Any]) -> Dispatching:
        """The tensor among `values` whose kind the results of a call have. Raises if their devices do not mix."""
        tensors, devices = [], []
        for x in values:
            if isinstance(x, Dispatching):
                if not isinstance(x._data, np.ndarray) and x._data.spans_devices:
                    return x
                tensors.append(x)
                devices.append(x.device)
        if devices.count(devices[0]) < len(devices):
            check_same_device(name, devices)
        return tensors[0]

    def _wrap_result(self, data: Any, may_be_scalar: bool = True) -> Any:
        tensor = self._wrap(data)
        tensor._is_scalar = may_be_scalar and not data.shape
        return tensor

    def _dispatch(self, operation: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The binding hands over a call of one of our operations if this tensor is on a device."""
        given = (*args, *kwargs.values())
        leader = self._leader(operation.__name__, given)
        plain = [x._data if isinstance(x, Holder) else x for x in given]
        if kwargs:
            result = operation(*plain[: len(args)], **dict(zip(kwargs, plain[len(args) :], strict=True)))
        else:
            result = operation(*plain)
        may_be_scalar = True
        for position, value in enumerate(plain):
            if value is result:  # It was given as `out`.
                return given[position]
            may_be_scalar &= value is not Ellipsis
        return leader._wrap_answer(result, may_be_scalar=may_be_scalar)

    def _wrap_answer(self, result: Any, *, may_be_scalar: bool) -> Any:
        """What an operation gave for operands among which this tensor leads."""
        return self._wrap_result(result, may_be_scalar) if isinstance(result, _STORAGE) else result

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

    def _repeats(self, form: OperatorForm, other: Any) -> bool:
        """Whether this is a product that means a sequence repeated."""
        is_count = self._is_number and self._data.dtype.kind in "iu"
        return is_count and form.operation is functions.multiply and isinstance(other, Sequence)

    def _operate(self, form: OperatorForm, *other: Any) -> Any:
        if other[1:] or (other and self._repeats(form, *other)):
            return NotImplemented
        operands = (*other, self) if form.reflected else (self, *other)
        if not self._data.shape and dtypes.is_storage_only(self._data.dtype):  # No kernel computes with 128 bits.
            return form.on_arrays(*[int(cast(Any, x)) if x is self else x for x in operands], in_place=False)
        writes = form.in_place and not self._is_scalar  # For a scalar, Python binds the name to the result.
        if not (other and has_its_say(other[0], f"__r{form.symbol}__")):
            try:
                return form.operation(*operands, self if writes else None)
            except _DECLINED:
                if not _are_on_cpu(operands):
                    raise
        elif not _are_on_cpu(operands):
            if opts_out(*other):
                return NotImplemented
            self._on_cpu(f"an operator with a {type(other[0]).__name__}")
        tensors = [x for x in operands if isinstance(x, Holder)]
        result = form.on_arrays(*(x._data if isinstance(x, Holder) else x for x in operands), in_place=writes)
        if form.in_place and isinstance(result, np.generic) and dtypes.is_element_type(result.dtype):
            return self._wrap_result(np.asarray(result))
        return self._adopt(result, tensors)

    def _through_numpy(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        seen: list[Any] = []
        plain = _unwrap(args, seen)
        named = {name: _unwrap(value, seen) for name, value in kwargs.items()}
        tensors = [value for value in seen if isinstance(value, Dispatching)]
        if not tensors:
            # NumPy found this tensor in a container that we cannot rebuild, and would come straight back here.
            function = getattr(function, "_implementation", function)
            tensors = [self]
        if not _are_on_cpu(tensors):
            return self._on_device(function, tensors, plain, named)
        if function.__name__ in _STORES_NUMBERS and dtypes.is_storage_only(self._data.dtype):
            raise TypeError(
                f"{function.__name__}: NumPy cannot store a 128-bit integer; assign by index or use tc.full"
            )
        result = function(*plain, **named)
        is_out = any(result is value for value in seen)
        return result if is_out else self._adopt(result, tensors)

    def _on_device(
        self, function: Any, tensors: list[Dispatching], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        """One of NumPy's functions that is no operation of ours. The first argument's device may know it."""
        first = self._leader(function.__name__, tensors)
        is_asked = args and args[0] is first._data and isinstance(first._data, DeviceArray)
        answer = args[0].answer(function, args[1:], kwargs) if is_asked else NotImplemented
        if answer is not NotImplemented:
            result, is_view = answer
            if result is first._data:
                return first
            return first._wrap(result, first if is_view else None) if isinstance(result, DeviceArray) else result
        form = f"numpy.{function.__name__}"
        if isinstance(function, np.ufunc) and (others := sorted(kwargs.keys() - {"out", "dtype"})):
            form += f" with {others[0]}="
        return first._on_cpu(f"{form} without both x and y" if function is np.where else form)

    def _route(self, ours: partial[Any] | None, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if ours is not None:
            given = (*ours.args, *ours.keywords.values())
            if not (any(map(has_its_say, given)) and _are_on_cpu(given)):
                try:
                    return ours()
                except _DECLINED:
                    if not _are_on_cpu(given):
                        raise
        return self._through_numpy(function, args, kwargs)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        ours = None if any(map(has_its_say, inputs)) else numpy_calls.for_ufunc(ufunc, method, inputs, kwargs)
        return self._route(ours, ufunc if method == "__call__" else getattr(ufunc, method), inputs, kwargs)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        return self._route(numpy_calls.for_function(function, args, kwargs), function, args, kwargs)
