"""Turn the results of ceilings.py and peers.py into the tables of performance.md and the chart speedup.svg."""

import argparse
import itertools
import json
import re
import statistics
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from ceilings import Machine, Work
from matplotlib.axes import Axes
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
BEGIN, END = "<!-- begin: written by make bench -->", "<!-- end: written by make bench -->"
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

# The chart has no background, and these mid-tones stand out from both white and near-black.
INK, AHEAD, BEHIND = "#737c87", "#2f81d6", "#d9661f"
STYLE = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    # Text stays text, which keeps the file small. A fixed salt gives the same ids at every run.
    "svg.fonttype": "none",
    "svg.hashsalt": "tensorcore",
}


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
        return self.lead_over(self.peer)

    @property
    def loses(self) -> bool:
        return round(self.speedup, 2) < 1

    def lead_over(self, who: str) -> float:
        return self.seconds[who] / self.seconds["tensorcore"]


def duration(seconds: float) -> str:
    value, unit = (seconds * 1e3, "ms") if seconds >= 1e-3 else (seconds * 1e6, "µs")
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def table(header: str, alignment: str, rows: Iterable[Iterable[str]]) -> str:
    return "\n".join([f"| {header} |", f"|{alignment}|", *(f"| {' | '.join(row)} |" for row in rows)])


def grouped(results: list[Result]) -> list[list[Result]]:
    return [list(group) for _, group in itertools.groupby(results, lambda result: result.group)]


def cells(result: Result, machine: Machine) -> list[str]:
    time, floor = result.seconds["tensorcore"], machine.floor(result.work)
    share = [f"{floor[0] / time:.0%}", floor[1]] if floor else ["", "call overhead"]
    speedup = f"**{result.speedup:.2f}**" if result.loses else f"{result.speedup:.2f}"
    return [result.label, duration(time), LIBRARIES[result.peer], speedup, f"{result.lead_over('numpy'):.2f}", *share]


def summary(results: list[Result]) -> str:
    speedups = [result.speedup for result in results]
    return (
        f"Over {len(results)} cases, the speed-up over the fastest peer has a geometric mean of "
        f"{statistics.geometric_mean(speedups):.2f}, and runs from {min(speedups):.2f} to {max(speedups):.2f}."
    )


def section(results: list[Result], machine: Machine, software: dict[str, str]) -> str:
    l2, llc = (machine.caches[level] / 2**20 for level in ("l2", "llc"))
    versions = ", ".join(f"{LIBRARIES.get(name, name)} {version}" for name, version in software.items())
    hardware = f"{machine.threads} threads of {machine.cpu}, with {l2:g} MiB of L2 and {llc:g} MiB of last-level cache"
    losses = sum(result.loses for result in results)
    verdict = f"A peer was faster in the {losses} cases in bold." if losses else "No peer was faster in any case."
    rows = []
    for group in grouped(results):
        rows.append([f"**{group[0].heading}**", *[""] * 6])
        rows += [cells(result, machine) for result in group]
    parts = [
        textwrap.fill(f"Measured on {hardware}. Software: {versions}.", 120, break_on_hyphens=False),
        f"{summary(results)}\n{verdict}",
        "![Speed-up over the fastest peer in each case](speedup.svg)",
        table(
            "Case | Time | Fastest peer | Speed-up | Over NumPy | Share of ceiling | Ceiling",
            "---|--:|---|--:|--:|--:|---",
            rows,
        ),
        table("Ceiling | Rate of all threads together", "---|--:", machine.describe_rates()),
    ]
    return "\n\n".join(parts)


def draw_panel(axes: Axes, groups: list[list[Result]], rows: int, limits: tuple[float, float]) -> None:
    labels: list[str] = []
    headings = []
    for group in groups:
        headings.append(len(labels))
        labels.append(group[0].heading)
        for result in group:
            y, x, colour = len(labels), result.speedup, BEHIND if result.loses else AHEAD
            labels.append(result.label)
            axes.barh(y, x - 1, left=1, height=0.7, color=colour)
            text = f"{x:.{2 if x < 10 else 0}f}"
            axes.annotate(text, (max(x, 1), y), (3, 0), textcoords="offset points", va="center", color=colour)
    axes.set(xscale="log", xlim=limits, ylim=(rows - 0.4, -0.6))
    ticks = [x for power in range(-2, 4) for step in (1, 2, 5) if limits[0] <= (x := step * 10.0**power) <= limits[1]]
    axes.set_xticks(ticks, [f"{x:g}\N{MULTIPLICATION SIGN}" for x in ticks])
    axes.set_yticks(range(len(labels)), labels)
    for row in headings:
        axes.get_yticklabels()[row].set(fontweight="bold", fontsize=9)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(axis="x", color=INK, alpha=0.2, linewidth=0.6)
    axes.axvline(1, color=INK, linewidth=1)


def chart(results: list[Result], machine: Machine) -> Figure:
    """Bars from 1, in two columns of whole groups, so that the chart fits on one screen."""
    groups = grouped(results)
    heights = [len(group) + 1 for group in groups]
    rows, middle = min((max(sum(heights[:i]), sum(heights[i:])), i) for i in range(1, len(groups) + 1))
    columns = [column for column in (groups[:middle], groups[middle:]) if column]
    speedups = [result.speedup for result in results]
    limits = 0.85 * min(1, *speedups), 1.7 * max(1, *speedups)
    figure = Figure(figsize=(9.5, 0.95 + 0.17 * rows), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(columns), squeeze=False)[0], columns, strict=True):
        draw_panel(axes, column, rows, limits)
    figure.suptitle(f"Speed-up over the fastest of {', '.join(LIBRARIES.values())}", fontsize=11, fontweight="bold")
    figure.supxlabel(
        "The fastest peer's time divided by tensorcore's, on a logarithmic scale. Orange: a peer is faster.\n"
        f"{machine.threads} threads of {machine.cpu}.",
        fontsize=8,
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path, default=ROOT / "build/bench", help="the folder of JSON files")
    parser.add_argument("--docs", type=Path, default=ROOT / "docs", help="the folder with performance.md")
    parser.add_argument("--png", type=Path, help="also write the chart to this file")
    args = parser.parse_args()
    machine = Machine(**json.loads((args.results / "ceilings.json").read_text()))
    peers = json.loads((args.results / "peers.json").read_text())
    if failed := [row["case"] for row in peers["cases"] if not row["ratio"]]:
        sys.exit(f"No report, because these cases failed: {'; '.join(failed)}")
    results = [Result(row["group"], row["case"], row["seconds"], Work(**row["work"])) for row in peers["cases"]]

    page = args.docs / "performance.md"
    before, _, rest = page.read_text("utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        sys.exit(f"{page} needs a line {BEGIN} and a later line {END}")
    page.write_text(f"{before}{BEGIN}\n\n{section(results, machine, peers['software'])}\n\n{END}{after}", "utf-8")
    with matplotlib.rc_context(STYLE):
        figure = chart(results, machine)
        figure.savefig(args.docs / "speedup.svg", transparent=True, metadata={"Date": None, "Creator": None})
        if args.png:
            figure.savefig(args.png, dpi=130, transparent=True)
    print(summary(results))


if __name__ == "__main__":
    main()
