"""Each arm's time to the whole answer, as a multiple of plain SGLang's."""

from pathlib import Path
from typing import Any

ARMS = {
    "Regenerate, one rejection": ("regenerate_s", "#b3261e"),
    "Reference loop, one rejection": ("reference_loop_s", "#c77700"),
    "Ours, one rejection": ("verified_one_rejection_s", "#0b57d0"),
    "Ours, drafting off": ("undrafted_s", "#7cacf8"),
    "Ours": ("verified_s", "#0b57d0"),
}


def draw(rows: list[dict[str, Any]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(2 + 3.5 * len(rows), 2.6), layout="constrained")
    panels = figure.subplots(1, len(rows), squeeze=False, sharex=True, sharey=True)[0]
    for row, axes in zip(rows, panels, strict=True):
        for label, (column, colour) in ARMS.items():
            if row[column]:
                axes.bar_label(axes.barh(label, row[column] / row["plain_s"], color=colour), fmt=" %.2f")
        axes.axvline(1, color="#5f6368", linewidth=1)
        axes.margins(x=0.2)
        axes.set(title=f"{row['judge']} judge, {row['concurrency']} at once ({row['device']})")
        axes.set(xlabel="Time ÷ plain SGLang's")
    figure.savefig(file, dpi=110)
