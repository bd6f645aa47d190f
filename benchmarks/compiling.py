"""Times programs that compiling can do little for, as whole processes, under `run` and under `run --no-compile`.

It fails if one is under 0.95 of its speed without compiling.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LEAST = 0.95
START = "import numpy as np\nx = np.ones(100)\n"
COUNTED = "for i in range({}):\n    x[1] = 0.5 * x[1] + i % 7\n"
BOUNDED = "i = 0\nwhile i < {}:\n    x[1] = 0.5 * x[1] + i % 7\n    i += 1\n"
FLAGGED = "i = done = 0\nwhile not done:\n    x[1] = 0.5 * x[1] + i % 7\n    i += 1\n    done = i == {}\n"
OPEN_ENDED = "i = 1\nwhile i % {}:\n    x[1] = 0.5 * x[1] + i % 7\n    i += 1\n"
TURNS = (300_000, 600_000, 800_000, 1_000_000, 2_000_000)
COLD = [f"y = x * {k} + x[::-1] - 1\n" for k in range(1000)]
PLAIN = """
def count(n):
    seen = {}
    for i in range(n):
        word = str(i * i % 97)
        seen[word] = seen.get(word, 0) + 1
count(4_000_000)
"""
CALLS = """
def inner(items):
    total = ""
    for item in items:
        total += item
    return total
for _ in range(3_000_000):
    inner("abc")
"""
PROGRAMS = {
    "one short loop": COUNTED.format(10),
    "plain Python": PLAIN,
    "plain Python, in many calls": CALLS,
    "1,000 cold statements": "".join(COLD),
    "1,000 cold statements in a loop": "for _ in range(3):\n" + "".join(f"    {line}" for line in COLD),
    "300 cold loops": "".join(f"for _ in range(3):\n    {line}" for line in COLD[:300]),
    "100 cold loops": "".join(f"for _ in range(3):\n    {line}" for line in COLD[:100]),
    "100 warm loops": "".join(f"for _ in range(2000):\n    {line}" for line in COLD[:100]),
    **{f"`for`, {n:,} turns": COUNTED.format(n) for n in (100_000, 300_000, 600_000, 1_000_000)},
    **{f"`while`, {n:,} turns": BOUNDED.format(n) for n in TURNS},
    **{f"`while not done`, {n:,} turns": FLAGGED.format(n) for n in TURNS},
    **{f"no end in sight, {n:,} turns": OPEN_ENDED.format(n) for n in TURNS},
}


def seconds_for(script: Path, *options: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "tensorcore", "run", *options, script], check=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", help="only programs whose name has this text")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    worst = float("inf")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "program.py")
        for name in (name for name in PROGRAMS if options.k in name):
            script.write_text(START + PROGRAMS[name], encoding="utf-8")
            rounds = [(seconds_for(script, "--no-compile"), seconds_for(script)) for _ in range(options.rounds)]
            plain, compiled = map(min, zip(*rounds, strict=True))
            print(f"{name:34} {plain * 1e3:6.0f} ms  {plain / compiled:5.2f}", flush=True)
            worst = min(worst, plain / compiled)
    return int(worst < LEAST)


if __name__ == "__main__":
    sys.exit(main())
