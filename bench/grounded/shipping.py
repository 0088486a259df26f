"""Fits the calibration that ships with the default judge."""

from msgspec.structs import replace

from legalrag_engine.judging import Judges
from legalrag_engine.judging.calibration import SHIPPED
from legalrag_engine.judging.fitting import fit, measure_rows
from legalrag_engine.judging.labelled import LabelledRow

FITTED_ROWS = {"contractnli": 400, "wice": 110, "ragtruth-summary": 110}  # all of the other sets
TOLERATED = 0.155  # over all the sets together; most of it falls on those that are not law


async def refit(judges: Judges, sets: dict[str, list[LabelledRow]]) -> list[dict]:
    cascade = judges.cascade("rules+nli")
    measured = await measure_rows(
        cascade, [row for name, rows in sets.items() for row in rows[: FITTED_ROWS.get(name)]]
    )
    current = cascade.stages[0].calibration
    fitted = fit(replace(current, weights=dict.fromkeys(current.weights, 0.0), bias=0.0), measured, TOLERATED)
    fitted.calibration.save(SHIPPED / current.key.filename)
    return [{"rows": len(measured), "caught": fitted.caught, "false_rejections": fitted.false_rejections}]
