# Runs a Python function in the place of a loop of a ufunc that has core dimensions, as `matmul` does.
from cpython.exc cimport PyErr_Occurred


cdef extern from *:
    """
    // Which operands of the call that this thread last made were vectors. A loop sees them as matrices of one row or
    // column, and those have another order of summation.
    static thread_local int vector_operands;
    """
    int vector_operands


@cython.final
cdef class NoteVectors(Handler):
    """Takes no call, but remembers which of its operands have one axis."""

    cdef take(self, const Arguments* call):
        global vector_operands
        vector_operands = 0
        for k in range(min(call.given, 2)):
            x = <object>call.values[k]
            if cnp.PyArray_Check(x):
                vector_operands |= (cnp.PyArray_NDIM(<cnp.ndarray>x) == 1) << k
            elif isinstance(x, (list, tuple)):
                vector_operands |= (len(x) == 0 or np.isscalar(x[0])) << k
            elif not hasattr(x, "__array_ufunc__"):
                vector_operands |= (getattr(x, "ndim", 2) == 1) << k
        return NotImplemented


def were_vectors():
    """For each operand of the `matmul` whose loop is running, whether it had one axis."""
    return bool(vector_operands & 1), bool(vector_operands & 2)


def core_dimensions(ufunc):
    """The names of those of each operand and result."""
    if ufunc.signature is None:
        return [[]] * ufunc.nargs
    return [re.findall(r"\w+", core) for core in re.findall(r"\(.*?\)", ufunc.signature)]


cdef enum:
    LESSER = -1


@cython.final
cdef class StackLoop(LoopHook):
    """Calls `function` with the operands and then the results, as arrays whose first axis is the stack.

    The arrays must not outlive the call. With `tells_failure`, the only exception of floating point is "invalid", and
    it is raised if `function` returns False. That is how NumPy's linear algebra learns of a singular matrix.

    A `twin` is a ufunc that shares the loop. Where their signatures differ, a length is the lesser of the first two.
    """

    cdef object function
    cdef list dimensions
    cdef bint tells_failure

    def __init__(self, ufunc, dtypes, function, *, bint tells_failure=False, twin=None):
        LoopHook.__init__(self, ufunc, dtypes)
        cores = core_dimensions(ufunc)
        names = list(dict.fromkeys([name for core in cores for name in core]))
        self.dimensions = [
            [1 + names.index(name) if name == other else LESSER for name, other in zip(core, others)]
            for core, others in zip(cores, core_dimensions(twin or ufunc))
        ]
        self.function, self.tells_failure = function, tells_failure

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        with gil:
            # NumPy goes on to the next stack after a failure.
            if PyErr_Occurred():
                return True
            return self.call(operands, extents, steps)

    cdef int call(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1:
        cdef cnp.npy_intp shape[native.kMaxDims]
        cdef cnp.npy_intp strides[native.kMaxDims]
        cdef const cnp.npy_intp* core_steps = steps + len(self.dtypes)
        cdef int k, axis, flags
        cdef list arrays = []
        for k, dtype in enumerate(self.dtypes):
            shape[0], strides[0] = extents[0], steps[k]
            for axis, dimension in enumerate(self.dimensions[k], 1):
                shape[axis] = min(extents[1], extents[2]) if dimension == LESSER else extents[<int>dimension]
                strides[axis] = core_steps[0]
                core_steps += 1
            Py_INCREF(dtype)
            ndim = 1 + len(self.dimensions[k])
            array = PyArray_NewFromDescr(
                &PyArray_Type, dtype, ndim, shape, strides, operands[k], cnp.NPY_ARRAY_WRITEABLE, NULL
            )
            arrays.append(array)
        cdef int earlier = take_all_flags()
        outcome = _kernels.call_reproducibly(self.function, PySequence_Fast_ITEMS(arrays), len(arrays), NULL)
        flags = native.exchange_float_flags(0)
        if self.tells_failure:
            flags = 0 if outcome else native.kInvalid
        elif flags:
            flags = confirmed(flags, array)
        native.exchange_float_flags(earlier | flags)
        return True
