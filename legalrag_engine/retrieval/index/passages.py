"""Provisions as rows: passages short enough to rank, each with its dates and its search terms."""

from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from legalrag_engine.law.corpus import Corpus
from legalrag_engine.law.model import Instrument, Provision
from legalrag_engine.retrieval.analysis import Analyzer
from legalrag_engine.retrieval.fields import StoreFields

PASSAGE_CHARACTERS = 3000
# Kinds of delegated or administrative instrument, which give way to statutes on the same subject.
SECONDARY = ("orden", "resolucion", "circular", "instruccion", "acuerdo", "real_decreto", "decreto", "uksi")

COLUMNS = {
    "instrument": "string",
    "article": "string",
    "in_force_from": "int32",
    "in_force_to": "int32",
    "start": "int32",
    "end": "int32",
    "position": "int32",  # among the articles of its chapter or section
    "statute": "bool",
    # Five lines: its heading, its division, the divisions above that, the title, its text.
    # The wording itself stays in the corpus.
    "terms": "string",
}


def day_number(day: date | str) -> int:
    return int(str(day).replace("-", ""))


FIELDS = StoreFields(in_force_from="in_force_from", in_force_to="in_force_to", dates=day_number)


class Passage(NamedTuple):
    provision: Provision
    title: str
    columns: dict[str, Any]  # all but `terms`

    @property
    def text(self) -> str:
        return (self.provision.text or "")[self.columns["start"] : self.columns["end"]]

    def row(self, analyzer: Analyzer) -> dict[str, Any]:
        division = self.provision.division
        context = (
            self.provision.heading or "",
            " ".join(division[-1:]),
            " ".join(division[-4:-1]),
            self.title,
        )
        return self.columns | {"terms": "\n".join(map(analyzer.terms, (*context, self.text)))}


def passages(corpus: Corpus, instrument: Instrument) -> Iterator[Passage]:
    divisions: dict[tuple[str, ...], dict[str, int]] = {}
    for provision in corpus.provisions(instrument.id):
        positions = divisions.setdefault(provision.division, {})
        title = instrument.title(provision.language)
        columns = {
            "instrument": instrument.id,
            "article": provision.article,
            **_period(instrument, provision),
            "position": positions.setdefault(provision.article, len(positions)),
            "statute": _is_statute(instrument, provision.article),
        }
        for start, end in _spans(provision.text or ""):
            yield Passage(provision, title, columns | {"start": start, "end": end})


def _period(instrument: Instrument, provision: Provision) -> dict[str, int | None]:
    starts = [day_number(day) for day in (provision.in_force_from, instrument.in_force_from) if day]
    ends = [day_number(day) for day in (provision.in_force_to, instrument.in_force_to) if day]
    if instrument.repealed and not instrument.in_force_to:
        ends.append(day_number(instrument.current_to or "0") + 1)
    return {"in_force_from": max(starts, default=None), "in_force_to": min(ends, default=None)}


def _is_statute(instrument: Instrument, article: str) -> bool:
    if instrument.kind == "code":  # a French code marks its decrees R, D and A
        return not article.startswith(("R", "D", "A"))
    # Spain's nineteenth-century codes were enacted by decree.
    return instrument.kind not in SECONDARY or (instrument.year or 1900) < 1900


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > PASSAGE_CHARACTERS:
        earliest, latest = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS
        breaks = (text.rfind(mark, earliest, latest) + 1 for mark in ("\n", ". ", " "))
        end = next(filter(None, breaks), latest)
        yield start, end
        start = end
    yield start, len(text)
