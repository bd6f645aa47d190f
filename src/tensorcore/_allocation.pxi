# Allocates results.
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF


cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyArray_Type
    object PyArray_NewFromDescr(PyTypeObject*, cnp.dtype, int, cnp.npy_intp*, cnp.npy_intp*, void*, int, void*)
    object PyArray_Scalar(void*, cnp.dtype, void*)


cdef inline cnp.ndarray allocate(cnp.dtype dtype, int ndim, const Index* shape, const Index* strides):
    Py_INCREF(dtype)  # NumPy steals this reference.
    return <cnp.ndarray>PyArray_NewFromDescr(
        &PyArray_Type, dtype, ndim, <cnp.npy_intp*>shape, <cnp.npy_intp*>strides, NULL, 0, NULL
    )


cdef inline Index step_along(const View& x, int axis, int ndim) noexcept:
    """How far `x` moves along an axis of the shape that it is broadcast to."""
    axis -= ndim - x.ndim
    return 0 if axis < 0 or x.shape[axis] == 1 else abs(x.strides[axis])


cdef cnp.ndarray allocate_like(cnp.dtype dtype, int ndim, const Index* shape, const View& a, const View& b):
    """An elementwise result. As in NumPy, its axes lie in the operands' order, and in C order where they disagree."""
    cdef int order[native.kMaxDims]
    cdef Index strides[native.kMaxDims]
    cdef Index stride = dtype.itemsize
    cdef int i, j, place, votes
    cdef bint permuted = False
    for i in range(ndim):
        place = i
        for j in range(i - 1, -1, -1):
            votes = vote(a, order[j], i, ndim) + vote(b, order[j], i, ndim)
            if votes < 0:
                break
            if votes > 0:
                place, permuted = j, True
        for j in range(i, place, -1):
            order[j] = order[j - 1]
        order[place] = i
    if not permuted:
        return allocate(dtype, ndim, shape, NULL)
    for i in range(ndim - 1, -1, -1):
        strides[order[i]] = stride
        stride = <Index>(<size_t>stride * <size_t>shape[order[i]])  # NumPy refuses a size that overflows.
    return allocate(dtype, ndim, shape, strides)


cdef inline int vote(const View& x, int outer, int inner, int ndim) noexcept:
    """1 if `x` would have the two axes exchanged, 0 if it does not mind, and a veto of -2 if it would not."""
    cdef Index outer_step = step_along(x, outer, ndim), inner_step = step_along(x, inner, ndim)
    if outer_step == 0 or inner_step == 0:
        return 0
    return 1 if outer_step < inner_step else -2


def empty_like_operands(tuple shape, cnp.dtype dtype, cnp.ndarray a, cnp.ndarray b):
    cdef Index extents[native.kMaxDims]
    for i in range(len(shape)):
        extents[i] = shape[i]
    return allocate_like(dtype, len(shape), extents, view_of(a), view_of(b))
