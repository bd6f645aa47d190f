"""Runs a plain call of a reduction, a statistic or a norm."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from tensorcore.binding cimport native
from tensorcore.binding.code cimport Reducer
from tensorcore.binding.operation cimport DTYPE, OUT, OWN, Arguments, Operation, open_out
from tensorcore.binding.plans cimport Plans, plan_for
from tensorcore.binding.program cimport Program
from tensorcore.binding.settings cimport Kernels, PythonCall, result_of
from tensorcore.binding.views cimport ABSENT, CODE_BITS, NOT_PLAIN, dtype_code, is_weak, read_array, read_operand

cnp.import_array()

cdef enum:
    VALUES = OWN
    AXIS = OWN + 1
    KEEPDIMS = OWN + 2
    SELECTOR = OWN + 3
    INITIAL = OWN + 4
    WHERE = OWN + 5
    DDOF = OWN + 6
    MEAN = OWN + 7
    CORRECTION = OWN + 8
    # These bound the parts of a key.
    MOST_AXES = 15
    MOST_SELECTORS = 255


cdef int axes_code(axis, int ndim) except -2:
    """A bit for each axis, and for None the one above them. Axes in another than ascending order are not plain."""
    cdef int bit, mask = 0
    if axis is None:
        return (2 << ndim) - 1
    for given in <tuple>axis if type(axis) is tuple else (axis,):
        if type(given) is not int or not -ndim <= given < ndim:
            return NOT_PLAIN
        bit = 1 << (<int>given + ndim) % ndim
        if bit <= mask:
            return NOT_PLAIN
        mask |= bit
    return mask


cdef class ReductionOperation(Operation):
    """The parameter `selector`, if there is one, says which of several reductions is meant.

    `plan(dtype, x, axis, keepdims, selector, initial, where, ddof)` gives a Reducer, or else a Program that takes `x`
    and those of `initial`, `where` and `ddof` that change anything.
    """

    cdef Plans plans
    cdef dict selectors
    cdef bint takes_where

    def __init__(self, function, plan, str selector="op", *, bint gives_positions=False):
        own = ("x", "axis", "keepdims", selector, "initial", "where", "ddof", "mean", "correction")
        Operation.__init__(self, function, own, gives_positions=gives_positions)
        self.plans, self.selectors, self.takes_where = Plans(plan), {}, "where" in self.parameters

    cdef int selector_code(self, selector) except -2:
        if selector is None:
            return 0
        if type(selector) is not str and type(selector) is not int and type(selector) is not float:
            return NOT_PLAIN
        with cython.critical_section(self):
            if selector not in self.selectors and len(self.selectors) < MOST_SELECTORS:
                self.selectors[selector] = len(self.selectors) + 1
            return self.selectors.get(selector, NOT_PLAIN)

    cdef take(self, PythonCall* call, Kernels kernels, Arguments* arguments):
        cdef native.View x, initial, mask
        cdef native.Scalar number
        cdef PyObject** slots = arguments.slots
        cdef int code = read_array(slots[VALUES], &x)
        if code == NOT_PLAIN or not 0 < x.ndim <= MOST_AXES or native.element_count(x) == 0:
            return NotImplemented
        if arguments.given == 1 and not arguments.has_names:
            plan = plan_for(self.plans, <uint64_t>1 << 63 | code << 4 | x.ndim, slots + DTYPE, DDOF + 1 - DTYPE)
            if type(plan) is Reducer:
                return run_reducer(call, <Reducer>plan, x, False, 0, slots[OUT])
        keepdims, ddof = <object>slots[KEEPDIMS], <object>slots[DDOF]
        if self.gives_positions and type(<object>slots[AXIS]) is tuple:
            return NotImplemented
        if type(keepdims) is not bool or not (ddof is None or type(ddof) is int or type(ddof) is float):
            return NotImplemented
        cdef int dtype = dtype_code(<object>slots[DTYPE]), selector = self.selector_code(<object>slots[SELECTOR])
        cdef int axes = axes_code(<object>slots[AXIS], x.ndim), initial_code = ABSENT, mask_ndim = -1
        if slots[INITIAL] != <PyObject*>None:
            initial_code = read_operand(slots[INITIAL], &initial, &number)
            if initial_code == NOT_PLAIN or initial.ndim:
                return NotImplemented
        if self.takes_where and <object>slots[WHERE] is not True:
            if read_array(slots[WHERE], &mask) != cnp.NPY_BOOL or not native.broadcasts_to(mask, x.ndim, x.shape):
                return NotImplemented
            mask_ndim = mask.ndim
        if NOT_PLAIN in (dtype, selector, axes) or not slots[MEAN] == slots[CORRECTION] == <PyObject*>None:
            return NotImplemented

        cdef double divisor_less = 0 if ddof is None else ddof
        cdef uint64_t key = (code << CODE_BITS | dtype) << CODE_BITS | initial_code
        key = key << 8 | selector
        key = (key << 4 | x.ndim) << 5 | (mask_ndim + 1)
        key = key << (MOST_AXES + 1) | axes
        key = key << 2 | (keepdims is True) << 1 | (divisor_less != 0)
        plan = plan_for(self.plans, key, slots + DTYPE, DDOF + 1 - DTYPE)
        if type(plan) is Reducer:
            return run_reducer(call, <Reducer>plan, x, keepdims is True, divisor_less, slots[OUT])
        # A program takes several axes in C order, and a reduction takes them in their order in memory.
        axes &= (1 << x.ndim) - 1
        is_in_order = not axes & (axes - 1) or cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>slots[VALUES])
        if plan is None or not is_in_order or slots[OUT] != <PyObject*>None:
            return NotImplemented
        cdef list values = [<object>slots[VALUES]]
        if initial_code != ABSENT:
            start = <object>slots[INITIAL]
            values.append(start if is_weak(initial_code) else cnp.PyArray_FROM_O(start))
        if mask_ndim >= 0:
            values.append(<object>slots[WHERE])
        if divisor_less:
            values.append(divisor_less)
        return (<Program>plan).run(call, values, None)[0]


cdef run_reducer(PythonCall* call, Reducer reducer, const native.View& x, bint keepdims, double ddof, PyObject* out):
    cdef native.Reduction corrected
    cdef const native.Reduction* reduction = &reducer.reduction
    if ddof:
        corrected = reducer.reduction
        corrected.ddof = ddof
        reduction = &corrected
    if open_out(call, out, reducer.result) and native.reduce(call[0], reduction[0], x, reducer.result, keepdims):
        return None if call.has_out else result_of(call, reducer.result)
    return NotImplemented
