"""Times everyday NumPy calls plainly and accelerated, from a few values to a million, and lists those that lose.

In each expression `a` and `b` are float64 vectors, `f` is float32, `z` complex, `i` int64, `u` uint8 and `t` bool.
`m` is a square matrix, `p` has three columns and `c` is a cube, all of about as many values. `j`, `k` and `r`
are indices for `a`, `p` and `m`; `rare` is a sparse mask, and `long` one with two runs.
"""

import argparse
import statistics
import time
import timeit
from typing import Any

import numpy as np
from timing import SETTLE_SECONDS

import tensorcore as tc

FLOOR = 0.85
CALLS = """
a + b; a * 2.0; a / b; a < b; -a; abs(a); a ** 2; a ** 0.5; a ** b; a % b; a // b; f * f; f * a; a * i; i + i; i * 3
i // 7; i % 7; i >> 1; i / i; u + u; u * 0.5; u > 9; t & t; ~t; a * t; z * z; z + z; z / z; abs(z); z * a; z.real + a
np.exp(z); np.add(a, b, out=out); out.__iadd__(b); a[::2] + b[::2]; a[::-1] + b; a[::7] * 2; m + m.T; m * m[0]
m - m[:, :1]; m[1:, 1:] + m[:-1, :-1]; m[:, 0] + m[:, 1]; p - p[0]; p * p[:, :1]; c[1:, 1:, 1:] * 2
m[0, :, None] * m[0]; z.sum()
2 * a + 3 * b - a * b; ((a * b + a) * b + a) * b; np.sqrt(a * a + b * b); (a + b).copy(); np.cumsum(a + b)
np.sqrt(a); np.exp(a); np.log(a); np.sin(a); np.tanh(a); np.arctan2(a, b); np.exp(f); np.log(f); np.sin(f); np.tanh(f)
np.floor(a); np.isnan(a); np.sign(a); np.maximum(a, 0); np.minimum(a, b); np.clip(a, 0.6, 0.9); np.where(t, a, b)
np.where(a > 1, a, 0); np.exp(a, where=t, out=out); np.exp(a, dtype="f4"); np.exp(i % 5); np.maximum.accumulate(a)
np.logaddexp.reduce(a); np.multiply.outer(m[0], m[0]); np.multiply.accumulate(z); np.add.at(out, i % 4, b)
np.maximum.at(out, i % 4, b); np.maximum.reduceat(a, i[:3] % 4); np.add.reduceat(a, i[:3] % 4)
a.sum(); np.sum(a); a.mean(); a.max(); a.argmax(); a.std(); i.sum(); i.max(); t.sum(); t.any(); t.all(); u.sum()
m.sum(0); m.sum(1); m.max(0); m.max(1); m.argmax(0); m.argmax(1); m.mean(1, keepdims=True); m.T.sum(0); m.var(0)
p.sum(0); p.sum(1); p.min(1); p.argmin(1); c.sum(1); c.sum((0, 2)); c.T.sum(1); c.T.max(0); a[::7].sum(); m[:, 0].sum()
m.trace(); np.sum(a, initial=1); np.sum([a, b], axis=0); m.sum(0, out=out[: len(m)]); np.prod(m.shape); np.nanmean(a)
np.linalg.norm(a); np.linalg.norm(p, axis=1); np.average(a, weights=b); np.median(a); np.allclose(a, b); np.diff(a)
np.cov(p.T); np.corrcoef(a, b); np.histogram(a); np.unique(i); np.round(a, 2); np.cross(p, p); np.polyval(b[:4], a)
a @ b; a.dot(b); z @ z; np.vdot(z, z); i @ i; m @ m[0]; m[0] @ m; m.T @ m[0]; m[:, 0] @ m[:, 1]; m @ m; m.T @ m; m @ m.T
np.dot(m, m[:, :2]); np.dot(m[0], m, out[: len(m)]); p @ p[:3]; p.T @ p; p @ p[0]; c @ c; c @ c[0, 0]; np.dot(c, c[0])
np.dot(a, 2.0); np.outer(m[0], m[0]); np.inner(p, p[0]); np.einsum("ij,ij->i", p, p); np.einsum("ii", m)
np.einsum("ijk,k->ij", c, c[0, 0]); np.einsum("ij->ji", m); np.einsum("i,j", m[0], m[0]); np.tensordot(c, c[0], 2)
np.kron(m[:3, :3], m); np.convolve(a, b[:5]); np.correlate(a, b[:50], "same"); np.linalg.lstsq(p, p[:, 0])
np.polyfit(a, b, 2); np.zeros_like(a); np.empty_like(a); np.sort(a); np.argsort(a); np.argpartition(a, 5)
np.partition(a, len(a) // 2); np.partition(z, len(z) // 2)
a.copy(); m.T.copy(); np.array(a); np.ascontiguousarray(m.T); a[::2].copy(); a.astype("f4"); i.astype(float)
u.astype("f4"); a.astype(int); m.T.ravel(); m.T.reshape(-1); m.reshape(-1); np.full(len(a), 2.0); np.copyto(out, a)
np.repeat(a, 3)
np.repeat(p, 2, 0); np.roll(a, 1); np.roll(m, 1, 0); np.roll(m, -1, 1); np.concatenate([a, b]); np.hstack([p, p])
np.stack([a, b], 1); np.vstack([m, m.T]); out[:] = a; out[1:-1] = 0; out[::2] = a[::2]; out[1:] = out[:-1]; out[:] = f
w[...] = m.T; w[0] = m[1]; w[:, 1] = 2.0; w[1:-1, 1:-1] = m[2:, 2:]; w[:, ::2] += 1
a[t]; u[t]; a[rare]; a[long]; p[t[: len(p)]]; m[m > 0.5]; out[t] = 0; out[long] = 1; out[t] = chosen; a[j]; u[j]; a[j32]
p[k]; m[r]; m[r, r]; m[:, r]; a.take(j); np.take(m, r, 1); out[j] = a
a.cumsum(); t.cumsum(); i.cumsum(); z.cumsum(); m.cumsum(0); m.cumsum(1); p.cumsum(0); p.cumprod(1); c.cumsum(1)
np.maximum.accumulate(m); np.hypot.accumulate(a); np.add.outer(m[0], m[0]); np.add(u, u, dtype="i4")
np.multiply(a, b, out=narrow); np.divide(a, b, out=out, where=t); np.max(a, initial=0)
"""


def operands(count: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    a, b, side, edge = rng.random(count) + 0.5, rng.random(count) + 0.5, int(count**0.5), int(count ** (1 / 3))
    i = rng.integers(1, 1000, count)
    named = {"a": a, "b": b, "f": a.astype("f4"), "z": np.exp(1j * a), "i": i, "u": i.astype("u1"), "t": a > b}
    shaped = {"m": (side, side), "p": (count // 3, 3), "c": (edge, edge, edge)}
    named |= {name: rng.random(shape) for name, shape in shaped.items()}
    named |= {name: rng.integers(0, n, n) for name, n in {"j": count, "k": count // 3, "r": side}.items()}
    named |= {"j32": named["j"].astype("i4"), "rare": a < 0.51, "long": np.sort(a > b), "chosen": a[a > b]}
    return named | {"np": np, "out": a.copy(), "narrow": a.astype("f4"), "w": named["m"].copy()}


def best_time(timer: timeit.Timer) -> float:
    timer.timeit(1)
    calls = max(1, int(3e-4 / timer.timeit(1)))
    return min(timer.repeat(4, calls)) / calls


def speed_up(call: str, scope: dict[str, Any], rounds: int) -> tuple[float, float]:
    """The median of NumPy's time over ours, and NumPy's time."""
    timer, ratios = timeit.Timer(call, globals=scope), []
    for _ in range(rounds):
        plain = best_time(timer)
        if plain > 3e-5 and any(word in call for word in ("@", "dot", "co", "linalg", "inner", "polyfit")):
            time.sleep(SETTLE_SECONDS)  # BLAS may have started its threads.
        with tc.accelerate(compile=False):
            ratios.append(plain / best_time(timer))
    return statistics.median(ratios), plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[12, 1000, 30_000, 1_000_000])
    parser.add_argument("-k", default="", help="only the calls whose text has this in it")
    args = parser.parse_args()
    calls = [call.strip() for line in CALLS.strip().splitlines() for call in line.split(";") if args.k in call]
    for count in args.sizes:
        scope, ratios = operands(count), []
        for call in calls:
            ratio, plain = speed_up(call, scope, 1)
            if ratio < FLOOR:
                ratio, plain = speed_up(call, scope, 5)
            if ratio < FLOOR or args.k:
                print(f"{ratio:5.2f}  {call:44}NumPy {plain * 1e6:9.2f} µs", flush=True)
            ratios.append(ratio)
        slow, mean = sum(ratio < FLOOR for ratio in ratios), statistics.geometric_mean(ratios)
        print(f"{count:,} values: geometric mean {mean:.2f}, and {slow} of {len(calls)} calls under {FLOOR}\n")


if __name__ == "__main__":
    main()
