from cpython.object cimport PyObject

from tensorcore.binding.native cimport DType
from tensorcore.binding.settings cimport Kernels, PythonCall

cdef enum:
    MOST_PARAMETERS = 14
    # Each argument has a slot. These come first, and then those that a subclass names, or else all in their order.
    OUT = 0
    BACKEND = 1
    DTYPE = 2
    OWN = 3


# A call whose tensors have been unwrapped, and that is for the CPU.
cdef struct Arguments:
    PyObject* slots[MOST_PARAMETERS]
    PyObject** by_position
    Py_ssize_t given
    bint has_names


cdef class Operation:
    cdef void* entry
    cdef object function
    cdef tuple parameters, defaults
    cdef int positional, required, slot_count
    cdef int slots[MOST_PARAMETERS]  # For each parameter.
    cdef PyObject* default_slots[MOST_PARAMETERS]
    cdef bint is_variadic, gives_arrays, gives_positions
    cdef dict __dict__
    cdef object __weakref__

    cdef int position_of(self, name) except -2
    cdef bint parse(self, PyObject** args, Py_ssize_t given, tuple names, PyObject** slots) except -1
    cdef answer(self, PyObject** args, Py_ssize_t given, PyObject* names)
    cdef take(self, PythonCall* call, Kernels kernels, Arguments* arguments)


cdef bint open_out(PythonCall* call, PyObject* out, DType dtype) noexcept
