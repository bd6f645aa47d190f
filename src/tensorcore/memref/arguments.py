"""The forms other than a ranked descriptor in which a kernel takes MemRefs: unranked, and several end to end."""

from __future__ import annotations

import ctypes
import operator
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from tensorcore.memref.words import Words, pointer_to, to_words

if TYPE_CHECKING:
    from tensorcore.memref.descriptor import MemRef

Reduced: TypeAlias = tuple[Callable[..., object], tuple[object, ...]]


class Unranked:
    """The argument that stands for a MemRef as ``{rank, pointer to ranked}``."""

    __slots__ = ("_memref",)

    def __init__(self, memref: MemRef) -> None:
        self._memref = memref

    @property
    def descriptor_ptr(self) -> ctypes.c_void_p:
        """The address of the unranked descriptor. The pointer keeps both descriptors and the storage alive."""
        memref = self._memref
        ranked = memref.descriptor_ptr
        if memref._unranked is None:
            memref._unranked = to_words((memref._rank, ctypes.addressof(memref._ranked)))
        return pointer_to(ctypes.addressof(memref._unranked), ranked)

    _as_parameter_ = descriptor_ptr

    def __repr__(self) -> str:
        return f"{self._memref!r}.unranked()"

    def __reduce__(self) -> Reduced:
        return operator.methodcaller("unranked"), (self._memref,)


class Packed:
    """The argument that stands for several MemRefs, whose descriptors it holds end to end."""

    __slots__ = ("_block", "_members", "_parts")

    def __init__(self, members: tuple[MemRef, ...]) -> None:
        self._members = members
        self._gather()

    def _gather(self) -> None:
        """Move the members' descriptors into one block, so that they see what a callee writes there."""
        self._block = to_words([word for member in self._members for word in member._fields()])
        self._parts: list[Words] = []
        siblings = tuple(weakref.ref(member) for member in self._members)
        start = 0
        for member in self._members:
            part = type(member._ranked).from_buffer(self._block, start)
            member._move_to(part)
            member._packed_with = siblings
            self._parts.append(part)
            start += ctypes.sizeof(part)

    @property
    def descriptor_ptr(self) -> ctypes.c_void_p:
        """The address of the first descriptor. The pointer keeps all descriptors and their storage alive."""
        # Another pack may have taken a member since.
        if any(member._fields() is not part for member, part in zip(self._members, self._parts, strict=True)):
            self._gather()
        return pointer_to(ctypes.addressof(self._block), [member.descriptor_ptr for member in self._members])

    _as_parameter_ = descriptor_ptr

    def __repr__(self) -> str:
        return f"MemRef.pack({list(self._members)!r})"

    def __reduce__(self) -> Reduced:
        return operator.methodcaller("pack", list(self._members)), (type(self._members[0]),)
