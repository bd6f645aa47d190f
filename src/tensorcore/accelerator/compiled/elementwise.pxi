# Answers a whole call of a ufunc on plain arrays and numbers, with threads and without NumPy's iterator.
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.math cimport INFINITY, fabs


cdef extern from *:
    """
    static const int kWarnsOnWrite = static_cast<int>(1u << 31);  // A flag of the results of broadcast_arrays.

    // NumPy's own type number for an array whose dtype is nothing more than that, or -1.
    static inline int plain_number(PyObject* x) {
      if (!PyArray_CheckExact(x)) return -1;
      PyArray_Descr* dtype = PyArray_DESCR(reinterpret_cast<PyArrayObject*>(x));
      const bool is_plain = static_cast<unsigned>(dtype->type_num) <= NPY_HALF && PyArray_ISNBO(dtype->byteorder);
      return is_plain && !PyDataType_METADATA(dtype) ? dtype->type_num : -1;
    }

    // The value of one of NumPy's own numeric scalars follows its header.
    static inline char* value_of_scalar(PyObject* x) { return reinterpret_cast<char*>(x + 1); }
    """
    const int kWarnsOnWrite
    int plain_number(PyObject*)
    char* value_of_scalar(PyObject*)


# An operand's code is NumPy's number for its type, or one of these for a Python number.
cdef enum:
    PYTHON_INT = 24
    PYTHON_FLOAT = 25
    PYTHON_COMPLEX = 26
    CODES = 27

cdef list TYPES_OF_CODES = [cnp.PyArray_DescrFromType(_number) for _number in range(PYTHON_INT)] + [int, float, complex]
cdef dict SCALAR_CODES = {
    dtype.type: dtype.num for dtype in TYPES_OF_CODES[:PYTHON_INT] if dtypes.is_element_type(dtype)
} | {bool: cnp.NPY_BOOL}

# Below this many elements, a call is shorter than the wait to get the GIL back could be.
cdef double GIL_WORK = 16384
cdef str OUT = "out"


cdef struct Number:
    double words[2]


cdef inline int code_of(PyObject* x) except -2:
    """-1 for anything but a plain array or a number."""
    cdef int code = plain_number(x)
    if code >= 0:
        return code
    kind = type(<object>x)
    if kind is float:
        return PYTHON_FLOAT
    if kind is int:
        return PYTHON_INT
    return PYTHON_COMPLEX if kind is complex else SCALAR_CODES.get(kind, -1)


cdef bint store_exactly(int64_t whole, DType dtype, Number* target) noexcept:
    cdef int bits = 8 * native.size_of(dtype)
    memcpy(target, &whole, 8)
    if kind_of(dtype) == b"i":
        return whole >> (bits - 1) in (0, -1)
    return whole >= 0 and whole >> (bits - 1) in (0, 1) and dtype != native.kBool


cdef bint rounds_quietly(double value, DType dtype) noexcept:
    cdef int size = native.size_of(dtype) // (2 if kind_of(dtype) == b"c" else 1)
    cdef double magnitude = fabs(value)
    if size == 8 or magnitude == 0 or magnitude == INFINITY:
        return True
    return 1.2e-38 < magnitude < 3.4e38 if size == 4 else 6.2e-5 < magnitude <= 65504


cdef bint store_python_number(number, int code, DType dtype, Number* target) except -1:
    """Says whether it could, where NumPy would neither warn nor raise."""
    cdef Number exact
    cdef int overflow = 0
    cdef int64_t whole
    exact.words[1] = 0
    if code == PYTHON_INT:
        whole = PyLong_AsLongLongAndOverflow(number, &overflow)
        if overflow:
            return False
        if not native.is_inexact(dtype):
            return store_exactly(whole, dtype, target)
        exact.words[0] = whole
    elif not native.is_inexact(dtype):
        return False
    elif code == PYTHON_FLOAT:
        exact.words[0] = number
    elif kind_of(dtype) == b"c":
        exact.words[0], exact.words[1] = number.real, number.imag
    else:
        return False
    if dtype == native.kFloat64 or dtype == native.kComplex128:
        target[0] = exact
        return True
    if not (rounds_quietly(exact.words[0], dtype) and rounds_quietly(exact.words[1], dtype)):
        return False
    cdef DType source = native.kComplex128 if code == PYTHON_COMPLEX else native.kFloat64
    _kernels.cast_value(scalar_view(&exact, source), dtype, <char*>target)
    return True


cdef bint read_operand(PyObject* x, int code, DType dtype, View* view, Number* storage) except -1:
    """A single value is given the kernel's `dtype` at once, which saves a buffer."""
    if code >= PYTHON_INT:
        view[0] = scalar_view(storage, dtype)
        return store_python_number(<object>x, code, dtype, storage)
    if cnp.PyArray_CheckExact(<object>x):
        set_view(view, <cnp.ndarray>x, <DType>known_type(code))
    elif type(<object>x) is bool:
        view[0] = scalar_view(&TRUTH_VALUES[<object>x is True], native.kBool)
    else:
        view[0] = scalar_view(value_of_scalar(x), <DType>known_type(code))
    if view.ndim == 0 and view.dtype != dtype:
        _kernels.cast_value(view[0], dtype, <char*>storage)
        view[0] = scalar_view(storage, dtype)
    return True


cdef char[2] TRUTH_VALUES = [0, 1]


cdef bint is_plain_target(PyObject* out, cnp.dtype dtype, const Shape* shape) noexcept:
    if plain_number(out) != dtype.type_num:
        return False
    cdef int ndim = cnp.PyArray_NDIM(<cnp.ndarray>out)
    if ndim != shape.ndim or not cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out):
        return False
    for i in range(ndim):
        if cnp.PyArray_DIM(<cnp.ndarray>out, i) != shape.extents[i]:
            return False
        if cnp.PyArray_STRIDE(<cnp.ndarray>out, i) == 0 and shape.extents[i] > 1:
            return False
    return not cnp.PyArray_FLAGS(<cnp.ndarray>out) & kWarnsOnWrite


cdef bint is_ordinary_divisor(const View& x) noexcept:
    """NumPy warns of an integer division by 0, and of one by -1 that overflows."""
    cdef int64_t zero = 0, minus_one = -1
    cdef Index size = native.size_of(x.dtype)
    return x.ndim == 0 and memcmp(x.data, &zero, size) != 0 and memcmp(x.data, &minus_one, size) != 0


@cython.final
cdef class Elementwise(Handler):
    """`plan(types)` gives the Kernel for operands of these dtypes and classes of Python number, or None.

    A function that is no ufunc takes no `out`, and returns an array even without axes.
    """

    cdef bytes name
    cdef object plan
    cdef list kernels  # By the operands' codes: a Kernel, None, or False until `plan` has been asked.
    cdef dict planned  # Of threads that ask at once, the first decides, so that no Kernel is freed while it is read.
    cdef int arity
    cdef bint is_ufunc, divides

    def __init__(self, str name, int arity, plan, *, bint is_ufunc, bint divides):
        self.name, self.arity, self.plan, self.is_ufunc, self.divides = name.encode(), arity, plan, is_ufunc, divides
        self.kernels, self.planned = [False] * CODES**<unsigned int>arity, {}

    cdef take(self, const Arguments* call):
        cdef int codes[MOST_INPUTS]
        cdef PyObject* out = NULL
        cdef Py_ssize_t k, key = 0, more = call.given + named(call) - self.arity
        if call.given < self.arity or more > self.is_ufunc:
            return NotImplemented
        for k in range(self.arity):
            codes[k] = code_of(call.values[k])
            if codes[k] < 0:
                return NotImplemented
            key = key * CODES + codes[k]
        kernel = self.kernels[key]
        if kernel is False:
            kernel = self.plan(tuple([TYPES_OF_CODES[codes[k]] for k in range(self.arity)]))
            kernel = self.kernels[key] = self.planned.setdefault(key, kernel)
        if kernel is None:
            return NotImplemented
        if more:
            # NumPy warns of a third positional argument to a function that might be taken to have three operands.
            if (<tuple>call.names)[0] is not OUT if named(call) else self.name in (b"maximum", b"minimum"):
                return NotImplemented
            out = call.values[self.arity]
            if named(call) and type(<object>out) is tuple and PyTuple_GET_SIZE(out) == 1:
                out = PySequence_Fast_ITEMS(<object>out)[0]
            if out == <PyObject*>None:
                out = NULL
        return self.compute(<Kernel?>kernel, call.values, codes, out)

    cdef compute(self, Kernel kernel, PyObject** values, const int* codes, PyObject* out):
        cdef View views[MOST_INPUTS + 1]
        cdef Number numbers[MOST_INPUTS + 1]
        cdef Shape shape
        cdef int k, arity = self.arity
        cdef cnp.dtype dtype = <cnp.dtype>kernel.dtypes[arity]
        cdef DType result_type = kernel.formula.types[arity]
        cdef cnp.ndarray result = None
        shape.ndim = 0
        for k in range(arity):
            if not read_operand(values[k], codes[k], kernel.formula.types[k], &views[k], &numbers[k]):
                return NotImplemented
            if not broadcast(&shape, views[k].ndim, views[k].shape):
                return NotImplemented
        cdef double size = 1
        for k in range(shape.ndim):
            size *= shape.extents[k]
        if size == 0 or (self.divides and native.is_integer(result_type) and not is_ordinary_divisor(views[1])):
            return NotImplemented
        if out != NULL:
            if not is_plain_target(out, dtype, &shape):
                return NotImplemented
            result = <cnp.ndarray>out
            if may_be_spoilt(views, arity, view_as(result, result_type), size):
                if kernel.flags != AUDITED:
                    return NotImplemented
                result = None
        if result is None and (shape.ndim or out != NULL or not self.is_ufunc):
            result = allocate_like(dtype, shape.ndim, shape.extents, views, arity)
        views[arity] = scalar_view(&numbers[arity], result_type) if result is None else view_as(result, result_type)

        cdef Context context = _kernels.reproducible_context()
        cdef bint has_one_exponent = views[arity - 1].ndim == 0
        cdef int flags
        if size * max(1.0, 4 * kernel.formula.nanoseconds) < GIL_WORK:
            flags = kernel.run(context, views, has_one_exponent)
        else:
            with nogil:
                flags = kernel.run(context, views, has_one_exponent)
        if out != NULL and out != <PyObject*>result:
            cnp.PyArray_CopyInto(<cnp.ndarray>out, result)
            result = <cnp.ndarray>out
        if flags:
            report_flags(self.name, flags)
        return PyArray_Scalar(&numbers[arity], dtype, NULL) if result is None else result


cdef bint may_be_spoilt(const View* inputs, int count, const View& out, double size) except -1:
    """Whether writing `out` may change an input that is still to be read. Only a long call repays a close look."""
    for k in range(count):
        if spans_meet(inputs[k], out) and not are_same_elements(inputs[k], out):
            return size < GIL_WORK or not is_safe(out, inputs, count, 0)
    return False
