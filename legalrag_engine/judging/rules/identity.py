"""Which instrument and which provisions a source is, and which it only refers to."""

import re
from functools import lru_cache

from legalrag_engine.judging.reading.source import Source, read_source
from legalrag_engine.judging.reading.terms import LIST_MARKER, Reading
from legalrag_engine.law.numbering import canonical_article
from legalrag_engine.routing import Router, mentions

_HEADING_END = re.compile(r"[ \t\u00a0*_]*(?:[.:\-–—(]|\r?$|[A-ZÀ-Ý])", re.M)
_NUMBERED = re.compile(r"^[ \t]*\(?(\d+[A-Z]*)(?:\)|\.(?![\dºª]))", re.M)
_LETTERED = re.compile(r"^[ \t]*\(?[a-z]\)", re.M)


class Identity:
    def __init__(self, source: Source) -> None:
        document, self._source = source.document, source
        in_title = mentions(document.title)
        in_text = mentions(document.text)
        self.is_named = bool(document.instrument) or any(" " in (m.instrument or "") for m in in_title)
        whole = (
            [canonical_article(document.article)] if document.article else [m.article for m in in_title[:1]]
        )
        # Where each provision lies in the text: a contract or a pasted statute holds many.
        self.provisions = {article: (0, len(document.text)) for article in whole if article}
        headings = [
            (m.article, m.span[0]) for m in in_text if m.article and _is_heading(document.text, *m.span)
        ]
        if not self.provisions:
            for (article, start), (_, end) in zip(
                headings, [*headings[1:], ("", len(document.text))], strict=False
            ):
                self.provisions[article] = (self.provisions.get(article, (start, end))[0], end)
        if not self.provisions and (first := next((m for m in in_text if m.article), None)):
            # "Harbour Act 2031, section 12: …" names itself in its first words.
            before = document.text[: first.span[0]].replace(first.instrument or "", "")
            if first.article and not any(character.isalpha() for character in before):
                self.provisions[first.article] = (0, len(document.text))
        self.refers_to = {mention.article for mention in in_text} - self.provisions.keys()
        opening = document.text[: min(200, headings[0][1] + 100) if headings else 200]
        self._name = Reading(f"{source.heading.text} {'' if self.is_named else opening}")
        self._numbers = set(re.findall(r"\d+", self._name.text))
        self.is_called = lru_cache(maxsize=64)(self._is_called)
        function = self._name.language.function
        self._initials = " ".join(
            "".join(word[0] for word in self._name.words if word not in skipped) for skipped in (function, ())
        )

    def part(self, article: str) -> Source | None:
        """The provision's own text, if the source is or holds it."""
        if article in self.provisions:
            start, end = self.provisions[article]
            whole = (start, end) == (0, len(self._source.document.text))
            return self._source if whole else read_source(self._source.document, start, end)
        text = self._source.document.text
        if self.provisions:
            return None
        # A file named "s123", or a text with headings such as "123 Time limits".
        numbered = re.search(rf"(?m)^\W*{re.escape(article)}\b\.?[ \t]+[A-ZÀ-Ý]", text)
        return self._source if numbered or article in re.findall(r"\d+", self._source.heading.text) else None

    def _is_called(self, name: str, router: Router | None) -> bool:
        instrument = self._source.document.instrument
        if router and instrument and router.corpus.instrument(instrument) and (meant := _meant(router, name)):
            return instrument in meant
        reading = Reading(name, likely=self._name.language)
        numbers = re.findall(r"\d+", name)
        if not self._numbers.issuperset(numbers):
            return False
        words = [word for word in reading.words if word.isalpha()]
        if len(numbers) >= 2 or (len("".join(words)) > 1 and "".join(words) in self._initials):
            return True
        common = reading.language.function
        return all(word in common or word in self._name.words or word in self._initials for word in words)


@lru_cache(maxsize=256)
def identify(source: Source) -> Identity:
    return Identity(source)


def narrowed(part: Source, path: tuple[str, ...]) -> Source | None:
    """The numbered paragraph that a path cites. None if the text marks its parts, and has no such mark."""
    if not path or not part.clauses:
        return part
    text, start, end = part.document.text, part.clauses[0].start, part.clauses[-1].end
    for step in path[:2]:
        like = _NUMBERED if step[0].isdigit() else _LETTERED
        own = re.compile(rf"(?i)(?<![\w.]){re.escape(step.split()[0])}[).º°-]")
        if like.search(text, start, end) and not own.search(text, start, end):
            return None
    marks = list(_NUMBERED.finditer(text, start, end))
    same = [number for number, mark in enumerate(marks) if mark[1] == path[0]]
    if len(same) != 1:
        return part
    # Numbered items inside the paragraph start again from 1, and do not end it.
    ends = (mark.start() for mark in marks[same[0] :] if mark[1].isdigit() and int(mark[1]) > int(path[0]))
    return read_source(part.document, marks[same[0]].start(), next(ends, end)) if path[0].isdigit() else part


@lru_cache(maxsize=1024)
def _meant(router: Router, name: str) -> frozenset[str]:
    route = router.route(name)
    found = [citation.instrument for citation in route.citations]
    for refusal in route.refused:
        found += [c.instrument for c in refusal.candidates if refusal.status == "ambiguous"]
        found += [refusal.instrument] if refusal.instrument else []
    return frozenset(found)


def _is_heading(text: str, start: int, end: int) -> bool:
    line = text.rfind("\n", 0, start) + 1
    opens_line = LIST_MARKER.fullmatch(text, line, start) and ")" not in text[line:start]
    return bool(opens_line and not text[start].islower() and _HEADING_END.match(text, end))
