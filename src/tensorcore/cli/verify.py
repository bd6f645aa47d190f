"""Check fixed workloads against higher precision, and print a digest of their bits to compare between machines."""

import functools
import hashlib
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import tensorcore as tc
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.cli.accuracy import error_meter
from tensorcore.cli.families import contractions, factorisations, functions, selections, statistics
from tensorcore.cli.samples import draw

_INEXACT = ("float16", "float32", "float64", "complex64", "complex128")
_EXACT = ("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
_MOST_ERROR = 4.0  # Epsilons, relative to the size of the terms.

# Each has a line and a digest of its own, so that the last line can stay as it was first released.
_FAMILIES = {
    "functions": functions.results,
    "contractions": contractions.results,
    "statistics": statistics.results,
    "factorisations": factorisations.results,
    "selections": selections.results,
}


class _Workload(NamedTuple):
    shapes: list[tuple[int, ...]]
    ours: Callable[..., Any]
    reference: Callable[..., Any]


def _shared(name: str, *shapes: tuple[int, ...], **options: Any) -> _Workload:
    """A call that NumPy spells as we do."""
    ours, reference = (functools.partial(getattr(module, name), **options) for module in (tc, np))
    return _Workload(list(shapes), ours, reference)


# The digest is public: these workloads, their order and their inputs must never change. The lengths cross the
# boundaries of lanes, chunks, blocks and spans, and the larger ones are shared between threads.
_WORKLOADS = [
    _shared("matmul", (37, 530), (530, 67)),
    _shared("matmul", (7, 12_500), (12_500, 9)),
    _shared("matmul", (50, 3, 5), (50, 5, 2)),
    _shared("matmul", (19, 2100), (2100,)),
    _shared("matmul", (2100,), (2100, 19)),
    _Workload([(2, 300), (70, 300)], lambda a, b: tc.matmul(a, b.T), lambda a, b: a @ b.T),
    _Workload(
        [(9, 300), (300, 11), (11,)],
        lambda a, b, c: tc.gemm(a, b, c, alpha=a.dtype.type(3), beta=a.dtype.type(5)),
        lambda a, b, c: a.dtype.type(3) * (a @ b) + a.dtype.type(5) * c,
    ),
    _shared("dot", (300_007,), (300_007,)),
    _shared("sum", (1_000_003,)),
    _shared("sum", (5003, 3), axis=0),
    _shared("sum", (1100, 70), axis=0),
    _shared("sum", (300, 13), axis=1),
    _shared("sum", (30, 5, 41), axis=(0, 2)),
    _shared("add", (100, 33), (33,)),
    _shared("multiply", (1001,), (1001,)),
]


def _results(name: str) -> Iterator[tuple[Any, float]]:
    """Each workload's result with its error. For exact types, and for results that are a choice, that is 0 or inf."""
    dtype = np.dtype(name)
    for index, (shapes, ours, reference) in enumerate(_WORKLOADS):
        inputs = [draw(dtype, shape, f"{name} {index} {i}") for i, shape in enumerate(shapes)]
        result = ours(*inputs)
        yield result, error_meter(reference, inputs)(result) if name in _INEXACT else _miss(result, reference(*inputs))
    x = draw(dtype, (301, 70), name)
    for op in ("max", "min", "argmax", "argmin"):
        for axis in (0, 1):
            result = getattr(tc, op)(x, axis)
            yield result, _miss(result, getattr(np, op)(x, axis))
    if name in _INEXACT:
        near_one = 1 + x[:, :40] / 64
        yield (result := tc.mean(x, 0)), error_meter(lambda v: np.mean(v, 0), [x])(result)
        # A product's error grows with the number of its factors.
        yield (result := tc.prod(near_one, 1)), error_meter(lambda v: np.prod(v, 1), [near_one])(result) / 8


def _miss(result: Any, exact: Any) -> float:
    return 0.0 if result.dtype == exact.dtype and np.array_equal(result, exact) else math.inf


def run() -> int:
    digest, failed = hashlib.sha256(), False
    with tc.options(backend=REPRODUCIBLE):
        print(f"backend {REPRODUCIBLE.name}: {REPRODUCIBLE.info}; {tc.get_num_threads()} threads")
        for name in _INEXACT + _EXACT:
            results, errors = zip(*_results(name), strict=True)
            own = hashlib.sha256(b"".join(result.tobytes() for result in results))
            digest.update(own.digest())
            right = all(error <= _MOST_ERROR for error in errors)
            failed |= not right
            accuracy = f"largest error {max(errors):.2f} epsilon" if name in _INEXACT else "exact" * right
            print(f"{'ok' if right else 'WRONG':6}{name:11}{own.hexdigest()[:16]}  {accuracy}", flush=True)
        for name, family in _FAMILIES.items():
            results, verdicts = zip(*family(), strict=True)
            own = hashlib.sha256(b"".join(result.tobytes() for result in results))
            failed |= not all(verdicts)
            print(f"{'ok' if all(verdicts) else 'WRONG':6}{name:16}{own.hexdigest()}", flush=True)
    print(digest.hexdigest())
    return int(failed)
