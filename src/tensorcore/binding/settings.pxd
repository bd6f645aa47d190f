cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from tensorcore.binding cimport native


cdef extern from *:
    """
    #include "call/call.hpp"

    // It keeps alive the array that the host has made for it.
    struct PythonCall : tc::call::Call {
      PyObject* made = nullptr;
      ~PythonCall() { Py_XDECREF(made); }
    };
    """
    cppclass PythonCall(native.Call):
        PyObject* made


cdef class Kernels:
    cdef const native.KernelTable* table
    cdef bint tries_blas


@cython.final
cdef class Settings:
    cdef readonly int threads
    cdef readonly object backend
    cdef Kernels kernels
    cdef uint64_t owner


cdef Kernels default_kernels

cdef Kernels open_call(PythonCall* call, Kernels kernels)
cdef int open_call_for_numpy(PythonCall* call) except -1
cdef void open_loop(native.Call* call, bint is_interruptible) noexcept nogil
cdef call_for_numpy(function, PyObject** args, size_t given, PyObject* names)
cdef result_of(PythonCall* call, native.DType dtype)
cpdef publish_threads()
