"""A PDF as paragraphs, with its notes and running heads after the text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from statistics import median

import pypdfium2
from pypdfium2 import raw

from legalrag_engine.documents.limits import MAX_PAGES, check_length
from legalrag_engine.documents.margins import Line, without_margins
from legalrag_engine.documents.pdf_page import HYPHEN, MARKER, Box, Page, joined
from legalrag_engine.errors import InputError

_STAMP = 200  # a scan may carry this many real characters: an exhibit number, a signature's ID
_NOTE = re.compile(r"\^?\d{1,3}(?![\d.,]\d)")
_HYPHENATED = re.compile(rf"\w[-{HYPHEN}]")
_BROKEN_WORD = re.compile(rf"\b([^\W\d]+){HYPHEN}([^\W\d]+)")
_FILLED_IN = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_CARET)


def read(content: bytes, notify: Callable[[str], object]) -> str:
    try:
        with pypdfium2.PdfDocument(content) as document:
            pages = _pages(document, notify)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("it is encrypted: save a copy without the password") from None
        raise InputError("it is not a whole PDF file") from None
    _check_legible(pages, notify)
    usual = median([line.height for page in pages for line in page.lines for _ in line.text[::20]] or [0])
    bodies, heads = without_margins([page.lines for page in pages], usual)
    heads += dict.fromkeys(joined(page.watermark) for page in pages)
    cuts = [_notes_start(body, usual) for body in bodies]
    text = _paragraphs([body[:cut] for body, cut in zip(bodies, cuts, strict=True)])
    notes = _paragraphs([body[cut:] for body, cut in zip(bodies, cuts, strict=True)])
    return _mend_words("\n".join(filter(None, ["".join(text).strip(), "".join(notes).strip(), *heads])))


def _pages(document: pypdfium2.PdfDocument, notify: Callable[[str], object]) -> list[Page]:
    if len(document) > MAX_PAGES:
        raise InputError(f"it has more than {MAX_PAGES:,} pages: split it")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise InputError("it is a dynamic XFA form, whose pages hold no text: print it to PDF")
    if attachments := document.count_attachments():
        notify(f"attached files were not read ({attachments})")
    document.init_forms()
    pages, length, comments = [], 0, 0
    for number in range(len(document)):
        page = document[number]
        annotations = [_annotation(page, index) for index in range(raw.FPDFPage_GetAnnotCount(page))]
        comments += sum(kind in _COMMENTS for kind, _ in annotations)
        if annotations:
            # Filled fields, typed notes and strokes through text become part of the page once it is reloaded.
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            page = document[number]
        pages.append(Page(page, [box for kind, box in annotations if kind in _FILLED_IN]))
        page.close()
        check_length(length := length + pages[-1].counts["read"])
    if comments:
        notify(f"comments were left out ({comments})")
    return pages


def _annotation(page: pypdfium2.PdfPage, index: int) -> tuple[int, Box]:
    annotation, area = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    raw.FPDFAnnot_GetRect(annotation, area)
    raw.FPDFPage_CloseAnnot(annotation)
    return kind, (area.left, area.bottom, area.right, area.top)


def _check_legible(pages: list[Page], notify: Callable[[str], object]) -> None:
    counts = sum((page.counts for page in pages), Counter[str]())
    if counts["unmapped"] > counts["read"] / 20:
        raise InputError("its fonts do not say which letters they draw: run OCR on it")
    scans = [n for n, page in enumerate(pages, 1) if page.pictured > 0.5 and page.counts["read"] < _STAMP]
    if not counts["read"] or 2 * len(scans) > len(pages):
        raise InputError("it is scanned, or its pages are pictures with no text: run OCR on it")
    pictured = [n for n, page in enumerate(pages, 1) if page.pictured > 0.1 and n not in scans]
    for numbers, notice in (
        (scans, "scanned pages were not read, and need OCR"),
        (pictured, "pictures were not read, only the text on or beside them"),
    ):
        if numbers:
            notify(f"{notice} (page {', '.join(map(str, numbers[:12]))}{'…' * (len(numbers) > 12)})")
    if counts["unmapped"]:
        notify(f"characters that their font does not identify stand as \ufffd ({counts['unmapped']})")
    if counts["struck"]:
        notify(f"struck-out characters were left out ({counts['struck']})")


def _notes_start(body: list[Line], usual: float) -> int:
    """Footnotes are the last lines of a page, from a numbered one on, in smaller type."""
    small = len(body)
    while small and body[small - 1].height < 0.92 * usual and body[small - 1].place < 0.5:
        small -= 1
    return next((at for at in range(small, len(body)) if _NOTE.match(body[at].text)), len(body))


def _paragraphs(pages: list[list[Line]]) -> Iterator[str]:
    """Each line, after a space if it continues the one before, or else after a line break."""
    before, full = None, False
    for page in pages:
        left, right = min((x.left for x in page), default=0), max((x.right for x in page), default=0)
        for line in page:
            if before and _HYPHENATED.search(before.text[-2:]) and line.text[0].isalnum():
                yield line.text
            else:
                yield (" " if before and _continues(before, line, full) else "\n") + line.text
            before, full = line, line.right > right - 0.15 * (right - left) and len(line.text) > 40


def _continues(before: Line, line: Line, full: bool) -> bool:
    if " | " in before.text or " | " in line.text:
        return False
    ends = before.text.endswith((".", ":", ";"))
    if MARKER.fullmatch(line.text.partition(" ")[0]):  # "… under clause / 4.2 of this Agreement"
        return full and not ends and line.text[0].isdigit() and before.text[-1].islower()
    same_type = abs(before.height - line.height) < 0.1 * line.height
    return line.text[0].islower() or (full and same_type and not ends)


def _mend_words(text: str) -> str:
    """A hyphen at a line's end stays, unless the document has the word elsewhere without it."""
    words = set(re.findall(r"\w+", text.lower()))
    mended = _BROKEN_WORD.sub(lambda m: m[1] + "-" * ((m[1] + m[2]).lower() not in words) + m[2], text)
    return mended.replace(HYPHEN, "-")
