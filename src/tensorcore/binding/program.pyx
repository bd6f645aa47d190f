"""Runs a graph's stages on the CPU: finds the extents, allocates, and launches each pass over memory.

Arguments, numbers and results all have numbered slots in one list.
"""

cimport cython
from cpython.object cimport PyObject

from tensorcore.binding cimport native
from tensorcore.binding.code cimport Code, Reducer
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport View, spans_meet
from tensorcore.binding.settings cimport Kernels, open_call
from tensorcore.binding.views cimport NOT_PLAIN, dtype_of, numpy_dtype, read_array, view_of

cnp.import_array()

cdef double MOST_ELEMENTS = 2.0**56  # The reducer gives each element of a formula an address.


@cython.final
cdef class Pass:
    """One formula over one domain. `domain` and `shape`, which is that of the results, hold numbers of extents.

    `operands` has, for each input and then each output, its slot and its own axis for each of the domain's, or -1.
    `release` lists the slots that nothing needs afterwards.
    """

    cdef Code code
    cdef native.Formula formula
    cdef Reducer reducer
    cdef vector[int] domain, shape, slots, axes, release

    def __init__(self, Code code not None, domain, shape, operands, Reducer reducer, release):
        self.code, self.formula, self.reducer = code, code.formula, reducer
        self.domain, self.shape, self.release = domain, shape, release
        self.slots = [slot for slot, _ in operands]
        self.axes = [axis for _, axes in operands for axis in axes]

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
        cdef Index strides[native.kMaxDims]
        cdef View fullest[2]
        cdef int i, axis, moves, most = 0, first = -1, second = -1, ndim = self.shape.size()
        if self.reducer is not None:
            for i in range(ndim):
                reduced_shape[i] = extents[self.shape[i]]
            return allocate(numpy_dtype(self.reducer.result), ndim, reduced_shape, NULL)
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
        native.lay_out_like(fullest, 2, self.formula.types[k], ndim, shape, strides)
        return allocate(self.code.dtypes[k], ndim, shape, strides)

    cdef bint reads_in_step(self, int slot, int k, list values, const View* views) noexcept:
        """Whether each read of `slot` is of the very element that output `k` is about to store."""
        cdef int i, axis
        if self.reducer is not None or values[slot].itemsize != values[self.slots[k]].itemsize:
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
    arithmetic : list
        That on Python numbers: a slot, and a function with the slots of its operands or else None with the number of an
        extent.
    results : list
        The slot, dtype and extents of each.
    last_reads : list
        For each slot, the last pass that reads it, or -1.
    """

    def __init__(self, checks, slots, extents, arithmetic, passes, results, last_reads, bint returns_tuple):
        self.checks, self.slots, self.arithmetic, self.passes = checks, slots, arithmetic, passes
        self.extents = [[number for pair in pairs for number in pair] for pairs, _ in extents]
        self.may_be_empty = [allowed for _, allowed in extents]
        self.result_slots = [slot for slot, _, _ in results]
        self.result_dtypes = [dtype for _, dtype, _ in results]
        self.result_shapes = [shape for _, _, shape in results]
        self.last_reads, self.returns_tuple = last_reads, returns_tuple

    def __call__(self, Kernels kernels not None, arguments, tuple outs):
        """The arguments are arrays and Python numbers of the signature. The results come in a list, as arrays."""
        cdef PythonCall call
        open_call(&call, kernels)
        return self.run(&call, list(arguments), outs)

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
        cdef View out
        if <size_t>len(outs) != self.result_slots.size():
            return False
        for i in range(self.result_slots.size()):
            if read_array(<PyObject*>outs[i], &out) == NOT_PLAIN or out.dtype != dtype_of(self.result_dtypes[i]):
                return False
            if not cnp.PyArray_ISWRITEABLE(outs[i]) or <size_t>out.ndim != self.result_shapes[i].size():
                return False
            for j in range(self.result_shapes[i].size()):
                if out.shape[j] != extents[self.result_shapes[i][j]]:
                    return False
            for j in range(i):
                if spans_meet(out, view_of(outs[j])):
                    return False
        return True

    cdef int run_pass(self, int number, PythonCall* call, list values, int arguments, const Index* extents) except -1:
        cdef Pass this = <Pass>self.passes[number]
        cdef Index shape[native.kMaxDims]
        cdef int k, slot, ndim = this.domain.size(), count = this.slots.size()
        cdef vector[View] views = vector[View](count)
        cdef vector[Index] strides = vector[Index](count * ndim)
        cdef native.Reduction reduction
        # Two extremes must have one layout, so neither is written straight to its `out`.
        cdef bint direct, has_opposite = this.reducer is not None and count > this.formula.inputs + 1
        for k in range(ndim):
            shape[k] = extents[this.domain[k]]
        for k in range(this.formula.inputs):
            this.bind(k, values[this.slots[k]], shape, views.data(), strides.data())
        for k in range(this.formula.inputs, count):
            # An `out` is written here only if that spoils nothing that is still to be read.
            out = values[this.slots[k]]
            direct = out is not None and not has_opposite and self.last_reads[this.slots[k]] < 0
            direct = direct and not native.may_overlap_itself(view_of(out))
            if direct:
                this.bind(k, out, shape, views.data(), strides.data())
            for slot in range(arguments if direct else 0):
                if self.last_reads[slot] >= number and spans_meet(view_of(values[slot]), view_of(out)):
                    direct &= self.last_reads[slot] == number and this.reads_in_step(slot, k, values, views.data())
            if not direct:
                values[this.slots[k]] = out = this.allocate_result(k, extents, shape, views.data())
                this.bind(k, out, shape, views.data(), strides.data())
        if native.element_count(views[0]) > MOST_ELEMENTS:
            raise ValueError(f"fuse: shape {tuple([shape[k] for k in range(ndim)])} has too many elements")
        if this.reducer is None:
            native.launch_map(call[0], this.formula, views.data())
        else:
            reduction = this.reducer.reduction
            if has_opposite:
                reduction.opposite = views[count - 1].data
            native.launch_reduce_formula(call[0], this.formula, reduction, views.data())
        for slot in this.release:
            values[slot] = None
        return 0

    cdef list run(self, PythonCall* call, list values, tuple outs):
        cdef vector[Index] extents = vector[Index](self.extents.size())
        cdef int i, arguments = len(values), count = self.result_slots.size()
        if not self.measure(values, extents.data()):
            self.checks.measure(values)
        if outs is not None and not self.are_plain_outs(outs, extents.data()):
            self.checks.check_outs(values, outs)
        values += self.slots
        for slot, function, operands in self.arithmetic:
            if function is None:
                values[slot] = extents[<int>operands]
            else:
                values[slot] = function(*[values[operand] for operand in <tuple>operands])
        for i in range(0 if outs is None else count):
            values[self.result_slots[i]] = outs[i]
        for i in range(len(self.passes)):
            self.run_pass(i, call, values, arguments, extents.data())

        cdef list results = [values[self.result_slots[i]] for i in range(count)]
        for i in range(0 if outs is None else count):
            if outs[i] is not None and results[i] is not outs[i]:
                native.assign(call[0], view_of(results[i]), view_of(outs[i]))
                results[i] = outs[i]
        return results
