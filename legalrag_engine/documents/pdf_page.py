"""The lines of one PDF page. A PDF holds only letters and their places, so the rest is read from those."""

import math
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any, NamedTuple

from pypdfium2 import raw

from legalrag_engine.documents.limits import check_length
from legalrag_engine.documents.margins import Line

HYPHEN = "\x02"  # PDFium's mark for a hyphen that ends a line
MARKER = re.compile(r"(?:\(?(?:\d+(?:\.\d+)*[a-zA-Z]?|[a-zA-Z]{1,2}|[ivxIVX]+)[.)ºª°]+|\d+(?:\.\d+)+|\W)")
_COLUMN_GAP = 1.5  # in heights of a letter
_MOST_COLUMNS = 32
_THICKEST_RULE = 2.5  # points

Box = tuple[float, float, float, float]  # left, bottom, right, top


class _Letter(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float


class Page:
    def __init__(self, page: Any, fields: list[Box]) -> None:
        _, self._bottom, _, top = page.get_bbox()
        self._height = max(top - self._bottom, 1)
        self.counts: Counter[str] = Counter()  # of letters: read, unmapped and struck
        self.watermark = ""  # what is written at a slant
        self._rules: list[Box] = []
        covered = 0.0
        for kind, (left, bottom, right, top) in _drawn(page):
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                covered += (right - left) * (top - bottom)
            elif top - bottom <= _THICKEST_RULE < right - left:
                self._rules.append((left, bottom, right, top))
        self._rules.sort(key=_middle)
        self._levels = list(map(_middle, self._rules))
        self.pictured = covered / max(page.get_width() * page.get_height(), 1)
        rows = _with_blanks_filled(self._rows(page.get_textpage()), fields)
        self.lines = [line for letters in rows if (line := self._line(letters))]

    def _rows(self, text: Any) -> Iterator[list[_Letter]]:
        check_length(length := text.count_chars())
        row: list[_Letter] = []
        spaced = broken = False
        for index in range(length):
            character = chr(min(raw.FPDFText_GetUnicode(text.raw, index), 0x10FFFF))
            if character.isspace():
                spaced, broken = spaced or character not in "\r\n", broken or character in "\r\n"
                continue
            unmapped = character == "\0" or raw.FPDFText_HasUnicodeMapError(text.raw, index) == 1
            self.counts["unmapped" if unmapped else "read"] += 1
            turns, box = _upright(text, index)
            letter = _Letter(" " * spaced + ("\ufffd" if unmapped else character), *box)
            if turns is None:
                self.watermark += letter.text
            else:
                if row and _starts_row(row[-1], letter, broken):
                    yield row
                    row = []
                if not turns and self._is_struck(letter):
                    self.counts["struck"] += 1
                    letter = letter._replace(text=" " * spaced)
                row.append(letter)
                broken = False
            spaced = False
        if row:
            yield row

    def _is_struck(self, letter: _Letter) -> bool:
        """A comparison of two drafts draws a rule through what was deleted. An underline lies lower."""
        if not self._rules:
            return False
        height, centre = letter.top - letter.bottom, (letter.left + letter.right) / 2
        first, last = (bisect(self._levels, letter.bottom + share * height) for share in (0.3, 0.62))
        return any(left < centre < right for left, _, right, _ in self._rules[first : min(last, first + 64)])

    def _line(self, row: list[_Letter]) -> Line | None:
        height = median(letter.top - letter.bottom for letter in row)
        bottom = median(letter.bottom for letter in row)
        pieces: list[str] = []
        was_raised = False
        for at, letter in enumerate(row):
            before = row[max(at - 1, 0)]
            raised = letter.bottom - bottom > 0.2 * height and letter.top - letter.bottom < 0.9 * height
            gap = letter.left - before.right
            if gap > _COLUMN_GAP * height and not (at < 12 and MARKER.fullmatch("".join(pieces).strip())):
                pieces.append(" | ")  # or two cells would read as one figure
            elif gap > 0.2 * height or (was_raised and not raised and letter.text[:1].isalnum() and at < 4):
                pieces.append(" ")
            if raised and not was_raised and letter.text.strip().isdigit():
                pieces.append("^" + letter.text.strip())  # or 500 with note 1 would read 5001
            else:
                pieces.append(letter.text)
            was_raised = raised
        text = joined("".join(pieces))
        place = (bottom - self._bottom) / self._height
        return Line(text, row[0].left, row[-1].right, height, place) if text else None


def joined(text: str) -> str:
    """With single spaces. PDFium gives a character beyond the basic plane as two halves."""
    return " ".join(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())


def _upright(text: Any, index: int) -> tuple[int | None, Box]:
    """A letter's quarter turns (None at a slant), and its box with them undone, as for a sideways table."""
    rectangle, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    raw.FPDFText_GetLooseCharBox(text.raw, index, rectangle)
    raw.FPDFText_GetMatrix(text.raw, index, matrix)
    left, bottom, right, top = rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    if math.isnan(quarters) or abs(quarters - round(quarters)) > 0.15:
        return None, (left, bottom, right, top)
    for _ in range(round(quarters) % 4):
        left, bottom, right, top = bottom, -right, top, -left
    return round(quarters) % 4, (left, bottom, right, top)


def _overlap(one: _Letter, other: _Letter) -> float:
    """The share of the smaller letter's height that lies level with the other."""
    shared = min(one.top, other.top) - max(one.bottom, other.bottom)
    return shared / max(min(one.top - one.bottom, other.top - other.bottom), 0.1)


def _starts_row(before: _Letter, letter: _Letter, broken: bool) -> bool:
    """`broken` is PDFium's opinion. It also breaks at a raised figure, and not between two form fields."""
    if broken or before.text == HYPHEN:
        return letter.left < before.left or _overlap(before, letter) <= 0.4
    return letter.left < before.left - 3 * (letter.top - letter.bottom) or _overlap(before, letter) < 0


def _with_blanks_filled(rows: Iterable[list[_Letter]], fields: list[Box]) -> list[list[_Letter]]:
    """What is typed into a form is drawn last. Put it back into the line whose blank it fills."""
    kept: list[list[_Letter]] = []
    levels: defaultdict[int, list[list[_Letter]]] = defaultdict(list)
    for row in rows:
        first = row[0]
        level = int(first.bottom // 8) if math.isfinite(first.bottom) else 0
        x, y = first.right, (first.bottom + first.top) / 2
        is_field = any(left <= x <= right and bottom <= y <= top for left, bottom, right, top in fields)
        near = [line for at in (level - 1, level, level + 1) for line in levels[at][-_MOST_COLUMNS:]]
        hosts = [line for line in near if _overlap(line[0], first) > 0.5]
        hosts = [line for line in hosts if is_field or line[0].left < first.left < line[-1].left]
        if not hosts:
            kept.append(row)
            levels[level].append(row)
            continue
        host = max(hosts, key=lambda line: (line[0].left < first.left, line[0].left))
        at = sum(letter.left < first.left for letter in host)
        before, after = ([x for x in side if x.text.strip() != "_"] for side in (host[:at], host[at:]))
        # The blank's spare room is no gap between columns.
        row[0] = first._replace(text=f" {first.text}", left=before[-1].right if before else first.left)
        after[:1] = [
            x._replace(text=" " * x.text[-1:].isalnum() + x.text, left=row[-1].right) for x in after[:1]
        ]
        host[:] = [*before, *row, *after]
    return kept


def _middle(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _drawn(page: Any) -> Iterator[tuple[int, Box]]:
    """Pictures and paths, placed on the page even where they lie inside a form."""
    for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        box, form = item.get_bounds(), item.container
        while form is not None:
            box, form = form.get_matrix().on_rect(*box), form.container
        yield item.type, box
