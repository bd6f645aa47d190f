"""Time tensorcore beside the fastest installed peer on every case, after checking its answer.

Each library runs in its own process and is suspended while another is timed, so that no idle
thread pool spins against it. Rounds are interleaved, and each library's best round counts.
All use their default thread count. The dependency group `bench` has the peers.
A row shows lead/target. SHORT: under its target (timings are noisy: repeat it with -k and more --rounds).
FAIL: a wrong answer, or a contender that is missing or raised. Only that gives exit status 1.
"""

from __future__ import annotations

import argparse
import importlib
import importlib.metadata
import json
import multiprocessing
import os
import platform
import signal
import statistics
import sys
import timeit
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

# These pin OpenBLAS to a slower kernel than it would choose, which would flatter tensorcore.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ.pop("TENSORCORE_NUM_THREADS", None)

import numpy as np
from peer_cases import CASES, Case

ALIASES = {
    "tensorcore": "tc",
    "numpy": "np",
    "torch": "torch",
    "numexpr": "ne",
    "numkong": "nk",
    "numba": "numba",
    "jax": "jax",
}
TOLERANCE = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 4e-6, "complex64": 4e-6, "float64": 1e-13}
ROUND_SECONDS = 0.06
NOISE = 0.97  # a ratio this close to its target meets it


def disturb(inputs: list[np.ndarray], rng: np.random.Generator) -> None:
    """Change the inputs in place, so that a remembered answer, a dropped tail or a constant is wrong."""
    for x in inputs:
        flat = x.reshape(-1)
        if x.dtype.kind in "iu":
            flat >>= 1
            flat[rng.integers(flat.size, size=3)] = np.iinfo(x.dtype).max - rng.integers(60, size=3, dtype=x.dtype)
        elif x.dtype.kind == "b":
            flat[[0, -1]] ^= True
        else:
            flat[[0, -1]] = rng.uniform(1, 2, 2) * (50 if x.itemsize == 2 else x.size**0.5)


def check(case: Case, inputs: list[np.ndarray], compute: Callable[[], object]) -> None:
    """Integers must be exact. Every float must be within rounding of the size of its terms."""
    first = inputs[0].dtype
    exact = first.kind in "iub"
    wide = [x.astype(x.dtype if exact else complex if x.dtype.kind == "c" else float) for x in inputs]
    want = np.asarray(eval(case.oracle, {"np": np, **dict(zip("abc", wide, strict=False))}))
    result = compute()
    if "out=c" in case.oracle and result is not inputs[2]:
        raise ValueError("did not return `out`")
    got, dtype = np.asarray(result), want.dtype if exact else first
    if (got.shape, got.dtype) != (want.shape, dtype):
        raise ValueError(f"returned {got.dtype}{got.shape}, expected {dtype}{want.shape}")
    if exact:
        right = got == want
    else:
        terms = eval(case.oracle.replace(" - ", " + "), {"np": np, **dict(zip("abc", map(abs, wide), strict=False))})
        slack = TOLERANCE[dtype.name] * terms + (1e-7 if dtype.name == "float16" else 0)  # float16 underflows
        right = abs(got.astype(want.dtype) - want) <= slack
    if not right.all():
        raise ValueError(f"{right.size - right.sum()} of {right.size} values are wrong")


def least_work(case: Case, inputs: list[np.ndarray], result: object) -> dict[str, object]:
    """The fields of ceilings.Work: each operand is read once, and the result is written once."""
    return {
        "operations": case.operations,
        "unit": case.unit,
        "read": sum(x.nbytes for x in inputs if x is not result),
        "written": np.asarray(result).nbytes,
    }


def prepare(who: str, case: Case, seed: int) -> tuple[timeit.Timer, int, dict[str, object] | None]:
    module = importlib.import_module(who)
    rng = np.random.default_rng(seed)
    inputs = case.inputs(rng)
    disturb(inputs, rng)
    if who == "torch":
        inputs = [
            module.from_numpy(x.view("i2")).view(module.bfloat16)
            if x.dtype.name == "bfloat16"
            else module.from_numpy(x)
            for x in inputs
        ]
    if who == "jax":
        module.config.update("jax_enable_x64", True)
        inputs = [module.device_put(x) for x in inputs]
    scope = {ALIASES[who]: module, **dict(zip("abc", inputs, strict=False))}
    exec(case.setup.get(who, ""), scope)
    work = None
    if who == "tensorcore":
        for _ in range(2):
            check(case, inputs, lambda: eval(case.spellings[who], scope))
            disturb(inputs, rng)
        work = least_work(case, inputs, eval(case.spellings[who], scope))
    # numexpr looks its operands up in the caller's frame, which timeit builds from `globals`.
    timer = timeit.Timer(case.spellings[who], globals=scope)
    timer.timeit(1)
    return timer, max(1, int(ROUND_SECONDS / 5 / timer.timeit(1))), work


def serve(who: str, pipe: Connection) -> None:
    while True:
        request = pipe.recv()
        try:
            if isinstance(request, tuple):
                timer, calls, work = prepare(who, CASES[request[0]], request[1])
                pipe.send(None)
            elif request == "work":
                pipe.send(work)
            else:
                once = timer.timeit(calls)  # also wakes the thread pool
                repeats = [once] if once > 0.2 else timer.repeat(5, calls)
                pipe.send(statistics.median(repeats) / calls)
        except Exception as error:
            pipe.send(f"{type(error).__name__}: {error}")


class Contender:
    def __init__(self, who: str) -> None:
        self.who = who
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(self.who, theirs))
        self.process.start()
        theirs.close()

    def ask(self, request: object) -> Any:
        os.kill(self.process.pid, signal.SIGCONT)
        self.pipe.send(request)
        try:
            answer = self.pipe.recv()
        except (EOFError, ConnectionError):
            self.start()
            return "its process died"
        os.kill(self.process.pid, signal.SIGSTOP)
        return answer


def race(index: int, contenders: dict[str, Contender], rounds: int) -> dict[str, float | str]:
    """Seconds a call for each contender, or its error."""
    seed = int.from_bytes(os.urandom(4), "little")
    results = {who: c.ask((index, seed)) for who, c in contenders.items() if who in CASES[index].spellings}
    running = [who for who, error in results.items() if error is None]
    for _ in range(rounds):
        for who in running:
            seconds = contenders[who].ask("time")
            results[who] = seconds if isinstance(seconds, str) else min(seconds, results[who] or seconds)
        running = [who for who in running if isinstance(results[who], float)]
        best = min((results[who] for who in running if who != "tensorcore"), default=0.0)
        running = [who for who in running if who == "tensorcore" or results[who] < 5 * best]
    return results


def report(case: Case, results: dict[str, float | str]) -> float:
    """Print the case's row and return tensorcore's lead over the fastest peer; 0 if any contender failed."""
    times = {who: t for who, t in results.items() if isinstance(t, float)}
    best = min((t for who, t in times.items() if who != "tensorcore"), default=float("inf"))
    complete = times.keys() == case.spellings.keys()
    ratio = best / times["tensorcore"] if complete else 0.0
    cells = [f"{who} {t * 1e6:,.2f}us" if who in times else f"{who} [{t[:70]}]" for who, t in results.items()]
    rate = f"  (best peer {case.operations / best / 1e9:.0f} GOP/s)" if " @ " in case.name else ""
    verdict = "FAIL " if not complete else "ok   " if ratio >= NOISE * case.target else "SHORT"
    print(f"{verdict} {ratio:5.2f}/{case.target:<4} {case.group:7} {case.name:34} {'  '.join(cells)}{rate}", flush=True)
    return ratio


def software() -> dict[str, str]:
    # The peers' processes import this file too, and must not inherit what tensorcore sets for OpenMP.
    import tensorcore as tc

    blas = np.show_config("dicts")["Build Dependencies"]["blas"]
    return {
        "tensorcore": f"{tc.__version__} ({tc.get_backend().info})",
        "Python": platform.python_version(),
        **{who: importlib.metadata.version(who) for who in ALIASES if who != "tensorcore"},
        blas["name"]: blas["version"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", help=", ".join(dict.fromkeys(case.group for case in CASES)))
    parser.add_argument("-k", default="", help="only cases whose name contains this text")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", help="also write the times to this file")
    args = parser.parse_args()
    chosen = [i for i, c in enumerate(CASES) if args.k in c.name and c.group in (args.groups or [c.group])]
    if not chosen:
        parser.error("no case matches")
    contenders = {who: Contender(who) for who in ALIASES}
    rows = []
    try:
        for index in chosen:
            case, results = CASES[index], race(index, contenders, args.rounds)
            ratio = report(case, results)
            work = contenders["tensorcore"].ask("work") if ratio else None
            labels = {"group": case.group, "case": case.name, "target": case.target}
            rows.append({**labels, "ratio": ratio, "seconds": results, "work": work})
    finally:
        for contender in contenders.values():
            contender.process.kill()
    if args.json:
        with open(args.json, "w") as file:
            json.dump({"software": software(), "cases": rows}, file, indent=1)
    met = sum(row["ratio"] >= NOISE * row["target"] for row in rows)
    ratios = [row["ratio"] for row in rows]
    ran = [ratio for ratio in ratios if ratio] or [0.0]
    mean = statistics.geometric_mean(ran) if ran[0] else 0.0
    print(f"{met}/{len(rows)} targets met, {ratios.count(0)} failed; "
          f"geomean {mean:.2f}x, worst {min(ran):.2f}x the fastest peer")  # fmt: skip
    return int(0 in ratios)


if __name__ == "__main__":
    sys.exit(main())
