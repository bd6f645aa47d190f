"""The checks that the operations share: operand types, the compute type, and `out`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore import dtypes
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.protocol import Operand, Shape
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.dtypes import Array, DType, Number
from tensorcore.ops.coercion import to_array, to_target
from tensorcore.ops.meaning import check_meaning
from tensorcore.wide_integers import to_pyint

_NUMBERS = (bool, int, float, complex)


def is_number(x: Any) -> bool:
    """Whether `x` is a Python number, whose type is weak. NumPy's scalars, which subclass some of them, are not."""
    return type(x) in _NUMBERS


def to_strong_operand(operation: str, x: Any) -> Operand:
    """A NumPy array, or an array that stays on its device."""
    return x if type(x) is not np.ndarray and isinstance(x, DeviceArray) else to_array(operation, x)


def to_operand(operation: str, x: Any) -> Operand | Number:
    return x if is_number(x) else to_strong_operand(operation, x)


def to_scalar(operation: str, name: str, x: Any) -> Operand | Number:
    scalar = to_operand(operation, x)
    if shape := getattr(scalar, "shape", ()):
        raise ValueError(f"{operation}: {name} must be a scalar, but has shape {shape}; did you mean tc.multiply?")
    return scalar


def compute_type(operation: str, operands: Sequence[Operand | Number], dtype: DTypeLike | None) -> DType:
    """`dtype` if the operands can be cast to it; without one, their common type."""
    numbers = [x for x in operands if is_number(x)]
    types = [dtypes.element_type(operation, x.dtype) for x in operands if not is_number(x)]  # type: ignore[union-attr]
    requested = None if dtype is None else dtypes.element_type(operation, dtype)
    for found in (*types, requested):
        if found is not None and dtypes.is_128_bit(found):
            raise TypeError(f"{operation}: {dtypes.name_of(found)} is for storage and reductions only")
    if requested is None:
        return dtypes.promote(types, numbers)
    for found in types:
        dtypes.check_cast(operation, "an operand", found, requested)
    for number in numbers:
        if not dtypes.holds_kind(requested, number):
            raise TypeError(f"{operation}: cannot cast {number!r} to {requested} by the 'same_kind' rule")
    return requested


def cast_scalar(value: Array, dtype: DType) -> Array:
    """NumPy's own cast would warn of overflow, and obey a flush-to-zero mode that another library has set."""
    result = np.empty((), dtype)
    REPRODUCIBLE._engine.assign(value, result)
    return result


def convert(x: Any, dtype: DTypeLike) -> Array:
    """As ``np.asarray(x, dtype)``. We cast to bfloat16 ourselves, since older releases of ml_dtypes round twice."""
    target = np.dtype(dtype)
    if dtypes.name_of(target) != "bfloat16":
        return np.asarray(x, target)
    source = np.asarray(dtypes.to_double(x, target) if type(x) is int else x)
    if source.dtype.kind not in "iuf" or not dtypes.is_element_type(source.dtype):
        return np.asarray(source, target)
    return REPRODUCIBLE._deliver(source, np.empty_like(source, target))


def from_number(number: Number, dtype: DType) -> Array:
    """A 0-d array. An integer that does not fit is an OverflowError, as in NumPy."""
    if dtypes.kind_of(dtype) not in "fc":
        return np.asarray(number, dtype)
    return cast_scalar(np.asarray(number if isinstance(number, complex) else dtypes.to_double(number, dtype)), dtype)


def broadcast(operation: str, *shapes: Shape) -> Shape:
    ndim = max(map(len, shapes))
    result = [1] * ndim
    for shape in shapes:
        for axis, extent in enumerate(shape, ndim - len(shape)):
            if result[axis] == 1:
                result[axis] = extent
            elif extent not in (1, result[axis]):
                listed = " and ".join(map(str, shapes))
                raise ValueError(f"{operation}: shapes {listed} cannot be broadcast together")
    return tuple(result)


def target_of(operation: str, out: Any) -> Operand | None:
    """The array that a call with this `out` writes to, if there is one."""
    if out is None or out is Ellipsis:
        return None
    return out if type(out) is np.ndarray or isinstance(out, DeviceArray) else to_target(operation, out)


def check_out(operation: str, out: Any, dtype: DType, shape: Shape | None) -> None:
    """Raise unless `out` is None or can take a result of this dtype and, if one is given, this shape."""
    if out is None:
        return
    if not isinstance(out, np.ndarray | DeviceArray):
        raise TypeError(f"{operation}: out must be a NumPy array or a Tensor, not {type(out).__name__}")
    if isinstance(out, np.ndarray) and type(out) is not np.ndarray:
        check_meaning(operation, out)
    if not (out.flags.writeable if isinstance(out, np.ndarray) else out.writeable):
        raise ValueError(f"{operation}: out is read-only")
    if shape is not None and out.shape != shape:
        raise ValueError(f"{operation}: out has shape {out.shape}, but the result has shape {shape}")
    dtypes.check_cast(operation, "the result", dtype, dtypes.element_type(operation, out.dtype))


def present(result: Operand, out: Any) -> Any:
    """What the caller gets: as in NumPy, a new result without axes is a scalar."""
    if out is not None and out is not Ellipsis:
        return out
    if out is Ellipsis or result.shape or not isinstance(result, np.ndarray):
        return result
    return to_pyint(result) if dtypes.is_128_bit(result.dtype) else result[()]
