"""The formula of an eager call."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from tensorcore.formula.graph import live_graph
from tensorcore.formula.recorder import Recorder
from tensorcore.formula.stages import Schedule
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import DType
from tensorcore.spec.elementwise import Elementwise
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.promotion import Signature, signature_for


def formula_of(name: str, row: Elementwise, signature: Signature, literals: Sequence[float] = ()) -> Formula:
    """`row` on inputs, followed by any `literals`. Errors name the public operation `name`."""
    recorder = Recorder((), name)
    inputs = [recorder.argument(dtype, 1) for dtype in signature.inputs[: row.arity - len(literals)]]
    result = recorder.apply(row, signature, [*inputs, *map(recorder.literal, literals)])
    return Schedule(live_graph(recorder.nodes, len(inputs), [result], returns_tuple=False)).stages[0].formula


@functools.cache
def plain_formula(name: str, compute: DType) -> Formula:
    """The operation of that name, for a backend's own use."""
    return formula_of(name, OPERATIONS[name], signature_for(OPERATIONS[name], compute))
