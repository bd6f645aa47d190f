"""Views of an array that is elsewhere, worked out here from shapes and strides alone."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tensorcore.spec.dtypes import Array, Shape


@dataclass(frozen=True)
class Layout:
    """Which elements of a C-contiguous array a view shows. The strides and the offset count elements."""

    shape: Shape
    strides: Shape
    offset: int = 0

    @classmethod
    def dense(cls, shape: Shape) -> Layout:
        return cls(shape, tuple(math.prod(shape[i + 1 :]) for i in range(len(shape))))

    @property
    def is_dense(self) -> bool:
        """Whether the view is itself C-contiguous."""
        pairs = zip(self.shape, self.strides, self.dense(self.shape).strides, strict=True)
        return all(extent == 1 or stride == wanted for extent, stride, wanted in pairs)

    def phantom(self) -> Array:
        """An array of this layout whose elements take no bytes, on which NumPy can index and copy at no cost."""
        return as_strided(np.empty(1, "V0"), self.shape, self.strides)

    def of_view(self, phantom: Array, result: Array) -> Layout | None:
        """The layout of `result`, which was made from our `phantom`. None if it is a copy."""
        if result is not phantom and result.base is not phantom:
            return None
        return Layout(result.shape, result.strides, self.offset + result.ctypes.data - phantom.ctypes.data)

    def apply(self, stored: Array) -> Array:
        memory, size = stored.reshape(-1).view(np.uint8), stored.itemsize
        return np.ndarray(self.shape, stored.dtype, memory, self.offset * size, [n * size for n in self.strides])
