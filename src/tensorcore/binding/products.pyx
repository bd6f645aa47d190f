"""Runs a plain call of matmul, dot or gemm."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from tensorcore.binding cimport native
from tensorcore.binding.operation cimport DTYPE, OUT, OWN, Arguments, Operation, open_out
from tensorcore.binding.panels cimport Packed
from tensorcore.binding.plans cimport Plans, plan_for
from tensorcore.binding.settings cimport Kernels, PythonCall, result_of
from tensorcore.binding.views cimport (
    ABSENT, CODE_BITS, NOT_PLAIN, PYTHON_INT, dtype_code, dtype_of, is_weak, read_operand,
)

cnp.import_array()

cdef enum:
    MOST_OPERANDS = 5
    SWITCH = 30  # The code of the integers 0 and 1, which promotion passes over.


cdef class ProductOperation(Operation):
    """`plan(dtype, a, b)` gives the type to compute in; for gemm, alpha, beta and c follow.

    Unless it `broadcasts`, it leaves a stack in `b` that meets a matrix to its function.
    """

    cdef Plans plans
    cdef int count
    cdef bint broadcasts

    def __init__(self, function, plan, *, bint broadcasts=True):
        Operation.__init__(self, function, ("a", "b", "alpha", "beta", "c"))
        self.plans, self.broadcasts = Plans(plan), broadcasts
        self.count = MOST_OPERANDS if "alpha" in self.parameters else 2

    cdef take(self, PythonCall* call, Kernels kernels, Arguments* arguments):
        cdef native.Product product
        cdef native.Scalar numbers[MOST_OPERANDS]
        cdef PyObject** slots = arguments.slots
        cdef int k, code = dtype_code(<object>slots[DTYPE])
        cdef uint64_t key = code
        b = <object>slots[OWN + 1]
        if not cnp.PyArray_CheckExact(b) and isinstance(b, Packed) and (<Packed>b)._panels is not None:
            slots[OWN + 1] = <PyObject*>(<Packed>b)._matrix
            product.panels = &(<Packed>b)._panels.panels
        for k in range(self.count):
            if code == NOT_PLAIN:
                break
            if k == MOST_OPERANDS - 1 and slots[OWN + k] == <PyObject*>None:
                code = ABSENT
            else:
                code = read_operand(slots[OWN + k], &product.operands[k], &numbers[k])
                product.present |= 1u << k
                product.weak |= is_weak(code) << k
            key = key << CODE_BITS | (<int>SWITCH if code == PYTHON_INT and <object>slots[OWN + k] in (0, 1) else code)
        if code == NOT_PLAIN or product.operands[0].ndim == 0 or product.operands[1].ndim == 0:
            return NotImplemented
        if not self.broadcasts and product.operands[0].ndim > 1 and product.operands[1].ndim > 2:
            return NotImplemented
        cdef native.DType dtype = dtype_of(<cnp.dtype>plan_for(self.plans, key, slots + DTYPE, 1 + self.count))
        product.tries_blas = kernels.tries_blas
        if open_out(call, slots[OUT], dtype) and native.multiply(call[0], product, dtype):
            return None if call.has_out else result_of(call, dtype)
        return NotImplemented
