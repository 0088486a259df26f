"""How signals add up to a score. `bench/retrieval_fit.py` fits the weights, on the dev questions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import mul

from legalrag_engine.retrieval.candidates import Candidate
from legalrag_engine.retrieval.signals import Signals

WEIGHTS = Signals(
    coverage=9.1,
    wording=-6.2,
    heading=-2.2,
    opening=4.9,
    implied_heading=5.3,
    above=3.1,
    title=3.2,
    pairs=1.9,
    frequency=11.1,
    heading_asked=5.5,
    division_asked=0.9,
    subject_asked=1.9,
    has_heading=-1.6,
    length=3.1,
    article=5.8,
    inserted=-1.4,
    statute=5.6,
    language=4.2,
)
COMPANY_WEIGHT = 0.3
# These two come from a coarse grid on the dev questions, with the default encoder.
COSINE_WEIGHT = 5.0
MAXSIM_WEIGHT = 5.0

ENOUGH_SHARE = 0.4
ENOUGH_TERMS = 4  # a long account of the facts shares little with any one provision
ENOUGH_COSINE = 0.5


def ranked(candidates: Sequence[Candidate]) -> list[tuple[float, Candidate]]:
    own = [sum(map(mul, WEIGHTS, c.signals)) + COSINE_WEIGHT * c.cosine for c in candidates]
    scores = [
        score + COMPANY_WEIGHT * more for score, more in zip(own, company(candidates, own), strict=True)
    ]
    return sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0])


def company(candidates: Sequence[Candidate], scores: Sequence[float]) -> list[float]:
    """How well the rest of each passage's instrument scores: a sign that it is the law on the subject."""
    best = max(scores, default=0)
    masses = [math.exp((score - best) / 2) for score in scores]
    totals: defaultdict[str, float] = defaultdict(float)
    for candidate, mass in zip(candidates, masses, strict=True):
        totals[candidate.row["instrument"]] += mass
    return [
        math.log(totals[c.row["instrument"]] - mass + 0.2) for c, mass in zip(candidates, masses, strict=True)
    ]


def fits(candidate: Candidate, filtered: bool) -> bool:
    """Whether the passage is close enough to the question to be worth answering from.

    A question that names its instrument is known to be about law, and needs half as much.
    """
    covered = candidate.signals.coverage * (2 if filtered else 1)
    by_words = covered >= ENOUGH_SHARE or covered * candidate.terms >= ENOUGH_TERMS
    return candidate.cited or by_words or candidate.cosine >= ENOUGH_COSINE
