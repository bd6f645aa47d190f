"""Checks a launch's arguments against a kernel's sources."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tensorcore.ir import numerics
from tensorcore.ir.graph import buffers_of, pieces_of, walk
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op
from tensorcore.ir.verifier import name_of
from tensorcore.memref.descriptor import MemRef
from tensorcore.spec import dtypes


class Bindings(NamedTuple):
    """The arguments of one launch: the memory of each declared buffer, in two forms, and the bits of each scalar."""

    descriptors: dict[UOp, MemRef]
    arrays: dict[UOp, dtypes.Array]
    bits: dict[UOp, int]

    def out_of_bounds(self, buffer: UOp, place: str) -> IndexError:
        return IndexError(
            f"kernel: {place} is outside buffer {name_of(buffer)!r} of shape {self.arrays[buffer].shape}; "
            "pass a larger array, or gate the access"
        )


class Requirements:
    """What a kernel requires of its arguments."""

    def __init__(self, kernel: UOp) -> None:
        self.sources = kernel.src[1:]
        pieces = [piece for node in walk([kernel]) if node.op is Op.STORE for piece in pieces_of(node.src[0])]
        self.written = {leaf for piece in pieces for leaf in buffers_of(piece.src[0])}

    def bind(self, arguments: Sequence[object]) -> Bindings:
        if len(arguments) != len(self.sources):
            names = [name_of(source) for source in self.sources]
            raise TypeError(f"kernel: takes {len(names)} arguments, for {names}, but got {len(arguments)}")
        bindings = Bindings({}, {}, {})
        for source, argument in zip(self.sources, arguments, strict=True):
            leaves = buffers_of(source)
            if source.op is Op.SCALAR:
                bindings.bits[source] = _scalar(source, argument)
            elif source.op is not Op.MSTACK:
                self._bind_buffer(bindings, leaves[0], argument)
            elif isinstance(argument, list | tuple) and len(argument) == len(leaves):
                for leaf, memory in zip(leaves, argument, strict=True):
                    self._bind_buffer(bindings, leaf, memory)
            else:
                names = [name_of(leaf) for leaf in leaves]
                raise TypeError(f"kernel: the stack of {names} takes a list of {len(leaves)} arrays, one per device")
        return bindings

    def _bind_buffer(self, bindings: Bindings, buffer: UOp, argument: object) -> None:
        name, rank, strided = buffer.arg
        try:
            descriptor = argument if isinstance(argument, MemRef) else MemRef.from_array(argument)
            array = descriptor.to_numpy()
        except (TypeError, ValueError) as error:
            raise (TypeError if isinstance(error, TypeError) else ValueError)(
                f"kernel: cannot use the argument for buffer {name!r}: {error}"
            ) from None
        if (given := dtypes.name_of(array.dtype)) != buffer.dtype.name:
            raise TypeError(f"kernel: buffer {name!r} takes {buffer.dtype.name}, not {given}; convert it with astype")
        if array.ndim != rank:
            raise ValueError(f"kernel: buffer {name!r} takes rank {rank}, not shape {array.shape}; reshape it")
        if rank and not strided and array.size and array.shape[-1] > 1 and array.strides[-1] != array.itemsize:
            raise ValueError(
                f"kernel: buffer {name!r} needs adjacent elements along its last axis, not byte strides "
                f"{array.strides}; pass a contiguous copy, or declare the buffer with strided=True"
            )
        if buffer in self.written and not array.flags.writeable:
            raise ValueError(f"kernel: buffer {name!r} is stored to, but its array is read-only; pass a writable one")
        bindings.descriptors[buffer] = descriptor
        bindings.arrays[buffer] = array


def _scalar(source: UOp, argument: object) -> int:
    try:
        return numerics.encode(argument, source.dtype)
    except (TypeError, OverflowError) as error:
        raise type(error)(f"kernel: scalar {source.arg!r} takes one {source.dtype}, but {error}") from None
