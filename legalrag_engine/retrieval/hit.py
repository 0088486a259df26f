"""What a search returns."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from msgspec import Struct

from legalrag_engine.law.corpus import Corpus
from legalrag_engine.results.route import CitedVersion, Span
from legalrag_engine.retrieval.filter import as_day
from legalrag_engine.routing import label


class Hit(Struct, frozen=True):
    """A provision that was found by search. It is a suggestion, and binds nothing."""

    instrument: str
    article: str
    label: str
    heading: str | None
    text: str
    """The whole wording in force on the date asked."""
    passage: Span
    """The part of `text` that matched, for a provision too long to use whole."""
    version: CitedVersion
    language: str
    url: str | None
    score: float
    """Higher is better. Scores compare only within one search."""


def hit_of(corpus: Corpus, row: Mapping[str, Any], language: str, day: date, score: float) -> Hit | None:
    """None unless the corpus holds the provision's wording as in force on that day."""
    instrument = corpus.instrument(row["instrument"])
    outcome, version = corpus.find(row["instrument"], row["article"], day.isoformat(), language)
    if outcome != "in_force" or not (instrument and version and version.text):
        return None
    start, end, current_to = map(as_day, (version.in_force_from, version.in_force_to, version.current_to))
    return Hit(
        instrument=instrument.id,
        article=version.article,
        label=label(instrument, version.article, version.language),
        heading=version.heading,
        text=version.text,
        # The corpus may hold a more recent wording in another language, which the offsets do not fit.
        passage=(row["start"], row["end"]) if version.language == language else (0, len(version.text)),
        version=CitedVersion(start, end, version.date_kind, current_to),
        language=version.language,
        url=instrument.url,
        score=score,
    )
