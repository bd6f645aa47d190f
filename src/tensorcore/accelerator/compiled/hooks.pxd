cimport numpy as cnp
from cpython.object cimport PyObject

from tensorcore.binding.capi cimport PyTuple_GET_SIZE


cdef extern from "accelerator/compiled/invocation.hpp" namespace "tc::accelerator":
    struct Invocation:
        int hook
        PyObject* self
        PyObject* const* args
        size_t count_and_flag
        PyObject* names
        PyObject* tuple
        PyObject* dict

cdef extern from "numpy/ufuncobject.h":
    ctypedef void (*LoopFunction "PyUFuncGenericFunction")(
        char**, const cnp.npy_intp*, const cnp.npy_intp*, void*
    ) noexcept nogil


cdef enum:
    MOST_OPERANDS = 8  # With the results.


# A call in the form of the vectorcall protocol. A method's object comes first.
cdef struct Offer:
    PyObject** values
    Py_ssize_t given  # By position. Those with names follow.
    PyObject* names
    const Invocation* invocation


# One of NumPy's own loops.
cdef struct Loop:
    LoopFunction function
    void* data
    LoopFunction* place  # Where its ufunc keeps it.


cdef class Handler:
    cdef take(self, const Offer* offer)


ctypedef object (*Answerer)(PyObject** given)


cdef class Hook:
    cdef readonly str name
    cdef readonly Py_ssize_t reached, taken
    cdef public bint live
    cdef void* entry


cdef class LoopHook(Hook):
    cdef readonly object ufunc
    cdef readonly tuple dtypes
    cdef Loop original

    cdef int put(self, LoopFunction function) except -1
    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil


cdef Loop find_loop(ufunc, dtypes) except *
cdef ask_numpy(const Offer* offer)
cdef bint bind(const Offer* offer, tuple parameters, Py_ssize_t positional, PyObject** slots) noexcept
cdef Handler answer_with(Answerer function, str parameters, int positional)


cdef inline Py_ssize_t named(const Offer* offer) noexcept:
    return PyTuple_GET_SIZE(offer.names) if offer.names else 0
