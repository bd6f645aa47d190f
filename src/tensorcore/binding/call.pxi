# One call of an operation: its operands as views, its `out`, and the delivery of its result.


cdef extern from "numpy/arrayobject.h":
    cnp.dtype PyArray_DescrFromScalar(object)
    void PyArray_ScalarAsCtype(object, void*)
    int PyArray_DescrConverter(object, cnp.PyArray_Descr**) except 0


cdef enum:
    MOST_OPERANDS = 5
    # An operand's code is its DType, or this plus the position of a Python number's class.
    FIRST_NUMBER = 32
    ABSENT = 63
    CODE_BITS = 6

# Whether `promotion.check_cast` has allowed the cast from one DType to another.
cdef bint allowed_casts[FIRST_NUMBER][FIRST_NUMBER]
# The one element of every outline.
cdef uint64_t outline_element[2]


cdef int dtype_code(str name, dtype) except -1:
    """The DType that the argument `dtype` names, or ABSENT."""
    cdef cnp.PyArray_Descr* found = NULL
    if dtype is None:
        return ABSENT
    PyArray_DescrConverter(dtype, &found)
    descriptor = <cnp.dtype>found
    Py_DECREF(descriptor)
    return dtype_of(descriptor, name)


cdef cnp.ndarray outline_of(x):
    """For an array on a device: one of its shape and dtype that takes no memory, for the checks to look at."""
    cdef Shape shape, strides
    cdef cnp.dtype dtype = x.dtype
    cdef tuple extents = tuple(x.shape)
    if len(extents) > native.kMaxDims:
        raise ValueError(f"an array has {len(extents)} axes, but may have at most {<int>native.kMaxDims}")
    for axis in range(len(extents)):
        shape.extents[axis], strides.extents[axis] = extents[axis], 0
    Py_INCREF(dtype)  # NumPy steals this reference.
    return <cnp.ndarray>PyArray_NewFromDescr(
        &PyArray_Type, dtype, len(extents), <cnp.npy_intp*>shape.extents, <cnp.npy_intp*>strides.extents,
        outline_element, 0, NULL
    )


cdef int check_target(str name, out, cnp.dtype dtype, bint is_natural) except -1:
    """Raise unless `out` can take a result of this dtype. One that `is_natural` is never negative."""
    cdef bint is_array = cnp.PyArray_Check(out)
    if not (cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out) if is_array else out.writeable):
        raise ValueError(f"{name}: out is read-only")
    cdef cnp.dtype stored = (<cnp.ndarray>out).descr if is_array else out.dtype
    cdef int source = dtype_of(dtype), target = dtype_of(stored, name)
    if not (allowed_casts[source][target] or (is_natural and kind_of(target) == b"u")):
        promotion.check_cast(name, "the result", dtype, stored)
        allowed_casts[source][target] = True
    return 0


cdef shape_mismatch(str name, tuple out, tuple result):
    return ValueError(f"{name}: out has shape {out}, but the result has shape {result}")


def check_out(str name, out, cnp.dtype dtype, tuple shape):
    """Raise unless `out`, an array here or on a device, is None or can take a result of this dtype and shape."""
    if out is not None:
        check_target(name, out, dtype, False)
        if out.shape != shape:
            raise shape_mismatch(name, out.shape, shape)


@cython.final
@cython.no_gc
@cython.freelist(4)
cdef class Call:
    cdef str name
    cdef object coercion  # The module that makes arrays of whatever else holds numbers.
    cdef Settings settings
    cdef Engine engine  # None if the call is for another backend.
    cdef object out  # None, or an array here or on a device.
    cdef bint gives_scalar  # A result without axes is to be a NumPy scalar.
    cdef list kept
    # For each operand. The views have room for the result's too. They and the scalars lie on the caller's stack, since
    # clearing them would take a twentieth of a small call.
    cdef View* views
    cdef int codes[MOST_OPERANDS]
    cdef PyObject* values[MOST_OPERANDS]  # An array here or on a device, a NumPy scalar, or a Python number.
    cdef Scalar* scalars
    cdef Scalar result

    cdef keep(self, x):
        if self.kept is None:
            self.kept = []
        self.kept.append(x)
        return x

    cdef inline int read(self, int k, x, bint may_be_weak) except -1:
        cdef int code = plain_type(x)
        self.values[k] = <PyObject*>x
        if code < 0:
            return self.read_other(k, x, may_be_weak)
        set_view(&self.views[k], <cnp.ndarray>x, <DType>code)
        self.codes[k] = code
        return 0

    cdef int read_other(self, int k, x, bint may_be_weak) except -1:
        cdef int code = number_code(x)
        if code >= 0 and may_be_weak:
            self.views[k], self.codes[k] = scalar_view(&self.scalars[k], native.kBool), FIRST_NUMBER + code
            return 0
        code = known_type(PyArray_DescrFromScalar(x).type_num) if is_numpy_scalar(x) else -1
        if code >= 0 and code != native.kBFloat16:  # For another package's type, NumPy would store an address.
            PyArray_ScalarAsCtype(x, &self.scalars[k])
            self.views[k], self.codes[k] = scalar_view(&self.scalars[k], <DType>code), code
            return 0
        array = self.keep(self.coercion.to_operand(self.name, x))
        self.values[k] = <PyObject*>array
        if not cnp.PyArray_Check(array):
            self.engine, array = None, self.keep(outline_of(array))
        self.views[k] = view_of(array)
        self.codes[k] = self.views[k].dtype
        return 0

    cdef inline bint is_weak(self, int k) noexcept:
        return self.codes[k] >= FIRST_NUMBER

    cdef inline bint is_placed(self, int k):
        x = <object>self.values[k]
        return not (cnp.PyArray_Check(x) or self.is_weak(k) or is_numpy_scalar(x))

    cdef type_of(self, int k):
        """As `promotion` takes it."""
        return dtypes.NUMBERS[self.codes[k] - FIRST_NUMBER] if self.is_weak(k) else numpy_dtype(self.codes[k])

    cdef int settle(self, int k, DType dtype) except -1:
        """Gives a Python number its type. Any other single value here takes it too, which saves a buffer."""
        cdef Scalar value
        if self.is_weak(k):
            number = <object>self.values[k]
            store_number(&value, dtype, number != 0 if dtype == native.kBool else number)
        elif self.views[k].ndim == 0 and self.views[k].dtype != dtype and not self.is_placed(k):
            native.cast_scalar(default_engine.kernels[0], self.views[k], dtype, <char*>&value)
        else:
            return 0
        self.scalars[k] = value
        self.views[k] = scalar_view(&self.scalars[k], dtype)
        return 0

    cdef operand(self, int k):
        """As a backend takes it. A Python number must have been settled."""
        if self.views[k].data == <char*>&self.scalars[k]:
            return array_of(&self.scalars[k], numpy_dtype(self.views[k].dtype))
        return <object>self.values[k]

    cdef int require_scalar(self, int k, str parameter) except -1:
        if self.views[k].ndim:
            shape = shape_of(self.views[k])
            raise ValueError(
                f"{self.name}: {parameter} must be a scalar, but has shape {shape}; did you mean tc.multiply?"
            )
        return 0

    cdef int check_out(self, cnp.dtype dtype, Shape* shape, bint may_grow, bint is_natural) except -1:
        """If the result `may_grow`, it broadcasts to `out`, as an elementwise one does in NumPy."""
        cdef cnp.ndarray out = self.out if cnp.PyArray_Check(self.out) else outline_of(self.out)
        cdef int ndim = cnp.PyArray_NDIM(out)
        cdef Index* extents = <Index*>cnp.PyArray_DIMS(out)
        check_target(self.name, self.out, dtype, is_natural)
        if may_grow and broadcasts_to(shape.ndim, shape.extents, ndim, extents):
            shape.ndim = ndim
            memcpy(shape.extents, extents, ndim * sizeof(Index))
        elif ndim != shape.ndim or memcmp(extents, shape.extents, ndim * sizeof(Index)):
            raise shape_mismatch(self.name, as_tuple(ndim, extents), as_tuple(shape.ndim, shape.extents))
        return 0

    cdef cnp.ndarray open_result(self, cnp.dtype dtype, const Shape* shape, int count, int read_anywhere):
        """Makes the view after the first `count` the one to write to. Returns its array, or None for a scalar."""
        if shape.ndim == 0 and self.gives_scalar and dtype.type_num != cnp.NPY_VOID:
            self.views[count] = scalar_view(&self.result, dtype_of(dtype))
            return None
        cdef cnp.ndarray result = place_for(self.out, dtype, shape, self.views, count, read_anywhere)
        set_any_view(&self.views[count], result)
        return result

    cdef close_result(self, cnp.ndarray result, cnp.dtype dtype):
        if result is None:
            return PyArray_Scalar(&self.result, dtype, NULL)
        if self.out is not None and result is not self.out:
            self.engine.assign(result, self.out)
        return result
