"""The product of a centred table with itself, of which a covariance is a multiple.

It has the bits of ``centred.T @ (centred * weights).conj()``, but only a panel is ever centred: some columns over a
span of rows or a few. The panels' products merge in the tree that a whole product follows.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorcore.backends.protocol import Backend, Operand
from tensorcore.backends.settings import get_num_threads
from tensorcore.ops import products
from tensorcore.ops.elementwise import positive
from tensorcore.ops.generated import functions
from tensorcore.spec.dtypes import Shape
from tensorcore.spec.orders import SPAN

# Two panels and the product's own scratch fit a thread's allowance of memory.
_PANEL_BYTES_PER_THREAD, _MOST_PANEL_BYTES = 6 << 20, 16 << 20
# A narrow panel takes several spans, as long as it stays in the second-level cache.
_CACHED_PANEL_BYTES = 512 << 10
_WIDTH_UNIT = 32  # So many columns are whole tiles of every microkernel.


def view(x: Any, *index: Any) -> Any:
    """``x[index]``, here or on a device."""
    return x[index] if isinstance(x, np.ndarray) else x.call("__getitem__", index)[0]


def transposed(x: Any) -> Any:
    return x.T if isinstance(x, np.ndarray) else x.call("transpose")[0]


def _part(x: Any, rows: range, columns: range) -> Any:
    if x.shape == (len(rows), len(columns)):
        return x
    return view(x, slice(rows.start, rows.stop), slice(columns.start, columns.stop))


class _Scatter:
    def __init__(
        self, tables: Sequence[Operand], centres: Sequence[Operand], weights: Operand | None, backend: Any
    ) -> None:
        self.tables, self.centres, self.weights, self.backend = tables, centres, weights, backend
        self.dtype = centres[0].dtype
        self.rows, self.columns = tables[0].shape[0], sum([table.shape[1] for table in tables])
        self.is_symmetric = weights is None and self.dtype.kind != "c"
        self.tallest = max(SPAN, _CACHED_PANEL_BYTES // (self.columns * self.dtype.itemsize))
        self.panels: list[Any] = [None, None]  # The last on each side of the product, whose memory is used again.

    def empty(self, shape: Shape) -> Any:
        first = self.tables[0]
        return np.empty(shape, self.dtype) if isinstance(first, np.ndarray) else first.device._empty(shape, self.dtype)

    def centred(self, number: int, rows: range, columns: range, out: Any) -> Any:
        values, centre = _part(self.tables[number], rows, columns), _part(self.centres[number], range(1), columns)
        return functions.subtract(values, centre, out, dtype=self.dtype, backend=self.backend)

    def panel(self, side: int, rows: range, columns: range) -> Any:
        shape = len(rows), len(columns)
        if self.panels[side] is not None and self.panels[side].shape != shape:
            self.panels[side] = None
        if len(self.tables) == 1:
            self.panels[side] = self.centred(0, rows, columns, self.panels[side])
            return self.panels[side]
        if self.panels[side] is None:
            self.panels[side] = transposed(self.empty(shape[::-1]))
        first = 0
        for number, table in enumerate(self.tables):
            low, high = max(columns.start, first), min(columns.stop, first + table.shape[1])
            if low < high:
                target = view(self.panels[side], slice(None), slice(low - columns.start, high - columns.start))
                self.centred(number, rows, range(low - first, high - first), target)
            first += table.shape[1]
        return self.panels[side]

    def subtree(self, rows: range, left: range, right: range, out: Any = None) -> Any:
        if len(rows) > self.tallest:
            half = SPAN << ((len(rows) - 1) // SPAN).bit_length() - 1
            total = self.subtree(rows[:half], left, right, out)
            return functions.add(total, self.subtree(rows[half:], left, right), total, backend=self.backend)
        a = b = self.panel(0, rows, left)
        if right != left or not self.is_symmetric:
            b = self.panel(1, rows, right)
        if self.weights is not None:
            functions.multiply(b, _part(self.weights, rows, range(1)), b, backend=self.backend)
        if self.dtype.kind == "c":
            functions.conjugate(b, b, backend=self.backend)
        return products.matmul(transposed(a), b, out, backend=self.backend)

    def whole(self) -> Any:
        rows, columns = range(self.rows), range(self.columns)
        if self.columns <= _WIDTH_UNIT:
            return self.subtree(rows, columns, columns)
        room = min(_PANEL_BYTES_PER_THREAD * get_num_threads(), _MOST_PANEL_BYTES)
        widest = room // (max(1, min(self.rows, SPAN)) * self.dtype.itemsize) // _WIDTH_UNIT * _WIDTH_UNIT
        groups = [columns[first : first + widest] for first in columns[::widest]]
        result = self.empty((self.columns, self.columns))
        for i, left in enumerate(groups):
            for right in groups[i if self.is_symmetric else 0 :]:
                tile = self.subtree(rows, left, right, _part(result, left, right))
                if self.is_symmetric and right != left:
                    positive(transposed(tile), _part(result, right, left), backend=self.backend)
        return result


def scatter(cut: Sequence[Operand], centres: Sequence[Operand], backend: str | Backend | None = None) -> Operand:
    """`cut` has tables that stand side by side, and may end with a column of weights. A table's centre is one row."""
    tables, weights = cut[: len(centres)], cut[len(centres) :]
    return _Scatter(tables, centres, weights[0] if weights else None, backend).whole()  # type: ignore[no-any-return]
