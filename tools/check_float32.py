"""Checks each rounded function of one value on every float32. It takes a few minutes, so CI checks a sample instead.

The oracle is the same function in float64, which has other polynomials and 29 more bits. A sample of its answers is
checked against the C library's, in long double.
"""

from __future__ import annotations

import argparse
import math
from typing import Any

import numpy as np

import tensorcore as tc
from tensorcore.spec.dtypes import Array
from tensorcore.spec.operations import OPERATIONS

BLOCK = 1 << 15  # Its arrays stay in the second-level cache.
SAMPLE_STRIDE = 4099
SIGN = 1 << 31
EXPONENT_FIELD = 0x7FF << 52
LIMITS = np.finfo(np.float32)
# An infinity counts as the next value after the largest.
BEYOND = 2.0**LIMITS.maxexp
# For these, a negative argument needs no oracle: it must give the bits of the positive one, with this factor.
SYMMETRY = {
    **dict.fromkeys(("cbrt", "erf", "sin", "tan", "arcsin", "arctan", "sinh", "tanh", "arcsinh", "arctanh"), -1),
    **dict.fromkeys(("cos", "cosh"), 1),
}


def errors(result: Any, exact: Any, binade: Any) -> Any:
    """In ULP. A NaN on one side only gives NaN."""
    distance = abs(tc.clip(result.astype(np.float64), -BEYOND, BEYOND) - tc.clip(exact, -BEYOND, BEYOND))
    unit = tc.clip(binade, float(LIMITS.tiny), BEYOND / 2) * float(LIMITS.eps)
    return tc.where(tc.isnan(result) & tc.isnan(exact), 0.0, distance / unit)


largest_error = tc.fuse(lambda result, exact, binade: errors(result, exact, binade).max())
differ = tc.fuse(lambda a, b, factor: ((a != b * factor) & ~(tc.isnan(a) & tc.isnan(b))).any())


def check_oracle(name: str) -> None:
    x = np.arange(0, 2 * SIGN, SAMPLE_STRIDE).astype(np.uint32).view(np.float32).astype(np.float64)
    exact = np.vectorize(math.erf)(x) if name == "erf" else getattr(np, name)(x.astype(np.longdouble))
    np.testing.assert_allclose(getattr(tc, name)(x), exact.astype(np.float64), rtol=1e-15, atol=1e-300)


def worst_of(name: str) -> tuple[float, float]:
    """The largest error, and an argument that has it."""
    function, steps = getattr(tc, name), np.arange(BLOCK, dtype=np.uint32)
    bits, result, mirrored = (np.empty(BLOCK, dtype) for dtype in (np.uint32, np.float32, np.float32))
    exact, binade = np.empty(BLOCK), np.empty(BLOCK)
    x: Array = bits.view(np.float32)
    worst, argument = 0.0, 0.0
    for start in range(0, SIGN if name in SYMMETRY else 2 * SIGN, BLOCK):
        tc.add(steps, start, bits)
        function(x, result)
        function(x, exact, dtype=np.float64)
        tc.bitwise_and(exact.view(np.int64), EXPONENT_FIELD, binade.view(np.int64))
        if not (error := float(largest_error(result, exact, binade))) <= worst:
            worst, argument = error, float(x[np.argmax(errors(result, exact, binade))])
        if name in SYMMETRY and differ(function(tc.negative(x, x), mirrored), result, SYMMETRY[name]):
            return math.inf, float(x[0])
        if math.isnan(worst):
            break
    return worst, argument


def main() -> int:
    bounds = {name: row.error[0] for name, row in OPERATIONS.items() if row.error and row.summary and row.arity == 1}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(bounds), help="only these functions")
    tc.set_num_threads(1)
    np.seterr(all="ignore")
    failed = False
    for name in parser.parse_args().names:
        check_oracle(name)
        worst, argument = worst_of(name)
        failed |= not worst <= bounds[name]
        print(f"{'ok' if worst <= bounds[name] else 'WRONG':6}{name:8}{worst:6.3f} ULP at {argument:.9g}", flush=True)
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
