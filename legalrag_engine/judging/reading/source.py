"""A source cut into clauses, each knowing the lead-in and the exceptions that govern it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from legalrag_engine._native import split_sentences
from legalrag_engine.judging.reading.figures import Figure
from legalrag_engine.judging.reading.languages import Language
from legalrag_engine.judging.reading.terms import LIST_MARKER, Reading, language_of
from legalrag_engine.results.document import Document
from legalrag_engine.results.sentence import Evidence

LONG_CLAUSE = 600  # characters; a longer one is read in pieces
_LEADS_IN = re.compile(r"[:—–-][\s*_)]*$")
_CONTINUES = re.compile(r"(?:[,;]|\b(?:and|or|y|o|e|et|ou))\s*$")
_ITEM = re.compile(
    r"\s*(?:[-*•]\s+)?\(?(?:(?P<roman>[ivx]{1,4})|(?P<letter>[a-zñ]{1,2})(?:-\w+)?|(?P<digit>\d+\w?))"
    r"(?:\)|\.?[ºª°]|\.\s)|\s*[-*•–]\s"
)
_EXCEPTION = re.compile(
    r"(?i)but\b|however|nevertheless|unless|except"
    r"|(?:this|that|subsection|paragraph)\b.{0,30}\b(?:not apply|subject to)"
    r"|no obstante|sin embargo|se except[uú]a|salvo|pero\b|lo dispuesto.{0,50}\bno (?:ser[aá]|se)"
    r"|tuttavia|nondimeno|ma\b|.{0,50}\bnon si applica"
    r"|toutefois|n[eé]anmoins|cependant|mais\b|.{0,50}\bne s.appliquen?t? pas"
)


class Clause:
    __slots__ = ("end", "exception", "items", "lead_ins", "number", "reach", "reading", "source", "start")

    def __init__(self, source: "Source", start: int, end: int, likely: Language) -> None:
        self.source, self.start, self.end = source, start, end
        self.number = len(source.clauses)
        self.reading = Reading(source.document.text, start, end, likely)
        self.lead_ins: tuple[Clause, ...] = ()  # outermost first
        self.items: list[Clause] = []  # everything that it leads in
        self.exception: Clause | None = None  # a later sentence that limits it
        self.reach = self.reading.keys  # its own terms and its lead-ins'

    @property
    def text(self) -> str:
        return self.source.document.text[self.start : self.end]

    def governed(self, budget: int = 60) -> list["Clause"]:
        """The clause with its lead-ins and its exception, and the rest of its list where that is short."""
        clauses = {*self.lead_ins, self}
        for owner in (*self.lead_ins, self):
            if sum(len(item.reading.words) for item in owner.items) <= budget:
                clauses.update(owner.items)
            if owner.exception:
                clauses.add(owner.exception)
        return sorted(clauses, key=lambda clause: clause.number)


class Source:
    def __init__(self, document: Document, start: int = 0, end: int | None = None) -> None:
        self.document = document
        self.language = language_of(document.text[:1500])
        self.heading = Reading(f"{document.title} {document.instrument or ''} {document.id}")
        self.clauses: list[Clause] = []
        self._cut(start, len(document.text) if end is None else end)
        self.holders: dict[str, list[Clause]] = {}
        self.places: dict[str | int, list[tuple[Clause, int]]] = {}  # by a term's key, and by its pole
        self.figures: list[tuple[Clause, int, Figure]] = []
        for clause in self.clauses:
            for key in clause.reach:
                self.holders.setdefault(key, []).append(clause)
            for place, term in enumerate(clause.reading.terms):
                self.places.setdefault(term.key, []).append((clause, place))
                if term.pole:
                    self.places.setdefault(term.pole, []).append((clause, place))
                if term.figure:
                    self.figures.append((clause, place, term.figure))
        self.wording = f" {' '.join(word for clause in self.clauses for word in clause.reading.words)} "
        named = f"{document.text} {self.heading.text} {document.article or ''}"
        self.numbers = {float(digits) for digits in re.findall(r"\d+", named)}
        self.numbers |= {figure.value for clause in self.clauses for figure in clause.reading.figures}

    def evidence(self, clauses: Iterable[Clause]) -> list[Evidence]:
        """One span for each run of neighbouring clauses."""
        runs: list[list[Clause]] = []
        for clause in sorted(clauses, key=lambda clause: clause.number):
            if runs and runs[-1][-1].number + 1 == clause.number:
                runs[-1].append(clause)
            else:
                runs.append([clause])
        return [self.span(run[0].start, run[-1].end) for run in runs]

    def span(self, start: int, end: int) -> Evidence:
        return Evidence(self.document.id, start, end, self.document.text[start:end])

    def _cut(self, opening: int, closing: int) -> None:
        text = self.document.text
        open_lists: list[tuple[Clause, str | None]] = []  # each lead-in, and how its items are marked
        for start, end in _sentences(text, opening, closing):
            marker = _ITEM.match(text, start, end)
            style = (marker.lastgroup or "bullet") if marker else None
            self._close_lists(open_lists, style, start)
            head: tuple[Clause, ...] = ()
            for first, last in _pieces(text, start, end):
                clause = Clause(self, first, last, self.language)
                if not clause.reading.words:
                    continue
                clause.lead_ins = (*(lead_in for lead_in, _ in open_lists), *head)
                for lead_in in clause.lead_ins:
                    lead_in.items.append(clause)
                    clause.reach = clause.reach | lead_in.reading.keys
                if self.clauses and not head and _EXCEPTION.match(text, clause.reading.spans[0][0], last):
                    previous = self.clauses[-1]
                    (previous if clause.lead_ins else (*previous.lead_ins, previous)[0]).exception = clause
                self.clauses.append(clause)
                head = head or (clause,)
            if head and leads_in(text[start:end]) and len(open_lists) < 4:
                open_lists.append((self.clauses[-1], None))

    def _close_lists(
        self, open_lists: list[tuple[Clause, str | None]], style: str | None, start: int
    ) -> None:
        if not open_lists:
            return
        styles = [known for _, known in open_lists]
        if style == "roman" and "roman" not in styles and styles[-1] == "letter":
            style = "letter"  # the (i) after (h)
        if styles[-1] is None:
            open_lists[-1] = (open_lists[-1][0], style or "plain")
        elif style in styles:
            del open_lists[styles.index(style) + 1 :]
        elif style or not (
            _CONTINUES.search(self.clauses[-1].text[-8:])
            or (styles[-1] != "plain" and "\n" not in self.document.text[self.clauses[-1].end : start])
        ):
            open_lists.clear()


def leads_in(text: str) -> bool:
    return bool(_LEADS_IN.search(text[-8:]))


def _sentences(text: str, opening: int, closing: int) -> Iterator[tuple[int, int]]:
    for first, last in split_sentences(text[opening:closing], 4000):
        start, piece = opening + first, text[opening + first : opening + last]
        if piece.strip() and not LIST_MARKER.fullmatch(piece):
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut an overlong sentence at its strongest punctuation; the first piece governs the others."""
    while end - start > LONG_CLAUSE:
        cuts = (text.rfind(mark, start + 100, start + LONG_CLAUSE - 150) for mark in (": ", "; ", ", ", " "))
        cut = next((cut + 1 for cut in cuts if cut > 0), start + LONG_CLAUSE - 150)
        yield start, cut
        start = cut + text[cut].isspace()
    yield start, end


@lru_cache(maxsize=256)
def read_source(document: Document, start: int = 0, end: int | None = None) -> Source:
    return Source(document, start, end)
