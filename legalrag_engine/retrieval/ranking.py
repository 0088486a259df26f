"""How well a passage answers a question, from the words that they share."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from legalrag_engine.law.model import Instrument
from legalrag_engine.retrieval.index.passages import Terms
from legalrag_engine.retrieval.query import Query

WINDOW = 12
TYPICAL_LENGTH = 80
STATUTES = frozenset(
    [
        "ley",
        "ley_organica",
        "real_decreto_legislativo",
        "constitucion",
        "code",
        "ukpga",
        "regulation",
        "legge",
        "decreto.legislativo",
    ]
)

Match = tuple[int, int, float]  # its place in the passage, the question's term, how well it matches


class Signals(NamedTuple):
    coverage: float
    frequency: float
    heading: float
    heading_share: float
    division: float
    title: float
    opening: float
    window: float
    pairs: float
    leads: float
    article: float
    first: float
    length: float
    statute: float
    has_heading: float


WEIGHTS = Signals(4.8, 9.7, 0, 2.9, 2.1, 1.9, 2.3, 0.4, 1.4, 1.5, 3.1, 1.4, 1.3, 0, 0)


COSINE_WEIGHT = 5.0
ENOUGH_WORDS = 0.45
ENOUGH_COSINE = 0.55


def score(signals: Signals, cosine: float) -> float:
    return (
        sum(weight * value for weight, value in zip(WEIGHTS, signals, strict=True)) + COSINE_WEIGHT * cosine
    )


def fits(signals: Signals, cosine: float) -> bool:
    """Whether the passage is close enough to the question to be worth answering from."""
    return signals.coverage >= ENOUGH_WORDS or cosine >= ENOUGH_COSINE


def signals_of(query: Query, row: Mapping[str, Any], instrument: Instrument) -> Signals:
    fields = [line.split() for line in Terms(*row["terms"].split("\n"))]
    heading, division, title, body = (
        [(place, *query.matches[term]) for place, term in enumerate(terms) if term in query.matches]
        for terms in fields
    )
    length = len(fields[3])
    return Signals(
        coverage=_share(query, heading + division + title + body),
        frequency=_frequency(query, heading + heading + division + body, length),
        heading=_share(query, heading),
        heading_share=sum(match for _, _, match in heading) / (len(fields[0]) + 0.5),
        division=_share(query, division),
        title=_share(query, title),
        opening=_share(query, heading + [match for match in body if match[0] < WINDOW]),
        window=_best_window(query, heading, body),
        pairs=_pairs(query, (heading, division, body)),
        leads=1 / (1 + row["position"]),
        article=row["article"][:1].isdigit() or row["article"][1:2].isdigit(),
        first=row["start"] == 0,
        length=math.log1p(length) / 5,
        statute=instrument.kind in STATUTES,
        has_heading=bool(fields[0]),
    )


def _share(query: Query, matches: Iterable[Match]) -> float:
    """The part of the question's weight that these matches cover."""
    best: dict[int, float] = {}
    for _, term, match in matches:
        if match > best.get(term, 0):
            best[term] = match
    return sum(query.weights[term] * match for term, match in best.items())


def _frequency(query: Query, matches: list[Match], length: int) -> float:
    """BM25, scaled to 0..1."""
    counts: dict[int, float] = {}
    for _, term, match in matches:
        counts[term] = counts.get(term, 0) + match
    saturation = 1.2 * (0.4 + 0.6 * length / TYPICAL_LENGTH)
    return sum(query.weights[term] * count / (count + saturation) for term, count in counts.items())


def _best_window(query: Query, heading: list[Match], body: list[Match]) -> float:
    windows = (
        [match for match in body[first : first + WINDOW] if match[0] < place + WINDOW]
        for first, (place, _, _) in enumerate(body)
    )
    return max((_share(query, heading + window) for window in windows), default=_share(query, heading))


def _pairs(query: Query, fields: Iterable[list[Match]]) -> float:
    """The weight of the question's neighbouring terms that are neighbours in the passage too."""
    pairs = {
        min(left[1], right[1])
        for matches in fields
        for left, right in pairwise(matches)
        if right[0] - left[0] <= 2 and abs(right[1] - left[1]) == 1
    }
    return sum(query.weights[term] + query.weights[term + 1] for term in pairs) / 2
