"""The ranked descriptor, which is the class that users hold."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Iterable, Sequence
from typing import Self, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.memref import layout, storage
from tensorcore.memref.arguments import Packed, Reduced, Unranked
from tensorcore.memref.storage import Lease
from tensorcore.memref.words import ALIGNED, ALLOCATED, OFFSET, SIZES, Words, pointer_to, to_address, to_words
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, DType


class MemRef:
    """MLIR's ranked memory descriptor: ``{allocated, aligned, offset, sizes[rank], strides[rank]}``.

    The offset, sizes and strides are 64-bit and count elements. Build one with `from_array`, `from_buffer` or
    `unallocated`, and pass it as it is to a ctypes function that follows the ``_mlir_ciface_`` convention. Every
    pointer and view taken from it keeps the storage alive.

    At rank 0 it has only the first three fields, and its rank is at most 64. `copy.copy` gives a second descriptor of
    the same storage. Pickling and `copy.deepcopy` copy the values, but not the offset and strides.

    Examples
    --------
    >>> MemRef.from_array(np.zeros((2, 3), "float32").T)
    MemRef(dtype=float32, sizes=(3, 2), strides=(1, 3), offset=0)
    """

    __slots__ = ("__weakref__", "_dtype", "_lease", "_packed_with", "_ranked", "_unranked")

    _dtype: DType
    _ranked: Words
    _unranked: Words | None
    _lease: Lease | None
    _packed_with: tuple[weakref.ref[MemRef], ...]

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("MemRef: build one with MemRef.from_array, MemRef.from_buffer or MemRef.unallocated")

    @classmethod
    def _new(cls, dtype: DType, fields: Sequence[int], lease: Lease | None) -> Self:
        self = object.__new__(cls)
        self._dtype = dtype
        self._ranked = to_words(fields)
        self._unranked = None
        self._lease = lease
        self._packed_with = ()
        return self

    @classmethod
    def from_array(cls, x: object) -> Self:
        """Describe the memory of `x`, without a copy.

        NumPy then refuses to `resize` that array in place. 128-bit integers must be aligned to 16 bytes. Pass a
        PyTorch bfloat16 tensor ``t`` as ``tc.asarray(t)``, which copies nothing.

        Parameters
        ----------
        x : object
            An ndarray, a buffer, a CPU DLPack producer, or an object that honours ``__array__(copy=False)``.
            It may be read-only, but nothing can stop compiled code from writing to it.

        Returns
        -------
        MemRef
            With `aligned` at the first element of `x`, and an `offset` of 0.

        Raises
        ------
        TypeError
            If `x` would need a copy, has a mask, or has an unsupported dtype.
        ValueError
            If `x` is byte-swapped or unaligned, or its byte strides are not a multiple of the element.

        Examples
        --------
        >>> MemRef.from_array(np.arange(6.0)[::-2]).strides
        (-2,)
        """
        operation = "MemRef.from_array"
        array = storage.exposed_memory(operation, x)
        dtype = layout.native_element_type(operation, array.dtype)
        strides = layout.element_strides(operation, array)
        address, _ = storage.locate(array)
        if array.size:
            layout.check_alignment(operation, address, dtype)
        lease = storage.borrow(array, x)
        return cls._new(dtype, (lease.allocation.address, address, 0, *array.shape, *strides), lease)

    @classmethod
    def from_buffer(
        cls,
        data: object,
        dtype: DTypeLike,
        sizes: Iterable[SupportsIndex],
        strides: Iterable[SupportsIndex] | None = None,
        offset: SupportsIndex = 0,
    ) -> Self:
        """Lay a descriptor over the bytes of `data`, without a copy.

        Parameters
        ----------
        data : object
            Contiguous memory, in any form that `from_array` takes. Its own dtype and shape are ignored.
        dtype : dtype-like
            The element type.
        sizes : sequence of int
            The length of each axis.
        strides : sequence of int, optional
            The step along each axis, in elements; it may be negative or zero. Dense and row-major by default.
        offset : int, optional
            The distance from the start of `data` to the first element, in elements.

        Returns
        -------
        MemRef
            With `aligned` at the start of `data`.

        Raises
        ------
        ValueError
            If the sizes overflow, an element lies outside `data`, or `data` is unaligned or not contiguous.

        Examples
        --------
        >>> MemRef.from_buffer(bytes(range(8)), "uint8", (2, 2), strides=(4, -1), offset=1).to_numpy()
        array([[1, 0],
               [5, 4]], dtype=uint8)
        """
        operation = "MemRef.from_buffer"
        element = layout.native_element_type(operation, dtype)
        shape = layout.integers(operation, "sizes", sizes)
        layout.check_sizes(operation, shape, element)
        steps = layout.dense_strides(shape) if strides is None else layout.integers(operation, "strides", strides)
        start = layout.integer(operation, "offset", offset)

        array = storage.exposed_memory(operation, data)
        if array.dtype.hasobject:
            raise TypeError(f"{operation}: data of dtype {array.dtype} holds references; convert it with astype")
        if not array.flags.forc:
            raise ValueError(
                f"{operation}: data with shape {array.shape} and byte strides {array.strides} is not contiguous; "
                "pass the whole buffer, or use MemRef.from_array"
            )
        layout.check_reach(operation, shape, steps, start, element, array.nbytes)
        address, _ = storage.locate(array)
        if 0 not in shape:
            layout.check_alignment(operation, address, element)
        lease = storage.borrow(array, data)
        return cls._new(element, (lease.allocation.address, address, start, *shape, *steps), lease)

    @classmethod
    def unallocated(cls, dtype: DTypeLike, rank: SupportsIndex) -> Self:
        """A descriptor of zeros, for a callee to fill with its result.

        Parameters
        ----------
        dtype : dtype-like
            The element type of the result.
        rank : int
            The rank of the result. It must be the callee's, which writes that many sizes and strides.

        Returns
        -------
        MemRef
            To pass as the extra first argument of a function that returns a memref.

        Examples
        --------
        >>> MemRef.unallocated("float32", 2)
        MemRef.unallocated('float32', 2)
        """
        operation = "MemRef.unallocated"
        element = layout.native_element_type(operation, dtype)
        axes = layout.integer(operation, "rank", rank)
        layout.check_rank(operation, axes)
        return cls._new(element, (0,) * (SIZES + 2 * axes), None)

    @staticmethod
    def pack(memrefs: Iterable[MemRef]) -> Packed:
        """Put descriptors end to end, for a function that returns several memrefs.

        This moves the members' descriptors, so take their `descriptor_ptr` afterwards.

        Parameters
        ----------
        memrefs : sequence of MemRef
            One per result, in order. After the call they show the results.

        Returns
        -------
        object
            The function's extra first argument. Its `descriptor_ptr` is the address of the whole structure.

        Examples
        --------
        >>> values, count = MemRef.unallocated("float32", 1), MemRef.unallocated("int64", 0)
        >>> results = MemRef.pack([values, count])
        >>> count.descriptor_ptr.value - results.descriptor_ptr.value
        40
        """
        if not isinstance(memrefs, Iterable):
            raise TypeError(f"MemRef.pack: got {memrefs!r}, not a sequence; pass a list with one MemRef per result")
        members = tuple(memrefs)
        for index, member in enumerate(members):
            if not isinstance(member, MemRef):
                raise TypeError(
                    f"MemRef.pack: item {index} is a {type(member).__name__}, not a ranked MemRef; "
                    "make one with MemRef.unallocated"
                )
            if member in members[:index]:
                raise ValueError(f"MemRef.pack: item {index} repeats an earlier one; give each result its own MemRef")
        if not members:
            raise ValueError("MemRef.pack: the sequence is empty; pass one MemRef per result")
        return Packed(members)

    def unranked(self) -> Unranked:
        """The form ``{rank, pointer to ranked}``, for a ``memref<*xT>``.

        Returns
        -------
        object
            An argument for a ctypes function, with a `descriptor_ptr` of its own. If it receives an unranked
            result, this MemRef shows that result afterwards, whatever its rank.

        Examples
        --------
        >>> unranked = MemRef.from_array(np.zeros((2, 3))).unranked()
        >>> ctypes.c_int64.from_address(unranked.descriptor_ptr.value).value
        2
        """
        return Unranked(self)

    def to_numpy(self) -> Array:
        """View the elements as an array, without a copy.

        Returns
        -------
        numpy.ndarray
            It keeps the storage alive, and is read-only if the storage is, or is an MLIR global.

        Raises
        ------
        ValueError
            If the descriptor is still unallocated.

        Examples
        --------
        >>> x = np.zeros(3)
        >>> MemRef.from_array(x).to_numpy()[1] = 7
        >>> x
        array([0., 7., 0.])
        """
        operation = "MemRef.to_numpy"
        self._check_filled(operation)
        sizes, itemsize = self.sizes, self._dtype.itemsize
        layout.check_sizes(operation, sizes, self._dtype)
        aligned = to_address(self._fields()[ALIGNED])
        if not aligned:
            # malloc(0) may return null.
            if 0 in sizes:
                return np.empty(sizes, self._dtype)
            raise ValueError(f"{operation}: sizes {sizes} come with a null pointer; did the callee's allocation fail?")
        byte_strides = tuple(stride * itemsize for stride in self.strides)
        return storage.view(self._hold(), aligned + self.offset * itemsize, self._dtype, sizes, byte_strides)

    def own_allocated(self) -> Self:
        """Take over memory that the callee allocated.

        `allocated` goes to the C library's ``free`` exactly once, after the last MemRef, pointer and view of it
        has gone, including those taken before this call.

        Memory from an allocator other than ``malloc`` cannot be recognised, and must never be taken over. A result
        that is really an argument is recognised only while that argument's MemRef, or the array or tensor behind it,
        is alive. For `bytes` and `bytearray`, the MemRef itself must be.

        Returns
        -------
        MemRef
            This one.

        Raises
        ------
        ValueError
            If the descriptor is unallocated, or the storage has an owner already or is an MLIR global.

        Examples
        --------
        Here ``calloc`` and a write to the descriptor play the callee.

        >>> import os
        >>> calloc = ctypes.CDLL("ucrtbase" if os.name == "nt" else None).calloc
        >>> calloc.restype = ctypes.c_void_p
        >>> block = calloc(ctypes.c_size_t(3), ctypes.c_size_t(8))
        >>> result = MemRef.unallocated("float64", 1)
        >>> (ctypes.c_int64 * 5).from_address(result.descriptor_ptr.value)[:] = block, block, 0, 3, 1
        >>> result.own_allocated().to_numpy()
        array([0., 0., 0.])
        """
        operation = "MemRef.own_allocated"
        self._check_filled(operation)
        allocation = self._hold().allocation
        if allocation.address == storage.GLOBAL_MARKER:
            raise ValueError(
                f"{operation}: `allocated` is 0xdeadbeef, MLIR's marker for a global, which must not be freed; "
                "use to_numpy() without owning it"
            )
        if not allocation.address:
            if 0 in self.sizes:
                return self
            raise ValueError(f"{operation}: `allocated` is null, so there is nothing to free; do not own this result")
        # Another result of the same call may be a view of this block, and may not have been looked at yet.
        for ref in self._packed_with:
            if (sibling := ref()) is not None:
                sibling._hold()
        if not allocation.adopt():
            owner = "an earlier own_allocated()" if allocation.adopted else "the array or buffer that it came from"
            raise ValueError(
                f"{operation}: the storage at {allocation.address:#x} already has an owner, {owner}; "
                "use to_numpy(), which keeps it alive"
            )
        return self

    @property
    def offset(self) -> int:
        """The distance from `aligned` to the first element, in elements."""
        return int(self._fields()[OFFSET])

    @property
    def sizes(self) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(self._fields()[SIZES : SIZES + self._rank])

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in elements."""
        return tuple(self._fields()[SIZES + self._rank :])

    @property
    def is_dense(self) -> bool:
        """Whether the elements lie row-major and without gaps, starting at `aligned` (so `offset` is 0).

        A kernel whose parameter is a plain ``memref<?x?xf32>`` assumes this. It ignores an offset or strides that
        say otherwise, and silently uses the wrong elements. Check `is_dense` first, or declare the parameter as
        ``memref<?x?xf32, strided<[?, ?], offset: ?>>``.

        Examples
        --------
        >>> x = np.zeros((2, 3))
        >>> MemRef.from_array(x).is_dense, MemRef.from_array(x.T).is_dense
        (True, False)
        """
        sizes = self.sizes
        if 0 in sizes:
            return True
        axes = zip(sizes, self.strides, layout.dense_strides(sizes), strict=True)
        return self.offset == 0 and all(size == 1 or stride == dense for size, stride, dense in axes)

    @property
    def allocated(self) -> ctypes.c_void_p:
        """The start of the allocation, which serves only to free it. The pointer keeps the storage alive."""
        return pointer_to(to_address(self._fields()[ALLOCATED]), self._hold())

    @property
    def aligned(self) -> ctypes.c_void_p:
        """The address that `offset` and `strides` count from. The pointer keeps the storage alive."""
        return pointer_to(to_address(self._fields()[ALIGNED]), self._hold())

    @property
    def descriptor_ptr(self) -> ctypes.c_void_p:
        """The address of the descriptor. The pointer keeps the descriptor and the storage alive."""
        fields = self._fields()
        return pointer_to(ctypes.addressof(fields), fields, self, self._hold())

    _as_parameter_ = descriptor_ptr

    @property
    def _rank(self) -> int:
        return (len(self._fields()) - SIZES) // 2

    def _fields(self) -> Words:
        """The ranked descriptor, after taking in any result that has arrived through the unranked one."""
        if self._unranked is not None and self._unranked[1] != ctypes.addressof(self._ranked):
            # A function that returns memref<*xT> puts the ranked descriptor on the heap, for the caller to free.
            rank, returned = self._unranked[0], to_address(self._unranked[1])
            layout.check_rank("MemRef.unranked", rank)
            self._move_to(to_words((ctypes.c_int64 * (SIZES + 2 * rank)).from_address(returned)[:]))
            storage.free(returned)
        return self._ranked

    def _move_to(self, ranked: Words) -> None:
        self._ranked = ranked
        if self._unranked is not None:
            self._unranked[:] = [(len(ranked) - SIZES) // 2, ctypes.addressof(ranked)]

    def _hold(self) -> Lease:
        """The lease on what the descriptor names now; a callee may have rewritten it since the last look."""
        address = to_address(self._fields()[ALLOCATED])
        if self._lease is None or self._lease.allocation.address != address:
            self._lease = storage.lease_at(address)
        return self._lease

    def _is_filled(self) -> bool:
        return any(self._fields())

    def _check_filled(self, operation: str) -> None:
        if not self._is_filled():
            raise ValueError(
                f"{operation}: the descriptor is unallocated; pass it first to a function that returns a memref"
            )

    def __repr__(self) -> str:
        name = dtypes.name_of(self._dtype)
        if not self._is_filled():
            return f"MemRef.unallocated({name!r}, {self._rank})"
        return f"MemRef(dtype={name}, sizes={self.sizes}, strides={self.strides}, offset={self.offset})"

    def __copy__(self) -> Self:
        return self._new(self._dtype, self._fields()[:], self._hold())

    def __reduce__(self) -> Reduced:
        # Addresses mean nothing in another process, so the values travel instead.
        if not self._is_filled():
            return type(self).unallocated, (self._dtype, self._rank)
        return type(self).from_array, (self.to_numpy(),)


MemRef.__module__ = "tensorcore"  # Pickles name it by its public path.
