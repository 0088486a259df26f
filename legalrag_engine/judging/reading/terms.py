"""A piece of text as a list of terms: stems and figures, each with the force that bears on it."""

import re

from msgspec import Struct

from legalrag_engine.judging.reading.figures import Figure, read_figures
from legalrag_engine.judging.reading.languages import NOT, Language, pick_language, plain

_TOKEN = re.compile(
    r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:,\d+)?(?!\d)"
    r"|\d+(?:[.,/:\-–]\d+)*(?:st|nd|rd|th|er)?(?![^\W_ºª])|\d+(?:[.,]\d+)*"
    r"|[^\W\d_ºª](?:[^\W\d_ºª]+|[\u0300-\u036f\u00ad\u200b-\u200d\u2060]+)*|[%€£$]"
)
# "(a)", "b)", "1.", "2.º", "3°", a bullet or a heading's hashes, perhaps several.
LIST_MARKER = re.compile(
    r"(?:[\s\ufeff*_>#•·–—-]|\(\w{1,4}\)|\w{1,2}(?:-\w+)?\)|[ivx]+\)|\d{1,3}(?:\.?[ºª°]\.?|\.(?!\d))|[IVX]{1,4}\.\s)*+"
)


def language_of(text: str) -> Language:
    return pick_language(map(plain, set(_TOKEN.findall(text))))


class Term(Struct, gc=False):
    key: str
    word: int  # where it is among the reading's words
    force: int = 0
    pole: int = 0
    figure: Figure | None = None


class Reading:
    """`text[start:end]` without its list marker. Spans count from the start of `text`."""

    __slots__ = (
        "end",
        "figures",
        "force",
        "forces",
        "keys",
        "language",
        "spans",
        "start",
        "terms",
        "text",
        "words",
    )

    def __init__(
        self, text: str, start: int = 0, end: int | None = None, likely: Language | None = None
    ) -> None:
        end = len(text) if end is None else end
        marker = LIST_MARKER.match(text, start, end)
        # A number with nothing after it is an answer, not a marker.
        found = list(_TOKEN.finditer(text, marker.end() if marker else start, end))
        found = found or list(_TOKEN.finditer(text, start, end))
        self.text, self.start, self.end = text, found[0].start() if found else start, end
        self.spans = list(map(re.Match.span, found))
        self.words = list(map(plain, map(re.Match.group, found)))
        self.language = pick_language(self.words, likely)
        self.figures = read_figures(self.words)
        self.forces: dict[int, int] = {}  # by the word at which a marker starts
        self.terms = self._terms()
        self.keys = {term.key for term in self.terms}
        self.force = 0
        for force in self.forces.values():
            self.force |= force

    def written(self, first: int, end: int) -> str:
        return self.text[self.spans[first][0] : self.spans[end - 1][1]]

    def gap(self, word: int) -> str:
        """The punctuation and space after a word."""
        return self.text[self.spans[word][1] : self.spans[word + 1][0]] if word + 1 < len(self.spans) else ""

    def _terms(self) -> list[Term]:
        words, language, text = self.words, self.language, self.text
        function, skipped, markers, stem = (
            language.function,
            language.skipped,
            language.markers,
            language.stem,
        )
        figures: dict[int, list[Figure]] = {}
        for figure in self.figures:
            if figure.firm or figure.unit or len(words[figure.first]) > 2:
                figures.setdefault(figure.first, []).append(figure)
        terms: list[Term] = []
        force = done = 0
        last_not = -9
        for index, word in enumerate(words):
            if index < done or (word in skipped and index not in figures):
                continue
            if index in figures and (figures[index][0].unit or word not in function):
                for figure in figures[index]:
                    if not figure.is_label:
                        terms.append(Term(figure.key, index, force, 0, figure))
                    done = figure.end
                force = 0
                continue
            pole = 0
            if word in markers.by_first_word and (marker := markers.at(words, index)):
                (more, pole), done = marker
                if not pole:
                    # "ne … pas" and "no … ningún" negate once, and "No, …" not at all.
                    if more == NOT and (index - last_not < 4 or self.gap(index).startswith(",")):
                        continue
                    last_not = index if more & NOT else last_not
                    self.forces[index] = more
                    force |= more
                    continue
                index = done - 1 if words[done - 1] not in function else index
            elif word in function or (len(word) == 1 and word.isascii()):
                continue
            start, end = self.spans[index]
            terms.append(Term(stem(text[start:end]), index, force, pole))
            force = 0
        return terms
