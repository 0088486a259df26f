"""Rewrite a Word part so that it states what Word would show with every tracked change accepted."""

from collections import Counter

from lxml import etree

from legalrag_engine.documents.counters import whole_number
from legalrag_engine.documents.word_numbering import Numbering
from legalrag_engine.documents.word_styles import Styles, child, is_on, value, word_attribute
from legalrag_engine.errors import InputError
from legalrag_engine.law.readers.markup import Element, name

# Mammoth drops what is inside some of these, and the others stop it from merging cells.
_WRAPPERS = ("fldSimple", "dir", "bdo", "hyperlink", "customXml", "smartTag")
_DELETIONS = ("{*}del", "{*}moveFrom")
_GONE = "gone"


def settle(part: Element, styles: Styles, numbering: Numbering, left_out: Counter[str]) -> None:
    """`left_out` counts what the text will lack, by the notice to give."""
    if part.find(".//{*}altChunk") is not None:
        raise InputError("it holds another file's content unconverted: open it in Word and save it again")
    for alternatives in part.iterfind(".//{*}AlternateContent[{*}Fallback]"):  # a text box is stored twice
        for choice in alternatives.iterfind("{*}Choice"):
            choice.tag = _GONE
    _drop(part)
    _accept_changes(part, left_out)
    fields = [e.text or word_attribute(e, "instr") or "" for e in part.iter("{*}instrText", "{*}fldSimple")]
    left_out["numbers that AUTONUM and LISTNUM fields draw were left out"] += sum(
        field.lstrip().startswith(("AUTONUM", "LISTNUM")) for field in fields
    )
    left_out["comments were left out"] += sum(1 for _ in part.iter("{*}commentReference"))
    _write_choices(part)
    _fill_rows(part)
    etree.strip_tags(part, *(f"{{*}}{tag}" for tag in _WRAPPERS))
    for paragraph in list(part.iter("{*}p")):
        _settle_runs(paragraph, styles, left_out)
        label = numbering.label(paragraph)
        if label and not is_on(child(paragraph, "pPr/rPr/vanish")):  # a hidden mark hides its number
            run = paragraph.makeelement(_beside(paragraph, "r"))
            etree.SubElement(run, _beside(paragraph, "t")).text = f"{label} "
            paragraph.insert(0, run)
    for element in part.iter("{*}br", "{*}cr", "{*}ptab"):  # or the words around a page break would join
        element.tag = _beside(element, "tab" if name(element) == "ptab" else "br")
        element.attrib.clear()
    _drop(part)


def _accept_changes(part: Element, left_out: Counter[str]) -> None:
    changes = list(part.iter("{*}ins", "{*}moveTo", "{*}cellDel", *_DELETIONS))
    left_out["tracked changes were read as accepted"] += len(changes)
    for change in changes:
        holder = change.getparent()
        if name(change) in ("ins", "moveTo") or holder is None:
            continue
        if name(holder) in ("trPr", "tcPr") and holder.getparent() is not None:
            holder.getparent().tag = _GONE
        elif name(holder) != "rPr":
            change.tag = _GONE
    _drop(part)
    # A paragraph whose mark was deleted runs on into the next one, and has no number of its own.
    for paragraph in reversed(list(part.iter("{*}p"))):
        marks = [mark for tag in _DELETIONS for mark in paragraph.iterfind("{*}pPr/{*}rPr/" + tag)]
        following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None) if marks else None
        content = [element for element in paragraph if name(element) != "pPr"]
        if following is not None and name(following) == "p":
            following[:0] = content
            paragraph.getparent().remove(paragraph)
        elif marks and paragraph.find(".//{*}t") is None:
            paragraph.tag = _GONE
        for mark in marks:
            mark.tag = _GONE
    _drop(part)


def _write_choices(part: Element) -> None:
    """A drop-down field stores only the place of its choice in its list."""
    for choices in part.iterfind(".//{*}fldChar/{*}ffData/{*}ddList"):
        entries = choices.findall("{*}listEntry")
        chosen = whole_number(value(choices, "result") or value(choices, "default"), 0)
        if chosen in range(len(entries)):
            text = choices.makeelement(_beside(choices, "t"))
            text.text = word_attribute(entries[chosen])
            choices.getparent().getparent().addnext(text)


def _fill_rows(part: Element) -> None:
    """A row may start some columns in. Without cells there, its values would lie under the wrong headings."""
    for skipped in part.iterfind(".//{*}tr/{*}trPr/{*}gridBefore"):
        if whole_number(word_attribute(skipped), 0) > 0:
            cell = skipped.makeelement(_beside(skipped, "tc"))
            properties = etree.SubElement(cell, _beside(skipped, "tcPr"))
            etree.SubElement(properties, _beside(skipped, "gridSpan"), dict(skipped.attrib))
            skipped.getparent().addnext(cell)


def _settle_runs(paragraph: Element, styles: Styles, left_out: Counter[str]) -> None:
    paragraph_style = value(paragraph, "pPr/pStyle")
    for run in paragraph.iter("{*}r"):
        if child(run, "t") is None:
            continue
        inherited = value(run, "rPr/rStyle"), paragraph_style
        hidden, *struck = (
            is_on(styles.find(run, f"rPr/{switch}", *inherited)) for switch in ("vanish", "strike", "dstrike")
        )
        if hidden or any(struck):
            left_out[f"{'hidden' if hidden else 'struck-out'} passages were left out"] += 1
            run.tag = _GONE
        elif (raised := styles.find(run, "rPr/vertAlign", *inherited)) is not None:
            properties = child(run, "rPr")
            if properties is not None and raised.getparent() is not properties:
                etree.SubElement(properties, raised.tag, dict(raised.attrib))


def _beside(element: Element, tag: str) -> str:
    return str(element.tag).removesuffix(name(element)) + tag


def _drop(part: Element) -> None:
    etree.strip_elements(part, _GONE)
