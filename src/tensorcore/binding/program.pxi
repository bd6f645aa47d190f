# Runs a graph's stages on the CPU: finds the extents, allocates, and launches each pass over memory.
# Arguments, numbers and results all have numbered slots in one list.

cdef double MOST_ELEMENTS = 2.0**56  # The reducer gives each element of a formula an address.


@cython.final
cdef class Pass:
    """One formula over one domain. `domain` and `shape`, which is that of the results, hold numbers of extents.

    `operands` has, for each input and then each output, its slot and its own axis for each of the domain's, or -1.
    `release` lists the slots that nothing needs afterwards.
    """

    cdef Code code
    cdef native.Formula formula
    cdef native.Reduction reduction
    cdef bint reduces
    cdef cnp.dtype reduced_dtype
    cdef vector[int] domain, shape, slots, axes, release

    def __init__(self, Code code not None, domain, shape, operands, reduction, release):
        self.code, self.formula, self.domain, self.shape, self.release = code, code.formula, domain, shape, release
        self.slots = [slot for slot, _ in operands]
        self.axes = [axis for _, axes in operands for axis in axes]
        self.reduces = reduction is not None
        if self.reduces:
            row, compute, axes, self.reduced_dtype = reduction
            self.reduction = reduction_of(row, compute, axes, False)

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
        cdef View fullest[2]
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
            return allocate(self.code.dtypes[k], ndim, shape, NULL)
        fullest[0], fullest[1] = views[first], views[second]
        return allocate_like(self.code.dtypes[k], ndim, shape, fullest, 2)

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

    def __call__(self, Engine engine not None, arguments, outs):
        """The arguments are arrays and Python numbers of the signature. The results come in a list, as arrays."""
        return self.run(engine, current_settings(), list(arguments), outs, False)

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

    cdef bint are_plain_outs(self, tuple outs, const Index* extents) except -1:
        cdef size_t i, j
        cdef cnp.ndarray out
        if <size_t>len(outs) != self.result_slots.size():
            return False
        for i in range(self.result_slots.size()):
            if plain_type(outs[i]) != dtype_of(self.result_dtypes[i]):
                return False
            out = <cnp.ndarray>outs[i]
            if not cnp.PyArray_ISWRITEABLE(out) or <size_t>cnp.PyArray_NDIM(out) != self.result_shapes[i].size():
                return False
            for j in range(self.result_shapes[i].size()):
                if cnp.PyArray_DIM(out, j) != extents[self.result_shapes[i][j]]:
                    return False
            for j in range(i):
                if spans_meet(view_of(out), view_of(outs[j])):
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
        self, int number, Engine engine, Settings settings, list values, int arguments, const Index* extents
    ) except -1:
        cdef Pass this = <Pass>self.passes[number]
        cdef Index shape[native.kMaxDims]
        cdef int k, slot, ndim = this.domain.size(), count = this.slots.size()
        cdef vector[View] views = vector[View](count)
        cdef vector[Index] strides = vector[Index](count * ndim)
        cdef native.Reduction reduction = this.reduction
        # Two extremes must have one layout, so neither is written straight to its `out`.
        cdef bint direct, has_opposite = this.reduces and count > this.formula.inputs + 1
        for k in range(ndim):
            shape[k] = extents[this.domain[k]]
        for k in range(this.formula.inputs):
            this.bind(k, values[this.slots[k]], shape, views.data(), strides.data())
        for k in range(this.formula.inputs, count):
            # An `out` is written here only if that spoils nothing that is still to be read.
            out = values[this.slots[k]]
            direct = out is not None and not has_opposite and self.last_reads[this.slots[k]] < 0
            if direct:
                this.bind(k, out, shape, views.data(), strides.data())
            for slot in range(arguments if direct else 0):
                if self.last_reads[slot] >= number and spans_meet(view_of(values[slot]), view_of(out)):
                    direct &= self.last_reads[slot] == number and this.reads_in_step(slot, k, values, views.data())
            if not direct:
                values[this.slots[k]] = out = this.allocate_result(k, extents, shape, views.data())
                this.bind(k, out, shape, views.data(), strides.data())
        if size_of(views[0]) > MOST_ELEMENTS:
            raise ValueError(f"fuse: shape {tuple([shape[k] for k in range(ndim)])} has too many elements")
        if has_opposite:
            reduction.opposite = views[count - 1].data
        if this.reduces:
            engine.run_reduce_formula(settings, this.code, reduction, views.data())
        else:
            engine.run_map(settings, this.code, views.data())
        for slot in this.release:
            values[slot] = None
        return 0

    cdef run(self, Engine engine, Settings settings, list values, out, bint for_user):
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
            self.run_pass(i, engine, settings, values, arguments, extents.data())

        cdef list results = []
        for i in range(count):
            result = values[self.result_slots[i]]
            if outs is not None and outs[i] is not None:
                if result is not outs[i]:
                    engine.assign(result, outs[i])
                result = outs[i]
            elif for_user and self.result_shapes[i].empty():
                result = PyArray_Scalar(cnp.PyArray_DATA(result), (<cnp.ndarray>result).descr, NULL)
            results.append(result)
        if not for_user:
            return results
        return tuple(results) if self.returns_tuple else results[0]
