cimport numpy as cnp
from cpython.object cimport PyObject

from tensorcore.binding.native cimport DType, View


cdef extern from *:
    """
    // NumPy's own numbers, which are all that we move.
    static inline bool is_movable(int code) { return code >= 0 && code <= NPY_HALF; }
    """
    bint is_movable(int code)


cdef bint casts_alike(DType source, DType target) noexcept
cdef bint tell_of_cast() except -1
cdef bint store(PyObject* value, const View& target, bint is_unsafe) except -1
cdef cnp.dtype dtype_spelled(PyObject* spelling)
cdef int axis_of(PyObject* axis, int ndim) noexcept


cdef inline bint is_default(PyObject* given, default) noexcept:
    return given == NULL or <object>given is default


cdef inline bint is_word(PyObject* given, str word) noexcept:
    return given != NULL and type(<object>given) is str and <str>given == word
