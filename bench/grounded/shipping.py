"""Fits the calibrations that ship with the default judge."""

from collections.abc import Callable
from pathlib import Path

from legalrag_engine.judging import Judges
from legalrag_engine.judging.calibration import SHIPPED, Calibration, Key, shipped_for_drafts
from legalrag_engine.judging.features import NAMES
from legalrag_engine.judging.fitting import PULL, fit, measure_rows
from legalrag_engine.judging.labelled import LabelledRow

FITTED_ROWS = {"contractnli": 400, "wice": 110, "ragtruth-summary": 110}  # all of the other sets
# The others tell a garbled copy from a faithful one, and gain nothing on free paraphrases.
FEATURES = ("entailed", "contradicted", "missing_run", "shared_pairs", "translated")
TOLERATED = 0.155  # over all the sets together; most of it falls on those that are not law
TOLERATED_IN_DRAFTS = 0.2
PULL_IN_DRAFTS = 0.5
STATUTE_ROWS = 80  # beside a small model's drafts, which hold no translation and few good paraphrases


async def refit(sets: dict[str, list[LabelledRow]]) -> list[dict]:
    rows = [row for name, rows in sets.items() for row in rows[: FITTED_ROWS.get(name)]]
    return await _refit(rows, FEATURES, TOLERATED, PULL, lambda key: SHIPPED / key.filename)


async def refit_for_drafts(drafts: list[LabelledRow], statutes: list[LabelledRow], writer: str) -> list[dict]:
    rows = drafts + statutes[:STATUTE_ROWS]
    return await _refit(
        rows, NAMES, TOLERATED_IN_DRAFTS, PULL_IN_DRAFTS, lambda key: shipped_for_drafts(key, writer)
    )


async def _refit(
    rows: list[LabelledRow],
    features: tuple[str, ...],
    tolerated: float,
    pull: float,
    path: Callable[[Key], Path],
) -> list[dict]:
    judges = Judges()
    cascade = judges.cascade("rules+nli")
    try:
        measured = await measure_rows(cascade, rows)
    finally:
        await judges.close()
    key = cascade.stages[0].calibration.key
    fitted = fit(Calibration(key, dict.fromkeys(features, 0.0)), measured, tolerated, pull)
    fitted.calibration.save(path(key))
    return [{"rows": len(measured), "caught": fitted.caught, "false_rejections": fitted.false_rejections}]
