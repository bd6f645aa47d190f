"""Workers read and write their own rows of a .npy file."""

from __future__ import annotations

import contextlib
import math
import os
import shutil
import uuid

import numpy as np
from numpy.lib import format as npy

from tensorcore import dtypes
from tensorcore.backends.protocol import Shape
from tensorcore.dtypes import Array, DType
from tensorcore.sharding import tasks
from tensorcore.sharding.blocks import blocks, view_of
from tensorcore.sharding.remote import compute, submit
from tensorcore.sharding.sharded import Cut, ShardedArray

_WRITE_BYTES = 8 << 20


def describe(path: str) -> tuple[Shape, DType]:
    """From the header alone."""
    try:
        mapped = npy.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise ValueError(
            f"shard: {path} is not a whole .npy file of numbers ({error}); write it with np.save"
        ) from None
    if mapped.dtype == "V2":
        raise TypeError(f"shard: a .npy file cannot name bfloat16; shard np.load({path!r}, 'r').view(bfloat16) instead")
    return mapped.shape, dtypes.element_type("shard", mapped.dtype)


def _map_rows(path: str, shape: Shape, dtype: DType, start: int, stop: int) -> Array:
    mapped = npy.open_memmap(path, mode="r")
    if mapped.shape != shape or mapped.dtype.newbyteorder("=") != dtype:
        raise ValueError(f"shard: {path} held {shape} {dtype} values, but a worker finds {mapped.shape} {mapped.dtype}")
    return tasks.cast(mapped[start:stop], dtype)  # Only Fortran's order and foreign bytes make this a copy.


def load(path: str, shape: Shape, dtype: DType, cuts: list[Cut]) -> ShardedArray:
    pieces = [
        compute(cut.device, cut.shape_in(shape, 0), dtype, _map_rows, path, shape, dtype, cut.start, cut.stop)
        for cut in cuts
    ]
    # Once they are mapped, the file may be renamed or removed.
    pieces[0].backend._wait([piece.handle for piece in pieces if piece.size])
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
            start, row = file.tell(), math.prod(x.shape[1:]) * x.dtype.itemsize
        shards = [(piece, cut) for piece, cut in zip(rows.pieces, rows.cuts, strict=True) if piece.size]
        rows.backend._wait([submit(c.device, _write_rows, draft, start + c.start * row, piece) for piece, c in shards])
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
