"""A public operation as a callable object, which unwraps tensors and offers a plain call to compiled code."""

import inspect

import numpy as np

cimport cython
cimport numpy as cnp
from libc.string cimport memcpy

from tensorcore.binding.capi cimport (
    PyMethod_New, PyObject_Vectorcall, PyTuple_GET_SIZE, PyVectorcall_Call, PyVectorcall_NARGS,
)
from tensorcore.binding.holder cimport Holder, Wrapper, held_like, is_on_cpu
from tensorcore.binding.settings cimport open_call
from tensorcore.binding.views cimport NOT_PLAIN, is_inexact, is_numpy_scalar, is_python_number, read_array, spelled_like

from tensorcore.spec.dtypes import UnsupportedError

cnp.import_array()


cdef extern from *:
    """
    // A function that Cython compiles with *args and **kwargs builds a tuple and a dict for each call, which takes a
    // fifth of the time of a small operation. Cython has no spelling for the protocol that avoids them.
    static void enable_vectorcall(PyObject* instance, void* slot) {
      Py_TYPE(instance)->tp_vectorcall_offset = static_cast<char*>(slot) - reinterpret_cast<char*>(instance);
      Py_TYPE(instance)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }

    // Python then passes the instance as the first argument, and makes no bound method for each use.
    static void enable_method_calls(PyObject* instance) { Py_TYPE(instance)->tp_flags |= Py_TPFLAGS_METHOD_DESCRIPTOR; }
    """
    void enable_vectorcall(object instance, void* slot)
    void enable_method_calls(object instance)


cdef enum:
    MOST_ARGUMENTS = 144  # More than any operation takes.

cdef object REQUIRED = inspect.Parameter.empty, WIDE_INTEGER = np.void


cdef class Operation:
    """`function` is the whole operation, for arrays in place of tensors. It gives an array even without axes.

    A subclass is a short cut: its `take` runs a plain call on the CPU, and declines any other without a word.
    """

    def __init__(self, function, tuple own=(), *, bint gives_arrays=False, bint gives_positions=False):
        # `inspect.signature` would take most of the time of the package's import.
        code = function.__code__
        listed = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        self.positional, self.is_variadic = code.co_argcount, code.co_flags & inspect.CO_VARARGS
        self.required = self.positional - len(function.__defaults__ or ())
        defaults = dict.fromkeys(listed, REQUIRED)
        defaults.update(zip(listed[self.required :], function.__defaults__ or ()), **function.__kwdefaults__ or {})
        order = list(dict.fromkeys(("out", "backend", "dtype", *own, *listed)))
        if len(order) > MOST_PARAMETERS:
            raise ValueError(f"{function.__name__} has more parameters than an operation may")
        self.function, self.parameters, self.slot_count = function, listed, len(order)
        self.defaults = tuple([defaults.get(name) for name in order])
        for i in range(len(order)):
            self.default_slots[i] = <PyObject*>self.defaults[i]
        self.gives_arrays, self.gives_positions = gives_arrays, gives_positions
        for i, name in enumerate(listed):
            self.slots[i] = order.index(name)
        self.entry = <void*>call_operation
        enable_vectorcall(self, &self.entry)

    def __call__(self, *args, **kwargs):
        return PyVectorcall_Call(self, args, kwargs)

    # These make it bind, pickle and print as a function does.

    def __get__(self, instance, owner):
        return self if instance is None else PyMethod_New(self, instance)

    def __reduce__(self):
        return self.__qualname__

    def __repr__(self):
        return f"<function {self.__qualname__}>"

    cdef int position_of(self, name) except -2:
        for i in range(len(self.parameters)):
            if self.parameters[i] is name:
                return i
        return self.parameters.index(name) if name in self.parameters else -1

    cdef bint parse(self, PyObject** args, Py_ssize_t given, tuple names, PyObject** slots) except -1:
        """Says whether the arguments fit the signature. The keywords' values follow the others in `args`."""
        cdef int i, position
        memcpy(slots, self.default_slots, sizeof(self.default_slots))
        if given > self.positional:
            return False
        for i in range(given):
            slots[self.slots[i]] = args[i]
        for i in range(0 if names is None else len(names)):
            position = self.position_of(names[i])
            if position < given:
                return False
            slots[self.slots[position]] = args[given + i]
        for i in range(given, self.required):
            if slots[self.slots[i]] == <PyObject*>REQUIRED:
                return False
        return True

    cdef take(self, PythonCall* call, Kernels kernels, Arguments* arguments):
        """The result, or anything if there is an `out`, or NotImplemented."""
        return NotImplemented

    cdef answer(self, PyObject** args, Py_ssize_t given, PyObject* names):
        cdef Arguments arguments
        cdef PythonCall call
        cdef Py_ssize_t skipped = given if self.is_variadic else 0
        arguments.by_position, arguments.given, arguments.has_names = args, given, names != NULL
        cdef bint fits = self.parse(args + skipped, given - skipped, <tuple>names if names else None, arguments.slots)
        out = <object>arguments.slots[OUT]
        call.allows_scalar = out is None and not self.gives_arrays
        result = NotImplemented
        if fits and arguments.slots[BACKEND] == <PyObject*>None:
            kernels = open_call(&call, None)
            if kernels is not None:
                result = self.take(&call, kernels, &arguments)
        if result is NotImplemented:
            result = PyObject_Vectorcall(self.function, args, given, names)
        if out is not None and out is not Ellipsis:
            return out
        if call.allows_scalar and cnp.PyArray_CheckExact(result) and cnp.PyArray_NDIM(<cnp.ndarray>result) == 0:
            result = result[()]
        if self.gives_positions or is_inexact(result):
            return result
        if arguments.slots[DTYPE] == <PyObject*>None:
            return spelled_like(result, args, given)
        dtype = np.dtype(<object>arguments.slots[DTYPE])
        arguments.slots[DTYPE] = <PyObject*>dtype
        return spelled_like(result, &arguments.slots[DTYPE], 1)


cdef bint open_out(PythonCall* call, PyObject* out, DType dtype) noexcept:
    """Says whether the argument `out` is none, or a plain array that can take a result of this type as it is."""
    if out == <PyObject*>None or out == <PyObject*>Ellipsis:
        return True
    call.has_out = True
    if read_array(out, &call.out) == NOT_PLAIN:
        return False
    return call.out.dtype == dtype and cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out)


cdef call_with_wrappers(Operation operation, PyObject** args, Py_ssize_t given, PyObject* names, Py_ssize_t count):
    cdef PyObject* unwrapped[MOST_ARGUMENTS]
    cdef Holder like = None
    for k in range(count):
        x = <object>args[k]
        unwrapped[k] = args[k]
        if is_on_cpu(x):
            like = <Holder>x
            unwrapped[k] = <PyObject*>like._data
        elif isinstance(x, Wrapper):
            keywords = {name: <object>args[given + i] for i, name in enumerate(<tuple>names if names else ())}
            return x._dispatch(operation, tuple([<object>args[i] for i in range(given)]), keywords)
    result = operation.answer(unwrapped, given, names)
    for k in range(count - 1, -1, -1):
        if unwrapped[k] == <PyObject*>result:  # It was given as `out`.
            return <object>args[k]
    return held_like(like, result) if cnp.PyArray_CheckExact(result) or is_numpy_scalar(result) else result


cdef call_operation(Operation operation, PyObject** args, size_t count_and_flag, PyObject* names):
    cdef Py_ssize_t given = PyVectorcall_NARGS(count_and_flag)
    cdef Py_ssize_t count = given + (PyTuple_GET_SIZE(names) if names else 0)
    for k in range(count if count <= MOST_ARGUMENTS else 0):
        if not cnp.PyArray_CheckExact(<object>args[k]) and isinstance(<object>args[k], Wrapper):
            return call_with_wrappers(operation, args, given, names, count)
    result = operation.answer(args, given, names)
    return int(result["high"]) * 2**64 + int(result["low"]) if type(result) is WIDE_INTEGER else result


@cython.final
cdef class Operator:
    """A Python operator of tensors. `method` says what it means, and takes the uses that are not plain."""

    cdef void* entry
    cdef Operation operation
    cdef object method
    cdef bint reflected, in_place

    def __init__(self, Operation operation, method, bint reflected, bint in_place):
        self.operation, self.method, self.reflected, self.in_place = operation, method, reflected, in_place
        self.entry = <void*>call_operator
        enable_vectorcall(self, &self.entry)
        enable_method_calls(self)

    def __call__(self, *args):
        return PyVectorcall_Call(self, args, {})

    def __get__(self, instance, owner):
        return self if instance is None else PyMethod_New(self, instance)


cdef inline bint is_plain(x) noexcept:
    return cnp.PyArray_CheckExact(x) or is_python_number(x) or is_on_cpu(x) or is_numpy_scalar(x)


cdef call_operator(Operator operator, PyObject** args, size_t count_and_flag, PyObject* names):
    cdef PyObject* ordered[3]
    cdef Py_ssize_t count = PyVectorcall_NARGS(count_and_flag)
    cdef Operation operation = operator.operation
    # The positional parameters are the operands and `out`.
    if count == operation.positional - 1 and is_on_cpu(<object>args[0]) and is_plain(<object>args[count - 1]):
        ordered[<int>operator.reflected] = ordered[count] = args[0]
        ordered[count - 1 - operator.reflected] = args[count - 1]
        count += operator.in_place and not (<Holder>args[0])._is_scalar
        try:
            return call_with_wrappers(operation, ordered, count, NULL, count)
        except (UnsupportedError, OverflowError):
            pass
    return PyObject_Vectorcall(operator.method, args, count_and_flag, names)
