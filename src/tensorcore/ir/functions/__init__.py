"""The bodies of the elementwise operations, which the rows of `spec/operations.py` name.

A body is plain arithmetic on nodes of any vector width. Every step is correctly rounded and nothing branches, so it
gives the same bits in a built kernel, in a fused function and on a GPU.
"""
