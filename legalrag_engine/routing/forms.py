"""The files under jurisdictions/, and the lexer that they configure."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from legalrag_engine._native import Lexer
from legalrag_engine.law.number_words import LATIN_SUFFIXES, NUMBER_WORDS

FOLDER = Path(__file__).parent / "jurisdictions"
# Words in these roles cannot be part of a name, and show which language a text is in.
_GRAMMAR = ("of", "the", "also", "scope", "its", "same", "self", "negation", "contrast", "except", "past")
_KEYWORDS = ("article", "articles", "part", "parts", "law")

Rewrite = tuple[str, str]  # a regular expression and the template that it fills


class Form(Struct, forbid_unknown_fields=True):
    pattern: str
    examples: dict[str, str]
    kind: Literal["instrument", "decision", "date", "weak_date"] = "instrument"
    key: str = ""


class Names(Struct, forbid_unknown_fields=True):
    cite: str
    names: str = ""
    weak: str = ""
    secondary: str = ""
    series: str = ""


class Language(Struct, forbid_unknown_fields=True):
    words: dict[str, str | dict[str, str]]
    messages: dict[str, str] = {}
    speaks: str = ""  # the language of its messages, if it has none
    any_law: str = ""  # nouns that may stand for an instrument of any kind
    adjective: str = "(?!)"  # a word that makes the name before it a different name
    aside: str = ""  # a word that does not, even at the end of a clause
    harmless: str = ""  # exceptions to both


class Jurisdiction(Struct, forbid_unknown_fields=True):
    languages: list[str] = []
    article: str = "art. {}"
    article_by_title: dict[str, str] = {}
    foreign_keywords: dict[str, str] = {}
    annex_title: str = "(?!)"
    citation: str = "{instrument}, {provision}"
    path: Literal["dotted", "bracketed", "commi", "listed"] = "bracketed"
    hyphenated_numbers: bool = False
    paragraph_word: str = ""
    labels: list[Rewrite] = []
    numbers: list[str] = []
    short_names: list[Rewrite] = []
    loose_names: list[Rewrite] = []
    names: list[Names] = []
    macros: dict[str, str] = {}
    forms: list[Form] = []
    language: dict[str, Language] = {}


def phrases(listed: str) -> list[str]:
    return [phrase for item in listed.split(",") if (phrase := item.strip())]


class Forms:
    def __init__(self, folder: Path) -> None:
        files = {path.stem: path.read_bytes() for path in sorted(folder.glob("*.toml"))}
        self.checksum = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
        self.jurisdictions = {
            code: msgspec.toml.decode(data, type=Jurisdiction) for code, data in files.items()
        }
        declared = [item for place in self.jurisdictions.values() for item in place.language.items()]
        # Those with messages of their own come first, and so win a tie.
        self.languages = dict(sorted(declared, key=lambda item: bool(item[1].speaks)))
        self.bits = {code: 1 << index for index, code in enumerate(self.languages)}
        self.lexer = Lexer()
        for code, language in self.languages.items():
            self._add_words(code, language)
        for jurisdiction in self.jurisdictions.values():
            for form in jurisdiction.forms:
                self.lexer.add_form(form.kind, _expanded(form.pattern, jurisdiction.macros), form.key)

    def _add_words(self, code: str, language: Language) -> None:
        add, bit = self.lexer.add_words, self.bits[code]
        add("suffix", bit, dict.fromkeys(LATIN_SUFFIXES, ""))
        add("number", bit, {word: str(value) for word, value in NUMBER_WORDS.get(code, {}).items()})
        for role, listed in language.words.items():
            groups = listed if isinstance(listed, dict) else {"": listed}
            values = {phrase: value for value, group in groups.items() for phrase in phrases(group)}
            if role == "month":
                values = {name: str(number) for number, name in enumerate(values, 1)}
            add(role, bit, values)
            if role in _GRAMMAR or role in _KEYWORDS or role == "to":
                shortest = 5 if role in _KEYWORDS else 1
                add("common", bit, {word: "" for word in values if word.isalpha() and len(word) >= shortest})

    @cache  # noqa: B019  (there is one Forms)
    def place_names(self, code: str) -> list[str]:
        """The words for a jurisdiction or a region, in every language."""
        places = [language.words.get("place") for language in self.languages.values()]
        return [name for place in places if isinstance(place, dict) for name in phrases(place.get(code, ""))]

    @cache  # noqa: B019
    def languages_in(self, bits: int) -> list[str]:
        return [code for code, bit in self.bits.items() if bits & bit]


def _expanded(pattern: str, macros: dict[str, str]) -> str:
    return " ".join(re.sub(r"\$(\w+)", lambda name: _expanded(macros[name[1]], macros), pattern).split())


@cache
def forms() -> Forms:
    return Forms(FOLDER)
