"""The functions that compiled code knows, by their identity; and which row of our tables an operation comes to."""

from __future__ import annotations

import ast
import builtins
import cmath
import functools
import math
import operator
import os
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tensorcore.accelerator import ufuncs
from tensorcore.accelerator._takeover import Flags
from tensorcore.spec.dtypes import DType
from tensorcore.spec.elementwise import Elementwise
from tensorcore.spec.operations import OPERATIONS, short_cut_of
from tensorcore.spec.promotion import Signature, signature_for

OperandType: TypeAlias = DType | type

PYTHON_NUMBERS = (bool, int, float, complex)
# Of two classes for one dtype, as `long` and `long long` are, only that which our results have.
SCALARS = tuple(
    np.dtype(x).type for x in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "e", "f", "d", "F", "D")
)
NUMBERS = frozenset((*PYTHON_NUMBERS, *SCALARS))

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder", ast.Pow: "power", ast.LShift: "left_shift", ast.RShift: "right_shift",
    ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor", ast.USub: "negative",
    ast.UAdd: "positive", ast.Invert: "invert", ast.Eq: "equal", ast.NotEq: "not_equal", ast.Lt: "less",
    ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal",
}  # fmt: skip

# Functions with no effect but their result, whose only warnings are those of `np.errstate`. Each has the number of
# arguments that it may be given by position, which stops short of `out` and `dtype`.
_PURE_IN_NUMPY = {
    **dict.fromkeys(("zeros_like", "ones_like", "copy", "asarray", "array", "real", "imag", "ravel", "size"), 1),
    **dict.fromkeys(("empty", "empty_like", "eye", "identity", "diag", "round", "around", "sinc"), 1),
    **dict.fromkeys(("sum", "prod", "mean", "max", "min", "amax", "amin", "any", "all", "argmax", "argmin"), 2),
    **dict.fromkeys(("var", "std", "cumsum", "cumprod", "dot", "vdot", "inner", "outer", "flip", "transpose"), 2),
    **dict.fromkeys(("reshape", "concatenate", "stack", "zeros", "ones", "full", "full_like", "searchsorted"), 2),
    **dict.fromkeys(("hstack", "vstack", "column_stack", "count_nonzero", "trace", "linalg.det", "linalg.inv"), 1),
    **dict.fromkeys(("where", "clip", "roll", "diff", "tensordot", "linalg.norm", "arange"), 3),
    "einsum": 8,
    "linalg.solve": 2,
}
PURE_METHODS = {
    **dict.fromkeys(("copy", "conj", "conjugate", "ravel", "flatten", "item"), 0),
    **dict.fromkeys(("sum", "prod", "mean", "max", "min", "any", "all", "argmax", "argmin", "var", "std"), 1),
    **dict.fromkeys(("cumsum", "cumprod", "dot", "astype"), 1),
    **dict.fromkeys(("reshape", "transpose"), 8),
    "clip": 2,
}
_KEYWORDS = frozenset({"axis", "keepdims", "ord", "shift"})
_MAKERS = ("np.zeros", "np.ones", "np.zeros_like", "np.ones_like", "np.empty", "np.empty_like")
_BUILTINS = ("abs", "min", "max", "len", "round", "pow", "divmod", "int", "float", "complex", "bool")
_ITERABLES = ("range", "enumerate", "zip", "reversed")
ALIASES = {"np.amax": "np.max", "np.amin": "np.min", "np.around": "np.round"}


def _is_genuine(function: Any) -> bool:
    """The program may have replaced it before we looked."""
    if type(function) is FunctionType:
        return function.__code__.co_filename.startswith(os.path.dirname(np.__file__))
    if type(function) is type:
        return not function.__flags__ & 1 << 9  # Only a class that was made at run time lives on the heap.
    return type(function) in (BuiltinFunctionType, np.ufunc) or type(function).__name__ == "_ArrayFunctionDispatcher"


@functools.cache
def _names() -> dict[int, tuple[str, Any]]:
    found = {f"np.{name}": operator.attrgetter(name)(np) for name in _PURE_IN_NUMPY}
    found |= {f"np.{x.__name__}": x for x in vars(np).values() if type(x) is np.ufunc and x.nout == 1}
    found |= {f"np.{x.__name__}": x for x in SCALARS}
    found |= {name: getattr(builtins, name) for name in (*_BUILTINS, *_ITERABLES)}
    for module in (math, cmath):
        found |= {f"{module.__name__}.{name}": x for name, x in vars(module).items() if type(x) is BuiltinFunctionType}
    return {
        id(x): (ALIASES.get(name, name), x)
        for name, x in found.items()
        if _is_genuine(x) and x.__name__ == name.rpartition(".")[2]
    }


def name_of(function: Any) -> str | None:
    """Such as "np.sum", "math.exp" or "len"."""
    return _names().get(id(function), [None])[0]


def is_pure(name: str, function: Any, arguments: Sequence[Any], named: dict[str, Any]) -> bool:
    """For a function of `name_of`, or a method such as ".sum", with these examples of its arguments."""
    given = [x for y in (*arguments, *named.values()) for x in (y if type(y) in (tuple, list) else [y])]
    has_arrays = any(type(x) is np.ndarray for x in given)
    is_complex = any(np.iscomplexobj(x) for x in given if isinstance(x, np.ndarray | np.generic | complex))
    if named.keys() - _KEYWORDS - ({"dtype"} if name in _MAKERS else set()) or name in _ITERABLES:
        return False
    if type(function) is np.ufunc:
        return len(arguments) == function.nin and not named
    if name == "np.round" and np.result_type(*given).kind != "f":  # It may give its very argument.
        return False
    if name.startswith("cmath.") or name in ("abs", "complex", "len"):
        return not has_arrays or name in ("abs", "len")
    if not name.startswith(("np.", ".")) or function in SCALARS:
        return not has_arrays and not is_complex
    # These warn of a lost imaginary part, or of a stack.
    if (is_complex and name in (".astype", "np.full_like")) or ("dot" in name and any(np.ndim(x) > 2 for x in given)):
        return False
    return len(arguments) <= (PURE_METHODS[name[1:]] + 1 if name[0] == "." else _PURE_IN_NUMPY[name[3:]])


def python_operator(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(operator, OPERATIONS[name].operator)
    return function


class Operation(NamedTuple):
    """What NumPy's ufunc computes. It takes the first operands alone if a literal exponent has become part of it."""

    row: Elementwise
    signature: Signature
    flags: Flags


def row_name_for(name: str, dtype: DType | None) -> str:
    """For a function whose first argument may be an array of that dtype."""
    if name == "round" and dtype is not None and dtype.kind == "f":
        return "rint"
    return "absolute" if name == "abs" else name


def row_of(name: str) -> Elementwise | None:
    """For the name of a ufunc, `where` or `clip`."""
    row = OPERATIONS.get(name)
    return row if row is not None and (row.in_numpy or name in ("fmax", "fmin")) else None


@functools.lru_cache(maxsize=1024)
def _operation_for(row: Elementwise, types: tuple[OperandType, ...], _classes: tuple[type, ...]) -> Operation | None:
    dtypes = ufuncs.loop_types(ufuncs.target_of(row), tuple(np.dtype(bool) if x is bool else x for x in types))
    if dtypes is None or any(dtype.type not in SCALARS for dtype in dtypes):
        return None
    clips_integers = row.name == "clip" and np.dtype(types[0]).kind in "iu"
    if clips_integers and dtypes[-1].kind == "f" and any(x is int for x in types):
        return None  # NumPy drops a bound that no integer passes, and `minimum` may then choose the other zero.
    signature = ufuncs.signature_of(row, dtypes)
    return None if signature is None else Operation(row, signature, ufuncs.flags_of(row, dtypes))


def operation_for(row: Elementwise, types: Sequence[OperandType]) -> Operation | None:
    """None if the accelerated call would be NumPy's own."""
    # A dtype equals the class of Python number that it holds.
    return _operation_for(row, tuple(types), tuple(map(type, types)))


def short_cut_for(exponent: Any) -> Elementwise | None:
    return short_cut_of(OPERATIONS["power"], exponent, "f")


def power_for(base: DType, kind: type, exponent: Any, is_operator: bool) -> Operation | None:
    """For an array raised to a scalar of the class `kind`, whose value is `exponent` or None if it may vary.

    NumPy's releases differ in when ``**`` calls another ufunc than `power`. So this takes only what they agree on.
    """
    row = OPERATIONS["power"]
    if kind not in (int, float) and (base.kind != "f" or kind is not base.type):
        return None
    if base.kind == "b" or (base.kind != "f" and (kind is not int or exponent not in (2, 3, 4))):
        return None
    if base.kind in "iu" and np.power.resolve_dtypes((base, int, None))[-1].type is not base.type:
        return None  # On Windows a power of `long` is an `int`.
    if base.kind == "c" and not (exponent == 2 and is_operator):
        return None
    if exponent == 0.5 and not (is_operator and kind is float):
        return None
    if (short_cut := short_cut_of(row, exponent, base.kind)) is None:
        return operation_for(row, [base, kind if kind in PYTHON_NUMBERS else base])
    return Operation(short_cut, signature_for(short_cut, base), ufuncs.flags_of(short_cut, (base, base)))


def can_store(source: DType, target: DType) -> bool:
    """Whether our cast is NumPy's for every value, and NumPy would not warn of the types."""
    return target.kind == "b" or "buifc".index(source.kind.replace("i", "u")) <= "buifc".index(target.kind)
