"""Starts a native call with the threads and the kernels that the program has chosen, and takes its result."""

import _thread
import contextvars
import os
import sys

cimport cython
from cpython.contextvars cimport get_value
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uintptr_t
from libcpp cimport bool as cbool

from tensorcore.binding cimport capi
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport DType, Index, View
from tensorcore.binding.views cimport numpy_dtype, set_view

from tensorcore._system import at_fork

cnp.import_array()


cdef extern from *:
    """
    #include <thread>

    static unsigned long main_thread;  // Python runs signal handlers nowhere else.

    // Cython would clear the handler's exception on its way out of a noexcept function.
    static bool signal_handler_raised() {
      if (PyThread_get_thread_ident() != main_thread) return false;
      const PyGILState_STATE state = PyGILState_Ensure();
      const bool raised = PyErr_CheckSignals() != 0;
      PyGILState_Release(state);
      return raised;
    }

    static void* leave_gil() { return PyEval_SaveThread(); }

    // At exit, Python before 3.14 ends a daemon thread here by unwinding its stack, which a destructor cannot let
    // through. So the thread waits for the process to end, as later versions make it do.
    static void take_gil(void* state) {
      try {
        PyEval_RestoreThread(static_cast<PyThreadState*>(state));
      } catch (...) {
        for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
      }
    }

    // The wheel has an unwinder of its own, which aborts in that `catch` unless it has handled an exception before.
    static void prepare_unwinder() {
      try {
        throw 0;
      } catch (int) {
      }
    }

    // Unlike the system's number for a thread, this one is never given to a later thread.
    static inline uint64_t thread_number() { return PyThreadState_GetID(PyThreadState_Get()); }
    """
    cbool signal_handler_raised() noexcept nogil
    void* leave_gil() noexcept nogil
    void take_gil(void*) noexcept nogil
    void prepare_unwinder()
    uint64_t thread_number()
    unsigned long main_thread


prepare_unwinder()
main_thread = sys.modules["threading"].main_thread().ident if "threading" in sys.modules else _thread.get_ident()


def _note_main_thread():
    global main_thread
    main_thread = _thread.get_ident()


at_fork(after_in_child=_note_main_thread)


cdef class Kernels:
    """Those of one instruction set. With `blas`, products go to BLAS where it can take them."""

    def __cinit__(self, str instruction_set not None, bint blas=False):
        self.tries_blas = blas
        for i in range(native.kernel_tables().size()):  # The last table of a name is its fastest.
            if native.kernel_tables()[i].name.decode() == instruction_set:
                self.table = &native.kernel_tables()[i]
        if self.table == NULL:
            raise ValueError(f"this CPU has no {instruction_set} kernels")

    @staticmethod
    def instruction_sets():
        """Those that this CPU runs, from generic to the fastest."""
        names = [native.kernel_tables()[i].name.decode() for i in range(native.kernel_tables().size())]
        return list(dict.fromkeys(names))

    @property
    def instruction_set(self):
        return self.table.name.decode()

    @property
    def byte_products(self):
        return self.table.byte_products.decode()


# A free-threaded Python starts each thread in a copy of its starter's context. A worker that happened to start inside
# `tc.options` would then keep that backend for life, so there the options belong to the thread that chose them.
cdef bint threads_inherit_context = getattr(sys.flags, "thread_inherit_context", False)
cdef enum:
    ANY_THREAD = 0
# Until a program has used `tc.options`, or NumPy has handed over a call, no call need look for them.
cdef bint has_options = False, has_served_numpy = False


@cython.final
cdef class Settings:
    """What `tc.options` has chosen. A field that is None or 0 was left alone. A backend elsewhere has no `kernels`."""

    def __init__(self, int threads, backend, Kernels kernels):
        self.threads, self.backend, self.kernels = threads, backend, kernels
        global has_options
        has_options |= threads or backend is not None
        self.owner = thread_number() if threads_inherit_context else ANY_THREAD


cdef Settings no_settings = Settings(0, None, None)
no_settings.owner = ANY_THREAD
scoped_settings = contextvars.ContextVar("tensorcore.options", default=no_settings)
cdef object scoped = scoped_settings
default_kernels = None
# NumPy's calls run on the kernels that keep the numerics contract, whichever backend `tc`'s own functions have.
cdef object reproducible_backend = None
cdef Kernels reproducible_kernels = None
cdef const native.KernelTable* reproducible_table = NULL


def set_default_kernels(Kernels automatic not None, Kernels reproducible not None, backend):
    global default_kernels, reproducible_backend, reproducible_kernels, reproducible_table
    default_kernels, reproducible_kernels, reproducible_backend = automatic, reproducible, backend
    reproducible_table = reproducible.table


cdef inline Settings scoped_here():
    if not has_options:
        return no_settings
    cdef Settings settings = <Settings>get_value(scoped)
    return settings if settings.owner == ANY_THREAD or settings.owner == thread_number() else no_settings


def settings_in_force():
    """Those of `scoped_settings`, unless they are another thread's or one of NumPy's calls is being answered."""
    settings = scoped_here()
    if (default_kernels if settings.backend is None else settings.kernels) is not reproducible_kernels:
        if native.this_thread().is_for_numpy:
            return Settings(settings.threads, reproducible_backend, reproducible_kernels)
    return settings


cpdef publish_threads():
    """Tells the native library what `tc.options` has chosen, for calls that reach it without the GIL."""
    if has_options:
        (&native.this_thread()).chosen_threads = scoped_here().threads


cdef int allocate_result(
    native.Call* call, DType dtype, int ndim, const Index* shape, const Index* strides, View* view
) except -1:
    result = allocate(numpy_dtype(dtype), ndim, shape, strides)
    set_view(view, result, dtype)
    Py_INCREF(result)
    (<PythonCall*>call).made = <PyObject*>result
    return 0


cdef native.Host host
host.allocate, host.unlock, host.relock = allocate_result, leave_gil, take_gil


cdef Kernels open_call(PythonCall* call, Kernels kernels):
    """Gives the kernels that it will run on: by default those of the chosen backend, or None if that is elsewhere."""
    settings = scoped_here()
    cdef bint is_for_numpy = has_served_numpy and native.this_thread().is_for_numpy
    if kernels is None:
        kernels = default_kernels if settings.backend is None else settings.kernels
        if is_for_numpy:
            kernels = reproducible_kernels
        if kernels is None:
            return None
    call.host, call.context.kernels, call.context.interrupted = &host, kernels.table, &signal_handler_raised
    native.set_threads(call.context, native.ThreadState(settings.threads, is_for_numpy))
    return kernels


cdef int open_call_for_numpy(PythonCall* call) except -1:
    """For a ufunc. As in NumPy, a signal does not stop it."""
    call.host, call.context.kernels = &host, reproducible_table
    call.context.interrupted = NULL
    native.set_threads(call.context, native.ThreadState(scoped_here().threads, True))
    return 0


cdef void open_loop(native.Call* call, bint is_interruptible) noexcept nogil:
    """For one of NumPy's inner loops. It has the threads that were last published."""
    call.context.kernels = reproducible_table
    call.context.interrupted = NULL
    if is_interruptible:
        call.context.interrupted = &signal_handler_raised
    native.set_threads(call.context, native.ThreadState(native.this_thread().chosen_threads, True))


cdef call_for_numpy(function, PyObject** args, size_t given, PyObject* names):
    """Calls a function that is made of the package's operations."""
    global has_served_numpy
    cdef native.ThreadState* state = &native.this_thread()
    cdef bint was_for_numpy = state.is_for_numpy
    state.is_for_numpy = has_served_numpy = True
    try:
        return capi.PyObject_Vectorcall(function, args, given, names)
    finally:
        state.is_for_numpy = was_for_numpy


cdef result_of(PythonCall* call, DType dtype):
    """That of a call without `out`."""
    return <object>call.made if call.made else capi.PyArray_Scalar(&call.scalar, numpy_dtype(dtype), NULL)


def set_default_threads(int threads, str authority):
    native.set_default_threads(
        threads, {"machine": native.kMachine, "openmp": native.kOpenMp, "program": native.kProgram}[authority]
    )


def follow_blas(path, int named, int inherited):
    native.follow_blas(os.fsencode(path), named, inherited)


def thread_count():
    """How many threads a large call on this thread would use."""
    cdef PythonCall call
    open_call(&call, default_kernels)
    return native.allowed_threads(call.context)


def instruction_set():
    """The name of the kernels that the automatic choice uses."""
    return default_kernels.instruction_set


def launch(uintptr_t function, uintptr_t argument, Index tasks):
    """Call the C function `void function(void *argument, int64_t task)` for each task, on the library's threads."""
    cdef PythonCall call
    open_call(&call, default_kernels)
    with nogil:
        native.launch(call.context, <native.CompiledTask>function, <void*>argument, tasks)
