# Runs what tensorcore.fusion has compiled: finds the extents, allocates, and launches each pass over memory.
# Arguments, numbers and results all have numbered slots in one list.
from libcpp.vector cimport vector

cdef double MOST_ELEMENTS = 2.0**56  # The reducer gives each element of a formula an address.


cdef struct Span:
    char* low
    char* high


cdef Span span_of(cnp.ndarray x) noexcept:
    cdef Span span = Span(cnp.PyArray_BYTES(x), cnp.PyArray_BYTES(x) + cnp.PyArray_ITEMSIZE(x))
    cdef Index reach
    for i in range(cnp.PyArray_NDIM(x)):
        if cnp.PyArray_DIM(x, i) == 0:
            return Span(NULL, NULL)
        reach = (cnp.PyArray_DIM(x, i) - 1) * cnp.PyArray_STRIDE(x, i)
        span.low += min(reach, 0)
        span.high += max(reach, 0)
    return span


cdef inline bint spans_meet(cnp.ndarray a, cnp.ndarray b) noexcept:
    cdef Span p = span_of(a), q = span_of(b)
    return p.low < q.high and q.low < p.high


@cython.final
cdef class Pass:
    """One formula over one domain. `domain` and `shape`, which is that of the results, hold numbers of extents.

    `operands` has, for each input and then each output, its slot, the dtype that the code uses, and its own axis for
    each of the domain's, or -1. `release` lists the slots that nothing needs afterwards.
    """

    cdef native.Formula formula
    cdef native.Reduction reduction
    cdef bint reduces
    cdef object code
    cdef cnp.dtype reduced_dtype
    cdef list dtypes
    cdef vector[DType] types
    cdef vector[int] domain, shape, slots, axes, release

    def __init__(self, kernel, domain, shape, operands, int outputs, reduction, release):
        self.code, self.domain, self.shape, self.release = kernel.code, domain, shape, release
        self.dtypes = [dtype for _, dtype, _ in operands]
        self.slots = [slot for slot, _, _ in operands]
        self.axes = [axis for _, _, axes in operands for axis in axes]
        for dtype in self.dtypes:
            self.types.push_back(dtype_of(dtype))
        cdef uintptr_t address = 0 if kernel.code is None else kernel.code.address
        self.formula = native.Formula(
            <native.CompiledTask>address, kernel.uniforms, len(operands) - outputs, outputs, self.types.data(),
            kernel.lanes, kernel.nanoseconds,
        )
        self.reduces = reduction is not None
        if self.reduces:
            op, compute, axes, self.reduced_dtype = reduction
            self.reduction = reduction_of(op, compute, axes, False)

    cdef int bind(self, int k, cnp.ndarray x, const Index* shape, View* views, Index* strides) except -1:
        """Describes `x`, as operand `k`, in the axes of the domain."""
        cdef int axis, own, ndim = self.domain.size()
        strides += k * ndim
        for axis in range(ndim):
            own = self.axes[k * ndim + axis]
            strides[axis] = 0 if own < 0 or cnp.PyArray_DIM(x, own) == 1 else cnp.PyArray_STRIDE(x, own)
        views[k] = view_of(x)
        views[k].ndim, views[k].shape, views[k].strides = ndim, shape, strides
        return 0

    cdef cnp.ndarray allocate_result(self, int k, const Index* extents, const Index* shape, const View* views):
        cdef Index reduced_shape[native.kMaxDims]
        cdef int i, axis, moves, most = 0, first = -1, second = -1, ndim = self.shape.size()
        if self.reduces:
            for i in range(ndim):
                reduced_shape[i] = extents[self.shape[i]]
            return allocate(self.reduced_dtype, ndim, reduced_shape, NULL)
        for i in range(self.formula.uniforms, self.formula.inputs):  # The fullest inputs decide the order of the axes.
            moves = 0
            for axis in range(ndim):
                moves += views[i].strides[axis] != 0
            if moves > most:
                most, first, second = moves, i, i
            elif moves == most and first == second and first >= 0:
                second = i
        if most < 2:
            return allocate(self.dtypes[k], ndim, shape, NULL)
        return allocate_like(self.dtypes[k], ndim, shape, views[first], views[second])

    cdef bint reads_in_step(self, int slot, int k, list values, const View* views) noexcept:
        """Whether each read of `slot` is of the very element that output `k` is about to store."""
        cdef int i, axis
        if self.reduces or cnp.PyArray_ITEMSIZE(values[slot]) != cnp.PyArray_ITEMSIZE(values[self.slots[k]]):
            return False
        for i in range(self.formula.inputs):
            if self.slots[i] != slot:
                continue
            if views[i].data != views[k].data:
                return False
            for axis in range(views[i].ndim):
                if views[i].strides[axis] != views[k].strides[axis]:
                    return False
        return True

    cdef int launch(self, const Context& context, const View* views, bint in_place) except -1:
        cdef double work = size_of(views[0]) * max(1.0, 8 * self.formula.nanoseconds)
        if work < GIL_WORK:
            return self.call(context, views, in_place)
        with nogil:
            self.call(context, views, in_place)
        return 0

    cdef int call(self, const Context& context, const View* views, bint in_place) except -1 nogil:
        if self.reduces:
            native.reduce_formula(context, self.formula, self.reduction, views)
        else:
            native.evaluate(context, self.formula, views, in_place)
        return 0


@cython.final
cdef class Program:
    """A traced function for one signature.

    Parameters
    ----------
    checks
        Has `measure(arguments)` and `check_outs(arguments, outs)`, which name the fault in a call that looks wrong.
    slots : list
        What follows the arguments in the slots at the start of a call.
    extents : list
        For each extent, the (argument, axis) pairs that broadcast to it, and whether it may be 0.
    steps : list
        The arithmetic on Python numbers: a slot, and a function with the slots of its operands or else None with the
        number of an extent.
    results : list
        The slot, dtype and extents of each.
    last_reads : list
        For each slot, the last pass that reads it, or -1.
    """

    cdef object checks
    cdef list slots, steps, passes, result_dtypes
    cdef vector[vector[int]] extents, result_shapes
    cdef vector[int] may_be_empty, result_slots, last_reads
    cdef bint returns_tuple

    def __init__(self, checks, slots, extents, steps, passes, results, last_reads, bint returns_tuple):
        self.checks, self.slots, self.steps, self.passes = checks, slots, steps, passes
        self.extents = [[number for pair in pairs for number in pair] for pairs, _ in extents]
        self.may_be_empty = [allowed for _, allowed in extents]
        self.result_slots = [slot for slot, _, _ in results]
        self.result_dtypes = [dtype for _, dtype, _ in results]
        self.result_shapes = [shape for _, _, shape in results]
        self.last_reads, self.returns_tuple = last_reads, returns_tuple

    def __call__(self, arguments, out=None):
        """The arguments are arrays and Python numbers of the signature. Results without axes stay arrays."""
        cdef Settings settings = get_value(scoped)
        return self.run(settings.engine or default_engine, settings, list(arguments), out, False)

    cdef bint measure(self, list arguments, Index* extents) noexcept:
        cdef size_t i, j
        cdef Index length
        for i in range(self.extents.size()):
            extents[i] = 1
            for j in range(0, self.extents[i].size(), 2):
                length = cnp.PyArray_DIM(<cnp.ndarray>arguments[self.extents[i][j]], self.extents[i][j + 1])
                if extents[i] == 1:
                    extents[i] = length
                elif length != 1 and length != extents[i]:
                    return False
            if extents[i] == 0 and not self.may_be_empty[i]:
                return False
        return True

    cdef bint are_plain_outs(self, tuple outs, const Index* extents) noexcept:
        cdef size_t i, j
        cdef cnp.ndarray out
        if <size_t>len(outs) != self.result_slots.size():
            return False
        for i in range(self.result_slots.size()):
            if plain_type(outs[i]) != known_type((<cnp.dtype>self.result_dtypes[i]).type_num):
                return False
            out = <cnp.ndarray>outs[i]
            if not cnp.PyArray_ISWRITEABLE(out) or <size_t>cnp.PyArray_NDIM(out) != self.result_shapes[i].size():
                return False
            for j in range(self.result_shapes[i].size()):
                if cnp.PyArray_DIM(out, j) != extents[self.result_shapes[i][j]]:
                    return False
            for j in range(i):
                if spans_meet(out, <cnp.ndarray>outs[j]):
                    return False
        return True

    cdef int do_arithmetic(self, list values, const Index* extents) except -1:
        for slot, function, operands in self.steps:
            if function is None:
                values[slot] = extents[<int>operands]
            else:
                values[slot] = function(*[values[operand] for operand in <tuple>operands])
        return 0

    cdef int run_pass(
        self, int number, const Context& context, list values, int arguments, const Index* extents
    ) except -1:
        cdef Pass this = <Pass>self.passes[number]
        cdef Index shape[native.kMaxDims]
        cdef int k, slot, ndim = this.domain.size(), count = this.slots.size()
        cdef vector[View] views = vector[View](count)
        cdef vector[Index] strides = vector[Index](count * ndim)
        cdef bint in_place = False, direct
        for k in range(ndim):
            shape[k] = extents[this.domain[k]]
        for k in range(this.formula.inputs):
            this.bind(k, values[this.slots[k]], shape, views.data(), strides.data())
        for k in range(this.formula.inputs, count):
            # An `out` is written here only if that spoils nothing that is still to be read.
            out = values[this.slots[k]]
            direct = out is not None and self.last_reads[this.slots[k]] < 0
            if direct:
                this.bind(k, out, shape, views.data(), strides.data())
            for slot in range(arguments if direct else 0):
                if self.last_reads[slot] >= number and spans_meet(values[slot], out):
                    in_place = True
                    direct &= self.last_reads[slot] == number and this.reads_in_step(slot, k, values, views.data())
            if not direct:
                values[this.slots[k]] = out = this.allocate_result(k, extents, shape, views.data())
                this.bind(k, out, shape, views.data(), strides.data())
        if size_of(views[0]) > MOST_ELEMENTS:
            raise ValueError(f"fuse: shape {tuple([shape[k] for k in range(ndim)])} has too many elements")
        this.launch(context, views.data(), in_place)
        for slot in this.release:
            values[slot] = None
        return 0

    cdef run(self, Engine engine, Settings settings, list values, out, bint scalars):
        cdef Context context = context_for(engine.kernels, settings)
        cdef vector[Index] extents = vector[Index](self.extents.size())
        cdef int i, arguments = len(values), count = self.result_slots.size()
        cdef tuple outs = None if out is None else out if type(out) is tuple else (out,)
        if not self.measure(values, extents.data()):
            self.checks.measure(values)
        if outs is not None and not self.are_plain_outs(outs, extents.data()):
            self.checks.check_outs(values, outs)
        values += self.slots
        self.do_arithmetic(values, extents.data())
        for i in range(0 if outs is None else count):
            values[self.result_slots[i]] = outs[i]
        for i in range(len(self.passes)):
            self.run_pass(i, context, values, arguments, extents.data())

        cdef list results = []
        for i in range(count):
            result = values[self.result_slots[i]]
            if outs is not None and outs[i] is not None:
                if result is not outs[i]:
                    engine.assign(result, outs[i])
                result = outs[i]
            elif scalars and self.result_shapes[i].empty():
                result = PyArray_Scalar(cnp.PyArray_DATA(result), (<cnp.ndarray>result).descr, NULL)
            results.append(result)
        return tuple(results) if self.returns_tuple else results[0]
