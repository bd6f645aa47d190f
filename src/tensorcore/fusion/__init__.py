"""`fuse`: NumPy-style functions compiled into few passes over memory.

The first half knows no device. `tracer` runs the user's function on stand-ins, `recorder` applies NumPy's promotion
and writes a `graph`, `stages` cuts that into formulas, and `lowering` spells a formula in the IR. The second half is
the CPU's: `routines` finds what the formulas share, `kernel` compiles them, and `program` hands the stages to the
binding, which runs them. `sharded` runs them on a pool's workers instead, and `gpu` on a GPU.

`survey` guards what a function takes from outside, which it finds in its `bytecode`, so that no trace goes stale.
"""

from tensorcore.fusion.error_function import erf
from tensorcore.fusion.function import fuse

__all__ = ["erf", "fuse"]

erf.__module__ = fuse.__module__ = "tensorcore"
