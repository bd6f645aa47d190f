cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from tensorcore.binding.sharing cimport load_shared

cdef enum:
    RECENT_BITS = 4
    RECENT_PLANS = 16


@cython.final
cdef class Entry:
    cdef uint64_t key
    cdef object plan


@cython.final
cdef class Plans:
    cdef object make
    cdef dict known
    cdef PyObject* recent[RECENT_PLANS]

    cdef look_up(self, uint64_t key, PyObject** arguments, int count)


cdef inline int place_of(uint64_t key) noexcept:
    return key * <uint64_t>0x9E3779B97F4A7C15ULL >> (64 - RECENT_BITS)


cdef inline plan_for(Plans plans, uint64_t key, PyObject** arguments, int count):
    """`key` tells apart all the `arguments` that have different plans."""
    cdef PyObject* entry = load_shared(&plans.recent[place_of(key)])
    if entry != NULL and (<Entry>entry).key == key:
        return (<Entry>entry).plan
    return plans.look_up(key, arguments, count)
