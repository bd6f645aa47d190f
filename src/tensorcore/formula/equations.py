"""Says of each contraction which axes go together. Only the operands' numbers of axes count, not their lengths."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.lib.array_utils import normalize_axis_index

from tensorcore.spec.dtypes import Shape
from tensorcore.spec.refusals import bad_type, bad_value

_MOST_LABELS = 64  # As many as an array may have axes.
# In the order of the numbers that stand for them in lists, which is also that of an implicit result.
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_ELLIPSIS = "..."
_TEXT = (str, bytes)
_MOST_SPELLINGS = 4096
_MOST_OPERANDS = 63  # As in NumPy. The search for a path takes a time that grows as the cube of their number.


class Equation(NamedTuple):
    """Each axis of each operand has a label. The first `kept` labels are the result's axes, and the others are summed.

    `names` say what each label is called in an error. Unless the equation `is_strict`, summed axes broadcast too.
    """

    inputs: tuple[tuple[int, ...], ...]
    kept: int
    names: tuple[str, ...]
    is_strict: bool = False

    def measure(self, operation: str, shapes: Sequence[Shape]) -> Shape:
        """The length of each label."""
        extents: dict[int, int] = {}
        for labels, shape in zip(self.inputs, shapes, strict=True):
            own = dict(zip(labels, shape, strict=True))
            for label, extent in zip(labels, shape, strict=True):
                known = extents.setdefault(label, extent)
                broadcasts = 1 in (known, extent) and not (self.is_strict and label >= self.kept)
                if own[label] != extent or (known != extent and not broadcasts):
                    raise _mismatch(operation, self, shapes, label)
                extents[label] = known if extent == 1 else extent
        return tuple([extents.get(label, 1) for label in range(len(self.names))])


def _numbered(operation: str, inputs: Sequence[Sequence[str]], result: Sequence[str], *, is_strict: bool) -> Equation:
    names = tuple(dict.fromkeys([*result, *(name for term in inputs for name in term)]))
    if len(names) > _MOST_LABELS:
        raise bad_value(f"{operation}: there are {len(names)} different axes, but at most {_MOST_LABELS} are possible")
    return Equation(tuple(tuple(map(names.index, term)) for term in inputs), len(result), names, is_strict)


def _broadcast_names(count: int) -> list[str]:
    return [f"axis {axis} of '...'" for axis in range(-count, 0)]


def _split(term: str, where: str) -> tuple[str, str, str]:
    """The letters before the ellipsis, the ellipsis if there is one, and the letters after it."""
    before, ellipsis, after = (part.replace(" ", "") for part in term.partition(_ELLIPSIS))
    for letter in before + after:
        if letter == ".":
            raise bad_value(f"einsum: {where} has a '.' that is not part of its one ellipsis ('...')")
        if letter not in LETTERS:
            raise bad_value(f"einsum: {where} has the subscript {letter!r}, but subscripts must be letters")
    return before, ellipsis, after


def _operand_names(term: str, position: int, ndim: int) -> list[str]:
    before, ellipsis, after = _split(term, f"operand {position}")
    unnamed = ndim - len(before) - len(after)
    if unnamed < 0 or (unnamed and not ellipsis):
        hint = "; add '...' for the others" if unnamed > 0 else ""
        raise bad_value(f"einsum: operand {position} has {ndim} axes, but its subscripts are {term!r}{hint}")
    return [*map(repr, before), *_broadcast_names(unnamed), *map(repr, after)]


def _result_names(term: str, used: set[str], unnamed: int) -> list[str]:
    before, ellipsis, after = _split(term, "the result")
    letters = before + after
    for letter in letters:
        if letters.count(letter) > 1:
            raise bad_value(f"einsum: the result has the subscript {letter!r} more than once")
        if repr(letter) not in used:
            raise bad_value(f"einsum: the result has the subscript {letter!r}, which no operand has")
    if unnamed and not ellipsis:
        raise bad_value(f"einsum: '...' stands for {unnamed} axes, so the result's subscripts {term!r} need it too")
    return [*map(repr, before), *_broadcast_names(unnamed), *map(repr, after)]


@functools.lru_cache(maxsize=_MOST_SPELLINGS)
def of_einsum(subscripts: str, *ndims: int) -> Equation:
    if len(ndims) > _MOST_OPERANDS:
        raise bad_value(f"einsum: there are {len(ndims)} operands, but at most {_MOST_OPERANDS} are possible")
    left, arrow, right = subscripts.partition("->")
    terms = left.split(",")
    if len(terms) != len(ndims):
        raise bad_value(f"einsum: the subscripts {left!r} are for {len(terms)} operands, but {len(ndims)} are given")
    inputs = [_operand_names(term, k, ndim) for k, (term, ndim) in enumerate(zip(terms, ndims, strict=True))]
    used = {name for term in inputs for name in term}
    unnamed = len(used - set(map(repr, LETTERS)))
    if not arrow:
        right = _ELLIPSIS + "".join(letter for letter in LETTERS if left.count(letter) == 1)
    return _numbered("einsum", inputs, _result_names(right, used, unnamed), is_strict=False)


def _letter(label: Any) -> str:
    if label is Ellipsis:
        return _ELLIPSIS
    if not 0 <= operator.index(label) < len(LETTERS):
        raise bad_value(f"einsum: the subscript {label} is not within the valid range [0, {len(LETTERS)})")
    return LETTERS[operator.index(label)]


@functools.lru_cache(maxsize=_MOST_SPELLINGS, typed=True)
def _spelled(*labels: Any) -> str:
    return "".join(map(_letter, labels))


def with_subscripts(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments of `einsum` as a plain string and the operands, if they came in another form."""
    if arguments and isinstance(arguments[0], _TEXT):
        return (arguments[0].decode() if isinstance(arguments[0], bytes) else str(arguments[0]), *arguments[1:])
    if len(arguments) < 2:
        raise bad_value("einsum: give the subscripts and the operands, or each operand and its list of subscripts")
    try:
        subscripts = ",".join(itertools.starmap(_spelled, arguments[1::2]))
        if len(arguments) % 2:
            subscripts += "->" + _spelled(*arguments[-1])
    except TypeError:
        raise bad_type("einsum: the subscripts must be one string, or lists of integers and ...") from None
    return (subscripts, *arguments[:-1:2])


def _of_pairs(operation: str, axes: Sequence[Sequence[int]], *ndims: int) -> Equation:
    inputs = [[f"axis {axis} of {name}" for axis in range(ndim)] for name, ndim in zip("ab", ndims, strict=True)]
    result = [name for term, own in zip(inputs, axes, strict=True) for i, name in enumerate(term) if i not in own]
    for left, right in zip(*axes, strict=True):
        inputs[1][right] = inputs[0][left]
    # The summed labels are numbered in the order of the pairs.
    equation = _numbered(operation, [[inputs[0][axis] for axis in axes[0]], *inputs], result, is_strict=True)
    return equation._replace(inputs=equation.inputs[1:])


def _summed_axes(axes: Any) -> tuple[Shape, Shape]:
    """The argument `axes` as the summed axes of each operand."""
    if not hasattr(axes, "__len__") or getattr(axes, "ndim", 1) == 0:
        return tuple(range(-axes, 0)), tuple(range(axes))
    if len(axes) != 2:
        raise bad_value(f"tensordot: axes must be a number or a pair, but is {axes!r}")
    left, right = (tuple(map(operator.index, x)) if hasattr(x, "__len__") else (operator.index(x),) for x in axes)
    return left, right


def of_tensordot(given: Any, *ndims: int) -> Equation:
    axes = _summed_axes(given)
    if len(axes[0]) != len(axes[1]):
        raise bad_value(f"tensordot: shape-mismatch for sum: axes {axes[0]} of a cannot pair with {axes[1]} of b")
    plain = [[normalize_axis_index(i, ndim, "tensordot") for i in own] for own, ndim in zip(axes, ndims, strict=True)]
    if any(len(set(own)) < len(own) for own in plain):
        raise bad_value(f"tensordot: duplicate axes are not allowed, but the axes are {axes}")
    return _of_pairs("tensordot", plain, *ndims)


@functools.cache
def of_inner(*ndims: int) -> Equation:
    return _of_pairs("inner", [[ndim - 1] if all(ndims) else [] for ndim in ndims], *ndims)


@functools.cache
def of_outer(*ndims: int) -> Equation:
    return _of_pairs("outer", [[], []], *ndims)


@functools.cache
def of_vecdot(axis: int, keepdims: bool, *ndims: int) -> Equation:
    if not all(ndims):
        raise bad_value(f"vecdot: operand {ndims.index(0)} is a scalar, so it has no axis to sum over")
    inputs = [_broadcast_names(ndim - 1) for ndim in ndims]
    for term, ndim in zip(inputs, ndims, strict=True):
        term.insert(normalize_axis_index(axis, ndim, "vecdot"), "the summed axis")
    result = _broadcast_names(max(ndims) - 1)
    if keepdims:
        result.insert(normalize_axis_index(axis, max(ndims), "vecdot"), "the axis that keepdims leaves")
    return _numbered("vecdot", inputs, result, is_strict=True)


def _mismatch(operation: str, equation: Equation, shapes: Sequence[Shape], label: int) -> Exception:
    """The error for a label whose axes differ in length."""
    lengths = [
        f"{extent} in operand {position}"
        for position, (labels, shape) in enumerate(zip(equation.inputs, shapes, strict=True))
        for own, extent in zip(labels, shape, strict=True)
        if own == label
    ]
    return bad_value(
        f"{operation}: shape-mismatch for {equation.names[label]}, which has length {' but '.join(lengths)}; "
        f"the shapes are {' and '.join(map(str, shapes))}"
    )
