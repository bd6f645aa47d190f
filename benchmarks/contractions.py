"""Time the contractions beside NumPy's, from tiny calls to large ones. A stack of 3 x 3 products should lead by 10."""

import argparse
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from timing import race

import tensorcore as tc

Shape = tuple[int, ...]


def cases() -> Iterator[tuple[str, tuple[Any, ...], list[Shape]]]:
    """A function's name, its arguments with None for each array, and the arrays' shapes."""
    yield "einsum", ("bij,bjk->bik", None, None), [(200_000, 3, 3)] * 2
    for n in (3, 30, 700):
        yield "einsum", ("ij,jk", None, None), [(n, n)] * 2
        yield "einsum", ("ij,ij->j", None, None), [(n, n)] * 2
        yield "einsum", ("ij->i", None), [(n, n)]
        yield "einsum", ("i,ij,j", None, None, None), [(n,), (n, n), (n,)]
        yield "outer", (None, None), [(n,)] * 2
    for shape in ((3, 3), (10_000, 3), (300, 100), (100_000, 100)):
        yield "einsum", ("ij,ij->i", None, None), [shape] * 2
        yield "vecdot", (None, None), [shape] * 2
    for shape in ((2, 2, 2, 2), (12, 12, 12, 8), (64, 64, 64, 8)):
        yield "tensordot", (None, None, ([1, 2], [1, 2])), [shape] * 2
    for n in (8, 5000, 10_000_000):
        yield "inner", (None, None), [(n,)] * 2
        yield "vdot", (None, None), [(n,)] * 2
    for n, taps in ((10, 3), (1000, 3), (1000, 9), (1000, 1000), (1_000_000, 5), (1_000_000, 20), (100_000, 500)):
        yield "convolve", (None, None), [(n,), (taps,)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", help="only the calls whose text has this in it")
    parser.add_argument("--dtype", default="float64")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    print("| Call | tensorcore, µs | NumPy, µs | Lead |\n|---|---|---|---|")
    for name, pattern, shapes in cases():
        texts = ("x".join(map(str, shape)) for shape in shapes)
        text = f"{name}({', '.join(next(texts) if x is None else repr(x) for x in pattern)})"
        if options.k not in text:
            continue
        arrays = (rng.random(shape).astype(options.dtype) for shape in shapes)
        arguments = [next(arrays) if x is None else x for x in pattern]
        calls = [functools.partial(getattr(module, name), *arguments) for module in (tc, np)]
        ours, theirs = race(*calls, rounds=options.rounds, budget=0.05)
        print(f"| `{text}` | {ours * 1e6:.2f} | {theirs * 1e6:.2f} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
