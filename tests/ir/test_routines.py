"""CALL, which only `fuse` builds."""

import numpy as np

from tensorcore import ir
from tensorcore.ir.ops import Op, Routine

VECTOR = ir.float16.vec(4)
V, S = ir.UOp(Op.SCALAR, VECTOR, (), "v"), ir.scalar("s", ir.float16)
ROUTINE = Routine((V, S), (V * S + 1) // 2)


def test_a_call_computes_its_routine(run):
    x = ir.buffer("x", ir.float16)
    value = x.index(0, width=4).load()
    for factor in (S * 2, S):
        value = ir.UOp(Op.CALL, VECTOR, (value, factor), ROUTINE)
    values = np.arange(4, dtype="f2")
    run(ir.kernel([x, S], x.index(0, width=4).store(value)), values, 3)
    assert values.tolist() == [0, 5, 9, 14]
    assert "as 'v', 's' in\n    %0: float16x4 = scalar 'v'" in str(value)
