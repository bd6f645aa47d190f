"""The Tensor class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from tensorcore._kernels import convert
from tensorcore.backends.devices import Device, DeviceArray
from tensorcore.backends.registry import list_backends
from tensorcore.backends.routing import check_same_device
from tensorcore.memref import dlpack
from tensorcore.ops.meaning import check_meaning, contents
from tensorcore.ops.wide_integers import to_pyint, to_wide
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, Shape
from tensorcore.tensor.base import BaseTensor, cast_target

# What an array has and a CPU tensor borrows, so that code written for arrays keeps running.
_BORROWED = {
    "argpartition", "argsort", "choose", "clip", "compress", "conj", "conjugate", "cumprod", "cumsum",
    "diagonal", "fill", "flags", "imag", "item", "itemsize", "nbytes", "nonzero", "partition", "put", "real", "repeat",
    "round", "searchsorted", "sort", "take", "tobytes", "tolist", "trace", "view",
}  # fmt: skip


def resolve_device(operation: str, device: str | Device | None) -> str | Device:
    if device is None or isinstance(device, Device):
        return device or "cpu"
    for backend in list_backends() if isinstance(device, str) else ():
        if found := backend._device_named(operation, device):
            return found
    if not isinstance(device, str) or device != "cpu":
        raise ValueError(
            f"{operation}: there is no device {device!r}; use 'cpu', 'cuda', 'cuda:N' or one of a pool's devices"
        )
    return device


def _index_parts(index: Any) -> tuple[Any, ...]:
    return tuple(
        x.read()[()] if isinstance(x, Tensor) else x for x in (index if isinstance(index, tuple) else (index,))
    )


class Tensor(BaseTensor):
    """An array whose arithmetic runs on tensorcore's kernels. `asarray`, `zeros` and their kin make one.

    On the CPU it shares a NumPy array's memory, and whatever our kernels lack is done by NumPy on that memory.

    An array given as `out` is returned as it is. As in NumPy, ``t.sum(out=wider)`` and ``np.sum(t, out=wider)`` compute
    in the type of `wider`, which `tc.sum` does not. No kernel computes further with a 128-bit scalar, so an operator
    treats one as the Python int that it holds. Nothing is a view of a scalar result; ``tc.asarray(total)`` and
    ``out=...`` give 0-D tensors that change in place.

    Examples
    --------
    >>> x = tc.asarray([[1.0, 2.0], [3.0, 4.0]])
    >>> (x @ x.T).sum(axis=0)
    Tensor([16., 36.], dtype=float64)
    """

    __slots__ = ("__weakref__",)
    _base: Tensor | None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("a Tensor is made by tc.asarray, tc.zeros, tc.ones, tc.full, tc.empty or tc.from_dlpack")

    @staticmethod
    def _wrap(data: Array | DeviceArray, viewed: Tensor | None = None) -> Tensor:
        tensor = Tensor.__new__(Tensor)
        tensor._data = data
        tensor._base = viewed if viewed is None or viewed._base is None else viewed._base
        return tensor

    @property
    def strides(self) -> Shape:
        """In bytes."""
        return tuple(self._data.strides)

    @property
    def base(self) -> Tensor | None:
        """The Tensor that this is a view of, else None. As in NumPy, a view of a view names the original."""
        return self._base

    if TYPE_CHECKING:

        def __getitem__(self, index: Any) -> Tensor: ...

    def _call(self, method: str, *args: Any) -> Tensor:
        """The result of one of ndarray's methods, as a view of this tensor if it is one."""
        if self._is_scalar:  # As in NumPy, nothing is a view of a scalar.
            found = self._wrap(self._wrap(self._data).copy()._call(method, *args)._data)
            return found if method == "__getitem__" else self._derived(found)
        if isinstance(self._data, DeviceArray):
            data, shares = self._data.call(method, *args)
            return self._wrap(data, self if shares else None)
        if method == "astype" and self.dtype != args[0]:
            return self._wrap(convert(self._data, *args))
        result = getattr(self._data, method)(*args)
        return self._wrap(result, self if result is self._data or self._is_viewed_by(result) else None)

    def reshape(self, *shape: Any, order: str = "C") -> Tensor:
        """A view with another shape, or a copy where NumPy needs one."""
        if order == "C":
            return self._call("reshape", *shape)
        reshaped: Tensor = self._through_numpy(np.ndarray.reshape, (self, *shape), {"order": order})
        return reshaped

    def ravel(self, order: str = "C") -> Tensor:
        """The flat view, or a copy where NumPy needs one."""
        return self._call("ravel", order)

    def flatten(self, order: str = "C") -> Tensor:
        """A flat copy."""
        return self._call("flatten", order)

    def squeeze(self, axis: int | tuple[int, ...] | None = None) -> Tensor:
        """A view without the given axes of length one; by default, without any."""
        if axis is None:
            axis = tuple(i for i, extent in enumerate(self.shape) if extent == 1)
        for i in normalize_axis_tuple(axis, self.ndim, "squeeze"):
            if self.shape[i] != 1:
                raise ValueError(f"squeeze: axis {i} of shape {self.shape} has length {self.shape[i]}, not 1")
        return self._call("squeeze", axis)

    def unsqueeze(self, axis: int) -> Tensor:
        """A view with a new axis of length one at the given position of the result."""
        return self[(slice(None),) * normalize_axis_index(axis, self.ndim + 1, "unsqueeze") + (None,)]

    def transpose(self, *axes: Any) -> Tensor:
        """A view with the axes in the given order; by default, reversed."""
        return self._call("transpose", *axes)

    def swapaxes(self, axis1: int, axis2: int) -> Tensor:
        """A view with two axes exchanged."""
        return self._call("swapaxes", axis1, axis2)

    @property
    def T(self) -> Tensor:
        """A view with the axes reversed."""
        data = self._data
        return self._wrap(data.T, self) if type(data) is np.ndarray and data.ndim else self._call("transpose")

    @property
    def mT(self) -> Tensor:
        """A view with each matrix of the stack transposed."""
        if self.ndim < 2:
            raise ValueError(f"mT: a matrix needs two axes, but the shape is {self.shape}")
        return self.swapaxes(-1, -2)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Tensor:
        """A copy cast to `dtype`, by NumPy's rules. With ``copy=False``, this very tensor if it has that dtype."""
        target = cast_target(self.dtype, dtype)
        return self if target == self.dtype and not copy else self._call("astype", target)

    def copy(self, order: str = "C") -> Tensor:
        """A copy on the same device."""
        return self._call("copy", order)

    def to(self, device: str | Device) -> Tensor:
        """A copy on `device`, or this very tensor if it is there already."""
        target = resolve_device("to", device)
        if target == self.device:
            return self
        return self._derived(self._wrap(target._place(self.read()) if isinstance(target, Device) else self.read()))

    def _select(self, index: Any) -> Tensor:
        """The indexing that the binding leaves to Python."""
        parts = _index_parts(index)
        if any(part is Ellipsis for part in parts):
            return self._call("__getitem__", parts)
        found = self._call("__getitem__", (*parts, ...))
        # As in NumPy, one element is a value, so that a swap works.
        return found if found.shape else self._wrap_result(found.copy()._data)

    def _store(self, index: Any, values: Any) -> None:
        if isinstance(values, Tensor):
            check_same_device("assignment", [self.device, values.device])
            values = values._data
        check_meaning("assignment", values := contents(values))
        if dtypes.is_storage_only(self.dtype) and getattr(values, "dtype", None) != self.dtype:
            # NumPy would put a number in both halves.
            values = to_wide("assignment", values.read() if isinstance(values, DeviceArray) else values, self.dtype)
        if dtypes.name_of(self.dtype) == "bfloat16" and not isinstance(values, DeviceArray):
            values = convert(values, self.dtype)
        parts = _index_parts(index)
        self._data[parts if any(part is Ellipsis for part in parts) else (*parts, ...)] = values

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __repr__(self) -> str:
        dtype = dtypes.name_of(self.dtype)
        if not isinstance(self._data, np.ndarray):  # Looking at a tensor should neither block nor move it.
            return f"Tensor(shape={self.shape}, dtype={dtype}, device={self.device})"
        shown = np.array(to_pyint(self._data), object) if dtypes.is_storage_only(self.dtype) else self._data
        values = np.array2string(shown, separator=", ", prefix="Tensor(")
        shape = "" if 0 < self.size <= np.get_printoptions()["threshold"] else f", shape={self.shape}"
        return f"Tensor({values}{shape}, dtype={dtype})"

    def __copy__(self) -> Tensor:
        return self.copy("K")

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return self.copy("K")

    def __dlpack__(self, /, **options: Any) -> Any:
        if isinstance(self._data, DeviceArray) and self._data.dlpack_device():
            return self._data.dlpack(**options)
        return dlpack.export(self._on_cpu("DLPack"), options)

    def __dlpack_device__(self) -> tuple[int, int]:
        named = self._data.dlpack_device() if isinstance(self._data, DeviceArray) else None
        return named or self._on_cpu("DLPack").__dlpack_device__()

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """Lets CuPy, Numba and others share a GPU tensor's memory. Elsewhere there is no such attribute."""
        interface = self._data.cuda_array_interface() if isinstance(self._data, DeviceArray) else None
        if interface is None:
            raise AttributeError("__cuda_array_interface__")
        return interface

    def __getattr__(self, name: str) -> Any:
        if name not in _BORROWED:
            raise AttributeError(f"'Tensor' object has no attribute {name!r}", name=name, obj=self)
        borrowed = getattr(np.ndarray, name)
        if callable(borrowed):
            return lambda *args, **kwargs: self._through_numpy(borrowed, (self, *args), kwargs)
        if isinstance(self._data, DeviceArray):
            value = self._on_device(borrowed, [self], (self._data,), {})
        else:
            value = self._adopt(getattr(self._data, name), [self])
        return self._derived(value.copy()) if self._is_scalar and isinstance(value, Tensor) else value


Tensor.__module__ = "tensorcore"  # Pickles name it by its public path.
