"""Hands a call of one of NumPy's functions to one of ours."""

import inspect
import operator

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.math cimport fabs, isinf, signbit
from libc.stdint cimport uint32_t

from tensorcore.accelerator.compiled.float_errors cimport confirmed, report_flags
from tensorcore.accelerator.compiled.hooks cimport Handler, Offer, ask_numpy, bind, named
from tensorcore.binding cimport native
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport Index, View
from tensorcore.binding.settings cimport call_for_numpy
from tensorcore.binding.views cimport BFLOAT16, NOT_PLAIN, read_array, view_of, warns_on_write

from tensorcore.spec.refusals import is_refusal

cnp.import_array()

cdef object NO_VALUE = np._NoValue, DTYPE_CLASS = np.dtype
cdef str OUT = "out", WHERE = "where", INITIAL = "initial"

cdef enum:
    MOST_PARAMETERS = 10


cdef list KINDS = [(dtype.kind, 1 << dtype.num) for dtype in map(np.dtype, "?bBhHiIlLqQefdFD")]


cdef uint32_t numbers_of(str kinds) except? 0:
    """A bit for each of NumPy's type numbers."""
    return sum([bit for kind, bit in KINDS if kind in kinds])


cdef inline int plain_number(PyObject* x) noexcept:
    """The type number of a plain array of one of NumPy's own types, or NOT_PLAIN."""
    cdef View view
    cdef int code = read_array(x, &view)
    return NOT_PLAIN if code == BFLOAT16 else code


@cython.final
cdef class Later:
    """Stands for the function that `load()` gives."""

    cdef object load

    def __init__(self, load):
        self.load = load

    def __call__(self, *args, **kwargs):
        return self.load()(*args, **kwargs)


cdef class Delegate(Handler):
    """Calls `function`, and then tells of floating-point exceptions as NumPy would.

    `function` declines by returning NotImplemented. If one of our checks refuses the arguments, NumPy gets the call
    too, and raises its own exception. Any other exception, such as a signal handler's, is the caller's.

    Exceptions of floating point are reported under the name `reports`. If there is none, they are those of the steps
    of a function that NumPy writes in Python, so that function is run for the sake of its warnings and errors: always
    if it `objects_to_nan` and the result has one. Of a tuple, only the part at `witness` is looked at for that.
    """

    cdef object function, given  # The second keeps a Later alive, since another thread may be reading it.
    cdef bytes reports
    cdef bint is_silent, objects_to_nan, is_reduce
    cdef int witness

    def __init__(self, function, *, str reports=None, bint is_silent=False, bint objects_to_nan=False, int witness=0):
        self.function = self.given = function
        self.is_silent, self.objects_to_nan, self.witness = is_silent, objects_to_nan, witness
        self.reports, self.is_reduce = None if reports is None else reports.encode(), reports == "reduce"

    cdef take(self, const Offer* offer):
        return self.delegate(offer, offer.values, offer.given, offer.names)

    cdef bint accepts(self, Py_ssize_t given, tuple names) except -1:
        """Whether the arguments fit the function's parameters. If not, NumPy names the fault."""
        try:
            inspect.signature(self.function).bind(*range(given), **dict.fromkeys(names))
        except TypeError:
            return False
        return True

    cdef delegate(self, const Offer* offer, PyObject** values, Py_ssize_t given, PyObject* names):
        if type(self.function) is Later:
            self.function = (<Later>self.given).load()
        if not self.is_silent:
            native.exchange_float_flags(0)
        try:
            result = call_for_numpy(self.function, values, given, names)
        except Exception as error:
            if is_refusal(error) or not self.accepts(given, <tuple>names if names else ()):
                return NotImplemented
            raise
        if self.is_silent or result is NotImplemented:
            return result
        cdef int flags = native.exchange_float_flags(0)
        if flags:
            flags = confirmed(flags, result, self.is_reduce)
        if self.reports is not None:
            if flags:
                report_flags(self.reports, flags)
        elif flags & ~native.kUnderflow or (flags and np.geterr()["under"] != "ignore"):
            ask_numpy(offer)
        elif self.objects_to_nan and has_nan(result[self.witness] if isinstance(result, tuple) else result):
            ask_numpy(offer)
        return result


cdef bint has_nan(result) except -1:
    cdef const double* values
    if not cnp.PyArray_Check(result):
        return result != result
    if cnp.PyArray_TYPE(result) != cnp.NPY_DOUBLE or not cnp.PyArray_ISCARRAY_RO(result):
        return np.isnan(result).any()
    values = <const double*>cnp.PyArray_DATA(result)
    for i in range(cnp.PyArray_SIZE(result)):
        if values[i] != values[i]:
            return True
    return False


cdef class Wrapper(Handler):
    """Stands in front of another handler."""

    cdef Handler handler

    def __init__(self, Handler handler not None):
        self.handler = handler


@cython.final
cdef class WarnsOfStacks(Wrapper):
    """For `dot`. NumPy 2.6 deprecates a matrix times a stack, so after such a call NumPy gets a tiny one to warn of."""

    cdef tuple stand_ins

    def __init__(self, Handler handler not None):
        self.handler, self.stand_ins = handler, (np.zeros((1, 1), object), np.zeros((1, 1, 1), object))

    cdef take(self, const Offer* offer):
        try:
            result = self.handler.take(offer)
        except FloatingPointError:
            self.warn(offer)
            raise
        if result is not NotImplemented:
            self.warn(offer)
        return result

    cdef int warn(self, const Offer* offer) except -1:
        if offer.given > 1 and ndim_of(<object>offer.values[1]) > 2 and ndim_of(<object>offer.values[0]) > 1:
            np.dot(*self.stand_ins)
        return 0


cdef inline int ndim_of(x) except -1:
    return cnp.PyArray_NDIM(<cnp.ndarray>x) if cnp.PyArray_Check(x) else np.ndim(x)


@cython.final
cdef class Guarded(Wrapper):
    """Spares a handler that runs Python the calls whose first argument is an array of none of these `kinds`, and
    if it `reduces`, those for a sequence of Python's integers."""

    cdef uint32_t numbers
    cdef bint reduces

    def __init__(self, Handler handler not None, str kinds, *, bint reduces=False):
        self.handler, self.numbers, self.reduces = handler, numbers_of(kinds), reduces

    cdef take(self, const Offer* offer):
        cdef unsigned int number
        if offer.given and cnp.PyArray_Check(<object>offer.values[0]):
            number = cnp.PyArray_TYPE(<cnp.ndarray>offer.values[0])
            if number >= BFLOAT16 or not self.numbers >> number & 1:
                return NotImplemented
        elif offer.given and self.reduces and is_list_of_integers(<object>offer.values[0]) and keeps_type(offer):
            return NotImplemented
        return self.handler.take(offer)


@cython.final
cdef class UnlessScaling(Wrapper):
    """For `dot`. A real array times a real number is exact, and so NumPy's."""

    cdef take(self, const Offer* offer):
        for k in range(2 if offer.given > 1 else 0):
            is_real = NOT_PLAIN < plain_number(offer.values[k]) < cnp.NPY_CFLOAT
            if is_real and isinstance(<object>offer.values[1 - k], (int, float)):
                return NotImplemented
        return self.handler.take(offer)


@cython.final
cdef class UnlessNoZeros(Wrapper):
    """For `at`. Spares a handler that runs Python the calls whose values are float64, and none of them zero."""

    cdef take(self, const Offer* offer):
        cdef const double* values
        cdef Index zeros = 0
        if offer.given != 3 or plain_number(offer.values[2]) != cnp.NPY_DOUBLE:
            return self.handler.take(offer)
        if not cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>offer.values[2]):
            return self.handler.take(offer)
        values = <const double*>cnp.PyArray_DATA(<cnp.ndarray>offer.values[2])
        for i in range(cnp.PyArray_SIZE(<cnp.ndarray>offer.values[2])):
            zeros += values[i] == 0
        return self.handler.take(offer) if zeros else NotImplemented


cdef bint is_list_of_integers(x) except -1:
    if type(x) is not tuple and type(x) is not list:
        return False
    for item in x:
        if type(item) is not int:
            return False
    return True


cdef bint keeps_type(const Offer* offer) noexcept:
    """Whether `dtype` and `out` are None in a call of `reduce`, as NumPy's functions pass them."""
    return named(offer) == 0 and offer.given == 4 and offer.values[2] == offer.values[3] == <PyObject*>None


@cython.final
cdef class ForwardSubscripts(Delegate):
    """Takes the calls that have a string and then only plain arrays, and whose keywords are among `keywords`."""

    cdef frozenset keywords

    def __init__(self, function, keywords, **reporting):
        Delegate.__init__(self, function, **reporting)
        self.keywords = frozenset(keywords)

    cdef take(self, const Offer* offer):
        if offer.given < 2 or type(<object>offer.values[0]) is not str:
            return NotImplemented
        for k in range(1, offer.given):
            if plain_number(offer.values[k]) == NOT_PLAIN:
                return NotImplemented
        if offer.names and not self.keywords.issuperset(<tuple>offer.names):
            return NotImplemented
        return self.delegate(offer, offer.values, offer.given, offer.names)


@cython.final
cdef class Forward(Delegate):
    """Takes the calls whose operands are plain arrays with values, and whose options mean to us what they do to NumPy.

    Parameters
    ----------
    operands : tuple of str
        The names of NumPy's first parameters, which are arrays. They are passed on by position.
    options : dict
        NumPy's further parameters, in order. For each, its default and the classes of the other values that are passed
        on, by name.
    positional : int
        How many of the options NumPy takes by position.
    implied : dict
        The options whose default in NumPy is not ours.
    kinds, dimensions
        The kinds of the operands' dtypes, and the range of their number of axes.
    ordered_from : int
        With this many axes, an operand must be in C order, as our result will be. NumPy's follows the operand.
    follows_layout : bool
        It is a reduction along `axis`, whose result is to be laid out as its operand is.
    least_size : int
        NumPy is quicker with fewer values in an operand, and has the same bits.
    exact_out : bool
        An `out` must be in C order, and have the operands' type, which must be inexact.
    """

    cdef tuple parameters, defaults, classes, implied
    cdef list names  # By the set of options that are passed on, as bits.
    cdef int operands, positional, least_ndim, most_ndim, ordered_from, least_size, dtype_bit, axis_slot
    cdef bint exact_out
    cdef uint32_t numbers

    def __init__(
        self, function, tuple operands, dict options, *, positional=None, dict implied=None, str kinds="buifc",
        dimensions=range(1, native.kMaxDims + 1), int ordered_from=native.kMaxDims + 1, int least_size=1,
        bint exact_out=False, bint follows_layout=False, **reporting,
    ):
        Delegate.__init__(self, function, **reporting)
        self.parameters, self.operands = (*operands, *options), len(operands)
        if len(self.parameters) > MOST_PARAMETERS:
            raise ValueError("a forwarded function has too many parameters")
        self.positional = self.operands + (len(options) if positional is None else positional)
        self.defaults = tuple([default for default, _ in options.values()])
        self.classes = tuple([tuple(classes) for _, classes in options.values()])
        self.implied = tuple([(implied or {}).get(name, NO_VALUE) for name in options])
        self.names = [()]
        for name in options:
            self.names += [(*earlier, name) for earlier in self.names]
        self.numbers, self.ordered_from = numbers_of(kinds), ordered_from
        self.least_size, self.exact_out = least_size, exact_out
        self.axis_slot = self.parameters.index("axis") if follows_layout else 0
        self.dtype_bit = 1 << list(options).index("dtype") if "dtype" in options else 0
        self.least_ndim, self.most_ndim = dimensions[0], dimensions[len(dimensions) - 1]

    cdef bint suits(self, PyObject* x) noexcept:
        cdef int number = plain_number(x) if x else -1
        if number < 0 or not self.numbers >> number & 1:
            return False
        cdef int ndim = cnp.PyArray_NDIM(<cnp.ndarray>x)
        cdef Index size = 1
        for i in range(ndim):
            size *= cnp.PyArray_DIM(<cnp.ndarray>x, i)
        if size < self.least_size or (ndim >= self.ordered_from and not has_falling_strides(<cnp.ndarray>x)):
            return False
        return self.least_ndim <= ndim <= self.most_ndim

    cdef bint allows(self, int option, value, PyObject** operands) except -1:
        cdef int number = plain_number(<PyObject*>value)
        if self.exact_out and number >= 0 and self.parameters[self.operands + option] is OUT:
            if not (number == plain_number(operands[0]) == plain_number(operands[self.operands - 1])):
                return False
            if not (cnp.PyArray_NDIM(<cnp.ndarray>value) and cnp.PyArray_ISCARRAY(<cnp.ndarray>value)):
                return False
            return value.dtype.kind in "fc" and not warns_on_write(value)
        if self.parameters[self.operands + option] is INITIAL:
            return is_ordinary_start(value, operands[0])
        if cnp.PyArray_CheckExact(value) and number == NOT_PLAIN:
            return False
        if number >= 0 and number != cnp.NPY_BOOL and self.parameters[self.operands + option] is WHERE:
            return False
        for kind in <tuple>self.classes[option]:
            if type(value) is kind or (kind is DTYPE_CLASS and cnp.PyArray_DescrCheck(value)):
                return True
        return False

    cdef take(self, const Offer* offer):
        cdef PyObject* slots[MOST_PARAMETERS]
        cdef PyObject* value
        cdef int option, count = self.operands, passed = 0
        if offer.given < self.operands:
            return NotImplemented
        for k in range(self.operands):
            if not self.suits(offer.values[k]):
                return NotImplemented
        if not bind(offer, self.parameters, self.positional, slots):
            return NotImplemented
        cdef PyObject* axis = slots[self.axis_slot]
        if axis == NULL and self.axis_slot:
            axis = <PyObject*>self.implied[self.axis_slot - self.operands]
        for option in range(len(self.defaults)):
            value = slots[self.operands + option]
            if value == NULL:
                value = <PyObject*>self.implied[option]
                if value == <PyObject*>NO_VALUE:
                    continue
            elif value == <PyObject*>self.defaults[option]:
                continue
            elif not self.allows(option, <object>value, offer.values):
                return NotImplemented
            elif self.parameters[self.operands + option] is INITIAL and passed & self.dtype_bit:
                return NotImplemented
            slots[count] = value
            count, passed = count + 1, passed | 1 << option
        result = self.delegate(offer, slots, self.operands, <PyObject*>self.names[passed] if passed else NULL)
        if not self.axis_slot or cnp.PyArray_NDIM(<cnp.ndarray>slots[0]) < 2 or not cnp.PyArray_Check(result):
            return result
        mask = None
        for k in range(self.operands, count):
            if slots[k] == <PyObject*>result:  # It is `out`.
                return result
            if cnp.PyArray_CheckExact(<object>slots[k]) and cnp.PyArray_TYPE(<cnp.ndarray>slots[k]) == cnp.NPY_BOOL:
                mask = <object>slots[k]
        return in_order_of(<cnp.ndarray>slots[0], None if axis == <PyObject*>NO_VALUE else <object>axis, result, mask)


def forget_float_flags():
    """For a handler, after a step that has given its own warning."""
    native.exchange_float_flags(0)


cpdef in_order_of(cnp.ndarray x, axis, result, mask=None):
    """The result of a reduction, with its axes laid out in memory as those of `x` and of any `mask` are."""
    cdef Index steps[2][native.kMaxDims]
    cdef Index strides[native.kMaxDims]
    cdef View models[2]
    if axis is None or not cnp.PyArray_Check(result) or cnp.PyArray_NDIM(result) < 2 or cnp.PyArray_IS_C_CONTIGUOUS(x):
        return result
    cdef View values = view_of(result)
    reduced = [operator.index(i) % <object>x.ndim for i in (axis if isinstance(axis, tuple) else (axis,))]
    kept = [i for i in range(x.ndim) if values.ndim == x.ndim or i not in reduced]
    operands = [x] if mask is None else [x, np.broadcast_to(mask, (<object>x).shape)]
    for k, operand in enumerate(operands):
        for place, i in enumerate(kept):
            steps[k][place] = cnp.PyArray_STRIDE(operand, i)
        models[k] = View(NULL, values.dtype, False, values.ndim, values.shape, &steps[k][0])
    if not native.lay_out_like(models, len(operands), values.dtype, values.ndim, values.shape, strides):
        return result
    ordered = allocate((<cnp.ndarray>result).descr, values.ndim, values.shape, strides)
    ordered[...] = result
    return ordered


cdef bint is_ordinary_start(value, PyObject* x) except -1:
    """Whether every type that `x` is reduced in holds this `initial`, and no zero's sign hangs on it."""
    cdef int number = plain_number(x)
    if number != cnp.NPY_FLOAT and number != cnp.NPY_DOUBLE:
        return cnp.NPY_BOOL < number < cnp.NPY_FLOAT and type(value) is int and 0 <= value < 128
    if type(value) is int:
        return -1 << 24 < value < 1 << 24
    if type(value) is not float:
        return False
    cdef double start = value
    return isinf(start) or 1e-30 < fabs(start) < 1e30 or (start == 0 and not signbit(start))


cdef bint has_falling_strides(cnp.ndarray x) noexcept:
    cdef Index step, outer = -1
    for i in range(cnp.PyArray_NDIM(x)):
        step = abs(cnp.PyArray_STRIDE(x, i))
        if cnp.PyArray_DIM(x, i) == 1 or step == 0:
            continue
        if 0 <= outer < step:
            return False
        outer = step
    return True
