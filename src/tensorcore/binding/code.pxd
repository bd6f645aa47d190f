cimport cython
cimport numpy as cnp
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from tensorcore.binding cimport native


@cython.final
cdef class Code:
    cdef native.Formula formula
    cdef readonly tuple dtypes
    cdef object entry
    cdef bytes constants
    cdef vector[native.DType] types
    cdef vector[native.Step] steps


@cython.final
cdef class Reducer:
    cdef native.Reduction reduction
    cdef native.DType result


@cython.final
cdef class Contractor:
    cdef native.Einsum einsum
    cdef native.DType dtype
