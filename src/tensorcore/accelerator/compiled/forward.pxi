# Hands a call of one of NumPy's functions to one of ours.

cdef object NO_VALUE = np._NoValue, DTYPE_CLASS = np.dtype


cdef enum:
    MOST_PARAMETERS = 10


cdef uint32_t numbers_of(str kinds) except? 0:
    """A bit for each of NumPy's type numbers. Our functions would give `long` in place of `long long`."""
    cdef uint32_t numbers = 0
    for dtype in TYPES_OF_CODES[:PYTHON_INT]:
        if dtype.kind in kinds and dtypes.is_element_type(dtype) and np.dtype(dtype.name).num == dtype.num:
            numbers |= <uint32_t>1 << <int>dtype.num
    return numbers


cdef uint32_t ALL_NUMBERS = numbers_of("buifc")
cdef str WHERE = "where"


cdef class Delegate(Handler):
    """Calls `function`, and then tells of floating-point exceptions as NumPy would.

    `function` may raise TypeError or ValueError for a call that it cannot take. NumPy then gets the call, and raises
    its own exception. Exceptions of floating point are reported under the name `reports`. If there is none, they are
    those of the steps of a function that NumPy writes in Python, so that function is run for the sake of its warnings:
    always if it `warns_of_nan` and the result has one.
    """

    cdef object function
    cdef bytes reports
    cdef bint is_silent, warns_of_nan

    def __init__(self, function, *, str reports=None, bint is_silent=False, bint warns_of_nan=False):
        self.function, self.is_silent, self.warns_of_nan = function, is_silent, warns_of_nan
        self.reports = None if reports is None else reports.encode()

    cdef take(self, const Arguments* call):
        return self.delegate(call.invocation, call.values, call.given, call.names)

    cdef delegate(self, const Invocation* invocation, PyObject** values, Py_ssize_t given, PyObject* names):
        if not self.is_silent:
            native.exchange_float_flags(0)
        try:
            result = _kernels.call_reproducibly(self.function, values, given, names)
        except (TypeError, ValueError):
            return NotImplemented
        if self.is_silent or result is NotImplemented:
            return result
        cdef int flags = native.exchange_float_flags(0)
        if flags:
            flags = confirmed(flags, result)
        if self.reports is not None:
            if flags:
                report_flags(self.reports, flags)
        elif flags & ~native.kUnderflow or (self.warns_of_nan and has_nan(result)):
            pass_on(invocation)
        return result


cdef bint has_nan(result) except -1:
    return np.isnan(result).any() if cnp.PyArray_Check(result) else result != result


@cython.final
cdef class Guarded(Handler):
    """Spares a handler that runs Python the calls whose first argument is an array of none of these `kinds`, and
    if it `reduces`, those for a sequence of Python's integers."""

    cdef Handler handler
    cdef uint32_t numbers
    cdef bint reduces

    def __init__(self, Handler handler not None, str kinds, *, bint reduces=False):
        self.handler, self.numbers, self.reduces = handler, numbers_of(kinds), reduces

    cdef take(self, const Arguments* call):
        cdef unsigned int number
        if call.given and cnp.PyArray_Check(<object>call.values[0]):
            number = cnp.PyArray_TYPE(<cnp.ndarray>call.values[0])
            if number >= PYTHON_INT or not self.numbers >> number & 1:
                return NotImplemented
        elif call.given and self.reduces and is_list_of_integers(<object>call.values[0]) and keeps_type(call):
            return NotImplemented
        return self.handler.take(call)


cdef bint is_list_of_integers(x) except -1:
    if type(x) is not tuple and type(x) is not list:
        return False
    for item in x:
        if type(item) is not int:
            return False
    return True


cdef bint keeps_type(const Arguments* call) noexcept:
    """Whether `dtype` and `out` are None in a call of `reduce`, as NumPy's functions pass them."""
    return named(call) == 0 and call.given == 4 and call.values[2] == call.values[3] == <PyObject*>None


@cython.final
cdef class ForwardSubscripts(Delegate):
    """Takes the calls that have a string and then only plain arrays, and whose keywords are among `keywords`."""

    cdef frozenset keywords

    def __init__(self, function, keywords, **reporting):
        Delegate.__init__(self, function, **reporting)
        self.keywords = frozenset(keywords)

    cdef take(self, const Arguments* call):
        cdef int number
        if call.given < 2 or type(<object>call.values[0]) is not str:
            return NotImplemented
        for k in range(1, call.given):
            number = plain_number(call.values[k])
            if number < 0 or not ALL_NUMBERS >> number & 1:
                return NotImplemented
        if call.names and not self.keywords.issuperset(<tuple>call.names):
            return NotImplemented
        return self.delegate(call.invocation, call.values, call.given, call.names)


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
    least_size : int
        NumPy is quicker with fewer values in an operand, and has the same bits.
    exact_out : bool
        An `out` must be in C order, and have the operands' type, which must be inexact.
    """

    cdef tuple parameters, defaults, classes, implied
    cdef list names  # By the set of options that are passed on, as bits.
    cdef int operands, positional, least_ndim, most_ndim, ordered_from, least_size
    cdef bint exact_out
    cdef uint32_t numbers

    def __init__(
        self, function, tuple operands, dict options, *, positional=None, dict implied=None, str kinds="buifc",
        dimensions=range(1, native.kMaxDims + 1), int ordered_from=native.kMaxDims + 1, int least_size=1,
        bint exact_out=False, **reporting,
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

    cdef bint parse(self, const Arguments* call, PyObject** slots) except -1:
        """Says whether the arguments fit the parameters. Each slot that has none is null."""
        cdef Py_ssize_t position, count = len(self.parameters)
        if call.given > self.positional:
            return False
        for position in range(count):
            slots[position] = call.values[position] if position < call.given else NULL
        for i in range(named(call)):
            position = max(call.given, self.operands)
            while position < count and self.parameters[position] is not (<tuple>call.names)[i]:
                position += 1
            if position == count:
                return False
            slots[position] = call.values[call.given + i]
        return True

    cdef bint allows(self, int option, value, PyObject** operands) except -1:
        cdef int number = plain_number(<PyObject*>value)
        if self.exact_out and number >= 0 and self.parameters[self.operands + option] is OUT:
            if not (number == plain_number(operands[0]) == plain_number(operands[self.operands - 1])):
                return False
            if not (cnp.PyArray_NDIM(<cnp.ndarray>value) and cnp.PyArray_ISCARRAY(<cnp.ndarray>value)):
                return False
            is_shared = cnp.PyArray_FLAGS(<cnp.ndarray>value) & kWarnsOnWrite
            return native.is_inexact(<DType>known_type(number)) and not is_shared
        if cnp.PyArray_CheckExact(value) and (number < 0 or not ALL_NUMBERS >> number & 1):
            return False
        if number >= 0 and number != cnp.NPY_BOOL and self.parameters[self.operands + option] is WHERE:
            return False
        for kind in <tuple>self.classes[option]:
            if type(value) is kind or (kind is DTYPE_CLASS and cnp.PyArray_DescrCheck(value)):
                return True
        return False

    cdef take(self, const Arguments* call):
        cdef PyObject* slots[MOST_PARAMETERS]
        cdef PyObject* value
        cdef int option, count = self.operands, passed = 0
        if call.given < self.operands:
            return NotImplemented
        for k in range(self.operands):
            if not self.suits(call.values[k]):
                return NotImplemented
        if not self.parse(call, slots):
            return NotImplemented
        for option in range(len(self.defaults)):
            value = slots[self.operands + option]
            if value == NULL:
                value = <PyObject*>self.implied[option]
                if value == <PyObject*>NO_VALUE:
                    continue
            elif value == <PyObject*>self.defaults[option]:
                continue
            elif not self.allows(option, <object>value, call.values):
                return NotImplemented
            slots[count] = value
            count, passed = count + 1, passed | 1 << option
        return self.delegate(call.invocation, slots, self.operands, <PyObject*>self.names[passed] if passed else NULL)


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
