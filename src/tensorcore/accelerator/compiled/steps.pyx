"""The steps by which a plan fetches the program's values into its slots. None of them runs the program's code.

A step checks that its result is of the kind that the plan was made for. If it is not, the plan is left, and has changed
nothing.
"""

import types
import weakref

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.contextvars cimport get_value
from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport Py_TPFLAGS_HEAPTYPE, Py_TYPE, PyTypeObject

from tensorcore.accelerator.source.guards cimport (
    Activation, Cursor, builtins_of, globals_of, read_local, write_local,
)
from tensorcore.binding cimport capi, native
from tensorcore.binding.views cimport NOT_PLAIN, code_of

cnp.import_array()


cdef extern from *:
    """
    static bool gets_plainly(PyTypeObject* type) { return type->tp_getattro == PyObject_GenericGetAttr; }
    static bool sets_plainly(PyTypeObject* type) { return type->tp_setattro == PyObject_GenericSetAttr; }
    static bool is_descriptor(PyObject* x) { return Py_TYPE(x)->tp_descr_get || Py_TYPE(x)->tp_descr_set; }
    """
    bint gets_plainly(PyTypeObject*)
    bint sets_plainly(PyTypeObject*)
    bint is_descriptor(PyObject*)
    PyObject* _PyType_Lookup(PyTypeObject*, object)
    PyObject* PyCell_GET(object)
    int PyCell_Set(object, object) except -1
    object PyContextVar_Set(object, object)
    int PyContextVar_Reset(object, object) except -1

cdef enum:
    MOST_ARGUMENTS = 32

NO_RESULT = object()
ABSENT = NO_RESULT  # What an unbound variable holds.
cdef object ERRSTATE = np._core._ufunc_config._extobj_contextvar
cdef object SLOT = types.MemberDescriptorType, FUNCTION = types.FunctionType
cdef object FIELD = type(np.linalg._linalg.EighResult.eigenvalues)  # Of a named tuple.


@cython.final
cdef class Manners:
    """What `np.errstate` asks for: the `watched` flags, and `strict` settings that raise at each of them."""

    def __init__(self, settings):
        modes = np.geterr()
        flags = {
            "divide": native.kDivideByZero, "over": native.kOverflow, "under": native.kUnderflow,
            "invalid": native.kInvalid,
        }
        watched = [name for name in flags if modes[name] != "ignore"]
        self.settings, self.watched = settings, sum([flags[name] for name in watched])
        self.only_warns = set(modes.values()) <= {"ignore", "warn"}
        self.strict = np._core.umath._make_extobj(**dict.fromkeys(watched, "raise"))


cdef Manners last_manners = None


cdef Manners current_manners():
    """None if underflow is watched, which leaves no mark that we look for."""
    global last_manners
    cdef Manners manners = last_manners
    settings = get_value(ERRSTATE)
    if manners is None or manners.settings is not settings:
        last_manners = manners = Manners(settings)
    return None if manners.watched & native.kUnderflow else manners


cdef begin_strictly(Manners manners):
    """Until `end_strictly`, NumPy raises where it would have warned. Python then does the work again, and warns."""
    return PyContextVar_Set(ERRSTATE, manners.strict)


cdef int end_strictly(token) except -1:
    return PyContextVar_Reset(ERRSTATE, token)


cdef class Step:
    """It fills the slot `target`, and then empties those that are `finished`."""

    cdef compute(self, Run* run, list slots):
        return NO_RESULT

    cdef bint accepts(self, result) except -1:
        if self.kind == NULL:
            return True
        if <PyObject*>Py_TYPE(result) != self.kind or result is NO_RESULT:
            return False
        if self.weak_kind is not None and self.weak_kind() is None:  # Another class has taken its address.
            return False
        if self.is_pinned:
            return result is self.value or (self.is_by_value and result == self.value)
        if self.ndim < 0:
            return True
        return cnp.PyArray_NDIM(<cnp.ndarray>result) == self.ndim and code_of((<cnp.ndarray>result).descr) == self.code

    def expect(self, example):
        """Later results must have its class; for an array, its dtype and number of axes too."""
        self.kind, self.ndim = <PyObject*>Py_TYPE(example), -1
        # A class of the program's leads to its globals.
        self.weak_kind = weakref.ref(type(example)) if Py_TYPE(example).tp_flags & Py_TPFLAGS_HEAPTYPE else None
        if cnp.PyArray_CheckExact(example):
            self.ndim, self.code = example.ndim, code_of(example.dtype)

    def pin(self, example):
        """They must be this very object, or for a number or a string, be equal to it."""
        self.expect(example)
        self.value, self.is_pinned, self.is_by_value = example, True, type(example) in (int, float, str)

    def finish(self, slots):
        self.finished = slots

    def try_out(self, Activation activation, list slots, int target):
        """Appoints its slot, and gives its result now; or ABSENT."""
        cdef Manners manners = current_manners()
        cdef Run run = Run(activation.frame, <PyObject*>activation.cursor, <PyObject*>manners)
        self.target = target
        if manners is None:
            return NO_RESULT
        token = begin_strictly(manners)
        try:
            return self.compute(&run, slots)
        finally:
            end_strictly(token)


cdef bint run_steps(list steps, Run* run, list slots) except -1:
    cdef Py_ssize_t k
    for step in steps:
        result = (<Step>step).compute(run, slots)
        if not (<Step>step).accepts(result):
            return False
        slots[(<Step>step).target] = result
        for k in range(<Py_ssize_t>(<Step>step).finished.size()):
            slots[(<Step>step).finished[k]] = None
    return True


def is_plain(x):
    """Whether it is an ndarray of numbers that has axes, and is neither a subclass nor unusually stored."""
    return cnp.PyArray_CheckExact(x) and x.ndim > 0 and code_of(x.dtype) != NOT_PLAIN and x.dtype.isbuiltin != 2


@cython.final
cdef class Apply(Step):
    """Calls a function that has no side effects. The last of the `arguments` have the keywords `names`.

    One that `computes` on its arrays gets no empty one, of which NumPy may warn.
    """

    cdef object function
    cdef vector[int] arguments
    cdef tuple names
    cdef bint computes

    def __init__(self, function, arguments, tuple names=(), bint computes=False):
        if len(arguments) > MOST_ARGUMENTS:
            raise ValueError("a call has too many arguments")
        self.function, self.arguments, self.names, self.computes = function, arguments, names, computes

    cdef compute(self, Run* run, list slots):
        cdef PyObject* values[MOST_ARGUMENTS]
        cdef size_t k, count = self.arguments.size()
        for k in range(count):
            value = slots[self.arguments[k]]
            if self.computes and cnp.PyArray_CheckExact(value) and cnp.PyArray_SIZE(<cnp.ndarray>value) == 0:
                return NO_RESULT
            values[k] = <PyObject*>value
        cdef PyObject* names = <PyObject*>self.names if self.names else NULL
        return capi.PyObject_Vectorcall(self.function, values, count - len(self.names), names)


def tuple_of(*items):
    return items


def list_of(*items):
    return list(items)


@cython.final
cdef class Globals(Step):
    cdef compute(self, Run* run, list slots):
        return <object>globals_of(run.frame)


@cython.final
cdef class Leaf(Step):
    """One of the sequences that the loop's cursor is in."""

    cdef Py_ssize_t number

    def __init__(self, number):
        self.number = number

    cdef compute(self, Run* run, list slots):
        cdef list leaves = (<Cursor>run.cursor).leaves
        return leaves[self.number] if self.number < len(leaves) else NO_RESULT


cdef class Place(Step):
    """Where the program keeps a variable. Once it has been read, storing there cannot fail.

    It `has_order` if the program can tell which of several new ones was stored first.
    """

    cdef int store(self, Run* run, list slots, value) except -1:
        raise NotImplementedError


@cython.final
cdef class Local(Place):
    cdef int index

    def __init__(self, index):
        self.index = index

    cdef compute(self, Run* run, list slots):
        cdef PyObject* value = read_local(run.frame, self.index)
        return NO_RESULT if value == NULL else <object>value

    cdef int store(self, Run* run, list slots, value) except -1:
        write_local(run.frame, self.index, value)
        return 0


@cython.final
cdef class Shared(Place):
    """A variable of a closure, in the cell that the slot `holder` has."""

    cdef int holder

    def __init__(self, holder):
        self.holder = holder

    cdef compute(self, Run* run, list slots):
        cdef PyObject* value = PyCell_GET(slots[self.holder])
        return NO_RESULT if value == NULL else <object>value

    cdef int store(self, Run* run, list slots, value) except -1:
        return PyCell_Set(slots[self.holder], value)


@cython.final
cdef class Keyed(Place):
    """An item of a dict. If that `is_globals`, the builtins stand behind it."""

    cdef int holder
    cdef str name
    cdef readonly bint is_globals

    def __init__(self, holder, str name, bint is_globals):
        self.holder, self.name, self.is_globals = holder, name, is_globals
        self.has_order = not is_globals

    cdef compute(self, Run* run, list slots):
        cdef PyObject* value = PyDict_GetItemWithError(slots[self.holder], self.name)
        if value == NULL and self.is_globals and type(<object>builtins_of(run.frame)) is dict:
            value = PyDict_GetItemWithError(<object>builtins_of(run.frame), self.name)
        return NO_RESULT if value == NULL else <object>value

    cdef int store(self, Run* run, list slots, value) except -1:
        (<dict>slots[self.holder])[self.name] = value
        return 0


@cython.final
cdef class Member(Place):
    """An attribute. Where a property or the like would be called, it fails; also for a store, if that `is_stored`."""

    cdef int holder
    cdef str name
    cdef public bint is_stored

    def __init__(self, holder, str name):
        self.holder, self.name, self.has_order = holder, name, True

    cdef compute(self, Run* run, list slots):
        holder = slots[self.holder]
        cdef PyTypeObject* kind = Py_TYPE(holder)
        cdef PyObject* found = _PyType_Lookup(kind, self.name)
        cdef bint is_slot = found != NULL and type(<object>found) is SLOT
        if type(holder) is type and found == NULL and not self.is_stored:
            found = _PyType_Lookup(<PyTypeObject*>holder, self.name)
            if found != NULL and not is_descriptor(found):
                return <object>found
        elif gets_plainly(kind) and (sets_plainly(kind) or not self.is_stored):
            if found == NULL or is_slot or not is_descriptor(found):
                return getattr(holder, self.name, NO_RESULT)
            if not self.is_stored and (type(<object>found) is FUNCTION or type(<object>found) is FIELD):
                return getattr(holder, self.name)
        raise AttributeError(f"`{self.name}` is no plain attribute")

    cdef int store(self, Run* run, list slots, value) except -1:
        setattr(slots[self.holder], self.name, value)
        return 0
