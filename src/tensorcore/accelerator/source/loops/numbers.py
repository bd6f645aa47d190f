"""Arithmetic on Python's numbers and NumPy's scalars, and on one element or vector of an array.

The class of a result is learnt by trying the operation, and its arithmetic is a row's body. What is written here is
only when to bail out. Whatever has no such way is left to the real function, through `call_python`.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorcore.accelerator import _takeover, libraries
from tensorcore.accelerator._takeover import Flags
from tensorcore.accelerator.source import calls
from tensorcore.accelerator.source.inputs import Unsupported
from tensorcore.accelerator.source.loops.values import Number, Parts, part_types
from tensorcore.accelerator.source.loops.words import Merge, Writer
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.ir import dtypes, operations
from tensorcore.ir.dtypes import bool_, int64
from tensorcore.ir.functions.complex_numbers import Complex
from tensorcore.ir.llvm.instructions import Value, literal
from tensorcore.ir.llvm.procedure import integer, known_integer
from tensorcore.ir.node import UOp
from tensorcore.spec.dtypes import DType, row_of
from tensorcore.spec.operations import OPERATIONS

BOOL, INT64, FLOAT64, COMPLEX128 = map(np.dtype, (bool, int, float, complex))
_SCALAR_SECONDS = 6e-8
_EXACT_IN_DOUBLE = 1 << 53
_OVERFLOWING = {"add": "add", "subtract": "sub", "multiply": "mul"}
_DIVISIONS = {"floor_divide": operator.floordiv, "remainder": operator.mod}
_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
# For each, how many of its first operands cannot be infinite or NaN without its result being so.
_PROPAGATING = {"add": 2, "subtract": 2, "multiply": 2, "divide": 1, "square": 1, "sqrt": 1}
_IN_COMPLEX = ("add", "subtract", "multiply", "negative", "positive", "equal", "not_equal")
_C_NAMES = {"power": "pow", **{name: name.replace("arc", "a") for name in OPERATIONS if name.startswith("arc")}}
# The functions of `math` that are the C library's, and raise only where its result is not finite.
_AS_IN_C = frozenset(
    [
        "exp",
        "exp2",
        "expm1",
        "log",
        "log2",
        "log10",
        "log1p",
        "cbrt",
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "erf",
    ]
)
_EXACT_IN_MATH = {"sqrt": "sqrt", "fabs": "absolute", "isnan": "isnan", "isinf": "isinf", "isfinite": "isfinite"}
_ROUNDINGS = {"math.floor": "floor", "math.ceil": "ceil", "math.trunc": "trunc", "int": "trunc", "round": "rint"}


@functools.cache
def _addresses() -> dict[str, int]:
    return _takeover.libm_addresses(REPRODUCIBLE._engine)


@functools.cache
def _multiplies_complex_plainly(kind: type) -> bool:
    """A compiler for Arm may have fused the multiplications with the additions."""
    near = 1 + (2.0**-13 if kind is np.complex64 else 2.0**-27)
    z = kind(complex(near, near))
    return bool((z * z).real == 0 and (z * z.conjugate()).imag == 0)


@functools.cache
def _body_of(name: str, sizes: tuple[int, ...]) -> Callable[..., Any]:
    def body(*parts: UOp) -> Any:
        each = iter(parts)
        operands = [Complex(next(each), next(each)) if size == 2 else next(each) for size in sizes]
        if name in _DIVISIONS:  # Their rows' bodies are for vectors.
            return _DIVISIONS[name](*operands)
        return operations.apply(OPERATIONS[name], operands)

    return body


@functools.cache
def _cast_to(target: str) -> Callable[..., Any]:
    return lambda *parts: operations.cast(Complex(*parts) if parts[1:] else parts[0], row_of(np.dtype(target)))


def compute(w: Writer, name: str, *operands: Parts) -> Parts:
    """A row's arithmetic, with no look at its result."""
    width = max(part.dtype.width for parts in operands for part in parts)
    spread = [x if x.dtype.width == width else w.shuffle(x, [0] * width) for parts in operands for x in parts]
    return tuple(w.apply_all(_body_of(name, tuple(map(len, operands))), *spread))


def cast(w: Writer, parts: Parts, source: DType, target: DType) -> Parts:
    """As an array's values are cast."""
    if source == target:
        return parts
    if source.kind in "biu" and target.kind in "fc" and parts[0].dtype.width == 1:
        parts = (w.binary("xor", parts[0], w.opaque(0, parts[0].dtype)),)
    result = tuple(w.apply_all(_cast_to(target.name), *parts))
    if source.kind != "c" and target.kind == "c":
        zero = w.literal_of(0, target)[1]
        result = result[0], w.shuffle(zero, [0] * result[0].dtype.width)
    if target.kind in "fc" and not np.can_cast(source, target):
        w.suspect(result, is_fault=False, absorbs=parts)
    return result


def bail_outside(w: Writer, x: Value, low: int, high: int) -> None:
    least, most = w.bounds_of(x)
    if low <= least and most <= high:
        return
    least, most = dtypes.limits(x.dtype)
    low, high = max(low, least), min(high, most)
    w.bail_if(w.binary("icmp ugt", w.binary("sub", x, literal(low, x.dtype)), literal(high - low, x.dtype)))


def _truncated(w: Writer, x: Parts, source: DType, target: DType) -> Parts:
    wide, limits = cast(w, x, source, FLOAT64)[0], np.iinfo(target)
    low, beyond = (w.literal_of(float(bound), FLOAT64)[0] for bound in (limits.min, limits.max + 1))
    w.bail_unless(w.both([w.binary("fcmp oge", wide, low), w.binary("fcmp olt", wide, beyond)]))
    (part,) = part_types(target)
    return (w.value(part, f"{'fptosi' if limits.min else 'fptoui'} {wide} to i{part.bits}"),)


def converted(w: Writer, x: Number, target: DType, *, is_exact: bool = False) -> Parts:
    """For a number of one dtype. It bails out unless the value fits; or if it `is_exact`, unless it is kept."""
    source, parts = x.dtype, x.parts[x.dtype]
    if source == target:
        return parts
    if source.kind == "c" and target.kind not in "cb":
        raise Unsupported("it makes a complex number real")
    if source.kind == "f" and target.kind in "iu":
        return _truncated(w, parts, source, target)
    if source.kind in "iu" and target.kind in "iu" and not np.can_cast(source, target):
        bail_outside(w, parts[0], int(np.iinfo(target).min), int(np.iinfo(target).max))
    if x.known is not None and target.kind in "iu" and np.iinfo(target).min <= x.known <= np.iinfo(target).max:
        return w.literal_of(x.known, target)
    if x.known is not None and target.kind in "fc" and abs(x.known) < (6e4 if target.itemsize == 2 else 1e15):
        return w.literal_of(x.known, target)
    # NumPy rounds some such integers twice, and Python compares and divides them as they are.
    is_rounded = source.kind in "iu" and source.itemsize == 8 and target.kind in "fc"
    if is_rounded and (is_exact or target not in (FLOAT64, COMPLEX128)):
        bail_outside(w, parts[0], -_EXACT_IN_DOUBLE, _EXACT_IN_DOUBLE)
    return cast(w, parts, source, target)


def by_cases(w: Writer, operands: Sequence[Any], key: Callable[..., Any], write: Callable[..., Any]) -> Any:
    """Branches on the numbers' kinds. Those with one `key(*kinds)` and the same dtypes are one case.

    `write(cases, *operands)` gives the value for a list of such combinations. Each operand then has one dtype.
    """
    numbers = {i: x for i, x in enumerate(operands) if type(x) is Number}
    groups: dict[Any, list[tuple[type, ...]]] = {}
    for case in itertools.product(*(x.kinds for x in numbers.values())):
        groups.setdefault((key(*case), *(np.dtype(kind).name for kind in case)), []).append(case)

    def written(cases: list[tuple[type, ...]]) -> Any:
        narrowed = list(operands)
        for (i, x), kinds in zip(numbers.items(), zip(*cases, strict=True), strict=True):
            dtype = np.dtype(kinds[0])
            narrowed[i] = x._replace(kinds=tuple(dict.fromkeys(kinds)), parts={dtype: x.parts[dtype]})
        return write(cases, *narrowed)

    *others, last = groups.values()
    if not others:
        return written(last)
    w.settle()
    merge, kinds = Merge(w), dict(w.kinds)
    for cases in others:
        here, further, known = w.name(), w.name(), dict(w.known)
        w.branch(matches(w, list(numbers.values()), cases), here, further)
        w.start(here, known)
        merge.arrive(written(cases))
        w.start(further, known)
        w.kinds = dict(kinds)
    merge.arrive(written(last))
    return merge.close()[0]


def matches(w: Writer, numbers: Sequence[Number], cases: Sequence[tuple[type, ...]]) -> Value:
    def match(case: tuple[type, ...]) -> Value:
        return w.both([w.has_tag(x.tag, [kind]) for x, kind in zip(numbers, case, strict=True) if x.tag is not None])

    return w.either([match(case) for case in cases])


def to_dtype(w: Writer, x: Number, target: DType) -> Parts:
    result = by_cases(w, [x], lambda _: None, lambda _, y: Number.of(target.type, converted(w, y, target)))
    parts: Parts = result.parts[target]
    return parts


def to_index(w: Writer, x: Any) -> Value:
    if type(x) is not Number or not x.is_index:
        raise Unsupported("it has an index or a length that is no integer")
    return to_dtype(w, x, INT64)[0]


def truth_of(w: Writer, x: Number) -> Value:
    return to_dtype(w, x, BOOL)[0]


def chosen(w: Writer, condition: Value, a: Number, b: Number) -> Number:
    parts = {**a.parts, **b.parts}
    for dtype in a.parts.keys() & b.parts.keys():
        parts[dtype] = tuple(w.select(condition, *pair) for pair in zip(a.parts[dtype], b.parts[dtype], strict=True))
    kinds = tuple(dict.fromkeys((*a.kinds, *b.kinds)))
    tags = [x.tag if x.kinds[1:] and x.tag is not None else w.tag_of(x.kinds[0]) for x in (a, b)]
    return Number(kinds, parts, w.select(condition, *tags) if kinds[1:] else None)


def example_of(kind: type, known: Any = None) -> Any:
    return known if known is not None else kind(0.5 if np.dtype(kind).kind in "fc" else 2)


def tried(function: Callable[..., Any], *examples: Any, **named: Any) -> Any:
    try:
        with np.errstate(all="ignore"):
            return function(*examples, **named)
    except (TypeError, ValueError, ArithmeticError, IndexError, AttributeError) as error:
        raise Unsupported(str(error)) from None


def _call_in_c(w: Writer, name: str, *operands: Value) -> Parts:
    dtype = operands[0].dtype
    result = (w.call_at(_addresses()[name + "f" * (dtype.bits == 32)], dtype, operands),)
    w.suspect(result, is_fault=True)
    return result


def _bail_at_bad_divisor(w: Writer, a: Parts, b: Parts) -> None:
    divisor = b[0]
    if (known_integer(divisor) or 0) > 0:
        return
    w.bail_unless(
        w.cast(divisor, bool_) if divisor.dtype.bits != 16 or divisor.dtype.kind != "f" else literal(1, bool_)
    )
    if divisor.dtype.kind == "i":
        least = literal(dtypes.limits(divisor.dtype)[0], divisor.dtype)
        w.bail_if(w.both([w.binary("icmp eq", a[0], least), w.binary("icmp eq", divisor, literal(-1, divisor.dtype))]))


def element(w: Writer, operation: calls.Operation, operands: Sequence[Parts]) -> Parts:
    """What a ufunc computes, from values of its signature's types."""
    row, signature, flags = operation
    dtype = signature.inputs[-1]
    if row.name in _DIVISIONS and dtype.kind != "f":
        _bail_at_bad_divisor(w, *operands)
    name = _C_NAMES.get(row.name, row.name)
    if flags is Flags.AUDITED and dtype.char in "fd" and name in _addresses():
        return _call_in_c(w, name, *(parts[0] for parts in operands))
    result = compute(w, row.name, *operands)
    if flags is not Flags.NEVER_RAISED:
        absorbed = [part for parts in operands[: _PROPAGATING.get(row.name, 0)] for part in parts]
        w.suspect(result, is_fault=flags is Flags.AUDITED or dtype.kind == "c", absorbs=absorbed)
    return result


def _on_integers(w: Writer, name: str, operands: list[Parts], is_python: bool) -> Parts:
    """NumPy's scalars wrap, and warn that they do."""
    a, b = operands[0][0], operands[-1][0]
    if name in _OVERFLOWING:
        ends = [calls.python_operator(name)(x, y) for x in w.bounds_of(a) for y in w.bounds_of(b)]
        least, most = dtypes.limits(a.dtype)
        if least <= min(ends) and max(ends) <= most:
            return (w.bounded(w.binary(_OVERFLOWING[name], a, b), min(ends), max(ends)),)
    may_overflow = name in _OVERFLOWING or name == "negative" or (name == "absolute" and a.dtype.kind == "i")
    if may_overflow and (is_python or w.watches_overflow):
        first = a if name in _OVERFLOWING else literal(0, a.dtype)
        result, overflows = w.with_overflow(_OVERFLOWING.get(name, "sub"), first, b)
        w.bail_if(overflows)
        if name != "absolute":
            return (result,)
    if name in _DIVISIONS and a.dtype == int64 and w.bounds_of(b)[1] > 0 and known_integer(b) is None:
        # A negative divisor is rare, and without one the code is much shorter.
        w.bail_if(w.binary("icmp slt", b, integer(1)))
        result = compute(w, name, (a,), (w.apply(UOp.maximum, b, integer(1)),))[0]
        return (w.bounded(result, 0, w.bounds_of(b)[1] - 1) if name == "remainder" else result,)
    if name in _DIVISIONS:
        _bail_at_bad_divisor(w, *operands)
    results = compute(w, name, *operands)
    if is_python and name.endswith("shift"):
        bail_outside(w, b, 0, 63)
        if name == "left_shift":
            w.bail_if(w.binary("icmp ne", compute(w, "right_shift", results, (b,))[0], a))
    return results


def _on_floats(w: Writer, name: str, operands: list[Parts], known: Any, has_python: bool, has_numpy: bool) -> Parts:
    if name == "divide" and known and math.frexp(known)[0] == 0.5 and 2.0**-14 <= known <= 2.0**14:
        dtype = np.dtype(operands[0][0].dtype.name)
        name, operands = "multiply", [operands[0], w.literal_of(1 / known, dtype)]
    elif name == "divide" and has_python and not known:
        _bail_at_bad_divisor(w, *operands)
    result = compute(w, name, *operands)
    if name in _DIVISIONS:
        w.suspect((*result, *operands[1]), is_fault=True)
    elif name in _PROPAGATING and (has_numpy or len(result) == 2):
        absorbed = [part for parts in operands[: _PROPAGATING[name]] for part in parts]
        w.suspect(result, is_fault=len(result) == 2, absorbs=absorbed)
    return result


def _power(w: Writer, a: Number, b: Number, dtype: DType, is_python: bool) -> Parts | None:
    if dtype.kind == "i" and is_python and b.known in (2, 3, 4):
        result = base = converted(w, a, dtype)
        for _ in range(b.known - 1):
            result = _on_integers(w, "multiply", [result, base], is_python)
        return result
    if dtype.kind == "c" and a.kinds == (complex,) and b.kinds == (int,) and b.known == 2:
        if not _multiplies_complex_plainly(complex):
            return None
        result = compute(w, "multiply", w.literal_of(1, dtype), compute(w, "square", a.parts[dtype]))
    elif dtype.char not in "fd" or not libraries.are_held():
        return None
    elif b.known == 2:
        result = compute(w, "square", converted(w, a, dtype))
    else:
        return _call_in_c(w, "pow", *converted(w, a, dtype), *converted(w, b, dtype))
    w.suspect(result, is_fault=True)
    return result


def _python_dtype(name: str, case: tuple[type, ...], result: type) -> DType:
    if name in _COMPARISONS or name == "absolute":
        return np.result_type(*case) if name != "absolute" or case != (bool,) else INT64
    return np.dtype(result)


def _plan_of(name: str, case: tuple[type, ...], known: Sequence[Any]) -> tuple[type, tuple[DType, ...] | None]:
    """The class of the result, and the dtypes that the operands are computed in, if they are at all."""
    if name == "invert" and case == (bool,):
        raise Unsupported("it inverts a bool")
    # A literal could be one at which the operation fails, or takes very long.
    examples = [
        example_of(kind, -1 if name == "power" and type(x) is int and x < 0 else None)
        for kind, x in zip(case, known, strict=True)
    ]
    result = type(tried(calls.python_operator(name), *examples))
    if result not in calls.NUMBERS:
        raise Unsupported(f"it gives a {result.__name__}")
    if all(kind in calls.PYTHON_NUMBERS for kind in case):
        return result, (_python_dtype(name, case, result),) * len(case)
    types = [kind if kind in calls.PYTHON_NUMBERS else np.dtype(kind) for kind in case]
    operation = calls.operation_for(OPERATIONS[name], types)
    if operation is None or operation.signature.result != np.dtype(result):
        return result, (np.dtype(result),) * 2 if name == "power" and np.dtype(result).kind == "f" else None
    return result, operation.signature.inputs


def _natively(
    w: Writer, name: str, cases: list[Any], operands: Sequence[Number], types: Sequence[DType]
) -> Parts | None:
    are_python = [all(kind in calls.PYTHON_NUMBERS for kind in case) for case in cases]
    has_python, dtype = any(are_python), types[0]
    if name == "power":
        return _power(w, operands[0], operands[1], dtype, all(are_python))
    if dtype.kind == "c":
        if name == "absolute" and libraries.are_held():
            return _call_in_c(w, "hypot", *operands[0].parts[dtype])
        is_mixed = any(x.dtype.kind != "c" for x in operands) and any(complex in case for case in cases)
        is_fused = name == "multiply" and not all(map(_multiplies_complex_plainly, (complex, dtype.type)))
        # Python 3.14 no longer makes the real operand complex.
        if name not in _IN_COMPLEX or is_fused or (is_mixed and sys.version_info >= (3, 14)):
            return None
    if dtype.itemsize == 2 and dtype.kind == "f" and name in _DIVISIONS:
        return None
    is_exact = (name in _COMPARISONS and any(int in case for case in cases)) or (name == "divide" and has_python)
    values = [converted(w, x, each, is_exact=is_exact) for x, each in zip(operands, types, strict=True)]
    if dtype.kind in "iu":
        return _on_integers(w, name, values, has_python)
    known = operands[-1].known if dtype.kind == "f" else None
    return _on_floats(w, name, values, known, has_python, not all(are_python))


def operate(w: Writer, name: str, operands: Sequence[Number]) -> Number:
    """Python's operator for the row of that name."""
    w.effort += _SCALAR_SECONDS
    plan = functools.cache(lambda *case: _plan_of(name, case, [x.known for x in operands]))

    def key(*case: type) -> Any:
        result, types = plan(*case)
        return np.dtype(result).name, types[0].name if types else None

    def write(cases: list[tuple[type, ...]], *narrowed: Number) -> Number:
        kind, types = plan(*cases[0])
        parts = types and _natively(w, name, cases, narrowed, types)
        if not parts:
            result: Number = in_python(w, calls.python_operator(name), narrowed, {}, lambda *case: plan(*case)[0])
            return result
        others = [case for case in cases if plan(*case)[0] is not kind]
        if not others:
            return Number.of(kind, parts)
        return chosen(w, matches(w, narrowed, others), Number.of(plan(*others[0])[0], parts), Number.of(kind, parts))

    made: Number = by_cases(w, operands, key, write)
    return made


def in_python(
    w: Writer, function: Any, arguments: Sequence[Any], named: dict[str, Any], kind_for: Callable[..., Any]
) -> Any:
    """Calls the real function, whose result should have the kind that `kind_for` gives for those of the numbers."""
    w.effort += 4 * _SCALAR_SECONDS

    def write(cases: list[tuple[type, ...]], *operands: Any) -> Any:
        return w.service("call_python", operands, kind_for(*cases[0]), function, tuple(named))

    return by_cases(w, [*arguments, *named.values()], lambda *case: case, write)


def apply_ufunc(w: Writer, name: str, operands: Sequence[Number]) -> Number | None:
    """None unless it is ours for all their kinds."""
    row = calls.row_of(name)
    if row is None or row.arity != len(operands) or name in ("where", "power"):
        return None

    def plan(*case: type) -> Any:
        return calls.operation_for(row, [kind if kind in calls.PYTHON_NUMBERS else np.dtype(kind) for kind in case])

    def write(cases: list[tuple[type, ...]], *narrowed: Number) -> Number:
        operation = plan(*cases[0])
        values = [converted(w, x, dtype) for x, dtype in zip(narrowed, operation.signature.inputs, strict=True)]
        return Number.of(operation.signature.result.type, element(w, operation, values))

    if not all(plan(*case) for case in itertools.product(*(x.kinds for x in operands))):
        return None
    w.effort += 8 * _SCALAR_SECONDS
    made: Number = by_cases(w, operands, lambda *case: str(plan(*case).signature), write)
    return made


def apply_function(w: Writer, name: str, function: Any, x: Number) -> Number | None:
    """For a function of one number in `math` or the builtins, or a class. None leaves it to Python."""
    w.effort += _SCALAR_SECONDS
    short = name.removeprefix("math.")
    if function in calls.NUMBERS and name != "int":
        is_lossy = np.dtype(function).kind not in "cb" and any(dtype.kind == "c" for dtype in x.parts)
        return None if is_lossy else Number.of(function, to_dtype(w, x, np.dtype(function)))
    if any(dtype.kind == "c" for dtype in x.parts):
        return None
    if name == "int":
        return Number.of(int, to_dtype(w, x, INT64))
    if name in _ROUNDINGS and all(kind in (float, np.float64) for kind in x.kinds):
        return Number.of(int, _truncated(w, compute(w, _ROUNDINGS[name], x.parts[FLOAT64]), FLOAT64, INT64))
    if name == f"math.{short}" and short in _EXACT_IN_MATH:
        result = compute(w, _EXACT_IN_MATH[short], to_dtype(w, x, FLOAT64))
        w.suspect(result if short == "sqrt" else (), is_fault=True)
        return Number.of(bool if short.startswith("is") else float, result)
    if name == f"math.{short}" and short in _AS_IN_C and libraries.are_held():
        return Number.of(float, _call_in_c(w, short, *to_dtype(w, x, FLOAT64)))
    return None
