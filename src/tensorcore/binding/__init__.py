"""Translates between Python's objects and the native library. `tensorcore._kernels` is its interface."""
