"""What the NLI judge measures about a sentence and its evidence."""

import math
from collections.abc import Sequence
from itertools import pairwise

from legalrag_engine.judging import alignment
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.evidence import Selection

# Users' calibrations are keyed to this. Change it with a feature's meaning or the choice of evidence,
# and not for a new feature, to which they give no weight.
VERSION = "features/2"
NAMES = (
    "entailed",
    "contradicted",
    "missing_run",
    "shared_pairs",
    "translated",
    "passages",
    *alignment.NAMES,
)
# With an NLI model that nobody has calibrated, its own verdict decides, less what is missing.
UNFITTED = dict.fromkeys(NAMES, 0.0) | {"entailed": 1.0, "missing_run": -1.5}
NOTHING_TO_ENTAIL = dict.fromkeys(NAMES, 0.0) | {"entailed": -10.0, "missing_run": 1.0}
# Past these log-odds the model is no more often right, and must not outweigh missing words.
SUREST = 2.0
EXTREME_VERDICTS = [
    {"entailed": odds, "contradicted": share} for odds in (SUREST, -12.0) for share in (0.0, 1.0)
]


def measure_verdict(probabilities: Sequence[float]) -> dict[str, float]:
    entailed, not_stated, contradicted = (max(probability, 1e-5) for probability in probabilities)
    return {
        "entailed": min(math.log(entailed / (not_stated + contradicted)), SUREST),
        "contradicted": contradicted,
    }


def measure_wording(case: Case, selection: Selection) -> dict[str, float]:
    core = case.core
    pairs = {
        (first.key, second.key)
        for source in case.sources
        for clause in source.clauses
        for first, second in pairwise(clause.reading.terms)
    }
    keys = [term.key for term in core.terms]
    return {
        "missing_run": math.log1p(_longest_missing_run(case, selection)),
        "shared_pairs": sum(pair in pairs for pair in pairwise(keys)) / max(len(keys) - 1, 1),
        "translated": float(
            all(clause.reading.language is not core.language for clause in selection.clauses)
        ),
        "passages": math.log1p(len(selection.clauses)),
        **alignment.measure_alignment(case),
    }


def _longest_missing_run(case: Case, selection: Selection) -> float:
    """An invention is a run of words that the evidence lacks; a paraphrase lacks single, similar ones."""
    core = case.core
    held = set[str]().union(
        *(source.heading.keys for source in case.sources),
        *(clause.reading.keys for clause in selection.clauses),
    )
    run = longest = 0.0
    for term, similarity in zip(core.terms, selection.similarity.tolist(), strict=True):
        present = term.key in held or core.words[term.word] in core.language.framing
        run = 0 if present else run + 1 - similarity
        longest = max(longest, run)
    return longest
