cimport numpy as cnp
from cpython.object cimport PyObject


cdef class Wrapper:
    pass


cdef class Holder(Wrapper):
    cdef public object _data
    cdef public object _base
    cdef public bint _is_scalar  # NumPy would have a scalar here, not an array without axes.


cdef Holder held_like(Holder like, result)


cdef inline bint is_on_cpu(x) noexcept:
    return isinstance(x, Holder) and cnp.PyArray_CheckExact((<Holder>x)._data)
