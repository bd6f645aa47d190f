# Checks and launches a call of a reduction.
from cpython.number cimport PyIndex_Check, PyNumber_Index

from tensorcore.spec.reductions import State


cdef enum:
    VALUES = OWN
    AXIS = OWN + 1
    KEEPDIMS = OWN + 2
    NAMED = OWN + 3
    INITIAL = OWN + 4
    WHERE = OWN + 5
    DDOF = OWN + 6
    MEAN = OWN + 7
    CORRECTION = OWN + 8
    MOST_PROGRAMS = 256


@cython.final
cdef class Reducer:
    """What the binding needs of a row in the table of reductions."""

    cdef readonly object row
    cdef str name
    cdef native.Reduction reduction
    cdef bint needs_values, finds_position, is_statistic, takes_ddof, has_kernels
    cdef Typings typings
    cdef dict programs

    def __init__(self, row):
        self.row, self.name, self.typings = row, row.name, Typings()
        self.reduction = reduction_of(row, numpy_dtype(native.kBool), (), False)
        self.needs_values, self.finds_position = row.needs_values, row.state is State.POSITION
        self.is_statistic, self.takes_ddof = row.is_statistic, row.takes_ddof
        self.has_kernels, self.programs = row.taken is not Taken.SIZE, {}

    def axes(self, axis, int ndim):
        """The axes that the argument `axis` names, in ascending order."""
        return listed_axes(self.mask_of(axis, ndim), ndim)

    cdef int index_of(self, axis, int ndim) except -1:
        if type(axis) is not int:
            if type(axis) is bool or not PyIndex_Check(axis):
                raise TypeError(f"{self.name}: an axis must be an integer, not {type(axis).__name__}")
            axis = PyNumber_Index(axis)
        if not -ndim <= axis < ndim:
            raise np.exceptions.AxisError(axis, ndim, self.name)
        return (<int>axis + ndim) % ndim

    cdef uint64_t mask_of(self, axis, int ndim) except? 0:
        cdef uint64_t bit, mask = 0
        if axis is None:
            return ~<uint64_t>0 >> (64 - ndim) if ndim else 0
        if not isinstance(axis, tuple) or self.finds_position:
            # NumPy lets a scalar pass for a vector here, except in a mean.
            if ndim == 0 and not self.reduction.mean:
                return self.index_of(axis, 1)
            return <uint64_t>1 << self.index_of(axis, ndim)
        for given in <tuple>axis:
            bit = <uint64_t>1 << self.index_of(given, ndim)
            if mask & bit:
                raise ValueError(f"{self.name}: axis {axis} names an axis twice")
            mask |= bit
        return mask

    cdef Typing typing_of(self, Call call, dtype):
        cdef uint64_t key = dtype_code(self.name, dtype) << CODE_BITS | call.codes[0]
        cdef Typing typing = self.typings.find(key)
        if typing is None:
            compute, result = promotion.resolve_reduction(self.row, call.type_of(0), dtype)
            typing = Typing.__new__(Typing)
            typing.compute = dtype_of(compute)
            self.typings.add(key, typing, result)
        return typing


cdef tuple listed_axes(uint64_t mask, int ndim):
    return tuple([axis for axis in range(ndim) if mask >> axis & 1])


cdef int kind_code(x, const View& values) except -2:
    """What a program needs to know of an argument that goes with these values, or -1 if it is not plain."""
    cdef int code = plain_type(x)
    if code < 0:
        code = number_code(x)
        return ABSENT if x is None else FIRST_NUMBER + code if code >= 0 else -1
    cdef View view = view_as(<cnp.ndarray>x, <DType>code)
    return view.ndim << CODE_BITS | code if broadcasts_to(view.ndim, view.shape, values.ndim, values.shape) else -1


cdef class ReductionOperation(Operation):
    """Runs one of `rows`: the only one, or that whose key the parameter `selector` is.

    `facade` is the module that takes a call for another backend, and that records a graph where no kernel will do.
    """

    cdef dict reducers
    cdef Reducer only
    cdef object facade

    def __init__(self, function, coercion, dict rows, facade, str selector="op"):
        own = ("x", "axis", "keepdims", selector, "initial", "where")
        if any([row.takes_ddof for row in rows.values()]):
            own += ("ddof", "mean", "correction")
        Operation.__init__(self, function, coercion, own)
        self.facade = facade
        self.reducers = {key: Reducer(row) for key, row in rows.items()}
        self.only = None if selector in self.parameters else self.reducers[self._name]

    cpdef Reducer _reducer(self, op):
        if self.only is not None:
            return self.only
        if not isinstance(op, str) or op not in self.reducers:
            raise ValueError(f"{self._name}: there is no reduction {op!r}; choose from {', '.join(self.reducers)}")
        return self.reducers[op]

    cdef run(self, Call call, PyObject** slots):
        cdef Reducer reducer = self.only if self.only is not None else self._reducer(<object>slots[NAMED])
        x, dtype, where = <object>slots[VALUES], <object>slots[DTYPE], <object>slots[WHERE]
        call.name = reducer.name
        if dtype is not None and isinstance(x, (list, tuple, range)):
            x = self.facade.values_of_list(call.name, x, dtype)
        call.read(0, x, False)
        if where is None and not reducer.finds_position:
            raise UnsupportedError(f"{call.name}: where must be bool, not None; leave it out, or pass True")
        return self.reduce(call, slots, reducer, None if where is True else where)

    cdef run_again(self, Settings settings, PyObject** args, Py_ssize_t count):
        cdef View views[2]
        cdef Scalar value
        if count != 1 or self.only is None or self.only.is_statistic:
            return None
        cdef Typing typing = self.only.typings.repeated(args, 1, views)
        if typing is None or views[0].ndim == 0 or size_of(views[0]) == 0 or typing.result.type_num == cnp.NPY_VOID:
            return None
        cdef native.Reduction reduction = self.only.reduction
        reduction.compute, reduction.axes = typing.compute, ~<uint64_t>0 >> (64 - views[0].ndim)
        views[1] = scalar_view(&value, dtype_of(typing.result))
        default_engine.run_reduce(settings, reduction, views[0], views[1])
        return PyArray_Scalar(&value, typing.result, NULL)

    cdef double ddof_of(self, PyObject** slots) except? -1:
        ddof, correction = <object>slots[DDOF], <object>slots[CORRECTION]
        if correction is None and (type(ddof) is int or type(ddof) is float):
            return ddof
        return self.facade.ddof_of(self._name, ddof, correction)

    cdef reduce(self, Call call, PyObject** slots, Reducer reducer, mask):
        """The values have been read."""
        cdef native.Reduction reduction = reducer.reduction
        cdef Shape shape
        cdef const View* view = &call.views[0]
        cdef bint keepdims = <object>slots[KEEPDIMS]
        dtype, initial, mean = <object>slots[DTYPE], <object>slots[INITIAL], None
        if reducer.takes_ddof:
            reduction.ddof, mean = self.ddof_of(slots), <object>slots[MEAN]
        reduction.axes = reducer.mask_of(<object>slots[AXIS], view.ndim)
        cdef Typing typing = reducer.typing_of(call, dtype)
        reduction.compute, shape.ndim = typing.compute, 0
        reduction.skips_nan = reduction.skips_nan and native.is_inexact(view.dtype)
        for i in range(view.ndim):
            if not reduction.axes >> i & 1:
                shape.extents[shape.ndim] = view.shape[i]
            elif view.shape[i] == 0 and reducer.needs_values and initial is None:
                given, axes = shape_of(view[0]), listed_axes(reduction.axes, view.ndim)
                raise ValueError(
                    f"{call.name}: there are no values to choose from: shape {given} is empty along axes {axes}"
                )
            elif keepdims:
                shape.extents[shape.ndim] = 1
            else:
                continue
            shape.ndim += 1
        if call.out is not None:
            # A count or a position is never negative, so it suits an unsigned `out` too.
            is_plain = dtype is None and initial is None
            is_count = is_plain and view.dtype == native.kBool and native.is_integer(typing.compute)
            call.check_out(typing.result, &shape, False, reducer.finds_position or is_count)

        if initial is not None and native.is_integer(typing.compute) and isinstance(initial, (float, np.floating)):
            initial = int(initial)  # One that does not fit is then refused.
        cdef bint has_extras = initial is not None or mask is not None or mean is not None
        cdef bint has_kernels = reducer.has_kernels and not (reduction.skips_nan and kind_of(typing.compute) == b"c")
        if call.engine is not None and has_kernels and not has_extras:
            result = call.open_result(typing.result, &shape, 1, 1)
            call.engine.run_reduce(call.settings, reduction, call.views[0], call.views[1])
            return call.close_result(result, typing.result)

        extras = (initial, mask, mean, <object>reduction.ddof if reduction.ddof else None)
        dtype = None if dtype is None else numpy_dtype(typing.compute)
        if call.engine is not None:
            result = self.run_program(call, reducer, reduction.axes, extras, dtype, keepdims)
            if result is not None:
                return result
        checked = self.facade.request_for(
            reducer.row, call.operand(0), listed_axes(reduction.axes, view.ndim), numpy_dtype(typing.compute),
            typing.result, as_tuple(shape.ndim, shape.extents),
        )
        if has_extras or reducer.is_statistic:
            return self.facade.run_recorded(checked, extras, dtype, call.out, <object>slots[BACKEND])
        return self.facade.reduce_elsewhere(checked, call.out, <object>slots[BACKEND])

    cdef run_program(self, Call call, Reducer reducer, uint64_t axes, tuple extras, dtype, bint keepdims):
        """Runs the recorded graph without Python. Returns None if the facade must first look at the arguments."""
        cdef const View* view = &call.views[0]
        cdef uint64_t kinds = 0
        x = call.operand(0)
        if size_of(view[0]) == 0 or (axes & (axes - 1) and not cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>x)):
            return None
        cdef list values = [x]
        for extra in extras:
            code = kind_code(extra, view[0])
            if code < 0:
                return None
            kinds = kinds << 16 | code
            if extra is not None:
                values.append(extra)
        key = (call.engine, view.ndim << CODE_BITS | view.dtype, kinds, axes, dtype, keepdims)
        cdef Program program = item_or(reducer.programs, key, None)
        if program is None:
            if len(reducer.programs) >= MOST_PROGRAMS:
                reducer.programs.clear()
            program = reducer.programs[key] = self.facade.program_for(
                reducer.row, (x, *extras), listed_axes(axes, view.ndim), dtype, keepdims, call.engine.instruction_set
            )
        return (<list>program.run(call.engine, call.settings, values, call.out, False))[0]


@cython.final
cdef class NormOperation(ReductionOperation):
    """Runs the norms that are one of `rows`, whose keys are orders of vectors. It leaves the rest to its function.

    `program_for(x, ord, axis, keepdims, instruction_set)` may give a program that stands for the function in all such
    calls with values to reduce.
    """

    cdef object program_for
    cdef dict programs

    def __init__(self, function, coercion, dict rows, facade, program_for):
        ReductionOperation.__init__(self, function, coercion, rows, facade, "ord")
        self.program_for, self.programs = program_for, {}

    cdef Program program_of(self, Call call, order, axis, bint keepdims):
        if not (type(order) is int or type(order) is float):
            return None
        if axis is not None:
            for part in axis if type(axis) is tuple else (axis,):
                if type(part) is not int:
                    return None
        key = (call.engine, call.views[0].ndim << CODE_BITS | call.views[0].dtype, order, axis, keepdims)
        program = item_or(self.programs, key, False)
        if program is False:
            if len(self.programs) >= MOST_PROGRAMS:
                self.programs.clear()
            program = self.program_for(call.operand(0), order, axis, keepdims, call.engine.instruction_set)
            self.programs[key] = program
        return program

    cdef Reducer reducer_for(self, order, axis, int ndim):
        cdef Py_ssize_t count = ndim if axis is None else len(<tuple>axis) if type(axis) is tuple else 1
        if not (axis is None or type(axis) is tuple or (type(axis) is int and ndim)):
            return None
        if order is None:
            return self.reducers[2] if axis is None or 1 <= count <= 2 else None
        if type(order) is str:
            return self.reducers[2] if count == 2 and order == "fro" else None
        return self.reducers.get(order) if count == 1 and (type(order) is int or type(order) is float) else None

    cdef run(self, Call call, PyObject** slots):
        call.read(0, <object>slots[VALUES], False)
        cdef Reducer reducer = self.reducer_for(<object>slots[NAMED], <object>slots[AXIS], call.views[0].ndim)
        if reducer is not None and size_of(call.views[0]):
            return self.reduce(call, slots, reducer, None)
        cdef Program program
        if call.engine is not None and call.out is None and size_of(call.views[0]):
            program = self.program_of(call, <object>slots[NAMED], <object>slots[AXIS], <object>slots[KEEPDIMS])
            if program is not None:
                return (<list>program.run(call.engine, call.settings, [call.operand(0)], None, False))[0]
        slots[VALUES] = call.values[0]
        return Operation.run(self, call, slots)
