"""Times each program in programs/ as a process: in plain Python, under `run`, and with Numba where that compiles it.

It fails if `run` gives another answer than plain Python, or bits that depend on the machine.
"""

import argparse
import ast
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from tensorcore.cli.compare import older_machine

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*/*.py"))
PLAIN, OURS = [sys.executable], [sys.executable, "-m", "tensorcore", "run"]
# Numba compiles these with no change but a decorator.
FOR_NUMBA = {"alignment", "garch", "ising", "orbit", "tour", "viterbi"}
# A solver that stops at a tolerance, or works in float32, carries differences of rounding to about this size.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Timing:
    kind: str
    name: str
    seconds: dict[str, float]
    # Whether an older machine prints the same, in plain Python and under `run`.
    keeps_bits: dict[str, bool]

    def speedup(self, way: str) -> float:
        return self.seconds["plain"] / self.seconds[way]


def with_numba(program: Path, folder: Path, cache: bool) -> list[str | Path]:
    tree = ast.parse(program.read_bytes())
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        function.decorator_list.append(ast.parse(f"numba.njit(cache={cache})", mode="eval").body)
    copy = folder / f"{program.stem}_{cache}.py"
    copy.write_text(f"import numba\n{ast.unparse(tree)}", "utf-8")
    return [*PLAIN, copy]


def output_of(command: list[str | Path], **variables: str) -> bytes:
    return subprocess.check_output(command, env=os.environ | variables)


def measure(program: Path, rounds: int, folder: Path) -> Timing:
    commands = {"plain": [*PLAIN, program], "run": [*OURS, program]}
    if program.stem in FOR_NUMBA:
        commands |= {"numba": with_numba(program, folder, False), "cached": with_numba(program, folder, True)}
        output_of(commands["cached"])
    seconds, outputs = dict.fromkeys(commands, float("inf")), {}
    for _ in range(rounds):
        for way, command in commands.items():
            start = time.perf_counter()
            outputs[way] = output_of(command)
            seconds[way] = min(seconds[way], time.perf_counter() - start)
    for way, output in outputs.items():
        got, wanted = (np.array(text.split(), float) for text in (output, outputs["plain"]))
        assert wanted.size, f"{program.stem} printed nothing"
        np.testing.assert_allclose(got, wanted, TOLERANCE, equal_nan=False, err_msg=f"{program.stem}, {way}")
    keeps_bits = {way: output_of(commands[way], **older_machine()) == outputs[way] for way in ("plain", "run")}
    return Timing(program.parent.name, program.stem, seconds, keeps_bits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()
    if unknown := set(options.names) - {path.stem for path in PROGRAMS}:
        parser.error(f"there is no program {', '.join(sorted(unknown))}")
    timings = []
    with tempfile.TemporaryDirectory() as folder:
        for program in (path for path in PROGRAMS if path.stem in options.names or not options.names):
            timings.append(timing := measure(program, options.rounds, Path(folder)))
            ways = "".join(f"  {way} {timing.speedup(way):5.2f}" for way in timing.seconds if way != "plain")
            varies = "".join(f"  ({way}: other bits)" for way, keeps in timing.keeps_bits.items() if not keeps)
            print(f"{timing.name:16}{timing.seconds['plain']:5.2f} s{ways}{varies}", flush=True)
    if options.json:
        options.json.write_text(json.dumps([asdict(timing) for timing in timings], indent=1))
    return int(not all(timing.keeps_bits["run"] for timing in timings))


if __name__ == "__main__":
    sys.exit(main())
