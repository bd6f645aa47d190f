"""Takes ``accumulate``, and so ``cumsum`` and ``cumprod``, in NumPy's own order."""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject

from tensorcore.accelerator.compiled.copies cimport axis_of, dtype_spelled, is_default, is_movable
from tensorcore.accelerator.compiled.float_errors cimport report_flags
from tensorcore.accelerator.compiled.hooks cimport Handler, Offer, bind
from tensorcore.binding cimport native
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport Index, View
from tensorcore.binding.settings cimport PythonCall, open_call_for_numpy
from tensorcore.binding.views cimport can_write, known_type, read_array, set_view

cnp.import_array()

cdef tuple PARAMETERS = ("array", "axis", "dtype", "out")
cdef cnp.dtype SIGNED = np.dtype(np.intp), UNSIGNED = np.dtype(np.uintp)


@cython.final
cdef class Scan(Handler):
    cdef native.ScanOp op
    cdef bint rounds

    def __init__(self, ufunc):
        self.op = <native.ScanOp><int>(np.add, np.multiply, np.maximum, np.minimum).index(ufunc)  # As in ScanOp.
        self.rounds = ufunc.identity is not None

    cdef cnp.dtype type_for(self, cnp.ndarray x, PyObject* given):
        """None unless the values promote to it."""
        if not is_default(given, None):
            dtype = dtype_spelled(given)
            return dtype if dtype is not None and cnp.PyArray_CanCastSafely(x.descr.type_num, dtype.type_num) else None
        if not self.rounds or x.descr.type_num > cnp.NPY_ULONGLONG or x.descr.itemsize == SIGNED.itemsize:
            return x.descr
        return UNSIGNED if cnp.PyArray_ISUNSIGNED(x) else SIGNED

    cdef take(self, const Offer* offer):
        cdef PyObject* given[4]
        cdef PythonCall call
        cdef View x, out
        cdef Index strides[native.kMaxDims]
        if not bind(offer, PARAMETERS, 4, given) or not is_movable(read_array(given[0], &x)) or x.ndim == 0:
            return NotImplemented
        cdef int axis = axis_of(given[1], x.ndim) if given[1] else 0
        cdef cnp.dtype dtype = self.type_for(<cnp.ndarray>given[0], given[2])
        if axis < 0 or dtype is None or native.element_count(x) == 0 or native.is_half(x.dtype):
            return NotImplemented
        cdef native.DType kind = <native.DType>known_type(dtype.type_num)
        open_call_for_numpy(&call)
        if not native.can_scan(call, self.op, kind) or (kind == x.dtype and dtype is not (<cnp.ndarray>given[0]).descr):
            return NotImplemented
        if not is_default(given[3], None):
            result = <object>given[3]
            if read_array(given[3], &out) != dtype.type_num or not cnp.PyArray_SAMESHAPE(result, <cnp.ndarray>given[0]):
                return NotImplemented
            if not can_write(result) or native.may_overlap_itself(out):
                return NotImplemented
            if native.spans_meet(x, out) and not native.are_same_elements(x, out):
                return NotImplemented
        else:
            native.lay_out_like(&x, 1, kind, x.ndim, x.shape, strides)
            result = allocate(dtype, x.ndim, x.shape, strides)
            set_view(&out, result, kind)
        native.exchange_float_flags(0)
        native.scan(call, self.op, x, axis, out)
        cdef int flags = native.exchange_float_flags(0)
        if flags and self.rounds:
            report_flags(b"accumulate", flags)
        return result
