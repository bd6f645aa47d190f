"""Lists what a function reads: each variable, with the attributes and constant indices that follow it.

It works on bytecode, because a function typed at a prompt or sent to a worker has no source. A pattern that is not
recognised counts as a use of the whole value, which is the safe side.
"""

from __future__ import annotations

import dis
import enum
import functools
import types
from collections.abc import Iterator, Sequence
from operator import getitem
from typing import Any, NamedTuple, TypeAlias

# A function of a value and a key, such as `getattr`, and that key.
Lookup: TypeAlias = tuple[Any, Any]

_MOST_FUNCTIONS = 1024
_SILENT = ("EXTENDED_ARG", "NOP", "NOT_TAKEN", "PRECALL", "PUSH_NULL", "LOAD_FAST_AND_CLEAR")
_KINDS = {
    **dict.fromkeys(("LOAD_GLOBAL", "LOAD_NAME"), "global"),
    **dict.fromkeys(("LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF"), "variable"),
    **dict.fromkeys(("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"), "attribute"),
    **dict.fromkeys(("LOAD_CONST", "LOAD_SMALL_INT"), "constant"),
    **dict.fromkeys(("STORE_GLOBAL", "STORE_DEREF"), "store"),
    "IMPORT_NAME": "module",
    "BINARY_SUBSCR": "item",
}
# What follows an object in `a.b = ...`, `a[0] = ...`, `a.b += ...`, `a[0] += ...` and `a += 1`.
_WRITES = (
    ("STORE_ATTR",),
    ("constant", "STORE_SUBSCR"),
    ("COPY", "attribute"),
    ("constant", "COPY", "COPY"),
    ("constant", "update", "store"),
)
_TRACED_TYPES = ("int", "float", "complex", "ndarray", "np", "numpy")


class Purpose(enum.Enum):
    VALUE = enum.auto()
    CALL = enum.auto()
    FORM = enum.auto()  # `len(a)`, `a is None` or `hasattr(a, name)`, which do not look at an array's elements.
    TYPE_TEST = enum.auto()  # `type(a) is float`, or the like.


class Use(NamedTuple):
    scope: str  # "global", "variable" (of the function or its closure), "module" (which it imports) or "unknown".
    name: str
    steps: tuple[Lookup, ...] = ()
    purpose: Purpose = Purpose.VALUE
    arguments: tuple[Any, ...] | None = None  # Those of a call, if they are all constants.


class _Token(NamedTuple):
    kind: str
    value: Any = None


def _tokens(code: types.CodeType) -> Iterator[_Token]:
    """The instructions, without the differences between versions of Python."""
    cells = (*code.co_cellvars, *code.co_freevars)
    for instruction in dis.get_instructions(code):
        op, value = instruction.opname, instruction.argval
        if op in _SILENT:
            continue
        if "LOAD_FAST" in op:
            names = value if isinstance(value, tuple) else (value,)
            for position, name in enumerate(names):
                is_read = name not in cells and not (position == 0 and op.startswith("STORE"))
                yield _Token("variable" if is_read else op, name)
        elif op == "BINARY_OP" and instruction.argrepr == "[]":
            yield _Token("item")
        elif op == "BINARY_OP" and instruction.argrepr.endswith("="):
            yield _Token("update")
        else:
            yield _Token(_KINDS.get(op, op), value)
            if op == "LOAD_METHOD" or (op == "LOAD_ATTR" and "NULL|self" in instruction.argrepr):
                yield _Token("method")


def _begins(tokens: Sequence[_Token], start: int, *kinds: str) -> bool:
    return tuple(token.kind for token in tokens[start : start + len(kinds)]) == kinds


def _steps(tokens: Sequence[_Token], start: int) -> tuple[tuple[Lookup, ...], int]:
    """The attributes and constant indices that begin at `start`, and where they end."""
    steps: list[Lookup] = []
    while True:
        if _begins(tokens, start, "attribute"):
            steps.append((getattr, tokens[start].value))
            start += 1
        elif _begins(tokens, start, "constant", "item"):
            steps.append((getitem, tokens[start].value))
            start += 2
        else:
            return tuple(steps), start


def _purpose(tokens: Sequence[_Token], start: int, end: int) -> tuple[Purpose, tuple[Any, ...] | None]:
    """What is done with the value that ``tokens[start:end]`` load, and the constants that it is called with."""
    is_method = tokens[end].kind == "method"
    first = last = end + is_method
    while tokens[last].kind == "constant":
        last += 1
    if tokens[last] == ("CALL", last - first):
        return Purpose.CALL, tuple(token.value for token in tokens[first:last])
    if is_method:
        return Purpose.CALL, None
    caller = tokens[start - 1] if tokens[end] == ("CALL", 1) else None
    if caller == ("global", "type") and tokens[end + 1].kind == "global" and tokens[end + 1].value in _TRACED_TYPES:
        return Purpose.TYPE_TEST, None
    tests_for_none = tokens[end].kind.endswith("_NONE") or _begins(tokens, end, "constant", "IS_OP")
    return (Purpose.FORM if tests_for_none or caller == ("global", "len") else Purpose.VALUE), None


def _computes_a_name(tokens: Sequence[_Token]) -> bool:
    """Whether there is a `getattr` other than ``getattr(a.b, "name")``, with at most a constant for its default."""
    for position, (kind, value) in enumerate(tokens):
        if kind in ("global", "attribute") and value == "getattr":
            _, end = _steps(tokens, position + 2)
            if not (_begins(tokens, end, "constant", "CALL") or _begins(tokens, end, "constant", "constant", "CALL")):
                return True
    return False


def _uses(code: types.CodeType, visible: frozenset[str]) -> Iterator[Use]:
    tokens = list(_tokens(code))
    start = 0
    while start < len(tokens):
        kind, name = tokens[start]
        if kind not in ("global", "variable", "module", "attribute"):
            start += 1
            continue
        steps, end = _steps(tokens, start if kind == "attribute" else start + 1)
        if any(_begins(tokens, end, *write) for write in _WRITES):
            end += 2 * _begins(tokens, end, "COPY", "attribute")
        elif kind == "module":
            yield Use(kind, name)
            yield Use("unknown", "", steps)
        else:
            is_known = kind == "global" or (kind == "variable" and name in visible)
            yield Use(kind if is_known else "unknown", name if is_known else "", steps, *_purpose(tokens, start, end))
        start = end
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _uses(constant, visible.intersection(constant.co_freevars))
        elif isinstance(constant, str) and constant.isidentifier() and "getattr" in code.co_names:
            yield Use("unknown", "", ((getattr, constant),))
    if {"vars", "asdict", "astuple"}.intersection(code.co_names) or _computes_a_name(tokens):
        yield Use("unknown", "", ((getattr, "__dict__"),))
    elif {"getattr", "hasattr"}.intersection(code.co_names):
        yield Use("unknown", "", ((getattr, "__dict__"),), Purpose.FORM)


@functools.lru_cache(maxsize=_MOST_FUNCTIONS)
def uses_in(code: types.CodeType) -> tuple[Use, ...]:
    """The reads of `code` and of the functions defined in it. What is only written to or counted up is left out."""
    return tuple(dict.fromkeys(_uses(code, frozenset((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))))
