"""An array whose views are worked out here, from its shape and strides, while its memory is on one device."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tensorcore.backends import layout
from tensorcore.backends.devices import DeviceArray, relabelled_layout
from tensorcore.spec.dtypes import Array, DType, Shape


class StridedArray(DeviceArray):
    storage: Any  # What its views share.

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @abstractmethod
    def view(self, shape: Shape, strides: Shape, offset: int = 0) -> Self:
        """Any view of the same memory, unchecked. `offset` counts bytes from element 0."""

    @abstractmethod
    def select(self, index: Any) -> Self:
        """``self[index]``"""

    @abstractmethod
    def copy(self, order: str = "C") -> Self: ...

    @abstractmethod
    def astype(self, dtype: DType) -> Self: ...

    def view_like(self, phantom: Array) -> Self:
        """The view that `phantom` is of ``layout.phantom(self)``."""
        return self.view(phantom.shape, phantom.strides, layout.offset_of(phantom))

    def transpose(self, axes: Sequence[int]) -> Self:
        return self.view(tuple(self.shape[i] for i in axes), tuple(self.strides[i] for i in axes))

    @property
    def T(self) -> Self:
        return self.view(self.shape[::-1], self.strides[::-1])

    def relabelled(self, labels: Sequence[int], ndim: int) -> Self:
        return self.view(*relabelled_layout(self.shape, self.strides, labels, ndim))

    def reshape(self, *shape: Any) -> Self:
        """A view, or a copy where NumPy needs one."""
        wanted = np.empty(self.shape, np.dtype([])).reshape(*shape).shape
        strides = layout.reshaped(self, wanted)
        return self.copy().reshape(wanted) if strides is None else self.view(wanted, strides)

    def ravel(self, order: str = "C") -> Self:
        ordered = self.transpose(layout.axis_order(self, order))
        return (ordered if layout.is_dense(ordered) else ordered.copy()).reshape(self.size)

    def flatten(self, order: str = "C") -> Self:
        return self.transpose(layout.axis_order(self, order)).copy().reshape(self.size)

    def call(self, method: str, *args: Any) -> tuple[Self, bool]:
        if method in ("transpose", "swapaxes", "squeeze"):
            result = self.view_like(getattr(layout.phantom(self), method)(*args))
        else:
            result = getattr(self, "select" if method == "__getitem__" else method)(*args)
        return result, result.storage is self.storage
