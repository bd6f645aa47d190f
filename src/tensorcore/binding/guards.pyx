"""Tells whether a value that a fused function took from outside is still the one that was traced."""

import operator
import types

cimport cython
cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.function cimport PyFunction_Check, PyFunction_GetCode
from cpython.object cimport PyObject
from libc.string cimport memcmp

from tensorcore.binding.sharing cimport item_or

cnp.import_array()

# What a guard reads where the name, attribute or item does not exist.
MISSING = object()

cdef object missing = MISSING, get_attribute = getattr, get_item = operator.getitem, get_key = vars(dict)["get"]
cdef frozenset EQUAL_BY_VALUE = frozenset({int, str, bytes, types.MethodType, types.BuiltinMethodType})


cdef bint is_same(a, b) except -1:
    """Whether a trace could not tell `a` from `b`. So 1 is not 1.0, and 0.0 is not -0.0, but a NaN is itself."""
    cdef double x, y
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if type(a) is float:
        x, y = PyFloat_AS_DOUBLE(a), PyFloat_AS_DOUBLE(b)
        return memcmp(&x, &y, sizeof(double)) == 0
    if type(a) in EQUAL_BY_VALUE or isinstance(a, cnp.dtype):
        return a == b
    if isinstance(a, tuple):
        if len(<tuple>a) != len(<tuple>b):
            return False
        for i in range(len(<tuple>a)):
            if not is_same((<tuple>a)[i], (<tuple>b)[i]):
                return False
        return True
    if type(a) is complex:
        return is_same(a.real, b.real) and is_same(a.imag, b.imag)
    return isinstance(a, cnp.generic) and a.tobytes() == b.tobytes()


cpdef follow(value, tuple steps):
    """What `steps` lead to from `value`. A step is a function of a value and a key, and that key.

    The step `dict.get` gives MISSING for an absent key, as does any step that raises.
    """
    cdef tuple step
    try:
        for step in steps:
            how, key = step[0], step[1]
            if how is get_attribute:
                value = getattr(value, key)
            elif how is get_key and isinstance(value, dict):
                value = item_or(value, key, missing)
            elif how is get_item or how is get_key:
                value = value[key]
            else:
                value = how(value, key)
    except Exception:
        return missing
    return value


@cython.final
cdef class Guard:
    """Holds for as long as `steps` lead from `owner` to `value`."""

    def __init__(self, owner, tuple steps not None, value):
        self.owner, self.steps, self.value = owner, steps, value
        self.is_of_code = PyFunction_Check(owner) and steps == ((getattr, "__code__"),)

    cpdef bint holds(self) except -1:
        if self.is_of_code:  # Every function has this guard, even one that takes nothing from outside.
            return PyFunction_GetCode(self.owner) == <PyObject*>self.value
        return is_same(follow(self.owner, self.steps), self.value)
