# What other extensions of the package may call. They run on the kernels that keep the numerics contract, whichever
# backend the program has chosen for `tc`'s own functions.

cdef object reproducible_backend = None
cdef Engine reproducible_engine = None


def set_reproducible_backend(backend, Engine engine):
    global reproducible_backend, reproducible_engine
    reproducible_backend, reproducible_engine = backend, engine


cdef const native.Formula* formula_of(code) except NULL:
    """It lasts as long as `code`."""
    return &(<Code?>code).formula


cdef Context reproducible_context() except *:
    """With the threads that `tc.options` allows. A signal does not stop a call that has this context."""
    cdef Context context = context_for(reproducible_engine.kernels, current_settings())
    context.interrupted = NULL
    return context


cdef int map_views(const Context& context, const native.Formula& formula, const View* operands) except -1 nogil:
    native.map(context, formula, operands)
    return 0


cdef int cast_value(const View& x, DType dtype, char* result) except -1:
    native.cast_scalar(reproducible_engine.kernels[0], x, dtype, result)
    return 0


cdef call_reproducibly(function, PyObject** args, size_t given, PyObject* names):
    """Calls a function that is made of the package's operations."""
    cdef Settings settings = current_settings()
    if (default_engine if settings.backend is None else settings.engine) is reproducible_engine:
        return PyObject_Vectorcall(function, args, given, names)
    token = scoped.set(Settings(settings.threads, reproducible_backend, reproducible_engine))
    try:
        return PyObject_Vectorcall(function, args, given, names)
    finally:
        scoped.reset(token)


cdef const native.PyDataMemAllocator* restarted_result_cache() noexcept:
    """Empties it, and returns its functions, or NULL if it is turned off. Blocks may have been freed past it."""
    if block_cache == NULL:
        return NULL
    block_cache.forget_all()
    block_cache.drain()
    return &cached_handler.allocator
