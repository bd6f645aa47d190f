"""Casts by our kernels. NumPy's would warn of overflow, and obey a rounding mode that another library has set."""

import numpy as np

cimport numpy as cnp

from tensorcore.binding cimport native
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.settings cimport PythonCall, default_kernels, open_call
from tensorcore.binding.views cimport dtype_of, view_of

from tensorcore.binding.views import from_number
from tensorcore.spec import dtypes

cnp.import_array()


def rounded(cnp.ndarray x not None, cnp.dtype dtype not None):
    """A copy in `dtype`, laid out like `x`."""
    cdef PythonCall call
    cdef native.Index strides[native.kMaxDims]
    cdef native.View source = view_of(x)
    native.lay_out_like(&source, 1, dtype_of(dtype), source.ndim, source.shape, strides)
    result = allocate(dtype, source.ndim, source.shape, strides)
    open_call(&call, default_kernels)
    native.assign(call, source, view_of(result))
    return result


def convert(x, cnp.dtype dtype not None):
    """As ``np.asarray(x, dtype)``. A cast that depends on the machine, or that NumPy warns of, is left to NumPy."""
    cdef native.DType source, target = dtype_of(dtype)
    if target == native.kBFloat16:
        if type(x) is int or type(x) is float:
            return from_number(dtype, x)
        x = np.asarray(x)
    if not cnp.PyArray_CheckExact(x) or x.dtype == dtype or not dtypes.is_element_type(x.dtype):
        return np.asarray(x, dtype)
    source = dtype_of(x.dtype)
    loses_parts = native.is_complex(source) and not native.is_complex(target)
    truncates = native.is_inexact(source) and native.is_integer(target)
    if loses_parts or truncates or cnp.NPY_VOID in (cnp.PyArray_TYPE(x), dtype.type_num):
        return np.asarray(x, dtype)
    return rounded(x, dtype)
