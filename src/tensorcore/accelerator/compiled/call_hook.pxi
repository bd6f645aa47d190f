# Stands in the place of one of NumPy's callables, and offers each call to its handlers.


cdef extern from "accelerator/compiled/entries.hpp" namespace "tc::accelerator":
    enum: kMostCallHooks, kMostLoopHooks

    enum Convention:
        kVector

    struct Invocation:
        int hook
        PyObject* self
        PyObject* const* args
        size_t count_and_flag
        PyObject* names
        PyObject* tuple
        PyObject* dict

    object (*on_call)(const Invocation*)
    void (*on_loop)(int, char**, const cnp.npy_intp*, const cnp.npy_intp*, void*) noexcept nogil
    void* call_entry(int, Convention)
    void* loop_entry(int)
    void* originals[]
    void redirect(void** place, void* function)
    void count_reached(Py_ssize_t*) nogil
    void count_taken(Py_ssize_t*) nogil
    object pass_on(const Invocation*)
    void** place_of(object, Convention*)


cdef extern from "Python.h":
    Py_ssize_t PyVectorcall_NARGS(size_t count_and_flag)
    object PyObject_Vectorcall(object function, PyObject** args, size_t count_and_flag, PyObject* names)
    PyObject** PySequence_Fast_ITEMS(object)
    Py_ssize_t PyTuple_GET_SIZE(PyObject*)


# A call in the form of the vectorcall protocol. A method's object comes first.
cdef struct Arguments:
    PyObject** values
    Py_ssize_t given  # By position. Those with names follow.
    PyObject* names
    const Invocation* invocation


cdef inline Py_ssize_t named(const Arguments* call) noexcept:
    return PyTuple_GET_SIZE(call.names) if call.names else 0


cdef class Handler:
    """Answers a call, or returns NotImplemented with nothing changed."""

    cdef take(self, const Arguments* call):
        return NotImplemented


cdef class Hook:
    """What the two kinds of hook share. Until it is `live`, a hook only counts its calls and passes them on."""

    cdef readonly str name
    cdef readonly Py_ssize_t reached, taken
    cdef public bint live
    cdef void* entry


# A hook is never freed, since another thread may be inside it when it is removed.
cdef list call_hooks = []
cdef PyObject* call_hooks_by_number[kMostCallHooks]  # The list's items move when it grows, even during a call.


cdef enum:
    MOST_ARGUMENTS = 16


@cython.final
cdef class CallHook(Hook):
    """If no handler takes a call, `watcher` is called with its arguments before NumPy gets it."""

    cdef readonly object target
    cdef object _watcher
    cdef tuple handlers
    cdef void** place
    cdef int number
    cdef bint is_method

    def __init__(self, str name, target, handlers):
        cdef Convention convention = kVector
        self.name, self.target, self.handlers = name, target, tuple([<Handler?>handler for handler in handlers])
        self.is_method = type(target) is type(list.append)
        self.place = place_of(target, &convention)
        if self.place == NULL:
            raise LookupError(f"{name} is not called through a pointer")
        if len(call_hooks) == kMostCallHooks:
            raise OverflowError(f"there is no entry left for {name}")
        self.number = len(call_hooks)
        self.entry = call_entry(self.number, convention)
        originals[self.number], call_hooks_by_number[self.number] = self.place[0], <PyObject*>self
        call_hooks.append(self)

    @property
    def watcher(self):
        with cython.critical_section(self):
            return self._watcher

    @watcher.setter
    def watcher(self, watcher):
        with cython.critical_section(self):
            self._watcher = watcher

    def install(self):
        if self.place[0] != self.entry:
            originals[self.number] = self.place[0]
            redirect(self.place, self.entry)

    def remove(self):
        self.live = False
        if self.place[0] == self.entry:
            redirect(self.place, originals[self.number])

    cdef inline offer(self, const Arguments* call):
        for i in range(len(self.handlers)):
            result = (<Handler>self.handlers[i]).take(call)
            if result is not NotImplemented:
                count_taken(&self.taken)
                return result
        watcher = None if self._watcher is None else self.watcher  # Another thread may take it away in between.
        if watcher is not None:
            PyObject_Vectorcall(watcher, call.values, call.given, call.names)
        return NotImplemented

    cdef offer_rearranged(self, const Invocation* invocation):
        """For a call whose arguments are not yet in one row."""
        cdef list values = [<object>invocation.self] if self.is_method else []
        names = <object>invocation.names if invocation.names else ()
        if invocation.tuple:
            values.extend(<object>invocation.tuple)
        else:
            for i in range(PyVectorcall_NARGS(invocation.count_and_flag) + len(names)):
                values.append(<object>invocation.args[i])
        if invocation.dict:
            names = tuple(<dict>invocation.dict)
            values.extend((<dict>invocation.dict).values())
        cdef Arguments call = Arguments(
            PySequence_Fast_ITEMS(values), len(values) - len(names), <PyObject*>names, invocation
        )
        return self.offer(&call)


cdef take_call(const Invocation* invocation):
    cdef CallHook hook = <CallHook>call_hooks_by_number[invocation.hook]
    cdef PyObject* values[MOST_ARGUMENTS]
    cdef Arguments call = Arguments(
        <PyObject**>invocation.args, PyVectorcall_NARGS(invocation.count_and_flag), invocation.names, invocation
    )
    if not hook.live:
        count_reached(&hook.reached)
        return NotImplemented
    if invocation.tuple or (hook.is_method and call.given + named(&call) >= MOST_ARGUMENTS):
        return hook.offer_rearranged(invocation)
    if hook.is_method:
        values[0] = invocation.self
        for i in range(call.given + named(&call)):
            values[i + 1] = call.values[i]
        call.values, call.given = values, call.given + 1
    return hook.offer(&call)


on_call = take_call


@cython.final
cdef class ByOwner(Handler):
    """For a method. `handlers` has those of each object whose calls we take, and they do not see that object."""

    cdef dict handlers

    def __init__(self, dict handlers):
        self.handlers = {owner: tuple([<Handler?>handler for handler in own]) for owner, own in handlers.items()}

    cdef take(self, const Arguments* call):
        cdef Arguments rest = Arguments(call.values + 1, call.given - 1, call.names, call.invocation)
        for handler in <tuple>self.handlers.get(<object>call.values[0], ()):
            result = (<Handler>handler).take(&rest)
            if result is not NotImplemented:
                return result
        return NotImplemented
