"""The one spelling of a provision's number, shared by the readers and the router.

42   31 bis   588 bis a   25 octies 1   124A   L233-3   único      articles, sections and rules
disposición adicional 3   disposición final única                  Spanish closing provisions
disposizione transitoria 12                                        the Italian Constitution's
schedule 2   schedule 2 paragraph 5   annex 3   annex 3 article 1  attachments
preamble   recital 26   closing   unnumbered                       text outside the articles
enacting 1   preleggi 12                                           a second series in one file
"""

import re
import unicodedata
from functools import lru_cache

from legalrag_engine.errors import InputError
from legalrag_engine.law.number_words import LATIN_SUFFIXES, leading_number, roman_value

PREAMBLE = "preamble"
CLOSING = "closing"
UNNUMBERED = "unnumbered"
ENACTING = "enacting"
PRELEGGI = "preleggi"
SOLE = "único"
MAX_KEY = 200  # characters

_ORDINAL_MARK = re.compile(r"\.?[ºª°]|(?<=\d)\.?(?:er|re|ère|o)\b")
_THOUSANDS = re.compile(r"^(\d)\.(\d{3})\b")
_TOKEN = re.compile(r"\d+(?:[-./]\d+)*|[a-zñ]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_DASHES = str.maketrans("‐‑‒–—−", "------")
_NAMED = {"unico": SOLE, "unica": SOLE, "unique": SOLE, "preliminar": "preliminar"}
_NAMED |= {"preliminaire": "preliminar", "liminaire": "liminaire"}


def fold(text: str) -> str:
    """Lower case with no accents, plain hyphens and plain spaces."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.translate(_DASHES).lower()))


@lru_cache(maxsize=1 << 16)
def canonical_number(written: str) -> str | None:
    """`25-ter` → `25 ter`, `L. 233-3` → `L233-3`, `treinta y uno` → `31`. None for no number."""
    if len(written) > MAX_KEY:
        return None
    folded = _THOUSANDS.sub(r"\1\2", fold(_ORDINAL_MARK.sub(" ", written)).strip())
    tokens = _TOKEN.findall(folded)
    if not tokens:
        return None
    value, used = leading_number(tokens)
    if used:
        number = str(value)
    elif tokens[0] in _NAMED:
        number, used = _NAMED[tokens[0]], 1
    elif tokens[0][0].isdigit():
        number, used = re.sub(r"^0+(?=\d)", "", tokens[0]), 1
    elif len(tokens[0]) <= 2 and len(tokens) > 1 and tokens[1][0].isdigit():
        number, used = tokens[0].upper() + tokens[1], 2
    elif roman := roman_value(tokens[0]):
        number, used = str(roman), 1
    else:
        return None
    return _with_suffixes(number, tokens[used:])


def _with_suffixes(number: str, tokens: list[str]) -> str | None:
    for token in tokens:
        stem, _, last = number.rpartition(" ")
        if token in LATIN_SUFFIXES or token == "semel" or token.endswith("cies"):
            if last + token in LATIN_SUFFIXES:  # "vicies bis" is one suffix
                number = f"{stem} {LATIN_SUFFIXES[last + token]}"
            else:
                number += f" {LATIN_SUFFIXES.get(token, token)}"
        elif token[0].isdigit():
            number += f" {token}" if stem or number[-1].isdigit() else token
        elif len(token) <= 2 or (len(token) == 3 and token[0] == "z"):
            number += f" {token}" if stem else token.upper()
        else:
            return None
    return number


@lru_cache(maxsize=1 << 12)
def canonical_label(written: str) -> str:
    """One step of a path: `b)` → `b`, `1.º` → `1`, `(1za)` → `1ZA`, `2-bis` → `2 bis`, `II` → `ii`."""
    label = _ORDINAL_MARK.sub(" ", written).strip(" .()-–—")
    tokens = _TOKEN.findall("ñ".join(map(fold, label.lower().split("ñ"))))
    if tokens and (tokens[0][0].isdigit() or leading_number(tokens)[1]):
        return canonical_number(label) or " ".join(tokens)
    if len(tokens) == 2 and tokens[1].isdigit():
        return "".join(tokens).upper()
    return " ".join(LATIN_SUFFIXES.get(token, token) for token in tokens)


def disposicion(kind: str, number: str | None = None) -> str:
    """`kind` is adicional, transitoria, derogatoria or final; one with no number is the única."""
    return f"disposición {fold(kind)} {'única' if number in (None, SOLE) else number}"


def schedule(number: str | None = None, paragraph: str | None = None) -> str:
    """An instrument's only schedule is schedule 1."""
    return f"schedule {number or 1}" + (f" paragraph {paragraph}" if paragraph else "")


def annex(number: str | None = None, article: str | None = None) -> str:
    """An instrument's only annex is annex 1."""
    return f"annex {1 if number in (None, SOLE) else number}" + (f" article {article}" if article else "")


def canonical_article(written: str) -> str:
    """A key as a user would type it: `Art. 31-bis`, `Disposición final segunda`, `Schedule 2`."""
    if len(written) > MAX_KEY:
        raise InputError(f"a provision's number is longer than {MAX_KEY} characters")
    words = fold(written).replace(".", ". ").split()
    if len(words) >= 2 and words[0] == "disposicion":
        kind, *number = words[1:]
        return disposicion(kind.rstrip("."), canonical_number(" ".join(number)) or " ".join(number) or None)
    bare = re.sub(r"(?i)^\s*(?:art[ií]culo|articolo|article|section|art|s|§)(?:\.\s*|\s+)", "", written)
    return canonical_number(bare) or " ".join(map(_canonical_word, written.split()))


def _canonical_word(word: str) -> str:
    return canonical_number(word) or word.lower()


def sort_key(article: str) -> tuple[tuple[int, int, str], ...]:
    """Orders `9` before `10`, and `25` before `25 bis` before `25 quater`."""
    return tuple(
        (0, int(token[:MAX_KEY]), "") if token.isdecimal() else (1, _SUFFIX_ORDER.get(token, 0), token)
        for token in re.findall(r"\d+|[^\W\d]+", article)
    )


_SUFFIX_ORDER = {suffix: place for place, suffix in enumerate(dict.fromkeys(LATIN_SUFFIXES.values()), 1)}
