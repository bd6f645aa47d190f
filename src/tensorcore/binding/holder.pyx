"""The storage of a tensor, kept here so that a call on CPU tensors unwraps and wraps them without running Python."""

from cpython.object cimport PyTypeObject

from tensorcore.binding cimport capi
from tensorcore.binding.native cimport View
from tensorcore.binding.views cimport BFLOAT16, NOT_PLAIN, is_numpy_scalar, is_python_number, read_array

cnp.import_array()

cdef tuple EMPTY = ()


cdef class Wrapper:
    """The base of what stands for an array. A subclass has `_dispatch(operation, args, kwargs)`, which takes over a
    call that has one of them among its arguments."""


cdef class Holder(Wrapper):
    """The base of tensors. Only one whose `_data` is on a device needs `_dispatch`.

    A subclass has `_select(index)` and `_store(index, values)`, for the indexing that is not done here.
    """

    def __getitem__(self, index):
        cdef View view
        plain = plain_index(index)
        if plain is NotImplemented or read_array(<PyObject*>self._data, &view) == NOT_PLAIN or self._is_scalar:
            return self._select(index)
        return held_like(self, self._data[plain])

    def __setitem__(self, index, values):
        cdef View view
        cdef int code = read_array(<PyObject*>self._data, &view)
        plain, value = plain_index(index), values._data if is_on_cpu(values) else values
        if plain is NotImplemented or code in (NOT_PLAIN, BFLOAT16) or not is_single(value):
            self._store(index, values)
        else:
            self._data[plain] = value


cdef inline bint is_single(x) noexcept:
    if cnp.PyArray_CheckExact(x):
        return cnp.PyArray_NDIM(<cnp.ndarray>x) == 0
    return is_python_number(x) or is_numpy_scalar(x)


cdef inline bint is_view_of(cnp.ndarray result, cnp.ndarray data) noexcept:
    cdef PyObject* base = cnp.PyArray_BASE(result)
    return base != NULL and (base == <PyObject*>data or base == cnp.PyArray_BASE(data))


cdef plain_part(part):
    if not isinstance(part, Holder):
        return part
    if not is_on_cpu(part):
        return NotImplemented
    return part._data if cnp.PyArray_NDIM(part._data) else part._data[()]


cdef plain_index(index):
    """`index` with arrays in place of its tensors, or NotImplemented if one of those is on a device."""
    if type(index) is not tuple:
        return plain_part(index)
    for part in <tuple>index:
        if isinstance(part, Holder):
            parts = [plain_part(given) for given in <tuple>index]
            return NotImplemented if any([plain is NotImplemented for plain in parts]) else tuple(parts)
    return index


cdef Holder held_like(Holder like, result):
    """An array or a NumPy scalar, in a new holder of the same class as one on the CPU."""
    cdef Holder holder = <Holder>(<PyTypeObject*>Holder).tp_new(type(like), <PyObject*>EMPTY, NULL)
    holder._is_scalar = not cnp.PyArray_CheckExact(result)
    holder._data = capi.PyArray_FromScalar(result, NULL) if holder._is_scalar else result
    if not holder._is_scalar and is_view_of(<cnp.ndarray>result, <cnp.ndarray>like._data):
        holder._base = like if like._base is None else like._base
    return holder
