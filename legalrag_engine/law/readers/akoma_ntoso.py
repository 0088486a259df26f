"""Akoma Ntoso. Normattiva's, in which each article of a code is an attachment, gets its conventions."""

import re
from collections.abc import Iterator

from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Edition, Instrument, Provision
from legalrag_engine.law.numbering import (
    CLOSING,
    PREAMBLE,
    PRELEGGI,
    UNNUMBERED,
    annex,
    canonical_article,
    canonical_number,
)
from legalrag_engine.law.readers import normattiva
from legalrag_engine.law.readers.clml_metadata import identifier_in
from legalrag_engine.law.readers.dates import iso_date
from legalrag_engine.law.readers.identity import ITALIAN_CONSTITUTION, identify
from legalrag_engine.law.readers.markup import Element, Flow, Role, attribute, name
from legalrag_engine.law.readers.provisions import to_provisions
from legalrag_engine.law.readers.series import Segment, assign_keys

_ROLES: dict[str, Role] = {
    **dict.fromkeys(
        ("p", "block", "heading", "br", "eol", "item", "listIntroduction", "listWrapUp"), "block"
    ),
    **dict.fromkeys(("meta", "authorialNote", "noteRef"), "skip"),
    "num": "marker",
    "tr": "row",
    "td": "cell",
    "th": "cell",
}
_FLOW = Flow(lambda element: _ROLES.get(name(element), "inline"))
_LANGUAGES = {"ita": "it", "eng": "en", "fra": "fr", "fre": "fr", "spa": "es", "deu": "de", "ger": "de"}
_COMMA_BREAK = re.compile(r"[ \n]\n|\n ")  # with no space beside it, a line break is inside a comma
_ATTACHED_ARTICLE = re.compile(r"(.*)-art\. (.+)")
_WORK, _EXPRESSION = (
    f"{{*}}meta/{{*}}identification/{{*}}FRBR{level}/{{*}}FRBR" for level in ("Work", "Expression")
)


def read(root: Element) -> Edition:
    act = root.find("{*}act")
    if act is None:
        raise InputError("Akoma Ntoso that is not an <act>")
    urn = attribute(act, _WORK + "alias[@name='urn:nir']", "value")
    if urn:
        _break_lines(act)
    record, language = _record(act, urn)
    unit = "article" if act.find("{*}body//{*}article") is not None else "section"
    segments = [Segment("loose", (PREAMBLE,), paragraphs=_FLOW.lines(act.find("{*}preamble")))]
    segments += _units(act.find("{*}body"), unit, ())
    segments.append(Segment("loose", (CLOSING,), paragraphs=_FLOW.lines(act.find("{*}conclusions"))))
    starts: dict[int, str | None] = {}
    for index, attached in enumerate(act.iterfind("{*}attachments/{*}attachment/{*}doc"), 1):
        starts[len(segments)] = iso_date(attribute(attached, _WORK + "date", "date"))
        segments.append(_attachment(attached, index, record.id))
    assign_keys(segments, record.title())
    provisions: list[Provision] = []
    for index, item in enumerate(segments):
        if item.kind == "loose" and not item.paragraphs:
            continue
        provisions += [normattiva.to_provision(record.id, item)] if urn else to_provisions(record.id, [item])
        # Normattiva dates an attachment by the entry into force of its present wording.
        if urn and (start := starts.get(index)):
            provisions[-1].in_force_from, provisions[-1].date_kind = start, "in_force"
            provisions[-1].exact_from = True
    day = record.current_to
    return Edition(record, "akoma-ntoso", language, provisions, day, "snapshot" if day else "undated")


def _record(act: Element, urn: str | None) -> tuple[Instrument, str]:
    address = attribute(act, _WORK + "uri", "value") or ""
    identifier = urn or identifier_in(address) or address
    if not identifier:
        raise InputError("Akoma Ntoso with no FRBRWork address")
    code = attribute(act, _EXPRESSION + "language", "language") or ""
    language = _LANGUAGES.get(code, code)
    title = _FLOW.line(act.find(".//{*}docTitle")) or _FLOW.line(act.find(".//{*}shortTitle"))
    title = normattiva.title(title) if urn else title
    country = (attribute(act, _WORK + "country", "value") or "").lower()
    # A code's expression bears the date of its first article. Its ELI has the date of the consolidation.
    consolidated = (attribute(act, _WORK + "alias[@name='eli']", "value") or "").partition("CONSOLIDATED/")[2]
    record = Instrument(
        id=ITALIAN_CONSTITUTION if identifier.startswith("urn:nir:stato:costituzione") else identifier,
        jurisdiction="uk" if country.startswith("gb") else country,
        titles={language: title} if title else {},
        date=iso_date(attribute(act, _WORK + "date", "date")),
        current_to=iso_date(consolidated) or iso_date(attribute(act, _EXPRESSION + "date", "date")),
        coverage="text",
        omits=() if urn else ("schedule",),
    )
    return normattiva.dated(identify(record)), language


def _break_lines(act: Element) -> None:
    """Normattiva separates unnumbered commi by nothing but a line break inside one <p>."""
    for element in [e for p in act.iter("{*}p") for e in p.iter()]:
        first, *rest = _COMMA_BREAK.split(element.text or "")
        element.text = first
        for line in reversed(rest):
            element.insert(0, _line_break(element, line))
        if name(element) != "p":
            first, *rest = _COMMA_BREAK.split(element.tail or "")
            element.tail = first
            for line in reversed(rest):
                parent = element.getparent()
                parent.insert(parent.index(element) + 1, _line_break(element, line))


def _line_break(beside: Element, tail: str) -> Element:
    element = beside.makeelement("br")
    element.tail = tail
    return element


def _units(parent: Element | None, unit: str, division: tuple[str, ...]) -> Iterator[Segment]:
    for element in () if parent is None else parent:
        tag = name(element)
        if tag in ("num", "heading"):
            continue
        number, heading = (_FLOW.line(element.find(f"{{*}}{child}")) for child in ("num", "heading"))
        body = [child for child in element if name(child) not in ("num", "heading", "authorialNote")]
        if tag == unit:
            key = canonical_article(number.strip("() ")) or UNNUMBERED
            notes = _FLOW.lines(*element.iter("{*}authorialNote"))
            yield Segment("article", (key,), heading, division, paragraphs=_FLOW.lines(*body), notes=notes)
        elif element.find(f".//{{*}}{unit}") is not None:
            yield from _units(element, unit, (*division, f"{number} {heading}".strip()))
        elif lines := _FLOW.lines(*body):
            yield Segment("named", (UNNUMBERED,), f"{number} {heading}".strip(), division, paragraphs=lines)


def _attachment(document: Element, index: int, instrument: str) -> Segment:
    label, lines = document.get("name", ""), _FLOW.lines(document.find("{*}mainBody"))
    found = _ATTACHED_ARTICLE.fullmatch(label)
    number = canonical_number(found[2] if found else label.rpartition("-")[2])
    if found and number:
        item = Segment("article", (number,))
        if normattiva.PRELEGGI_TITLE in found[1].lower():
            item = Segment("closing", (f"{PRELEGGI} {number}",))
        elif within := re.match(r"(?i)allegato\W*(\w*)", found[1]):
            item.annex = annex(canonical_number(within[1]))
        numbers = [normattiva.ARTICLE.match(line.lstrip("( ")) for line in lines[:8]]
    elif instrument == ITALIAN_CONSTITUTION and number:
        item = Segment("closing", (f"{normattiva.TRANSITIONAL} {number}",))
        numbers = [re.fullmatch(r"[IVX]+\.?", line) for line in lines[:8]]
    else:
        key = annex(number or str(index))
        return Segment("loose", (key,), annex=key, paragraphs=lines)
    # The text repeats the number, after the titles of any divisions that start here.
    at, repeated = next(((at, match) for at, match in enumerate(numbers) if match), (0, None))
    if repeated:
        lines[at] = lines[at].replace(repeated[0], "", 1)
    item.division, item.paragraphs = tuple(lines[:at]), lines[at:]
    return item
