"""What the benchmarks that write into the manual share: tables, charts of speed-ups, and the marked part of a page."""

import sys
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent

# A chart has no background, and these mid-tones stand out from both white and near-black.
INK, AHEAD, BEHIND = "#737c87", "#2f81d6", "#d9661f"
matplotlib.rcParams.update(
    {
        "font.size": 8,
        "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
        "text.color": INK,
        "xtick.color": INK,
        "ytick.color": INK,
        # Text stays text, which keeps the file small. A fixed salt gives the same ids at every run.
        "svg.fonttype": "none",
        "svg.hashsalt": "tensorcore",
    }
)

# The speed-up of each case, by its label, under each heading.
Groups = dict[str, dict[str, float]]


def loses(speedup: float) -> bool:
    return round(speedup, 2) < 1


def table(header: str, alignment: str, rows: Iterable[Iterable[str]]) -> str:
    return "\n".join([f"| {header} |", f"|{alignment}|", *(f"| {' | '.join(row)} |" for row in rows)])


def rewrite(page: Path, writer: str, text: str) -> None:
    begin, end = (f"<!-- {side}: written by {writer} -->" for side in ("begin", "end"))
    before, _, rest = page.read_text("utf-8").partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        sys.exit(f"{page} needs a line {begin} and a later line {end}")
    page.write_text(f"{before}{begin}\n\n{text}\n\n{end}{after}", "utf-8")


def draw_panel(axes: Axes, groups: Groups, rows: int, limits: tuple[float, float]) -> None:
    labels: list[str] = []
    headings = []
    for heading, group in groups.items():
        headings.append(len(labels))
        labels.append(heading)
        for label, x in group.items():
            y, colour = len(labels), BEHIND if loses(x) else AHEAD
            labels.append(label)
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


def draw_chart(groups: Groups, title: str, caption: str, name: str) -> None:
    """Draws bars from 1, in two columns of whole groups, as docs/NAME.svg and as a copy in build/bench/NAME.png."""
    headings = list(groups)
    heights = [len(group) + 1 for group in groups.values()]
    rows, middle = min((max(sum(heights[:i]), sum(heights[i:])), i) for i in range(1, len(groups)))
    speedups = [x for group in groups.values() for x in group.values()]
    limits = 0.85 * min(1, *speedups), 1.7 * max(1, *speedups)
    figure = Figure(figsize=(9.5, 0.95 + 0.17 * rows), layout="constrained")
    for axes, column in zip(figure.subplots(1, 2), (headings[:middle], headings[middle:]), strict=True):
        draw_panel(axes, {heading: groups[heading] for heading in column}, rows, limits)
    figure.suptitle(title, fontsize=11, fontweight="bold")
    figure.supxlabel(caption, fontsize=8)
    figure.savefig(ROOT / f"docs/{name}.svg", transparent=True, metadata={"Date": None, "Creator": None})
    figure.savefig(ROOT / f"build/bench/{name}.png", dpi=130, transparent=True)
