# The threads and the kernels that a call may use, and what the CPU and the process offer.

cdef unsigned long main_thread = threading.main_thread().ident


def _note_main_thread():
    global main_thread
    main_thread = PyThread_get_thread_ident()


at_fork(after_in_child=_note_main_thread)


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


cdef extern from *:
    """
    // Unlike the system's number for a thread, this one is never given to a later thread.
    static inline uint64_t this_thread() { return PyThreadState_GetID(PyThreadState_Get()); }
    """
    uint64_t this_thread()


# A free-threaded Python starts each thread in a copy of its starter's context. A worker that happened to start inside
# `tc.options` would then keep that backend for life, so there the options belong to the thread that chose them.
cdef bint threads_inherit_context = getattr(sys.flags, "thread_inherit_context", False)
cdef enum:
    ANY_THREAD = 0


@cython.final
cdef class Settings:
    """What `tc.options` has chosen. A field that is None or 0 was left alone."""

    cdef readonly int threads
    cdef readonly object backend
    cdef Engine engine  # The backend's, if it runs in this process.
    cdef uint64_t owner

    def __init__(self, int threads, backend, Engine engine):
        self.threads = threads
        self.backend = backend
        self.engine = engine
        self.owner = this_thread() if threads_inherit_context else ANY_THREAD


cdef Settings no_settings = Settings(0, None, None)
no_settings.owner = ANY_THREAD
scoped_settings = contextvars.ContextVar("tensorcore.options", default=no_settings)
cdef object scoped = scoped_settings
cdef Engine default_engine = None
cdef int default_threads = 1
cdef bint default_follows_affinity = False


cdef inline Settings current_settings():
    cdef Settings settings = <Settings>get_value(scoped)
    if settings.owner != ANY_THREAD and settings.owner != this_thread():
        return no_settings
    return settings


def settings_in_force():
    """Those of `scoped_settings`, unless they are another thread's."""
    return current_settings()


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
    return native.allowed_threads(context_for(NULL, current_settings()))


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
    cdef Context context = context_for(NULL, current_settings())
    with nogil:
        native.launch(context, <native.CompiledTask>function, <void*>argument, tasks)
