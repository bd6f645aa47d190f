# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""The binding: arrays become views, the GIL is released, and C++ errors become exceptions.

Shapes and dtypes are the callers' to check. Only the fast path takes users' arguments as they come.
"""

import contextvars
import os
import threading

cimport cython
cimport numpy as cnp
from cpython.contextvars cimport get_value
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport uint64_t, uintptr_t
from libcpp cimport bool as cbool

from tensorcore cimport _native as native
from tensorcore._native cimport Context, DType, Index, View

from tensorcore.dtypes import name_of

cnp.import_array()

# Below this many elements or multiplications, a call is shorter than the wait to get the GIL back could be.
cdef double GIL_WORK = 16384

cdef dict DTYPES = {
    "bool": native.kBool,
    "int8": native.kInt8, "int16": native.kInt16, "int32": native.kInt32, "int64": native.kInt64,
    "uint8": native.kUInt8, "uint16": native.kUInt16, "uint32": native.kUInt32, "uint64": native.kUInt64,
    "int128": native.kInt128, "uint128": native.kUInt128,
    "float16": native.kFloat16, "bfloat16": native.kBFloat16, "float32": native.kFloat32, "float64": native.kFloat64,
    "complex64": native.kComplex64, "complex128": native.kComplex128,
}
cdef dict MAP_OPS = {
    "add": native.kAdd, "subtract": native.kSubtract, "multiply": native.kMultiply, "divide": native.kDivide,
    "maximum": native.kMaximum, "minimum": native.kMinimum, "negative": native.kNegative,
}
cdef dict REDUCE_OPS = {
    "sum": native.kSum, "mean": native.kSum, "prod": native.kProd, "max": native.kMax, "min": native.kMin,
    "and": native.kAnd, "or": native.kOr, "xor": native.kXor, "argmax": native.kArgMax, "argmin": native.kArgMin,
}

# One more than the DType of each NumPy type number that has been seen. Registered types, as bfloat16, start at 256.
cdef unsigned char known_types[512]


cdef inline int known_type(int number) noexcept:
    """The DType of a type number, or -1."""
    return known_types[number] - 1 if 0 <= number < 512 else -1


cdef DType dtype_of(cnp.dtype dtype) except native.kDTypeCount:
    cdef int found = known_type(dtype.type_num)
    if found < 0:
        found = DTYPES[name_of(dtype)]
        if dtype.type_num != cnp.NPY_VOID and dtype.type_num < 512:
            known_types[dtype.type_num] = found + 1
    return <DType>found


cdef inline View plain_view(cnp.ndarray x, DType dtype) noexcept:
    return View(
        cnp.PyArray_BYTES(x), dtype, False, cnp.PyArray_NDIM(x),
        <Index*>cnp.PyArray_DIMS(x), <Index*>cnp.PyArray_STRIDES(x),
    )


cdef View view_of(cnp.ndarray x) except *:
    cdef View view = plain_view(x, dtype_of(x.descr))
    view.swapped = not x.descr.isnative if cnp.PyArray_TYPE(x) == cnp.NPY_VOID else cnp.PyArray_ISBYTESWAPPED(x)
    return view


cdef inline double size_of(const View& view) noexcept:
    cdef double size = 1
    for i in range(view.ndim):
        size *= view.shape[i]
    return size


cdef native.Reduction reduction_of(str op, cnp.dtype compute, axes, bint partial) except *:
    cdef native.Reduction reduction
    reduction.op, reduction.compute = REDUCE_OPS[op], dtype_of(compute)
    reduction.mean, reduction.partial, reduction.axes = op == "mean" and not partial, partial, 0
    for axis in axes:
        reduction.axes |= <uint64_t>1 << <int>axis
    return reduction


cdef unsigned long main_thread = threading.main_thread().ident


def _note_main_thread():
    global main_thread
    main_thread = PyThread_get_thread_ident()


os.register_at_fork(after_in_child=_note_main_thread)


cdef extern from *:
    """
    // Cython would clear the handler's exception on its way out of a noexcept function.
    static bool signal_handler_raised() {
      const PyGILState_STATE state = PyGILState_Ensure();
      const bool raised = PyErr_CheckSignals() != 0;
      PyGILState_Release(state);
      return raised;
    }
    """
    cbool signal_handler_raised() noexcept nogil


@cython.final
cdef class Settings:
    """What `tc.options` has chosen. A field that is None or 0 was left alone."""

    cdef readonly int threads
    cdef readonly object backend
    cdef Engine engine  # The backend's, if the fast path may use it.

    def __init__(self, int threads, backend, Engine engine):
        self.threads = threads
        self.backend = backend
        self.engine = engine


scoped_settings = contextvars.ContextVar("tensorcore.options", default=Settings(0, None, None))
cdef object scoped = scoped_settings
cdef Engine default_engine = None
cdef int default_threads = 1
cdef bint default_follows_affinity = False


def set_default_engine(Engine engine):
    global default_engine
    default_engine = engine


def set_default_threads(int threads, bint follows_affinity):
    global default_threads, default_follows_affinity
    default_threads, default_follows_affinity = threads, follows_affinity


cdef inline Context context_for(const native.KernelTable* kernels, Settings settings) noexcept:
    cdef Context context
    context.kernels = kernels
    context.threads = settings.threads or default_threads
    context.follows_affinity = default_follows_affinity and not settings.threads
    context.interrupted = NULL
    if <unsigned long>PyThread_get_thread_ident() == main_thread:  # Python runs signal handlers nowhere else.
        context.interrupted = &signal_handler_raised
    return context


def thread_count():
    """How many threads a large call on this thread would use."""
    return native.allowed_threads(context_for(NULL, get_value(scoped)))


def instruction_set():
    """The name of the kernels that the automatic choice uses."""
    return default_engine.instruction_set


def openmp_version():
    return native.openmp_version()


def bound_cpus():
    return native.bound_cpus()


def cpu_features():
    return [feature.decode() for feature in native.cpu_features()]


def find_blas(path):
    """A description of the CBLAS that the loaded extension at `path` uses, or an empty string."""
    return native.find_blas(os.fsencode(path)).decode(errors="replace")


def launch(uintptr_t function, uintptr_t argument, Index tasks):
    """Call the C function `void function(void *argument, int64_t task)` for each task, on the library's threads."""
    cdef Context context = context_for(NULL, get_value(scoped))
    with nogil:
        native.launch(context, <native.CompiledTask>function, <void*>argument, tasks)


@cython.final
cdef class Panels:
    """A right operand in the layout of one engine's microkernel."""

    cdef native.Panels panels


@cython.final
cdef class Engine:
    """The kernels of one instruction set. With `blas`, products go to BLAS where it can take them."""

    cdef const native.KernelTable* kernels
    cdef bint blas

    def __cinit__(self, str instruction_set not None, bint blas=False):
        cdef size_t i
        self.blas = blas
        for i in range(native.kernel_tables().size()):  # The last table of a name is its fastest.
            if native.kernel_tables()[i].name.decode() == instruction_set:
                self.kernels = &native.kernel_tables()[i]
        if self.kernels == NULL:
            raise ValueError(f"this CPU has no {instruction_set} kernels")

    @staticmethod
    def instruction_sets():
        """Those that this CPU runs, from generic to the fastest."""
        cdef size_t i
        names = [native.kernel_tables()[i].name.decode() for i in range(native.kernel_tables().size())]
        return list(dict.fromkeys(names))

    @property
    def instruction_set(self):
        return self.kernels.name.decode()

    @property
    def byte_products(self):
        return self.kernels.byte_products.decode()

    cdef int run_map(
        self, Settings settings, native.MapOp op, DType compute, const View& a, const View& b, const View& out
    ) except -1:
        cdef Context context = context_for(self.kernels, settings)
        if size_of(out) < GIL_WORK:
            native.map(context, op, compute, a, b, out)
        else:
            with nogil:
                native.map(context, op, compute, a, b, out)
        return 0

    cdef int run_reduce(
        self, Settings settings, const native.Reduction& reduction, const View& x, const View& out
    ) except -1:
        cdef Context context = context_for(self.kernels, settings)
        if size_of(x) + size_of(out) < GIL_WORK:
            native.reduce(context, reduction, x, out)
        else:
            with nogil:
                native.reduce(context, reduction, x, out)
        return 0

    cdef int run_matmul(
        self, Settings settings, DType compute, const View& a, const View& b, const View& out,
        const native.Epilogue& epilogue, const native.Panels* panels,
    ) except -1:
        cdef Context context = context_for(self.kernels, settings)
        if size_of(out) * (a.shape[a.ndim - 1] + 1) < 4 * GIL_WORK:
            if not (self.blas and native.blas_matmul(context, compute, a, b, out, epilogue)):
                native.matmul(context, compute, a, b, out, epilogue, panels)
        else:
            with nogil:
                if not (self.blas and native.blas_matmul(context, compute, a, b, out, epilogue)):
                    native.matmul(context, compute, a, b, out, epilogue, panels)
        return 0

    def map(self, str op, cnp.dtype compute, cnp.ndarray a, cnp.ndarray b, cnp.ndarray out):
        self.run_map(get_value(scoped), MAP_OPS[op], dtype_of(compute), view_of(a), view_of(b), view_of(out))

    def assign(self, cnp.ndarray x, cnp.ndarray out):
        cdef Context context = context_for(self.kernels, get_value(scoped))
        cdef View source = view_of(x), target = view_of(out)
        with nogil:
            native.assign(context, source, target)

    def reduce(self, str op, cnp.dtype compute, cnp.ndarray x, axes, cnp.ndarray out, bint partial=False):
        self.run_reduce(get_value(scoped), reduction_of(op, compute, axes, partial), view_of(x), view_of(out))

    def matmul(
        self, cnp.dtype compute, cnp.ndarray a, cnp.ndarray b, cnp.ndarray out,
        cnp.ndarray alpha=None, cnp.ndarray beta=None, cnp.ndarray addend=None, Panels panels=None,
    ):
        cdef native.Epilogue epilogue
        cdef View addend_view
        if alpha is not None:
            epilogue.alpha = cnp.PyArray_BYTES(alpha)
        if beta is not None:
            epilogue.beta = cnp.PyArray_BYTES(beta)
        if addend is not None:
            addend_view = view_of(addend)
            epilogue.addend = &addend_view
        self.run_matmul(
            get_value(scoped), dtype_of(compute), view_of(a), view_of(b), view_of(out), epilogue,
            <native.Panels*>NULL if panels is None else &panels.panels,
        )

    def pack(self, cnp.ndarray b):
        cdef Context context = context_for(self.kernels, get_value(scoped))
        cdef View view = view_of(b)
        cdef Panels packed = Panels()
        with nogil:
            packed.panels = native.pack(context, view)
        return packed


include "_allocation.pxi"
include "_holder.pxi"
include "_fast_path.pxi"
include "_operation.pxi"
include "_fused_program.pxi"
include "_fused_call.pxi"
