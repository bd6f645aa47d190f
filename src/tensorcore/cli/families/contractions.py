"""einsum, its special cases, and correlations."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import tensorcore as tc
from tensorcore.cli.accuracy import error_meter
from tensorcore.cli.samples import draw
from tensorcore.spec.dtypes import Array, Shape

_MOST_ERROR = 4  # Epsilons, relative to the size of the terms.

# Each takes the module that is to compute it. None leaves the order of contraction to NumPy's search.
_WORKLOADS: list[tuple[Callable[..., Any], list[Shape]]] = [
    (lambda m, a: m.einsum("ijk->j", a), [(70, 3, 21)]),
    (lambda m, a, b: m.einsum("ij,ij->i", a, b), [(37, 70), (37, 70)]),
    (lambda m, a, b: m.einsum("ij,ij->j", a, b), [(2100, 19), (2100, 19)]),
    (lambda m, a, b: m.einsum("bij,bjk->bik", a, b), [(50, 3, 3), (50, 3, 3)]),
    (lambda m, a, b, c: m.einsum("ij,ik,ik->k", a, b, c, optimize=["einsum_path", (1, 2), (0, 1)]), [(40, 9)] * 3),
    (lambda m, a, b: m.tensordot(a, b, ([2, 1], [0, 2])), [(6, 15, 19, 4), (19, 7, 15)]),
    (lambda m, a, b: m.inner(a, b), [(4, 5, 70), (70,)]),
    (lambda m, a, b: m.vdot(a, b), [(5000,), (5000,)]),
    (lambda m, a, b: m.vecdot(a, b), [(41, 3), (41, 3)]),
    (lambda m, a, b: m.outer(a, b), [(9,), (33,)]),
    (lambda m, a, v: m.convolve(a, v), [(500,), (20,)]),
    (lambda m, a, v: m.correlate(a, v, "same"), [(70,), (300,)]),
]


def results() -> Iterator[tuple[Array, bool]]:
    for dtype in map(np.dtype, ("float16", "float32", "float64", "complex64", "complex128", "int64")):
        for index, (call, shapes) in enumerate(_WORKLOADS):
            inputs = [draw(dtype, shape, f"contraction {index} {k}") for k, shape in enumerate(shapes)]
            result = call(tc, *inputs)
            if dtype.kind == "i":
                yield result, np.array_equal(result, call(np, *inputs))
            else:
                yield result, error_meter(functools.partial(call, np), inputs)(result) <= _MOST_ERROR
