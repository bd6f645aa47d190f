# Stands in the place of one of a ufunc's inner loops. Every form of call reaches that, perhaps without the GIL.


cdef extern from "numpy/ufuncobject.h":
    ctypedef void (*LoopFunction "PyUFuncGenericFunction")(
        char**, const cnp.npy_intp*, const cnp.npy_intp*, void*
    ) noexcept nogil

    ctypedef struct Ufunc "PyUFuncObject":
        int nargs, ntypes
        LoopFunction* functions
        void** data
        const char* types

    int replace_loop "PyUFunc_ReplaceLoopBySignature"(Ufunc*, LoopFunction, const int*, LoopFunction*)


cdef enum:
    MOST_OPERANDS = 8  # With the results.


# One of NumPy's own loops.
cdef struct Loop:
    LoopFunction function
    void* data


cdef int find_loop(ufunc, dtypes, int* numbers, Loop* loop) except -1:
    if type(ufunc) is not np.ufunc or len(dtypes) != ufunc.nargs or ufunc.nargs > MOST_OPERANDS:
        raise TypeError(f"{ufunc!r} is not a ufunc of {len(dtypes)} operands")
    cdef Ufunc* inside = <Ufunc*><PyObject*>ufunc
    cdef bytes wanted = bytes([dtype.num for dtype in dtypes])
    for k in range(inside.nargs):
        numbers[k] = wanted[k]
    for i in range(inside.ntypes):
        if memcmp(inside.types + i * inside.nargs, <char*>wanted, inside.nargs) == 0 and inside.functions[i]:
            loop.function, loop.data = inside.functions[i], NULL
            if inside.data:
                loop.data = inside.data[i]
            return 0
    raise LookupError(f"{ufunc.__name__} has no loop for {', '.join(map(str, dtypes))}")


cdef list loop_hooks = []
cdef PyObject* loop_hooks_without_gil[kMostLoopHooks]


cdef class LoopHook(Hook):
    """For the loop of `ufunc` whose operands and results have these `dtypes`."""

    cdef readonly object ufunc
    cdef readonly tuple dtypes
    cdef int numbers[MOST_OPERANDS]
    cdef void* original

    def __init__(self, ufunc, dtypes):
        cdef Loop loop
        self.name, self.ufunc, self.dtypes = ufunc.__name__, ufunc, tuple(dtypes)
        find_loop(ufunc, self.dtypes, self.numbers, &loop)
        if len(loop_hooks) == kMostLoopHooks:
            raise OverflowError(f"there is no entry left for {self.name}")
        self.entry, self.original = loop_entry(len(loop_hooks)), <void*>loop.function
        loop_hooks_without_gil[len(loop_hooks)] = <PyObject*>self
        loop_hooks.append(self)

    cdef void* current(self) except NULL:
        cdef Loop loop
        find_loop(self.ufunc, self.dtypes, self.numbers, &loop)
        return <void*>loop.function

    cdef int put(self, void* function) except -1:
        cdef LoopFunction former = NULL
        if replace_loop(<Ufunc*><PyObject*>self.ufunc, <LoopFunction>function, self.numbers, &former) < 0:
            raise LookupError(f"a loop of {self.name} cannot be replaced")
        return 0

    def install(self):
        if self.current() != self.entry:
            self.original = self.current()
            self.put(self.entry)

    def remove(self):
        self.live = False
        if self.current() == self.entry:
            self.put(self.original)

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        """Says whether it did the loop's work."""
        return False

    cdef int offer(
        self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps, void* data
    ) except -1 nogil:
        if not self.live:
            count_reached(&self.reached)
        elif self.run(operands, extents, steps):
            count_taken(&self.taken)
            return 0
        (<LoopFunction>self.original)(operands, extents, steps, data)
        return 0


cdef extern from *:
    """
    // Cython would clear an exception on its way out of a function that returns nothing. NumPy's caller is to see it.
    static int (*run_hooked_loop)(int, char**, const npy_intp*, const npy_intp*, void*);
    static void keep_exception(int hook, char** operands, const npy_intp* extents, const npy_intp* steps, void* data) {
      run_hooked_loop(hook, operands, extents, steps, data);
    }
    """
    int (*run_hooked_loop)(int, char**, const cnp.npy_intp*, const cnp.npy_intp*, void*) except -1 nogil
    void keep_exception(int, char**, const cnp.npy_intp*, const cnp.npy_intp*, void*) noexcept nogil


cdef int take_loop(
    int number, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps, void* data
) except -1 nogil:
    return (<LoopHook>loop_hooks_without_gil[number]).offer(operands, extents, steps, data)


run_hooked_loop = take_loop
on_loop = keep_exception
