"""The objects that stand in front of the program's statements. `rewriting.py` shows how its code asks them.

A guard times its statement until `consider` gives it a plan. A plan does some statements' work, stores their variables,
and says where Python is to go on. The guards on the way there then have Python skip their statements and retake the
same branches. That takes no call and no backward jump, so no other thread and no signal handler comes between.

This is a library of its own, without NumPy or OpenMP, since a script is guarded before it has chosen their settings.
"""

import builtins
import sys

cimport cython
from cpython.exc cimport PyErr_Restore
from cpython.object cimport Py_TYPE, PyTypeObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.math cimport INFINITY


cdef extern from "accelerator/source/entrances.hpp" namespace "tc::source":
    PyObject* (*substitute)(PyObject*, PyObject*) noexcept
    PyObject* (*reveal)(PyObject*, PyObject*) noexcept

    void follow_exec(object, bint)
    void await_script(object)
    void hide_guards()


cdef extern from *:
    """
    #include <chrono>

    static double now() {
      return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    // Cython's own slots would add a line of this file to each traceback that passes through a loop.
    static void set_iteration(PyTypeObject* type, getiterfunc begin, iternextfunc next) {
      type->tp_iter = begin;
      type->tp_iternext = next;
    }

    static void set_question(PyTypeObject* type, unaryfunc question) { type->tp_as_number->nb_negative = question; }
    static bool is_its_own_iterator(PyObject* x) { return Py_TYPE(x)->tp_iter == PyObject_SelfIter; }
    static PyObject* next_of(PyObject* iterator) { return Py_TYPE(iterator)->tp_iternext(iterator); }
    static PyObject* constants_of(PyObject* code) { return reinterpret_cast<PyCodeObject*>(code)->co_consts; }
    """
    double now()
    void set_iteration(PyTypeObject*, PyObject* (*)(PyObject*) noexcept, PyObject* (*)(PyObject*) noexcept)
    void set_question(PyTypeObject*, PyObject* (*)(PyObject*) noexcept)
    bint is_its_own_iterator(object)
    PyObject* next_of(PyObject*)
    PyObject* constants_of(object)
    PyObject* iterator_of "PyObject_GetIter"(PyObject*)
    PyObject* PyFunction_GetCode(object)
    PyObject* PyTuple_GET_ITEM(object, Py_ssize_t)
    Py_ssize_t Py_REFCNT(PyObject*)
    bint PyFunction_Check(PyObject*)
    bint PyGen_CheckExact(object)

cdef double CLOCK_SECONDS = 25e-9
# A statement is timed about once in this long of its own work, and at least once in so many runs.
cdef double SAMPLED_SECONDS = 40e-6
cdef int LONGEST_STRIDE = 128
cdef double FIRST_DUE = 2e-3
cdef double LEAST_FORESEEING = 2e-4

CAN_COMPILE = kCanCompile
cdef object EXEC = builtins.exec, NOTHING = iter(())
cdef tuple SEQUENCES = (range, list, tuple), OWN_FOLDERS = ()
cdef object RANGE_ITERATOR = type(iter(range(0)))

# What `modules.py` and `sites.py` have given us to call. Without `consider`, every guard lets Python go on.
cdef object meet = None, notice = None, consider = None

cdef Resumption pending = None
cdef PyObject* offered = NULL  # What `+guard` is about to take.
cdef Guard timed = None
cdef double timed_since = 0, expected_end = 0, invested = 0, saved = 0

FINISHED = Resumption.__new__(Resumption)


@cython.final
cdef class Activation:
    """The frame that a guard is called from, for as long as that call lasts. At a `for`, `cursor` is the loop's.

    The lists in `samples` are emptied afterwards, so that no garbage of the compiler's keeps the program's objects.
    """

    @property
    def code(self):
        return <object>code_of(self.frame)

    def variable(self, name):
        """None if it is unbound, or if a closure shares it."""
        code = self.code
        if name in code.co_freevars or name in code.co_cellvars:
            return None
        if name in code.co_varnames:
            found = read_local(self.frame, code.co_varnames.index(name))
            return None if found == NULL else <object>found
        return dict.get(<object>globals_of(self.frame), name) if name in code.co_names else None

    def give_back(self):
        """The frame's function has its own code from its next call on."""
        function = <object>function_of(self.frame)
        if <object>PyFunction_GetCode(function) is self.code:
            function.__code__ = original_of(self.code)


@cython.final
@cython.no_gc
@cython.freelist(4)
cdef class Resumption:
    """Python goes on at the statement numbered `target`, or after it.

    Its test or result has the `value` in a tuple, if there is one. `cursors` are those of the `for` loops that Python
    must enter on the way, innermost first.
    """


cdef class Plan:
    """A faster way through some statements, for some types of their variables.

    It has taken `spent` seconds, and is considered again when they reach `due`. Python took `plain` seconds for a run.
    It is dropped, for its `complaint`, once it has used up its `credit`.
    """

    def __cinit__(self):
        self.due = INFINITY

    cdef Resumption run(self, Frame* frame, Cursor cursor):
        """None, if it has changed nothing."""
        return None


@cython.final
cdef class Original:
    """The last constant of guarded code."""

    cdef object code

    def __init__(self, code):
        self.code = code
        hide_guards()


@cython.final
cdef class Guard:
    """That of a statement, which holds those up to the number `last`; or the *head* that begins each turn of a loop.

    It has been reached `runs` times, and a run takes a `typical` time. `spent` is the whole time, which for a head
    includes all the `statements` that its loop has run. A head that `is_plain` leaves its loop to an unguarded copy.
    The first branch of an `if` ends with the number `last_if_true`.
    """

    def __init__(self, node, scope, Guard loop, int number, bint is_head=False):
        self.node, self.scope, self.loop, self.is_head = node, scope, loop, is_head
        self.number = self.last = number
        self.last_if_true, self.is_for = -1, type(node).__name__ == "For"
        self.stride, self.due, self.plans = 1, FIRST_DUE, []

    def wake(self):
        """It looks at what is due at its next run."""
        self.countdown, self.stride = 0, 1

    def __neg__(self):
        """Whether Python is to enter the statement, or the guarded copy of a `while`. `ask` takes this slot."""

    def __invert__(self):
        """Whether Python is to evaluate the statement's test, result or iterable."""
        return offered == NULL

    def __pos__(self):
        """What stands in for that. After a guarded `for`, it is what the unguarded copy is to iterate over."""
        global offered
        if offered == NULL:
            return NOTHING
        value = <object>offered
        Py_XDECREF(offered)
        offered = NULL
        return value

    def __matmul__(self, iterable):
        global pending
        if pending is not None:
            if pending.target == self.number:
                pending = None
            if type(iterable) is Cursor:
                (<Cursor>iterable).head = self
            return iterable
        # Python resumes a generator from another without recursion in C, and a cursor cannot.
        if self.is_plain or consider is None or (PyGen_CheckExact(iterable) and is_generator(running_frame())):
            offer(iterable)
            return NOTHING
        cdef Cursor cursor = Cursor.__new__(Cursor)
        cursor.head, cursor.iterable = self, iterable
        # An inner loop is often short, and reading the clock would show.
        cursor.checkpoint = cursor.first_position = 0 if self.loop is None else 16
        return cursor


@cython.final
@cython.freelist(8)
cdef class Cursor:
    """A `for` loop's place in its iterable. At first it has Python's own `iterator`.

    Once a plan has looked at it, an item is the `pattern`, a nest of tuples, with each number there replaced by the
    element at `position` of that one of the `leaves`. `item` is one that has been made already.
    """

    def __dealloc__(self):
        global expected_end
        if self.has_foreseen:
            expected_end = self.former_end


@cython.final
cdef class Rest:
    """What is left of an iterator of the program's, whose `__iter__` must not be called again."""

    cdef object iterator

    def __init__(self, iterator):
        self.iterator = iterator


cdef PyObject* itself(PyObject* rest) noexcept:
    return given(<object>rest)


cdef PyObject* next_of_rest(PyObject* rest) noexcept:
    return next_of(<PyObject*>(<Rest>rest).iterator)


cdef inline void offer(value) noexcept:
    global offered
    offered = <PyObject*>value
    Py_XINCREF(offered)


cdef inline PyObject* given(value) noexcept:
    Py_XINCREF(<PyObject*>value)
    return <PyObject*>value


cdef bint is_in_our_files(traceback) except -1:
    path = traceback.tb_frame.f_code.co_filename
    return path.endswith(".pyx") or path.startswith(OWN_FOLDERS)


cdef bint is_ours(error) noexcept:
    """Whether our own work has failed. Otherwise a signal handler has raised it, and the program must get it."""
    traceback = error.__traceback__
    while traceback is not None and is_in_our_files(traceback):
        traceback = traceback.tb_next
    return traceback is None and isinstance(error, Exception)


def is_our_failure(error):
    return is_ours(error)


cdef PyObject* passed_on(error) noexcept:
    """Raises it again, as if we had not been there."""
    traceback = error.__traceback__
    while traceback is not None and is_in_our_files(traceback):
        traceback = traceback.tb_next
    error.__traceback__ = traceback
    PyErr_Restore(given(type(error)), given(error), <PyObject*>NULL if traceback is None else given(traceback))
    return NULL


# ---- Time

cdef void add_time(Guard guard, double seconds) noexcept:
    cdef PyObject* head = <PyObject*>guard.loop
    cdef int weight = guard.stride
    if not guard.is_head:
        guard.runs += weight
    guard.spent += seconds * weight
    if guard.first_seen == 0:
        guard.first_seen = now() - seconds
    while <object>head is not None:
        (<Guard>head).spent += seconds * weight
        (<Guard>head).statements += weight
        if (<Guard>head).first_seen == 0:
            (<Guard>head).first_seen = guard.first_seen
        head = <PyObject*>(<Guard>head).loop
    guard.stride = <int>max(1.0, min(SAMPLED_SECONDS / seconds, 2.0 * weight + 1, LONGEST_STRIDE - 1.0))
    guard.countdown = guard.stride


cdef void stop_clock() noexcept:
    """A statement lasts until the next guard is asked."""
    global timed
    cdef double seconds = max(now() - timed_since - CLOCK_SECONDS, 0.2 * CLOCK_SECONDS)
    # One slow run, as when the thread has lost its core, must not stand for many.
    timed.typical = min(seconds, 1.25 * timed.typical) if timed.typical else seconds
    add_time(timed, min(seconds, 4 * timed.typical) if timed.stride > 1 else seconds)
    timed = None


cdef void note_saving(double seconds) noexcept:
    global saved
    saved += seconds


def accounts():
    """In seconds: the clock, how long the running loops should still last, and what compiling has cost and saved."""
    return now(), max(0.0, expected_end - now()), invested, saved


cdef invest(function, tuple arguments):
    global invested, expected_end
    cdef double start = now()
    try:
        function(*arguments)
    except Exception as error:  # As when Python is near its limit of recursion, or can import no more.
        if not is_ours(error):
            raise
    finally:
        invested += now() - start
        expected_end += now() - start if expected_end > start else 0


# ---- Statements

cdef int have_considered(Guard guard, Frame* frame, Cursor cursor) except -1:
    cdef Activation activation = Activation.__new__(Activation)
    activation.frame, activation.cursor, activation.samples = frame, cursor, []
    guard.due = INFINITY  # Other threads are to keep out meanwhile.
    try:
        invest(consider, (guard, activation))
    finally:
        activation.cursor = None
        for values in activation.samples:
            del values[:]
    return 0


cdef Resumption run_plans(Guard guard, Frame* frame, Cursor cursor):
    cdef Plan plan
    cdef Resumption resumption
    cdef bint is_timed = guard.countdown <= 0 and not guard.is_head
    cdef double seconds = now() if is_timed else 0
    for plan in guard.plans:
        resumption = plan.run(frame, cursor)
        if plan.credit < 0 and plan in guard.plans:
            guard.plans.remove(plan)
            guard.due = 0
        if resumption is None:
            continue
        plan.runs += 1
        if is_timed:
            seconds = now() - seconds
            plan.spent += seconds * guard.stride
            note_saving((plan.plain - seconds) * guard.stride)
            add_time(guard, seconds)
            if plan.spent >= plan.due:
                guard.due = 0
        return resumption
    return None


cdef bint find_way(Guard guard) noexcept:
    """Whether the pending resumption lies in this statement."""
    global pending
    cdef Resumption resumption = pending
    if guard.number == resumption.target:
        pending = None
        if resumption.value is not None:
            offer((<tuple>resumption.value)[0])
        return not resumption.is_after
    if guard.last < resumption.target:
        return False
    if guard.is_for:
        offer(resumption.cursors.pop() or NOTHING)
    elif guard.last_if_true >= 0:
        offer(resumption.target <= guard.last_if_true)
    return True


cdef bint attend(Guard guard) except -1:
    global pending, timed, timed_since
    cdef Frame* frame = running_frame()
    if consider is None or is_observed(frame) or guard.is_plain:
        guard.countdown = LONGEST_STRIDE if not guard.is_head else 0
        return not guard.is_head
    if guard.spent >= guard.due:
        have_considered(guard, frame, None)
    cdef Resumption resumption = run_plans(guard, frame, None) if guard.plans else None
    if resumption is None:
        if guard.countdown <= 0:
            timed, timed_since = guard, now()
        return True
    if guard.is_head:
        if resumption is FINISHED or resumption.target != guard.number:
            pending = None if resumption is FINISHED else resumption
            offer(resumption is not FINISHED)
        return True
    pending = resumption
    return find_way(guard)


cdef bint attend_or_fail(Guard guard, bint* answer) noexcept:
    try:
        answer[0] = attend(guard)
        return True
    except BaseException as error:
        failure = error
    return passed_on(failure) != NULL


cdef PyObject* ask(PyObject* guard) noexcept:
    cdef bint answer = True
    if pending is not None:
        if (<Guard>guard).is_head:
            offer(True)
        else:
            answer = find_way(<Guard>guard)
        return given(answer)
    if timed is not None:
        stop_clock()
    (<Guard>guard).runs += (<Guard>guard).is_head
    (<Guard>guard).countdown -= 1
    if (<Guard>guard).countdown <= 0 or (<Guard>guard).plans:
        if not attend_or_fail(<Guard>guard, &answer):
            return NULL
    return given(answer)


# ---- Loops

cdef bint is_sequence(x) except -1:
    return type(x) in SEQUENCES or type(x) is getattr(sys.modules.get("numpy"), "ndarray", None)


cdef describe(PyObject* iterator, Py_ssize_t references, Py_ssize_t position, list leaves):
    """The pattern of an iterator that has given `position` items, or None. Nothing else may be able to advance it."""
    cdef type kind = <type>Py_TYPE(<object>iterator)
    if Py_REFCNT(iterator) != references or kind.__module__ != "builtins":
        return None
    if kind.__name__ not in ("enumerate", "zip", "iterator", "range_iterator", "list_iterator", "tuple_iterator"):
        return None
    _, arguments, *state = (<object>iterator).__reduce__()
    if kind is zip:
        parts = [describe(PyTuple_GET_ITEM(arguments, k), 1, position, leaves) for k in range(len(arguments))]
        return None if state or not parts or None in parts else tuple(parts)
    if kind is enumerate:
        leaves.append(range(arguments[1] - position, arguments[1] + (1 << 60)))
        number = len(leaves) - 1
        inner = describe(PyTuple_GET_ITEM(arguments, 0), 2, position, leaves)
        return None if inner is None else (number, inner)
    sequence = arguments[0]
    if kind is RANGE_ITERATOR:
        sequence = sequence[state[0]:]
        sequence = range(sequence.start - position * sequence.step, sequence.stop, sequence.step)
    elif state != [position] or not is_sequence(sequence):
        return None
    leaves.append(sequence)
    return len(leaves) - 1


cdef bint take_over(Cursor cursor) except -1:
    """Puts leaves in the place of Python's iterator, if it can."""
    if cursor.leaves is not None or cursor.is_opaque:
        return not cursor.is_opaque
    cdef list leaves = []
    if cursor.iterable is not None:
        pattern = 0
        leaves.append(cursor.iterable)
    else:
        pattern = describe(<PyObject*>cursor.iterator, 1, cursor.position, leaves)
    cursor.is_opaque = pattern is None
    if not cursor.is_opaque:
        cursor.pattern, cursor.leaves, cursor.iterator = pattern, leaves, None
    return not cursor.is_opaque


cdef item_of(Cursor cursor, pattern):
    if type(pattern) is int:
        return cursor.leaves[<Py_ssize_t>pattern][cursor.position]
    return tuple([item_of(cursor, part) for part in <tuple>pattern])


cdef iterator_from(Cursor cursor, pattern):
    """Python's own, for the items that are left."""
    if type(pattern) is not int:
        return zip(*[iterator_from(cursor, part) for part in <tuple>pattern])
    leaf = cursor.leaves[<Py_ssize_t>pattern]
    if type(leaf) is range:
        return iter(leaf[cursor.position:])
    iterator = iter(leaf)
    iterator.__setstate__(cursor.position)
    return iterator


cdef int hand_back(Cursor cursor) except -1:
    if cursor.iterator is None:
        cursor.iterator, cursor.leaves = iterator_from(cursor, cursor.pattern), None
    return 0


cdef Py_ssize_t length_of(list leaves) noexcept:
    cdef Py_ssize_t length = sys.maxsize
    for leaf in leaves:
        try:
            length = min(length, len(leaf))
        except OverflowError:
            pass
    return length


cdef int foresee(Cursor cursor) except -1:
    """Tells `accounts` when this loop should end, at its pace so far."""
    global expected_end
    cdef double elapsed = now() - invested - cursor.started, end
    cdef list leaves = cursor.leaves or ([] if cursor.iterable is None else [cursor.iterable])
    cursor.checkpoint = cursor.position + 1 + (cursor.position if elapsed < LEAST_FORESEEING else cursor.position // 4)
    if cursor.position == cursor.first_position:
        cursor.started = now() - invested
    elif elapsed >= LEAST_FORESEEING:
        if not leaves and describe(<PyObject*>cursor.iterator, 1, cursor.position, leaves) is None:
            return 0
        end = now() + elapsed / (cursor.position - cursor.first_position) * (length_of(leaves) - cursor.position)
        if not cursor.has_foreseen:
            cursor.has_foreseen, cursor.former_end = True, expected_end
        expected_end = max(cursor.former_end, end)
    return 0


cdef bint attend_loop(Cursor cursor) except -1:
    """Whether the loop goes on in its guarded copy. This may leave an item in the cursor."""
    global pending
    cdef Guard head = cursor.head
    cdef Frame* frame = running_frame()
    cdef Resumption resumption
    if consider is None or head.is_plain or is_observed(frame):
        hand_back(cursor)
        cursor.has_foreseen = False
        offer(cursor.iterator if is_its_own_iterator(cursor.iterator) else Rest(cursor.iterator))
        return False
    if cursor.position == cursor.checkpoint and not head.plans:
        foresee(cursor)
    if head.spent >= head.due:
        take_over(cursor)
        have_considered(head, frame, cursor)
    if not head.plans:
        hand_back(cursor)
    elif take_over(cursor) and (resumption := run_plans(head, frame, cursor)) is not None:
        if resumption is FINISHED or resumption.target != head.number:
            pending = None if resumption is FINISHED else resumption
            return resumption is not FINISHED
    if cursor.iterator is None:
        if cursor.position >= length_of(cursor.leaves):
            return False
        cursor.item = (item_of(cursor, cursor.pattern),)
        cursor.position += 1
    return True


cdef bint attend_loop_or_fail(Cursor cursor) noexcept:
    try:
        return attend_loop(cursor)
    except BaseException as error:
        failure = error
    return passed_on(failure) != NULL


cdef PyObject* begin(PyObject* self) noexcept:
    cdef Cursor cursor = <Cursor>self
    cdef PyObject* iterator
    if cursor.iterator is None and cursor.leaves is None:
        iterator = iterator_of(<PyObject*>cursor.iterable)
        if iterator == NULL:
            return NULL
        cursor.iterator = <object>iterator
        Py_XDECREF(iterator)
        # Any other iterable may be freed now, as it would be without us.
        if type(cursor.iterable) is not range and not is_sequence(cursor.iterable):
            cursor.iterable = None
    return given(cursor)


cdef PyObject* advance(PyObject* self) noexcept:
    cdef Cursor cursor = <Cursor>self
    cdef Guard head = cursor.head
    if cursor.item is None:
        if timed is not None:
            stop_clock()
        head.runs += 1
        if (
            cursor.iterator is None or cursor.position == cursor.checkpoint or head.spent >= head.due or head.plans
            or head.is_plain
        ) and not attend_loop_or_fail(cursor):
            return NULL
    if cursor.item is None:
        cursor.position += 1
        return next_of(<PyObject*>cursor.iterator)
    cdef PyObject* item = given((<tuple>cursor.item)[0])
    cursor.item = None
    return item


# ---- Code objects

cdef original_of(code):
    cdef tuple constants = <tuple>constants_of(code)
    last = constants[len(constants) - 1] if constants else None
    return (<Original>last).code if type(last) is Original else code


def code_as_written(function):
    """Unlike a read of `__code__`, this leaves the function its guards."""
    return original_of(<object>PyFunction_GetCode(function))


def is_guarded(function):
    return code_as_written(function) is not <object>PyFunction_GetCode(function)


cdef PyObject* reveal_original(PyObject* function, PyObject* code) noexcept:
    """Whoever takes a function's code may expect its frames to run that, as PyTorch does. `inspect` only looks."""
    original = original_of(<object>code)
    cdef Frame* frame = running_frame()
    if original is not <object>code and (frame == NULL or (<dict>globals_of(frame)).get("__name__") != "inspect"):
        (<object>function).__code__ = original
    return given(original)


cdef PyObject* substitute_guarded(PyObject* code, PyObject* namespace) noexcept:
    cdef Frame* frame = running_frame()
    if meet is None or (frame != NULL and is_observed(frame)) or sys.gettrace() or sys.getprofile():
        return given(<object>code)
    try:
        return given(meet(<object>code, <object>namespace))
    except BaseException as error:
        if is_ours(error):
            return given(<object>code)
        failure = error
    return passed_on(failure)


cdef int sample_running_function(double seconds) except -1:
    """It has spent about this long in NumPy's elementwise functions."""
    cdef Frame* frame = running_frame()
    if notice is None or frame == NULL or not PyFunction_Check(function_of(frame)) or is_observed(frame):
        return 0
    invest(notice, (<object>function_of(frame), seconds))
    return 0


def follow_modules(on_module, on_function, tuple own_folders):
    """`on_module(code, namespace)` gives the code to run, and `on_function` is told of samples. Both may be None."""
    global meet, notice, OWN_FOLDERS
    meet, notice, OWN_FOLDERS = on_module, on_function, own_folders
    follow_exec(EXEC, on_module is not None)


def follow_script():
    """For a process that has yet to begin its main module."""
    await_script(vars(sys.modules["__main__"]))


def follow_guards(on_guard):
    """`on_guard(guard, activation)` is called when a guard has spent the time that is due. It may be None."""
    global consider
    consider = on_guard


substitute, reveal = substitute_guarded, reveal_original
set_question(<PyTypeObject*>Guard, ask)
set_iteration(<PyTypeObject*>Cursor, begin, advance)
set_iteration(<PyTypeObject*>Rest, itself, next_of_rest)
