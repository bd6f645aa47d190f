"""Runs in the place of the loops of ufuncs that have core dimensions: the products and the factorisations."""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_Occurred
from cpython.pylifecycle cimport Py_IsInitialized
from libcpp.vector cimport vector

from tensorcore.accelerator.compiled.float_errors cimport confirmed, take_all_flags
from tensorcore.accelerator.compiled.hooks cimport MOST_OPERANDS, Handler, LoopHook, Offer, ask_numpy
from tensorcore.binding cimport native
from tensorcore.binding.capi cimport PySequence_Fast_ITEMS
from tensorcore.binding.code cimport Contractor
from tensorcore.binding.native cimport Index, View
from tensorcore.binding.settings cimport call_for_numpy, open_loop
from tensorcore.binding.views cimport array_over, dtype_of

cnp.import_array()


cdef extern from *:
    """
    // Which operands of the call that this thread last made were vectors. A loop sees them as matrices of one row or
    // column, and those have another order of summation.
    static thread_local int vector_operands;
    static thread_local bool is_in_draw;
    """
    int vector_operands
    bint is_in_draw


@cython.final
cdef class NoteVectors(Handler):
    """Takes no call, but remembers which of its operands have one axis."""

    cdef take(self, const Offer* offer):
        global vector_operands
        vector_operands = 0
        for k in range(min(offer.given, 2)):
            x = <object>offer.values[k]
            if cnp.PyArray_Check(x):
                vector_operands |= (cnp.PyArray_NDIM(<cnp.ndarray>x) == 1) << k
            elif isinstance(x, (list, tuple)):
                vector_operands |= (len(x) == 0 or np.isscalar(x[0])) << k
            elif not hasattr(x, "__array_ufunc__"):
                vector_operands |= (getattr(x, "ndim", 2) == 1) << k
        return NotImplemented


@cython.final
cdef class Draws(Handler):
    """For a random draw whose values depend on the signs of some eigenvectors."""

    cdef take(self, const Offer* offer):
        global is_in_draw
        cdef bint was_in_draw = is_in_draw
        is_in_draw = True
        try:
            return ask_numpy(offer)
        finally:
            is_in_draw = was_in_draw


@cython.final
cdef class UnlessDrawing(Handler):
    cdef Handler handler

    def __init__(self, Handler handler not None):
        self.handler = handler

    cdef take(self, const Offer* offer):
        return NotImplemented if is_in_draw else self.handler.take(offer)


def is_drawing():
    return is_in_draw


# NumPy's calls of a loop take less time for this many values than a handler that runs Python does.
cdef Py_ssize_t LEAST_STACKED = 1024


@cython.final
cdef class LongStacks(Handler):
    """Gives `handler` the calls on two arrays, with so many core axes, whose long stack has several axes."""

    cdef Handler handler
    cdef int left_core, right_core

    def __init__(self, Handler handler not None, int left_core, int right_core):
        self.handler, self.left_core, self.right_core = handler, left_core, right_core

    cdef take(self, const Offer* offer):
        if offer.given < 2:
            return NotImplemented
        a, b = <object>offer.values[0], <object>offer.values[1]
        if not (cnp.PyArray_Check(a) and cnp.PyArray_Check(b)):
            return NotImplemented
        cdef int left = cnp.PyArray_NDIM(a) - self.left_core, right = cnp.PyArray_NDIM(b) - self.right_core
        is_long = <double>cnp.PyArray_SIZE(a) * cnp.PyArray_SIZE(b) >= LEAST_STACKED
        if min(left, right) < 0 or max(left, right) < 2 or not is_long:
            return NotImplemented
        return self.handler.take(offer)


def core_dimensions(ufunc):
    """The names of those of each operand and result."""
    if ufunc.signature is None:
        return [[]] * ufunc.nargs
    cores = [part.partition(")")[0] for part in ufunc.signature.split("(")[1:]]
    return [core.replace("?", "").replace(",", " ").split() for core in cores]


cdef enum:
    LESSER = -1
    MOST_AXES = 3  # With the stack.


# A loop's operands and results. The first axis of each is the stack.
cdef struct Stacks:
    View views[MOST_OPERANDS]
    Index shapes[MOST_OPERANDS][MOST_AXES]
    Index strides[MOST_OPERANDS][MOST_AXES]


cdef class StackLoop(LoopHook):
    """A `twin` ufunc shares the loop. Where their signatures differ, a length is the lesser of the first two."""

    cdef vector[vector[int]] dimensions  # For each axis of each operand, its place among the loop's extents.
    cdef vector[native.DType] types

    def __init__(self, ufunc, dtypes, twin=None):
        LoopHook.__init__(self, ufunc, dtypes)
        cores = core_dimensions(ufunc)
        names = list(dict.fromkeys([name for core in cores for name in core]))
        self.dimensions = [
            [0] + [1 + names.index(name) if name == other else LESSER for name, other in zip(core, others)]
            for core, others in zip(cores, core_dimensions(twin or ufunc))
        ]
        self.types = [dtype_of(dtype) for dtype in self.dtypes]

    cdef void describe(
        self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps, Stacks* stacks
    ) noexcept nogil:
        cdef const cnp.npy_intp* core_step = steps + self.types.size()
        cdef int place, ndim
        for k in range(self.types.size()):
            ndim = self.dimensions[k].size()
            for axis in range(ndim):
                place = self.dimensions[k][axis]
                stacks.shapes[k][axis] = min(extents[1], extents[2]) if place == LESSER else extents[place]
                stacks.strides[k][axis] = core_step[axis - 1] if axis else steps[k]
            core_step += ndim - 1
            stacks.views[k] = View(operands[k], self.types[k], False, ndim, &stacks.shapes[k][0], &stacks.strides[k][0])


cdef inline bint stands_for_vector(const View& x, int axis) noexcept nogil:
    return x.shape[axis] == 1 and (x.shape[0] == 1 or x.strides[0] == 0)


# With fewer multiply-adds, a loop does not take the GIL to see whether an earlier one was interrupted.
cdef double LENGTHY_WORK = 1e6


@cython.final
cdef class ProductLoop(StackLoop):
    """`contractor` takes the two stacks. For `matmul`, `of_vectors` does so if an operand had one axis."""

    cdef Contractor contractor, of_vectors

    def __init__(self, ufunc, dtypes, Contractor contractor not None, Contractor of_vectors=None):
        StackLoop.__init__(self, ufunc, dtypes)
        self.contractor, self.of_vectors = contractor, of_vectors

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        cdef Stacks stacks
        cdef native.Call call
        cdef native.Einsum* einsum = &self.contractor.einsum
        self.describe(operands, extents, steps, &stacks)
        if self.of_vectors is not None:
            if vector_operands & 1 and stands_for_vector(stacks.views[0], 1):
                einsum = &self.of_vectors.einsum
            if vector_operands & 2 and stands_for_vector(stacks.views[1], 2):
                einsum = &self.of_vectors.einsum
        cdef double depth = stacks.views[0].shape[stacks.views[0].ndim - 1]
        cdef bint is_lengthy = native.element_count(stacks.views[2]) * depth > LENGTHY_WORK
        if is_lengthy:
            with gil:
                if PyErr_Occurred():  # NumPy goes on to the next stack after a failure.
                    return True
        open_loop(&call, is_lengthy)
        call.has_out, call.out = True, stacks.views[2]
        cdef int earlier = native.exchange_float_flags(0)
        native.einsum(call, einsum[0], stacks.views, self.types[0])
        cdef int flags = native.exchange_float_flags(0)
        if flags:
            with gil:
                flags = 0 if PyErr_Occurred() else confirmed(flags, array_over(call.out, self.dtypes[2], 0), False)
        native.exchange_float_flags(earlier | flags)
        return True


@cython.final
cdef class FactorisationLoop(StackLoop):
    """Calls `function` with the operands and then the results, as arrays that must not outlive the call.

    It says whether it succeeded. NumPy learns of a failure, such as a singular matrix, by the flag "invalid". If it
    returns None, NumPy's own loop is asked whether that fails, and `function` then runs again for the results. In
    a random draw, it finds LAPACK's vectors in the place of its results.
    """

    cdef object function
    cdef bint serves_draws

    def __init__(self, ufunc, dtypes, function, twin):
        StackLoop.__init__(self, ufunc, dtypes, twin)
        self.function, self.serves_draws = function, self.name.startswith(("svd", "eigh"))

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        with gil:
            # NumPy goes on to the next stack after a failure.
            return True if PyErr_Occurred() else self.call(operands, extents, steps)

    cdef int call(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1:
        cdef Stacks stacks
        self.describe(operands, extents, steps, &stacks)
        arrays = [array_over(stacks.views[k], self.dtypes[k], cnp.NPY_ARRAY_WRITEABLE) for k in range(len(self.dtypes))]
        cdef int flags = 0, earlier = take_all_flags()
        if is_in_draw and self.serves_draws:
            self.original.function(operands, extents, steps, self.original.data)
        try:
            outcome = call_for_numpy(self.function, PySequence_Fast_ITEMS(arrays), len(arrays), NULL)
        except Exception:
            if Py_IsInitialized():
                raise
            return False  # In a finaliser at exit, our modules may have been cleared.
        if outcome is None:
            take_all_flags()
            self.original.function(operands, extents, steps, self.original.data)
            flags = take_all_flags() & native.kInvalid
            call_for_numpy(self.function, PySequence_Fast_ITEMS(arrays), len(arrays), NULL)
        elif self.name == "det":  # It cannot fail, and its flags are those of a product.
            flags = native.exchange_float_flags(0)
            flags = flags and confirmed(flags, arrays[1], False)
        elif not outcome:
            flags = native.kInvalid
        native.exchange_float_flags(earlier | flags)
        return True
