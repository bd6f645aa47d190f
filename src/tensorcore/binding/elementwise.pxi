# Checks and launches a call of an elementwise operation.
from libc.math cimport INFINITY

from tensorcore.spec.elementwise import MOST_LITERAL_EXPONENT, Compute

cdef int MOST_EXPONENT = MOST_LITERAL_EXPONENT


cdef class ElementwiseOperation(Operation):
    """Its first parameters are the operands of `row`. With `scalar`, the last of those must be one.

    `plan(name, types, dtype, exponent)` gives the formula, its Code, and None or a check of the operands' values.
    `elsewhere(name, formula, operands, shape, out, backend)` hands a call to a backend.
    """

    cdef readonly object _row
    cdef object plan, elsewhere
    cdef Typings typings
    cdef int arity
    cdef bint is_power, compares, needs_scalar

    def __init__(self, function, coercion, row, plan, elsewhere, bint scalar=False):
        Operation.__init__(self, function, coercion)
        self._row, self.plan, self.elsewhere, self.typings = row, plan, elsewhere, Typings()
        self.arity, self.is_power, self.needs_scalar = row.arity, bool(row.exponents), scalar
        self.compares = row.compute is Compute.BY_VALUE

    cdef run(self, Call call, PyObject** slots):
        for k in range(self.arity):
            call.read(k, <object>slots[OWN + k], True)
        if self.needs_scalar:
            call.require_scalar(self.arity - 1, self.parameters[self.arity - 1])
        return self.compute(call, slots)

    cdef run_again(self, Settings settings, PyObject** args, Py_ssize_t count):
        cdef View views[MOST_OPERANDS + 1]
        cdef Shape shape
        cdef Typing typing = self.typings.repeated(args, count, views) if count == self.arity else None
        if typing is None or typing.check is not None or self.needs_scalar or self.is_power:
            return None
        shape.ndim = 0
        for k in range(count):
            if views[k].ndim == 0 and views[k].dtype != typing.code.types[k]:
                return None
            if not broadcast(&shape, views[k].ndim, views[k].shape):
                return None
        if shape.ndim == 0:
            return None
        result = allocate_like(typing.result, shape.ndim, shape.extents, views, count)
        set_any_view(&views[count], result)
        default_engine.run_map(settings, typing.code, views)
        return result

    cdef known_exponent(self, Call call):
        """As a Python number, or None. A NumPy scalar counts if it is whole, where no short cut changes a bit."""
        given = <object>call.values[1]
        if call.is_weak(1):
            return given
        if not is_numpy_scalar(given) or kind_of(<DType>call.codes[1]) not in b"uif":
            return None
        return int(given) if float(given).is_integer() else None

    cdef Typing typing_of(self, Call call, dtype):
        cdef uint64_t key = dtype_code(call.name, dtype)
        cdef double halves
        cdef int k
        exponent = None
        # A power by a small whole number or a half has a formula of its own.
        number = self.known_exponent(call) if self.is_power else None
        if number is not None:
            if number.imag == 0 and -MOST_EXPONENT <= number.real <= MOST_EXPONENT:
                halves = 2 * number.real
                if halves == <int>halves:
                    exponent, key = number.real, key | <uint64_t>(<int>halves + 2 * MOST_EXPONENT + 1) << CODE_BITS
        for k in range(self.arity):
            key = key << CODE_BITS | call.codes[k]
        cdef Typing typing = self.typings.find(key)
        if typing is None:
            formula, code, check = self.plan(call.name, [call.type_of(k) for k in range(self.arity)], dtype, exponent)
            typing = Typing.__new__(Typing)
            typing.formula, typing.code, typing.check = formula, code, check
            self.typings.add(key, typing, formula.output_types[0])
        return typing

    cdef bint replace_beyond_range(self, Call call) except -1:
        """An integer beyond the other operand's range stands to all its values as an infinity does."""
        cdef int k = 0 if call.is_weak(0) else 1
        number = <object>call.values[k]
        if type(number) is not int or call.is_weak(1 - k) or native.is_inexact(<DType>call.codes[1 - k]):
            return False
        cdef DType other = <DType>call.codes[1 - k]
        if holds_integer(native.kInt64 if other == native.kBool else other, number):
            return False
        call.read(k, call.keep(np.float64(INFINITY if number > 0 else -INFINITY)), False)
        return True

    cdef compute(self, Call call, PyObject** slots):
        cdef Shape shape
        cdef Typing typing = self.typing_of(call, <object>slots[DTYPE])
        if self.compares and self.replace_beyond_range(call):
            typing = self.typing_of(call, <object>slots[DTYPE])
        cdef int k, count = typing.code.formula.inputs
        shape.ndim = 0
        for k in range(count):
            call.settle(k, typing.code.types[k])
            if not broadcast(&shape, call.views[k].ndim, call.views[k].shape):
                listed = " and ".join([str(shape_of(call.views[k])) for k in range(count)])
                raise ValueError(f"{call.name}: shapes {listed} cannot be broadcast together")
        if call.out is not None:
            call.check_out(typing.result, &shape, True, False)
        if typing.check is not None:
            typing.check(call.name, [call.operand(k) for k in range(count)])
        if call.engine is None:
            operands, extents = tuple([call.operand(k) for k in range(count)]), as_tuple(shape.ndim, shape.extents)
            return self.elsewhere(call.name, typing.formula, operands, extents, call.out, <object>slots[BACKEND])
        result = call.open_result(typing.result, &shape, count, 0)
        call.engine.run_map(call.settings, typing.code, call.views)
        return call.close_result(result, typing.result)
