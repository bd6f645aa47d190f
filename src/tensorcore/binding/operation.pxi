# A public operation as a callable object. It finds its arguments, unwraps tensors, and wraps the result.
import inspect


cdef extern from *:
    """
    // A function that Cython compiles with *args and **kwargs builds a tuple and a dict for each call, which takes a
    // fifth of the time of a small operation. Cython has no spelling for the protocol that avoids them.
    static void enable_vectorcall(PyObject* instance, void* slot) {
      Py_TYPE(instance)->tp_vectorcall_offset = static_cast<char*>(slot) - reinterpret_cast<char*>(instance);
      Py_TYPE(instance)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }

    static inline double* value_of_float(PyObject* x) { return &reinterpret_cast<PyFloatObject*>(x)->ob_fval; }
    """
    double* value_of_float(PyObject* x)
    void enable_vectorcall(object instance, void* slot)
    object PyMethod_New(object function, object instance)
    Py_ssize_t PyVectorcall_NARGS(size_t count_and_flag)
    object PyVectorcall_Call(object function, tuple args, dict kwargs)
    object PyObject_Vectorcall(object function, PyObject** args, size_t count_and_flag, PyObject* names)


cdef enum:
    MOST_PARAMETERS = 12
    # Each argument has a slot. These come first, and a subclass names the others.
    OUT = 0
    BACKEND = 1
    DTYPE = 2
    OWN = 3

cdef object REQUIRED = inspect.Parameter.empty, FLOAT64 = np.float64


cdef class Operation:
    """Has the signature of `function`. This class calls the function, with arrays in place of tensors and with `out`
    an array or None. A subclass does the work itself.

    `coercion` has `to_operand(name, x)`, `to_target(name, out)` and `to_pyint(array)`.
    """

    cdef void* entry
    cdef readonly str _name
    cdef object function, coercion
    cdef tuple parameters, defaults
    cdef int positional, slot_count
    cdef int slots[MOST_PARAMETERS]  # For each parameter.
    cdef dict __dict__
    cdef object __weakref__

    def __init__(self, function, coercion, tuple own=()):
        listed = inspect.signature(function).parameters
        order = list(dict.fromkeys(("out", "backend", "dtype", *own, *listed)))
        if len(order) > MOST_PARAMETERS:
            raise ValueError(f"{function.__name__} has more parameters than an operation may")
        self._name, self.function, self.coercion = function.__name__, function, coercion
        self.parameters, self.slot_count = tuple(listed), len(order)
        self.defaults = tuple([listed[name].default if name in listed else None for name in order])
        self.positional = function.__code__.co_argcount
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

    cdef inline void clear(self, PyObject** slots) noexcept:
        for slot in range(self.slot_count):
            slots[slot] = <PyObject*>self.defaults[slot]

    cdef int position_of(self, name) except -2:
        for i in range(len(self.parameters)):
            if self.parameters[i] is name:
                return i
        return self.parameters.index(name) if name in self.parameters else -1

    cdef bint parse(self, PyObject** args, Py_ssize_t given, tuple names, PyObject** slots) except -1:
        """Says whether the arguments fit the signature. The keywords' values follow the others in `args`."""
        cdef int i, position
        if given > self.positional:
            return False
        self.clear(slots)
        for i in range(given):
            slots[self.slots[i]] = args[i]
        for i in range(len(names)):
            position = self.position_of(names[i])
            if position < given:
                return False
            slots[self.slots[position]] = args[given + i]
        for i in range(given, self.positional):
            if slots[self.slots[i]] == <PyObject*>REQUIRED:
                return False
        return True

    cdef answer(self, PyObject** slots, Holder like):
        """The result for arguments whose tensors are all on the CPU. If there are any, `like` is one of them."""
        cdef Call call = Call.__new__(Call)
        cdef View views[MOST_OPERANDS + 1]
        cdef Scalar scalars[MOST_OPERANDS]
        call.views, call.scalars = views, scalars
        out = <object>slots[OUT]
        call.name, call.coercion, call.settings = self._name, self.coercion, current_settings()
        if slots[BACKEND] == <PyObject*>None:
            call.engine = default_engine if call.settings.backend is None else call.settings.engine
        if like is not None:
            for slot in range(self.slot_count):
                if slots[slot] != <PyObject*>None and isinstance(<object>slots[slot], Holder):
                    slots[slot] = <PyObject*>(<Holder>slots[slot])._data
        if out is not None and out is not Ellipsis:
            call.out = <object>slots[OUT]
            if not cnp.PyArray_CheckExact(call.out):
                call.out = self.coercion.to_target(self._name, call.out)
                if not cnp.PyArray_Check(call.out):
                    call.engine = None
        call.gives_scalar = out is None and like is None
        result = self.run(call, slots)
        if call.out is not None:
            return out
        if not cnp.PyArray_CheckExact(result):
            return result if like is None or not is_numpy_scalar(result) else held_like(like, result)
        cdef bint is_scalar = out is None and cnp.PyArray_NDIM(<cnp.ndarray>result) == 0
        if is_scalar and cnp.PyArray_TYPE(<cnp.ndarray>result) == cnp.NPY_VOID:
            return self.coercion.to_pyint(result)
        if like is None:
            return result[()] if is_scalar else result
        like = held_like(like, result)
        like._is_scalar = is_scalar
        return like

    cdef run_again(self, Settings settings, PyObject** args, Py_ssize_t count):
        """For a call with only plain arrays and floats, whose types `run` has last had. Returns None for any other.

        Such a call needs no parsing, coercion or `out`, which would take as long as its arithmetic.
        """

    cdef run(self, Call call, PyObject** slots):
        slots[OUT] = <PyObject*>call.out
        return self.function(**{name: <object>slots[self.slots[i]] for i, name in enumerate(self.parameters)})


cdef inline leading_wrapper(PyObject** args, Py_ssize_t count):
    """The first wrapper that takes the call over, or else any tensor on the CPU, or else None."""
    found = None
    for i in range(count):
        if not cnp.PyArray_CheckExact(<object>args[i]) and isinstance(<object>args[i], Wrapper):
            found = <object>args[i]
            if not is_on_cpu(found):
                break
    return found


cdef dispatch(wrapper, Operation operation, PyObject** args, Py_ssize_t given, tuple names):
    positional = tuple([<object>args[k] for k in range(given)])
    return wrapper._dispatch(operation, positional, {name: <object>args[given + k] for k, name in enumerate(names)})


cdef call_operation(Operation operation, PyObject** args, size_t count_and_flag, PyObject* keywords):
    cdef PyObject* slots[MOST_PARAMETERS]
    cdef Py_ssize_t given = PyVectorcall_NARGS(count_and_flag)
    cdef Settings settings
    if keywords == NULL and default_engine is not None:
        settings = current_settings()
        result = operation.run_again(settings, args, given) if settings.backend is None else None
        if result is not None:
            return result
    cdef tuple names = <tuple>keywords if keywords else EMPTY
    wrapper = leading_wrapper(args, given + len(names))
    if wrapper is not None and not is_on_cpu(wrapper):
        return dispatch(wrapper, operation, args, given, names)
    if not operation.parse(args, given, names, slots):
        return PyObject_Vectorcall(operation.function, args, count_and_flag, keywords)  # Python names the fault.
    return operation.answer(slots, <Holder>wrapper)


@cython.final
cdef class Typing:
    """What the tables say of a call with operands of certain types."""

    cdef uint64_t key
    cdef cnp.dtype result
    cdef DType compute  # Of a reduction.
    # Of an elementwise operation.
    cdef object formula, check
    cdef Code code


@cython.final
cdef class Typings:
    """Remembers them by the operands' codes. A loop mostly wants the last one again.

    None is ever removed or replaced, so `last` needs no reference of its own, and any thread may change it.
    """

    cdef dict known
    cdef PyObject* last

    def __cinit__(self):
        self.known = {}

    cdef inline Typing find(self, uint64_t key):
        cdef PyObject* last = load_shared(&self.last)
        if last != NULL and (<Typing>last).key == key:
            return <Typing>last
        cdef Typing found = self.known.get(key)
        if found is not None:
            store_shared(&self.last, <PyObject*>found)
        return found

    cdef inline Typing repeated(self, PyObject** args, Py_ssize_t count, View* views):
        """The last one, if it is for these plain arrays without `dtype`. It fills in their views.

        A float, Python's or NumPy's, counts as one without axes.
        """
        cdef uint64_t key = ABSENT
        cdef int code
        for k in range(count):
            code = plain_type(<object>args[k])
            if code >= 0:
                set_view(&views[k], <cnp.ndarray>args[k], <DType>code)
            elif type(<object>args[k]) is float or type(<object>args[k]) is FLOAT64:
                views[k] = scalar_view(value_of_float(args[k]), native.kFloat64)
                code = FIRST_NUMBER + number_code(0.0) if type(<object>args[k]) is float else native.kFloat64
            else:
                return None
            key = key << CODE_BITS | code
        cdef PyObject* last = load_shared(&self.last)
        return <Typing>last if last != NULL and (<Typing>last).key == key else None

    cdef int add(self, uint64_t key, Typing typing, cnp.dtype result) except -1:
        typing.key, typing.result = key, result
        self.known.setdefault(key, typing)
        return 0
