"""Checks and launches a factorisation of a stack of matrices."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.string cimport memcpy

from tensorcore.binding cimport native
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport (
    FactorisationKind, FactorOperand, FactorRequest, Index, kCholesky, kDeterminant, kEigh, kInverse, kLeastSquares,
    kLogDeterminant, kOrthogonalFactor, kReflectors, kSolve, kSvd,
)
from tensorcore.binding.settings cimport Kernels, PythonCall, open_call
from tensorcore.binding.views cimport scalar_view, view_of

from tensorcore.spec.refusals import bad_matrix, bad_value

cnp.import_array()

cdef dict FACTORISATIONS = {
    "cholesky": kCholesky, "solve": kSolve, "inverse": kInverse, "determinant": kDeterminant,
    "log_determinant": kLogDeterminant, "reflectors": kReflectors, "orthogonal_factor": kOrthogonalFactor,
    "eigh": kEigh, "svd": kSvd, "least_squares": kLeastSquares,
}
cdef cnp.dtype DOUBLE = np.dtype(np.float64), DOUBLE_COMPLEX = np.dtype(np.complex128)
cdef enum:
    NO_AXIS = -1


@cython.final
@cython.no_gc
@cython.freelist(2)
cdef class Operands:
    cdef FactorRequest request
    cdef native.Shape stack
    cdef PythonCall* call
    cdef cnp.dtype dtype
    cdef list inputs, results

    cdef int note(self, cnp.ndarray x, int core_axes) except -1:
        self.request.operands[self.request.count] = FactorOperand(view_of(x), core_axes)
        self.request.count += 1
        return 0

    cdef int read(self, cnp.ndarray x, int core_axes) except -1:
        cdef Index size = cnp.PyArray_ITEMSIZE(x)
        cdef bint is_fit = x.descr.type_num == self.dtype.type_num and cnp.PyArray_ISBEHAVED_RO(x)
        for axis in range(x.ndim):
            is_fit = is_fit and x.strides[axis] % size == 0
        if not is_fit:
            given, x = x, allocate(self.dtype, x.ndim, <Index*>cnp.PyArray_DIMS(x), NULL)
            native.assign(self.call[0], view_of(given), view_of(x))
        self.inputs.append(x)
        return self.note(x, core_axes)

    cdef int add_result(self, cnp.dtype dtype, Index rows, Index cols) except -1:
        cdef Index extents[native.kMaxDims + 2]
        cdef int core_axes = (rows != NO_AXIS) + (cols != NO_AXIS), ndim = self.stack.ndim
        memcpy(extents, self.stack.extents, ndim * sizeof(Index))
        extents[ndim], extents[ndim + 1] = rows, cols
        result = allocate(dtype, ndim + core_axes, extents, NULL)
        self.results.append(result)
        return self.note(result, core_axes)

    cdef int add_vectors(self, bint is_wanted, Index rows, Index cols) except -1:
        if is_wanted:
            return self.add_result(self.dtype, rows, cols)
        self.request.operands[self.request.count] = FactorOperand(scalar_view(NULL, native.kFloat64), 0)
        self.request.count += 1
        return 0


@cython.final
cdef class Factoriser:
    """One of factor/factorise.hpp, for the function called `name`.

    `vectors` is "none", "reduced" or "full".
    """

    cdef readonly str name
    cdef FactorisationKind what
    cdef bint upper, has_vectors, is_full

    def __init__(self, str name, str what, *, bint upper=False, str vectors="reduced"):
        self.name, self.what = name, FACTORISATIONS[what]
        self.upper, self.has_vectors, self.is_full = upper, vectors != "none", vectors == "full"

    cdef int check_matrices(self, cnp.ndarray a) except -1:
        if a.ndim < 2:
            raise bad_matrix(f"{self.name}: needs a matrix, but the shape is {(<object>a).shape}")
        takes_any_shape = self.what in (kReflectors, kOrthogonalFactor, kSvd, kLeastSquares)
        if not takes_any_shape and a.shape[a.ndim - 2] != a.shape[a.ndim - 1]:
            raise bad_matrix(f"{self.name}: needs a square matrix, but the shape is {(<object>a).shape}")
        return 0

    cdef int read_partner(self, Operands operands, cnp.ndarray a, cnp.ndarray b) except -1:
        cdef Index m = a.shape[a.ndim - 2], n = a.shape[a.ndim - 1]
        cdef Index wanted = min(m, n) if self.what == kOrthogonalFactor else m
        cdef int core_axes = 1 if self.what == kOrthogonalFactor or b.ndim < 2 else 2
        if b.ndim == 0 or b.shape[b.ndim - core_axes] != wanted:
            fault = f"b needs {wanted} rows"
        elif not operands.stack.broadcast_with(b.ndim - core_axes, <Index*>cnp.PyArray_DIMS(b)):
            fault = "their stacks cannot be broadcast together"
        else:
            return operands.read(b, core_axes)
        raise bad_value(f"{self.name}: shapes {(<object>a).shape} and {(<object>b).shape} do not fit: {fault}")

    cdef int add_results(self, Operands operands, cnp.ndarray a, cnp.ndarray b) except -1:
        cdef Index m = a.shape[a.ndim - 2], n = a.shape[a.ndim - 1], shorter = min(m, n)
        cdef Index sides = NO_AXIS if b is None or b.ndim == 1 else b.shape[b.ndim - 1]
        cdef FactorisationKind what = self.what
        if what == kCholesky or what == kInverse or what == kReflectors:
            operands.add_result(operands.dtype, m, n)
        elif what == kSolve or what == kLeastSquares:
            operands.add_result(operands.dtype, n, sides)
        elif what == kDeterminant or what == kLogDeterminant:
            operands.add_result(operands.dtype, NO_AXIS, NO_AXIS)
        elif what == kOrthogonalFactor or what == kSvd:
            operands.add_vectors(self.has_vectors, m, m if self.is_full else shorter)

        if what == kLogDeterminant:
            operands.add_result(DOUBLE, NO_AXIS, NO_AXIS)
        elif what == kReflectors:
            operands.add_result(operands.dtype, shorter, NO_AXIS)
        elif what == kEigh or what == kSvd:
            operands.add_result(DOUBLE, shorter, NO_AXIS)
            operands.add_vectors(self.has_vectors, n if self.is_full else shorter, n)
        elif what == kLeastSquares:
            operands.add_result(DOUBLE, 1 if sides == NO_AXIS else sides, NO_AXIS)
            operands.add_result(DOUBLE, NO_AXIS, NO_AXIS)
            operands.add_result(DOUBLE, shorter, NO_AXIS)
        return 0

    def run(self, Kernels kernels not None, cnp.ndarray a not None, cnp.ndarray b, double cutoff):
        """Whether it succeeded for every matrix, and a list of the results. They are float64 or complex128."""
        cdef PythonCall call
        cdef Operands operands = Operands.__new__(Operands)
        if (b is not None) != (self.what in (kSolve, kOrthogonalFactor, kLeastSquares)):
            raise TypeError(f"{self.name}: wrong number of operands")
        self.check_matrices(a)
        open_call(&call, kernels)
        is_complex = cnp.PyArray_ISCOMPLEX(a) or (b is not None and cnp.PyArray_ISCOMPLEX(b))
        operands.call, operands.dtype = &call, DOUBLE_COMPLEX if is_complex else DOUBLE
        operands.inputs, operands.results = [], []
        operands.stack.broadcast_with(a.ndim - 2, <Index*>cnp.PyArray_DIMS(a))
        operands.read(a, 2)
        if b is not None:
            self.read_partner(operands, a, b)
        self.add_results(operands, a, b)

        cdef FactorRequest* request = &operands.request
        request.what, request.upper, request.cutoff = self.what, self.upper, cutoff
        request.stack_axes, request.stack = operands.stack.ndim, operands.stack.extents
        return native.launch_factorisation(call, request[0]), operands.results
