"""What the NLI judge measures about a sentence and its evidence."""

import numpy as np

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.evidence import Selection

VERSION = "features/1"  # change it with any change here or in the choice of evidence
FEATURES = ("entailed", "terms_in_evidence")


def measure(
    case: Case, selection: Selection, entailed: float, not_stated: float, contradicted: float
) -> dict[str, float]:
    held = set().union(*(clause.reading.keys for clause in selection.clauses))
    return {
        "entailed": entailed - float(np.logaddexp(not_stated, contradicted)),
        "terms_in_evidence": len(case.core.keys & held) / len(case.core.keys),
    }
