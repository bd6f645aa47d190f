"""The product of a centred table with itself, of which a covariance is a multiple.

It has the bits of ``centred.T @ (centred * weights).conj()``, but only a panel is ever centred: some columns over one
span of rows. The spans' products merge in the tree that a whole product follows.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorcore.backends.protocol import Backend, Operand
from tensorcore.backends.settings import get_num_threads
from tensorcore.ops import products
from tensorcore.ops.generated import functions
from tensorcore.spec.dtypes import Shape
from tensorcore.spec.orders import SPAN

# Two panels and the product's own scratch fit a thread's allowance of memory.
_PANEL_BYTES_PER_THREAD, _MOST_PANEL_BYTES = 6 << 20, 16 << 20
_WIDTH_UNIT = 32  # So many columns are whole tiles of every microkernel.


def view(x: Any, *index: Any) -> Any:
    """``x[index]``, here or on a device."""
    return x[index] if isinstance(x, np.ndarray) else x.call("__getitem__", index)[0]


def transposed(x: Any) -> Any:
    return x.T if isinstance(x, np.ndarray) else x.call("transpose")[0]


class _Scatter:
    def __init__(
        self, tables: Sequence[Operand], centres: Sequence[Operand], weights: Operand | None, backend: Any
    ) -> None:
        self.tables, self.centres, self.weights, self.backend = tables, centres, weights, backend
        self.dtype = centres[0].dtype
        self.rows, self.columns = tables[0].shape[0], sum(table.shape[1] for table in tables)
        self.is_symmetric = weights is None and self.dtype.kind != "c"
        self.buffers: dict[int, Operand] = {}

    def empty(self, shape: Shape) -> Operand:
        first = self.tables[0]
        return np.empty(shape, self.dtype) if isinstance(first, np.ndarray) else first.device._empty(shape, self.dtype)

    def buffer(self, side: int, height: int, width: int) -> Any:
        """Room for a panel, laid out as the tables are. Each side's first panel is its largest."""
        if side not in self.buffers:
            first = self.tables[0]
            is_by_column = first.shape[1] == 1 or abs(first.strides[0]) < abs(first.strides[1])
            self.buffers[side] = (
                transposed(self.empty((width, height))) if is_by_column else self.empty((height, width))
            )
        return view(self.buffers[side], slice(height), slice(width))

    def panel(self, side: int, rows: range, columns: range, widest: int) -> Any:
        panel = view(self.buffer(side, len(rows), widest), slice(None), slice(len(columns)))
        first = 0
        for table, centre in zip(self.tables, self.centres, strict=True):
            low, high = max(columns.start, first), min(columns.stop, first + table.shape[1])
            if low < high:
                own = slice(low - first, high - first)
                values = view(table, slice(rows.start, rows.stop), own)
                target = view(panel, slice(None), slice(low - columns.start, high - columns.start))
                functions.subtract(values, view(centre, own), target, dtype=self.dtype, backend=self.backend)
            first += table.shape[1]
        return panel

    def subtree(self, rows: range, left: range, right: range, widest: int, out: Operand | None) -> Any:
        if len(rows) > SPAN:
            half = SPAN << ((len(rows) - 1) // SPAN).bit_length() - 1
            total = self.subtree(rows[:half], left, right, widest, out)
            return functions.add(
                total, self.subtree(rows[half:], left, right, widest, None), total, backend=self.backend
            )
        a = b = self.panel(0, rows, left, widest)
        if right != left or not self.is_symmetric:
            b = self.panel(1, rows, right, widest)
        if self.weights is not None:
            functions.multiply(b, view(self.weights, slice(rows.start, rows.stop), None), b, backend=self.backend)
        if self.dtype.kind == "c":
            functions.conjugate(b, b, backend=self.backend)
        return products.matmul(transposed(a), b, out, backend=self.backend)

    def whole(self) -> Operand:
        result = self.empty((self.columns, self.columns))
        room = min(_PANEL_BYTES_PER_THREAD * get_num_threads(), _MOST_PANEL_BYTES)
        widest = room // (max(1, min(self.rows, SPAN)) * self.dtype.itemsize) // _WIDTH_UNIT * _WIDTH_UNIT
        widest = min(widest, self.columns)
        groups = [range(self.columns)[first : first + widest] for first in range(0, self.columns, widest)]
        for i, left in enumerate(groups):
            for right in groups[i if self.is_symmetric else 0 :]:
                down, across = slice(left.start, left.stop), slice(right.start, right.stop)
                tile = self.subtree(range(self.rows), left, right, widest, view(result, down, across))
                if self.is_symmetric and right != left:
                    result[across, down] = transposed(tile)
        return result


def scatter(cut: Sequence[Operand], centres: Sequence[Operand], backend: str | Backend | None = None) -> Operand:
    """`cut` has a table for each of `centres`, which stand side by side, and may end with a weight for each row."""
    tables, weights = cut[: len(centres)], cut[len(centres) :]
    return _Scatter(tables, centres, weights[0] if weights else None, backend).whole()
