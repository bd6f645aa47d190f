# Finds the program for the arguments of a call to a fused function.
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize

# In a signature it stands in place of the number of axes, for a NumPy scalar.
cdef char NUMPY_SCALAR = 127


class NumberTypeChanged(Exception):
    """Python's arithmetic gave a number of another type than the one traced. Nothing has been written."""


cdef bytes signature_key(Engine engine, list values):
    """The kernels, and each argument's type and number of axes, or a bool's value; None if an argument is not plain.

    NumPy's scalars among `values` are replaced by arrays.
    """
    cdef Py_ssize_t i
    cdef int code
    cdef bytes key = PyBytes_FromStringAndSize(NULL, sizeof(engine.kernels) + 2 * len(values))
    cdef char* codes = PyBytes_AS_STRING(key) + sizeof(engine.kernels)
    memcpy(PyBytes_AS_STRING(key), &engine.kernels, sizeof(engine.kernels))
    for i in range(len(values)):
        x = values[i]
        if cnp.PyArray_CheckExact(x):
            codes[2 * i + 1] = cnp.PyArray_NDIM(<cnp.ndarray>x)
        else:
            code = number_code(x)
            if code >= 0:
                codes[2 * i], codes[2 * i + 1] = native.kDTypeCount + code, x is True
                continue
            if not cnp.PyArray_CheckScalar(x) or cnp.PyArray_Check(x):
                return None
            values[i] = x = cnp.PyArray_FROM_O(x)
            codes[2 * i + 1] = NUMPY_SCALAR
        code = known_type(cnp.PyArray_TYPE(<cnp.ndarray>x))
        if code < 0:
            return None
        codes[2 * i] = code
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
        return all_hold(guards)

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
        cdef Settings settings = current_settings()
        cdef bint on_cpu = settings.backend is None or settings.engine is not None
        out = kwargs.get("out")
        if on_cpu and len(kwargs) == (out is not None) and (out is None or cnp.PyArray_CheckExact(out)):
            result = self._run(list(args), (), out)
            if result is not None:
                return result
        return self._call(args, kwargs.copy())

    cpdef _run(self, list values, tuple names, out):
        """The last values are the keywords `names`. Returns None if one is no plain array, scalar or number."""
        cdef Settings settings = current_settings()
        cdef Engine engine = default_engine if settings.engine is None else settings.engine
        key = signature_key(engine, values)
        if key is None:
            return None
        cdef object full_key = (key, names) if names else key
        program = item_or(self._programs, full_key, None)
        if program is None:
            program = self._compile(full_key, with_numpy_scalars(values, key), names, engine)
        return (<Program?>program).run(engine, settings, values, out, True)
