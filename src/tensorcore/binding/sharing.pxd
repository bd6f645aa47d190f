# Reads what another thread may be changing, in a Python that has no GIL. With a GIL, each of these is a plain read.
#
# Cython reads an attribute, an item of a list or the result of `dict.get` first, and takes its reference afterwards.
# In between, another thread could replace the object and so free it. Whatever threads share must therefore be set
# before it is shared, be kept alive for good, or be read by one of these functions or in a critical section.
from cpython.object cimport PyObject


cdef extern from *:
    """
    inline PyObject* item_or(PyObject* table, PyObject* key, PyObject* absent) {
    #ifdef Py_GIL_DISABLED
      PyObject* found;
      return PyDict_GetItemRef(table, key, &found) == 0 ? Py_NewRef(absent) : found;
    #else
      PyObject* found = PyDict_GetItemWithError(table, key);
      return found ? Py_NewRef(found) : PyErr_Occurred() ? nullptr : Py_NewRef(absent);
    #endif
    }

    #ifdef Py_GIL_DISABLED
    inline PyObject* load_shared(PyObject** place) { return __atomic_load_n(place, __ATOMIC_ACQUIRE); }
    inline void store_shared(PyObject** place, PyObject* x) { __atomic_store_n(place, x, __ATOMIC_RELEASE); }
    #else
    inline PyObject* load_shared(PyObject** place) { return *place; }
    inline void store_shared(PyObject** place, PyObject* x) { *place = x; }
    #endif
    """
    # As `dict.get`, for a dict whose values may be removed or replaced.
    object item_or(object table, object key, object absent)
    # For a pointer to an object that something else keeps alive. A thread that loads it sees the whole object.
    PyObject* load_shared(PyObject** place) nogil
    void store_shared(PyObject** place, PyObject* x)
