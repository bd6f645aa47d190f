# The storage of a tensor, kept here so that a call on CPU tensors unwraps and wraps them without running any Python.


cdef class Holder:
    cdef public object _data
    cdef public object _base
    cdef public bint _is_scalar  # NumPy would have a scalar here, not an array without axes.

    def _call_on_arrays(self, function, tuple args, dict kwargs):
        """As `call_on_arrays`, if every holder among the arguments has a NumPy array; otherwise NotImplemented."""
        return NotImplemented if holder_among(args, kwargs) is None else call_on_arrays(self, function, args, kwargs)


cdef Holder holder_among(tuple args, dict kwargs):
    """One of the holders among the arguments, or None if there is none or some holder's data is on a device."""
    cdef Holder found = None
    for value in args + tuple(kwargs.values()) if kwargs else args:
        if isinstance(value, Holder):
            found = <Holder>value
            if not cnp.PyArray_CheckExact(found._data):
                return None
    return found


cdef inline unwrapped(value):
    return (<Holder>value)._data if isinstance(value, Holder) else value


cdef call_on_arrays(Holder like, function, tuple args, dict kwargs):
    """Calls `function` with the holders' arrays. A new array or NumPy scalar comes back in a holder like this."""
    cdef Holder wrapped
    cdef tuple plain = tuple([unwrapped(value) for value in args])
    if kwargs:
        result = function(*plain, **{name: unwrapped(value) for name, value in kwargs.items()})
        args += tuple(kwargs.values())
    else:
        result = function(*plain)
    for value in args:
        if result is unwrapped(value):  # It was given as `out`.
            return value
    cdef bint is_scalar = cnp.PyArray_IsAnyScalar(result) and type(result) is not int  # A 128-bit one stays an int.
    if is_scalar:
        result = cnp.PyArray_FROM_O(result)
    if not cnp.PyArray_CheckExact(result):
        return result
    wrapped = Holder.__new__(type(like))
    wrapped._data, wrapped._is_scalar = result, is_scalar
    return wrapped
