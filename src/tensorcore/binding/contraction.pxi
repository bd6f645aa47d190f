# Checks and launches a call of einsum, or of a product that is a special case of it.
#
# Every operand and intermediate result is seen as a *term*: a view with one axis for each label of the equation.
from cpython.mem cimport PyMem_Free, PyMem_Malloc

# A loop over more different calls than this starts afresh each time round, which costs time but bounds the memory.
cdef Py_ssize_t MOST_REMEMBERED = 4096
# With fewer terms in its sums, a search for the best order would take longer than the call. So for such a call the
# lengths are rounded up to powers of two, and one search serves many shapes.
cdef double TERMS_WORTH_A_SEARCH = 1 << 20

cdef Index ONE_VALUE = 1  # The shape of a vector of one.

# One more than the DType to which two promote, once `promotion` has been asked.
cdef unsigned char common_types[FIRST_NUMBER][FIRST_NUMBER]
cdef dict multiplications = {}


cdef DType common_type(str name, int a, int b) except native.kDTypeCount:
    if not common_types[a][b]:
        common_types[a][b] = dtype_of(promotion.compute_type(name, [numpy_dtype(a), numpy_dtype(b)], None)) + 1
    return <DType>(common_types[a][b] - 1)


cdef inline remember(dict known, key, value):
    if len(known) >= MOST_REMEMBERED:
        known.clear()
    known[key] = value
    return value


cdef struct TermStep:
    int left, right  # `right` is -1 for the sum of one term.
    uint64_t axes
    bint as_vectors


@cython.final
cdef class Steps:
    cdef list listed
    cdef vector[TermStep] steps

    def __init__(self, list listed):
        self.listed = listed
        for terms, axes, as_vectors in listed:
            right = terms[1] if len(terms) > 1 else -1
            self.steps.push_back(TermStep(terms[0], right, sum([1 << axis for axis in axes]), as_vectors))


@cython.final
cdef class Labels:
    """An equation, and the steps that have been found for it."""

    cdef object equation
    cdef vector[vector[int]] inputs
    cdef int ndim, kept
    cdef bint is_strict
    cdef Steps steps  # If there are at most two operands.
    cdef dict steps_by_call

    def __init__(self, facade, equation):
        self.equation, self.inputs, self.steps_by_call = equation, equation.inputs, {}
        self.ndim, self.kept, self.is_strict = len(equation.names), equation.kept, equation.is_strict
        if self.inputs.size() <= 2:
            self.steps = Steps(facade.steps_of(equation, ()))

    cdef Steps steps_for(self, facade, const Index* extents, path):
        cdef Index planned[native.kMaxDims]
        cdef double terms = 1
        if path is None and self.steps is not None:
            return self.steps
        for i in range(self.ndim):
            terms *= extents[i]
        for i in range(self.ndim):
            planned[i] = extents[i] if terms >= TERMS_WORTH_A_SEARCH else 1
            while planned[i] < min(extents[i], <Index>TERMS_WORTH_A_SEARCH):
                planned[i] *= 2
        key = (<char*>planned)[: self.ndim * sizeof(Index)] if path is None else path
        found = item_or(self.steps_by_call, key, None)
        if found is None:
            found = Steps(facade.steps_of(self.equation, as_tuple(self.ndim, planned), path))
            remember(self.steps_by_call, key, found)
        return <Steps>found


@cython.final
@cython.no_gc
@cython.freelist(4)
cdef class Terms:
    """Those of one call: the operands, and then the result of each step."""

    cdef Labels labels
    cdef View* views
    cdef Index extents[native.kMaxDims]

    def __dealloc__(self):
        PyMem_Free(self.views)

    cdef int allocate(self, Labels labels) except -1:
        # Each operand may be summed, and then takes part in one product, which may be summed too.
        cdef Py_ssize_t k, most = 4 * labels.inputs.size()
        self.labels = labels
        self.views = <View*>PyMem_Malloc(most * (sizeof(View) + 2 * labels.ndim * sizeof(Index)))
        if self.views == NULL:
            raise MemoryError()
        cdef Index* numbers = <Index*>(self.views + most)
        for k in range(most):
            self.views[k].ndim = labels.ndim
            self.views[k].shape = numbers + 2 * k * labels.ndim
            self.views[k].strides = numbers + (2 * k + 1) * labels.ndim
        for k in range(labels.ndim):
            self.extents[k] = 1
        return 0

    cdef View* start(self, int k, const View& x) noexcept:
        """Makes a term of the first value of `x`."""
        cdef View* term = &self.views[k]
        term.data, term.dtype, term.swapped = x.data, x.dtype, x.swapped
        for label in range(term.ndim):
            (<Index*>term.shape)[label], (<Index*>term.strides)[label] = 1, 0
        return term

    cdef int add_operand(self, int k, const View& x, uint64_t* seen) noexcept:
        """Returns a label whose length does not fit, or -1. `seen` has those of the operands before."""
        cdef View* term = self.start(k, x)
        cdef uint64_t bit, own = 0
        cdef int axis, label
        cdef Index extent
        for axis in range(x.ndim):
            label, extent = self.labels.inputs[k][axis], x.shape[axis]
            bit = <uint64_t>1 << label
            if own & bit and term.shape[label] != extent:
                return label
            if extent != self.extents[label] and seen[0] & bit:
                if (self.labels.is_strict and label >= self.labels.kept) or 1 not in (extent, self.extents[label]):
                    return label
            if extent != 1:
                self.extents[label] = extent
            (<Index*>term.shape)[label] = extent
            (<Index*>term.strides)[label] += x.strides[axis]
            own |= bit
        seen[0] |= own
        return -1

    cdef View* add_result(self, int k, const View& x) noexcept:
        """The axes of `x` are the first labels."""
        cdef View* term = self.start(k, x)
        memcpy(<Index*>term.shape, x.shape, x.ndim * sizeof(Index))
        memcpy(<Index*>term.strides, x.strides, x.ndim * sizeof(Index))
        return term

    cdef cnp.ndarray new_array(self, const TermStep& step, cnp.dtype dtype, int ndim):
        """For the first `ndim` labels of a step's result. As in NumPy, it is laid out like what it is made of."""
        cdef Index shape[native.kMaxDims]
        cdef View inputs[2]
        inputs[0], inputs[1] = self.views[step.left], self.views[step.left if step.right < 0 else step.right]
        inputs[0].ndim = inputs[1].ndim = ndim
        for i in range(ndim):
            shape[i] = 1 if step.axes >> i & 1 or inputs[0].shape[i] == inputs[1].shape[i] == 1 else self.extents[i]
        return allocate_like(dtype, ndim, shape, inputs, 2)


cdef cnp.ndarray view_of_term(cnp.ndarray x, const View& term):
    Py_INCREF(x.descr)  # NumPy steals this reference.
    cdef cnp.ndarray view = PyArray_NewFromDescr(
        &PyArray_Type, x.descr, term.ndim, <cnp.npy_intp*>term.shape, <cnp.npy_intp*>term.strides, term.data,
        cnp.PyArray_FLAGS(x) & cnp.NPY_ARRAY_WRITEABLE, NULL,
    )
    cnp.set_array_base(view, x)
    return view


cdef inline View view_or_outline(Call call, x):
    """The view of an operand. For one on a device, it only has the shape and the dtype."""
    if cnp.PyArray_Check(x):
        return view_of(<cnp.ndarray>x)
    call.engine = None
    return view_of(call.keep(outline_of(x)))


cdef inline operand_of(Call call, x):
    return x if plain_type(x) >= 0 else call.coercion.to_operand(call.name, x)


cdef inline int ndim_of(x) except -1:
    return cnp.PyArray_NDIM(<cnp.ndarray>x) if cnp.PyArray_Check(x) else x.ndim


cdef class ContractionOperation(Operation):
    """`equation_of(option, *ndims)` gives the equation. `facade` is `ops.contractions.facade`.

    If it `flattens`, the operands are made vectors first. If it `conjugates`, the first one is conjugated.
    """

    cdef object facade, equation_of
    cdef dict known
    cdef bint flattens, conjugates

    def __init__(self, function, coercion, facade, equation_of, *, bint flattens=False, bint conjugates=False):
        Operation.__init__(self, function, coercion)
        self.facade, self.equation_of, self.known = facade, equation_of, {}
        self.flattens, self.conjugates = flattens, conjugates

    cdef run(self, Call call, PyObject** slots):
        return self.run_pair(call, slots, None)

    cdef run_pair(self, Call call, PyObject** slots, option):
        cdef list operands = [operand_of(call, <object>slots[OWN]), operand_of(call, <object>slots[OWN + 1])]
        for k in range(2):
            if self.flattens and ndim_of(operands[k]) != 1:
                x = operands[k]
                operands[k] = cnp.PyArray_Ravel(x, cnp.NPY_CORDER) if cnp.PyArray_Check(x) else x.flattened()
        cdef Terms terms = self.terms_of(call, option, operands)
        cdef cnp.dtype dtype = self.common_dtype(terms)
        if slots[DTYPE] != <PyObject*>None:
            dtype = promotion.compute_type(self._name, [operands[0].dtype, operands[1].dtype], <object>slots[DTYPE])
        cdef Shape shape = shape_of_result(terms)
        if call.out is not None:
            call.check_out(dtype, &shape, False, False)
        return self.evaluate(call, terms, operands, dtype, "K", None, <object>slots[BACKEND])

    cdef Terms terms_of(self, Call call, option, list operands):
        cdef Terms terms = Terms.__new__(Terms)
        cdef uint64_t seen = 0
        cdef int k, fault
        if len(operands) == 2:
            key = (option, ndim_of(operands[0]), ndim_of(operands[1]))
        else:
            key = (option, *[ndim_of(x) for x in operands])
        labels = item_or(self.known, key, None)
        if labels is None:
            labels = remember(self.known, key, Labels(self.facade, self.equation_of(*key)))
        terms.allocate(<Labels>labels)
        for k in range(len(operands)):
            fault = terms.add_operand(k, view_or_outline(call, operands[k]), &seen)
            if fault >= 0:
                raise self.facade.mismatch(self._name, terms.labels.equation, [x.shape for x in operands], fault)
        return terms

    cdef cnp.dtype common_dtype(self, Terms terms):
        cdef DType common = terms.views[0].dtype
        cdef size_t k
        cdef size_t count = terms.labels.inputs.size()
        for k in range(count):
            if count > 2 and terms.views[k].dtype != common:  # Three types may meet lower than their pairs do.
                types = [numpy_dtype(terms.views[i].dtype) for i in range(count)]
                return promotion.compute_type(self._name, types, None)
            common = common_type(self._name, common, terms.views[k].dtype)
        return numpy_dtype(common)

    cdef evaluate(self, Call call, Terms terms, list operands, cnp.dtype dtype, str order, path, backend):
        cdef Labels labels = terms.labels
        cdef Steps steps = labels.steps_for(self.facade, terms.extents, path)
        if call.engine is None:
            return self.facade.contract_elsewhere(
                self._name, labels.equation, steps.listed, operands, dtype, self.conjugates, order, call.out, backend
            )
        cdef int number, first = len(operands), count = steps.steps.size()
        # 16-bit floats are rounded once, so intermediate results have the accumulator's type.
        cdef DType compute = dtype_of(dtype) if count <= 1 else native.accumulator_of(dtype_of(dtype))
        cdef const TermStep* step
        cdef cnp.ndarray result
        cdef list held = [None] * (first + count) if count > 1 else None
        for number in range(count - 1):
            step = &steps.steps[number]
            held[first + number] = result = terms.new_array(step[0], numpy_dtype(compute), labels.ndim)
            self.run_step(call, terms, step[0], compute, terms.add_result(first + number, view_of(result)))
            held[<int>step.left] = held[<int>(step.left if step.right < 0 else step.right)] = None

        cdef View target
        cdef Shape shape = shape_of_result(terms)
        if shape.ndim == 0 and call.gives_scalar:
            result = None
        elif call.out is not None and count and is_safe(view_of(call.out), terms.views, first, first):
            result = call.out
        elif order == "K" and count:
            result = terms.new_array(steps.steps[count - 1], dtype, labels.kept)
        else:
            result = cnp.PyArray_EMPTY(shape.ndim, <cnp.npy_intp*>shape.extents, dtype.type_num, order == "F")
        target = scalar_view(&call.result, dtype_of(dtype)) if result is None else view_of(result)
        if count:
            self.run_step(call, terms, steps.steps[count - 1], compute, terms.add_result(first + count - 1, target))
        else:
            call.engine.assign(view_of_term(operands[0], terms.views[0]), result)
        return call.close_result(result, dtype)

    cdef int run_step(self, Call call, Terms terms, const TermStep& step, DType compute, const View* out) except -1:
        cdef View views[3]
        cdef native.Contraction contraction = native.Contraction(compute, step.axes, step.as_vectors, self.conjugates)
        cdef const View* b = <const View*>NULL if step.right < 0 else &terms.views[step.right]
        if step.axes:
            return call.engine.run_contraction(call.settings, contraction, terms.views[step.left], b, out[0])
        code = item_or(multiplications, <int>compute, None)
        if code is None:
            code = multiplications[<int>compute] = self.facade.multiplication(numpy_dtype(compute))
        views[0], views[1], views[2] = terms.views[step.left], b[0], out[0]
        return call.engine.run_map(call.settings, <Code>code, views)


cdef inline Shape shape_of_result(Terms terms) noexcept:
    cdef Shape shape
    shape.ndim = terms.labels.kept
    memcpy(shape.extents, terms.extents, shape.ndim * sizeof(Index))
    return shape


cdef class InnerOperation(ContractionOperation):
    """inner or vdot. Two plain vectors need no equation, whose look-up would take longer than their product."""

    cdef run(self, Call call, PyObject** slots):
        a, b = <object>slots[OWN], <object>slots[OWN + 1]
        cdef int code = plain_type(a)
        if code < 0 or plain_type(b) != code or call.engine is None or not call.gives_scalar:
            return self.run_pair(call, slots, None)
        cdef View x = view_as(<cnp.ndarray>a, <DType>code), y = view_as(<cnp.ndarray>b, <DType>code)
        cdef Index count = <Index>size_of(x), size = native.size_of(x.dtype)
        if self.flattens and cnp.PyArray_IS_C_CONTIGUOUS(a) and cnp.PyArray_IS_C_CONTIGUOUS(b) and size_of(y) == count:
            x.ndim, x.shape, x.strides = y.ndim, y.shape, y.strides = 1, &count, &size
        if x.ndim != 1 or y.ndim != 1 or x.shape[0] != y.shape[0]:
            return self.run_pair(call, slots, None)
        cdef native.Epilogue none
        cdef View out = scalar_view(&call.result, x.dtype)
        if self.conjugates and kind_of(code) == b"c":
            out.ndim, out.shape, out.strides = 1, &ONE_VALUE, &size
            call.engine.run_contraction(call.settings, native.Contraction(x.dtype, 1, True, True), x, &y, out)
        else:
            call.engine.run_matmul(call.settings, x.dtype, x, y, out, none, None)
        return call.close_result(None, numpy_dtype(code))


cdef class TensordotOperation(ContractionOperation):
    cdef run(self, Call call, PyObject** slots):
        return self.run_pair(call, slots, self.facade.tensordot_axes(<object>slots[OWN + 2]))

    cdef answer(self, PyObject** slots, Holder like):
        """As in NumPy, a result without axes is an array all the same."""
        if slots[OUT] == <PyObject*>None:
            slots[OUT] = <PyObject*>Ellipsis
        return Operation.answer(self, slots, like)


cdef class VecdotOperation(ContractionOperation):
    cdef run(self, Call call, PyObject** slots):
        return self.run_pair(call, slots, (PyNumber_Index(<object>slots[OWN + 2]), <bint><object>slots[OWN + 3]))
