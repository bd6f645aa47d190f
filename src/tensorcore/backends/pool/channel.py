"""Passes objects between two processes: their arrays through shared memory, and the rest through a pipe."""

from __future__ import annotations

import io
import mmap
import pickle
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from tensorcore._locks import Lock
from tensorcore.backends.pool.blocks import Box, blocks, extents, view_of
from tensorcore.spec.dtypes import Array, DType

# Arrays of any size pass through a window of this size, which stays in the cache and fits a container's /dev/shm.
WINDOW_BYTES = 2 << 20


class ChannelClosedError(Exception):
    """The other process is gone."""


class _Pickler(pickle.Pickler):
    """Leaves the arrays out, and lists them."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.arrays: list[Array] = []

    def persistent_id(self, obj: Any) -> int | None:
        if type(obj) is not np.ndarray or obj.dtype.hasobject or not 0 < obj.itemsize <= WINDOW_BYTES:
            return None
        self.arrays.append(obj)
        return len(self.arrays) - 1


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, arrays: Sequence[Array]) -> None:
        super().__init__(io.BytesIO(data))
        self._arrays = arrays

    def persistent_load(self, pid: Any) -> Array:
        return self._arrays[int(pid)]


class Destination:
    """An array that a message is to land in. Its owner may take it back before then."""

    def __init__(self, array: Array) -> None:
        self.array, self._is_lent, self._writing = array, True, Lock()

    def write(self, box: Box, block: Array) -> None:
        with self._writing:
            if self._is_lent:
                view_of(self.array, box)[...] = block

    def take_back(self) -> None:
        """Nothing is written once this returns."""
        self._is_lent = False
        with self._writing:
            pass


class Channel:
    """One end, for one thread. The ends take turns to send, and stay in step whatever a message fails with."""

    def __init__(self, connection: Connection[Any, Any], window: mmap.mmap, peer_lives: Callable[[], bool]) -> None:
        self._connection, self._window, self._peer_lives = connection, window, peer_lives

    def close(self) -> None:
        self._connection.close()
        self._window.close()

    def _write(self, data: bytes = b"") -> None:
        try:
            self._connection.send_bytes(data)
        except OSError:
            raise ChannelClosedError from None

    def _read(self) -> bytes:
        try:
            # A process that was forked from the peer may keep the pipe open after the peer's death.
            while not self._connection.poll(1):
                if not self._peer_lives():
                    raise EOFError
            return self._connection.recv_bytes()
        except (EOFError, OSError):
            raise ChannelClosedError from None

    def _framed(self, box: Box, dtype: DType) -> Array:
        return np.ndarray(extents(box), dtype, self._window)

    def send(self, message: Any) -> None:
        file = io.BytesIO()
        pickler = _Pickler(file)
        pickler.dump(message)
        self._write(pickle.dumps((file.getvalue(), [(x.shape, x.dtype) for x in pickler.arrays])))
        for array in pickler.arrays:
            for box in blocks(array.shape, WINDOW_BYTES // array.itemsize):
                self._framed(box, array.dtype)[...] = view_of(array, box)
                self._write()
                self._read()

    def receive(self, out: Destination | None = None) -> Any:
        """The next message. If it is one array of the shape and dtype of `out`, it lands there."""
        data, listed = pickle.loads(self._read())
        shortage = None
        try:
            if out is not None and listed == [(out.array.shape, out.array.dtype)]:
                targets = [out]
            else:
                targets = [Destination(np.empty(shape, dtype)) for shape, dtype in listed]
        except MemoryError as error:
            shortage, targets = error, []
        for i, (shape, dtype) in enumerate(listed):
            for box in blocks(shape, WINDOW_BYTES // dtype.itemsize):
                self._read()
                if shortage is None:
                    targets[i].write(box, self._framed(box, dtype))
                self._write()
        if shortage is not None:
            raise shortage
        return _Unpickler(data, [target.array for target in targets]).load()
