"""Makes sharded tensors, and takes them apart."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Iterable
from typing import Any, SupportsIndex, cast

from tensorcore.backends.pool import dask_arrays, files
from tensorcore.backends.pool.backend import Pool
from tensorcore.backends.pool.dask_pool import DaskPool
from tensorcore.backends.pool.remote import RemoteArray, finish_copies, place
from tensorcore.backends.pool.sharded import Cut, ShardedArray, distribute, even_cuts
from tensorcore.backends.registry import get_backend
from tensorcore.ops.coercion import to_array
from tensorcore.ops.meaning import check_meaning
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Shape
from tensorcore.tensor.base import BaseTensor
from tensorcore.tensor.sharding.tensor import ShardedTensor
from tensorcore.tensor.tensor import Tensor


def _row_cuts(shape: Shape, pool: Pool) -> list[Cut]:
    if not shape:
        raise ValueError("shard: a scalar has no rows to split; use it as an operand as it is")
    return even_cuts(pool.devices, shape[0])


def _shard(x: Any, pool: Pool) -> ShardedArray:
    listed = x if isinstance(x, list | tuple) and x else [x]
    if all(isinstance(path, str | os.PathLike) for path in listed):
        # A worker's directory may be another.
        return files.load([os.path.abspath(os.fsdecode(path)) for path in listed], pool.devices)
    if isinstance(x, getattr(sys.modules.get("dask.array"), "Array", ())):
        if not isinstance(pool, DaskPool):
            raise TypeError("shard: a dask array needs a tc.DaskPool; for a ProcessPool, pass x.compute()")
        check_meaning("shard", cast(Any, x)._meta)
        shape, dtype = dask_arrays.describe(x)
        return dask_arrays.from_dask(x, shape, dtype, _row_cuts(shape, pool), pool)
    if isinstance(x, BaseTensor) and getattr(x._data, "backend", None) is pool:
        cuts = _row_cuts(x.shape, pool)
        parts: list[Any] = distribute(x._data, 0, cuts)
        copies = [part.copy_on(cut.device) for part, cut in zip(parts, cuts, strict=True)]
        finish_copies(copies, x._data)
        return ShardedArray(copies, 0)
    array = to_array("shard", x)
    array = array.astype(dtypes.element_type("shard", array.dtype), copy=False)
    return ShardedArray(place([(cut.device, array[cut.start : cut.stop]) for cut in _row_cuts(array.shape, pool)]), 0)


def shard(x: Any, pool: Pool) -> ShardedTensor:
    """Split the rows of `x` evenly over a pool's devices. The first ``rows % devices`` shards take one more.

    Parameters
    ----------
    x : array_like, path, list of paths or dask array
        An array is copied. Of a .npy file, each worker maps its own rows, so the file must not be overwritten in place
        while the tensor is in use; its ``copy()`` is free of the file. Several files are joined along their rows. A
        dask array is computed on the cluster, and needs a `DaskPool`. A file in Fortran order or the other byte order
        is converted on the workers. Its type ``<V2`` is read as bfloat16, and ``|V2`` is refused.
    pool : ProcessPool or DaskPool

    Examples
    --------
    >>> with tc.ProcessPool(2) as pool:
    ...     s = tc.shard(np.ones((5, 3)), pool)
    ...     [tc.mselect(s, i).shape for i in range(2)]
    [(3, 3), (2, 3)]
    """
    if not isinstance(pool, Pool):
        raise TypeError(f"shard: pool must be a tc.ProcessPool or a tc.DaskPool, not {type(pool).__name__}")
    get_backend(pool)
    return ShardedTensor._wrap(_shard(x, pool))


def mstack(tensors: Iterable[Tensor]) -> ShardedTensor:
    """Join tensors along axis 0 into one logical tensor, without moving or copying them.

    Parameters
    ----------
    tensors : sequence of Tensor
        Each on another device of one pool. They have one dtype, and differ in shape only by their row counts.

    Examples
    --------
    >>> with tc.ProcessPool(2) as pool:
    ...     top, bottom = tc.asarray([1], device=pool.devices[0]), tc.asarray([2, 3], device=pool.devices[1])
    ...     tc.mstack([top, bottom]).read()
    array([1, 2, 3])
    """
    pieces: list[RemoteArray] = []
    for i, tensor in enumerate(tensors):
        if not isinstance(tensor, Tensor):
            raise TypeError(
                f"mstack: item {i} is of type {type(tensor).__name__}; place it with tc.asarray(x, device=...)"
            )
        piece = tensor._data
        if not isinstance(piece, RemoteArray):
            raise ValueError(f"mstack: tensor {i} is on {tensor.device}; move it with .to(pool.devices[{i}])")
        first = pieces[0] if pieces else piece
        if piece.backend is not first.backend:
            raise ValueError(f"mstack: tensors 0 and {i} are on different pools; move one with .to()")
        if any(other.device is piece.device for other in pieces):
            raise ValueError(f"mstack: {piece.device} holds tensor {i} and an earlier one; give each its own device")
        if not piece.shape or piece.shape[1:] != first.shape[1:]:
            raise ValueError(f"mstack: shapes {first.shape} and {piece.shape} do not join along axis 0")
        if piece.dtype != first.dtype:
            found = f"{dtypes.name_of(first.dtype)} and {dtypes.name_of(piece.dtype)}"
            raise TypeError(f"mstack: tensors 0 and {i} have dtypes {found}; convert one with astype")
        pieces.append(piece)
    if not pieces:
        raise ValueError("mstack: there are no tensors to join; pass one for each device")
    return ShardedTensor._wrap(ShardedArray(pieces, 0))


def mselect(s: ShardedTensor, i: SupportsIndex) -> Tensor:
    """Shard `i` as a Tensor on its device. It is a view: what is written to it shows in `s`.

    Examples
    --------
    >>> with tc.ProcessPool(2) as pool:
    ...     tc.mselect(tc.shard([1, 2, 3], pool), 0).read()
    array([1, 2])
    """
    if not isinstance(s, ShardedTensor):
        raise TypeError(f"mselect: s must be a ShardedTensor, not {type(s).__name__}; make one with tc.shard")
    pieces, index = s._data.pieces, operator.index(i)
    if not -len(pieces) <= index < len(pieces):
        raise IndexError(f"mselect: there is no shard {index}; the tensor has shards 0 to {len(pieces) - 1}")
    return Tensor._wrap(pieces[index])
