"""Running heads and page numbers, which would otherwise land in the middle of a sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_PAGE_NUMBER = re.compile(
    r"(?i)[-–—( ]*(?:(?:page|p[aá]gina|p[aá]g|p)\.? ?)?\d{1,3}(?: ?(?:/|of|de|di|sur) ?\d{1,4})?[-–—) ]*"
)
_HEADING = re.compile(r"(?i)(?:art|clau|cláu|sec|sez|sched|annex|anexo|allegato)\w*\.? \d")
_PAGE_WORD = re.compile(r"(?i)\b(?:page|p[aá]gina|p[aá]g|p)\.? ?$")
_DIGITS = re.compile(r"\d{1,9}")
_MARGIN = 0.12  # of the page's height
_EDGE_LINES = 3


class Line(NamedTuple):
    text: str
    left: float
    right: float
    height: float  # of its letters
    place: float  # how far up the page it lies, from 0 to 1


def is_page_number(text: str) -> bool:
    return _PAGE_NUMBER.fullmatch(text) is not None


def without_margins(pages: Sequence[list[Line]], usual: float) -> tuple[list[list[Line]], list[str]]:
    """Each page's own lines, and one copy of each running head that is more than a page number.

    `usual` is the height of the body's type. A larger line is a heading.
    """
    edges = [[line for line in _edge_lines(page) if line.height < 1.25 * usual] for page in pages]
    repeats = Counter(
        form
        for number, edge in enumerate(edges)
        for form in {f for line in edge for f in _forms(line, number)}
    )
    heads: dict[object, str] = {}
    bodies = []
    for number, (page, edge) in enumerate(zip(pages, edges, strict=True)):
        running = set()
        for line in edge:
            form = max(_forms(line, number), key=repeats.__getitem__)
            # A third of the pages, as left and right pages may differ, and so may the first.
            if repeats[form] >= max(2, len(pages) / 3):
                running.add(line)
                if not is_page_number(line.text):
                    heads.setdefault(form, line.text)
        bodies.append([line for line in page if line not in running])
    return bodies, list(heads.values())


def _edge_lines(page: list[Line]) -> list[Line]:
    """The lines near the top and bottom that a gap sets apart from the rest."""
    found: list[Line] = []
    for inwards in (sorted(page, key=lambda line: line.place), sorted(page, key=lambda line: -line.place)):
        near = [line for line in inwards[:_EDGE_LINES] if not _MARGIN < line.place < 1 - _MARGIN]
        steps = [abs(a.place - b.place) for a, b in pairwise(inwards[: _EDGE_LINES + 3])]
        usual = min((step for step in steps if step > 0.005), default=0)
        apart = [at for at in range(len(near)) if at >= len(steps) or steps[at] > 1.3 * usual]
        found += near[: max(apart, default=-1) + 1]
        found += [line for line in near[:1] if is_page_number(line.text)]
    return [line for line in found if not _HEADING.match(line.text)]


def _forms(line: Line, page: int) -> Iterator[tuple[int, str, int | None]]:
    """The line as it stands, and with each number that may count the pages taken to do so."""
    place = round(line.place * 50)
    yield place, line.text, None
    for number in _DIGITS.finditer(line.text[:200]):
        before, after, offset = line.text[: number.start()], line.text[number.end() :], int(number[0]) - page
        # At the top, "Unit 2" on page 2 may well be a heading.
        if is_page_number(line.text) or _PAGE_WORD.search(before) or (line.place < 0.5 and abs(offset) < 4):
            yield place, f"{before}#{after}", offset
