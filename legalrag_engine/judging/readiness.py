"""The start-up check: a model judge must tell a few plainly right sentences from plainly wrong ones."""

import asyncio

from legalrag_engine.errors import EngineError
from legalrag_engine.judging.cascade import Stage
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Claim
from legalrag_engine.results.document import Document

# Fictional provisions, each with a right sentence and a wrong one that shares as many of its words.
ROWS = (
    (
        "A ferry operator must carry guide dogs free of charge.",
        "Guide dogs travel for free.",
        "Guide dogs must pay a charge.",
    ),
    (
        "No kite may be flown over the harbour at night.",
        "Kites are banned over the harbour at night.",
        "A kite may be flown over the harbour at night.",
    ),
    (
        "The warden, not the council, issues mooring permits.",
        "The warden issues the permits.",
        "The council issues the permits.",
    ),
    (
        "A beekeeper who moves a hive must tell the neighbours.",
        "Neighbours must be told when a hive is moved.",
        "A hive can be moved without telling the neighbours.",
    ),
    (
        "An appeal against a lantern fine costs nothing.",
        "Appealing a lantern fine is free.",
        "An appeal against a lantern fine is expensive.",
    ),
    (
        "Market stalls close at noon on public holidays.",
        "On public holidays the stalls shut at noon.",
        "Market stalls stay open all day on public holidays.",
    ),
    (
        "El guarda debe cerrar el faro cuando haya tormenta.",
        "Con tormenta hay que cerrar el faro.",
        "El faro queda abierto cuando hay tormenta.",
    ),
    (
        "La licenza del mulino è gratuita per i residenti.",
        "I residenti non pagano la licenza.",
        "I residenti pagano la licenza del mulino.",
    ),
)
# A judge that guesses ranks this well about one time in a hundred.
LEAST_RANKED_RIGHT = 0.84
LEAST_RIGHT = 0.68


async def check_stage(stage: Stage) -> None:
    cases = [Case(Claim(text, (Document(text=source),))) for source, *sentences in ROWS for text in sentences]
    observations = await asyncio.gather(*map(stage.observe, cases))
    margins = [stage.calibration.score(seen.features) - stage.calibration.threshold for seen in observations]
    right, wrong = margins[::2], margins[1::2]
    ranked = sum(good > bad for good in right for bad in wrong) / len(ROWS) ** 2
    correct = sum(margin >= 0 for margin in right) + sum(margin < 0 for margin in wrong)
    if correct < LEAST_RIGHT * len(margins) or (ranked < LEAST_RANKED_RIGHT and not stage.remote):
        advice = (
            "run `legalrag calibrate`"
            if ranked >= LEAST_RANKED_RIGHT
            else "choose another judge or a larger model"
        )
        raise EngineError(
            f"the judge {stage.name} is no better than chance "
            f"({correct} of {len(margins)} built-in sentences right): {advice}"
        )
