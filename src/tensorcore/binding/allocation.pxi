# Where a result is written: in new memory, or in `out` if that spoils nothing that is still to be read.
# The extension that includes this file defines `allocate`.
from cpython.ref cimport Py_DECREF, Py_INCREF


cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyArray_Type
    object PyArray_NewFromDescr(PyTypeObject*, cnp.dtype, int, cnp.npy_intp*, cnp.npy_intp*, void*, int, void*)
    object PyArray_Scalar(void*, cnp.dtype, void*)


cdef inline cnp.ndarray allocate_plainly(cnp.dtype dtype, int ndim, const Index* shape, const Index* strides):
    Py_INCREF(dtype)  # NumPy steals this reference.
    return <cnp.ndarray>PyArray_NewFromDescr(
        &PyArray_Type, dtype, ndim, <cnp.npy_intp*>shape, <cnp.npy_intp*>strides, NULL, 0, NULL
    )


cdef inline Index step_along(const View& x, int axis, int ndim) noexcept:
    """How far `x` moves along an axis of the shape that it is broadcast to."""
    axis -= ndim - x.ndim
    return 0 if axis < 0 or x.shape[axis] == 1 else abs(x.strides[axis])


cdef cnp.ndarray allocate_like(cnp.dtype dtype, int ndim, const Index* shape, const View* operands, int count):
    """An elementwise result. As in NumPy, its axes lie in the operands' order, and in C order where they disagree."""
    cdef int order[native.kMaxDims]
    cdef Index strides[native.kMaxDims]
    cdef Index stride = dtype.itemsize
    cdef int i, j, k, place, votes
    cdef bint permuted = False
    for i in range(ndim - 1, -1, -1):  # Each axis in turn sinks past the inner ones that the operands put outside it.
        place = i
        for j in range(i + 1, ndim):
            votes = 0
            for k in range(count):
                votes += vote(operands[k], i, order[j], ndim, count)
            if votes < 0:
                break
            if votes > 0:
                place, permuted = j, True
        for j in range(i, place):
            order[j] = order[j + 1]
        order[place] = i
    if not permuted:
        return allocate(dtype, ndim, shape, NULL)
    for i in range(ndim - 1, -1, -1):
        strides[order[i]] = stride
        stride = <Index>(<size_t>stride * <size_t>shape[order[i]])  # NumPy refuses a size that overflows.
    return allocate(dtype, ndim, shape, strides)


cdef inline int vote(const View& x, int outer, int inner, int ndim, int voters) noexcept:
    """1 if `x` would have the two axes exchanged, 0 if it does not mind, and a veto if it would not."""
    cdef Index outer_step = step_along(x, outer, ndim), inner_step = step_along(x, inner, ndim)
    if outer_step == 0 or inner_step == 0:
        return 0
    return 1 if outer_step < inner_step else -voters


cdef struct Span:
    char* low
    char* high


cdef Span span_of(const View& x) noexcept:
    cdef Span span = Span(x.data, x.data + native.size_of(x.dtype))
    cdef Index reach
    for i in range(x.ndim):
        if x.shape[i] == 0:
            return Span(NULL, NULL)
        reach = (x.shape[i] - 1) * x.strides[i]
        span.low += min(reach, 0)
        span.high += max(reach, 0)
    return span


cdef inline bint spans_meet(const View& a, const View& b) noexcept:
    cdef Span p = span_of(a), q = span_of(b)
    return p.low < q.high and q.low < p.high


cdef bint are_same_elements(const View& x, const View& out) noexcept:
    if x.data != out.data or x.dtype != out.dtype or x.swapped != out.swapped or x.ndim != out.ndim:
        return False
    for i in range(x.ndim):
        if x.shape[i] != out.shape[i] or (x.shape[i] != 1 and x.strides[i] != out.strides[i]):
            return False
    return True


cdef cnp.ndarray bytes_of(const View& x):
    cdef cnp.dtype opaque = np.dtype(f"V{native.size_of(x.dtype)}")
    Py_INCREF(opaque)
    return <cnp.ndarray>PyArray_NewFromDescr(
        &PyArray_Type, opaque, x.ndim, <cnp.npy_intp*>x.shape, <cnp.npy_intp*>x.strides, x.data, 0, NULL
    )


# Proving that two interleaved arrays do not overlap can take exponential time. Past this effort, they count as if so.
cdef int OVERLAP_EFFORT = 1000


cdef bint is_safe(const View& out, const View* inputs, int count, int read_anywhere) except -1:
    """Whether `out` can be written while the inputs are read.

    All but the first `read_anywhere` are read in step with it, and so may be `out` itself.
    """
    for k in range(count):
        if not spans_meet(inputs[k], out) or (k >= read_anywhere and are_same_elements(inputs[k], out)):
            continue
        if np.may_share_memory(bytes_of(inputs[k]), bytes_of(out), OVERLAP_EFFORT):
            return False
    return True


cdef cnp.ndarray place_for(
    cnp.ndarray out, cnp.dtype dtype, const Shape* shape, const View* inputs, int count, int read_anywhere
):
    """`out` if there is one and it is safe, or else a new array. An elementwise one is laid out like its inputs."""
    if out is not None and is_safe(view_of(out), inputs, count, read_anywhere):
        return out
    return allocate_like(dtype, shape.ndim, shape.extents, inputs, 0 if read_anywhere else count)
