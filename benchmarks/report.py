"""Turn the results of `make bench` into the tables of performance.md, and the chart of whole programs."""

import itertools
import json
import re
import statistics
import sys
import textwrap
from dataclasses import dataclass
from typing import Any

from ceilings import Machine, Work
from publishing import ROOT, draw_chart, loses, rewrite, table
from whole_programs import Timing

PAGE = ROOT / "docs/performance.md"
LIBRARIES = {
    "numpy": "NumPy",
    "torch": "PyTorch",
    "numexpr": "numexpr",
    "numkong": "NumKong",
    "numba": "Numba",
    "jax": "JAX",
}
# The headings of the groups in peer_cases.py. A group that is not here goes by its own name.
HEADINGS = {
    "gemm": "Large products",
    "shapes": "Small, thin and stacked products",
    "dtypes": "Products of other types",
    "vector": "Vectors",
    "strided": "Axes, strides and reductions",
    "edges": "Hard cases",
    "fused": "Fused expressions",
}
KINDS = {"simulations": "Simulations", "loops": "Loops", "analysis": "Data analysis", "fitting": "Fitting"}


@dataclass(frozen=True)
class Result:
    group: str
    case: str
    seconds: dict[str, float]
    work: Work

    @property
    def heading(self) -> str:
        return HEADINGS.get(self.group, self.group)

    @property
    def label(self) -> str:
        """The case's name, with its shapes made easier to read."""
        parted = re.sub(r"(axis \d) ", r"\1 of ", self.case)
        crossed = re.sub(r"(?<=\d)x(?=\d)", "\N{MULTIPLICATION SIGN}", parted)
        return re.sub(r"\d{5,}", lambda digits: f"{int(digits[0]):,}", crossed)

    @property
    def peer(self) -> str:
        return min(self.seconds.keys() - {"tensorcore"}, key=lambda who: (self.seconds[who], who))

    @property
    def speedup(self) -> float:
        return self.seconds[self.peer] / self.seconds["tensorcore"]


def duration(seconds: float) -> str:
    value, unit = (seconds * 1e3, "ms") if seconds >= 1e-3 else (seconds * 1e6, "µs")
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def cells(result: Result, machine: Machine) -> list[str]:
    time, floor = result.seconds["tensorcore"], machine.floor(result.work)
    return [
        result.label,
        duration(time),
        LIBRARIES[result.peer],
        marked(result.speedup),
        f"{floor / time:.0%}" * bool(floor),
    ]


def marked(speedup: float) -> str:
    return f"**{speedup:.2f}**" if loses(speedup) else f"{speedup:.2f}"


def spread(speedups: list[float]) -> str:
    return (
        f"has a median of {statistics.median(speedups):.2f} and a geometric mean of "
        f"{statistics.geometric_mean(speedups):.2f}, and runs from {min(speedups):.2f} to {max(speedups):.2f}"
    )


def paragraph(text: str) -> str:
    return textwrap.fill(text, 120, break_on_hyphens=False)


def report_calls(peers: dict[str, Any], machine: Machine) -> None:
    if failed := [row["case"] for row in peers["cases"] if not row["ratio"]]:
        sys.exit(f"No report, because these cases failed: {'; '.join(failed)}")
    results = [Result(row["group"], row["case"], row["seconds"], Work(**row["work"])) for row in peers["cases"]]
    versions = ", ".join(f"{LIBRARIES.get(name, name)} {version}" for name, version in peers["software"].items())
    rows = []
    for heading, group in itertools.groupby(results, lambda result: result.heading):
        rows += [[f"**{heading}**"], *(cells(result, machine) for result in group)]
    summary = paragraph(
        f"Over {len(results)} cases, the speed-up over the fastest peer {spread([x.speedup for x in results])}. "
        f"A peer was faster in the {sum(loses(x.speedup) for x in results)} cases in bold. Software: {versions}."
    )
    header = "Case | Time | Fastest peer | Speed-up | Share of ceiling"
    rewrite(PAGE, "make bench, from peers.py", f"{summary}\n\n{table(header, '---|--:|---|--:|--:', rows)}")


def report_programs(timings: list[Timing], machine: Machine) -> None:
    ordered = sorted(timings, key=lambda timing: -timing.speedup("run"))
    groups = {
        heading: {timing.name.replace("_", " "): timing.speedup("run") for timing in ordered if timing.kind == kind}
        for kind, heading in KINDS.items()
    }
    draw_chart(
        groups,
        "Speed-up of unchanged programs under python -m tensorcore run",
        "Plain Python's time divided by ours, start-up and compiling included, on a logarithmic scale.\n"
        f"{machine.threads} threads of {machine.cpu}.",
        "programs",
    )
    kept = {way: sum(timing.keeps_bits[way] for timing in timings) for way in ("run", "plain")}
    summary = paragraph(
        f"Over {len(timings)} programs, the speed-up {spread([timing.speedup('run') for timing in timings])}. "
        f"On one thread with older instructions, {kept['run']} print the same under `run`, "
        f"and {kept['plain']} in plain Python."
    )
    rows = [
        [timing.name, *(f"{timing.speedup(way):.1f}" for way in ("run", "numba", "cached"))]
        for timing in ordered
        if "numba" in timing.seconds
    ]
    beside = table("Speed-up | `run` | Numba | Numba, from its cache", "---|--:|--:|--:", rows)
    chart = "![The speed-up of each program](programs.svg)"
    rewrite(PAGE, "make bench, from whole_programs.py", f"{summary}\n\n{chart}\n\n{beside}")


def results_of(name: str) -> Any:
    return json.loads((ROOT / f"build/bench/{name}.json").read_bytes())


def main() -> None:
    machine = Machine(**results_of("ceilings"))
    report_calls(results_of("peers"), machine)
    report_programs([Timing(**row) for row in results_of("programs")], machine)


if __name__ == "__main__":
    main()
