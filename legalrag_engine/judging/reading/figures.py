"""Amounts, percentages, periods and dates, in digits or words. The same text reads alike in any language."""

import re
from functools import lru_cache
from itertools import compress, count

from msgspec import Struct

from legalrag_engine.judging.reading.languages import LANGUAGES, Phrases, entries
from legalrag_engine.law.number_words import NUMBER_WORDS, leading_number

_TABLES = [language.figures for language in LANGUAGES.values()]


def _everywhere(name: str) -> frozenset[str]:
    return entries(" ".join(table[name] for table in _TABLES))


LABELS, SUBLABELS, RANGE_WORDS = _everywhere("label"), _everywhere("sublabel"), _everywhere("range")
_FILLERS = _everywhere("filler")
_DAY_KINDS = {word: kind for kind in ("working", "calendar") for word in _everywhere(kind)}
_UNITS = Phrases((listed, unit) for table in _TABLES for unit, listed in table["units"].items())
_FRACTIONS: dict[str, int] = {word: n for table in _TABLES for word, n in table["fractions"].items()}
_SCALES: dict[str, int] = {word: n for table in _TABLES for word, n in table["scales"].items()}
_MONTHS = {
    spelling: number
    for table in _TABLES
    for number, month in enumerate(table["months"].split(), 1)
    for entry in entries(month)
    for spelling in entry.split("/")
}
_SPELLED = {word: value for table in NUMBER_WORDS.values() for word, value in table.items()}
_SPELLED |= {word[:-2] + "as": value for word, value in _SPELLED.items() if word.endswith("ientos")}
_SPELLED |= {f"{word}mila": value * 1000 for word, value in NUMBER_WORDS["it"].items() if 1 < value < 1000}
_ARTICLES = frozenset({"un", "una", "uno", "une", "a", "an"})
_COUNTED = frozenset(_UNITS.by_first_word.keys() | _FRACTIONS.keys() | _SCALES.keys() | _MONTHS.keys())
_ORDINAL = re.compile(
    r"first|second\w*|third|\w+th|prim\w+|premier\w*|\w+ieme|\w+sim[oa]|segund.|ter[cz]\w+|[cq]uart.|quint."
)
_CURRENCIES = frozenset({"euro", "pound", "dollar", "lira", "peseta", "franc"})
# A period's length in the smallest unit that measures it exactly.
_PERIODS = {"minute": (1, "minute"), "hour": (60, "minute"), "day": (1440, "minute")}
_PERIODS |= {"week": (10080, "minute"), "month": (1, "month"), "year": (12, "month")}
_NUMERIC_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})|(\d{4})-(\d\d)-(\d\d)")
_NUMBER = re.compile(
    r"([1-9]\d{0,2}(?:([., ])\d{3})(?:\2\d{3})*|\d+)(?:[.,](\d+))?(st|nd|rd|th|er|re|e|o|a)?"
)

OPENERS = frozenset(_SPELLED.keys() | _MONTHS.keys() | _FRACTIONS.keys() | {"a"})


class Figure(Struct, gc=False):
    """Words `[first, end)`. `unit` is also "date" (value MMDD), "label", "sublabel", or "" for none."""

    value: float
    unit: str
    first: int
    end: int
    firm: bool = True  # false for words that may be no figure at all: "one of", "a year", "un terzo"
    days: str = ""  # "working" or "calendar"
    quantity: tuple[float, str] = (0, "")  # equal for twelve months and a year
    dimension: str = ""

    def __post_init__(self) -> None:
        factor, unit = _PERIODS.get(self.unit, (1, self.unit))
        self.quantity = round(self.value * factor, 4), unit
        self.dimension = (
            "period" if self.unit in _PERIODS else "money" if self.unit in _CURRENCIES else self.unit
        )

    @property
    def key(self) -> str:
        return f"#{self.quantity[0]:.12g}{self.quantity[1]}"

    @property
    def is_label(self) -> bool:
        return self.unit in ("label", "sublabel")


def read_figures(words: list[str]) -> list[Figure]:
    figures: list[Figure] = []
    done = 0
    for index in compress(count(), map(_may_open, words)):
        if index >= done:
            if words[index] in _ARTICLES and _COUNTED.isdisjoint(words[index + 1 : index + 3]):
                continue
            found = _label(words, index, figures) or _date(words, index) or _quantity(words, index)
            if found:
                _share_unit(words, figures, found[0])
                figures += found
                done = found[-1].end
    return figures


@lru_cache(maxsize=1 << 16)
def _may_open(word: str) -> bool:
    return word in OPENERS or word[0].isdigit()


def _label(words: list[str], index: int, earlier: list[Figure]) -> list[Figure]:
    """The number of a provision or an instrument, which is the citation rule's business."""
    word, before = words[index], words[index - 1] if index else ""
    if not word[0].isdigit() or _UNITS.at(words, index + 1) or _NUMERIC_DATE.fullmatch(word):
        return []
    if index > 1 and before in ("l", "r", "d") and words[index - 2] in LABELS:
        before = words[index - 2]
    last = earlier[-1] if earlier and earlier[-1].is_label else None
    if words[index + 1 : index + 2] and words[index + 1] in _MONTHS and words[index + 1] != "may":
        return []
    if before in LABELS or ("/" in word and re.fullmatch(r"\d+/\d{3,}.*|\d{3,}/\d.*", word)):
        unit = "label"
    elif before in SUBLABELS or (last and last.end == index):
        unit = "sublabel"
    elif last and last.end == index - 1 and before in RANGE_WORDS:
        unit = last.unit
    else:
        return []
    numbers = re.findall(r"\d+", re.sub(r"^(\d)\.(\d{3})\b", r"\1\2", word))
    return [
        Figure(float(n), "sublabel" if place else unit, index, index + 1) for place, n in enumerate(numbers)
    ]


def _date(words: list[str], index: int) -> list[Figure]:
    if numeric := _NUMERIC_DATE.fullmatch(words[index]):
        day, month, year = map(int, numeric.group(1, 2, 3) if numeric[1] else numeric.group(6, 5, 4))
        day, month = (month, day) if month > 12 else (day, month)
        return [Figure(month * 100 + day, "date", index, index + 1), Figure(year, "", index, index + 1)]
    if words[index] in _MONTHS:
        value, end = (
            _number(words, index + 1) if words[index + 1 :] and words[index + 1][0].isdigit() else (0, 0)
        )
        if 1 <= value <= 31 and not _UNITS.at(words, end):
            return [Figure(_MONTHS[words[index]] * 100 + value, "date", index, end)]
        return []
    value, end = _number(words, index)
    end += words[end : end + 1] in (["de"], ["of"])
    if 1 <= value <= 31 and end < len(words) and words[end] in _MONTHS:
        # In "the other two may agree" there is no month.
        firm = words[end] not in ("may", "mai") or (end + 1 < len(words) and words[end + 1].isdigit())
        if firm or words[index][0].isdigit():
            return [Figure(_MONTHS[words[end]] * 100 + value, "date", index, end + 1)]
    return []


def _quantity(words: list[str], index: int) -> list[Figure]:
    word = words[index]
    digits = word[0].isdigit()
    value, end = (1, index + 1) if word == "a" else _number(words, index)
    if end == index:
        if digits:  # "10-15", "2:20", "1/2": each part must be held
            parts = [_number([part], 0)[0] for part in re.findall(r"\d+(?:[.,]\d+)*", word)]
            unit, end, days = _unit(words, index + 1) if "-" in word else ("", index + 1, "")
            return [Figure(part, unit, index, end, bool(part), days) for part in parts]
        return [Figure(50, "percent", index, index + 1, firm=False)] if _FRACTIONS.get(word) == 2 else []
    if end < len(words) and words[end] in _FRACTIONS and not digits and value < _FRACTIONS[words[end]]:
        return [Figure(round(100 * value / _FRACTIONS[words[end]], 2), "percent", index, end + 1, value > 1)]
    if end < len(words) and words[end] in _SCALES:
        value, end = value * 10 ** _SCALES[words[end]], end + 1
    elif not digits and words[end : end + 1] == [f"{value:g}"]:  # "thirty (30) days"
        end += 1
    before = _UNITS.at(words, index - 1) if index and word != "a" else None
    unit, after, days = _unit(words, end)
    if before and before[0] in _CURRENCIES and not unit and not (index > 1 and words[index - 2][0].isdigit()):
        return [Figure(value, before[0], index - 1, end, digits or value > 1)]
    if word in _ARTICLES and end == index + 1:
        unit = "" if word == "a" and unit not in _PERIODS else unit  # "da euro 10 a euro 50"
        return (
            [Figure(1, unit, index, after, word[0] == "u" and unit in ("month", "year"), days)]
            if unit
            else []
        )
    ordinal = bool(_ORDINAL.fullmatch(words[end - 1]))
    return [Figure(value, unit, index, after, digits or (bool(unit) and not ordinal), days)]


def _number(words: list[str], index: int) -> tuple[float, int]:
    """The value that starts here and the index after it, which is `index` where there is none."""
    word = words[index]
    if word[0].isdigit():
        value = _digits(word)
        return (0, index) if value is None else (value, index + 1)
    value, used = leading_number(words[index : index + 9])
    if not used and word in _SPELLED:
        return _SPELLED[word], index + 1
    return value, index + used


@lru_cache(maxsize=4096)
def _digits(word: str) -> float | None:
    """Three digits after a separator are thousands, in either convention: 1.000 and 1,000."""
    match = _NUMBER.fullmatch(word)
    return float(f"{re.sub('[., ]', '', match[1])}.{match[3] or 0}") if match else None


def _unit(words: list[str], start: int) -> tuple[str, int, str]:
    """The unit after a number, the index after it, and the kind of day."""
    days = ""
    for index in range(start, min(start + 3, len(words))):
        if found := _UNITS.at(words, index):
            unit, end = found
            if words[index] == "an" and words[start - 1] not in ("un", "1"):
                break  # English
            after = end + (words[end : end + 1] in (["de"], ["di"]))
            if unit == "day" and after < len(words) and words[after] in _DAY_KINDS:
                days, end = _DAY_KINDS[words[after]], after + 1
            return unit, end, days if unit == "day" else ""
        days = _DAY_KINDS.get(words[index], days)
        if words[index] not in _DAY_KINDS and words[index] not in _FILLERS:
            break
    return "", start, ""


def _share_unit(words: list[str], earlier: list[Figure], figure: Figure) -> None:
    """In "from six to twelve months" both are months."""
    if not figure.dimension or figure.is_label or figure.unit == "date" or figure.first < 2:
        return
    if words[figure.first - 1] in RANGE_WORDS:
        last = earlier[-1] if earlier else None
        if last and last.end == figure.first - 1 and not last.unit and last.value < figure.value:
            earlier[-1] = Figure(last.value, figure.unit, last.first, last.end, days=figure.days)
        elif words[figure.first - 2] in ("uno", "un", "una") and not (last and last.end > figure.first - 2):
            earlier.append(Figure(1, figure.unit, figure.first - 2, figure.first - 1, days=figure.days))
