"""A web page as it reads: a paragraph or a table row a line, with its lists numbered."""

import re
from collections.abc import Callable

from lxml import etree
from w3lib.encoding import html_to_unicode

from legalrag_engine.documents.counters import letters, roman, whole_number
from legalrag_engine.documents.limits import check_length, check_markup
from legalrag_engine.errors import InputError
from legalrag_engine.law.readers.markup import Element, Flow, Role, parse_html

_BLOCKS = """address article aside blockquote br caption center dd details div dl dt fieldset figcaption
figure footer form h1 h2 h3 h4 h5 h6 header hr head legend li main nav ol option p pre section summary table
text td th tr ul"""
_ROLES: dict[str, Role] = {**dict.fromkeys(_BLOCKS.split(), "block"), "item-number": "marker"}
_FLOW = Flow(lambda element: _ROLES.get(str(element.tag), "inline"))
_CODE = ("title", "script", "style", "template", "noscript", "xml")  # not <head>, where text may be left
_EMBEDDED = ("img", "iframe", "frame", "object", "embed")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all", re.IGNORECASE)
_STYLED = re.compile(r"counters?\(|line-through|list-style[^;}]{,40}(?:alpha|latin|roman)|display\s*:\s*none")
_RAISED = re.compile(r"vertical-align\s*:\s*super")
_PRESERVED = re.compile(r"white-space\s*:\s*pre")
_CLASS_RULE = re.compile(r"\.([\w-]{1,99})\s*\{([^{}]*)\}")
_LIST_STYLE = re.compile(r"list-style[^;]{,40}?\b(none|decimal|(?:lower|upper)-(?:alpha|latin|roman))")
_TYPES = {"lower-roman": "i", "upper-roman": "I", "none": "none", "decimal": "1"}
_TYPES |= {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_WIDEST = 1000  # HTML's own limit on colspan


def read(content: bytes, notify: Callable[[str], object]) -> str:
    check_markup(len(content))
    encoding, markup = html_to_unicode(None, content)
    if "\ufffd" in markup and "\ufffd".encode() not in content:
        raise InputError(f"it is not {encoding} throughout: save it as UTF-8")
    root = parse_html(markup)
    if any(_STYLED.search(style.text or "") for style in root.iter("style")):
        notify("its style sheet, which may number, hide or strike out text, was not applied")
    _mark_raised(root)
    return text_of(root, notify)


def _mark_raised(root: Element) -> None:
    """Word processors export a note's call as a span that its style or its class raises."""
    rules = [rule for style in root.iter("style") for rule in _CLASS_RULE.findall(style.text or "")]
    classes = {name for name, declared in rules if _RAISED.search(declared)}
    for element in root.iter("span", "a", "font"):
        if _RAISED.search(element.get("style", "")) or classes.intersection(element.get("class", "").split()):
            element.tag = "sup"


def text_of(root: Element, notify: Callable[[str], object]) -> str:
    etree.strip_elements(root, *_CODE, with_tail=False)
    if pictures := sum(1 for _ in root.iter(*_EMBEDDED)):
        notify(f"pictures and embedded objects were not read ({pictures})")
    for kind, test in (("deleted or struck-out", _is_deleted), ("hidden", _is_hidden)):
        found = [e for e in root.iterdescendants() if test(e)]
        if passages := sum(any(map(str.strip, e.itertext())) for e in found):
            notify(f"{kind} passages were left out ({passages})")
        for element in found:
            element.clear(keep_tail=True)
            element.tag = element.tag if element.tag in ("td", "th") else "span"
    for element in list(root.iter()):
        _spell_out(element)
    lists: dict[Element, list[Element]] = {}
    for item in root.iter("li"):
        lists.setdefault(next(item.iterancestors("ol", "ul"), None), []).append(item)
    for listing, items in lists.items():
        if listing is not None:
            _number(listing, items)
    for table in reversed(list(root.iter("table"))):
        _square(table)
    check_length(sum(map(len, root.itertext())))
    return "\n".join(_FLOW.lines(root))


def _is_deleted(element: Element) -> bool:
    return element.tag in ("del", "s", "strike") or "line-through" in element.get("style", "")


def _is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")) is not None


def _spell_out(element: Element) -> None:
    """Write as text what a browser would draw."""
    style = element.get("style", "")
    match element.tag:
        case "sup" if "".join(element.itertext()).strip()[:1].isdigit():
            # Otherwise 500 with note 1 would read 5001, and one and a half 11/2.
            mark = " " if (element.tail or "").startswith(("/", "⁄")) else "^"
            element.text = mark + (element.text or "").strip()
        case "select":
            options = element.xpath(".//option[@selected]") or element.findall(".//option")[:1]
            chosen = ", ".join("".join(option.itertext()) for option in options)
            element.clear(keep_tail=True)
            element.text = f" {chosen} "
        case "input" if element.get("type", "").lower() in ("checkbox", "radio"):
            element.text = "☐ " if element.get("checked") is None else "☒ "
        case "input" if element.get("type", "text").lower() in ("text", "number", "date"):
            element.text = f" {element.get('value', '')} "
        case tag if tag == "pre" or (_PRESERVED.search(style) and "\n" in (element.text or "").strip()):
            lines = "".join(element.itertext()).splitlines()
            element[:], element.text = [], None
            for line in lines:
                etree.SubElement(element, "p").text = line
        case _ if "inline-block" in style:
            element.tail = " " + (element.tail or "")


def _number(listing: Element, items: list[Element]) -> None:
    step = 1 if listing.get("reversed") is None else -1
    value = whole_number(listing.get("start"), 1 if step > 0 else len(items)) - step
    for item in items:
        value = whole_number(item.get("value"), value + step)
        style = _list_type(item) or _list_type(listing) or "1"
        if style != "none":
            marker = item.makeelement("item-number")
            marker.text = "-" if listing.tag == "ul" else f"{_counter(value, style)}."
            marker.tail, item.text = item.text, None
            item.insert(0, marker)


def _list_type(element: Element) -> str | None:
    styled = _LIST_STYLE.search(element.get("style", ""))
    return _TYPES[styled[1]] if styled else element.get("type")


def _counter(value: int, style: str) -> str:
    match style.lower():
        case "a":
            written = letters(value, repeating=False)
        case "i":
            written = roman(value)
        case _:
            written = str(value)
    return written.lower() if style.islower() else written


def _square(table: Element) -> None:
    """Make each row one line. A merged cell is repeated, so that every row stands alone and lines up."""
    above: dict[int, tuple[str, int]] = {}  # by column: a cell's text, and the first row that it misses
    length = 0
    for number, row in enumerate(table.xpath("tr | */tr")):
        cells = {column: text for column, (text, end) in above.items() if number < end}
        above = {column: above[column] for column in cells}
        own = row.xpath("td | th")
        if len(own) <= 1 and not cells:
            continue  # a title, or a frame around the page
        column = 0
        for cell in own:
            text = _FLOW.line(cell)
            for _ in range(min(max(whole_number(cell.get("colspan"), 1), 1), _WIDEST)):
                while column in cells:
                    column += 1
                cells[column] = text
                above[column] = text, number + whole_number(cell.get("rowspan"), 1)
            cell.clear(keep_tail=True)
            check_length(length + len(cells) * 3)
        check_length(length := length + sum(len(text) + 3 for text in cells.values()))
        if any(cells.values()):
            row.text = (row.text or "") + " | ".join(cells.get(at, "") for at in range(max(cells) + 1))
