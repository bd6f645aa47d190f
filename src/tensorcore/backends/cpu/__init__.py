"""The backends that run in this process.

A formula runs as a `chain` of built kernels, or is `compiled` if it is a fused function's and llvmlite is installed.
`program` lays a graph's stages out for the binding, which runs them all without Python.
"""
