"""MLIR's memory descriptor, for passing arrays to compiled kernels and taking their results."""
