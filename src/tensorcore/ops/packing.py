"""A right operand that is laid out once for many products."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numpy.typing import DTypeLike

from tensorcore import _kernels
from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.ops.coercion import to_operand
from tensorcore.spec.dtypes import Array, DType
from tensorcore.spec.promotion import compute_type


class PackedMatrix(_kernels.Packed):
    """An immutable snapshot of a matrix, made by `pack`, for use as the right operand of `matmul` and `gemm`."""

    __slots__ = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("a PackedMatrix is made by tc.pack")

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._matrix.shape)

    @property
    def dtype(self) -> DType:
        dtype: DType = self._matrix.dtype
        return dtype

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        raise TypeError("a PackedMatrix can only be the right operand of tc.matmul or tc.gemm")

    def __reduce__(self) -> tuple[Callable[[Array], PackedMatrix], tuple[Array]]:
        # The panels' layout depends on the CPU.
        return pack, (self._matrix.read() if self._panels is None else self._panels.unpacked(),)

    def __repr__(self) -> str:
        return f"PackedMatrix(shape={self.shape}, dtype={self.dtype})"


def pack(b: Any, dtype: DTypeLike | None = None) -> PackedMatrix:
    """Lay a matrix out once as the right operand of many products. The results keep their bits.

    It is kept once, in its own type. Half precision and 8-bit integers are widened as they are multiplied. On the CPU
    it is padded to a whole number of panels, each of up to 64 columns.

    Parameters
    ----------
    b : array_like
        A matrix. Later changes to it do not reach the snapshot. That of a GPU tensor stays on its GPU.
    dtype : dtype, optional
        The type to cast it to, by the ``same_kind`` rule.

    Examples
    --------
    >>> w = tc.pack(np.eye(2))
    >>> tc.matmul([[1.0, 2.0]], w)
    array([[1., 2.]])
    """
    if isinstance(b, PackedMatrix):
        b = b._matrix if b._panels is None else b._panels.unpacked()
    source = to_operand("pack", b._data if isinstance(b, _kernels.Holder) else b)
    if source.ndim != 2:
        raise ValueError(f"pack: b must be a matrix, but has shape {source.shape}")
    target = compute_type("pack", [source.dtype], dtype)
    packed = PackedMatrix.__new__(PackedMatrix)
    if isinstance(source, DeviceArray):
        packed._matrix = source.snapshot(target)
        if packed._matrix is not None:
            return packed
        source = source.read()
    packed._panels = _kernels.Panels(REPRODUCIBLE._engine, source, target)
    packed._matrix = packed._panels.outline
    return packed


PackedMatrix.__module__ = "tensorcore"  # Pickles name it by its public path.
