"""Numbers written as words, Roman numerals and Latin suffixes, all in folded spelling."""

import re
from collections.abc import Sequence

_UNITS = range(1, 20)
_TENS = range(20, 100, 10)
_HUNDREDS = range(100, 1000, 100)


def _table(*rows: tuple[range, str]) -> dict[str, int]:
    """Each row pairs values with words; `/` separates the spellings of one value."""
    return {
        spelling: value
        for values, words in rows
        for value, word in zip(values, words.split(), strict=False)
        for spelling in word.split("/")
    }


def _gendered(table: dict[str, int]) -> dict[str, int]:
    return {stem + ending: value for stem, value in table.items() for ending in "oa"}


def _spanish() -> dict[str, int]:
    cardinals = _table(
        (_UNITS, "uno/un/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce"),
        (range(15, 20), "quince dieciseis diecisiete dieciocho diecinueve"),
        (_TENS, "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa"),
        (_HUNDREDS, "cien/ciento doscientos trescientos cuatrocientos quinientos seiscientos"),
        (range(700, 1001, 100), "setecientos ochocientos novecientos mil"),
    )
    cardinals |= {"veinti" + word: 20 + value for word, value in cardinals.items() if value < 10}
    units = _gendered(_table((_UNITS, "primer segund tercer cuart quint sext septim/setim octav noven/non")))
    tens = _gendered(
        _table(
            (range(10, 60, 10), "decim vigesim trigesim cuadragesim quincuagesim"),
            (range(60, 101, 10), "sexagesim septuagesim octogesim nonagesim centesim"),
        )
    )
    joined = {
        (ten + unit).replace("oo", spelling): high + low
        for ten, high in tens.items()
        for unit, low in units.items()
        for spelling in ("o", "oo")
    }
    irregular = _gendered({"undecim": 11, "duodecim": 12, "ducentesim": 200}) | {"primer": 1, "tercer": 3}
    return cardinals | units | tens | joined | irregular


def _italian() -> dict[str, int]:
    small = _table(
        (_UNITS, "uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici"),
        (range(15, 20), "quindici sedici diciassette diciotto diciannove"),
    )
    tens = _table((_TENS, "venti trenta quaranta cinquanta sessanta settanta ottanta novanta"))
    units = {word: value for word, value in small.items() if value < 10}
    small |= tens | {
        (ten[:-1] if unit[0] in "uo" else ten) + unit: high + low
        for ten, high in tens.items()
        for unit, low in units.items()
    }
    hundreds = {("" if value == 1 else word) + "cento": 100 * value for word, value in units.items()}
    large = {word + rest: high + low for word, high in hundreds.items() for rest, low in small.items()}
    ordinals = _table((_UNITS, "prim second terz quart quint sest settim ottav non decim"))
    ordinals |= {word[:-1] + "esim": value for word, value in small.items() if value > 10}
    return small | hundreds | large | _gendered(ordinals) | {"mille": 1000}


NUMBER_WORDS: dict[str, dict[str, int]] = {
    "es": _spanish(),
    "it": _italian(),
    "en": _table(
        (_UNITS, "one/first two/second three/third four/fourth five/fifth six/sixth seven/seventh"),
        (range(8, 20), "eight/eighth nine/ninth ten/tenth eleven/eleventh twelve/twelfth thirteen"),
        (range(14, 20), "fourteen fifteen sixteen seventeen eighteen nineteen"),
        (_TENS, "twenty thirty forty fifty sixty seventy eighty ninety"),
        (range(100, 1001, 900), "hundred thousand"),
    ),
    "fr": _table(
        (_UNITS, "un/une/premier/premiere deux/deuxieme/second/seconde trois/troisieme quatre/quatrieme"),
        (range(5, 20), "cinq/cinquieme six/sixieme sept/septieme huit/huitieme neuf/neuvieme dix/dixieme"),
        (range(11, 20), "onze douze treize quatorze quinze seize"),
        (_TENS, "vingt/vingts trente quarante cinquante soixante"),
        (range(100, 1001, 900), "cent/cents mille"),
    ),
}
NUMBER_JOINERS = frozenset({"y", "and", "et"})
_WORDS = {word: value for table in NUMBER_WORDS.values() for word, value in table.items()}


def _latin_suffixes() -> dict[str, str]:
    values = _table(
        (range(2, 10), "bis ter quater/cuater/quarter quinquies/quinques/quinquis sexies/sexties/sixies"),
        (range(7, 13), "septies octies novies/nonies decies undecies duodecies"),
        (range(13, 16), "terdecies/tredecies quaterdecies quinquiesdecies/quindecies/quinquedecies"),
        (range(16, 18), "sexiesdecies/sexdecies/sedecies septiesdecies/septdecies/septendecies"),
        (range(18, 19), "duodevicies/octiesdecies/octodecies"),
        (range(19, 20), "undevicies/noviesdecies/noniesdecies/novodecies/novendecies"),
    )
    units = "un/semel duo/bis ter quater quin/quinquies sex/sexies sept/septies octo/octies novo/novies"
    for tens, word in ((20, "vicies"), (30, "tricies"), (40, "quadragies"), (50, "quinquagies")):
        values[word] = tens
        for unit, value in _table((_UNITS, units)).items():
            values[unit + word] = values[word + unit] = tens + value
    canonical = {value: word for word, value in reversed(values.items())}
    return {word: canonical[value] for word, value in values.items()}


# Every spelling of a Latin suffix, mapped to the one that the corpus uses.
LATIN_SUFFIXES = _latin_suffixes()

_ROMAN = re.compile(r"c{0,3}(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")
_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


def roman_value(numeral: str) -> int | None:
    numeral = numeral.lower()
    if not numeral or not _ROMAN.fullmatch(numeral):
        return None
    digits = [_ROMAN_DIGITS[letter] for letter in numeral]
    return sum(-d if d < after else d for d, after in zip(digits, [*digits[1:], 0], strict=True))


def leading_number(words: Sequence[str]) -> tuple[int, int]:
    """The number that the first folded words spell, and how many words it takes (0 for none)."""
    thousands = rest = used = 0
    room = 1000  # the next word must be smaller than this, or it starts another number
    for index, word in enumerate(words):
        if word in NUMBER_JOINERS and used == index > 0:
            continue
        value = _WORDS.get(word)
        if value is None:
            break
        if value == 1000 and not thousands:
            thousands, rest, room = (rest or 1) * 1000, 0, 1000
        elif value == 100 and 0 < rest < 10:
            rest, room = rest * 100, 100
        elif word.startswith("vingt") and rest % 100 == 4:
            rest, room = rest + 76, 20
        elif value < room:
            rest += value
            room = 100 if value >= 100 else 20 if word == "soixante" else 10 if value % 10 == 0 else 0
        else:
            break
        used = index + 1
    return thousands + rest, used
