"""Takes off the parts of a sentence that claim no law, and passes it as NEUTRAL if nothing else is left.

Each part is recognised by a closed vocabulary or by the question's own words, so that a claim cannot
pass as one: a single other word keeps it in the core, which is judged.
"""

import re
from bisect import bisect_left

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import MAY, MUST, NOT
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.judging.rules import absence, denial
from legalrag_engine.judging.rules.figures import agree

NEUTRAL = Judgement("NEUTRAL")
_PAUSE = re.compile(r"[,:;]\W|\s\(")
_QUESTION = re.compile(r"(?:¿|(?<=[.;:!,])\s|^)[^.;:!,¿]*(?:\?|$(?<![.!]))")


def narrow(case: Case) -> Judgement | None:
    if claims_nothing(case):
        return NEUTRAL
    if case.claim.text.rstrip(' *_\n"”»').endswith("?"):
        return case.reject("not_stated")
    sentence = case.sentence
    first, end = 0, len(sentence.words)
    breaks = _breaks(sentence)
    for edge in breaks:
        if _is_aside(case, first, edge):
            first = edge
    for edge in reversed(breaks):
        if edge > first and _is_aside(case, edge, end):
            end = edge
    if first < end and (silent := absence.extent(case, first, end)):
        if found := absence.refuted(case, first, silent):
            return found
        first = silent
    if first >= end or (case.claim.question and _restates_facts(case, first, end)):
        return NEUTRAL
    if end - first < len(sentence.words):
        stop = sentence.spans[end - 1][1] if end < len(sentence.words) else None
        case.core = Reading(case.claim.text, sentence.spans[first][0], stop, sentence.language)
    denial.drop_denied_figure(case)
    return None


def claims_nothing(case: Case) -> bool:
    sentence = case.sentence
    words, language = sentence.words, sentence.language
    if not words:
        return not any(character.isalnum() for character in case.claim.text)
    if not _is_frame(case, 0, len(words)):
        return False
    if case.cited or sentence.figures:  # "The answer is section 5" claims something
        announces = case.claim.text.rstrip(" *_\n").endswith(":") or not language.words[
            "announcing"
        ].isdisjoint(words)
        return announces or (language.words["say"].isdisjoint(words) and _is_only_citation(case))
    # "The law says so" is made of such words too.
    asserts = not language.words["say"].isdisjoint(words) and not language.words["source"].isdisjoint(words)
    if asserts and not case.claim.text.rstrip(" *_\n").endswith(":"):
        return not language.words["announcing"].isdisjoint(words)
    return not language.framing.isdisjoint(words)


def _is_only_citation(case: Case) -> bool:
    sentence = case.sentence
    own = case.cited | {figure.first for figure in sentence.figures}
    source_words = sentence.language.words["source"]
    return all(index in own or word in source_words for index, word in enumerate(sentence.words))


def _breaks(sentence: Reading) -> list[int]:
    """The words that start after a comma, a colon, a bracket or "that"."""
    that = sentence.language.words["that"]
    edges = {bisect_left(sentence.spans, (mark.end(), 0)) for mark in _PAUSE.finditer(sentence.text)}
    if not that.isdisjoint(sentence.words):
        edges.update(index + 1 for index, word in enumerate(sentence.words) if word in that)
    return sorted(edges - {0, len(sentence.words)})


def _is_aside(case: Case, first: int, end: int) -> bool:
    sentence = case.sentence
    vocabulary = sentence.language.words
    if first == 0 and end == 1 and sentence.words[0] in vocabulary["yes"] | vocabulary["no"]:
        return True  # what follows "Yes," is judged in its place
    if _is_frame(case, first, end):
        return not case.cited.isdisjoint(range(first, end)) or not sentence.language.framing.isdisjoint(
            sentence.words[first:end]
        )
    return bool(case.claim.question) and _restates_facts(case, first, end)


def _is_frame(case: Case, first: int, end: int) -> bool:
    sentence = case.sentence
    language = sentence.language
    for term in sentence.terms:
        if first <= term.word < end and term.word not in case.cited:
            word = sentence.words[term.word]
            if word not in language.framing and not any(term.key in s.heading.keys for s in case.sources):
                return False
    return not any(
        first <= word < end and force & (NOT | MAY | MUST) and word not in case.cited
        for word, force in sentence.forces.items()
    )


def _restates_facts(case: Case, first: int, end: int) -> bool:
    """Whether the words tell users what they themselves stated, and did not ask."""
    sentence = case.sentence
    language = sentence.language
    if language.words["second_person"].isdisjoint(sentence.words[first:end]):
        return False
    stated = Reading(_QUESTION.sub(" ", case.claim.question.strip()), likely=case.question.language)
    force = 0
    for word, more in sentence.forces.items():
        force |= more if first <= word < end else 0
    if force & (MAY | MUST) or (force & NOT and not stated.force & NOT):
        return False
    stems = {key[:5]: term for term in stated.terms for key in (term.key,) if not term.figure}
    terms = [
        term
        for term in sentence.terms
        if first <= term.word < end
        and sentence.words[term.word] not in language.framing | language.words["turn"]
    ]
    for term in terms:
        if term.figure:
            if not any(agree(term.figure, figure) for figure in stated.figures):
                return False
        elif term.key[:5] not in stems or (stems[term.key[:5]].force ^ term.force) & NOT:
            return False
    # "I have six months to claim." is law, whoever says it: the sources then share its words.
    lawlike = any(term.figure and term.figure.dimension == "period" for term in terms) and any(
        not term.figure and term.key in source.holders for term in terms for source in case.sources
    )
    return bool(terms) and not lawlike
