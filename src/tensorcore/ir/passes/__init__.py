"""The compiler's passes, in order. Each keeps a kernel's results, bit for bit.

What reaches a renderer is one device's kernel, with no upcast range, UNROLL, CONTRACT, PTRCAT or WMMA; no arithmetic
on bool or half precision; and no half-precision cast but between float16 and float32. The exception is an operation
in `arithmetic.SUBROUTINES`: any that remains is to be called, and `arithmetic.body_of` gives its body, and that of
a RARE. Likewise, `arithmetic.lower_routine` gives that of a CALL.

No pass folds constants: that is left to LLVM and NVRTC.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from tensorcore.ir.node import UOp
from tensorcore.ir.passes.arithmetic import inline_functions, lower_arithmetic
from tensorcore.ir.passes.devices import split_devices
from tensorcore.ir.passes.expand import expand_unrolled
from tensorcore.ir.passes.memory import join_accesses, merge_accesses
from tensorcore.ir.passes.tiles import lower_wmma
from tensorcore.ir.passes.upcast import upcast_loops

Pass: TypeAlias = Callable[[UOp], UOp | list[UOp]]

PASSES: tuple[Pass, ...] = (
    split_devices,
    upcast_loops,
    expand_unrolled,
    join_accesses,
    merge_accesses,
    lower_wmma,
    inline_functions,
    lower_arithmetic,
)


def lower(kernel: UOp, passes: Sequence[Pass] = PASSES) -> list[UOp]:
    """The kernels, one for each device, that `passes` make of `kernel`."""
    kernels = [kernel]
    for run in passes:
        results = [run(kernel) for kernel in kernels]
        kernels = [part for result in results for part in (result if isinstance(result, list) else [result])]
    return kernels
