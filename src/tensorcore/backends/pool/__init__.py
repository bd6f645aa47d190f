"""Runs requests on the workers of a pool, with the bits of the local call.

`backend.py` is the small interface that `process_pool.py` and `dask_pool.py` implement. All else is written over it:
`remote.py` is an array on one worker, `sharded.py` an array cut across several, `operations.py` decides what runs
where, and `tree.py` with `folds.py` merges partial results in the order of the local kernels.
`waiting.py` says what code that runs on the caller's thread may do, so that Ctrl-C leaves a pool in working order.

A formula travels as plain data, and each worker runs it with the kernels of its own CPU.
"""
