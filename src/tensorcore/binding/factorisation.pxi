# Checks and launches a factorisation of a stack of matrices.
from tensorcore._native cimport (
    FactorisationKind, FactorOperand, FactorRequest, kCholesky, kDeterminant, kEigh, kInverse, kLeastSquares,
    kLogDeterminant, kOrthogonalFactor, kReflectors, kSolve, kSvd,
)

# In the order of the native enum.
cdef tuple FACTORISATIONS = (
    "cholesky", "solve", "inverse", "determinant", "log_determinant", "reflectors", "orthogonal_factor", "eigh", "svd",
    "least_squares",
)
cdef double GIL_NANOSECONDS = 10000
cdef cnp.dtype DOUBLE = np.dtype(np.float64), DOUBLE_COMPLEX = np.dtype(np.complex128)
cdef enum:
    NO_AXIS = -1


@cython.final
@cython.no_gc
@cython.freelist(2)
cdef class FactorCall:
    cdef FactorRequest request
    cdef Shape stack
    cdef Engine engine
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
            self.engine.assign(given, x)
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
        self.name, self.what = name, <FactorisationKind><int>FACTORISATIONS.index(what)
        self.upper, self.has_vectors, self.is_full = upper, vectors != "none", vectors == "full"

    cdef int check_matrices(self, cnp.ndarray a) except -1:
        if a.ndim < 2:
            raise np.linalg.LinAlgError(f"{self.name}: needs a matrix, but the shape is {(<object>a).shape}")
        if (self.what <= kLogDeterminant or self.what == kEigh) and a.shape[a.ndim - 2] != a.shape[a.ndim - 1]:
            raise np.linalg.LinAlgError(f"{self.name}: needs a square matrix, but the shape is {(<object>a).shape}")
        return 0

    cdef int read_partner(self, FactorCall call, cnp.ndarray a, cnp.ndarray b) except -1:
        cdef Index m = a.shape[a.ndim - 2], n = a.shape[a.ndim - 1]
        cdef Index wanted = min(m, n) if self.what == kOrthogonalFactor else m
        cdef int core_axes = 1 if self.what == kOrthogonalFactor or b.ndim < 2 else 2
        if b.ndim == 0 or b.shape[b.ndim - core_axes] != wanted:
            fault = f"b needs {wanted} rows"
        elif not broadcast(&call.stack, b.ndim - core_axes, <Index*>cnp.PyArray_DIMS(b)):
            fault = "their stacks cannot be broadcast together"
        else:
            return call.read(b, core_axes)
        raise ValueError(f"{self.name}: shapes {(<object>a).shape} and {(<object>b).shape} do not fit: {fault}")

    cdef int add_results(self, FactorCall call, cnp.ndarray a, cnp.ndarray b) except -1:
        cdef Index m = a.shape[a.ndim - 2], n = a.shape[a.ndim - 1], shorter = min(m, n)
        cdef Index sides = NO_AXIS if b is None or b.ndim == 1 else b.shape[b.ndim - 1]
        cdef FactorisationKind what = self.what
        if what == kCholesky or what == kInverse or what == kReflectors:
            call.add_result(call.dtype, m, n)
        elif what == kSolve or what == kLeastSquares:
            call.add_result(call.dtype, n, sides)
        elif what == kDeterminant or what == kLogDeterminant:
            call.add_result(call.dtype, NO_AXIS, NO_AXIS)
        elif what == kOrthogonalFactor or what == kSvd:
            call.add_vectors(self.has_vectors, m, m if self.is_full else shorter)

        if what == kLogDeterminant:
            call.add_result(DOUBLE, NO_AXIS, NO_AXIS)
        elif what == kReflectors:
            call.add_result(call.dtype, shorter, NO_AXIS)
        elif what == kEigh or what == kSvd:
            call.add_result(DOUBLE, shorter, NO_AXIS)
            call.add_vectors(self.has_vectors, n if self.is_full else shorter, n)
        elif what == kLeastSquares:
            call.add_result(DOUBLE, 1 if sides == NO_AXIS else sides, NO_AXIS)
            call.add_result(DOUBLE, NO_AXIS, NO_AXIS)
            call.add_result(DOUBLE, shorter, NO_AXIS)
        return 0

    def run(self, cnp.ndarray a not None, cnp.ndarray b=None, double cutoff=0):
        """Whether it succeeded for every matrix, and a list of the results. They are float64 or complex128."""
        cdef Settings settings = current_settings()
        cdef FactorCall call = FactorCall.__new__(FactorCall)
        cdef bint succeeded
        if (b is not None) != (self.what == kSolve or self.what == kOrthogonalFactor or self.what == kLeastSquares):
            raise TypeError(f"{self.name}: wrong number of operands")
        self.check_matrices(a)
        call.engine = default_engine if settings.engine is None else settings.engine
        call.dtype = DOUBLE
        if cnp.PyArray_ISCOMPLEX(a) or (b is not None and cnp.PyArray_ISCOMPLEX(b)):
            call.dtype = DOUBLE_COMPLEX
        call.inputs, call.results = [], []
        broadcast(&call.stack, a.ndim - 2, <Index*>cnp.PyArray_DIMS(a))
        call.read(a, 2)
        if b is not None:
            self.read_partner(call, a, b)
        self.add_results(call, a, b)

        cdef FactorRequest* request = &call.request
        cdef Context context = context_for(call.engine.kernels, settings)
        request.what, request.upper, request.cutoff = self.what, self.upper, cutoff
        request.stack_axes, request.stack = call.stack.ndim, call.stack.extents
        if native.factorisation_nanoseconds(request[0]) < GIL_NANOSECONDS:
            succeeded = native.factorise(context, request[0])
        else:
            with nogil:
                succeeded = native.factorise(context, request[0])
        return succeeded, call.results


def rounded(cnp.ndarray x, cnp.dtype dtype):
    """A cast that rounds to nearest and warns of nothing, whatever the process has chosen."""
    result = allocate(dtype, x.ndim, <Index*>cnp.PyArray_DIMS(x), NULL)
    default_engine.assign(x, result)
    return result
