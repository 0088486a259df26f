"""Provisions as rows: passages short enough to rank, each with its dates and its search terms."""

from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from legalrag_engine.law.model import Instrument, Provision
from legalrag_engine.retrieval.analysis import Analyzer
from legalrag_engine.retrieval.fields import StoreFields

PASSAGE_CHARACTERS = 3000

COLUMNS = {
    "instrument": "string",
    "article": "string",
    "in_force_from": "int32",
    "in_force_to": "int32",
    "position": "int32",  # among the articles of its chapter or section
    "start": "int32",
    "end": "int32",
    "terms": "string",
}


def day_number(day: date | str) -> int:
    return int(str(day).replace("-", ""))


FIELDS = StoreFields(in_force_from="in_force_from", in_force_to="in_force_to", dates=day_number)


class Terms(NamedTuple):
    """The lines of the `terms` column. The wording itself stays in the corpus."""

    heading: str
    division: str
    title: str
    body: str


def rows(
    instrument: Instrument, provision: Provision, position: int, analyzer: Analyzer
) -> Iterator[dict[str, Any]]:
    text = provision.text or ""
    first = max(provision.in_force_from or "", instrument.in_force_from or "")
    ends = [day_number(day) for day in (provision.in_force_to, instrument.in_force_to) if day]
    if instrument.repealed and not instrument.in_force_to:
        ends.append(day_number(instrument.current_to or "0") + 1)
    above = (provision.heading or "", " ".join(provision.division[-3:]), instrument.title(provision.language))
    context = [analyzer.terms(line) for line in above]
    for start, end in _spans(text):
        yield {
            "instrument": instrument.id,
            "article": provision.article,
            "in_force_from": day_number(first) if first else None,
            "in_force_to": min(ends, default=None),
            "position": position,
            "start": start,
            "end": end,
            "terms": "\n".join([*context, analyzer.terms(text[start:end])]),
        }


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > PASSAGE_CHARACTERS:
        earliest, latest = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS
        breaks = (text.rfind(mark, earliest, latest) + 1 for mark in ("\n", ". ", " "))
        end = next(filter(None, breaks), latest)
        yield start, end
        start = end
    yield start, len(text)
