"""Scores the router on real citations, with the publishers' own links as labels."""

import gzip
import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from legalrag_engine.law import Corpus
from legalrag_engine.law.numbering import canonical_number, fold
from legalrag_engine.results.route import Citation, Refusal
from legalrag_engine.routing import Router

FILES = {
    "es": "es-boe-notes",
    "uk": "uk-clml",
    "it": "it-akn",
    "eu": "eu-eli-footnotes",
    "fr": "fr-legifrance",
}
OUTCOMES = ("right", "missed", "wrong_article", "misnamed", "wrongly_self", "wrong_instrument", "label_error")
CELEX_TYPES = {"reg": "R", "eur": "R", "dir": "L", "eudr": "L", "dec": "D", "eudn": "D"}
Row = dict[str, Any]


def rows_of(folder: Path, jurisdiction: str, split: str) -> list[Row]:
    """Distinct citations. The hash of the citing instrument decides the half."""
    with gzip.open(folder / f"{FILES[jurisdiction]}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = {
            (row["context"], row["start"], row["source_instrument"]): row for row in map(json.loads, lines)
        }
    half = ("dev", "test").index(split)
    return [
        row
        for row in rows.values()
        if hashlib.sha256(str(row["source_instrument"]).encode()).digest()[0] % 2 == half
        and row.get("number_agrees") is not False
    ]


class Labels:
    """Turns the publishers' link forms into the corpus's identifiers and article keys."""

    def __init__(self, corpus: Corpus) -> None:
        self._known: dict[str, str] = {}
        self._chapters: dict[str, str] = {}
        self._corpus = corpus
        for instrument in corpus.instruments():
            self._known[instrument.id] = instrument.id
            if instrument.kind == "ukpga":  # an old Act may be listed by its year and by its regnal year
                self._chapters[instrument.id] = f"{instrument.year} c. {instrument.number}"
            if instrument.jurisdiction == "it":
                self._known[instrument.id.rpartition(":")[2]] = instrument.id
            if instrument.id.startswith(("uksi/", "wsi/")):  # one series of numbers
                for series in ("uksi", "wsi"):
                    self._known.setdefault(f"{series}/{instrument.id.partition('/')[2]}", instrument.id)

    def instrument(self, link: str | None) -> str | None:
        link = (link or "").removesuffix(";const")
        if eli := re.fullmatch(r"(reg|dir|dec|eur|eudr|eudn)(?:_\w+)?/(\d{4})/0*(\d+)", link):
            link = f"3{eli[2]}{CELEX_TYPES[eli[1]]}{eli[3]:0>4}"
        return self._known.get(link) or self._known.get(link.upper())

    def same(self, first: str | None, second: str | None) -> bool:
        return self._chapters.get(first or "", first) == self._chapters.get(second or "", second)

    def contradicts_its_text(self, row: Row, identified: str | None) -> bool:
        """A label error by rule: the text spells out another instrument's title or number than the link's."""
        instrument = self._corpus.instrument(identified or "")
        if not instrument:
            return False
        if row["gold_instrument"].startswith("reg") and "directive" in row["span"].lower():
            return True
        title = fold(re.sub(r" \(nouveau\)$|(?<=\d{4}),.*", "", instrument.title()))
        if re.search(r"\d/\d{4}$", title):  # regions share such numbers, so the day must be there too
            title = fold(",".join(instrument.title().split(",")[:2]))
        following = fold(row["context"][row["start"] : row["end"] + len(title) + 25])
        longer_title = re.search(r" (Regulations|Order|Rules) \d{4}", row["span"])
        return title in following and not longer_title

    def named_outside(self, row: Row, gold: str | None, home: str | None) -> bool:
        """The link is to another French code, and the excerpt lacks even the opening of that code's title."""
        instrument = self._corpus.instrument(gold or "")
        opening = instrument and re.match(r"code (?:d[eu]s? |la |l\W)*\w+", fold(instrument.title()))
        return bool(opening and gold != home and opening[0] not in " ".join(fold(row["context"]).split()))

    @staticmethod
    def article(jurisdiction: str, row: Row) -> str | None:
        """None where the label has no usable article number, or the span is not the place that states it."""
        label = row["gold_provision"] or ""
        usable = {
            "uk": r"(?:section|article|regulation|rule)/(\d+[A-Z]*)(?:/.*)?",
            "it": r"art_(\d+[a-z]*)",
            "fr": r"([LRD]?\**\d[-\d]*)",
        }
        if not (found := re.fullmatch(usable.get(jurisdiction, "(?!)"), label)):
            return None
        digits = re.findall(r"\d+", found[1])
        return (
            canonical_number(found[1]) if digits == re.findall(r"\d+", row["span"])[: len(digits)] else None
        )


def outcomes(router: Router, labels: Labels, jurisdiction: str, rows: list[Row]) -> Iterator[tuple[str, Row]]:
    for row in rows:
        # EU footnotes and Spanish notes are the publisher's words, not the instrument's.
        home = labels.instrument(row["source_instrument"]) if jurisdiction in ("uk", "it", "fr") else None
        route = router.route(row["context"], context=home)
        mentions: list[Citation | Refusal] = [*route.citations, *route.refused]
        at_span = [
            m for m in mentions if m.instrument and m.span[0] < row["end"] and row["start"] < m.span[1]
        ]
        gold, article = labels.instrument(row["gold_instrument"]), labels.article(jurisdiction, row)
        found = [mention for mention in at_span if labels.same(mention.instrument, gold)]
        if at_span and not found:
            if labels.contradicts_its_text(row, at_span[0].instrument):
                outcome = "label_error"
            elif not any(isinstance(mention, Citation) for mention in at_span):
                outcome = "misnamed"  # a refusal: it misleads too, but nothing is answered from it
            else:
                outcome = "wrongly_self" if at_span[0].instrument == home else "wrong_instrument"
        elif not gold:
            outcome = "refused_unindexed"
        elif not found:
            outcome = "missed"
        else:
            outcome = "right" if not article or any(m.article == article for m in found) else "wrong_article"
        yield (
            outcome,
            row
            | {
                "indexed": bool(gold),
                "named_outside": labels.named_outside(row, gold, home),
                "got": [(m.instrument, m.article) for m in at_span],
            },
        )


def score(router: Router, folder: Path, split: str, every: int = 1) -> tuple[list[Row], list[Row]]:
    """A row of counts for each jurisdiction, and each citation that was not right."""
    labels = Labels(router.corpus)
    table, errors = [], []
    for jurisdiction in FILES:
        results = list(outcomes(router, labels, jurisdiction, rows_of(folder, jurisdiction, split)[::every]))
        counts = Counter(outcome for outcome, _ in results)
        indexed = sum(row["indexed"] for _, row in results)
        table.append(
            {
                "part": "citations",
                "jurisdiction": jurisdiction,
                "split": split,
                "n": len(results),
                "indexed": indexed,
            }
            | {"right_share": round(counts["right"] / max(indexed, 1), 4)}
            | {name: counts[name] for name in OUTCOMES}
            | {"named_outside": sum(row["named_outside"] for _, row in results)}
            | {"of_which_right": sum(row["named_outside"] for outcome, row in results if outcome == "right")}
        )
        errors += [
            {"outcome": outcome, "jurisdiction": jurisdiction} | row
            for outcome, row in results
            if outcome not in ("right", "refused_unindexed")
        ]
    return table, errors
