"""What speaks for a passage: the words that it shares with the question, and its standing."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from legalrag_engine.retrieval.query import Query

OPENING_TERMS = 40
SUBJECT_TERMS = 4
TYPICAL_TERMS = 80
_ARTICLE = re.compile(r"[A-Z]{0,2}\d")

Match = tuple[int, int, float]  # its place in the passage, the question's term, how well it matches


class Signals(NamedTuple):
    """Most are the share of the question, by weight, that some part of the passage covers."""

    coverage: float  # anywhere
    wording: float  # in its heading and text
    heading: float
    opening: float
    implied_heading: float  # with no heading, the first article of a section goes by the section's
    above: float
    title: float
    pairs: float  # as neighbouring words
    frequency: float  # BM25
    heading_asked: float  # the other way round: the share of the heading that the question covers
    division_asked: float
    subject_asked: float
    has_heading: float
    length: float
    article: float  # not a recital, an annex or a transitional provision
    inserted: float  # "31 bis" mostly refines "31"
    statute: float
    language: float


def signals_of(query: Query, row: Mapping[str, Any], language: float) -> Signals:
    lines = [line.split() for line in row["terms"].split("\n")]
    heading, division, above, title, body = (
        [(place, *query.matches[term]) for place, term in enumerate(terms) if term in query.matches]
        for terms in lines
    )
    heading_length, division_length, _, _, length = map(len, lines)
    return Signals(
        coverage=_share(query, heading + division + above + title + body),
        wording=_share(query, heading + body),
        heading=_share(query, heading),
        opening=_share(query, heading + [match for match in body if match[0] < OPENING_TERMS]),
        implied_heading=0 if heading_length else _share(query, division) / (1 + row["position"]),
        above=_share(query, above),
        title=_share(query, title),
        pairs=_pairs(query, (heading, division, body)),
        frequency=_frequency(query, 2 * heading + division + body, length),
        heading_asked=_asked(heading, heading_length),
        division_asked=_asked(division, max(division_length - 2, 1)),  # less "Chapter IV"
        subject_asked=_asked((match for match in body if match[0] < SUBJECT_TERMS), SUBJECT_TERMS),
        has_heading=heading_length > 0,
        length=math.log1p(length) / 5,
        article=bool(_ARTICLE.match(row["article"])),
        inserted=row["article"][-1].isalpha(),
        statute=row["statute"],
        language=language,
    )


def _share(query: Query, matches: Iterable[Match]) -> float:
    best: dict[int, float] = {}
    for _, term, match in matches:
        if match > best.get(term, 0):
            best[term] = match
    return sum(query.weights[term] * match for term, match in best.items())


def _asked(matches: Iterable[Match], length: int) -> float:
    return sum(match for _, _, match in matches) / (length + 0.5)


def _frequency(query: Query, matches: list[Match], length: int) -> float:
    counts: dict[int, float] = {}
    for _, term, match in matches:
        counts[term] = counts.get(term, 0) + match
    saturation = 1.2 * (0.4 + 0.6 * length / TYPICAL_TERMS)
    return sum(query.weights[term] * count / (count + saturation) for term, count in counts.items())


def _pairs(query: Query, lines: Iterable[list[Match]]) -> float:
    firsts = {
        min(left[1], right[1])
        for matches in lines
        for left, right in pairwise(matches)
        if right[0] - left[0] <= 2 and abs(right[1] - left[1]) == 1
    }
    return sum(query.weights[term] + query.weights[term + 1] for term in firsts) / 2
