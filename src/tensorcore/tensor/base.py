"""What a tensor tells of its values, and how they are read and replaced, wherever they are."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from tensorcore._kernels import convert
from tensorcore.ops.coercion import to_array
from tensorcore.ops.meaning import check_meaning
from tensorcore.ops.wide_integers import to_pyint, to_wide
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, DType, Shape, is_number
from tensorcore.spec.promotion import check_cast
from tensorcore.tensor.dispatch import Dispatching

Kind = TypeVar("Kind", bound="BaseTensor")


def cast_target(source: DType, dtype: DTypeLike) -> DType:
    """`dtype`, if `astype` can cast to it."""
    dtypes.element_type("astype", dtype)
    target = np.dtype(dtype)
    if dtypes.is_storage_only(target) != dtypes.is_storage_only(source):
        raise TypeError("astype: 128-bit integers convert through tc.to_int128, tc.to_uint128 and tc.to_pyint")
    return target


def _fitted(numbers: Any, dtype: DType) -> Array:
    """Python numbers as values for `dtype`. An integer that does not fit is an OverflowError."""
    check_meaning("write", numbers)
    objects = np.array(numbers, object)
    if dtypes.kind_of(dtype) in "iu" and all(isinstance(x, int | np.integer) for x in objects.flat):
        if not dtypes.is_storage_only(dtype):
            return np.asarray(numbers, dtype)
        wide = to_wide("write", objects, dtype)
        if to_pyint(wide) != objects.tolist():
            raise OverflowError(f"write: a value does not fit {dtypes.name_of(dtype)}")
        return wide
    array = to_array("write", numbers)
    check_cast("write", "the values", array.dtype, dtype)
    return to_wide("write", array, dtype) if dtypes.is_storage_only(dtype) else array


class BaseTensor(Dispatching):
    """The base of Tensor and ShardedTensor."""

    __slots__ = ()

    @property
    def shape(self) -> Shape:
        return tuple(self._data.shape)

    @property
    def dtype(self) -> DType:
        return self._data.dtype

    @property
    def ndim(self) -> int:
        return len(self._data.shape)

    @property
    def size(self) -> int:
        return math.prod(self._data.shape)

    @property
    def is_ready(self) -> bool:
        """Whether the value has been computed. Always so on the CPU."""
        return isinstance(self._data, np.ndarray) or self._data.is_ready

    def read(self, dtype: DTypeLike | None = None) -> Array:
        """Wait for the value and return it as a NumPy array; on the CPU, a view.

        Parameters
        ----------
        dtype : dtype, optional
            The dtype that the caller expects. Any other than the tensor's is a TypeError, not a conversion.
        """
        self._expect("read", dtype)
        return self._data.view() if isinstance(self._data, np.ndarray) else self._data.read()

    def try_read(self, dtype: DTypeLike | None = None) -> Array | None:
        """As `read`, but None while the value is still being computed."""
        self._expect("try_read", dtype)
        return self.read() if self.is_ready else None

    def _expect(self, operation: str, dtype: DTypeLike | None) -> None:
        if dtype is not None and dtypes.element_type(operation, dtype) != dtypes.element_type(operation, self.dtype):
            ours, theirs = dtypes.name_of(self.dtype), dtypes.name_of(np.dtype(dtype))
            raise TypeError(f"{operation}: the tensor has dtype {ours}, not {theirs}; convert with astype")

    def write(self, values: Any) -> None:
        """Replace the contents. `values` must have this shape and dtype; Python numbers need only fit the dtype."""
        array: Any
        if is_number(values) or isinstance(values, list | tuple):
            array = _fitted(values, self.dtype)
        elif isinstance(values, BaseTensor) and values.device == self.device:
            array = values._data
            self._expect("write", array.dtype)
        else:
            array = values.read() if isinstance(values, BaseTensor) else to_array("write", values)
            self._expect("write", array.dtype)
        if array.shape != self.shape:
            raise ValueError(f"write: the values have shape {array.shape}, but the tensor has shape {self.shape}")
        self._data[...] = convert(array, self.dtype) if isinstance(array, np.ndarray) else array

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of a 0-d tensor")
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self.read())

    def _number(self) -> Any:
        return to_pyint(self.read()) if dtypes.is_storage_only(self.dtype) else self.read()[()]

    def __int__(self) -> int:
        return int(self._number())

    __trunc__ = __int__

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._number(), ndigits)

    def __bytes__(self) -> bytes:
        return self.read().tobytes()

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self.read())

    def __index__(self) -> int:
        return operator.index(self.read())

    def __format__(self, spec: str) -> str:
        return format(self._number(), spec) if spec or self._is_number else str(self)

    def __str__(self) -> str:
        return str(self._number()) if self._is_number else repr(self)

    def __hash__(self) -> int:
        if not self._is_number:
            raise TypeError(f"unhashable type: {type(self).__name__!r}; only a scalar result on the CPU has a hash")
        number = self._number()
        return hash(number) if number == number else id(self)  # The hash of a NaN is that of the object.

    def _derived(self, tensor: Kind) -> Kind:
        """`tensor`, made of this one by a method that gives a scalar for a scalar."""
        tensor._is_scalar = self._is_scalar and not tensor.shape
        return tensor

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False and self.device != "cpu":
            raise ValueError(f"a tensor on {self.device} cannot become a NumPy array without a copy")
        return np.array(self.read(), dtype, copy=True if copy is None and self._is_scalar else copy)
