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
        hidden = set(self._echoes([word[0].casefold() for word in found]))
        if not hidden:
            return text
        kept, at = [], 0
        for index in sorted(hidden):
            if index - 1 not in hidden:
                kept += [composed[at : found[index].start()], MASK]
            at = found[index].end()
        return "".join(kept) + composed[at:]

    def _echoes(self, words: list[str]) -> Iterator[int]:
        for start, word in enumerate(words):
            for whole in self._wholes.get(word, ()):
                if words[start : start + len(whole)] == whole:
                    yield from range(start, start + len(whole))
            run = tuple(words[start : start + RUN])
            if run in self._runs and _spaced(run) not in self._source_words:
                yield from range(start, start + RUN)

    @cached_property
    def _wholes(self) -> dict[str, list[list[str]]]:
        """By first word: each turn, and each name that the router could not place and so reads back."""
        refused = self._route.refused if self._route else ()
        unplaced = [r for r in refused if r.names_instrument and not r.instrument and r.status != "ambiguous"]
        unknown = [name for refusal in unplaced for name in _QUOTED.findall(refusal.message)]
        wholes: dict[str, list[list[str]]] = {}
        for words in map(_words, {*self._turns, *unknown}):
            # A reply such as "2" or "ferry" must not blot that word out of the law.
            if len(words) >= RUN or not ("".join(words).isdigit() or _spaced(words) in self._source_words):
                wholes.setdefault(words[0] if words else "", []).append(words)
        return wholes

    @cached_property
    def _runs(self) -> set[tuple[str, ...]]:
        parts = (_words(part) for turn in set(self._turns) for part in self._between_citations(turn))
        return {run for words in parts for run in zip(*(words[i:] for i in range(RUN)), strict=False)}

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


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(unicodedata.normalize("NFC", text))]


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
