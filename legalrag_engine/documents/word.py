"""A Word file. Mammoth converts it to HTML, once the numbers and changes that it ignores are settled."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable

import mammoth
from lxml import etree

from legalrag_engine.documents import html
from legalrag_engine.documents.limits import check_markup
from legalrag_engine.documents.margins import is_page_number
from legalrag_engine.documents.word_markup import settle
from legalrag_engine.documents.word_numbering import Numbering
from legalrag_engine.documents.word_styles import Styles
from legalrag_engine.errors import InputError
from legalrag_engine.law.readers.markup import Element, name, parse_html, parse_xml
from legalrag_engine.law.sources import BROKEN_ARCHIVE

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # what Word writes for a password, and wrote before 2007
_STORIES = ("document", "footnotes", "endnotes", "hdr", "ftr")
_TABBED_FIGURES = re.compile(r"(?<=\d)((?:</\w+>)*) *\t[\t ]*(?=(?:<\w+>)*\d)")  # two, not one long one
_NOTE = re.compile(r"(?:foot|end)note-")


def read(content: bytes, notify: Callable[[str], object]) -> str:
    parts = _parts(content)
    by_kind = {name(root): root for path, root in parts.items() if "glossary/" not in path}
    if "document" not in by_kind:
        raise InputError("it is an archive, but not a Word document")
    styles = Styles(by_kind.get("styles"))
    left_out: Counter[str] = Counter()
    margins: list[str] = []
    for root in parts.values():
        if name(root) in _STORIES and (root is by_kind[name(root)] or name(root) in ("hdr", "ftr")):
            numbering = Numbering(by_kind.get("numbering"), styles)
            settle(root, styles, numbering, left_out)
            if numbering.in_digits:
                notify(f"numbers in the style {', '.join(sorted(numbering.in_digits))} are written as digits")
            if name(root) in ("hdr", "ftr"):  # Mammoth reads neither
                margins += map(_wording, root.iter("{*}p"))
    page = _converted(parts)
    missing = Counter(_wording(by_kind["document"])) - Counter("".join(page.itertext()))
    left_out["letters and digits in equations, drawings or covered cells were not read"] += sum(
        count for character, count in missing.items() if character.isalnum()
    )
    for notice, count in (+left_out).items():
        notify(f"{notice} ({count})")
    _label_notes(page)
    lines = dict.fromkeys(line for line in map(str.strip, margins) if line and not is_page_number(line))
    return "\n".join([html.text_of(page, notify), *lines])


def _parts(content: bytes) -> dict[str, Element]:
    """Every part is parsed here first, so that Mammoth's own parser never sees a DTD."""
    if content.startswith(_COMPOUND_FILE):
        raise InputError("it is protected by a password, or in Word's old format: save a plain DOCX copy")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.endswith((".xml", ".rels"))
                and not member.filename.startswith("customXml/")
            ]
            check_markup(sum(member.file_size for member in members))
            # Asked for no more than the stated size, a member that lies about it cannot swell.
            return {m.filename: parse_xml(archive.open(m).read(m.file_size)) for m in members}
    except InputError:
        raise
    except BROKEN_ARCHIVE as error:
        raise InputError(f"it is not a whole DOCX file: {error}") from None


def _converted(parts: dict[str, Element]) -> Element:
    settled = io.BytesIO()
    with zipfile.ZipFile(settled, "w") as archive:
        for path, root in parts.items():
            archive.writestr(path, etree.tostring(root, encoding="utf-8"))
    try:
        markup = mammoth.convert_to_html(
            settled,
            include_default_style_map=False,  # or it would number the lists again
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        ).value
    except Exception as error:  # it has no error of its own, and fails wherever a reference leads nowhere
        raise InputError(f"it is a damaged DOCX file ({type(error).__name__}: {error})") from None
    return parse_html(_TABBED_FIGURES.sub(r"\1 | ", markup))


def _label_notes(page: Element) -> None:
    """Mammoth calls a note as [1], and lists the notes at the end, each with a link back."""
    for notes in page.iter("ol"):
        notes.tag = "div"
        for number, note in enumerate(notes, 1):
            marker = note.makeelement("item-number")
            marker.text = f"[{number}]"
            note.insert(0, marker)
            for link in note.iter("a"):
                if _NOTE.match(link.get("href", ""), 1) and "-ref-" in link.get("href"):
                    link.text = None


def _wording(element: Element) -> str:
    return "".join(
        [(e.text or "") if name(e) == "t" else " " for e in element.iter("{*}t", "{*}tab", "{*}br")]
    )
