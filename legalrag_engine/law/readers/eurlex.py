"""EUR-Lex's XHTML, from the Official Journal or consolidated. Points are laid out as tables."""

import re

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Edition
from legalrag_engine.law.numbering import CLOSING, PREAMBLE, canonical_label
from legalrag_engine.law.readers import eu
from legalrag_engine.law.readers.dates import iso_date
from legalrag_engine.law.readers.markup import Element, Flow, Role, parse_html
from legalrag_engine.law.readers.provisions import to_provisions
from legalrag_engine.law.readers.series import Segment, preamble

# The Official Journal's classes carry the prefix `oj-` since 2020.
_KINDS = {
    **dict.fromkeys(("ti-art", "title-article-norm"), "article"),
    **dict.fromkeys(("sti-art", "stitle-article-norm", "title-annex-2"), "heading"),
    **dict.fromkeys(("ti-section-1", "title-division-1"), "division"),
    **dict.fromkeys(("ti-section-2", "title-division-2"), "division title"),
    **dict.fromkeys(("doc-ti", "title-doc-first", "title-doc-last"), "title"),
    "title-annex-1": "annex",
    "final": "closing",
}
_EDITORIAL = ("modref", "arrow", "footnote", "note", "disclaimer", "reference")
_CONSOLIDATED = re.compile(r"0(\d{4}[A-Z]\d{4}\S*) [—–-] ([A-Z]{2}) [—–-] ([\d.]{10})")
_CHANGE_MARK = re.compile(r" ?(?:[►▼][A-Z]\d*|◄)")
_NOTE_CALL = re.compile(r"\( ?\)")


def _style(element: Element) -> str:
    return str(element.get("class", "")).removeprefix("oj-")


def _role(element: Element) -> Role:
    style = _style(element)
    if style in _EDITORIAL or element.get("href", "").startswith("#") or element.tag in ("script", "style"):
        return "skip"
    if style == "no-parag" or style.endswith("grid-list-column-1"):
        return "marker"
    if element.tag in ("td", "th"):
        if _style(element) == "table" or element.get("style", "").startswith("border"):
            return "cell"
        return "block" if element.getnext() is None else "marker"
    return "row" if element.tag == "tr" else "block" if element.tag in ("p", "div", "br") else "inline"


def _spell(element: Element) -> str | None:
    return "".join(element.itertext()) if _role(element) == "marker" else None


_FLOW = Flow(_role, _spell)


def _lines(element: Element) -> list[str]:
    lines = (clean(_NOTE_CALL.sub("", _CHANGE_MARK.sub("", line))) for line in _FLOW.lines(element))
    return [line for line in lines if line]


def read(content: bytes) -> Edition:
    root = parse_html(content.decode("utf-8-sig"))
    first = {_style(p): clean("".join(p.itertext())) for p in reversed(root.findall(".//p"))}
    if not first.keys() & {"ti-art", "title-article-norm"}:
        raise InputError("HTML without EUR-Lex's article headings")
    cutter = _Cutter()
    cutter.take(root)
    title = " ".join(dict.fromkeys(cutter.title))
    found = _CONSOLIDATED.match(first.get("reference", ""))
    celex = f"3{found[1]}" if found else eu.celex_from_title(title)
    segments = [
        item for item in cutter.segments if item.paragraphs and not (found and item.keys == (PREAMBLE,))
    ]
    provisions = to_provisions(celex, segments)
    for provision in provisions:
        if provision.text and not provision.text.strip("—– "):
            provision.state = "repealed"
    language = (found[2] if found else first.get("hd-lg", "")).lower()
    day = iso_date(found[3] if found else first.get("hd-date"))
    return eu.to_edition(celex, title, language, provisions, "xhtml", day=day, consolidated=bool(found))


class _Cutter:
    def __init__(self) -> None:
        self.title: list[str] = []
        self.segments = [preamble()]
        self.divisions: dict[str, str] = {}  # by their first word, outermost first
        self.in_body = False

    def take(self, element: Element) -> None:
        kind = (
            "heading"
            if re.fullmatch(r"art_\w+\.tit_1", element.get("id", ""))
            else _KINDS.get(_style(element))
        )
        if re.fullmatch(r"rct_\d+", element.get("id", "")) and (lines := _lines(element)):
            number, _, text = lines[0].partition(" ")
            recital = Segment("loose", (f"recital {canonical_label(number)}",), paragraphs=[text, *lines[1:]])
            self.segments.insert(-1, recital)
        elif kind:
            self._take_heading(kind, _lines(element))
        elif self._holds_headings(element):
            for child in element:
                self.take(child)
        elif self.title and _role(element) != "skip":
            self.segments[-1].paragraphs += _lines(element)

    def _holds_headings(self, element: Element) -> bool:
        """Once the articles have begun, a heading inside a point is quoted from another act."""
        if self.in_body and (element.tag == "table" or "grid-container" in _style(element)):
            return False
        return any(
            _style(e) in _KINDS or e.get("id", "").startswith("rct_") for e in element.iterdescendants()
        )

    def _take_heading(self, kind: str, lines: list[str]) -> None:
        text, current = " ".join(lines), self.segments[-1]
        in_annex = current.keys[0].startswith("annex")
        if not text:
            return
        if kind == "title" and not self.in_body:
            self.title.append(text)
        elif kind == "annex" or (kind == "title" and re.match(r"AN[A-Z]+|ALLEGATO|BIJLAGE", text)):
            self.segments.append(Segment("loose", (eu.annex_key(text),)))
        elif kind in ("heading", "title") and not (current.title or current.paragraphs):
            current.title = text
        elif in_annex or text[0] in "‘«“„" or kind in ("heading", "title"):
            current.paragraphs += lines
        elif kind == "article":
            self.in_body = True
            self.segments.append(
                Segment("article", (eu.article_key(text),), "", tuple(self.divisions.values()))
            )
        elif kind == "closing":
            self.segments.append(Segment("loose", (CLOSING,), paragraphs=lines))
        elif kind == "division":
            word = text.split()[0].lower()
            outer = list(self.divisions)
            self.divisions = {key: self.divisions[key] for key in outer[: (*outer, word).index(word)]} | {
                word: text
            }
        elif self.divisions:
            self.divisions[next(reversed(self.divisions))] += f". {text}"
