# A Python operator of tensors. On the CPU, with a plain operand, it calls its operation without running any Python.


cdef extern from *:
    """
    // Python then passes the instance as the first argument, and makes no bound method for each use.
    static void enable_method_calls(PyObject* instance) { Py_TYPE(instance)->tp_flags |= Py_TPFLAGS_METHOD_DESCRIPTOR; }
    """
    void enable_method_calls(object instance)


@cython.final
cdef class Operator:
    """`method` says what it means, and takes the uses that are not plain."""

    cdef void* entry
    cdef Operation operation
    cdef object method
    cdef bint reflected, in_place

    def __init__(self, Operation operation, method, bint reflected, bint in_place):
        self.operation, self.method = operation, method
        self.reflected, self.in_place = reflected, in_place
        self.entry = <void*>call_operator
        enable_vectorcall(self, &self.entry)
        enable_method_calls(self)

    def __call__(self, *args):
        return PyVectorcall_Call(self, args, {})

    def __get__(self, instance, owner):
        return self if instance is None else PyMethod_New(self, instance)


cdef inline bint is_plain(x) noexcept:
    return cnp.PyArray_CheckExact(x) or number_code(x) >= 0 or is_on_cpu(x) or is_numpy_scalar(x)


cdef call_operator(Operator operator, PyObject** args, size_t count_and_flag, PyObject* keywords):
    cdef PyObject* slots[MOST_PARAMETERS]
    cdef Py_ssize_t count = PyVectorcall_NARGS(count_and_flag)
    cdef Operation operation = operator.operation
    cdef Holder tensor
    # The positional parameters are the operands and `out`.
    if count == operation.positional - 1 and is_on_cpu(<object>args[0]) and is_plain(<object>args[count - 1]):
        tensor = <Holder>args[0]
        operation.clear(slots)
        slots[OWN + operator.reflected] = args[0]
        slots[OWN + (count - 1) - operator.reflected] = args[count - 1]
        if operator.in_place and not tensor._is_scalar:
            slots[OUT] = args[0]
        try:
            return operation.answer(slots, tensor)
        except (UnsupportedError, OverflowError):
            pass
    return PyObject_Vectorcall(operator.method, args, count_and_flag, keywords)
