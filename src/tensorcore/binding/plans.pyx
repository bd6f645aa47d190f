"""Remembers how to run a plain call, so that only the first of its kind runs any Python."""

cimport cython

from tensorcore.binding.capi cimport PyObject_Vectorcall
from tensorcore.binding.sharing cimport store_shared

cdef Py_ssize_t MOST_PLANS = 4096


@cython.final
cdef class Entry:
    pass


@cython.final
cdef class Plans:
    """`make` is given some of a call's arguments. It returns a plan, or None if the call is to be declined.

    No entry is ever removed or replaced, so `recent` needs no references of its own, and any thread may change it.
    """

    def __init__(self, make):
        self.make, self.known = make, {}

    cdef look_up(self, uint64_t key, PyObject** arguments, int count):
        cdef Entry entry = self.known.get(key)
        if entry is None:
            entry = Entry()
            entry.key, entry.plan = key, PyObject_Vectorcall(self.make, arguments, count, NULL)
            if len(self.known) >= MOST_PLANS:
                return entry.plan
            entry = self.known.setdefault(key, entry)
        store_shared(&self.recent[place_of(key)], <PyObject*>entry)
        return entry.plan
