"""An array that is cut along one axis across workers, and how any operand is brought to where it is needed."""

from __future__ import annotations

import functools
import itertools
import math
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from tensorcore._kernels import Panels
from tensorcore.backends import layout
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.pool import indexing, tasks
from tensorcore.backends.pool.blocks import along
from tensorcore.backends.pool.remote import INLINE_BYTES, RemoteArray, Worker, compute, finish_copies, read_into, send
from tensorcore.backends.protocol import Operand
from tensorcore.spec.dtypes import Array, Shape

if TYPE_CHECKING:
    from tensorcore.backends.pool.backend import Pool

Part: TypeAlias = RemoteArray | Array  # An argument for `submit`.


class Cut(NamedTuple):
    """The stretch of an axis that falls to one device."""

    device: Worker
    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.start

    def shape_in(self, shape: Shape, axis: int | None) -> Shape:
        return shape if axis is None else (*shape[:axis], self.length, *shape[axis + 1 :])


def cuts_of(devices: Sequence[Worker], lengths: Sequence[int]) -> list[Cut]:
    stops = itertools.accumulate(lengths)
    return [Cut(device, stop - length, stop) for device, length, stop in zip(devices, lengths, stops, strict=True)]


def even_cuts(devices: Sequence[Worker], extent: int) -> list[Cut]:
    share, extra = divmod(extent, len(devices))
    return cuts_of(devices, [share + (i < extra) for i in range(len(devices))])


class ShardedArray(DeviceArray):
    """Pieces that join along `axis`. If that is None, there is one piece, which is the whole."""

    spans_devices = True
    backend: Pool

    def __init__(self, pieces: Sequence[RemoteArray], axis: int | None) -> None:
        first = pieces[0]
        self.pieces, self.axis, self.dtype = tuple(pieces), axis, first.dtype
        self.device, self.backend = first.device, first.backend
        self.cuts = cuts_of([x.device for x in pieces], [1 if axis is None else x.shape[axis] for x in pieces])
        self.shape = Cut(first.device, 0, self.cuts[-1].stop).shape_in(first.shape, axis)
        self.strides = layout.dense(self.shape, self.dtype.itemsize)

    @property
    def is_ready(self) -> bool:
        return all(piece.is_ready for piece in self.pieces)

    @property
    def maps_file(self) -> bool:
        return any(piece.maps_file for piece in self.pieces)

    def read(self) -> Array:
        result = np.empty(self.shape, self.dtype)
        self.read_into(result)
        return result

    def read_into(self, out: Array) -> None:
        read_into([(piece, _stretch(out, self.axis, cut)) for piece, cut in zip(self.pieces, self.cuts, strict=True)])

    def call(self, method: str, *args: Any) -> tuple[ShardedArray, bool]:
        """Only indexing, `astype`, `copy`, a plain `transpose`, and a `reshape` of the axes after the cut one."""
        if method == "__getitem__":
            return self._select(*args)
        if method == "reshape":
            shapes = [cut.shape_in(args[0], self.axis) for cut in self.cuts]
            return ShardedArray([x.reshape(s) for x, s in zip(self.pieces, shapes, strict=True)], self.axis), False
        if method == "transpose":
            axis = None if self.axis is None else self.ndim - 1 - self.axis
            return ShardedArray([piece.T for piece in self.pieces], axis), True
        pieces = [getattr(piece, method)(*args) for piece in self.pieces]
        finish_copies(pieces, self)
        return ShardedArray(pieces, self.axis), False

    def _select(self, index: Any) -> tuple[ShardedArray, bool]:
        """Nothing moves: each piece gives its own part."""
        indices, axis = indexing.select(index, self.shape, self.axis, [cut[1:] for cut in self.cuts])
        pieces = [self.pieces[number].select(own) for number, own in indices]
        finish_copies(pieces, self)
        return ShardedArray(pieces, axis), pieces[0].storage is self.pieces[indices[0][0]].storage

    def relabelled(self, labels: Sequence[int], ndim: int) -> ShardedArray:
        label = -1 if self.axis is None else labels[self.axis]
        if label < 0:
            whole = max(self.pieces, key=lambda piece: 1 if self.axis is None else piece.shape[self.axis])
            return ShardedArray([whole.relabelled(labels, ndim)], None)
        pieces = []
        for piece, cut in zip(self.pieces, self.cuts, strict=True):
            # A diagonal runs through the cut's stretch of the other axes too.
            others = [own == label and axis != self.axis for axis, own in enumerate(labels)]
            index = tuple(slice(cut.start, cut.stop) if is_other else slice(None) for is_other in others)
            pieces.append(piece.select(index).relabelled(labels, ndim))
        return ShardedArray(pieces, label)

    def flattened(self) -> ShardedArray:
        pieces = self.pieces if self.axis is None else self.recut(0).pieces
        return ShardedArray([piece.ravel() for piece in pieces], 0)

    def __setitem__(self, index: Any, values: Any) -> None:
        """Only the whole can be replaced, by an operand of the same shape."""
        parts = distribute(values, self.axis, self.cuts)
        before = [piece.storage.handle for piece in self.pieces]
        try:
            for piece, part in zip(self.pieces, parts, strict=True):
                piece.assign(part)
        except BaseException:
            # Ctrl-C must not leave some shards with new values and the others with old ones.
            for piece, handle in zip(self.pieces, before, strict=True):
                piece.storage.handle = handle
            raise
        finish_copies(self.pieces, values)

    def recut(self, axis: int) -> ShardedArray:
        """The same values, cut evenly along `axis` unless they are cut along it already."""
        if axis == self.axis or self.axis is None:
            return ShardedArray(self.pieces, axis)
        cuts = even_cuts([cut.device for cut in self.cuts], self.shape[axis])
        return ShardedArray([self.part(axis, cut).copy_on(cut.device) for cut in cuts], axis)

    def part(self, axis: int | None, cut: Cut) -> RemoteArray:
        """The stretch `cut` of `axis`, or the whole if that is None. Only what spans several pieces is copied."""
        if self.axis is None:
            return _stretch(self.pieces[0], axis, cut)  # type: ignore[no-any-return]
        found = []
        for piece, own in zip(self.pieces, self.cuts, strict=True):
            start = max(cut.start, own.start) - own.start
            stop = min(cut.stop, own.stop) - own.start
            if axis != self.axis and own.length:
                found.append(_stretch(piece, axis, cut))
            elif axis == self.axis and start < stop:
                found.append(_stretch(piece, axis, Cut(own.device, start, stop)))
        if len(found) == 1:
            return found[0]  # type: ignore[no-any-return]
        shape = cut.shape_in(self.shape, axis)
        return compute(cut.device, shape, self.dtype, tasks.joined, shape, self.dtype, self.axis, *found)


def _stretch(x: Any, axis: int | None, cut: Cut) -> Any:
    if axis is None or cut.length == x.shape[axis]:
        return x
    index = along(axis, cut.start, cut.stop)
    return x[index] if isinstance(x, np.ndarray) else x.select(index)


def _send(x: Array, axis: int | None, cuts: Sequence[Cut]) -> list[Part]:
    if x.nbytes <= INLINE_BYTES:
        snapshot = x.copy()
        return [_stretch(snapshot, axis, cut) for cut in cuts]
    if abs(x.strides[0]) < abs(x.strides[-1]):  # Copying in the order of memory is several times faster.
        flipped = _send(x.T, None if axis is None else x.ndim - 1 - axis, cuts)
        return [part.T for part in flipped]
    return list(send([(cut.device, _stretch(x, axis, cut)) for cut in cuts]))


def distribute(x: Operand, axis: int | None, cuts: Sequence[Cut]) -> list[Part]:
    """For each cut, its stretch of `x` along `axis`, or all of `x` if that is None."""
    if not cuts:
        return []
    if isinstance(x, np.ndarray):
        return _send(x, axis, cuts)
    if isinstance(x, RemoteArray):
        return [_stretch(x, axis, cut) for cut in cuts]
    assert isinstance(x, ShardedArray)
    return [x.part(axis, cut) for cut in cuts]


def leader(operands: Sequence[Operand], roles: Sequence[Sequence[int | None]]) -> tuple[int, list[Cut]] | None:
    """The axis to cut and the cuts: those of the largest sharded operand, so that it need not move.

    For each operand, `roles` says which axis of the work each of its axes is, or None where it must not be cut.
    """
    found = [
        (math.prod(x.shape), axis, x.cuts)
        for x, role in zip(operands, roles, strict=True)
        if isinstance(x, ShardedArray) and x.axis is not None and (axis := role[x.axis]) is not None
    ]
    return max(found, key=lambda candidate: candidate[0])[1:] if found else None


class PackedCopies:
    """The workers' copies of packed matrices. Those never change, so each is sent once and kept while it lives."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref[Panels], dict[Worker, Part]]] = {}

    def distribute(self, panels: Panels, cuts: Sequence[Cut]) -> list[Part]:
        entries, key = self._entries, id(panels)
        # The callback runs no Python code, so Ctrl-C cannot leave the entry for the next matrix with the same id.
        copies = entries.setdefault(key, (weakref.ref(panels, functools.partial(entries.pop, key)), {}))[1]
        if missing := [cut for cut in cuts if self._lacks(copies.get(cut.device))]:
            sent = distribute(panels.unpacked(), None, missing)
            copies.update(zip([cut.device for cut in missing], sent, strict=True))
        return [copies[cut.device] for cut in cuts]

    @staticmethod
    def _lacks(copy: Part | None) -> bool:
        return copy is None or (isinstance(copy, RemoteArray) and copy.handle.is_lost)

    def clear(self) -> None:
        self._entries.clear()
