# Python numbers and casts, rounded by our kernels. NumPy's casts would warn of overflow, obey a flush-to-zero mode that
# another library has set, and with some releases of ml_dtypes round twice.
from cpython.long cimport PyLong_AsLongLongAndOverflow


cdef struct Scalar:
    double words[2]


cdef inline int number_code(x) noexcept:
    """The position of its class in `dtypes.NUMBERS`, or -1."""
    kind = type(x)
    return 2 if kind is float else 1 if kind is int else 0 if kind is bool else 3 if kind is complex else -1


cdef bint holds_integer(DType dtype, number) except -1:
    cdef int overflow = 0, bits = 8 * native.size_of(dtype)
    cdef int64_t whole = PyLong_AsLongLongAndOverflow(number, &overflow)
    if kind_of(dtype) == b"i":
        return not overflow and whole >> (bits - 1) in (0, -1)
    if overflow:
        return bits == 64 and overflow > 0 and number.bit_length() <= 64
    return whole >= 0 and whole >> (bits - 1) in (0, 1)


cdef double to_double(number, DType dtype) except? -1:
    """NumPy takes an integer to its own types through the nearest double. For bfloat16, the bits that a double cannot
    hold are folded into its last one instead, so that the integer is rounded once."""
    cdef double nearest = number
    if dtype != native.kBFloat16 or abs(nearest) < 2.0**53 or type(number) is not int:
        return nearest
    excess = max(number.bit_length() - 53, 0)
    return (number >> excess | (number >> excess << excess != number)) << excess


cdef int store_number(Scalar* target, DType dtype, number) except -1:
    """The number's kind must suit `dtype`. An integer that does not fit is an OverflowError, as in NumPy."""
    cdef Scalar exact
    cdef uint64_t whole
    cdef DType source = native.kFloat64
    if not native.is_inexact(dtype):
        if not holds_integer(dtype, number):
            raise OverflowError(f"Python integer {number} out of bounds for {TYPE_NAMES[dtype]}")
        whole = <uint64_t><int64_t>number if kind_of(dtype) == b"i" else <uint64_t>number
        memcpy(target, &whole, 8)
        return 0
    if type(number) is complex:
        exact.words[0], exact.words[1], source = number.real, number.imag, native.kComplex128
    else:
        exact.words[0], exact.words[1] = to_double(number, dtype), 0
    if source == dtype:
        target[0] = exact
    else:
        native.cast_scalar(default_engine.kernels[0], scalar_view(&exact, source), dtype, <char*>target)
    return 0


cdef cnp.ndarray array_of(const void* value, cnp.dtype dtype):
    cdef cnp.ndarray array = allocate(dtype, 0, NULL, NULL)
    memcpy(cnp.PyArray_DATA(array), value, dtype.itemsize)
    return array


def from_number(cnp.dtype dtype, number):
    """A Python number as an array without axes."""
    cdef Scalar value
    store_number(&value, dtype_of(dtype), number)
    return array_of(&value, dtype)


def convert(x, cnp.dtype dtype):
    """As ``np.asarray(x, dtype)``. A cast that depends on the machine, or that NumPy warns of, is left to NumPy."""
    cdef View source
    cdef DType target = dtype_of(dtype)
    if number_code(x) in (1, 2) and target == native.kBFloat16:
        return from_number(dtype, x)
    if target == native.kBFloat16:
        x = np.asarray(x)
    if not cnp.PyArray_CheckExact(x) or x.dtype == dtype or not dtypes.is_element_type(x.dtype):
        return np.asarray(x, dtype)
    source = view_of(x)
    if cnp.PyArray_TYPE(x) == cnp.NPY_VOID or dtype.type_num == cnp.NPY_VOID or not is_defined(source.dtype, target):
        return np.asarray(x, dtype)
    result = allocate_like(dtype, source.ndim, source.shape, &source, 1)
    default_engine.assign(x, result)
    return result


cdef inline bint is_defined(DType source, DType target) noexcept:
    if kind_of(source) == b"c":
        return kind_of(target) == b"c"
    return not (native.is_inexact(source) and native.is_integer(target))
