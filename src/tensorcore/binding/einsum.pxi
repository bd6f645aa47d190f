# What is special about einsum: any number of operands, views as results, and its own rules for types.

cdef enum:
    ARGUMENTS = OWN
    ORDER = OWN + 1
    CASTING = OWN + 2
    OPTIMIZE = OWN + 3


cdef class EinsumOperation(ContractionOperation):
    def __init__(self, *args):
        ContractionOperation.__init__(self, *args)
        self.entry = <void*>call_einsum

    cdef run(self, Call call, PyObject** slots):
        cdef tuple arguments = <tuple>slots[ARGUMENTS]
        if not arguments or type(arguments[0]) is not str:
            arguments = self.facade.with_subscripts(arguments)
        cdef list operands = [operand_of(call, arguments[k]) for k in range(1, len(arguments))]
        cdef Terms terms = self.terms_of(call, arguments[0], operands)
        order, casting, optimize = <object>slots[ORDER], <object>slots[CASTING], <object>slots[OPTIMIZE]
        if order is not self.defaults[ORDER]:
            order = self.facade.order_named(order, operands)
        path = None if optimize is False or optimize is True else self.facade.given_path(optimize)
        cdef cnp.dtype dtype = self.common_dtype(terms)
        cdef bint is_plain = dtype_code(self._name, <object>slots[DTYPE]) in (ABSENT, <int>dtype_of(dtype))
        is_plain &= casting is self.defaults[CASTING]
        if len(operands) == 1 and terms.labels.kept == terms.labels.ndim and call.out is None:
            if not is_plain:  # NumPy checks that these are well formed, and then ignores them.
                self.facade.check_options(<object>slots[DTYPE], casting)
            return self.view_for(terms, operands[0])
        if not is_plain or (call.out is not None and call.out.dtype is not dtype):
            dtype = self.facade.cast_for_einsum(operands, call.out, <object>slots[DTYPE], casting, optimize)
            terms = self.terms_of(call, arguments[0], operands)
        if call.out is None:
            return self.evaluate(call, terms, operands, dtype, order, path, <object>slots[BACKEND])
        cdef Shape shape = shape_of_result(terms)
        call.check_out(call.out.dtype, &shape, False, False)
        if call.out.dtype == dtype:
            return self.evaluate(call, terms, operands, dtype, "C", path, <object>slots[BACKEND])
        out, call.out = call.out, None
        result = self.evaluate(call, terms, operands, dtype, "K", path, <object>slots[BACKEND])
        call.out = out
        return self.facade.store(self._name, result, out, <object>slots[BACKEND])

    cdef view_for(self, Terms terms, x):
        if cnp.PyArray_Check(x):
            return view_of_term(x, terms.views[0]) if terms.labels.ndim else x.copy()
        return x.relabelled(terms.labels.equation.inputs[0], terms.labels.ndim)


cdef call_einsum(EinsumOperation operation, PyObject** args, size_t count_and_flag, PyObject* keywords):
    cdef PyObject* slots[MOST_PARAMETERS]
    cdef Py_ssize_t given = PyVectorcall_NARGS(count_and_flag)
    cdef tuple names = <tuple>keywords if keywords else EMPTY
    wrapper = leading_wrapper(args, given + len(names))
    if wrapper is not None and not is_on_cpu(wrapper):
        return dispatch(wrapper, operation, args, given, names)
    if not operation.parse(args + given, 0, names, slots) or slots[ARGUMENTS] != <PyObject*>REQUIRED:
        return PyObject_Vectorcall(operation.function, args, count_and_flag, keywords)  # Python names the fault.
    arguments = tuple([<object>args[k] for k in range(given)])
    if wrapper is not None:
        arguments = tuple([(<Holder>x)._data if isinstance(x, Holder) else x for x in arguments])
    slots[ARGUMENTS] = <PyObject*>arguments
    cdef bint may_be_view = wrapper is not None and slots[OUT] == <PyObject*>None
    result = operation.answer(slots, <Holder>wrapper)
    if may_be_view and is_on_cpu(result) and is_view_of((<Holder>result)._data, (<Holder>wrapper)._data):
        (<Holder>result)._base = wrapper if (<Holder>wrapper)._base is None else (<Holder>wrapper)._base
    return result
