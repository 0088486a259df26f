"""Any text whose provisions start with a heading such as `Article 4`, `Art. 31 bis.` or `Section 12`."""

import re
from collections import Counter
from pathlib import PurePath

from msgspec.structs import replace

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.law.model import DateKind, Edition, Instrument
from legalrag_engine.law.numbering import PREAMBLE
from legalrag_engine.law.readers import headings
from legalrag_engine.law.readers.dates import stated_date
from legalrag_engine.law.readers.identity import has_ended, identify
from legalrag_engine.law.readers.provisions import coverage_of, to_provisions
from legalrag_engine.law.readers.segmenter import Line, segment
from legalrag_engine.law.readers.series import Segment, assign_keys

_COMMON_WORDS = {
    "en": "the of and shall",
    "es": "el los las y por",
    "it": "il di della che",
    "fr": "les des est du et",
    "de": "der die und",
}
_MARKER = re.compile(r"\(?\w{1,4}[.)ºª°]|[-–—•|]")
_BRACKETED = re.compile(r"\(([^()]{4,200})\)\.?")
_MAY_OPEN = re.compile(r"(?i)art|sec|dis|§")  # spares most lines the parse
_WRAPPED = 50  # a shorter line was not broken for want of room
_LONGEST_HEADING = 200


def read(path: PurePath, header: dict[str, str], body: str) -> Edition:
    texts = _paragraphs(body)
    by_articles = any(text[0] == "A" and _opens_provision(text) for text in texts)
    # Beside articles, a `Section 2` is a division.
    segments = segment([Line(t, "text" if by_articles and t[0] in "S§" else "maybe") for t in texts])
    if all(item.kind == "loose" for item in segments):
        raise InputError("text with no headings such as `Article 1` or `Section 1`")
    segments = _without_contents(segments)
    for item in segments:
        _separate_run_in_text(item)
        _take_heading_below(item)
    title = header.get("title") or (path.stem if _opens_provision(texts[0]) else texts[0][:300])
    language = header.get("language", "").lower() or _language(body)
    assign_keys(segments, title)
    start, end, current = (
        stated_date(name, header.get(name)) for name in ("in_force_from", "in_force_to", "current_to")
    )
    if start and end and end <= start:
        raise InputError("`in_force_to` must be later than `in_force_from`")
    stated_id = header.get("id") or header.get("identifier")
    record = Instrument(
        id=stated_id or clean(path.stem),
        jurisdiction=(header.get("jurisdiction") or header.get("country", "")).lower(),
        titles={language: title},
        aliases=tuple(filter(None, map(clean, header.get("aliases", "").split(";")))),
        url=header.get("url"),
        in_force_to=end,
        repealed=bool(end or header.get("repealed_by")) or has_ended(header.get("status")),
        repealed_by=header.get("repealed_by"),
        current_to=current or start,
    )
    provisions = to_provisions(record.id, segments, count_unmarked=language == "it")
    record = identify(replace(record, coverage=coverage_of(provisions)))
    date_kind: DateKind = "in_force" if start else "snapshot" if current else "undated"
    return Edition(
        record, "text", language, provisions, start or current, date_kind, named_by_file=not stated_id
    )


def _opens_provision(text: str) -> bool:
    heading = headings.parse_heading(text) if _MAY_OPEN.match(text) else None
    return heading is not None and heading.kind in ("article", "closing") and not heading.title[:1].islower()


def _is_number_alone(text: str) -> bool:
    heading = headings.parse_heading(text)
    return heading is not None and heading.kind == "article" and not heading.title


def _paragraphs(body: str) -> list[str]:
    """One paragraph a line, but for lines that were wrapped in the middle of a sentence."""
    paragraphs: list[list[str]] = []
    previous = ""
    for raw in body.splitlines():
        line = clean(re.sub(r"^#{1,6} |\*\*", "", raw))
        unfinished = previous and not previous.endswith((".", ":", ";")) and not _MARKER.match(line + " ")
        full = len(previous) >= _WRAPPED and not _opens_provision(previous) and not previous.isupper()
        # "… as set out in / Article 4."
        cites = previous.rpartition(" ")[2].islower() and len(paragraphs) > 1
        continues = line[:1].islower() and not (
            paragraphs[-1:] == [[previous]] and _is_number_alone(previous)
        )
        if line and unfinished and (continues or (full and (cites or not _opens_provision(line)))):
            paragraphs[-1].append(line)
        elif line:
            paragraphs.append([line])
        previous = line
    return list(map(" ".join, paragraphs))


def _without_contents(segments: list[Segment]) -> list[Segment]:
    """A table of contents repeats the headings with no text under them. It joins the preamble."""
    numbered = [index for index, item in enumerate(segments) if item.kind != "loose"]
    again = next((index for index in numbered[1:] if segments[index].keys == segments[numbered[0]].keys), 0)
    entries = [segments[index] for index in numbered if index < again]
    later = {item.keys for item in segments[again:]}
    if (
        not entries
        or any(item.paragraphs for item in entries[:-1])
        or any(e.keys not in later for e in entries)
    ):
        return segments
    lines = [line for item in segments[:again] for line in (item.title, *item.paragraphs) if line]
    return [Segment("loose", (PREAMBLE,), paragraphs=lines), *segments[again:]]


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


def _take_heading_below(item: Segment) -> None:
    """A heading may have a line of its own under the number, in brackets or with no closing stop."""
    if item.kind != "loose" and not item.title and len(item.paragraphs) > 1:
        line = item.paragraphs[0]
        bare = line[0].isupper() and line[-1].isalpha() and len(line) < 100 and not _MARKER.match(line)
        if bare or _BRACKETED.fullmatch(line):
            item.title = item.paragraphs.pop(0)
    if found := _BRACKETED.fullmatch(item.title):
        item.title = found[1]


def _language(body: str) -> str:
    counts = Counter(body[:20_000].lower().split())
    scores = {
        language: sum(counts[word] for word in words.split()) for language, words in _COMMON_WORDS.items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ""
