"""A right operand that is laid out once for many products."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.dtypes import Array, DType
from tensorcore.ops.coercion import to_array
from tensorcore.ops.operands import compute_type


class PackedMatrix:
    """An immutable snapshot of a matrix, made by `pack`, for use as the right operand of `matmul` and `gemm`."""

    __slots__ = ("_matrix", "_panels")

    def __init__(self, b: Any, dtype: DTypeLike | None = None) -> None:
        source = to_array("pack", b)
        if source.ndim != 2:
            raise ValueError(f"pack: b must be a matrix, but has shape {source.shape}")
        # The plain matrix serves what the panels cannot: a 1-D left operand, another compute type, another backend.
        self._matrix: Array = np.empty(source.shape, compute_type("pack", [source], dtype))
        REPRODUCIBLE._engine.assign(source, self._matrix)
        self._matrix.flags.writeable = False
        self._panels = REPRODUCIBLE._engine.pack(self._matrix)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._matrix.shape

    @property
    def dtype(self) -> DType:
        return self._matrix.dtype

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        raise TypeError("a PackedMatrix can only be the right operand of tc.matmul or tc.gemm")

    def __reduce__(self) -> tuple[Callable[[Array], PackedMatrix], tuple[Array]]:
        return pack, (self._matrix,)  # The panels' layout depends on the CPU.

    def __repr__(self) -> str:
        return f"PackedMatrix(shape={self.shape}, dtype={self.dtype})"


def pack(b: Any, dtype: DTypeLike | None = None) -> PackedMatrix:
    """Lay a matrix out once as the right operand of many products. The results keep their bits.

    Parameters
    ----------
    b : array_like
        A matrix. Later changes to it do not reach the snapshot.
    dtype : dtype, optional
        The type to cast it to, by the ``same_kind`` rule.

    Examples
    --------
    >>> w = tc.pack(np.eye(2))
    >>> tc.matmul([[1.0, 2.0]], w)
    array([[1., 2.]])
    """
    return PackedMatrix(b._matrix if isinstance(b, PackedMatrix) else b, dtype)
