# Takes plain ndarrays of one dtype straight to a kernel. Each function returns None for a call that it does not
# recognise, bad calls included, and the facade then does the work or names the fault.
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.string cimport memcpy

cdef cnp.dtype INT64 = cnp.PyArray_DescrFromType(cnp.NPY_INT64)
cdef cnp.dtype UINT64 = cnp.PyArray_DescrFromType(cnp.NPY_UINT64)
for _number in range(cnp.NPY_FLOAT16 + 1):
    if name_of(cnp.PyArray_DescrFromType(_number)) in DTYPES:
        dtype_of(cnp.PyArray_DescrFromType(_number))


cdef inline int plain_type(x) noexcept:
    """The DType of an ndarray that is no subclass and is in native byte order, or -1."""
    if not cnp.PyArray_CheckExact(x) or cnp.PyArray_ISBYTESWAPPED(<cnp.ndarray>x):
        return -1
    return known_type(cnp.PyArray_TYPE(<cnp.ndarray>x))


cdef inline View scalar_view(void* storage, DType dtype) noexcept:
    return View(<char*>storage, dtype, False, 0, NULL, NULL)


cdef bint read_operand(x, cnp.ndarray like, DType dtype, View* view, double* storage) noexcept:
    """Accepts an array of `dtype`, or a Python number that takes that type without question."""
    cdef int overflow = 0, bits = 8 * cnp.PyArray_ITEMSIZE(like)
    cdef long long whole = 0
    cdef float single
    if plain_type(x) == dtype:
        view[0] = plain_view(<cnp.ndarray>x, dtype)
        return True
    view[0] = scalar_view(storage, dtype)
    if type(x) is int:
        whole = PyLong_AsLongLongAndOverflow(x, &overflow)
        if overflow or (dtype == native.kBFloat16 and <long long><double>whole != whole):
            return False
        if cnp.PyArray_ISINTEGER(like):
            memcpy(storage, &whole, 8)
            return (whole >= 0 or cnp.PyArray_ISSIGNED(like)) and whole >> (bits - 1) in (0, -1)
    elif type(x) is not float:
        return False
    storage[0] = <double>whole if type(x) is int else <double>x
    if native.kFloat16 <= dtype:
        view.dtype = native.kFloat64  # The converter rounds it.
        if dtype == native.kFloat32 and 1e-30 < abs(storage[0]) < 1e30:
            single, view.dtype = <float>storage[0], dtype
            memcpy(storage, &single, 4)
        return True
    return False


cdef bint broadcast(const View& a, const View& b, int ignored, int* ndim, Index* shape) noexcept:
    """Broadcasts the shapes but for their last `ignored` axes."""
    cdef int i, a_axes = max(a.ndim - ignored, 0), b_axes = max(b.ndim - ignored, 0)
    cdef Index p, q
    ndim[0] = max(a_axes, b_axes)
    for i in range(1, ndim[0] + 1):
        p = a.shape[a_axes - i] if i <= a_axes else 1
        q = b.shape[b_axes - i] if i <= b_axes else 1
        if p != q and p != 1 and q != 1:
            return False
        shape[ndim[0] - i] = q if p == 1 else p
    return True


cdef bint is_apart(const View& x, cnp.ndarray out, bint may_be_same) noexcept:
    """Whether `x` is clear of `out`, which is C-contiguous, or else is the very same elements."""
    cdef char* start = cnp.PyArray_BYTES(out)
    cdef Index low = 0, high = cnp.PyArray_ITEMSIZE(out)
    cdef bint same = may_be_same and x.data == start and x.ndim == cnp.PyArray_NDIM(out)
    for i in range(x.ndim):
        same = same and x.shape[i] == cnp.PyArray_DIM(out, i) and x.strides[i] == cnp.PyArray_STRIDE(out, i)
        low += min(0, (x.shape[i] - 1) * x.strides[i])
        high += max(0, (x.shape[i] - 1) * x.strides[i])
    return same or x.data + high <= start or x.data + low >= start + cnp.PyArray_NBYTES(out)


cdef bint is_plain_out(out, DType dtype, int ndim, Index* shape, const View& a, const View& b, bint in_place) noexcept:
    if plain_type(out) != dtype or not cnp.PyArray_ISCARRAY(<cnp.ndarray>out):
        return False
    cdef cnp.ndarray array = <cnp.ndarray>out
    return (
        cnp.PyArray_NDIM(array) == ndim
        and cnp.PyArray_CompareLists(cnp.PyArray_DIMS(array), <cnp.npy_intp*>shape, ndim)
        and is_apart(a, array, in_place)
        and is_apart(b, array, in_place)
    )


cdef fast_map(Engine engine, Settings settings, native.MapOp op, left, right, out):
    cdef View a, b
    cdef double storage
    cdef Index shape[native.kMaxDims]
    cdef int ndim
    like = left if cnp.PyArray_CheckExact(left) else right
    cdef int found = plain_type(like)
    cdef DType dtype = <DType>found
    if found < 0 or engine.kernels.map[<int>op][found] == NULL:
        return None
    if not read_operand(left, <cnp.ndarray>like, dtype, &a, &storage):
        return None
    if not read_operand(right, <cnp.ndarray>like, dtype, &b, &storage):
        return None
    if not broadcast(a, b, 0, &ndim, shape) or ndim == 0:
        return None
    if out is None:
        out = allocate_like((<cnp.ndarray>like).descr, ndim, shape, a, b)
    elif not is_plain_out(out, dtype, ndim, shape, a, b, True):
        return None
    engine.run_map(settings, op, dtype, a, b, plain_view(<cnp.ndarray>out, dtype))
    return out


cdef fast_matmul(Engine engine, Settings settings, bint is_dot, left, right, out):
    cdef native.Epilogue nothing
    cdef double storage[2]
    cdef Index shape[native.kMaxDims]
    cdef int ndim, found = plain_type(left)
    if found < 0 or plain_type(right) != found:
        return None
    cdef DType dtype = <DType>found
    cdef View a = plain_view(<cnp.ndarray>left, dtype), b = plain_view(<cnp.ndarray>right, dtype)
    if a.ndim == 0 or b.ndim == 0 or (is_dot and b.ndim > 2):
        return None
    if a.shape[a.ndim - 1] != b.shape[max(b.ndim - 2, 0)] or not broadcast(a, b, 2, &ndim, shape):
        return None
    if a.ndim > 1:
        shape[ndim] = a.shape[a.ndim - 2]
        ndim += 1
    if b.ndim > 1:
        shape[ndim] = b.shape[b.ndim - 1]
        ndim += 1
    if out is not None:
        if not is_plain_out(out, dtype, ndim, shape, a, b, False):
            return None
    elif ndim == 0:
        engine.run_matmul(settings, dtype, a, b, scalar_view(storage, dtype), nothing, NULL)
        return PyArray_Scalar(storage, (<cnp.ndarray>left).descr, NULL)
    else:
        out = allocate((<cnp.ndarray>left).descr, ndim, shape, NULL)
    engine.run_matmul(settings, dtype, a, b, plain_view(<cnp.ndarray>out, dtype), nothing, NULL)
    return out


cdef fast_reduce(Engine engine, Settings settings, native.ReduceOp op, bint mean, array, axis, keepdims):
    cdef native.Reduction reduction
    cdef double storage[2]
    cdef Index shape[native.kMaxDims]
    cdef int i, ndim = 0, found = plain_type(array)
    if found < 0 or type(keepdims) is not bool or (mean and found < native.kFloat16):
        return None
    cdef View x = plain_view(<cnp.ndarray>array, <DType>found)
    cdef cnp.dtype result = (<cnp.ndarray>array).descr
    reduction.op, reduction.compute, reduction.mean = op, x.dtype, mean
    if axis is None:
        reduction.axes = 1 if x.ndim == 1 else ~<uint64_t>0
    elif type(axis) is int and -x.ndim <= axis < x.ndim:
        reduction.axes = <uint64_t>1 << (<int>axis + x.ndim) % x.ndim
    else:
        return None
    for i in range(x.ndim):
        if x.shape[i] == 0:
            return None
        if keepdims is True or not reduction.axes >> i & 1:
            shape[ndim] = 1 if reduction.axes >> i & 1 else x.shape[i]
            ndim += 1
    if op == native.kArgMax or op == native.kArgMin:
        result = INT64
    elif (op == native.kSum or op == native.kProd) and found < native.kFloat16:
        result = UINT64 if cnp.PyArray_ISUNSIGNED(<cnp.ndarray>array) else INT64
        reduction.compute = dtype_of(result)
    if ndim == 0:
        engine.run_reduce(settings, reduction, x, scalar_view(storage, dtype_of(result)))
        return PyArray_Scalar(storage, result, NULL)
    cdef cnp.ndarray out = allocate(result, ndim, shape, NULL)
    engine.run_reduce(settings, reduction, x, plain_view(out, dtype_of(result)))
    return out
