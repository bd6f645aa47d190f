"""Takes assignment to slices, reading and writing by a mask, and reading by arrays of indices."""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_AsLongAndOverflow
from cpython.object cimport PyObject, PyTypeObject
from cpython.slice cimport PySlice_AdjustIndices

from tensorcore.accelerator.compiled.copies cimport axis_of, is_default, is_movable, is_word, store
from tensorcore.accelerator.compiled.hooks cimport Hook, answer_with
from tensorcore.binding cimport native
from tensorcore.binding.capi cimport PyArray_Type, PySequence_Fast_ITEMS
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport Index, Items, Shape, View, kMaxDims
from tensorcore.binding.settings cimport PythonCall, open_call_for_numpy
from tensorcore.binding.views cimport can_write, read_array, set_view

cnp.import_array()


cdef extern from "accelerator/compiled/subscripts.hpp" namespace "tc::accelerator":
    PyTypeObject* array_type
    object (*on_read)(PyObject*, PyObject*)
    object (*on_write)(PyObject*, PyObject*, PyObject*)
    void* numpys_read
    void* numpys_write
    object read_entry(PyObject*, PyObject*)
    int write_entry(PyObject*, PyObject*, PyObject*)
    void find_places(object wrapper, bint writes, void*** places)
    void redirect(void** place, void* function)
    void count_reached(Py_ssize_t*)
    void count_taken(Py_ssize_t*)

cdef extern from "Python.h":
    ctypedef struct PySliceObject:
        PyObject* start
        PyObject* stop
        PyObject* step

    Py_ssize_t PY_SSIZE_T_MAX

cdef enum:
    MOST_INDEX_ARRAYS = 4

cdef object INDEX_SCALAR = np.intp


cdef inline bint read_integer(PyObject* given, Py_ssize_t* number) noexcept:
    """None leaves `number` as it is."""
    cdef int overflow = 0
    if <object>given is None:
        return True
    if type(<object>given) is int:
        number[0] = PyLong_AsLongAndOverflow(<object>given, &overflow)
    elif type(<object>given) is INDEX_SCALAR:
        number[0] = (<Py_ssize_t*>(given + 1))[0]
    else:
        return False
    return not overflow and number[0] >= -PY_SSIZE_T_MAX


cdef bint find_view(const View& x, PyObject** keys, Py_ssize_t count, View* part, Index* axes) noexcept:
    """Says whether the keys are integers, slices and at most one ellipsis, all right. `axes` has room for its own."""
    cdef Py_ssize_t start, stop, step, gap = count
    cdef Index* strides = axes + kMaxDims
    cdef PySliceObject* stretch
    cdef PyObject* key
    for k in range(count):
        if <object>keys[k] is Ellipsis:
            gap = k  # An earlier one is then met as a key, and declined.
    cdef Py_ssize_t after = count - gap - (gap < count)
    if gap + after > x.ndim:
        return False
    part[0] = View(x.data, x.dtype, False, 0, axes, strides)
    for axis in range(x.ndim):
        key = keys[axis] if axis < gap else keys[count - x.ndim + axis] if axis >= x.ndim - after else NULL
        start, stop, step = 0, PY_SSIZE_T_MAX, 1
        if key and type(<object>key) is not slice:
            if <object>key is None or not read_integer(key, &start) or not -x.shape[axis] <= start < x.shape[axis]:
                return False
            part.data += (start + x.shape[axis] * (start < 0)) * x.strides[axis]
            continue
        if key:
            stretch = <PySliceObject*>key
            if not read_integer(stretch.step, &step) or step == 0:
                return False
            if step < 0:
                start, stop = PY_SSIZE_T_MAX, -PY_SSIZE_T_MAX
            if not read_integer(stretch.start, &start) or not read_integer(stretch.stop, &stop):
                return False
        axes[part.ndim] = PySlice_AdjustIndices(x.shape[axis], &start, &stop, step)
        strides[part.ndim] = x.strides[axis] * (step if axes[part.ndim] > 1 else 1)
        part.data += start * x.strides[axis]
        part.ndim += 1
    return part.ndim > 0


cdef inline Py_ssize_t find_keys(PyObject** key, PyObject*** keys) noexcept:
    if type(<object>key[0]) is not tuple:
        keys[0] = key
        return 1
    keys[0] = PySequence_Fast_ITEMS(<object>key[0])
    return len(<tuple>key[0])


cdef Py_ssize_t without_whole_axes(PyObject** keys, Py_ssize_t count, const View& x) noexcept:
    """How many keys there are, but for a last few that are ``:``. It is 0 for too many."""
    cdef PySliceObject* last
    cdef bint is_mask = cnp.PyArray_TYPE(<cnp.ndarray>keys[0]) == cnp.NPY_BOOL
    if count - 1 + (cnp.PyArray_NDIM(<cnp.ndarray>keys[0]) if is_mask else 1) > x.ndim:
        return 0
    while type(<object>keys[count - 1]) is slice:
        last = <PySliceObject*>keys[count - 1]
        if not last.start == last.stop == last.step == <PyObject*>None:
            break
        count -= 1
    return count


cdef bint find_masked(const View& x, PyObject* key, View* mask, Items* items, Shape* chosen) noexcept:
    """`chosen` gets the shape of the result, but for its first length."""
    if read_array(key, mask) != cnp.NPY_BOOL or not 0 < mask.ndim <= x.ndim or native.element_count(x) == 0:
        return False
    for i in range(mask.ndim):
        if mask.shape[i] != x.shape[i]:
            return False
    for i in range(mask.ndim - 1, x.ndim):
        chosen.push(x.shape[i])
    return cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>key) and native.find_items(x, mask.ndim, items[0])


cdef read_by_mask(PyObject* array, const View& x, PyObject* key):
    cdef PythonCall call
    cdef native.Mask counted
    cdef View mask
    cdef Items items
    cdef Shape chosen
    if not find_masked(x, key, &mask, &items, &chosen) or (chosen.ndim > 1 and items.step < items.bytes):
        return NotImplemented
    open_call_for_numpy(&call)
    chosen.extents[0] = counted.count(call, mask)
    result = allocate((<cnp.ndarray>array).descr, chosen.ndim, chosen.extents, NULL)
    counted.compress(call, items, cnp.PyArray_BYTES(result))
    return result


cdef bint write_by_mask(PyObject* array, const View& x, PyObject* key, PyObject* value) except -1:
    cdef PythonCall call
    cdef native.Mask counted
    cdef View mask, values
    cdef Items items
    cdef Shape chosen
    cdef native.Scalar number
    if not find_masked(x, key, &mask, &items, &chosen) or native.spans_meet(mask, x) or native.may_overlap_itself(x):
        return False
    open_call_for_numpy(&call)
    cdef Index found = counted.count(call, mask)
    cdef bint is_array = read_array(value, &values) >= 0
    if found == 0 or (is_array and (values.dtype != x.dtype or native.spans_meet(values, x))):
        return False
    cdef bint varies = is_array and values.ndim == chosen.ndim and values.shape[0] != 1
    chosen.extents[0] = found if varies else 1
    if is_array and not native.broadcasts_to(values, chosen.ndim, chosen.extents):
        return False
    cdef bint is_dense = is_array and cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>value)
    if not is_dense or cnp.PyArray_NBYTES(<cnp.ndarray>value) != chosen.extents[0] * items.bytes:
        if chosen.ndim == 1 and not is_array:
            values = View(<char*>&number, x.dtype, False, 0, NULL, NULL)
        else:
            dense = allocate((<cnp.ndarray>array).descr, chosen.ndim, chosen.extents, NULL)
            set_view(&values, dense, x.dtype)
        if not store(value, values, False):
            return False
    counted.expand(call, items, values.data, items.bytes if varies else 0)
    return True


cdef gather(PyObject* array, const View& x, int axis, PyObject** keys, Py_ssize_t count):
    cdef View indices[MOST_INDEX_ARRAYS]
    cdef View out
    cdef PythonCall call
    cdef Shape shape
    if count > MOST_INDEX_ARRAYS or native.element_count(x) == 0:
        return NotImplemented
    for k in range(count):
        if not is_movable(read_array(keys[k], &indices[k])) or not native.is_integer(indices[k].dtype):
            return NotImplemented
        if indices[k].dtype == native.kUInt64 or not cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>keys[k]):
            return NotImplemented
        if not cnp.PyArray_SAMESHAPE(<cnp.ndarray>keys[k], <cnp.ndarray>keys[0]):
            return NotImplemented
    if indices[0].ndim == 0 or x.ndim + indices[0].ndim > kMaxDims or native.element_count(indices[0]) == 0:
        return NotImplemented
    for i in range(x.ndim):
        if i == axis:
            for j in range(indices[0].ndim):
                shape.push(indices[0].shape[j])
        elif not axis < i < axis + count:
            shape.push(x.shape[i])
    result = allocate((<cnp.ndarray>array).descr, shape.ndim, shape.extents, NULL)
    set_view(&out, result, x.dtype)
    open_call_for_numpy(&call)
    return result if native.gather(call, x, axis, indices, count, out) else NotImplemented


cdef take_take(PyObject** given):
    cdef View x
    cdef Index length, size
    if given[1] == NULL or not is_movable(read_array(given[0], &x)) or not is_default(given[3], None):
        return NotImplemented
    if given[4] and not is_word(given[4], "raise"):
        return NotImplemented
    cdef int axis = 0
    if not is_default(given[2], None):
        axis = axis_of(given[2], x.ndim)
    elif cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>given[0]):
        length, size = cnp.PyArray_SIZE(<cnp.ndarray>given[0]), native.size_of(x.dtype)
        x.ndim, x.shape, x.strides = 1, &length, &size
    elif x.ndim != 1:
        axis = -1
    return NotImplemented if axis < 0 else gather(given[0], x, axis, given + 1, 1)


def take_handler():
    return answer_with(take_take, "self indices axis out mode", 5)


@cython.final
cdef class SubscriptHook(Hook):
    """For ``x[key]``, or if it `writes`, for ``x[key] = value``. There is one of each."""

    cdef void** places[2]
    cdef void** original

    def __init__(self, bint writes):
        self.name = "assignment" if writes else "indexing"
        wrapper = vars(np.ndarray)["__setitem__" if writes else "__getitem__"]
        if type(wrapper) is not type(object.__init__):
            raise LookupError(f"{self.name} is not called through a pointer")
        find_places(wrapper, writes, self.places)
        self.entry = <void*>write_entry if writes else <void*>read_entry
        self.original = &numpys_write if writes else &numpys_read

    def is_in_place(self):
        return self.places[0][0] == self.entry

    def install(self):
        if not self.is_in_place():
            self.original[0] = self.places[0][0]
            for k in range(2):
                redirect(self.places[k], self.entry)

    def remove(self):
        self.live = False
        if self.is_in_place():
            for k in range(2):
                redirect(self.places[k], self.original[0])


cdef read(PyObject* array, PyObject* key):
    """The first key is an array."""
    cdef View x
    cdef PyObject** keys
    if not reading.live:
        count_reached(&reading.reached)
        return NotImplemented
    if not is_movable(read_array(array, &x)):
        return NotImplemented
    cdef Py_ssize_t count = find_keys(&key, &keys)
    count = without_whole_axes(keys, count, x)
    if count == 0:
        return NotImplemented
    if count == 1 and cnp.PyArray_TYPE(<cnp.ndarray>keys[0]) == cnp.NPY_BOOL:
        result = read_by_mask(array, x, keys[0])
    elif x.ndim == count or cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>array):
        result = gather(array, x, 0, keys, count)
    else:
        return NotImplemented
    if result is not NotImplemented:
        count_taken(&reading.taken)
    return result


cdef write(PyObject* array, PyObject* key, PyObject* value):
    cdef View x, part
    cdef Index axes[2 * kMaxDims]
    cdef PyObject** keys
    if not writing.live:
        count_reached(&writing.reached)
        return NotImplemented
    if not is_movable(read_array(array, &x)) or not can_write(<cnp.ndarray>array):
        return NotImplemented
    cdef Py_ssize_t count = find_keys(&key, &keys)
    if count and cnp.PyArray_CheckExact(<object>keys[0]):
        if without_whole_axes(keys, count, x) != 1 or not write_by_mask(array, x, keys[0], value):
            return NotImplemented
    elif not (find_view(x, keys, count, &part, axes) and store(value, part, True)):
        return NotImplemented
    count_taken(&writing.taken)


array_type, on_read, on_write = &PyArray_Type, read, write
cdef SubscriptHook reading = SubscriptHook(False), writing = SubscriptHook(True)


def subscript_hooks():
    return [reading, writing]
