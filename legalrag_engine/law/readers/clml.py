"""legislation.gov.uk's Crown Legislation Markup Language: whole documents, fragments and contents pages."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from legalrag_engine.characters import clean
from legalrag_engine.law.model import Coverage, Edition, Provision
from legalrag_engine.law.numbering import PREAMBLE, UNNUMBERED, annex, canonical_number, schedule
from legalrag_engine.law.readers import clml_metadata
from legalrag_engine.law.readers.dates import iso_date
from legalrag_engine.law.readers.markup import Element, Flow, Role, name

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("Text", "Title", "Number", "ListItem", "LongTitle", "Formula", "Reference"), "block"),
    **dict.fromkeys((f"P{level}" for level in range(1, 8)), "block"),
    **dict.fromkeys(("BlockAmendment", "BlockExtract"), "quote"),
    **dict.fromkeys(("annotation", "Footnotes", "Contents"), "skip"),
    "Pnumber": "marker",
    "tr": "row",
    "td": "cell",
    "th": "cell",
}
_CHARACTERS = {"DotPadding": "...", "Minus": "−", "LinePadding": "___"}
_DIVISIONS = (
    "Group",
    "Part",
    "Chapter",
    "Pblock",
    "PsubBlock",
    "EUPart",
    "EUTitle",
    "EUChapter",
    "EUSection",
)
_ONLY_DOTS = re.compile(r"(?:\(\w+\)|[.\s…])+")
_UNIT = re.compile(r"(?:section|article|regulation|rule|paragraph)[-/]([^-/]+)")


def _spell(element: Element) -> str | None:
    match name(element):
        case "Pnumber":
            number = clean("".join(element.itertext()))
            bare = name(element.getparent()) == "P1" or not number[:1].isalnum() or number.endswith(".")
            return number if bare or not number else f"({number})"
        case "Character":
            return _CHARACTERS.get(element.get("Name", ""), " ")
        case "mfrac":
            return "/".join(f"({_FLOW.line(operand)})" for operand in element)
    return None


_FLOW = Flow(lambda element: _ROLES.get(name(element), "inline"), _spell)


def read(root: Element) -> Iterator[Edition | str]:
    edition, excerpt = clml_metadata.read(root)
    content = next((child for child in root if name(child) in ("Primary", "Secondary", "EURetained")), None)
    record = edition.instrument
    provisions = [] if content is None else list(_Reader(root, edition).provisions(content))
    if re.search(_UNIT.pattern + "/.", excerpt):
        yield f"holds only part of a provision ({excerpt}): its title was read, its text was not"
    elif any(provision.article != PREAMBLE for provision in provisions):
        edition.provisions = provisions
        coverage: Coverage = "text" if excerpt in ("", "body") else "fragment"
        record = replace(record, coverage=coverage, omits=("schedule",) if excerpt else ())
    elif excerpt in ("", "contents") and (listed := _listed(root, edition)):
        edition.provisions = listed
        record = replace(record, coverage="listed", omits=("schedule",))
    yield replace(edition, instrument=record)


def _listed(root: Element, edition: Edition) -> list[Provision]:
    listed = {}
    for item in root.iterfind("{*}Contents//{*}ContentsItem"):
        found = _UNIT.fullmatch(item.get("ContentRef", ""))
        if found and (number := canonical_number(found[1])):
            heading = _FLOW.line(item.find("{*}ContentsTitle")) or None
            listed[number] = Provision(
                edition.instrument.id, number, heading=heading, language=edition.language
            )
    return list(listed.values())


def _treaty_article(element: Element, within: str) -> str | None:
    """A schedule that reproduces a treaty is cited by its articles. Those of later parts are protocols'."""
    word, _, written = _FLOW.line(element.find("{*}Number")).partition(" ")
    if word.lower() != "article" or not (number := canonical_number(written)):
        return None
    part = len(list(element.getparent().itersiblings("{*}Part", preceding=True))) + 1
    return f"{within} article {number}" if part == 1 else f"{within} part {part} article {number}"


class _Reader:
    def __init__(self, root: Element, edition: Edition) -> None:
        self.edition = edition
        self.commentaries = {note.get("id"): note for note in root.iterfind("{*}Commentaries/{*}Commentary")}
        self.seen: dict[str, int] = {}

    def provisions(self, parent: Element, within: str | None = None) -> Iterator[Provision]:
        """`within` is the key of the schedule that holds `parent`."""
        for element in parent:
            tag = name(element)
            if tag.endswith("Prelims"):
                yield self._provision(PREAMBLE, element, list(element), None)
            elif tag == "Schedule":
                label = _FLOW.line(element.find("{*}Number"))
                number = canonical_number(label.partition(" ")[2])
                key = annex(number) if label.lower().startswith("annex") else schedule(number)
                whole = [element.find("{*}ScheduleBody")]
                yield self._provision(key, element, whole, element.find("{*}TitleBlock"))
                yield from self.provisions(element, key)
            elif within and (article := _treaty_article(element, within)):
                body = [child for child in element if name(child) not in ("Number", "Title")]
                yield self._provision(article, element, body, element.find("{*}Title"))
            elif tag == "P1":
                yield self._unit(element, within)
            elif tag == "P" and not within and _FLOW.line(element):
                yield self._provision(UNNUMBERED, element, [element], parent.find("{*}Title"))
            elif tag not in ("BlockAmendment", "BlockExtract", "ExplanatoryNotes", "EarlierOrders"):
                yield from self.provisions(element, within)

    def _unit(self, unit: Element, within: str | None) -> Provision:
        written = _FLOW.line(unit.find("{*}Pnumber")).removeprefix("Article")
        number = canonical_number(written) or written.lower() or UNNUMBERED
        group = unit.getparent()
        title = group.find("{*}Title") if name(group) == "P1group" else None
        body = [child for child in unit if name(child) != "Pnumber"]
        return self._provision(f"{within} paragraph {number}" if within else number, unit, body, title)

    def _provision(
        self, key: str, element: Element, body: Sequence[Element | None], title: Element | None
    ) -> Provision:
        self.seen[key] = repeat = self.seen.get(key, 0) + 1
        text, parts = _FLOW.text(*body)
        lineage = [element, *element.iterancestors()]
        provision = Provision(
            self.edition.instrument.id,
            key if repeat == 1 else f"{key} ({repeat})",
            text or None,
            _FLOW.line(title) or None,
            () if name(element) == "Schedule" else parts,
            division=tuple(
                ". ".join(_FLOW.lines(above.find("{*}Number"), above.find("{*}Title")))
                for above in reversed(lineage)
                if name(above) in _DIVISIONS
            ),
        )
        self._date(provision, lineage)
        if provision.state == "repealed":
            provision.repealed_by = self._repealed_by(lineage)
        return provision

    def _date(self, provision: Provision, lineage: list[Element]) -> None:
        # The nearest dated ancestor gives the period, and any dated subdivision narrows it.
        nearest = next((e for e in lineage if e.get("RestrictStartDate")), lineage[0])
        dated = [nearest, *lineage[0].iter()]
        start = max(
            iso_date(e.get("RestrictStartDate", "")) or ""
            for e in dated
            if e.get("Match") != "false" or e is nearest
        )
        ends = [day for e in dated if (day := iso_date(e.get("RestrictEndDate", ""))) and day > start]
        statuses = {e.get("Status") for e in lineage}
        if start:
            provision.in_force_from, provision.date_kind = start, "in_force"
            provision.in_force_to = min(ends, default=None)
        if "Prospective" in statuses:
            provision.state, provision.in_force_from = "not_yet_in_force", None
        elif statuses & {"Repealed", "Discarded"} or _ONLY_DOTS.fullmatch(provision.text or ""):
            provision.state, provision.in_force_to = "repealed", None
        elif (ended := iso_date(nearest.get("RestrictEndDate"))) and ended <= (self.edition.date or ""):
            if any(e.get("Match") == "false" for e in lineage):
                provision.state, provision.in_force_from, provision.in_force_to = "repealed", ended, None
            else:  # amended on that day, but its dates were left behind: only the edition's date is safe
                provision.in_force_from, provision.in_force_to, provision.date_kind = None, None, "undated"

    def _repealed_by(self, lineage: list[Element]) -> str | None:
        for reference in lineage[0].iter("{*}CommentaryRef"):
            note = self.commentaries.get(reference.get("Ref"))
            if note is not None and re.search(r"repealed|omitted|revoked", "".join(note.itertext())):
                cited = (clml_metadata.identifier_in(c.get("URI", "")) for c in note.iter("{*}Citation"))
                return next(filter(None, cited), None)
        return None
