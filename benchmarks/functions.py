"""Times the elementwise functions beside NumPy's, on one thread and in cache.

The targets: none is under 0.8 times NumPy's speed, and their geometric mean is at least 1.3. Both write to `out`.
"""

import argparse
import math
import statistics
import timeit
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import tensorcore as tc
from tensorcore.spec.operations import OPERATIONS

LEAST_RATIO, LEAST_MEAN = 0.8, 1.3
ROUNDS, ROUND_SECONDS = 7, 0.001
FLOATS, COMPLEX = ("float32", "float64"), ("complex64", "complex128")
INTEGERS = ("int8", "uint8", "int16", "int32", "uint32", "int64", "uint64")
EXACT = (
    "sqrt", "reciprocal", "sign", "floor", "ceil", "trunc", "rint", "copysign", "signbit", "isnan", "isinf", "isfinite",
    "floor_divide", "remainder",
)  # fmt: skip
OF_COMPLEX = ("absolute", "square", "reciprocal", "sqrt", "exp", "log", "power", "conjugate")
# Where a function's arguments lie, if not in DEFAULT_RANGE.
DEFAULT_RANGE = (-10, 10)
RANGES = {
    **dict.fromkeys(("arcsin", "arccos", "arctanh"), (-1, 1)),
    **dict.fromkeys(("log", "log2", "log10", "log1p", "sqrt", "power"), (0.01, 10)),
    "arccosh": (1, 10),
}


class Case(NamedTuple):
    family: str
    name: str
    operands: tuple[Any, ...]

    def __str__(self) -> str:
        by_scalar = " by a scalar" if np.isscalar(self.operands[-1]) else ""
        return f"{self.name}{by_scalar}, {self.operands[0].dtype}"


def cases(count: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)

    def draw(name: str, dtype: str) -> Any:
        if np.dtype(dtype).kind in "iu":
            return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype)
        re, im = rng.uniform(*RANGES.get(name, DEFAULT_RANGE), (2, count))
        return (re + 1j * im if dtype in COMPLEX else re).astype(dtype)

    def each(family: str, names: Any, dtypes: tuple[str, ...]) -> Iterator[Case]:
        for name in names:
            for dtype in dtypes:
                yield Case(family, name, tuple(draw(name, dtype) for _ in range(OPERATIONS[name].arity)))

    yield from each("rounded", [name for name, row in OPERATIONS.items() if row.error and row.in_numpy], FLOATS)
    yield from each("exact", EXACT, FLOATS)
    yield from each("exact", ("logical_and", "logical_not"), ("bool", "float64"))
    yield from each("exact", ("sign", "bitwise_count", "floor_divide"), ("int8", "int32", "int64"))
    for dtype in (*FLOATS, "int32"):
        yield Case("exact", "clip", (draw("clip", dtype), -5, 5))
    for name in ("floor_divide", "remainder"):
        for dtype in INTEGERS:
            yield Case("exact", name, (draw(name, dtype), 7))
    yield from each("complex", OF_COMPLEX, COMPLEX)


def race(*calls: Callable[[], object]) -> list[float]:
    """Each call's best time. They take turns."""
    timers = [timeit.Timer(call) for call in calls]
    repeats = [math.ceil(ROUND_SECONDS / min(timer.repeat(2, 1))) for timer in timers]
    rounds = [[timer.timeit(n) / n for timer, n in zip(timers, repeats, strict=True)] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def measure(case: Case) -> list[float]:
    ours, numpys = getattr(tc, case.name), getattr(np, case.name)
    arguments = (*case.operands, numpys(*case.operands))
    np.testing.assert_allclose(ours(*case.operands), arguments[-1], rtol=1e-4)
    return race(lambda: ours(*arguments), lambda: numpys(*arguments))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these functions")
    parser.add_argument("--count", type=int, default=16_384, help="values in each call")
    options = parser.parse_args()
    tc.set_num_threads(1)
    np.seterr(all="ignore")
    print(f"{tc.get_backend().info}; NumPy {np.__version__}; {options.count} values\n")
    print(f"{'':36}{'ours':>9}{'NumPy':>9}  ns for each value")
    ratios: dict[str, list[float]] = {}
    for case in cases(options.count):
        if options.names and case.name not in options.names:
            continue
        ours, numpys = (seconds * 1e9 / options.count for seconds in measure(case))
        ratios.setdefault(case.family, []).append(ratio := numpys / ours)
        print(f"{case!s:36}{ours:9.3f}{numpys:9.3f}{ratio:8.2f}x{'  missed' * (ratio < LEAST_RATIO)}", flush=True)
    ratios["all"] = [ratio for family in ratios.values() for ratio in family]
    for family, values in ratios.items():
        print(f"{family}: geometric mean {statistics.geometric_mean(values):.2f}x, least {min(values):.2f}x")
    return int(min(ratios["all"]) < LEAST_RATIO or statistics.geometric_mean(ratios["all"]) < LEAST_MEAN)


if __name__ == "__main__":
    raise SystemExit(main())
