"""Runs our elementwise kernels for a ufunc's whole call or its inner loop, with the flags that NumPy would raise."""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.pylifecycle cimport Py_IsInitialized
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from tensorcore.accelerator.compiled.copies cimport casts_alike, dtype_spelled, is_movable
from tensorcore.accelerator.compiled.float_errors cimport report_flags, take_all_flags
from tensorcore.accelerator.compiled.hooks cimport Handler, Loop, LoopHook, Offer, find_loop, named
from tensorcore.accelerator.source.guards cimport sample_running_function
from tensorcore.binding cimport native
from tensorcore.binding.capi cimport PySequence_Fast_ITEMS
from tensorcore.binding.code cimport Code
from tensorcore.binding.native cimport Index, Scalar, View, kMostMapInputs
from tensorcore.binding.plans cimport Plans, plan_for
from tensorcore.binding.settings cimport PythonCall, open_call_for_numpy, open_loop, result_of
from tensorcore.binding.sharing cimport load_shared, store_shared
from tensorcore.binding.views cimport (
    ABSENT, BFLOAT16, CODE_BITS, NOT_PLAIN, array_over, can_write, is_weak, read_array, read_operand, spelled_as,
)

cnp.import_array()


# How the floating-point exceptions of a kernel are known.
cpdef enum Flags:
    NEVER_RAISED
    AS_RAISED  # Its arithmetic is the operation itself, so the processor's flags are right.
    AUDITED  # src/native/map/audit.hpp says how. NumPy's own loop is the judge.


cdef enum:
    DECLINED = -2
    CACHE_LINE = 64
    # Between these lengths, NumPy's call costs little beside its loop, and threads do not yet pay.
    LEAST_SCATTERED = 512
    MOST_SCATTERED = 65536
    MOST_IN_TURN = 3  # Up to so many elements, a function's scalar form is quicker than its kernel.

cdef str OUT = "out", WHERE = "where", DTYPE = "dtype"


cdef struct Judge:
    Loop loop
    int arity
    int inputs  # Fewer than `arity` if the exponent is part of the formula.
    cnp.npy_intp sizes[kMostMapInputs + 1]
    cnp.npy_intp steps[kMostMapInputs + 1]
    Scalar exponent


cdef int judge_element(const void* operation, char* const* inputs) noexcept nogil:
    cdef const Judge* judge = <const Judge*>operation
    # Far enough apart for NumPy to take its vector loop, and aligned for it.
    cdef double values[kMostMapInputs + 1][16]
    cdef char* operands[kMostMapInputs + 1]
    cdef cnp.npy_intp one = 1
    for k in range(judge.arity + 1):
        operands[k] = <char*>values[k]
        if k < judge.inputs:
            memcpy(operands[k], inputs[k], judge.sizes[k])
        elif k < judge.arity:
            memcpy(operands[k], &judge.exponent, judge.sizes[k])
    take_all_flags()
    judge.loop.function(operands, &one, judge.steps, judge.loop.data)
    return take_all_flags()


cdef inline bint compute(native.Call* call, const native.Formula& formula, View* operands, int weak) except -1 nogil:
    if call.host:
        return native.elementwise(call[0], formula, operands, weak)
    native.launch_map(call[0], formula, operands)
    return True


@cython.final
cdef class Kernel:
    """`code` computes what the loop of `ufunc` for these `dtypes` does. Make it while that loop is NumPy's own,
    or for a KernelLoop.

    `short_cuts` are kernels for the `exponents` that they were made with. Most take only the base.
    """

    cdef readonly tuple dtypes
    cdef Code code
    cdef tuple short_cuts
    cdef Flags flags
    cdef Judge judge
    cdef int short_cut_count
    cdef PyObject** short_cuts_without_gil
    cdef cnp.ndarray exponents
    cdef int exponent_count
    cdef const uint64_t* exponent_bits

    def __init__(self, ufunc, dtypes, Code code not None, Flags flags, short_cuts=(), cnp.ndarray exponents=None):
        self.dtypes, self.code, self.flags = tuple(dtypes), code, flags
        self.short_cuts = tuple([<Kernel?>kernel for kernel in short_cuts])
        self.short_cut_count, self.short_cuts_without_gil = len(self.short_cuts), PySequence_Fast_ITEMS(self.short_cuts)
        self.judge.arity, self.judge.inputs = len(self.dtypes) - 1, code.formula.inputs
        for k, dtype in enumerate(self.dtypes):
            self.judge.sizes[k] = self.judge.steps[k] = dtype.itemsize
        if exponents is not None:
            self.exponents = exponents.view(f"u{exponents.itemsize}").astype(np.uint64)
            self.exponent_count, self.exponent_bits = len(exponents), <uint64_t*>cnp.PyArray_DATA(self.exponents)
            memcpy(&self.judge.exponent, cnp.PyArray_DATA(exponents), self.judge.sizes[1])
            self.judge.steps[1] = 0
        if type(ufunc) is np.ufunc:
            self.judge.loop = find_loop(ufunc, self.dtypes)

    cdef judge_by(self, const Loop* loop):
        """For the kernel of a hook, which has taken that loop's place."""
        for kernel in (self, *self.short_cuts):
            (<Kernel>kernel).judge.loop = Loop(loop.function, loop.data, NULL)

    cdef int run_in_turn(self, native.Call* call, char** operands, Index count, const Index* steps) noexcept nogil:
        """As `run`, for one of NumPy's loops."""
        cdef native.Audit audit
        cdef native.Formula formula = self.code.formula
        if self.flags == AUDITED:
            audit.judge, audit.operation, formula.audit = judge_element, &self.judge, &audit
        if self.short_cut_count and steps[1] == 0:
            return DECLINED
        if not native.map_in_turn(call.context.kernels[0], formula, operands, count, steps):
            return DECLINED
        cdef int raised = native.exchange_float_flags(0)
        return raised if self.flags == AS_RAISED else audit.found()

    cdef bint can_store(self, const View& out, int number) noexcept:
        """Whether NumPy would cast the result to this type in silence, and we would see the same flags."""
        cdef cnp.dtype own = <cnp.dtype>self.dtypes[self.judge.arity]
        cdef native.DType result = self.code.formula.types[self.judge.arity]
        if number == own.type_num:
            return True
        if not is_movable(number) or not casts_alike(result, out.dtype):
            return False
        is_narrowed = native.kElementTypes[<int>result].kind == native.kElementTypes[<int>out.dtype].kind
        if is_narrowed and (self.flags == AS_RAISED or native.is_integer(result)):
            return True
        return cnp.PyArray_CanCastSafely(own.type_num, number)

    cdef inline bint is_slower(self, const View* inputs, const View& last, bint is_out) noexcept:
        """Whether NumPy's own loop has our bits, and walks these strides faster than we gather and scatter them."""
        if last.ndim != 1 or not LEAST_SCATTERED <= last.shape[0] <= MOST_SCATTERED or self.flags != AS_RAISED:
            return False
        cdef Index step = native.magnitude(last.strides[0])
        if self.judge.loop.place == NULL or step <= (native.size_of(last.dtype) if is_out else CACHE_LINE):
            return False
        for k in range(self.judge.arity):
            if inputs[k].ndim and inputs[k].dtype != self.code.formula.types[k]:
                return False
        return True

    cdef bint is_displaced(self) noexcept:
        """Whether another library has put a loop of its own in the place of one that we left to NumPy."""
        return self.judge.loop.place and self.judge.loop.place[0] != self.judge.loop.function

    cdef PyObject* for_exponent(self, const native.Call& call, View* exponent, bint weak) except NULL nogil:
        """The short cut that suits the second operand, or else this kernel."""
        cdef Scalar storage
        cdef View settled = exponent[0]
        cdef uint64_t bits = 0
        if settled.ndim == 0 and native.settle(call, settled, weak, self.code.formula.types[1], storage):
            memcpy(&bits, settled.data, self.judge.sizes[1])
            for i in range(self.short_cut_count):
                other = self.short_cuts_without_gil[i]
                for k in range((<Kernel>other).exponent_count):
                    if (<Kernel>other).exponent_bits[k] == bits:
                        return other
        return <PyObject*>self

    cdef int run(self, native.Call* call, View* operands, unsigned int weak) except -1 nogil:
        """Returns the flags, and leaves none raised; or DECLINED. `operands` has room for the result.

        A call without a host is a loop's, which has placed the result there.
        """
        cdef native.Audit audit
        cdef native.Formula audited
        cdef PyObject* other
        if self.short_cut_count:
            other = self.for_exponent(call[0], &operands[1], weak & 2)
            if other != <PyObject*>self:
                if (<Kernel>other).judge.inputs == 1:
                    operands[1] = operands[2]
                return (<Kernel>other).run(call, operands, weak)
        if self.flags == NEVER_RAISED:
            return 0 if compute(call, self.code.formula, operands, weak) else DECLINED
        native.exchange_float_flags(0)
        if self.flags == AS_RAISED:
            is_done = compute(call, self.code.formula, operands, weak)
            return native.exchange_float_flags(0) if is_done else DECLINED
        audited = self.code.formula
        audit.judge, audit.operation, audited.audit = judge_element, &self.judge, &audit
        is_done = compute(call, audited, operands, weak)
        native.exchange_float_flags(0)
        return audit.found() if is_done else DECLINED


cdef double unsampled_seconds = 0


cdef inline int count_work(result) except -1:
    """Now and then, tells the compiler of source which function keeps us busy. The times are guesses."""
    global unsampled_seconds
    cdef double seconds = unsampled_seconds + 3e-7 + (0 if result is None else 4e-10 * cnp.PyArray_SIZE(result))
    unsampled_seconds = 0 if seconds > 5e-4 else seconds
    return sample_running_function(seconds) if seconds > 5e-4 else 0


cdef bint is_ordinary_divisor(const View& x) noexcept:
    """NumPy warns of an integer division by 0, and of one by -1 that overflows."""
    cdef int64_t zero = 0, minus_one = -1
    cdef Index size = native.size_of(x.dtype)
    return x.ndim == 0 and memcmp(x.data, &zero, size) != 0 and memcmp(x.data, &minus_one, size) != 0


@cython.final
cdef class Elementwise(Handler):
    """Answers a whole call on plain arrays and numbers. `plan(dtype, *operands)` gives their Kernel, or None.

    A function that is no ufunc takes no `out`, and returns an array even without axes.
    """

    cdef bytes name
    cdef Plans plans
    cdef int arity
    cdef bint is_ufunc, divides, takes_out_by_position

    def __init__(self, str name, int arity, plan, *, bint is_ufunc, bint divides):
        self.name, self.arity, self.plans = name.encode(), arity, Plans(plan)
        self.is_ufunc, self.divides = is_ufunc, divides
        # NumPy warns of a third positional argument to a function that might be taken to have three operands.
        self.takes_out_by_position = name not in ("maximum", "minimum")

    cdef bint read_options(self, const Offer* offer, PyObject** out, PyObject** where, PyObject** dtype) noexcept:
        """Says whether the arguments after the operands are no others."""
        if not self.is_ufunc or offer.given > self.arity + self.takes_out_by_position:
            return False
        if offer.given > self.arity:
            out[0] = offer.values[self.arity]
        for i in range(named(offer)):
            name, value = (<tuple>offer.names)[i], offer.values[offer.given + i]
            if name is OUT and offer.given == self.arity:
                is_wrapped = type(<object>value) is tuple and len(<tuple>value) == 1
                out[0] = <PyObject*>(<tuple>value)[0] if is_wrapped else value
            elif name is WHERE or name is DTYPE:
                (where if name is WHERE else dtype)[0] = value
            else:
                return False
        return True

    cdef take(self, const Offer* offer):
        cdef View operands[kMostMapInputs + 1]
        cdef View mask
        cdef Scalar numbers[kMostMapInputs]
        cdef PythonCall call
        cdef PyObject* arguments[kMostMapInputs + 1]
        cdef PyObject* given_out = <PyObject*>None
        cdef PyObject* where = <PyObject*>True
        cdef uint64_t key = ABSENT
        cdef unsigned int weak = 0
        arguments[0] = <PyObject*>None
        if offer.given < self.arity:
            return NotImplemented
        if offer.given + named(offer) > self.arity:
            if not self.read_options(offer, &given_out, &where, &arguments[0]):
                return NotImplemented
            if arguments[0] != <PyObject*>None:
                wanted = dtype_spelled(arguments[0])
                if wanted is None:
                    return NotImplemented
                arguments[0], key = <PyObject*>wanted, wanted.type_num
        for k in range(self.arity):
            code = read_operand(offer.values[k], &operands[k], &numbers[k])
            if code == NOT_PLAIN or code == BFLOAT16:
                return NotImplemented
            key, arguments[k + 1] = key << CODE_BITS | code, offer.values[k]
            weak |= is_weak(code) << k
        cdef Kernel kernel = <Kernel>plan_for(self.plans, key, arguments, self.arity + 1)
        if kernel is None or kernel.is_displaced():
            return NotImplemented
        cdef native.DType result_type = kernel.code.formula.types[self.arity]
        cdef cnp.dtype dtype = <cnp.dtype>kernel.dtypes[self.arity]
        if self.divides and native.is_integer(result_type) and not is_ordinary_divisor(operands[1]):
            return NotImplemented
        out = <object>given_out
        if out is not None:
            call.has_out, number = True, read_array(given_out, &call.out)
            if number == NOT_PLAIN or not kernel.can_store(call.out, number):
                return NotImplemented
            if not can_write(out) or native.may_overlap_itself(call.out):
                return NotImplemented
        if kernel.is_slower(operands, call.out if call.has_out else operands[0], call.has_out):
            return NotImplemented
        if where != <PyObject*>True:
            call.where = &mask
            if out is None or read_array(where, &mask) != cnp.NPY_BOOL or mask.ndim == 0:
                return NotImplemented
        open_call_for_numpy(&call)
        call.allows_scalar = self.is_ufunc
        cdef int flags = kernel.run(&call, operands, weak)
        if flags == DECLINED:
            return NotImplemented
        if flags:
            report_flags(self.name, flags)
        count_work(out if out is not None else <object>call.made if call.made else None)
        return spelled_as(result_of(&call, result_type), dtype.type_num) if out is None else out


@cython.final
cdef class Outer(Handler):
    """For ``ufunc.outer``, which is the ufunc itself on a first operand with further axes of length one."""

    cdef Handler handler

    def __init__(self, Handler handler not None):
        self.handler = handler

    cdef take(self, const Offer* offer):
        cdef View a, b
        cdef Index shape[native.kMaxDims]
        cdef Index strides[native.kMaxDims]
        cdef PyObject* values[2]
        if offer.given != 2 or named(offer):
            return NotImplemented
        if not is_movable(read_array(offer.values[0], &a)) or not is_movable(read_array(offer.values[1], &b)):
            return NotImplemented
        if a.ndim + b.ndim > native.kMaxDims:
            return NotImplemented
        for i in range(a.ndim + b.ndim):
            shape[i], strides[i] = (a.shape[i] if i < a.ndim else 1), (a.strides[i] if i < a.ndim else 0)
        a.ndim, a.shape, a.strides = a.ndim + b.ndim, &shape[0], &strides[0]
        spread = array_over(a, (<cnp.ndarray>offer.values[0]).descr, 0)
        values[0], values[1] = <PyObject*>spread, offer.values[1]
        cdef Offer plain = Offer(&values[0], 2, NULL, offer.invocation)
        return self.handler.take(&plain)


cdef bint feeds_on_result(const View& x, const View& out) noexcept nogil:
    """Whether the order of the elements matters, as in `reduce` and `accumulate`. Both have one axis."""
    if x.data + x.strides[0] == out.data or native.may_overlap_itself(out):
        return True
    return native.may_overlap(x, out) and not native.are_same_elements(x, out)


cdef class KernelLoop(LoopHook):
    """`make()` gives its Kernel. That waits for the first call, since a program uses few of these loops."""

    cdef object make
    cdef dict made  # Threads that race to make it all get the first.
    cdef PyObject* ready

    def __init__(self, ufunc, dtypes, make):
        LoopHook.__init__(self, ufunc, dtypes)
        self.make, self.made = make, {}

    def kernel(self):
        if not self.made:
            kernel = self.make()
            (<Kernel?>kernel).judge_by(&self.original)
            kernel = self.made.setdefault(None, kernel)
            store_shared(&self.ready, <PyObject*>kernel)
        return self.made[None]

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        cdef View views[kMostMapInputs + 1]
        cdef native.Call call
        cdef int earlier = take_all_flags(), flags = DECLINED
        cdef PyObject* kernel = load_shared(&self.ready)
        if kernel == NULL:
            with gil:
                try:
                    made = self.kernel()
                except Exception:
                    if Py_IsInitialized():
                        raise
                    return False  # In a finaliser at exit, our modules may have been cleared.
                kernel = <PyObject*>made
                take_all_flags()
        cdef int arity = (<Kernel>kernel).judge.arity
        cdef const native.DType* types = (<Kernel>kernel).code.formula.types
        cdef Index count = extents[0], length = count, stretches = 1
        cdef bint is_sequential = False
        for k in range(arity + 1):
            views[k] = View(operands[k], types[k], False, 1, &length, <Index*>steps + k)
        for k in range(arity if count > 1 else 0):
            is_sequential |= feeds_on_result(views[k], views[arity])
        open_loop(&call, False)
        if is_sequential or count <= MOST_IN_TURN:
            flags = self.run_in_turn(kernel, &call, operands, count, steps)
        if flags == DECLINED:
            if is_sequential:
                length, stretches = 1, count
            flags = 0
            for i in range(stretches if count else 0):
                for k in range(arity + 1):
                    views[k] = View(operands[k] + i * steps[k], types[k], False, 1, &length, <Index*>steps + k)
                    if steps[k] == 0 and k < arity:
                        views[k].ndim = 0
                flags |= (<Kernel>kernel).run(&call, views, 0)
        native.exchange_float_flags(earlier | flags)
        return True

    cdef int run_in_turn(
        self, PyObject* kernel, native.Call* call, char** operands, Index count, const cnp.npy_intp* steps
    ) noexcept nogil:
        return (<Kernel>kernel).run_in_turn(call, operands, count, <const Index*>steps)


@cython.final
cdef class ExtremeLoop(KernelLoop):
    """For a maximum or a minimum, which is too cheap to be given to a vector kernel one element at a time."""

    cdef bint largest, skips_nan

    def __init__(self, ufunc, dtypes, make, *, bint largest, bint skips_nan):
        KernelLoop.__init__(self, ufunc, dtypes, make)
        self.largest, self.skips_nan = largest, skips_nan

    cdef int run_in_turn(
        self, PyObject* kernel, native.Call* call, char** operands, Index count, const cnp.npy_intp* steps
    ) noexcept nogil:
        cdef Index size = (<Kernel>kernel).judge.sizes[0]
        cdef uint64_t start = 0, result = 0
        # NumPy's own reduction is vectorised, and is right unless it comes to a zero.
        if steps[0] == steps[2] == 0 and operands[0] == operands[2]:
            memcpy(&start, operands[2], size)
            self.original.function(operands, <cnp.npy_intp*>&count, steps, self.original.data)
            memcpy(&result, operands[2], size)
            if result << (65 - 8 * size):
                return 0
            memcpy(operands[2], &start, size)
        native.choose_in_turn(size, operands, count, <const Index*>steps, self.largest, self.skips_nan)
        return 0
