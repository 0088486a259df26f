"""The words that matter to the rules, read from one file a language."""

import tomllib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from typing import Any, Generic, TypeVar

from Stemmer import Stemmer

from legalrag_engine.law.numbering import fold

Value = TypeVar("Value")

# What bears on a term from the words before it.
NOT, MAY, MUST, ONLY, UNLESS, CONDITION, HEDGE = (1 << bit for bit in range(7))
_FORCES = {"not": NOT, "may": MAY, "must": MUST, "may_not": MAY | NOT, "must_not": MUST | NOT}
_FORCES |= {"only": ONLY, "unless": UNLESS, "condition": CONDITION, "hedge": HEDGE}
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"))


@lru_cache(maxsize=1 << 16)
def plain(word: str) -> str:
    return fold(word.translate(_INVISIBLE)) or "_"


def entries(listed: str) -> frozenset[str]:
    return frozenset(fold(listed).split())


class Phrases(Generic[Value]):
    """Looks up the longest phrase that starts at a word."""

    def __init__(self, lists: Iterable[tuple[str, Value]]) -> None:
        self.by_first_word: dict[str, list[tuple[list[str], Value]]] = {}
        for listed, value in lists:
            for entry in fold(listed).split():
                phrase = entry.split("_")
                self.by_first_word.setdefault(phrase[0], []).append((phrase, value))
        for phrases in self.by_first_word.values():
            phrases.sort(key=lambda item: -len(item[0]))

    def at(self, words: list[str], index: int) -> tuple[Value, int] | None:
        """The phrase's value and the index after it."""
        for phrase, value in self.by_first_word.get(words[index], ()) if index < len(words) else ():
            if words[index : index + len(phrase)] == phrase:
                return value, index + len(phrase)
        return None


class Language:
    def __init__(self, code: str, data: dict[str, Any]) -> None:
        self.code = code
        self.figures: dict[str, Any] = data["figures"]
        self.function = entries(data["function"])
        self.words = {name: entries(listed) for name, listed in data["words"].items()}
        self.history = Phrases([(data["words"]["history"], True)])
        self.apology = Phrases([(data["words"]["apology"], True)])
        self.framing = self.words["source"] | self.words["say"] | self.words["frame"] | self.words["report"]
        # A marker is (force, pole). The two sides of a scale are the poles +n and -n.
        scales = sorted(data["opposites"].items())
        self.markers = Phrases(
            [(listed, (_FORCES[name], 0)) for name, listed in data["force"].items()]
            + [
                (listed, (0, pole))
                for n, (_, sides) in enumerate(scales, 1)
                for listed, pole in zip(sides, (n, -n), strict=True)
            ]
            + [(data["words"]["idiom"], (0, 0))]
        )
        self.skipped = self.function - self.markers.by_first_word.keys()
        self.telltale = self.function | self.framing | self.markers.by_first_word.keys()
        self._stemmer: str = data["stemmer"]
        self.stem = lru_cache(maxsize=1 << 16)(self._stem)

    def _stem(self, written: str) -> str:
        # A Stemmer is not thread-safe, and costs little to make.
        word = unicodedata.normalize("NFC", written.translate(_INVISIBLE).lower())
        return fold(Stemmer(self._stemmer, 0).stemWord(word))


LANGUAGES = {
    code: Language(code, tomllib.loads((files(__package__) / "lexicon" / f"{code}.toml").read_text("utf-8")))
    for code in ("en", "es", "it", "fr")
}


def pick_language(words: Iterable[str], default: Language | None = None) -> Language:
    """The lexicon that knows most of the words; `default` wins a tie."""
    distinct = set(words)
    known = {language: len(distinct & language.telltale) for language in LANGUAGES.values()}
    return max(default or LANGUAGES["en"], *known, key=known.__getitem__)
