cimport cython
cimport numpy as cnp
from libcpp.vector cimport vector

from tensorcore.binding.native cimport Index
from tensorcore.binding.settings cimport PythonCall


@cython.final
cdef class Program:
    cdef object checks
    cdef list slots, arithmetic, passes, result_dtypes
    cdef vector[vector[int]] extents, result_shapes
    cdef vector[int] may_be_empty, result_slots, last_reads
    cdef bint returns_tuple

    cdef bint measure(self, list arguments, Index* extents) noexcept
    cdef bint are_plain_outs(self, tuple outs, const Index* extents) except -1
    cdef int run_pass(self, int number, PythonCall* call, list values, int arguments, const Index* extents) except -1
    cdef list run(self, PythonCall* call, list values, tuple outs)
