"""The ShardedTensor class."""

from __future__ import annotations

import os
from typing import Any, NoReturn

from numpy.typing import DTypeLike

from tensorcore.backends.pool import dask_arrays, files
from tensorcore.backends.pool.sharded import ShardedArray
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array
from tensorcore.tensor.base import BaseTensor, cast_target
from tensorcore.tensor.tensor import Tensor


class ShardedTensor(BaseTensor):
    """A tensor whose rows lie on the workers of a pool. `shard` and `mstack` make one.

    Operations on it return at once, run where the shards are, and leave their results there until `read` or `save`.
    They have the bits of the local call on the C-contiguous whole. Dropping a tensor frees its shards.

    A result that lacks the sharded axis, such as ``s.sum(axis=0)``, has one shard. `out` may be a local array, or a
    Tensor or ShardedTensor of the same pool. A copy from a mapped file, whether by `copy`, `astype`, `shard` or
    assignment, waits until it is complete, so that the file may then be overwritten.

    Examples
    --------
    >>> with tc.ProcessPool(2) as pool:
    ...     s = tc.shard([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], pool)
    ...     centred = s - s.mean(axis=0)
    ...     (centred.T @ centred).read()
    array([[8., 8.],
           [8., 8.]])
    """

    __slots__ = ("__weakref__",)
    _data: ShardedArray

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("a ShardedTensor is made by tc.shard or tc.mstack")

    @staticmethod
    def _wrap(data: Any, viewed: Any = None) -> ShardedTensor:
        tensor = ShardedTensor.__new__(ShardedTensor)
        tensor._data = data
        return tensor

    def _wrap_local(self, data: Array) -> Tensor:
        return Tensor._wrap(data)

    @property
    def device(self) -> Any:
        """The pool. ``tc.mselect(s, i).device`` is the device of one shard."""
        return self._data.backend

    def _on_cpu(self, operation: str) -> NoReturn:
        raise TypeError(f"{operation} is not supported on a ShardedTensor; gather its values with .read()")

    def _wrap_answer(self, result: Any, *, may_be_scalar: bool) -> Any:
        return self._wrap_result(result, may_be_scalar) if isinstance(result, ShardedArray) else result

    def _select(self, index: Any) -> ShardedTensor:
        parts = index if isinstance(index, tuple) else (index,)
        plain = tuple(part.read() if isinstance(part, BaseTensor) else part for part in parts)
        found = self._wrap((self.copy() if self._is_scalar else self)._data.call("__getitem__", plain)[0])
        if found.shape or any(part is Ellipsis for part in parts):
            return found
        return self._wrap_result(found.copy()._data)  # type: ignore[no-any-return]  # As in NumPy, it is a value.

    def __iter__(self) -> NoReturn:
        self._on_cpu("iteration")

    def _store(self, index: Any, values: Any) -> NoReturn:
        self._on_cpu("assignment by index")

    @property
    def T(self) -> ShardedTensor:
        """A view with the axes reversed. Nothing moves, so it is cut along its last axis."""
        return self.copy() if self._is_scalar else self._wrap(self._data.call("transpose")[0])

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> ShardedTensor:
        """A copy cast to `dtype`, by NumPy's rules. With ``copy=False``, this very tensor if it has that dtype."""
        target = cast_target(self.dtype, dtype)
        if target == self.dtype and not copy:
            return self
        return self._derived(self._wrap(self._data.call("astype", target)[0]))

    def copy(self) -> ShardedTensor:
        """A copy with the same cuts."""
        return self._derived(self._wrap(self._data.call("copy", "K")[0]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .npy file, each worker its own rows, and wait until it is complete.

        Parameters
        ----------
        path : path
            It is used as it is, and every worker must reach it. If saving fails, what was there stays as it was.
        """
        files.save(self._data, os.path.realpath(os.fsdecode(path)))

    def to_dask(self) -> Any:
        """A `dask.array.Array` with a chunk for each shard that has rows. Nothing moves. It needs a `DaskPool`."""
        return dask_arrays.to_dask(self._data)

    def __repr__(self) -> str:
        shards = ", ".join(f"{piece.device} {piece.shape}" for piece in self._data.pieces)
        return f"ShardedTensor(shape={self.shape}, dtype={dtypes.name_of(self.dtype)}, shards=[{shards}])"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a ShardedTensor cannot be pickled, since its values are on its pool; use .read() or .save()")

    def __copy__(self) -> ShardedTensor:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> ShardedTensor:
        return self.copy()
