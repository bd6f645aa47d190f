# NumPy's dtypes and arrays as the native library sees them.

cdef list TYPE_NAMES = [native.kElementTypes[number].name.decode() for number in range(native.kDTypeCount)]
if TYPE_NAMES != list(dtypes.ELEMENT_TYPES):
    raise ImportError("tensorcore's extension was built from another table of dtypes; run `make generate install`")

# One more than the DType of each NumPy type number that has been seen. Registered types, as bfloat16, start at 256.
cdef enum:
    MOST_TYPE_NUMBERS = 512
cdef unsigned char known_types[MOST_TYPE_NUMBERS]


cdef inline int known_type(int number) noexcept:
    """The DType of a type number, or -1."""
    return known_types[number] - 1 if 0 <= number < MOST_TYPE_NUMBERS else -1


cdef DType dtype_of(cnp.dtype dtype, str operation="tensorcore") except native.kDTypeCount:
    cdef int found = known_type(dtype.type_num)
    if found < 0:
        found = TYPE_NAMES.index(dtypes.name_of(dtypes.element_type(operation, dtype)))
        if dtype.type_num != cnp.NPY_VOID and dtype.type_num < MOST_TYPE_NUMBERS:
            known_types[dtype.type_num] = found + 1
    return <DType>found


for _number in range(cnp.NPY_FLOAT16 + 1):
    if dtypes.is_element_type(cnp.PyArray_DescrFromType(_number)):
        dtype_of(cnp.PyArray_DescrFromType(_number))


# Threads that race to fill a place store the same object, which is never freed.
cdef list numpy_dtypes = [None] * native.kDTypeCount


cdef inline cnp.dtype numpy_dtype(int dtype):
    if numpy_dtypes[dtype] is None:  # bfloat16 may need an import.
        numpy_dtypes[dtype] = dtypes.dtype_named(TYPE_NAMES[dtype])
    return <cnp.dtype>numpy_dtypes[dtype]


cdef inline char kind_of(int dtype) noexcept:
    return native.kElementTypes[dtype].kind


cdef inline int plain_type(x) noexcept:
    """The DType of an ndarray that is no subclass, or -1 if it is none or its dtype has yet to be checked."""
    return known_type(cnp.PyArray_TYPE(<cnp.ndarray>x)) if cnp.PyArray_CheckExact(x) else -1


cdef inline void set_view(View* view, cnp.ndarray x, DType dtype) noexcept:
    """Copying a view that has just been put together would wait for its fields to reach the cache."""
    view.data = cnp.PyArray_BYTES(x)
    view.dtype = dtype
    view.swapped = cnp.PyArray_ISBYTESWAPPED(x)
    view.ndim = cnp.PyArray_NDIM(x)
    view.shape = <Index*>cnp.PyArray_DIMS(x)
    view.strides = <Index*>cnp.PyArray_STRIDES(x)


cdef inline View view_as(cnp.ndarray x, DType dtype) noexcept:
    cdef View view
    set_view(&view, x, dtype)
    return view


cdef inline int set_any_view(View* view, cnp.ndarray x) except -1:
    set_view(view, x, dtype_of(x.descr))
    if cnp.PyArray_TYPE(x) == cnp.NPY_VOID:
        view.swapped = not x.descr.isnative
    return 0


cdef View view_of(cnp.ndarray x) except *:
    cdef View view
    set_any_view(&view, x)
    return view


cdef inline View scalar_view(void* storage, DType dtype) noexcept:
    return View(<char*>storage, dtype, False, 0, NULL, NULL)


cdef inline double size_of(const View& view) noexcept:
    cdef double size = 1
    for i in range(view.ndim):
        size *= view.shape[i]
    return size


cdef struct Shape:
    int ndim
    Index extents[native.kMaxDims]


cdef tuple as_tuple(int ndim, const Index* extents):
    return tuple([extents[i] for i in range(ndim)])


cdef inline tuple shape_of(const View& view):
    return as_tuple(view.ndim, view.shape)


cdef int read_shape(Shape* shape, extents) except -1:
    shape.ndim = len(extents)
    for i in range(shape.ndim):
        shape.extents[i] = extents[i]
    return 0


cdef bint broadcast(Shape* shape, int ndim, const Index* extents) noexcept:
    """Broadcasts `shape` with another, or says that they do not fit."""
    cdef int i, more = ndim - shape.ndim
    cdef Index* own
    if more > 0:
        for i in range(ndim - 1, -1, -1):
            shape.extents[i] = shape.extents[i - more] if i >= more else 1
        shape.ndim = ndim
    own = shape.extents + shape.ndim - ndim
    for i in range(ndim):
        if own[i] == 1:
            own[i] = extents[i]
        elif extents[i] != 1 and extents[i] != own[i]:
            return False
    return True


cdef bint broadcasts_to(int ndim, const Index* extents, int target_ndim, const Index* target) noexcept:
    if ndim > target_ndim:
        return False
    for i in range(ndim):
        if extents[i] != 1 and extents[i] != target[target_ndim - ndim + i]:
            return False
    return True
