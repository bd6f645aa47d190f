# Checks and launches a call of convolve or correlate.


cdef class CorrelationOperation(Operation):
    """A convolution `reverses` the shorter vector, and a correlation conjugates the second."""

    cdef object facade
    cdef bint reverses

    def __init__(self, function, coercion, facade, *, bint reverses):
        Operation.__init__(self, function, coercion)
        self.facade, self.reverses = facade, reverses

    cdef int read_vector(self, Call call, int k, PyObject** slots) except -1:
        call.read(k, <object>slots[OWN + k], False)
        cdef View* x = &call.views[k]
        if x.ndim == 0 and self.reverses:
            x.ndim, x.shape, x.strides = 1, &ONE_VALUE, &ONE_VALUE
        if x.ndim != 1:
            raise ValueError(f"{self._name}: {self.parameters[k]} must have one axis, but has shape {shape_of(x[0])}")
        if x.shape[0] == 0:
            raise ValueError(f"{self._name}: {self.parameters[k]} cannot be empty")
        return 0

    cdef run(self, Call call, PyObject** slots):
        cdef Shape shape
        cdef Index first, backwards
        self.read_vector(call, 0, slots)
        self.read_vector(call, 1, slots)
        cdef bint exchanges = self.reverses and call.views[1].shape[0] > call.views[0].shape[0]
        cdef View a = call.views[exchanges], v = call.views[1 - exchanges]
        cdef Index longer = max(a.shape[0], v.shape[0]), shorter = min(a.shape[0], v.shape[0])
        mode = <object>slots[OWN + 2]
        if type(mode) is not str or mode not in ("full", "same", "valid"):
            mode = self.facade.mode_named(self._name, mode)
        # How far the shorter vector sticks out at the start of the longer one.
        cdef Index overhang = shorter - 1 if mode == "full" else shorter // 2 if mode == "same" else 0
        shape.ndim = 1
        shape.extents[0] = longer if mode == "same" else longer - shorter + 1 + 2 * overhang
        first = -overhang if a.shape[0] == longer else overhang + 1 - shape.extents[0]
        cdef DType compute = common_type(self._name, a.dtype, v.dtype)
        cdef cnp.dtype dtype = numpy_dtype(compute)
        if call.out is not None:
            call.check_out(dtype, &shape, False, False)
        if call.engine is None:
            return self.facade.correlate_elsewhere(
                self._name, <object>call.values[exchanges], <object>call.values[1 - exchanges], self.reverses,
                range(first, first + shape.extents[0]), dtype, call.out, <object>slots[BACKEND],
            )
        if self.reverses:
            backwards = -v.strides[0]
            v.data, v.strides = v.data + (v.shape[0] - 1) * v.strides[0], &backwards
        result = call.open_result(dtype, &shape, 2, 2)
        call.engine.run_correlation(call.settings, compute, a, v, first, not self.reverses, call.views[2])
        return call.close_result(result, dtype)
