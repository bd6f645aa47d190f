"""Workers read and write their own rows of a .npy file."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import re
import shutil
import time
import uuid
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy

from tensorcore.backends.pool import tasks
from tensorcore.backends.pool.blocks import blocks, view_of
from tensorcore.backends.pool.remote import Worker, compute, submit
from tensorcore.backends.pool.sharded import Cut, ShardedArray, even_cuts
from tensorcore.backends.pool.system import is_mapping_past_end
from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import Array, DType, Shape

_WRITE_BYTES = 8 << 20
# NumPy writes plain pairs of bytes as |V2, and bfloat16 with a byte order. It drops that order when it reads a header.
_BFLOAT16_HEADER = re.compile(rb"""['"]descr['"]\s*:\s*['"](?P<order>[<>])V2['"]""")


def _open(path: str) -> tuple[Array, DType]:
    """A mapping of the file, and the type of its values. Those of bfloat16 are mapped as integers of their bits."""
    try:
        mapped = npy.open_memmap(path, mode="r")
    except OSError as error:
        if is_mapping_past_end(error):
            raise ValueError("it is shorter than its header says") from error
        raise
    if mapped.dtype != "V2":
        return mapped, dtypes.element_type("shard", mapped.dtype)
    with open(path, "rb") as file:
        named = _BFLOAT16_HEADER.search(file.read(mapped.offset))
    if named is None:
        raise TypeError(
            f"shard: {path} holds two-byte values of no named type (|V2); if they are bfloat16, "
            f"shard np.load({path!r}, 'r').view(ml_dtypes.bfloat16) instead"
        )
    return mapped.view(f"{named['order'].decode()}u2"), dtypes.dtype_named("bfloat16", "shard")


class _Source(NamedTuple):
    """A file as the caller found it."""

    path: str
    shape: Shape
    dtype: DType
    modified_ns: int
    seen_ns: int

    @classmethod
    def of(cls, path: str) -> _Source:
        try:
            mapped, dtype = _open(path)
        except (ValueError, EOFError) as error:
            raise ValueError(
                f"shard: {path} is not a whole .npy file of numbers ({error}); write it with np.save"
            ) from None
        return cls(path, mapped.shape, dtype, os.stat(path).st_mtime_ns, time.time_ns())

    def has_changed(self) -> bool:
        # A machine may have its own copy of the file. That has another date, but was there before the caller looked.
        status = os.stat(self.path)
        return status.st_mtime_ns != self.modified_ns and status.st_ctime_ns > self.seen_ns


def _map_rows(source: _Source, start: int, stop: int) -> Array:
    """Dask runs it again, at any later time, to make up for a lost worker."""
    if source.has_changed():
        raise ValueError(f"shard: a worker has to read {source.path}, which has changed since; shard the data again")
    mapped, dtype = _open(source.path)
    if (mapped.shape, dtype) != (source.shape, source.dtype):
        raise ValueError(
            f"shard: {source.path} held {source.shape} {source.dtype} values, but a worker finds {mapped.shape} {dtype}"
        )
    # Only Fortran's order and foreign bytes make this a copy.
    return tasks.cast(mapped[start:stop], mapped.dtype.newbyteorder("=")).view(dtype)


def _check_joining(sources: Sequence[_Source]) -> None:
    first = sources[0]
    for path, shape, dtype, _, _ in sources:
        if not shape:
            raise ValueError(f"shard: {path} holds a scalar, which has no rows to split")
        if shape[1:] != first.shape[1:]:
            raise ValueError(
                f"shard: shapes {first.shape} of {first.path} and {shape} of {path} do not join along axis 0"
            )
        if dtype != first.dtype:
            raise TypeError(
                f"shard: {first.path} holds {first.dtype} values, but {path} holds {dtype}; save them alike"
            )


def load(paths: Sequence[str], devices: Sequence[Worker]) -> ShardedArray:
    """The files as one array, cut evenly. A device has a piece for each file that its rows lie in."""
    sources = list(map(_Source.of, paths))
    _check_joining(sources)
    firsts = [0, *itertools.accumulate(source.shape[0] for source in sources)]
    pieces = []
    for cut in even_cuts(devices, firsts[-1]):
        stretches = [
            (source, Cut(cut.device, max(cut.start - first, 0), min(cut.stop - first, source.shape[0])))
            for source, first in zip(sources, firsts, strict=False)
        ]
        filled = [(source, own) for source, own in stretches if own.length > 0]
        for source, own in filled or [(sources[0], cut._replace(stop=cut.start))]:
            shape = own.shape_in(source.shape, 0)
            pieces.append(compute(own.device, shape, source.dtype, _map_rows, source, own.start, own.stop))
    handles = [piece.handle for piece in pieces if piece.size]
    for handle in handles:
        handle.maps_file = True
    # Once they are mapped, the files may be renamed or removed.
    pieces[0].backend._wait(handles)
    return ShardedArray(pieces, 0)


def _write_rows(path: str, offset: int, x: Array) -> None:
    # Not through a mapping, where a full disk is SIGBUS. The mode never creates a file that the caller has removed.
    with open(path, "r+b") as file:
        file.seek(offset)
        for box in blocks(x.shape, _WRITE_BYTES // x.itemsize):
            file.write(np.ascontiguousarray(view_of(x, box)).view(np.uint8).data)
        file.flush()
        os.fsync(file.fileno())  # Another machine is about to give the file its name.


def save(x: ShardedArray, path: str) -> None:
    """The file gets its name only when it is complete."""
    rows = x.recut(0) if x.shape else x
    draft = os.path.join(os.path.dirname(path), f".tensorcore-{uuid.uuid4().hex}.npy")
    rows.backend._check_open()
    if not os.path.isdir(os.path.dirname(path)):
        raise FileNotFoundError(f"save: the folder of {path} does not exist; create it first")
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(f"save: {path} is not a regular file, so it cannot be replaced; name a .npy file")
    try:
        with open(draft, "xb") as file:
            header = {"descr": npy.dtype_to_descr(x.dtype), "fortran_order": False, "shape": x.shape}
            npy.write_array_header_1_0(file, header)
            start = file.tell()
            row = math.prod(x.shape[1:]) * x.dtype.itemsize
        shards = [(piece, cut) for piece, cut in zip(rows.pieces, rows.cuts, strict=True) if piece.size]
        rows.backend._wait([submit(c.device, _write_rows, draft, start + c.start * row, piece) for piece, c in shards])
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
