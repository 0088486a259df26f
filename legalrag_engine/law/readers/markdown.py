"""Markdown as legalize writes it: YAML front matter, then `#####` for each provision."""

import re
from collections import defaultdict
from pathlib import PurePath

from msgspec.structs import replace

from legalrag_engine.characters import clean
from legalrag_engine.law.model import Edition, Instrument, Provision
from legalrag_engine.law.readers import boe_notes
from legalrag_engine.law.readers.dates import iso_date
from legalrag_engine.law.readers.identity import LANGUAGES, has_ended, identify
from legalrag_engine.law.readers.provisions import to_provisions
from legalrag_engine.law.readers.segmenter import Line, segment
from legalrag_engine.law.readers.series import assign_keys

_VERSION_NAME = re.compile(r"(\d+)_\d{4}-\d\d-\d\d")
_FRENCH_ARTICLE = re.compile(
    r"Article (?:[A-Z]{1,2}[.*]* ?)?\d[\d-]*(?: \w{1,12}){,3}|Article (?i:annexe).{,60}"
)
_REPEATED_ARTICLE = re.compile(r"((?:[A-Z]*\d|disposición ).*) \(\d+\)")


def read(path: PurePath, header: dict[str, str], body: str) -> Edition:
    country = header["country"].lower()
    language = header.get("language", "").lower() or LANGUAGES.get(country, country)
    lines = markdown_lines(body)
    if lines and lines[0].role == "division" and lines[0].text[:20] == header.get("title", "")[:20]:
        del lines[0]
    if country == "fr" and all(line.role != "provision" for line in lines):
        lines = _mark_french_articles(lines)
    segments = segment(lines)
    published, updated = iso_date(header.get("publication_date")), iso_date(header.get("last_updated"))
    day = max(updated or "", published or "") or None
    record = Instrument(
        id=header["identifier"],
        jurisdiction=country,
        titles={language: header.get("title") or header["identifier"]},
        region=header.get("jurisdiction"),
        kind=header.get("rank"),
        number=header.get("official_number"),
        date=iso_date(header.get("enactment_date")),
        url=header.get("source"),
        in_force_from=published,
        in_force_to=iso_date(header.get("repeal_date")),
        repealed=has_ended(header.get("status")) or "repeal_date" in header,
        current_to=day,
        coverage="text" if any(item.paragraphs for item in segments) else "catalogue",
    )
    record = identify(boe_notes.apply_notes(record, [line.text for line in lines[:6]]))
    assign_keys(segments, record.title())
    numbered = _VERSION_NAME.fullmatch(path.stem)
    edition = Edition(
        record,
        "markdown",
        language,
        _withhold_rivals(to_provisions(record.id, segments)),
        date=day,
        date_kind="publication" if day else "undated",
        sequence=int(numbered[1]) if numbered else None,
    )
    return boe_notes.with_consolidation(edition, header.get("consolidation_status"))


def _withhold_rivals(provisions: list[Provision]) -> list[Provision]:
    """Some files print past or future wordings beside today's, undated and in no fixed order.

    Any of them could be the law, so the article is listed without text and they are kept as its notes.
    """
    rivals: dict[str, list[Provision]] = defaultdict(list)
    for provision in provisions:
        repeated = _REPEATED_ARTICLE.fullmatch(provision.article)
        rivals[repeated[1] if repeated else provision.article].append(provision)
    settled = []
    for key, group in rivals.items():
        chosen = max(group, key=lambda provision: len(provision.text or ""))
        others = [p for p in group if p is not chosen]
        if any(p.text and p.text != chosen.text and "in_force" in (p.state, chosen.state) for p in others):
            chosen, others = Provision(chosen.instrument, key, division=chosen.division), group
        notes = [chosen.notes, *(part for p in others for part in (*p.division, p.heading, p.text, p.notes))]
        settled.append(replace(chosen, article=key, notes="\n".join(filter(None, notes)) or None))
    return settled


def _mark_french_articles(lines: list[Line]) -> list[Line]:
    """Older copies mark no headings. In a code numbered L and R, `Article 1` is part of a model form."""
    found = {line.text for line in lines if _FRENCH_ARTICLE.fullmatch(line.text)}
    lettered = {text for text in found if not text.removeprefix("Article ")[0].isdigit()}
    headings = lettered if len(lettered) > 0.9 * len(found) else found
    return [Line(line.text, "provision") if line.text in headings else line for line in lines]


def markdown_lines(body: str) -> list[Line]:
    lines = []
    for raw in body.splitlines():
        if text := clean(raw.replace("**", "")):
            marks, _, title = text.partition(" ") if text[0] == "#" else ("", "", "")
            if title and not marks.strip("#"):
                lines.append(Line(title, "provision" if len(marks) == 5 else "division"))
            else:
                lines.append(Line(text))
    return lines
