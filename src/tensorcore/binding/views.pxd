cimport numpy as cnp
from cpython.object cimport Py_TYPE, PyObject, PyObject_TypeCheck

from tensorcore.binding cimport capi
from tensorcore.binding.native cimport DType, Index, Scalar, View, kBFloat16

# A plain operand's *code* says all that promotion asks of it. It is NumPy's number for its type, or one of these.
cdef enum:
    NOT_PLAIN = -1
    BFLOAT16 = 24
    PYTHON_INT = 25
    PYTHON_FLOAT = 26
    PYTHON_COMPLEX = 27
    ABSENT = 31
    CODE_BITS = 5

# One more than the DType of each NumPy type number that has been seen. Registered types, as bfloat16, start at 256.
cdef enum:
    MOST_TYPE_NUMBERS = 512
cdef unsigned char known_types[MOST_TYPE_NUMBERS]
# By DType. Threads that race to fill a place store the same object, which is never freed.
cdef PyObject* numpy_dtypes[1 << CODE_BITS]

cdef DType dtype_of(cnp.dtype dtype) except *
cdef cnp.dtype find_numpy_dtype(int dtype)
cdef View view_of(cnp.ndarray x) except *
cdef int read_number(PyObject* x, View* view, Scalar* storage) except -2
cdef int read_dtype(dtype) except -2
cdef cnp.ndarray array_over(const View& view, cnp.dtype dtype, int flags)
cdef spelled_as(result, int number)
cdef spelled_like(result, PyObject** values, Py_ssize_t count)


cdef inline bint is_weak(int code) noexcept:
    return PYTHON_INT <= code <= PYTHON_COMPLEX


cdef inline bint is_python_number(x) noexcept:
    return type(x) is float or type(x) is int or type(x) is bool or type(x) is complex


cdef inline bint is_numpy_scalar(x) noexcept:
    return PyObject_TypeCheck(x, &capi.PyGenericArrType_Type)


cdef inline bint is_inexact(x) noexcept:
    """A quick look, which knows arrays and the two commonest scalars."""
    if Py_TYPE(x) == &capi.PyDoubleArrType_Type or Py_TYPE(x) == &capi.PyFloatArrType_Type:
        return True
    return cnp.PyArray_CheckExact(x) and cnp.PyArray_TYPE(<cnp.ndarray>x) >= cnp.NPY_FLOAT


cdef inline View scalar_view(void* storage, DType dtype) noexcept nogil:
    return View(<char*>storage, dtype, False, 0, NULL, NULL)


cdef inline void set_view(View* view, cnp.ndarray x, DType dtype) noexcept:
    """Copying a view that has just been put together would wait for its fields to reach the cache."""
    view.data = cnp.PyArray_BYTES(x)
    view.dtype = dtype
    view.swapped = False
    view.ndim = cnp.PyArray_NDIM(x)
    view.shape = <Index*>cnp.PyArray_DIMS(x)
    view.strides = <Index*>cnp.PyArray_STRIDES(x)


cdef inline bint warns_on_write(cnp.ndarray x) noexcept:
    """As the results of `np.broadcast_arrays` do."""
    return <unsigned int>cnp.PyArray_FLAGS(x) >> 31


cdef inline bint can_write(cnp.ndarray x) noexcept:
    return cnp.PyArray_ISWRITEABLE(x) and not warns_on_write(x)


cdef inline int known_type(int number) noexcept:
    """The DType of a type number, or -1."""
    return known_types[number] - 1 if 0 <= number < MOST_TYPE_NUMBERS else -1


cdef inline int code_of(cnp.dtype dtype) noexcept:
    cdef int found = known_type(dtype.type_num)
    if found < 0 or not cnp.PyArray_ISNBO(dtype.byteorder) or capi.PyDataType_METADATA(dtype):
        return NOT_PLAIN
    return BFLOAT16 if found == kBFloat16 else dtype.type_num


cdef inline int read_array(PyObject* x, View* view) noexcept:
    """Gives its code. It is plain if it is an ndarray and no subclass, and its dtype is nothing but an element type."""
    if not cnp.PyArray_CheckExact(<object>x):
        return NOT_PLAIN
    cdef int code = code_of(<cnp.dtype>cnp.PyArray_DESCR(<cnp.ndarray>x))
    if code != NOT_PLAIN:
        set_view(view, <cnp.ndarray>x, <DType>known_type(cnp.PyArray_TYPE(<cnp.ndarray>x)))
    return code


cdef inline int read_operand(PyObject* x, View* view, Scalar* storage) except -2:
    return read_array(x, view) if cnp.PyArray_CheckExact(<object>x) else read_number(x, view, storage)


cdef inline int dtype_code(dtype) except -2:
    """For the argument `dtype`."""
    return ABSENT if dtype is None else read_dtype(dtype)


cdef inline cnp.dtype numpy_dtype(int dtype):
    return <cnp.dtype>numpy_dtypes[dtype] if numpy_dtypes[dtype] else find_numpy_dtype(dtype)
