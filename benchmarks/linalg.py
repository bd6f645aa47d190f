"""Compare tc.linalg with np.linalg: the speed from n = 1 to 3000, or the errors on hard matrices."""

import argparse
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from timing import race

import tensorcore as tc

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import hard_matrices as hard

FUNCTIONS = ["cholesky", "solve", "inv", "det", "qr", "lstsq", "eigh", "eigvalsh", "svd", "svdvals"]
SHAPES = "1 3 7 12 17 50 100 300 1000 3000 20000x100 100000x3x3 20000x8x8".split()  # noqa: SIM905
ANY_SHAPE = ("qr", "lstsq", "svd", "svdvals")
ERROR_SIZES = (3, 6, 12, 50, 300)


def arguments(name: str, shape: tuple[int, ...], dtype: str) -> tuple[Any, ...] | None:
    """None if the function does not take the shape."""
    if (shape[-2] != shape[-1] and name not in ANY_SHAPE) or (len(shape) > 2 and name == "lstsq"):
        return None
    a = hard.definite(shape[:-1], dtype) if name in ("cholesky", "eigh", "eigvalsh") else hard.gaussian(shape, dtype)
    if name in ("solve", "lstsq"):
        return a, hard.gaussian(shape[-2], dtype)
    return (a, False) if name == "svd" else (a,)


def print_header(*cells: str) -> None:
    print("|", " | ".join(cells), "|")
    print("|---" * len(cells) + "|")


def sweep(names: list[str], shapes: list[str], dtype: str, rounds: int) -> None:
    print_header("Shape", *(f"`{name}`" for name in names))
    for text in shapes:
        extents = tuple(map(int, text.split("x")))
        cells = []
        for name in names:
            if (args := arguments(name, extents if extents[1:] else extents * 2, dtype)) is None:
                cells.append("")
                continue
            calls = (functools.partial(getattr(module, name), *args) for module in (tc.linalg, np.linalg))
            ours, theirs = race(*calls, rounds=rounds, budget=0.03)
            cells.append(f"{theirs / ours:.1f}")
        print("|", " | ".join([text, *cells]), "|", flush=True)


def worst(measure: Callable[..., Any], module: Any, matrices: list[Any]) -> str:
    """A matrix that the function rightly refuses, or whose inverse overflows, does not count."""
    if measure is hard.solve_error:
        matrices = [a for a in matrices if module.slogdet(a).sign != 0 and abs(a).max() > 1e-300]
    return f"{max(np.max(measure(module, a)) for a in matrices):.1f}" if matrices else "singular"


def errors() -> None:
    measures = {
        "cholesky": hard.cholesky_error,
        "solve": hard.solve_error,
        "qr": hard.qr_errors,
        "lstsq": hard.lstsq_error,
        "eigh": hard.eigh_errors,
        "svd": hard.svd_errors,
    }
    cases = [(n, dtype) for n in ERROR_SIZES for dtype in (np.float64, np.complex128)]
    general, hermitian = ([hard.kinds(n, n, dtype, flag) for n, dtype in cases] for flag in (False, True))
    print_header("Matrix", *(f"`{name}`" for name in measures))
    for kind in general[0]:
        cells = []
        for name, measure in measures.items():
            matrices = [kinds[kind] for kinds in (hermitian if name == "eigh" else general)]
            cells.append(" / ".join(worst(measure, module, matrices) for module in (tc.linalg, np.linalg)))
        print("|", " | ".join([kind, *cells]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["speed", "errors"])
    parser.add_argument("--functions", nargs="+", default=FUNCTIONS, choices=FUNCTIONS)
    parser.add_argument("--shapes", nargs="+", default=SHAPES, help="such as 500, 2000x100 or 1000x3x3")
    parser.add_argument("--dtype", default="float64")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with np.errstate(over="ignore"):  # Of a large determinant.
        errors() if options.table == "errors" else sweep(
            options.functions, options.shapes, options.dtype, options.rounds
        )


if __name__ == "__main__":
    main()
