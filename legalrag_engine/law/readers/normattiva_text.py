"""Normattiva's printed text: 70 columns, paragraphs indented, article numbers centred."""

import re
from itertools import pairwise
from typing import NamedTuple

from legalrag_engine.characters import clean
from legalrag_engine.law.model import Edition, Instrument
from legalrag_engine.law.number_words import roman_value
from legalrag_engine.law.numbering import CLOSING, PRELEGGI, canonical_number
from legalrag_engine.law.readers import headings, normattiva
from legalrag_engine.law.readers.dates import first_written_date, iso_date
from legalrag_engine.law.readers.identity import identify, italian_urn
from legalrag_engine.law.readers.series import Segment, assign_keys, preamble

_HEADER = re.compile(
    r"\s*([A-Z][A-Z .-]+?)(?: (\d.{5,20}\d{4}) ?, n\. ?(\d+))?\s*\n(.{,900}?)Vigente al ?: ?(\S+)", re.DOTALL
)
_OWN_LINE = re.compile(r"-{3,}|AGGIORNAMENTO \(|(?:\(\()?(?:\d+(?:-\w+)?[.)°]|[a-z](?:-\w+)?\)) ")
_ATTACHMENT_NAME = re.compile(r"[A-Z][\w ]+-art\. (\d+(?: [a-z]+)?)")  # stands for some repealed articles
_CENTRED = 7


class _Paragraph(NamedTuple):
    text: str
    indent: int


def read(text: str) -> Edition | None:
    """None unless the text opens with Normattiva's header."""
    header = _HEADER.match(text)
    day = header and iso_date(header[5])
    enacted = header and first_written_date(header[2] or "")
    if not (header and day and (enacted or header[1] == "COSTITUZIONE")):
        return None
    identifier = italian_urn(header[1], enacted or "", header[3] or "")
    record = Instrument(
        identifier, titles={"it": normattiva.title(header[4])}, current_to=day, coverage="text"
    )
    segments = _cut(_paragraphs(text[header.end() :]))
    assign_keys(segments, record.title())
    provisions = [
        normattiva.to_provision(identifier, item)
        for item in segments
        if item.kind != "loose" or item.paragraphs
    ]
    return Edition(normattiva.dated(identify(record)), "normattiva-text", "it", provisions, day, "snapshot")


def _paragraphs(body: str) -> list[_Paragraph]:
    """Undo the wrapping. A page break leaves blank lines in the middle of a sentence."""
    paragraphs: list[_Paragraph] = []
    after_blank = True
    for raw in body.replace("\f", "").splitlines():
        line, indent = clean(raw), len(raw) - len(raw.lstrip())
        if line:
            if paragraphs and _continues(paragraphs[-1], line, indent, after_blank):
                paragraphs[-1] = _Paragraph(f"{paragraphs[-1].text} {line}", paragraphs[-1].indent)
            else:
                paragraphs.append(_Paragraph(line, indent))
        after_blank = not line
    return paragraphs


def _continues(last: _Paragraph, line: str, indent: int, after_blank: bool) -> bool:
    if (
        _ATTACHMENT_NAME.fullmatch(line)
        or _article(last)
        or re.fullmatch(r"-+|AGGIORNAMENTO \(\w+\)", last.text)
        or _division(line) is not None
    ):
        return False
    finished = last.text.rstrip(" )0123456789(").endswith((".", ":", ";"))
    if _OWN_LINE.match(line) and (finished or line[0] in "-A"):
        return False
    if indent > 1:  # a centred heading may run over several lines
        unclosed = last.text.count("(") > last.text.count(")") and not finished
        return not after_blank and (
            unclosed or (line[0].islower() and not finished and not _OWN_LINE.match(line))
        )
    return not after_blank or line[0].islower() or (not finished and last.indent in range(2, _CENTRED))


def _article(paragraph: _Paragraph) -> str | None:
    found = (
        normattiva.ARTICLE.fullmatch(paragraph.text.strip("() ")) if paragraph.indent >= _CENTRED else None
    )
    found = found or _ATTACHMENT_NAME.fullmatch(paragraph.text)
    return canonical_number(found[1]) if found else None


def _division(line: str) -> int | None:
    bare = re.sub(r"(?<=[IVX])(?=bis|ter|qua)", " ", line.strip("() "))
    if bare.lower() in (normattiva.PRELEGGI_TITLE, "disposizioni transitorie e finali"):
        return 0
    if re.match(r"§ ?\d", bare):
        return 9
    return headings.division_rank(bare) if bare[:1].isupper() and len(bare) < 40 else None


def _cut(paragraphs: list[_Paragraph]) -> list[Segment]:
    segments = [preamble()]
    divisions: dict[int, str] = {}
    rank: int | None = None  # of the division whose title is being read
    scope = early_title = ""
    for paragraph, following in pairwise([*paragraphs, _Paragraph("", 0)]):
        text, number = paragraph.text, _article(paragraph)
        if scope == normattiva.TRANSITIONAL and (value := roman_value(text.rstrip("."))):
            number = str(value)
        if number:
            if number == "1" and segments[-1].keys[0].startswith(PRELEGGI):
                scope = ""
            key, kind = (f"{scope} {number}", "closing") if scope else (number, "article")
            segments.append(Segment(kind, (key,), division=tuple(divisions.values())))
            rank = None
        elif (found := _division(text)) is not None and paragraph.indent < 2:
            rank, divisions = found, {outer: title for outer, title in divisions.items() if outer < found}
            divisions[rank], early_title = text.strip("() ") + early_title, ""
            if rank == 0 and text.lower().startswith("disposizioni"):
                scope = PRELEGGI if text.lower() == normattiva.PRELEGGI_TITLE else _final(segments)
            elif segments[-1].keys[0].startswith(PRELEGGI) and text.startswith("LIBRO"):
                divisions.pop(0, None)
        elif (
            paragraph.indent == 0
            and text[-1].isalpha()
            and _division(following.text) is not None
            and len(segments) > 1
            and rank is None
        ):
            early_title = f". {text}"  # a long title is sometimes printed before its CAPO
        elif rank is not None and len(segments) > 1:
            divisions[rank] += ". " + text.replace("((", "").replace("))", "")
        else:
            if headings.is_signature(text) and segments[-1].kind != "loose":
                segments.append(Segment("loose", (CLOSING,)))
            current = segments[-1]
            opens = current.kind != "loose" and not (current.title or current.paragraphs)
            if opens and paragraph.indent >= _CENTRED and not text.isupper():
                current.title = text
            else:
                current.paragraphs.append(text)
    return segments


def _final(segments: list[Segment]) -> str:
    """Only the Constitution numbers its closing provisions apart, after its 139 articles."""
    return normattiva.TRANSITIONAL if segments[-1].keys == ("139",) else ""
