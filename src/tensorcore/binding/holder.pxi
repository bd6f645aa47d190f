# The storage of a tensor, kept here so that a call on CPU tensors unwraps and wraps them without running any Python.
from cpython.object cimport PyObject_TypeCheck


cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyGenericArrType_Type
    object PyArray_FromScalar(object, void*)


cdef tuple EMPTY = ()


cdef class Wrapper:
    """The base of what stands for an array. A subclass has `_dispatch(operation, args, kwargs)`, which takes over a
    call that has one of them among its arguments."""


cdef class Holder(Wrapper):
    """The base of tensors. Only one whose `_data` is on a device needs `_dispatch`.

    A subclass has `_select(index)` and `_store(index, values)`, for the indexing that is not done here.
    """

    cdef public object _data
    cdef public object _base
    cdef public bint _is_scalar  # NumPy would have a scalar here, not an array without axes.

    def __getitem__(self, index):
        cdef Holder found
        plain = plain_index(index)
        if plain is NotImplemented or plain_type(self._data) < 0 or self._is_scalar:
            return self._select(index)
        result = self._data[plain]
        found = held_like(self, result)
        if not found._is_scalar and is_view_of(<cnp.ndarray>result, <cnp.ndarray>self._data):
            found._base = self if self._base is None else self._base
        return found

    def __setitem__(self, index, values):
        cdef int dtype = plain_type(self._data)
        plain, value = plain_index(index), values._data if is_on_cpu(values) else values
        if plain is NotImplemented or dtype < 0 or dtype == native.kBFloat16 or not is_single(value):
            self._store(index, values)
        else:
            self._data[plain] = value


cdef inline bint is_on_cpu(x) noexcept:
    return isinstance(x, Holder) and cnp.PyArray_CheckExact((<Holder>x)._data)


cdef inline bint is_numpy_scalar(x) noexcept:
    return PyObject_TypeCheck(x, &PyGenericArrType_Type)


cdef inline bint is_single(x) noexcept:
    if cnp.PyArray_CheckExact(x):
        return cnp.PyArray_NDIM(<cnp.ndarray>x) == 0
    return number_code(x) >= 0 or is_numpy_scalar(x)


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
            parts = [plain_part(part) for part in <tuple>index]
            for part in parts:
                if part is NotImplemented:
                    return part
            return tuple(parts)
    return index


cdef Holder held_like(Holder like, result):
    """An array or a NumPy scalar, in a new holder of the same class."""
    cdef Holder holder = <Holder>(<PyTypeObject*>Holder).tp_new(type(like), <PyObject*>EMPTY, NULL)
    holder._is_scalar = not cnp.PyArray_CheckExact(result)
    holder._data = PyArray_FromScalar(result, NULL) if holder._is_scalar else result
    return holder
