"""The bodies of the elementwise operations, which the rows of `spec/operations.py` name.

A body is plain arithmetic on nodes of any vector width. Every step is correctly rounded and no lane sees another, so it
gives the same bits in a built kernel, in a fused function and on a GPU. The only branch is `node.rarely`, which keeps
the work for unusual arguments out of the loop.

A rounded function reduces its argument to a short interval, evaluates a polynomial there, and undoes the reduction.
In float64 it carries the errors that matter along in `pairs`. float32 is allowed 3 ULP, and mostly does without.
Angles of any size are reduced exactly. tools/check_float32.py checks the functions of one argument on every float32.

A function of one argument that rises must not fall on a grid of a million points, nor where it levels off. Between
neighbouring floats it may step back by a last bit, and so may `logaddexp` where its operands are nearly equal.
"""
