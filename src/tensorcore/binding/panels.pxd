cimport cython
cimport numpy as cnp

from tensorcore.binding cimport native
from tensorcore.binding.settings cimport Kernels


@cython.final
cdef class Panels:
    cdef native.Panels panels
    cdef Kernels kernels
    cdef cnp.ndarray memory
    cdef readonly cnp.ndarray outline
    cdef object __weakref__


cdef class Packed:
    cdef public object _matrix
    cdef public Panels _panels
