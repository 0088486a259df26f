"""What the NLI judge measures about a sentence and its evidence."""

import math
from collections.abc import Sequence
from itertools import pairwise

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.evidence import Selection

VERSION = "features/2"  # change it with any change here or in the choice of evidence
# With an NLI model that nobody has calibrated, its own verdict decides, less what is missing.
UNFITTED = {"entailed": 1.0, "contradicted": 0.0, "missing_run": -1.5, "shared_pairs": 0.0, "translated": 0.0}
NOTHING_TO_ENTAIL = dict.fromkeys(UNFITTED, 0.0) | {"entailed": -10.0, "missing_run": 1.0}
# Past these log-odds the model is no more often right, and must not outweigh missing words.
SUREST = 2.0


def measure(case: Case, selection: Selection, probabilities: Sequence[float]) -> dict[str, float]:
    core = case.core
    entailed, not_stated, contradicted = (max(probability, 1e-5) for probability in probabilities)
    pairs = {
        (first.key, second.key)
        for source in case.sources
        for clause in source.clauses
        for first, second in pairwise(clause.reading.terms)
    }
    keys = [term.key for term in core.terms]
    return {
        "entailed": min(math.log(entailed / (not_stated + contradicted)), SUREST),
        "contradicted": contradicted,
        "missing_run": math.log1p(_longest_missing_run(case, selection)),
        "shared_pairs": sum(pair in pairs for pair in pairwise(keys)) / max(len(keys) - 1, 1),
        "translated": float(
            all(clause.reading.language is not core.language for clause in selection.clauses)
        ),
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
