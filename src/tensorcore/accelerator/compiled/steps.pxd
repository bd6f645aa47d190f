cimport cython
from cpython.object cimport PyObject
from libcpp.vector cimport vector

from tensorcore.accelerator.source.guards cimport Frame


@cython.final
cdef class Manners:
    cdef object settings, strict
    cdef int watched
    cdef bint only_warns


cdef struct Run:
    Frame* frame
    PyObject* cursor
    PyObject* manners


cdef class Step:
    cdef public int target
    cdef vector[int] finished
    cdef PyObject* kind
    cdef object weak_kind, value
    cdef int code, ndim
    cdef bint is_pinned, is_by_value

    cdef compute(self, Run* run, list slots)
    cdef bint accepts(self, result) except -1


cdef class Place(Step):
    cdef bint has_order

    cdef int store(self, Run* run, list slots, value) except -1


cdef object NO_RESULT

cdef Manners current_manners()
cdef begin_strictly(Manners manners)
cdef int end_strictly(token) except -1
cdef bint run_steps(list steps, Run* run, list slots) except -1
