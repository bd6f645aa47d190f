"""Prints src/tensorcore/ir/functions/coefficients.py. Run it by hand, with mpmath installed; no test needs it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np

HEADER = '''"""The constants and polynomials of the rounded functions, from tools/derive_coefficients.py.

A polynomial is listed lowest power first, under the bits of the type that evaluates it. All are part of the results'
definition: changing one changes the bits.
"""

from fractions import Fraction
'''
DIGITS = 60  # Enough for three float64s.
# The largest float64 needs 983 bits of 1 / (2 pi) skipped and 192 read. The zeros let a smaller angle start as early.
TURN_WORDS, TURN_ZEROS = 19, 12


class Fit(NamedTuple):
    meaning: str
    function: Callable[[Any], Any]
    low: float
    high: float | dict[int, float]
    terms: dict[int, int]
    # How much an error counts in the result.
    weight: Callable[[Any], Any] = lambda x: 1


def fit(wanted: Fit, bits: int) -> tuple[float, ...]:
    """Weighted least squares on Chebyshev nodes, which is within a small factor of minimax.

    The coefficients are rounded one at a time, so that the later ones make up for the rounding of the earlier.
    """
    terms, dtype = wanted.terms[bits], np.dtype(f"float{bits}").type
    reach = wanted.high[bits] if isinstance(wanted.high, dict) else wanted.high
    low, high = mp.mpf(str(wanted.low)), mp.mpf(str(reach))
    count = 4 * terms
    nodes = [(low + high) / 2 + (high - low) / 2 * mp.cospi(mp.mpf(2 * i + 1) / (2 * count)) for i in range(count)]
    weights = [wanted.weight(x) for x in nodes]
    residual = mp.matrix([wanted.function(x) * w for x, w in zip(nodes, weights, strict=True)])
    columns = mp.matrix([[x**power * w for power in range(terms)] for x, w in zip(nodes, weights, strict=True)])
    gram = columns.T * columns
    rounded = []
    for power in range(terms):
        best = mp.lu_solve(gram[power:, power:], columns[:, power:].T * residual)[0]
        rounded.append(float(dtype(float(best))))
        residual -= columns[:, power] * rounded[-1]
    return tuple(rounded)


def odd_tail(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """``(function(x) - x) / x**3``, in ``z = x**2``."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def scaled_erfc(x: Any) -> Any:
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)


def stirling_rest(x: Any) -> Any:
    return mp.loggamma(x) - ((x - 0.5) * mp.log(x) - x + mp.log(2 * mp.pi) / 2)


FITS = {
    "EXP": Fit("(exp(r) - 1 - r) / r**2 for |r| <= ln(2) / 2.",
               lambda r: (mp.expm1(r) - r) / r**2, -0.3467, 0.3467, {32: 5, 64: 11}, abs),
    "EXP_TAIL": Fit("(exp(r) - 1 - r - r**2 / 2) / r**3, on the same interval.",
                    lambda r: (mp.expm1(r) - r - r**2 / 2) / r**3, -0.3467, 0.3467, {64: 10}, lambda r: abs(r) ** 3),
    "LOG": Fit("(2 atanh(s) - 2 s) / s**3 in z = s**2, for |s| <= 3 - 2 sqrt(2).",
               lambda z: 2 * odd_tail(mp.atanh)(z), 0, 0.02944, {32: 3, 64: 7}, abs),
    "LOG_TAIL": Fit("(2 atanh(s) - 2 s - 2 s**3 / 3) / s**5 in z = s**2, on the same interval.",
                    lambda z: (2 * odd_tail(mp.atanh)(z) - mp.mpf(2) / 3) / z, 0, 0.02944, {64: 7}, lambda z: z**2),
    "FINE_LOG": Fit("As LOG, with the further term that a float32 power needs.",
                    lambda z: 2 * odd_tail(mp.atanh)(z), 0, 0.02944, {32: 4}, abs),
    "CBRT": Fit("A guess at cbrt(m), for m within a factor of sqrt(2) of 1.",
                mp.cbrt, 0.7071, 1.4143, {32: 3, 64: 5}, lambda m: 1 / mp.cbrt(m)),
    "SIN": Fit("(sin(r) - r) / r**3 in z = r**2, for |r| a little beyond pi / 4.",
               odd_tail(mp.sin), 0, {32: 0.635, 64: 0.6171}, {32: 3, 64: 6}, abs),
    "SIN_TAIL": Fit("As SIN, less the float64 that is nearest to -1 / 6.",
                    lambda z: odd_tail(mp.sin)(z) + mp.mpf(1 / 6), 0, 0.6171, {64: 7}, abs),
    "COS": Fit("(cos(r) - 1 + r**2 / 2) / r**4 in z = r**2, on the same interval.",
               lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, 0, {32: 0.635, 64: 0.6171}, {32: 3, 64: 6},
               lambda z: z**2),
    "TAN": Fit("(tan(r) - r) / r**3 in z = r**2, on the same interval.", odd_tail(mp.tan), 0, 0.635, {32: 6}, abs),
    "ARCSIN": Fit("(asin(x) - x) / x**3 in z = x**2, for |x| <= 1 / 2.",
                  odd_tail(mp.asin), 0, 0.25, {32: 5, 64: 12}, abs),
    "ARCTAN": Fit("(atan(x) - x) / x**3 in z = x**2, for |x| <= 1 / 2.",
                  odd_tail(mp.atan), 0, 0.25, {32: 5, 64: 12}, abs),
    "ERF_NEAR": Fit("erf(x) / x - 1 in z = x**2, for |x| <= 1.",
                    lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 0, 1, {32: 7, 64: 12}),
    "ERF_FAR": Fit("log(erfc(1 + t)), up to where erf rounds to 1: t = 3 in float32 and t = 5 in float64.",
                   lambda t: mp.log(mp.erfc(1 + t)), 0, {32: 3, 64: 5}, {32: 7, 64: 19}, lambda t: mp.erfc(1 + t)),
    "ERFC": Fit("(1 + 2 x) exp(x**2) erfc(x) - 1 in t = (x - 4) / (x + 4), from x = 1 / 2 to where erfc rounds to 0.",
                lambda t: scaled_erfc(4 * (1 + t) / (1 - t)) - 1, -0.7778, 0.7445, {64: 22}),
    "STIRLING": Fit("What Stirling's formula leaves of log(gamma(x)), times x, in 1 / x**2 for x >= 10.",
                    lambda z: stirling_rest(1 / mp.sqrt(z)) / mp.sqrt(z), 0, 0.01, {64: 7}),
    "LOG_GAMMA": Fit("log(gamma(2 + t)) / t for |t| <= 1 / 2.", lambda t: mp.loggamma(2 + t) / t, -0.5, 0.5, {64: 19}),
}  # fmt: skip


def main() -> None:
    mp.mp.dps = 400
    print(HEADER)
    logs = {"LN2": mp.ln2, "LN10": mp.ln10, "LOG_PI": mp.log(mp.pi), "LOG_OF_ROOT_TWO_PI": mp.log(2 * mp.pi) / 2}
    for name, value in {"PI": mp.pi, **logs}.items():
        print(f'{name} = Fraction("{mp.nstr(+value, DIGITS)}")')
    turns = int(mp.ldexp(1 / (2 * mp.pi), 64 * TURN_WORDS - TURN_ZEROS))
    words = ", ".join(f"0x{turns >> 64 * place & 2**64 - 1:016X}" for place in reversed(range(TURN_WORDS)))
    print("\n# The bits of 1 / (2 pi) behind this many zeros, in words of 64.")
    print(f"TURN_ZEROS = {TURN_ZEROS}\nTURNS_PER_RADIAN = ({words})")
    up, down = mp.cbrt(2), 1 / mp.cbrt(2)
    spare = (1.0, float((up - down) / 2), float((up + down) / 2 - 1))
    print(f"\n# 2 ** (n / 3), where n is -1, 0 or 1.\nCBRT_OF_SPARE = {spare}")
    for name, wanted in FITS.items():
        print(f"\n# {wanted.meaning}\n{name} = { ({bits: fit(wanted, bits) for bits in wanted.terms}) }")


if __name__ == "__main__":
    main()
