"""The storage of a packed matrix."""

import numpy as np

cimport cython
from libc.stdint cimport uintptr_t

from tensorcore.binding.native cimport View
from tensorcore.binding.settings cimport PythonCall, open_call
from tensorcore.binding.views cimport dtype_of, view_of

cnp.import_array()


@cython.final
cdef class Panels:
    """A copy of a matrix, cast to `dtype`, in the layout that suits some kernels. It never changes.

    `outline` has the matrix's shape and dtype, for the checks to look at.
    """

    def __init__(self, Kernels kernels not None, cnp.ndarray matrix not None, cnp.dtype dtype not None):
        cdef PythonCall call
        cdef View source = view_of(matrix)
        shape = (<object>matrix).shape
        self.kernels = open_call(&call, kernels)
        self.panels = native.Panels(kernels.table[0], dtype_of(dtype), shape[0], shape[1])
        self.memory = np.empty(self.panels.bytes() + 64, np.uint8)
        self.memory = self.memory[-<uintptr_t>cnp.PyArray_DATA(self.memory) % 64 :][: self.panels.bytes()]
        self.panels.data = cnp.PyArray_BYTES(self.memory)
        with nogil:
            native.pack(call.context, source, self.panels)
        self.memory.flags.writeable = False
        if self.panels.is_plain():
            self.outline = np.ndarray(shape, dtype, self.memory)
        else:
            self.outline = np.broadcast_to(np.zeros((), dtype), shape)

    def unpacked(self):
        """The matrix, which is not to be written to."""
        cdef PythonCall call
        if self.panels.is_plain():
            return self.outline
        cdef cnp.ndarray matrix = np.empty_like(self.outline, order="C")
        cdef View target = view_of(matrix)
        open_call(&call, self.kernels)
        with nogil:
            native.unpack(call.context, self.panels, target)
        return matrix


cdef class Packed:
    """The base of PackedMatrix. `_matrix` is the outline of its `_panels`, or else an array on a device."""
