"""Runs a plain call of einsum, of a product that is a special case of it, or of convolve or correlate."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from tensorcore.binding cimport native
from tensorcore.binding.code cimport Contractor
from tensorcore.binding.native cimport Index, View
from tensorcore.binding.operation cimport DTYPE, OUT, OWN, Arguments, Operation, open_out
from tensorcore.binding.plans cimport Plans, plan_for
from tensorcore.binding.settings cimport Kernels, PythonCall, result_of
from tensorcore.binding.sharing cimport item_or
from tensorcore.binding.views cimport CODE_BITS, NOT_PLAIN, dtype_of, read_array

cnp.import_array()

# A loop over more different calls than this starts afresh each time round, which costs time but bounds the memory.
cdef Py_ssize_t MOST_REMEMBERED = 4096
cdef object NO_OPTIONS = ()
cdef enum:
    AXES_BITS = 7


cdef plain_option(option):
    """It as part of a key, or NotImplemented. Lists and tuples of integers come as tuples."""
    if type(option) is str or type(option) is int or type(option) is bool:
        return option
    if type(option) is not tuple and type(option) is not list:
        return NotImplemented
    parts = tuple([plain_option(part) for part in option])
    return NotImplemented if NotImplemented in parts else parts


cdef class ContractionOperation(Operation):
    """The parameters after the operands are its options, unless it has `*operands`, of which the first is its one.

    `plan(options, *operands)` gives a Contractor. If it `flattens`, the operands count as vectors.
    """

    cdef Plans plans
    cdef dict known
    cdef int option_count
    cdef bint flattens

    def __init__(self, function, plan, *, bint flattens=False, bint gives_arrays=False):
        Operation.__init__(self, function, gives_arrays=gives_arrays)
        self.plans, self.known, self.flattens = Plans(plan), {}, flattens
        self.option_count = self.slot_count - OWN - 2

    cdef options_of(self, Arguments* arguments):
        if not self.is_variadic:
            if not self.option_count:
                return NO_OPTIONS
            return plain_option([<object>arguments.slots[OWN + 2 + k] for k in range(self.option_count)])
        for slot in range(OWN, self.slot_count):
            given = <object>arguments.slots[slot]
            # einsum has the same bits whether or not it is told to `optimize`, which is its only bool.
            if given is not self.defaults[slot] and not (given is True and self.defaults[slot] is False):
                return NotImplemented
        subscripts = <object>arguments.by_position[0]
        return subscripts if type(subscripts) is str else NotImplemented

    cdef take(self, PythonCall* call, Kernels kernels, Arguments* arguments):
        cdef View operands[native.kMostEinsumOperands]
        cdef Index lengths[2]
        cdef Index steps[2]
        cdef PyObject** arrays = arguments.by_position + 1 if self.is_variadic else arguments.slots + OWN
        cdef int k, code, count = min(arguments.given - 1, native.kMostEinsumOperands + 1) if self.is_variadic else 2
        cdef uint64_t types = 0
        if not 0 < count <= native.kMostEinsumOperands or arguments.slots[DTYPE] != <PyObject*>None:
            return NotImplemented
        for k in range(count):
            code = read_array(arrays[k], &operands[k])
            if code == NOT_PLAIN:
                return NotImplemented
            types = (types << CODE_BITS | code) << AXES_BITS | operands[k].ndim
            if self.flattens and operands[k].ndim != 1:
                if not cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>arrays[k]):
                    return NotImplemented
                lengths[k], steps[k] = <Index>native.element_count(operands[k]), native.size_of(operands[k].dtype)
                operands[k].ndim, operands[k].shape, operands[k].strides = 1, &lengths[k], &steps[k]
        options = self.options_of(arguments)
        if options is NotImplemented:
            return options
        cdef Contractor plan
        cdef PyObject* asked[3]
        if options is NO_OPTIONS:
            asked[0], asked[1], asked[2] = <PyObject*>options, arrays[0], arrays[1]
            plan = plan_for(self.plans, types, asked, 3)
        else:
            # With more than two operands, the order in which they are paired follows from their shapes.
            key = (options, types) if count <= 2 else (options, shapes_key(operands, count))
            plan = item_or(self.known, key, None)
            if plan is None:
                plan = self.plans.make(options, *[<object>arrays[k] for k in range(count)])
                if len(self.known) >= MOST_REMEMBERED:
                    self.known.clear()
                self.known[key] = plan
        if plan.einsum.pairings.empty():
            return NotImplemented if not call.allows_scalar else transposed(<cnp.ndarray>arrays[0], plan.einsum)
        cdef native.DType dtype = plan.dtype
        if open_out(call, arguments.slots[OUT], dtype) and native.einsum(call[0], plan.einsum, operands, dtype):
            return None if call.has_out else result_of(call, dtype)
        return NotImplemented


cdef transposed(cnp.ndarray x, const native.Einsum& einsum):
    """The view that is the result where nothing is summed, unless it is a diagonal."""
    cdef cnp.npy_intp axes[native.kMaxDims]
    cdef cnp.PyArray_Dims order = cnp.PyArray_Dims(&axes[0], einsum.labels)
    if not 0 < einsum.labels == cnp.PyArray_NDIM(x):
        return NotImplemented
    for axis in range(einsum.labels):
        axes[einsum.inputs[0][axis]] = axis
    return cnp.PyArray_Transpose(x, &order)


cdef bytes shapes_key(const View* operands, int count):
    cdef vector[Index] numbers
    for k in range(count):
        numbers.push_back(operands[k].ndim << CODE_BITS | operands[k].dtype)
        numbers.insert(numbers.end(), operands[k].shape, operands[k].shape + operands[k].ndim)
    return (<char*>numbers.data())[: numbers.size() * sizeof(Index)]


cpdef (Index, Index) correlation_lags(Index length, Index taps, str mode) except *:
    """The first lag of a vector of `taps` values along one of `length`, and how many there are."""
    cdef Index longer = max(length, taps), shorter = min(length, taps)
    # How far the shorter vector sticks out at the start of the longer one.
    cdef Index overhang = shorter - 1 if mode == "full" else shorter // 2 if mode == "same" else 0
    cdef Index count = longer if mode == "same" else longer - shorter + 1 + 2 * overhang
    return -overhang if length == longer else overhang + 1 - count, count


cdef class CorrelationOperation(Operation):
    """A convolution `reverses` the shorter vector. `plan(a, v)` gives the type to compute in."""

    cdef Plans plans
    cdef bint reverses

    def __init__(self, function, plan, *, bint reverses):
        Operation.__init__(self, function)
        self.plans, self.reverses = Plans(plan), reverses

    cdef take(self, PythonCall* call, Kernels kernels, Arguments* arguments):
        cdef View a, v
        cdef Index first, count
        cdef PyObject** slots = arguments.slots
        cdef int a_code = read_array(slots[OWN], &a), v_code = read_array(slots[OWN + 1], &v)
        if NOT_PLAIN in (a_code, v_code) or a.ndim != 1 or v.ndim != 1 or a.shape[0] == 0 or v.shape[0] == 0:
            return NotImplemented
        mode = <object>slots[OWN + 2]
        if type(mode) is not str or mode not in ("full", "same", "valid"):
            return NotImplemented
        if self.reverses and v.shape[0] > a.shape[0]:
            a, v = v, a
        first, count = correlation_lags(a.shape[0], v.shape[0], mode)
        plan = plan_for(self.plans, a_code << CODE_BITS | v_code, slots + OWN, 2)
        cdef native.DType dtype = dtype_of(<cnp.dtype>plan)
        if open_out(call, slots[OUT], dtype) and native.correlate(call[0], a, v, self.reverses, first, count, dtype):
            return None if call.has_out else result_of(call, dtype)
        return NotImplemented
