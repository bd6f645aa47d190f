"""Runs a plain call of an elementwise operation."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from tensorcore.binding cimport native
from tensorcore.binding.code cimport Code
from tensorcore.binding.operation cimport DTYPE, OUT, OWN, Arguments, Operation, open_out
from tensorcore.binding.plans cimport Plans, plan_for
from tensorcore.binding.settings cimport Kernels, PythonCall, result_of
from tensorcore.binding.views cimport (
    CODE_BITS, NOT_PLAIN, dtype_code, is_numpy_scalar, is_python_number, is_weak, read_operand,
)

from tensorcore.spec.elementwise import MOST_LITERAL_EXPONENT

cnp.import_array()

cdef int MOST_EXPONENT = MOST_LITERAL_EXPONENT


cpdef literal_exponent(x):
    """A power by a small whole number or a half has a formula of its own. This is that number, or None.

    A NumPy scalar counts if it is whole, where no short cut changes a bit.
    """
    if is_numpy_scalar(x) and x.dtype.kind in "uif" and float(x).is_integer():
        x = int(x)
    if not is_python_number(x) or x.imag != 0 or not -MOST_EXPONENT <= x.real <= MOST_EXPONENT:
        return None
    cdef double halves = 2 * x.real
    return x.real if halves == <int>halves else None


cdef class ElementwiseOperation(Operation):
    """Its first parameters are the operands of `row`. With `scalar`, the last of those must be one.

    `plan(dtype, *operands)` gives the Code.
    """

    cdef readonly object _row
    cdef Plans plans
    cdef int arity
    cdef bint is_power, needs_scalar

    def __init__(self, function, row, plan, bint scalar=False):
        Operation.__init__(self, function)
        self._row, self.plans = row, Plans(plan)
        self.arity, self.is_power, self.needs_scalar = row.arity, bool(row.exponents), scalar

    cdef take(self, PythonCall* call, Kernels kernels, Arguments* arguments):
        cdef native.View operands[native.kMostMapInputs + 1]
        cdef native.Scalar numbers[native.kMostMapInputs]
        cdef PyObject** slots = arguments.slots
        cdef unsigned int weak = 0
        cdef int k, code = dtype_code(<object>slots[DTYPE])
        cdef uint64_t key = code
        for k in range(self.arity):
            if code != NOT_PLAIN:
                code = read_operand(slots[OWN + k], &operands[k], &numbers[k])
            key = key << CODE_BITS | code
            weak |= is_weak(code) << k
        if code == NOT_PLAIN or (self.needs_scalar and operands[self.arity - 1].ndim):
            return NotImplemented
        exponent = literal_exponent(<object>slots[OWN + 1]) if self.is_power else None
        if exponent is not None:
            key |= <uint64_t>(2 * (<double>exponent + MOST_EXPONENT) + 1) << 32
        plan = plan_for(self.plans, key, slots + DTYPE, 1 + self.arity)
        if plan is None:
            return NotImplemented
        cdef const native.Formula* formula = &(<Code>plan).formula
        cdef native.DType dtype = formula.types[formula.inputs]
        if open_out(call, slots[OUT], dtype) and native.elementwise(call[0], formula[0], operands, weak):
            return None if call.has_out else result_of(call, dtype)
        return NotImplemented
