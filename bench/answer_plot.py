"""Each arm's time to the whole answer, as a multiple of plain SGLang's."""

from pathlib import Path
from typing import Any

ARMS = {
    "Ours, no rejection": ("verified_s", "#0b57d0", "-"),
    "Ours, no rejection, drafting off": ("undrafted_s", "#0b57d0", ":"),
    "Ours, one rejection": ("verified_one_rejection_s", "#146c2e", "-"),
    "Reference loop, one rejection": ("reference_loop_s", "#c77700", "-"),
    "Regenerate, one rejection": ("regenerate_s", "#b3261e", "-"),
}


def draw(rows: list[dict[str, Any]], file: Path) -> None:
    from matplotlib.figure import Figure

    judges = list(dict.fromkeys(row["judge"] for row in rows))
    figure = Figure(figsize=(2 + 4 * len(judges), 4), layout="constrained")
    panels = figure.subplots(1, len(judges), squeeze=False, sharey=True)[0]
    for judge, axes in zip(judges, panels, strict=True):
        series = sorted((row for row in rows if row["judge"] == judge), key=lambda row: row["concurrency"])
        steps = [str(row["concurrency"]) for row in series]
        for label, (column, colour, line) in ARMS.items():
            ratios = [(row[column] or float("nan")) / row["plain_s"] for row in series]
            axes.plot(steps, ratios, line, marker=".", color=colour, label=label)
        axes.axhline(1, color="#5f6368", linewidth=1)
        axes.set(title=f"Judge: {judge} ({series[0]['device']})", xlabel="Questions at once")
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="Time to the whole answer ÷ plain SGLang's", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(file, dpi=110)
