"""The one set of rules for the types that a call computes in and gives. The binding remembers their answers."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from tensorcore.spec import dtypes
from tensorcore.spec.dtypes import ELEMENT_TYPES, KINDS, DType, UnsupportedError, kind_of, name_of
from tensorcore.spec.elementwise import Compute, Elementwise, Result
from tensorcore.spec.reductions import Reduction, State, Taken, Widening

# An operand's dtype; or for a Python number, which has a kind but no precision (NEP 50), its class.
OperandType: TypeAlias = DType | type

BOOL, INT8, UINT8, INT64, UINT64 = map(np.dtype, ("?", "i1", "u1", "i8", "u8"))
FLOAT16, FLOAT64, COMPLEX64 = map(np.dtype, ("f2", "f8", "c8"))
_SETTLED_RESULTS = {Result.BOOL: BOOL, Result.UINT8: UINT8}
_LOWEST_KIND: dict[type, str] = {bool: "b", int: "u", float: "f", complex: "c"}


class Signature(NamedTuple):
    """The types to which an elementwise operation's operands are cast, and that of its result."""

    inputs: tuple[DType, ...]
    result: DType


@functools.cache
def _ancestors(name: str) -> frozenset[str]:
    return frozenset({name}).union(*map(_ancestors, ELEMENT_TYPES[name].parents))


def _least_above(*given: DType) -> DType:
    shared = [ELEMENT_TYPES[name] for name in frozenset.intersection(*(_ancestors(name_of(x)) for x in given))]
    return dtypes.dtype_named(min(shared, key=lambda row: (KINDS.index(row.kind), row.bits)).name)


def holds(dtype: DType, number: type) -> bool:
    """Whether a Python number of this class takes `dtype` without promoting it."""
    return KINDS.index(kind_of(dtype)) >= KINDS.index(_LOWEST_KIND[number])


def promote(types: Iterable[OperandType], in_turn: bool = False) -> DType:
    """The common type of arrays and Python numbers. Taken `in_turn`, as separate steps take them, it may be wider."""
    given = list(types)
    numbers = [kind for kind in given if isinstance(kind, type)]
    arrays = [kind for kind in given if not isinstance(kind, type)] or [np.dtype(numbers[0])]
    common = functools.reduce(_least_above, arrays) if in_turn else _least_above(*arrays)
    for number in numbers:
        if not holds(common, number):
            common = _least_above(common, COMPLEX64) if kind_of(common) == "f" else np.dtype(number)
    return common


def check_cast(operation: str, what: str, source: DType, target: DType) -> None:
    """Raise a TypeError unless NumPy's ``same_kind`` rule allows the cast. 128-bit integers mix only with integers."""
    allowed = KINDS.index(kind_of(source)) <= KINDS.index(kind_of(target))
    if not allowed or (dtypes.is_storage_only(source) and not dtypes.is_storage_only(target)):
        raise UnsupportedError(
            f"{operation}: cannot cast {what} from {name_of(source)} to {name_of(target)} by the 'same_kind' rule"
        )


def arithmetic_type(operation: str, dtype: DTypeLike) -> DType:
    """As `element_type`, for what is no reduction."""
    found = dtypes.element_type(operation, dtype)
    if dtypes.is_storage_only(found):
        raise UnsupportedError(f"{operation}: {name_of(found)} is for storage and plain reductions only")
    return found


def compute_type(operation: str, types: Sequence[OperandType], dtype: DTypeLike | None, in_turn: bool = False) -> DType:
    """`dtype` if the operands can be cast to it; without one, their common type."""
    types = [kind if isinstance(kind, type) else arithmetic_type(operation, kind) for kind in types]
    if dtype is None:
        return promote(types, in_turn)
    requested = arithmetic_type(operation, dtype)
    for kind in types:
        if not isinstance(kind, type):
            check_cast(operation, "an operand", kind, requested)
        elif not holds(requested, kind):
            raise UnsupportedError(
                f"{operation}: cannot cast a Python {kind.__name__} to {requested} by the 'same_kind' rule"
            )
    return requested


def _raised(rule: Compute, common: DType, types: Sequence[OperandType]) -> DType:
    """What an operation with this rule computes in, when its operands' common type is bool or an integer."""
    if rule is Compute.FLOAT64:
        return FLOAT64
    if rule is Compute.LEAST_FLOAT:
        # Each operand needs only to fit by itself, so int8 and uint8 meet in float16.
        arrays = [kind for kind in types if not isinstance(kind, type)]
        return promote([FLOAT16, *(arrays if len(arrays) == len(types) else [common])])
    return INT8 if rule is Compute.BOOL_AS_INT8 and common == BOOL else common


def signature_for(row: Elementwise, compute: DType) -> Signature:
    inputs = (compute,) * row.arity
    if row.compute is Compute.CHOICE:
        inputs = (BOOL, *inputs[1:])
    results = {Result.SAME: compute, Result.REAL: dtypes.real_part_of(compute), **_SETTLED_RESULTS}
    return Signature(inputs, results[row.result])


def signatures_of(row: Elementwise, types: Iterable[DType]) -> list[Signature]:
    """All that `resolve` can answer with one of `types` to compute in."""
    found = [signature_for(row, dtype) for dtype in types if kind_of(dtype) in row.kinds]
    if row.compute is Compute.BY_VALUE:
        found += [Signature((INT64, UINT64), BOOL), Signature((UINT64, INT64), BOOL)]
    return found


def resolve(operation: str, row: Elementwise, types: Sequence[OperandType], dtype: DTypeLike | None) -> Signature:
    """The signature of a call to `row`. Errors name the public `operation`."""
    if dtype is not None and (settled := _SETTLED_RESULTS.get(row.result)) is not None:
        if np.dtype(dtype) != settled:
            raise UnsupportedError(f"{operation}: the result is {settled}, so dtype cannot be {np.dtype(dtype)}")
        dtype = None
    if row.compute is Compute.CHOICE:
        compute_type(operation, types[:1], None)
        types = types[1:]
    compute = compute_type(operation, types, dtype)
    if row.compute is Compute.TRUTH:
        return signature_for(row, BOOL)
    if dtype is None and not dtypes.is_inexact(compute):
        compute = _raised(row.compute, compute, types)
    arrays = [kind_of(kind) for kind in types if not isinstance(kind, type)]
    if row.compute is Compute.BY_VALUE and kind_of(compute) == "f" and sorted(arrays) == ["i", "u"]:
        return Signature(tuple(INT64 if kind == "i" else UINT64 for kind in arrays), BOOL)
    if kind_of(compute) not in row.kinds:
        raise UnsupportedError(f"{operation} is not supported for {name_of(compute)}; {_remedy(row, compute, dtype)}")
    return signature_for(row, compute)


def _remedy(row: Elementwise, compute: DType, dtype: DTypeLike | None) -> str:
    if dtype is not None and not dtypes.is_inexact(compute) and "f" in row.kinds and compute != BOOL:
        return "its result is no integer, so pass a floating dtype"
    if compute == BOOL:
        return "use a logical operation, or pass an integer dtype"
    # A cast would drop the imaginary parts, so it is no way out for a complex value.
    return "use NumPy for complex values" if kind_of(compute) == "c" else "convert the values with astype"


def resolve_reduction(row: Reduction, source: DType, dtype: DTypeLike | None) -> tuple[DType, DType]:
    """The type that a reduction computes in, and that of its result."""
    compute = source = dtypes.element_type(row.name, source)
    if row.is_statistic:
        arithmetic_type(row.name, source)
    is_narrow = not dtypes.is_inexact(source) and not dtypes.is_storage_only(source)
    if dtype is not None:
        if not row.takes_dtype:
            raise UnsupportedError(f"{row.name}: takes no dtype, because its result's type is settled")
        compute = dtypes.element_type(row.name, dtype)
        check_cast(row.name, "the values", source, compute)
    elif row.widening is Widening.TO_BOOL:
        arithmetic_type(row.name, source)
        compute = BOOL
    elif is_narrow and row.widening is Widening.TO_FLOAT64:
        compute = FLOAT64
    elif is_narrow and row.widening is Widening.TO_64_BITS:
        compute = UINT64 if kind_of(source) == "u" else INT64
    finds_position = row.state is State.POSITION
    if kind_of(compute) not in row.kinds or (finds_position and dtypes.is_storage_only(compute)):
        raise UnsupportedError(f"{row.name}: cannot be computed in {name_of(compute)}")
    if row.taken is not Taken.VALUE and dtype is None:
        return compute, dtypes.real_part_of(compute)
    return compute, INT64 if finds_position else compute
