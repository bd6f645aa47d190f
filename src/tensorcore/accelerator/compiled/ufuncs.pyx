"""Runs our elementwise kernels for a ufunc's whole call or its inner loop, with the flags that NumPy would raise."""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from tensorcore.accelerator.compiled.float_errors cimport report_flags, take_all_flags
from tensorcore.accelerator.compiled.hooks cimport Handler, Loop, LoopHook, Offer, find_loop, named
from tensorcore.accelerator.source.guards cimport sample_running_function
from tensorcore.binding cimport native
from tensorcore.binding.capi cimport PySequence_Fast_ITEMS
from tensorcore.binding.code cimport Code
from tensorcore.binding.native cimport Index, Scalar, View, kMostMapInputs
from tensorcore.binding.plans cimport Plans, plan_for
from tensorcore.binding.settings cimport PythonCall, open_call_for_numpy, open_loop, result_of
from tensorcore.binding.views cimport (
    BFLOAT16, CODE_BITS, NOT_PLAIN, is_weak, read_array, read_operand, spelled_as, warns_on_write,
)

cnp.import_array()


cdef extern from "accelerator/compiled/extremes.hpp" namespace "tc::accelerator":
    void choose_in_turn(Index size, char**, Index count, const Index* steps, bint largest, bint skips_nan) nogil


# How the floating-point exceptions of a kernel are known.
cpdef enum Flags:
    NEVER_RAISED
    AS_RAISED  # Its arithmetic is the operation itself, so the processor's flags are right.
    AUDITED  # src/native/map/audit.hpp says how. NumPy's own loop is the judge.


cdef enum:
    DECLINED = -2

cdef str OUT = "out"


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
    """`code` computes what the loop of `ufunc` for these `dtypes` does. Make it while that loop is NumPy's own.

    `short_cuts` are kernels of one input, each for the `exponent` that it was made with.
    """

    cdef readonly tuple dtypes
    cdef Code code
    cdef tuple short_cuts
    cdef Flags flags
    cdef Judge judge
    cdef int short_cut_count
    cdef PyObject** short_cuts_without_gil

    def __init__(self, ufunc, dtypes, Code code not None, Flags flags, short_cuts=(), cnp.ndarray exponent=None):
        self.dtypes, self.code, self.flags = tuple(dtypes), code, flags
        self.short_cuts = tuple([<Kernel?>kernel for kernel in short_cuts])
        self.short_cut_count, self.short_cuts_without_gil = len(self.short_cuts), PySequence_Fast_ITEMS(self.short_cuts)
        self.judge.arity, self.judge.inputs = len(self.dtypes) - 1, code.formula.inputs
        for k, dtype in enumerate(self.dtypes):
            self.judge.sizes[k] = self.judge.steps[k] = dtype.itemsize
        if exponent is not None:
            memcpy(&self.judge.exponent, cnp.PyArray_DATA(exponent), self.judge.sizes[1])
            self.judge.steps[1] = 0
        if type(ufunc) is np.ufunc:
            self.judge.loop = find_loop(ufunc, self.dtypes)

    cdef bint is_displaced(self) noexcept:
        """Whether another library has put a loop of its own in the place of one that we left to NumPy."""
        return self.judge.loop.place and self.judge.loop.place[0] != self.judge.loop.function

    cdef PyObject* for_exponent(self, const native.Call& call, View* exponent, bint weak) except NULL nogil:
        """The short cut that suits the second operand, or else this kernel."""
        cdef Scalar storage
        cdef View settled = exponent[0]
        if settled.ndim == 0 and native.settle(call, settled, weak, self.code.formula.types[1], storage):
            for i in range(self.short_cut_count):
                other = self.short_cuts_without_gil[i]
                if memcmp(&(<Kernel>other).judge.exponent, settled.data, self.judge.sizes[1]) == 0:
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
    """Answers a whole call on plain arrays and numbers. `plan(*operands)` gives their Kernel, or None.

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

    cdef open_out(self, const Offer* offer, PythonCall* call, cnp.dtype dtype):
        """The argument after the operands, if that is None or a plain `out`, and otherwise NotImplemented."""
        out = <object>offer.values[self.arity]
        if not ((<tuple>offer.names)[0] is OUT if named(offer) else self.takes_out_by_position):
            return NotImplemented
        if named(offer) and type(out) is tuple and len(<tuple>out) == 1:
            out = (<tuple>out)[0]
        if out is None:
            return out
        call.has_out = True
        if read_array(<PyObject*>out, &call.out) != dtype.type_num or native.may_overlap_itself(call.out):
            return NotImplemented
        return out if cnp.PyArray_ISWRITEABLE(out) and not warns_on_write(out) else NotImplemented

    cdef take(self, const Offer* offer):
        cdef View operands[kMostMapInputs + 1]
        cdef Scalar numbers[kMostMapInputs]
        cdef PythonCall call
        cdef uint64_t key = 0
        cdef unsigned int weak = 0
        cdef Py_ssize_t more = offer.given + named(offer) - self.arity
        if offer.given < self.arity or more > self.is_ufunc:
            return NotImplemented
        for k in range(self.arity):
            code = read_operand(offer.values[k], &operands[k], &numbers[k])
            if code == NOT_PLAIN or code == BFLOAT16:
                return NotImplemented
            key = key << CODE_BITS | code
            weak |= is_weak(code) << k
        cdef Kernel kernel = <Kernel>plan_for(self.plans, key, offer.values, self.arity)
        if kernel is None or kernel.is_displaced():
            return NotImplemented
        cdef native.DType result_type = kernel.code.formula.types[self.arity]
        cdef cnp.dtype dtype = <cnp.dtype>kernel.dtypes[self.arity]
        if self.divides and native.is_integer(result_type) and not is_ordinary_divisor(operands[1]):
            return NotImplemented
        out = self.open_out(offer, &call, dtype) if more else None
        if out is NotImplemented:
            return out
        open_call_for_numpy(&call)
        call.allows_scalar = self.is_ufunc
        cdef int flags = kernel.run(&call, operands, weak)
        if flags == DECLINED:
            return NotImplemented
        if flags:
            report_flags(self.name, flags)
        count_work(out if out is not None else <object>call.made if call.made else None)
        return spelled_as(result_of(&call, result_type), dtype.type_num) if out is None else out


cdef bint feeds_on_result(const View& x, const View& out) noexcept nogil:
    """Whether the order of the elements matters, as in `reduce` and `accumulate`. Both have one axis."""
    if native.may_overlap_itself(out):
        return True
    return native.may_overlap(x, out) and not native.are_same_elements(x, out)


cdef class KernelLoop(LoopHook):
    cdef Kernel kernel

    def __init__(self, ufunc, Kernel kernel not None):
        LoopHook.__init__(self, ufunc, kernel.dtypes)
        self.kernel = kernel
        kernel.judge.loop.place = NULL

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        cdef View views[kMostMapInputs + 1]
        cdef int arity = self.kernel.judge.arity
        cdef const native.DType* types = self.kernel.code.formula.types
        for k in range(arity + 1):
            views[k] = View(operands[k], types[k], False, 1, <Index*>extents, <Index*>steps + k)
        for k in range(arity if extents[0] > 1 else 0):
            if feeds_on_result(views[k], views[arity]):
                return self.run_in_turn(views, operands, extents[0], steps)
        return self.run_stretches(views, extents[0], 1, steps)

    cdef int run_in_turn(self, View* views, char** operands, Index count, const cnp.npy_intp* steps) except -1 nogil:
        return self.run_stretches(views, 1, count, steps)

    cdef int run_stretches(self, View* views, Index length, Index stretches, const cnp.npy_intp* steps) except -1 nogil:
        cdef View inputs[kMostMapInputs + 1]
        cdef native.Call call
        cdef int arity = self.kernel.judge.arity, flags = take_all_flags()
        open_loop(&call, False)
        for i in range(stretches if length else 0):
            for k in range(arity + 1):
                inputs[k] = View(views[k].data + i * steps[k], views[k].dtype, False, 1, &length, views[k].strides)
                if steps[k] == 0 and k < arity:
                    inputs[k].ndim = 0
            flags |= self.kernel.run(&call, inputs, 0)
        native.exchange_float_flags(flags)
        return True


@cython.final
cdef class ExtremeLoop(KernelLoop):
    """For a maximum or a minimum, which is too cheap to be given to a vector kernel one element at a time."""

    cdef bint largest, skips_nan

    def __init__(self, ufunc, Kernel kernel not None, *, bint largest, bint skips_nan):
        KernelLoop.__init__(self, ufunc, kernel)
        self.largest, self.skips_nan = largest, skips_nan

    cdef int run_in_turn(self, View* views, char** operands, Index count, const cnp.npy_intp* steps) except -1 nogil:
        cdef Index size = self.kernel.judge.sizes[0]
        cdef uint64_t start = 0, result = 0
        # NumPy's own reduction is vectorised, and is right unless it comes to a zero.
        if steps[0] == steps[2] == 0 and operands[0] == operands[2]:
            memcpy(&start, operands[2], size)
            self.original.function(operands, <cnp.npy_intp*>&count, steps, self.original.data)
            memcpy(&result, operands[2], size)
            if result << (65 - 8 * size):
                return True
            memcpy(operands[2], &start, size)
        choose_in_turn(size, operands, count, <const Index*>steps, self.largest, self.skips_nan)
        return True
