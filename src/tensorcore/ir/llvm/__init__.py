"""Kernels as LLVM IR, and that as machine code for the host CPU."""
