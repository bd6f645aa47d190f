cimport cython
from cpython.object cimport PyObject


cdef extern from "accelerator/source/frames.hpp" namespace "tc::source":
    const bint kCanCompile

    ctypedef struct Frame

    Frame* running_frame()
    PyObject* code_of(Frame*)
    PyObject* function_of(Frame*)
    PyObject* globals_of(Frame*)
    PyObject* builtins_of(Frame*)
    PyObject* read_local(Frame*, int)
    void write_local(Frame*, int, object)
    bint is_observed(Frame*)
    bint is_kept(Frame*)
    bint is_generator(Frame*)


@cython.final
cdef class Activation:
    cdef Frame* frame
    cdef readonly Cursor cursor
    cdef readonly list samples


@cython.final
@cython.no_gc
cdef class Resumption:
    cdef int target
    cdef bint is_after
    cdef object value
    cdef list cursors


cdef class Plan:
    cdef public double spent, due, plain, credit
    cdef public object complaint
    cdef readonly Py_ssize_t runs

    cdef Resumption run(self, Frame* frame, Cursor cursor)


@cython.final
cdef class Guard:
    cdef readonly object node, scope
    cdef readonly Guard loop
    cdef readonly int number
    cdef public int last, last_if_true
    cdef readonly bint is_head
    cdef bint is_for
    cdef readonly double spent, typical, runs, statements, first_seen
    cdef public double due
    cdef public bint is_plain
    cdef readonly list plans
    cdef public object history
    cdef int countdown, stride


@cython.final
cdef class Cursor:
    cdef Guard head
    cdef object iterable, iterator, item
    cdef readonly object pattern
    cdef readonly list leaves
    cdef Py_ssize_t position, checkpoint, first_position
    cdef double started, former_end
    cdef bint has_foreseen, is_opaque


cdef Resumption FINISHED
cdef bint is_ours(error) noexcept
cdef original_of(code)
cdef int sample_running_function(double seconds) except -1
cdef void note_saving(double seconds) noexcept
