"""A descriptor's fields, as ctypes holds them."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import TypeAlias

# On the 64-bit targets that we support, every field of a descriptor is one word and there is no padding.
Words: TypeAlias = "ctypes.Array[ctypes.c_int64]"
ALLOCATED, ALIGNED, OFFSET, SIZES = range(4)


def to_words(values: Sequence[int]) -> Words:
    return (ctypes.c_int64 * len(values))(*values)


def to_address(word: int) -> int:
    """A pointer field as an unsigned number: AArch64 may keep a tag in the top bits."""
    return word % 2**64


def pointer_to(address: int, *keep_alive: object) -> ctypes.c_void_p:
    pointer = ctypes.c_void_p(address)
    vars(pointer)["_keep_alive"] = keep_alive
    return pointer
