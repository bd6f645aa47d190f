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


@cython.final
cdef class Reducer:
    """What the binding needs of a row in the table of reductions."""

    cdef readonly object row
    cdef str name
    cdef native.Reduction reduction
    cdef bint needs_values, finds_position
    cdef Typings typings

    def __init__(self, row):
        self.row, self.name, self.typings = row, row.name, Typings()
        self.reduction = reduction_of(row, numpy_dtype(native.kBool), (), False)
        self.needs_values, self.finds_position = row.needs_values, row.state is State.POSITION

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


cdef class ReductionOperation(Operation):
    """Runs one of `rows`: the only one, or that which the parameter `op` names.

    `facade` is the module that takes a call for another backend, or one with `initial` or `where`.
    """

    cdef dict reducers
    cdef Reducer only
    cdef object facade

    def __init__(self, function, coercion, rows, facade):
        Operation.__init__(self, function, coercion, ("x", "axis", "keepdims", "op", "initial", "where"))
        self.facade = facade
        self.reducers = {row.name: Reducer(row) for row in rows}
        self.only = None if "op" in self.parameters else self.reducers[self._name]

    cpdef Reducer _reducer(self, op):
        if self.only is not None:
            return self.only
        if not isinstance(op, str) or op not in self.reducers:
            raise ValueError(f"{self._name}: there is no reduction {op!r}; choose from {', '.join(self.reducers)}")
        return self.reducers[op]

    cdef run(self, Call call, PyObject** slots):
        cdef Reducer reducer = self.only if self.only is not None else self._reducer(<object>slots[NAMED])
        cdef native.Reduction reduction = reducer.reduction
        cdef Shape shape
        x, dtype = <object>slots[VALUES], <object>slots[DTYPE]
        initial, where = <object>slots[INITIAL], <object>slots[WHERE]
        cdef bint keepdims = <object>slots[KEEPDIMS]
        cdef bint is_whole = where is True or (where is None and reducer.finds_position)
        call.name = reducer.name
        if dtype is not None and isinstance(x, (list, tuple, range)):
            x = self.facade.values_of_list(call.name, x, dtype)
        call.read(0, x, False)
        cdef const View* view = &call.views[0]
        reduction.axes = reducer.mask_of(<object>slots[AXIS], view.ndim)
        cdef Typing typing = reducer.typing_of(call, dtype)
        reduction.compute, shape.ndim = typing.compute, 0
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
        if call.engine is None or initial is not None or not is_whole:
            checked = self.facade.request_for(
                reducer.row, call.operand(0), listed_axes(reduction.axes, view.ndim), numpy_dtype(typing.compute),
                typing.result, as_tuple(shape.ndim, shape.extents),
            )
            if initial is None and is_whole:
                return self.facade.reduce_elsewhere(checked, call.out, <object>slots[BACKEND])
            return self.facade.reduce_some(checked, initial, where, call.out, <object>slots[BACKEND])
        result = call.open_result(typing.result, &shape, 1, 1)
        call.engine.run_reduce(call.settings, reduction, call.views[0], call.views[1])
        return call.close_result(result, typing.result)
