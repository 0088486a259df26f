"""The README's plot: the time to the first new token after a rejection, by context length."""

from pathlib import Path
from typing import Any

ARMS = {
    "New prefill": (("prefill_ms",), "#b3261e", "-"),
    "Stock abort and resubmit": (("abort_resubmit_ms",), "#c77700", "-"),
    "Rollback, with its wait for the step in flight": (("wait_ms", "rollback_ms"), "#0b57d0", "-"),
    "Floor: one pass over the correction": (("floor_ms",), "#5f6368", ":"),
}


def draw(rows: list[dict[str, Any]], file: Path) -> None:
    from matplotlib.figure import Figure

    rows = [row for row in rows if row["batch"] == 1 and row["correction_tokens"] == 19]
    models = list(dict.fromkeys(row["model"] for row in rows))
    figure = Figure(figsize=(5 * len(models), 4), layout="constrained")
    for model, axes in zip(models, figure.subplots(1, len(models), squeeze=False)[0], strict=True):
        series = sorted((row for row in rows if row["model"] == model), key=lambda row: row["context_tokens"])
        contexts = [row["context_tokens"] for row in series]
        for label, (columns, colour, line) in ARMS.items():
            times = [sum(row[column] for column in columns) for row in series]
            axes.plot(contexts, times, line, marker=".", color=colour, label=label)
        axes.set(title=f"{model} ({series[0]['device']})", yscale="log")
        axes.set(xlabel="Context, tokens", ylabel="To the first new token, ms")
        axes.grid(alpha=0.3)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    figure.savefig(file, dpi=110)
