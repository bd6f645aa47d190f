"""The public functions' signatures and docstrings."""

from __future__ import annotations

import re
import textwrap

from tensorcore.spec.elementwise import Elementwise, Result
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS, Reduction, State

_BACKEND = "backend: str | Backend | None = None"
_DTYPE = "dtype: DTypeLike | None = None"
_OUT_MEANS = (
    "out : array, optional\n    Receives the result, cast by the ``same_kind`` rule. It may overlap the operands."
)
_BACKEND_MEANS = "backend : str or backend, optional"


def _definition(
    row: Elementwise | Reduction, parameters: list[str], summary: str, meanings: list[str], body: str
) -> str:
    arguments, printed = row.example
    sections = [textwrap.fill(summary, 113), "\n".join(["Parameters", "-" * 10, *meanings, _BACKEND_MEANS])]
    sections.append(f"Examples\n--------\n>>> tc.{row.name}({arguments})\n{printed}")
    docstring = textwrap.indent('"""' + "\n\n".join(sections) + '\n"""', "    ")
    decorator = "elementwise.elementwise" if isinstance(row, Elementwise) else "reductions.reduction"
    listed = "".join(f"    {parameter},\n" for parameter in (*parameters, _BACKEND))
    return f'@{decorator}("{row.name}")\ndef {row.name}(\n{listed}) -> Any:\n{docstring}\n    return {body}\n'


def _elementwise(row: Elementwise) -> str:
    parameters = [*(f"{name}: Any" for name in row.parameters), "out: Any = None", "*", _DTYPE]
    bound = " It is within {:g} ULP in float32 and {:g} in float64.".format(*row.error) if row.error else ""
    operands = f"{', '.join(row.parameters)} : array_like"
    if row.arity > 1:
        operands += "\n    They broadcast and promote as in NumPy."
    settled = {Result.BOOL: "Only bool.", Result.UINT8: "Only uint8."}
    dtype = settled.get(row.result, "The type to compute in. The operands are cast to it block by block.")
    meanings = [operands, _OUT_MEANS, f"dtype : dtype, optional\n    {dtype}"]
    body = (
        f'elementwise.apply("{row.name}", OPERATIONS["{row.name}"], [{", ".join(row.parameters)}], out, dtype, backend)'
    )
    return _definition(row, parameters, row.summary + bound, meanings, body)


def _reduction(row: Reduction) -> str:
    if row.state is State.POSITION:
        parameters = ["x: Any", "axis: SupportsIndex | None = None"]
        meanings = ["x : array_like", "axis : int, optional\n    By default, the index is into the flattened array."]
    else:
        parameters = ["x: Any", "axis: Axes = None"]
        meanings = ["x : array_like", "axis : int or tuple of ints, optional\n    The axes to reduce; all by default."]
    if row.takes_dtype:
        parameters.append(_DTYPE)
        meanings.append("dtype : dtype, optional\n    The type to compute in and return. By default, NumPy's.")
    parameters.append("out: Any = None")
    meanings.append(_OUT_MEANS)
    if row.takes_ddof:
        parameters.append("ddof: float = 0")
        meanings.append("ddof, correction : number, optional\n    The divisor is the count less this.")
    parameters.append("keepdims: bool = False")
    meanings.append("keepdims : bool\n    Keep the reduced axes, with length one.")
    # As in NumPy, `where` may be given by position only after `initial`.
    if row.takes_initial:
        parameters += ["initial: Any = None", "where: Any = True", "*"]
        meanings.append("initial : scalar, optional\n    One more value, which joins each result last.")
    else:
        parameters += ["*", "where: Any = True"] if row.state is State.VALUE else ["*"]
    if row.state is State.VALUE:
        meanings.append("where : array_like of bool, optional\n    Which values count. It broadcasts to `x`.")
    if row.takes_ddof:
        parameters += ["mean: Any = None", "correction: float | None = None"]
        meanings.append("mean : array_like, optional\n    The mean, if it is known. It broadcasts to `x`.")
    names = [parameter.partition(":")[0] for parameter in parameters]
    options = "".join(f", {name}={name}" for name in names if name not in ("x", "axis", "out", "keepdims", "*"))
    body = f'reductions.apply(\n        REDUCTIONS["{row.name}"], x, axis, out, keepdims, backend{options}\n    )'
    return _definition(row, parameters, row.summary, meanings, body.replace(", dtype=dtype", ",\n        dtype=dtype"))


def module() -> str:
    operations = [row for row in OPERATIONS.values() if row.summary]
    reductions = [row for row in REDUCTIONS.values() if row.summary]
    names = [*(name for row in operations for name in row.public_names), *(row.name for row in reductions)]
    # As ruff sorts them, with log2 before log10.
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(3), name))
    listed = "".join(f'    "{name}",\n' for name in names)
    by_hand = [row for row in operations if row.written_in]
    generated = [row for row in operations if not row.written_in]
    definitions = "\n\n".join([*map(_elementwise, generated), *map(_reduction, reductions)])
    imports = "".join(f"from tensorcore.ops.{row.written_in} import {row.name}\n" for row in by_hand)
    aliases = "".join(f"{alias} = {row.name}\n" for row in operations for alias in row.aliases)
    return f'''\
"""The public functions that have a row in a table."""

from __future__ import annotations

from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from tensorcore.backends.protocol import Axes, Backend
from tensorcore.ops import elementwise, reductions
{imports}from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS

__all__ = [
{listed}]


{definitions}

{aliases}'''
