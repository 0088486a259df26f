"""The "Yes" or "No" that opens a sentence must agree with what the rest says about the question."""

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import MAY, NOT, ONLY, UNLESS
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.judging.rules.figures import agree

RESTATED = 0.75  # of the question's terms, for the sentence to be about the same thing


def fault(case: Case) -> Judgement | None:
    sentence, core, question = case.sentence, case.core, case.question
    if core is sentence or not question.keys or not sentence.gap(0).startswith(","):
        return None
    if question.force & (NOT | ONLY | UNLESS) or core.force & (ONLY | UNLESS):
        return None  # either word may then mean either
    opening, vocabulary = sentence.words[0], sentence.language.words
    restates = len(question.keys & core.keys) >= RESTATED * len(question.keys)
    if opening in vocabulary["yes"]:
        belied = (restates and _denies(core, question)) or _changes_figure(core, question)
    else:
        belied = opening in vocabulary["no"] and restates and _repeats(core, question)
    return case.reject("contradicted") if belied else None


def _denies(core: Reading, question: Reading) -> bool:
    return any(term.force & NOT and term.key in question.keys for term in core.terms[: len(question.terms)])


def _repeats(core: Reading, question: Reading) -> bool:
    return core.keys <= question.keys and core.force == question.force


def _changes_figure(core: Reading, question: Reading) -> bool:
    """Three months is no "yes" to "Is it kept for a year?", but may be to "Can I claim after a month?"."""
    asked = [term.figure for term in question.terms if term.figure]
    if len(asked) != 1 or not asked[0].dimension or question.force & MAY:
        return False
    if any(term.pole for reading in (question, core) for term in reading.terms):
        return False
    given = [figure for figure in core.figures if figure.dimension == asked[0].dimension]
    same_place = any(core.words[f.first - 1] == question.words[asked[0].first - 1] for f in given)
    same_subject = 2 * len(question.keys & core.keys) >= len(question.keys) - 1
    return same_place and same_subject and not any(agree(figure, asked[0]) for figure in given)
