cimport cython


@cython.final
cdef class Guard:
    cdef object owner, value
    cdef tuple steps
    cdef bint is_of_code

    cpdef bint holds(self) except -1
