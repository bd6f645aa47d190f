# Runs one of our elementwise kernels in the place of one of NumPy's loops, and finds the flags that NumPy would raise.


# How the floating-point exceptions of a kernel are known.
cpdef enum Flags:
    NEVER_RAISED
    AS_RAISED  # Its arithmetic is the operation itself, so the processor's flags are right.
    AUDITED  # src/native/map/audit.hpp says how. NumPy's own loop is the judge.


cdef enum:
    MOST_INPUTS = 3
    WIDEST_ELEMENT = 16

# A shorter loop does not take the GIL to ask how many threads it may use.
cdef double THREADED_LOOP_NANOSECONDS = 100e3


cdef struct Judge:
    Loop loop
    int arity
    int inputs  # Fewer than `arity` if the exponent is part of the formula.
    cnp.npy_intp sizes[MOST_INPUTS + 1]
    cnp.npy_intp steps[MOST_INPUTS + 1]
    double exponent[2]


cdef int judge_element(const void* operation, char* const* inputs) noexcept nogil:
    cdef const Judge* judge = <const Judge*>operation
    # Far enough apart for NumPy to take its vector loop, and aligned for it.
    cdef double values[MOST_INPUTS + 1][16]
    cdef char* operands[MOST_INPUTS + 1]
    cdef cnp.npy_intp one = 1
    for k in range(judge.arity + 1):
        operands[k] = <char*>values[k]
        if k < judge.inputs:
            memcpy(operands[k], inputs[k], judge.sizes[k])
        elif k < judge.arity:
            memcpy(operands[k], judge.exponent, judge.sizes[k])
    take_all_flags()
    judge.loop.function(operands, &one, judge.steps, judge.loop.data)
    return take_all_flags()


@cython.final
cdef class Kernel:
    """`code` computes what the loop of `ufunc` for these `dtypes` does. Make it while that loop is NumPy's own.

    `short_cuts` are kernels of one input, each for the `exponent` that it was made with.
    """

    cdef readonly tuple dtypes
    cdef object code
    cdef tuple short_cuts
    cdef const native.Formula* formula
    cdef Flags flags
    cdef Judge judge
    cdef int short_cut_count
    cdef PyObject** short_cuts_without_gil

    def __init__(self, ufunc, dtypes, code, Flags flags, short_cuts=(), cnp.ndarray exponent=None):
        cdef int numbers[MOST_OPERANDS]
        self.dtypes, self.code, self.flags = tuple(dtypes), code, flags
        self.short_cuts = tuple([<Kernel?>kernel for kernel in short_cuts])
        self.short_cut_count, self.short_cuts_without_gil = len(self.short_cuts), PySequence_Fast_ITEMS(self.short_cuts)
        self.formula = _kernels.formula_of(code)
        self.judge.arity, self.judge.inputs = len(self.dtypes) - 1, self.formula.inputs
        for k, dtype in enumerate(self.dtypes):
            self.judge.sizes[k] = self.judge.steps[k] = dtype.itemsize
        if exponent is not None:
            memcpy(self.judge.exponent, cnp.PyArray_DATA(exponent), self.judge.sizes[1])
            self.judge.steps[1] = 0
        if flags == AUDITED:
            find_loop(ufunc, self.dtypes, numbers, &self.judge.loop)

    cdef int run(self, const Context& context, const View* operands, bint has_one_exponent) except -1 nogil:
        """Returns the flags, and leaves none raised. The result's view follows those of the inputs."""
        cdef View base_and_result[2]
        cdef PyObject* other
        for i in range(self.short_cut_count if has_one_exponent else 0):
            other = self.short_cuts_without_gil[i]
            if memcmp((<Kernel>other).judge.exponent, operands[1].data, self.judge.sizes[1]) == 0:
                base_and_result[0], base_and_result[1] = operands[0], operands[2]
                return (<Kernel>other).run(context, base_and_result, False)
        if self.flags == NEVER_RAISED:
            return _kernels.map_views(context, self.formula[0], operands)
        native.exchange_float_flags(0)
        if self.flags == AS_RAISED:
            _kernels.map_views(context, self.formula[0], operands)
            return native.exchange_float_flags(0)
        return self.run_audited(context, operands)

    cdef int run_audited(self, const Context& context, const View* operands) except -1 nogil:
        cdef native.Audit audit
        cdef native.Formula formula = self.formula[0]
        audit.judge, audit.operation, formula.audit = judge_element, &self.judge, &audit
        _kernels.map_views(context, formula, operands)
        native.exchange_float_flags(0)
        return audit.found()


cdef bint feeds_on_result(const View& x, const View& out) noexcept nogil:
    """Whether the order of the elements matters, as in `reduce` and `accumulate`. Both have one axis."""
    cdef Index last = x.shape[0] - 1, step = out.strides[0], offset = x.data - out.data
    cdef Index size = max(native.size_of(x.dtype), native.size_of(out.dtype))
    if step == 0:
        return True
    if offset + min(0, last * x.strides[0]) >= max(0, last * step) + native.size_of(out.dtype):
        return False
    if offset + max(0, last * x.strides[0]) + native.size_of(x.dtype) <= min(0, last * step):
        return False
    if x.strides[0] != step:
        return True
    if offset == 0:
        return x.dtype != out.dtype
    offset = native.magnitude(offset) % native.magnitude(step)
    return not size <= offset <= native.magnitude(step) - size


@cython.final
cdef class KernelLoop(LoopHook):
    """Where each element waits for the last, NumPy's loop is quicker, and it runs if it `is_exact`."""

    cdef Kernel kernel
    cdef Context one_thread
    cdef DType types[MOST_INPUTS + 1]
    cdef bint is_exact

    def __init__(self, ufunc, Kernel kernel, bint is_exact):
        LoopHook.__init__(self, ufunc, kernel.dtypes)
        self.kernel, self.is_exact = kernel, is_exact
        self.one_thread = _kernels.reproducible_context()
        self.one_thread.threads = 1
        for k, dtype in enumerate(kernel.dtypes):
            self.types[k] = dtype_of(dtype)

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        cdef View views[MOST_INPUTS + 1]
        cdef Context context = self.one_thread
        cdef int k, arity = self.kernel.judge.arity
        cdef Index count = extents[0], turns = 1
        cdef bint in_turn = False
        if count == 0:
            return True
        for k in range(arity + 1):
            views[k] = View(operands[k], self.types[k], False, 1, &count, <const Index*>steps + k)
        for k in range(arity if count > 1 else 0):
            in_turn |= feeds_on_result(views[k], views[arity])
        if in_turn:
            if self.is_exact:
                return False
            count, turns = 1, count
        elif count * self.kernel.formula.nanoseconds > THREADED_LOOP_NANOSECONDS:
            with gil:
                context = _kernels.reproducible_context()
        cdef int flags = take_all_flags()
        for k in range(arity):
            if steps[k] == 0:
                views[k].ndim = 0
        for _ in range(turns):
            flags |= self.kernel.run(context, views, views[arity - 1].ndim == 0)
            for k in range(arity + 1):
                views[k].data += steps[k]
        native.exchange_float_flags(flags)
        return True
