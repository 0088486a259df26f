"""Any text whose provisions start with a heading such as `Article 4`, `Art. 31 bis.` or `Section 12`."""

import re
from collections import Counter
from pathlib import PurePath

from msgspec.structs import replace

from legalrag_engine.errors import InputError
from legalrag_engine.law.model import DateKind, Edition, Instrument
from legalrag_engine.law.readers import headings
from legalrag_engine.law.readers.dates import stated_date
from legalrag_engine.law.readers.identity import has_ended, identify
from legalrag_engine.law.readers.segmenter import Line, clean, coverage_of, segment, to_provisions
from legalrag_engine.law.readers.series import Segment, assign_keys

_COMMON_WORDS = {
    "en": "the of and shall",
    "es": "el los las y por",
    "it": "il di della che",
    "fr": "les des est du et",
    "de": "der die und",
}
_MARKER = re.compile(r"\(?\w{1,4}[.)ºª°]|[-–—•|]")
_WRAPPED = 50  # a shorter line was not broken for want of room
_LONGEST_HEADING = 200


def read(path: PurePath, header: dict[str, str], body: str) -> Edition:
    texts = _paragraphs(body)
    by_articles = any(text[0] == "A" and _opens_provision(text) for text in texts)
    # Beside articles, a `Section 2` is a division.
    segments = segment([Line(t, "text" if by_articles and t[0] in "S§" else "maybe") for t in texts])
    if all(item.kind == "loose" for item in segments):
        raise InputError("text with no headings such as `Article 1` or `Section 1`")
    for item in segments:
        _separate_run_in_text(item)
    title = header.get("title") or (path.stem if _opens_provision(texts[0]) else texts[0][:300])
    language = header.get("language") or _language(body)
    assign_keys(segments, title)
    start, end, current = (
        stated_date(name, header.get(name)) for name in ("in_force_from", "in_force_to", "current_to")
    )
    record = Instrument(
        id=header.get("id") or header.get("identifier") or clean(path.stem),
        jurisdiction=header.get("jurisdiction") or header.get("country", ""),
        titles={language: title},
        aliases=tuple(filter(None, map(clean, header.get("aliases", "").split(";")))),
        url=header.get("url"),
        in_force_to=end,
        repealed=bool(end) or has_ended(header.get("status")),
        repealed_by=header.get("repealed_by"),
        current_to=current or start,
    )
    provisions = to_provisions(record.id, segments, count_unmarked=language == "it")
    record = identify(replace(record, coverage=coverage_of(provisions)))
    date_kind: DateKind = "in_force" if start else "snapshot" if current else "undated"
    return Edition(record, "text", language, provisions, start or current, date_kind)


def _opens_provision(text: str) -> bool:
    heading = headings.parse_heading(text)
    return heading is not None and heading.kind in ("article", "closing") and not heading.title[:1].islower()


def _paragraphs(body: str) -> list[str]:
    """One paragraph a line, but for lines that were wrapped in the middle of a sentence."""
    paragraphs: list[str] = []
    previous = ""
    for raw in body.splitlines():
        line = clean(re.sub(r"^#{1,6} |\*\*", "", raw))
        unfinished = previous and not previous.endswith((".", ":", ";")) and not _MARKER.match(line + " ")
        full = len(previous) >= _WRAPPED and not _opens_provision(previous) and not previous.isupper()
        cites = (
            previous.rpartition(" ")[2].islower() and len(paragraphs) > 1
        )  # "… as set out in / Article 4."
        if line and unfinished and (line[0].islower() or (full and (cites or not _opens_provision(line)))):
            paragraphs[-1] += f" {line}"
        elif line:
            paragraphs.append(line)
        previous = line
    return paragraphs


def _separate_run_in_text(item: Segment) -> None:
    """`Article 1. Scope. This Act applies to…` has its first paragraph on the heading's line."""
    if item.kind == "loose" or not item.title:
        return
    heading, rest = item.title, ""
    if found := re.search(r"(?<=[^\W\d]{4})\.[-–—]? (?=[A-ZÁÉÍÓÚ(\d])", item.title[:90]):
        heading, rest = item.title[: found.start()], item.title[found.end() :]
    elif not item.paragraphs or len(heading) > _LONGEST_HEADING or re.match(r"\(?\d+[.)] |.*:$", heading):
        heading, rest = "", item.title
    item.title, item.paragraphs = heading, [rest, *item.paragraphs] if rest else item.paragraphs


def _language(body: str) -> str:
    counts = Counter(body[:20_000].lower().split())
    scores = {
        language: sum(counts[word] for word in words.split()) for language, words in _COMMON_WORDS.items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ""
