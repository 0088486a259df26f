"""What of a query's text may be stored."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from legalrag_engine.results.document import Document
from legalrag_engine.results.route import Route

TextPolicy = Literal["none", "answers", "all"]

MASK = "[question]"
RUN = 5  # so many words in a row, shared with the user's, are an echo and no coincidence
SHORT = 2  # and so few are one only where they stand alone

_CLOSE = re.compile(r"\s*(?:[.?!\"”»]|$)")
_QUOTED = re.compile(r"[“«](.+?)[”»]", re.DOTALL)
_WORD = re.compile(r"[^\W_]+")


class Censor:
    """Keeps the user's turns out of a record, unless the policy is "all"."""

    def __init__(
        self, policy: TextPolicy, turns: Sequence[str], route: Route | None, sources: Sequence[Document]
    ) -> None:
        self._policy, self._turns, self._route, self._sources = policy, turns, route, sources

    def private(self, text: str | None) -> str | None:
        """For text that holds the question, or may hold it in any form."""
        return _encodable(text) if self._policy == "all" and text is not None else None

    def masked(self, text: str | None) -> str | None:
        """For text that can echo the question."""
        if text is None or self._policy != "answers":
            return self.private(text)
        text = _encodable(text)
        composed = unicodedata.normalize("NFC", text)
        found = list(_WORD.finditer(composed))
        hidden = set(self._echoes(composed, found))
        if not hidden:
            return text
        kept, at = [], 0
        for index in sorted(hidden):
            if index - 1 not in hidden:
                kept += [composed[at : found[index].start()], MASK]
            at = found[index].end()
        return "".join(kept) + composed[at:]

    def _echoes(self, text: str, found: list[re.Match[str]]) -> Iterator[int]:
        words = [word[0].casefold() for word in found]
        for start, word in enumerate(words):
            for whole in self._wholes.get(word, ()):
                end = start + len(whole)
                if words[start:end] == whole and (
                    len(whole) > SHORT or _stands_alone(text, found, start, end)
                ):
                    yield from range(start, end)
            if (run := tuple(words[start : start + RUN])) in self._runs and run not in self._runs_of_the_law:
                yield from range(start, start + RUN)

    @cached_property
    def _wholes(self) -> dict[str, list[list[str]]]:
        """By first word: each turn, and each name that the router could not place and so reads back."""
        refused = self._route.refused if self._route else ()
        unplaced = [r for r in refused if r.names_instrument and not r.instrument and r.status != "ambiguous"]
        unknown = [name for refusal in unplaced for name in _QUOTED.findall(refusal.message)]
        wholes: dict[str, list[list[str]]] = {}
        for words in filter(None, map(_words, {*self._turns, *unknown})):
            # A reply such as "2" or "the Ferry Act" must not blot those words out of the law.
            if len(words) >= RUN or not ("".join(words).isdigit() or _spaced(words) in self._source_words):
                wholes.setdefault(words[0], []).append(words)
        return wholes

    @cached_property
    def _runs(self) -> set[tuple[str, ...]]:
        parts = (part for turn in set(self._turns) for part in self._between_citations(turn))
        return {run for part in parts for run in _runs_in(_words(part))}

    @cached_property
    def _runs_of_the_law(self) -> set[tuple[str, ...]]:
        return self._runs.intersection(_runs_in(self._source_words.split()))

    def _between_citations(self, turn: str) -> Iterator[str]:
        """An answer repeats the question's citations, which the record holds anyway."""
        at = 0
        if self._route and turn == self._route.question:
            for start, end in sorted(citation.span for citation in self._route.citations):
                yield turn[at:start]
                at = end
        yield turn[at:]

    @cached_property
    def _source_words(self) -> str:
        return "".join(
            _spaced(_words(text)) for source in self._sources for text in (source.name, source.text)
        )


def _stands_alone(text: str, found: list[re.Match[str]], start: int, end: int) -> bool:
    """Whether these words are a sentence or a quotation, and not part of one."""
    opens = start == 0 or not text[found[start - 1].end() : found[start].start()].isspace()
    return opens and _CLOSE.match(text, found[end - 1].end()) is not None


def _runs_in(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[first:] for first in range(RUN)), strict=False)


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(unicodedata.normalize("NFC", text))]


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
