"""Prints src/tensorcore/ir/functions/coefficients.py. Run it by hand, with mpmath installed; no test needs it."""

import numpy as np

HEADER = '''"""Polynomials for the elementary functions, lowest power first, from tools/derive_coefficients.py.

They are part of the results' definition: changing one changes the bits.
"""'''


def fit(mp, function, low, high, terms, dtype, weight=lambda x: 1):
    """Weighted least squares on Chebyshev nodes, which is within a small factor of minimax.

    The coefficients are rounded one at a time, so that the later ones make up for the rounding of the earlier.
    """
    count = 4 * terms
    nodes = [(low + high) / 2 + (high - low) / 2 * mp.cospi(mp.mpf(2 * i + 1) / (2 * count)) for i in range(count)]
    weights = [weight(x) for x in nodes]
    residual = mp.matrix([function(x) * w for x, w in zip(nodes, weights, strict=True)])
    columns = mp.matrix([[x**power * w for power in range(terms)] for x, w in zip(nodes, weights, strict=True)])
    gram = columns.T * columns
    rounded = []
    for power in range(terms):
        best = mp.lu_solve(gram[power:, power:], columns[:, power:].T * residual)[0]
        rounded.append(float(dtype(float(best))))
        residual -= columns[:, power] * rounded[-1]
    return rounded


def main():
    import mpmath as mp

    mp.mp.dps = 120
    zero, reach, square = mp.mpf(0), mp.mpf("0.3467"), mp.mpf("0.02944")

    def atanh_tail(z):
        return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z

    def both(function, low, high, single, double, **options):
        highs = high if isinstance(high, tuple) else (high, high)
        return {
            32: fit(mp, function, low, highs[0], single, np.float32, **options),
            64: fit(mp, function, low, highs[1], double, np.float64, **options),
        }

    tables = {
        "EXP": (
            "(exp(r) - 1 - r) / r**2 for |r| <= ln(2) / 2.",
            both(lambda r: (mp.expm1(r) - r) / r**2, -reach, reach, 5, 11, weight=abs),
        ),
        "LOG": (
            "(2 atanh(s) - 2 s) / s**3 in z = s**2, for |s| <= 3 - 2 sqrt(2).",
            both(atanh_tail, zero, square, 3, 7),
        ),
        "LOG_TAIL": (
            "(2 atanh(s) - 2 s - 2 s**3 / 3) / s**5 in z = s**2, on the same interval.",
            {64: fit(mp, lambda z: (atanh_tail(z) - mp.mpf(2) / 3) / z, zero, square, 8, np.float64)},
        ),
        "ERF_NEAR": (
            "erf(x) / x - 1 in z = x**2, for |x| <= 1.",
            both(lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, zero, mp.mpf(1), 7, 12),
        ),
        "ERF_FAR": (
            "log(erfc(1 + t)), up to where erf rounds to 1: t = 3 in float32 and t = 5 in float64.",
            both(lambda t: mp.log(mp.erfc(1 + t)), zero, (3, 5), 7, 19, weight=lambda t: mp.erfc(1 + t)),
        ),
    }
    print(HEADER)
    for name, (meaning, table) in tables.items():
        print(f"\n# {meaning}\n{name} = { ({bits: tuple(values) for bits, values in table.items()}) }")


if __name__ == "__main__":
    main()
