"""Parse XML safely, and flatten an element into lines of text with the spans of its numbered parts."""

import re
from collections.abc import Callable
from typing import Literal, TypeAlias

from lxml import etree

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Part
from legalrag_engine.law.numbering import canonical_label

Element: TypeAlias = etree._Element
# marker: a number that stays on the line of the text after it. quote: a block of another law's text.
Role = Literal["skip", "inline", "block", "marker", "row", "cell", "quote"]
# In HTML, lxml reads control characters that it then cannot write, and drops what follows the closing tags.
_UNWANTED = re.compile(r"(?i)[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|</(?:body|html)\s*>")


def parse_xml(content: bytes) -> Element:
    # Entities declared in the file are expanded; no DTD, file or address is ever opened.
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not well-formed XML: {error.msg}") from None


def parse_html(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(_UNWANTED.sub(" ", markup).encode() or b" ", parser)
    # Past its limits on depth and size, the parser drops the rest of the page without raising.
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(
            f"HTML that cannot be read to its end: {fatal[0].message.partition(', use')[0].strip()}"
        )
    return etree.Element("html") if root is None else root


def name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, path: str, key: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get(key)


class Flow:
    """`role` says how each element lays out. `spell` may give the text of one, in place of its content."""

    def __init__(self, role: Callable[[Element], Role], spell: Callable[[Element], str | None] | None = None):
        self._role, self._spell = role, spell

    def lines(self, *elements: Element | None) -> list[str]:
        return self._lay_out(elements).lines

    def line(self, *elements: Element | None) -> str:
        return " ".join(self.lines(*elements))

    def text(self, *elements: Element | None) -> tuple[str, tuple[Part, ...]]:
        """An element whose first child is a marker becomes a part."""
        page = self._lay_out(elements)
        starts = [0]
        for line in page.lines:
            starts.append(starts[-1] + len(line) + 1)
        parts = [Part(path, starts[first], starts[end] - 1) for path, first, end in page.spans if end > first]
        return "\n".join(page.lines), tuple(sorted(parts, key=lambda part: (part.start, len(part.path))))

    def _lay_out(self, elements: tuple[Element | None, ...]) -> "_Page":
        page = _Page()
        for element in elements:
            if element is not None:
                self._write(element, page, (), self._role(element).replace("skip", "block"))
        page.end_line(force=True)
        return page

    def _write(self, element: Element, page: "_Page", path: tuple[str, ...] | None, role: str) -> None:
        children = [(child, self._role(child)) for child in element]
        breaks = role in ("block", "row", "quote") and not page.cells
        if breaks:
            page.end_line()
        first, label = len(page.lines), ""
        if role == "quote":
            path = None
        elif breaks and path is not None and children and children[0][1] == "marker":
            label = canonical_label(self.line(children[0][0]))
            path = (*path, *label.split(".")) if label else path
        had_words = page.has_words
        page.cells += role == "cell"
        spelt = self._spell(element) if self._spell else None
        page.write(spelt if spelt is not None else element.text)
        for child, child_role in children if spelt is None else ():
            if child_role != "skip":
                self._write(child, page, path, child_role)
            page.write(child.tail)
        page.cells -= role == "cell"
        if role == "marker":
            page.pending.append(" ")
            page.has_words = had_words
        elif breaks:
            page.end_line(force=bool(label) or role == "row")
        elif role != "inline":
            page.pending.append(" | " if role == "cell" and element.getnext() is not None else " ")
        if label and path:
            page.spans.append((path, first, len(page.lines)))


class _Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.spans: list[tuple[tuple[str, ...], int, int]] = []  # a path, its first line, and the line after
        self.pending: list[str] = []
        self.has_words = False  # whether the pending line holds more than markers
        self.cells = 0

    def write(self, text: str | None) -> None:
        if text:
            self.pending.append(text)
            self.has_words = self.has_words or not text.isspace()

    def end_line(self, *, force: bool = False) -> None:
        if self.has_words or force:
            if line := clean("".join(self.pending)):
                self.lines.append(line)
            self.pending, self.has_words = [], False
