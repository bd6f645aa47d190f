"""NumPy's indexing. Slices are views; for arrays of indices, the host works out the offsets and a kernel moves data."""

from __future__ import annotations

import functools
import math
import operator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.cuda import transfers
from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.backends.devices import DeviceArray
from tensorcore.spec.dtypes import Array, DType, Shape

if TYPE_CHECKING:
    from tensorcore.backends.cuda.array import GpuArray

_MOST_AXES = 64  # NumPy's limit.
_THREADS, _MOST_BLOCKS = 256, 1 << 16
_SKIPPED = np.iinfo(np.int64).min
_ROW = np.dtype([("size", "i8"), ("axes", "i8"), ("extents", "i8", _MOST_AXES), ("strides", "i8", _MOST_AXES)])
_WORDS = {1: "unsigned char", 2: "unsigned short", 4: "unsigned int", 8: "unsigned long long", 16: "Pair"}

_SOURCE = """
struct Pair {{ unsigned long long low, high; }};
struct Row {{ long long size, axes, extents[{most_axes}], strides[{most_axes}]; }};
typedef {word} Word;

extern "C" __global__ void {name}(char* array, Word* dense, const long long* offsets, long long count, Row row) {{
    const long long step = (long long)gridDim.x * blockDim.x;
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += step) {{
        long long offset = offsets[i / row.size], rest = i % row.size;
        if (offset == {skipped}LL - 1) continue;
        for (int axis = (int)row.axes - 1; axis >= 0; --axis) {{
            offset += rest % row.extents[axis] * row.strides[axis];
            rest /= row.extents[axis];
        }}
        Word& element = *(Word*)(array + offset);
        {move};
    }}
}}
"""
_MOVES = {"gather": "dense[i] = element", "scatter": "element = dense[i]"}


@functools.cache
def kernel(name: str, itemsize: int) -> Kernel:
    """The "gather" or "scatter" of rows that start at given offsets."""
    fields = {"name": name, "word": _WORDS[itemsize], "move": _MOVES[name]}
    return Kernel(name, _SOURCE.format(most_axes=_MOST_AXES, skipped=_SKIPPED + 1, **fields))


class _Rows(NamedTuple):
    """What arrays of indices select: `row`, moved by each of `offsets`. NumPy puts the offsets' axes at `position`."""

    row: GpuArray
    offsets: Array
    position: int

    @property
    def shape(self) -> Shape:
        return (*self.offsets.shape, *self.row.shape)

    def as_numpy_has_it(self, dense: GpuArray) -> GpuArray:
        axes, n = range(dense.ndim), self.offsets.ndim
        return dense.transpose((*axes[n : n + self.position], *axes[:n], *axes[n + self.position :]))


def _is_basic(part: Any) -> bool:
    return part is None or part is Ellipsis or isinstance(part, slice) or type(part) is int


def _normalized(part: Any) -> Any:
    if _is_basic(part):
        return part
    if not isinstance(part, bool | np.bool_ | np.ndarray) and hasattr(part, "__index__"):
        return operator.index(part)
    array = np.asarray(part)
    return array.astype(np.intp) if array.size == 0 and not isinstance(part, np.ndarray) else array


def _axes_taken(part: Any) -> int:
    if part is None or part is Ellipsis:
        return 0
    return part.ndim if isinstance(part, np.ndarray) and part.dtype == np.bool_ else 1


def _axes_left(x: GpuArray, parts: tuple[Any, ...]) -> int:
    """How many axes the ellipsis stands for."""
    return x.ndim - sum(map(_axes_taken, parts))


def _rows(x: GpuArray, parts: tuple[Any, ...]) -> _Rows:
    slices: list[Any] = []
    indices: dict[int, Array] = {}  # By the axis of the sliced view.
    for part in parts:
        if part is Ellipsis:
            slices += [slice(None)] * _axes_left(x, parts)
        elif part is None or isinstance(part, slice):
            slices.append(part)
        elif (array := np.asarray(part)).dtype == np.bool_:  # A mask without axes indexes a new one.
            for positions in np.atleast_1d(array).nonzero():
                indices[len(slices)] = positions
                slices.append(slice(None) if array.ndim else None)
        else:
            indices[len(slices)] = array.astype(np.int64)
            slices.append(slice(None))
    view = x.view_like(layout.phantom(x)[(*slices, ...)])
    offsets = sum(np.where(i < 0, i + view.shape[axis], i) * view.strides[axis] for axis, i in indices.items())
    rest = [axis for axis in range(view.ndim) if axis not in indices]
    places = [i for i, part in enumerate(parts) if isinstance(part, int | np.ndarray)]
    are_adjacent = places[-1] - places[0] < len(places)
    return _Rows(view.transpose(rest), np.asarray(offsets, np.int64), min(indices) if are_adjacent else 0)


def _resolve(x: GpuArray, index: Any) -> GpuArray | _Rows:
    given = index if isinstance(index, tuple) else (index,)
    given = given if any(part is Ellipsis for part in given) else (*given, ...)
    parts = tuple(map(_normalized, given))
    if all(map(_is_basic, parts)):
        return x.view_like(layout.phantom(x)[parts])
    # NumPy raises its own errors for a selection of the same rows, each cut to one element.
    first, probe = slice(0, 1), []
    for part in given:
        probe += [first] * _axes_left(x, parts) if part is Ellipsis else []
        probe.append(first if isinstance(part, slice) else part)
    layout.phantom(x)[tuple(probe)]
    return _rows(x, parts)


def _move(name: str, rows: _Rows, dense: GpuArray) -> None:
    row, gpu = rows.row, dense.device
    if dense.size == 0:
        return
    description = np.zeros((), _ROW)
    description["size"], description["axes"] = row.size, row.ndim
    description["extents"][: row.ndim], description["strides"][: row.ndim] = row.shape, row.strides
    args = (row, dense, transfers.upload(gpu, rows.offsets.flatten()), np.int64(dense.size), description)
    gpu.launch(kernel(name, row.dtype.itemsize), min(math.ceil(dense.size / _THREADS), _MOST_BLOCKS), _THREADS, args)


def select(x: GpuArray, index: Any) -> GpuArray:
    """``x[index]``"""
    found = _resolve(x, index)
    if not isinstance(found, _Rows):
        return found
    dense = x.device.empty(found.shape, x.dtype)
    _move("gather", found, dense)
    dense.mark_written()
    return found.as_numpy_has_it(dense)


def _without_repeats(offsets: Array) -> Array:
    """As in NumPy, the last value for an element wins. Threads would race for it."""
    backwards = offsets.reshape(-1)[::-1]
    if (backwards[:-1] > backwards[1:]).all():  # As from a mask, which is spared the sort.
        return offsets
    distinct, places = np.unique(backwards, return_index=True)
    kept = np.full(backwards.shape, _SKIPPED)
    kept[places] = distinct
    return kept[::-1].reshape(offsets.shape)


def _on_host(values: Any, dtype: DType) -> Array:
    """Cast as NumPy's assignment does, so that a Python integer that does not fit is an OverflowError."""
    if isinstance(values, np.ndarray) and values.dtype == dtype:
        return values
    cast = np.empty(np.asarray(values).shape, dtype)
    cast[...] = values
    return cast


def _assign(target: GpuArray, values: Any) -> None:
    source = values if isinstance(values, DeviceArray) else _on_host(values, target.dtype)
    spare = max(len(source.shape) - target.ndim, 0)
    shape = source.shape[spare:]
    fits = all(n in (1, m) for n, m in zip(shape[::-1], target.shape[::-1], strict=False))
    if not fits or math.prod(source.shape[:spare]) != 1:
        raise ValueError(f"assignment: values of shape {source.shape} cannot be broadcast to shape {target.shape}")
    sent: Any = transfers.upload(target.device, source) if isinstance(source, np.ndarray) else source
    transfers.copy(target, sent.view(shape, sent.strides[spare:]))


def store(x: GpuArray, index: Any, values: Any) -> None:
    """``x[index] = values``, which are on the host or on the same GPU."""
    if not x.writeable:
        raise ValueError("assignment destination is read-only")
    found = _resolve(x, index)
    if not isinstance(found, _Rows):
        _assign(found, values)
        return
    dense = x.device.empty(found.shape, x.dtype)
    _assign(found.as_numpy_has_it(dense), values)
    _move("scatter", found._replace(offsets=_without_repeats(found.offsets)), dense)
    x.mark_written()
