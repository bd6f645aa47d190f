"""Takes NumPy's copies and casts, and the calls that are made of them. Their values are NumPy's by nature."""

import numpy as np

cimport cython
from cpython.long cimport PyLong_AsLongAndOverflow
from cpython.ref cimport Py_INCREF
from libc.string cimport memcpy
from libcpp.vector cimport vector

from tensorcore.accelerator.compiled.float_errors cimport report_flags
from tensorcore.accelerator.compiled.hooks cimport Handler, Offer, answer_with
from tensorcore.binding cimport capi, native
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport Index, kMaxDims
from tensorcore.binding.settings cimport PythonCall, open_call_for_numpy
from tensorcore.binding.views cimport (
    can_write, code_of, is_weak, known_type, read_array, read_operand, set_view,
)

cnp.import_array()

cdef enum:
    MOST_UNPLANNED_BYTES = 16384
    LEAST_RESHAPED = 16384  # Finding out whether NumPy would copy takes as long as copying a few thousand values.

cdef dict SPELLINGS = {kind: np.dtype(kind) for kind in (bool, int, float, complex)}
for _dtype in map(np.dtype, "?qQbBhHiIlLefdFD"):
    SPELLINGS |= {spelling: np.dtype(spelling) for spelling in (_dtype.type, _dtype.char, _dtype.name, _dtype.str[1:])}
cdef dict ORDERS = {"C": cnp.NPY_CORDER, "F": cnp.NPY_FORTRANORDER, "K": cnp.NPY_KEEPORDER}


cdef cnp.dtype dtype_spelled(PyObject* spelling):
    """None unless it is a usual spelling of a type that we move."""
    given = <object>spelling
    if cnp.PyArray_DescrCheck(given):
        return given if is_movable(code_of(<cnp.dtype>given)) else None
    return SPELLINGS.get(given) if type(given) is str or type(given) is type else None


cdef int axis_of(PyObject* axis, int ndim) noexcept:
    """-1 unless it is a Python integer within range."""
    cdef int overflow = 0
    cdef long number = PyLong_AsLongAndOverflow(<object>axis, &overflow) if type(<object>axis) is int else ndim
    return -1 if overflow or not -ndim <= number < ndim else number + ndim * (number < 0)


cdef inline int rank_of(DType dtype) noexcept:
    return 3 if native.is_complex(dtype) else 2 if native.is_inexact(dtype) else native.is_integer(dtype)


cdef bint casts_alike(DType source, DType target) noexcept:
    """Whether ours has NumPy's bits and flags. It leaves a float that fits no integer to the CPU, and keeps the
    payloads of half precision in its own way."""
    if source == target:
        return True
    if native.is_half(source) or native.is_half(target):
        return False
    return target == native.kBool or rank_of(source) <= rank_of(target)


cdef bint tell_of_cast() except -1:
    """Says whether the flags that a cast has raised are as NumPy's. It has its own mind about a signalling NaN."""
    cdef int flags = native.exchange_float_flags(0)
    if flags & native.kInvalid:
        return False
    if flags:
        report_flags(b"cast", flags)
    return True


cdef bint copy(const View& x, const View& target) except -1:
    cdef PythonCall call
    open_call_for_numpy(&call)
    if x.dtype == target.dtype:
        return native.copy(call, x, target)
    # NumPy may have to do it again, so the values must last.
    if not casts_alike(x.dtype, target.dtype) or native.spans_meet(x, target):
        return False
    native.exchange_float_flags(0)
    return native.copy(call, x, target) and tell_of_cast()


cdef bint store(PyObject* value, const View& target, bint is_unsafe) except -1:
    """As ``target[...] = value``. Unless it `is_unsafe`, the cast must keep the kind."""
    cdef View x
    cdef native.Scalar number, settled
    cdef View slot = View(<char*>&settled, target.dtype, False, 0, NULL, NULL)
    cdef int code = read_operand(value, &x, &number)
    if is_weak(code):
        if rank_of(target.dtype) < rank_of(x.dtype) or native.store_number(x, target.dtype, settled) != native.kFits:
            return False
        x.data, x.dtype = <char*>&settled, target.dtype
    elif not is_movable(code):
        return False
    elif x.dtype != target.dtype and not (is_unsafe and x.ndim):
        # NumPy checks the value of a scalar, and the signs of two integer types.
        if rank_of(x.dtype) > rank_of(target.dtype) or rank_of(x.dtype) == rank_of(target.dtype) == 1:
            return False
        # It casts a scalar first, and so raises before it stores.
        if x.ndim == 0:
            return copy(x, slot) and copy(slot, target)
    return copy(x, target)


cdef inline bint has_values(PyObject* x, View* view) noexcept:
    return is_movable(read_array(x, view)) and view.ndim > 0 and native.element_count(view[0]) > 0


cdef inline bint is_dense(PyObject* x) noexcept:
    return cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>x)


cdef copy_of(PyObject* x, PyObject* dtype, PyObject* order, cnp.NPY_ORDER layout):
    cdef View source, target
    if not has_values(x, &source):
        return NotImplemented
    cdef cnp.dtype own = (<cnp.ndarray>x).descr, wanted = own if is_default(dtype, None) else dtype_spelled(dtype)
    if wanted is None or (order and not (type(<object>order) is str and <object>order in ORDERS)):
        return NotImplemented
    cdef DType kind = <DType>known_type(wanted.type_num)
    if not casts_alike(source.dtype, kind) or (kind == source.dtype and wanted is not own):
        return NotImplemented
    Py_INCREF(wanted)  # NumPy steals this reference.
    result = capi.PyArray_NewLikeArray(<cnp.ndarray>x, ORDERS[<object>order] if order else layout, wanted, 0)
    cdef Index size = cnp.PyArray_NBYTES(<cnp.ndarray>result)
    if kind == source.dtype and size <= MOST_UNPLANNED_BYTES and is_dense(x) and is_dense(<PyObject*>result):
        memcpy(cnp.PyArray_BYTES(<cnp.ndarray>result), source.data, size)
        return result
    set_view(&target, result, kind)
    return result if copy(source, target) else NotImplemented


cdef inline bint is_flag(PyObject* given) noexcept:
    return given == NULL or type(<object>given) is bool


cdef take_copy(PyObject** given):
    return copy_of(given[0], NULL, given[1], cnp.NPY_CORDER)


cdef take_array(PyObject** given):
    if not is_default(given[2], True) or not is_flag(given[4]):
        return NotImplemented
    return copy_of(given[0], given[1], given[3], cnp.NPY_KEEPORDER)


cdef take_astype(PyObject** given):
    if is_default(given[1], None) or given[3] or not is_flag(given[4]) or not is_flag(given[5]):
        return NotImplemented
    if not is_default(given[5], True):
        wanted = dtype_spelled(given[1])
        if wanted is None or wanted.type_num == cnp.PyArray_TYPE(<cnp.ndarray>given[0]):
            return NotImplemented
    return copy_of(given[0], given[1], given[2], cnp.NPY_KEEPORDER)


cdef take_contiguous(PyObject** given):
    if not cnp.PyArray_CheckExact(<object>given[0]) or is_dense(given[0]):
        return NotImplemented
    return copy_of(given[0], given[1], NULL, cnp.NPY_CORDER)


cdef take_fortran(PyObject** given):
    if not cnp.PyArray_CheckExact(<object>given[0]) or cnp.PyArray_IS_F_CONTIGUOUS(<cnp.ndarray>given[0]):
        return NotImplemented
    return copy_of(given[0], given[1], NULL, cnp.NPY_FORTRANORDER)


cdef take_copyto(PyObject** given):
    cdef View target
    if given[1] == NULL or not is_movable(read_array(given[0], &target)) or target.ndim == 0:
        return NotImplemented
    cdef bint is_unsafe = is_word(given[2], "unsafe")
    if (given[2] and not is_unsafe) or not can_write(<cnp.ndarray>given[0]):
        return NotImplemented
    return None if store(given[1], target, is_unsafe) else NotImplemented


cdef cnp.ndarray in_c_order(PyObject* like, const View& x, int ndim, const Index* shape):
    """A new array of another shape, with the values of `x` in their order."""
    cdef Index strides[kMaxDims]
    result = allocate((<cnp.ndarray>like).descr, ndim, shape, NULL)
    native.lay_out_like(NULL, 0, x.dtype, x.ndim, x.shape, strides)
    copy(x, View(cnp.PyArray_BYTES(result), x.dtype, False, x.ndim, x.shape, &strides[0]))
    return result


cdef take_flatten(PyObject** given):
    cdef View x
    if not has_values(given[0], &x):
        return NotImplemented
    cdef Index size = cnp.PyArray_SIZE(<cnp.ndarray>given[0])
    return in_c_order(given[0], x, 1, &size)


cdef bint needs_copy(const View& x, tuple shape) except -1:
    """Whether a new axis would span two axes of `x` that no one stride walks. False for a shape that is at fault."""
    cdef Index size = 1, span = 1, next_stride = 0
    for length in shape:
        if type(length) is not int:
            return False
    for i in range(x.ndim):
        size *= x.shape[i]
    ends, product, known = {1}, 1, 1
    for length in shape:
        known *= length
    for length in reversed(shape):
        product *= size // -known if length == -1 and known < 0 else length
        ends.add(product)
    if product != size or min(ends) < 1 or shape.count(-1) > 1:
        return False
    for i in reversed(range(x.ndim)):
        if x.shape[i] > 1:
            if x.strides[i] != next_stride and span not in ends:
                return True
            span, next_stride = span * x.shape[i], x.strides[i] * x.shape[i]
    return False


@cython.final
cdef class Reshape(Handler):
    cdef take(self, const Offer* offer):
        cdef View x
        if not has_values(offer.values[0], &x) or x.ndim < 2 or native.element_count(x) < LEAST_RESHAPED:
            return NotImplemented
        if offer.names and len(<tuple>offer.names):
            if <tuple>offer.names != ("order",) or not is_word(offer.values[offer.given], "C"):
                return NotImplemented
        shape = tuple([<object>offer.values[k] for k in range(1, offer.given)])
        if len(shape) == 1 and type(shape[0]) is tuple:
            shape = shape[0]
        if not needs_copy(x, shape):
            return NotImplemented
        return in_c_order(offer.values[0], x, x.ndim, x.shape).reshape(shape)


cdef take_repeat(PyObject** given):
    """Each value is broadcast along a new axis."""
    cdef View x
    cdef Index shape[kMaxDims]
    cdef Index spread[kMaxDims]
    cdef Index strides[kMaxDims]
    if given[1] == NULL or type(<object>given[1]) is not int or not 0 < <object>given[1] < 1 << 30:
        return NotImplemented
    cdef Index times = <object>given[1]
    if not is_movable(read_array(given[0], &x)) or not 0 < x.ndim < kMaxDims:
        return NotImplemented
    cdef bint flattens = is_default(given[2], None)
    cdef int axis = x.ndim - 1 if flattens else axis_of(given[2], x.ndim)
    if axis < 0 or not 0 < native.element_count(x) * times < 2.0**40:
        return NotImplemented
    for i in range(x.ndim):
        shape[i] = spread[i + (i > axis)] = x.shape[i]
        strides[i + (i > axis)] = x.strides[i]
    shape[axis] *= times
    spread[axis + 1], strides[axis + 1] = times, 0
    if flattens:
        shape[0] = cnp.PyArray_SIZE(<cnp.ndarray>given[0]) * times
    cdef View repeated = View(x.data, x.dtype, False, x.ndim + 1, &spread[0], &strides[0])
    return in_c_order(given[0], repeated, 1 if flattens else x.ndim, shape)


cdef join(const View* parts, Index count, int axis, cnp.ndarray result):
    cdef PythonCall call
    cdef View out
    set_view(&out, result, parts[0].dtype)
    open_call_for_numpy(&call)
    native.join(call, parts, count, axis, out)
    return result


cdef bint is_in_c_order(const View& x) noexcept:
    cdef Index outer = -1
    for i in range(x.ndim):
        if x.shape[i] != 1:
            if 0 <= outer < native.magnitude(x.strides[i]):
                return False
            outer = native.magnitude(x.strides[i])
    return True


cdef take_concatenate(PyObject** given):
    cdef Index shape[kMaxDims]
    cdef View first
    sequence = <object>given[0]
    if (type(sequence) is not tuple and type(sequence) is not list) or not sequence:
        return NotImplemented
    if not (is_default(given[2], None) and is_default(given[3], None)):
        return NotImplemented
    if given[4] and not is_word(given[4], "same_kind"):
        return NotImplemented
    cdef tuple arrays = tuple(sequence)  # Another thread may change a list.
    if not is_movable(read_array(<PyObject*>arrays[0], &first)) or first.ndim == 0:
        return NotImplemented
    cdef int axis = axis_of(given[1], first.ndim) if given[1] else 0
    if axis < 0:
        return NotImplemented
    cdef cnp.dtype dtype = (<cnp.ndarray>arrays[0]).descr
    cdef vector[View] parts = vector[View](len(arrays))
    cdef bint all_agree = True, one_insists = False
    memcpy(shape, first.shape, first.ndim * sizeof(Index))
    shape[axis] = 0
    for k in range(len(arrays)):
        if read_array(<PyObject*>arrays[k], &parts[k]) < 0 or (<cnp.ndarray>arrays[k]).descr is not dtype:
            return NotImplemented
        if parts[k].ndim != first.ndim or native.element_count(parts[k]) > 2.0**40:
            return NotImplemented
        for i in range(first.ndim):
            if i != axis and parts[k].shape[i] != shape[i]:
                return NotImplemented
        shape[axis] += parts[k].shape[axis]
        # NumPy lays out the result as its parts are, and a matrix in C order if they disagree.
        if not is_in_c_order(parts[k]):
            all_agree = False
        elif first.ndim == 2 and parts[k].shape[0] != 1 and parts[k].shape[1] != 1:
            one_insists = True
    first.shape = shape
    if not (all_agree or one_insists) or not 0 < native.element_count(first) < 2.0**40:
        return NotImplemented
    return join(parts.data(), len(arrays), axis, allocate(dtype, first.ndim, shape, NULL))


cdef take_roll(PyObject** given):
    cdef View parts[2]
    cdef Index shapes[2][kMaxDims]
    if given[1] == NULL or type(<object>given[1]) is not int or not is_movable(read_array(given[0], &parts[0])):
        return NotImplemented
    cdef int axis = axis_of(given[2], parts[0].ndim) if given[2] else -1
    if axis < 0 or cnp.PyArray_SIZE(<cnp.ndarray>given[0]) == 0:
        return NotImplemented
    cdef Index length = parts[0].shape[axis], shift = <object>given[1] % <object>length
    parts[1] = parts[0]
    for k in range(2):
        memcpy(shapes[k], parts[k].shape, parts[k].ndim * sizeof(Index))
        shapes[k][axis], parts[k].shape = length - shift if k else shift, &shapes[k][0]
    parts[0].data += (length - shift) * parts[0].strides[axis]
    dtype = (<cnp.ndarray>given[0]).descr
    Py_INCREF(dtype)
    return join(parts, 2, axis, capi.PyArray_NewLikeArray(<cnp.ndarray>given[0], cnp.NPY_KEEPORDER, dtype, 0))


def copy_handlers():
    """For each function of NumPy's, or method of its arrays. `ravel` and `reshape` must get no array in C order."""
    return {
        np.ndarray.copy: answer_with(take_copy, "self order", 2),
        np.ndarray.astype: answer_with(take_astype, "self dtype order casting subok copy", 6),
        np.ndarray.flatten: answer_with(take_flatten, "self", 1),
        np.ndarray.ravel: answer_with(take_flatten, "self", 1),
        np.ndarray.reshape: Reshape(),
        np.ndarray.repeat: answer_with(take_repeat, "self repeats axis", 3),
        np.array: answer_with(take_array, "object dtype copy order subok", 2),
        np.ascontiguousarray: answer_with(take_contiguous, "a dtype", 2),
        np.asfortranarray: answer_with(take_fortran, "a dtype", 2),
        np.copyto: answer_with(take_copyto, "dst src casting", 3),
        np.concatenate: answer_with(take_concatenate, "arrays axis out dtype casting", 3),
        np.roll: answer_with(take_roll, "a shift axis", 3),
    }
