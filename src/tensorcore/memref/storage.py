"""The memory behind a descriptor: where it is, who keeps it alive, and who may free it.

A callee may return its argument, or one buffer twice, and says so only through the `allocated` pointer. So
ownership is recorded per address, where every descriptor can find it, and not per descriptor.
"""

from __future__ import annotations

import ctypes
import weakref
from typing import Any, NamedTuple

import numpy as np

from tensorcore._locks import Lock
from tensorcore._system import C_LIBRARY, renew_in_forked_child
from tensorcore.spec.dtypes import Array, DType

# What MLIR stores in `allocated` for a memref.global, so that freeing it fails loudly.
GLOBAL_MARKER = 0xDEADBEEF
# The process's global `free`, which is the partner of the `malloc` that a loaded kernel binds to.
free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(("free", ctypes.CDLL(C_LIBRARY)))


class Allocation:
    """One block of memory: lent by Python objects, adopted from a callee, or so far nobody's."""

    def __init__(self, address: int) -> None:
        self.address = address
        self.adopted = False
        self.read_only_lenders: set[int] = set()
        self.lenders: dict[int, weakref.ref[object]] = {}

    def add_lender(self, lender: object, writeable: bool) -> None:
        """Count the block as `lender`'s for as long as that lives, even after its descriptors have gone."""
        key = id(lender)
        if key not in self.lenders:
            self.lenders[key] = weakref.ref(lender)
            weakref.finalize(lender, self._forget_lender, key).atexit = False
        if writeable:
            self.read_only_lenders.discard(key)
        else:
            self.read_only_lenders.add(key)

    def _forget_lender(self, key: int) -> None:
        self.lenders.pop(key, None)
        self.read_only_lenders.discard(key)

    def living_lenders(self) -> tuple[object, ...]:
        # A copy, because the collector may drop a lender in the middle of the loop.
        return tuple(lender for ref in self.lenders.copy().values() if (lender := ref()) is not None)

    def adopt(self) -> bool:
        """Free the block when this object dies. False, and no change, if the block has an owner already."""
        with _lock:
            if self.adopted or self.living_lenders():
                return False
            self.adopted = True
        # Not at exit: other exit handlers may still read their views.
        weakref.finalize(self, free, self.address).atexit = False
        return True


class Lease(NamedTuple):
    """Keeps an allocation valid for as long as it is held."""

    allocation: Allocation
    lenders: tuple[object, ...]
    writeable: bool


class _Export:
    """The base of a view: NumPy holds it, and so the lease, until the last view has gone."""

    def __init__(self, lease: Lease, interface: dict[str, object]) -> None:
        self.lease = lease
        self.__array_interface__ = interface


_allocations: weakref.WeakValueDictionary[int, Allocation] = weakref.WeakValueDictionary()
# Reentrant, because the collector may run a user's __del__ while it is held.
_lock = Lock()
# What it guards is whole between any two steps, so a fork need not wait for it.
renew_in_forked_child(_lock)


def _allocation_at(address: int) -> Allocation:
    with _lock:
        return _allocations.setdefault(address, Allocation(address))


def exposed_memory(operation: str, source: object) -> Array:
    """A plain array over the memory of `source`; never a copy."""
    array = source if isinstance(source, np.ndarray) else _foreign_memory(operation, source)
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        raise TypeError(f"{operation}: a descriptor cannot carry a masked array's mask; pass x.filled(value) or x.data")
    return np.asarray(array)


def _foreign_memory(operation: str, source: Any) -> Array:
    # PyTorch negates some views lazily, and exports their memory through DLPack without the sign.
    if callable(is_neg := getattr(source, "is_neg", None)) and is_neg() is True:
        raise TypeError(f"{operation}: this tensor's memory holds the negatives of its values; pass x.resolve_neg()")
    # The same object may refuse one protocol and honour the next: PyTorch's __array__ has no `copy`.
    protocols = (
        ("__array__", lambda: np.asanyarray(source.__array__(copy=False))),
        ("__dlpack__", lambda: np.from_dlpack(source)),
        ("__array_interface__", lambda: np.asarray(source, copy=False)),
    )
    refusal: Exception | None = None
    # A NumPy scalar speaks these protocols, but answers with a temporary.
    if not isinstance(source, np.generic):
        for name, expose in protocols:
            if hasattr(source, name):
                try:
                    return expose()
                except (TypeError, ValueError, BufferError, RuntimeError) as error:
                    refusal = error
        try:
            return np.asarray(memoryview(source))
        except TypeError:
            pass
    reason = f" ({refusal})" if refusal else ""
    raise TypeError(
        f"{operation}: this {type(source).__name__} does not expose CPU memory without a copy{reason}; "
        "convert it to a NumPy array first"
    ) from refusal


def locate(array: Array) -> tuple[int, bool]:
    """The address of the array's first element, and whether it may be written."""
    # Reading flags.writeable instead would warn on the results of numpy.broadcast_arrays.
    address, read_only = array.__array_interface__["data"]
    return address, not read_only


def borrow(array: Array, source: object) -> Lease:
    """A lease on the memory of `array`, which is `source` or a view of it."""
    root = array
    while isinstance(root.base, np.ndarray):
        root = root.base
    _, writeable = locate(array)
    base: object = root.base
    if isinstance(base, _Export):
        return base.lease._replace(writeable=writeable)

    address, root_is_writeable = locate(root)
    allocation = _allocation_at(address)
    allocation.add_lender(root, root_is_writeable)
    # Around foreign memory the root is a passing wrapper, and the source is what the user holds on to.
    if base is not None and not isinstance(source, np.ndarray) and type(source).__weakrefoffset__:
        allocation.add_lender(source, root_is_writeable)
    return Lease(allocation, (root,), writeable)


def lease_at(address: int) -> Lease:
    """A lease on the memory that a callee has described, shared with whoever holds that address already."""
    allocation = _allocation_at(address)
    lenders = allocation.living_lenders()
    # A descriptor does not say whether a global is constant, and writing to one that is kills the process.
    return Lease(allocation, lenders, address != GLOBAL_MARKER and not allocation.read_only_lenders)


def view(lease: Lease, address: int, dtype: DType, shape: tuple[int, ...], byte_strides: tuple[int, ...]) -> Array:
    """An array over leased memory, which holds the lease."""
    interface: dict[str, object] = {
        "version": 3,
        "data": (address, not lease.writeable),
        # The array interface cannot spell bfloat16, so the elements cross it as raw bytes.
        "typestr": f"|V{dtype.itemsize}",
        "shape": shape,
        "strides": byte_strides,
    }
    return np.asarray(_Export(lease, interface)).view(dtype)
