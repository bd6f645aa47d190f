"""Finds the program for the arguments of a call to a fused function."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.object cimport PyObject
from libc.string cimport memcpy

from tensorcore.binding.capi cimport PyArray_Scalar
from tensorcore.binding.guards cimport Guard
from tensorcore.binding.native cimport Scalar, View
from tensorcore.binding.program cimport Program
from tensorcore.binding.settings cimport Kernels, PythonCall, open_call
from tensorcore.binding.sharing cimport item_or
from tensorcore.binding.views cimport (
    ABSENT, NOT_PLAIN, PYTHON_INT, is_numpy_scalar, read_operand,
)

cnp.import_array()

# In a signature it stands in place of the number of axes, for a NumPy scalar.
cdef char NUMPY_SCALAR = 127


class NumberTypeChanged(Exception):
    """Python's arithmetic gave a number of another type than the one traced. Nothing has been written."""


cdef bytes signature_key(Kernels kernels, list values):
    """The kernels, and each argument's type and number of axes, or a bool's value; None if an argument is not plain.

    NumPy's scalars among `values` are replaced by arrays.
    """
    cdef View view
    cdef Scalar number
    cdef bytes key = PyBytes_FromStringAndSize(NULL, sizeof(kernels.table) + 2 * len(values))
    cdef signed char* codes = <signed char*>PyBytes_AS_STRING(key) + sizeof(kernels.table)
    memcpy(PyBytes_AS_STRING(key), &kernels.table, sizeof(kernels.table))
    for i in range(len(values)):
        x = values[i]
        if type(x) is bool or type(x) is int:
            codes[2 * i], codes[2 * i + 1] = <int>ABSENT if type(x) is bool else <int>PYTHON_INT, x is True
            continue
        if is_numpy_scalar(x):
            values[i] = cnp.PyArray_FROM_O(x)
        codes[2 * i] = read_operand(<PyObject*>values[i], &view, &number)
        if codes[2 * i] == NOT_PLAIN:
            return None
        codes[2 * i + 1] = view.ndim if x is values[i] else NUMPY_SCALAR
    return key


cdef list with_numpy_scalars(list values, bytes key):
    """The arguments as they were before `signature_key`."""
    cdef bytes axes = key[len(key) - 2 * len(values) + 1::2]
    return [x[()] if count == NUMPY_SCALAR else x for x, count in zip(values, axes)]


cdef class Dispatcher:
    """The base of fused functions. A subclass has `_compile(key, values, names, engine)`, which is to keep
    its program in `_programs`, and `_call(args, kwargs)` for the calls that are not plain.

    Its `_refresh()` is called first if one of its `_guards` fails, and its `_call_variant(args, kwargs)` takes over a
    call that raises NumberTypeChanged.
    """

    cdef readonly dict _programs
    cdef tuple guards

    def __cinit__(self):
        self._programs, self.guards = {}, ()

    def _set_guards(self, guards):
        cdef tuple checked = tuple([<Guard?>guard for guard in guards])
        with cython.critical_section(self):
            self.guards, checked = checked, self.guards  # The old ones are freed outside, since that may run Python.

    cdef inline bint is_fresh(self) except -1:
        with cython.critical_section(self):
            guards = self.guards
        for guard in guards:
            if not (<Guard>guard).holds():
                return False
        return True

    def _is_fresh(self):
        return self.is_fresh()

    def __call__(self, *args, **kwargs):
        if not self.is_fresh():
            self._refresh()
        try:
            return self.call(args, kwargs)
        except NumberTypeChanged:
            pass
        return self._call_variant(args, kwargs)

    cdef call(self, tuple args, dict kwargs):
        out = kwargs.get("out")
        if len(kwargs) == (out is not None) and (out is None or cnp.PyArray_CheckExact(out)):
            result = self._run(list(args), (), out)
            if result is not None:
                return result
        return self._call(args, kwargs.copy())

    cpdef _run(self, list values, tuple names, out):
        """The last values are the keywords `names`. Returns None unless the call is plain, and for the CPU."""
        cdef PythonCall call
        kernels = open_call(&call, None)
        key = None if kernels is None else signature_key(kernels, values)
        if key is None:
            return None
        cdef object full_key = (key, names) if names else key
        cdef Program program = item_or(self._programs, full_key, None)
        if program is None:
            program = self._compile(full_key, with_numpy_scalars(values, key), names, kernels)
        cdef tuple outs = None if out is None else out if type(out) is tuple else (out,)
        cdef list results = program.run(&call, values, outs)
        for i in range(len(results)):
            if program.result_shapes[i].empty() and (outs is None or outs[i] is None):
                results[i] = PyArray_Scalar(cnp.PyArray_DATA(results[i]), (<cnp.ndarray>results[i]).descr, NULL)
        return tuple(results) if program.returns_tuple else results[0]
