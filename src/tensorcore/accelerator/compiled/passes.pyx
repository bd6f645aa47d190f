"""Runs the plan of some array statements: steps that fetch and slice, passes over memory, and last the stores.

A pass that raises a watched floating-point flag ends the plan, and Python then runs the statements for their warnings.
So a pass writes straight into the program's array only if that second run would come to the same, or if it keeps the
old values as it goes.
"""

import sys
import warnings

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libcpp.vector cimport vector

from tensorcore.accelerator.compiled.steps cimport (
    NO_RESULT, Manners, Place, Run, Step, begin_strictly, current_manners, end_strictly, run_steps,
)
from tensorcore.accelerator.source.guards cimport Cursor, Frame, Plan, Resumption, is_kept, is_ours
from tensorcore.binding cimport native
from tensorcore.binding.code cimport Code, Reducer
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport Index, Scalar, View
from tensorcore.binding.settings cimport PythonCall, open_call_for_numpy
from tensorcore.binding.views cimport NOT_PLAIN, is_weak, numpy_dtype, read_operand, view_of, warns_on_write

cnp.import_array()

cdef enum:
    MOST_AXES = 8
    MOST_OPERANDS = 64

PASS_LIMITS, INVALID = (MOST_AXES, MOST_OPERANDS), native.kInvalid
cdef bint warnings_follow_context = getattr(sys.flags, "context_aware_warnings", False)
cdef dict WARNINGS = vars(warnings)


class Troubled(ArithmeticError):
    """NumPy may have something to say about a pass."""


cdef bint may_warning_raise() except -1:
    if warnings_follow_context or WARNINGS.get("defaultaction") == "error":
        return True
    for entry in <list?>WARNINGS["filters"]:
        if <str?>(<tuple?>entry)[0] == "error" and issubclass(RuntimeWarning, (<tuple>entry)[2]):
            return True
    return False


cdef struct Operands:
    View views[MOST_OPERANDS]
    Index strides[MOST_OPERANDS][MOST_AXES]
    Index shifts[MOST_OPERANDS][MOST_AXES]
    Scalar numbers[MOST_OPERANDS]
    Scalar settled[MOST_OPERANDS]
    Index shape[MOST_AXES]
    bint is_transposed


@cython.final
cdef class Pass(Step):
    """One formula over a domain of `ndim` axes. Its last output is the step's result.

    Parameters
    ----------
    inputs
        Each has its slot; its own axis for each of the domain's, or -1; and for each, the slot of the count by which it
        is rolled, or -1. Its other axes must have length one.
    others
        The slots of the outputs before the last.
    destination
        The slot and axes of the program's array that the last output goes to; the slots that the plan has read; and
        the number of an input that may be those very elements, or -1. The output before the last is a copy of that.
    flags
        Those that mean trouble whatever `np.errstate` says; or None, if the formula raises none that NumPy would.
    is_ordered
        The layout of NumPy's temporaries would show, so the inputs must be such that they would be in C order.
    may_transpose
        They would be in Fortran order, if the inputs that fill the domain are.
    """

    cdef Code code
    cdef list former_codes  # Another thread may be running one.
    cdef Reducer reducer
    cdef int ndim_of_domain, flags, destination, copied
    cdef vector[int] slots, axes, rolls, others, reads
    cdef bint is_silent, is_ordered, may_transpose, is_rolled, keeps_axes, keeps_gil

    def __init__(
        self, Code code not None, int ndim, inputs, others, *, flags, bint is_ordered, bint may_transpose,
        destination=None, Reducer reducer=None, bint keeps_axes=False, bint keeps_gil=False,
    ):
        self.code, self.ndim_of_domain, self.others = code, ndim, others
        self.reducer, self.keeps_axes, self.keeps_gil = reducer, keeps_axes, keeps_gil
        self.is_silent, self.flags, self.is_ordered = flags is None, flags or 0, is_ordered
        self.may_transpose = may_transpose
        self.slots = [slot for slot, _, _ in inputs]
        self.rolls = [slot for _, _, rolls in inputs for slot in rolls]
        self.is_rolled = any([slot >= 0 for slot in self.rolls])
        self.destination, axes, self.reads, self.copied = destination or (-1, (), (), -1)
        self.axes = [axis for _, axes, _ in inputs for axis in axes] + list(axes)

    def replace_code(self, Code code not None):
        self.former_codes = [*(self.former_codes or ()), self.code]
        self.code = code

    cdef bint place(self, Operands* o, int k, const int* axes, cnp.ndarray x) except -1:
        """Describes `x`, as operand `k`, in the axes of the domain. Says whether it fits."""
        cdef Index length, size = 1
        for axis in range(self.ndim_of_domain):
            length = 1 if axes[axis] < 0 else cnp.PyArray_DIM(x, axes[axis])
            if axes[axis] >= 0 and o.shape[axis] not in (0, length) or length == 0:
                return False
            if axes[axis] >= 0:
                o.shape[axis] = length
            o.strides[k][axis] = 0 if length == 1 else cnp.PyArray_STRIDE(x, axes[axis])
            size *= length
        o.views[k] = view_of(x)
        o.views[k].ndim, o.views[k].shape, o.views[k].strides = self.ndim_of_domain, o.shape, o.strides[k]
        return size == cnp.PyArray_SIZE(x)

    cdef bint is_in_c_order(self, Operands* o, int k) noexcept:
        cdef Index stride, outer = sys.maxsize
        for axis in range(self.ndim_of_domain):
            if self.axes[k * self.ndim_of_domain + axis] >= 0 and o.shape[axis] > 1:
                stride = native.magnitude(o.strides[k][axis])
                if stride == 0 or stride > outer:
                    return False
                outer = stride
        return True

    cdef bint is_in_fortran_order(self, Operands* o, int k) noexcept:
        cdef Index stride, inner = 0
        for axis in range(self.ndim_of_domain):
            if self.axes[k * self.ndim_of_domain + axis] >= 0 and o.shape[axis] > 1:
                stride = native.magnitude(o.strides[k][axis])
                if stride <= inner:
                    return False
                inner = stride
        return True

    cdef bint read_inputs(self, PythonCall* call, Operands* o, list slots) except -1:
        cdef const native.Formula* formula = &self.code.formula
        cdef int k, axis, code, ndim = self.ndim_of_domain
        for axis in range(ndim):
            o.shape[axis] = 0
        for k in range(formula.uniforms):
            code = read_operand(<PyObject*>slots[self.slots[k]], &o.views[k], &o.numbers[k])
            if code == NOT_PLAIN:
                return False
            if not native.settle(call[0], o.views[k], is_weak(code), formula.types[k], o.settled[k]):
                return False
        for k in range(formula.uniforms, formula.inputs):
            if not self.place(o, k, &self.axes[k * ndim], slots[self.slots[k]]):
                return False
        for axis in range(ndim):
            o.shape[axis] = max(o.shape[axis], 1)
        cdef bint is_in_c_order = True
        o.is_transposed = self.may_transpose and ndim > 1
        for k in range(formula.uniforms, formula.inputs):
            if ndim > 1:
                is_in_c_order = is_in_c_order and self.is_in_c_order(o, k)
                o.is_transposed = o.is_transposed and self.is_in_fortran_order(o, k)
            for axis in range(ndim if self.is_rolled else 0):
                code = self.rolls[k * ndim + axis]
                o.shifts[k][axis] = 0 if code < 0 else slots[code] % <object>o.shape[axis]
        o.is_transposed = o.is_transposed and not is_in_c_order
        return is_in_c_order or o.is_transposed or not self.is_ordered

    cdef cnp.ndarray make_output(self, Operands* o, int k):
        cdef cnp.dtype dtype = self.code.dtypes[k]
        cdef Index strides[MOST_AXES]
        for axis in range(self.ndim_of_domain if o.is_transposed else 0):
            strides[axis] = strides[axis - 1] * o.shape[axis - 1] if axis else dtype.itemsize
        cdef cnp.ndarray x = allocate(dtype, self.ndim_of_domain, o.shape, &strides[0] if o.is_transposed else NULL)
        o.views[k] = view_of(x)
        return x

    cdef bint may_write_directly(
        self, Operands* o, const View& out, list slots, Manners manners, bint can_undo
    ) except -1:
        cdef bint may_repeat = not self.is_silent and (manners.watched | self.flags) != 0 and not can_undo
        cdef int k
        if may_repeat and (not manners.only_warns or may_warning_raise()):
            return False
        for k in range(self.code.formula.uniforms, self.code.formula.inputs):
            if native.spans_meet(o.views[k], out) and native.may_overlap(o.views[k], out):
                if may_repeat or self.is_rolled or not native.are_same_elements(o.views[k], out):
                    return False
        for k in range(<int>self.reads.size() if may_repeat else 0):
            x = slots[self.reads[k]]
            if cnp.PyArray_CheckExact(x) and native.spans_meet(view_of(x), out) and native.may_overlap(view_of(x), out):
                return False
        return True

    cdef int launch_pieces(self, PythonCall* call, Operands* o, int axis) except -1:
        """Cuts the domain wherever a rolled input wraps round, along this axis and those after it."""
        if axis == self.ndim_of_domain:
            native.launch_map(call[0], self.code.formula, o.views)
            return 0
        cdef const native.Formula* formula = &self.code.formula
        cdef char* starts[MOST_OPERANDS]
        cdef Index low = 0, high, first, length = o.shape[axis]
        cdef int k, count = formula.inputs + formula.outputs
        for k in range(count):
            starts[k] = o.views[k].data
            o.views[k].shape = o.shape
        while low < length:
            high = length
            for k in range(formula.uniforms, count):
                first = low - (o.shifts[k][axis] if k < formula.inputs else 0)
                if first < 0:
                    first, high = first + length, min(high, o.shifts[k][axis])
                o.views[k].data = starts[k] + first * o.views[k].strides[axis]
            o.shape[axis] = high - low
            self.launch_pieces(call, o, axis + 1)
            low = high
        o.shape[axis] = length
        for k in range(count):
            o.views[k].data = starts[k]
        return 0

    cdef reduce(self, PythonCall* call, Operands* o):
        cdef Index shape[MOST_AXES]
        cdef int axis, ndim = 0, k = self.code.formula.inputs
        cdef int axes[MOST_AXES]
        for axis in range(self.ndim_of_domain):
            axes[axis] = -1 if self.reducer.reduction.axes >> axis & 1 else ndim
            if axes[axis] >= 0 or self.keeps_axes:
                shape[ndim] = o.shape[axis] if axes[axis] >= 0 else 1
                ndim += 1
        cdef cnp.ndarray result = allocate(numpy_dtype(self.reducer.result), ndim, shape, NULL)
        self.place(o, k, axes, result)
        native.launch_reduce_formula(call[0], self.code.formula, self.reducer.reduction, o.views)
        return result if ndim else result[()]

    cdef compute(self, Run* run, list slots):
        cdef Operands o
        cdef PythonCall call
        cdef View out
        cdef Code code = self.code
        cdef Manners manners = <Manners>run.manners
        cdef int k, first = code.formula.inputs, last = first + code.formula.outputs - 1
        cdef bint is_direct = False, can_undo = False
        open_call_for_numpy(&call)
        if self.keeps_gil:
            call.host = NULL
        if not self.read_inputs(&call, &o, slots):
            return NO_RESULT
        if self.destination >= 0:
            result = slots[self.destination]
            if not self.place(&o, last, &self.axes[first * self.ndim_of_domain], result):
                return NO_RESULT
            out = o.views[last]
            if not cnp.PyArray_ISWRITEABLE(result) or warns_on_write(result) or native.may_overlap_itself(out):
                return NO_RESULT
            can_undo = self.copied >= 0 and native.are_same_elements(o.views[self.copied], out)
            is_direct = self.may_write_directly(&o, out, slots, manners, can_undo)
        native.exchange_float_flags(0)
        if self.reducer is not None:
            result = self.reduce(&call, &o)
        else:
            for k in range(first, last):
                slots[self.others[k - first]] = self.make_output(&o, k)
            if not is_direct:
                result = self.make_output(&o, last)
            self.launch_pieces(&call, &o, 0 if self.is_rolled else self.ndim_of_domain)
        if native.exchange_float_flags(0) & (manners.watched | self.flags) and not self.is_silent:
            if is_direct and can_undo:
                native.assign(call, o.views[last - 1], out)
            raise Troubled("it meets NaN, an infinity or a division by zero")
        if self.destination >= 0 and not is_direct:
            native.assign(call, o.views[last], out)
        return result


@cython.final
cdef class Statements(Plan):
    """After its `steps`, each of the `stores` puts a slot's value in a place. Python goes on at the statement `target`.

    With a `result`, that slot is the statement's test or what it returns. Without one, the statement is done too. If
    it `is_strict`, some steps call NumPy. If it `drops_variables`, it leaves out stores that its function outlives.
    """

    cdef list steps, slots, places
    cdef vector[int] stored
    cdef int target, result
    cdef bint is_strict, drops_variables
    cdef readonly object passes

    def __init__(self, steps, slots, stores, int target, result, *, bint is_strict, bint drops_variables, passes):
        self.steps, self.slots, self.passes = steps, slots, passes
        self.places, self.stored = [<Place?>place for place, _ in stores], [slot for _, slot in stores]
        self.target, self.result = target, -1 if result is None else result
        self.is_strict, self.drops_variables = is_strict, drops_variables
        self.credit = 16

    cdef Resumption run(self, Frame* frame, Cursor cursor):
        cdef Manners manners = current_manners()
        cdef Run run = Run(frame, NULL, <PyObject*>manners)
        cdef list slots = self.slots[:]
        cdef bint is_done = False
        self.credit -= 1 / 64.0
        if manners is None or (self.drops_variables and is_kept(frame)):
            return None
        token = begin_strictly(manners) if self.is_strict else None
        try:
            is_done = run_steps(self.steps, &run, slots)
        except Exception as error:
            if not is_ours(error):
                raise
            self.credit, self.complaint = self.credit - 4, str(error)
        finally:
            if token is not None:
                end_strictly(token)
        if not is_done:
            return None
        self.credit = min(self.credit + 1, 64)
        for k in range(len(self.places)):
            (<Place>self.places[k]).store(&run, slots, slots[self.stored[k]])
        cdef Resumption resumption = Resumption.__new__(Resumption)
        resumption.target, resumption.is_after = self.target, self.result < 0
        if self.result >= 0:
            resumption.value = (slots[self.result],)
        return resumption
