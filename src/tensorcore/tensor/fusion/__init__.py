"""`fuse`: NumPy-style functions, run in few passes over memory.

`tracer` runs the user's function on stand-ins to record a graph, which `function` keeps and hands to a backend.
`survey` guards what the function takes from outside, which it finds in its `bytecode`, so that no trace goes stale.
"""

from tensorcore.tensor.fusion.function import fuse

__all__ = ["fuse"]

fuse.__module__ = "tensorcore"
