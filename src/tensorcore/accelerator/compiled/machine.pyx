"""Runs the machine code of a loop, and serves its calls. `source/loops/words.py` says what its words mean.

The code holds the GIL. It keeps each variable's words up to date, so that wherever it stops, or other threads and
signal handlers may run, the variables can be made Python's again.
"""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_Append
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport Py_SIZE, Py_TYPE, PyObject
from cpython.ref cimport _Py_REFCNT
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport memcmp, memcpy
from libcpp.vector cimport vector

from tensorcore.accelerator.compiled.steps cimport (
    NO_RESULT, Manners, Place, Run, begin_strictly, current_manners, end_strictly, run_steps,
)
from tensorcore.accelerator.source.guards cimport FINISHED, Cursor, Frame, Plan, Resumption, is_ours, note_saving
from tensorcore.binding cimport capi, native
from tensorcore.binding.code cimport Code, Reducer
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport Index, Scalar, View
from tensorcore.binding.settings cimport open_loop
from tensorcore.binding.views cimport array_over, code_of, dtype_of, read_number, warns_on_write

cnp.import_array()

cdef enum:
    MACHINE, EXIT, FUEL
cdef enum:  # Of a variable.
    ENTRY_TAG, NEW_TAG, PAYLOAD
cdef enum:  # Of an array. Its lengths and then its strides follow.
    DATA, OWNER, SERIAL, IS_WRITABLE, SHAPE
cdef enum Family:
    PYTHON_BOOL, PYTHON_INT, PYTHON_FLOAT, PYTHON_COMPLEX, SCALAR, ARRAY, RANGE, SEQUENCE
cdef enum:
    SCRATCH_WORDS = 8192
    MOST_JOURNAL_BYTES = 1 << 18
    RECENT_ITEMS = 64

cdef dict FAMILIES = {
    bool: PYTHON_BOOL, int: PYTHON_INT, float: PYTHON_FLOAT, complex: PYTHON_COMPLEX, cnp.ndarray: ARRAY, range: RANGE,
    list: SEQUENCE, tuple: SEQUENCE,
}
cdef int64_t MOST_IN_RANGE = 1LL << 61
# The code fills these and uses them up without leaving the GIL.
cdef int64_t scratch[2][SCRATCH_WORDS + 8]
# What an entry and an exit cost, and how much a plan may save up or lose before it is dropped.
cdef double VISIT_SECONDS = 4e-7, MOST_CREDIT = 1e-3


@cython.final
cdef class Form:
    """How a value of the class `kind` lies in words. For NumPy's scalars and arrays, there is a `dtype`."""

    cdef type kind
    cdef cnp.dtype dtype
    cdef Family family
    cdef native.DType element
    cdef int ndim, size

    def __init__(self, type kind, cnp.dtype dtype=None, int ndim=0):
        self.kind, self.dtype, self.ndim, self.family = kind, dtype, ndim, FAMILIES.get(kind, SCALAR)
        self.size = SHAPE + 2 * ndim if self.family == ARRAY else 3
        if dtype is not None:
            self.element = dtype_of(dtype)

    cdef View view(self, int64_t* words) noexcept:
        cdef Index* shape = <Index*>words + SHAPE
        if self.family != ARRAY:
            return View(<char*>words, self.element, False, 0, NULL, NULL)
        return View(<char*>words[DATA], self.element, False, self.ndim, shape, shape + self.ndim)

    cdef bint unbox(self, value, int64_t* words) except -1:
        cdef int k, overflow = 0
        cdef View view
        cdef Scalar number
        cdef cnp.ndarray x
        if <PyObject*>Py_TYPE(value) != <PyObject*>self.kind:
            return False
        if self.family == PYTHON_FLOAT:
            (<double*>words)[0] = value
        elif self.family == PYTHON_INT or self.family == PYTHON_BOOL:
            words[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
        elif self.family == SEQUENCE:
            words[0] = <int64_t><PyObject*>value
        elif self.family == RANGE:
            parts = value.start, value.step, value.stop
            for k in range(3):
                words[k] = PyLong_AsLongLongAndOverflow(parts[k], &overflow)
                if overflow or not -MOST_IN_RANGE < words[k] < MOST_IN_RANGE:
                    return False
            words[2] = len(value)
        elif self.family == ARRAY:
            x = <cnp.ndarray>value
            if cnp.PyArray_NDIM(x) != self.ndim or code_of(x.descr) != self.dtype.type_num or warns_on_write(x):
                return False
            words[DATA], words[OWNER] = <int64_t>cnp.PyArray_DATA(x), <int64_t><PyObject*>x
            words[SERIAL], words[IS_WRITABLE] = 0, cnp.PyArray_ISWRITEABLE(x)
            for k in range(self.ndim):
                words[SHAPE + k], words[SHAPE + self.ndim + k] = cnp.PyArray_DIM(x, k), cnp.PyArray_STRIDE(x, k)
        else:
            read_number(<PyObject*>value, &view, &number)
            memcpy(words, view.data, native.size_of(view.dtype))
        return not overflow

    cdef box(self, int64_t* words):
        if self.family == PYTHON_FLOAT:
            return (<double*>words)[0]
        if self.family == PYTHON_INT:
            return words[0]
        if self.family == PYTHON_BOOL:
            return (<char*>words)[0] != 0
        if self.family == PYTHON_COMPLEX:
            return complex((<double*>words)[0], (<double*>words)[1])
        if self.family == SCALAR:
            return capi.PyArray_Scalar(words, self.dtype, NULL)
        if self.family == SEQUENCE:
            return <object><PyObject*>words[0]
        if self.family == RANGE:
            return range(words[0], words[0] + words[1] * words[2], words[1])
        owner = <object><PyObject*>words[OWNER]
        if words[SERIAL] == 0:
            return owner
        view = array_over(self.view(words), self.dtype, cnp.NPY_ARRAY_WRITEABLE if words[IS_WRITABLE] else 0)
        cnp.set_array_base(view, owner)
        return view


@cython.final
cdef class Variable:
    """It lies at `offset`, and is read from `slot` if that is not -1, as one of the forms numbered in `entry_tags`.

    The tag 0 stands for any value that the code is not to read. It is written back to `place`, if it has one.
    """

    cdef int offset, slot
    cdef vector[int] entry_tags
    cdef Place place

    def __init__(self, int offset, int slot, entry_tags, Place place):
        self.offset, self.slot, self.entry_tags, self.place = offset, slot, entry_tags, place


@cython.final
cdef class Service:
    """One call in the code: the forms of its operands, which lie one after another, and last that of its result."""

    cdef list forms
    cdef object function
    cdef tuple names
    cdef int pool
    cdef bint may_yield  # Python code may run in it, or it may leave the GIL.

    def __init__(self, forms, function=None, tuple names=(), int pool=0):
        self.forms, self.function, self.names, self.pool = list(forms), function, names, pool
        self.may_yield = any([type(form) is Form and (<Form>form).family == ARRAY for form in self.forms])
        self.may_yield |= hasattr(function, "__wrapped__") or hasattr(function, "__code__")


cdef inline Form form_of(PyObject* service, int k):
    return <Form>(<Service>service).forms[k]


cdef struct Piece:
    char* address
    Index size


@cython.final
cdef class Machine:
    """One run of some code.

    A function that is read as part of a statement may write before the statement bails out. So until the statement is
    done, the `journal` has the old bytes of each piece and then their address and count, and `written` has the arrays.
    """

    cdef Loop loop
    cdef Run run
    cdef vector[int64_t] words
    cdef vector[char] journal
    cdef vector[Index] published
    cdef list slots, boxed, pools, written, recent
    cdef object error
    cdef int64_t pauses, items_read

    cdef bint enter(self) except -1:
        cdef Variable variable
        cdef int64_t* words
        self.slots = self.loop.slots[:]
        if not run_steps(self.loop.steps, &self.run, self.slots):
            return False
        self.words = self.loop.words
        cdef int unbound = 0
        for variable in self.loop.variables:
            if variable.place is not None and variable.place.has_order:
                unbound += self.slots[variable.slot] is NO_RESULT
            if unbound > 1:
                return False
            words = &self.words[variable.offset]
            for tag in variable.entry_tags:
                words[ENTRY_TAG] = tag
                if tag == 0 or (<Form>self.loop.forms[tag]).unbox(self.slots[variable.slot], words + PAYLOAD):
                    break
            else:
                return False
        self.words[MACHINE] = <int64_t><PyObject*>self
        self.boxed = [NO_RESULT] * len(self.loop.variables)
        return True

    cdef int write_back(self) except -1:
        """All are boxed before any is stored, since a store may free an array that another has a view of."""
        cdef Variable variable
        cdef Py_ssize_t k, count = len(self.loop.variables)
        cdef int64_t* words
        cdef list former = self.boxed[:]
        for k in range(count):
            words = &self.words[(<Variable>self.loop.variables[k]).offset]
            if words[NEW_TAG] > 0:
                self.boxed[k] = self.view_boxed_before(words)
                if self.boxed[k] is None:
                    self.boxed[k] = (<Form>self.loop.forms[words[NEW_TAG]]).box(words + PAYLOAD)
                if (<Form>self.loop.forms[words[NEW_TAG]]).family == ARRAY and words[PAYLOAD + SERIAL]:
                    self.pool(0).append((words[PAYLOAD + SERIAL], self.boxed[k]))
        for k in range(count):
            variable = <Variable>self.loop.variables[k]
            if self.words[variable.offset + NEW_TAG] > 0 and variable.place is not None:
                variable.place.store(&self.run, self.slots, self.boxed[k])
            self.words[variable.offset + NEW_TAG] = 0
        del former
        return 0

    cdef view_boxed_before(self, int64_t* words):
        """Two variables that were given one view must have one object. The first pool has those of the last pause."""
        if (<Form>self.loop.forms[words[NEW_TAG]]).family == ARRAY and self.pools is not None:
            for serial, view in self.pool(0):
                if serial == words[PAYLOAD + SERIAL]:
                    return view
        return None

    cdef list pool(self, int number):
        if self.pools is None:
            self.pools = [[] for _ in range(self.loop.pool_count)]
        return <list>self.pools[number]

    cdef bint is_viewed(self, PyObject* x) noexcept:
        cdef size_t k
        for k in range(self.loop.owners.size()):
            if self.words[self.loop.owners[k]] == <int64_t>x:
                return True
        return False

    cdef bint note_old_bytes(self, const View& x, int axis, char* address) except -1:
        cdef Index i, size = native.size_of(x.dtype)
        if axis + 1 == x.ndim and x.strides[axis] == size:
            size *= x.shape[axis]
        elif axis < x.ndim:
            for i in range(x.shape[axis]):
                if not self.note_old_bytes(x, axis + 1, address + i * x.strides[axis]):
                    return False
            return True
        cdef Piece piece = Piece(address, size)
        cdef size_t end = self.journal.size()
        if end + size > MOST_JOURNAL_BYTES:
            return False
        self.journal.resize(end + size + sizeof(piece))
        memcpy(&self.journal[end], address, size)
        memcpy(&self.journal[end + size], &piece, sizeof(piece))
        return True

    cdef void undo(self) noexcept:
        cdef Piece piece
        cdef size_t end = self.journal.size()
        while end > 0:
            memcpy(&piece, &self.journal[end - sizeof(piece)], sizeof(piece))
            end -= sizeof(piece) + piece.size
            memcpy(piece.address, &self.journal[end], piece.size)

    cdef int hold_for_now(self, item) except -1:
        """Another thread may take it from its list before the statement is done with it."""
        if self.recent is None:
            self.recent = [None] * RECENT_ITEMS
        self.recent[self.items_read % RECENT_ITEMS] = item
        self.items_read += 1
        return 0

    cdef vector[Index] layouts(self) except *:
        cdef vector[Index] words
        cdef int axis
        for values in (self.slots, self.boxed):
            for x in <list>values:
                if cnp.PyArray_CheckExact(x):
                    words.push_back(<Index>cnp.PyArray_DATA(x))
                    words.push_back(2 * code_of((<cnp.ndarray>x).descr) + cnp.PyArray_ISWRITEABLE(x))
                    for axis in range(cnp.PyArray_NDIM(x)):
                        words.push_back(cnp.PyArray_DIM(x, axis))
                        words.push_back(cnp.PyArray_STRIDE(x, axis))
        return words

    cdef int publish(self) except -1:
        """Comes before other threads and signal handlers may run."""
        self.write_back()
        if self.pools is not None and self.pools[0]:
            self.pools[0] = [entry for entry in self.pool(0) if any([entry[1] is x for x in self.boxed])]
        self.published = self.layouts()
        return 0

    cdef bint is_undisturbed(self) except -1:
        """Whether they have left all as `publish` did."""
        cdef Variable variable
        cdef Py_ssize_t k
        cdef list slots = self.loop.slots[:]
        if current_manners() is not <object>self.run.manners or not run_steps(self.loop.steps, &self.run, slots):
            return False
        for k in range(len(self.loop.variables)):
            variable = self.loop.variables[k]
            if variable.slot >= 0:
                value = self.boxed[k] if self.boxed[k] is not NO_RESULT else self.slots[variable.slot]
                if slots[variable.slot] is not value:
                    return False
        for slot in self.loop.holders:
            if slots[slot] is not self.slots[slot]:
                return False
        return self.layouts() == self.published

    cdef bint pause(self) except -1:
        self.pauses += 1
        self.publish()
        PyErr_CheckSignals()
        self.loop.nothing()
        return self.is_undisturbed()

    cdef item_for(self, pattern):
        if type(pattern) is int:
            return self.boxed[pattern]
        return tuple([self.item_for(part) for part in pattern])

    cdef Resumption leave(self, Cursor outermost):
        self.undo()
        self.write_back()
        if self.error is not None:
            raise self.error
        way = self.loop.exits[self.words[EXIT]]
        if way is None:
            return FINISHED
        cdef Resumption resumption = Resumption.__new__(Resumption)
        cdef Cursor cursor
        resumption.target, resumption.is_after, loops = way
        resumption.cursors = []
        for loop in loops:
            if loop is None:  # It is over, and Python goes on in its `else`.
                resumption.cursors.append(None)
                continue
            position, target, pattern, leaves = loop
            cursor = outermost if leaves is None else Cursor.__new__(Cursor)
            cursor.position = self.words[position]
            if target is not None:
                cursor.position, cursor.item = cursor.position + 1, (self.item_for(target),)
            if leaves is not None:
                cursor.pattern, cursor.leaves = pattern, [self.boxed[k] for k in leaves]
                resumption.cursors.append(cursor)
        return resumption


@cython.final
cdef class Loop(Plan):
    """Machine code for the rest of a loop, or for some statements inside one.

    Parameters
    ----------
    exits
        For each number that the code may leave in its word EXIT: None, if the loop is over. Otherwise Python's
        `Resumption`, with each `for` that it must enter: the offset of its position, the variables of its target (None
        if Python is to fetch the item), its pattern, and the variables of its leaves (None for the running loop).
    owners
        The offsets at which variables keep the objects whose memory they view.
    holders
        The slots of the objects that hold variables.
    pattern, position
        That of the running loop's cursor, if it is a `for`, and the offset of its position.
    """

    cdef object entry, pattern, nothing, services
    cdef native.CompiledTask function
    cdef list steps, slots, forms, variables, exits, holders
    cdef vector[int64_t] words
    cdef vector[int] owners
    cdef int position, pool_count, turns
    cdef bint watches_overflow
    cdef readonly object entry_kinds

    def __init__(
        self, entry, *, steps, slots, words, forms, variables, exits, owners, holders, services, pool_count, pattern,
        position, entry_kinds, nothing, turns, watches_overflow,
    ):
        self.entry, self.function = entry, <native.CompiledTask><uintptr_t>entry.address
        self.steps, self.slots, self.words, self.forms, self.variables = steps, slots, words, forms, variables
        self.exits, self.owners, self.holders, self.services = exits, owners, holders, services
        self.pool_count, self.pattern, self.position = pool_count, pattern, position
        self.entry_kinds, self.nothing, self.turns = entry_kinds, nothing, turns
        self.watches_overflow = watches_overflow
        self.credit = MOST_CREDIT

    cdef Resumption run(self, Frame* frame, Cursor cursor):
        cdef Manners manners = current_manners()
        cdef Machine machine = Machine.__new__(Machine)
        cdef double saving
        self.credit -= VISIT_SECONDS
        if manners is None or (cursor is not None and cursor.pattern != self.pattern):
            return None
        if manners.watched & native.kOverflow and not self.watches_overflow:
            return None
        machine.loop, machine.run = self, Run(frame, <PyObject*>cursor, <PyObject*>manners)
        try:
            if not machine.enter():
                self.complaint = "its variables keep changing their types"
                return None
        except Exception as error:
            if not is_ours(error):
                raise
            return None
        if cursor is not None:
            machine.words[self.position] = cursor.position
        if not run_code(self.function, machine.words.data()):
            return None
        saving = max(1, (machine.pauses + 1) * self.turns - machine.words[FUEL]) * self.plain
        if not machine.journal.empty():  # Its work may all be lost.
            saving = -MOST_CREDIT / 16
        self.credit = min(self.credit + saving, MOST_CREDIT)
        self.complaint = "it keeps needing Python, or is too short"
        note_saving(saving - VISIT_SECONDS)
        return machine.leave(cursor)


cdef extern from *:
    """
    #include "runtime/float_mode.hpp"

    // Python's arithmetic obeys a mode that another library has set, and NumPy's kernels do not.
    static bool run_code(tc::CompiledTask code, int64_t* words) {
      if (!tc::DefaultFloatMode::is_in_force()) return false;
      tc::exchange_float_flags(0);
      code(words, 0);
      tc::exchange_float_flags(0);
      return true;
    }

    static int raised_flags() { return static_cast<int>(tc::read_float_status() & tc::kFloatFlags); }
    """
    bint run_code(native.CompiledTask, int64_t*)
    int raised_flags()


# ---- What the code calls. Each takes the machine, a service and the words of its operands, and says whether it could.

cdef int64_t failed(PyObject* machine, error) noexcept:
    if not is_ours(error):
        (<Machine>machine).error = error
    return False


cdef int64_t is_calm(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    return not raised_flags() & (<Manners>(<Machine>machine).run.manners).watched


cdef int64_t pause(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    cdef int flags = raised_flags()
    try:
        return (<Machine>machine).pause()
    except BaseException as error:
        (<Machine>machine).error = error
        return False
    finally:
        native.exchange_float_flags(flags)


cdef int64_t make_array(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    """For the shape in the result's words. An array that nothing needs any more is used again."""
    cdef Form form = form_of(service, 0)
    cdef Index* shape = <Index*>words + SHAPE
    cdef PyObject* x
    cdef Py_ssize_t k
    cdef list pool
    try:
        pool = (<Machine>machine).pool((<Service>service).pool)
        for k in range(len(pool)):
            x = <PyObject*>pool[k]
            if _Py_REFCNT(x) == 1 and not (<Machine>machine).is_viewed(x):
                if memcmp(cnp.PyArray_DIMS(<cnp.ndarray>x), shape, form.ndim * sizeof(Index)) != 0:
                    pool[k] = allocate(form.dtype, form.ndim, shape, NULL)
                return form.unbox(pool[k], words)
        keep(machine, pool, allocate(form.dtype, form.ndim, shape, NULL))
        return form.unbox(pool[len(pool) - 1], words)
    except BaseException as error:
        return failed(machine, error)


cdef int keep(PyObject* machine, list pool, x) except -1:
    """Adds an array, and lets go of those that no variable views."""
    cdef Py_ssize_t k
    for k in reversed(range(len(pool))):
        if not (<Machine>machine).is_viewed(<PyObject*>pool[k]):
            del pool[k]
    return PyList_Append(pool, x)


cdef int64_t call_python(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    cdef Service this = <Service>service
    cdef int flags = raised_flags()
    cdef list arguments = []
    cdef PyObject* names = <PyObject*>this.names if this.names else NULL
    cdef Py_ssize_t given = len(this.forms) - 1 - len(this.names)
    try:
        for form in this.forms[:len(this.forms) - 1]:
            if type(form) is not Form:  # A constant, in a tuple.
                arguments.append(form[0])
                continue
            arguments.append((<Form>form).box(words))
            if (<Form>form).family == ARRAY and cnp.PyArray_SIZE(arguments[len(arguments) - 1]) == 0:
                return False
            words += (<Form>form).size
        if this.may_yield and not (<Machine>machine).journal.empty():
            return False
        if this.may_yield:
            (<Machine>machine).publish()
        token = begin_strictly(<Manners>(<Machine>machine).run.manners)
        try:
            result = capi.PyObject_Vectorcall(this.function, capi.PySequence_Fast_ITEMS(arguments), given, names)
        finally:
            end_strictly(token)
        if this.may_yield and not (<Machine>machine).is_undisturbed():
            return False
        if form_of(service, len(this.forms) - 1).family == ARRAY:
            keep(machine, (<Machine>machine).pool(this.pool), result)
        return form_of(service, len(this.forms) - 1).unbox(result, words)
    except BaseException as error:
        return failed(machine, error)
    finally:
        native.exchange_float_flags(flags)


cdef int64_t reduce_array(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    cdef native.Call call
    cdef Form x = form_of(service, 0)
    open_loop(&call, False)
    call.has_out, call.out = True, form_of(service, 1).view(words + x.size)
    cdef Reducer reducer = <Reducer>(<Service>service).function
    try:
        return native.reduce(call, reducer.reduction, x.view(words), reducer.result, call.out.ndim == x.ndim)
    except BaseException as error:
        return failed(machine, error)


cdef int64_t multiply_arrays(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    cdef native.Call call
    cdef native.Product product
    cdef Form a = form_of(service, 0), b = form_of(service, 1)
    open_loop(&call, False)
    product.operands[0], product.operands[1] = a.view(words), b.view(words + a.size)
    call.has_out, call.out = True, form_of(service, 2).view(words + a.size + b.size)
    try:
        return native.multiply(call, product, call.out.dtype)
    except BaseException as error:
        return failed(machine, error)


cdef int64_t map_arrays(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    cdef native.Call call
    cdef View operands[native.kMostMapInputs + 1]
    cdef Code code = <Code>(<Service>service).function
    cdef int k
    for k in range(code.formula.inputs + 1):
        operands[k] = form_of(service, k).view(words)
        words += form_of(service, k).size
    open_loop(&call, False)
    try:
        native.launch_map(call, code.formula, operands)
        return True
    except BaseException as error:
        return failed(machine, error)


cdef void copy_axes(const View& x, const View& out, int axis, const char* source, char* target) noexcept:
    cdef Index i, size = native.size_of(x.dtype), count = out.shape[axis]
    cdef Index source_step = x.strides[axis], target_step = out.strides[axis]
    if axis + 1 < out.ndim:
        for i in range(count):
            copy_axes(x, out, axis + 1, source + i * source_step, target + i * target_step)
    elif source_step == target_step == size:
        memcpy(target, source, count * size)
    elif size == 8:
        for i in range(count):
            memcpy(target + i * target_step, source + i * source_step, 8)
    elif size == 4:
        for i in range(count):
            memcpy(target + i * target_step, source + i * source_step, 4)
    else:
        for i in range(count):
            memcpy(target + i * target_step, source + i * source_step, size)


cdef int64_t copy_array(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    """They have one shape and dtype. The library's own copy would plan for longer than this takes."""
    cdef Form form = form_of(service, 0)
    cdef View x = form.view(words), out = form.view(words + form.size)
    copy_axes(x, out, 0, x.data, out.data)
    return True


cdef int64_t prepare_undoing(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    """For an array that is about to be written."""
    cdef View x = form_of(service, 0).view(words)
    try:
        if (<Machine>machine).written is None:
            (<Machine>machine).written = []
        if words[OWNER]:
            (<Machine>machine).written.append(<object><PyObject*>words[OWNER])
        return (<Machine>machine).note_old_bytes(x, 0, x.data)
    except BaseException as error:
        return failed(machine, error)


cdef int64_t commit(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    (<Machine>machine).journal.clear()
    if (<Machine>machine).written:
        del (<Machine>machine).written[:]
    return True


cdef int64_t length_of(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    words[3] = Py_SIZE(<object><PyObject*>words[0])
    return True


cdef int64_t get_item(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    """From a list or a tuple, at an index that may be negative."""
    cdef Py_ssize_t length = Py_SIZE(<object><PyObject*>words[0])
    cdef int64_t index = words[3] + (length if words[3] < 0 else 0)
    if not 0 <= index < length:
        return False
    cdef PyObject* item = capi.PySequence_Fast_ITEMS(<object><PyObject*>words[0])[index]
    try:
        if form_of(service, 2).family in (ARRAY, SEQUENCE):
            (<Machine>machine).hold_for_now(<object>item)
        return form_of(service, 2).unbox(<object>item, words + 6)
    except BaseException as error:
        return failed(machine, error)


cdef bint is_nan(value) except -1:
    """A list finds such an item by its identity, which only Python keeps."""
    return not cnp.PyArray_CheckExact(value) and value != value


cdef int64_t set_item(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    """Only a number is replaced: freeing it runs no code, and no variable views it."""
    cdef list items = <list><PyObject*>words[0]
    cdef int64_t index = words[3] + (len(items) if words[3] < 0 else 0)
    cdef View view
    cdef Scalar number
    try:
        if not 0 <= index < len(items) or read_number(<PyObject*>items[index], &view, &number) < 0:
            return False
        value = form_of(service, 2).box(words + 6)
        if is_nan(value):
            return False
        items[index] = value
        return True
    except BaseException as error:
        return failed(machine, error)


cdef int64_t append_item(PyObject* machine, PyObject* service, int64_t* words) noexcept:
    try:
        value = form_of(service, 1).box(words + 3)
        return not is_nan(value) and PyList_Append(<object><PyObject*>words[0], value) == 0
    except BaseException as error:
        return failed(machine, error)


SERVICES = {
    "is_calm": <uintptr_t>is_calm, "pause": <uintptr_t>pause, "make_array": <uintptr_t>make_array,
    "call_python": <uintptr_t>call_python, "reduce_array": <uintptr_t>reduce_array,
    "multiply_arrays": <uintptr_t>multiply_arrays, "length_of": <uintptr_t>length_of, "get_item": <uintptr_t>get_item,
    "map_arrays": <uintptr_t>map_arrays, "copy_array": <uintptr_t>copy_array, "set_item": <uintptr_t>set_item,
    "append_item": <uintptr_t>append_item, "prepare_undoing": <uintptr_t>prepare_undoing, "commit": <uintptr_t>commit,
}
SCRATCH = tuple([(<uintptr_t>&scratch[k][0] + 63) // 64 * 64 for k in range(2)])
SCRATCH_BYTES = SCRATCH_WORDS * sizeof(int64_t)
