"""Stands in the place of NumPy's callables, and of the inner loops of its ufuncs."""

import sys

import numpy as np

cimport cython
from cpython.pylifecycle cimport Py_AtExit
from libc.stdlib cimport EXIT_FAILURE, exit
from libc.string cimport memcmp
from libcpp cimport bool as cbool

from tensorcore.binding.capi cimport PyObject_Vectorcall, PySequence_Fast_ITEMS, PyTuple_GET_SIZE, PyVectorcall_NARGS
from tensorcore.binding.settings cimport publish_threads

cnp.import_array()
cnp.import_ufunc()


cdef extern from "accelerator/compiled/entries.hpp" namespace "tc::accelerator":
    enum: kMostCallHooks, kMostLoopHooks

    enum Convention:
        kVector

    object (*on_call)(const Invocation*)
    int (*on_loop)(int, char**, const cnp.npy_intp*, const cnp.npy_intp*, void*) except -1 nogil
    void* call_entry(int, Convention)
    void* loop_entry(int)
    void* originals[]
    cbool skips_dense[]
    void redirect(void** place, void* function)
    void count_reached(Py_ssize_t*) nogil
    void count_taken(Py_ssize_t*) nogil
    object pass_on(const Invocation*)
    void** place_of(object, Convention*)

cdef extern from "numpy/ufuncobject.h":
    ctypedef struct Ufunc "PyUFuncObject":
        int nargs, ntypes
        LoopFunction* functions
        void** data
        const char* types

    int replace_loop "PyUFunc_ReplaceLoopBySignature"(Ufunc*, LoopFunction, const int*, LoopFunction*)


cdef class Handler:
    """Answers a call, or returns NotImplemented with nothing changed."""

    cdef take(self, const Offer* offer):
        return NotImplemented


cdef class Hook:
    """What the two kinds of hook share. Until it is `live`, a hook only counts its calls and passes them on."""


# A hook is never freed, since another thread may be inside it when it is removed.
cdef list call_hooks = []
cdef PyObject* call_hooks_by_number[kMostCallHooks]  # The list's items move when it grows, even during a call.


cdef enum:
    MOST_ARGUMENTS = 16


@cython.final
cdef class CallHook(Hook):
    """If no handler takes a call, `watcher` is called with its arguments before NumPy gets it.

    Unless it `gets_dense`, it is for a method of arrays, and never sees one in C order.
    """

    cdef readonly object target
    cdef object _watcher
    cdef tuple handlers
    cdef void** place
    cdef int number
    cdef bint is_method

    def __init__(self, str name, target, handlers, *, bint gets_dense=True):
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
        skips_dense[self.number] = not gets_dense
        call_hooks.append(self)

    @property
    def watcher(self):
        with cython.critical_section(self):
            return self._watcher

    @watcher.setter
    def watcher(self, watcher):
        with cython.critical_section(self):
            self._watcher = watcher

    def is_in_place(self):
        return self.place[0] == self.entry

    def install(self):
        if not self.is_in_place():
            originals[self.number] = self.place[0]
            redirect(self.place, self.entry)

    def remove(self):
        self.live = False
        if self.is_in_place():
            redirect(self.place, originals[self.number])

    cdef inline consider(self, const Offer* offer):
        for i in range(len(self.handlers)):
            result = (<Handler>self.handlers[i]).take(offer)
            if result is not NotImplemented:
                count_taken(&self.taken)
                return result
        watcher = None if self._watcher is None else self.watcher  # Another thread may take it away in between.
        if watcher is not None:
            PyObject_Vectorcall(watcher, offer.values, offer.given, offer.names)
        publish_threads()  # NumPy may run one of our loops.
        return NotImplemented

    cdef consider_rearranged(self, const Invocation* invocation):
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
        cdef Offer offer = Offer(
            PySequence_Fast_ITEMS(values), len(values) - len(names), <PyObject*>names, invocation
        )
        return self.consider(&offer)


cdef take_call(const Invocation* invocation):
    cdef CallHook hook = <CallHook>call_hooks_by_number[invocation.hook]
    cdef PyObject* values[MOST_ARGUMENTS]
    cdef Offer offer = Offer(
        <PyObject**>invocation.args, PyVectorcall_NARGS(invocation.count_and_flag), invocation.names, invocation
    )
    if not hook.live:
        count_reached(&hook.reached)
        return NotImplemented
    if invocation.tuple:
        offer.values, offer.given = PySequence_Fast_ITEMS(<object>invocation.tuple), PyTuple_GET_SIZE(invocation.tuple)
    if invocation.dict or (hook.is_method and offer.given + named(&offer) >= MOST_ARGUMENTS):
        return hook.consider_rearranged(invocation)
    if hook.is_method:
        values[0] = invocation.self
        for i in range(offer.given + named(&offer)):
            values[i + 1] = offer.values[i]
        offer.values, offer.given = values, offer.given + 1
    return hook.consider(&offer)


on_call = take_call


cdef ask_numpy(const Offer* offer):
    return pass_on(offer.invocation)


cdef bint bind(const Offer* offer, tuple parameters, Py_ssize_t positional, PyObject** slots) noexcept:
    """Says whether the arguments fit the parameters. Each slot that has none is null.

    The first must come by position.
    """
    cdef Py_ssize_t position, count = len(parameters)
    if not 0 < offer.given <= positional:
        return False
    for position in range(count):
        slots[position] = offer.values[position] if position < offer.given else NULL
    for i in range(named(offer)):
        position = offer.given
        while position < count and parameters[position] is not (<tuple>offer.names)[i]:
            position += 1
        if position == count:  # A name that was put together at run time is not interned.
            position = offer.given
            while position < count and <str>parameters[position] != <str>(<tuple>offer.names)[i]:
                position += 1
        if position == count:
            return False
        slots[position] = offer.values[offer.given + i]
    return True


@cython.final
cdef class Answer(Handler):
    cdef Answerer function
    cdef tuple parameters
    cdef int positional

    cdef take(self, const Offer* offer):
        cdef PyObject* given[MOST_ARGUMENTS]
        return self.function(given) if bind(offer, self.parameters, self.positional, given) else NotImplemented


cdef Handler answer_with(Answerer function, str parameters, int positional):
    """`function` gets an argument or null for each of the parameters, of which so many may come by position."""
    cdef Answer answer = Answer()
    answer.function, answer.positional = function, positional
    answer.parameters = tuple([sys.intern(name) for name in parameters.split()])
    return answer


@cython.final
cdef class ByOwner(Handler):
    """For a method. `handlers` has those of each object whose calls we take, and they do not see that object."""

    cdef dict handlers

    def __init__(self, dict handlers):
        self.handlers = {owner: tuple([<Handler?>handler for handler in own]) for owner, own in handlers.items()}

    cdef take(self, const Offer* offer):
        cdef Offer rest = Offer(offer.values + 1, offer.given - 1, offer.names, offer.invocation)
        for handler in <tuple>self.handlers.get(<object>offer.values[0], ()):
            result = (<Handler>handler).take(&rest)
            if result is not NotImplemented:
                return result
        return NotImplemented


cdef Loop find_loop(ufunc, dtypes) except *:
    if type(ufunc) is not np.ufunc or len(dtypes) != ufunc.nargs or ufunc.nargs > MOST_OPERANDS:
        raise TypeError(f"{ufunc!r} is not a ufunc of {len(dtypes)} operands")
    cdef Ufunc* inside = <Ufunc*><PyObject*>ufunc
    cdef bytes wanted = bytes([dtype.num for dtype in dtypes])
    cdef Loop loop
    for i in range(inside.ntypes):
        if memcmp(inside.types + i * inside.nargs, <char*>wanted, inside.nargs) == 0 and inside.functions[i]:
            loop.function, loop.data, loop.place = inside.functions[i], NULL, inside.functions + i
            if inside.data:
                loop.data = inside.data[i]
            return loop
    raise LookupError(f"{ufunc.__name__} has no loop for {', '.join(map(str, dtypes))}")


cdef list loop_hooks = []
cdef PyObject* loop_hooks_by_number[kMostLoopHooks]


cdef class LoopHook(Hook):
    """For the loop of `ufunc` whose operands and results have these `dtypes`.

    Every form of call reaches that, perhaps without the GIL.
    """

    def __init__(self, ufunc, dtypes):
        self.name, self.ufunc, self.dtypes = ufunc.__name__, ufunc, tuple(dtypes)
        self.original = find_loop(ufunc, self.dtypes)
        if len(loop_hooks) == kMostLoopHooks:
            raise OverflowError(f"there is no entry left for {self.name}")
        self.entry = loop_entry(len(loop_hooks))
        loop_hooks_by_number[len(loop_hooks)] = <PyObject*>self
        loop_hooks.append(self)

    cdef int put(self, LoopFunction function) except -1:
        cdef LoopFunction former = NULL
        cdef int numbers[MOST_OPERANDS]
        for k, dtype in enumerate(self.dtypes):
            numbers[k] = dtype.num
        if replace_loop(<Ufunc*><PyObject*>self.ufunc, function, numbers, &former) < 0:
            raise LookupError(f"a loop of {self.name} cannot be replaced")
        return 0

    def is_in_place(self):
        return <void*>find_loop(self.ufunc, self.dtypes).function == self.entry

    def install(self):
        if not self.is_in_place():
            self.original = find_loop(self.ufunc, self.dtypes)
            self.put(<LoopFunction>self.entry)

    def remove(self):
        self.live = False
        if self.is_in_place():
            self.put(self.original.function)

    cdef int run(self, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps) except -1 nogil:
        """Says whether it did the loop's work."""
        return False


cdef int take_loop(
    int number, char** operands, const cnp.npy_intp* extents, const cnp.npy_intp* steps, void* data
) except -1 nogil:
    cdef PyObject* hook = loop_hooks_by_number[number]
    if not (<LoopHook>hook).live:
        count_reached(&(<LoopHook>hook).reached)
    elif (<LoopHook>hook).run(operands, extents, steps):
        count_taken(&(<LoopHook>hook).taken)
        return 0
    (<LoopHook>hook).original.function(operands, extents, steps, data)
    return 0


on_loop = take_loop


cdef void fail() noexcept:
    exit(EXIT_FAILURE)


def fail_at_exit():
    """The process ends with a failure, once Python has run its finalisers and closed its files."""
    Py_AtExit(fail)
