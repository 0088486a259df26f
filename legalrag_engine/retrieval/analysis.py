"""Text as search terms: folded, without stop words, and stemmed in its own language."""

import re
import tomllib
from functools import cache
from importlib.resources import files

import Stemmer

from legalrag_engine.law.numbering import fold

_WORD = re.compile(r"[^\W_]+")
_REMEMBERED = 500_000


class Analyzer(dict[str, str]):
    """A cache from what stands between two spaces to its terms: a corpus repeats itself. One a thread."""

    def __init__(self, language: str) -> None:
        self._stop_words = _stop_words().get(language, frozenset())
        try:
            self._stem = Stemmer.Stemmer(language, 0).stemWords
        except KeyError:
            self._stem = list

    def terms(self, text: str) -> str:
        """Separated by spaces."""
        return " ".join(filter(None, map(self.__getitem__, text.split())))

    def __missing__(self, written: str) -> str:
        if len(self) >= _REMEMBERED:
            self.clear()
        # Accents go before stemming, so that a word typed without them gives the same term.
        words = [word for word in _WORD.findall(fold(written)) if word not in self._stop_words]
        terms = self[written] = " ".join(self._stem(words))
        return terms


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(files(__package__).joinpath("stopwords.toml").read_text("utf-8"))
    return {language: frozenset(words.split()) for language, words in lists.items()}
