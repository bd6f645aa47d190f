"""The workloads behind each further digest of ``verify``.

A family's ``results()`` yields each result, and whether it is right. None may hold a NaN, whose bits can differ. Once a
digest is released, its workloads, their order and their inputs must never change.
"""
