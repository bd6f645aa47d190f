"""Passes objects between two processes: their arrays through shared memory, and the rest through a pipe."""

from __future__ import annotations

import io
import mmap
import pickle
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from tensorcore.dtypes import Array
from tensorcore.sharding.blocks import blocks, view_of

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

    def _framed(self, block: Array) -> Array:
        return np.ndarray(block.shape, block.dtype, self._window)

    def send(self, message: Any) -> None:
        file = io.BytesIO()
        pickler = _Pickler(file)
        pickler.dump(message)
        self._write(pickle.dumps((file.getvalue(), [(x.shape, x.dtype) for x in pickler.arrays])))
        for array in pickler.arrays:
            for box in blocks(array.shape, WINDOW_BYTES // array.itemsize):
                block = view_of(array, box)
                self._framed(block)[...] = block
                self._write()
                self._read()

    def receive(self, out: Array | None = None) -> Any:
        """The next message. If it is one array of the shape and dtype of `out`, it lands there."""
        data, listed = pickle.loads(self._read())
        shortage = None
        try:
            fits = out is not None and listed == [(out.shape, out.dtype)]
            arrays = [out] if fits and out is not None else [np.empty(shape, dtype) for shape, dtype in listed]
        except MemoryError as error:
            shortage, arrays = error, []
        for i, (shape, dtype) in enumerate(listed):
            for box in blocks(shape, WINDOW_BYTES // dtype.itemsize):
                self._read()
                if shortage is None:
                    block = view_of(arrays[i], box)
                    block[...] = self._framed(block)
                self._write()
        if shortage is not None:
            raise shortage
        return _Unpickler(data, arrays).load()
