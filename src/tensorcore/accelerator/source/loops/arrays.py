"""Views, elementwise formulas, reductions and products of small arrays.

A formula is computed into a new array or into scratch memory, and only then copied to the program's. So a statement can
bail out at any element, and no overlap matters. Reductions, products and rounded functions are the native library's.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tensorcore.accelerator._takeover import Flags
from tensorcore.accelerator.source import _runners, calls
from tensorcore.accelerator.source.inputs import Held, Unsupported
from tensorcore.accelerator.source.loops import numbers
from tensorcore.accelerator.source.loops.values import MOST_AXES, Array, Formula, Number, Parts, part_types
from tensorcore.accelerator.source.loops.words import MOST_LENGTH, Writer
from tensorcore.accelerator.source.reading import Items, Slice
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.backends.cpu.reducers import reducer_for
from tensorcore.formula.single import formula_of
from tensorcore.ir.dtypes import int64
from tensorcore.ir.llvm.instructions import Value
from tensorcore.ir.llvm.procedure import integer, known_integer
from tensorcore.ir.node import UOp
from tensorcore.spec.dtypes import DType
from tensorcore.spec.promotion import resolve_reduction
from tensorcore.spec.reductions import Reduction

ZERO, ONE = integer(0), integer(1)
# Python's time for an operation on a small array, a view of one, and a reduction.
_OPERATION_SECONDS, _VIEW_SECONDS, _REDUCTION_SECONDS = 4e-7, 1.2e-7, 7e-7
_VECTOR_BYTES = 32
# A reduction or a product of more values or terms than this is worth NumPy's call, which leaves the GIL.
MOST_WORK = 1 << 18
_VALUES_PER_TURN = 16


def _wrapped(index: UOp, length: UOp) -> UOp:
    return (index < 0).where(index + length, index)


def _clamped(bound: UOp, length: UOp, low: UOp) -> UOp:
    """`low` is -1 for a slice that runs backwards, and otherwise 0."""
    return _wrapped(bound, length).maximum(low).minimum(length + low)


def count_of_steps(start: UOp, stop: UOp, step: UOp) -> UOp:
    distance = (step < 0).where(start - stop, stop - start)
    return (distance > 0).where((distance - 1) // abs(step) + 1, 0)


def _count_of_ones(start: UOp, stop: UOp) -> UOp:
    return (stop - start).maximum(0)


def steps_between(w: Writer, start: Value, stop: Value, step: Value) -> Value:
    if known_integer(step) in (1, -1):
        return w.bounded(
            w.apply(_count_of_ones, *((start, stop) if step == ONE else (stop, start))), 0, 2 * MOST_LENGTH
        )
    return w.bounded(w.apply(count_of_steps, start, stop, step), 0, 2 * MOST_LENGTH)


def _times(w: Writer, a: Value, b: Value) -> Value:
    return b if a == ONE else a if b == ONE else w.binary("mul", a, b)


def size_of(w: Writer, shape: Sequence[Value]) -> Value:
    return functools.reduce(functools.partial(_times, w), shape, ONE)


def spend(w: Writer, count: Value, most: int) -> None:
    """Work on so many values brings the next pause nearer."""
    w.has_arrays = True
    w.bail_if(w.binary("icmp ugt", count, integer(most)))
    turns = w.binary("udiv", count, integer(_VALUES_PER_TURN))
    w.write(w.binary("sub", w.read(int64, w.fuel), turns), w.fuel)


def position_in(w: Writer, index: Value, length: Value) -> Value:
    position = index if w.bounds_of(index)[0] >= 0 else w.apply(_wrapped, index, length)
    w.bail_if(w.binary("icmp uge", position, length))
    return position


def moved(w: Writer, data: Value, position: Value, stride: Value) -> Value:
    return data if position == ZERO else w.binary("add", data, _times(w, position, stride))


def load_element(w: Writer, dtype: DType, address: Value, width: int = 1) -> Parts:
    return tuple(w.read_fields([part.vec(width) for part in part_types(dtype)], w.pointer(address)))


def row_at(w: Writer, x: Array, position: Value) -> Array | Number:
    data = moved(w, x.data, position, x.strides[0])
    return (
        x.view(data, x.shape[1:], x.strides[1:])
        if x.shape[1:]
        else Number.of(x.dtype.type, load_element(w, x.dtype, data))
    )


def _sliced(w: Writer, part: Slice, length: Value) -> tuple[Value, Value, Value]:
    """Its start, step and count."""
    start, stop, step = (
        None if x is None or (type(x) is Held and x.value is None) else numbers.to_index(w, x) for x in part
    )
    step = step or ONE
    is_backwards = (known_integer(step) or 0) < 0
    if not 0 < abs(known_integer(step) or 0) < 1 << 32:
        is_backwards = False
        w.bail_unless(w.binary("icmp ult", w.binary("sub", step, ONE), integer(1 << 32)))
    if start is stop is None and step == ONE:
        return ZERO, ONE, length
    low = integer(-is_backwards)
    ends = (w.binary("sub", length, ONE), low) if is_backwards else (ZERO, length)
    start, stop = (
        end if x is None else w.apply(_clamped, x, length, low) for x, end in zip((start, stop), ends, strict=True)
    )
    count = steps_between(w, start, stop, step)
    return start, step, count


def viewed(w: Writer, x: Array, index: Any) -> Array:
    """For a basic index. One element comes as an array without axes."""
    parts = list(index.values) if type(index) is Items and index.kind is tuple else [index]
    marks = [part.value if type(part) is Held else 0 for part in parts]
    free = len(x.shape) - sum(mark is not None and mark is not Ellipsis for mark in marks)
    if free < 0 or sum(mark is Ellipsis for mark in marks) > 1:
        raise Unsupported("it has too many indices")
    at = next((i for i, mark in enumerate(marks) if mark is Ellipsis), len(parts))
    has_ellipsis = at < len(parts)
    parts[at : at + 1] = [Slice(None, None, None)] * free
    data, shape, strides = x.data, [], []
    axes = zip(x.shape, x.strides, strict=True)
    for part in parts:
        if type(part) is Held and part.value is None:
            shape.append(ONE)
            strides.append(ZERO)
            continue
        length, stride = next(axes)
        if type(part) is Slice:
            position, step, count = _sliced(w, part, length)
            shape.append(count)
            strides.append(_times(w, step, stride))
        else:
            position = position_in(w, numbers.to_index(w, part), length)
        data = moved(w, data, position, stride)
    if len(shape) > MOST_AXES or (has_ellipsis and not shape):
        raise Unsupported("its view has no axes, or too many")
    w.effort += _VIEW_SECONDS
    return x.view(data, shape, strides)


def as_formula(x: Array | Formula) -> Formula:
    return x if isinstance(x, Formula) else Formula(x.dtype, x.shape, (x,), lambda load: load(x), x.dtype.kind != "c")


def cast(w: Writer, x: Array | Formula, dtype: DType) -> Formula:
    y = as_formula(x)
    is_vectorised = y.is_vectorised and dtype.kind != "c"
    return Formula(
        dtype, y.shape, y.leaves, lambda load: numbers.cast(w, y.element(load), y.dtype, dtype), is_vectorised
    )


def broadcast_shape(w: Writer, shapes: Sequence[Sequence[Value]]) -> list[Value]:
    result: list[Value] = []
    for axis in range(-max(map(len, shapes)), 0):
        lengths = [x for x in dict.fromkeys(shape[axis] for shape in shapes if len(shape) >= -axis) if x != ONE]
        length = lengths[0] if lengths else ONE
        for other in lengths[1:]:
            is_one = [w.binary("icmp eq", x, ONE) for x in (length, other)]
            w.bail_unless(w.either([*is_one, w.binary("icmp eq", length, other)]))
            length = w.select(is_one[0], other, length)
        result.append(length)
    return result


def _bail_if_work_is_lost(w: Writer, operands: Sequence[Any], shape: Sequence[Value]) -> None:
    """NumPy computes a formula, and may warn, even if it is then broadcast to an empty shape."""
    for x in operands:
        if type(x) is Formula and x.shape != list(shape):
            is_empty = [w.binary("icmp eq", size_of(w, each), ZERO) for each in (shape, x.shape)]
            w.bail_if(w.binary("and", is_empty[0], w.negated(is_empty[1])))


def combine(w: Writer, operation: calls.Operation, operands: Sequence[Any]) -> Formula:
    """A ufunc on arrays, formulas, and numbers of one dtype each."""
    w.effort += _OPERATION_SECONDS
    row, signature, flags = operation
    pairs = list(zip(operands, signature.inputs, strict=False))
    values: list[Any] = [Number.of(t.type, numbers.converted(w, x, t)) if type(x) is Number else x for x, t in pairs]
    shape = broadcast_shape(w, [x.shape for x in values if type(x) is not Number])
    if flags is Flags.AUDITED:
        return _by_kernel(w, operation, values, shape)
    _bail_if_work_is_lost(w, values, shape)
    sources: list[Any] = [x if type(x) is Number else cast(w, x, t) for x, (_, t) in zip(values, pairs, strict=True)]
    formulas = [x for x in sources if type(x) is Formula]

    def element(load: Callable[[Array], Parts]) -> Parts:
        return numbers.element(
            w, operation, [x.parts[x.dtype] if type(x) is Number else x.element(load) for x in sources]
        )

    is_vectorised = all(x.is_vectorised for x in formulas) and row.name not in ("floor_divide", "remainder")
    return Formula(signature.result, shape, tuple(leaf for x in formulas for leaf in x.leaves), element, is_vectorised)


def _by_kernel(w: Writer, operation: calls.Operation, values: list[Any], shape: list[Value]) -> Formula:
    row, signature, _ = operation
    arrays = [x if type(x) is Number else made(w, x) for x in values]
    require_c_order(w, [x for x in arrays if type(x) is Array], shape)
    spend(w, size_of(w, shape), _runners.SCRATCH_BYTES // 8)
    result = w.new_array(signature.result, shape)
    w.service("map_arrays", [*arrays, result], None, chain_of(formula_of(row.name, row, signature)))
    return _looked_at(w, result)


def _looked_at(w: Writer, x: Array) -> Formula:
    """The result of a kernel, whose flags mean nothing."""

    def element(load: Callable[[Array], Parts]) -> Parts:
        w.suspect(parts := load(x), is_fault=True)
        return parts

    return as_formula(x)._replace(element=element)


def gathered(w: Writer, x: Array, indices: Array | Formula) -> Formula:
    """For a vector."""
    w.effort += _OPERATION_SECONDS
    places = cast(w, indices, numbers.INT64)

    def element(load: Callable[[Array], Parts]) -> Parts:
        position = position_in(w, places.element(load)[0], x.shape[0])
        return load_element(w, x.dtype, moved(w, x.data, position, x.strides[0]))

    return Formula(x.dtype, places.shape, places.leaves, element, is_vectorised=False)


def require_c_order(w: Writer, leaves: Sequence[Array], shape: Sequence[Value]) -> None:
    """Then so are NumPy's temporaries, whatever it makes of these."""
    for x in leaves if shape[1:] else ():
        outer = integer(1 << 62)
        for length, stride in zip(x.shape, x.strides, strict=True):
            if length != ONE and x.shape[1:]:
                size, matters = w.apply(abs, stride), w.binary("icmp sgt", length, ONE)
                w.bail_if(w.binary("and", matters, w.binary("icmp uge", w.binary("sub", size, ONE), outer)))
                outer = w.select(matters, size, outer)


@contextlib.contextmanager
def _counting(w: Writer, count: Value, step: int = 1) -> Iterator[Value]:
    counter, test, body, done = w.cell(int64), w.name(), w.name(), w.name()
    w.write(ZERO, counter)
    w.start(test, known := w.known)
    index = w.read(int64, counter)
    w.branch(w.binary("icmp slt", index, count), body, done)
    w.start(body, known)
    yield index
    w.write(w.binary("add", index, integer(step)), counter)
    w.jump(test)
    w.start(done, known)


def _strides_for(w: Writer, x: Array, shape: Sequence[Value]) -> list[Value]:
    """For broadcasting."""
    own = [
        stride
        if length == wanted
        else ZERO
        if length == ONE
        else w.select(w.binary("icmp eq", length, ONE), ZERO, stride)
        for length, stride, wanted in zip(x.shape, x.strides, shape[len(shape) - len(x.shape) :], strict=True)
    ]
    return [ZERO] * (len(shape) - len(own)) + own


def _fill(w: Writer, x: Formula, out: Array) -> None:
    """`out` is dense, and nothing else reads it yet. So the last vector of a row may overlap the one before."""
    w.settle()
    arrays = {id(y): y for y in (*x.leaves, out)}
    strides = {key: _strides_for(w, y, x.shape) for key, y in arrays.items()}
    starts = {key: y.data for key, y in arrays.items()}

    def compute_at(index: Value, width: int) -> None:
        def address(y: Array) -> Value:
            stride = strides[id(y)][-1]
            return moved(w, starts[id(y)], index, stride if width == 1 or stride == ZERO else integer(y.dtype.itemsize))

        parts = x.element(lambda y: load_element(w, y.dtype, address(y), 1 if strides[id(y)][-1] == ZERO else width))
        w.settle()
        w.write_fields(
            [y if y.dtype.width == width else w.shuffle(y, [0] * width) for y in parts], w.pointer(address(out))
        )

    with contextlib.ExitStack() as loops:
        for axis, length in enumerate(x.shape[:-1]):
            index = loops.enter_context(_counting(w, length))
            starts = {key: moved(w, start, index, strides[key][axis]) for key, start in starts.items()}
        length, by_one, done, known = x.shape[-1], w.name(), w.name(), dict(w.known)
        width = _VECTOR_BYTES // max(4, *(y.dtype.itemsize for y in arrays.values()))
        if x.is_vectorised and (known_integer(length) or width) >= width:
            moving = [(strides[key][-1], y) for key, y in arrays.items() if strides[key][-1] != ZERO]
            are_dense = [w.binary("icmp eq", stride, integer(y.dtype.itemsize)) for stride, y in moving]
            last = w.binary("sub", length, integer(width))
            w.leave_if(w.negated(w.both([*are_dense, w.binary("icmp sge", last, ZERO)])), by_one, is_rare=False)
            with _counting(w, length, width) as index:
                compute_at(w.apply(UOp.minimum, index, last), width)
            w.jump(done)
        w.start(by_one, known)
        with _counting(w, length) as index:
            compute_at(index, 1)
        w.start(done, known)


def _dense(w: Writer, dtype: DType, data: Value, shape: list[Value]) -> Array:
    strides = [_times(w, size_of(w, shape[axis + 1 :]), integer(dtype.itemsize)) for axis in range(len(shape))]
    return Array(dtype, data, ZERO, None, ONE, shape, strides)


def in_scratch(w: Writer, x: Formula, number: int = 0) -> Array:
    """It lasts only until the next formula is computed."""
    spend(w, size_of(w, x.shape), _runners.SCRATCH_BYTES // x.dtype.itemsize)
    _fill(w, x, out := _dense(w, x.dtype, integer(_runners.SCRATCH[number]), x.shape))
    return out


def made(w: Writer, x: Any) -> Any:
    """A formula becomes an array. Anything else stays."""
    if type(x) is not Formula:
        return x
    require_c_order(w, x.leaves, x.shape)
    spend(w, size_of(w, x.shape), _runners.SCRATCH_BYTES // 8)
    _fill(w, x, out := w.new_array(x.dtype, x.shape))
    return out


def prepare_store(w: Writer, target: Array, value: Any) -> Callable[[], None]:
    """Finds every fault, and gives what then writes the value."""
    w.bail_if(w.binary("icmp eq", target.is_writable, ZERO))
    if type(value) is Number and not target.shape:
        parts = numbers.to_dtype(w, value, target.dtype)
        return lambda: w.write_fields(parts, w.pointer(target.data))
    w.effort += _OPERATION_SECONDS
    if type(value) is Number:
        value = uniform(target.dtype, [ONE], numbers.to_dtype(w, value, target.dtype))
    if type(value) not in (Array, Formula) or not 0 < len(value.shape) <= len(target.shape):
        raise Unsupported("it stores what does not fit the array")
    if not calls.can_store(value.dtype, target.dtype):
        raise Unsupported(f"it stores {value.dtype} in an array of {target.dtype}")
    for length, wanted in zip(value.shape[::-1], target.shape[::-1], strict=False):
        w.bail_unless(w.either([w.binary("icmp eq", length, x) for x in (wanted, ONE)]))
    spend(w, size_of(w, target.shape), MOST_WORK)
    source = in_scratch(w, cast(w, value, target.dtype))
    source = source.view(source.data, target.shape, _strides_for(w, source, target.shape))

    def store() -> None:
        w.try_service("copy_array", [source, target], None)

    return store


def uniform(dtype: DType, shape: list[Value], parts: Parts) -> Formula:
    return Formula(dtype, shape, (), lambda _: parts, dtype.kind != "c")


def _result(w: Writer, dtype: DType, shape: list[Value], name: str, operands: list[Array], function: Any = None) -> Any:
    if shape:
        w.service(name, [*operands, out := w.new_array(dtype, shape)], None, function)
        return out
    return w.service(name, operands, dtype.type, function)


def _checked(w: Writer, result: Any) -> Any:
    if type(result) is Number:
        w.suspect(result.parts[result.dtype], is_fault=True)
    elif result.dtype.kind in "fc":
        in_scratch(w, _looked_at(w, result))
    return result


def reduced(w: Writer, row: Reduction, x: Array | Formula, axes: tuple[int, ...], keeps_axes: bool) -> Any:
    """None if no kernel computes it."""
    compute, dtype = resolve_reduction(row, x.dtype, None)
    is_whole = len(axes) == len(x.shape) and not keeps_axes
    if (reducer := reducer_for(row, x.dtype, compute, (0,) if is_whole else axes, dtype)) is None:
        return None
    w.effort += _REDUCTION_SECONDS
    size = size_of(w, x.shape)
    if row.name != "sum":
        w.bail_if(w.binary("icmp eq", size, ZERO))
    shape = [ONE if axis in axes else n for axis, n in enumerate(x.shape) if keeps_axes or axis not in axes]
    if shape[1:] or (axes[1:] and row.order_matters(compute)):
        require_c_order(w, as_formula(x).leaves, x.shape)
    if type(x) is Formula or (is_whole and x.shape[1:]):
        x = in_scratch(w, as_formula(x))
        x = _dense(w, x.dtype, x.data, [size]) if is_whole else x
    spend(w, size, MOST_WORK)
    assert type(x) is Array
    result = _result(w, dtype, shape, "reduce_array", [x], reducer)
    return _checked(w, result) if "sum" in (row.name, row.kernels_of) else result


def product(w: Writer, a: Array | Formula, b: Array | Formula) -> Any:
    """For vectors and matrices. None leaves it to NumPy."""
    dtype = np.result_type(a.dtype, b.dtype)
    if max(len(a.shape), len(b.shape)) > 2 or dtype.char not in "fdFD":
        return None
    w.effort += _REDUCTION_SECONDS
    w.bail_if(w.binary("icmp ne", a.shape[-1], b.shape[0]))
    shape = [*a.shape[:-1], *b.shape[1:]]
    spend(w, size_of(w, [*shape, b.shape[0]]), MOST_WORK)
    operands = [
        x if type(x) is Array and x.dtype == dtype else in_scratch(w, cast(w, x, dtype), k)
        for k, x in enumerate((a, b))
    ]
    return _checked(w, _result(w, dtype, shape, "multiply_arrays", operands))
