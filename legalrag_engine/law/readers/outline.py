"""A provision's text and its subdivisions, from paragraphs that begin with markers such as `1.` or `b)`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from legalrag_engine.law.model import Part
from legalrag_engine.law.number_words import LATIN_SUFFIXES, NUMBER_WORDS, roman_value
from legalrag_engine.law.numbering import canonical_label, canonical_number, fold

_LATIN = "|".join(sorted([*LATIN_SUFFIXES, "quáter"], key=len, reverse=True))
_SUFFIX = rf"(?:[ -]?(?:{_LATIN})\b(?:\.\d\b)?)?"
_MARKER = re.compile(
    rf"""(?:\(\()?\ ?(?:
      \((?P<bracketed>\d{{1,3}}[A-Za-z]{{0,3}}|[a-z]{{1,5}}|[A-Z]\d?){_SUFFIX}\)
    | (?P<decimal>\d{{1,2}}(?:\.\d{{1,2}})+)\.?(?=\ [A-ZÁÉÍÓÚ])
    | (?P<ordinal>\d{{1,3}})\.?(?P<mark>[ºª°]){_SUFFIX}[.)]?
    | (?P<number>\d{{1,3}}[a-z]?(?:\.(?=\ ?(?:bis|ter)\b))?){_SUFFIX}
        (?P<stop>\.(?!\d)|\)|(?<=[a-z]{{3}})(?=\ ))
    | (?P<letters>[a-zñ]{{1,2}}|[ivx]{{3,5}}|[A-Z]|[IVX]{{2,5}}){_SUFFIX}
        (?P<end>\)|\.(?=[ –—-])|(?=\ [–—-]\ ))
    | (?P<word>[A-ZÚ][a-záéíóú]{{2,16}}(?:\ y\ [a-z]{{3,6}}|\ [a-zé]{{5,7}})?)\.(?=[ –—-])
    )""",
    re.VERBOSE,
)
_CLOSING_QUOTE = re.compile(r"[’”][.;,]?$")
_NUMERALS = ("1º", "1ª", "1)", "1.")
_LATEST_FIRST_ITEM = 12
# Each quotation that never closes costs a search to the end. After this many, the search is short.
_MOST_LEFT_OPEN = 32
_ALPHABET = "abcdefghijklmnñopqrstuvwxyz"


class _Reading(NamedTuple):
    style: str
    rank: int
    label: str


@dataclass(slots=True)
class _Item:
    reading: _Reading
    path: tuple[str, ...]
    first: int
    last: int  # paragraph indexes


def outline(paragraphs: Sequence[str], *, count_unmarked: bool = False) -> tuple[str, tuple[Part, ...]]:
    """Join the paragraphs by line breaks. `count_unmarked` numbers bare paragraphs, as Italian commi are."""
    items: list[_Item] = []
    stack: list[_Item] = []
    unmarked, quoted_to, left_open = 0, -1, 0
    for index, paragraph in enumerate(paragraphs):
        quotes = index <= quoted_to
        found = None if quotes else _MARKER.match(paragraph)
        place = _place(_readings(found[0]), stack) if found else None
        goes_on = quotes or (stack and paragraph[0].islower())
        if place is None and count_unmarked and not goes_on and (unmarked or not items):
            unmarked += 1
            place = 0, _Reading("unmarked", unmarked, str(unmarked))
        if place:
            depth, reading = place
            if depth < len(stack) and stack[depth].reading.rank <= reading.rank > 1:
                stack[depth].last = index - 1  # what lies between two siblings belongs to the first
            del stack[depth:]
            above = stack[-1].path if stack else ()
            stack.append(_Item(reading, (*above, *reading.label.split(".")), index, index))
            items.append(stack[-1])
            for item in stack:
                item.last = index
        elif stack:
            # After a list's last item, a bare paragraph goes back to the level above, unless announced.
            announced = quotes or (stack[-1].last == index - 1 and paragraphs[index - 1].endswith(":"))
            for item in stack:
                if announced or item is not stack[-1] or item.reading.style in ("1.", "I.", "word", "(1)"):
                    item.last = index
        if not quotes:
            reach = len(paragraphs) if left_open < _MOST_LEFT_OPEN else index + _MOST_LEFT_OPEN
            closed_at = quotation_end(paragraphs, index, min(reach, len(paragraphs)))
            quoted_to, left_open = closed_at or index, left_open + (closed_at is None)
    ends = list(accumulate(len(paragraph) + 1 for paragraph in paragraphs))
    parts = tuple(Part(i.path, ends[i.first - 1] if i.first else 0, ends[i.last] - 1) for i in items)
    return "\n".join(paragraphs), parts


def quotation_end(paragraphs: Sequence[str], index: int, limit: int) -> int | None:
    """The paragraph, before `limit`, that closes any quotation opened at `index`. None if none does.

    The markers and headings inside a quotation are another law's.
    """
    opening = paragraphs[index]
    if opening[0] in "‘“" and "’" not in opening and "”" not in opening:
        return next((at for at in range(index, limit) if _CLOSING_QUOTE.search(paragraphs[at])), None)
    if opening[0] != "«" and ": «" not in opening:
        return index
    depth = opening.count("«") - opening.count("»")
    for at in range(index + 1, limit if depth > 0 else 0):
        inner = paragraphs[at].lstrip("«»") or paragraphs[at]  # each paragraph may repeat a mark
        depth += inner.count("«") - inner.count("»")
        if depth <= 0:
            return at
    return None if depth > 0 else index


@lru_cache(maxsize=1 << 14)
def _readings(marker: str) -> tuple[_Reading, ...]:
    """`i)` has two readings, a letter and a numeral. Its neighbours decide."""
    found = _MARKER.match(marker + " - A") or _MARKER.match(marker + " A")
    if found is None:
        return ()
    label = canonical_label(marker.lstrip("( "))
    if word := found["word"]:
        number = canonical_number(word) if fold(word).split()[0] in NUMBER_WORDS["es"] else None
        return (_Reading("word", int(number), number),) if number and number.isdigit() else ()
    if decimal := found["decimal"]:
        return (_Reading("1" + ".1" * decimal.count("."), int(decimal.rpartition(".")[2]), decimal),)
    shape = "({})" if found["bracketed"] else "{}" + (found["mark"] or found["stop"] or found["end"] or ".")
    core = found["bracketed"] or found["ordinal"] or found["number"] or found["letters"]
    if digits := re.match(r"\d+", core):
        return (_Reading(shape.format(1).replace("°", "º"), int(digits[0]), label),)
    readings = []
    if core[0].lower() in _ALPHABET and (len(core) <= 2 or len(set(core)) == 1):
        rank = _ALPHABET.index(core[0].lower()) + 1 - (core[0].lower() > "n" and core[0] != "ñ")
        readings.append(_Reading(shape.format("a" if core.islower() else "A"), rank, label))
    if set(core.lower()) <= set("ivx") and (value := roman_value(core)):
        readings.append(_Reading(shape.format("i" if core.islower() else "I"), value, label))
    return tuple(readings)


def _place(readings: tuple[_Reading, ...], stack: list[_Item]) -> tuple[int, _Reading] | None:
    """The depth of a new item: next in an open list, else first of a new list, else later in an open one."""
    best: tuple[float, int, _Reading] | None = None
    for reading in readings:
        if "." in reading.label:
            return _place_decimal(reading, stack)
        same = [depth for depth, item in enumerate(stack) if item.reading.style == reading.style]
        options: list[tuple[float, int]] = [(1 if reading.rank == 1 else 3 + reading.rank, len(stack))]
        if stack and reading.rank > _LATEST_FIRST_ITEM and not same:
            options = []  # a year or a law's number after a stray line break
        numerals = stack and reading.style in _NUMERALS and stack[-1].reading.style in _NUMERALS
        if numerals and reading.rank == stack[-1].reading.rank + 1:
            options.append((2.5, len(stack) - 1))  # amendments write `4)` after `3°`
        if same and reading.rank == 1 and same[-1] == len(stack) - 1 and same[-1]:
            options = [(1, same[-1])]  # a second list at the same level
        for depth in reversed(same):
            before = stack[depth].reading
            step = reading.rank - before.rank
            if step == 1 or (step == 0 and reading.label != before.label):
                options.append((0, depth))
            elif step > 1 or len(reading.label) > len(before.label):
                options.append((2, depth))
        for cost, depth in options:
            if best is None or cost < best[0]:
                best = cost, depth, reading
    return best[1:] if best and best[1] < 8 else None


def _place_decimal(reading: _Reading, stack: list[_Item]) -> tuple[int, _Reading]:
    """`2.3` lies under `2`, whether or not `2` has a paragraph of its own."""
    steps = tuple(reading.label.split("."))
    depth = 0
    while depth < len(stack) and stack[depth].path == steps[:-1][: len(stack[depth].path)]:
        depth += 1
    known = len(stack[depth - 1].path) if depth else 0
    return depth, reading._replace(label=".".join(steps[known:]))
