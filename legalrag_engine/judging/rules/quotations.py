"""A quotation is a source's words or the user's, and does not lose the "not" before it."""

import re

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import NOT
from legalrag_engine.judging.reading.source import Source
from legalrag_engine.judging.reading.terms import Reading

# A single quote opens only before a word and after none, so that societa' and workers' open nothing.
# One that is left open runs on into the next sentence.
_QUOTATION = re.compile(
    r"“([^”]*)”?|«([^»]*)»?|(?<![\w.,;:!?)])\"(?=\S)([^\"]*)\"?|(?<![\w.,;:!?)])[‘'](?=[^\W\d])(.*?)[’'](?!\w)",
    re.S,
)
_OMISSION = re.compile(r"\[[^]]*]|\(\.\.\.\)|\.\.\.|…")


def fault(case: Case) -> Judgement | None:
    text, sentence = case.claim.text, case.sentence
    for match in _QUOTATION.finditer(text):
        start, end = match.span(match.lastindex or 0)
        cuts = [start, *(edge for gap in _OMISSION.finditer(text, start, end) for edge in gap.span()), end]
        for first, last in zip(cuts[::2], cuts[1::2], strict=True):
            words = Reading(text, first, last, sentence.language).words
            if words and not _is_quotable(case, words, _negated_outside(sentence, first)):
                return case.reject("misquoted")
    return None


def _is_quotable(case: Case, words: list[str], negated: bool) -> bool:
    wording = f" {' '.join(words)} "
    holders = [source for source in case.sources if wording in source.wording]
    if holders:
        return negated or len(words) < 3 or not all(_always_negated(source, words) for source in holders)
    others = (case.question, *(source.heading for source in case.sources))
    return any(wording in f" {' '.join(reading.words)} " for reading in others)


def _negated_outside(sentence: Reading, start: int) -> bool:
    return any(force & NOT and sentence.spans[word][0] < start for word, force in sentence.forces.items())


def _always_negated(source: Source, words: list[str]) -> bool:
    """Whether each place where the quotation starts comes right after a negation."""
    starts = [
        any(clause.reading.forces.get(index - back, 0) & NOT for back in (1, 2))
        for clause in source.clauses
        for index, word in enumerate(clause.reading.words)
        if word == words[0] and clause.reading.words[index : index + len(words)] == words
    ]
    return bool(starts) and all(starts)
