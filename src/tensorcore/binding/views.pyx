"""NumPy's arrays and Python's numbers as the native library sees them."""

import numpy as np

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from tensorcore.binding cimport native

from tensorcore.spec import dtypes

cnp.import_array()


cdef extern from *:
    """
    // The value of one of NumPy's own numeric scalars follows its header.
    static inline char* value_of_scalar(PyObject* x) { return reinterpret_cast<char*>(x + 1); }

    // For an array that nobody has seen yet, and a dtype of the same layout.
    static inline void replace_dtype(PyArrayObject* x, PyArray_Descr* dtype) {
      Py_INCREF(dtype);
      Py_SETREF(reinterpret_cast<PyArrayObject_fields*>(x)->descr, dtype);
    }
    """
    char* value_of_scalar(PyObject*)
    void replace_dtype(cnp.ndarray, cnp.dtype)


cdef list TYPE_NAMES = [native.kElementTypes[number].name.decode() for number in range(native.kDTypeCount)]
if TYPE_NAMES != list(dtypes.ELEMENT_TYPES):
    raise ImportError("tensorcore's extension was built from another table of dtypes; run `make generate install`")

cdef dict SCALAR_CODES = {}


cdef DType dtype_of(cnp.dtype dtype) except *:
    cdef int found = known_type(dtype.type_num)
    if found < 0:
        found = TYPE_NAMES.index(dtypes.name_of(dtypes.element_type("tensorcore", dtype)))
        if dtype.type_num != cnp.NPY_VOID and dtype.type_num < MOST_TYPE_NUMBERS:
            known_types[dtype.type_num] = found + 1
    return <DType>found


cdef cnp.dtype find_numpy_dtype(int dtype):
    found = dtypes.dtype_named(TYPE_NAMES[dtype])  # bfloat16 may need an import.
    Py_INCREF(found)
    numpy_dtypes[dtype] = <PyObject*>found
    return found


for _dtype in map(np.dtype, "?bBhHiIlLqQefdFD"):
    numpy_dtype(dtype_of(_dtype))
    SCALAR_CODES[_dtype.type] = _dtype.num


cdef View view_of(cnp.ndarray x) except *:
    cdef View view
    set_view(&view, x, dtype_of(x.descr))
    view.swapped = not x.descr.isnative if cnp.PyArray_TYPE(x) == cnp.NPY_VOID else cnp.PyArray_ISBYTESWAPPED(x)
    return view


cdef int read_number(PyObject* x, View* view, Scalar* storage) except -2:
    """NumPy's scalars are plain, and so are Python's numbers, with integers up to 64 bits."""
    cdef int code, overflow = 0
    cdef int64_t whole
    number = <object>x
    if type(number) is float:
        storage.words[0] = number
        view[0] = scalar_view(storage, native.kFloat64)
        return PYTHON_FLOAT
    if type(number) is int or type(number) is bool:
        whole = PyLong_AsLongLongAndOverflow(number, &overflow)
        memcpy(storage, &whole, sizeof(whole))
        view[0] = scalar_view(storage, native.kInt64 if type(number) is int else native.kBool)
        return NOT_PLAIN if overflow else <int>PYTHON_INT if type(number) is int else <int>cnp.NPY_BOOL
    if type(number) is complex:
        storage.words[0], storage.words[1] = number.real, number.imag
        view[0] = scalar_view(storage, native.kComplex128)
        return PYTHON_COMPLEX
    code = SCALAR_CODES.get(type(number), NOT_PLAIN)
    if code != NOT_PLAIN:
        view[0] = scalar_view(value_of_scalar(x), <DType>known_type(code))
    return code


cdef int read_dtype(dtype) except -2:
    cdef cnp.PyArray_Descr* found = NULL
    capi.PyArray_DescrConverter(dtype, &found)
    descriptor = <cnp.dtype>found
    Py_DECREF(descriptor)
    return code_of(descriptor)


cdef cnp.ndarray array_over(const View& view, cnp.dtype dtype, int flags):
    """It does not keep the memory alive."""
    Py_INCREF(dtype)  # NumPy steals this reference.
    return <cnp.ndarray>capi.PyArray_NewFromDescr(
        &capi.PyArray_Type, dtype, view.ndim, <cnp.npy_intp*>view.shape, <cnp.npy_intp*>view.strides, view.data, flags,
        NULL,
    )


def strided(cnp.ndarray x not None, vector[Index] shape, vector[Index] strides):
    """A view of `x` with another layout, which is not checked."""
    cdef View view = View(cnp.PyArray_BYTES(x), native.kBool, False, shape.size(), shape.data(), strides.data())
    result = array_over(view, x.descr, cnp.PyArray_FLAGS(x) & cnp.NPY_ARRAY_WRITEABLE)
    cnp.set_array_base(result, x)
    return result


cdef inline int number_of(x) except -2:
    return cnp.PyArray_TYPE(x) if cnp.PyArray_Check(x) else SCALAR_CODES.get(type(x), -1)


cdef spelled_as(result, int number):
    """C has two names for one size of integer, as `long` and `long long`. A new result takes that of this number."""
    if not cnp.NPY_INT <= number <= cnp.NPY_ULONGLONG or number == number_of(result):
        return result
    if not cnp.PyArray_Check(result):
        return (<object>cnp.PyArray_DescrFromType(number)).type(result)
    replace_dtype(result, cnp.PyArray_DescrFromType(number))
    return result


cdef inline bint has_usual_name(x) noexcept:
    """A quick look, which knows plain arrays, `int` and None."""
    if not cnp.PyArray_CheckExact(x):
        return x is None or type(x) is int
    cdef int number = known_type(cnp.PyArray_TYPE(<cnp.ndarray>x))
    return number >= 0 and numpy_dtypes[number] == <PyObject*>cnp.PyArray_DESCR(<cnp.ndarray>x)


cdef spelled_like(result, PyObject** values, Py_ssize_t count):
    """With the name that it has among some arrays, scalars and dtypes. As in NumPy, that of the higher rank wins."""
    for k in range(count):
        if not has_usual_name(<object>values[k]):
            break
    else:
        return result
    cdef int own, wanted = -1, number = number_of(result)
    if not cnp.NPY_INT <= number <= cnp.NPY_ULONGLONG:
        return result
    for k in range(count):
        x = <object>values[k]
        if PyObject_CheckBuffer(x) and not cnp.PyArray_Check(x):
            x = np.asarray(x)
        own = (<cnp.dtype>x).type_num if cnp.PyArray_DescrCheck(x) else number_of(x)
        if own > wanted and known_type(own) == known_type(number):
            wanted = own
    return result if wanted < 0 else spelled_as(result, wanted)


cdef double to_double(number, DType dtype) except? -1:
    """For bfloat16, the bits that a double cannot hold are folded into its last, so that they are rounded once."""
    excess = max(number.bit_length() - 53, 0) if dtype == native.kBFloat16 else 0
    return (number >> excess | (number >> excess << excess != number)) << excess


def from_number(cnp.dtype dtype not None, number):
    """A Python number, whose kind suits `dtype`, as an array without axes. As in NumPy, an integer must fit."""
    cdef Scalar given, stored
    cdef uint64_t whole
    cdef View view
    cdef DType target = dtype_of(dtype)
    if target == native.kBool:
        number = number != 0
    if read_number(<PyObject*>number, &view, &given) == NOT_PLAIN:
        if 0 <= number < 2**64 and native.is_integer(target):
            whole = number
            memcpy(&given, &whole, sizeof(whole))
            view = scalar_view(&given, native.kUInt64)
        else:
            given.words[0] = 0 if native.is_integer(target) else to_double(number, target)
            view = scalar_view(&given, native.kFloat64)
    if native.store_number(view, target, stored) == native.kDoesNotFit:
        raise OverflowError(f"Python integer {number} out of bounds for {TYPE_NAMES[<int>target]}")
    return array_over(scalar_view(&stored, target), dtype, 0).copy()
