"""Splits a kernel over stacks of buffers into one kernel for each device."""

from __future__ import annotations

from tensorcore.ir.dtypes import void
from tensorcore.ir.graph import buffer_on, buffers_of, device_count, substitute, walk
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import BUFFERS, Op


def split_devices(kernel: UOp) -> list[UOp]:
    """Each device's kernel, with only the sources that it uses. A kernel with no stack stays as it is."""
    if not any(node.op is Op.MSTACK for node in walk([kernel])):
        return [kernel]
    declared = [leaf for source in kernel.src[1:] for leaf in buffers_of(source)]
    buffers = [node for node in walk(kernel.src[:1], lambda node: node.op not in BUFFERS) if node.op in BUFFERS]
    kernels = []
    for device in range(device_count(kernel)):
        ast = substitute(kernel.src[0], {buffer: buffer_on(buffer, device) for buffer in buffers})
        used = set(walk([ast]))
        kernels.append(UOp(Op.KERNEL, void, (ast, *(leaf for leaf in declared if leaf in used))))
    return kernels
