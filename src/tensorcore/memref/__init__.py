"""MLIR's memory descriptor, for passing arrays to compiled kernels and taking their results."""

from tensorcore.memref.descriptor import MemRef

__all__ = ["MemRef"]
